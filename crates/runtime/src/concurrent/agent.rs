//! Agents, and the two pools that they and futures run on.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{LazyLock, Mutex};

use super::{Executor, call_as, processors, transaction};
use crate::error::{Throwable, guard, throw};
use crate::heap::{Shared, lock};
use crate::observers::Observers;
use crate::var::binding::{self, Conveyed};
use crate::var::core::AGENT;
use crate::{
    Class, Guarded, Object, Ref, Result, Thrown, Trace, Value, classes, function, heap_type, seq, throw,
};

/// One of the two standard executors.
#[derive(Clone, Copy)]
pub enum Pool {
    /// For `send`: a few more threads than processors.
    Bounded,
    /// For `send-off` and `future`: as many threads as it takes.
    Unbounded,
}

impl Pool {
    fn slot(self) -> &'static Mutex<Shared> {
        fn pool(name: &str, most: usize) -> Mutex<Shared> {
            Mutex::new(Shared::new(
                Executor::new(
                    &classes::THREAD_POOL_EXECUTOR,
                    format!("clojure-agent-{name}-pool-"),
                    most,
                    Value::NIL,
                )
                .into(),
            ))
        }
        static BOUNDED: LazyLock<Mutex<Shared>> = LazyLock::new(|| pool("send", processors() + 2));
        static UNBOUNDED: LazyLock<Mutex<Shared>> = LazyLock::new(|| pool("send-off", usize::MAX));
        match self {
            Pool::Bounded => &BOUNDED,
            Pool::Unbounded => &UNBOUNDED,
        }
    }

    /// The executor.
    pub fn get(self) -> Value {
        Value::clone(&lock(self.slot()))
    }

    /// Replaces the executor.
    pub fn set(self, executor: Value) {
        *lock(self.slot()) = Shared::new(executor);
    }

    /// Has the executor run `task`.
    pub fn execute(self, task: Value) -> Result<()> {
        execute(&self.get(), task)
    }
}

fn execute(executor: &Value, task: Value) -> Result<()> {
    match executor.downcast::<Executor>() {
        Some(pool) => pool.execute(task),
        None => call_as("execute", executor, [task]).map(drop),
    }
}

/// A `clojure.lang.Agent`.
#[derive(Trace)]
pub struct Agent {
    /// Its metadata, validator and watches.
    pub observers: Observers,
    /// A function of the agent and an exception, or `nil`.
    pub error_handler: Guarded<Value>,
    /// Whether it goes on after an action throws.
    pub continues: AtomicBool,
    state: Guarded<Value>,
    /// The exception that it failed with, or `nil`. It changes only under the lock of the mailbox.
    error: Guarded<Value>,
    mailbox: Mutex<Mailbox>,
}

heap_type!(Agent);

/// States: idle ⇄ active, with one task on an executor; active → failed → idle or active by a restart.
#[derive(Default)]
struct Mailbox {
    actions: VecDeque<Action>,
    is_active: bool,
}

struct Action {
    function: Shared,
    args: Shared,
    executor: Shared,
    bindings: Conveyed,
}

/// An action on its way to an agent.
pub(super) struct Message(Ref<Agent>, Action);

thread_local! {
    /// During an action, what it has sent.
    static HELD: RefCell<Option<Vec<Message>>> = const { RefCell::new(None) };
}

impl Message {
    /// Delivers it, unless a transaction or an action has to finish first.
    pub(super) fn dispatch(self) {
        let mut message = transaction::defer(self);
        HELD.with_borrow_mut(|held| held.as_mut().map(|held| held.extend(message.take())));
        message.into_iter().for_each(Message::deliver);
    }

    fn deliver(self) {
        let Message(agent, action) = self;
        agent.change_mailbox(|mailbox| mailbox.actions.push_back(action));
    }
}

/// Delivers what the running action has sent so far, and says how many.
pub fn release_pending_sends() -> usize {
    let held = HELD.with_borrow_mut(|held| held.as_mut().map(std::mem::take)).unwrap_or_default();
    let count = held.len();
    held.into_iter().for_each(Message::deliver);
    count
}

