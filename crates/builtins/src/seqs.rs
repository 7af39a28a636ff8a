//! The primitives of seqs, chunks and reduction, and `apply`.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use clj_runtime::builtins;
use clj_runtime::function::Closure;
use clj_runtime::reduce::{self, Reduced};
use clj_runtime::seq::{self, ChunkBuffer, Slab};
use clj_runtime::user;
use clj_runtime::{Ref, Rest, Result, Str, Value, classes, function, number};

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

/// How many times `n` can be counted down before it is no longer positive.
pub(crate) fn steps(n: &Value) -> Result<usize> {
    Ok(match n.as_long() {
        Some(n) => n.max(0) as usize,
        None => number::to_double(n)?.ceil() as usize,
    })
}

const LONG_RUN: usize = 64;

/// Whether a program has extended `CollReduce`.
static REDUCE_IS_EXTENDED: AtomicBool = AtomicBool::new(false);

#[builtins]
impl clojure::core {
    /// Returns a seq of the items of coll, or nil if it has none.
    #[compiler(intrinsic = Seq)]
    fn seq(coll: Value) -> Result<Value> {
        seq::of(coll)
    }

    /// Returns the first item of coll, or nil if it has none.
    #[compiler(intrinsic = First)]
    fn first(coll: &Value) -> Result<Value> {
        seq::first(coll)
    }

    /// Returns the second item of x, or nil if it has fewer.
    fn second(x: &Value) -> Result<Value> {
        if x.is_vector() { x.nth(1).map(Value::from) } else { x.clone().next()?.first() }
    }

    /// Returns a seq of the items after the first of coll, or nil if there are none.
    /// It realises the second item of a lazy seq to find out.
    #[compiler(intrinsic = Next)]
    fn next(coll: Value) -> Result<Value> {
        seq::next(coll)
    }

    /// Returns a seq of the items after the first of coll. It may be empty, but is never nil.
    #[compiler(intrinsic = Rest)]
    fn rest(coll: Value) -> Result<Value> {
        seq::rest(coll)
    }

    /// Returns the seq of the items of coll after the first n, or nil.
    fn nthnext(coll: Value, n: &Value) -> Result<Value> {
        if coll.is_instance(&classes::I_DROP) {
            return coll.nth_next(steps(n)?);
        }
        // There is no look at `n` if there is nothing to pass over.
        coll.seq()?.non_nil().map_or(Ok(Value::NIL), |seq| seq.nth_next(steps(n)?))
    }

    /// Returns a seq of x and then the items of seq, which stays lazy.
    #[compiler(intrinsic = Cons)]
    fn cons(x: Value, seq: Value) -> Result<Value> {
        seq::cons(x, seq)
    }

    /// Returns a seq of a vector or sorted collection from last to first, or nil if it is empty.
    fn rseq(rev: Value) -> Result<Value> {
        rev.rseq()
    }

    /// Returns the numbers from start up to but not including end, step apart. start defaults to 0
    /// and step to 1. Without end, or with a step of zero, it goes on for ever.
    fn range() -> Value {
        naturals()
    }

    #[overload]
    fn range_end(end: &Value) -> Result<Value> {
        seq::range(&0_i64.into(), end, &1_i64.into())
    }

    #[overload]
    fn range_start(start: &Value, end: &Value) -> Result<Value> {
        seq::range(start, end, &1_i64.into())
    }

    #[overload]
    fn range_step(start: &Value, end: &Value, step: &Value) -> Result<Value> {
        seq::range(start, end, step)
    }

    /// Returns a seq of x over and over: n times, or for ever.
    fn repeat(x: Value) -> Value {
        seq::repeat(None, x)
    }

    #[overload]
    fn repeat_n(n: i64, x: Value) -> Value {
        seq::repeat(Some(n), x)
    }

    /// Returns the endless lazy seq x, (f x), (f (f x)) and so on. f should have no side effects.
    fn iterate(f: Value, x: Value) -> Value {
        seq::iterate(f, x)
    }

    /// Returns an endless lazy seq that goes round the items of coll, or () if it has none.
    fn cycle(coll: Value) -> Result<Value> {
        seq::cycle(coll)
    }

    /// Returns a seq of what the Java iterator iter has left, or nil. It takes 32 items at a time.
    fn iterator_seq(iter: Value) -> Result<Value> {
        seq::from_iterator(iter)
    }

    /// Returns an empty buffer that can gather up to capacity items for a chunk.
    fn chunk_buffer(capacity: &Value) -> Result<Ref<ChunkBuffer>> {
        ChunkBuffer::new(number::to_int(capacity)?.into())
    }

    /// Adds x to the chunk buffer b.
    fn chunk_append(b: &Value, x: Value) -> Result<()> {
        as_buffer(b)?.append(x)
    }

    /// Returns the items of the buffer b as a chunk. The buffer cannot be used again.
    fn chunk(b: &Value) -> Result<Ref<Slab>> {
        as_buffer(b)?.take_chunk()
    }

