//! Order and equality across the tower.

use std::cmp::Ordering;

use num_bigint::BigInt;

use super::arithmetic::{fixnums, flonums};
use super::tower::Operands;
use super::{Number, fraction};
use crate::{Result, Value};

/// How two numbers are ordered; `None` if either is NaN.
#[inline(always)]
fn order(x: &Value, y: &Value) -> Result<Option<Ordering>> {
    if let (Some(x), Some(y)) = (x.as_small_integer(), y.as_small_integer()) {
        return Ok(Some(x.cmp(&y)));
    }
    if let Some((x, y)) = flonums(x, y) {
        return Ok(x.partial_cmp(&y));
    }
    order_any(x, y)
}

#[inline(never)]
fn order_any(x: &Value, y: &Value) -> Result<Option<Ordering>> {
    if let (Some(x), Some(y)) = (fraction::as_longs(x), fraction::as_longs(y)) {
        return Ok(Some((x.0 * y.1).cmp(&(y.0 * x.1))));
    }
    Ok(Some(match Operands::of(x, y)? {
        Operands::Longs(x, y) => x.cmp(&y),
        Operands::Bigs(x, y) => x.cmp(&y),
        Operands::Ratios(x, y) => (x.numer() * y.denom()).cmp(&(y.numer() * x.denom())),
        Operands::Decimals(x, y) => x.compare(&y)?,
        Operands::Doubles(x, y) => return Ok(x.partial_cmp(&y)),
    }))
}

/// How a number is ordered against zero.
#[inline(always)]
fn sign(x: &Value) -> Result<Option<Ordering>> {
    x.as_small_integer().map_or_else(|| sign_any(x), |n| Ok(Some(n.cmp(&0))))
}

#[inline(never)]
fn sign_any(x: &Value) -> Result<Option<Ordering>> {
    Ok(match Number::expect(x)? {
        Number::Long(n) => n.partial_cmp(&0),
        Number::Big(n) => n.partial_cmp(&BigInt::ZERO),
        Number::Ratio(ratio) => ratio.numer().partial_cmp(&BigInt::ZERO),
        Number::Decimal(x) => x.unscaled().partial_cmp(&BigInt::ZERO),
        Number::Double(x) => x.partial_cmp(&0.0),
    })
}

macro_rules! predicates {
    ($($(#[$doc:meta])* $name:ident($($operand:ident),+) = $ordering:ident $test:ident;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        pub fn $name($($operand: &Value),+) -> Result<bool> {
            Ok($ordering($($operand),+)?.is_some_and(Ordering::$test))
        }
    )*};
}

predicates! {
    /// `<`.
    less(x, y) = order is_lt;
    /// `<=`.
    less_or_equal(x, y) = order is_le;
    /// `>`.
    greater(x, y) = order is_gt;
    /// `>=`.
    greater_or_equal(x, y) = order is_ge;
    /// `==`.
    equal(x, y) = order is_eq;
    /// `zero?`.
    is_zero(x) = sign is_eq;
    /// `pos?`.
    is_positive(x) = sign is_gt;
    /// `neg?`.
    is_negative(x) = sign is_lt;
}

/// `compare` of two numbers, for which NaN ties with everything.
#[inline(always)]
pub fn compare(x: &Value, y: &Value) -> Result<Ordering> {
    Ok(order(x, y)?.unwrap_or(Ordering::Equal))
}

/// `=` of a number with anything. Integers, ratios, decimals and floats equal only their own sort.
pub(super) fn equiv(x: &Value, y: &Value) -> Result<bool> {
    match (Number::of(x), Number::of(y)) {
        (Some(Number::Long(x)), Some(Number::Long(y))) => Ok(x == y),
        (Some(Number::Double(x)), Some(Number::Double(y))) => Ok(x == y),
        (Some(Number::Ratio(x)), Some(Number::Ratio(y))) => {
            Ok(x.numer() == y.numer() && x.denom() == y.denom())
        }
        (Some(Number::Long(_) | Number::Big(_)), Some(Number::Long(_) | Number::Big(_)))
        | (Some(Number::Decimal(_)), Some(Number::Decimal(_))) => equal(x, y),
        _ => Ok(false),
    }
}

/// The first of the two that is NaN.
pub(super) fn either_nan<'a>(x: &'a Value, y: &'a Value) -> Option<&'a Value> {
    [x, y].into_iter().find(|value| matches!(Number::of(value), Some(Number::Double(x)) if x.is_nan()))
}

/// `max`.
#[inline(always)]
pub fn max(x: &Value, y: &Value) -> Result<Value> {
    fixnums(x, y).map_or_else(|| extreme(x, y, Ordering::Greater), |(x, y)| Ok(x.max(y).into()))
}

/// `min`.
#[inline(always)]
pub fn min(x: &Value, y: &Value) -> Result<Value> {
    fixnums(x, y).map_or_else(|| extreme(x, y, Ordering::Less), |(x, y)| Ok(x.min(y).into()))
}

/// NaN beats everything, two doubles tell their zeros apart, and any other tie goes to `y`.
#[inline(never)]
fn extreme(x: &Value, y: &Value, wanted: Ordering) -> Result<Value> {
    if let Some(nan) = either_nan(x, y) {
        return Ok(nan.clone());
    }
    let ordering = flonums(x, y).map_or_else(|| compare(x, y), |(x, y)| Ok(x.total_cmp(&y)))?;
    Ok(if ordering == wanted { x } else { y }.clone())
}
