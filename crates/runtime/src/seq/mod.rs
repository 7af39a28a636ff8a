//! The seq abstraction.
//!
//! `next` and `rest` take their seq by value. A loop that owns its seq therefore frees each cell as
//! it passes, or moves one [`Walk`] along without allocating.

mod annotated;
mod chunk;
mod cons;
mod indexed;
mod iter;
mod lazy;
mod range;
mod repeating;
mod walk;

pub(crate) use annotated::annotate;
pub use chunk::{CHUNK_SIZE, ChunkBuffer, ChunkedCons, Slab, chunk_cons};
pub use cons::{Cons, cons};
pub(crate) use indexed::StringCursor;
pub use indexed::{ArraySeq, from_arguments};
pub use iter::Iter;
pub use lazy::{LazySeq, lazy};
pub use range::range;
pub use repeating::{cycle, iterate, repeat};
pub use walk::{Cursor, Walk};

use crate::{Result, Str, Thrown, Value, poll, string, throw};

/// `count`, letting go of each cell of a seq as it passes.
#[inline]
pub fn count(coll: Value) -> Result<usize> {
    if coll.is_seq() { count_by_walking(coll) } else { coll.count() }
}

pub(crate) fn count_by_walking(mut coll: Value) -> Result<usize> {
    let mut passed = 0;
    loop {
        poll()?;
        let Some(seq) = coll.seq()?.non_nil() else { return Ok(passed) };
        if seq.is_counted() {
            return Ok(passed + seq.count()?);
        }
        coll = if seq.is_chunked_seq() {
            passed += seq.chunk_first()?.count()?;
            seq.chunk_rest()?
        } else {
            passed += 1;
            seq.next()?
        };
    }
}

/// `nth` with `None` for an index out of range, letting go of each cell of a seq as it passes.
#[inline]
pub fn nth(coll: Value, index: i64) -> Result<Option<Value>> {
    let class = coll.class();
    if class.extends(&crate::classes::I_SEQ) && !class.extends(&crate::classes::COUNTED) {
        nth_by_walking(coll, index)
    } else {
        coll.nth(index)
    }
}

/// `nth` without a default.
#[inline]
pub fn nth_or_throw(coll: Value, index: i64) -> Result<Value> {
    if let Some(text) = coll.downcast::<Str>() {
        return coll.nth(index)?.ok_or_else(|| string::index_error(index, text.len_utf16()));
    }
    if coll.is_nil() { Ok(coll) } else { nth(coll, index)?.ok_or_else(out_of_bounds) }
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
