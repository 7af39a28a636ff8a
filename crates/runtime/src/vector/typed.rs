//! `vector-of`.

use super::vector_methods;
use crate::collection::{self, shared_methods};
use crate::{Class, Object, Ref, Result, Trace, Value, classes, equality, heap_type};

/// A vector that converts each item to one primitive type. Such items are nearly all immediate, so
/// a plain vector holds them as compactly as it needs to.
#[derive(Clone, Trace)]
struct Typed {
    vector: Value,
    convert: Value,
    meta: Value,
}

heap_type!(Typed);

/// An empty vector that passes each item through the function `convert`.
pub fn typed(convert: Value) -> Value {
    Ref::new(Typed { vector: super::empty(), convert, meta: Value::NIL }).into()
}

fn update(mut this: Ref<Typed>, change: impl FnOnce(Value, &Value) -> Result<Value>) -> Result<Value> {
    let typed = this.make_unique(0);
    typed.vector = change(typed.vector.take(), &typed.convert)?;
    Ok(this.into())
}

impl Object for Typed {
    vector_methods!();
    shared_methods!(meta_field);

    const CLASS: Option<&'static Class> = Some(&classes::VEC);

    fn equiv(this: &Ref<Self>, other: &Value) -> Result<bool> {
        collection::same_sequence(&this.vector, other, equality::equiv)
    }

    fn hasheq(this: &Ref<Self>) -> Result<i32> {
        this.vector.hasheq()
    }

    fn hash_code(this: &Ref<Self>) -> Result<i32> {
        this.vector.hash_code()
    }

    fn seq(this: Ref<Self>) -> Result<Value> {
        this.vector.clone().seq()
    }

    fn count(this: &Ref<Self>) -> Result<usize> {
        this.vector.count()
    }

    fn nth(this: &Ref<Self>, index: i64) -> Result<Option<Value>> {
        this.vector.nth(index)
    }

    fn empty(this: &Ref<Self>) -> Result<Value> {
        Ok(typed(this.convert.clone()))
    }

    fn conj(this: Ref<Self>, item: Value) -> Result<Value> {
        update(this, |vector, convert| vector.conj(convert.call([item])?))
    }

    fn assoc(this: Ref<Self>, key: Value, value: Value) -> Result<Value> {
        update(this, |vector, convert| vector.assoc(key, convert.call([value])?))
    }

    fn pop(this: Ref<Self>) -> Result<Value> {
        update(this, |vector, _| vector.pop())
    }
}
