//! How much memory the program holds, and the limit on it.
//!
//! Each thread adds up what it takes from the allocators and gives back, and reports in batches. A thread
//! whose report passes the limit throws `OutOfMemoryError` at its next [`poll`](crate::poll), unless
//! it has given the memory back by then.

use std::alloc::{GlobalAlloc, Layout};
use std::cell::Cell;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicIsize, AtomicUsize, Ordering::Relaxed};

use mimalloc::MiMalloc;

use super::spares::SizeClass;
use crate::context::Context;
use crate::{Result, Thrown, throw};

const BATCH_BYTES: isize = 256 << 10;
/// No machine's limit is lower, so a program that stays below this never has to find its own out.
const LEAST_DEFAULT_LIMIT: usize = 16 << 20;

static IN_USE: AtomicIsize = AtomicIsize::new(0);
static LIMIT: OnceLock<usize> = OnceLock::new();
/// What the program may hold beyond the limit while it deals with an `OutOfMemoryError`.
static RESERVE: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static UNREPORTED: Cell<isize> = const { Cell::new(0) };
    static TAKEN: Cell<usize> = const { Cell::new(0) };
    static IS_MEASURING: Cell<bool> = const { Cell::new(false) };
}

/// Sets the most bytes that the program may hold. Call it before anything is evaluated.
pub fn set_limit(bytes: usize) {
    LIMIT.get_or_init(|| bytes);
}

/// The most bytes that the program may hold: half of the memory that it can have, unless it was set.
pub fn limit() -> usize {
    // Finding that out allocates, which asks again.
    if LIMIT.get().is_none() && !IS_MEASURING.replace(true) {
        set_limit((super::machine::memory() / 2).max(LEAST_DEFAULT_LIMIT));
    }
    LIMIT.get().copied().unwrap_or(usize::MAX)
}

fn is_over_limit(bytes: usize) -> bool {
    (bytes > LEAST_DEFAULT_LIMIT || LIMIT.get().is_some()) && bytes > limit()
}

/// How much of `wanted` the heap may grow by before cycles are looked for, so that it does not fill with them.
pub(super) fn room_to_grow(wanted: usize) -> usize {
    if LIMIT.get().is_none() && in_use() < LEAST_DEFAULT_LIMIT / 2 {
        return wanted.min(LEAST_DEFAULT_LIMIT - in_use());
    }
    let half_of_the_rest = limit().saturating_sub(in_use()) / 2;
    wanted.min(half_of_the_rest.max(limit() / 16))
}

/// Throws for a full heap. The handler may use a reserve, which is granted again only after the heap has
/// been within its limit.
pub(crate) fn out_of_memory() -> Thrown {
    if RESERVE.load(Relaxed) == 0 {
        RESERVE.store(in_use().saturating_sub(limit()) + (limit() / 8).max(4 << 20), Relaxed);
    }
    let thrown =
        throw!(OUT_OF_MEMORY_ERROR, "The heap is over its limit of {} MB (--max-heap)", limit() / 1_000_000);
    Context::current().regain_memory();
    thrown
}

/// The bytes that the program holds, to within a batch for each thread.
#[inline]
pub fn in_use() -> usize {
    IN_USE.load(Relaxed).max(0) as usize
}

/// The bytes that the calling thread has allocated. A recycled block counts as it is freed, which costs nothing.
pub fn allocated() -> usize {
    TAKEN.get().wrapping_add_signed(Context::current().free_lists.recycled_words() * 8)
}

/// Refuses a number of items that no object can hold. Call it on sizes that come from a program.
#[inline]
pub fn check_capacity(items: usize) -> Result<usize> {
    check_room::<u8>(items)
}

/// The same for items of the size of `T`.
#[inline]
pub fn check_room<T>(items: usize) -> Result<usize> {
    if items > BATCH_BYTES as usize && (items > i32::MAX as usize || is_over_limit(items * size_of::<T>())) {
        return Err(throw!(OUT_OF_MEMORY_ERROR, "Requested size exceeds the limit"));
    }
    Ok(items)
}

#[inline(always)]
pub(super) fn note_taken(bytes: usize) {
    TAKEN.set(TAKEN.get().wrapping_add(bytes));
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
    if !is_over_limit(in_use()) {
        RESERVE.store(0, Relaxed);
        Context::current().regain_memory();
    }
}

#[cold]
fn report_growth() {
    let is_full = || is_over_limit(in_use().saturating_sub(RESERVE.load(Relaxed)));
    report();
    if is_full() {
        let context = Context::current();
        context.free_lists.flush();
        if is_full() {
            context.run_out_of_memory();
        }
    }
}

/// A global allocator under which Rust's own buffers count towards the limit, as objects do.
pub struct Allocator;

// SAFETY: a block is freed as it was allocated, since its layout decides both. The accounting allocates nothing.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        note_taken(layout.size());
        // SAFETY: the caller's contract is mimalloc's.
        SizeClass::of(layout).map_or_else(|| unsafe { MiMalloc.alloc(layout) }, SizeClass::allocate)
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        note_taken(layout.size());
        // SAFETY: as above, and a block of a class has room for its layout.
        unsafe {
            let Some(class) = SizeClass::of(layout) else { return MiMalloc.alloc_zeroed(layout) };
            let block = class.allocate();
            if !block.is_null() {
                block.write_bytes(0, layout.size());
            }
            block
        }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        note_returned(layout.size());
        // SAFETY: as above.
        unsafe {
            match SizeClass::of(layout) {
                Some(class) => class.free(block),
                None => MiMalloc.dealloc(block, layout),
            }
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        // SAFETY: as above, and the caller promises a size that makes a layout.
        unsafe {
            let new_layout = Layout::from_size_align_unchecked(new_size, layout.align());
            let class = SizeClass::of(layout);
            if class == SizeClass::of(new_layout) {
                note_returned(layout.size());
                note_taken(new_size);
                return if class.is_some() { block } else { MiMalloc.realloc(block, layout, new_size) };
            }
            let moved = self.alloc(new_layout);
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, layout.size().min(new_size));
                self.dealloc(block, layout);
            }
            moved
        }
    }
}
