//! Counted memory. The modules here hold the `unsafe` that the safe types [`Ref`], [`Unique`],
//! [`Guarded`] and [`Shared`] rest on.
//!
//! Safe code cannot break the heap: every type on it derives [`Trace`], which accounts for each of its fields,
//! and what that finds in a type decides whether the cycle collector lists its objects.
//!
//! An object is a header, then (if its type has items) a length and a capacity, then its Rust
//! struct, then the items. So a small vector, a trie node, a closure or a string is one allocation.

#![allow(unsafe_code)]

mod allocator;
mod bulk;
mod candidates;
mod captures;
pub mod checking;
mod cycles;
mod guarded;
mod header;
pub mod huge_pages;
pub(crate) mod kept;
mod kinds;
mod lending;
mod local_cycles;
mod machine;
mod once;
mod pace;
mod pages;
pub(crate) mod parking;
mod reference;
mod sharing;
pub(crate) mod spares;
mod trace;
pub mod usage;
mod visitor;
mod weak;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub(crate) use allocator::{FreeLists, MAX_POOLED_WORDS, allocate};
pub use bulk::Bulk;
pub use candidates::collect_cycles;
pub(crate) use candidates::listed_objects;
pub use captures::Capture;
pub use clj_derive::Trace;
pub use guarded::Guarded;
pub(crate) use header::{Header, mark};
pub(crate) use kept::Kept;
pub use kept::{blocking, lock_patiently, resting, resuming, stop_keeping_roots};
pub use kinds::{HeapType, Kind, LazyKind};
pub(crate) use kinds::{operations_of, type_of};
pub(crate) use lending::{Lendable, placeholder};
pub use once::Once;
pub use reference::{Ref, Static, Unique};
pub use sharing::{Shared, make_immortal, make_permanent, share};
pub(crate) use sharing::{share_children, share_count_alone};
pub use trace::{Holdings, Trace};
pub use usage::{check_capacity, check_room};
pub use visitor::Visitor;
pub use weak::{Grip, Weak};

/// Does what other threads have asked of this one. If `is_tidying`, it lets go of all that it need not hold.
pub(crate) fn attend(is_tidying: bool) {
    kept::answer(is_tidying);
    let parked = &crate::context::Context::current().parked;
    if is_tidying { parked.empty() } else { parked.free_orphans() }
}

/// Locks a global table. Its updates are single steps, so a panic elsewhere leaves it whole.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
