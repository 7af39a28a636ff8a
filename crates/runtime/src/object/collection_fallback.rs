//! What the collection operations do for `nil`, for strings, and for a type that does not override them.

use crate::seq::{self, StringCursor};
use crate::{Ref, Result, Str, Thrown, Value, classes, list, map, number, reduce, throw};

/// Gives `nil` for `nil`, and throws for anything else, which should have been a `class`.
fn nil_or_cast_error(this: &Value, class: &crate::Class) -> Result<Value> {
    if this.is_nil() { Ok(Value::NIL) } else { Err(this.cast_error(class)) }
}

#[cold]
fn unsupported(operation: &str, this: &Value) -> Thrown {
    let class = this.class().simple_name();
    throw!(UNSUPPORTED_OPERATION_EXCEPTION, "{operation} not supported on this type: {class}")
}

#[cold]
fn has_no_keys(operation: &str, this: &Value) -> Thrown {
    throw!(ILLEGAL_ARGUMENT_EXCEPTION, "{operation} not supported on type: {}", this.class_name())
}

fn char_at(string: &Ref<Str>, index: i64) -> Option<Value> {
    string.unit_at(usize::try_from(index).ok()?).map(Value::char)
}

pub(crate) fn seq(this: Value) -> Result<Value> {
    match this.try_cast::<Str>() {
        Ok(string) => Ok(StringCursor::start(string)),
        Err(this) if this.is_nil() => Ok(this),
        Err(this) => seq_by_protocol(this),
    }
}

/// The seq of a value whose type a program has made seqable, through `clj-jit.protocols/ISeqable`.
#[cold]
fn seq_by_protocol(this: Value) -> Result<Value> {
    let Some(method) = crate::prelude::seq_method(&this)?.non_nil() else {
        let class = this.class_name();
        return Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "Don't know how to create ISeq from: {class}"));
    };
    crate::poll()?;
    method.call([this])?.seq()
}

pub(crate) fn first(this: &Value) -> Result<Value> {
    this.clone().seq()?.non_nil().map_or(Ok(Value::NIL), |seq| seq.first())
}

pub(crate) fn next(this: Value) -> Result<Value> {
    this.seq()?.non_nil().map_or(Ok(Value::NIL), Value::next)
}

pub(crate) fn rest(this: Value) -> Result<Value> {
    if this.is_seq() {
        return this.next().map(list::or_empty);
    }
    this.seq()?.non_nil().map_or(Ok(list::empty()), Value::rest)
}

pub(crate) fn nth_next(this: Value, mut count: usize) -> Result<Value> {
    let start = this.bits();
    let mut seq = this.seq()?;
    while count > 0 && !seq.is_nil() {
        crate::poll()?;
        // A seq further on may be able to jump, though this one is not.
        if seq.is_instance(&classes::I_DROP) && seq.bits() != start {
            return seq.nth_next(count);
        }
        let is_far = count >= seq::CHUNK_SIZE && seq.is_chunked_seq();
        let chunk_size = if is_far { seq.chunk_first()?.count()? } else { 0 };
        (seq, count) = if (1..=count).contains(&chunk_size) {
            (seq.chunk_rest()?.seq()?, count - chunk_size)
        } else {
            (seq.next()?, count - 1)
        };
    }
    Ok(seq)
}

pub(crate) fn rseq(this: Value) -> Result<Value> {
    Err(this.cast_error(&classes::REVERSIBLE))
}

pub(crate) fn chunk_first(this: &Value) -> Result<Value> {
    Err(this.cast_error(&classes::I_CHUNKED_SEQ))
}

pub(crate) fn chunk_rest(this: Value) -> Result<Value> {
    Err(this.cast_error(&classes::I_CHUNKED_SEQ))
}

pub(crate) fn reduce(this: Value, f: &Value, init: Value) -> Result<Value> {
    match this.downcast::<Str>() {
        Some(string) => reduce::items(string.units().map(Value::char), f, init),
        None => reduce::fold(this.into_items(), init, |acc, item| f.call([acc, item?])),
    }
}

pub(crate) fn reduce_kv(this: Value, f: &Value, init: Value) -> Result<Value> {
    reduce::fold(this.entries(), init, |acc, entry| entry.and_then(|(key, value)| f.call([acc, key, value])))
}

pub(crate) fn count(this: &Value) -> Result<usize> {
    match this.downcast::<Str>() {
        Some(string) => Ok(string.len_utf16()),
        None if this.is_nil() => Ok(0),
        None if this.is_collection() => seq::count_by_walking(this.clone()),
        None => Err(unsupported("count", this)),
    }
}

pub(crate) fn nth(this: &Value, index: i64) -> Result<Option<Value>> {
    match this.downcast::<Str>() {
        Some(string) => Ok(char_at(string, index)),
        None if this.is_nil() => Ok(None),
        None if this.is_sequential() || this.is_instance(&classes::LIST) => {
            seq::nth_by_walking(this.clone(), index)
        }
        None => Err(unsupported("nth", this)),
    }
}

pub(crate) fn get(this: &Value, key: &Value) -> Result<Option<Value>> {
    match this.downcast::<Str>() {
        Some(string) if number::is_number(key) => Ok(char_at(string, number::unchecked_int(key)?.into())),
        _ => Ok(None),
    }
}

pub(crate) fn contains(this: &Value, key: &Value) -> Result<bool> {
    let has_keys = this.is_nil()
        || [&classes::ASSOCIATIVE, &classes::I_PERSISTENT_SET].iter().any(|class| this.is_instance(class))
        || (this.is_a::<Str>() || this.as_array().is_some()) && number::is_number(key);
    if has_keys { Ok(this.get(key)?.is_some()) } else { Err(has_no_keys("contains?", this)) }
}

pub(crate) fn find(this: &Value, key: &Value) -> Result<Value> {
    if !this.is_nil() && !this.is_instance(&classes::ASSOCIATIVE) && !this.is_instance(&classes::MAP) {
        return Err(has_no_keys("find", this));
    }
    Ok(this.get(key)?.map(|value| map::entry(key.clone(), value)).into())
}

pub(crate) fn peek(this: &Value) -> Result<Value> {
    nil_or_cast_error(this, &classes::I_PERSISTENT_STACK)
}

pub(crate) fn empty(this: &Value) -> Result<Value> {
    Ok(this.is_seq().then(list::empty).into())
}

pub(crate) fn conj(this: Value, item: Value) -> Result<Value> {
    if this.is_nil() || this.is_seq() {
        return seq::cons(item, this);
    }
    Err(this.cast_error(&classes::I_PERSISTENT_COLLECTION))
}

pub(crate) fn assoc(this: Value, key: Value, value: Value) -> Result<Value> {
    nil_or_cast_error(&this, &classes::ASSOCIATIVE)?;
    map::from_distinct(&mut [key, value])
}

pub(crate) fn dissoc(this: Value, _: &Value) -> Result<Value> {
    nil_or_cast_error(&this, &classes::I_PERSISTENT_MAP)
}

pub(crate) fn disj(this: Value, _: &Value) -> Result<Value> {
    nil_or_cast_error(&this, &classes::I_PERSISTENT_SET)
}

pub(crate) fn pop(this: Value) -> Result<Value> {
    nil_or_cast_error(&this, &classes::I_PERSISTENT_STACK)
}

pub(crate) fn has_next(this: &Value) -> Result<bool> {
    Err(this.cast_error(&classes::ITERATOR))
}

pub(crate) fn take_next(this: &Value) -> Result<Value> {
    Err(this.cast_error(&classes::ITERATOR))
}
