//! `Stream`, as a lazy seq under another name, and `Optional`.

use clj_runtime::concurrent::call_as;
use clj_runtime::order::{self, Comparator};
use clj_runtime::{
    Class, Object, Ref, Rest, Result, Text, Value, Visitor, array, builtins, equality, function, heap_type,
    seq, throw, vector,
};

use super::view;

struct Stream(Value);

heap_type!(Stream);

impl Object for Stream {
    fn class(_: &Ref<Self>) -> &'static Class {
        &super::PIPELINE
    }

    fn visit(&self, visitor: &mut Visitor) {
        visitor.value(&self.0);
    }
}

/// The stream of the items of a seqable value.
pub(crate) fn of(items: Value) -> Value {
    Ref::new(Stream(items)).into()
}

fn items(this: Value) -> Result<Value> {
    Ok(this.expect::<Stream>(&super::STREAM)?.0.clone())
}

/// The stream that the lazy function `name` of `clojure.core` makes of `argument` and this one.
fn through(this: Value, name: &str, argument: Value) -> Result<Value> {
    crate::call_core(name, [argument, items(this)?]).map(of)
}

/// A `Function` as a Clojure function.
fn applying(f: Value) -> Value {
    function::from_fn(f, |f, args| call_as("apply", f, [args.first_mut().map(Value::take).into()]))
}

/// A `Predicate` as a Clojure function.
fn testing(test: Value) -> Value {
    function::from_fn(test, |test, args| call_as("test", test, [args.first_mut().map(Value::take).into()]))
}

builtins! { pub static STREAM in "java.util.stream.Stream";
    "of" {
        fn(item_or_array: Value) -> Value { of(if item_or_array.is_a::<array::Objects>() { item_or_array } else { vector::from_iter([item_or_array]) }) }
        fn(items: Rest) -> Value { of(items.0) }
    }
    "empty" { fn() -> Value { of(Value::NIL) } }
    "iterate" { fn(seed: Value, f: Value) -> Value { of(seq::iterate(applying(f), seed)) } }
    ".map" { fn(this: Value, f: Value) -> Result<Value> { through(this, "map", applying(f)) } }
    ".filter" { fn(this: Value, test: Value) -> Result<Value> { through(this, "filter", testing(test)) } }
    ".takeWhile" { fn(this: Value, test: Value) -> Result<Value> { through(this, "take-while", testing(test)) } }
    ".limit" { fn(this: Value, count: Value) -> Result<Value> { through(this, "take", count) } }
    ".skip" { fn(this: Value, count: Value) -> Result<Value> { through(this, "drop", count) } }
    ".sorted" {
        fn(this: Value) -> Result<Value> { order::sort(items(this)?, &Comparator::NATURAL).map(of) }
        fn(this: Value, comparator: Value) -> Result<Value> { order::sort(items(this)?, &Comparator::new(comparator)?).map(of) }
    }
    ".iterator" { fn(this: Value) -> Result<Value> { items(this).map(seq::iterator) } }
    ".count" { fn(this: Value) -> Result<usize> { seq::count(items(this)?) } }
    ".findFirst" { fn(this: Value) -> Result<Value> { items(this)?.first().map(optional) } }
    ".toList" { fn(this: Value) -> Result<Value> { view::fixed_list(items(this)?) } }
    ".toArray" { fn(this: Value) -> Result<Value> { array::from_collection(items(this)?.seq()?) } }
    ".forEach" {
        fn(this: Value, action: &Value) -> Result<()> { items(this)?.into_items().try_for_each(|item| call_as("accept", action, [item?]).map(drop)) }
    }
    ".reduce" {
        fn(this: Value, init: Value, f: &Value) -> Result<Value> { items(this)?.into_items().try_fold(init, |acc, item| call_as("apply", f, [acc, item?])) }
    }
    ".close" { fn(this: Value) -> Result<()> { items(this).map(drop) } }
}

/// A value, or `nil` for none.
struct Optional(Value);

heap_type!(Optional);

impl Object for Optional {
    fn class(_: &Ref<Self>) -> &'static Class {
        &super::OPTIONAL
    }

    fn visit(&self, visitor: &mut Visitor) {
        visitor.value(&self.0);
    }

    fn equals(this: &Ref<Self>, other: &Value) -> Result<bool> {
        clj_runtime::poll()?;
        other.downcast::<Optional>().map_or(Ok(false), |other| equality::equals(&this.0, &other.0))
    }

    fn hash_code(this: &Ref<Self>) -> Result<i32> {
        clj_runtime::poll()?;
        this.0.hash_code()
    }

    fn write_string(this: &Ref<Self>, out: &mut Text) -> Result<()> {
        clj_runtime::poll()?;
        if this.0.is_nil() {
            out.push_str("Optional.empty");
            return Ok(());
        }
        out.push_str("Optional[");
        this.0.write_string(out).map(|()| out.push(']'))
    }
}

fn optional(value: Value) -> Value {
    Ref::new(Optional(value)).into()
}

fn held(this: &Value) -> Result<Option<Value>> {
    Ok(this.expect::<Optional>(&super::OPTIONAL)?.0.clone().non_nil())
}

fn required(this: &Value) -> Result<Value> {
    held(this)?.ok_or_else(|| throw!(NO_SUCH_ELEMENT_EXCEPTION, "No value present"))
}

builtins! { pub static OPTIONAL in "java.util.Optional";
    "of" { fn(value: Value) -> Result<Value> { value.non_nil().map(optional).ok_or_else(|| throw!(NULL_POINTER_EXCEPTION)) } }
    "ofNullable" { fn(value: Value) -> Value { optional(value) } }
    "empty" { fn() -> Value { optional(Value::NIL) } }
    ".isPresent" { fn(this: &Value) -> Result<bool> { Ok(held(this)?.is_some()) } }
    ".isEmpty" { fn(this: &Value) -> Result<bool> { Ok(held(this)?.is_none()) } }
    ".get" { fn(this: &Value) -> Result<Value> { required(this) } }
    ".orElseThrow" { fn(this: &Value) -> Result<Value> { required(this) } }
    ".orElse" { fn(this: &Value, other: Value) -> Result<Value> { Ok(held(this)?.unwrap_or(other)) } }
    ".orElseGet" { fn(this: &Value, supplier: &Value) -> Result<Value> { held(this)?.map_or_else(|| call_as("get", supplier, []), Ok) } }
    ".ifPresent" {
        fn(this: &Value, action: &Value) -> Result<()> { held(this)?.map_or(Ok(()), |value| call_as("accept", action, [value]).map(drop)) }
    }
    ".map" {
        fn(this: &Value, f: &Value) -> Result<Value> { held(this)?.map_or(Ok(Value::NIL), |value| call_as("apply", f, [value])).map(optional) }
    }
    ".filter" {
        fn(this: Value, test: &Value) -> Result<Value> {
            let passes = held(&this)?.map(|value| call_as("test", test, [value])).transpose()?.is_some_and(|answer| answer.is_truthy());
            Ok(if passes { this } else { optional(Value::NIL) })
        }
    }
}
