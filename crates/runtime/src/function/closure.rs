//! Function values: closures, and functions made in Rust around other values.

use super::{Captures, Lambda};
use crate::heap::Capture;
use crate::{Class, Object, Ref, Result, Trace, Unique, Value, classes, heap_type};

/// A function value. Its captures follow it.
#[derive(Trace)]
#[repr(C)]
pub struct Closure {
    pub(crate) lambda: Ref<Lambda>,
}

impl Closure {
    /// A closure of `lambda`.
    ///
    /// # Panics
    /// If its code expects other captures. That of a `letfn` or a variant expects what only it can make.
    pub fn new(lambda: Ref<Lambda>, captures: impl ExactSizeIterator<Item = Value>) -> Ref<Closure> {
        let closure = Unique::with_items(Closure { lambda }, captures.map(Capture::new));
        let count = closure.items().len();
        let is_expected =
            [Captures::Kept(count), Captures::Taken(count)].contains(&closure.lambda.captures());
        assert!(
            is_expected && !closure.lambda.is_variant(),
            "a closure lacks the captures that its code reads"
        );
        closure.into_ref()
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
        self.captures().first().filter(|_| self.lambda.captures() == Captures::Group)
    }
}

impl Object for Closure {
    fn class(this: &Ref<Self>) -> &'static Class {
        this.lambda.closure_class()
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
#[derive(Trace)]
struct Annotated {
    function: Value,
    meta: Value,
}

heap_type!(Annotated);

impl Object for Annotated {
    fn class(this: &Ref<Self>) -> &'static Class {
        this.function.class()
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
#[derive(Trace)]
struct RustFunction {
    state: Value,
    #[trace(plain)]
    body: fn(&Value, &mut [Value]) -> Result<Value>,
}

heap_type!(RustFunction);

/// A function value that passes `state` and its arguments to `body`.
pub fn from_fn(state: Value, body: fn(&Value, &mut [Value]) -> Result<Value>) -> Value {
    Ref::new(RustFunction { state, body }).into()
}

impl Object for RustFunction {
    const CLASS: Option<&'static Class> = Some(&classes::A_FUNCTION);

    fn with_meta(this: Ref<Self>, meta: Value) -> Result<Value> {
        Ok(Ref::new(Annotated { function: this.into(), meta }).into())
    }

    fn invoke(this: &Ref<Self>, args: &mut [Value]) -> Result<Value> {
        crate::poll()?;
        (this.body)(&this.state, args)
    }
}
