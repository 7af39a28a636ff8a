//! What first-tier code notes for the optimiser: how hot its body is, and what some of its
//! instructions have seen. Threads race on the words, which only loses an observation.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::layout::Element;
use crate::user::{Instance, Record};
use crate::value::word::{FLONUM_MASK, FLONUM_TAG, INT};
use crate::{Class, Value};

/// The word that each call and each round of a loop counts down, as a signed number.
pub const BUDGET: usize = 0;
/// The word that says which body of its lambda this is.
pub(super) const BODY: usize = 1;
/// The word for the first local; the others follow.
pub const CELLS: usize = 2;

/// A loop moves to optimised code when the budget is this far spent. Calls get there at zero, which
/// saves compiling both ways when a function is called often and loops a little.
pub const HOT_LOOP: i64 = -40_000;

/// In a cell: too many things were seen, or a guess from it was wrong.
const MIXED: u64 = u64::MAX;

/// Whether guesses may still be made about the local that has this cell.
pub fn is_trusted(cell: u64) -> bool {
    cell != MIXED
}

/// One body's profile.
pub struct Profile(Box<[AtomicU64]>);

impl Profile {
    /// The profile of the body at `index` in its lambda, which has this many locals.
    pub fn new(index: usize, locals: usize) -> Profile {
        let profile = Profile((0..CELLS + locals).map(|_| AtomicU64::new(0)).collect());
        profile.0[BODY].store(index as u64, Relaxed);
        profile
    }

    /// Where its words are.
    pub fn address(&self) -> usize {
        self.0.as_ptr().expose_provenance()
    }

    /// How many locals it has a cell for.
    pub fn locals(&self) -> usize {
        self.0.len() - CELLS
    }

    /// Makes the body hot after this many more calls.
    pub fn set_budget(&self, calls: i64) {
        self.0[BUDGET].store(calls as u64, Relaxed);
    }

    /// The cell of each local.
    pub fn cells(&self) -> Vec<u64> {
        self.0[CELLS..].iter().map(|cell| cell.load(Relaxed)).collect()
    }

    /// Makes sure that no guess is made from a local's cell again.
    pub fn distrust(&self, local: usize) {
        self.0.get(CELLS + local).inspect(|cell| cell.store(MIXED, Relaxed));
    }
}

/// The sorts of word that one operand has been.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Seen {
    /// None was noted.
    Nothing = 0,
    /// Only fixnums.
    Fixnums = 1,
    /// Only flonums.
    Flonums = 2,
    /// Only `Integer`s.
    Ints = 4,
    /// Several sorts, or any other.
    Others = 7,
}

pub(super) fn note_operands(cell: &AtomicU64, first: u64, second: u64) {
    let sort = |word: u64| match word {
        _ if word & 1 == 1 => Seen::Fixnums,
        _ if word & FLONUM_MASK == FLONUM_TAG => Seen::Flonums,
        _ if word & 0xff == INT => Seen::Ints,
        _ => Seen::Others,
    };
    cell.store(cell.load(Relaxed) | sort(first) as u64 | (sort(second) as u64) << 3, Relaxed);
}

/// What the cell of some arithmetic says of its operand at `index`.
pub fn operand(cell: u64, index: usize) -> Seen {
    let sorts = [Seen::Nothing, Seen::Fixnums, Seen::Flonums, Seen::Ints];
    sorts.into_iter().find(|&sort| sort as u64 == cell >> (3 * index) & 7).unwrap_or(Seen::Others)
}

pub(super) fn note_class(cell: &AtomicU64, value: &Value) {
    let class = match Element::of_array(value) {
        Some(element) => element.kind() as u64,
        None if value.is_a::<Record>() || value.is_a::<Instance>() => Value::from(value.class()).bits(),
        None => MIXED,
    };
    match cell.load(Relaxed) {
        0 => cell.store(class, Relaxed),
        seen if seen != class && seen != MIXED => cell.store(MIXED, Relaxed),
        _ => {}
    }
}

/// The one type of array that a cell has seen, if that is all it has seen.
pub fn only_array(cell: u64) -> Option<Element> {
    Element::of_kind(cell)
}

/// The one user type that a cell has seen, if that is all it has seen.
pub fn only_user_class(cell: u64) -> Option<&'static Class> {
    crate::user::at_address(cell)
}
