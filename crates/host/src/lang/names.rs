//! The members of names, vars, namespaces and multimethods.

use clj_runtime::multifn::MultiFn;
use clj_runtime::namespace::Mapping;
use clj_runtime::var::binding;
use clj_runtime::{Keyword, Namespace, Ref, Result, Symbol, Value, Var, classes, keyword, number, seq};

use crate::call_core;

fn var(this: &Value) -> Result<&Ref<Var>> {
    this.expect(&classes::VAR)
}

fn namespace_name(this: &Value) -> Result<Ref<Symbol>> {
    Ok(this.expect::<Namespace>(&classes::NAMESPACE)?.symbol().clone())
}

fn unbindable_var() -> Ref<Var> {
    let var = Var::anonymous();
    var.set_dynamic(false);
    var
}

/// Gives this thread the bindings of a frame, which is a map from vars.
fn reset_bindings(frame: &Value) -> Result<()> {
    let binding = |(name, value): (Value, Value)| Ok((var(&name)?.clone(), value));
    frame.entries().map(|entry| binding(entry?)).collect::<Result<_>>().map(binding::reset)
}

/// Calls a function of `clojure.core` that takes a reference, a function and its further arguments.
fn apply_core(name: &str, reference: Value, f: Value, args: Value) -> Result<Value> {
    Value::from(Namespace::core().interned(name)).apply(seq::cons(reference, seq::cons(f, args)?)?)
}

fn mapping(this: &Value, name: &Symbol) -> Result<Option<Value>> {
    Ok(this.expect::<Namespace>(&classes::NAMESPACE)?.mapping(name.name()).map(|mapping| match mapping {
        Mapping::Var(var) => var.into(),
        Mapping::Class(class) => class.into(),
    }))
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
        "create" {
            fn() -> Ref<Var> { unbindable_var() }
            fn(root: Value) -> Result<Ref<Var>> { let var = unbindable_var(); var.bind_root(root).map(|()| var) }
        }
        "resetThreadBindingFrame" { fn(frame: &Value) -> Result<()> { reset_bindings(frame) } }
        ".isMacro" { fn(this: &Ref<Var>) -> bool { this.flags().is_macro } }
        ".isPublic" { fn(this: &Ref<Var>) -> bool { !this.flags().private } }
        ".setMeta" { fn(this: &Ref<Var>, meta: Value) -> Result<()> { this.define_meta(meta) } }
        ".setMacro" {
            fn(this: &Ref<Var>) -> Result<()> { this.reset_meta(this.metadata()?.assoc(keyword!("macro").clone(), Value::TRUE)?) }
        }
        ".setDynamic" {
            fn(this: &Ref<Var>) -> Ref<Var> { this.set_dynamic(true); this.clone() }
            fn(this: &Ref<Var>, is_dynamic: bool) -> Ref<Var> { this.set_dynamic(is_dynamic); this.clone() }
        }
        ".alterRoot" {
            fn(this: Value, f: Value, args: Value) -> Result<Value> { apply_core("alter-var-root", this, f, args) }
        }
    }
    NAMESPACE in "clojure.lang.Namespace" {
        ".-name" { fn(this: &Value) -> Result<Ref<Symbol>> { namespace_name(this) } }
        ".getName" { fn(this: &Value) -> Result<Ref<Symbol>> { namespace_name(this) } }
        ".getMapping" { fn(this: &Value, name: &Ref<Symbol>) -> Result<Option<Value>> { mapping(this, name) } }
        ".findInternedVar" {
            fn(this: &Value, name: &Ref<Symbol>) -> Result<Option<Ref<Var>>> {
                Ok(this.expect::<Namespace>(&classes::NAMESPACE)?.interned(name.name()))
            }
        }
        ".lookupAlias" {
            fn(this: &Value, name: &Ref<Symbol>) -> Result<Option<Ref<Namespace>>> {
                Ok(this.expect::<Namespace>(&classes::NAMESPACE)?.alias(name.name()))
            }
        }
        ".addAlias" {
            fn(this: &Value, name: &Ref<Symbol>, target: &Value) -> Result<()> {
                this.expect::<Namespace>(&classes::NAMESPACE)?.add_alias(name.name(), target.expect(&classes::NAMESPACE)?)
            }
        }
        ".importClass" {
            fn(this: &Value, class: &'static clj_runtime::Class) -> Result<&'static clj_runtime::Class> {
                let name = class.name().rsplit('.').next().unwrap_or_default();
                this.expect::<Namespace>(&classes::NAMESPACE)?.import(name, class).map(|()| class)
            }
        }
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
    REFERENCE in "clojure.lang.IReference" {
        ".alterMeta" { fn(this: Value, f: Value, args: Value) -> Result<Value> { apply_core("alter-meta!", this, f, args) } }
    }
    DELAY in "clojure.lang.Delay" {
        "new" { fn(thunk: Value) -> Value { clj_runtime::reference::Delay::new(thunk).into() } }
    }
    TRANSACTION in "clojure.lang.LockingTransaction" {
        "isRunning" { fn() -> bool { clj_runtime::concurrent::transaction::is_running() } }
    }
    TAGGED_LITERAL in "clojure.lang.TaggedLiteral" {
        ".-tag" { fn(this: &Value) -> Result<Option<Value>> { this.get(keyword!("tag")) } }
        ".-form" { fn(this: &Value) -> Result<Option<Value>> { this.get(keyword!("form")) } }
    }
    READER_CONDITIONAL in "clojure.lang.ReaderConditional" {
        ".-form" { fn(this: &Value) -> Result<Option<Value>> { this.get(keyword!("form")) } }
        ".-splicing" { fn(this: &Value) -> Result<Option<Value>> { this.get(keyword!("splicing?")) } }
    }
    NUMBERS in "clojure.lang.Numbers" {
        "reduceBigInt" { fn(n: Value) -> Value { number::as_integer(&n).map_or(n, Value::from) } }
    }
}
