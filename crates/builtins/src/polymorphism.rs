//! What protocols, multimethods and interfaces need beneath their macros.

use clj_runtime::multifn::MultiFn;
use clj_runtime::protocol::{self, ProtocolMethod};
use clj_runtime::reference::Atom;
use clj_runtime::{Class, Keyword, Ref, Result, Value, builtins, class, classes, print, user, vector};

builtins! { pub static INTERNAL in "clj-jit.rt";
    /// Makes a new interface, which takes over the full name.
    "new-interface" { fn(name: &str) -> &'static Class { user::define_interface(name, Vec::new()) } }

    /// Returns the interface with the full name, which precompiled code may be the first to want.
    "interface" {
        fn(name: &str) -> &'static Class {
            let known = class::by_name(name).filter(|class| class.is_interface());
            known.unwrap_or_else(|| user::define_interface(name, Vec::new()))
        }
    }

    /// Returns true if the class c is ancestor or descends from it.
    "extends?" { fn(c: &'static Class, ancestor: &'static Class) -> bool { c.extends(ancestor) } }

    /// Returns a vector of the class c and its ancestors, in the order in which a protocol tries them.
    "lineage" { fn(c: &'static Class) -> Value { vector::from_iter(lineage(c, Vec::new()).into_iter().map(Value::from)) } }

    /// Returns true if the class c is an interface.
    "interface?" { fn(c: &'static Class) -> bool { c.is_interface() } }

    /// Returns the function for the method that the user type c defines as name, if it takes count arguments.
    "own-method" {
        fn(c: &'static Class, name: &str, count: i64) -> Option<Value> {
            c.user_type().and_then(|user_type| user_type.method(&class::munge(name), count as usize)).cloned()
        }
    }

    /// Returns the volatile that holds the base of a proxy.
    "base-cell" { fn(proxy: &Value) -> Option<Value> { user::base_cell(proxy).cloned() } }

    /// Returns a vector of the names of the fields of the user type c.
    "basis" {
        fn(c: &'static Class) -> Value { vector::from_iter(field_keys(c).map(|key| key.symbol().to_value())) }
    }

    /// Returns a record of the class c with the entries of m.
    "create-record" { fn(c: &'static Class, m: &Value) -> Result<Value> { create_record(c, m) } }

    /// Returns the dispatch cache of a protocol function, which asks (resolve class) once for each
    /// class. Unless key is nil, values that are not of the interface may hold an implementation
    /// under it in their metadata.
    "protocol-method" {
        fn(resolve: Value, interface: &'static Class, key: Value) -> Ref<ProtocolMethod> {
            ProtocolMethod::new(resolve, interface, key.non_nil())
        }
    }

    /// Returns the implementation of a protocol function for x.
    "implementation" {
        fn(x: &Value, method: &Value) -> Result<Value> { method.expect::<ProtocolMethod>(&classes::OBJECT)?.implementation(x) }
    }

    /// Makes every protocol function resolve its implementations again.
    "forget-implementations" { fn() -> () { protocol::forget_extensions() } }

    /// Returns a multimethod, whose method for a dispatch value is (choose @tables @hierarchy value).
    "multifn" {
        fn(name: Value, dispatch: Value, tables: &Value, hierarchy: Value, choose: Value) -> Result<Ref<MultiFn>> {
            Ok(MultiFn::new(name, dispatch, tables.expect::<Atom>(&classes::ATOM)?.clone(), hierarchy, choose))
        }
    }

    /// Returns the atom of the methods and preferences of multifn.
    "method-tables" { fn(multifn: &Value) -> Result<Ref<Atom>> { Ok(as_multifn(multifn)?.tables.clone()) } }

    /// Makes the printer ask rt/custom-printer about each value from now on.
    "consult-print-methods" { fn() -> () { print::consult_methods() } }

    /// Prints x to the writer w as if no method had been added for x itself.
    "print-natively" {
        fn(x: &Value, w: &Value) -> Result<()> {
            print::Printer::to_writer(w, print::Style::Readable, |printer| printer.natively(x))
        }
    }
}

builtins! { pub static TABLE in "clojure.core";
    /// Returns the method that multifn would call for dispatch-val, or nil if there is none.
    "get-method" { fn(multifn: &Value, dispatch_val: &Value) -> Result<Value> { as_multifn(multifn)?.method(dispatch_val) } }
}

/// Adds each class before its interfaces, and those before its superclass.
fn lineage(class: &'static Class, mut known: Vec<&'static Class>) -> Vec<&'static Class> {
    if known.contains(&class) {
        return known;
    }
    known.push(class);
    let parents =
        |are_interfaces| class.supers().iter().filter(move |parent| parent.is_interface() == are_interfaces);
    parents(true).chain(parents(false)).fold(known, |known, parent| lineage(parent, known))
}

fn field_keys(class: &'static Class) -> impl Iterator<Item = &'static Ref<Keyword>> {
    class.user_type().into_iter().flat_map(|user_type| &user_type.keywords).map(|key| &**key)
}

fn create_record(class: &'static Class, entries: &Value) -> Result<Value> {
    let fields = field_keys(class).map(|key| entries.get(key.as_value()).map(Option::unwrap_or_default));
    let mut record = Value::from(user::construct(class, &mut fields.collect::<Result<Vec<_>>>()?)?);
    for entry in entries.entries() {
        let (key, value) = entry?;
        if !field_keys(class).any(|field| key.is(field.as_value())) {
            record = record.assoc(key, value)?;
        }
    }
    Ok(record)
}

fn as_multifn(value: &Value) -> Result<&Ref<MultiFn>> {
    value.expect(&classes::MULTI_FN)
}
