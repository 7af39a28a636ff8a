//! Function values: closures, and functions made in Rust around other values.

use super::Lambda;
use crate::{Class, Object, Ref, Result, Unique, Value, Visitor, classes, heap_type};

/// A function value. Its captures follow it.
#[repr(C)]
pub struct Closure {
    pub(crate) lambda: Ref<Lambda>,
}

impl Closure {
    /// A closure of `lambda`, whose code must expect just these captures.
    pub fn new(lambda: Ref<Lambda>, captures: impl ExactSizeIterator<Item = Value>) -> Ref<Closure> {
        Unique::with_items(Closure { lambda }, captures).into_ref()
    }

    /// The code.
    #[inline(always)]
    pub fn lambda(&self) -> &Ref<Lambda> {
        &self.lambda
    }
}

impl Ref<Closure> {
    /// The captures that all members of this closure's `letfn` share.
    fn letfn_group(&self) -> Option<&Value> {
        self.items().first().filter(|_| self.lambda.in_letfn)
    }
}

impl Object for Closure {
    fn class(this: &Ref<Self>) -> &'static Class {
        this.lambda.closure_class()
    }

    fn visit(&self, visitor: &mut Visitor) {
        visitor.all(&self.lambda);
    }

    fn equals(this: &Ref<Self>, other: &Value) -> Result<bool> {
        let same_member = |other: &Ref<Closure>| {
            this.lambda.as_value().is(other.lambda.as_value())
                && this.letfn_group().zip(other.letfn_group()).is_some_and(|(ours, theirs)| ours.is(theirs))
        };
        Ok(this.as_value().is(other) || other.downcast().is_some_and(same_member))
    }

    fn hash_code(this: &Ref<Self>) -> Result<i32> {
        Ok(this.letfn_group().unwrap_or(this.as_value()).identity_hash())
    }

    fn with_meta(this: Ref<Self>, meta: Value) -> Result<Value> {
        Ok(Ref::new(Annotated { function: this.into(), meta }).into())
    }

    fn invoke(this: &Ref<Self>, args: &mut [Value]) -> Result<Value> {
        this.call(args)
    }

    fn apply(this: &Ref<Self>, args: Value) -> Result<Value> {
        this.apply(args)
    }
}

/// A function with metadata. Closures have no room for any, since few carry it.
struct Annotated {
    function: Value,
    meta: Value,
}

heap_type!(Annotated);

impl Object for Annotated {
    fn class(this: &Ref<Self>) -> &'static Class {
        this.function.class()
    }

    fn visit(&self, visitor: &mut Visitor) {
        visitor.value(&self.function);
        visitor.value(&self.meta);
    }

    fn meta(this: &Ref<Self>) -> Result<Value> {
        Ok(this.meta.clone())
    }

    fn with_meta(this: Ref<Self>, meta: Value) -> Result<Value> {
        Ok(Ref::new(Annotated { function: this.function.clone(), meta }).into())
    }

    fn invoke(this: &Ref<Self>, args: &mut [Value]) -> Result<Value> {
        this.function.invoke(args)
    }

    fn apply(this: &Ref<Self>, args: Value) -> Result<Value> {
        this.function.apply(args)
    }
}

/// A Rust function of some state and any number of arguments.
struct RustFunction {
    state: Value,
    body: fn(&Value, &mut [Value]) -> Result<Value>,
}

heap_type!(RustFunction);

/// A function value that passes `state` and its arguments to `body`.
pub fn from_fn(state: Value, body: fn(&Value, &mut [Value]) -> Result<Value>) -> Value {
    Ref::new(RustFunction { state, body }).into()
}

impl Object for RustFunction {
    const CLASS: Option<&'static Class> = Some(&classes::A_FUNCTION);

    fn visit(&self, visitor: &mut Visitor) {
        visitor.value(&self.state);
    }

    fn with_meta(this: Ref<Self>, meta: Value) -> Result<Value> {
        Ok(Ref::new(Annotated { function: this.into(), meta }).into())
    }

    fn invoke(this: &Ref<Self>, args: &mut [Value]) -> Result<Value> {
        crate::poll()?;
        (this.body)(&this.state, args)
    }
}
