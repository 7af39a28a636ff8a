//! The seq abstraction.
//!
//! `next` and `rest` take their seq by value. A loop that owns its seq therefore frees each cell as
//! it passes, or moves one [`Walk`] along without allocating.

mod annotated;
mod chunk;
mod cons;
mod indexed;
mod iter;
mod iterator;
mod lazy;
mod quick;
mod range;
mod repeating;
mod walk;

pub(crate) use annotated::annotate;
pub(crate) use chunk::items_of_run;
pub use chunk::{CHUNK_SIZE, ChunkBuffer, ChunkedCons, Slab, chunk_cons};
pub use cons::{Cons, cons};
pub(crate) use indexed::{ArrayCursor, StringCursor};
pub use indexed::{ArraySeq, StringSeq, at_hand, from_arguments};
pub use iter::Iter;
pub use iterator::{from_iterator, iterator, no_such_element};
pub(crate) use lazy::State as LazyState;
pub use lazy::{LazySeq, is_before_stage, is_stage, lazy, thunk_of};
pub use quick::{chunk_first, chunk_rest, first, next, of, rest};
pub use range::{LongRange, range};
pub use repeating::{cycle, iterate, repeat};
pub use walk::{Cursor, Walk};

use crate::list::List;
use crate::user::{Instance, Method};
use crate::{Object, Result, Str, Thrown, Value, classes, poll, string, throw};

/// `count`, letting go of each cell of a seq as it passes.
#[inline]
pub fn count(coll: Value) -> Result<usize> {
    match at_hand(&coll) {
        Some(items) => Ok(items.len()),
        None if coll.is_seq() => count_by_walking(coll),
        None => coll.count(),
    }
}

pub(crate) fn count_by_walking(mut coll: Value) -> Result<usize> {
    let mut passed = 0;
    loop {
        poll()?;
        let Some(seq) = of(coll)?.non_nil() else { return Ok(passed) };
        if seq.is_counted() {
            return Ok(passed + seq.count()?);
        }
        coll = if seq.is_chunked_seq() {
            passed += seq.chunk_first()?.count()?;
            seq.chunk_rest()?
        } else {
            passed += 1;
            next(seq)?
        };
    }
}

/// `nth` with a default, letting go of each cell of a seq as it passes.
#[inline(always)]
pub fn nth_or(coll: Value, index: i64, default: &Value) -> Result<Value> {
    // Patterns mostly take apart lists and arguments, or find that there are none.
    let found = match (coll.downcast::<List>(), at_hand(&coll)) {
        (Some(list), _) => List::nth(list, index)?,
        (_, Some(items)) => items.get(index as usize).cloned(),
        _ if coll.is_nil() => None,
        _ => return nth_of_any(coll, index, default),
    };
    Ok(found.unwrap_or_else(|| default.clone()))
}

fn nth_of_any(coll: Value, index: i64, default: &Value) -> Result<Value> {
    if coll.is_a::<Instance>() && coll.is_instance(&classes::INDEXED) {
        return Method::NthOr.call([coll, index.into(), default.clone()]);
    }
    let found = if is_walked(&coll) { nth_by_walking(coll, index) } else { coll.nth(index) };
    Ok(found?.unwrap_or_else(|| default.clone()))
}

/// As [`nth_or`], without a default.
#[inline]
pub fn nth_or_throw(coll: Value, index: i64) -> Result<Value> {
    if coll.is_a::<Instance>() && coll.is_instance(&classes::INDEXED) {
        Method::Nth.call([coll, index.into()])
    } else if is_walked(&coll) {
        nth_by_walking(coll, index)?.ok_or_else(out_of_bounds)
    } else {
        coll.nth(index)?.map_or_else(|| missing_item(&coll, index), Ok)
    }
}

#[inline]
fn is_walked(coll: &Value) -> bool {
    let class = coll.class();
    class.extends(&classes::I_SEQ) && !class.extends(&classes::COUNTED)
}

#[cold]
fn missing_item(coll: &Value, index: i64) -> Result<Value> {
    match coll.downcast::<Str>() {
        Some(text) => Err(string::index_error(index, text.len_utf16())),
        None if coll.is_nil() => Ok(Value::NIL),
        None if coll.as_array().is_some() => Err(throw!(ARRAY_INDEX_OUT_OF_BOUNDS_EXCEPTION)),
        None => Err(out_of_bounds()),
    }
}

pub(crate) fn nth_by_walking(coll: Value, index: i64) -> Result<Option<Value>> {
    let mut seq = coll.seq()?;
    for _ in 0..index {
        poll()?;
        seq = seq.next()?;
        if seq.is_nil() {
            break;
        }
    }
    if index < 0 || seq.is_nil() { Ok(None) } else { seq.first().map(Some) }
}

#[cold]
pub(crate) fn out_of_bounds() -> Thrown {
    throw!(INDEX_OUT_OF_BOUNDS_EXCEPTION)
}
