//! What first-tier code notes for the optimiser: how hot its body is, and what some of its
//! instructions have seen. Threads race on the words, which only loses an observation.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::Kinds;
use super::layout::Element;
use crate::heap::Kind;
use crate::user::{Instance, Record, Sort};
use crate::value::word::{CHAR, FLONUM_MASK, FLONUM_TAG, INT};
use crate::{Class, Value};

/// The word that each call and each round of a loop counts down, as a signed number.
pub const BUDGET: usize = 0;
/// The word that says which body of its lambda this is.
pub(super) const BODY: usize = 1;
/// The word for the first local. The others follow, and then one for each block.
pub const CELLS: usize = 2;

/// A loop moves to optimised code when the budget is this far spent. Calls get there at zero, which
/// saves compiling both ways when a function is called often and loops a little.
pub const HOT_LOOP: i64 = -40_000;

/// In a cell: too many things were seen, or a guess from it was wrong.
const MIXED: u64 = u64::MAX;

/// In a cell: the rest is a kind, and below that the index of a class of the JDK.
const JAVA_CLASS: u64 = 1 << 62;

/// In a cell: several classes were seen, and the rest is their [`Kinds`].
const KINDS: u64 = 1 << 63;

/// Whether a block has been entered. Code sets the low byte of its cell.
pub fn was_visited(cell: u64) -> bool {
    cell != 0
}

/// Whether a branch at the end of the block with this cell may be taken to go only where it has gone.
pub fn is_predictable(cell: u64) -> bool {
    cell <= 0xff
}

/// Whether guesses may still be made about the local that has this cell.
pub fn is_trusted(cell: u64) -> bool {
    cell != MIXED
}

/// One body's profile.
pub struct Profile(Box<[AtomicU64]>);

impl Profile {
    /// The profile of the body at `index` in its lambda, which has this many cells.
    pub fn new(index: usize, cells: usize) -> Profile {
        let profile = Profile((0..CELLS + cells).map(|_| AtomicU64::new(0)).collect());
        profile.0[BODY].store(index as u64, Relaxed);
        profile
    }

    /// Where its words are.
    pub fn address(&self) -> usize {
        self.0.as_ptr().expose_provenance()
    }

    /// How many cells it has.
    pub fn size(&self) -> usize {
        self.0.len() - CELLS
    }

    /// Makes the body hot after this many more calls.
    pub fn set_budget(&self, calls: i64) {
        self.0[BUDGET].store(calls as u64, Relaxed);
    }

    /// Its cells.
    pub fn cells(&self) -> Vec<u64> {
        self.0[CELLS..].iter().map(|cell| cell.load(Relaxed)).collect()
    }

    /// Makes sure that no guess is made from a cell again.
    pub fn distrust(&self, cell: usize) {
        self.0.get(CELLS + cell).inspect(|cell| cell.store(MIXED, Relaxed));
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
    /// Only characters.
    Chars = 8,
    /// Several sorts, or any other.
    Others = 15,
}

pub(super) fn note_operands(cell: &AtomicU64, first: u64, second: u64) {
    let sort = |word: u64| match word {
        _ if word & 1 == 1 => Seen::Fixnums,
        _ if word & FLONUM_MASK == FLONUM_TAG => Seen::Flonums,
        _ if word & 0xff == INT => Seen::Ints,
        _ if word & 0xff == CHAR => Seen::Chars,
        _ => Seen::Others,
    };
    cell.store(cell.load(Relaxed) | sort(first) as u64 | (sort(second) as u64) << 4, Relaxed);
}

/// What the cell of some arithmetic says of its operand at `index`. A third is noted with the first.
pub fn operand(cell: u64, index: usize) -> Seen {
    let sorts = [Seen::Nothing, Seen::Fixnums, Seen::Flonums, Seen::Ints, Seen::Chars];
    sorts.into_iter().find(|&sort| sort as u64 == cell >> (4 * (index % 2)) & 15).unwrap_or(Seen::Others)
}

pub(super) fn note_class(cell: &AtomicU64, value: &Value) {
    let class = match Element::of_array(value) {
        Some(element) => element.kind() as u64,
        None if value.is_a::<Record>() || value.is_a::<Instance>() => Value::from(value.class()).bits(),
        None => match value.kind().zip(value.class().entry()) {
            Some((kind, entry)) => JAVA_CLASS | u64::from(kind) << 16 | entry.index() as u64,
            None => KINDS | Kinds::of(value).0,
        },
    };
    match cell.load(Relaxed) {
        0 => cell.store(class, Relaxed),
        seen if seen == class || seen & KINDS != 0 && Kinds::of(value).is_within(Kinds(seen)) => {}
        seen => cell.store(KINDS | kinds(seen).or(Kinds::of(value)).0, Relaxed),
    }
}

/// Notes the class of `map`. A key that is no scalar is noted too, as if it were another sort of map.
pub(super) fn note_look_up(cell: &AtomicU64, map: &Value, key: &Value) {
    note_class(cell, map);
    if !Kinds::of(key).is_within(Kinds::SCALARS) {
        note_class(cell, key);
    }
}

/// The kinds of all that a cell has seen.
pub fn kinds(cell: u64) -> Kinds {
    match cell {
        0 => Kinds(0),
        _ if cell & KINDS != 0 => Kinds(cell & !KINDS),
        _ if cell & JAVA_CLASS != 0 => Kinds::numbered((cell >> 16) as u16),
        _ if let Some(element) = only_array(cell) => Kinds::only(element.kind()),
        _ => match only_user_class(cell).and_then(Class::user_type) {
            Some(user_type) if user_type.sort == Sort::Record => Kinds::only(Kind::Record),
            _ => Kinds::only(Kind::Instance),
        },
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

/// The kind of the objects that a cell has seen, if they were all of `class`, which is one of the JDK's.
pub fn only_kind(cell: u64, class: &Class) -> Option<u16> {
    let kind = (cell >> 16) as u16;
    (cell == JAVA_CLASS | u64::from(kind) << 16 | class.entry()?.index() as u64).then_some(kind)
}
