//! The classes that the runtime names.
//!
//! No Rust code uses some of these. Declaring a class also marks it as one that works, which reflection asks.

mod clojure;
mod java;
mod threads;
mod throwables;

pub use clojure::*;
pub use java::*;
pub use threads::*;
pub use throwables::*;

use crate::Class;

/// Stands in for the class of `nil`, which is an instance of nothing.
pub static NIL: Class = Class::new("nil", &[], false);
