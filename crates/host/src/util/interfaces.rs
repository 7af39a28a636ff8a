//! The members of `Collection`, `List`, `Queue`, `Deque`, `Map` and their neighbours.

use clj_runtime::concurrent::call_as;
use clj_runtime::order::{self, Comparator};
use clj_runtime::{
    Rest, Result, Value, array, builtins, classes, collection, equality, function, map, number, seq, throw,
    vector,
};

use super::view::{self, Shows};
use super::{check_index, dictionary, int, items_of, iterator, sequence, stream};

/// Clojure's collections look for an item by `=`, and Java's by `equals`.
fn sameness(coll: &Value) -> fn(&Value, &Value) -> Result<bool> {
    if coll.is_collection() { equality::equiv } else { equality::equals }
}

fn position(coll: &Value, items: impl Iterator<Item = Result<Value>>, item: &Value) -> Result<Option<usize>> {
    let same = sameness(coll);
    for (index, candidate) in items.enumerate() {
        if same(item, &candidate?)? {
            return Ok(Some(index));
        }
    }
    Ok(None)
}

pub(super) fn index_of(coll: &Value, item: &Value) -> Result<Option<usize>> {
    position(coll, coll.iter(), item)
}

fn index_or_minus_one(index: Option<usize>) -> Value {
    index.map_or(Value::int(-1), int)
}

