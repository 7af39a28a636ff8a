//! Addition, subtraction, multiplication and the divisions.

use num_bigint::BigInt;
use num_traits::Zero;

use super::tower::Operands;
use super::{BigInteger, BigRational, MathContext, Number, is_negative, is_positive, is_zero};
use crate::{Result, Thrown, Value, throw};

const ONE: Value = Value::int(1);

/// What becomes of a result that no long can hold.
#[derive(Clone, Copy)]
enum Overflow {
    Throw,
    Promote,
    Wrap,
}

impl Overflow {
    #[inline]
    fn narrow(self, exact: i128) -> Result<Value> {
        match (i64::try_from(exact), self) {
            (Ok(n), _) => Ok(n.into()),
            (_, Overflow::Throw) => Err(long_overflow()),
            (_, Overflow::Promote) => Ok(BigInt::from(exact).into()),
            (_, Overflow::Wrap) => Ok((exact as i64).into()),
        }
    }
}

/// Throws what long arithmetic does on overflow.
#[cold]
pub fn long_overflow() -> Thrown {
    throw!(ARITHMETIC_EXCEPTION, "long overflow")
}

/// Throws what a division by zero does.
#[cold]
pub fn divide_by_zero() -> Thrown {
    throw!(ARITHMETIC_EXCEPTION, "Divide by zero")
}

#[inline(always)]
pub(super) fn fixnums(x: &Value, y: &Value) -> Option<(i64, i64)> {
    x.as_fixnum().zip(y.as_fixnum())
}

#[inline(always)]
pub(super) fn flonums(x: &Value, y: &Value) -> Option<(f64, f64)> {
    x.as_flonum().zip(y.as_flonum())
}

/// Any `Long` or `Integer`.
#[inline(always)]
fn as_i64(x: &Value) -> Option<i64> {
    x.as_small_integer().or_else(|| x.as_long())
}

/// A big integer and a small one, which then need not be made big.
#[inline(always)]
fn big_and_fixnum<'a>(x: &'a Value, y: &Value) -> Option<(&'a BigInt, i64)> {
    Some((x.downcast::<BigInteger>()?.value(), y.as_fixnum()?))
}

