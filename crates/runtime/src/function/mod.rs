//! Functions and the calling convention.
//!
//! A function value is a [`Closure`]: a [`Lambda`] (the code) followed by its captures. A call with
//! up to [`MAX_DIRECT_ARGS`] arguments jumps through the lambda's entry for that count:
//!
//! ```text
//! extern "C" fn(context, closure: borrowed, arguments: owned...) -> owned result, or 0 after a throw
//! ```
//!
//! An entry starts as an adapter that finds the body, has its code made, and patches the entry.
//! A body with more parameters than that takes a pointer to them, and leaves `nil` in their place.

mod call;
mod class;
mod closure;
mod lambda;
mod variants;

pub use call::{CodeAddress, MAX_DIRECT_ARGS, apply_by_spreading};
pub(crate) use call::{INVOKERS, forwarder};
pub use class::arities_of;
pub use closure::{Closure, from_fn};
pub use lambda::{Arity, Captures, CodeSource, Lambda, MachineCode};
pub use variants::specialise;

use crate::{Thrown, throw};

/// The JVM's limit on positional parameters.
pub const MAX_PARAMETERS: usize = 20;

/// Throws the `ArityException` for passing `count` arguments to the function called `name`.
#[cold]
pub fn arity_error(count: usize, name: &str) -> Thrown {
    let count = if count > MAX_PARAMETERS { format!("> {MAX_PARAMETERS}") } else { count.to_string() };
    throw!(ARITY_EXCEPTION, "Wrong number of args ({count}) passed to: {name}")
}
