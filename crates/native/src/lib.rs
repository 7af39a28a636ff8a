//! Clojure functions whose code is written in Zig, or is in a C library. It knows no forms or macros.
//!
//! A [`Definition`] is what a `defnz` or `defc` says. For Zig it gives a wrapper's source, whose hash
//! names an artifact in a [`Store`]. The library's symbol is then bound, through a stub from the
//! backend, as a [`Function`].

#![allow(improper_ctypes_definitions, reason = "`Result<Value>` is one word, as the runtime pins")]

mod artifact;
mod convert;
mod definition;
mod function;
mod library;
mod panic;
mod pointer;
mod signature;
mod store;
mod toolchain;
mod variadic;
mod wrapper;

pub use definition::Definition;
pub use function::{Function, Origin};
pub use store::{Root, Store, bake_into, baked_files};

use clj_runtime::error::{Throwable, throw};
use clj_runtime::{Keyword, Thrown, Value, classes, map};

/// Throws an `ex-info` whose data has these keywords for keys.
fn throw_info(message: String, data: impl IntoIterator<Item = (&'static str, Value)>) -> Thrown {
    let mut entries = data.into_iter();
    match entries.try_fold(map::empty(), |map, (key, value)| map.assoc(Keyword::parse(key).into(), value)) {
        Ok(data) => throw(Throwable::new(&classes::EXCEPTION_INFO, message.into(), data, Value::NIL).into()),
        Err(thrown) => thrown,
    }
}
