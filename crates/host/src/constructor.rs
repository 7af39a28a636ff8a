//! The constructors that no table lists: those of exceptions and of user types.

use clj_runtime::{Class, Object, Ref, Result, Value, Visitor, classes, heap_type, throw, user};

use crate::throwable;

/// The function that makes instances of one such class.
pub struct Constructor {
    /// The class.
    pub class: &'static Class,
}

heap_type!(Constructor);

impl Object for Constructor {
    fn class(_: &Ref<Self>) -> &'static Class {
        &classes::A_FUNCTION
    }

    fn visit(&self, _: &mut Visitor) {}

    fn invoke(this: &Ref<Self>, args: &mut [Value]) -> Result<Value> {
        let class = this.class;
        let made = if class.user_type().is_some() {
            user::construct(class, args)?
        } else {
            throwable::construct(class, args)
        };
        made.ok_or_else(|| {
            throw!(ILLEGAL_ARGUMENT_EXCEPTION, "No matching ctor found for class {}", class.name())
        })
    }
}
