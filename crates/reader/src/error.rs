//! Why a text could not be read.

use std::fmt;

use clj_runtime::error::{Throwable, throw};
use clj_runtime::{Result, Thrown, Value, classes, keyword, map};

use crate::Position;

/// A failure to read a form. `?` throws it as `read-string` does.
#[derive(Debug)]
pub struct ReadError {
    /// What the JVM's reader throws, or what a data reader threw.
    pub cause: Value,
    /// Where reading stopped.
    pub position: Position,
    /// Where the innermost collection or string that was left open starts.
    pub opened: Option<Position>,
    incomplete: bool,
}

impl ReadError {
    pub(crate) fn new(
        cause: Value,
        position: Position,
        opened: Option<Position>,
        incomplete: bool,
    ) -> ReadError {
        ReadError { cause, position, opened, incomplete }
    }

    /// Whether the text ended within a form, so that more of it may help.
    pub fn is_incomplete(&self) -> bool {
        self.incomplete
    }

    /// Throws it as `read` does from a stream with line numbers: in a `ReaderException` that has them.
    pub fn throw_with_position(self) -> Thrown {
        if !self.cause.is_instance(&classes::EXCEPTION) {
            return self.into();
        }
        match position_map([keyword!("clojure.error/line"), keyword!("clojure.error/column")], self.position)
        {
            Ok(data) => {
                let message = self.cause.to_string().into();
                throw(Throwable::new(&classes::READER_EXCEPTION, message, data, self.cause).into())
            }
            Err(thrown) => thrown,
        }
    }
}

/// A map of the line and column under the given keys.
pub(crate) fn position_map([line, column]: [&Value; 2], at: Position) -> Result<Value> {
    map::from_distinct(&mut [
        line.clone(),
        Value::int(at.line as i32),
        column.clone(),
        Value::int(at.column as i32),
    ])
}

/// Shows the message alone.
impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let message = self.cause.downcast::<Throwable>().and_then(|cause| cause.message.as_str());
        f.write_str(message.unwrap_or(self.cause.class_name()))
    }
}

impl From<ReadError> for Thrown {
    fn from(error: ReadError) -> Thrown {
        throw(error.cause)
    }
}
