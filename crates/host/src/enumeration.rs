//! Java's enums, and other classes with a fixed set of named instances.

use std::sync::OnceLock;

use clj_runtime::classes::{COMPARABLE, OBJECT, SERIALIZABLE};
use clj_runtime::heap::Shared;
use clj_runtime::{Class, Object, Ref, Result, Text, Value, Visitor, builtins, heap_type, throw};

clj_runtime::classes! { pub(crate) static CLASSES;
    class ENUM = "java.lang.Enum": OBJECT, COMPARABLE, SERIALIZABLE;
}

/// The constants of one class.
pub(crate) struct Enumeration {
    pub(crate) class: &'static Class,
    /// Their static fields' names in the tables, each with its leading dash.
    pub(crate) fields: &'static [&'static str],
    pub(crate) made: OnceLock<Vec<Shared>>,
}

struct Constant {
    of: &'static Enumeration,
    ordinal: usize,
}

heap_type!(Constant);

impl Enumeration {
    pub(crate) fn all(&'static self) -> &'static [Shared] {
        let make = |ordinal| Shared::new(Ref::new(Constant { of: self, ordinal }).into());
        self.made.get_or_init(|| (0..self.fields.len()).map(make).collect())
    }

    pub(crate) fn at(&'static self, ordinal: usize) -> Value {
        self.all().get(ordinal).map(|constant| Value::clone(constant)).into()
    }

    pub(crate) fn named(&'static self, name: &str) -> Result<Value> {
        let ordinal = self.fields.iter().position(|field| &field[1..] == name);
        let missing = || throw!(ILLEGAL_ARGUMENT_EXCEPTION, "No enum constant {}.{name}", self.class.name());
        ordinal.map(|ordinal| self.at(ordinal)).ok_or_else(missing)
    }

    pub(crate) fn ordinal(&self, value: &Value) -> Result<usize> {
        let constant = value.downcast::<Constant>().filter(|constant| constant.of.class == self.class);
        constant.map(|constant| constant.ordinal).ok_or_else(|| value.cast_error(self.class))
    }
}

impl Constant {
    fn name(&self) -> &'static str {
        &self.of.fields[self.ordinal][1..]
    }
}

impl Object for Constant {
    fn class(this: &Ref<Self>) -> &'static Class {
        this.of.class
    }

    fn visit(&self, _: &mut Visitor) {}

    fn compare_to(this: &Ref<Self>, other: &Value) -> Result<i32> {
        Ok(this.ordinal as i32 - this.of.ordinal(other)? as i32)
    }

    fn write_string(this: &Ref<Self>, out: &mut Text) -> Result<()> {
        out.push_str(this.name());
        Ok(())
    }
}

/// Declares an [`Enumeration`] and the table of its class, which any further members end.
macro_rules! enumeration {
    ($name:ident = $class:path, $table:ident in $class_name:literal [$($field:literal)+] $($more:tt)*) => {
        pub(crate) static $name: $crate::enumeration::Enumeration =
            $crate::enumeration::Enumeration { class: &$class, fields: &[$($field),+], made: std::sync::OnceLock::new() };

        clj_runtime::builtins! { pub static $table in $class_name;
            $($field { fn() -> Result<Value> { $name.named(&$field[1..]) } })+
            "valueOf" { fn(name: &str) -> Result<Value> { $name.named(name) } }
            "values" {
                fn() -> Result<Value> {
                    clj_runtime::array::from_items(
                        &$class,
                        $name.all().iter().map(|each| Value::clone(each)),
                    )
                }
            }
            $($more)*
        }
    };
}

pub(crate) use enumeration;

builtins! { pub static MEMBERS in "java.lang.Enum";
    ".name" { fn(this: &Value) -> Result<Value> { Ok(this.expect::<Constant>(&ENUM)?.name().into()) } }
    ".ordinal" { fn(this: &Value) -> Result<i32> { Ok(this.expect::<Constant>(&ENUM)?.ordinal as i32) } }
}
