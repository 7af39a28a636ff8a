//! `Collections`.

use std::cmp::Ordering;

use clj_runtime::order::Comparator;
use clj_runtime::{Result, Value, builtins, equality, list, map, poll, seq, vector};

use super::interfaces::{self, item_at, overwrite};
use super::view::{fixed_list, fixed_map, fixed_set, unmodifiable};
use super::{int, items_of, iterator, sequence};

/// The first item that no other is further `towards` one end than.
fn extreme(coll: &Value, comparator: Value, towards: Ordering) -> Result<Value> {
    let (comparator, mut items) = (Comparator::new(comparator)?, coll.iter());
    let first = items.next().ok_or_else(seq::no_such_element)??;
    items.try_fold(first, |best, item| {
        item.and_then(|item| {
            Ok(if comparator.compare(&item, &best)?.cmp(&0) == towards { item } else { best })
        })
    })
}

/// The index of `key` in a sorted list or array; or, if it is absent, -1 less the index it would have.
pub(super) fn binary_search(items: &Value, key: &Value, comparator: Value) -> Result<Value> {
    let (comparator, mut low, mut high) = (Comparator::new(comparator)?, 0, items.count()? as i64 - 1);
    while low <= high {
        poll()?;
        let middle = low.midpoint(high);
        match comparator.compare(&item_at(items, middle)?, key)?.cmp(&0) {
            Ordering::Less => low = middle + 1,
            Ordering::Greater => high = middle - 1,
            Ordering::Equal => return Ok(Value::int(middle as i32)),
        }
    }
    Ok(Value::int(-1 - low as i32))
}

fn rearrange(list: &Value, change: impl FnOnce(&mut [Value])) -> Result<()> {
    let mut items = items_of(list)?;
    change(&mut items);
    overwrite(list, items.into_iter().map(Ok))
}

builtins! { pub static COLLECTIONS in "java.util.Collections";
    "emptyList" { fn() -> Result<Value> { fixed_list(Value::NIL) } }
    "emptySet" { fn() -> Result<Value> { fixed_set(Value::NIL) } }
    "emptyMap" { fn() -> Result<Value> { fixed_map(Value::NIL) } }
    "emptyIterator" { fn() -> Value { seq::iterator(Value::NIL) } }
    "singletonList" { fn(item: Value) -> Result<Value> { fixed_list(vector::from_iter([item])) } }
    "singleton" { fn(item: Value) -> Result<Value> { fixed_set(list::from_iter([item])) } }
    "singletonMap" { fn(key: Value, value: Value) -> Result<Value> { fixed_map(map::from_distinct(&mut [key, value])?) } }
    "nCopies" { fn(count: i64, item: Value) -> Result<Value> { fixed_list(seq::repeat(Some(count), item)) } }
    "unmodifiableCollection" { fn(coll: Value) -> Value { unmodifiable(&super::UNMODIFIABLE_COLLECTION, coll) } }
    "unmodifiableList" { fn(list: Value) -> Value { unmodifiable(&super::UNMODIFIABLE_LIST, list) } }
    "unmodifiableSet" { fn(set: Value) -> Value { unmodifiable(&super::UNMODIFIABLE_SET, set) } }
    "unmodifiableMap" { fn(map: Value) -> Value { unmodifiable(&super::UNMODIFIABLE_MAP, map) } }
    // Adding to or removing from a list or hash table is atomic as it is.
    "synchronizedList" { fn(list: Value) -> Value { list } }
    "synchronizedSet" { fn(set: Value) -> Value { set } }
    "synchronizedMap" { fn(map: Value) -> Value { map } }
    "enumeration" { fn(coll: Value) -> Result<Value> { iterator::enumeration(&super::COLLECTION_ITERATOR, coll) } }
    "list" { fn(items: Value) -> Result<Value> { sequence::new_list(&super::ARRAY_LIST, seq::from_iterator(items)?).map(Value::from) } }
    "addAll" { fn(coll: &Value, items: &Value) -> Result<bool> { interfaces::add_all(coll, items) } }
    "max" {
        fn(coll: &Value) -> Result<Value> { extreme(coll, Value::NIL, Ordering::Greater) }
        fn(coll: &Value, comparator: Value) -> Result<Value> { extreme(coll, comparator, Ordering::Greater) }
    }
    "min" {
        fn(coll: &Value) -> Result<Value> { extreme(coll, Value::NIL, Ordering::Less) }
        fn(coll: &Value, comparator: Value) -> Result<Value> { extreme(coll, comparator, Ordering::Less) }
    }
    "frequency" {
        fn(coll: &Value, item: &Value) -> Result<Value> {
            coll.iter().try_fold(0, |count, other| Ok(count + usize::from(equality::equals(item, &other?)?))).map(int)
        }
    }
    "binarySearch" {
        fn(list: &Value, key: &Value) -> Result<Value> { binary_search(list, key, Value::NIL) }
        fn(list: &Value, key: &Value, comparator: Value) -> Result<Value> { binary_search(list, key, comparator) }
    }
    "reverseOrder" {
        fn() -> Value { interfaces::reversed(Value::NIL) }
        fn(comparator: Value) -> Value { interfaces::reversed(comparator) }
    }
    "sort" {
        fn(list: &Value) -> Result<()> { interfaces::sort(list, Value::NIL) }
        fn(list: &Value, comparator: Value) -> Result<()> { interfaces::sort(list, comparator) }
    }
    "reverse" { fn(list: &Value) -> Result<()> { rearrange(list, <[Value]>::reverse) } }
    "shuffle" {
        fn(list: &Value) -> Result<()> { rearrange(list, fastrand::shuffle) }
        fn(list: &Value, random: &Value) -> Result<()> {
            let mut items = items_of(list)?;
            for last in (1..items.len()).rev() {
                items.swap(last, crate::random::below(random, last as i32 + 1)? as usize);
            }
            overwrite(list, items.into_iter().map(Ok))
        }
    }
    "fill" { fn(list: &Value, item: Value) -> Result<()> { rearrange(list, |items| items.fill(item)) } }
    "rotate" {
        fn(list: &Value, distance: i64) -> Result<()> {
            rearrange(list, |items| items.rotate_right(distance.checked_rem_euclid(items.len() as i64).unwrap_or(0) as usize))
        }
    }
    "swap" {
        fn(list: &Value, i: i64, j: i64) -> Result<()> {
            let items = sequence::expect(list)?;
            items.set(i, items.set(j, item_at(list, i)?)?).map(drop)
        }
    }
    "-EMPTY_LIST" { fn() -> Result<Value> { fixed_list(Value::NIL) } }
    "-EMPTY_SET" { fn() -> Result<Value> { fixed_set(Value::NIL) } }
    "-EMPTY_MAP" { fn() -> Result<Value> { fixed_map(Value::NIL) } }
    "synchronizedCollection" { fn(coll: Value) -> Value { coll } }
    "disjoint" {
        fn(a: &Value, b: &Value) -> Result<bool> { clj_runtime::collection::all(a.iter(), |item| Ok(interfaces::index_of(b, &item?)?.is_none())) }
    }
}
