//! Counted memory. The modules here hold the `unsafe` that the safe types [`Ref`], [`Unique`],
//! [`Guarded`] and [`Shared`] rest on.
//!
//! An object is a header, then (if its type has items) a length and a capacity, then its Rust
//! struct, then the items. So a small vector, a trie node, a closure or a string is one allocation.

#![allow(unsafe_code)]

mod allocator;
pub mod checking;
mod guarded;
mod header;
mod kinds;
mod reference;
mod sharing;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub(crate) use allocator::{FreeLists, MAX_POOLED_WORDS, allocate};
pub use guarded::Guarded;
pub(crate) use header::Header;
pub(crate) use kinds::type_of;
pub use kinds::{HeapType, Kind, LazyKind};
pub use reference::{Ref, Static, Unique, check_capacity};
pub use sharing::{Shared, Trace, Visitor, make_immortal, make_permanent, share};
pub(crate) use sharing::{make_immortal_unshared, share_children};

/// Locks a global table. Its updates are single steps, so a panic elsewhere leaves it whole.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
