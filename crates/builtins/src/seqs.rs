//! The primitives of seqs, chunks and reduction, and `apply`.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use clj_runtime::function::Closure;
use clj_runtime::reduce::{self, Reduced};
use clj_runtime::seq::{self, ChunkBuffer, Slab};
use clj_runtime::user;
use clj_runtime::{Ref, Rest, Result, Str, Value, builtins, classes, function, number};

#[inline(always)]
fn as_buffer(buffer: &Value) -> Result<&Ref<ChunkBuffer>> {
    buffer.expect(&classes::CHUNK_BUFFER)
}

/// Calls `f` with `leading` and then the items of `last`.
fn apply(
    f: &Value,
    leading: impl IntoIterator<Item = Value, IntoIter: DoubleEndedIterator>,
    last: Value,
) -> Result<Value> {
    f.apply(leading.into_iter().rev().try_fold(last, |args, arg| seq::cons(arg, args))?)
}

/// The endless `(range)`, which is an `iterate` as on the JVM.
fn naturals() -> Value {
    let successor = function::from_fn(Value::NIL, |_, args| number::increment_promoting(&args[0]));
    seq::iterate(successor, 0_i64.into())
}

/// Whether a program has extended `CollReduce`.
static REDUCE_IS_EXTENDED: AtomicBool = AtomicBool::new(false);

builtins! { pub static TABLE in "clojure.core";
    /// Returns a seq of the items of coll, or nil if it has none.
    "seq" { fn(coll: Value) -> Result<Value> { seq::of(coll) } }

    /// Returns the first item of coll, or nil if it has none.
    "first" { fn(coll: &Value) -> Result<Value> { seq::first(coll) } }

    /// Returns the second item of x, or nil if it has fewer.
    "second" {
        fn(x: &Value) -> Result<Value> {
            if x.is_vector() { x.nth(1).map(Value::from) } else { x.clone().next()?.first() }
        }
    }

    /// Returns a seq of the items after the first of coll, or nil if there are none.
    /// It realises the second item of a lazy seq to find out.
    "next" { fn(coll: Value) -> Result<Value> { seq::next(coll) } }

    /// Returns a seq of the items after the first of coll. It may be empty, but is never nil.
    "rest" { fn(coll: Value) -> Result<Value> { seq::rest(coll) } }

    /// Returns a seq of x and then the items of seq, which stays lazy.
    "cons" { fn(x: Value, seq: Value) -> Result<Value> { seq::cons(x, seq) } }

    /// Returns a seq of a vector or sorted collection from last to first, or nil if it is empty.
    "rseq" { fn(rev: Value) -> Result<Value> { rev.rseq() } }

    /// Returns the numbers from start up to but not including end, step apart. start defaults to 0
    /// and step to 1. Without end, or with a step of zero, it goes on for ever.
    "range" {
        fn() -> Value { naturals() }
        fn(end: &Value) -> Result<Value> { seq::range(&0_i64.into(), end, &1_i64.into()) }
        fn(start: &Value, end: &Value) -> Result<Value> { seq::range(start, end, &1_i64.into()) }
        fn(start: &Value, end: &Value, step: &Value) -> Result<Value> { seq::range(start, end, step) }
    }

    /// Returns a seq of x over and over: n times, or for ever.
    "repeat" {
        fn(x: Value) -> Value { seq::repeat(None, x) }
        fn(n: i64, x: Value) -> Value { seq::repeat(Some(n), x) }
    }

    /// Returns the endless lazy seq x, (f x), (f (f x)) and so on. f should have no side effects.
    "iterate" { fn(f: Value, x: Value) -> Value { seq::iterate(f, x) } }

    /// Returns an endless lazy seq that goes round the items of coll, or () if it has none.
    "cycle" { fn(coll: Value) -> Result<Value> { seq::cycle(coll) } }

    /// Returns a seq of what the Java iterator iter has left, or nil. It takes 32 items at a time.
    "iterator-seq" { fn(iter: Value) -> Result<Value> { seq::from_iterator(iter) } }

    /// Returns an empty buffer that can gather up to capacity items for a chunk.
    "chunk-buffer" {
        fn(capacity: &Value) -> Result<Ref<ChunkBuffer>> { ChunkBuffer::new(number::to_int(capacity)?.into()) }
    }

    /// Adds x to the chunk buffer b.
    "chunk-append" { fn(b: &Value, x: Value) -> Result<()> { as_buffer(b)?.append(x) } }

    /// Returns the items of the buffer b as a chunk. The buffer cannot be used again.
    "chunk" { fn(b: &Value) -> Result<Ref<Slab>> { as_buffer(b)?.take_chunk() } }

    /// Returns a seq of the items of chunk and then those of the seq rest.
    "chunk-cons" { fn(chunk: Value, rest: Value) -> Result<Value> { seq::chunk_cons(chunk, rest) } }

    /// Returns the first chunk of the chunked seq s.
    "chunk-first" { fn(s: &Value) -> Result<Value> { seq::chunk_first(s) } }

    /// Returns what follows the first chunk of s, as rest would.
    "chunk-rest" { fn(s: Value) -> Result<Value> { seq::chunk_rest(s) } }

    /// Returns what follows the first chunk of s, as next would.
    "chunk-next" { fn(s: Value) -> Result<Value> { seq::of(seq::chunk_rest(s)?) } }

    /// Wraps x so that a reduction which receives it stops, with x as its result.
    "reduced" { fn(x: Value) -> Value { reduce::reduced(x) } }

    /// Returns whether x came from reduced.
    "reduced?" { fn(x: &Value) -> bool { x.is_a::<Reduced>() } }

    /// Calls f with the arguments given, the last of which is a collection of further ones.
    /// Those that f takes as rest arguments stay lazy.
    "apply" {
        fn(f: &Value, args: Value) -> Result<Value> {
            if f.is_a::<Closure>() { f.apply(args) } else { f.apply(args.seq()?) }
        }
        fn(f: &Value, x: Value, args: Value) -> Result<Value> { apply(f, [x], args) }
        fn(f: &Value, x: Value, y: Value, args: Value) -> Result<Value> { apply(f, [x, y], args) }
        fn(f: &Value, x: Value, y: Value, z: Value, args: Value) -> Result<Value> { apply(f, [x, y, z], args) }
        fn(f: &Value, a: Value, b: Value, c: Value, d: Value, args: Rest) -> Result<Value> {
            let mut leading = [a, b, c, d].into_iter().map(Ok).chain(args).collect::<Result<Vec<_>>>()?;
            let last = leading.pop().into();
            apply(f, leading, last)
        }
    }
}

