//! The objects that may close a cycle, and when to look for cycles among them.
//!
//! An immutable object holds only older ones, so every cycle passes through a mutable cell. Each thread
//! lists the objects with such cells that it makes. The list holds no reference: a listed object is
//! destroyed as soon as any other, and only its block waits for the next sweep of the list.
//!
//! States of an object's marks: unlisted → listed → dead.

use super::local_cycles::{self, Census, Generation};
use std::cell::{Cell, RefCell};
use std::sync::Mutex;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::header::mark::{DEAD, LISTED, ROOTED};
use super::pace::Pace;
use super::{Header, HeapType, Ref, allocator, cycles, kept, lock, usage, weak};
use crate::Value;
use crate::context::{self, Context};
use crate::processor::{PREFETCH_DISTANCE, prefetch};
use crate::var::retired;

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
    /// How many candidates there were after the last collection, or the fewest since.
    old: usize,
}

/// Candidates that any thread may collect. A collection holds this lock throughout.
static SHARED: Mutex<List> = Mutex::new(List { candidates: Vec::new(), kept_by_last_sweep: 0, old: 0 });

thread_local! {
    static OWN: RefCell<List> = const { RefCell::new(List { candidates: Vec::new(), kept_by_last_sweep: 0, old: 0 }) };
    static PACE: Cell<Pace> = const { Cell::new(Pace::FIRST) };
    /// This thread collects when the heap grows to the second size, and plans again if it shrinks below the first.
    static PLAN: Cell<[usize; 2]> = const { Cell::new([usize::MAX; 2]) };
}

impl Candidate {
    fn header(&self) -> &Header {
        // SAFETY: a listed block is freed only by the sweep that removes its candidate.
        unsafe { &*self.0 }
    }

    fn is_shared(&self) -> bool {
        self.header().count() <= 0
    }

    /// Frees the block if the object is dead, and says whether it did.
    fn reap(&self) -> bool {
        let is_dead = self.header().is_marked(DEAD);
        if is_dead {
            // SAFETY: the contents were dropped, and the caller forgets this candidate.
            unsafe {
                ((*self.0).words, (*self.0).marks) = (self.1, 0.into());
                allocator::free(self.0);
            }
        }
        is_dead
    }

    /// A reference to the object, unless it is dead, dying on another thread, or immortal.
    fn revive(&self) -> Option<Value> {
        let header = self.header();
        let one_more = |count: i32| (count != 0).then(|| count + count.signum());
        let is_live =
            !header.is_marked(DEAD) && header.count.fetch_update(Acquire, Relaxed, one_more).is_ok();
        // SAFETY: the count now includes this reference.
        is_live.then(|| unsafe { Value::from_header(self.0) })
    }
}

impl List {
    fn is_due(&self) -> bool {
        self.candidates.len() >= self.kept_by_last_sweep * 2 + SHORTEST_SWEEP
    }

    /// Frees the blocks of the dead. Says whether any of the others is shared.
    fn sweep(&mut self) -> bool {
        let mut has_shared = false;
        let mut kept = 0;
        for index in 0..self.candidates.len() {
            self.candidates.get(index + PREFETCH_DISTANCE).inspect(|later| prefetch(later.0));
            if !self.candidates[index].reap() {
                has_shared |= self.candidates[index].is_shared();
                self.candidates.swap(kept, index);
                kept += 1;
            }
        }
        self.candidates.truncate(kept);
        self.kept_by_last_sweep = kept;
        self.old = self.old.min(kept);
        has_shared
    }

    fn objects(&self) -> Vec<*mut Header> {
        self.candidates.iter().map(|candidate| candidate.0).collect()
    }

    /// The live objects that have none of these marks.
    fn revived(&self, unwanted: u8) -> Vec<Value> {
        let wanted = self.candidates.iter().filter(|candidate| !candidate.header().is_marked(unwanted));
        wanted.filter_map(Candidate::revive).collect()
    }

    /// Passes on the shared candidates, so that they do not depend on this thread to be collected.
    fn hand_over(&mut self, shared: &mut List) {
        shared.candidates.extend(self.candidates.extract_if(.., |candidate| candidate.is_shared()));
        self.kept_by_last_sweep = self.candidates.len();
        if shared.is_due() {
            shared.sweep();
        }
    }
}

impl Drop for List {
    /// A thread that ends collects what it never shared.
    fn drop(&mut self) {
        if crate::process::is_halting() {
            return;
        }
        // SAFETY: each is listed once.
        unsafe { local_cycles::break_unreachable(&self.objects(), Generation::All) };
        self.hand_over(&mut lock(&SHARED));
        self.sweep();
        Context::current().free_lists.flush();
    }
}

