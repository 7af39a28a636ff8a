//! How much memory the program holds, and the limit on it.
//!
//! Each thread adds up what it takes from mimalloc and gives back, and reports in batches. A thread
//! whose report passes the limit throws `OutOfMemoryError` at its next [`poll`](crate::poll).

use std::alloc::{GlobalAlloc, Layout};
use std::cell::Cell;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicIsize, Ordering::Relaxed};

use mimalloc::MiMalloc;

use crate::context::Context;
use crate::{Result, throw};

const BATCH_BYTES: isize = 256 << 10;

static IN_USE: AtomicIsize = AtomicIsize::new(0);
static LIMIT: OnceLock<usize> = OnceLock::new();

thread_local! {
    static UNREPORTED: Cell<isize> = const { Cell::new(0) };
}

/// Sets the most bytes that the program may hold. Call it before anything is evaluated.
pub fn set_limit(bytes: usize) {
    LIMIT.get_or_init(|| bytes);
}

/// The most bytes that the program may hold: half of the machine's memory, unless it was set.
pub fn limit() -> usize {
    *LIMIT.get_or_init(|| {
        // SAFETY: `sysconf` has no preconditions.
        let [pages, page_size] =
            [libc::_SC_PHYS_PAGES, libc::_SC_PAGESIZE].map(|name| unsafe { libc::sysconf(name) });
        usize::try_from(pages * page_size / 2).unwrap_or(usize::MAX)
    })
}

/// The bytes that the program holds, to within a batch for each thread.
#[inline]
pub fn in_use() -> usize {
    IN_USE.load(Relaxed).max(0) as usize
}

/// Refuses a number of items that no object can hold. Call it on sizes that come from a program.
#[inline]
pub fn check_capacity(items: usize) -> Result<usize> {
    check_room::<u8>(items)
}

/// The same for items of the size of `T`.
#[inline]
pub fn check_room<T>(items: usize) -> Result<usize> {
    if items > BATCH_BYTES as usize && (items > i32::MAX as usize || items * size_of::<T>() > limit()) {
        return Err(throw!(OUT_OF_MEMORY_ERROR, "Requested size exceeds the limit"));
    }
    Ok(items)
}

#[inline(always)]
pub(super) fn note_taken(bytes: usize) {
    let unreported = UNREPORTED.get() + bytes as isize;
    UNREPORTED.set(unreported);
    if unreported > BATCH_BYTES {
        report_growth();
    }
}

#[inline(always)]
pub(super) fn note_returned(bytes: usize) {
    let unreported = UNREPORTED.get() - bytes as isize;
    UNREPORTED.set(unreported);
    if unreported < -BATCH_BYTES {
        report();
    }
}

/// Adds this thread's figure to the total.
#[cold]
pub(super) fn report() {
    IN_USE.fetch_add(UNREPORTED.take(), Relaxed);
}

#[cold]
fn report_growth() {
    report();
    if in_use() > limit() {
        let context = Context::current();
        context.free_lists.flush();
        if in_use() > limit() {
            context.run_out_of_memory();
        }
    }
}

/// A global allocator under which Rust's own buffers count towards the limit, as objects do.
pub struct Allocator;

// SAFETY: every call goes on to mimalloc unchanged, and the accounting allocates nothing.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        note_taken(layout.size());
        // SAFETY: the caller's contract is mimalloc's.
        unsafe { MiMalloc.alloc(layout) }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        note_taken(layout.size());
        // SAFETY: as above.
        unsafe { MiMalloc.alloc_zeroed(layout) }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        note_returned(layout.size());
        // SAFETY: as above.
        unsafe { MiMalloc.dealloc(block, layout) }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        note_returned(layout.size());
        note_taken(new_size);
        // SAFETY: as above.
        unsafe { MiMalloc.realloc(block, layout, new_size) }
    }
}
