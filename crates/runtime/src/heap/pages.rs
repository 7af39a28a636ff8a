//! Pages of small blocks, which fill a thread's [free lists](super::allocator) and take back what those have too much of.
//!
//! A list on its own ends up in the order in which objects died, so that what is built from it lies scattered. A page
//! gathers its own blocks again, and one that is whole starts afresh in the order of its addresses. Blocks travel in
//! chains, so the lock is taken once for many.
//!
//! States of a page: all handed out ⇄ shelved, with some blocks free → returned to mimalloc, with all of them free.

use std::alloc::{Layout, handle_alloc_error};
use std::ptr::null_mut;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use libmimalloc_sys::{mi_free, mi_malloc_aligned};

use super::allocator::MAX_POOLED_WORDS;
use super::{Header, lock};

/// A page is aligned to its size. For a larger one, mimalloc would take twice as much.
const PAGE_BYTES: usize = 2048;
/// The blocks start on the cache line after the page's own fields.
const FIRST_BLOCK: usize = size_of::<Page>().next_multiple_of(64);
/// Threads take their pages from different stores, so that they seldom want the same lock.
const STORES: usize = 16;

/// Unused blocks, each linked to the next through its first word.
pub(super) struct Chain {
    pub first: *mut Header,
    last: *mut Header,
    pub length: usize,
}

/// What was given back.
#[derive(Default)]
pub(crate) struct Tally {
    pub(super) words: usize,
    /// How many stretches of blocks from one page that came in.
    pub(super) runs: usize,
}

/// All but `store` may be used only with the lock of that store.
struct Page {
    store: &'static Store,
    free: Chain,
    previous: *mut Page,
    next: *mut Page,
}

/// For each size of block, the first of the pages that have some free.
struct Shelves([*mut Page; MAX_POOLED_WORDS + 1]);

// SAFETY: its pages are used only with the lock around it held.
unsafe impl Send for Shelves {}

/// Where some threads get their pages.
pub(super) struct Store(Mutex<Shelves>);

/// The place of the link in an unused block.
#[inline(always)]
pub(super) fn link_of(block: *mut Header) -> *mut *mut Header {
    block.cast()
}

fn page_of(block: *mut Header) -> *mut Page {
    block.map_addr(|address| address & !(PAGE_BYTES - 1)).cast()
}

fn blocks_in_page(words: usize) -> usize {
    (PAGE_BYTES - FIRST_BLOCK) / (words * 8)
}

impl Chain {
    const EMPTY: Chain = Chain { first: null_mut(), last: null_mut(), length: 0 };

    /// The blocks from `first` on, for as long as they are of its page.
    ///
    /// # Safety
    /// They must be unused, and linked.
    #[inline(always)]
    unsafe fn within_page(first: *mut Header) -> Chain {
        let mut run = Chain { first, last: first, length: 1 };
        // SAFETY: each has a link.
        while let next = unsafe { link_of(run.last).read() }
            && page_of(next) == page_of(first)
        {
            (run.last, run.length) = (next, run.length + 1);
        }
        run
    }

    /// # Safety
    /// `front` must have blocks, which nothing else may use.
    #[inline(always)]
    unsafe fn prepend(&mut self, front: Chain) {
        // SAFETY: its last block is unused.
        unsafe { link_of(front.last).write(self.first) };
        if self.length == 0 {
            self.last = front.last;
        }
        (self.first, self.length) = (front.first, self.length + front.length);
    }
}

impl Shelves {
    /// # Safety
    /// `page` must be of this store and this size, and on no shelf.
    unsafe fn add(&mut self, page: *mut Page, words: usize) {
        let next = std::mem::replace(&mut self.0[words], page);
        // SAFETY: shelved pages are live.
        unsafe {
            ((*page).previous, (*page).next) = (null_mut(), next);
            if !next.is_null() {
                (*next).previous = page;
            }
        }
    }

    /// # Safety
    /// `page` must be on the shelf for this size.
    unsafe fn remove(&mut self, page: *mut Page, words: usize) {
        // SAFETY: shelved pages are live.
        unsafe {
            let (previous, next) = ((*page).previous, (*page).next);
            *if previous.is_null() { &mut self.0[words] } else { &mut (*previous).next } = next;
            if !next.is_null() {
                (*next).previous = previous;
            }
        }
    }
}

