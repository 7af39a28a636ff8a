//! `BigDecimal`. Its scale shows when it prints, so each operation picks the scale that Java does.

use std::cmp::Ordering;
use std::fmt::{self, Write};

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Pow, Signed, ToPrimitive, Zero};

use super::{BigRational, MathContext, Rounding, big, coerce, comparison, scalar, text};
use crate::{Class, Object, Ref, Result, Text, Trace, Value, classes, heap_type, throw};

/// The most digits that lining up two scales may add.
const MAX_SHIFT: i64 = 100_000_000;

/// A `java.math.BigDecimal`: `unscaled` divided by ten to the power of `scale`.
#[derive(Clone, PartialEq, Eq, Trace)]
#[trace(plain)]
pub struct Decimal {
    unscaled: BigInt,
    /// Within the range of an `i32`, and wider so that sums of scales cannot overflow.
    scale: i64,
}

heap_type!(Decimal);

/// `n` times ten to the power of `places`, or `n` itself if that is negative.
fn shifted(n: &BigInt, places: i64) -> Result<BigInt> {
    if places <= 0 || n.is_zero() {
        return Ok(n.clone());
    }
    if places > MAX_SHIFT {
        return Err(throw!(ARITHMETIC_EXCEPTION, "BigInteger would overflow supported range"));
    }
    Ok(match 10_u64.checked_pow(places as u32) {
        Some(power) => n * power,
        None => n * Pow::pow(BigInt::from(10), places as u32),
    })
}

impl Decimal {
    /// `unscaled` with the point `scale` digits from its right.
    pub fn new(unscaled: BigInt, scale: i32) -> Decimal {
        Decimal { unscaled, scale: scale.into() }
    }

    /// The same, unless the scale is beyond an `i32`.
    pub fn checked(unscaled: BigInt, scale: i64) -> Result<Decimal> {
        match i32::try_from(scale) {
            Ok(scale) => Ok(Decimal::new(unscaled, scale)),
            Err(_) => {
                Err(throw!(ARITHMETIC_EXCEPTION, "{}", if scale > 0 { "Underflow" } else { "Overflow" }))
            }
        }
    }

    /// The `BigDecimal` constructor.
    pub fn parse(text: &str) -> Result<Decimal> {
        let (negative, unsigned) = text::split_sign(text);
        let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let digits = [whole, fraction].concat();
        match digits.chars().find(|c| !c.is_ascii_digit()) {
            Some('.') => {
                Err(throw!(NUMBER_FORMAT_EXCEPTION, "Character array contains more than one decimal point."))
            }
            Some(c) => Err(throw!(
                NUMBER_FORMAT_EXCEPTION,
                "Character {c} is neither a decimal digit number, decimal point, nor \"e\" notation exponential mark."
            )),
            None => {
                let magnitude: BigInt =
                    digits.parse().map_err(|_| throw!(NUMBER_FORMAT_EXCEPTION, "No digits found."))?;
                let scale = (exponent.parse::<i64>().ok())
                    .and_then(|exponent| (fraction.len() as i64).checked_sub(exponent)?.try_into().ok())
                    .ok_or_else(|| throw!(NUMBER_FORMAT_EXCEPTION, "Exponent overflow."))?;
                Ok(Decimal::new(if negative { -magnitude } else { magnitude }, scale))
            }
        }
    }

    /// The decimal that a double prints as.
    pub fn from_double(x: f64) -> Result<Decimal> {
        let mut digits = Text::new();
        text::write_double(coerce::finite(x)?, &mut digits);
        Decimal::parse(digits.as_str())
    }

    pub(super) fn from_ratio(ratio: &BigRational, context: MathContext) -> Result<Decimal> {
        Decimal::new(ratio.numer().clone(), 0).divide(&Decimal::new(ratio.denom().clone(), 0), context)
    }

    /// The digits, as an integer.
    pub fn unscaled(&self) -> &BigInt {
        &self.unscaled
    }

    /// How many of the digits are after the point.
    pub fn scale(&self) -> i64 {
        self.scale
    }

    /// How many digits there are.
    pub fn precision(&self) -> i64 {
        match self.unscaled.magnitude().to_u128() {
            Some(digits) => i64::from(digits.checked_ilog10().unwrap_or(0)) + 1,
            None => self.unscaled.magnitude().to_string().len() as i64,
        }
    }

