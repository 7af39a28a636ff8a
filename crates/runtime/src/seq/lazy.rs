//! Seqs whose contents a function computes when they are first wanted.

use super::{ChunkedCons, Cons};
use crate::collection::{self, Sameness, shared_methods};
use crate::concurrent::back_off;
use crate::context::Context;
use crate::function::{Captures, Closure};
use crate::{Class, Guarded, Object, Ref, Result, Trace, Value, classes, equality, list, poll};

/// A `clojure.lang.LazySeq`.
///
/// | Stage | Holds | Next |
/// | --- | --- | --- |
/// | pending | the thunk | called, once the thunk returns; after a throw it stays pending |
/// | called | what the thunk gave, which may be another lazy seq | realised |
/// | realised | a seq that is not lazy, or `nil` | |
///
/// A thread claims the seq to move it on, and other threads wait for it. The claim is re-entrant, as
/// the JVM's lock is. A lazy seq with one reference skips all this: nobody else can ask for its value.
#[derive(Trace)]
#[repr(C)]
pub struct LazySeq {
    pub(crate) state: Guarded<State>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
enum Stage {
    Pending,
    Called,
    Realised,
}

/// Generated code makes a pending one from the thunk and zeros.
#[derive(Clone, Trace)]
#[repr(C)]
pub(crate) struct State {
    value: Value,
    #[trace(plain)]
    stage: Stage,
    /// The thread that has the claim, or [`NOBODY`].
    claimant: usize,
}

const NOBODY: usize = 0;
/// A thunk that feeds a reduction takes a function for items, one for chunks, and the result so far.
const FEEDING_ARITY: usize = 3;

/// The lazy seq of what `thunk` returns.
#[inline]
pub fn lazy(thunk: Value) -> Value {
    let state = State { value: thunk, stage: Stage::Pending, claimant: NOBODY };
    Ref::new(LazySeq { state: Guarded::new(state) }).into()
}

/// Whether `value` is a lazy seq that nothing else refers to, whose thunk has yet to run and can feed a reduction.
pub fn is_stage(value: &Value) -> bool {
    let can_feed = |thunk: &Ref<Closure>| {
        matches!(thunk.lambda().captures(), Captures::Taken(_))
            && thunk.lambda().select(FEEDING_ARITY).is_some()
    };
    value.downcast::<LazySeq>().filter(|lazy| lazy.is_unique()).is_some_and(|lazy| {
        lazy.state.read(|state| state.stage == Stage::Pending && state.value.downcast().is_some_and(can_feed))
    })
}

/// Whether `seq` is the only way to such a lazy seq, which follows its first item or chunk.
pub fn is_before_stage(seq: &Value) -> bool {
    let after_chunk = || seq.downcast::<ChunkedCons>().map(|chunked| &chunked.more);
    seq.is_unique()
        && seq.downcast::<Cons>().map(|cell| &cell.more).or_else(after_chunk).is_some_and(is_stage)
}

/// The thunk of such a lazy seq, or else `nil`.
pub fn thunk_of(stage: Value) -> Value {
    let lazy = stage.try_cast::<LazySeq>().ok().and_then(|lazy| lazy.try_unique().ok());
    lazy.map(|lazy| lazy.into_inner().state.into_inner().value).into()
}

/// The seq of `value`. A chain of lazy seqs is followed in a loop, so its length costs no stack.
#[inline(always)]
fn resolve(mut value: Value) -> Result<Value> {
    loop {
        value = match value.try_cast::<LazySeq>().map(Ref::try_unique) {
            Err(coll) => return super::quick::of_realised(coll),
            Ok(Err(lazy)) => lazy.call_once()?,
            Ok(Ok(lazy)) => match lazy.into_inner().state.into_inner() {
                State { value: thunk, stage: Stage::Pending, .. } => call_and_drop(thunk)?,
                State { value, stage: Stage::Called, .. } => value,
                State { value, stage: Stage::Realised, .. } => return Ok(value),
            },
        };
        poll()?;
    }
}

impl Ref<LazySeq> {
    /// Runs `work` on the state, with the claim held.
    #[inline(always)]
    fn with_claim(&self, work: impl FnOnce(Stage, Value) -> Result<Value>) -> Result<Value> {
        let thread = Context::current().thread_id();
        let mut attempts = 0;
        let before = loop {
            let claimed = self.state.update(|state| {
                let before = [NOBODY, thread].contains(&state.claimant).then(|| state.clone())?;
                state.claimant = thread;
                Some(before)
            });
            match claimed {
                Some(before) => break before,
                None => back_off(&mut attempts)?,
            }
        };
        let outcome = work(before.stage, before.value);
        self.state.update(|state| state.claimant = before.claimant);
        outcome
    }

