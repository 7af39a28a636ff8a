//! `Throwable`, and the constructors that all its descendants share.

use clj_runtime::error::Throwable;
use clj_runtime::{Class, Ref, Result, Value, builtins, classes, throw};

/// An exception of `class`, from a message, a cause, both or neither.
pub(crate) fn construct(class: &'static Class, args: &mut [Value]) -> Option<Value> {
    let is_message = |value: &Value| value.is_nil() || value.as_str().is_some();
    let is_cause = |value: &Value| value.is_nil() || value.is_instance(&classes::THROWABLE);
    let has_data = class == &classes::EXCEPTION_INFO;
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
        [] if !has_data => Default::default(),
        [message] if !has_data && is_message(message) => [message.take(), Value::NIL, Value::NIL],
        [cause] if !has_data && is_cause(cause) => [cause.to_string().into(), Value::NIL, cause.take()],
        [detail] if class == &classes::ASSERTION_ERROR => [detail.to_string().into(), Value::NIL, Value::NIL],
        [message, cause] if !has_data && is_message(message) && is_cause(cause) => {
            [message.take(), Value::NIL, cause.take()]
        }
        _ => return None,
    };
    Some(Throwable::new(class, message, data, cause).into())
}

fn throwable(value: &Value) -> Result<&Ref<Throwable>> {
    value.expect(&classes::THROWABLE)
}

builtins! { pub static THROWABLE in "java.lang.Throwable";
    ".getMessage" { fn(this: &Value) -> Result<Value> { Ok(throwable(this)?.message.clone()) } }
    ".getLocalizedMessage" { fn(this: &Value) -> Result<Value> { Ok(throwable(this)?.message.clone()) } }
    ".getCause" { fn(this: &Value) -> Result<Value> { Ok(throwable(this)?.cause.get()) } }
    ".initCause" {
        fn(this: Value, cause: Value) -> Result<Value> {
            if this.is(&cause) {
                return Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "Self-causation not permitted"));
            }
            if !throwable(&this)?.cause.get().is_nil() {
                return Err(throw!(ILLEGAL_STATE_EXCEPTION, "Can't overwrite cause with {cause}"));
            }
            cause.clone().non_nil().as_ref().map(throwable).transpose()?;
            throwable(&this)?.cause.set(cause);
            Ok(this)
        }
    }
    ".fillInStackTrace" { fn(this: Value) -> Result<Value> { throwable(&this)?.frames.set(Vec::new()); Ok(this) } }
    ".addSuppressed" {
        fn(this: &Value, other: Value) -> Result<()> {
            if this.is(&other) {
                return Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "Self-suppression not permitted"));
            }
            let other = other.checked_instance(&classes::THROWABLE)?;
            throwable(this).map(|outer| outer.suppressed.update(|all| all.push(other)))
        }
    }
    ".getSuppressed" {
        fn(this: &Value) -> Result<Value> {
            clj_runtime::array::from_items(&classes::THROWABLE, throwable(this)?.suppressed.get().into_iter())
        }
    }
}

builtins! { pub static WITH_DATA in "clojure.lang.IExceptionInfo";
    ".getData" { fn(this: &Value) -> Result<Value> { Ok(throwable(this)?.data.clone()) } }
    ".-data" { fn(this: &Value) -> Result<Value> { Ok(throwable(this)?.data.clone()) } }
}

/// The count and the name in the message of an `ArityException`.
fn arity_parts(this: &Value) -> Result<Option<(&str, &str)>> {
    let message = throwable(this)?.message.as_str();
    Ok(message.and_then(|message| message.split_once('(')?.1.split_once(") passed to: ")))
}

builtins! { pub static ARITY in "clojure.lang.ArityException";
    ".-actual" { fn(this: &Value) -> Result<Option<Value>> { Ok(arity_parts(this)?.and_then(|(count, _)| count.parse().ok().map(Value::int))) } }
    ".-name" { fn(this: &Value) -> Result<Option<String>> {
        let class_name = |name: &str| clj_runtime::class::munge(&name.replace('/', "$"));
        Ok(arity_parts(this)?.map(|(_, name)| class_name(name)))
    } }
}
