//! The builtins that special forms compile to. No var names them.

use clj_runtime::{Builtin, Ref, Result, Value, Var, builtins, classes, error, map, number, set};

/// What `case-key` gives for anything but an integer. No `case` switches on a key this large.
pub(crate) const NO_INTEGER: i64 = i32::MAX as i64 + 1;

fn as_var(value: &Value) -> Result<&Ref<Var>> {
    value.expect(&classes::VAR)
}

/// What `def` does once its parts are evaluated.
pub fn define(var: &Ref<Var>, root: Option<Value>, meta: Value) -> Result<Value> {
    if let Some(root) = root {
        var.bind_root(root)?;
    }
    var.define_meta(meta)?;
    Ok(var.to_value())
}

builtins! { pub static TABLE in "clj-jit.compiler";
    /// Gives a var its metadata, and its root if there is one.
    "define" {
        fn(var: &Value, meta: Value) -> Result<Value> { define(as_var(var)?, None, meta) }
        fn(var: &Value, root: Value, meta: Value) -> Result<Value> { define(as_var(var)?, Some(root), meta) }
    }
    /// Reads a dynamic var.
    "binding-of" {
        fn(var: &Value) -> Result<Value> { var.dereference() }
    }
    /// Assigns a dynamic var's innermost binding.
    "assign" {
        fn(var: &Value, value: Value) -> Result<Value> { as_var(var)?.set(value.clone()).map(|()| value) }
    }
    /// Refuses a value whose class is not exactly the one given.
    "check-class" {
        fn(value: &Value, class: &'static clj_runtime::Class) -> Result<bool> {
            if value.class() == class { Ok(true) } else { Err(value.cast_error(class)) }
        }
    }
    /// Converts a primitive double to an int.
    "double-to-int" { fn(x: &Value) -> Result<Value> { number::double_to_int(x).map(Value::int) } }
    /// Calls the last argument with the others.
    "call-last" {
        fn(target: Value, method: &Value) -> Result<Value> { method.call([target]) }
        fn(target: Value, argument: Value, method: &Value) -> Result<Value> { method.call([target, argument]) }
    }
    /// Throws an exception.
    "throw" {
        fn(exception: Value) -> Result<()> { Err(error::throw(exception)) }
    }
    /// Tests an exception against a catch clause.
    "catches?" {
        fn(class: &'static clj_runtime::Class, exception: &Value) -> bool { exception.is_instance(class) }
    }
    /// The long that a case over small integers switches on.
    "case-key" {
        fn(value: &Value) -> i64 { number::as_integer(value).unwrap_or(NO_INTEGER) }
    }
    /// The number of the clause that a table gives for a value, or -1.
    "case-clause" {
        fn(table: &Value, value: &Value) -> Result<i64> {
            Ok(table.get(value)?.and_then(|clause| clause.as_fixnum()).unwrap_or(-1))
        }
    }
    /// A map literal too wide to build in registers, from a vector of its keys and values.
    "wide-map" {
        fn(items: Value) -> Result<Value> { map::from_literal(&mut items.into_items().collect::<Result<Vec<_>>>()?) }
    }
    /// The same for a set literal.
    "wide-set" {
        fn(items: Value) -> Result<Value> { set::from_literal(&mut items.into_items().collect::<Result<Vec<_>>>()?) }
    }
}

/// The primitive called `name`.
pub fn find(name: &str) -> Option<&'static Builtin> {
    TABLE.iter().find(|builtin| builtin.name == name)
}
