//! Making exceptions that carry data, and taking any exception apart.

use clj_runtime::builtins;
use clj_runtime::error::Throwable;
use clj_runtime::stack::{Element, StackTrace};
use clj_runtime::user::Method;
use clj_runtime::{Ref, Result, Symbol, Value, classes, map, vector};

#[builtins]
impl clojure::core {
    /// Returns an ExceptionInfo with the message msg, the map data and, optionally, a cause.
    fn ex_info(msg: Value, data: Value) -> Result<Ref<Throwable>> {
        ex_info(msg, data, Value::NIL)
    }

    #[overload]
    fn ex_info_cause(msg: Value, data: Value, cause: Value) -> Result<Ref<Throwable>> {
        ex_info(msg, data, cause)
    }

    /// Returns the map that ex carries, or nil if it is not an exception with one.
    fn ex_data(ex: &Value) -> Result<Value> {
        part_of(ex, Method::GetData, |ex| ex.data.clone())
    }

    /// Returns the message of ex, or nil if it is not an exception with one.
    fn ex_message(ex: &Value) -> Result<Value> {
        part_of(ex, Method::GetMessage, |ex| ex.message.clone())
    }

    /// Returns the cause of ex, or nil if it is not an exception with one.
    fn ex_cause(ex: &Value) -> Result<Value> {
        part_of(ex, Method::GetCause, Throwable::cause)
    }
}

#[builtins]
impl clj_jit::rt {
    /// Returns a vector of [class method file line] for each call that is under way, or that was when ex
    /// was made, innermost first.
    fn trace() -> Value {
        describe(&StackTrace::here())
    }

    #[overload]
    fn trace_ex(ex: &Value) -> Result<Value> {
        Ok(describe(&Throwable::of(ex).ok_or_else(|| ex.cast_error(&classes::THROWABLE))?.trace.get()))
    }
}

/// What the `getter` of a user type gives, or else the `part` of an exception.
fn part_of(ex: &Value, getter: Method, part: fn(&Throwable) -> Value) -> Result<Value> {
    match getter.defined_by(ex) {
        Some(own) => own.call([ex.clone()]),
        None => Ok(Throwable::of(ex).map(|ex| part(&ex)).into()),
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

fn describe(trace: &StackTrace) -> Value {
    vector::from_iter(trace.elements().into_iter().map(|Element { class, method, file, line }| {
        let name = |name: &str| Symbol::new(None, name).into();
        vector::from_arguments(&mut [name(&class), name(&method), file.into(), i64::from(line).into()])
    }))
}
