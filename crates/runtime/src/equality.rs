//! Equality and hashing, with the commonest keys answered before the type table is asked.

use crate::{Keyword, Result, Symbol, Value, murmur};

/// Clojure's `=`.
#[inline(always)]
pub fn equiv(a: &Value, b: &Value) -> Result<bool> {
    if a.is(b) {
        return Ok(a.as_flonum().is_none_or(|x| !x.is_nan()));
    }
    if a.bits() & b.bits() & 1 == 1 || a.is_a::<Keyword>() || a.is_nil() || a.as_char().is_some() {
        return Ok(false);
    }
    if let (Some(m), Some(n)) = (a.as_small_integer(), b.as_small_integer()) {
        return Ok(m == n);
    }
    if let Some(symbol) = a.downcast::<Symbol>() {
        return Ok(b.downcast::<Symbol>().is_some_and(|other| symbol.is_spelt_as(other)));
    }
    if let Some(text) = a.as_str() {
        return Ok(b.as_str() == Some(text));
    }
    a.equiv(b)
}

/// Clojure's `hash`.
#[inline(always)]
pub fn hash(value: &Value) -> Result<i32> {
    if let Some(n) = value.as_fixnum() {
        return Ok(murmur::hash_long(n));
    }
    if let Some(keyword) = value.downcast::<Keyword>() {
        return Ok(keyword.hash());
    }
    if let Some(symbol) = value.downcast::<Symbol>() {
        return Ok(symbol.hash());
    }
    value.as_char().map_or_else(|| value.hasheq(), |unit| Ok(unit.into()))
}

/// Java's `equals`, which identical values always pass.
pub fn equals(a: &Value, b: &Value) -> Result<bool> {
    Ok(a.is(b) || a.equals(b)?)
}

/// `hash-ordered-coll`, from the hash of each item.
#[inline]
pub fn hash_ordered(hashes: impl Iterator<Item = Result<i32>>) -> Result<i32> {
    let (hash, count) = sum_of_powers(hashes, 1, 31)?;
    Ok(murmur::mix_collection(hash, count))
}

/// `hash-unordered-coll`, from the hash of each item.
#[inline]
pub fn hash_unordered(hashes: impl Iterator<Item = Result<i32>>) -> Result<i32> {
    let (hash, count) = sum_of_powers(hashes, 0, 1)?;
    Ok(murmur::mix_collection(hash, count))
}

/// The `hashCode` of a `java.util.List`, from that of each item.
pub fn hash_code_ordered(hashes: impl Iterator<Item = Result<i32>>) -> Result<i32> {
    Ok(sum_of_powers(hashes, 1, 31)?.0)
}

/// The `hashCode` of a `java.util.Set` or `Map`, from that of each item.
pub fn hash_code_unordered(hashes: impl Iterator<Item = Result<i32>>) -> Result<i32> {
    Ok(sum_of_powers(hashes, 0, 1)?.0)
}

/// The polynomial in `base` whose coefficients are `seed` and then `hashes`, and how many those were.
#[inline(always)]
fn sum_of_powers(hashes: impl Iterator<Item = Result<i32>>, seed: i32, base: i32) -> Result<(i32, i32)> {
    crate::poll()?;
    let (mut sum, mut count) = (seed, 0i32);
    for hash in hashes {
        (sum, count) = (sum.wrapping_mul(base).wrapping_add(hash?), count.wrapping_add(1));
    }
    Ok((sum, count))
}

impl Value {
    /// A hash of the object's address, as `System/identityHashCode` gives.
    pub fn identity_hash(&self) -> i32 {
        murmur::hash_long(self.bits() as i64) & i32::MAX
    }
}
