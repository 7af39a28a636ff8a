//! Futures, promises, locks, agents and refs.

use std::sync::atomic::Ordering::Relaxed;

use clj_runtime::concurrent::transaction::{self, Transactional};
use clj_runtime::concurrent::{self, Agent, Deadline, Executor, Future, Pool, Promise, monitor};
use clj_runtime::heap::Shared;
use clj_runtime::var::binding::Conveyed;
use clj_runtime::{Ref, Rest, Result, Value, builtins, classes, keyword, map, number};

use crate::references::apply_options;

fn send(executor: Value, agent: Value, f: Value, args: Rest) -> Result<Value> {
    Agent::of(&agent)?.send(executor, f, args.0).map(|()| agent)
}

fn agent(state: Value, options: Rest) -> Result<Ref<Agent>> {
    let (agent, options) = (Agent::new(state), map::hash_map(options.0)?);
    apply_options(agent.as_value(), &options)?;
    let handler = options.get(keyword!("error-handler"))?.unwrap_or_default();
    let mode = options.get(keyword!("error-mode"))?.filter(Value::is_truthy);
    agent.continues.store(mode.map_or(handler.is_truthy(), |mode| mode.is(keyword!("continue"))), Relaxed);
    agent.error_handler.set(handler);
    Ok(agent)
}

fn transactional(state: Value, options: Rest) -> Result<Ref<Transactional>> {
    let (target, options) = (Transactional::new(state), map::hash_map(options.0)?);
    apply_options(target.as_value(), &options)?;
    for (key, bound) in
        [(keyword!("min-history"), &target.min_history), (keyword!("max-history"), &target.max_history)]
    {
        if let Some(count) = options.get(key)?.filter(Value::is_truthy) {
            bound.store(number::to_int(&count)?, Relaxed);
        }
    }
    Ok(target)
}

