//! Futures and promises.

use super::{Deadline, Thread, Watched};
use crate::error::{Throwable, throw};
use crate::heap::Shared;
use crate::{Class, Guarded, Object, Ref, Result, Thrown, Trace, Value, classes, function, heap_type, throw};

/// States: waiting → running → done or failed; waiting or running → cancelled.
enum State {
    Waiting(Box<dyn FnOnce() -> Result<Value> + Send>),
    Running(Shared<Ref<Thread>>),
    Done,
    Failed,
    Cancelled,
}

impl State {
    fn is_over(&self) -> bool {
        !matches!(self, State::Waiting(_) | State::Running(_))
    }
}

/// A `java.util.concurrent.Future`.
#[derive(Trace)]
pub struct Future {
    class: &'static Class,
    #[trace(plain)]
    state: Watched<State>,
    /// Its value or its exception, once it is done or has failed.
    outcome: Guarded<Value>,
}

heap_type!(Future);

impl Future {
    /// A future of `class` that has not begun.
    pub fn new(class: &'static Class, body: impl FnOnce() -> Result<Value> + Send + 'static) -> Ref<Future> {
        Ref::new(Future {
            class,
            state: Watched::new(State::Waiting(Box::new(body))),
            outcome: Guarded::default(),
        })
    }

    /// The future that `value` is.
    pub fn of(value: &Value) -> Result<&Ref<Future>> {
        value.expect(&classes::FUTURE)
    }

    /// Runs the body on the calling thread, unless it has begun or was cancelled.
    pub fn run(&self) {
        let running = State::Running(Shared::new(Thread::current()));
        let claim =
            |state: &mut State| matches!(state, State::Waiting(_)).then(|| std::mem::replace(state, running));
        let Some(State::Waiting(body)) = self.state.with(claim) else { return };
        let (end, outcome) = match crate::error::guard(body) {
            Ok(value) => (State::Done, value),
            Err(thrown) => (State::Failed, thrown.take()),
        };
        self.outcome.set(outcome);
        self.state.update(|state| (!state.is_over()).then(|| *state = end));
    }

    /// Cancels it unless it is over, and says whether it did.
    pub fn cancel(&self, interrupts: bool) -> bool {
        self.state.update(|state| {
            let cancelled = (!state.is_over()).then(|| std::mem::replace(state, State::Cancelled));
            if interrupts && let Some(State::Running(thread)) = &cancelled {
                thread.interrupt();
            }
            cancelled.is_some()
        })
    }

    /// Whether it was cancelled.
    pub fn is_cancelled(&self) -> bool {
        self.state.with(|state| matches!(state, State::Cancelled))
    }

    /// Whether it has ended in any way.
    pub fn is_done(&self) -> bool {
        self.state.with(|state| state.is_over())
    }

    /// Waits for it to end. Returns false at the deadline.
    pub fn wait(&self, deadline: Deadline) -> Result<bool> {
        Ok(self.state.wait(deadline, |state| state.is_over().then_some(()))?.is_some())
    }

    /// Its value, or `None` at the deadline.
    pub fn get(&self, deadline: Deadline) -> Result<Option<Value>> {
        if !self.wait(deadline)? {
            return Ok(None);
        }
        let outcome = self.state.with(|state| match state {
            State::Done => Ok(self.outcome.get()),
            State::Failed => Err(Some(self.outcome.get())),
            _ => Err(None),
        });
        outcome
            .map(Some)
            .map_err(|cause| cause.map_or_else(|| throw!(CANCELLATION_EXCEPTION), execution_error))
    }
}

impl Ref<Future> {
    /// A `Runnable` that runs it.
    pub fn task(&self) -> Value {
        function::from_fn(self.to_value(), |future, _| {
            Future::of(future).map(|future| future.run()).map(Value::from)
        })
    }
}

fn execution_error(cause: Value) -> Thrown {
    throw(Throwable::new(&classes::EXECUTION_EXCEPTION, cause.to_string().into(), Value::NIL, cause).into())
}

impl Object for Future {
    fn class(this: &Ref<Self>) -> &'static Class {
        this.class
    }

    /// A `FutureTask` is a `Runnable`, and those are called as functions.
    fn invoke(this: &Ref<Self>, args: &mut [Value]) -> Result<Value> {
        if this.class == &classes::FUTURE_CALL || !args.is_empty() {
            return Err(this.as_value().cast_error(&classes::I_FN));
        }
        this.run();
        Ok(Value::NIL)
    }

    fn dereference(this: &Ref<Self>) -> Result<Value> {
        this.get(Deadline::NEVER).map(Value::from)
    }

    fn is_realized(this: &Ref<Self>) -> Result<bool> {
        Ok(this.is_done())
    }
}

/// What `promise` makes. States: empty → delivered, for good.
#[derive(Trace)]
pub struct Promise {
    value: Guarded<Option<Value>>,
    #[trace(plain)]
    delivery: Watched<()>,
}

heap_type!(Promise);

impl Promise {
    /// An empty promise.
    pub fn empty() -> Ref<Promise> {
        Ref::new(Promise { value: Guarded::default(), delivery: Watched::default() })
    }

    fn get(&self, deadline: Deadline) -> Result<Option<Value>> {
        self.delivery.wait(deadline, |()| self.value.get())
    }
}

impl Object for Promise {
    const CLASS: Option<&'static Class> = Some(&classes::PROMISE);

    /// Delivers the argument. Only the first call does, and gives the promise.
    fn invoke(this: &Ref<Self>, args: &mut [Value]) -> Result<Value> {
        let [value] = args else { return Err(function::arity_error(args.len(), classes::PROMISE.name())) };
        let deliver = |slot: &mut Option<Value>| slot.is_none().then(|| *slot = Some(value.take()));
        Ok(this.delivery.update(|()| this.value.update(deliver)).map(|()| this.clone()).into())
    }

    fn dereference(this: &Ref<Self>) -> Result<Value> {
        this.get(Deadline::NEVER).map(Value::from)
    }

    fn is_realized(this: &Ref<Self>) -> Result<bool> {
        Ok(this.value.read(Option::is_some))
    }
}

/// `deref` with a timeout.
pub fn deref_within(reference: &Value, millis: i64, late: Value) -> Result<Value> {
    if let Some(own) = reference.class().user_type().and_then(|user_type| user_type.method("deref", 3)) {
        return own.call([reference.clone(), millis.into(), late]);
    }
    if reference.class().user_type().is_some() && reference.is_instance(&classes::FUTURE) {
        let by_get = crate::prelude::members(&classes::FUTURE)?.get(&"deref within".into())?;
        return Value::from(by_get).call([reference.clone(), millis.into(), late]);
    }
    let deadline = Deadline::after_millis(millis);
    let value = match reference.downcast::<Promise>() {
        Some(promise) => promise.get(deadline)?,
        None => Future::of(reference)?.get(deadline)?,
    };
    Ok(value.unwrap_or(late))
}
