//! The five kinds of number, and the contagion that brings two of them to one kind.

use std::borrow::Cow;

use num_bigint::BigInt;
use num_traits::ToPrimitive;

use super::{BigInteger, BigRational, Decimal, MathContext, Ratio, fraction};
use crate::concurrent::Counter;
use crate::value::View;
use crate::{Result, Value, classes};

/// A number as arithmetic sees it: narrow integers are longs, and floats are doubles.
#[derive(Clone, Copy)]
pub enum Number<'a> {
    /// A `Long`, `Integer`, `Short` or `Byte`.
    Long(i64),
    /// A `BigInt` or `BigInteger`.
    Big(&'a BigInt),
    /// A `Ratio`.
    Ratio(&'a BigRational),
    /// A `BigDecimal`.
    Decimal(&'a Decimal),
    /// A `Double` or `Float`.
    Double(f64),
}

/// Two numbers of the wider of their kinds.
pub(super) enum Operands<'a> {
    Longs(i64, i64),
    Bigs(Cow<'a, BigInt>, Cow<'a, BigInt>),
    Ratios(Cow<'a, BigRational>, Cow<'a, BigRational>),
    Decimals(Cow<'a, Decimal>, Cow<'a, Decimal>),
    Doubles(f64, f64),
}

impl<'a> Number<'a> {
    /// The number that `value` is, if it is one.
    #[inline]
    pub fn of(value: &'a Value) -> Option<Number<'a>> {
        Some(match value.view() {
            View::Long(n) => Number::Long(n),
            View::Int(n) => Number::Long(n.into()),
            View::Short(n) => Number::Long(n.into()),
            View::Byte(n) => Number::Long(n.into()),
            View::Double(x) => Number::Double(x),
            View::Float(x) => Number::Double(x.into()),
            View::Nil | View::Bool(_) | View::Char(_) => return None,
            View::Object => {
                if let Some(integer) = value.downcast::<BigInteger>() {
                    Number::Big(integer.value())
                } else if let Some(ratio) = value.downcast::<Ratio>() {
                    Number::Ratio(ratio.value())
                } else if let Some(counter) = value.downcast::<Counter>() {
                    Number::Long(Counter::get(counter))
                } else {
                    Number::Decimal(value.downcast::<Decimal>()?)
                }
            }
        })
    }

    /// The same, or the error of a cast to `Number`.
    #[inline]
    pub fn expect(value: &'a Value) -> Result<Number<'a>> {
        Number::of(value).ok_or_else(|| value.cast_error(&classes::NUMBER))
    }

    /// Java's `doubleValue`.
    pub fn to_double(self) -> f64 {
        match self {
            Number::Long(n) => n as f64,
            Number::Big(n) => n.to_f64().unwrap_or(f64::NAN),
            // Clojure rounds a ratio to 16 digits on the way, which cannot throw.
            Number::Ratio(ratio) => fraction::sixteen_digits(ratio)
                .map_or_else(|| Decimal::from_ratio(ratio, MathContext::DECIMAL64), Ok)
                .map_or(f64::NAN, |x| x.to_double()),
            Number::Decimal(x) => x.to_double(),
            Number::Double(x) => x,
        }
    }

    /// The whole part.
    pub fn to_big(self) -> Result<Cow<'a, BigInt>> {
        Ok(match self {
            Number::Long(n) => Cow::Owned(n.into()),
            Number::Big(n) => Cow::Borrowed(n),
            Number::Ratio(ratio) => Cow::Owned(ratio.to_integer()),
            Number::Decimal(_) | Number::Double(_) => Cow::Owned(self.to_decimal()?.whole_part()?),
        })
    }

    /// The same quantity as a fraction. A double counts as the decimal that it prints as.
    pub(super) fn to_ratio(self) -> Result<Cow<'a, BigRational>> {
        Ok(match self {
            Number::Long(_) | Number::Big(_) => Cow::Owned(self.to_big()?.into_owned().into()),
            Number::Ratio(ratio) => Cow::Borrowed(ratio),
            Number::Decimal(_) | Number::Double(_) => Cow::Owned(self.to_decimal()?.to_ratio()?),
        })
    }

    /// The same quantity as a decimal. A ratio is divided under `*math-context*`.
    pub fn to_decimal(self) -> Result<Cow<'a, Decimal>> {
        Ok(match self {
            Number::Long(_) | Number::Big(_) => Cow::Owned(Decimal::new(self.to_big()?.into_owned(), 0)),
            Number::Ratio(ratio) => Cow::Owned(Decimal::from_ratio(ratio, MathContext::current()?)?),
            Number::Decimal(x) => Cow::Borrowed(x),
            Number::Double(x) => Cow::Owned(Decimal::from_double(x)?),
        })
    }
}

impl<'a> Operands<'a> {
    #[inline]
    pub(super) fn of(x: &'a Value, y: &'a Value) -> Result<Operands<'a>> {
        if let (Some(x), Some(y)) = (x.downcast::<Decimal>(), y.downcast::<Decimal>()) {
            return Ok(Operands::Decimals(Cow::Borrowed(x), Cow::Borrowed(y)));
        }
        // The JVM trips over a `nil` before it casts either.
        Operands::widen(Number::expect(if y.is_nil() { y } else { x })?, Number::expect(y)?)
    }

    #[inline]
    pub(super) fn widen(x: Number<'a>, y: Number<'a>) -> Result<Operands<'a>> {
        Ok(match (x, y) {
            (Number::Long(x), Number::Long(y)) => Operands::Longs(x, y),
            (Number::Double(_), _) | (_, Number::Double(_)) => {
                Operands::Doubles(x.to_double(), y.to_double())
            }
            (Number::Decimal(_), _) | (_, Number::Decimal(_)) => {
                Operands::Decimals(x.to_decimal()?, y.to_decimal()?)
            }
            (Number::Ratio(_), _) | (_, Number::Ratio(_)) => Operands::Ratios(x.to_ratio()?, y.to_ratio()?),
            (Number::Big(_), _) | (_, Number::Big(_)) => Operands::Bigs(x.to_big()?, y.to_big()?),
        })
    }
}

/// Whether arithmetic takes `value`.
#[inline]
pub fn is_number(value: &Value) -> bool {
    Number::of(value).is_some()
}

/// `integer?`.
#[inline]
pub fn is_integer(value: &Value) -> bool {
    matches!(Number::of(value), Some(Number::Long(_) | Number::Big(_))) && !value.is_a::<Counter>()
}

/// `float?`.
#[inline]
pub fn is_float(value: &Value) -> bool {
    matches!(Number::of(value), Some(Number::Double(_)))
}

/// The integer, if `value` is a `Long`, `Integer`, `Short` or `Byte`.
#[inline(always)]
pub fn as_fixed_integer(value: &Value) -> Option<i64> {
    value.as_small_integer().or_else(|| match Number::of(value)? {
        Number::Long(n) if !value.is_a::<Counter>() => Some(n),
        _ => None,
    })
}

/// The integer, if `value` is one of any class that fits a long.
#[inline(always)]
pub fn as_integer(value: &Value) -> Option<i64> {
    value.as_small_integer().or_else(|| match Number::of(value)? {
        Number::Long(n) => Some(n),
        Number::Big(n) => n.to_i64(),
        _ => None,
    })
}
