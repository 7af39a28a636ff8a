//! Seqs as Java iterators, and iterators as seqs.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::{CHUNK_SIZE, Slab, chunk_cons, lazy};
use crate::vector::{Tuple, Vector};
use crate::{
    Class, Guarded, Object, Ref, Result, Thrown, Trace, Unique, Value, classes, function, heap_type, throw,
};

/// An iterator over a seqable value.
#[derive(Trace)]
struct SeqIterator {
    /// The items not yet given, which are realised only when asked about.
    rest: Guarded<Value>,
}

heap_type!(SeqIterator);

/// One over a vector. It stores no value, so it is nothing to the cycle collector.
#[derive(Trace)]
struct VectorIterator {
    vector: Value,
    count: usize,
    index: AtomicU64,
}

heap_type!(VectorIterator);

/// A `java.util.Iterator` over the items of a seqable value.
pub fn iterator(coll: Value) -> Value {
    let of_tuple = coll.downcast::<Tuple>().map(|tuple| tuple.items().len());
    if let Some(count) = of_tuple.or_else(|| Some(coll.downcast::<Vector>()?.count)) {
        return Ref::new(VectorIterator { vector: coll, count, index: AtomicU64::new(0) }).into();
    }
    Ref::new(SeqIterator { rest: Guarded::new(coll) }).into()
}

/// Throws for asking an exhausted iterator or an empty collection for an item.
#[cold]
pub fn no_such_element() -> Thrown {
    throw!(NO_SUCH_ELEMENT_EXCEPTION)
}

impl Object for SeqIterator {
    const CLASS: Option<&'static Class> = Some(&classes::SEQ_ITERATOR);

    fn has_next(this: &Ref<Self>) -> Result<bool> {
        let seq = this.rest.get().seq()?;
        let has_next = !seq.is_nil();
        this.rest.set(seq);
        Ok(has_next)
    }

    fn take_next(this: &Ref<Self>) -> Result<Value> {
        let seq = this.rest.get().seq()?.non_nil().ok_or_else(no_such_element)?;
        let item = seq.first()?;
        this.rest.set(seq.rest()?);
        Ok(item)
    }
}

impl Object for VectorIterator {
    const CLASS: Option<&'static Class> = Some(&classes::SEQ_ITERATOR);

    fn has_next(this: &Ref<Self>) -> Result<bool> {
        Ok(this.index.load(Relaxed) < this.count as u64)
    }

    fn take_next(this: &Ref<Self>) -> Result<Value> {
        let index = this.index.load(Relaxed);
        let item = this.vector.nth(index as i64)?.ok_or_else(no_such_element)?;
        this.index.store(index + 1, Relaxed);
        Ok(item)
    }
}

/// `iterator-seq`, which takes a chunk at a time from the iterator.
pub fn from_iterator(iterator: Value) -> Result<Value> {
    fn next_chunk(iterator: &Value, _: &mut [Value]) -> Result<Value> {
        let mut chunk = Unique::new(Slab, CHUNK_SIZE);
        while iterator.has_next()? && chunk.items().len() < CHUNK_SIZE {
            chunk.push(iterator.take_next()?);
        }
        chunk_cons(chunk.into(), from_iterator(iterator.clone())?)
    }
    Ok(iterator.has_next()?.then(|| lazy(function::from_fn(iterator, next_chunk))).into())
}