fn contains(coll: &Value, item: &Value) -> Result<bool> {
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

/// Removes up to `limit` items that pass `test`, and tells whether there were any.
fn remove_where(coll: &Value, limit: usize, test: impl Fn(Value) -> Result<bool>) -> Result<bool> {
    if coll.is_collection() {
        return Err(super::unsupported());
    }
    let (items, mut removed) = (iterator::over(coll.clone())?, 0);
    while removed < limit && items.has_next()? {
        if test(items.take_next()?)? {
            iterator::remove(&items)?;
            removed += 1;
        }
    }
    Ok(removed > 0)
}

fn remove(coll: &Value, item: &Value) -> Result<bool> {
    match dictionary::find(coll) {
        Some(set) => Ok(set.remove(item)?.is_some()),
        None => remove_where(coll, 1, |candidate| equality::equals(item, &candidate)),
    }
}

fn clear(coll: &Value) -> Result<()> {
    match sequence::find(coll) {
        Some(list) => (0..list.size()).rev().try_for_each(|index| list.remove(index as i64).map(drop)),
        None => dictionary::find(coll)
            .map_or_else(|| remove_where(coll, usize::MAX, |_| Ok(true)).map(drop), |map| map.clear()),
    }
}

fn is_empty(coll: &Value) -> Result<bool> {
    Ok(if coll.is_seq() { coll.clone().seq()?.is_nil() } else { coll.count()? == 0 })
}

pub(super) fn item_at(list: &Value, index: i64) -> Result<Value> {
    if list.is_collection() {
        return seq::nth_or_throw(list.clone(), index);
    }
    match list.nth(index)? {
        Some(item) => Ok(item),
        None => check_index(index, 0, list.count()?).map(Value::from),
    }
}

/// Puts `items` in the places of a list's own.
pub(super) fn overwrite(list: &Value, items: impl IntoIterator<Item = Result<Value>>) -> Result<()> {
    let list = sequence::expect(list)?;
    (0..).zip(items).try_for_each(|(index, item)| list.set(index, item?).map(drop))
}

pub(super) fn sort(list: &Value, comparator: Value) -> Result<()> {
    overwrite(list, order::sort(list.clone(), &Comparator::new(comparator)?)?.into_items())
}

fn sub_list(list: Value, from: i64, to: i64) -> Result<Value> {
    if list.is_vector() {
        return vector::subvec(list, from, to);
    }
    let length = list.count()?;
    let end = check_index(to, length + 1, length)?;
    let start = check_index(from, end + 1, length)?;
    if sequence::find(&list).is_some() {
        return Ok(sequence::sub_list(list, start, end - start));
    }
    view::fixed_list(vector::subvec(vector::from_collection(list)?, from, to)?)
}

#[derive(Clone, Copy)]
enum End {
    First,
    Last,
}

/// The item at one end of a list or queue, if it has any.
fn peek(coll: &Value, end: End) -> Result<Option<Value>> {
    let index = if matches!(end, End::First) { 0 } else { coll.count()?.wrapping_sub(1) };
    sequence::find(coll).map_or_else(|| coll.nth(index as i64), |items| Ok(items.item(index)))
}

fn poll(coll: &Value, end: End) -> Result<Option<Value>> {
    let items = sequence::expect(coll)?;
    let Some(last) = items.size().checked_sub(1) else { return Ok(None) };
    items.remove(if matches!(end, End::First) { 0 } else { last as i64 }).map(Some)
}

fn required(item: Result<Option<Value>>) -> Result<Value> {
    item?.ok_or_else(seq::no_such_element)
}

builtins! { pub static ITERABLE in "java.lang.Iterable";
    ".iterator" { fn(this: Value) -> Result<Value> { iterator::over(this) } }
    ".forEach" {
        fn(this: &Value, action: &Value) -> Result<()> { this.iter().try_for_each(|item| call_as("accept", action, [item?]).map(drop)) }
    }
}

builtins! { pub static COLLECTION in "java.util.Collection";
    ".size" { fn(this: &Value) -> Result<Value> { this.count().map(int) } }
    ".isEmpty" { fn(this: &Value) -> Result<bool> { is_empty(this) } }
    ".contains" { fn(this: &Value, item: &Value) -> Result<bool> { contains(this, item) } }
    ".containsAll" { fn(this: &Value, items: &Value) -> Result<bool> { collection::all(items.iter(), |item| contains(this, &item?)) } }
    ".toArray" {
        fn(this: Value) -> Result<Value> { array::from_collection(this) }
        fn(this: &Value, target: Value) -> Result<Value> { super::arrays::fill_or_replace(target, items_of(this)?) }
    }
    ".stream" { fn(this: Value) -> Value { stream::of(this) } }
    ".add" { fn(this: &Value, item: Value) -> Result<bool> { add(this, item) } }
    ".addAll" { fn(this: &Value, items: &Value) -> Result<bool> { add_all(this, items) } }
    // Java chooses a list's `remove` by the argument's static type. Here an integer is an index,
    // unless it is hinted as an `Object`.
    ".remove" {
        fn(this: &Value, index_or_item: &Value) -> Result<Value> {
            match number::as_fixed_integer(index_or_item).filter(|_| this.is_instance(&classes::LIST)) {
                Some(index) => sequence::expect(this)?.remove(index),
                None => remove(this, index_or_item).map(Value::from),
            }
        }
    }
    ".remove^Object" { fn(this: &Value, item: &Value) -> Result<bool> { remove(this, item) } }
    ".removeAll" { fn(this: &Value, items: &Value) -> Result<bool> { remove_where(this, usize::MAX, |item| contains(items, &item)) } }
    ".retainAll" { fn(this: &Value, items: &Value) -> Result<bool> { remove_where(this, usize::MAX, |item| Ok(!contains(items, &item)?)) } }
    ".removeIf" {
        fn(this: &Value, test: &Value) -> Result<bool> { remove_where(this, usize::MAX, |item| Ok(call_as("test", test, [item])?.is_truthy())) }
    }
    ".clear" { fn(this: &Value) -> Result<()> { clear(this) } }
    ".getFirst" { fn(this: &Value) -> Result<Value> { required(peek(this, End::First)) } }
    ".getLast" { fn(this: &Value) -> Result<Value> { required(peek(this, End::Last)) } }
    ".addFirst" { fn(this: &Value, item: Value) -> Result<()> { sequence::expect(this)?.insert(0, item) } }
    ".addLast" { fn(this: &Value, item: Value) -> Result<()> { sequence::expect(this)?.add(item) } }
    ".removeFirst" { fn(this: &Value) -> Result<Value> { required(poll(this, End::First)) } }
    ".removeLast" { fn(this: &Value) -> Result<Value> { required(poll(this, End::Last)) } }
}

builtins! { pub static LIST in "java.util.List";
    "of" { fn(items: Rest) -> Result<Value> { view::fixed_list(items.0) } }
    "copyOf" { fn(items: Value) -> Result<Value> { view::fixed_list(items) } }
    ".get" { fn(this: &Value, index: i64) -> Result<Value> { item_at(this, index) } }
    ".indexOf" { fn(this: &Value, item: &Value) -> Result<Value> { index_of(this, item).map(index_or_minus_one) } }
    ".lastIndexOf" {
        fn(this: &Value, item: &Value) -> Result<Value> {
            let items = items_of(this)?;
            let from_end = position(this, items.iter().rev().cloned().map(Ok), item)?;
            Ok(index_or_minus_one(from_end.map(|from_end| items.len() - 1 - from_end)))
        }
    }
    ".subList" { fn(this: Value, from: i64, to: i64) -> Result<Value> { sub_list(this, from, to) } }
    ".listIterator" {
        fn(this: Value) -> Result<Value> { super::list_iterator::at(this, 0) }
        fn(this: Value, index: i64) -> Result<Value> { super::list_iterator::at(this, index) }
    }
    ".set" { fn(this: &Value, index: i64, item: Value) -> Result<Value> { sequence::expect(this)?.set(index, item) } }
    ".add" { fn(this: &Value, index: i64, item: Value) -> Result<()> { sequence::expect(this)?.insert(index, item) } }
    ".addAll" {
        fn(this: &Value, index: i64, items: &Value) -> Result<bool> {
            let (list, items) = (sequence::expect(this)?, items_of(items)?);
            (index..).zip(&items).try_for_each(|(index, item)| list.insert(index, item.clone())).map(|()| !items.is_empty())
        }
    }
    ".sort" { fn(this: &Value, comparator: Value) -> Result<()> { sort(this, comparator) } }
    ".replaceAll" {
        fn(this: &Value, f: &Value) -> Result<()> { overwrite(this, items_of(this)?.into_iter().map(|item| call_as("apply", f, [item]))) }
    }
    ".ensureCapacity" { fn(this: &Value, capacity: i32) -> Result<()> { sequence::expect(this).map(drop) } }
    ".trimToSize" { fn(this: &Value) -> Result<()> { sequence::expect(this).map(drop) } }
}

builtins! { pub static QUEUE in "java.util.Queue";
    ".offer" { fn(this: &Value, item: Value) -> Result<bool> { add(this, item) } }
    ".offerLast" { fn(this: &Value, item: Value) -> Result<bool> { add(this, item) } }
    ".offerFirst" { fn(this: &Value, item: Value) -> Result<bool> { sequence::expect(this)?.insert(0, item).map(|()| true) } }
    ".push" { fn(this: &Value, item: Value) -> Result<()> { sequence::expect(this)?.insert(0, item) } }
    ".peek" { fn(this: &Value) -> Result<Option<Value>> { peek(this, End::First) } }
    ".peekFirst" { fn(this: &Value) -> Result<Option<Value>> { peek(this, End::First) } }
    ".peekLast" { fn(this: &Value) -> Result<Option<Value>> { peek(this, End::Last) } }
    ".element" { fn(this: &Value) -> Result<Value> { required(peek(this, End::First)) } }
    ".poll" { fn(this: &Value) -> Result<Option<Value>> { poll(this, End::First) } }
    ".pollFirst" { fn(this: &Value) -> Result<Option<Value>> { poll(this, End::First) } }
    ".pollLast" { fn(this: &Value) -> Result<Option<Value>> { poll(this, End::Last) } }
    ".pop" { fn(this: &Value) -> Result<Value> { required(poll(this, End::First)) } }
    ".remove" { fn(this: &Value) -> Result<Value> { required(poll(this, End::First)) } }
}

/// Stores what `change` makes of the value under `key`, where `nil` is no entry, and gives it.
fn compute(map: &Value, key: &Value, change: impl FnOnce(Value) -> Result<Value>) -> Result<Value> {
    let dictionary = dictionary::expect(map)?;
    let new = change(map.get(key)?.into())?;
    if new.is_nil() {
        dictionary.remove(key)?
    } else {
        dictionary.put(key.clone(), new.clone())?
    };
    Ok(new)
}

builtins! { pub static MAP in "java.util.Map";
    "of" { fn(keyvals: Rest) -> Result<Value> { view::fixed_map(map::array_map(keyvals.0)?) } }
    "copyOf" { fn(map: Value) -> Result<Value> { view::fixed_map(map) } }
    "entry" { fn(key: Value, value: Value) -> Value { map::entry(key, value) } }
    ".size" { fn(this: &Value) -> Result<Value> { this.count().map(int) } }
    ".isEmpty" { fn(this: &Value) -> Result<bool> { is_empty(this) } }
    ".get" { fn(this: &Value, key: &Value) -> Result<Option<Value>> { this.get(key) } }
    ".getOrDefault" { fn(this: &Value, key: &Value, default: &Value) -> Result<Value> { this.get_or(key, default) } }
    ".containsKey" { fn(this: &Value, key: &Value) -> Result<bool> { this.contains(key) } }
    ".containsValue" {
        fn(this: &Value, value: &Value) -> Result<bool> { Ok(position(this, map::vals(this.clone())?.into_items(), value)?.is_some()) }
    }
    ".keySet" { fn(this: Value) -> Value { view::of_map(this, Shows::Keys) } }
    ".values" { fn(this: Value) -> Value { view::of_map(this, Shows::Values) } }
    ".entrySet" { fn(this: Value) -> Value { view::of_map(this, Shows::Entries) } }
    ".forEach" {
        fn(this: &Value, action: &Value) -> Result<()> {
            this.entries().try_for_each(|entry| call_as("accept", action, entry?.into()).map(drop))
        }
    }
    ".put" { fn(this: &Value, key: Value, value: Value) -> Result<Option<Value>> { dictionary::expect(this)?.put(key, value) } }
    ".putAll" { fn(this: &Value, map: &Value) -> Result<()> { dictionary::put_all(this, map) } }
    ".putIfAbsent" {
        fn(this: &Value, key: Value, value: Value) -> Result<Option<Value>> {
            let (dictionary, old) = (dictionary::expect(this)?, this.get(&key)?.and_then(Value::non_nil));
            if old.is_some() { Ok(old) } else { dictionary.put(key, value) }
        }
    }
    ".replace" {
        fn(this: &Value, key: Value, value: Value) -> Result<Option<Value>> {
            if this.contains(&key)? { dictionary::expect(this)?.put(key, value) } else { Ok(None) }
        }
    }
    ".remove" { fn(this: &Value, key: &Value) -> Result<Option<Value>> { dictionary::expect(this)?.remove(key) } }
    ".clear" { fn(this: &Value) -> Result<()> { dictionary::expect(this)?.clear() } }
    ".compute" {
        fn(this: &Value, key: &Value, f: &Value) -> Result<Value> { compute(this, key, |old| call_as("apply", f, [key.clone(), old])) }
    }
    ".computeIfAbsent" {
        fn(this: &Value, key: &Value, f: &Value) -> Result<Value> {
            this.get(key)?.and_then(Value::non_nil).map_or_else(|| compute(this, key, |_| call_as("apply", f, [key.clone()])), Ok)
        }
    }
    ".computeIfPresent" {
        fn(this: &Value, key: &Value, f: &Value) -> Result<Option<Value>> {
            let update = |old| compute(this, key, |_| call_as("apply", f, [key.clone(), old]));
            this.get(key)?.and_then(Value::non_nil).map(update).transpose()
        }
    }
    ".merge" {
        fn(this: &Value, key: &Value, value: Value, f: &Value) -> Result<Value> {
            compute(this, key, |old| if old.is_nil() { Ok(value) } else { call_as("apply", f, [old, value]) })
        }
    }
}

builtins! { pub static ENTRY in "java.util.Map$Entry";
    ".getKey" { fn(this: &Value) -> Result<Value> { Ok(map::split_entry(this)?.0) } }
    ".getValue" { fn(this: &Value) -> Result<Value> { Ok(map::split_entry(this)?.1) } }
    ".setValue" { fn(this: &Value, value: &Value) -> Result<()> { Err(throw!(UNSUPPORTED_OPERATION_EXCEPTION)) } }
}

/// The comparator for the opposite order; `nil` stands for the natural one.
pub(super) fn reversed(comparator: Value) -> Value {
    function::from_fn(comparator, |comparator, args| match args {
        [a, b] => Comparator::new(comparator.clone())?.compare(b, a).map(Value::int),
        _ => Err(function::arity_error(args.len(), "java.util.Comparator/reversed")),
    })
}

builtins! { pub static COMPARATOR in "java.util.Comparator";
    "naturalOrder" { fn() -> Value { Comparator::NATURAL.to_value() } }
    "reverseOrder" { fn() -> Value { reversed(Value::NIL) } }
    ".compare" { fn(this: Value, a: &Value, b: &Value) -> Result<Value> { Comparator::new(this)?.compare(a, b).map(Value::int) } }
    ".reversed" { fn(this: Value) -> Value { reversed(this) } }
    "comparing" {
        fn(key: Value) -> Value {
            function::from_fn(key, |key, args| match args {
                [a, b] => call_as("apply", key, [a.take()])?.compare_to(&call_as("apply", key, [b.take()])?).map(Value::int),
                _ => Err(function::arity_error(args.len(), "java.util.Comparator/comparing")),
            })
        }
    }
}
