//! `HashMap`, `HashSet` and their relatives.

use std::mem::offset_of;

use clj_runtime::{
    Class, Guarded, Object, Ref, Result, Trace, Value, classes, equality, heap_type, members, number, throw,
};

use super::buckets::Buckets;
use super::dictionary::{self, Dictionary, End, Entry, dictionary_methods};
use super::{initial_items, present};

const FIRST_WIDTH: usize = 16;
const FIRST_HASHTABLE_WIDTH: usize = 11;
pub(super) const USUAL_LOAD: f32 = 0.75;
/// With a lower load factor than this, the buckets would outgrow memory.
const LEAST_LOAD: f32 = 0.01;
/// A program may ask for any capacity, but gets no more buckets than this until it fills them.
const MAX_FIRST_WIDTH: usize = 1 << 20;

#[derive(Trace)]
pub(super) struct Table {
    class: &'static Class,
    buckets: Guarded<Buckets>,
    /// Whether a use of an entry moves it to the end.
    is_in_access_order: bool,
    /// Whether it is a `Hashtable`, which holds no `nil`.
    refuses_nil: bool,
    /// Where a `Properties` looks for what it lacks, or `nil`.
    pub(super) defaults: Value,
}

heap_type!(Table);

impl Table {
    fn is_by_identity(&self) -> bool {
        self.class == &super::IDENTITY_HASH_MAP
    }

    fn hash(&self, key: &Value) -> Result<u32> {
        let code = if self.is_by_identity() { key.identity_hash() } else { key.hash_code()? } as u32;
        Ok(if self.class == &super::HASHTABLE { code } else { code ^ code >> 16 })
    }

    /// The entry for `key`; or else the serial that the next entry had when the search began.
    #[inline]
    fn search(&self, key: &Value, hash: u32) -> Result<std::result::Result<Entry, u64>> {
        let (next_serial, mut candidate) = self
            .buckets
            .read(|buckets| (buckets.next_serial(), buckets.newest_before(hash, u64::MAX).cloned()));
        while let Some(entry) = candidate {
            if key.is(&entry.key) || !self.is_by_identity() && equality::equals(key, &entry.key)? {
                return Ok(Ok(entry));
            }
            candidate = self.buckets.read(|buckets| buckets.newest_before(hash, entry.serial).cloned());
        }
        Ok(Err(next_serial))
    }

    pub(super) fn value_of(&self, key: &Value) -> Result<Option<Value>> {
        Ok(self.search(key, self.hash(key)?)?.ok().map(|entry| entry.value))
    }

    #[inline]
    fn look_up(&self, key: &Value) -> Result<Option<Value>> {
        let Ok(entry) = self.search(key, self.hash(key)?)? else { return Ok(None) };
        if self.is_in_access_order {
            self.move_to(End::Last, entry.clone());
        }
        Ok(Some(entry.value))
    }

    /// Gives the value that the entry had, if it was there.
    fn move_to(&self, end: End, entry: Entry) -> Option<Value> {
        self.buckets.update(|buckets| {
            let at_end =
                if end == End::First { buckets.added_after(None) } else { buckets.added_before(None) };
            if at_end.is_some_and(|own| own.serial == entry.serial) {
                return buckets.replace_value(&entry, entry.value.clone());
            }
            let old = buckets.remove(&entry);
            let add = if end == End::First { Buckets::add_first } else { Buckets::add };
            add(buckets, entry.key, entry.value, entry.hash);
            old
        })
    }

    /// It searches again if another thread got in between, so each store is atomic.
    #[inline]
    fn store(
        &self,
        key: Value,
        value: Value,
        add: impl Fn(&mut Buckets, Value, Value, u32),
    ) -> Result<Option<Value>> {
        let hash = self.hash(&key)?;
        loop {
            let found = self.search(&key, hash)?;
            let stored = self.buckets.update(|buckets| match found {
                Ok(entry) => buckets.replace_value(&entry, value.clone()).map(Some),
                Err(serial) => (serial == buckets.next_serial()).then(|| {
                    add(buckets, key.clone(), value.clone(), hash);
                    None
                }),
            });
            if let Some(old) = stored {
                return Ok(old);
            }
            clj_runtime::poll()?;
        }
    }

    pub(super) fn with_buckets<T>(&self, look: impl FnOnce(&Buckets) -> T) -> T {
        self.buckets.read(look)
    }

    /// Gives it at least this many buckets, which is a power of two.
    pub(super) fn widen_to(&self, width: usize) {
        self.buckets.update(|buckets| buckets.widen_to(width.min(MAX_FIRST_WIDTH)));
    }

    fn is_linked(&self) -> bool {
        self.class == &super::LINKED_HASH_MAP || self.class == &super::LINKED_HASH_SET
    }
}