/// Defines an operation over the whole tower, and one entry to it for each way to overflow.
macro_rules! ring_operation {
    ($slow:ident: $operator:tt, $checked:ident, $method:ident;
     $($(#[$doc:meta])* $name:ident = $overflow:ident;)*) => {
        $(
            $(#[$doc])*
            #[inline(always)]
            pub fn $name(x: &Value, y: &Value) -> Result<Value> {
                if let Some(n) = fixnums(x, y).and_then(|(x, y)| x.$checked(y)) {
                    return Ok(n.into());
                }
                if let Some((x, y)) = flonums(x, y) {
                    return Ok((x $operator y).into());
                }
                $slow(x, y, Overflow::$overflow)
            }
        )*

        #[inline(never)]
        fn $slow(x: &Value, y: &Value, overflow: Overflow) -> Result<Value> {
            if let (Some(x), Some(y)) = (as_i64(x), as_i64(y)) {
                return overflow.narrow(i128::from(x) $operator i128::from(y));
            }
            if let Some((x, y)) = big_and_fixnum(x, y) {
                return Ok((x $operator y).into());
            }
            if let Some((y, x)) = big_and_fixnum(y, x) {
                return Ok((x $operator y).into());
            }
            Ok(match Operands::of(x, y)? {
                Operands::Longs(x, y) => overflow.narrow(i128::from(x) $operator i128::from(y))?,
                Operands::Bigs(x, y) => (&*x $operator &*y).into(),
                Operands::Ratios(x, y) => super::fraction::$method(&x, &y).into(),
                Operands::Decimals(x, y) => x.$method(&y)?.round(MathContext::current()?)?.into(),
                Operands::Doubles(x, y) => (x $operator y).into(),
            })
        }
    };
}

ring_operation! { add_any: +, checked_add, plus;
    /// `+`.
    add = Throw;
    /// `+'`.
    add_promoting = Promote;
    /// `unchecked-add`.
    add_wrapping = Wrap;
}

ring_operation! { subtract_any: -, checked_sub, minus;
    /// `-`.
    subtract = Throw;
    /// `-'`.
    subtract_promoting = Promote;
    /// `unchecked-subtract`.
    subtract_wrapping = Wrap;
}

ring_operation! { multiply_any: *, checked_mul, times;
    /// `*`.
    multiply = Throw;
    /// `*'`.
    multiply_promoting = Promote;
    /// `unchecked-multiply`.
    multiply_wrapping = Wrap;
}

/// Defines operations on one number. No fixnum is near enough to the end of a long to overflow.
macro_rules! unary_operations {
    ($($(#[$doc:meta])* $name:ident = |$n:ident| $quick:expr, |$x:ident| $slow:expr;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        pub fn $name($x: &Value) -> Result<Value> {
            match $x.as_fixnum() {
                Some($n) => Ok(Value::from($quick)),
                None => $slow,
            }
        }
    )*};
}

unary_operations! {
    /// `inc`.
    increment = |n| n + 1, |x| add_any(x, &ONE, Overflow::Throw);
    /// `inc'`.
    increment_promoting = |n| n + 1, |x| add_any(x, &ONE, Overflow::Promote);
    /// `unchecked-inc`.
    increment_wrapping = |n| n + 1, |x| add_any(x, &ONE, Overflow::Wrap);
    /// `dec`.
    decrement = |n| n - 1, |x| subtract_any(x, &ONE, Overflow::Throw);
    /// `dec'`.
    decrement_promoting = |n| n - 1, |x| subtract_any(x, &ONE, Overflow::Promote);
    /// `unchecked-dec`.
    decrement_wrapping = |n| n - 1, |x| subtract_any(x, &ONE, Overflow::Wrap);
    /// `-` of one number.
    negate = |n| -n, |x| negate_any(x, Overflow::Throw);
    /// `-'` of one number.
    negate_promoting = |n| -n, |x| negate_any(x, Overflow::Promote);
    /// `unchecked-negate`.
    negate_wrapping = |n| -n, |x| negate_any(x, Overflow::Wrap);
    /// `abs`. The least long is its own magnitude.
    abs = |n| n.abs(), |x| abs_any(x);
}

fn negate_any(x: &Value, overflow: Overflow) -> Result<Value> {
    Ok(match Number::expect(x)? {
        Number::Long(n) => overflow.narrow(-i128::from(n))?,
        Number::Big(n) => (-n).into(),
        Number::Ratio(ratio) => (-ratio).into(),
        Number::Decimal(x) => x.negated().round(MathContext::current()?)?.into(),
        Number::Double(x) => (-x).into(),
    })
}

fn abs_any(x: &Value) -> Result<Value> {
    match Number::expect(x)? {
        Number::Double(x) => Ok(x.abs().into()),
        _ if is_negative(x)? => negate_any(x, Overflow::Wrap),
        _ => multiply_any(x, &ONE, Overflow::Wrap),
    }
}

/// The operands of a division, unless the divisor is zero.
fn division<'a>(x: &'a Value, y: &'a Value) -> Result<Operands<'a>> {
    if is_zero(y)? { Err(divide_by_zero()) } else { Operands::of(x, y) }
}

/// `/` of two objects, where any zero divisor throws. Only primitive doubles divide to infinity.
#[inline(always)]
pub fn divide(x: &Value, y: &Value) -> Result<Value> {
    match flonums(x, y) {
        Some((x, y)) if y != 0.0 => Ok((x / y).into()),
        _ => divide_any(x, y),
    }
}

#[inline(never)]
fn divide_any(x: &Value, y: &Value) -> Result<Value> {
    if let Some(nan) = super::comparison::either_nan(x, y) {
        return Ok(nan.clone());
    }
    Ok(match division(x, y)? {
        // The JVM hands the least long, which it cannot negate, to big integers.
        Operands::Longs(x, y) if x == i64::MIN || y == i64::MIN => {
            BigRational::new(x.into(), y.into()).into()
        }
        Operands::Longs(x, y) if x % y == 0 => (x / y).into(),
        Operands::Longs(x, y) => super::fraction::of_longs(x, y).into(),
        Operands::Bigs(x, y) => BigRational::new(x.into_owned(), y.into_owned()).into(),
        Operands::Ratios(x, y) => super::fraction::times(&x, &y.recip()).into(),
        Operands::Decimals(x, y) => x.divide(&y, MathContext::current()?)?.into(),
        Operands::Doubles(x, y) => (x / y).into(),
    })
}

/// `quot`.
#[inline(always)]
pub fn quotient(x: &Value, y: &Value) -> Result<Value> {
    match fixnums(x, y) {
        Some((x, y)) if y != 0 => Ok(x.wrapping_div(y).into()),
        _ => quotient_any(x, y),
    }
}

#[inline(never)]
fn quotient_any(x: &Value, y: &Value) -> Result<Value> {
    if let Some((x, y @ 1..)) = big_and_fixnum(x, y) {
        return Ok((x / y).into());
    }
    Ok(match division(x, y)? {
        Operands::Longs(x, y) => x.wrapping_div(y).into(),
        Operands::Bigs(x, y) => (&*x / &*y).into(),
        Operands::Ratios(x, y) => (&*x / &*y).to_integer().into(),
        Operands::Decimals(x, y) => x.quotient(&y, MathContext::current()?)?.into(),
        Operands::Doubles(x, y) => whole_quotient(x, y)?.into(),
    })
}

fn whole_quotient(x: f64, y: f64) -> Result<f64> {
    let whole = super::coerce::finite(x / y)?.trunc();
    Ok(if whole.is_zero() { 0.0 } else { whole })
}

/// `rem`.
#[inline(always)]
pub fn remainder(x: &Value, y: &Value) -> Result<Value> {
    match fixnums(x, y) {
        Some((x, y)) if y != 0 => Ok(x.wrapping_rem(y).into()),
        _ => remainder_any(x, y),
    }
}

#[inline(never)]
fn remainder_any(x: &Value, y: &Value) -> Result<Value> {
    if let Some((x, y @ 1..)) = big_and_fixnum(x, y) {
        return Ok((x % y).into());
    }
    Ok(match division(x, y)? {
        Operands::Longs(x, y) => x.wrapping_rem(y).into(),
        Operands::Bigs(x, y) => (&*x % &*y).into(),
        Operands::Ratios(x, y) => (&*x % &*y).into(),
        Operands::Decimals(x, y) => x.minus(&x.quotient(&y, MathContext::current()?)?.times(&y)?)?.into(),
        Operands::Doubles(x, y) => (x - whole_quotient(x, y)? * y).into(),
    })
}

/// `mod`: the remainder that has the divisor's sign.
#[inline(always)]
pub fn modulus(x: &Value, y: &Value) -> Result<Value> {
    let rest = remainder(x, y)?;
    if is_zero(&rest)? || is_positive(x)? == is_positive(y)? { Ok(rest) } else { add(&rest, y) }
}
