//! Pages of small blocks, which fill a thread's [free lists](super::allocator) and take back what those have too much of.
//!
//! A list on its own ends up in the order in which objects died, so that what is built from it lies scattered. A page
//! notes its free blocks in a bitmap, and hands them out in the order of their addresses. It only writes to them then,
//! so nothing waits for a block that has left the processor's cache.
//!
//! States of a page: in use ⇄ shelved, with a fair share of its blocks free → vacant, with all of them free → in use,
//! for any size, or returned to mimalloc.

use std::alloc::{Layout, handle_alloc_error};
use std::ptr::null_mut;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use libmimalloc_sys::{mi_free, mi_malloc_aligned};
use smallvec::SmallVec;

use super::allocator::MAX_POOLED_WORDS;
use super::{Header, lock};
use crate::processor::prefetch;

/// A page is aligned to its size. For a larger one, mimalloc would take twice as much.
const PAGE_BYTES: usize = 2048;
/// The blocks start on the cache line after the page's own fields.
const FIRST_BLOCK: usize = size_of::<Page>().next_multiple_of(64);
/// Threads take their pages from different stores, so that they seldom want the same lock.
const STORES: usize = 16;
/// How many vacant pages a store keeps. The latest is still in the cache, as one from mimalloc would not be.
const MOST_VACANT: usize = 128;
/// How many runs are given back at a time. Their pages come into the cache together.
const BATCH: usize = 16;

/// Unused blocks, each linked to the next through its first word.
pub(super) struct Chain {
    pub first: *mut Header,
    pub length: usize,
}

/// Some of a page's blocks: a bit for each word that starts one.
type Blocks = [u64; PAGE_BYTES / 8 / 64];

/// Blocks of one page that followed each other on a list.
struct Run {
    page: *mut Page,
    blocks: Blocks,
    length: usize,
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
    free: Blocks,
    free_count: usize,
    previous: *mut Page,
    next: *mut Page,
}

struct Shelves {
    /// For each size of block, the first of the pages that have some free.
    first: [*mut Page; MAX_POOLED_WORDS + 1],
    /// The latest of the vacant pages, which are linked through `next`.
    vacant: *mut Page,
    vacant_count: usize,
}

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

fn new_page() -> *mut Page {
    // SAFETY: the alignment is a power of two.
    let page = unsafe { mi_malloc_aligned(PAGE_BYTES, PAGE_BYTES) };
    if page.is_null() {
        handle_alloc_error(Layout::new::<[u8; PAGE_BYTES]>());
    }
    page.cast()
}

/// What depends on the size of a page's blocks.
#[derive(Clone, Copy)]
struct Shape {
    words: usize,
    blocks: usize,
    /// With fewer free blocks than this, a page is not worth fetching, and they would lie too far apart.
    worth_shelving: usize,
}

impl Shape {
    fn of(words: usize) -> Shape {
        let blocks = (PAGE_BYTES - FIRST_BLOCK) / (words * 8);
        Shape { words, blocks, worth_shelving: blocks.div_ceil(4) }
    }
}

impl Chain {
    const EMPTY: Chain = Chain { first: null_mut(), length: 0 };

    /// # Safety
    /// Nothing else may use `block`.
    #[inline(always)]
    unsafe fn prepend(&mut self, block: *mut Header) {
        // SAFETY: it is unused.
        unsafe { link_of(block).write(std::mem::replace(&mut self.first, block)) };
        self.length += 1;
    }

    /// Takes all the free blocks of `page`.
    ///
    /// # Safety
    /// It must be live, and its store locked.
    unsafe fn prepend_all(&mut self, page: *mut Page) {
        // SAFETY: a block whose bit is set is unused.
        unsafe {
            (*page).free_count = 0;
            for (part, mut bits) in std::mem::take(&mut (*page).free).into_iter().enumerate().rev() {
                while let Some(bit) = bits.checked_ilog2() {
                    bits ^= 1 << bit;
                    self.prepend(page.byte_add((part * 64 + bit as usize) * 8).cast());
                }
            }
        }
    }
}

impl Run {
    /// Takes blocks from the front of a list, for as long as they are of one page.
    ///
    /// # Safety
    /// They must be unused, and linked.
    #[inline(always)]
    unsafe fn take_from(list: &mut *mut Header) -> Run {
        let mut run = Run { page: page_of(*list), blocks: Blocks::default(), length: 0 };
        prefetch(run.page);
        while page_of(*list) == run.page {
            let word = list.addr() % PAGE_BYTES / 8;
            run.blocks[word / 64] |= 1 << (word % 64);
            run.length += 1;
            // SAFETY: each has a link.
            *list = unsafe { link_of(*list).read() };
        }
        run
    }
}