    /// Returns a seq of the items of chunk and then those of the seq rest.
    fn chunk_cons(chunk: Value, rest: Value) -> Result<Value> {
        seq::chunk_cons(chunk, rest)
    }

    /// Returns the first chunk of the chunked seq s.
    fn chunk_first(s: &Value) -> Result<Value> {
        seq::chunk_first(s)
    }

    /// Returns what follows the first chunk of s, as rest would.
    fn chunk_rest(s: Value) -> Result<Value> {
        seq::chunk_rest(s)
    }

    /// Returns what follows the first chunk of s, as next would.
    fn chunk_next(s: Value) -> Result<Value> {
        seq::of(seq::chunk_rest(s)?)
    }

    /// Wraps x so that a reduction which receives it stops, with x as its result.
    fn reduced(x: Value) -> Value {
        reduce::reduced(x)
    }

    /// Returns whether x came from reduced.
    #[compiler(pure, inlined, intrinsic = IsReduced)]
    fn is_reduced(x: &Value) -> bool {
        x.is_a::<Reduced>()
    }

    /// Calls f with the arguments given, the last of which is a collection of further ones.
    /// Those that f takes as rest arguments stay lazy.
    #[compiler(rewrite = Spreads)]
    fn apply(f: &Value, args: Value) -> Result<Value> {
        if f.is_a::<Closure>() { f.apply(args) } else { f.apply(args.seq()?) }
    }

    #[overload]
    fn apply_three(f: &Value, x: Value, args: Value) -> Result<Value> {
        apply(f, [x], args)
    }

    #[overload]
    fn apply_four(f: &Value, x: Value, y: Value, args: Value) -> Result<Value> {
        apply(f, [x, y], args)
    }

    #[overload]
    fn apply_five(f: &Value, x: Value, y: Value, z: Value, args: Value) -> Result<Value> {
        apply(f, [x, y, z], args)
    }

    #[overload]
    fn apply_six(f: &Value, a: Value, b: Value, c: Value, d: Value, args: Rest) -> Result<Value> {
        let mut leading = [a, b, c, d].into_iter().map(Ok).chain(args).collect::<Result<Vec<_>>>()?;
        let last = leading.pop().into();
        apply(f, leading, last)
    }
}

#[builtins]
impl clj_jit::rt {
    /// Returns the lazy seq of what calling thunk gives.
    #[compiler(intrinsic = Lazy)]
    fn lazy_seq(thunk: Value) -> Value {
        seq::lazy(thunk)
    }

    /// Returns whether coll is a stage of a pipeline that nothing else refers to.
    fn is_stage(coll: &Value) -> bool {
        seq::is_stage(coll)
    }

    /// Returns whether such a stage follows the first item or chunk of the seq s.
    fn is_before_stage(s: &Value) -> bool {
        seq::is_before_stage(s)
    }

    /// Returns the thunk of such a stage.
    fn thunk_of(stage: Value) -> Value {
        seq::thunk_of(stage)
    }

    /// Returns the new closure f, with code of its own for the functions that it captures.
    #[compiler(intrinsic = Specialise)]
    fn specialised(f: Value) -> Value {
        function::specialise(f)
    }

    /// Returns whether coll can be reduced more quickly than by walking its seq.
    fn is_self_reducing(coll: &Value) -> bool {
        let class = coll.class();
        let has_own_way =
            || !class.extends(&classes::I_SEQ) && class.extends(&classes::ITERABLE) || coll.is_a::<Str>();
        class.extends(&classes::I_REDUCE_INIT)
            || has_own_way() && !user::defines(coll, "coll_reduce", 3) && !REDUCE_IS_EXTENDED.load(Relaxed)
    }

    /// Returns whether coll is a range of longs or a vector that has enough items to be worth a loop of its own.
    #[compiler(pure)]
    fn is_long_run(coll: &Value) -> bool {
        let is_run = coll.is_a::<seq::LongRange>() || coll.is_a::<clj_runtime::vector::Vector>();
        is_run && coll.count().is_ok_and(|count| count >= LONG_RUN)
    }

    /// Makes reduce ask CollReduce about every collection that is no IReduceInit from now on.
    fn consult_coll_reduce() {
        REDUCE_IS_EXTENDED.store(true, Relaxed)
    }

    /// Lets coll reduce itself with f, from init or else its first item.
    fn reduce(f: &Value, coll: Value) -> Result<Value> {
        reduce::from_first(coll, f)
    }

    #[overload]
    fn reduce_init(f: &Value, init: Value, coll: Value) -> Result<Value> {
        coll.reduce(f, init)
    }

    /// Lets coll reduce its keys and values with f, from init.
    fn reduce_kv(f: &Value, init: Value, coll: Value) -> Result<Value> {
        coll.reduce_kv(f, init)
    }
}
