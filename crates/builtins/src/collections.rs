//! Reading and updating collections, and telling their sorts apart.

use clj_runtime::{Rest, Result, Value, builtins, classes, map, number, seq, throw, vector};

#[inline(always)]
fn index_of(index: &Value) -> Result<i64> {
    number::to_int(index).map(i64::from)
}

builtins! { pub static TABLE in "clojure.core";
    /// Returns how many items coll has. Strings count their UTF-16 units, and nil has none.
    "count" { fn(coll: Value) -> Result<usize> { seq::count(coll) } }

    /// Returns the item at index, counting from zero. If there is none, returns not-found, or throws
    /// without one. It takes constant time on vectors and strings, and walks any other sequence.
    "nth" {
        fn(coll: Value, index: &Value) -> Result<Value> { seq::nth_or_throw(coll, index_of(index)?) }
        fn(coll: Value, index: &Value, not_found: &Value) -> Result<Value> {
            seq::nth_or(coll, index_of(index)?, not_found)
        }
    }

    /// Returns what map holds under key, or else not-found or nil. The keys of a vector or string
    /// are its indices, and those of a set its members.
    "get" {
        fn(map: &Value, key: &Value) -> Result<Option<Value>> { map.get(key) }
        fn(map: &Value, key: &Value, not_found: &Value) -> Result<Value> {
            map.get_or(key, not_found)
        }
    }

    /// Returns whether coll has key. For a vector or string that asks about an index, not an item.
    "contains?" { fn(coll: &Value, key: &Value) -> Result<bool> { coll.contains(key) } }

    /// Returns the entry that map has for key, or nil.
    "find" { fn(map: &Value, key: &Value) -> Result<Value> { map.find(key) } }

    /// Returns coll with the items added where that is cheapest: at the end of a vector or queue,
    /// and at the front of a list or seq. A map takes pairs and other maps; nil acts as a list.
    "conj" {
        fn() -> Value { vector::empty() }
        fn(coll: Value) -> Value { coll }
        fn(coll: Value, x: Value) -> Result<Value> { coll.conj(x) }
        fn(coll: Value, x: Value, y: Value) -> Result<Value> { coll.conj(x)?.conj(y) }
        fn(coll: Value, x: Value, y: Value, xs: Rest) -> Result<Value> {
            xs.into_iter().try_fold(coll.conj(x)?.conj(y)?, |coll, x| coll.conj(x?))
        }
    }

    /// Returns map with each val under its key. A vector takes indices up to and including its count.
    "assoc" {
        fn(map: Value, key: Value, val: Value) -> Result<Value> { map.assoc(key, val) }
        fn(map: Value, key: Value, val: Value, key2: Value, val2: Value) -> Result<Value> {
            map.assoc(key, val)?.assoc(key2, val2)
        }
        fn(map: Value, key: Value, val: Value, kvs: Rest) -> Result<Value> {
            let (mut map, mut kvs) = (map.assoc(key, val)?, kvs.into_iter());
            while let Some(key) = kvs.next().transpose()? {
                let val = kvs.next().transpose()?.ok_or_else(|| throw!(
                    ILLEGAL_ARGUMENT_EXCEPTION,
                    "assoc expects even number of arguments after map/vector, found odd number"
                ))?;
                map = map.assoc(key, val)?;
            }
            Ok(map)
        }
    }

    /// Returns map without the given keys.
    "dissoc" {
        fn(map: Value) -> Value { map }
        fn(map: Value, key: &Value) -> Result<Value> { map.dissoc(key) }
        fn(map: Value, key: &Value, ks: Rest) -> Result<Value> {
            ks.into_iter().try_fold(map.dissoc(key)?, |map, key| map.dissoc(&key?))
        }
    }

    /// Returns set without the given members.
    "disj" {
        fn(set: Value) -> Value { set }
        fn(set: Value, key: &Value) -> Result<Value> { set.disj(key) }
        fn(set: Value, key: &Value, ks: Rest) -> Result<Value> {
            ks.into_iter().try_fold(set.disj(key)?, |set, key| set.disj(&key?))
        }
    }

    /// Returns the item that pop would remove, or nil if coll is empty.
    "peek" { fn(coll: &Value) -> Result<Value> { coll.peek() } }

    /// Returns a vector without its last item, or a list or queue without its first.
    /// Throws for an empty vector or list.
    "pop" { fn(coll: Value) -> Result<Value> { coll.pop() } }

    /// Returns an empty collection of the same sort as coll, or nil if coll is no collection.
    "empty" { fn(coll: &Value) -> Result<Value> { coll.empty() } }

    /// Returns a seq of the keys of map, in the order of (seq map), or nil if it has none.
    "keys" { fn(map: Value) -> Result<Value> { map::keys(map) } }

    /// Returns a seq of the values of map, in the order of (seq map), or nil if it has none.
    "vals" { fn(map: Value) -> Result<Value> { map::vals(map) } }

    /// Returns the key of the map entry e.
    "key" { fn(e: &Value) -> Result<Value> { Ok(map::split_entry(e)?.0) } }

    /// Returns the value of the map entry e.
    "val" { fn(e: &Value) -> Result<Value> { Ok(map::split_entry(e)?.1) } }

    /// Returns the items of v from start up to but not including end, which defaults to its count.
    /// It takes constant time, and the result keeps all of v alive.
    "subvec" {
        fn(v: Value, start: &Value) -> Result<Value> {
            let end = v.count()? as i64;
            vector::subvec(v, index_of(start)?, end)
        }
        fn(v: Value, start: &Value, end: &Value) -> Result<Value> {
            vector::subvec(v, index_of(start)?, index_of(end)?)
        }
    }

    /// Returns the metadata map of obj, or nil.
    "meta" { fn(obj: &Value) -> Result<Value> { obj.meta() } }

    /// Returns a value equal to obj, with the map m as its metadata.
    "with-meta" {
        fn(obj: Value, m: Value) -> Result<Value> {
            let is_valid = m.is_nil() || m.is_map();
            if is_valid { obj.with_meta(m) } else { Err(m.cast_error(&classes::I_PERSISTENT_MAP)) }
        }
    }
}

