//! Wraps what goes wrong in analysis as a `CompilerException` that says where.

use clj_runtime::error::{Throwable, throw};
use clj_runtime::{Keyword, Ref, Result, Symbol, Thrown, Value, classes, map};

use super::{Analyzer, head_symbol};
use crate::ir::Position;

/// The stage at which a form was refused.
#[derive(Clone, Copy)]
pub enum Phase {
    /// Its text could not be read.
    Reading,
    /// It is no valid program.
    Compiling,
    /// A macro refused its arguments.
    MacroSyntax,
    /// A macro failed in some other way.
    Macroexpansion,
}

/// Wraps the pending exception, unless it already says where it arose or is no fault of the form's.
pub fn wrap(thrown: Thrown, phase: Phase, symbol: Option<Ref<Symbol>>, file: &str, at: Position) -> Thrown {
    if thrown.is_instance(&classes::COMPILER_EXCEPTION) || thrown.is_instance(&classes::THREAD_DEATH) {
        return thrown;
    }
    let (summary, phase) = match phase {
        Phase::Reading => ("Syntax error reading source", "read-source"),
        Phase::Compiling => ("Syntax error compiling", "compile-syntax-check"),
        Phase::MacroSyntax => ("Syntax error macroexpanding", "macro-syntax-check"),
        Phase::Macroexpansion => ("Unexpected error macroexpanding", "macroexpansion"),
    };
    let subject = symbol.as_ref().map(|symbol| format!(" {}", **symbol)).unwrap_or_default();
    let message = format!("{summary}{subject} at ({file}:{}:{}).", at.line, at.column);
    let cause = thrown.take();
    let exception = |data| Throwable::new(&classes::COMPILER_EXCEPTION, message.into(), data, cause).into();
    data(phase, symbol, file, at).map_or_else(|thrown| thrown, |data| throw(exception(data)))
}

fn data(phase: &str, symbol: Option<Ref<Symbol>>, file: &str, at: Position) -> Result<Value> {
    let entries = [
        ("phase", Keyword::new(None, phase).into()),
        ("line", Value::from(i64::from(at.line))),
        ("column", i64::from(at.column).into()),
        ("source", file.into()),
    ];
    let mut entries = entries.into_iter().chain(symbol.map(|symbol| ("symbol", symbol.into())));
    entries.try_fold(map::empty(), |map, (key, value)| {
        map.assoc(Keyword::new(Some("clojure.error"), key).into(), value)
    })
}

impl Analyzer<'_> {
    pub(super) fn syntax_error(&self, thrown: Thrown, form: &Value) -> Thrown {
        let cause = thrown.take();
        match head_symbol(form) {
            Ok(symbol) => wrap(throw(cause), Phase::Compiling, symbol, &self.options.file, self.position),
            Err(thrown) => thrown,
        }
    }
}
