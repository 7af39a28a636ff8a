//! Primitives that keep the prelude's transducers, partitions and updates from copying.

use std::collections::VecDeque;

use clj_runtime::seq::{CHUNK_SIZE, Slab};
use clj_runtime::{
    Class, Guarded, Object, Ref, Result, Trace, Unique, Value, Visitor, builtins, classes, heap_type, list,
    map, number, seq, vector,
};

builtins! { pub static TABLE in "clojure.core";
    /// Returns the seq of the items of coll after the first n, or nil.
    "nthnext" { fn(coll: Value, n: &Value) -> Result<Value> { coll.nth_next(steps(n)?) } }
}

builtins! { pub static INTERNAL in "clj-jit.rt";
    /// Returns an empty chunk with room for size items, or for as many as a chunk usually has.
    "new-chunk" { fn(size: i64) -> Value { Unique::new(Slab, (size as usize).min(CHUNK_SIZE)).into() } }

    /// Returns chunk with x added at its end.
    "add-to-chunk" {
        fn(chunk: Value, x: Value) -> Result<Ref<Slab>> {
            let mut chunk =
                chunk.try_cast::<Slab>().map_err(|other| other.cast_error(&classes::ARRAY_CHUNK))?;
            chunk.make_unique(1).push(x);
            Ok(chunk)
        }
    }

    /// Returns an empty mutable queue, whose length count gives.
    "buffer" { fn() -> Ref<Buffer> { Ref::new(Buffer { items: Guarded::default() }) } }

    /// Adds x to the end of buffer, and returns the new length.
    "buffer-add!" {
        fn(buffer: &Value, x: Value) -> Result<usize> {
            Ok(as_buffer(buffer)?.items.update(|Items(items)| {
                items.push_back(x);
                items.len()
            }))
        }
    }

    /// Takes all the items out of buffer, or the first limit of them, and returns them as a vector.
    "buffer-take!" {
        fn(buffer: &Value) -> Result<Value> { Ok(as_buffer(buffer)?.take(usize::MAX)) }
        fn(buffer: &Value, limit: i64) -> Result<Value> { Ok(as_buffer(buffer)?.take(limit as usize)) }
    }

    /// Returns the items of (take n coll), realised, as a counted seq in one piece.
    "take-now" {
        fn(n: &Value, coll: Value) -> Result<Value> {
            let mut items = coll.into_items().take(steps(n)?).collect::<Result<Vec<_>>>()?;
            Ok(list::or_empty(seq::from_arguments(&mut items)))
        }
    }

    /// Returns the map counts with one more under key.
    "tally" { fn(counts: Value, key: Value) -> Result<Value> { map::tally(counts, key) } }

    /// Returns coll, whose value under key is old, for a caller that is about to replace that value.
    /// If nothing can observe it, the value is nil meanwhile, so that old may be updated in place.
    "vacate" {
        fn(coll: Value, key: &Value, old: &Value) -> Result<Value> {
            let worthwhile = old.is_heap() && coll.is_unique() && is_plain(&coll) && old.is_collection();
            if worthwhile { coll.assoc(key.clone(), Value::NIL) } else { Ok(coll) }
        }
    }
}

/// How many times `n` can be counted down before it is no longer positive.
fn steps(n: &Value) -> Result<usize> {
    Ok(match n.as_long() {
        Some(n) => n.max(0) as usize,
        None => number::to_double(n)?.ceil() as usize,
    })
}

/// Whether `assoc` on `collection` is the runtime's own, and calls no comparator.
fn is_plain(collection: &Value) -> bool {
    [&classes::PERSISTENT_ARRAY_MAP, &classes::PERSISTENT_HASH_MAP, &classes::PERSISTENT_VECTOR]
        .contains(&collection.class())
}

#[derive(Default)]
struct Items(VecDeque<Value>);

impl Trace for Items {
    fn trace(&self, visitor: &mut Visitor) {
        self.0.iter().for_each(|item| visitor.value(item));
    }
}

/// The pending outputs of a transducer.
struct Buffer {
    items: Guarded<Items>,
}

heap_type!(Buffer);

fn as_buffer(value: &Value) -> Result<&Ref<Buffer>> {
    value.expect(&classes::OBJECT)
}

impl Buffer {
    fn take(&self, limit: usize) -> Value {
        self.items.update(|Items(items)| vector::from_iter(items.drain(..limit.min(items.len()))))
    }
}

impl Object for Buffer {
    fn class(_: &Ref<Self>) -> &'static Class {
        &classes::OBJECT
    }

    fn visit(&self, visitor: &mut Visitor) {
        visitor.all(&self.items);
    }

    fn count(this: &Ref<Self>) -> Result<usize> {
        Ok(this.items.read(|Items(items)| items.len()))
    }
}
