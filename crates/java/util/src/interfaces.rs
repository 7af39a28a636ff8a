//! The members of `Iterable`, `Collection` and `List`.

use clj_runtime::concurrent::call_as;
use clj_runtime::order::{self, Comparator};
use clj_runtime::{
    Rest, Result, Value, array, classes, collection, equality, map, members, seq, throw, vector,
};

use super::dictionary::{self, End};
use super::view::{self, Shows};
use super::{check_index, check_index_in, int, items_of, present, sequence, stream, unsupported, walk};

/// Clojure's collections look for an item by `=`, and Java's by `equals`.
fn sameness(coll: &Value) -> fn(&Value, &Value) -> Result<bool> {
    if coll.is_collection() { equality::equiv } else { equality::equals }
}

pub(super) fn position(
    coll: &Value,
    items: impl Iterator<Item = Result<Value>>,
    item: &Value,
) -> Result<Option<usize>> {
    let same = sameness(coll);
    for (index, candidate) in items.enumerate() {
        if same(item, &candidate?)? {
            return Ok(Some(index));
        }
    }
    Ok(None)
}

pub(super) fn index_of(coll: &Value, item: &Value) -> Result<Option<usize>> {
    match sequence::items_in_place(coll) {
        Some(items) => position(coll, items, item),
        None => position(coll, coll.iter(), item),
    }
}

fn index_or_minus_one(index: Option<usize>) -> i32 {
    index.map_or(-1, int)
}

pub(super) fn contains(coll: &Value, item: &Value) -> Result<bool> {
    if coll.is_instance(&classes::SET) { coll.contains(item) } else { Ok(index_of(coll, item)?.is_some()) }
}

pub(super) fn add(coll: &Value, item: Value) -> Result<bool> {
    match dictionary::find(coll) {
        Some(set) => Ok(set.put(item, Value::TRUE)?.is_none()),
        None => sequence::expect(coll)?.add(item).map(|()| true),
    }
}

pub(super) fn add_all(coll: &Value, items: &Value) -> Result<bool> {
    items_of(items)?.into_iter().try_fold(false, |changed, item| Ok(add(coll, item)? || changed))
}

/// Removes up to `limit` items that pass `test`, through an iterator, and tells whether there were any.
fn remove_one_by_one(coll: &Value, limit: usize, test: impl Fn(Value) -> Result<bool>) -> Result<bool> {
    if coll.is_collection() || view::behind_unmodifiable(coll)?.is_some() {
        return Err(unsupported());
    }
    let items = walk::over(coll.clone())?;
    let mut removed = 0;
    while removed < limit && items.has_next()? {
        if test(items.take_next()?)? {
            walk::remove_by_any(&items)?;
            removed += 1;
        }
    }
    Ok(removed > 0)
}

fn remove_where(coll: &Value, test: impl Fn(Value) -> Result<bool>) -> Result<bool> {
    let Some(list) = sequence::find(coll) else { return remove_one_by_one(coll, usize::MAX, test) };
    let size = list.size();
    let mut kept = Vec::new();
    for item in coll.iter() {
        let item = item?;
        kept.extend((!test(item.clone())?).then_some(item));
    }
    if kept.len() == size { Ok(false) } else { list.splice(0..size, kept).map(|()| true) }
}

pub(super) fn remove(coll: &Value, item: &Value) -> Result<bool> {
    match view::of_dictionary(coll) {
        Some((source, Shows::Keys)) => Ok(dictionary::expect(source)?.remove(item)?.is_some()),
        Some((source, Shows::Entries)) => {
            Ok(coll.contains(item)? && dictionary::expect(source)?.remove(&map::entry_key(item)?)?.is_some())
        }
        None if let Some(list) = sequence::find(coll) => {
            Ok(index_of(coll, item)?.map(|index| list.remove(index as i64)).transpose()?.is_some())
        }
        _ => remove_one_by_one(coll, 1, |candidate| equality::equals(item, &candidate)),
    }
}

fn clear(coll: &Value) -> Result<()> {
    match (sequence::find(coll), view::of_dictionary(coll)) {
        (Some(list), _) => list.splice(0..list.size(), Vec::new()),
        (_, Some((source, _))) => dictionary::expect(source)?.clear(),
        _ => remove_where(coll, |_| Ok(true)).map(drop),
    }
}

pub(super) fn is_empty(coll: &Value) -> Result<bool> {
    Ok(match coll.downcast::<super::tree::Tree>() {
        Some(tree) => dictionary::Dictionary::end(tree, End::First)?.is_none(),
        None if coll.is_seq() => coll.clone().seq()?.is_nil(),
        None => coll.count()? == 0,
    })
}

pub(super) fn item_at(list: &Value, index: i64) -> Result<Value> {
    if list.is_collection() {
        return seq::nth_or_throw(list.clone(), index);
    }
    match list.nth(index)? {
        Some(item) => Ok(item),
        None => check_index_in(list.class(), index, 0, list.count()?).map(Value::from),
    }
}

/// Puts `items` in the places of a list's own.
pub(super) fn overwrite(list: &Value, items: impl IntoIterator<Item = Result<Value>>) -> Result<()> {
    let list = sequence::expect(list)?;
    (0..).zip(items).try_for_each(|(index, item)| list.set(index, item?).map(drop))
}

pub(super) fn sort(list: &Value, comparator: Value) -> Result<()> {
    overwrite(list, order::sort(list.clone(), &Comparator::new(comparator)?)?.into_items())
        .inspect(|()| sequence::note_reordering(list))
}

