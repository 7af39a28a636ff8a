//! Everything a running Clojure program is made of: values, memory, numbers, strings, collections,
//! seqs, functions and vars. It knows no compiler; [`support`] is what it promises to one.
//!
//! Ownership shows in every signature: a [`Value`] is owned and a `&Value` is borrowed. An operation
//! that takes its collection by value updates it in place when that was the only reference.

#![allow(improper_ctypes_definitions, reason = "`Result<Value>` is one word, as a test pins")]

// So that what the macros write works here too.
extern crate self as clj_runtime;

pub mod builtin;
pub mod class;
pub mod classes;
pub mod concurrent;
pub mod context;
pub mod equality;
pub mod error;
pub mod function;
mod hashes;
pub mod heap;
mod interner;
pub mod multifn;
pub mod murmur;
pub mod name;
pub mod namespace;
pub mod object;
pub mod observers;
pub mod prelude;
pub mod process;
mod processor;
pub mod protocol;
pub mod reference;
pub mod stack;
pub mod string;
pub mod support;
pub mod user;
pub mod value;
pub mod var;

pub mod array;
pub mod collection;
pub mod list;
pub mod map;
pub mod order;
pub mod queue;
pub mod reduce;
pub mod seq;
pub mod set;
pub mod sorted;
pub mod transient;
pub mod vector;

pub mod format;
mod inert;
pub mod io;
pub mod literal;
pub mod number;
pub mod print;
pub mod regex;

pub use builtin::{Builtin, Rest};
pub use class::Class;
pub use clj_derive::{builtins, members};
pub use context::poll;
pub use error::{Result, Thrown};
pub use heap::{Guarded, Ref, Trace, Unique};
pub use name::{Keyword, Symbol};
pub use namespace::Namespace;
pub use object::Object;
pub use string::{Str, Text};
pub use value::Value;
pub use var::Var;

/// The names of the special forms.
#[rustfmt::skip]
pub const SPECIAL_FORMS: [&str; 23] = [
    "def", "if", "do", "let*", "loop*", "recur", "fn*", "letfn*", "quote", "var", "try", "catch", "finally",
    "throw", "set!", "case*", "new", ".", "&", "deftype*", "reify*", "monitor-enter", "monitor-exit",
];
