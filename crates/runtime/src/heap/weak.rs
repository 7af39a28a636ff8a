//! References that let go of an object once nothing else can reach it.
//!
//! A [`Weak`] holds a real reference, which no walk is shown. Before each collection, a survey from the referents
//! finds those that only such references keep.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::{Arc, Mutex, RwLock};

use rustc_hash::FxHashMap;

use super::{Shared, candidates, cycles, lock, usage};
use crate::{Trace, Value};

/// When a [`Weak`] lets go.
#[derive(Clone, Copy, PartialEq)]
pub enum Grip {
    /// At the next collection.
    Weak,
    /// At a collection that finds the heap over half full.
    Soft,
}

struct Slot {
    referent: Mutex<Option<Shared>>,
    grip: Grip,
}

/// A reference that a collection may clear.
#[derive(Trace)]
#[trace(plain)]
pub struct Weak(Arc<Slot>);

static SLOTS: Mutex<Vec<std::sync::Weak<Slot>>> = Mutex::new(Vec::new());
/// Held for writing during a survey, so that no referent is taken out meanwhile.
static GATE: RwLock<()> = RwLock::new(());
static CLEARINGS: AtomicU64 = AtomicU64::new(0);

impl Weak {
    /// A reference to `referent`. A collection may run now.
    pub fn new(referent: Value, grip: Grip) -> Weak {
        candidates::collect_if_due();
        let slot = Arc::new(Slot { referent: Mutex::new(referent.non_nil().map(Shared::new)), grip });
        let mut slots = lock(&SLOTS);
        if slots.len() == slots.capacity() {
            slots.retain(|slot| slot.strong_count() > 0);
            let kept = slots.len();
            slots.reserve(kept);
        }
        slots.push(Arc::downgrade(&slot));
        Weak(slot)
    }

    /// The referent, or `nil` once it is cleared.
    pub fn get(&self) -> Value {
        let _no_survey = GATE.read();
        lock(&self.0.referent).clone().map(Shared::into_inner).into()
    }

    /// Lets go of the referent now.
    pub fn clear(&self) {
        let no_survey = GATE.read();
        let _referent = lock(&self.0.referent).take();
        drop(no_survey);
    }

    /// A number that changes whenever a collection has cleared some.
    pub fn clearings() -> u64 {
        CLEARINGS.load(Acquire)
    }
}

/// Clears the references to what nothing else can reach, and says whether there were any. Only one thread at a time may call it.
pub(super) fn clear_unreachable() -> bool {
    let mut slots: Vec<_> = lock(&SLOTS).iter().filter_map(std::sync::Weak::upgrade).collect();
    if slots.is_empty() {
        return false;
    }
    let is_tight = usage::in_use() > usage::limit() / 2;
    slots.retain(|slot| slot.grip == Grip::Weak || is_tight);
    let gate = GATE.write();
    let mut holders = FxHashMap::default();
    let referents = slots.iter().filter_map(|slot| lock(&slot.referent).clone().map(Shared::into_inner));
    let referents: Vec<_> = referents.filter(|referent| !referent.is_permanent()).collect();
    referents.iter().for_each(|referent| *holders.entry(referent.bits()).or_default() += 1);
    let garbage = cycles::find_unreachable(referents, &holders);
    let garbage: FxHashMap<_, _> = garbage.into_iter().map(|object| (object.bits(), object)).collect();
    for slot in &slots {
        lock(&slot.referent).take_if(|referent| garbage.contains_key(&referent.bits()));
    }
    drop(gate);
    CLEARINGS.fetch_add(u64::from(!garbage.is_empty()), Release);
    !garbage.is_empty()
}
