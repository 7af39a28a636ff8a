//! Chunks: runs of items that a seq realises together.

use crate::collection::shared_methods;
use crate::hashes::{Hashes, edit_method};
use crate::vector::Tuple;
use crate::{Class, Guarded, Object, Ref, Result, Trace, Unique, Value, classes, list, reduce, throw};

/// The most items in a chunk of a vector or range.
pub const CHUNK_SIZE: usize = 32;

/// A plain run of values in one allocation. It is both a chunk and a node of a vector's trie, so a
/// vector hands out its leaves as chunks.
#[derive(Clone, Trace)]
pub struct Slab;

impl Slab {
    /// A slab of `items`.
    #[inline]
    pub fn of(items: impl ExactSizeIterator<Item = Value>) -> Ref<Slab> {
        Unique::with_items(Slab, items).into_ref()
    }

    /// The items of `slab` from `start` on.
    #[inline]
    pub(crate) fn suffix(slab: &Ref<Slab>, start: usize) -> Ref<Slab> {
        if start == 0 { slab.clone() } else { Slab::of(slab.items()[start..].iter().cloned()) }
    }
}

impl Object for Slab {
    const CLASS: Option<&'static Class> = Some(&classes::ARRAY_CHUNK);

    fn reduce(this: Ref<Self>, f: &Value, init: Value) -> Result<Value> {
        reduce::items(this.items().iter().cloned(), f, init)
    }

    fn count(this: &Ref<Self>) -> Result<usize> {
        Ok(this.items().len())
    }

    fn nth(this: &Ref<Self>, index: i64) -> Result<Option<Value>> {
        Ok(this.items().get(index as usize).cloned())
    }
}

/// The items of a slab or a small vector.
#[inline(always)]
pub(crate) fn items_of_run(run: &Value) -> &[Value] {
    run.downcast::<Slab>()
        .map(Ref::items)
        .or_else(|| run.downcast::<Tuple>().map(Ref::items))
        .unwrap_or_default()
}

/// A chunk being filled.
#[derive(Trace)]
#[repr(C)]
pub struct ChunkBuffer {
    /// `None` once the chunk is taken.
    pub(crate) slab: Guarded<Option<Ref<Slab>>>,
    pub(crate) capacity: usize,
}

impl ChunkBuffer {
    /// `chunk-buffer`.
    #[inline]
    pub fn new(capacity: i64) -> Result<Ref<ChunkBuffer>> {
        let capacity =
            usize::try_from(capacity).map_err(|_| throw!(NEGATIVE_ARRAY_SIZE_EXCEPTION, "{capacity}"))?;
        let slab = Unique::new(Slab, capacity.min(CHUNK_SIZE)).into_ref();
        Ok(Ref::new(ChunkBuffer { slab: Guarded::new(Some(slab)), capacity }))
    }

    /// `chunk-append`.
    #[inline]
    pub fn append(&self, item: Value) -> Result<()> {
        let capacity = self.capacity;
        let appended = self.slab.update(|slab| {
            let slab = slab.as_mut()?;
            Some((slab.items().len() < capacity).then(|| slab.make_unique(1).push(item)))
        });
        appended.ok_or_else(already_taken)?.ok_or_else(|| {
            throw!(
                ARRAY_INDEX_OUT_OF_BOUNDS_EXCEPTION,
                "Index {capacity} out of bounds for length {capacity}"
            )
        })
    }

    /// `chunk`.
    #[inline]
    pub fn take_chunk(&self) -> Result<Ref<Slab>> {
        self.slab.replace(None).ok_or_else(already_taken)
    }
}

#[cold]
fn already_taken() -> crate::Thrown {
    throw!(NULL_POINTER_EXCEPTION, "The buffer's chunk was already taken")
}

impl Object for ChunkBuffer {
    const CLASS: Option<&'static Class> = Some(&classes::CHUNK_BUFFER);

    fn count(this: &Ref<Self>) -> Result<usize> {
        Ok(this.slab.read(|slab| slab.as_ref().map_or(0, |slab| slab.items().len())))
    }
}

/// The end of a chunk in front of a seq.
#[derive(Clone, Trace)]
#[repr(C)]
pub struct ChunkedCons {
    pub(crate) hashes: Hashes,
    pub(crate) chunk: Ref<Slab>,
    /// Always within the chunk.
    pub(crate) index: usize,
    /// A seq, perhaps lazy or empty, or `nil`.
    pub(crate) more: Value,
}

/// The items of a chunk that a program has defined.
#[cold]
fn copy_of_chunk(chunk: Value) -> Result<Ref<Slab>> {
    let chunk = chunk.checked_instance(&classes::COUNTED)?;
    let items = (0..chunk.count()? as i64).map(|index| super::nth_or_throw(chunk.clone(), index));
    Ok(Slab::of(items.collect::<Result<Vec<_>>>()?.into_iter()))
}

/// `chunk-cons`.
#[inline]
pub fn chunk_cons(chunk: Value, more: Value) -> Result<Value> {
    let chunk = chunk.try_cast::<Slab>().or_else(copy_of_chunk)?;
    if chunk.items().is_empty() {
        return Ok(more);
    }
    if !more.is_nil() && !more.is_seq() {
        return Err(more.cast_error(&classes::I_SEQ));
    }
    Ok(Ref::new(ChunkedCons { hashes: Hashes::unknown(), chunk, index: 0, more }).into())
}

impl ChunkedCons {
    edit_method!();

    fn is_at_last_item(&self) -> bool {
        self.index + 1 == self.chunk.items().len()
    }

    fn step_within_chunk(mut this: Ref<Self>) -> Value {
        Self::edit(&mut this).index += 1;
        this.into()
    }

    #[inline(always)]
    fn into_more(this: Ref<Self>) -> Value {
        match this.try_unique() {
            Ok(cell) => cell.into_inner().more,
            Err(cell) => cell.more.clone(),
        }
    }
}

impl Object for ChunkedCons {
    shared_methods!(nonempty_seq, sequence_hashes, meta_by_wrapping);

    const CLASS: Option<&'static Class> = Some(&classes::CHUNKED_CONS);

    fn first(this: &Ref<Self>) -> Result<Value> {
        Ok(this.chunk.items()[this.index].clone())
    }

    fn next(this: Ref<Self>) -> Result<Value> {
        if this.is_at_last_item() {
            super::of(Self::into_more(this))
        } else {
            Ok(Self::step_within_chunk(this))
        }
    }

    fn rest(this: Ref<Self>) -> Result<Value> {
        if this.is_at_last_item() { Self::chunk_rest(this) } else { Ok(Self::step_within_chunk(this)) }
    }

    #[inline]
    fn chunk_first(this: &Ref<Self>) -> Result<Value> {
        Ok(Slab::suffix(&this.chunk, this.index).into())
    }

    #[inline]
    fn chunk_rest(this: Ref<Self>) -> Result<Value> {
        Ok(list::or_empty(Self::into_more(this)))
    }
}