impl Dictionary for Ref<Table> {
    fn size(&self) -> Result<usize> {
        Ok(self.buckets.read(|buckets| buckets.size()))
    }

    fn stamp(&self) -> Result<usize> {
        Ok(self.buckets.read(Buckets::stamp))
    }

    fn put(&self, key: Value, value: Value) -> Result<Option<Value>> {
        if self.is_in_access_order {
            return self.put_at(End::Last, key, value);
        }
        let (key, value) = if self.refuses_nil { (present(key)?, present(value)?) } else { (key, value) };
        self.store(key, value, Buckets::add)
    }

    fn prepare_to_compute(&self) {
        self.buckets.update(Buckets::make_room);
    }

    fn put_computed(&self, key: Value, value: Value) -> Result<Option<Value>> {
        if self.class == &super::HASH_MAP {
            self.store(key, value, Buckets::add_ahead)
        } else {
            self.put(key, value)
        }
    }

    fn remove(&self, key: &Value) -> Result<Option<Value>> {
        let Ok(entry) = self.search(key, self.hash(key)?)? else { return Ok(None) };
        Ok(self.buckets.update(|buckets| buckets.remove(&entry)))
    }

    fn clear(&self) -> Result<()> {
        self.buckets.update(|buckets| buckets.clear());
        Ok(())
    }

    fn rewrite(&self, entry: &Entry, value: Value) -> Result<()> {
        if let Ok(entry) = self.search(&entry.key, entry.hash)? {
            self.buckets.update(|buckets| buckets.replace_value(&entry, value));
        }
        Ok(())
    }

    fn put_at(&self, end: End, key: Value, value: Value) -> Result<Option<Value>> {
        let hash = self.hash(&key)?;
        let (key, serial) =
            self.search(&key, hash)?.map_or((key, u64::MAX), |entry| (entry.key, entry.serial));
        Ok(self.move_to(end, Entry { key, value, hash, serial }))
    }

    fn step(&self, from: Option<&Entry>, towards: End) -> Result<Option<Entry>> {
        let step = match towards {
            End::First => Buckets::added_before,
            End::Last if self.is_linked() => Buckets::added_after,
            End::Last => Buckets::placed_after,
        };
        Ok(self.buckets.read(|buckets| step(buckets, from).cloned()))
    }

    fn reversed(&self) -> Value {
        let class =
            if self.class.extends(&classes::MAP) { &super::REVERSED_MAP } else { &super::SEQUENCED_SET_VIEW };
        Ref::new(ReversedTable { class, table: self.clone() }).into()
    }
}

impl Object for Table {
    const CLASS_FIELD: Option<usize> = Some(offset_of!(Table, class));
    const COUNT_FIELD: Option<usize> =
        Some(offset_of!(Table, buckets) + Guarded::<Buckets>::CONTENTS + Buckets::SIZE);

    dictionary_methods!();
}

/// A `LinkedHashMap` or `LinkedHashSet`, last entry first.
#[derive(Trace)]
pub(super) struct ReversedTable {
    class: &'static Class,
    table: Ref<Table>,
}

heap_type!(ReversedTable);

impl ReversedTable {
    fn value_of(&self, key: &Value) -> Result<Option<Value>> {
        self.table.value_of(key)
    }

    fn look_up(&self, key: &Value) -> Result<Option<Value>> {
        self.table.look_up(key)
    }
}

impl Dictionary for Ref<ReversedTable> {
    fn size(&self) -> Result<usize> {
        self.table.size()
    }

    fn stamp(&self) -> Result<usize> {
        self.table.stamp()
    }

    fn put(&self, key: Value, value: Value) -> Result<Option<Value>> {
        self.table.put(key, value)
    }

    fn remove(&self, key: &Value) -> Result<Option<Value>> {
        self.table.remove(key)
    }

    fn clear(&self) -> Result<()> {
        self.table.clear()
    }

    fn rewrite(&self, entry: &Entry, value: Value) -> Result<()> {
        self.table.rewrite(entry, value)
    }

    fn put_at(&self, end: End, key: Value, value: Value) -> Result<Option<Value>> {
        self.table.put_at(end.opposite(), key, value)
    }

    fn step(&self, from: Option<&Entry>, towards: End) -> Result<Option<Entry>> {
        self.table.step(from, towards.opposite())
    }

    fn reversed(&self) -> Value {
        self.table.clone().into()
    }
}

impl Object for ReversedTable {
    dictionary_methods!();
}

