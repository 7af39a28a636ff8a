//! How iterators and sublists notice that their collection has gained or lost items.
//!
//! A collection's *stamp* is its size plus twice the number of items ever removed. It grows with each addition and
//! each removal, and adding costs nothing extra.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use clj_runtime::{Result, Trace, Value, throw};

use super::{dictionary, sequence};

#[derive(Default, Trace)]
pub(super) struct Removals(AtomicU64);

impl Removals {
    /// Threads that race may lose a count, which only leaves a change unnoticed.
    #[inline]
    pub(super) fn add(&self, count: usize) {
        self.0.store((self.count() + count) as u64, Relaxed);
    }

    #[inline]
    pub(super) fn count(&self) -> usize {
        self.0.load(Relaxed) as usize
    }

    #[inline]
    pub(super) fn stamp(&self, size: usize) -> usize {
        size + 2 * self.count()
    }
}

/// The stamp of any collection. That of one which cannot change is zero.
pub(super) fn stamp_of(coll: &Value) -> Result<usize> {
    match sequence::find(coll) {
        Some(sequence) => sequence.stamp(),
        None => dictionary::find(coll).map_or(Ok(0), |dictionary| dictionary.stamp()),
    }
}

#[inline]
pub(super) fn check_stamp(now: usize, expected: usize) -> Result<()> {
    if now == expected { Ok(()) } else { Err(throw!(CONCURRENT_MODIFICATION_EXCEPTION)) }
}
