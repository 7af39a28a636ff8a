//! What protocols, multimethods and interfaces need beneath their macros.

use clj_runtime::builtins;
use clj_runtime::multifn::MultiFn;
use clj_runtime::protocol::{self, ProtocolMethod};
use clj_runtime::reference::Atom;
use clj_runtime::{Class, Ref, Result, Value, class, classes, print, user, vector};

#[builtins]
impl clj_jit::rt {
    /// Makes a new interface, which takes over the full name.
    fn new_interface(name: &str) -> &'static Class {
        user::define_interface(name, Vec::new())
    }

    /// Returns the interface with the full name, which precompiled code may be the first to want.
    fn interface(name: &str) -> &'static Class {
        let known = class::by_name(name).filter(|class| class.is_interface());
        known.unwrap_or_else(|| user::define_interface(name, Vec::new()))
    }

    /// Returns true if the class c is ancestor or descends from it.
    fn is_extends(c: &'static Class, ancestor: &'static Class) -> bool {
        c.extends(ancestor)
    }

    /// Returns a vector of the class c and its ancestors, with interfaces before superclasses.
    fn lineage(c: &'static Class) -> Value {
        vector::from_iter(c.lineage().into_iter().map(Value::from))
    }

    /// Returns true if the class c is an interface.
    fn is_interface(c: &'static Class) -> bool {
        c.is_interface()
    }

    /// Returns the function for the method that the user type c defines as name, if it takes count arguments.
    fn own_method(c: &'static Class, name: &str, count: i64) -> Option<Value> {
        c.user_type().and_then(|user_type| user_type.method(&class::munge(name), count as usize))
    }

    /// Returns the volatile that holds the base of a proxy.
    fn base_cell(proxy: &Value) -> Option<Value> {
        user::base_cell(proxy).cloned()
    }

    /// Returns a record of the class c with the entries of m.
    fn create_record(c: &'static Class, m: &Value) -> Result<Value> {
        user::record_of(c, m)
    }

    /// Returns the dispatch cache of a protocol function, which asks (resolve class) once for each
    /// class. Unless key is nil, values that are not of the interface may hold an implementation
    /// under it in their metadata.
    fn protocol_method(resolve: Value, interface: &'static Class, key: Value) -> Ref<ProtocolMethod> {
        ProtocolMethod::new(resolve, interface, key.non_nil())
    }

    /// Returns the implementation of a protocol function for x.
    #[compiler(intrinsic = Implementation)]
    fn implementation(x: &Value, method: &Value) -> Result<Value> {
        method.expect::<ProtocolMethod>(&classes::OBJECT)?.implementation(x)
    }

    /// Makes every protocol function resolve its implementations again.
    fn forget_implementations() {
        protocol::forget_extensions()
    }

    /// Returns a multimethod, whose method for a dispatch value is (choose @tables @hierarchy value).
    fn multifn(
        name: Value,
        dispatch: Value,
        tables: &Value,
        hierarchy: Value,
        choose: Value,
    ) -> Result<Ref<MultiFn>> {
        Ok(MultiFn::new(name, dispatch, tables.expect::<Atom>(&classes::ATOM)?.clone(), hierarchy, choose))
    }

    /// Returns the atom of the methods and preferences of multifn.
    fn method_tables(multifn: &Value) -> Result<Ref<Atom>> {
        Ok(as_multifn(multifn)?.tables.clone())
    }

    /// Makes the printer ask rt/custom-printer about each value from now on.
    fn consult_print_methods() {
        print::consult_methods()
    }

    /// Prints x to the writer w as if no method had been added for x itself.
    fn print_natively(x: &Value, w: &Value) -> Result<()> {
        print::Printer::to_writer(w, print::Style::Readable, |printer| printer.natively(x))
    }
}

#[builtins]
impl clojure::core {
    /// Returns the method that multifn would call for dispatch-val, or nil if there is none.
    fn get_method(multifn: &Value, dispatch_val: &Value) -> Result<Value> {
        as_multifn(multifn)?.method(dispatch_val)
    }
}

fn as_multifn(value: &Value) -> Result<&Ref<MultiFn>> {
    value.expect(&classes::MULTI_FN)
}