builtins! { pub static TABLE in "clojure.core";
    /// Calls f on another thread, with this thread's bindings, and returns a future of the result.
    "future-call" {
        fn(f: Value) -> Result<Ref<Future>> {
            let (f, bindings) = (Shared::new(f), Conveyed::capture());
            let future = Future::new(&classes::FUTURE_CALL, move || bindings.run(|| f.into_inner().call([])));
            Pool::Unbounded.execute(future.task()).map(|()| future)
        }
    }
    /// True when x is a future.
    "future?" { fn(x: &Value) -> bool { x.is_instance(&classes::FUTURE) } }
    /// Returns a promise: deref of it waits until some thread delivers a value.
    "promise" { fn() -> Ref<Promise> { Promise::empty() } }
    /// Gives the promise its value and returns it, or returns nil if it has one already.
    "deliver" { fn(promise: &Value, val: Value) -> Result<Value> { promise.call([val]) } }

    /// Returns an agent that holds state. The options are :meta, :validator, :error-handler and :error-mode,
    /// which is :continue if there is a handler and otherwise :fail.
    "agent" { fn(state: Value, options: Rest) -> Result<Ref<Agent>> { agent(state, options) } }
    /// Has the agent's state become (f state args...), later and on a bounded pool of threads.
    /// Returns the agent.
    "send" { fn(a: Value, f: Value, args: Rest) -> Result<Value> { send(Pool::Bounded.get(), a, f, args) } }
    /// Like send, for an action that may block: it gets a thread to itself.
    "send-off" {
        fn(a: Value, f: Value, args: Rest) -> Result<Value> { send(Pool::Unbounded.get(), a, f, args) }
    }
    /// Like send, on the given executor.
    "send-via" {
        fn(executor: Value, a: Value, f: Value, args: Rest) -> Result<Value> { send(executor, a, f, args) }
    }
    /// Lets what the running action has sent go now, not when it ends. Returns how many sends those were.
    "release-pending-sends" { fn() -> i32 { concurrent::release_pending_sends() as i32 } }
    /// The exception that the agent failed with, or nil.
    "agent-error" { fn(a: &Value) -> Result<Option<Value>> { Ok(Agent::of(a)?.error()) } }
    /// Gives a failed agent new-state, which it returns, and resumes its actions.
    /// :clear-actions true drops them.
    "restart-agent" {
        fn(a: &Value, new_state: Value, options: Rest) -> Result<Value> {
            let clears = map::hash_map(options.0)?
                .get(keyword!("clear-actions"))?
                .is_some_and(|flag| flag.is_truthy());
            Agent::of(a)?.restart(new_state.clone(), clears).map(|()| new_state)
        }
    }
    /// The agent's error handler, or nil.
    "error-handler" { fn(a: &Value) -> Result<Value> { Ok(Agent::of(a)?.error_handler.get()) } }
    /// Has (handler-fn agent exception) called whenever an action of the agent throws.
    "set-error-handler!" {
        fn(a: &Value, handler_fn: Value) -> Result<()> {
            Agent::of(a).map(|a| a.error_handler.set(handler_fn))
        }
    }
    /// :continue if the agent goes on after an error, and :fail if it waits for a restart.
    "error-mode" {
        fn(a: &Value) -> Result<Value> {
            Ok(if Agent::of(a)?.continues.load(Relaxed) { keyword!("continue") } else { keyword!("fail") }
                .clone())
        }
    }
    /// Sets the agent's error-mode.
    "set-error-mode!" {
        fn(a: &Value, mode: &Value) -> Result<()> {
            Agent::of(a).map(|a| a.continues.store(mode.is(keyword!("continue")), Relaxed))
        }
    }
    /// Makes send use executor.
    "set-agent-send-executor!" {
        fn(executor: Value) -> Value { Pool::Bounded.set(executor.clone()); executor }
    }
    /// Makes send-off and future use executor.
    "set-agent-send-off-executor!" {
        fn(executor: Value) -> Value { Pool::Unbounded.set(executor.clone()); executor }
    }
    /// Refuses new futures and agent actions. Those that have been accepted still finish.
    "shutdown-agents" {
        fn() -> () {
            let pools = [Pool::Bounded.get(), Pool::Unbounded.get()];
            pools.iter().filter_map(Value::downcast::<Executor>).for_each(|pool| pool.shut_down());
        }
    }

    /// Returns a ref that holds x. The options are :meta, :validator, :min-history and :max-history.
    "ref" {
        fn(x: Value) -> Ref<Transactional> { Transactional::new(x) }
        fn(x: Value, options: Rest) -> Result<Ref<Transactional>> { transactional(x, options) }
    }
    /// In a transaction, sets the ref to val and returns val.
    "ref-set" {
        fn(reference: &Value, val: Value) -> Result<Value> { Transactional::of(reference)?.set(val) }
    }
    /// In a transaction, sets the ref to (f its-value args...) and returns that.
    "alter" {
        fn(reference: &Value, f: &Value, args: Rest) -> Result<Value> {
            Transactional::of(reference)?.alter(f, args.0)
        }
    }
    /// Like alter, but f is applied again to the latest value at the commit, so other commits cause no retry.
    "commute" {
        fn(reference: &Value, f: Value, args: Rest) -> Result<Value> {
            Transactional::of(reference)?.commute(f, args.0)
        }
    }
    /// Returns the ref's value, and lets the transaction commit only if the ref still has it.
    "ensure" { fn(reference: &Value) -> Result<Value> { Transactional::of(reference)?.ensure() } }
    /// How many old values the ref keeps for transactions that began before them.
    "ref-history-count" {
        fn(reference: &Value) -> Result<i32> { Ok(Transactional::of(reference)?.history_count() as i32) }
    }
    /// The least number of old values that the ref keeps. Given n, sets that and returns the ref.
    "ref-min-history" {
        fn(reference: &Value) -> Result<i32> { Ok(Transactional::of(reference)?.min_history.load(Relaxed)) }
        fn(reference: Value, n: i32) -> Result<Value> {
            Transactional::of(&reference)?.min_history.store(n, Relaxed);
            Ok(reference)
        }
    }
    /// The greatest number of old values that the ref keeps. Given n, sets that and returns the ref.
    "ref-max-history" {
        fn(reference: &Value) -> Result<i32> { Ok(Transactional::of(reference)?.max_history.load(Relaxed)) }
        fn(reference: Value, n: i32) -> Result<Value> {
            Transactional::of(&reference)?.max_history.store(n, Relaxed);
            Ok(reference)
        }
    }
}

builtins! { pub static INTERNAL in "clj-jit.rt";
    /// Takes the lock of x, waiting for it if need be.
    "enter-monitor" { fn(x: &Value) -> Result<bool> { monitor::enter(x, Deadline::NEVER) } }
    /// Undoes one enter-monitor.
    "exit-monitor" { fn(x: &Value) -> Result<()> { monitor::exit(x) } }
    /// Calls body in a transaction.
    "transact" { fn(body: &Value) -> Result<Value> { transaction::run(body) } }
    /// True in a transaction.
    "in-transaction?" { fn() -> bool { transaction::is_running() } }
    /// How many threads can run at once.
    "processors" { fn() -> usize { concurrent::processors() } }
}
