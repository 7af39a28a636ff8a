//! What every way of running shares: the `user` namespace, the vars that a program may `set!`, and
//! the REPL's memory of its last results.

use clj_engine::{Origin, report};
use clj_runtime::var::binding;
use clj_runtime::var::core::*;
use clj_runtime::{Namespace, Result, Thrown, Value, io, print};

use crate::{Success, complain};

/// Runs `body` in the namespace `user`, with the bindings that Clojure's own launcher makes.
pub fn in_user_scope<T>(body: impl FnOnce() -> Result<T>) -> Result<T> {
    let user = Namespace::find_or_create("user");
    user.refer_core([]);
    let settable = [
        &ASSERT,
        &UNCHECKED_MATH,
        &WARN_ON_REFLECTION,
        &PRINT_LENGTH,
        &PRINT_LEVEL,
        &PRINT_META,
        &DATA_READERS,
        &DEFAULT_DATA_READER_FN,
        &MATH_CONTEXT,
        &LAST_VALUE,
        &SECOND_LAST_VALUE,
        &THIRD_LAST_VALUE,
        &LAST_EXCEPTION,
    ];
    let chosen = [(NS.clone(), user.into()), (PRINT_NAMESPACE_MAPS.clone(), Value::TRUE)];
    binding::with(settable.into_iter().map(|var| ((**var).clone(), var.get())).chain(chosen).collect(), body)
}

pub fn print_value(value: &Value) -> Result<()> {
    io::write_out(&(print::pr_str(value)?.to_string() + "\n"))
}

/// Evaluates a form and prints its value, which becomes `*1`.
pub fn respond(form: Value, origin: &Origin) -> Result<()> {
    let value = clj_engine::eval(form, origin)?;
    THIRD_LAST_VALUE.set(SECOND_LAST_VALUE.get())?;
    SECOND_LAST_VALUE.set(LAST_VALUE.get())?;
    LAST_VALUE.set(value.clone())?;
    print_value(&value)
}

/// Reports a failure, which becomes `*e`. It is passed on only if no one is reading any more.
pub fn recover(outcome: Result<()>) -> Result<Success> {
    if io::stdout_is_closed() {
        return outcome.map(|()| true);
    }
    let Err(exception) = outcome.map_err(Thrown::take) else { return Ok(true) };
    complain(&report::summary(&exception));
    LAST_EXCEPTION.set(exception).map(|()| false)
}
