//! Symbols and keywords.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use clj_runtime::builtins;
use clj_runtime::name::symbol_of;
use clj_runtime::user::Method;
use clj_runtime::{Keyword, Ref, Result, Str, Symbol, Value, Var, class, classes, throw};

#[builtins]
impl clojure::core {
    /// Returns the symbol for a string, keyword, var or symbol, or for a namespace, which may be
    /// nil, and a name.
    fn symbol(name: &Value) -> Result<Ref<Symbol>> {
        spelling(name)
            .or_else(|| name.downcast::<Var>()?.qualified_symbol())
            .ok_or_else(|| throw!(ILLEGAL_ARGUMENT_EXCEPTION, "no conversion to symbol"))
    }

    #[overload]
    fn symbol_ns(ns: &Value, name: &Ref<Str>) -> Result<Ref<Symbol>> {
        Ok(Symbol::from_strings(optional_string(ns)?.cloned(), name.clone()))
    }

    /// Returns the keyword for a string, symbol or keyword, and nil for anything else; or the
    /// keyword for a namespace, which may be nil, and a name.
    fn keyword(name: &Value) -> Option<Ref<Keyword>> {
        let from_name = || symbol_of(name).map(|name| Keyword::new(name.namespace(), name.name()));
        name.as_str().map(Keyword::parse).or_else(|| name.downcast().cloned()).or_else(from_name)
    }

    #[overload]
    fn keyword_ns(ns: &Value, name: &str) -> Result<Ref<Keyword>> {
        Ok(Keyword::new(optional_string(ns)?.map(Ref::as_str), name))
    }

    /// Like keyword, but returns nil rather than make one that does not exist yet.
    fn find_keyword(name: &Value) -> Option<Ref<Keyword>> {
        spelling(name).and_then(|name| Keyword::find(name.namespace(), name.name()))
    }

    #[overload]
    fn find_keyword_ns(ns: &Value, name: &str) -> Result<Option<Ref<Keyword>>> {
        Ok(Keyword::find(optional_string(ns)?.map(Ref::as_str), name))
    }

    /// Returns the name of a symbol or keyword without its namespace, or a string itself.
    fn name(x: &Value) -> Result<Value> {
        match symbol_of(x) {
            Some(name) => Ok(name.name_string().to_value()),
            None if x.is_a::<Str>() => Ok(x.clone()),
            None => ask_named(Method::GetName, x),
        }
    }

    /// Returns the namespace of a symbol or keyword as a string, or nil if it has none.
    fn namespace(x: &Value) -> Result<Value> {
        match symbol_of(x) {
            Some(name) => Ok(name.namespace_string().cloned().into()),
            None => ask_named(Method::GetNamespace, x),
        }
    }

    /// Returns a new symbol: prefix, by default G__, followed by a number that is not used again.
    fn gensym() -> Ref<Symbol> {
        gensym("G__")
    }

    #[overload]
    fn gensym_prefix(prefix: &Value) -> Result<Ref<Symbol>> {
        Ok(gensym(prefix.to_str()?.as_str()))
    }

    /// Returns the string or symbol s spelt with the characters that a Java name may have.
    fn munge(s: &Value) -> Result<Value> {
        let munged = if s.is_nil() { String::new() } else { class::munge(s.to_str()?.as_str()) };
        Ok(if s.is_a::<Symbol>() { Symbol::parse(&munged).into() } else { munged.into() })
    }

    /// Returns true if x is a symbol.
    #[compiler(pure, intrinsic = Is(Family::Symbol))]
    fn is_symbol(x: &Value) -> bool {
        x.is_a::<Symbol>()
    }

    /// Returns true if x is a keyword.
    #[compiler(pure, intrinsic = Is(Family::Keyword))]
    fn is_keyword(x: &Value) -> bool {
        x.is_a::<Keyword>()
    }

    /// Returns true if x is a symbol or a keyword.
    #[compiler(pure)]
    fn is_ident(x: &Value) -> bool {
        symbol_of(x).is_some()
    }

    /// Returns true if x is a symbol or a keyword, without a namespace.
    #[compiler(pure)]
    fn is_simple_ident(x: &Value) -> bool {
        is_simple(x)
    }

    /// Returns true if x is a symbol without a namespace.
    #[compiler(pure)]
    fn is_simple_symbol(x: &Value) -> bool {
        x.is_a::<Symbol>() && is_simple(x)
    }

    /// Returns true if x is a keyword without a namespace.
    #[compiler(pure)]
    fn is_simple_keyword(x: &Value) -> bool {
        x.is_a::<Keyword>() && is_simple(x)
    }

    /// Returns true if x is a symbol or a keyword, with a namespace.
    #[compiler(pure)]
    fn is_qualified_ident(x: &Value) -> bool {
        symbol_of(x).is_some() && !is_simple(x)
    }

    /// Returns true if x is a symbol with a namespace.
    #[compiler(pure)]
    fn is_qualified_symbol(x: &Value) -> bool {
        x.is_a::<Symbol>() && !is_simple(x)
    }

    /// Returns true if x is a keyword with a namespace.
    #[compiler(pure)]
    fn is_qualified_keyword(x: &Value) -> bool {
        x.is_a::<Keyword>() && !is_simple(x)
    }
}

#[cold]
fn ask_named(method: Method, value: &Value) -> Result<Value> {
    method.defined_by(value).ok_or_else(|| value.cast_error(&classes::NAMED))?.call([value.clone()])
}

fn is_simple(value: &Value) -> bool {
    symbol_of(value).is_some_and(|name| name.namespace().is_none())
}

/// The symbol that spells a string, symbol or keyword.
fn spelling(value: &Value) -> Option<Ref<Symbol>> {
    symbol_of(value).cloned().or_else(|| value.downcast().map(Symbol::from_text))
}

fn optional_string(value: &Value) -> Result<Option<&Ref<Str>>> {
    (!value.is_nil()).then(|| value.expect(&classes::STRING)).transpose()
}

fn gensym(prefix: &str) -> Ref<Symbol> {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    Symbol::parse(&format!("{prefix}{}", NEXT.fetch_add(1, Relaxed)))
}
