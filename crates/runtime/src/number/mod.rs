//! Numbers and the other scalars.

use std::fmt::Write;

use crate::value::View;
use crate::{Result, Text, Value, classes, murmur};

/// `=` of an immediate or a boxed long or double with anything.
pub fn scalar_equiv(this: &Value, other: &Value) -> Result<bool> {
    Ok(this.view() == other.view())
}

/// Java's `equals` of the same.
pub fn scalar_equals(this: &Value, other: &Value) -> Result<bool> {
    Ok(this.view() == other.view())
}

/// `hash` of the same.
pub fn scalar_hasheq(this: &Value) -> i32 {
    this.as_long().map_or_else(|| scalar_hash_code(this), murmur::hash_long)
}

/// Java's `hashCode` of the same.
pub fn scalar_hash_code(this: &Value) -> i32 {
    match this.view() {
        View::Nil | View::Object => 0,
        View::Bool(true) => 1231,
        View::Bool(false) => 1237,
        View::Long(n) => (n ^ (n as u64 >> 32) as i64) as i32,
        View::Double(x) => (x.to_bits() ^ (x.to_bits() >> 32)) as i32,
        View::Char(unit) => unit.into(),
        View::Int(n) => n,
        View::Short(n) => n.into(),
        View::Byte(n) => n.into(),
        View::Float(x) => x.to_bits() as i32,
    }
}

/// `compare` of the same with anything.
pub fn scalar_compare(this: &Value, other: &Value) -> Result<i32> {
    Ok(to_long(this)?.cmp(&to_long(other)?) as i32)
}

/// Appends Java's `toString` of the same; `nil` gives "null".
pub fn write_scalar(this: &Value, out: &mut Text) {
    let _ = match this.view() {
        View::Long(n) => write!(out, "{n}"),
        other => write!(out, "{other:?}"),
    };
}

/// What a `^long` parameter makes of a value.
#[inline]
pub fn to_long(value: &Value) -> Result<i64> {
    value.as_long().ok_or_else(|| value.cast_error(&classes::NUMBER))
}

/// What a `^double` parameter makes of a value.
#[inline]
pub fn to_double(value: &Value) -> Result<f64> {
    value.as_double().map_or_else(|| Ok(to_long(value)? as f64), Ok)
}
