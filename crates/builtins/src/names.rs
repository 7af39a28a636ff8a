//! Symbols and keywords.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use clj_runtime::user::Method;
use clj_runtime::{Keyword, Ref, Result, Str, Symbol, Value, Var, builtins, class, classes, throw};

builtins! { pub static TABLE in "clojure.core";
    /// Returns the symbol for a string, keyword, var or symbol, or for a namespace, which may be
    /// nil, and a name.
    "symbol" {
        fn(name: &Value) -> Result<Ref<Symbol>> {
            spelling(name)
                .or_else(|| name.downcast::<Var>()?.qualified_symbol())
                .ok_or_else(|| throw!(ILLEGAL_ARGUMENT_EXCEPTION, "no conversion to symbol"))
        }
        fn(ns: &Value, name: &Ref<Str>) -> Result<Ref<Symbol>> {
            Ok(Symbol::from_strings(optional_string(ns)?.cloned(), name.clone()))
        }
    }

    /// Returns the keyword for a string, symbol or keyword, and nil for anything else; or the
    /// keyword for a namespace, which may be nil, and a name.
    "keyword" {
        fn(name: &Value) -> Option<Ref<Keyword>> {
            let from_name = || as_name(name).map(|name| Keyword::new(name.namespace(), name.name()));
            name.as_str().map(Keyword::parse).or_else(|| name.downcast().cloned()).or_else(from_name)
        }
        fn(ns: &Value, name: &str) -> Result<Ref<Keyword>> {
            Ok(Keyword::new(optional_string(ns)?.map(Ref::as_str), name))
        }
    }

    /// Like keyword, but returns nil rather than make one that does not exist yet.
    "find-keyword" {
        fn(name: &Value) -> Option<Ref<Keyword>> {
            spelling(name).and_then(|name| Keyword::find(name.namespace(), name.name()))
        }
        fn(ns: &Value, name: &str) -> Result<Option<Ref<Keyword>>> {
            Ok(Keyword::find(optional_string(ns)?.map(Ref::as_str), name))
        }
    }

    /// Returns the name of a symbol or keyword without its namespace, or a string itself.
    "name" {
        fn(x: &Value) -> Result<Value> {
            match Method::GetName.defined_by(x) {
                Some(method) => method.call([x.clone()]),
                None if x.is_a::<Str>() => Ok(x.clone()),
                None => Ok(expect_name(x)?.name_string().to_value()),
            }
        }
    }

    /// Returns the namespace of a symbol or keyword as a string, or nil if it has none.
    "namespace" {
        fn(x: &Value) -> Result<Value> {
            match Method::GetNamespace.defined_by(x) {
                Some(method) => method.call([x.clone()]),
                None => Ok(expect_name(x)?.namespace_string().cloned().into()),
            }
        }
    }

    /// Returns a new symbol: prefix, by default G__, followed by a number that is not used again.
    "gensym" {
        fn() -> Ref<Symbol> { gensym("G__") }
        fn(prefix: &Value) -> Result<Ref<Symbol>> { Ok(gensym(prefix.to_str()?.as_str())) }
    }

    /// Returns the string or symbol s spelt with the characters that a Java name may have.
    "munge" {
        fn(s: &Value) -> Result<Value> {
            let munged = if s.is_nil() { String::new() } else { class::munge(s.to_str()?.as_str()) };
            Ok(if s.is_a::<Symbol>() { Symbol::parse(&munged).into() } else { munged.into() })
        }
    }

    /// Returns true if x is a symbol.
    "symbol?" { fn(x: &Value) -> bool { x.is_a::<Symbol>() } }

    /// Returns true if x is a keyword.
    "keyword?" { fn(x: &Value) -> bool { x.is_a::<Keyword>() } }

    /// Returns true if x is a symbol or a keyword.
    "ident?" { fn(x: &Value) -> bool { as_name(x).is_some() } }

    /// Returns true if x is a symbol or a keyword, without a namespace.
    "simple-ident?" { fn(x: &Value) -> bool { is_simple(x) } }

    /// Returns true if x is a symbol without a namespace.
    "simple-symbol?" { fn(x: &Value) -> bool { x.is_a::<Symbol>() && is_simple(x) } }

    /// Returns true if x is a keyword without a namespace.
    "simple-keyword?" { fn(x: &Value) -> bool { x.is_a::<Keyword>() && is_simple(x) } }

    /// Returns true if x is a symbol or a keyword, with a namespace.
    "qualified-ident?" { fn(x: &Value) -> bool { as_name(x).is_some() && !is_simple(x) } }

    /// Returns true if x is a symbol with a namespace.
    "qualified-symbol?" { fn(x: &Value) -> bool { x.is_a::<Symbol>() && !is_simple(x) } }

    /// Returns true if x is a keyword with a namespace.
    "qualified-keyword?" { fn(x: &Value) -> bool { x.is_a::<Keyword>() && !is_simple(x) } }
}

/// A symbol itself, or the one that spells a keyword.
fn as_name(value: &Value) -> Option<&Ref<Symbol>> {
    value.downcast::<Keyword>().map(|keyword| keyword.symbol()).or_else(|| value.downcast())
}

fn expect_name(value: &Value) -> Result<&Ref<Symbol>> {
    as_name(value).ok_or_else(|| value.cast_error(&classes::NAMED))
}

fn is_simple(value: &Value) -> bool {
    as_name(value).is_some_and(|name| name.namespace().is_none())
}

/// The symbol that spells a string, symbol or keyword.
fn spelling(value: &Value) -> Option<Ref<Symbol>> {
    as_name(value).cloned().or_else(|| value.as_str().map(Symbol::parse))
}

fn optional_string(value: &Value) -> Result<Option<&Ref<Str>>> {
    (!value.is_nil()).then(|| value.expect(&classes::STRING)).transpose()
}

fn gensym(prefix: &str) -> Ref<Symbol> {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    Symbol::parse(&format!("{prefix}{}", NEXT.fetch_add(1, Relaxed)))
}
