//! What each operation does for an immediate, and for an object whose type does not override it.

use std::fmt::Write;

pub(crate) use super::collection_fallback::*;
use crate::value::View;
use crate::{Class, Ref, Result, Str, Text, Value, classes, function, number};

pub(crate) fn class(this: &Value) -> &'static Class {
    match this.view() {
        View::Nil => &classes::NIL,
        View::Bool(_) => &classes::BOOLEAN,
        View::Long(_) => &classes::LONG,
        View::Double(_) => &classes::DOUBLE,
        View::Char(_) => &classes::CHARACTER,
        View::Int(_) => &classes::INTEGER,
        View::Short(_) => &classes::SHORT,
        View::Byte(_) => &classes::BYTE,
        View::Float(_) => &classes::FLOAT,
        View::Object => &classes::OBJECT,
    }
}

pub(crate) fn equiv(this: &Value, other: &Value) -> Result<bool> {
    if !this.is_heap() {
        return number::scalar_equiv(this, other);
    }
    // A Clojure collection has the last word on whether a host collection is equal to it.
    Ok(this.equals(other)? || other.is_collection() && !this.is_collection() && other.equiv(this)?)
}

pub(crate) fn equals(this: &Value, other: &Value) -> Result<bool> {
    if this.is_heap() { Ok(this.is(other)) } else { number::scalar_equals(this, other) }
}

pub(crate) fn hasheq(this: &Value) -> Result<i32> {
    if this.is_heap() { this.hash_code() } else { Ok(number::scalar_hasheq(this)) }
}

pub(crate) fn hash_code(this: &Value) -> Result<i32> {
    Ok(if this.is_heap() { this.identity_hash() } else { number::scalar_hash_code(this) })
}

pub(crate) fn compare_to(this: &Value, other: &Value) -> Result<i32> {
    if this.is_heap() {
        Err(this.cast_error(&classes::COMPARABLE))
    } else {
        number::scalar_compare(this, other)
    }
}

pub(crate) fn write_string(this: &Value, out: &mut Text) -> Result<()> {
    if this.is_heap() {
        let _ = write!(out, "{}@{:x}", this.class_name(), this.hash_code()?);
    } else {
        number::write_scalar(this, out);
    }
    Ok(())
}

pub(crate) fn to_text(this: &Value) -> Result<Ref<Str>> {
    let mut text = Text::with_capacity(32);
    this.write_string(&mut text).map(|()| Str::new(text.as_str()))
}

pub(crate) fn print(this: &Value, printer: &mut crate::print::Printer) -> Result<()> {
    printer.by_class(this)
}

pub(crate) fn meta(_: &Value) -> Result<Value> {
    Ok(Value::NIL)
}

pub(crate) fn with_meta(this: Value, _: Value) -> Result<Value> {
    Err(this.cast_error(&classes::I_OBJ))
}

pub(crate) fn invoke(this: &Value, _: &mut [Value]) -> Result<Value> {
    Err(this.cast_error(&classes::I_FN))
}

pub(crate) fn apply(this: &Value, args: Value) -> Result<Value> {
    function::apply_by_spreading(this, args)
}

pub(crate) fn dereference(this: &Value) -> Result<Value> {
    Err(this.cast_error(&classes::FUTURE))
}

pub(crate) fn is_realized(this: &Value) -> Result<bool> {
    Err(this.cast_error(&classes::I_PENDING))
}
