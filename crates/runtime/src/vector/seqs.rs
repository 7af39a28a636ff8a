//! Seqs over vectors.

use super::{Tuple, Vector, WIDTH};
use crate::seq::{self, Cursor, Slab, Walk};
use crate::{Class, Ref, Result, Trace, Value, classes, heap_type, reduce};

/// The chunked seq of a small vector, from `index` on.
#[inline]
pub(super) fn of_tuple(tuple: Ref<Tuple>, index: usize) -> Value {
    if index < tuple.items().len() {
        ChunkedCursor { run: tuple.into(), index, vector: None, start: 0 }.into_seq()
    } else {
        Value::NIL
    }
}

/// The chunked seq of a large vector.
pub(super) fn of_vector(vector: Ref<Vector>) -> Value {
    ChunkedCursor { run: vector.leaf(0).to_value(), index: 0, vector: Some(vector), start: 0 }.into_seq()
}

/// The unchunked seq of any vector of `count` items.
pub(super) fn forwards(count: usize, vector: Value) -> Value {
    if count == 0 { Value::NIL } else { IndexCursor { vector, index: 0, step: 1, count }.into_seq() }
}

/// `rseq` of any vector of `count` items.
pub(super) fn backwards(count: usize, vector: Value) -> Value {
    let index = count as i64 - 1;
    if count == 0 { Value::NIL } else { IndexCursor { vector, index, step: -1, count }.into_seq() }
}

/// A position in a [`Tuple`] or a [`Vector`].
#[derive(Clone, Trace)]
#[repr(C)]
pub struct ChunkedCursor {
    /// The tuple, or a leaf of the vector.
    pub(crate) run: Value,
    /// Always within the run.
    pub(crate) index: usize,
    vector: Option<Ref<Vector>>,
    /// Where the run starts in the vector.
    start: usize,
}

/// The seq of a [`Tuple`] or a [`Vector`].
pub type VectorSeq = Walk<ChunkedCursor>;

impl ChunkedCursor {
    /// The items from here to the end of the run.
    #[inline(always)]
    fn rest_of_run(&self) -> &[Value] {
        seq::items_of_run(&self.run).get(self.index..).unwrap_or_default()
    }

    #[inline(never)]
    fn move_to(&mut self, place: usize) -> bool {
        let Some(vector) = self.vector.as_ref().filter(|vector| place < vector.count) else { return false };
        (self.run, self.index, self.start) =
            (vector.leaf(place).to_value(), place % WIDTH, place - place % WIDTH);
        true
    }
}

impl Cursor for ChunkedCursor {
    const CLASS: Option<&'static Class> = Some(&classes::PERSISTENT_VECTOR_CHUNKED_SEQ);

    #[inline]
    fn current(&self) -> Result<Value> {
        Ok(self.rest_of_run().first().cloned().into())
    }

    #[inline]
    fn advance(&mut self) -> Result<bool> {
        self.skip(1)
    }

    #[inline]
    fn skip(&mut self, count: usize) -> Result<bool> {
        if count < self.rest_of_run().len() {
            self.index += count;
            return Ok(true);
        }
        Ok(self.vector.is_some() && self.move_to((self.start + self.index).saturating_add(count)))
    }

    fn remaining(&self) -> Option<usize> {
        Some(
            self.vector
                .as_ref()
                .map_or(self.rest_of_run().len(), |vector| vector.count - self.start - self.index),
        )
    }

    #[inline]
    fn ahead(&self, offset: usize) -> Option<Value> {
        let further = || self.vector.as_ref()?.items_from(self.start + self.index + offset).next();
        self.rest_of_run().get(offset).or_else(further).cloned()
    }

    #[inline]
    fn chunk(&self) -> Result<Option<Ref<Slab>>> {
        Ok(Some(match self.run.downcast::<Slab>() {
            Some(leaf) => Slab::suffix(leaf, self.index),
            None => Slab::of(self.rest_of_run().iter().cloned()),
        }))
    }

    #[inline]
    fn skip_chunk(&mut self) -> Result<bool> {
        Ok(self.vector.is_some() && self.move_to(self.start + WIDTH))
    }

    fn reduce(self, f: &Value, init: Value) -> Result<Value> {
        match &self.vector {
            Some(vector) => reduce::items(vector.items_from(self.start + self.index).cloned(), f, init),
            None => reduce::items(self.rest_of_run().iter().cloned(), f, init),
        }
    }
}

#[derive(Clone, Trace)]
struct IndexCursor {
    vector: Value,
    index: i64,
    step: i64,
    /// How many items are left.
    count: usize,
}

type IndexSeq = Walk<IndexCursor>;
heap_type!(IndexSeq);

impl Cursor for IndexCursor {
    fn class(&self) -> &'static Class {
        if self.step > 0 { &classes::A_PERSISTENT_VECTOR_SEQ } else { &classes::A_PERSISTENT_VECTOR_R_SEQ }
    }

    fn current(&self) -> Result<Value> {
        self.vector.nth(self.index).map(Value::from)
    }

    fn advance(&mut self) -> Result<bool> {
        self.index += self.step;
        self.count -= 1;
        Ok(self.count > 0)
    }

    fn remaining(&self) -> Option<usize> {
        Some(self.count)
    }
}
