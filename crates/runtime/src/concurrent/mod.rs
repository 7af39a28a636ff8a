//! Threads, and the objects through which they meet.
//!
//! These objects are made to be shared, so they pass what they hold through the barrier at once and
//! keep it in a [`Watched`] cell, on which a thread can wait.

mod agent;
mod counter;
mod executor;
mod future;
pub mod monitor;
mod thread;
pub mod transaction;
mod watched;

pub use agent::{Agent, Pool, release_pending_sends};
pub use counter::Counter;
pub use executor::Executor;
pub use future::{Future, Promise, deref_within};
pub use thread::{Thread, processors, sleep, wait_for_work};
pub use watched::{Deadline, Watched};

use crate::{Result, Value};

/// Calls an argument that Java types as a functional interface: a function, or an object with `method`.
pub fn call_as<const N: usize>(method: &str, target: &Value, args: [Value; N]) -> Result<Value> {
    match target.class().user_type().and_then(|user_type| user_type.method(method, N + 1)) {
        Some(own) => own.invoke(&mut [target.clone()].into_iter().chain(args).collect::<Vec<_>>()),
        None => target.call(args),
    }
}
