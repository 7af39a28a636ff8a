//! The class loader, and calls of members by name.

use clj_runtime::classes::OBJECT;
use clj_runtime::user::Sort;
use clj_runtime::{Class, Object, Ref, Result, Value, Visitor, array, builtins, heap_type, seq, throw};

use crate::util::items_of;
use crate::{MethodSite, call_var};

clj_runtime::classes! { pub(crate) static CLASSES;
    class CLASS_LOADER = "java.lang.ClassLoader": OBJECT;
    class CONSTRUCTOR = "java.lang.reflect.Constructor": OBJECT;
    class ARRAY = "java.lang.reflect.Array": OBJECT;
    class REFLECTOR = "clojure.lang.Reflector": OBJECT;
}

/// The class loader. All its instances are equal, since there is one class path.
struct Loader;

heap_type!(Loader);

impl Object for Loader {
    fn class(_: &Ref<Self>) -> &'static Class {
        &CLASS_LOADER
    }

    fn visit(&self, _: &mut Visitor) {}

    fn equals(_: &Ref<Self>, other: &Value) -> Result<bool> {
        Ok(other.downcast::<Loader>().is_some())
    }

    fn hash_code(_: &Ref<Self>) -> Result<i32> {
        Ok(0)
    }
}

pub(crate) fn loader() -> Value {
    Ref::new(Loader).into()
}

fn resources(name: Value) -> Result<Value> {
    call_var("clj-jit.rt", "resources", [name])
}

/// One constructor of a record or deftype.
struct Signature {
    class: &'static Class,
    parameters: usize,
}

heap_type!(Signature);

impl Object for Signature {
    fn class(_: &Ref<Self>) -> &'static Class {
        &CONSTRUCTOR
    }

    fn visit(&self, _: &mut Visitor) {}
}

pub(crate) fn constructors(class: &'static Class) -> Result<Value> {
    let Some(user_type) = class.user_type().filter(|user_type| user_type.sort.has_fields()) else {
        let name = class.name();
        return Err(throw!(UNSUPPORTED_OPERATION_EXCEPTION, "Cannot list the constructors of {name}"));
    };
    // A record's second constructor also takes its metadata and its other entries.
    let extras: &[usize] = if user_type.sort == Sort::Record { &[0, 2] } else { &[0] };
    let signature = |extra| Ref::new(Signature { class, parameters: user_type.fields.len() + extra }).into();
    array::from_collection(clj_runtime::vector::from_iter(extras.iter().map(signature)))
}

pub(crate) fn construct(class: &'static Class, args: &Value) -> Result<Value> {
    let missing = || throw!(ILLEGAL_ARGUMENT_EXCEPTION, "No matching ctor found for class {}", class.name());
    crate::constructor(class).ok_or_else(missing)?.invoke(&mut items_of(args)?)
}

fn call_static(class: &'static Class, name: &str, args: &mut [Value]) -> Result<Value> {
    match (class.user_type().map(|user_type| user_type.sort), name, args) {
        (Some(Sort::Record), "create", [entries]) => {
            call_var("clj-jit.rt", "create-record", [class.into(), entries.clone()])
        }
        (_, _, args) => {
            let count = args.len();
            let missing =
                || throw!(ILLEGAL_ARGUMENT_EXCEPTION, "No matching method {name} found taking {count} args");
            let member = crate::member(class, name).filter(|member| member.accepts(count));
            member.ok_or_else(missing)?.to_function().invoke(args)
        }
    }
}

fn call_method(target: Value, name: &str, args: &Value) -> Result<Value> {
    let mut args: Vec<Value> = std::iter::once(target).chain(items_of(args)?).collect();
    Value::from(MethodSite::new(name)).invoke(&mut args)
}

builtins! { pub static LOADER in "java.lang.ClassLoader";
    "getSystemClassLoader" { fn() -> Value { loader() } }
    ".getResource" { fn(_this: &Value, name: Value) -> Result<Value> { resources(name)?.first() } }
    ".getResources" {
        fn(_this: &Value, name: Value) -> Result<Value> { resources(name).map(seq::iterator) }
    }
    ".getResourceAsStream" {
        fn(_this: &Value, name: Value) -> Result<Option<Value>> {
            let url = resources(name)?.first()?.non_nil();
            url.map(|url| crate::net::uri::open(&url).map(Value::from)).transpose()
        }
    }
    ".loadClass" {
        fn(_this: &Value, name: &str) -> Result<&'static Class> { crate::object::class_named(name) }
    }
    "getSystemResource" { fn(name: Value) -> Result<Value> { resources(name)?.first() } }
    ".getParent" { fn(_this: &Value) -> () {} }
}

builtins! { pub static SIGNATURE in "java.lang.reflect.Constructor";
    ".getParameterCount" {
        fn(this: &Value) -> Result<i32> { Ok(this.expect::<Signature>(&CONSTRUCTOR)?.parameters as i32) }
    }
    ".getParameterTypes" {
        fn(this: &Value) -> Result<Value> {
            let count = this.expect::<Signature>(&CONSTRUCTOR)?.parameters;
            let types = (0..count).map(|_| Value::from(&OBJECT));
            array::from_collection(clj_runtime::vector::from_iter(types))
        }
    }
    ".newInstance" {
        fn(this: &Value, args: &Value) -> Result<Value> {
            construct(this.expect::<Signature>(&CONSTRUCTOR)?.class, args)
        }
    }
}

builtins! { pub static BY_NAME in "clojure.lang.Reflector";
    "invokeConstructor" { fn(class: &'static Class, args: &Value) -> Result<Value> { construct(class, args) } }
    "invokeStaticMethod" {
        fn(class: &Value, name: &str, args: &Value) -> Result<Value> {
            let named = || crate::object::class_named(class.to_str()?.as_str());
            call_static(class.as_class().map_or_else(named, Ok)?, name, &mut items_of(args)?)
        }
    }
    "invokeInstanceMethod" {
        fn(target: Value, name: &str, args: &Value) -> Result<Value> { call_method(target, name, args) }
    }
    "invokeNoArgInstanceMember" {
        fn(target: Value, name: &str) -> Result<Value> { Value::from(MethodSite::new(name)).call([target]) }
    }
    "getInstanceField" { fn(target: Value, name: &str) -> Result<Value> { Value::from(MethodSite::new(&format!("-{name}"))).call([target]) } }
    "getStaticField" { fn(class: &'static Class, name: &str) -> Result<Value> { call_static(class, &format!("-{name}"), &mut []) } }
}

builtins! { pub static ARRAYS in "java.lang.reflect.Array";
    "newInstance" { fn(component: &'static Class, length: i64) -> Result<Value> { array::new(component, length) } }
    "getLength" { fn(items: &Value) -> Result<i32> { Ok(array::length(items)? as i32) } }
    "get" { fn(items: &Value, index: i64) -> Result<Value> { array::get(items, index) } }
    "set" { fn(items: &Value, index: i64, item: Value) -> Result<()> { array::set(items, index, item).map(drop) } }
}
