//! Agents.

use std::sync::atomic::Ordering::Relaxed;

use clj_runtime::builtins;
use clj_runtime::concurrent::{self, Agent, Executor, Pool};
use clj_runtime::{Ref, Rest, Result, Value, keyword, map};

use crate::references::apply_options;

fn send(executor: Value, agent: Value, f: Value, args: Rest) -> Result<Value> {
    Agent::of(&agent)?.send(executor, f, args.0).map(|()| agent)
}

fn agent(state: Value, options: Rest) -> Result<Ref<Agent>> {
    let agent = Agent::new(state);
    let options = map::hash_map(options.0)?;
    apply_options(agent.as_value(), &options)?;
    let handler = options.get(keyword!("error-handler"))?.unwrap_or_default();
    let mode = options.get(keyword!("error-mode"))?.filter(Value::is_truthy);
    agent.continues.store(mode.map_or(handler.is_truthy(), |mode| mode.is(keyword!("continue"))), Relaxed);
    agent.error_handler.set(handler);
    Ok(agent)
}

#[builtins]
impl clojure::core {
    /// Returns an agent that holds state. The options are :meta, :validator, :error-handler and :error-mode,
    /// which is :continue if there is a handler and otherwise :fail.
    fn agent(state: Value, options: Rest) -> Result<Ref<Agent>> {
        agent(state, options)
    }

    /// Has the agent's state become (f state args...), later and on a bounded pool of threads.
    /// Returns the agent.
    fn send(a: Value, f: Value, args: Rest) -> Result<Value> {
        send(Pool::Bounded.get(), a, f, args)
    }

    /// Like send, for an action that may block: it gets a thread to itself.
    fn send_off(a: Value, f: Value, args: Rest) -> Result<Value> {
        send(Pool::Unbounded.get(), a, f, args)
    }

    /// Like send, on the given executor.
    fn send_via(executor: Value, a: Value, f: Value, args: Rest) -> Result<Value> {
        send(executor, a, f, args)
    }

    /// Lets what the running action has sent go now, not when it ends. Returns how many sends those were.
    fn release_pending_sends() -> i32 {
        concurrent::release_pending_sends() as i32
    }

    /// The exception that the agent failed with, or nil.
    fn agent_error(a: &Value) -> Result<Option<Value>> {
        Ok(Agent::of(a)?.error())
    }

    /// Gives a failed agent new-state, which it returns, and resumes its actions.
    /// :clear-actions true drops them.
    fn restart_agent(a: &Value, new_state: Value, options: Rest) -> Result<Value> {
        let clears =
            map::hash_map(options.0)?.get(keyword!("clear-actions"))?.is_some_and(|flag| flag.is_truthy());
        Agent::of(a)?.restart(new_state.clone(), clears).map(|()| new_state)
    }

    /// The agent's error handler, or nil.
    fn error_handler(a: &Value) -> Result<Value> {
        Ok(Agent::of(a)?.error_handler.get())
    }

    /// Has (handler-fn agent exception) called whenever an action of the agent throws.
    #[name("set-error-handler!")]
    fn set_error_handler(a: &Value, handler_fn: Value) -> Result<()> {
        Agent::of(a).map(|a| a.error_handler.set(handler_fn))
    }

    /// :continue if the agent goes on after an error, and :fail if it waits for a restart.
    fn error_mode(a: &Value) -> Result<Value> {
        Ok(if Agent::of(a)?.continues.load(Relaxed) { keyword!("continue") } else { keyword!("fail") }
            .clone())
    }

    /// Sets the agent's error-mode.
    #[name("set-error-mode!")]
    fn set_error_mode(a: &Value, mode: &Value) -> Result<()> {
        Agent::of(a).map(|a| a.continues.store(mode.is(keyword!("continue")), Relaxed))
    }

    /// Makes send use executor.
    #[name("set-agent-send-executor!")]
    fn set_agent_send_executor(executor: Value) -> Value {
        Pool::Bounded.set(executor.clone());
        executor
    }

    /// Makes send-off and future use executor.
    #[name("set-agent-send-off-executor!")]
    fn set_agent_send_off_executor(executor: Value) -> Value {
        Pool::Unbounded.set(executor.clone());
        executor
    }

    /// Refuses new futures and agent actions. Those that have been accepted still finish.
    fn shutdown_agents() {
        let pools = [Pool::Bounded.get(), Pool::Unbounded.get()];
        pools.iter().filter_map(Value::downcast::<Executor>).for_each(|pool| pool.shut_down());
    }
}
