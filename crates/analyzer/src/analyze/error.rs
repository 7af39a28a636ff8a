//! Wraps what goes wrong in analysis as a `CompilerException` that says where.

use clj_runtime::error::{Throwable, throw};
use clj_runtime::namespace::Mapping;
use clj_runtime::{Keyword, Namespace, Ref, Result, Symbol, Thrown, Value, classes, keyword, map};

use super::{Analyzer, head_symbol};
use crate::ir::Position;

/// The stage at which a form was refused.
#[derive(Clone, Copy)]
pub enum Phase {
    /// Its text could not be read.
    Reading,
    /// It threw while its file was being loaded.
    Running,
    /// It is no valid program.
    Compiling,
    /// A macro refused its arguments.
    MacroSyntax,
    /// A macro failed in some other way.
    Macroexpansion,
}

/// What a report says beyond the JVM's own data. It travels in the metadata of the `ex-data`, where
/// programs do not meet it.
#[derive(Default)]
pub struct Detail {
    /// A name such as `analyze/unresolved-symbol`.
    pub code: String,
    /// The text at fault, which is the first so spelt from the position on.
    pub token: Option<String>,
    /// What may mend it.
    pub hint: Option<String>,
}

impl Detail {
    /// The detail of an error that has only a code.
    pub fn new(code: &str) -> Detail {
        Detail { code: code.into(), ..Detail::default() }
    }

    /// The detail in a `CompilerException`'s data.
    pub fn of(data: &Value) -> Result<Detail> {
        let meta = data.meta()?;
        let text =
            |key| meta.get(key).map(|found| found.and_then(Value::non_nil).map(|text| text.to_string()));
        let code = text(keyword!("code"))?.unwrap_or_else(|| "analyze/invalid-form".into());
        Ok(Detail { code, token: text(keyword!("token"))?, hint: text(keyword!("hint"))? })
    }
}

fn keyed(namespace: Option<&str>, entries: impl IntoIterator<Item = (&'static str, Value)>) -> Result<Value> {
    entries
        .into_iter()
        .try_fold(map::empty(), |map, (key, value)| map.assoc(Keyword::new(namespace, key).into(), value))
}

/// Wraps the pending exception, unless it already says where it arose or is no fault of the form's.
pub fn wrap(
    thrown: Thrown,
    phase: Phase,
    symbol: Option<Ref<Symbol>>,
    file: &str,
    at: Position,
    detail: Detail,
) -> Thrown {
    if thrown.is_instance(&classes::COMPILER_EXCEPTION) || thrown.is_instance(&classes::THREAD_DEATH) {
        return thrown;
    }
    let (summary, phase) = match phase {
        Phase::Reading => ("Syntax error reading source", "read-source"),
        Phase::Running => ("Syntax error macroexpanding", "execution"),
        Phase::Compiling => ("Syntax error compiling", "compile-syntax-check"),
        Phase::MacroSyntax => ("Syntax error macroexpanding", "macro-syntax-check"),
        Phase::Macroexpansion => ("Unexpected error macroexpanding", "macroexpansion"),
    };
    let subject = symbol.as_ref().map(|symbol| format!(" {}", **symbol)).unwrap_or_default();
    let message = format!("{summary}{subject} at ({file}:{}:{}).", at.line, at.column);
    let cause = thrown.take();
    let place = [("line", Value::from(i64::from(at.line))), ("column", i64::from(at.column).into())];
    let data = [("phase", Keyword::new(None, phase).into())]
        .into_iter()
        .chain(place.clone())
        .chain([("source", file.into())]);
    let data = keyed(Some("clojure.error"), data.chain(symbol.map(|symbol| ("symbol", symbol.into()))));
    let detail = [("code", detail.code.into()), ("token", detail.token.into()), ("hint", detail.hint.into())];
    match data.and_then(|data| data.with_meta(keyed(None, detail.into_iter().chain(place))?)) {
        Ok(data) => throw(Throwable::new(&classes::COMPILER_EXCEPTION, message.into(), data, cause).into()),
        Err(thrown) => thrown,
    }
}

/// The var that `name` means in `user`, which is where a REPL's tools are referred.
fn known_in_user(name: &str) -> Option<Ref<Symbol>> {
    if let Mapping::Var(var) = Namespace::find("user")?.mapping(name)? {
        var.qualified_symbol()
    } else {
        None
    }
}

/// An alias is usually a part of its namespace's name.
fn missing_require(alias: &str, name: &str) -> String {
    let is_meant = |home: &Ref<Namespace>| home.name().contains(alias) && home.interned(name).is_some();
    match Namespace::all().into_iter().find(is_meant) {
        Some(home) => format!("is (require '[{} :as {alias}]) missing?", home.name()),
        None => format!("{alias} is no alias, class or loaded namespace; is a require missing?"),
    }
}

impl Analyzer<'_> {
    pub(super) fn syntax_error(&self, thrown: Thrown, form: &Value) -> Thrown {
        let (cause, detail) = (thrown.take(), Detail::new("analyze/invalid-form"));
        match head_symbol(form) {
            Ok(symbol) => {
                wrap(throw(cause), Phase::Compiling, symbol, &self.options.file, self.position, detail)
            }
            Err(thrown) => thrown,
        }
    }

    /// Wraps the failure to resolve `symbol`, with the name nearest to it.
    pub(super) fn unresolved(&self, thrown: Thrown, symbol: &Ref<Symbol>) -> Thrown {
        let cause = thrown.take();
        let hint = self.near_name(symbol).map_err(Thrown::take).ok().flatten();
        let detail =
            Detail { code: "analyze/unresolved-symbol".into(), token: Some((**symbol).to_string()), hint };
        wrap(throw(cause), Phase::Compiling, None, &self.options.file, self.position, detail)
    }

    fn near_name(&self, symbol: &Ref<Symbol>) -> Result<Option<String>> {
        let here = Namespace::current()?;
        let names: Vec<String> = match symbol
            .namespace()
            .map(|qualifier| (qualifier, here.qualifier(qualifier)))
        {
            None if let Some(var) = known_in_user(symbol.name()) => {
                return Ok(Some(format!("did you mean {}?", *var)));
            }
            None => {
                let locals = self.scope.entries().map(|entry| entry.map(|(name, _)| name.to_string()));
                locals.chain(here.mappings().into_iter().map(|(name, _)| Ok(name))).collect::<Result<_>>()?
            }
            Some((qualifier, Some(home))) => {
                let own = home.mappings().into_iter().filter(|(name, _)| home.interned(name).is_some());
                own.map(|(name, _)| format!("{qualifier}/{name}")).collect()
            }
            Some((qualifier, None)) => return Ok(Some(missing_require(qualifier, symbol.name()))),
        };
        let (wanted, tolerance) = ((**symbol).to_string(), symbol.name().chars().count() / 3);
        let distances = names.into_iter().map(|name| (strsim::damerau_levenshtein(&wanted, &name), name));
        let nearest =
            distances.filter(|(distance, _)| *distance <= tolerance).min_by_key(|(distance, _)| *distance);
        Ok(nearest.map(|(_, name)| format!("did you mean {name}?")))
    }
}
