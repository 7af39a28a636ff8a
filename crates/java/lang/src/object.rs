//! `Object`, `Objects`, `Comparable` and `Class`.

use clj_host::{ENUM, class_named};
use clj_runtime::{Class, Ref, Result, Str, Trace, Value, array, classes, members};

#[members]
impl java::lang::Object {
    fn new() -> Value {
        clj_runtime::Ref::new(Plain).into()
    }

    #[compiler(leaf)]
    fn get_class(this: &Value) -> &'static Class {
        this.class()
    }

    fn equals(this: &Value, other: &Value) -> Result<bool> {
        this.equals(other)
    }

    fn hash_code(this: &Value) -> Result<i32> {
        this.hash_code()
    }

    fn to_string(this: &Value) -> Result<Ref<Str>> {
        this.to_str()
    }
}

#[members]
impl java::lang::Comparable {
    fn compare_to(this: &Value, other: &Value) -> Result<i32> {
        this.compare_to(other)
    }
}

fn present(value: Value, message: Value) -> Result<Value> {
    value.non_nil().ok_or_else(|| clj_runtime::error::throw_new(&classes::NULL_POINTER_EXCEPTION, message))
}

#[members]
impl java::util::Objects {
    fn equals(a: &Value, b: &Value) -> Result<bool> {
        clj_runtime::equality::equals(a, b)
    }

    fn hash_code(value: &Value) -> Result<i32> {
        value.hash_code()
    }

    fn hash(values: &Value) -> Result<i32> {
        clj_runtime::collection::hash_code_of_sequence(values)
    }

    fn is_null(value: &Value) -> bool {
        value.is_nil()
    }

    fn non_null(value: &Value) -> bool {
        !value.is_nil()
    }

    fn to_string(value: &Value) -> Result<Value> {
        crate::string::text_of(value).map(Value::from)
    }

    fn require_non_null(value: Value) -> Result<Value> {
        present(value, Value::NIL)
    }

    #[overload]
    fn require_non_null_message(value: Value, message: Value) -> Result<Value> {
        let is_supplied = value.is_nil() && !message.is_nil() && message.as_str().is_none();
        present(
            value,
            if is_supplied { clj_runtime::concurrent::call_as("get", &message, [])? } else { message },
        )
    }
}

#[members]
impl java::lang::Class {
    fn for_name(name: &str) -> Result<&'static Class> {
        class_named(name)
    }

    #[overload]
    fn for_name_loader(name: &str, _initialize: bool, _loader: &Value) -> Result<&'static Class> {
        class_named(name)
    }

    fn get_class_loader(_this: &'static Class) -> Value {
        crate::reflection::loader()
    }

    fn get_name(this: &'static Class) -> &'static str {
        this.name()
    }

    fn get_canonical_name(this: &'static Class) -> String {
        Self::get_type_name(this).replace('$', ".")
    }

    fn get_simple_name(this: &'static Class) -> String {
        let (element, dimensions) = array::class::element(this);
        // The class of a function or a `reify` is nested in no other, whatever its name suggests.
        let is_compiled = element.extends(&classes::A_FUNCTION) || element.user_type().is_some();
        let name = element.name().rsplit('.').next().filter(|_| is_compiled).unwrap_or(element.simple_name());
        name.to_owned() + &"[]".repeat(dimensions)
    }

    fn is_array(this: &'static Class) -> bool {
        array::class::component(this).is_some()
    }

    fn is_primitive(this: &'static Class) -> bool {
        this.is_primitive()
    }

    fn get_component_type(this: &'static Class) -> Option<&'static Class> {
        array::class::component(this)
    }

    fn is_interface(this: &'static Class) -> bool {
        this.is_interface()
    }

    fn is_instance(this: &'static Class, value: &Value) -> bool {
        value.is_instance(this)
    }

    fn is_assignable_from(this: &'static Class, other: &'static Class) -> bool {
        this == &classes::OBJECT && !other.is_primitive() || other.extends(this)
    }

    fn get_superclass(this: &'static Class) -> Option<&'static Class> {
        this.superclass()
    }

    fn get_type_name(this: &'static Class) -> String {
        let (element, dimensions) = array::class::element(this);
        element.name().to_owned() + &"[]".repeat(dimensions)
    }

    fn get_package_name(this: &'static Class) -> Value {
        let (element, _) = array::class::element(this);
        let unnamed = if element.is_primitive() { "java.lang" } else { "" };
        element.name().rsplit_once('.').map_or(unnamed, |(package, _)| package).into()
    }

    fn get_interfaces(this: &'static Class) -> Result<Value> {
        let interfaces: Vec<Value> = this
            .supers()
            .iter()
            .filter(|parent| parent.is_interface())
            .map(|&parent| parent.into())
            .collect();
        array::from_items(&classes::CLASS, interfaces.into_iter())
    }

    fn is_enum(this: &'static Class) -> bool {
        this.superclass() == Some(&ENUM)
    }

    fn array_type(this: &'static Class) -> &'static Class {
        array::class::of(this)
    }

    fn component_type(this: &'static Class) -> Option<&'static Class> {
        array::class::component(this)
    }
}

/// What `(Object.)` makes: an identity and nothing else.
#[derive(Trace)]
struct Plain;

clj_runtime::heap_type!(Plain);

impl clj_runtime::Object for Plain {
    const CLASS: Option<&'static Class> = Some(&classes::OBJECT);
}

/// Whether `this` is a proxy with no base, and so has only an identity.
fn is_bare_proxy(this: &Value) -> bool {
    clj_runtime::user::base_cell(this).is_some()
}

// What a proxy has, unless it defines its own. If it has a base, `this` is that.
#[members]
impl java::lang::Object {
    #[inherited]
    fn equals(this: &Value, other: &Value) -> Result<bool> {
        match is_bare_proxy(this) {
            true => Ok(other.is(this)),
            false => clj_runtime::equality::equals(
                this,
                clj_runtime::user::base_of(other).as_ref().unwrap_or(other),
            ),
        }
    }

    #[inherited]
    fn hash_code(this: &Value) -> Result<i32> {
        if is_bare_proxy(this) { Ok(this.identity_hash()) } else { this.hash_code() }
    }

    #[inherited]
    fn to_string(this: &Value) -> Result<clj_runtime::Text> {
        let mut text = clj_runtime::Text::new();
        match is_bare_proxy(this) {
            true => this.write_identity(&mut text),
            false => this.write_string(&mut text)?,
        }
        Ok(text)
    }
}
