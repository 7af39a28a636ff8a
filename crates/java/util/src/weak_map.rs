//! `WeakHashMap`: a hash table whose keys are weak references to the real ones.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use clj_runtime::heap::{Grip, Weak};
use clj_runtime::{Class, Object, Ref, Result, Trace, Value, classes, equality, heap_type, members};

use super::changes::Removals;
use super::dictionary::{self, Dictionary, End, Entry, dictionary_methods};
use super::hashed::{Table, USUAL_LOAD};
use super::{WEAK_HASH_MAP, initial_items};

/// What the table has, or is asked for, in place of a key.
#[derive(Trace)]
struct Key {
    code: i32,
    /// The key, unless it is held weakly.
    strong: Value,
    weak: Option<Weak>,
}

heap_type!(Key);

impl Key {
    fn probe(key: &Value) -> Result<Value> {
        Ok(Ref::new(Key { code: key.hash_code()?, strong: key.clone(), weak: None }).into())
    }

    fn to_store(key: Value) -> Result<Value> {
        let code = key.hash_code()?;
        let weak = key.non_nil().map(|key| Weak::new(key, Grip::Weak));
        Ok(Ref::new(Key { code, strong: Value::NIL, weak }).into())
    }

    /// The key that `stand_in` is for, unless it is gone.
    fn behind(stand_in: &Value) -> Option<Value> {
        let key = stand_in.downcast::<Key>()?;
        key.weak.as_ref().map_or_else(|| Some(key.strong.clone()), |weak| weak.get().non_nil())
    }
}

impl Object for Key {
    const CLASS: Option<&'static Class> = Some(&classes::OBJECT);

    fn hash_code(this: &Ref<Self>) -> Result<i32> {
        Ok(this.code)
    }

    fn equals(this: &Ref<Self>, other: &Value) -> Result<bool> {
        Key::behind(this.as_value())
            .zip(Key::behind(other))
            .map_or(Ok(false), |(a, b)| equality::equals(&a, &b))
    }
}

#[derive(Trace)]
pub(super) struct WeakTable {
    class: &'static Class,
    entries: Ref<Table>,
    /// [`Weak::clearings`] when it last dropped the entries whose keys were gone.
    clearings: AtomicU64,
    /// How many entries it has dropped so.
    dropped: Removals,
}

heap_type!(WeakTable);

impl WeakTable {
    fn live_entries(&self) -> Result<&Ref<Table>> {
        let clearings = Weak::clearings();
        if self.clearings.swap(clearings, Relaxed) != clearings {
            let mut previous = None;
            while let Some(entry) = self.entries.entry_after(previous.as_ref())? {
                if Key::behind(&entry.key).is_none() {
                    self.entries.remove(&entry.key)?;
                    self.dropped.add(1);
                }
                previous = Some(entry);
            }
        }
        Ok(&self.entries)
    }

    fn value_of(&self, key: &Value) -> Result<Option<Value>> {
        self.live_entries()?.value_of(&Key::probe(key)?)
    }

    fn look_up(&self, key: &Value) -> Result<Option<Value>> {
        self.value_of(key)
    }
}

impl Dictionary for Ref<WeakTable> {
    fn size(&self) -> Result<usize> {
        self.live_entries()?.size()
    }

    /// No iterator minds that an entry goes with its key.
    fn stamp(&self) -> Result<usize> {
        Ok(self.entries.stamp()?.wrapping_sub(self.dropped.count()))
    }

    fn put(&self, key: Value, value: Value) -> Result<Option<Value>> {
        self.live_entries()?.put(Key::to_store(key)?, value)
    }

    fn remove(&self, key: &Value) -> Result<Option<Value>> {
        self.live_entries()?.remove(&Key::probe(key)?)
    }

    fn clear(&self) -> Result<()> {
        self.entries.clear()
    }

    fn rewrite(&self, entry: &Entry, value: Value) -> Result<()> {
        self.entries.rewrite(&Entry { key: Key::probe(&entry.key)?, ..entry.clone() }, value)
    }

    fn step(&self, from: Option<&Entry>, towards: End) -> Result<Option<Entry>> {
        let mut next = self.entries.step(from, towards)?;
        while let Some(entry) = next {
            match Key::behind(&entry.key) {
                Some(key) => return Ok(Some(Entry { key, ..entry })),
                None => next = self.entries.step(Some(&entry), towards)?,
            }
        }
        Ok(None)
    }

    fn reversed(&self) -> Value {
        self.to_value()
    }
}

impl Object for WeakTable {
    dictionary_methods!();
}

fn new_map(start: Value, load_factor: f32) -> Result<Value> {
    let entries = Ref::new(Table::sized_for(&WEAK_HASH_MAP, &start, load_factor)?);
    let map = Ref::new(WeakTable {
        class: &WEAK_HASH_MAP,
        entries,
        clearings: Weak::clearings().into(),
        dropped: Removals::default(),
    })
    .into();
    dictionary::put_all(&map, &initial_items(start)?).map(|()| map)
}

#[members]
impl java::util::WeakHashMap {
    fn new() -> Result<Value> {
        new_map(Value::NIL, USUAL_LOAD)
    }

    #[overload]
    fn new_with_capacity_or_map(capacity_or_map: Value) -> Result<Value> {
        new_map(capacity_or_map, USUAL_LOAD)
    }

    #[overload]
    fn new_with_load_factor(capacity: i32, load_factor: f32) -> Result<Value> {
        new_map(Value::int(capacity), load_factor)
    }
}
