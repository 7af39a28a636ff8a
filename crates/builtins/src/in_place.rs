//! Primitives that keep the prelude's transducers, partitions and updates from copying.

use clj_runtime::builtins;
use clj_runtime::heap::Bulk;
use clj_runtime::seq::{CHUNK_SIZE, Slab};
use clj_runtime::user::Instance;
use clj_runtime::{
    Class, Guarded, Object, Ref, Result, Trace, Unique, Value, classes, heap_type, list, seq, vector,
};

use crate::seqs::steps;

#[builtins]
impl clj_jit::rt {
    /// Returns an empty chunk with room for size items, or for as many as a chunk usually has.
    fn new_chunk(size: i64) -> Value {
        Unique::new(Slab, (size as usize).min(CHUNK_SIZE)).into()
    }

    /// Returns chunk with x added at its end.
    #[compiler(intrinsic = AddToChunk)]
    fn add_to_chunk(chunk: Value, x: Value) -> Result<Ref<Slab>> {
        let mut chunk = chunk.try_cast::<Slab>().map_err(|other| other.cast_error(&classes::ARRAY_CHUNK))?;
        chunk.make_unique(1).push(x);
        Ok(chunk)
    }

    /// Returns an empty mutable queue, whose length count gives.
    fn buffer() -> Ref<Buffer> {
        Ref::new(Buffer { items: Guarded::default() })
    }

    /// Adds x to the end of buffer, and returns the new length.
    #[name("buffer-add!")]
    fn buffer_add(buffer: &Value, x: Value) -> Result<usize> {
        Ok(as_buffer(buffer)?.items.update(|items| {
            items.push(x);
            items.len()
        }))
    }

    /// Takes all the items out of buffer, or the first limit of them, and returns them as a vector.
    #[name("buffer-take!")]
    fn buffer_take(buffer: &Value) -> Result<Value> {
        Ok(as_buffer(buffer)?.take(usize::MAX))
    }

    #[overload]
    fn buffer_take_limit(buffer: &Value, limit: i64) -> Result<Value> {
        Ok(as_buffer(buffer)?.take(limit as usize))
    }

    /// Returns the items of (take n coll), realised, as a counted seq in one piece.
    fn take_now(n: &Value, coll: Value) -> Result<Value> {
        let mut items = coll.into_items().take(steps(n)?).collect::<Result<Vec<_>>>()?;
        Ok(list::or_empty(seq::from_arguments(&mut items)))
    }

    /// Returns true if coll is of a user type that defines its transient, which may beat its conj.
    fn is_has_own_transient(coll: &Value) -> bool {
        coll.is_a::<Instance>() && coll.is_instance(&classes::I_EDITABLE_COLLECTION)
    }

    /// Returns coll, whose value under key is old, for a caller that is about to replace that value.
    /// If nothing can observe it, the value is nil meanwhile, so that old may be updated in place.
    #[compiler(intrinsic = Vacate)]
    fn vacate(coll: Value, key: &Value, old: &Value) -> Result<Value> {
        let worthwhile = old.is_heap() && coll.is_unique() && is_plain(&coll) && old.is_collection();
        if worthwhile { coll.assoc(key.clone(), Value::NIL) } else { Ok(coll) }
    }
}

/// Whether `assoc` on `collection` is the runtime's own, and calls no comparator.
fn is_plain(collection: &Value) -> bool {
    [&classes::PERSISTENT_ARRAY_MAP, &classes::PERSISTENT_HASH_MAP, &classes::PERSISTENT_VECTOR]
        .contains(&collection.class())
}

/// The pending outputs of a transducer.
#[derive(Trace)]
struct Buffer {
    items: Guarded<Bulk<Value>>,
}

heap_type!(Buffer);

fn as_buffer(value: &Value) -> Result<&Ref<Buffer>> {
    value.expect(&classes::OBJECT)
}

impl Buffer {
    fn take(&self, limit: usize) -> Value {
        self.items.update(|items| vector::from_iter(items.take_first(limit)))
    }
}

impl Object for Buffer {
    const CLASS: Option<&'static Class> = Some(&classes::OBJECT);

    fn count(this: &Ref<Self>) -> Result<usize> {
        Ok(this.items.read(|items| items.len()))
    }
}
