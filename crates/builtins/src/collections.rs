//! Reading and updating collections, and telling their sorts apart.

use clj_runtime::builtins;
use clj_runtime::{Rest, Result, Value, classes, map, number, seq, throw, vector};

#[inline(always)]
fn index_of(index: &Value) -> Result<i64> {
    number::to_int(index).map(i64::from)
}

#[builtins]
impl clojure::core {
    /// Returns how many items coll has. Strings count their UTF-16 units, and nil has none.
    #[compiler(inlined, intrinsic = Count)]
    fn count(coll: Value) -> Result<usize> {
        seq::count(coll)
    }

    /// Returns the item at index, counting from zero. If there is none, returns not-found, or throws
    /// without one. It takes constant time on vectors and strings, and walks any other sequence.
    #[compiler(inlined, intrinsic = Nth)]
    fn nth(coll: Value, index: &Value) -> Result<Value> {
        seq::nth_or_throw(coll, index_of(index)?)
    }

    #[overload]
    #[compiler(inlined, intrinsic = Nth)]
    fn nth_not_found(coll: Value, index: &Value, not_found: &Value) -> Result<Value> {
        seq::nth_or(coll, index_of(index)?, not_found)
    }

    /// Returns what map holds under key, or else not-found or nil. The keys of a vector or string
    /// are its indices, and those of a set its members.
    #[compiler(inlined, intrinsic = Get)]
    fn get(map: &Value, key: &Value) -> Result<Option<Value>> {
        map.get(key)
    }

    #[overload]
    #[compiler(inlined, intrinsic = Get)]
    fn get_not_found(map: &Value, key: &Value, not_found: &Value) -> Result<Value> {
        map.get_or(key, not_found)
    }

    /// Returns whether coll has key. For a vector or string that asks about an index, not an item.
    fn is_contains(coll: &Value, key: &Value) -> Result<bool> {
        coll.contains(key)
    }

    /// Returns the entry that map has for key, or nil.
    fn find(map: &Value, key: &Value) -> Result<Value> {
        map.find(key)
    }

    /// Returns coll with the items added where that is cheapest: at the end of a vector or queue,
    /// and at the front of a list or seq. A map takes pairs and other maps; nil acts as a list.
    fn conj() -> Value {
        vector::empty()
    }

    #[overload]
    fn conj_coll(coll: Value) -> Value {
        coll
    }

    #[overload]
    fn conj_two(coll: Value, x: Value) -> Result<Value> {
        coll.conj(x)
    }

    #[overload]
    fn conj_three(coll: Value, x: Value, y: Value) -> Result<Value> {
        coll.conj(x)?.conj(y)
    }

    #[overload]
    fn conj_xs(coll: Value, x: Value, y: Value, xs: Rest) -> Result<Value> {
        xs.into_iter().try_fold(coll.conj(x)?.conj(y)?, |coll, x| coll.conj(x?))
    }

    /// Returns map with each val under its key. A vector takes indices up to and including its count.
    #[compiler(intrinsic = Assoc)]
    fn assoc(map: Value, key: Value, val: Value) -> Result<Value> {
        map.assoc(key, val)
    }

    #[overload]
    fn assoc_val2(map: Value, key: Value, val: Value, key2: Value, val2: Value) -> Result<Value> {
        map.assoc(key, val)?.assoc(key2, val2)
    }

    #[overload]
    fn assoc_kvs(map: Value, key: Value, val: Value, kvs: Rest) -> Result<Value> {
        let (mut map, mut kvs) = (map.assoc(key, val)?, kvs.into_iter());
        while let Some(key) = kvs.next().transpose()? {
            let val = kvs.next().transpose()?.ok_or_else(|| {
                throw!(
                    ILLEGAL_ARGUMENT_EXCEPTION,
                    "assoc expects even number of arguments after map/vector, found odd number"
                )
            })?;
            map = map.assoc(key, val)?;
        }
        Ok(map)
    }

    /// Returns map without the given keys.
    fn dissoc(map: Value) -> Value {
        map
    }

    #[overload]
    fn dissoc_key(map: Value, key: &Value) -> Result<Value> {
        map.dissoc(key)
    }

    #[overload]
    fn dissoc_ks(map: Value, key: &Value, ks: Rest) -> Result<Value> {
        ks.into_iter().try_fold(map.dissoc(key)?, |map, key| map.dissoc(&key?))
    }

    /// Returns set without the given members.
    fn disj(set: Value) -> Value {
        set
    }

    #[overload]
    fn disj_key(set: Value, key: &Value) -> Result<Value> {
        set.disj(key)
    }

    #[overload]
    fn disj_ks(set: Value, key: &Value, ks: Rest) -> Result<Value> {
        ks.into_iter().try_fold(set.disj(key)?, |set, key| set.disj(&key?))
    }

    /// Returns the item that pop would remove, or nil if coll is empty.
    fn peek(coll: &Value) -> Result<Value> {
        coll.peek()
    }

    /// Returns a vector without its last item, or a list or queue without its first.
    /// Throws for an empty vector or list.
    fn pop(coll: Value) -> Result<Value> {
        coll.pop()
    }

