//! Seqs as Java iterators, and iterators as seqs.

use super::{CHUNK_SIZE, Slab, chunk_cons, lazy};
use crate::{
    Class, Guarded, Object, Ref, Result, Thrown, Unique, Value, Visitor, classes, function, heap_type, throw,
};

/// An iterator over a seqable value.
struct SeqIterator {
    /// The items not yet given, which are realised only when asked about.
    rest: Guarded<Value>,
}

heap_type!(SeqIterator);

/// A `java.util.Iterator` over the items of a seqable value.
pub fn iterator(coll: Value) -> Value {
    Ref::new(SeqIterator { rest: Guarded::new(coll) }).into()
}

/// Throws for asking an exhausted iterator or an empty collection for an item.
#[cold]
pub fn no_such_element() -> Thrown {
    throw!(NO_SUCH_ELEMENT_EXCEPTION)
}

impl Object for SeqIterator {
    const CLASS: Option<&'static Class> = Some(&classes::SEQ_ITERATOR);

    fn visit(&self, visitor: &mut Visitor) {
        visitor.all(&self.rest);
    }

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
