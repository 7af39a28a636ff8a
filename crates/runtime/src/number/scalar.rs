//! The object operations of the immediates, and of boxed longs and doubles.

use super::{comparison, text};
use crate::value::View;
use crate::{Result, Text, Value, classes, murmur};

/// `=` of a scalar with anything.
pub fn scalar_equiv(this: &Value, other: &Value) -> Result<bool> {
    match this.view() {
        View::Nil | View::Bool(_) | View::Char(_) => Ok(this.is(other)),
        _ => comparison::equiv(this, other),
    }
}

/// Java's `equals`: the same class and the same bits.
pub fn scalar_equals(this: &Value, other: &Value) -> Result<bool> {
    Ok(match (this.view(), other.view()) {
        (View::Double(x), View::Double(y)) => double_bits(x) == double_bits(y),
        (View::Float(x), View::Float(y)) => float_bits(x) == float_bits(y),
        (ours, theirs) => ours == theirs,
    })
}

/// The bits of a double, with every NaN alike.
fn double_bits(x: f64) -> i64 {
    if x.is_nan() { 0x7ff8 << 48 } else { x.to_bits() as i64 }
}

fn float_bits(x: f32) -> i32 {
    if x.is_nan() { 0x7fc0 << 16 } else { x.to_bits() as i32 }
}

/// `Long.hashCode`.
pub fn fold_halves(n: i64) -> i32 {
    (n ^ (n >> 32)) as i32
}

/// `hash`, which is the same for numbers that are `=` and of one width.
pub fn scalar_hasheq(this: &Value) -> i32 {
    match super::Number::of(this) {
        Some(super::Number::Long(n)) => murmur::hash_long(n),
        Some(super::Number::Double(0.0)) => 0,
        _ => scalar_hash_code(this),
    }
}

/// Java's `hashCode`.
pub fn scalar_hash_code(this: &Value) -> i32 {
    match this.view() {
        View::Nil | View::Object => 0,
        View::Bool(true) => 1231,
        View::Bool(false) => 1237,
        View::Long(n) => fold_halves(n),
        View::Double(x) => fold_halves(double_bits(x)),
        View::Char(unit) => unit.into(),
        View::Int(n) => n,
        View::Short(n) => n.into(),
        View::Byte(n) => n.into(),
        View::Float(x) => float_bits(x),
    }
}

/// `compare` of a scalar or any number with anything.
pub fn scalar_compare(this: &Value, other: &Value) -> Result<i32> {
    match (this.view(), other.view()) {
        (View::Nil, _) => Err(this.cast_error(&classes::COMPARABLE)),
        (View::Bool(ours), View::Bool(theirs)) => Ok(ours.cmp(&theirs) as i32),
        (View::Char(ours), View::Char(theirs)) => Ok(i32::from(ours) - i32::from(theirs)),
        (View::Bool(_) | View::Char(_), _) => Err(other.cast_error(this.class())),
        _ => Ok(comparison::compare(this, other)? as i32),
    }
}

/// Appends Java's `toString`; `nil` gives "null".
pub fn write_scalar(this: &Value, out: &mut Text) {
    match this.view() {
        View::Nil | View::Object => out.push_str("null"),
        View::Bool(flag) => out.push_str(if flag { "true" } else { "false" }),
        View::Char(unit) => out.push_unit(unit),
        View::Long(n) => text::write_long(n, out),
        View::Int(n) => text::write_long(n.into(), out),
        View::Short(n) => text::write_long(n.into(), out),
        View::Byte(n) => text::write_long(n.into(), out),
        View::Double(x) => text::write_double(x, out),
        View::Float(x) => text::write_float(x, out),
    }
}
