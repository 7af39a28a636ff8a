//! Vars and their thread bindings.

use clj_runtime::var::binding;
use clj_runtime::{Namespace, Ref, Result, Symbol, Value, Var, builtins, classes, map, throw};

builtins! { pub static TABLE in "clojure.core";
    /// Returns true if v is a var.
    "var?" { fn(v: &Value) -> bool { v.is_a::<Var>() } }

    /// Returns the value of the var v on this thread.
    "var-get" { fn(v: &Ref<Var>) -> Result<Value> { v.as_value().dereference() } }

    /// Sets this thread's binding of the var v, which must have one, to val. Returns val.
    "var-set" { fn(v: &Ref<Var>, val: Value) -> Result<Value> { v.set(val.clone()).map(|()| val) } }

    /// Returns the var that the qualified symbol sym names, or nil. Its namespace must exist.
    "find-var" {
        fn(sym: &Ref<Symbol>) -> Result<Option<Ref<Var>>> {
            let home = sym
                .namespace()
                .ok_or_else(|| throw!(ILLEGAL_ARGUMENT_EXCEPTION, "Symbol must be namespace-qualified"))?;
            let namespace = Namespace::find(home)
                .ok_or_else(|| throw!(ILLEGAL_ARGUMENT_EXCEPTION, "No such namespace: {home}"))?;
            Ok(namespace.interned(sym.name()))
        }
    }

    /// Binds each var in the map bindings to its value there, on this thread, until the matching
    /// pop-thread-bindings. Prefer binding, which pairs the two.
    "push-thread-bindings" {
        fn(bindings: &Value) -> Result<()> {
            let checked = |entry: Result<(Value, Value)>| {
                let (var, value) = entry?;
                Ok((var.expect::<Var>(&classes::VAR)?.clone(), value))
            };
            binding::push(bindings.entries().map(checked).collect::<Result<_>>()?)
        }
    }

    /// Undoes the latest push-thread-bindings on this thread.
    "pop-thread-bindings" { fn() -> Result<()> { binding::pop() } }

    /// Returns a map from each var that is bound on this thread to its value.
    "get-thread-bindings" {
        fn() -> Result<Value> {
            let empty = map::hash_map(Value::NIL)?;
            binding::current().into_iter().try_fold(empty, |all, (var, value)| all.assoc(var.into(), value))
        }
    }
}

builtins! { pub static INTERNAL in "clj-jit.rt";
    /// Returns a new dynamic var that is in no namespace.
    "local-var" { fn() -> Ref<Var> { Var::anonymous() } }

    /// Returns true if the var v has a root.
    "has-root?" { fn(v: &Ref<Var>) -> bool { v.has_root() } }

    /// Returns true if this thread has a binding for the var v.
    "thread-bound?" { fn(v: &Ref<Var>) -> bool { v.is_thread_bound() } }

    /// Returns true if the var v is private, without making its metadata.
    "private?" { fn(v: &Ref<Var>) -> bool { v.flags().private } }

    /// Returns the root of the var v, whatever its binding.
    "root" { fn(v: &Ref<Var>) -> Value { v.root() } }

    /// Sets the root of the var v, and returns it.
    "bind-root" {
        fn(v: &Ref<Var>, root: Value) -> Result<Value> { v.bind_root(root.clone()).map(|()| root) }
    }
}
