//! The classes that the runtime names, with the ancestors they have on the JVM.
//! A number in brackets is the class's quick bit; see [`Class::extends`].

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

/// Every class declared here.
pub fn all() -> impl Iterator<Item = &'static Class> {
    [java::TABLE, throwables::TABLE, clojure::TABLE, threads::TABLE].into_iter().flatten().copied()
}
