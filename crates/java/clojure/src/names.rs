//! The members of names, references, namespaces and multimethods.

use clj_runtime::multifn::MultiFn;
use clj_runtime::namespace::Mapping;
use clj_runtime::var::binding;
use clj_runtime::{
    Class, Keyword, Namespace, Ref, Result, Symbol, Value, Var, classes, keyword, map, members, reference,
};

fn var(this: &Value) -> Result<&Ref<Var>> {
    this.expect(&classes::VAR)
}

fn namespace(this: &Value) -> Result<&Ref<Namespace>> {
    this.expect(&classes::NAMESPACE)
}

fn namespace_name(this: &Value) -> Result<Ref<Symbol>> {
    Ok(namespace(this)?.symbol().clone())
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

fn mapping(this: &Value, name: &Symbol) -> Result<Option<Value>> {
    Ok(namespace(this)?.mapping(name.name()).map(|mapping| match mapping {
        Mapping::Var(var) => var.into(),
        Mapping::Class(class) => class.into(),
    }))
}

#[members]
impl clojure::lang::Keyword {
    #[field]
    fn sym(this: &Ref<Keyword>) -> Ref<Symbol> {
        this.symbol().clone()
    }
}

#[members]
impl clojure::lang::IRef {
    fn get_watches(this: &Value) -> Result<Value> {
        Ok(reference::observers(this)?.watches.get().non_nil().unwrap_or_else(map::empty_hash_map))
    }
}

#[members]
impl clojure::lang::ARef {
    fn notify_watches(this: &Value, old: &Value, new: &Value) -> Result<()> {
        reference::observers(this)?.notify(this, old, new)
    }
}

#[members]
impl clojure::lang::Var {
    #[field]
    fn sym(this: &Value) -> Result<Option<Ref<Symbol>>> {
        Ok(var(this)?.symbol().cloned())
    }

    #[field]
    fn ns(this: &Value) -> Result<Option<Ref<Namespace>>> {
        Ok(var(this)?.namespace().cloned())
    }

    fn to_symbol(this: &Value) -> Result<Option<Ref<Symbol>>> {
        Ok(var(this)?.qualified_symbol())
    }

    fn has_root(this: &Value) -> Result<bool> {
        Ok(var(this)?.has_root())
    }

    fn get_raw_root(this: &Value) -> Result<Value> {
        Ok(var(this)?.root())
    }

    fn bind_root(this: &Value, root: Value) -> Result<()> {
        var(this)?.rebind(root)
    }

    fn unbind_root(this: &Ref<Var>) -> Result<()> {
        this.unbind_root()
    }

    fn is_dynamic(this: &Value) -> Result<bool> {
        Ok(var(this)?.flags().dynamic)
    }

    fn create() -> Ref<Var> {
        unbindable_var()
    }

    #[overload]
    fn create_root(root: Value) -> Result<Ref<Var>> {
        let var = unbindable_var();
        var.bind_root(root).map(|()| var)
    }

    fn reset_thread_binding_frame(frame: &Value) -> Result<()> {
        reset_bindings(frame)
    }

    fn is_macro(this: &Ref<Var>) -> bool {
        this.flags().is_macro
    }

    fn is_public(this: &Ref<Var>) -> bool {
        !this.flags().private
    }

    fn set_meta(this: &Ref<Var>, meta: Value) -> Result<()> {
        this.define_meta(meta)
    }

    fn set_macro(this: &Ref<Var>) -> Result<()> {
        this.reset_meta(this.metadata()?.assoc(keyword!("macro").clone(), Value::TRUE)?)
    }

    fn set_dynamic(this: &Ref<Var>) -> Ref<Var> {
        this.set_dynamic(true);
        this.clone()
    }

    #[overload]
    fn set_dynamic_to(this: &Ref<Var>, is_dynamic: bool) -> Ref<Var> {
        this.set_dynamic(is_dynamic);
        this.clone()
    }
}

#[members]
impl clojure::lang::Namespace {
    #[field]
    fn name(this: &Value) -> Result<Ref<Symbol>> {
        namespace_name(this)
    }

    fn get_name(this: &Value) -> Result<Ref<Symbol>> {
        namespace_name(this)
    }

    fn get_mapping(this: &Value, name: &Ref<Symbol>) -> Result<Option<Value>> {
        mapping(this, name)
    }

    fn find_interned_var(this: &Value, name: &Ref<Symbol>) -> Result<Option<Ref<Var>>> {
        Ok(namespace(this)?.interned(name.name()))
    }

    fn lookup_alias(this: &Value, name: &Ref<Symbol>) -> Result<Option<Ref<Namespace>>> {
        Ok(namespace(this)?.alias(name.name()))
    }

    fn add_alias(this: &Value, name: &Ref<Symbol>, target: &Value) -> Result<()> {
        namespace(this)?.add_alias(name.name(), target.expect(&classes::NAMESPACE)?)
    }

    fn refer(this: &Value, name: &Ref<Symbol>, var: &Ref<Var>) -> Result<Ref<Var>> {
        namespace(this)?.refer(name.name(), var).map(|()| var.clone())
    }

    fn import_class(this: &Value, class: &'static Class) -> Result<&'static Class> {
        let name = class.name().rsplit('.').next().unwrap_or_default();
        namespace(this)?.import(name, class).map(|()| class)
    }

    #[overload]
    fn import_class_as(this: &Value, name: &Ref<Symbol>, class: &'static Class) -> Result<&'static Class> {
        namespace(this)?.import(name.name(), class).map(|()| class)
    }
}

#[members]
impl clojure::lang::MultiFn {
    #[field]
    fn dispatch_fn(this: &Value) -> Result<Value> {
        Ok(this.expect::<MultiFn>(&classes::MULTI_FN)?.dispatch.clone())
    }
}