fn sub_list(list: Value, from: i64, to: i64) -> Result<Value> {
    if list.is_vector() {
        return vector::subvec(list, from, to);
    }
    if let Some(source) = view::behind_unmodifiable(&list)? {
        return Ok(view::unmodifiable(list.class(), sub_list(source.clone(), from, to)?));
    }
    let length = list.count()?;
    if (0..=length as i64).contains(&to.max(0)) && from > to && from >= 0 && !list.is_collection() {
        return Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "fromIndex({from}) > toIndex({to})"));
    }
    let end = check_index(to, length + 1, length)?;
    let start = check_index(from, end + 1, length)?;
    if sequence::find(&list).is_some() {
        return sequence::sub_list(list, start, end - start);
    }
    view::fixed_list(vector::subvec(vector::from_collection(list)?, from, to)?)
}

#[members]
impl java::lang::Iterable {
    fn iterator(this: Value) -> Result<Value> {
        walk::over(this)
    }

    fn for_each(this: &Value, action: &Value) -> Result<()> {
        this.iter().try_for_each(|item| call_as("accept", action, [item?]).map(drop))
    }
}

#[members]
impl java::util::Collection {
    #[compiler(intrinsic = Size)]
    fn size(this: &Value) -> Result<i32> {
        this.count().map(int)
    }

    fn is_empty(this: &Value) -> Result<bool> {
        is_empty(this)
    }

    fn contains(this: &Value, item: &Value) -> Result<bool> {
        contains(this, item)
    }

    fn contains_all(this: &Value, items: &Value) -> Result<bool> {
        collection::all(items.iter(), |item| contains(this, &item?))
    }

    fn to_array(this: &Value) -> Result<Value> {
        array::from_items(&classes::OBJECT, items_of(this)?.into_iter())
    }

    #[overload]
    fn to_array_target(this: &Value, target: Value) -> Result<Value> {
        let items = items_of(this)?;
        if target.as_array().is_some() {
            return super::arrays::fill_or_replace(target, items);
        }
        super::arrays::fill_or_replace(call_as("apply", &present(target)?, [Value::int(0)])?, items)
    }

    fn stream(this: Value) -> Value {
        stream::of(this)
    }

    fn parallel_stream(this: Value) -> Result<Value> {
        super::call("parallel", [stream::of(this)])
    }

    fn add(this: &Value, item: Value) -> Result<bool> {
        add(this, item)
    }

    fn add_all(this: &Value, items: &Value) -> Result<bool> {
        add_all(this, items)
    }

    fn remove(this: &Value, item: &Value) -> Result<bool> {
        remove(this, item)
    }

    fn remove_all(this: &Value, items: &Value) -> Result<bool> {
        remove_where(this, |item| contains(items, &item))
    }

    fn retain_all(this: &Value, items: &Value) -> Result<bool> {
        remove_where(this, |item| Ok(!contains(items, &item)?))
    }

    fn remove_if(this: &Value, test: &Value) -> Result<bool> {
        remove_where(this, |item| Ok(call_as("test", test, [item])?.is_truthy()))
    }

    fn clear(this: &Value) -> Result<()> {
        clear(this)
    }
}

#[members]
impl java::util::List {
    fn of(items: Rest) -> Result<Value> {
        view::fixed_list(view::literal_items(items)?)
    }

    fn copy_of(items: Value) -> Result<Value> {
        view::fixed_list(view::without_nil(&items)?)
    }

    fn get(this: &Value, index: i64) -> Result<Value> {
        item_at(this, index)
    }

    fn remove(this: &Value, item: &Value) -> Result<bool> {
        remove(this, item)
    }

    #[overload]
    fn remove_at(this: &Value, index: i32) -> Result<Value> {
        sequence::expect(this)?.remove(index.into())
    }

    fn index_of(this: &Value, item: &Value) -> Result<i32> {
        index_of(this, item).map(index_or_minus_one)
    }

    fn last_index_of(this: &Value, item: &Value) -> Result<i32> {
        let items = items_of(this)?;
        let from_end = position(this, items.iter().rev().cloned().map(Ok), item)?;
        Ok(index_or_minus_one(from_end.map(|from_end| items.len() - 1 - from_end)))
    }

    fn sub_list(this: Value, from: i64, to: i64) -> Result<Value> {
        sub_list(this, from, to)
    }

    fn list_iterator(this: Value) -> Result<Value> {
        super::list_iterator::at(this, 0)
    }

    #[overload]
    fn list_iterator_index(this: Value, index: i64) -> Result<Value> {
        super::list_iterator::at(this, index)
    }

    fn set(this: &Value, index: i64, item: Value) -> Result<Value> {
        sequence::expect(this)?.set(index, item)
    }

    fn add(this: &Value, index: i64, item: Value) -> Result<()> {
        sequence::expect(this)?.insert(index, item)
    }

    fn add_all(this: &Value, index: i64, items: &Value) -> Result<bool> {
        let list = sequence::expect(this)?;
        let items = items_of(items)?;
        let index = check_index_in(this.class(), index, list.size() + 1, list.size())?;
        let is_changed = !items.is_empty();
        list.splice(index..index, items).map(|()| is_changed)
    }

    fn sort(this: &Value, comparator: Value) -> Result<()> {
        sort(this, comparator)
    }

    fn replace_all(this: &Value, f: &Value) -> Result<()> {
        overwrite(this, items_of(this)?.into_iter().map(|item| call_as("apply", f, [item])))
    }
}

#[members]
impl (java::util::ArrayList, java::util::Vector) {
    fn ensure_capacity(this: &Value, _capacity: i32) -> Result<()> {
        sequence::expect(this).map(drop)
    }

    fn trim_to_size(this: &Value) -> Result<()> {
        sequence::expect(this).map(drop)
    }
}
