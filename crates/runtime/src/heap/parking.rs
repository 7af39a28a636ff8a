//! References to shared objects that a thread sets aside, so that it can count them without atomic operations.
//!
//! Threads that read the same data retain and release the same objects again and again, and would fight over their
//! counts. So a release *parks* its reference in the thread's own table, and a later retain takes it from there.
//! A parked reference is a real one, and keeps its object. A thread gives up its own when they are the last, when it
//! blocks, and when a collection asks.

use std::cell::{Cell, RefCell};
use std::mem::ManuallyDrop;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::fence;

use super::{Header, type_of};
use crate::context::{self, Context};

const PLACES: usize = 1024;
/// An entry is an address, with the number of references in the bits that alignment leaves free.
const MOST: usize = align_of::<Header>() - 1;
/// How many objects may wait to be freed.
const MOST_ORPHANS: usize = 32;

/// One thread's table.
pub(crate) struct Parked {
    is_open: Cell<bool>,
    may_hold_any: Cell<bool>,
    /// Entries that lost their place and held the last references. Whoever took the place may hold any lock, so
    /// they are freed later.
    orphans: ManuallyDrop<RefCell<Vec<usize>>>,
    entries: [Cell<usize>; PLACES],
}

fn split(entry: usize) -> (*mut Header, i32) {
    (std::ptr::with_exposed_provenance_mut(entry & !MOST), (entry & MOST) as i32)
}

/// # Safety
/// The caller must own that many references to the shared object.
#[inline(always)]
unsafe fn give_up(object: *mut Header, references: i32) {
    // SAFETY: the object is freed only by the owner of its last references.
    unsafe {
        if (*object).count.fetch_add(references, Release) == -references {
            fence(Acquire);
            (type_of((*object).kind).destroy)(object);
        }
    }
}

impl Parked {
    pub(crate) const fn new() -> Parked {
        Parked {
            is_open: Cell::new(false),
            may_hold_any: Cell::new(false),
            orphans: ManuallyDrop::new(RefCell::new(Vec::new())),
            entries: [const { Cell::new(0) }; PLACES],
        }
    }

    /// Of the two places that an object may have, the one that it has or would take.
    #[inline(always)]
    fn place_of(&self, address: usize) -> &Cell<usize> {
        let first = ((address as u32).wrapping_mul(0x9e37_79b1) >> (u32::BITS - PLACES.ilog2())) as usize;
        let [first, second] = [first, first ^ 1].map(|place| &self.entries[place]);
        if first.get() ^ address <= MOST || first.get() & MOST == 0 && second.get() ^ address > MOST {
            first
        } else {
            second
        }
    }

    /// Starts or stops parking, and says whether it was on.
    pub(crate) fn set_open(&self, is_open: bool) -> bool {
        self.is_open.replace(is_open)
    }

    /// Runs `work` with nothing parked, so that this thread adds nothing to any count.
    pub(super) fn closed<R>(&self, work: impl FnOnce() -> R) -> R {
        let was_open = self.set_open(false);
        self.empty();
        let result = work();
        self.set_open(was_open);
        result
    }

    /// Gives up every parked reference.
    pub(crate) fn empty(&self) {
        if self.may_hold_any.replace(false) {
            let was_open = self.set_open(false);
            self.entries
                .iter()
                .filter(|place| place.get() & MOST != 0)
                .for_each(|place| settle(place.take()));
            self.free_orphans();
            self.set_open(was_open);
        }
    }

    pub(super) fn free_orphans(&self) {
        self.orphans.take().into_iter().for_each(settle);
    }

    #[inline(never)]
    fn evict(&self, entry: usize) {
        let (object, references) = split(entry);
        let unless_last = |count: i32| (count + references < 0).then_some(count + references);
        // SAFETY: the entry's references keep the object.
        if unsafe { &*object }.count.fetch_update(Release, Relaxed, unless_last) == Err(-references) {
            let mut orphans = self.orphans.borrow_mut();
            orphans.push(entry);
            if orphans.len() >= MOST_ORPHANS {
                context::ask_self();
            }
        }
    }
}

fn settle(entry: usize) {
    let (object, references) = split(entry);
    // SAFETY: the entry has left the table with its references. A keyword may have stopped being counted.
    unsafe {
        if (*object).count() < 0 {
            give_up(object, references);
        }
    }
}

/// Adds a reference to a shared object.
#[inline(never)]
pub(crate) extern "C" fn retain_shared(object: &Header) {
    let address = std::ptr::from_ref(object).addr();
    let place = Context::current().parked.place_of(address);
    if (1..=MOST).contains(&(place.get() ^ address)) {
        place.set(place.get() - 1);
    } else {
        object.count.fetch_sub(1, Relaxed);
    }
}

/// Gives up a reference to a shared object. Only one that is released twice running is worth parking.
///
/// # Safety
/// The caller must own that reference.
#[inline(never)]
pub(super) unsafe extern "C" fn release_shared(object: *mut Header) {
    let (table, address) = (&Context::current().parked, object.expose_provenance());
    let place = table.place_of(address);
    let (entry, parked) = (place.get(), place.get() ^ address);
    // SAFETY: the caller's reference and the parked ones are this thread's to keep or give up.
    unsafe {
        let others = -(*object).count() - 1;
        if !table.is_open.get() || parked > MOST && others == 0 {
            give_up(object, 1);
        } else if parked > MOST {
            place.set(address);
            if entry & MOST != 0 {
                table.evict(entry);
            }
            give_up(object, 1);
        } else if others > parked as i32 && parked < MOST {
            place.set(entry + 1);
            table.may_hold_any.set(true);
        } else {
            place.set(0);
            give_up(object, parked as i32 + 1);
        }
    }
}
