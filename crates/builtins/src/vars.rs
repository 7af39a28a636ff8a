//! Vars and their thread bindings.

use clj_runtime::builtins;
use clj_runtime::var::binding;
use clj_runtime::{
    Class, Namespace, Object, Ref, Result, Symbol, Trace, Value, Var, classes, heap_type, map, throw,
};

#[builtins]
impl clojure::core {
    /// Returns true if v is a var.
    #[compiler(pure)]
    fn is_var(v: &Value) -> bool {
        v.is_a::<Var>()
    }

    /// Returns the value of the var v on this thread.
    fn var_get(v: &Ref<Var>) -> Result<Value> {
        v.as_value().dereference()
    }

    /// Sets this thread's binding of the var v, which must have one, to val. Returns val.
    fn var_set(v: &Ref<Var>, val: Value) -> Result<Value> {
        v.set(val.clone()).map(|()| val)
    }

    /// Returns the var that the qualified symbol sym names, or nil. Its namespace must exist.
    fn find_var(sym: &Ref<Symbol>) -> Result<Option<Ref<Var>>> {
        let home = sym
            .namespace()
            .ok_or_else(|| throw!(ILLEGAL_ARGUMENT_EXCEPTION, "Symbol must be namespace-qualified"))?;
        let namespace = Namespace::find(home)
            .ok_or_else(|| throw!(ILLEGAL_ARGUMENT_EXCEPTION, "No such namespace: {home}"))?;
        Ok(namespace.interned(sym.name()))
    }

    /// Binds each var in the map bindings to its value there, on this thread, until the matching
    /// pop-thread-bindings. Prefer binding, which pairs the two.
    fn push_thread_bindings(bindings: &Value) -> Result<()> {
        let mut frame = Vec::new();
        map::for_each_entry(bindings, |var, value| {
            frame.push((var.expect::<Var>(&classes::VAR)?.clone(), value));
            Ok(())
        })?;
        binding::push(frame)
    }

    /// Undoes the latest push-thread-bindings on this thread.
    fn pop_thread_bindings() -> Result<()> {
        binding::pop()
    }

    /// Returns a map from each var that is bound on this thread to its value.
    fn get_thread_bindings() -> Result<Value> {
        let empty = map::empty_hash_map();
        binding::current().into_iter().try_fold(empty, |all, (var, value)| all.assoc(var.into(), value))
    }
}

#[builtins]
impl clj_jit::rt {
    /// Returns a new dynamic var that is in no namespace.
    fn local_var() -> Ref<Var> {
        Var::anonymous()
    }

    /// Returns true if the var v has a root.
    fn is_has_root(v: &Ref<Var>) -> bool {
        v.has_root()
    }

    /// Returns true if this thread has a binding for the var v.
    fn is_thread_bound(v: &Ref<Var>) -> bool {
        v.is_thread_bound()
    }

    /// Returns true if the var v is private, without making its metadata.
    fn is_private(v: &Ref<Var>) -> bool {
        v.flags().private
    }

    /// Returns the root of the var v, whatever its binding.
    fn root(v: &Ref<Var>) -> Value {
        v.root()
    }

    /// Sets the root of the var v, and returns it.
    fn bind_root(v: &Ref<Var>, root: Value) -> Result<Value> {
        v.bind_root(root.clone()).map(|()| root)
    }
}

/// What a task takes with it to another thread.
#[derive(Trace)]
#[trace(plain)]
struct Conveyance(binding::Conveyed);

heap_type!(Conveyance);

impl Object for Conveyance {
    const CLASS: Option<&'static Class> = Some(&classes::OBJECT);
}

#[builtins]
impl clj_jit::rt {
    /// Returns the bindings of this thread, for call-with-bindings.
    fn capture_bindings() -> Ref<Conveyance> {
        Ref::new(Conveyance(binding::Conveyed::capture()))
    }

    /// Calls f with those bindings in place of the thread's own, which come back whatever f pushes.
    fn call_with_bindings(bindings: &Value, f: &Value) -> Result<Value> {
        bindings.expect::<Conveyance>(&classes::OBJECT)?.0.clone().run(|| f.call([]))
    }
}