impl Table {
    /// One with room for `start`, which is a capacity, a collection or `nil`.
    pub(super) fn sized_for(class: &'static Class, start: &Value, load_factor: f32) -> Result<Table> {
        if load_factor.is_nan() || load_factor <= 0.0 {
            return Err(throw!(
                ILLEGAL_ARGUMENT_EXCEPTION,
                "Illegal load factor: {}",
                Value::float(load_factor)
            ));
        }
        let size = initial_items(start.clone())?.count()?;
        let capacity = number::as_integer(start).map(|capacity| (capacity as usize).min(MAX_FIRST_WIDTH));
        let load_factor = load_factor.max(LEAST_LOAD);
        let buckets = if class == &super::HASHTABLE {
            Buckets::divided(capacity.unwrap_or(FIRST_HASHTABLE_WIDTH.max(2 * size)), load_factor)
        } else {
            let least = if size > 0 && class.extends(&classes::MAP) { 0 } else { FIRST_WIDTH };
            Buckets::new(capacity.unwrap_or((size * 4).div_ceil(3).max(least)), load_factor)
        };
        Ok(Table {
            class,
            buckets: Guarded::new(buckets),
            is_in_access_order: false,
            refuses_nil: class == &super::HASHTABLE || class == &super::PROPERTIES,
            defaults: Value::NIL,
        })
    }

    fn filled(self, start: Value) -> Result<Value> {
        let table = Ref::new(self).into();
        dictionary::put_all(&table, &initial_items(start)?).map(|()| table)
    }
}

/// A table of `class`, from a capacity, a collection to copy, or `nil`.
pub(super) fn new_table(class: &'static Class, start: Value) -> Result<Value> {
    Table::sized_for(class, &start, USUAL_LOAD)?.filled(start)
}

/// A `Properties` that looks in `defaults` for what it lacks.
pub(super) fn with_defaults(defaults: Value) -> Result<Value> {
    Table { defaults, ..Table::sized_for(&super::PROPERTIES, &Value::NIL, USUAL_LOAD)? }.filled(Value::NIL)
}

#[members]
impl (java::util::HashMap, java::util::Hashtable, java::util::HashSet, java::util::LinkedHashSet) {
    fn new() -> Result<Value> {
        new_table(Self::owner(), Value::NIL)
    }

    #[overload]
    fn new_with_capacity_or_coll(capacity_or_coll: Value) -> Result<Value> {
        new_table(Self::owner(), capacity_or_coll)
    }

    #[overload]
    fn new_with_load_factor(capacity: i32, load_factor: f32) -> Result<Value> {
        Table::sized_for(Self::owner(), &Value::int(capacity), load_factor)?.filled(Value::NIL)
    }
}

#[members]
impl java::util::LinkedHashMap {
    fn new() -> Result<Value> {
        new_table(Self::owner(), Value::NIL)
    }

    #[overload]
    fn new_with_capacity_or_map(capacity_or_map: Value) -> Result<Value> {
        new_table(Self::owner(), capacity_or_map)
    }

    #[overload]
    fn new_with_load_factor(capacity: i32, load_factor: f32) -> Result<Value> {
        Self::new_with_order(capacity, load_factor, false)
    }

    #[overload]
    fn new_with_order(capacity: i32, load_factor: f32, is_in_access_order: bool) -> Result<Value> {
        let table = Table::sized_for(Self::owner(), &Value::int(capacity), load_factor)?;
        Table { is_in_access_order, ..table }.filled(Value::NIL)
    }
}

#[members]
impl java::util::IdentityHashMap {
    fn new() -> Result<Value> {
        new_table(Self::owner(), Value::NIL)
    }

    #[overload]
    fn new_with_size_or_map(size_or_map: Value) -> Result<Value> {
        new_table(Self::owner(), size_or_map)
    }
}

#[members]
impl (java::util::HashMap, java::util::IdentityHashMap, java::util::Hashtable, java::util::HashSet) {
    fn clone(this: &Value) -> Result<Value> {
        let table = this.expect::<Table>(Self::owner())?;
        if table.class == &super::HASHTABLE {
            // Each entry goes to the start of its bucket, so adding them backwards keeps their order.
            let buckets = Guarded::new(table.with_buckets(Buckets::divided_alike));
            let copy = Ref::new(Table { buckets, ..Table::sized_for(table.class, &Value::NIL, USUAL_LOAD)? });
            let mut entries = this.entries().collect::<Result<Vec<_>>>()?.into_iter().rev();
            return entries.try_for_each(|(key, value)| copy.put(key, value).map(drop)).map(|()| copy.into());
        }
        let (is_in_access_order, defaults) = (table.is_in_access_order, table.defaults.clone());
        Table { is_in_access_order, defaults, ..Table::sized_for(table.class, this, USUAL_LOAD)? }
            .filled(this.clone())
    }
}
