//! Integers of any size, and ratios of them, as objects.

use std::fmt::Write;

use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive};

use super::{BigRational, comparison, scalar};
use crate::{Class, Object, Ref, Result, Text, Trace, Value, classes, heap_type, murmur};

/// A `clojure.lang.BigInt`, which arithmetic gives, or a `java.math.BigInteger`.
#[derive(Trace)]
#[trace(plain)]
pub struct BigInteger {
    value: BigInt,
    is_java: bool,
}

/// A `clojure.lang.Ratio`: in lowest terms, with a denominator above one.
#[derive(Trace)]
#[trace(plain)]
pub struct Ratio(BigRational);

heap_type!(BigInteger);
heap_type!(Ratio);

impl BigInteger {
    /// A `java.math.BigInteger`. [`Value::from`] makes a `BigInt`.
    pub fn java(value: BigInt) -> Value {
        Ref::new(BigInteger { value, is_java: true }).into()
    }

    /// The integer.
    pub fn value(&self) -> &BigInt {
        &self.value
    }
}

impl Ratio {
    /// `numerator`.
    pub fn numerator(ratio: &Value) -> Result<Value> {
        Ok(BigInteger::java(ratio.expect::<Ratio>(&classes::RATIO)?.0.numer().clone()))
    }

    /// `denominator`.
    pub fn denominator(ratio: &Value) -> Result<Value> {
        Ok(BigInteger::java(ratio.expect::<Ratio>(&classes::RATIO)?.0.denom().clone()))
    }

    /// The fraction.
    pub fn value(&self) -> &BigRational {
        &self.0
    }
}

impl From<BigInt> for Value {
    fn from(value: BigInt) -> Value {
        Ref::new(BigInteger { value, is_java: false }).into()
    }
}

/// A whole fraction becomes a `BigInt`.
impl From<BigRational> for Value {
    fn from(fraction: BigRational) -> Value {
        if fraction.is_integer() { fraction.into_raw().0.into() } else { Ref::new(Ratio(fraction)).into() }
    }
}

/// `BigInteger.hashCode`.
pub(super) fn java_hash(n: &BigInt) -> i32 {
    let hash =
        n.iter_u32_digits().rev().fold(0i32, |hash, digit| hash.wrapping_mul(31).wrapping_add(digit as i32));
    if n.is_negative() { hash.wrapping_neg() } else { hash }
}

impl Object for BigInteger {
    fn class(this: &Ref<Self>) -> &'static Class {
        if this.is_java { &classes::BIG_INTEGER } else { &classes::BIG_INT }
    }

    fn equiv(this: &Ref<Self>, other: &Value) -> Result<bool> {
        comparison::equiv(this.as_value(), other)
    }

    fn equals(this: &Ref<Self>, other: &Value) -> Result<bool> {
        Ok(other
            .downcast::<Self>()
            .is_some_and(|other| this.is_java == other.is_java && this.value == other.value))
    }

    fn hasheq(this: &Ref<Self>) -> Result<i32> {
        Ok(this.value.to_i64().map_or_else(|| java_hash(&this.value), murmur::hash_long))
    }

    fn hash_code(this: &Ref<Self>) -> Result<i32> {
        Ok(this
            .value
            .to_i64()
            .filter(|_| !this.is_java)
            .map_or_else(|| java_hash(&this.value), scalar::fold_halves))
    }

    fn compare_to(this: &Ref<Self>, other: &Value) -> Result<i32> {
        scalar::scalar_compare(this.as_value(), other)
    }

    fn write_string(this: &Ref<Self>, out: &mut Text) -> Result<()> {
        let _ = write!(out, "{}", this.value);
        Ok(())
    }
}

impl Object for Ratio {
    const CLASS: Option<&'static Class> = Some(&classes::RATIO);

    fn equals(this: &Ref<Self>, other: &Value) -> Result<bool> {
        comparison::equiv(this.as_value(), other)
    }

    fn hash_code(this: &Ref<Self>) -> Result<i32> {
        Ok(java_hash(this.0.numer()) ^ java_hash(this.0.denom()))
    }

    fn compare_to(this: &Ref<Self>, other: &Value) -> Result<i32> {
        scalar::scalar_compare(this.as_value(), other)
    }

    fn write_string(this: &Ref<Self>, out: &mut Text) -> Result<()> {
        let _ = write!(out, "{}", this.0);
        Ok(())
    }
}
