//! The precision and rounding that decimal arithmetic works to.

use std::cmp::Ordering;
use std::fmt::Write;

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Signed, Zero};

use crate::{Class, Object, Ref, Result, Text, Trace, Value, classes, heap_type, throw, var};

/// A `java.math.RoundingMode`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Trace)]
#[trace(plain)]
pub enum Rounding {
    /// Away from zero.
    Up,
    /// Towards zero.
    Down,
    /// Towards positive infinity.
    Ceiling,
    /// Towards negative infinity.
    Floor,
    /// To the nearest; a tie goes away from zero.
    HalfUp,
    /// To the nearest; a tie goes towards zero.
    HalfDown,
    /// To the nearest; a tie goes to the even neighbour.
    HalfEven,
    /// An inexact result throws.
    Unnecessary,
}

/// In the order of the variants.
const MODES: [(Rounding, &str); 8] = [
    (Rounding::Up, "UP"),
    (Rounding::Down, "DOWN"),
    (Rounding::Ceiling, "CEILING"),
    (Rounding::Floor, "FLOOR"),
    (Rounding::HalfUp, "HALF_UP"),
    (Rounding::HalfDown, "HALF_DOWN"),
    (Rounding::HalfEven, "HALF_EVEN"),
    (Rounding::Unnecessary, "UNNECESSARY"),
];

impl Rounding {
    /// The mode that Java calls `name`, such as `HALF_UP`.
    pub fn named(name: &str) -> Result<Rounding> {
        let found = MODES.iter().find(|mode| mode.1 == name).map(|mode| mode.0);
        found.ok_or_else(|| {
            throw!(ILLEGAL_ARGUMENT_EXCEPTION, "No enum constant java.math.RoundingMode.{name}")
        })
    }

    /// The mode at `ordinal` in Java's order.
    pub fn numbered(ordinal: i64) -> Result<Rounding> {
        let found = usize::try_from(ordinal).ok().and_then(|ordinal| MODES.get(ordinal));
        found.map(|mode| mode.0).ok_or_else(|| throw!(ILLEGAL_ARGUMENT_EXCEPTION, "Invalid rounding mode"))
    }

    /// The quotient of two integers, rounded to an integer. The divisor is not zero.
    pub(super) fn divide(self, dividend: &BigInt, divisor: &BigInt) -> Result<BigInt> {
        let (quotient, rest) = dividend.div_rem(divisor);
        if rest.is_zero() {
            return Ok(quotient);
        }
        let is_negative = dividend.is_negative() != divisor.is_negative();
        let against_half = (rest.magnitude() << 1u8).cmp(divisor.magnitude());
        let away_from_zero = match self {
            Rounding::Up => true,
            Rounding::Down => false,
            Rounding::Ceiling => !is_negative,
            Rounding::Floor => is_negative,
            Rounding::HalfUp => against_half.is_ge(),
            Rounding::HalfEven if against_half == Ordering::Equal => quotient.is_odd(),
            Rounding::HalfDown | Rounding::HalfEven => against_half.is_gt(),
            Rounding::Unnecessary => return Err(throw!(ARITHMETIC_EXCEPTION, "Rounding necessary")),
        };
        Ok(quotient + i32::from(away_from_zero) * if is_negative { -1 } else { 1 })
    }
}

/// A `java.math.MathContext`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Trace)]
#[trace(plain)]
pub struct MathContext {
    /// How many digits a result keeps; zero for all of them.
    pub precision: u32,
    /// How the rest are dropped.
    pub rounding: Rounding,
}

heap_type!(MathContext);
heap_type!(Rounding);

impl MathContext {
    /// Exact arithmetic.
    pub const UNLIMITED: MathContext = MathContext { precision: 0, rounding: Rounding::HalfUp };
    /// The digits of an IEEE 754 decimal64.
    pub const DECIMAL64: MathContext = MathContext { precision: 16, rounding: Rounding::HalfEven };

    /// A context of `precision` digits, which may not be negative.
    pub fn new(precision: i32, rounding: Rounding) -> Result<MathContext> {
        let precision = precision.try_into().map_err(|_| throw!(ILLEGAL_ARGUMENT_EXCEPTION, "Digits < 0"))?;
        Ok(MathContext { precision, rounding })
    }

    /// The context in `*math-context*`.
    pub fn current() -> Result<MathContext> {
        match var::core::MATH_CONTEXT.get().non_nil() {
            Some(context) => Ok(**context.expect::<MathContext>(&classes::MATH_CONTEXT)?),
            None => Ok(MathContext::UNLIMITED),
        }
    }
}

impl Object for Rounding {
    const CLASS: Option<&'static Class> = Some(&classes::ROUNDING_MODE);

    fn equals(this: &Ref<Self>, other: &Value) -> Result<bool> {
        Ok(other.downcast::<Rounding>().is_some_and(|other| **this == **other))
    }

    fn hash_code(this: &Ref<Self>) -> Result<i32> {
        Ok(**this as i32)
    }

    fn write_string(this: &Ref<Self>, out: &mut Text) -> Result<()> {
        out.push_str(MODES[**this as usize].1);
        Ok(())
    }
}

impl Object for MathContext {
    const CLASS: Option<&'static Class> = Some(&classes::MATH_CONTEXT);

    fn write_string(this: &Ref<Self>, out: &mut Text) -> Result<()> {
        let _ = write!(out, "precision={} roundingMode={}", this.precision, MODES[this.rounding as usize].1);
        Ok(())
    }
}