impl Shelves {
    /// # Safety
    /// `page` must be of this store and this size, and on no shelf.
    unsafe fn add(&mut self, page: *mut Page, words: usize) {
        let next = std::mem::replace(&mut self.first[words], page);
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
            *if previous.is_null() { &mut self.first[words] } else { &mut (*previous).next } = next;
            if !next.is_null() {
                (*next).previous = previous;
            }
        }
    }

    /// # Safety
    /// The page of `run` must be of this store and this shape, and its blocks unused.
    #[inline(always)]
    unsafe fn put_back(&mut self, run: &Run, shape: Shape) {
        let page = run.page;
        // SAFETY: a page lasts while any of its blocks is out.
        unsafe {
            let was_shelved = (*page).free_count >= shape.worth_shelving;
            (*page).free.iter_mut().zip(run.blocks).for_each(|(free, more)| *free |= more);
            (*page).free_count += run.length;
            if (*page).free_count == shape.blocks {
                if was_shelved {
                    self.remove(page, shape.words);
                }
                self.vacate(page);
            } else if !was_shelved && (*page).free_count >= shape.worth_shelving {
                self.add(page, shape.words);
            }
        }
    }

    /// # Safety
    /// `page` must be unused, and on no shelf.
    unsafe fn vacate(&mut self, page: *mut Page) {
        // SAFETY: it came from mimalloc, and is ours to link or free.
        unsafe {
            if self.vacant_count == MOST_VACANT {
                return mi_free(page.cast());
            }
            (*page).next = std::mem::replace(&mut self.vacant, page);
        }
        self.vacant_count += 1;
    }

    fn take_vacant(&mut self) -> Option<*mut Page> {
        self.vacant_count = self.vacant_count.checked_sub(1)?;
        // SAFETY: vacant pages are live.
        let next = unsafe { (*self.vacant).next };
        Some(std::mem::replace(&mut self.vacant, next))
    }
}

impl Store {
    const fn new() -> Store {
        Store(Mutex::new(Shelves { first: [null_mut(); _], vacant: null_mut(), vacant_count: 0 }))
    }

    /// Each store in turn.
    pub(super) fn next() -> &'static Store {
        static ALL: [Store; STORES] = [const { Store::new() }; STORES];
        static TURN: AtomicUsize = AtomicUsize::new(0);
        &ALL[TURN.fetch_add(1, Relaxed) % STORES]
    }

    /// Up to about a page's worth of blocks of this size, and at least one.
    pub(super) fn take(&'static self, words: usize) -> Chain {
        let (mut shelves, mut taken) = (lock(&self.0), Chain::EMPTY);
        while taken.length * words * 8 < PAGE_BYTES / 2 && !shelves.first[words].is_null() {
            let page = shelves.first[words];
            // SAFETY: the lock is held, and a shelved page has free blocks.
            unsafe {
                shelves.remove(page, words);
                taken.prepend_all(page);
            }
        }
        prefetch(shelves.first[words]);
        if taken.length > 0 {
            return taken;
        }
        let vacant = shelves.take_vacant();
        drop(shelves);
        // SAFETY: either page is unused.
        unsafe { self.divide(vacant.unwrap_or_else(new_page), words) }
    }

    /// # Safety
    /// Nothing else may use `page`.
    unsafe fn divide(&'static self, page: *mut Page, words: usize) -> Chain {
        let mut chain = Chain::EMPTY;
        // SAFETY: the fields and all the blocks lie within the page.
        unsafe {
            let (previous, next) = (null_mut(), null_mut());
            page.write(Page { store: self, free: Default::default(), free_count: 0, previous, next });
            for index in (0..Shape::of(words).blocks).rev() {
                chain.prepend(page.byte_add(FIRST_BLOCK + index * words * 8).cast());
            }
        }
        chain
    }
}

/// Returns each of the blocks that are linked from `next` to its page, and adds them to the `tally`.
///
/// # Safety
/// They must have been [taken](Store::take) for this size, and be unused.
pub(super) unsafe fn give_back(mut next: *mut Header, words: usize, tally: &mut Tally) {
    let shape = Shape::of(words);
    // SAFETY: a page lasts while any of its blocks is out, and is changed only with the lock of its store.
    unsafe {
        while !next.is_null() {
            let mut batch = SmallVec::<[Run; BATCH]>::new();
            while batch.len() < BATCH && !next.is_null() {
                batch.push(Run::take_from(&mut next));
            }
            tally.runs += batch.len();
            tally.words += words * batch.iter().map(|run| run.length).sum::<usize>();
            for runs in batch.chunk_by(|a, b| std::ptr::eq((*a.page).store, (*b.page).store)) {
                let mut shelves = lock(&(*runs[0].page).store.0);
                runs.iter().for_each(|run| shelves.put_back(run, shape));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    fn new_store() -> &'static Store {
        Box::leak(Box::new(Store::new()))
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
    fn a_vacant_page_serves_another_size() {
        let store = new_store();
        let blocks = addresses(store.take(3));
        give(&blocks, 3);
        assert_eq!(addresses(store.take(7))[0], blocks[0]);
    }

    #[test]
    fn a_page_is_used_again_only_once_a_quarter_of_it_is_free() {
        let (store, words) = (new_store(), 31);
        let blocks = addresses(store.take(words));
        assert_eq!(blocks.len(), 8);
        give(&blocks[5..6], words);
        assert!(lock(&store.0).first[words].is_null());
        give(&blocks[1..2], words);
        assert_eq!(addresses(store.take(words)), [blocks[1], blocks[5]]);
        give(&blocks, words);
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
            let has_any = || !lock(&store.0).first[words].is_null();
            let again: Vec<_> =
                std::iter::from_fn(|| has_any().then(|| addresses(store.take(words)))).flatten().collect();
            let expected: BTreeSet<_> = own.iter().filter(|&address| address % 3 != 0).collect();
            assert_eq!((again.iter().collect(), again.len()), (expected.clone(), expected.len()));
            let mut pages = again.chunk_by(|a, b| a / PAGE_BYTES == b / PAGE_BYTES);
            assert!(pages.all(<[usize]>::is_sorted));
            give(&again, words);
        }
        give(&kept, words);
        assert!(stores.iter().all(|store| lock(&store.0).first[words].is_null()));
    }
}
