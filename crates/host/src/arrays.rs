//! Parts of arrays and of collections, as many members take them.

use std::ops::Range;

use clj_runtime::{Result, Value, array, throw};

/// The `count` places from `start` in an array.
pub fn window(items: &Value, start: i32, count: i32) -> Result<Range<usize>> {
    let length = array::length(items)?;
    match (usize::try_from(start), usize::try_from(count)) {
        (Ok(start), Ok(count)) if start + count <= length => Ok(start..start + count),
        _ => Err(throw!(
            INDEX_OUT_OF_BOUNDS_EXCEPTION,
            "Range [{start}, {start} + {count}) out of bounds for length {length}"
        )),
    }
}

/// A copy of that part of an array.
pub fn slice(items: &Value, start: i32, count: i32) -> Result<Value> {
    window(items, start, count).and_then(|window| array::copy_of(items, window.start, count.into()))
}

/// All the items of something seqable.
pub fn items_of(coll: &Value) -> Result<Vec<Value>> {
    coll.iter().collect()
}