    /// The nearest double.
    pub fn to_double(&self) -> f64 {
        match self.unscaled.to_i64() {
            // Both operands are exact, so the division rounds once.
            Some(digits) if digits.unsigned_abs() <= 1 << 53 && (0..=18).contains(&self.scale) => {
                digits as f64 / 10_i64.pow(self.scale as u32) as f64
            }
            _ => format!("{}e{}", self.unscaled, -self.scale).parse().unwrap_or(f64::NAN),
        }
    }

    pub(super) fn whole_part(&self) -> Result<BigInt> {
        Ok(self.with_scale(0, Rounding::Down)?.unscaled)
    }

    pub(super) fn to_ratio(&self) -> Result<BigRational> {
        Ok(BigRational::new(shifted(&self.unscaled, -self.scale)?, shifted(&1.into(), self.scale)?))
    }

    /// The same quantity, rounded or padded to `scale`.
    pub fn with_scale(&self, scale: i64, rounding: Rounding) -> Result<Decimal> {
        self.divide_to_scale(&Decimal::new(1.into(), 0), scale, rounding)
    }

    /// The quotient, rounded to `scale`. The divisor is not zero.
    pub fn divide_to_scale(&self, divisor: &Decimal, scale: i64, rounding: Rounding) -> Result<Decimal> {
        let places = scale - self.scale + divisor.scale;
        let quotient =
            rounding.divide(&shifted(&self.unscaled, places)?, &shifted(&divisor.unscaled, -places)?)?;
        Decimal::checked(quotient, scale)
    }

    /// Drops trailing zeros while the scale is above `least`.
    pub fn trimmed(mut self, least: i64) -> Decimal {
        let ten = BigInt::from(10);
        while self.scale > least && !self.unscaled.is_zero() && self.unscaled.is_multiple_of(&ten) {
            self.unscaled /= &ten;
            self.scale -= 1;
        }
        self
    }

    /// The one form of this quantity that has no trailing zeros.
    pub fn normalized(&self) -> Decimal {
        if self.unscaled.is_zero() {
            Decimal::new(BigInt::ZERO, 0)
        } else {
            self.clone().trimmed(i32::MIN.into())
        }
    }

    /// Keeps as many digits as `context` allows.
    pub fn round(mut self, context: MathContext) -> Result<Decimal> {
        // Rounding 999 up gains a digit, so it can take two turns.
        while context.precision > 0
            && let excess @ 1.. = self.precision() - i64::from(context.precision)
        {
            self = self.with_scale(self.scale - excess, context.rounding)?;
        }
        Ok(self)
    }

    /// What `combine` makes of both unscaled values at the larger scale.
    #[inline]
    fn aligned<R>(&self, other: &Decimal, combine: impl FnOnce(&BigInt, &BigInt) -> R) -> Result<R> {
        Ok(match other.scale - self.scale {
            0 => combine(&self.unscaled, &other.unscaled),
            places @ 1.. => combine(&shifted(&self.unscaled, places)?, &other.unscaled),
            places => combine(&self.unscaled, &shifted(&other.unscaled, -places)?),
        })
    }

    /// `negate`.
    pub fn negated(&self) -> Decimal {
        Decimal { unscaled: -&self.unscaled, scale: self.scale }
    }

    /// The exact sum.
    pub fn plus(&self, other: &Decimal) -> Result<Decimal> {
        self.aligned(other, |x, y| Decimal { unscaled: x + y, scale: self.scale.max(other.scale) })
    }

    /// The exact difference.
    pub fn minus(&self, other: &Decimal) -> Result<Decimal> {
        self.aligned(other, |x, y| Decimal { unscaled: x - y, scale: self.scale.max(other.scale) })
    }

    /// The exact product.
    pub fn times(&self, other: &Decimal) -> Result<Decimal> {
        Decimal::checked(&self.unscaled * &other.unscaled, self.scale + other.scale)
    }

    pub(super) fn compare(&self, other: &Decimal) -> Result<Ordering> {
        self.aligned(other, BigInt::cmp)
    }