impl Store {
    /// Each store in turn.
    pub(super) fn next() -> &'static Store {
        static ALL: [Store; STORES] =
            [const { Store(Mutex::new(Shelves([null_mut(); MAX_POOLED_WORDS + 1]))) }; STORES];
        static TURN: AtomicUsize = AtomicUsize::new(0);
        &ALL[TURN.fetch_add(1, Relaxed) % STORES]
    }

    /// Up to about a page's worth of blocks of this size, and at least one.
    pub(super) fn take(&'static self, words: usize) -> Chain {
        let (mut shelves, mut taken) = (lock(&self.0), Chain::EMPTY);
        while taken.length * words * 8 < PAGE_BYTES / 2 && !shelves.0[words].is_null() {
            let page = shelves.0[words];
            // SAFETY: the lock is held, and a shelved page has free blocks.
            unsafe {
                shelves.remove(page, words);
                taken.prepend(std::mem::replace(&mut (*page).free, Chain::EMPTY));
            }
        }
        drop(shelves);
        if taken.length == 0 { self.new_page(words) } else { taken }
    }

    fn new_page(&'static self, words: usize) -> Chain {
        // SAFETY: the alignment is a power of two.
        let page = unsafe { mi_malloc_aligned(PAGE_BYTES, PAGE_BYTES) }.cast::<Page>();
        if page.is_null() {
            handle_alloc_error(Layout::new::<[u8; PAGE_BYTES]>());
        }
        let length = blocks_in_page(words);
        let block = |index: usize| page.wrapping_byte_add(FIRST_BLOCK + index * words * 8).cast::<Header>();
        // SAFETY: the fields and all the blocks lie within the page, which is new.
        unsafe {
            page.write(Page { store: self, free: Chain::EMPTY, previous: null_mut(), next: null_mut() });
            (1..length).for_each(|index| link_of(block(index - 1)).write(block(index)));
            link_of(block(length - 1)).write(null_mut());
        }
        Chain { first: block(0), last: block(length - 1), length }
    }
}

/// Returns each of the blocks that are linked from `block` to its page, and adds them to the `tally`.
///
/// # Safety
/// They must have been [taken](Store::take) for this size, and be unused.
pub(super) unsafe fn give_back(mut block: *mut Header, words: usize, tally: &mut Tally) {
    let whole = blocks_in_page(words);
    // SAFETY: a page lasts while any of its blocks is out, and is changed only with the lock of its store.
    unsafe {
        while !block.is_null() {
            let store = (*page_of(block)).store;
            let mut shelves = lock(&store.0);
            while !block.is_null() && std::ptr::eq((*page_of(block)).store, store) {
                let (page, run) = (page_of(block), Chain::within_page(block));
                block = link_of(run.last).read();
                *tally = Tally { words: tally.words + run.length * words, runs: tally.runs + 1 };
                if (*page).free.length == 0 {
                    shelves.add(page, words);
                }
                (*page).free.prepend(run);
                if (*page).free.length == whole {
                    shelves.remove(page, words);
                    mi_free(page.cast());
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    fn new_store() -> &'static Store {
        Box::leak(Box::new(Store(Mutex::new(Shelves([null_mut(); MAX_POOLED_WORDS + 1])))))
    }

    fn addresses(chain: Chain) -> Vec<usize> {
        // SAFETY: the blocks of a chain are linked.
        let next =
            |&block: &*mut Header| Some(unsafe { link_of(block).read() }).filter(|next| !next.is_null());
        let blocks: Vec<_> =
            std::iter::successors(Some(chain.first), next).map(|it| it.expose_provenance()).collect();
        assert_eq!(blocks.len(), chain.length);
        blocks
    }

    fn give(blocks: &[usize], words: usize) -> Tally {
        let mut tally = Tally::default();
        // SAFETY: the tests give back only what they took, each block once.
        unsafe {
            let first = blocks.iter().fold(null_mut(), |next, &address| {
                let block = std::ptr::with_exposed_provenance_mut(address);
                link_of(block).write(next);
                block
            });
            give_back(first, words, &mut tally);
        }
        tally
    }

    #[test]
    fn the_blocks_of_every_size_lie_in_order_within_their_page() {
        for words in 1..=MAX_POOLED_WORDS {
            let blocks = addresses(new_store().take(words));
            assert!(blocks.windows(2).all(|pair| pair[1] == pair[0] + words * 8));
            assert!(blocks[0] % PAGE_BYTES >= size_of::<Page>());
            assert!(blocks[0] % PAGE_BYTES + blocks.len() * words * 8 <= PAGE_BYTES);
            assert_eq!(give(&blocks, words).runs, 1);
        }
    }

    #[test]
    fn blocks_go_back_to_their_own_stores_and_whole_pages_leave() {
        let (stores, words) = ([new_store(), new_store()], 5);
        let taken = stores.map(|store| (0..9).flat_map(|_| addresses(store.take(words))).collect::<Vec<_>>());
        let mut mixed = taken.concat();
        mixed.sort_by_key(|&address| crate::murmur::hash_long(address as i64));
        let (kept, given): (Vec<_>, Vec<_>) = mixed.iter().partition(|&address| address % 3 == 0);
        assert_eq!(give(&given, words).words, given.len() * words);
        for (store, own) in stores.into_iter().zip(&taken) {
            let has_any = || !lock(&store.0).0[words].is_null();
            let again: Vec<_> =
                std::iter::from_fn(|| has_any().then(|| addresses(store.take(words)))).flatten().collect();
            let expected: BTreeSet<_> = own.iter().filter(|&address| address % 3 != 0).collect();
            assert_eq!((again.iter().collect(), again.len()), (expected.clone(), expected.len()));
            give(&again, words);
        }
        give(&kept, words);
        assert!(stores.iter().all(|store| lock(&store.0).0[words].is_null()));
    }
}
