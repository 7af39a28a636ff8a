//! Java's enums. One that Rust code names has the constants that the JDK lists for it.

use std::collections::BTreeMap;
use std::sync::Mutex;

use clj_jdk::flag;
use clj_runtime::heap::{Shared, lock};
use clj_runtime::{Class, Object, Ref, Result, Text, Trace, Value, array, class, heap_type, members, throw};

use crate::signatures::declared_by;
use crate::{Body, Target};

clj_runtime::classes! {
    ENUM = "java.lang.Enum";
}

/// The constants of one class.
#[derive(Clone, Copy)]
pub struct Enumeration(pub &'static Class);

#[derive(Trace)]
#[trace(plain)]
struct Constant {
    class: &'static Class,
    name: &'static str,
    ordinal: usize,
}

heap_type!(Constant);

/// The keys of the constants of `class`, in order, if it is an enum that works.
pub(crate) fn keys(class: &Class) -> impl Iterator<Item = &'static str> {
    let works = class.superclass() == Some(&ENUM) && class::declared().any(|declared| declared == class);
    declared_by(class)
        .take_while(move |member| works && member.flags() & flag::ENUM != 0)
        .map(|member| member.key)
}

impl Enumeration {
    fn all(self) -> &'static [Shared] {
        static MADE: Mutex<BTreeMap<&str, &[Shared]>> = Mutex::new(BTreeMap::new());
        let class = self.0;
        let make = |(ordinal, key): (_, &'static str)| {
            Shared::new(Ref::new(Constant { class, name: &key[1..], ordinal }).into())
        };
        lock(&MADE)
            .entry(class.name())
            .or_insert_with(|| keys(class).enumerate().map(make).collect::<Vec<_>>().leak())
    }

    /// The constant with this ordinal.
    pub fn at(self, ordinal: usize) -> Value {
        self.all().get(ordinal).map(|constant| Value::clone(constant)).into()
    }

    /// The constant with this name.
    pub fn named(self, name: &str) -> Result<Value> {
        let ordinal = keys(self.0).position(|key| &key[1..] == name);
        let missing = || {
            throw!(ILLEGAL_ARGUMENT_EXCEPTION, "No enum constant {}.{name}", self.0.name().replace('$', "."))
        };
        ordinal.map(|ordinal| self.at(ordinal)).ok_or_else(missing)
    }

    /// The ordinal of one of its constants.
    pub fn ordinal(self, value: &Value) -> Result<usize> {
        let constant = value.downcast::<Constant>().filter(|constant| constant.class == self.0);
        constant.map(|constant| constant.ordinal).ok_or_else(|| value.cast_error(self.0))
    }
}

fn enumeration_in(state: &Value) -> Enumeration {
    Enumeration(state.as_class().unwrap_or(&ENUM))
}

fn values(class: &Value, _: &mut [Value]) -> Result<Value> {
    let enumeration = enumeration_in(class);
    array::from_items(enumeration.0, enumeration.all().iter().map(|constant| Value::clone(constant)))
}

fn value_of(class: &Value, args: &mut [Value]) -> Result<Value> {
    enumeration_in(class).named(args[0].expect::<clj_runtime::Str>(&clj_runtime::classes::STRING)?.as_str())
}

/// The static member that every enum has.
pub(crate) fn member(class: &'static Class, key: &str, count: usize) -> Option<Target> {
    keys(class).next()?;
    match (key, count) {
        ("values", 0) => Some(Target::calling(class.into(), values)),
        ("valueOf", 1) => Some(Target::calling(class.into(), value_of)),
        (_, 0) => keys(class)
            .position(|own| own == key)
            .map(|at| Target::One(Body::Constant(Enumeration(class).at(at)))),
        _ => None,
    }
}

impl Object for Constant {
    fn class(this: &Ref<Self>) -> &'static Class {
        this.class
    }

    fn compare_to(this: &Ref<Self>, other: &Value) -> Result<i32> {
        Ok(this.ordinal as i32 - Enumeration(this.class).ordinal(other)? as i32)
    }

    fn write_string(this: &Ref<Self>, out: &mut Text) -> Result<()> {
        out.push_str(this.name);
        Ok(())
    }
}

#[members(pure)]
impl java::lang::Enum {
    fn name(this: &Value) -> Result<&'static str> {
        Ok(this.expect::<Constant>(&ENUM)?.name)
    }

    fn ordinal(this: &Value) -> Result<i32> {
        Ok(this.expect::<Constant>(&ENUM)?.ordinal as i32)
    }
}
