//! Threads, and the objects through which they meet.
//!
//! A thread waits on a [`Watched`] cell. The values in one pass through the barrier as they go in, and
//! the cycle collector does not see them.

mod agent;
mod counter;
mod executor;
mod future;
pub mod monitor;
mod pause;
mod thread;
pub mod transaction;
mod watched;

pub use agent::{Agent, Pool, release_pending_sends};
pub use counter::Counter;
pub use executor::Executor;
pub use future::{Future, Promise, deref_within};
pub(crate) use pause::{back_off, pause};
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
