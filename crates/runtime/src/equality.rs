//! Equality and hashing, with the commonest keys answered before the type table is asked.

use crate::{Keyword, Result, Value, murmur};

/// Clojure's `=`.
#[inline(always)]
pub fn equiv(a: &Value, b: &Value) -> Result<bool> {
    if a.is(b) {
        return Ok(a.as_flonum().is_none_or(|x| !x.is_nan()));
    }
    if a.bits() & b.bits() & 1 == 1 || a.is_a::<Keyword>() {
        return Ok(false);
    }
    a.equiv(b)
}

/// Clojure's `hash`.
#[inline(always)]
pub fn hash(value: &Value) -> Result<i32> {
    if let Some(n) = value.as_fixnum() {
        return Ok(murmur::hash_long(n));
    }
    value.downcast::<Keyword>().map_or_else(|| value.hasheq(), |keyword| Ok(keyword.hash()))
}

impl Value {
    /// A hash of the object's address, as `System/identityHashCode` gives.
    pub fn identity_hash(&self) -> i32 {
        murmur::hash_long(self.bits() as i64) & i32::MAX
    }
}
