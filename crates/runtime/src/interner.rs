//! Tables that keep one object for each spelling, for as long as anything else refers to it.
//!
//! An object that is never counted is quicker to use, above all on several threads, so objects are made
//! permanent while an allowance lasts. The others are counted, and swept out once only the table has them.

use std::sync::{Mutex, MutexGuard};

use hashbrown::HashTable;

use crate::Ref;
use crate::heap::{HeapType, Shared, lock, make_permanent};

/// A sweep waits for at least this many more bytes of counted objects.
const LEAST_GROWTH: usize = 1 << 20;

/// A type whose objects may be interned.
pub(crate) trait Spelt: HeapType {
    /// The hash that it is sought by.
    fn spelling_hash(this: &Ref<Self>) -> u64;
    /// About how many bytes it takes.
    fn weight(this: &Ref<Self>) -> usize;
}

pub(crate) struct Interner<T>(Mutex<Table<T>>);

pub(crate) struct Table<T> {
    objects: HashTable<Shared<Ref<T>>>,
    permanent_bytes: usize,
    counted_bytes: usize,
    kept_by_last_sweep: usize,
}

impl<T: Spelt> Interner<T> {
    pub const fn new() -> Interner<T> {
        let objects = HashTable::new();
        Interner(Mutex::new(Table { objects, permanent_bytes: 0, counted_bytes: 0, kept_by_last_sweep: 0 }))
    }

    pub fn lock(&self) -> MutexGuard<'_, Table<T>> {
        lock(&self.0)
    }
}

impl<T: Spelt> Table<T> {
    #[inline]
    pub fn find(&self, hash: u64, is_wanted: impl Fn(&Ref<T>) -> bool) -> Option<Ref<T>> {
        self.objects.find(hash, |known| is_wanted(known)).map(|known| Ref::clone(known))
    }

    /// Adds a new object, which is permanent if all those that are then take no more than `allowance` bytes.
    pub fn add(&mut self, object: Ref<T>, allowance: usize) -> Ref<T> {
        if self.spend(&object, allowance) {
            make_permanent(object.to_value());
        } else {
            self.counted_bytes += T::weight(&object);
            if self.counted_bytes > self.kept_by_last_sweep * 2 + self.objects.len() * 8 + LEAST_GROWTH {
                self.sweep();
            }
        }
        self.objects.insert_unique(T::spelling_hash(&object), Shared::new(object.clone()), |known| {
            T::spelling_hash(known)
        });
        object
    }

    /// Counts `object` as permanent, if that stays within `allowance`.
    pub fn spend(&mut self, object: &Ref<T>, allowance: usize) -> bool {
        let spent = self.permanent_bytes + T::weight(object);
        if spent <= allowance {
            self.permanent_bytes = spent;
        }
        spent <= allowance
    }

    /// A new reference can come only from one that exists, or from this table under its lock.
    fn sweep(&mut self) {
        self.objects.retain(|object| object.is_rooted() || !object.is_last_reference());
        let counted = self.objects.iter().filter(|object| !object.as_value().is_permanent());
        self.counted_bytes = counted.map(|object| T::weight(object)).sum();
        self.kept_by_last_sweep = self.counted_bytes;
    }

    pub fn all(&self) -> Vec<Ref<T>> {
        self.objects.iter().map(|object| Ref::clone(object)).collect()
    }
}
