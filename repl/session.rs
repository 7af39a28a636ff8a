//! One turn of a REPL.

use clj_engine::Origin;
use clj_engine::session::{remember_value, with_tool_qualified};
use clj_runtime::var::core::LAST_EXCEPTION;
use clj_runtime::{Result, Thrown, Value, io, print};

use crate::{Success, reporting};

pub fn print_value(value: &Value) -> Result<()> {
    io::write_out(&(print::pr_str(value)?.to_string() + "\n"))
}

/// Evaluates a form and hands `show` its value, which becomes `*1`.
pub fn respond(form: Value, origin: &Origin, show: fn(&Value) -> Result<()>) -> Result<()> {
    let value = clj_engine::eval(with_tool_qualified(form)?, origin)?;
    remember_value(&value)?;
    // A lazy value runs its code only now.
    show(&value).inspect_err(|thrown| origin.blame(thrown))
}

/// Reports a failure, which becomes `*e`. It is passed on only if no one is reading any more.
pub fn recover(outcome: Result<()>) -> Result<Success> {
    if io::stdout_is_closed() {
        return outcome.map(|()| true);
    }
    let Err(exception) = outcome.map_err(Thrown::take) else { return Ok(true) };
    reporting::report(&exception);
    LAST_EXCEPTION.set(exception).map(|()| false)
}
