//! `HashMap`, `HashSet` and their relatives.

use clj_runtime::{
    Class, Guarded, Object, Ref, Result, Trace, Value, Visitor, builtins, classes, equality, heap_type,
    number,
};

use super::buckets::Buckets;
use super::dictionary::{self, Dictionary, Entry, dictionary_methods};
use super::{Barrier, initial_items};

const FIRST_WIDTH: usize = 16;
/// A program may ask for any capacity, but gets no more buckets than this until it fills them.
const MAX_FIRST_WIDTH: usize = 1 << 20;

pub(super) struct Table {
    class: &'static Class,
    contents: Guarded<Contents>,
}

struct Contents {
    buckets: Buckets,
    barrier: Barrier,
}

heap_type!(Table);

impl Trace for Contents {
    fn trace(&self, visitor: &mut Visitor) {
        self.barrier.trace(visitor, |visitor| self.buckets.entries().for_each(|entry| entry.trace(visitor)));
    }

    fn forget(&mut self) {
        self.buckets.clear();
    }
}

impl Table {
    fn is_by_identity(&self) -> bool {
        self.class == &super::IDENTITY_HASH_MAP
    }

    fn hash(&self, key: &Value) -> Result<u32> {
        let code = if self.is_by_identity() { key.identity_hash() } else { key.hash_code()? } as u32;
        Ok(code ^ code >> 16)
    }

    /// The entry for `key`; or else the serial that the next entry had when the search began.
    #[inline]
    fn search(&self, key: &Value, hash: u32) -> Result<std::result::Result<Entry, u64>> {
        let (next_serial, mut candidate) = self.contents.read(|Contents { buckets, .. }| {
            (buckets.next_serial(), buckets.newest_before(hash, u64::MAX).cloned())
        });
        while let Some(entry) = candidate {
            if key.is(&entry.key) || !self.is_by_identity() && equality::equals(key, &entry.key)? {
                return Ok(Ok(entry));
            }
            candidate =
                self.contents.read(|contents| contents.buckets.newest_before(hash, entry.serial).cloned());
        }
        Ok(Err(next_serial))
    }

    fn value_of(&self, key: &Value) -> Result<Option<Value>> {
        Ok(self.search(key, self.hash(key)?)?.ok().map(|entry| entry.value))
    }
}

impl Dictionary for Ref<Table> {
    fn size(&self) -> usize {
        self.contents.read(|contents| contents.buckets.size())
    }

    /// It searches again if another thread got in between, so each `put` is atomic.
    fn put(&self, key: Value, value: Value) -> Result<Option<Value>> {
        let hash = self.hash(&key)?;
        loop {
            let found = self.search(&key, hash)?;
            let stored = self.contents.update(|Contents { buckets, barrier }| match found {
                Ok(entry) => buckets
                    .value_mut(&entry)
                    .map(|old| Some(std::mem::replace(old, barrier.admit(value.clone())))),
                Err(serial) => (serial == buckets.next_serial()).then(|| {
                    buckets.add(barrier.admit(key.clone()), barrier.admit(value.clone()), hash);
                    None
                }),
            });
            if let Some(old) = stored {
                return Ok(old);
            }
            clj_runtime::poll()?;
        }
    }

    fn remove(&self, key: &Value) -> Result<Option<Value>> {
        let Ok(entry) = self.search(key, self.hash(key)?)? else { return Ok(None) };
        Ok(self.contents.update(|contents| contents.buckets.remove(&entry)))
    }

    fn clear(&self) -> Result<()> {
        self.contents.update(|contents| contents.buckets.clear());
        Ok(())
    }

    fn entry_after(&self, previous: Option<&Entry>) -> Result<Option<Entry>> {
        let is_linked = self.class == &super::LINKED_HASH_MAP || self.class == &super::LINKED_HASH_SET;
        let after = if is_linked { Buckets::added_after } else { Buckets::placed_after };
        Ok(self.contents.read(|contents| after(&contents.buckets, previous).cloned()))
    }
}

impl Object for Table {
    dictionary_methods!();

    fn visit(&self, visitor: &mut Visitor) {
        visitor.all(&self.contents);
    }
}

/// A table of `class`, from a capacity, a collection to copy, or `nil`.
pub(super) fn new_table(class: &'static Class, start: Value) -> Result<Value> {
    let source = initial_items(start.clone())?;
    let fitting = (source.count()? * 4).div_ceil(3);
    let width = match number::as_integer(&start) {
        Some(capacity) => (capacity as usize).min(MAX_FIRST_WIDTH),
        None if fitting > 0 && class.extends(&classes::MAP) => fitting,
        None => fitting.max(FIRST_WIDTH),
    };
    let contents = Contents { buckets: Buckets::new(width), barrier: Barrier::default() };
    let table = Ref::new_cyclic(Table { class, contents: Guarded::new(contents) }).into();
    dictionary::put_all(&table, &source).map(|()| table)
}

macro_rules! table_classes {
    ($($table:ident in $name:literal;)*) => {$(
        builtins! { pub static $table in $name;
            "new" {
                fn() -> Result<Value> { new_table(&super::$table, Value::NIL) }
                fn(capacity_or_coll: Value) -> Result<Value> { new_table(&super::$table, capacity_or_coll) }
                fn(capacity: Value, load_factor: f64) -> Result<Value> { new_table(&super::$table, capacity) }
            }
            ".clone" { fn(this: Value) -> Result<Value> { new_table(&super::$table, this) } }
        }
    )*};
}

table_classes! {
    HASH_MAP in "java.util.HashMap";
    LINKED_HASH_MAP in "java.util.LinkedHashMap";
    IDENTITY_HASH_MAP in "java.util.IdentityHashMap";
    WEAK_HASH_MAP in "java.util.WeakHashMap";
    HASH_SET in "java.util.HashSet";
    LINKED_HASH_SET in "java.util.LinkedHashSet";
}
