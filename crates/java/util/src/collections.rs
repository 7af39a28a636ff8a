//! `Collections`.

use std::cmp::Ordering;
use std::ops::Range;

use clj_runtime::order::Comparator;
use clj_runtime::{Result, Value, equality, list, map, members, poll, seq, throw, vector};

use super::interfaces::{self, item_at, overwrite};
use super::synchronized::within;
use super::view::{fixed_list, fixed_map, fixed_set, unmodifiable};
use super::{comparators, int, items_of, iterator, present, sequence};

/// The first item that no other is further `towards` one end than.
fn extreme(coll: &Value, comparator: Value, towards: Ordering) -> Result<Value> {
    let comparator = Comparator::new(comparator)?;
    let mut items = coll.iter();
    let first = items.next().ok_or_else(seq::no_such_element)??;
    items.try_fold(first, |best, item| {
        item.and_then(|item| {
            Ok(if comparator.compare(&item, &best)?.cmp(&0) == towards { item } else { best })
        })
    })
}

/// The index of `key` among these places of a sorted list or array; or else -1 less the index it would have.
pub(super) fn binary_search(
    items: &Value,
    places: Range<usize>,
    key: &Value,
    order: &Comparator,
) -> Result<i32> {
    let (mut low, mut high) = (places.start as i64, places.end as i64 - 1);
    while low <= high {
        poll()?;
        let middle = low.midpoint(high);
        match order.compare(&item_at(items, middle)?, key)?.cmp(&0) {
            Ordering::Less => low = middle + 1,
            Ordering::Greater => high = middle - 1,
            Ordering::Equal => return Ok(middle as i32),
        }
    }
    Ok(-1 - low as i32)
}

fn rearrange(list: &Value, change: impl FnOnce(&mut [Value])) -> Result<()> {
    within(list, |list| {
        let mut items = items_of(list)?;
        change(&mut items);
        overwrite(list, items.into_iter().map(Ok))
    })
}

#[members]
impl java::util::Collections {
    fn empty_list() -> Result<Value> {
        fixed_list(Value::NIL)
    }

    fn empty_set() -> Result<Value> {
        fixed_set(Value::NIL)
    }

    fn empty_map() -> Result<Value> {
        fixed_map(Value::NIL)
    }

    fn empty_iterator() -> Value {
        seq::iterator(Value::NIL)
    }

    fn singleton_list(item: Value) -> Result<Value> {
        fixed_list(vector::from_iter([item]))
    }

    fn singleton(item: Value) -> Result<Value> {
        fixed_set(list::from_iter([item]))
    }

    fn singleton_map(key: Value, value: Value) -> Result<Value> {
        fixed_map(map::from_distinct(&mut [key, value])?)
    }

