//! `Object`, `Comparable` and `Class`.

use clj_runtime::{Class, Result, Text, Value, array, builtins, class, classes, throw};

builtins! { pub static OBJECT in "java.lang.Object";
    "new" { fn() -> Value { clj_runtime::Ref::new(Plain).into() } }
    ".getClass" { fn(this: &Value) -> &'static Class { this.class() } }
    ".equals" { fn(this: &Value, other: &Value) -> Result<bool> { this.equals(other) } }
    ".hashCode" { fn(this: &Value) -> Result<Value> { this.hash_code().map(Value::int) } }
    ".toString" {
        fn(this: &Value) -> Result<Text> {
            let mut text = Text::new();
            this.write_string(&mut text).map(|()| text)
        }
    }
}

builtins! { pub static COMPARABLE in "java.lang.Comparable";
    ".compareTo" { fn(this: &Value, other: &Value) -> Result<Value> { this.compare_to(other).map(Value::int) } }
}

fn present(value: Value, message: Value) -> Result<Value> {
    value.non_nil().ok_or_else(|| clj_runtime::error::throw_new(&classes::NULL_POINTER_EXCEPTION, message))
}

builtins! { pub static OBJECTS in "java.util.Objects";
    "equals" { fn(a: &Value, b: &Value) -> Result<bool> { clj_runtime::equality::equals(a, b) } }
    "hashCode" { fn(value: &Value) -> Result<i32> { value.hash_code() } }
    "hash" { fn(values: &Value) -> Result<i32> { clj_runtime::collection::hash_code_of_sequence(values) } }
    "isNull" { fn(value: &Value) -> bool { value.is_nil() } }
    "nonNull" { fn(value: &Value) -> bool { !value.is_nil() } }
    "toString" { fn(value: &Value) -> Result<Value> { crate::string::text_of(value).map(Value::from) } }
    "requireNonNull" {
        fn(value: Value) -> Result<Value> { present(value, Value::NIL) }
        fn(value: Value, message: &str) -> Result<Value> { present(value, message.into()) }
    }
}

pub(crate) fn class_named(name: &str) -> Result<&'static Class> {
    class::by_name(name)
        .filter(|class| !crate::is_absent(class))
        .ok_or_else(|| throw!(CLASS_NOT_FOUND_EXCEPTION, "{name}"))
}

builtins! { pub static CLASS in "java.lang.Class";
    "forName" {
        fn(name: &str) -> Result<&'static Class> { class_named(name) }
        fn(name: &str, _initialize: bool, _loader: &Value) -> Result<&'static Class> { class_named(name) }
    }
    ".getClassLoader" { fn(_this: &'static Class) -> Value { crate::reflection::loader() } }
    ".getConstructors" { fn(this: &'static Class) -> Result<Value> { crate::reflection::constructors(this) } }
    ".getName" { fn(this: &'static Class) -> Value { this.name().into() } }
    ".getCanonicalName" { fn(this: &'static Class) -> String { this.name().replace('$', ".") } }
    ".getSimpleName" {
        fn(this: &'static Class) -> String {
            let (element, dimensions) = array::class::element(this);
            // The class of a function or a `reify` is nested in no other, whatever its name suggests.
            let is_compiled = element.extends(&classes::A_FUNCTION) || element.user_type().is_some();
            let name = element.name().rsplit('.').next().filter(|_| is_compiled).unwrap_or(element.simple_name());
            name.to_owned() + &"[]".repeat(dimensions)
        }
    }
    ".isArray" { fn(this: &'static Class) -> bool { array::class::component(this).is_some() } }
    ".isPrimitive" { fn(this: &'static Class) -> bool { array::class::primitive(this.name()).is_some() } }
    ".getComponentType" { fn(this: &'static Class) -> Option<&'static Class> { array::class::component(this) } }
    ".isInterface" { fn(this: &'static Class) -> bool { this.is_interface() } }
    ".isInstance" { fn(this: &'static Class, value: &Value) -> bool { value.is_instance(this) } }
    ".isAssignableFrom" {
        fn(this: &'static Class, other: &'static Class) -> bool {
            this == &classes::OBJECT && array::class::primitive(other.name()).is_none() || other.extends(this)
        }
    }
    ".getSuperclass" {
        fn(this: &'static Class) -> Option<&'static Class> { this.supers().iter().copied().find(|parent| !parent.is_interface()) }
    }
    ".getTypeName" {
        fn(this: &'static Class) -> String {
            let (element, dimensions) = array::class::element(this);
            element.name().to_owned() + &"[]".repeat(dimensions)
        }
    }
    ".getPackageName" { fn(this: &'static Class) -> Value { this.name().rsplit_once('.').map_or("", |(package, _)| package).into() } }
    ".getInterfaces" {
        fn(this: &'static Class) -> Result<Value> {
            let interfaces: Vec<Value> = this.supers().iter().filter(|parent| parent.is_interface()).map(|&parent| parent.into()).collect();
            array::from_items(&classes::CLASS, interfaces.into_iter())
        }
    }
    ".isEnum" { fn(this: &'static Class) -> bool { this.supers().first() == Some(&&crate::enumeration::ENUM) } }
    ".arrayType" { fn(this: &'static Class) -> &'static Class { array::class::of(this) } }
    ".componentType" { fn(this: &'static Class) -> Option<&'static Class> { array::class::component(this) } }
    ".cast" { fn(this: Value, value: Value) -> Result<Value> { crate::call_core("cast", [this, value]) } }
    ".newInstance" { fn(this: &'static Class) -> Result<Value> { crate::reflection::construct(this, &Value::NIL) } }
}

/// What `(Object.)` makes: an identity and nothing else.
struct Plain;

clj_runtime::heap_type!(Plain);

impl clj_runtime::Object for Plain {
    fn class(_: &clj_runtime::Ref<Self>) -> &'static Class {
        &classes::OBJECT
    }

    fn visit(&self, _: &mut clj_runtime::Visitor) {}
}
