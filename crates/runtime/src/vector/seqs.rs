//! Seqs over vectors.

use super::{Tuple, Vector, WIDTH};
use crate::seq::{Cursor, Slab, Walk};
use crate::{Class, Ref, Result, Trace, Value, Visitor, classes, heap_type, reduce};

/// The chunked seq of a [`Tuple`] or [`Vector`] of `count` items.
#[inline]
pub(super) fn chunked(count: usize, vector: Value) -> Value {
    chunked_from(0, count, vector)
}

/// The same, from `index` on.
#[inline]
pub(super) fn chunked_from(index: usize, count: usize, vector: Value) -> Value {
    if index < count { ChunkedCursor { vector, index, count }.into_seq() } else { Value::NIL }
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

#[derive(Clone)]
struct ChunkedCursor {
    vector: Value,
    index: usize,
    count: usize,
}

type ChunkedSeq = Walk<ChunkedCursor>;
heap_type!(ChunkedSeq);

impl ChunkedCursor {
    /// The items from `index` to the end of its leaf.
    #[inline(always)]
    fn run_from(&self, index: usize) -> &[Value] {
        let leaf = match self.vector.downcast::<Vector>() {
            Some(vector) => vector.leaf(index).items(),
            None => self.vector.downcast::<Tuple>().map_or(&[][..], Ref::items),
        };
        &leaf[index % WIDTH..]
    }
}

impl Trace for ChunkedCursor {
    fn trace(&self, visitor: &mut Visitor) {
        visitor.value(&self.vector);
    }
}

impl Cursor for ChunkedCursor {
    const CLASS: Option<&'static Class> = Some(&classes::PERSISTENT_VECTOR_CHUNKED_SEQ);

    fn current(&self) -> Result<Value> {
        Ok(self.ahead(0).into())
    }

    fn advance(&mut self) -> Result<bool> {
        self.index += 1;
        Ok(self.index < self.count)
    }

    fn skip(&mut self, count: usize) -> Result<bool> {
        self.index = self.index.saturating_add(count);
        Ok(self.index < self.count)
    }

    fn remaining(&self) -> Option<usize> {
        Some(self.count - self.index)
    }

    #[inline(always)]
    fn ahead(&self, offset: usize) -> Option<Value> {
        self.run_from(self.index + offset).first().cloned()
    }

    fn chunk(&self) -> Result<Option<Ref<Slab>>> {
        Ok(Some(match self.vector.downcast::<Vector>() {
            Some(vector) => Slab::suffix(vector.leaf(self.index), self.index % WIDTH),
            None => Slab::of(self.run_from(self.index).iter().cloned()),
        }))
    }

    fn skip_chunk(&mut self) -> Result<bool> {
        self.index |= WIDTH - 1;
        self.advance()
    }

    fn reduce(self, f: &Value, init: Value) -> Result<Value> {
        match self.vector.downcast::<Vector>() {
            Some(vector) => reduce::items(vector.items_from(self.index).cloned(), f, init),
            None => reduce::items(self.run_from(self.index).iter().cloned(), f, init),
        }
    }
}

#[derive(Clone)]
struct IndexCursor {
    vector: Value,
    index: i64,
    step: i64,
    /// How many items are left.
    count: usize,
}

type IndexSeq = Walk<IndexCursor>;
heap_type!(IndexSeq);

impl Trace for IndexCursor {
    fn trace(&self, visitor: &mut Visitor) {
        visitor.value(&self.vector);
    }
}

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
