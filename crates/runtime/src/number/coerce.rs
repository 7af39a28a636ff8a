//! Casts between the classes of number: the checked ones throw where the unchecked ones cut.

use std::fmt::Display;

use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive};

use super::{Decimal, Number};
use crate::{Result, Thrown, Value, throw};

#[cold]
fn out_of_range(class: &str, value: impl Display) -> Thrown {
    throw!(ILLEGAL_ARGUMENT_EXCEPTION, "Value out of range for {class}: {value}")
}

/// Refuses a double that no exact number stands for.
pub(super) fn finite(x: f64) -> Result<f64> {
    if x.is_finite() { Ok(x) } else { Err(throw!(NUMBER_FORMAT_EXCEPTION, "Infinite or NaN")) }
}

/// Refuses a double outside `least..=greatest`. NaN passes.
fn within(x: f64, least: f64, greatest: f64, class: &str) -> Result<f64> {
    if x < least || x > greatest { Err(out_of_range(class, Value::from(x))) } else { Ok(x) }
}

/// `long`, and what a `^long` parameter makes of a value.
#[inline(always)]
pub fn to_long(value: &Value) -> Result<i64> {
    value.as_small_integer().map_or_else(|| any_to_long(value), Ok)
}

#[inline(never)]
fn any_to_long(value: &Value) -> Result<i64> {
    if let Some(n) = value.as_long().or_else(|| value.as_char().map(i64::from)) {
        return Ok(n);
    }
    let number = Number::expect(value)?;
    match number {
        Number::Long(n) => Ok(n),
        Number::Big(_) | Number::Ratio(_) => {
            let whole = number.to_big()?;
            whole.to_i64().ok_or_else(|| out_of_range("long", whole))
        }
        Number::Decimal(_) | Number::Double(_) => {
            within(number.to_double(), i64::MIN as f64, i64::MAX as f64, "long")?;
            unchecked_long(value)
        }
    }
}

/// The value as a long, after checking that a double lies in the range of a narrower class.
fn to_long_within(
    value: &Value,
    least: impl Into<f64>,
    greatest: impl Into<f64>,
    class: &str,
) -> Result<i64> {
    match Number::of(value) {
        Some(Number::Double(x)) => Ok(within(x, least.into(), greatest.into(), class)? as i64),
        _ => to_long(value),
    }
}

/// `int`, and what a Java `int` parameter makes of a value.
#[inline(always)]
pub fn to_int(value: &Value) -> Result<i32> {
    value.as_small_integer().and_then(|n| n.try_into().ok()).map_or_else(|| any_to_int(value), Ok)
}

#[inline(never)]
fn any_to_int(value: &Value) -> Result<i32> {
    to_long(value)?.try_into().map_err(|_| throw!(ARITHMETIC_EXCEPTION, "integer overflow"))
}

/// `int` of a double that the JVM would hold as a primitive, which it refuses in other words.
pub fn double_to_int(value: &Value) -> Result<i32> {
    to_long_within(value, i32::MIN, i32::MAX, "int").map(|n| n as i32)
}

macro_rules! narrow_casts {
    ($($name:ident = $type:ty, $class:literal;)*) => {$(
        #[doc = concat!("`", $class, "`.")]
        #[inline]
        pub fn $name(value: &Value) -> Result<$type> {
            let n = to_long_within(value, <$type>::MIN, <$type>::MAX, $class)?;
            n.try_into().map_err(|_| out_of_range($class, value))
        }
    )*};
}

narrow_casts! {
    to_short = i16, "short";
    to_byte = i8, "byte";
    to_char = u16, "char";
}

/// `double`, and what a `^double` parameter makes of a value.
#[inline(always)]
pub fn to_double(value: &Value) -> Result<f64> {
    match (value.as_flonum(), value.as_fixnum()) {
        (Some(x), _) => Ok(x),
        (_, Some(n)) => Ok(n as f64),
        _ => any_to_double(value),
    }
}

#[inline(never)]
fn any_to_double(value: &Value) -> Result<f64> {
    Number::expect(value).map(Number::to_double)
}

/// `float`.
pub fn to_float(value: &Value) -> Result<f32> {
    match value.view() {
        crate::value::View::Float(x) => Ok(x),
        _ => Ok(within(to_double(value)?, f32::MIN.into(), f32::MAX.into(), "float")? as f32),
    }
}

/// Java's `longValue`: an integer keeps its low bits, and a double stops at the ends of the range.
#[inline]
pub fn unchecked_long(value: &Value) -> Result<i64> {
    Ok(match Number::expect(value)? {
        Number::Long(n) => n,
        Number::Double(x) => x as i64,
        exact => {
            let whole = exact.to_big()?;
            let low = whole.iter_u64_digits().next().unwrap_or(0) as i64;
            if whole.is_negative() { low.wrapping_neg() } else { low }
        }
    })
}

/// Java's `intValue`.
#[inline]
pub fn unchecked_int(value: &Value) -> Result<i32> {
    match Number::expect(value)? {
        number @ (Number::Double(_) | Number::Ratio(_)) => Ok(number.to_double() as i32),
        _ => Ok(unchecked_long(value)? as i32),
    }
}

/// The text to parse, if `value` is no number.
fn digits_for<'a>(value: &'a Value, class: &crate::Class) -> Result<&'a str> {
    value.as_str().ok_or_else(|| match value.is_nil() {
        true => value.cast_error(class),
        false => throw!(ILLEGAL_ARGUMENT_EXCEPTION, "No matching ctor found for class {}", class.name()),
    })
}

/// The integer of `bigint` and `biginteger`, from a number or a string.
pub fn to_big_integer(value: &Value) -> Result<BigInt> {
    match Number::of(value) {
        Some(number) => Ok(number.to_big()?.into_owned()),
        None => super::text::parse_big(digits_for(value, &crate::classes::BIG_INTEGER)?, 10),
    }
}

/// `bigdec`, from a number or a string.
pub fn to_decimal(value: &Value) -> Result<Decimal> {
    match Number::of(value) {
        Some(number) => Ok(number.to_decimal()?.into_owned()),
        None => Decimal::parse(digits_for(value, &crate::classes::BIG_DECIMAL)?),
    }
}

/// `rationalize`.
pub fn rationalize(value: &Value) -> Result<Value> {
    match (!value.is_nil()).then(|| Number::expect(value)).transpose()? {
        Some(inexact @ (Number::Double(_) | Number::Decimal(_))) => {
            Ok(inexact.to_ratio()?.into_owned().into())
        }
        _ => Ok(value.clone()),
    }
}
