//! Exceptions that say more than a message, such as where parsing stopped.

use clj_runtime::error::Throwable;
use clj_runtime::{Class, Result, Value, builtins, classes};

#[builtins]
impl clj_jit::rt {
    /// A new exception of the class, which keeps details, a collection.
    fn detailed_exception(class: &'static Class, message: Value, cause: Value, details: Value) -> Value {
        let exception = Throwable::new(class, message, Value::NIL, cause);
        exception.details.set(details);
        exception.into()
    }

    /// The details of such an exception.
    fn exception_details(exception: &Value) -> Result<Value> {
        Ok(exception.expect::<Throwable>(&classes::THROWABLE)?.details.get())
    }
}
