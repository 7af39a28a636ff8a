//! `Throwable`, and the fields of Clojure's own exceptions.

use clj_runtime::error::Throwable;
use clj_runtime::{Ref, Result, Value, classes, members, throw};

fn throwable(value: &Value) -> Result<&Ref<Throwable>> {
    value.expect(&classes::THROWABLE)
}

#[members]
impl java::lang::Throwable {
    fn get_message(this: &Value) -> Result<Value> {
        Ok(throwable(this)?.message.clone())
    }

    fn get_localized_message(this: &Value) -> Result<Value> {
        Ok(throwable(this)?.message.clone())
    }

    fn get_cause(this: &Value) -> Result<Value> {
        Ok(throwable(this)?.cause())
    }

    fn init_cause(this: Value, cause: Value) -> Result<Value> {
        if this.is(&cause) {
            return Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "Self-causation not permitted"));
        }
        if !throwable(&this)?.cause().is_nil() {
            return Err(throw!(ILLEGAL_STATE_EXCEPTION, "Can't overwrite cause with {cause}"));
        }
        throwable(&this)?.set_cause(cause.nil_or_instance(&classes::THROWABLE)?);
        Ok(this)
    }

    fn add_suppressed(this: &Value, other: Value) -> Result<()> {
        if this.is(&other) {
            return Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "Self-suppression not permitted"));
        }
        let other = other.checked_instance(&classes::THROWABLE)?;
        throwable(this).map(|outer| outer.suppress(other))
    }

    fn get_suppressed(this: &Value) -> Result<Value> {
        clj_runtime::array::from_items(&classes::THROWABLE, throwable(this)?.suppressed().into_iter())
    }
}

#[members]
impl clojure::lang::IExceptionInfo {
    fn get_data(this: &Value) -> Result<Value> {
        Ok(throwable(this)?.data.clone())
    }

    #[field]
    fn data(this: &Value) -> Result<Value> {
        Ok(throwable(this)?.data.clone())
    }
}

/// The count and the name in the message of an `ArityException`.
fn arity_parts(this: &Value) -> Result<Option<(&str, &str)>> {
    let message = throwable(this)?.message.as_str();
    Ok(message.and_then(|message| message.split_once('(')?.1.split_once(") passed to: ")))
}

#[members]
impl clojure::lang::ArityException {
    #[field]
    fn actual(this: &Value) -> Result<Option<Value>> {
        Ok(arity_parts(this)?.and_then(|(count, _)| count.parse().ok().map(Value::int)))
    }

    #[field]
    fn name(this: &Value) -> Result<Option<String>> {
        let class_name = |name: &str| clj_runtime::class::munge(&name.replace('/', "$"));
        Ok(arity_parts(this)?.map(|(_, name)| class_name(name)))
    }
}