builtins! { pub static INTERNAL in "clj-jit.rt";
    /// Returns the lazy seq of what calling thunk gives.
    "lazy-seq" { fn(thunk: Value) -> Value { seq::lazy(thunk) } }

    /// Returns the new closure f, with code of its own for the functions that it captures.
    "specialised" { fn(f: Value) -> Value { function::specialise(f) } }

    /// Returns whether coll can be reduced more quickly than by walking its seq.
    "self-reducing?" {
        fn(coll: &Value) -> bool {
            let class = coll.class();
            let has_own_way =
                || !class.extends(&classes::I_SEQ) && class.extends(&classes::ITERABLE) || coll.is_a::<Str>();
            class.extends(&classes::I_REDUCE_INIT)
                || has_own_way() && !user::defines(coll, "coll_reduce", 3) && !REDUCE_IS_EXTENDED.load(Relaxed)
        }
    }

    /// Makes reduce ask CollReduce about every collection that is no IReduceInit from now on.
    "consult-coll-reduce" { fn() -> () { REDUCE_IS_EXTENDED.store(true, Relaxed) } }

    /// Lets coll reduce itself with f, from init or else its first item.
    "reduce" {
        fn(f: &Value, coll: Value) -> Result<Value> { reduce::from_first(coll, f) }
        fn(f: &Value, init: Value, coll: Value) -> Result<Value> { coll.reduce(f, init) }
    }

    /// Lets coll reduce its keys and values with f, from init.
    "reduce-kv" { fn(f: &Value, init: Value, coll: Value) -> Result<Value> { coll.reduce_kv(f, init) } }
}
