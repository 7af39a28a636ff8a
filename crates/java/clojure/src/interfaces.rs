//! The methods of Clojure's interfaces. Each is the operation that the core function uses.

use clj_runtime::{Rest, Result, Value, function, map, members, reduce, seq, sorted, throw, transient};

fn count(this: &Value) -> Result<i32> {
    this.count().map(|count| count as i32)
}

#[members]
impl clojure::lang::Seqable {
    fn seq(this: Value) -> Result<Value> {
        this.seq()
    }
}

#[members]
impl clojure::lang::Counted {
    fn count(this: &Value) -> Result<i32> {
        count(this)
    }
}

#[members]
impl clojure::lang::IPersistentCollection {
    fn count(this: &Value) -> Result<i32> {
        count(this)
    }

    fn cons(this: Value, item: Value) -> Result<Value> {
        this.conj(item)
    }

    fn empty(this: &Value) -> Result<Value> {
        this.empty()
    }

    fn equiv(this: &Value, other: &Value) -> Result<bool> {
        this.equiv(other)
    }
}

#[members]
impl clojure::lang::ISeq {
    fn first(this: &Value) -> Result<Value> {
        this.first()
    }

    fn next(this: Value) -> Result<Value> {
        this.next()
    }

    fn more(this: Value) -> Result<Value> {
        this.rest()
    }
}

#[members]
impl clojure::lang::IChunkedSeq {
    fn chunked_first(this: &Value) -> Result<Value> {
        this.chunk_first()
    }

    fn chunked_more(this: Value) -> Result<Value> {
        this.chunk_rest()
    }

    fn chunked_next(this: Value) -> Result<Value> {
        this.chunk_rest()?.seq()
    }
}

#[members]
impl clojure::lang::Indexed {
    fn nth(this: Value, index: i64) -> Result<Value> {
        seq::nth_or_throw(this, index)
    }

    #[overload]
    fn nth_default(this: Value, index: i64, default: &Value) -> Result<Value> {
        seq::nth_or(this, index, default)
    }
}

#[members]
impl clojure::lang::ILookup {
    fn val_at(this: &Value, key: &Value) -> Result<Option<Value>> {
        this.get(key)
    }

    #[overload]
    fn val_at_default(this: &Value, key: &Value, default: &Value) -> Result<Value> {
        this.get_or(key, default)
    }
}

#[members]
impl clojure::lang::Associative {
    fn contains_key(this: &Value, key: &Value) -> Result<bool> {
        this.contains(key)
    }

    fn entry_at(this: &Value, key: &Value) -> Result<Value> {
        this.find(key)
    }

    fn assoc(this: Value, key: Value, value: Value) -> Result<Value> {
        this.assoc(key, value)
    }
}

#[members]
impl clojure::lang::IPersistentMap {
    fn without(this: Value, key: &Value) -> Result<Value> {
        this.dissoc(key)
    }

    fn assoc_ex(this: Value, key: Value, value: Value) -> Result<Value> {
        if this.contains(&key)? {
            Err(throw!(RUNTIME_EXCEPTION, "Key already present"))
        } else {
            this.assoc(key, value)
        }
    }
}

#[members]
impl clojure::lang::IMapIterable {
    fn key_iterator(this: Value) -> Result<Value> {
        map::keys(this).map(seq::iterator)
    }

    fn val_iterator(this: Value) -> Result<Value> {
        map::vals(this).map(seq::iterator)
    }
}

#[members]
impl clojure::lang::IMapEntry {
    fn key(this: &Value) -> Result<Value> {
        map::entry_key(this)
    }

    fn val(this: &Value) -> Result<Value> {
        map::entry_value(this)
    }
}

#[members]
impl clojure::lang::IPersistentVector {
    fn length(this: &Value) -> Result<i32> {
        count(this)
    }

    fn assoc_n(this: Value, index: Value, value: Value) -> Result<Value> {
        this.assoc(index, value)
    }
}

#[members]
impl clojure::lang::IPersistentSet {
    fn contains(this: &Value, item: &Value) -> Result<bool> {
        this.contains(item)
    }

    fn get(this: &Value, item: &Value) -> Result<Option<Value>> {
        this.get(item)
    }

    fn disjoin(this: Value, item: &Value) -> Result<Value> {
        this.disj(item)
    }
}

#[members]
impl clojure::lang::IPersistentStack {
    fn peek(this: &Value) -> Result<Value> {
        this.peek()
    }

    fn pop(this: Value) -> Result<Value> {
        this.pop()
    }
}

#[members]
impl clojure::lang::Reversible {
    fn rseq(this: Value) -> Result<Value> {
        this.rseq()
    }
}

#[members]
impl clojure::lang::Sorted {
    fn comparator(this: &Value) -> Result<Value> {
        Ok(sorted::comparator(this)?.to_value())
    }