    /// Returns an empty collection of the same sort as coll, or nil if coll is no collection.
    fn empty(coll: &Value) -> Result<Value> {
        coll.empty()
    }

    /// Returns a seq of the keys of map, in the order of (seq map), or nil if it has none.
    fn keys(map: Value) -> Result<Value> {
        map::keys(map)
    }

    /// Returns a seq of the values of map, in the order of (seq map), or nil if it has none.
    fn vals(map: Value) -> Result<Value> {
        map::vals(map)
    }

    /// Returns the key of the map entry e.
    fn key(e: &Value) -> Result<Value> {
        map::entry_key(e)
    }

    /// Returns the value of the map entry e.
    fn val(e: &Value) -> Result<Value> {
        map::entry_value(e)
    }

    /// Returns the items of v from start up to but not including end, which defaults to its count.
    /// It takes constant time, and the result keeps all of v alive.
    fn subvec(v: Value, start: &Value) -> Result<Value> {
        let end = v.count()? as i64;
        vector::subvec(v, index_of(start)?, end)
    }

    #[overload]
    fn subvec_end(v: Value, start: &Value, end: &Value) -> Result<Value> {
        vector::subvec(v, index_of(start)?, index_of(end)?)
    }

    /// Returns the metadata map of obj, or nil.
    fn meta(obj: &Value) -> Result<Value> {
        obj.meta()
    }

    /// Returns a value equal to obj, with the map m as its metadata.
    fn with_meta(obj: Value, m: Value) -> Result<Value> {
        let is_valid = m.is_nil() || m.is_map();
        if is_valid { obj.with_meta(m) } else { Err(m.cast_error(&classes::I_PERSISTENT_MAP)) }
    }
}

#[builtins]
impl clojure::core {
    /// Returns whether x is a persistent collection, as seqs are too.
    #[compiler(pure, intrinsic = Is(Family::Collection))]
    fn is_coll(x: &Value) -> bool {
        x.is_collection()
    }

    /// Returns whether x is a seq, as lists and lazy seqs are and vectors are not.
    #[compiler(pure, intrinsic = Is(Family::Seq))]
    fn is_seq(x: &Value) -> bool {
        x.is_seq()
    }

    /// Returns whether s is a seq that gives its items in chunks.
    #[compiler(pure, intrinsic = Is(Family::ChunkedSeq))]
    fn is_chunked_seq(s: &Value) -> bool {
        s.is_chunked_seq()
    }

    /// Returns whether x is a list or queue. Most other seqs are not.
    #[compiler(pure, intrinsic = Is(Family::List))]
    fn is_list(x: &Value) -> bool {
        x.is_list()
    }

    /// Returns whether x is a vector.
    #[compiler(pure, intrinsic = Is(Family::Vector))]
    fn is_vector(x: &Value) -> bool {
        x.is_vector()
    }

    /// Returns whether x is a persistent map.
    #[compiler(pure, intrinsic = Is(Family::Map))]
    fn is_map(x: &Value) -> bool {
        x.is_map()
    }

    /// Returns whether x is a persistent set.
    #[compiler(pure, intrinsic = Is(Family::Set))]
    fn is_set(x: &Value) -> bool {
        x.is_set()
    }

    /// Returns whether x is an entry of a map.
    #[compiler(pure)]
    fn is_map_entry(x: &Value) -> bool {
        x.is_instance(&classes::JAVA_MAP_ENTRY)
    }

    /// Returns whether coll keeps its items in a sequence, as vectors, lists, seqs and queues do.
    #[compiler(pure, intrinsic = Is(Family::Sequential))]
    fn is_sequential(coll: &Value) -> bool {
        coll.is_sequential()
    }

    /// Returns whether assoc works on coll, as it does on maps and vectors.
    #[compiler(pure, intrinsic = Is(Family::Associative))]
    fn is_associative(coll: &Value) -> bool {
        coll.is_instance(&classes::ASSOCIATIVE)
    }

    /// Returns whether coll is a collection that knows its count without walking.
    #[compiler(pure, intrinsic = Is(Family::Counted))]
    fn is_counted(coll: &Value) -> bool {
        coll.is_counted()
    }

    /// Returns whether coll is a collection on which nth does not walk.
    #[compiler(pure)]
    fn is_indexed(coll: &Value) -> bool {
        coll.is_instance(&classes::INDEXED)
    }

    /// Returns whether coll is a sorted map or set.
    #[compiler(pure)]
    fn is_sorted(coll: &Value) -> bool {
        coll.is_instance(&classes::SORTED)
    }

    /// Returns whether rseq works on coll.
    #[compiler(pure)]
    fn is_reversible(coll: &Value) -> bool {
        coll.is_instance(&classes::REVERSIBLE)
    }

    /// Returns whether seq works on x.
    fn is_seqable(x: &Value) -> Result<bool> {
        Ok(x.is_seqable() || clj_runtime::prelude::seq_method(x)?.is_truthy())
    }
}
