//! The builtins that special forms compile to. No var names them.

use clj_runtime::builtin::OverloadRef;
use clj_runtime::builtins;
use clj_runtime::concurrent::monitor;
use clj_runtime::reference::Volatile;
use clj_runtime::throw;
use clj_runtime::{Builtin, Ref, Result, Value, Var, classes, error, map, number, set};

/// Their namespace, which no program can name.
pub const NAMESPACE: &str = "clj-jit.compiler";

/// What `case-key` gives for anything but an integer. No `case` switches on a key this large.
pub(crate) const NO_INTEGER: i64 = i32::MAX as i64 + 1;

fn as_var(value: &Value) -> Result<&Ref<Var>> {
    value.expect(&classes::VAR)
}

/// Characters' keys are as close together as their codes, so a switch on them can use a table.
pub(crate) fn word_key(value: &Value) -> i64 {
    value.bits().rotate_left(32) as i64
}

/// What `def` does once its parts are evaluated.
pub fn define(var: &Ref<Var>, root: Option<Value>, meta: Value) -> Result<Value> {
    if let Some(root) = root {
        var.bind_root(root)?;
    }
    var.define_meta(meta)?;
    Ok(var.to_value())
}

#[builtins]
impl clj_jit::compiler {
    /// Gives a var its metadata, and its root if there is one.
    fn define(var: &Value, meta: Value) -> Result<Value> {
        define(as_var(var)?, None, meta)
    }

    #[overload]
    fn define_root(var: &Value, root: Value, meta: Value) -> Result<Value> {
        define(as_var(var)?, Some(root), meta)
    }

    /// Reads a dynamic var.
    fn binding_of(var: &Value) -> Result<Value> {
        var.dereference()
    }

    /// Assigns a dynamic var's innermost binding.
    fn assign(var: &Value, value: Value) -> Result<Value> {
        as_var(var)?.set(value.clone()).map(|()| value)
    }

    /// Refuses a value whose class is not exactly the one given.
    #[compiler(pure)]
    fn check_class(value: &Value, class: &'static clj_runtime::Class) -> Result<bool> {
        if value.class() == class { Ok(true) } else { Err(value.cast_error(class)) }
    }

    /// Converts a primitive double to an int.
    fn double_to_int(x: &Value) -> Result<i32> {
        number::double_to_int(x)
    }

    /// Tests whether a value's class is exactly the one given.
    #[compiler(pure)]
    fn is_has_class(value: &Value, class: &Value) -> bool {
        class.as_class() == Some(value.class())
    }

    /// Throws an exception.
    fn throw(exception: Value) -> Result<()> {
        Err(error::throw(exception))
    }

    /// Takes an object's lock.
    fn monitor_enter(object: Value) -> Result<()> {
        monitor::enter_and_keep(object)
    }

    /// Undoes one monitor-enter.
    fn monitor_exit(object: &Value) -> Result<()> {
        monitor::exit_kept(object)
    }

    /// Refuses a method's result unless it is an instance of the class.
    fn check_result(class: &'static clj_runtime::Class, result: Value) -> Result<Value> {
        result.checked_instance(class)
    }

    /// Tests an exception against a catch clause.
    #[compiler(pure)]
    fn is_catches(class: &'static clj_runtime::Class, exception: &Value) -> bool {
        exception.is_instance(class)
    }

    /// The value of a mutable field, from its cell.
    #[compiler(leaf)]
    fn field_value(cell: &Value) -> Result<Value> {
        Ok(cell.expect::<Volatile>(&clj_runtime::classes::VOLATILE)?.get())
    }

    /// The long that a case over small integers switches on.
    #[compiler(pure)]
    fn case_key(value: &Value) -> i64 {
        number::as_integer(value).unwrap_or(NO_INTEGER)
    }

    /// The long that a case over characters switches on.
    #[compiler(pure)]
    fn word_key(value: &Value) -> i64 {
        word_key(value)
    }

    /// The number of the clause that a table gives for a value, or -1.
    fn case_clause(table: &Value, value: &Value) -> Result<i64> {
        Ok(table.get(value)?.and_then(|clause| clause.as_fixnum()).unwrap_or(-1))
    }

    /// A map literal too wide to build in registers, from a vector of its keys and values.
    fn wide_map(items: Value) -> Result<Value> {
        map::from_literal(&mut items.into_items().collect::<Result<Vec<_>>>()?)
    }

    /// The same for a set literal.
    fn wide_set(items: Value) -> Result<Value> {
        set::from_literal(&mut items.into_items().collect::<Result<Vec<_>>>()?)
    }
}

/// The body for `count` arguments of a builtin that the compiler relies on, whatever its var holds now.
pub(crate) fn required(namespace: &str, name: &str, count: usize) -> Result<OverloadRef> {
    let overload = Builtin::find(namespace, name).and_then(|builtin| builtin.fixed_arity(count));
    overload.ok_or_else(|| throw!(INTERNAL_ERROR, "No builtin {namespace}/{name} takes {count} arguments"))
}

/// The same for one of those above.
pub(crate) fn primitive(name: &str, count: usize) -> Result<OverloadRef> {
    required(NAMESPACE, name, count)
}
