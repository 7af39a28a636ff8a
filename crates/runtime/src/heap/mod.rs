//! Counted memory. The modules here hold the `unsafe` that the safe types [`Ref`], [`Unique`],
//! [`Guarded`] and [`Shared`] rest on.
//!
//! An object is a header, then (if its type has items) a length and a capacity, then its Rust
//! struct, then the items. So a small vector, a trie node, a closure or a string is one allocation.

#![allow(unsafe_code)]

mod allocator;
mod candidates;
pub mod checking;
mod cycles;
mod guarded;
mod header;
mod kinds;
mod reference;
mod sharing;
pub mod usage;
mod visitor;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub(crate) use allocator::{FreeLists, MAX_POOLED_WORDS, allocate};
pub use candidates::collect_cycles;
pub use guarded::Guarded;
pub(crate) use header::Header;
pub(crate) use kinds::type_of;
pub use kinds::{HeapType, Kind, LazyKind};
pub use reference::{Ref, Static, Unique};
pub use sharing::{Shared, make_immortal, make_permanent, share};
pub(crate) use sharing::{make_immortal_unshared, share_children};
pub use usage::{check_capacity, check_room};
pub use visitor::{Trace, Visitor};

/// Locks a global table. Its updates are single steps, so a panic elsewhere leaves it whole.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
