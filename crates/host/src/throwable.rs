//! The constructors that all exceptions share.

use clj_runtime::error::Throwable;
use clj_runtime::stack::StackTrace;
use clj_runtime::{Class, Value, classes, number};

fn index_message(class: &Class, index: &Value) -> Value {
    match class.simple_name().strip_suffix("IndexOutOfBoundsException") {
        Some("") | None => format!("Index out of range: {index}").into(),
        Some(sort) => format!("{sort} index out of range: {index}").into(),
    }
}

/// An exception of `class`, from a message, a cause, both or neither.
pub fn new_throwable(class: &'static Class, args: &mut [Value]) -> Option<Value> {
    let is_message = |value: &Value| value.is_nil() || value.as_str().is_some();
    let is_cause = |value: &Value| value.is_nil() || value.is_instance(&classes::THROWABLE);
    let has_data = class == &classes::EXCEPTION_INFO;
    let has_no_trace = matches!(args, [_, _, _, is_writable] if !is_writable.is_truthy());
    let [message, data, cause] = match args {
        [message, data] if has_data && data.is_map() && is_message(message) => {
            [message.take(), data.take(), Value::NIL]
        }
        [message, data, cause] if has_data && data.is_map() && is_cause(cause) => {
            [message.take(), data.take(), cause.take()]
        }
        [count, name] if class == &classes::ARITY_EXCEPTION => {
            [format!("Wrong number of args ({count}) passed to: {name}").into(), Value::NIL, Value::NIL]
        }
        [index]
            if number::as_integer(index).is_some()
                && class.extends(&classes::INDEX_OUT_OF_BOUNDS_EXCEPTION) =>
        {
            [index_message(class, index), Value::NIL, Value::NIL]
        }
        [cause, message] if is_cause(cause) && !cause.is_nil() && is_message(message) && !has_data => {
            [message.take(), Value::NIL, cause.take()]
        }
        [] if !has_data => Default::default(),
        [message] if !has_data && is_message(message) => [message.take(), Value::NIL, Value::NIL],
        [cause] if !has_data && is_cause(cause) => [cause.to_string().into(), Value::NIL, cause.take()],
        [detail] if class == &classes::ASSERTION_ERROR => [detail.to_string().into(), Value::NIL, Value::NIL],
        [message, cause] | [message, cause, _, _] if !has_data && is_message(message) && is_cause(cause) => {
            [message.take(), Value::NIL, cause.take()]
        }
        _ => return None,
    };
    let exception = Throwable::new(class, message, data, cause);
    if has_no_trace {
        exception.trace.set(StackTrace::given(Vec::new()));
    }
    Some(exception.into())
}
