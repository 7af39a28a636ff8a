//! What generated code asks of the runtime when a throw leaves one of its instructions.

use crate::context::Context;
use crate::{Thrown, array, number};

/// Something that generated code has found wrong by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// The stack or the heap is full, or the thread was interrupted.
    LimitReached,
    /// Arithmetic on longs has overflowed.
    Overflow,
    /// A divisor is zero.
    DivideByZero,
    /// An index is outside its array. The operands are the index and the length.
    OutOfBounds,
}

impl Refusal {
    const ALL: [Refusal; 4] =
        [Refusal::LimitReached, Refusal::Overflow, Refusal::DivideByZero, Refusal::OutOfBounds];

    pub(super) fn throw(self, site: Option<u32>, operand: impl Fn(usize) -> usize) {
        let _pending = match self {
            Refusal::LimitReached => Context::current().limit_reached(),
            Refusal::Overflow => Err(number::long_overflow()),
            Refusal::DivideByZero => Err(number::divide_by_zero()),
            // An index is made an `int` first, which may throw.
            Refusal::OutOfBounds => number::to_int(&operand(0).into())
                .and_then(|_| Err(array::index_error(operand(0), operand(1)))),
        };
        Thrown::pending().edit_trace(|trace| trace.set_innermost_site(site));
    }
}

/// The work of one way out, which fits a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unwinding {
    /// The place of a refusal, for its exception's trace.
    pub site: Option<u32>,
    /// How many values to release, from the start of an array in the frame. A refusal's operands follow them.
    pub live: usize,
    /// What to throw, unless an exception is pending already.
    pub refusal: Option<Refusal>,
}

const LIVE_SHIFT: u32 = 3;
const SITE_SHIFT: u32 = 32;

impl Unwinding {
    /// The word.
    pub fn to_bits(self) -> u64 {
        let site = self.site.map_or(0, |site| u64::from(site) + 1);
        site << SITE_SHIFT
            | (self.live as u64) << LIVE_SHIFT
            | self.refusal.map_or(0, |refusal| refusal as u64 + 1)
    }

    pub(super) fn from_bits(bits: u64) -> Unwinding {
        let refusal = (bits % (1 << LIVE_SHIFT)).checked_sub(1);
        Unwinding {
            site: ((bits >> SITE_SHIFT) as u32).checked_sub(1),
            live: (bits as u32 >> LIVE_SHIFT) as usize,
            refusal: refusal.map(|index| Refusal::ALL[index as usize]),
        }
    }
}
