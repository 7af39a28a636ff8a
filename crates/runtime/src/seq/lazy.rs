//! Seqs whose contents a function computes when they are first wanted.

use std::time::Duration;

use crate::collection::{self, Sameness, shared_methods};
use crate::context::Context;
use crate::{Class, Guarded, Object, Ref, Result, Trace, Value, Visitor, classes, equality, poll};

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
#[derive(Clone)]
#[repr(C)]
pub(crate) struct State {
    value: Value,
    stage: Stage,
    /// The thread that has the claim, or [`NOBODY`].
    claimant: usize,
}

const NOBODY: usize = 0;

impl Trace for State {
    fn trace(&self, visitor: &mut Visitor) {
        visitor.value(&self.value);
    }

    fn forget(&mut self) {
        self.value.forget();
    }
}

/// The lazy seq of what `thunk` returns.
#[inline]
pub fn lazy(thunk: Value) -> Value {
    let state = State { value: thunk, stage: Stage::Pending, claimant: NOBODY };
    Ref::new(LazySeq { state: Guarded::new(state) }).into()
}

/// The seq of `value`. A chain of lazy seqs is followed in a loop, so its length costs no stack.
#[inline(always)]
fn resolve(mut value: Value) -> Result<Value> {
    loop {
        value = match value.try_cast::<LazySeq>().map(Ref::try_unique) {
            Err(coll) => return super::quick::of_realised(coll),
            Ok(Err(lazy)) => lazy.call_once()?,
            Ok(Ok(lazy)) => match lazy.into_inner().state.into_inner() {
                State { value: thunk, stage: Stage::Pending, .. } => thunk.call([])?,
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
                None => wait(&mut attempts)?,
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
            // Holding `given` would keep a long chain alive. As on the JVM, a throw from here on
            // leaves the seq empty.
            self.store(Stage::Called, Value::NIL);
            resolve(given).inspect(|seq| self.store(Stage::Realised, seq.clone()))
        })
    }
}

#[inline(always)]
fn call_and_drop(thunk: Value) -> Result<Value> {
    thunk.call([])
}

/// Lets the thread that has the claim get on. Most thunks are quick, so it yields before it sleeps.
#[cold]
fn wait(attempts: &mut u32) -> Result<()> {
    *attempts = attempts.saturating_add(1);
    if *attempts < 64 {
        std::thread::yield_now()
    } else {
        std::thread::sleep(Duration::from_micros(200))
    }
    poll()
}

impl Object for LazySeq {
    shared_methods!(print_in_parentheses);

    const CLASS: Option<&'static Class> = Some(&classes::LAZY_SEQ);

    fn visit(&self, visitor: &mut Visitor) {
        visitor.all(&self.state);
    }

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
        collection::hash_code_of_sequence(this.as_value())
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
