//! Per-thread free lists by size, in front of mimalloc. Generated code pops from them inline.

use std::cell::{Cell, UnsafeCell};
use std::mem::ManuallyDrop;
use std::ptr::null_mut;

use libmimalloc_sys::{mi_free, mi_malloc, mi_usable_size};

use super::{Header, candidates, checking, usage};
use crate::context::Context;

/// The largest object that the lists recycle: a full map node with a key and a value in each branch.
pub(crate) const MAX_POOLED_WORDS: usize = 72;
/// The lists go back to mimalloc after this many words are freed, which bounds the memory they hoard.
const WORDS_BETWEEN_FLUSHES: isize = 4 << 20;

/// One thread's recycled blocks, each linked through its first word.
#[repr(C)]
pub(crate) struct FreeLists {
    pub(crate) heads: [Cell<*mut Header>; MAX_POOLED_WORDS + 1],
    words_until_flush: Cell<isize>,
    pub(super) free_depth: Cell<u32>,
    /// Unreachable objects whose freeing would have nested too deeply.
    deferred: ManuallyDrop<UnsafeCell<Vec<*mut Header>>>,
}

impl FreeLists {
    pub(crate) const fn new() -> FreeLists {
        FreeLists {
            heads: [const { Cell::new(null_mut()) }; MAX_POOLED_WORDS + 1],
            words_until_flush: Cell::new(0),
            free_depth: Cell::new(0),
            deferred: ManuallyDrop::new(UnsafeCell::new(Vec::new())),
        }
    }

    #[inline(always)]
    fn with_deferred<R>(&self, step: impl FnOnce(&mut Vec<*mut Header>) -> R) -> R {
        // SAFETY: the three callers below make one call on the vector, which cannot re-enter.
        step(unsafe { &mut *self.deferred.get() })
    }

    #[cold]
    pub(super) fn defer(&self, object: *mut Header) {
        self.with_deferred(|deferred| deferred.push(object));
    }

    #[inline(always)]
    pub(super) fn has_deferred(&self) -> bool {
        self.with_deferred(|deferred| !deferred.is_empty())
    }

    pub(super) fn next_deferred(&self) -> Option<*mut Header> {
        self.with_deferred(Vec::pop)
    }

    /// Hands every recycled block back to mimalloc.
    pub(crate) fn flush(&self) {
        for (words, head) in self.heads.iter().enumerate() {
            let mut block = head.replace(null_mut());
            while !block.is_null() {
                // SAFETY: a listed block came from mimalloc, is unused, and starts with the next link.
                unsafe {
                    let next = block.cast::<*mut Header>().read();
                    give_back(block, words);
                    block = next;
                }
            }
        }
        usage::report();
    }
}

/// An uninitialised block of `words` words.
#[inline(always)]
pub(crate) fn allocate(words: usize) -> *mut Header {
    if let Some(head) = Context::current().free_lists.heads.get(words) {
        let block = head.get();
        if !block.is_null() {
            // SAFETY: a listed block starts with the next link.
            head.set(unsafe { block.cast::<*mut Header>().read() });
            return block;
        }
    }
    allocate_fresh(words)
}

#[inline(never)]
fn allocate_fresh(words: usize) -> *mut Header {
    // SAFETY: `mi_malloc` takes any size.
    let block = unsafe { mi_malloc(words * 8) }.cast::<Header>();
    if block.is_null() {
        std::alloc::handle_alloc_error(std::alloc::Layout::new::<Header>());
    }
    if checking::is_enabled() {
        checking::note_allocation();
    }
    // SAFETY: the block came from mimalloc.
    let bytes = if words <= MAX_POOLED_WORDS { words * 8 } else { unsafe { mi_usable_size(block.cast()) } };
    usage::note_taken(bytes);
    block
}

/// Returns a block to mimalloc. `words` is its size, or zero if it is too large for the lists.
///
/// # Safety
/// `block` must come from [`allocate`], and be unused.
#[inline]
pub(super) unsafe fn give_back(block: *mut Header, words: usize) {
    // SAFETY: the block came from mimalloc.
    unsafe {
        usage::note_returned(if words == 0 { mi_usable_size(block.cast()) } else { words * 8 });
        mi_free(block.cast());
    }
}

/// Recycles an object's block.
///
/// # Safety
/// `block` must come from [`allocate`], with its header intact and its contents already dropped.
#[inline(always)]
pub(super) unsafe fn free(block: *mut Header) {
    let lists = &Context::current().free_lists;
    // SAFETY: the block is ours to overwrite, and `words` is at most `MAX_POOLED_WORDS`.
    unsafe {
        let words = (*block).words as usize;
        let budget = lists.words_until_flush.get() - words as isize;
        if words == 0 || budget < 0 {
            return free_unpooled(block);
        }
        lists.words_until_flush.set(budget);
        block.cast::<*mut Header>().write(lists.heads.get_unchecked(words).replace(block));
    }
}

/// While the heap is checked the budget stays at zero, so every block passes through here and
/// [`allocate_fresh`], at no cost to the fast paths.
#[inline(never)]
unsafe fn free_unpooled(block: *mut Header) {
    // SAFETY: as for `free`.
    unsafe {
        if candidates::keep_if_listed(&*block) {
            return;
        }
        if checking::is_enabled() {
            return checking::quarantine(block);
        }
        if (*block).words != 0 {
            let lists = &Context::current().free_lists;
            lists.flush();
            lists.words_until_flush.set(WORDS_BETWEEN_FLUSHES);
        }
        give_back(block, (*block).words.into());
    }
}
