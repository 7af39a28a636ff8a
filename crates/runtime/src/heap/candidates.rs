//! The objects that may close a cycle, and when to look for cycles among them.
//!
//! An immutable object holds only older ones, so every cycle passes through a mutable cell. Each thread
//! lists the objects with such cells that it makes. The list holds no reference: a listed object is
//! destroyed as soon as any other, and only its block waits for the next sweep of the list.
//!
//! States of a header's `listing`: unlisted → listed → dead.

use std::cell::{Cell, RefCell};
use std::sync::Mutex;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::{Header, HeapType, Ref, allocator, cycles, lock, usage};
use crate::Value;
use crate::context::Context;

const UNLISTED: u8 = 0;
const LISTED: u8 = 1;
const DEAD: u8 = u8::MAX;

/// Short enough that the blocks of the dead are still in the processor's cache.
const SHORTEST_SWEEP: usize = 256;
/// How much the heap grows, at least, between two collections.
const LEAST_GROWTH: usize = 32 << 20;

/// A listed object, live or dead, with the size in words that its header had.
struct Candidate(*mut Header, u8);

// SAFETY: only candidates that are shared leave the thread that listed them.
unsafe impl Send for Candidate {}

struct List {
    candidates: Vec<Candidate>,
    kept_by_last_sweep: usize,
}

/// Candidates that any thread may collect. A collection holds this lock throughout.
static SHARED: Mutex<List> = Mutex::new(List { candidates: Vec::new(), kept_by_last_sweep: 0 });

thread_local! {
    static OWN: RefCell<List> = const { RefCell::new(List { candidates: Vec::new(), kept_by_last_sweep: 0 }) };
    /// The size of the heap at which this thread collects; zero until it first lists an object.
    static NEXT_COLLECTION: Cell<usize> = const { Cell::new(0) };
}

impl Candidate {
    fn header(&self) -> &Header {
        // SAFETY: a listed block is freed only by the sweep that removes its candidate.
        unsafe { &*self.0 }
    }

    /// Frees the block if the object is dead, and says whether it did.
    fn reap(&self) -> bool {
        let is_dead = self.header().listing.load(Acquire) == DEAD;
        if is_dead {
            // SAFETY: the contents were dropped, and the caller forgets this candidate.
            unsafe {
                ((*self.0).words, (*self.0).listing) = (self.1, UNLISTED.into());
                allocator::free(self.0);
            }
        }
        is_dead
    }

    /// A reference to the object, unless it is dead, dying on another thread, or immortal.
    fn revive(&self) -> Option<Value> {
        let header = self.header();
        let one_more = |count: i32| (count != 0).then(|| count + count.signum());
        let is_live = header.listing.load(Acquire) != DEAD
            && header.count.fetch_update(Acquire, Relaxed, one_more).is_ok();
        // SAFETY: the count now includes this reference.
        is_live.then(|| unsafe { Value::from_header(self.0) })
    }
}

impl List {
    fn is_due(&self) -> bool {
        self.candidates.len() >= self.kept_by_last_sweep * 2 + SHORTEST_SWEEP
    }

    fn sweep(&mut self) {
        self.candidates.retain(|candidate| !candidate.reap());
        self.kept_by_last_sweep = self.candidates.len();
    }

    fn revived(&self) -> Vec<Value> {
        self.candidates.iter().filter_map(Candidate::revive).collect()
    }

    /// Passes on the shared candidates, so that they do not depend on this thread to be collected.
    fn hand_over(&mut self, shared: &mut List) {
        shared.candidates.extend(self.candidates.extract_if(.., |candidate| candidate.header().count() <= 0));
        self.kept_by_last_sweep = self.candidates.len();
        if shared.is_due() {
            shared.sweep();
        }
    }
}

impl Drop for List {
    /// A thread that ends collects what it never shared.
    fn drop(&mut self) {
        let mut shared = lock(&SHARED);
        self.hand_over(&mut shared);
        cycles::break_unreachable(self.revived());
        self.sweep();
        Context::current().free_lists.flush();
    }
}

impl<T: HeapType> Ref<T> {
    /// Moves `body`, which has a cell that could come to lead back to it, to the heap.
    #[inline]
    pub fn new_cyclic(body: T) -> Ref<T> {
        let object = Ref::new(body);
        object.may_close_cycle();
        object
    }

    /// Has the cycle collector look at this object for as long as it lives. A collection may run now.
    pub fn may_close_cycle(&self) {
        list(self.as_value());
    }
}

fn list(object: &Value) {
    let Some(header) = object.header().filter(|header| header.count() != 0) else { return };
    let before =
        if header.count() > 0 { header.listing.load(Relaxed) } else { header.listing.swap(LISTED, Relaxed) };
    if before != UNLISTED {
        return;
    }
    header.listing.store(LISTED, Relaxed);
    // With no size, the block is freed by the allocator's slow path, which asks `keep_if_listed`.
    // SAFETY: only the thread that frees the object reads its size, after this reference is gone.
    let candidate = Candidate(object.address(), unsafe { (&raw mut (*object.address()).words).replace(0) });
    let _ended = OWN.try_with(|own| {
        let own = &mut *own.borrow_mut();
        own.candidates.push(candidate);
        if own.is_due() {
            own.sweep();
            if let Ok(mut shared) = SHARED.try_lock() {
                own.hand_over(&mut shared);
            }
        }
    });
    if usage::in_use() >= NEXT_COLLECTION.get() {
        collect_and_plan();
    }
}

/// Says whether the block of this destroyed object must be left for a sweep.
#[inline]
pub(super) fn keep_if_listed(header: &Header) -> bool {
    let is_listed = header.listing.load(Relaxed) != UNLISTED;
    if is_listed {
        header.listing.store(DEAD, Release);
    }
    is_listed
}

/// The heap may grow in proportion before the next collection, so that each costs a share of the
/// allocation that led to it; and by more if this one found nothing.
#[cold]
fn collect_and_plan() {
    let found_garbage =
        NEXT_COLLECTION.get() == 0 || SHARED.try_lock().ok().is_none_or(|mut shared| collect(&mut shared));
    let in_use = usage::in_use();
    let growth = (in_use * if found_garbage { 1 } else { 3 }).max(LEAST_GROWTH);
    let half_of_the_rest = usage::limit().saturating_sub(in_use) / 2;
    NEXT_COLLECTION.set(in_use + growth.min(half_of_the_rest.max(usage::limit() / 16)));
}

/// Frees the unreachable cycles that this thread made or that threads shared, after any collection under way.
pub fn collect_cycles() {
    collect(&mut lock(&SHARED));
}

/// Says whether there were any.
fn collect(shared: &mut List) -> bool {
    let mut roots = OWN.try_with(|own| own.borrow().revived()).unwrap_or_default();
    roots.extend(shared.revived());
    let found_garbage = cycles::break_unreachable(roots);
    shared.sweep();
    let _ended = OWN.try_with(|own| own.borrow_mut().sweep());
    if found_garbage {
        Context::current().free_lists.flush();
    }
    found_garbage
}
