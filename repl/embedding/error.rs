//! A failure in either language.

use std::fmt;

use clj_engine::diagnostic::{Diagnostic, Rendering};
use clj_runtime::heap::Shared;
use clj_runtime::{Thrown, throw};

use super::Value;

/// The outcome of anything that can throw.
pub type Result<T> = std::result::Result<T, Error>;

/// A Clojure exception, or a message from Rust. It displays as the report that the command would print.
#[derive(Clone)]
pub struct Error {
    report: String,
    exception: Option<Shared>,
}

impl Error {
    /// A failure that Clojure sees as a `RuntimeException` with this message.
    pub fn new(message: impl fmt::Display) -> Error {
        Error { report: message.to_string(), exception: None }
    }

    /// The exception, if Clojure threw it.
    pub fn exception(&self, _: &super::Clojure) -> Option<Value> {
        self.exception.as_deref().cloned().map(Value)
    }

    /// An exception that has passed through Rust is thrown as itself.
    pub(super) fn throw(self) -> Thrown {
        match self.exception {
            Some(exception) => clj_runtime::error::throw(exception.into_inner()),
            None => throw!(RUNTIME_EXCEPTION, "{}", self.report),
        }
    }
}

#[doc(hidden)]
impl From<Thrown> for Error {
    fn from(thrown: Thrown) -> Error {
        let exception = thrown.take();
        let report = Diagnostic::of(&exception).render(Rendering::Plain).trim_end().into();
        Error { report, exception: Some(Shared::new(exception)) }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.report)
    }
}

/// The same as `Display`, since `main` and `unwrap` show this one.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
