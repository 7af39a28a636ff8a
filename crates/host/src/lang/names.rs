//! The members of names, vars, namespaces and multimethods, and the compiler's spellings.

use clj_runtime::multifn::MultiFn;
use clj_runtime::{Keyword, Namespace, Ref, Result, Symbol, Value, Var, class, classes, number};

use crate::call_core;

fn var(this: &Value) -> Result<&Ref<Var>> {
    this.expect(&classes::VAR)
}

fn namespace_name(this: &Value) -> Result<Ref<Symbol>> {
    Ok(this.expect::<Namespace>(&classes::NAMESPACE)?.symbol().clone())
}

super::tables! {
    NAMED in "clojure.lang.Named" {
        ".getName" { fn(this: Value) -> Result<Value> { call_core("name", [this]) } }
        ".getNamespace" { fn(this: Value) -> Result<Value> { call_core("namespace", [this]) } }
    }
    KEYWORD in "clojure.lang.Keyword" {
        ".-sym" { fn(this: &Ref<Keyword>) -> Ref<Symbol> { this.symbol().clone() } }
    }
    VAR in "clojure.lang.Var" {
        ".-sym" { fn(this: &Value) -> Result<Option<Ref<Symbol>>> { Ok(var(this)?.symbol().cloned()) } }
        ".-ns" { fn(this: &Value) -> Result<Option<Ref<Namespace>>> { Ok(var(this)?.namespace().cloned()) } }
        ".toSymbol" { fn(this: &Value) -> Result<Option<Ref<Symbol>>> { Ok(var(this)?.qualified_symbol()) } }
        ".hasRoot" { fn(this: &Value) -> Result<bool> { Ok(var(this)?.has_root()) } }
        ".getRawRoot" { fn(this: &Value) -> Result<Value> { Ok(var(this)?.root()) } }
        ".bindRoot" { fn(this: &Value, root: Value) -> Result<()> { var(this)?.bind_root(root) } }
        ".isBound" { fn(this: Value) -> Result<Value> { call_core("bound?", [this]) } }
        ".isDynamic" { fn(this: &Value) -> Result<bool> { Ok(var(this)?.flags().dynamic) } }
    }
    NAMESPACE in "clojure.lang.Namespace" {
        ".-name" { fn(this: &Value) -> Result<Ref<Symbol>> { namespace_name(this) } }
        ".getName" { fn(this: &Value) -> Result<Ref<Symbol>> { namespace_name(this) } }
    }
    MULTI_FN in "clojure.lang.MultiFn" {
        ".-dispatchFn" { fn(this: &Value) -> Result<Value> { Ok(this.expect::<MultiFn>(&classes::MULTI_FN)?.dispatch.clone()) } }
        ".getMethod" { fn(this: Value, key: Value) -> Result<Value> { call_core("get-method", [this, key]) } }
        ".getMethodTable" { fn(this: Value) -> Result<Value> { call_core("methods", [this]) } }
        ".removeMethod" { fn(this: Value, key: Value) -> Result<Value> { call_core("remove-method", [this, key]) } }
        ".addMethod" {
            fn(this: Value, key: Value, method: Value) -> Result<Value> { crate::call_var("clj-jit.rt", "add-method", [this, key, method]) }
        }
    }
    COMPILER in "clojure.lang.Compiler" {
        "munge" { fn(name: &str) -> String { class::munge(name) } }
        "demunge" { fn(name: &str) -> String { class::demunge(name) } }
    }
    NUMBERS in "clojure.lang.Numbers" {
        "reduceBigInt" { fn(n: Value) -> Value { number::as_integer(&n).map_or(n, Value::from) } }
    }
}
