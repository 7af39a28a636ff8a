//! Where collections keep their hashes, so that one used as a key is walked only once.
//!
//! | Collection | `hash` | `hashCode` |
//! | --- | --- | --- |
//! | small vector, array map, record | in place of its capacity | for the length of the outermost call |
//! | lazy seq | nowhere, as on the JVM | in the seq that it realises |
//! | any other | [`Hashes`] | [`Hashes`] |
//!
//! Zero stands for a hash that is not known. Whatever changes a collection in place stores it.

use std::cell::{Cell, RefCell};
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

use rustc_hash::FxHashMap;

use crate::heap::HeapType;
use crate::{Ref, Result, Trace, Value};

/// A hash, or zero until it is asked for. Threads that race to fill it store the same.
#[derive(Trace)]
#[repr(transparent)]
#[trace(plain)]
pub(crate) struct CachedHash(AtomicI32);

impl CachedHash {
    #[inline(always)]
    pub(crate) const fn unknown() -> CachedHash {
        CachedHash(AtomicI32::new(0))
    }

    #[inline(always)]
    pub(crate) fn get_or(&self, compute: impl FnOnce() -> Result<i32>) -> Result<i32> {
        match self.0.load(Relaxed) {
            0 => compute().inspect(|&hash| self.0.store(hash, Relaxed)),
            hash => Ok(hash),
        }
    }
}

/// Both hashes of a collection, in one word.
#[derive(Trace)]
#[trace(plain)]
pub(crate) struct Hashes {
    clojure: CachedHash,
    java: CachedHash,
}

impl Hashes {
    #[inline(always)]
    pub(crate) const fn unknown() -> Hashes {
        Hashes { clojure: CachedHash::unknown(), java: CachedHash::unknown() }
    }

    #[inline(always)]
    pub(crate) fn hasheq(&self, compute: impl FnOnce() -> Result<i32>) -> Result<i32> {
        self.clojure.get_or(compute)
    }

    pub(crate) fn hash_code(&self, compute: impl FnOnce() -> Result<i32>) -> Result<i32> {
        self.java.get_or(compute)
    }
}

/// A collection is copied only to be changed, so the copy knows nothing.
impl Clone for Hashes {
    #[inline(always)]
    fn clone(&self) -> Hashes {
        Hashes::unknown()
    }
}

/// What stands for [`Hashes`] in a collection that is one small allocation, which has room for only one.
pub(crate) struct InlineHashes<'a, T>(pub(crate) &'a Ref<T>);

impl<T: HeapType> InlineHashes<'_, T> {
    #[inline(always)]
    pub(crate) fn hasheq(&self, compute: impl FnOnce() -> Result<i32>) -> Result<i32> {
        self.0.inline_hash().unwrap_or(&CachedHash::unknown()).get_or(compute)
    }

    /// Within one outermost call each is walked once, or parts that are shared would take exponential time.
    pub(crate) fn hash_code(&self, compute: impl FnOnce() -> Result<i32>) -> Result<i32> {
        let visit = Visit::start();
        if visit.earlier < VISITS_WITHOUT_NOTES {
            return compute();
        }
        let coll = self.0.as_value();
        if let Some(hash) = NOTES.with_borrow(|notes| notes.get(&coll.bits()).map(|(_, hash)| *hash)) {
            return Ok(hash);
        }
        let hash = compute()?;
        if !self.0.is_unique() {
            NOTES.with_borrow_mut(|notes| notes.insert(coll.bits(), (coll.clone(), hash)));
        }
        Ok(hash)
    }
}

/// Most keys have few parts, and are quicker to walk again than to look up.
const VISITS_WITHOUT_NOTES: usize = 64;

thread_local! {
    /// How many small collections the outermost `hashCode` under way has met.
    static VISITS: Cell<usize> = const { Cell::new(0) };
    /// The `hashCode` of each by address, with a reference that keeps the address its own.
    static NOTES: RefCell<FxHashMap<u64, (Value, i32)>> = RefCell::default();
}

/// One small collection's `hashCode` under way. The outermost clears up as it ends.
struct Visit {
    earlier: usize,
}

impl Visit {
    fn start() -> Visit {
        Visit { earlier: VISITS.replace(VISITS.get() + 1) }
    }
}

impl Drop for Visit {
    fn drop(&mut self) {
        if self.earlier == 0 && VISITS.replace(0) > VISITS_WITHOUT_NOTES {
            NOTES.take();
        }
    }
}

/// Defines `edit` for a type with a field `hashes`. All that changes its items must go through it.
macro_rules! edit_method {
    () => {
        /// Leave to change the items, which forgets the hashes.
        #[inline(always)]
        fn edit(this: &mut Ref<Self>) -> &mut Self {
            let unique = this.make_unique(0);
            unique.hashes = $crate::hashes::Hashes::unknown();
            unique
        }
    };
}

pub(crate) use edit_method;
