//! The seq operations, with the commonest seqs answered before the type table is asked.

use super::{ArraySeq, ChunkedCons, Cons, LazySeq, LongRange, StringSeq};
use crate::list::List;
use crate::vector::{Tuple, VectorSeq};
use crate::{Object, Result, Value};

/// Calls a method of a value directly if it is of one of the types, and else through its table.
macro_rules! directly {
    (&$value:ident.$method:ident(): $($type:ty),+) => {{
        $(if let Some(this) = $value.downcast::<$type>() {
            return <$type>::$method(this);
        })+
        $value.$method()
    }};
    ($value:ident.$method:ident(): $($type:ty),+) => {{
        $(let $value = match $value.try_cast::<$type>() {
            Ok(this) => return <$type>::$method(this),
            Err(other) => other,
        };)+
        $value.$method()
    }};
}

/// `seq`.
#[inline(always)]
pub fn of(coll: Value) -> Result<Value> {
    coll.try_cast::<LazySeq>().map_or_else(of_realised, LazySeq::seq)
}

/// `seq` of what is not a lazy seq.
#[inline(always)]
pub(super) fn of_realised(coll: Value) -> Result<Value> {
    if coll.is_nil() {
        return Ok(coll);
    }
    directly!(coll.seq(): Cons, ChunkedCons)
}

/// `first`.
#[inline(always)]
pub fn first(coll: &Value) -> Result<Value> {
    directly!(&coll.first(): Tuple, LongRange, StringSeq)
}

/// `next`.
#[inline(always)]
pub fn next(coll: Value) -> Result<Value> {
    directly!(coll.next(): Cons, LongRange, StringSeq)
}

/// `rest`.
#[inline(always)]
pub fn rest(coll: Value) -> Result<Value> {
    directly!(coll.rest(): Cons, List, ArraySeq, StringSeq)
}

/// `chunk-first`.
#[inline(always)]
pub fn chunk_first(seq: &Value) -> Result<Value> {
    directly!(&seq.chunk_first(): ChunkedCons, VectorSeq)
}

/// `chunk-rest`.
#[inline(always)]
pub fn chunk_rest(seq: Value) -> Result<Value> {
    directly!(seq.chunk_rest(): ChunkedCons, VectorSeq)
}