builtins! { pub static PREDICATES in "clojure.core";
    /// Returns whether x is a persistent collection, as seqs are too.
    "coll?" { fn(x: &Value) -> bool { x.is_collection() } }

    /// Returns whether x is a seq, as lists and lazy seqs are and vectors are not.
    "seq?" { fn(x: &Value) -> bool { x.is_seq() } }

    /// Returns whether s is a seq that gives its items in chunks.
    "chunked-seq?" { fn(s: &Value) -> bool { s.is_chunked_seq() } }

    /// Returns whether x is a list or queue. Most other seqs are not.
    "list?" { fn(x: &Value) -> bool { x.is_list() } }

    /// Returns whether x is a vector.
    "vector?" { fn(x: &Value) -> bool { x.is_vector() } }

    /// Returns whether x is a persistent map.
    "map?" { fn(x: &Value) -> bool { x.is_map() } }

    /// Returns whether x is a persistent set.
    "set?" { fn(x: &Value) -> bool { x.is_set() } }

    /// Returns whether x is an entry of a map.
    "map-entry?" { fn(x: &Value) -> bool { x.is_instance(&classes::JAVA_MAP_ENTRY) } }

    /// Returns whether coll keeps its items in a sequence, as vectors, lists, seqs and queues do.
    "sequential?" { fn(coll: &Value) -> bool { coll.is_sequential() } }

    /// Returns whether assoc works on coll, as it does on maps and vectors.
    "associative?" { fn(coll: &Value) -> bool { coll.is_instance(&classes::ASSOCIATIVE) } }

    /// Returns whether coll is a collection that knows its count without walking.
    "counted?" { fn(coll: &Value) -> bool { coll.is_counted() } }

    /// Returns whether coll is a collection on which nth does not walk.
    "indexed?" { fn(coll: &Value) -> bool { coll.is_instance(&classes::INDEXED) } }

    /// Returns whether coll is a sorted map or set.
    "sorted?" { fn(coll: &Value) -> bool { coll.is_instance(&classes::SORTED) } }

    /// Returns whether rseq works on coll.
    "reversible?" { fn(coll: &Value) -> bool { coll.is_instance(&classes::REVERSIBLE) } }

    /// Returns whether seq works on x.
    "seqable?" {
        fn(x: &Value) -> Result<bool> {
            Ok(x.is_seqable() || clj_runtime::namespace::ask_prelude("seq-method", x)?.is_truthy())
        }
    }
}