impl Agent {
    /// An agent that fails at its first error.
    pub fn new(state: Value) -> Ref<Agent> {
        Ref::new(Agent {
            observers: Observers::default(),
            error: Guarded::default(),
            error_handler: Guarded::default(),
            continues: false.into(),
            state: Guarded::new(state),
            mailbox: Mutex::default(),
        })
    }

    /// The agent that `value` is.
    pub fn of(value: &Value) -> Result<&Ref<Agent>> {
        value.expect(&classes::AGENT)
    }

    /// The exception that it failed with.
    pub fn error(&self) -> Option<Value> {
        self.error.get().non_nil()
    }
}

impl Ref<Agent> {
    /// Has its state replaced by `(function state args...)`, on `executor`.
    pub fn send(&self, executor: Value, function: Value, args: Value) -> Result<()> {
        if let Some(cause) = self.error() {
            let message = "Agent is failed, needs restart".into();
            return Err(throw(
                Throwable::new(&classes::RUNTIME_EXCEPTION, message, Value::NIL, cause).into(),
            ));
        }
        let [function, args, executor] = [function, args, executor].map(Shared::new);
        Message(self.clone(), Action { function, args, executor, bindings: Conveyed::capture() }).dispatch();
        Ok(())
    }

    /// `restart-agent`.
    pub fn restart(&self, state: Value, clears_actions: bool) -> Result<()> {
        self.error().ok_or_else(|| throw!(RUNTIME_EXCEPTION, "Agent does not need a restart"))?;
        self.observers.validate(&state)?;
        self.state.set(state);
        self.change_mailbox(|mailbox| {
            self.error.set(Value::NIL);
            mailbox.actions.retain(|_| !clears_actions);
        });
        Ok(())
    }

    /// Makes a change, then starts the first action if nothing stands in its way.
    fn change_mailbox(&self, change: impl FnOnce(&mut Mailbox)) {
        let mut mailbox = lock(&self.mailbox);
        change(&mut mailbox);
        let next = mailbox.actions.front().filter(|_| !mailbox.is_active && self.error().is_none());
        let Some(executor) = next.map(|action| Value::clone(&action.executor)) else { return };
        mailbox.is_active = true;
        drop(mailbox);
        let task =
            function::from_fn(self.to_value(), |agent, _| Agent::of(agent).map(Ref::act).map(Value::from));
        // As on the JVM, a refusal goes to the error handler and leaves the agent stuck.
        execute(&executor, task).unwrap_or_else(|thrown| self.report(thrown.take()));
    }

    fn report(&self, exception: Value) {
        if let Some(handler) = self.error_handler.get().non_nil() {
            let _ = handler.call([self.to_value(), exception]).map_err(Thrown::take);
        }
    }

    fn act(&self) {
        let Some(Action { function, args, bindings, .. }) = lock(&self.mailbox).actions.pop_front() else {
            return;
        };
        let outer = HELD.replace(Some(Vec::new()));
        let step = || {
            let old = self.state.get();
            let new = function.apply(seq::cons(old.clone(), args.into_inner())?)?;
            self.observers.validate(&new)?;
            self.state.set(new.clone());
            self.observers.notify(self.as_value(), &old, &new).map(|()| release_pending_sends())
        };
        // The handler sees the action's bindings, and what it sends is not held.
        let attempt = || {
            let error = guard(step).map_err(Thrown::take).err();
            HELD.set(outer);
            Ok(error.inspect(|error| self.report(error.clone())))
        };
        let outcome = bindings.run(|| binding::with(vec![(AGENT.clone(), self.to_value())], attempt));
        let error =
            outcome.unwrap_or_else(|thrown| Some(thrown.take())).filter(|_| !self.continues.load(Relaxed));
        self.change_mailbox(|mailbox| {
            mailbox.is_active = false;
            self.error.set(error.into());
        });
    }
}

impl Object for Agent {
    const CLASS: Option<&'static Class> = Some(&classes::AGENT);

    fn meta(this: &Ref<Self>) -> Result<Value> {
        Ok(this.observers.meta.get())
    }

    fn dereference(this: &Ref<Self>) -> Result<Value> {
        Ok(this.state.get())
    }
}
