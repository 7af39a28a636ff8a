//! Classes, and the predicates of truth and of functions.

use clj_runtime::{Class, Result, Value, builtins, classes, seq, throw};

builtins! { pub static TABLE in "clojure.core";
    /// Returns true if x is nil.
    "nil?" { fn(x: &Value) -> bool { x.is_nil() } }

    /// Returns true if x is not nil.
    "some?" { fn(x: &Value) -> bool { !x.is_nil() } }

    /// Returns true if x is nil or false.
    "not" { fn(x: &Value) -> bool { !x.is_truthy() } }

    /// Returns true if x is the value true.
    "true?" { fn(x: &Value) -> bool { x.is(&Value::TRUE) } }

    /// Returns true if x is the value false.
    "false?" { fn(x: &Value) -> bool { x.is(&Value::FALSE) } }

    /// Returns false for nil and false, and true for anything else.
    "boolean" { fn(x: bool) -> bool { x } }

    /// Returns true if x is true or false.
    "boolean?" { fn(x: &Value) -> bool { x.is(&Value::TRUE) || x.is(&Value::FALSE) } }

    /// Returns true if x is a function proper, such as fn makes.
    "fn?" { fn(x: &Value) -> bool { x.is_instance(&classes::FN) } }

    /// Returns true if x can be called, as functions, keywords, vars and most collections can.
    "ifn?" { fn(x: &Value) -> bool { x.is_instance(&classes::I_FN) } }

    /// Returns true if x is a record.
    "record?" { fn(x: &Value) -> bool { x.is_instance(&classes::I_RECORD) } }

    /// Returns true if x is a class.
    "class?" { fn(x: &Value) -> bool { x.as_class().is_some() } }

    /// Returns the class of x, or nil for nil.
    "class" { fn(x: &Value) -> Option<&'static Class> { (!x.is_nil()).then(|| x.class()) } }

    /// Returns true if x is an instance of the class or interface c.
    "instance?" { fn(c: &'static Class, x: &Value) -> bool { x.is_instance(c) } }

    /// Returns x if it is nil or an instance of c, and otherwise throws a ClassCastException.
    "cast" {
        fn(c: &'static Class, x: Value) -> Result<Value> {
            if x.is_nil() || x.is_instance(c) {
                return Ok(x);
            }
            Err(throw!(CLASS_CAST_EXCEPTION, "Cannot cast {} to {}", x.class_name(), c.name()))
        }
    }

    /// Returns a seq of the direct superclass and interfaces of c, or nil if it has none.
    "bases" {
        fn(c: Value) -> Result<Value> {
            let supers = c.nil_or_instance(&classes::CLASS)?.as_class().map_or(&[][..], Class::supers);
            Ok(seq::from_arguments(&mut supers.iter().map(|&class| class.into()).collect::<Vec<_>>()))
        }
    }
}

builtins! { pub static INTERNAL in "clj-jit.rt";
    /// Returns x, or throws as calling a method of the class c on it would.
    "expect" { fn(c: &'static Class, x: Value) -> Result<Value> { x.checked_instance(c) } }

    /// Throws for a use of a member that Java has and clj-jit does not.
    "absent" {
        fn(member: &str) -> Result<Value> { Err(throw!(UNSUPPORTED_OPERATION_EXCEPTION, "{member} is not available in clj-jit")) }
    }

    /// Returns the full name of the class c.
    "class-name" { fn(c: &'static Class) -> Value { c.name().into() } }
}
