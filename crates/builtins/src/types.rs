//! Classes, and the predicates of truth and of functions.

use clj_runtime::builtins;
use clj_runtime::{Class, Result, Value, classes, seq, throw};

#[builtins]
impl clojure::core {
    /// Returns true if x is nil.
    #[compiler(pure, inlined, intrinsic = IsNil)]
    fn is_nil(x: &Value) -> bool {
        x.is_nil()
    }

    /// Returns true if x is not nil.
    #[compiler(pure, intrinsic = IsSome)]
    fn is_some(x: &Value) -> bool {
        !x.is_nil()
    }

    /// Returns true if x is nil or false.
    #[compiler(pure, intrinsic = Not)]
    fn not(x: &Value) -> bool {
        !x.is_truthy()
    }

    /// Returns true if x is the value true.
    #[compiler(pure)]
    fn is_true(x: &Value) -> bool {
        x.is(&Value::TRUE)
    }

    /// Returns true if x is the value false.
    #[compiler(pure)]
    fn is_false(x: &Value) -> bool {
        x.is(&Value::FALSE)
    }

    /// Returns false for nil and false, and true for anything else.
    #[compiler(pure, inlined)]
    fn boolean(x: bool) -> bool {
        x
    }

    /// Returns true if x is true or false.
    #[compiler(pure)]
    fn is_boolean(x: &Value) -> bool {
        x.is(&Value::TRUE) || x.is(&Value::FALSE)
    }

    /// Returns true if x is a function proper, such as fn makes.
    #[compiler(pure, intrinsic = Is(Family::Function))]
    fn is_fn(x: &Value) -> bool {
        x.is_instance(&classes::FN)
    }

    /// Returns true if x can be called, as functions, keywords, vars and most collections can.
    #[compiler(pure)]
    fn is_ifn(x: &Value) -> bool {
        x.is_instance(&classes::I_FN)
    }

    /// Returns true if x is a record.
    #[compiler(pure)]
    fn is_record(x: &Value) -> bool {
        x.is_instance(&classes::I_RECORD)
    }

    /// Returns true if x is a class.
    #[compiler(pure)]
    fn is_class(x: &Value) -> bool {
        x.as_class().is_some()
    }

    /// Returns the class of x, or nil for nil.
    #[compiler(pure)]
    fn class(x: &Value) -> Option<&'static Class> {
        (!x.is_nil()).then(|| x.class())
    }

    /// Returns true if x is an instance of the class or interface c.
    #[compiler(pure, inlined, intrinsic = IsInstance)]
    fn is_instance(c: &'static Class, x: &Value) -> bool {
        x.is_instance(c)
    }

    /// Returns x if it is nil or an instance of c, and otherwise throws a ClassCastException.
    fn cast(c: &'static Class, x: Value) -> Result<Value> {
        if x.is_nil() || x.is_instance(c) {
            return Ok(x);
        }
        Err(throw!(CLASS_CAST_EXCEPTION, "Cannot cast {} to {}", x.class_name(), c.name()))
    }

    /// Returns a seq of the direct superclass and interfaces of c, or nil if it has none.
    fn bases(c: Value) -> Result<Value> {
        let supers = c.nil_or_instance(&classes::CLASS)?.as_class().map_or(&[][..], Class::supers);
        Ok(seq::from_arguments(&mut supers.iter().map(|&class| class.into()).collect::<Vec<_>>()))
    }
}

#[builtins]
impl clj_jit::rt {
    /// Returns x, or throws as calling a method of the class c on it would.
    fn expect(c: &'static Class, x: Value) -> Result<Value> {
        x.checked_instance(c)
    }

    /// Returns the full name of the class c.
    fn class_name(c: &'static Class) -> &'static str {
        c.name()
    }
}
