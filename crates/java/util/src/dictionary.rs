//! What the mutable maps and sets have in common. A set is a map whose values do not matter.

use clj_runtime::{Result, Trace, Value, classes};

use super::concurrent_map::ConcurrentMap;
use super::hashed::{ReversedTable, Table};
use super::tree::Tree;
use super::unsupported;
use super::weak_map::WeakTable;

/// One end of an ordered collection.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum End {
    First,
    Last,
}

impl End {
    pub(super) fn opposite(self) -> End {
        if self == End::First { End::Last } else { End::First }
    }
}

/// A mutable map or set.
pub(super) trait Dictionary {
    fn size(&self) -> Result<usize>;

    /// Its [stamp](super::changes).
    fn stamp(&self) -> Result<usize>;

    /// Gives the value that was under the key, if any.
    fn put(&self, key: Value, value: Value) -> Result<Option<Value>>;

    /// Gives the value that was under the key, if any.
    fn remove(&self, key: &Value) -> Result<Option<Value>>;

    fn clear(&self) -> Result<()>;

    /// Changes the value of an entry that is still there, and leaves it in its place.
    fn rewrite(&self, entry: &Entry, value: Value) -> Result<()>;

    /// What `compute`, `computeIfAbsent` and `merge` do first. With the next, it gives a `HashMap` the JVM's order.
    fn prepare_to_compute(&self) {}

    /// The `put` of those methods.
    fn put_computed(&self, key: Value, value: Value) -> Result<Option<Value>> {
        self.put(key, value)
    }

    /// Like `put`, but the entry goes to one end.
    fn put_at(&self, _end: End, _key: Value, _value: Value) -> Result<Option<Value>> {
        Err(unsupported())
    }

    /// The next entry `towards` one end, from an entry or else from beyond the other end.
    fn step(&self, from: Option<&Entry>, towards: End) -> Result<Option<Entry>>;

    /// The view of it in the opposite order.
    fn reversed(&self) -> Value;

    /// The entry that comes after `previous`, or the first.
    fn entry_after(&self, previous: Option<&Entry>) -> Result<Option<Entry>> {
        self.step(previous, End::Last)
    }

    fn end(&self, end: End) -> Result<Option<Entry>> {
        self.step(None, end.opposite())
    }

    /// Removes the entry at one end, and gives it.
    fn poll(&self, end: End) -> Result<Option<Entry>> {
        self.end(end)?.map(|entry| self.remove(&entry.key).map(|_| entry)).transpose()
    }
}

/// A key and its value, with what a hash table needs to know its place.
#[derive(Clone, Trace)]
pub(super) struct Entry {
    pub(super) key: Value,
    pub(super) value: Value,
    pub(super) hash: u32,
    /// Later entries have higher serials.
    pub(super) serial: u64,
}

pub(super) fn find(this: &Value) -> Option<&dyn Dictionary> {
    let table = this.downcast::<Table>().map(|table| table as &dyn Dictionary);
    table
        .or_else(|| this.downcast::<Tree>().map(|tree| tree as &dyn Dictionary))
        .or_else(|| this.downcast::<ReversedTable>().map(|table| table as &dyn Dictionary))
        .or_else(|| this.downcast::<ConcurrentMap>().map(|table| table as &dyn Dictionary))
        .or_else(|| this.downcast::<WeakTable>().map(|table| table as &dyn Dictionary))
}

pub(super) fn expect(this: &Value) -> Result<&dyn Dictionary> {
    find(this).ok_or_else(unsupported)
}

/// Adds the entries of a map to a map, or the items of a collection to a set.
pub(super) fn put_all(this: &Value, source: &Value) -> Result<()> {
    let dictionary = expect(this)?;
    if this.is_instance(&classes::SET) {
        source.iter().try_for_each(|item| dictionary.put(item?, Value::TRUE).map(drop))
    } else {
        source
            .entries()
            .try_for_each(|entry| entry.and_then(|(key, value)| dictionary.put(key, value)).map(drop))
    }
}

/// The methods that follow from `value_of`, and from `look_up`, which also counts as a use of the entry.
macro_rules! dictionary_methods {
    () => {
        super::mutable_methods!();

        fn class(this: &Ref<Self>) -> &'static Class {
            this.class
        }

        fn count(this: &Ref<Self>) -> Result<usize> {
            this.size()
        }

        fn get(this: &Ref<Self>, key: &Value) -> Result<Option<Value>> {
            if this.class.extends(&classes::MAP) { this.look_up(key) } else { Ok(None) }
        }

        fn contains(this: &Ref<Self>, key: &Value) -> Result<bool> {
            Ok(this.value_of(key)?.is_some())
        }
    };
}

pub(super) use dictionary_methods;
