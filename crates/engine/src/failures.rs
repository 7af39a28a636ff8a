//! The last failed attempt to define each var, kept until one succeeds.

use std::collections::BTreeMap;
use std::sync::Mutex;

use clj_analyzer::head_symbol;
use clj_runtime::error::throw;
use clj_runtime::heap::{Shared, lock};
use clj_runtime::{Namespace, Ref, Result, Symbol, Value, Var};

/// Exceptions by the var's full name.
static FAILURES: Mutex<BTreeMap<String, Shared>> = Mutex::new(BTreeMap::new());

/// The full name that `form` defines, going by the convention that defining forms start with `def`.
/// It has to go by that, since a macro may refuse the form before any `def` is seen.
fn defined_by(form: &Value) -> Result<Option<String>> {
    let is_defining = |head: Ref<Symbol>| head.name().starts_with("def") && head.name() != "defmethod";
    if !head_symbol(form)?.is_some_and(is_defining) {
        return Ok(None);
    }
    let (here, name) = (Namespace::current()?, form.clone().next()?.first()?);
    Ok(name.downcast::<Symbol>().map(|name| format!("{}/{}", here.name(), name.name())))
}

/// Runs `evaluate` on `form`, and notes how that went if it is a definition.
pub(crate) fn noting(form: Value, evaluate: impl FnOnce(Value) -> Result<Value>) -> Result<Value> {
    let Some(name) = defined_by(&form)? else { return evaluate(form) };
    noting_for(name, || evaluate(form))
}

/// Notes how an `attempt` to define the var with this full name goes.
pub(crate) fn noting_for(name: String, attempt: impl FnOnce() -> Result<Value>) -> Result<Value> {
    attempt().inspect(|_| _ = lock(&FAILURES).remove(&name)).map_err(|thrown| {
        let exception = thrown.take();
        lock(&FAILURES).insert(name, Shared::new(exception.clone()));
        throw(exception)
    })
}

/// The exception from the last attempt to define `var`, if that failed.
pub(crate) fn last_failure(var: &Var) -> Option<Value> {
    lock(&FAILURES).get(&(*var.qualified_symbol()?).to_string()).map(|exception| Value::clone(exception))
}

pub(crate) fn definition_failed_by(exception: &Value) -> Option<String> {
    lock(&FAILURES).iter().find(|(_, known)| known.is(exception)).map(|(name, _)| name.clone())
}
