//! Making exceptions that carry data, and taking any exception apart.

use clj_runtime::error::{Frame, Throwable};
use clj_runtime::{Ref, Result, Symbol, Value, builtins, classes, map, vector};

builtins! { pub static TABLE in "clojure.core";
    /// Returns an ExceptionInfo with the message msg, the map data and, optionally, a cause.
    "ex-info" {
        fn(msg: Value, data: Value) -> Result<Ref<Throwable>> { ex_info(msg, data, Value::NIL) }
        fn(msg: Value, data: Value, cause: Value) -> Result<Ref<Throwable>> { ex_info(msg, data, cause) }
    }

    /// Returns the map that ex carries, or nil if it is not an exception with one.
    "ex-data" { fn(ex: &Value) -> Option<Value> { Throwable::of(ex).map(|ex| ex.data.clone()) } }

    /// Returns the message of ex, or nil if it is not an exception with one.
    "ex-message" { fn(ex: &Value) -> Option<Value> { Throwable::of(ex).map(|ex| ex.message.clone()) } }

    /// Returns the cause of ex, or nil if it is not an exception with one.
    "ex-cause" { fn(ex: &Value) -> Option<Value> { Throwable::of(ex).map(|ex| ex.cause.get()) } }
}

builtins! { pub static INTERNAL in "clj-jit.rt";
    /// Returns a vector of [class method file line] for each function that ex has left, innermost first.
    "trace" {
        fn(ex: &Value) -> Result<Value> {
            let frames = Throwable::of(ex).ok_or_else(|| ex.cast_error(&classes::THROWABLE))?.frames.get();
            Ok(vector::from_iter(frames.iter().map(describe)))
        }
    }
}

fn ex_info(message: Value, data: Value, cause: Value) -> Result<Ref<Throwable>> {
    Ok(Throwable::new(
        &classes::EXCEPTION_INFO,
        message.nil_or_instance(&classes::STRING)?,
        data.nil_or_instance(&classes::I_PERSISTENT_MAP)?.non_nil().unwrap_or_else(map::empty),
        cause.nil_or_instance(&classes::THROWABLE)?,
    ))
}

fn describe(frame: &Frame) -> Value {
    vector::from_arguments(&mut [
        Symbol::new(None, &frame.class_name()).into(),
        Symbol::new(None, "invoke").into(),
        frame.file_name().into(),
        i64::from(frame.line).into(),
    ])
}
