//! The methods of Clojure's interfaces. Each is the operation that the core function uses.

use clj_runtime::{Rest, Result, Value, function, map, reduce, seq, sorted, throw, transient};

fn count(this: &Value) -> Result<Value> {
    this.count().map(|count| Value::int(count as i32))
}

super::tables! {
    SEQABLE in "clojure.lang.Seqable" {
        ".seq" { fn(this: Value) -> Result<Value> { this.seq() } }
    }
    COUNTED in "clojure.lang.Counted" {
        ".count" { fn(this: &Value) -> Result<Value> { count(this) } }
    }
    COLLECTION in "clojure.lang.IPersistentCollection" {
        ".count" { fn(this: &Value) -> Result<Value> { count(this) } }
        ".cons" { fn(this: Value, item: Value) -> Result<Value> { this.conj(item) } }
        ".empty" { fn(this: &Value) -> Result<Value> { this.empty() } }
        ".equiv" { fn(this: &Value, other: &Value) -> Result<bool> { this.equiv(other) } }
    }
    SEQ in "clojure.lang.ISeq" {
        ".first" { fn(this: &Value) -> Result<Value> { this.first() } }
        ".next" { fn(this: Value) -> Result<Value> { this.next() } }
        ".more" { fn(this: Value) -> Result<Value> { this.rest() } }
    }
    CHUNKED_SEQ in "clojure.lang.IChunkedSeq" {
        ".chunkedFirst" { fn(this: &Value) -> Result<Value> { this.chunk_first() } }
        ".chunkedMore" { fn(this: Value) -> Result<Value> { this.chunk_rest() } }
        ".chunkedNext" { fn(this: Value) -> Result<Value> { this.chunk_rest()?.seq() } }
    }
    INDEXED in "clojure.lang.Indexed" {
        ".nth" {
            fn(this: Value, index: i64) -> Result<Value> { seq::nth_or_throw(this, index) }
            fn(this: Value, index: i64, default: &Value) -> Result<Value> { seq::nth_or(this, index, default) }
        }
    }
    LOOKUP in "clojure.lang.ILookup" {
        ".valAt" {
            fn(this: &Value, key: &Value) -> Result<Option<Value>> { this.get(key) }
            fn(this: &Value, key: &Value, default: &Value) -> Result<Value> { this.get_or(key, default) }
        }
    }
    ASSOCIATIVE in "clojure.lang.Associative" {
        ".containsKey" { fn(this: &Value, key: &Value) -> Result<bool> { this.contains(key) } }
        ".entryAt" { fn(this: &Value, key: &Value) -> Result<Value> { this.find(key) } }
        ".assoc" { fn(this: Value, key: Value, value: Value) -> Result<Value> { this.assoc(key, value) } }
    }
    MAP in "clojure.lang.IPersistentMap" {
        ".without" { fn(this: Value, key: &Value) -> Result<Value> { this.dissoc(key) } }
        ".assocEx" {
            fn(this: Value, key: Value, value: Value) -> Result<Value> {
                if this.contains(&key)? { Err(throw!(RUNTIME_EXCEPTION, "Key already present")) } else { this.assoc(key, value) }
            }
        }
    }
    MAP_ITERABLE in "clojure.lang.IMapIterable" {
        ".keyIterator" { fn(this: Value) -> Result<Value> { map::keys(this).map(seq::iterator) } }
        ".valIterator" { fn(this: Value) -> Result<Value> { map::vals(this).map(seq::iterator) } }
    }
    MAP_ENTRY in "clojure.lang.IMapEntry" {
        ".key" { fn(this: &Value) -> Result<Value> { Ok(map::split_entry(this)?.0) } }
        ".val" { fn(this: &Value) -> Result<Value> { Ok(map::split_entry(this)?.1) } }
    }
    VECTOR in "clojure.lang.IPersistentVector" {
        ".length" { fn(this: &Value) -> Result<Value> { count(this) } }
        ".assocN" { fn(this: Value, index: Value, value: Value) -> Result<Value> { this.assoc(index, value) } }
    }
    SET in "clojure.lang.IPersistentSet" {
        ".contains" { fn(this: &Value, item: &Value) -> Result<bool> { this.contains(item) } }
        ".get" { fn(this: &Value, item: &Value) -> Result<Option<Value>> { this.get(item) } }
        ".disjoin" { fn(this: Value, item: &Value) -> Result<Value> { this.disj(item) } }
    }
    STACK in "clojure.lang.IPersistentStack" {
        ".peek" { fn(this: &Value) -> Result<Value> { this.peek() } }
        ".pop" { fn(this: Value) -> Result<Value> { this.pop() } }
    }
    REVERSIBLE in "clojure.lang.Reversible" {
        ".rseq" { fn(this: Value) -> Result<Value> { this.rseq() } }
    }
    SORTED in "clojure.lang.Sorted" {
        ".comparator" { fn(this: &Value) -> Result<Value> { Ok(sorted::comparator(this)?.to_value()) } }
        ".entryKey" { fn(this: &Value, item: &Value) -> Result<Value> { sorted::key_of(this, item) } }
        ".seq" { fn(this: &Value, ascending: bool) -> Result<Value> { sorted::seq(this, ascending) } }
        ".seqFrom" { fn(this: &Value, key: &Value, ascending: bool) -> Result<Value> { sorted::seq_from(this, key, ascending) } }
    }
    REDUCE_INIT in "clojure.lang.IReduceInit" {
        ".reduce" {
            fn(this: Value, f: &Value) -> Result<Value> { reduce::from_first(this, f) }
            fn(this: Value, f: &Value, init: Value) -> Result<Value> { this.reduce(f, init) }
        }
    }
    KV_REDUCE in "clojure.lang.IKVReduce" {
        ".kvreduce" { fn(this: Value, f: &Value, init: Value) -> Result<Value> { this.reduce_kv(f, init) } }
    }
    EDITABLE in "clojure.lang.IEditableCollection" {
        ".asTransient" { fn(this: Value) -> Result<Value> { transient::transient(this) } }
    }
    TRANSIENT in "clojure.lang.ITransientCollection" {
        ".conj" { fn(this: Value, item: Value) -> Result<Value> { transient::conj(this, item) } }
        ".persistent" { fn(this: &Value) -> Result<Value> { transient::persistent(this) } }
    }
    TRANSIENT_ASSOCIATIVE in "clojure.lang.ITransientAssociative" {
        ".assoc" { fn(this: Value, key: Value, value: Value) -> Result<Value> { transient::assoc(this, key, value) } }
        ".containsKey" { fn(this: &Value, key: &Value) -> Result<bool> { this.contains(key) } }
        ".entryAt" { fn(this: &Value, key: &Value) -> Result<Value> { this.find(key) } }
    }
    TRANSIENT_MAP in "clojure.lang.ITransientMap" {
        ".without" { fn(this: Value, key: &Value) -> Result<Value> { transient::dissoc(this, key) } }
    }
    TRANSIENT_VECTOR in "clojure.lang.ITransientVector" {
        ".assocN" { fn(this: Value, index: Value, value: Value) -> Result<Value> { transient::assoc(this, index, value) } }
        ".pop" { fn(this: Value) -> Result<Value> { transient::pop(this) } }
    }
    TRANSIENT_SET in "clojure.lang.ITransientSet" {
        ".contains" { fn(this: &Value, item: &Value) -> Result<bool> { this.contains(item) } }
        ".get" { fn(this: &Value, item: &Value) -> Result<Option<Value>> { this.get(item) } }
        ".disjoin" { fn(this: Value, item: &Value) -> Result<Value> { transient::disj(this, item) } }
    }
    HASH_EQ in "clojure.lang.IHashEq" {
        ".hasheq" { fn(this: &Value) -> Result<Value> { this.hasheq().map(Value::int) } }
    }
    META in "clojure.lang.IMeta" {
        ".meta" { fn(this: &Value) -> Result<Value> { this.meta() } }
    }
    OBJ in "clojure.lang.IObj" {
        ".withMeta" {
            fn(this: Value, meta: Value) -> Result<Value> { this.with_meta(meta.nil_or_instance(&clj_runtime::classes::I_PERSISTENT_MAP)?) }
        }
    }
    DEREF in "clojure.lang.IDeref" {
        ".deref" { fn(this: &Value) -> Result<Value> { this.dereference() } }
        ".get" { fn(this: &Value) -> Result<Value> { this.dereference() } }
    }
    PENDING in "clojure.lang.IPending" {
        ".isRealized" { fn(this: &Value) -> Result<bool> { this.is_realized() } }
    }
    FN in "clojure.lang.IFn" {
        ".invoke" {
            fn(this: &Value, a: Value) -> Result<Value> { this.call([a]) }
            fn(this: &Value, a: Value, b: Value) -> Result<Value> { this.call([a, b]) }
            fn(this: &Value, args: Rest) -> Result<Value> { function::apply_by_spreading(this, args.0) }
        }
        ".invokePrim" { fn(this: &Value, args: Rest) -> Result<Value> { this.apply(args.0) } }
        ".applyTo" { fn(this: &Value, args: Value) -> Result<Value> { this.apply(args) } }
        // A hint makes a function any functional interface on the JVM. Here it answers for them as it is.
        ".apply" { fn(this: &Value, args: Rest) -> Result<Value> { this.apply(args.0) } }
        ".accept" { fn(this: &Value, args: Rest) -> Result<()> { this.apply(args.0).map(drop) } }
        ".test" { fn(this: &Value, args: Rest) -> Result<bool> { Ok(this.apply(args.0)?.is_truthy()) } }
        ".negate" { fn(this: Value) -> Value { function::from_fn(this, |test, args| Ok((!test.invoke(args)?.is_truthy()).into())) } }
    }
}
