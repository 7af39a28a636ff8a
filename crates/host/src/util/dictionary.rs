//! What the mutable maps and sets have in common. A set is a map whose values do not matter.

use clj_runtime::{Result, Trace, Value, Visitor, classes};

use super::hashed::Table;
use super::tree::Tree;
use super::unsupported;

/// A mutable map or set.
pub(super) trait Dictionary {
    fn size(&self) -> usize;

    /// Gives the value that was under the key, if any.
    fn put(&self, key: Value, value: Value) -> Result<Option<Value>>;

    /// Gives the value that was under the key, if any.
    fn remove(&self, key: &Value) -> Result<Option<Value>>;

    fn clear(&self) -> Result<()>;

    /// The entry that comes after `previous`, or the first.
    fn entry_after(&self, previous: Option<&Entry>) -> Result<Option<Entry>>;
}

/// A key and its value, with what a hash table needs to know its place.
#[derive(Clone)]
pub(super) struct Entry {
    pub(super) key: Value,
    pub(super) value: Value,
    pub(super) hash: u32,
    /// Later entries have higher serials.
    pub(super) serial: u64,
}

impl Trace for Entry {
    fn trace(&self, visitor: &mut Visitor) {
        visitor.value(&self.key);
        visitor.value(&self.value);
    }
}

pub(super) fn find(this: &Value) -> Option<&dyn Dictionary> {
    let table = this.downcast::<Table>().map(|table| table as &dyn Dictionary);
    table.or_else(|| this.downcast::<Tree>().map(|tree| tree as &dyn Dictionary))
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

/// The methods that follow from `value_of` on a reference to a dictionary type.
macro_rules! dictionary_methods {
    () => {
        super::mutable_methods!();

        fn class(this: &Ref<Self>) -> &'static Class {
            this.class
        }

        fn get(this: &Ref<Self>, key: &Value) -> Result<Option<Value>> {
            if this.class.extends(&classes::MAP) { this.value_of(key) } else { Ok(None) }
        }

        fn contains(this: &Ref<Self>, key: &Value) -> Result<bool> {
            Ok(this.value_of(key)?.is_some())
        }
    };
}

pub(super) use dictionary_methods;
