//! Per-thread free lists by size, in front of the [pages](super::pages). Generated code pops and pushes inline.
//! Larger objects come straight from mimalloc.

use std::cell::{Cell, OnceCell, UnsafeCell};
use std::mem::ManuallyDrop;
use std::ops::RangeInclusive;
use std::ptr::null_mut;

use libmimalloc_sys::{mi_free, mi_malloc, mi_usable_size};

use super::pages::{self, Store, Tally, link_of};
use super::{Header, candidates, checking, usage};
use crate::context::Context;

/// The largest object that the lists recycle: a full map node with a key and a value in each branch.
pub(crate) const MAX_POOLED_WORDS: usize = 72;
/// How many words are freed between two flushes of the lists. While they come back scattered it is the fewest, so
/// that their blocks are still in the processor's cache. Otherwise it doubles.
const PERIODS: RangeInclusive<isize> = 32 << 10..=256 << 10;
/// The period while a large structure is freed. Few of its blocks will be used soon, and a flush follows the lists
/// link by link, so they must fit the first cache.
const CLEARING_PERIOD: isize = 2 << 10;
/// They are scattered if they turn to another page more often than once in this many words of the period.
const WORDS_IN_A_RUN: isize = 64;

/// One thread's recycled blocks, each linked through its first word.
#[repr(C)]
pub(crate) struct FreeLists {
    pub(crate) heads: [Cell<*mut Header>; MAX_POOLED_WORDS + 1],
    pub(crate) words_until_flush: Cell<isize>,
    /// The sum of all that `words_until_flush` has been raised by, less all that was flushed.
    words_allowed: Cell<isize>,
    pub(super) free_depth: Cell<u32>,
    /// Unreachable objects whose freeing would have nested too deeply.
    deferred: ManuallyDrop<UnsafeCell<Vec<*mut Header>>>,
    /// What `words_until_flush` last started from.
    period: Cell<isize>,
    store: OnceCell<&'static Store>,
}

impl FreeLists {
    pub(crate) const fn new() -> FreeLists {
        FreeLists {
            heads: [const { Cell::new(null_mut()) }; MAX_POOLED_WORDS + 1],
            words_until_flush: Cell::new(0),
            words_allowed: Cell::new(0),
            free_depth: Cell::new(0),
            deferred: ManuallyDrop::new(UnsafeCell::new(Vec::new())),
            period: Cell::new(0),
            store: OnceCell::new(),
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

    fn start_period(&self) {
        let (flushed, last) = (self.flush(), self.period.get());
        self.period.set(if flushed.words as isize * 4 > last.min(*PERIODS.start()) * 3 {
            CLEARING_PERIOD
        } else if flushed.runs as isize * WORDS_IN_A_RUN > last {
            *PERIODS.start()
        } else {
            (last * 2).clamp(*PERIODS.start(), *PERIODS.end())
        });
        let left = self.words_until_flush.replace(self.period.get());
        self.words_allowed.update(|allowed| allowed + self.period.get() - left);
    }

    /// How many words have joined the lists and stayed for another object.
    pub(super) fn recycled_words(&self) -> isize {
        self.words_allowed.get() - self.words_until_flush.get()
    }

    /// Hands every block back to its page.
    pub(crate) fn flush(&self) -> Tally {
        let mut flushed = Tally::default();
        for (words, head) in self.heads.iter().enumerate().filter(|(_, head)| !head.get().is_null()) {
            // SAFETY: a listed block came from a page for its size, and is unused.
            unsafe { pages::give_back(head.take(), words, &mut flushed) }
        }
        self.words_allowed.update(|allowed| allowed - flushed.words as isize);
        usage::note_returned(flushed.words * 8);
        usage::report();
        flushed
    }

    /// Fills the list for this size, which is empty, and gives one block more.
    fn refill(&self, words: usize) -> *mut Header {
        let chain = self.store.get_or_init(Store::next).take(words);
        // SAFETY: a chain that was taken has a first block.
        self.heads[words].set(unsafe { link_of(chain.first).read() });
        usage::note_taken(chain.length * words * 8);
        chain.first
    }
}

/// An uninitialised block of `words` words.
#[inline(always)]
pub(crate) fn allocate(words: usize) -> *mut Header {
    if let Some(head) = Context::current().free_lists.heads.get(words) {
        let block = head.get();
        if !block.is_null() {
            // SAFETY: a listed block starts with the next link.
            head.set(unsafe { link_of(block).read() });
            return block;
        }
    }
    allocate_fresh(words)
}

#[inline(never)]
fn allocate_fresh(words: usize) -> *mut Header {
    if checking::is_enabled() {
        checking::note_allocation();
    } else if words <= MAX_POOLED_WORDS {
        return Context::current().free_lists.refill(words);
    }
    // SAFETY: `mi_malloc` takes any size.
    let block = unsafe { mi_malloc(words * 8) }.cast::<Header>();
    if block.is_null() {
        std::alloc::handle_alloc_error(std::alloc::Layout::new::<Header>());
    }
    // SAFETY: the block came from mimalloc.
    usage::note_taken(unsafe { mi_usable_size(block.cast()) });
    block
}

/// The size in bytes of the block at `header`.
///
/// # Safety
/// `header` must be that of a live object from [`allocate`].
#[inline(always)]
pub(super) unsafe fn size_of_block(header: *mut Header) -> usize {
    // SAFETY: a block with no size came from mimalloc.
    unsafe {
        match (*header).words {
            0 => mi_usable_size(header.cast()),
            words => usize::from(words) * 8,
        }
    }
}

/// Returns a block to mimalloc.
///
/// # Safety
/// `block` must come from there, and be unused.
pub(super) unsafe fn give_back(block: *mut Header) {
    // SAFETY: the caller promises as much.
    unsafe {
        usage::note_returned(mi_usable_size(block.cast()));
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
        link_of(block).write(lists.heads.get_unchecked(words).replace(block));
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
        if (*block).words == 0 {
            return give_back(block);
        }
        Context::current().free_lists.start_period();
        free(block);
    }
}