impl<T: HeapType> Ref<T> {
    /// Has the cycle collector look at this object for as long as it lives. A collection may run now.
    #[inline]
    pub fn may_close_cycle(&self) {
        if Self::has_cells() && self.header().count() != 0 && !self.header().is_marked(LISTED) {
            list(self.as_value(), self.header());
        }
    }

    /// Says whether a global table holds this object. The collector does not look past one that is held so.
    pub(crate) fn set_rooted(&self, is_rooted: bool) {
        let marks = &self.header().marks;
        if is_rooted {
            marks.fetch_or(ROOTED, Release)
        } else {
            marks.fetch_and(!ROOTED, Release)
        };
    }

    pub(crate) fn is_rooted(&self) -> bool {
        self.header().is_marked(ROOTED)
    }
}

fn list(object: &Value, header: &Header) {
    if header.count() > 0 {
        header.marks.store(header.marks.load(Relaxed) | LISTED, Relaxed);
    } else if header.marks.fetch_or(LISTED, Relaxed) & LISTED != 0 {
        return;
    }
    // With no size, the block is freed by the allocator's slow path, which asks `keep_if_listed`.
    // SAFETY: only the thread that frees the object reads its size, after this reference is gone.
    let candidate = Candidate(object.address(), unsafe { (&raw mut (*object.address()).words).replace(0) });
    let young = OWN.try_with(|own| {
        let own = &mut *own.borrow_mut();
        own.candidates.push(candidate);
        if !own.is_due() {
            return 0;
        }
        if own.sweep()
            && let Ok(mut shared) = SHARED.try_lock()
        {
            own.hand_over(&mut shared);
        }
        own.candidates.len().saturating_sub(own.old)
    });
    if let Some(generation) = young.ok().and_then(|young| PACE.get().due(young)) {
        let census = collect_unshared(generation);
        PACE.set(PACE.get().after(generation, census));
    }
    collect_if_due();
}

#[inline]
pub(super) fn collect_if_due() {
    match (usage::in_use(), PLAN.get()) {
        (in_use, [_, due]) if in_use >= due => collect_and_plan(),
        (in_use, [floor, _]) if in_use < floor => plan(1),
        _ => {}
    }
}

/// Says whether the block of this destroyed object must be left for a sweep.
#[inline]
pub(super) fn keep_if_listed(header: &Header) -> bool {
    let is_listed = header.is_marked(LISTED);
    if is_listed {
        header.marks.store(LISTED | DEAD, Release);
    }
    is_listed
}

/// The heap may grow in proportion before the next collection, so that each costs a share of the
/// allocation that led to it; and by more if this one found nothing.
#[cold]
fn collect_and_plan() {
    context::ask_all_to_tidy();
    retired::release_unused();
    let found_garbage = SHARED.try_lock().ok().is_none_or(|mut shared| collect(&mut shared));
    plan(if found_garbage { 1 } else { 3 });
}

#[cold]
fn plan(factor: usize) {
    let in_use = usage::in_use();
    let growth = usage::room_to_grow((in_use * factor).max(LEAST_GROWTH));
    PLAN.set([in_use.saturating_sub(growth), in_use + growth]);
}

/// The listed objects that this thread made or that threads shared.
pub(crate) fn listed_objects() -> Vec<Value> {
    let mut objects = OWN.try_with(|own| own.borrow().revived(DEAD)).unwrap_or_default();
    objects.extend(lock(&SHARED).revived(DEAD));
    objects
}

/// Frees the unreachable cycles that this thread made or that threads shared, after any collection under way.
pub fn collect_cycles() {
    context::ask_all_to_tidy();
    kept::answer(true);
    // A survey that ends a loan leaves the value for the next.
    for _ in 0..2 {
        retired::release_unused();
        let waiting = retired::count();
        collect(&mut lock(&SHARED));
        if retired::count() <= waiting {
            break;
        }
    }
}

/// Frees the unreachable cycles among the objects that only this thread has had.
fn collect_unshared(generation: Generation) -> Census {
    let candidates = OWN.try_with(|own| own.borrow().objects()).unwrap_or_default();
    // SAFETY: each is listed once.
    let census = unsafe { local_cycles::break_unreachable(&candidates, generation) };
    let _ended = OWN.try_with(|own| {
        let own = &mut *own.borrow_mut();
        own.sweep();
        own.old = own.candidates.len();
    });
    census
}

/// The same for all cycles.
fn collect(shared: &mut List) -> bool {
    let found_unshared = collect_unshared(Generation::All).dead > 0;
    let _ended = OWN.try_with(|own| own.borrow_mut().hand_over(shared));
    let collect_shared = || weak::clear_unreachable() | cycles::break_unreachable(shared.revived(ROOTED));
    let found_garbage = Context::current().parked.closed(collect_shared) || found_unshared;
    shared.sweep();
    let _ended = OWN.try_with(|own| own.borrow_mut().sweep());
    if found_garbage {
        Context::current().free_lists.flush();
    }
    found_garbage
}