    /// The quotient, at the scale nearest to the difference of the scales. The divisor is not zero.
    pub fn divide(&self, divisor: &Decimal, context: MathContext) -> Result<Decimal> {
        let preferred = self.scale - divisor.scale;
        if self.unscaled.is_zero() {
            return Decimal::checked(BigInt::ZERO, preferred);
        }
        if context.precision == 0 {
            // A divisor has fewer factors of two or of five than it has bits.
            let scale = preferred + divisor.unscaled.bits() as i64;
            let quotient = self.divide_to_scale(divisor, scale, Rounding::Down)?.trimmed(preferred);
            if quotient.times(divisor)?.compare(self)?.is_eq() {
                return Ok(quotient);
            }
            return Err(throw!(
                ARITHMETIC_EXCEPTION,
                "Non-terminating decimal expansion; no exact representable decimal result."
            ));
        }
        let surplus = self.precision() - divisor.precision();
        let leads_higher = shifted(&self.unscaled, -surplus)?.magnitude()
            >= shifted(&divisor.unscaled, surplus)?.magnitude();
        let scale = preferred + i64::from(context.precision) - surplus - i64::from(leads_higher);
        let quotient = self.divide_to_scale(divisor, scale, context.rounding)?.round(context)?;
        let is_exact = quotient.times(divisor)?.compare(self)?.is_eq();
        Ok(if is_exact { quotient.trimmed(preferred) } else { quotient })
    }

    /// The whole part of the quotient. The divisor is not zero.
    pub(super) fn quotient(&self, divisor: &Decimal, context: MathContext) -> Result<Decimal> {
        let preferred = self.scale - divisor.scale;
        let whole = self.divide_to_scale(divisor, 0, Rounding::Down)?;
        let scale = if whole.unscaled.is_zero() { preferred } else { preferred.max(0) };
        let exact = whole.with_scale(scale, Rounding::Down)?.trimmed(preferred);
        let rounded = exact.clone().round(MathContext { rounding: Rounding::Down, ..context })?;
        if rounded.compare(&exact)?.is_eq() {
            Ok(rounded)
        } else {
            Err(throw!(ARITHMETIC_EXCEPTION, "Division impossible"))
        }
    }

    /// The digits before the point and those after it, with no sign or exponent.
    pub fn plain_digits(&self) -> Result<(String, String)> {
        let digits = shifted(&self.unscaled, -self.scale)?.magnitude().to_string();
        let scale = crate::heap::check_capacity(self.scale.max(0) as usize)?;
        let mut whole = "0".repeat((scale + 1).saturating_sub(digits.len())) + &digits;
        let fraction = whole.split_off(whole.len() - scale);
        Ok((whole, fraction))
    }

    fn java_hash(&self) -> i32 {
        big::java_hash(&self.unscaled).wrapping_mul(31).wrapping_add(self.scale as i32)
    }
}

/// Java's `toString`: plain, unless the scale is negative or the number is under a millionth.
impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = if self.unscaled.is_negative() { "-" } else { "" };
        let digits = self.unscaled.magnitude().to_string();
        let exponent = digits.len() as i64 - 1 - self.scale;
        if self.scale == 0 {
            write!(f, "{sign}{digits}")
        } else if self.scale < 0 || exponent < -6 {
            let (first, rest) = digits.split_at(1);
            write!(f, "{sign}{first}{}{rest}E{exponent:+}", if rest.is_empty() { "" } else { "." })
        } else if exponent < 0 {
            write!(f, "{sign}0.{}{digits}", "0".repeat((-exponent - 1) as usize))
        } else {
            let (whole, fraction) = digits.split_at(exponent as usize + 1);
            write!(f, "{sign}{whole}.{fraction}")
        }
    }
}

impl From<Decimal> for Value {
    fn from(decimal: Decimal) -> Value {
        Ref::new(decimal).into()
    }
}

impl Object for Decimal {
    const CLASS: Option<&'static Class> = Some(&classes::BIG_DECIMAL);

    fn equiv(this: &Ref<Self>, other: &Value) -> Result<bool> {
        comparison::equiv(this.as_value(), other)
    }

    fn equals(this: &Ref<Self>, other: &Value) -> Result<bool> {
        Ok(other.downcast::<Decimal>().is_some_and(|other| **this == **other))
    }

    fn hasheq(this: &Ref<Self>) -> Result<i32> {
        Ok(this.normalized().java_hash())
    }

    fn hash_code(this: &Ref<Self>) -> Result<i32> {
        Ok(this.java_hash())
    }

    fn compare_to(this: &Ref<Self>, other: &Value) -> Result<i32> {
        scalar::scalar_compare(this.as_value(), other)
    }

    fn write_string(this: &Ref<Self>, out: &mut Text) -> Result<()> {
        let _ = write!(out, "{}", **this);
        Ok(())
    }
}