    #[inline(always)]
    fn store(&self, stage: Stage, value: Value) {
        if value.is_heap() {
            self.may_close_cycle();
        }
        self.state.update(|state| (state.stage, state.value) = (stage, value));
    }

    /// What the thunk gave, or the seq that it led to.
    fn call_once(&self) -> Result<Value> {
        self.with_claim(|stage, value| match stage {
            Stage::Pending => value.call([]).inspect(|given| self.store(Stage::Called, given.clone())),
            Stage::Called | Stage::Realised => Ok(value),
        })
    }

    #[inline]
    fn realise(&self) -> Result<Value> {
        let known = self.state.read(|state| (state.stage == Stage::Realised).then(|| state.value.clone()));
        known.map_or_else(|| self.realise_slowly(), Ok)
    }

    /// As on the JVM, it is realised whatever `other` is.
    fn is_same_sequence(&self, other: &Value, same: impl Sameness) -> Result<bool> {
        self.realise()?;
        collection::same_sequence(self.as_value(), other, same)
    }

    #[inline(never)]
    fn realise_slowly(&self) -> Result<Value> {
        self.with_claim(|stage, value| {
            let given = if stage == Stage::Pending { call_and_drop(value)? } else { value };
            if given.is_nil() || given.is_a::<Cons>() || given.is_a::<ChunkedCons>() {
                self.store(Stage::Realised, given.clone());
                return Ok(given);
            }
            // Holding `given` would keep a long chain alive. As on the JVM, a throw from here on
            // leaves the seq empty.
            self.store(Stage::Called, Value::NIL);
            resolve(given).inspect(|seq| self.store(Stage::Realised, seq.clone()))
        })
    }
}

#[inline(always)]
fn call_and_drop(thunk: Value) -> Result<Value> {
    let given = thunk.call([]);
    thunk.try_cast::<Closure>().into_iter().for_each(Ref::release_directly);
    given
}

impl Object for LazySeq {
    const LISTS_ITSELF: bool = true;

    shared_methods!(print_in_parentheses);

    const CLASS: Option<&'static Class> = Some(&classes::LAZY_SEQ);

    fn equiv(this: &Ref<Self>, other: &Value) -> Result<bool> {
        this.is_same_sequence(other, equality::equiv)
    }

    fn equals(this: &Ref<Self>, other: &Value) -> Result<bool> {
        this.is_same_sequence(other, equality::equals)
    }

    fn hasheq(this: &Ref<Self>) -> Result<i32> {
        collection::hash_sequence(this.as_value())
    }

    fn hash_code(this: &Ref<Self>) -> Result<i32> {
        list::or_empty(this.realise()?).hash_code()
    }

    fn with_meta(this: Ref<Self>, meta: Value) -> Result<Value> {
        this.realise()?;
        Ok(super::annotate(this.into(), meta))
    }

    fn is_realized(this: &Ref<Self>) -> Result<bool> {
        Ok(this.state.read(|state| state.stage != Stage::Pending))
    }

    fn seq(this: Ref<Self>) -> Result<Value> {
        if this.is_unique() { resolve(this.into()) } else { this.realise() }
    }

    fn first(this: &Ref<Self>) -> Result<Value> {
        super::first(&this.realise()?)
    }

    fn next(this: Ref<Self>) -> Result<Value> {
        super::next(Self::seq(this)?)
    }

    fn rest(this: Ref<Self>) -> Result<Value> {
        super::rest(Self::seq(this)?)
    }

    fn conj(this: Ref<Self>, item: Value) -> Result<Value> {
        super::cons(item, Self::seq(this)?)
    }
}
