//! Macro expansion, and the dot syntax that abbreviates host calls.

use clj_runtime::error::Throwable;
use clj_runtime::namespace::Mapping;
use clj_runtime::{
    Namespace, Ref, Result, Symbol, Thrown, Value, Var, classes, function, keyword, list, poll, seq, throw,
};

use super::error::{Detail, Phase, wrap};
use super::scope::check_access;
use super::{Options, arguments, head_symbol, is_special, position_of};
use crate::ir::Position;

/// `macroexpand-1`, with no locals in scope.
pub fn expand_once(form: Value, options: &Options) -> Result<Value> {
    let position = position_of(&form)?.unwrap_or(options.position);
    Ok(step(&form, &Value::NIL, options, position)?.unwrap_or(form))
}

/// Expands `form` until it is no macro call.
pub fn expand(form: Value, options: &Options) -> Result<Value> {
    poll()?;
    let expansion = expand_once(form.clone(), options)?;
    // Recursion, so that a macro that expands for ever overflows the stack as it does on the JVM.
    if expansion.is(&form) { Ok(form) } else { std::hint::black_box(expand(expansion, options)) }
}

/// One step of expansion, or `None` if `form` is not a macro call.
pub(super) fn step(
    form: &Value,
    scope: &Value,
    options: &Options,
    position: Position,
) -> Result<Option<Value>> {
    let Some(head) = global_head(form, scope)? else { return Ok(None) };
    match Namespace::current()?.resolve(&head) {
        Some(Mapping::Var(var)) if var.flags().is_macro => {
            check_access(&var)?;
            let args = seq::cons(form.clone(), seq::cons(scope.clone(), form.clone().next()?)?)?;
            (options.call_macro)(&var, args)
                .map(Some)
                .map_err(|thrown| failure(thrown, &var, form, &options.file, position))
        }
        // A constructor's qualifier means nothing.
        _ if head.name().ends_with('.') && !head.name().starts_with('.') => dot_syntax(head.name(), form),
        _ => head.simple_name().map_or(Ok(None), |name| dot_syntax(name, form)),
    }
}

/// What the `:inline` of the var that `form` calls makes of it, or `None` if none applies.
pub(super) fn inline(form: &Value, scope: &Value) -> Result<Option<Value>> {
    let Some(head) = global_head(form, scope)? else { return Ok(None) };
    // A built-in var has no `:inline`, and making its metadata would cost start-up time.
    let var = match Namespace::current()?.resolve(&head) {
        Some(Mapping::Var(var)) if !var.is_built_in() => var,
        _ => return Ok(None),
    };
    let meta = var.metadata()?;
    let Some(expander) = meta.get(keyword!("inline"))?.filter(Value::is_truthy) else { return Ok(None) };
    check_access(&var)?;
    let mut args = arguments(form)?;
    if let Some(applies) = meta.get(keyword!("inline-arities"))?.filter(Value::is_truthy)
        && !applies.call([Value::from(args.len() as i64)])?.is_truthy()
    {
        return Ok(None);
    }
    let expansion = expander.call_with(&mut args)?;
    match form.meta()?.get(keyword!("tag"))? {
        Some(tag) if expansion.is_seq() || expansion.downcast::<Symbol>().is_some() => {
            let meta = expansion.meta()?.assoc(keyword!("tag").clone(), tag)?;
            expansion.with_meta(meta).map(Some)
        }
        _ => Ok(Some(expansion)),
    }
}

/// The symbol that `form` starts with, unless it names a special form or a local.
fn global_head(form: &Value, scope: &Value) -> Result<Option<Ref<Symbol>>> {
    let Some(head) = head_symbol(form)?.filter(|head| !head.simple_name().is_some_and(is_special)) else {
        return Ok(None);
    };
    Ok(scope.get(head.as_value())?.is_none().then_some(head))
}

fn failure(thrown: Thrown, var: &Ref<Var>, form: &Value, file: &str, position: Position) -> Thrown {
    let symbol = var.qualified_symbol();
    let name = Value::from(symbol.clone()).to_string();
    let syntax_classes =
        [&classes::ILLEGAL_ARGUMENT_EXCEPTION, &classes::ILLEGAL_STATE_EXCEPTION, &classes::EXCEPTION_INFO];
    let is_syntax = syntax_classes.iter().any(|class| thrown.is_instance(class));
    let cause = thrown.take();
    let is_own_arity_error = cause.is_instance(&classes::ARITY_EXCEPTION)
        && cause
            .downcast::<Throwable>()
            .and_then(|error| error.message.as_str())
            .is_some_and(|text| text.ends_with(&name));
    if is_own_arity_error {
        // The count that the macro saw includes `&form` and `&env`.
        return function::arity_error(form.iter().count() - 1, &name);
    }
    let phase = if is_syntax || cause.class() == &classes::EXCEPTION {
        Phase::MacroSyntax
    } else {
        Phase::Macroexpansion
    };
    let detail =
        Detail::new(if let Phase::MacroSyntax = phase { "macro/invalid-call" } else { "macro/failed" });
    wrap(clj_runtime::error::throw(cause), phase, symbol, file, position, detail)
}

/// `(.member x a)` is `(. x member a)`, and `(Class. a)` is `(new Class a)`.
fn dot_syntax(head: &str, form: &Value) -> Result<Option<Value>> {
    let symbol = |name| Value::from(Symbol::new(None, name));
    let parts = if let Some(member) = head.strip_prefix('.') {
        let mut args = arguments(form)?.into_iter();
        let Some(mut target) = args.next() else {
            return Err(throw!(
                ILLEGAL_ARGUMENT_EXCEPTION,
                "Malformed member expression, expecting (.member target ...)"
            ));
        };
        let names_class = |name: &Ref<Symbol>| {
            Namespace::current().map(|here| matches!(here.resolve(name), Some(Mapping::Class(_))))
        };
        if target.downcast().map_or(Ok(false), names_class)? {
            target = list::from_vec(vec![Symbol::parse("clojure.core/identity").into(), target]);
        }
        [symbol("."), target, symbol(member)].into_iter().chain(args).collect()
    } else if let Some(class) = head.strip_suffix('.') {
        [symbol("new"), symbol(class)].into_iter().chain(arguments(form)?).collect()
    } else {
        return Ok(None);
    };
    list::from_vec(parts).with_meta(form.meta()?).map(Some)
}
