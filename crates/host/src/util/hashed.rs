//! `HashMap`, `HashSet` and their relatives. The buckets are the JVM's, so that the order is too.

use std::collections::BTreeMap;

use clj_runtime::{
    Class, Guarded, Object, Ref, Result, Trace, Value, Visitor, builtins, classes, equality, heap_type,
    number,
};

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
    /// A power of two of them, each in order of serial.
    buckets: Vec<Vec<Entry>>,
    /// For a linked class, the hash of each entry by its serial.
    order: Option<BTreeMap<u64, u32>>,
    size: usize,
    next_serial: u64,
    barrier: Barrier,
}

heap_type!(Table);

impl Trace for Contents {
    fn trace(&self, visitor: &mut Visitor) {
        self.barrier.trace(visitor, |visitor| visitor.all(&self.buckets));
    }

    fn forget(&mut self) {
        self.buckets.clear();
    }
}

impl Contents {
    fn place(&self, hash: u32) -> usize {
        hash as usize & (self.buckets.len() - 1)
    }

    /// The bucket of the entry with this hash and serial, and its index there.
    fn locate(&self, hash: u32, serial: u64) -> Option<(usize, usize)> {
        let bucket = self.place(hash);
        Some((bucket, self.buckets[bucket].iter().position(|entry| entry.serial == serial)?))
    }

    fn add(&mut self, key: Value, value: Value, hash: u32) {
        let (key, value, serial) = (self.barrier.admit(key), self.barrier.admit(value), self.next_serial);
        self.link(Entry { key, value, hash, serial });
        self.order.iter_mut().for_each(|order| order.extend([(serial, hash)]));
        (self.size, self.next_serial) = (self.size + 1, serial + 1);
        if self.size > self.buckets.len() * 3 / 4 {
            let wider = vec![Vec::new(); 2 * self.buckets.len()];
            std::mem::replace(&mut self.buckets, wider)
                .into_iter()
                .flatten()
                .for_each(|entry| self.link(entry));
        }
    }

    fn link(&mut self, entry: Entry) {
        let bucket = self.place(entry.hash);
        self.buckets[bucket].push(entry);
    }

    fn after(&self, previous: Option<&Entry>) -> Option<&Entry> {
        let (start, serial) = previous.map_or((0, 0), |entry| (self.place(entry.hash), entry.serial + 1));
        if let Some(order) = &self.order {
            let (&serial, &hash) = order.range(serial..).next()?;
            return self.locate(hash, serial).map(|(bucket, index)| &self.buckets[bucket][index]);
        }
        let in_same_bucket = self.buckets[start].iter().filter(|entry| entry.serial >= serial);
        in_same_bucket.chain(self.buckets[start + 1..].iter().flatten()).next()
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

    /// The entry for `key`; or else the serial that the next entry will have.
    fn search(&self, key: &Value, hash: u32) -> Result<std::result::Result<Entry, u64>> {
        let mut from = 0;
        loop {
            let candidate = self.contents.read(|contents| {
                let mut bucket = contents.buckets[contents.place(hash)].iter();
                bucket
                    .find(|entry| entry.hash == hash && entry.serial >= from)
                    .cloned()
                    .ok_or(contents.next_serial)
            });
            match candidate {
                Ok(entry)
                    if !key.is(&entry.key)
                        && (self.is_by_identity() || !equality::equals(key, &entry.key)?) =>
                {
                    from = entry.serial + 1;
                }
                outcome => return Ok(outcome),
            }
        }
    }

    fn value_of(&self, key: &Value) -> Result<Option<Value>> {
        Ok(self.search(key, self.hash(key)?)?.ok().map(|entry| entry.value))
    }
}

impl Dictionary for Ref<Table> {
    fn size(&self) -> usize {
        self.contents.read(|contents| contents.size)
    }

    /// It searches again if another thread got in between, so each `put` is atomic.
    fn put(&self, key: Value, value: Value) -> Result<Option<Value>> {
        let hash = self.hash(&key)?;
        loop {
            let found = self.search(&key, hash)?;
            let stored = self.contents.update(|contents| match found {
                Ok(entry) => contents.locate(hash, entry.serial).map(|(bucket, index)| {
                    let value = contents.barrier.admit(value.clone());
                    Some(std::mem::replace(&mut contents.buckets[bucket][index].value, value))
                }),
                Err(serial) => (serial == contents.next_serial).then(|| {
                    contents.add(key.clone(), value.clone(), hash);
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
        let Ok(Entry { hash, serial, .. }) = self.search(key, self.hash(key)?)? else { return Ok(None) };
        Ok(self.contents.update(|contents| {
            let (bucket, index) = contents.locate(hash, serial)?;
            contents.order.as_mut().map(|order| order.remove(&serial));
            contents.size -= 1;
            Some(contents.buckets[bucket].remove(index).value)
        }))
    }

    fn clear(&self) -> Result<()> {
        self.contents.update(|contents| {
            contents.buckets.iter_mut().for_each(Vec::clear);
            contents.order.iter_mut().for_each(BTreeMap::clear);
            contents.size = 0;
        });
        Ok(())
    }

    fn entry_after(&self, previous: Option<&Entry>) -> Result<Option<Entry>> {
        Ok(self.contents.read(|contents| contents.after(previous).cloned()))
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
    let is_linked = class == &super::LINKED_HASH_MAP || class == &super::LINKED_HASH_SET;
    let contents = Contents {
        buckets: vec![Vec::new(); width.next_power_of_two()],
        order: is_linked.then(BTreeMap::new),
        size: 0,
        next_serial: 0,
        barrier: Barrier::default(),
    };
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
