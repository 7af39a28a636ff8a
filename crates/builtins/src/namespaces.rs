//! Finding, making and changing namespaces.

use clj_runtime::builtin::{Held, Parameter};
use clj_runtime::builtins;
use clj_runtime::namespace::Mapping;
use clj_runtime::var::core;
use clj_runtime::{Namespace, Ref, Result, Symbol, Value, Var, class, classes, map, seq, throw};

/// A parameter that is a namespace, or the symbol that names one.
struct TheNs(Ref<Namespace>);

impl Parameter<'_> for TheNs {
    fn extract(argument: &mut Held) -> Result<TheNs> {
        let value = argument.value();
        let found = match value.downcast::<Namespace>() {
            Some(namespace) => Some(namespace.clone()),
            None => Namespace::find(&value.expect::<Symbol>(&classes::SYMBOL)?.to_string()),
        };
        found.map(TheNs).ok_or_else(|| throw!(EXCEPTION, "No namespace: {value} found"))
    }
}

#[builtins]
impl clojure::core {
    /// Returns the namespace that the symbol sym names, or nil.
    fn find_ns(sym: &Ref<Symbol>) -> Option<Ref<Namespace>> {
        Namespace::find(&sym.to_string())
    }

    /// Returns the namespace that the symbol sym names, after creating it if there is none.
    fn create_ns(sym: &Ref<Symbol>) -> Ref<Namespace> {
        Namespace::find_or_create(&sym.to_string())
    }

    /// Removes the namespace that the symbol sym names, and returns it.
    fn remove_ns(sym: &Ref<Symbol>) -> Result<Option<Ref<Namespace>>> {
        Namespace::remove(&sym.to_string())
    }

    /// Sets *ns* to the namespace that the symbol name names, after creating it if there is none.
    fn in_ns(name: &Ref<Symbol>) -> Result<Ref<Namespace>> {
        let namespace = Namespace::find_or_create(&name.to_string());
        core::NS.set(namespace.to_value()).map(|()| namespace)
    }

    /// Returns a seq of all the namespaces.
    fn all_ns() -> Value {
        seq::from_arguments(&mut Namespace::all().into_iter().map(Value::from).collect::<Vec<_>>())
    }

    /// Returns x if it is a namespace, or else the one that the symbol x names, which must exist.
    fn the_ns(x: TheNs) -> Ref<Namespace> {
        x.0
    }

    /// Returns the name of ns, a symbol.
    fn ns_name(ns: TheNs) -> Ref<Symbol> {
        ns.0.symbol().clone()
    }

    /// Returns a map from each name in ns to its var or class.
    fn ns_map(ns: TheNs) -> Result<Value> {
        ns.0.as_map()
    }

    /// Returns a map from names to the vars interned in ns, private ones included.
    fn ns_interns(ns: TheNs) -> Result<Value> {
        by_symbol(ns.0.mappings().into_iter().filter(|(name, _)| ns.0.interned(name).is_some()))
    }

    /// Returns a map from each alias in ns to its namespace.
    fn ns_aliases(ns: TheNs) -> Result<Value> {
        by_symbol(ns.0.aliases())
    }

    /// Makes the symbol sym mean nothing in ns.
    fn ns_unmap(ns: TheNs, sym: &Ref<Symbol>) -> Result<()> {
        unqualified(sym, "unintern").map(|name| ns.0.unmap(name))
    }

    /// Makes the symbol alias stand for another namespace in the current one.
    fn alias(alias: &Ref<Symbol>, namespace_sym: TheNs) -> Result<()> {
        Namespace::current()?.add_alias(&alias.to_string(), &namespace_sym.0)
    }

    /// Removes the alias sym from ns.
    fn ns_unalias(ns: TheNs, sym: &Ref<Symbol>) {
        ns.0.remove_alias(&sym.to_string())
    }

    /// Returns the var or class that sym means in ns, or nil. It is also nil if sym is a key of env.
    fn ns_resolve(ns: TheNs, sym: &Ref<Symbol>) -> Option<Mapping> {
        ns.0.resolve(sym)
    }

    #[overload]
    fn ns_resolve_env(ns: TheNs, env: &Value, sym: &Ref<Symbol>) -> Result<Option<Mapping>> {
        Ok(if env.contains(sym.as_value())? { None } else { ns.0.resolve(sym) })
    }

    /// Returns the var called name in ns, after creating it if there is none. It takes the metadata
    /// of the symbol name, if any, and val as its root.
    fn intern(ns: TheNs, name: &Ref<Symbol>) -> Result<Ref<Var>> {
        intern(&ns.0, name, None)
    }

    #[overload]
    fn intern_val(ns: TheNs, name: &Ref<Symbol>, val: Value) -> Result<Ref<Var>> {
        intern(&ns.0, name, Some(val))
    }
}

#[builtins]
impl clj_jit::rt {
    /// Makes sym mean the var v in ns.
    fn refer(ns: TheNs, sym: &Ref<Symbol>, v: &Ref<Var>) -> Result<()> {
        ns.0.refer(unqualified(sym, "intern")?, v)
    }

    /// Refers all of clojure.core in ns, but for the symbols in excluded.
    fn refer_core(ns: TheNs, excluded: Value) -> Result<()> {
        let excluded = excluded.into_items().collect::<Result<Vec<_>>>()?;
        ns.0.refer_core(excluded.iter().filter_map(|name| name.downcast::<Symbol>()?.simple_name()));
        Ok(())
    }

    /// Imports the class with the full name into ns, and returns it.
    fn import(ns: TheNs, name: &str) -> Result<Value> {
        let class = class::by_name(name).ok_or_else(|| throw!(CLASS_NOT_FOUND_EXCEPTION, "{name}"))?;
        ns.0.import(name.rsplit('.').next().unwrap_or(name), class).map(|()| class.into())
    }
}

fn unqualified<'a>(symbol: &'a Symbol, verb: &str) -> Result<&'a str> {
    symbol
        .simple_name()
        .ok_or_else(|| throw!(ILLEGAL_ARGUMENT_EXCEPTION, "Can't {verb} namespace-qualified symbol"))
}

fn by_symbol(table: impl IntoIterator<Item = (String, impl Into<Value>)>) -> Result<Value> {
    table.into_iter().try_fold(map::empty(), |all, (name, meaning)| {
        all.assoc(Symbol::new(None, &name).into(), meaning.into())
    })
}

fn intern(namespace: &Ref<Namespace>, name: &Symbol, root: Option<Value>) -> Result<Ref<Var>> {
    let var = namespace.intern(unqualified(name, "intern")?)?;
    root.map_or(Ok(()), |root| var.rebind(root))?;
    if !name.metadata().is_nil() || var.metadata()?.is_nil() {
        var.define_meta(name.metadata().clone())?;
    }
    Ok(var)
}
