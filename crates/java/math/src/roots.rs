//! The members of `BigDecimal` that work to a precision by more than rounding an exact result once.

use clj_runtime::number::{BigInt, Decimal, MathContext, Rounding};
use clj_runtime::{Result, Value, members, throw};
use num_traits::{Signed, Zero};

use crate::big_decimal::{context, decimal};
use crate::big_integer::power;

/// `x`, with the scale nearest to `preferred` that loses nothing and needs no more digits than `context` has.
pub(crate) fn towards_scale(x: Decimal, preferred: i64, context: MathContext) -> Result<Decimal> {
    let x = x.trimmed(preferred);
    let spare = if context.precision == 0 { i64::MAX } else { i64::from(context.precision) - x.precision() };
    x.with_scale(x.scale() + (preferred - x.scale()).min(spare).max(0), Rounding::Down)
}

fn square_root(x: &Decimal, context: MathContext) -> Result<Decimal> {
    if x.unscaled().is_negative() {
        return Err(throw!(ARITHMETIC_EXCEPTION, "Attempted square root of negative BigDecimal"));
    }
    if x.unscaled().is_zero() {
        return Decimal::checked(BigInt::ZERO, x.scale() / 2);
    }
    // Enough zeros for a root with digits to spare, and for an even scale.
    let zeros = 2 * (i64::from(context.precision) + 1) + x.scale().rem_euclid(2);
    let square = x.unscaled() * power(&10.into(), zeros.try_into().unwrap_or(i32::MAX))?;
    let root = square.sqrt();
    let is_exact = &root * &root == square;
    if !is_exact && (context.precision == 0 || context.rounding == Rounding::Unnecessary) {
        return Err(throw!(ARITHMETIC_EXCEPTION, "Computed square root not exact."));
    }
    // One more digit stands for all that follow, so that the rounding sees no false tie.
    let root = Decimal::checked(root * 10 + u8::from(!is_exact), (x.scale() + zeros) / 2 + 1)?;
    towards_scale(root.round(context)?, x.scale() / 2, context)
}

/// By squaring and multiplying, with each product rounded to a few more digits than the result has.
pub(crate) fn rounded_power(x: &Decimal, exponent: i32, context: MathContext) -> Result<Decimal> {
    let magnitude = exponent.unsigned_abs();
    let one = Decimal::new(1.into(), 0);
    let Some(digits) = magnitude.checked_ilog10().map(|log| log + 1) else { return Ok(one) };
    if digits > context.precision.min(9) {
        return Err(throw!(ARITHMETIC_EXCEPTION, "Invalid operation"));
    }
    let working = MathContext { precision: context.precision + digits + 1, ..context };
    let mut result = one.clone();
    for bit in (0..=magnitude.ilog2()).rev() {
        result = result.times(&result)?.round(working)?;
        if magnitude >> bit & 1 == 1 {
            result = result.times(x)?.round(working)?;
        }
    }
    if exponent < 0 {
        result = one.divide(crate::big_decimal::divisor(&result.into())?, working)?;
    }
    result.round(context)
}

#[members]
impl java::math::BigDecimal {
    fn sqrt(this: &Value, to: &Value) -> Result<Decimal> {
        square_root(decimal(this)?, context(to)?)
    }
}
