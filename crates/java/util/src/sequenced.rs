//! The members that work at the ends of a collection: those of `Queue`, `Deque` and the sequenced interfaces.

use clj_runtime::{Result, Value, members, seq, vector};

use super::dictionary::{self, End};
use super::interfaces::{add, remove};
use super::view::{self, Shows};
use super::{entry, items_of, sequence, tree, walk};

/// The item at one end, if there are any.
fn peek(coll: &Value, end: End) -> Result<Option<Value>> {
    let index = |size: usize| if end == End::First { 0 } else { size.wrapping_sub(1) };
    if let Some(items) = sequence::find(coll) {
        return Ok(items.item(index(items.size())));
    }
    match (view::of_dictionary(coll), view::behind_unmodifiable(coll)?) {
        (Some((source, shows)), _) => {
            Ok(dictionary::expect(source)?.end(end)?.map(|it| shows.of(source, it)))
        }
        (None, Some(source)) => peek(source, end),
        (None, None) if end == End::First => coll.iter().next().transpose(),
        (None, None) if coll.is_vector() => coll.nth(index(coll.count()?) as i64),
        (None, None) => coll.iter().try_fold(None, |_, item| item.map(Some)),
    }
}

fn poll(coll: &Value, end: End) -> Result<Option<Value>> {
    let Some(items) = sequence::find(coll) else {
        let (source, shows) = view::of_dictionary(coll).ok_or_else(super::unsupported)?;
        return Ok(dictionary::expect(source)?.poll(end)?.map(|entry| shows.of(source, entry)));
    };
    let Some(last) = items.size().checked_sub(1) else { return Ok(None) };
    items.remove(if end == End::First { 0 } else { last as i64 }).map(Some)
}

fn push(coll: &Value, end: End, item: Value) -> Result<()> {
    match sequence::find(coll) {
        Some(items) if end == End::First => items.insert(0, item),
        Some(items) => items.add(item),
        None => dictionary::expect(coll)?.put_at(end, item, Value::TRUE).map(drop),
    }
}

fn required(item: Result<Option<Value>>) -> Result<Value> {
    item?.ok_or_else(seq::no_such_element)
}

fn reversed(coll: &Value) -> Result<Value> {
    if sequence::find(coll).is_some() {
        return Ok(sequence::reversed(coll));
    }
    if let Some(source) = view::behind_unmodifiable(coll)? {
        return Ok(view::unmodifiable(coll.class(), reversed(source)?));
    }
    match view::of_dictionary(coll) {
        Some((source, _)) if source.is(coll) => Ok(dictionary::expect(source)?.reversed()),
        Some((source, shows)) => Ok(view::of_map(dictionary::expect(source)?.reversed(), shows)),
        None => view::fixed_list(vector::from_iter(items_of(coll)?.into_iter().rev())),
    }
}

fn end_entry(map: &Value, end: End) -> Result<Option<Value>> {
    match view::behind_unmodifiable(map)? {
        Some(source) => end_entry(source, end),
        None => Ok(dictionary::expect(map)?.end(end)?.map(entry::snapshot)),
    }
}

#[members]
impl java::util::SequencedCollection {
    fn get_first(this: &Value) -> Result<Value> {
        required(peek(this, End::First))
    }

    fn get_last(this: &Value) -> Result<Value> {
        required(peek(this, End::Last))
    }

    fn add_first(this: &Value, item: Value) -> Result<()> {
        push(this, End::First, item)
    }

    fn add_last(this: &Value, item: Value) -> Result<()> {
        push(this, End::Last, item)
    }

    fn remove_first(this: &Value) -> Result<Value> {
        required(poll(this, End::First))
    }

    fn remove_last(this: &Value) -> Result<Value> {
        required(poll(this, End::Last))
    }

    fn reversed(this: &Value) -> Result<Value> {
        reversed(this)
    }
}

#[members]
impl java::util::SequencedMap {
    fn first_entry(this: &Value) -> Result<Option<Value>> {
        end_entry(this, End::First)
    }

    fn last_entry(this: &Value) -> Result<Option<Value>> {
        end_entry(this, End::Last)
    }

    fn poll_first_entry(this: &Value) -> Result<Option<Value>> {
        Ok(dictionary::expect(this)?.poll(End::First)?.map(entry::snapshot))
    }

    fn poll_last_entry(this: &Value) -> Result<Option<Value>> {
        Ok(dictionary::expect(this)?.poll(End::Last)?.map(entry::snapshot))
    }

    fn put_first(this: &Value, key: Value, value: Value) -> Result<Option<Value>> {
        dictionary::expect(this)?.put_at(End::First, key, value)
    }

    fn put_last(this: &Value, key: Value, value: Value) -> Result<Option<Value>> {
        dictionary::expect(this)?.put_at(End::Last, key, value)
    }

    fn reversed(this: &Value) -> Result<Value> {
        reversed(this)
    }

    fn sequenced_key_set(this: Value) -> Value {
        tree::keys_of(&this).unwrap_or_else(|| view::of_map(this, Shows::Keys))
    }

    fn sequenced_values(this: Value) -> Value {
        view::of_map(this, Shows::Values)
    }

    fn sequenced_entry_set(this: Value) -> Value {
        view::of_map(this, Shows::Entries)
    }
}

#[members]
impl java::util::Queue {
    fn offer(this: &Value, item: Value) -> Result<bool> {
        add(this, item)
    }

    fn peek(this: &Value) -> Result<Option<Value>> {
        peek(this, End::First)
    }

    fn element(this: &Value) -> Result<Value> {
        required(peek(this, End::First))
    }

    fn poll(this: &Value) -> Result<Option<Value>> {
        poll(this, End::First)
    }

    fn remove(this: &Value) -> Result<Value> {
        required(poll(this, End::First))
    }
}

#[members]
impl java::util::Deque {
    fn descending_iterator(this: &Value) -> Result<Value> {
        walk::over(reversed(this)?)
    }

    fn remove_first_occurrence(this: &Value, item: &Value) -> Result<bool> {
        remove(this, item)
    }

    fn remove_last_occurrence(this: &Value, item: &Value) -> Result<bool> {
        remove(&reversed(this)?, item)
    }

    fn offer_last(this: &Value, item: Value) -> Result<bool> {
        add(this, item)
    }

    fn offer_first(this: &Value, item: Value) -> Result<bool> {
        sequence::expect(this)?.insert(0, item).map(|()| true)
    }

    fn push(this: &Value, item: Value) -> Result<()> {
        sequence::expect(this)?.insert(0, item)
    }

    fn peek_first(this: &Value) -> Result<Option<Value>> {
        peek(this, End::First)
    }

    fn peek_last(this: &Value) -> Result<Option<Value>> {
        peek(this, End::Last)
    }

    fn poll_first(this: &Value) -> Result<Option<Value>> {
        poll(this, End::First)
    }

    fn poll_last(this: &Value) -> Result<Option<Value>> {
        poll(this, End::Last)
    }

    fn pop(this: &Value) -> Result<Value> {
        required(poll(this, End::First))
    }
}