    fn n_copies(count: i64, item: Value) -> Result<Value> {
        if count < 0 {
            return Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "List length = {count}"));
        }
        fixed_list(seq::repeat(Some(count), item))
    }

    fn unmodifiable_collection(coll: Value) -> Result<Value> {
        Ok(unmodifiable(&super::UNMODIFIABLE_COLLECTION, present(coll)?))
    }

    fn unmodifiable_list(list: Value) -> Result<Value> {
        Ok(unmodifiable(&super::UNMODIFIABLE_LIST, present(list)?))
    }

    fn unmodifiable_set(set: Value) -> Result<Value> {
        Ok(unmodifiable(&super::UNMODIFIABLE_SET, present(set)?))
    }

    fn unmodifiable_map(map: Value) -> Result<Value> {
        Ok(unmodifiable(&super::UNMODIFIABLE_MAP, present(map)?))
    }

    fn unmodifiable_sequenced_collection(coll: Value) -> Result<Value> {
        Ok(unmodifiable(&super::UNMODIFIABLE_SEQUENCED_COLLECTION, present(coll)?))
    }

    fn unmodifiable_sequenced_set(set: Value) -> Result<Value> {
        Ok(unmodifiable(&super::UNMODIFIABLE_SEQUENCED_SET, present(set)?))
    }

    fn unmodifiable_sequenced_map(map: Value) -> Result<Value> {
        Ok(unmodifiable(&super::UNMODIFIABLE_SEQUENCED_MAP, present(map)?))
    }

    fn enumeration(coll: Value) -> Result<Value> {
        iterator::enumeration(&super::COLLECTION_ITERATOR, coll)
    }

    fn list(items: Value) -> Result<Value> {
        sequence::new_list(&super::ARRAY_LIST, seq::from_iterator(items)?).map(Value::from)
    }

    fn add_all(coll: &Value, items: &Value) -> Result<bool> {
        within(coll, |coll| interfaces::add_all(coll, items))
    }

    fn max(coll: &Value) -> Result<Value> {
        extreme(coll, Value::NIL, Ordering::Greater)
    }

    #[overload]
    fn max_comparator(coll: &Value, comparator: Value) -> Result<Value> {
        extreme(coll, comparator, Ordering::Greater)
    }

    fn min(coll: &Value) -> Result<Value> {
        extreme(coll, Value::NIL, Ordering::Less)
    }

    #[overload]
    fn min_comparator(coll: &Value, comparator: Value) -> Result<Value> {
        extreme(coll, comparator, Ordering::Less)
    }

    fn frequency(coll: &Value, item: &Value) -> Result<i32> {
        coll.iter()
            .try_fold(0, |count, other| Ok(count + usize::from(equality::equals(item, &other?)?)))
            .map(int)
    }

    fn binary_search(list: &Value, key: &Value) -> Result<i32> {
        binary_search(list, 0..list.count()?, key, &Comparator::NATURAL)
    }

    #[overload]
    fn binary_search_comparator(list: &Value, key: &Value, comparator: Value) -> Result<i32> {
        binary_search(list, 0..list.count()?, key, &Comparator::new(comparator)?)
    }

    fn reverse_order() -> Value {
        comparators::reversed(Value::NIL)
    }

    #[overload]
    fn reverse_order_comparator(comparator: Value) -> Value {
        comparators::reversed(comparator)
    }

    fn sort(list: &Value) -> Result<()> {
        within(list, |list| interfaces::sort(list, Value::NIL))
    }

    #[overload]
    fn sort_comparator(list: &Value, comparator: Value) -> Result<()> {
        within(list, |list| interfaces::sort(list, comparator))
    }

    fn reverse(list: &Value) -> Result<()> {
        rearrange(list, <[Value]>::reverse)
    }

    fn shuffle(list: &Value) -> Result<()> {
        rearrange(list, fastrand::shuffle)
    }

    #[overload]
    fn shuffle_random(list: &Value, random: &Value) -> Result<()> {
        within(list, |list| {
            let mut items = items_of(list)?;
            for last in (1..items.len()).rev() {
                items.swap(last, crate::random::below(random, last as i32 + 1)? as usize);
            }
            overwrite(list, items.into_iter().map(Ok))
        })
    }

    fn fill(list: &Value, item: Value) -> Result<()> {
        rearrange(list, |items| items.fill(item))
    }

    fn rotate(list: &Value, distance: i64) -> Result<()> {
        rearrange(list, |items| {
            items.rotate_right(distance.checked_rem_euclid(items.len() as i64).unwrap_or(0) as usize)
        })
    }

    fn swap(list: &Value, i: i64, j: i64) -> Result<()> {
        within(list, |list| {
            let items = sequence::expect(list)?;
            items.set(i, items.set(j, item_at(list, i)?)?).map(drop)
        })
    }

    #[field]
    #[name("EMPTY_LIST")]
    fn empty_list_field() -> Result<Value> {
        fixed_list(Value::NIL)
    }

    #[field]
    #[name("EMPTY_SET")]
    fn empty_set_field() -> Result<Value> {
        fixed_set(Value::NIL)
    }

    #[field]
    #[name("EMPTY_MAP")]
    fn empty_map_field() -> Result<Value> {
        fixed_map(Value::NIL)
    }

    fn disjoint(a: &Value, b: &Value) -> Result<bool> {
        let (walked, searched) = if a.is_instance(&clj_runtime::classes::SET) { (b, a) } else { (a, b) };
        clj_runtime::collection::all(walked.iter(), |item| Ok(!interfaces::contains(searched, &item?)?))
    }
}