    fn entry_key(this: &Value, item: &Value) -> Result<Value> {
        sorted::key_of(this, item)
    }

    fn seq(this: &Value, ascending: bool) -> Result<Value> {
        sorted::seq(this, ascending)
    }

    fn seq_from(this: &Value, key: &Value, ascending: bool) -> Result<Value> {
        sorted::seq_from(this, key, ascending)
    }
}

#[members]
impl clojure::lang::IReduceInit {
    fn reduce(this: Value, f: &Value) -> Result<Value> {
        reduce::from_first(this, f)
    }

    #[overload]
    fn reduce_init(this: Value, f: &Value, init: Value) -> Result<Value> {
        this.reduce(f, init)
    }
}

#[members]
impl clojure::lang::IKVReduce {
    fn kvreduce(this: Value, f: &Value, init: Value) -> Result<Value> {
        this.reduce_kv(f, init)
    }
}

#[members]
impl clojure::lang::IEditableCollection {
    fn as_transient(this: Value) -> Result<Value> {
        transient::transient(this)
    }
}

#[members]
impl clojure::lang::ITransientCollection {
    fn conj(this: Value, item: Value) -> Result<Value> {
        transient::conj(this, item)
    }

    fn persistent(this: &Value) -> Result<Value> {
        transient::persistent(this)
    }
}

#[members]
impl clojure::lang::ITransientAssociative {
    fn assoc(this: Value, key: Value, value: Value) -> Result<Value> {
        transient::assoc(this, key, value)
    }

    fn contains_key(this: &Value, key: &Value) -> Result<bool> {
        this.contains(key)
    }

    fn entry_at(this: &Value, key: &Value) -> Result<Value> {
        this.find(key)
    }
}

#[members]
impl clojure::lang::ITransientMap {
    fn without(this: Value, key: &Value) -> Result<Value> {
        transient::dissoc(this, key)
    }
}

#[members]
impl clojure::lang::ITransientVector {
    fn assoc_n(this: Value, index: Value, value: Value) -> Result<Value> {
        transient::assoc(this, index, value)
    }

    fn pop(this: Value) -> Result<Value> {
        transient::pop(this)
    }
}

#[members]
impl clojure::lang::ITransientSet {
    fn contains(this: &Value, item: &Value) -> Result<bool> {
        this.contains(item)
    }

    fn get(this: &Value, item: &Value) -> Result<Option<Value>> {
        this.get(item)
    }

    fn disjoin(this: Value, item: &Value) -> Result<Value> {
        transient::disj(this, item)
    }
}

#[members]
impl clojure::lang::IHashEq {
    fn hasheq(this: &Value) -> Result<i32> {
        this.hasheq()
    }
}

#[members]
impl clojure::lang::IMeta {
    fn meta(this: &Value) -> Result<Value> {
        this.meta()
    }
}

#[members]
impl clojure::lang::IObj {
    fn with_meta(this: Value, meta: Value) -> Result<Value> {
        this.with_meta(meta.nil_or_instance(&clj_runtime::classes::I_PERSISTENT_MAP)?)
    }
}

#[members]
impl clojure::lang::IDeref {
    fn deref(this: &Value) -> Result<Value> {
        this.dereference()
    }

    fn get(this: &Value) -> Result<Value> {
        this.dereference()
    }
}

#[members]
impl clojure::lang::IPending {
    fn is_realized(this: &Value) -> Result<bool> {
        this.is_realized()
    }
}

#[members]
impl clojure::lang::IFn {
    fn invoke(this: &Value, a: Value) -> Result<Value> {
        this.call([a])
    }

    #[overload]
    fn invoke_with_two(this: &Value, a: Value, b: Value) -> Result<Value> {
        this.call([a, b])
    }

    #[overload]
    fn invoke_args(this: &Value, args: Rest) -> Result<Value> {
        function::apply_by_spreading(this, args.0)
    }

    fn invoke_prim(this: &Value, args: Rest) -> Result<Value> {
        this.apply(args.0)
    }

    fn apply_to(this: &Value, args: Value) -> Result<Value> {
        this.apply(args)
    }

    // A hint makes a function any functional interface, so it answers these for a call that has one.
    fn apply(this: &Value, args: Rest) -> Result<Value> {
        this.apply(args.0)
    }

    fn accept(this: &Value, args: Rest) -> Result<()> {
        this.apply(args.0).map(drop)
    }

    fn test(this: &Value, args: Rest) -> Result<bool> {
        Ok(this.apply(args.0)?.is_truthy())
    }

    fn negate(this: Value) -> Value {
        function::from_fn(this, |test, args| Ok((!test.invoke(args)?.is_truthy()).into()))
    }
}
