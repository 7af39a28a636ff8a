//! Instances of a `deftype` or a `reify`.

use crate::{Class, Object, Ref, Unique, Value, Visitor};

/// An object whose behaviour is its class's methods. Its items follow it.
#[derive(Clone)]
#[repr(C)]
pub struct Instance {
    class: &'static Class,
}

impl Instance {
    pub(super) fn new(class: &'static Class, items: Vec<Value>) -> Unique<Instance> {
        Unique::with_items(Instance { class }, items.into_iter())
    }
}

impl Object for Instance {
    fn class(this: &Ref<Self>) -> &'static Class {
        this.class
    }

    fn visit(&self, _: &mut Visitor) {}
}
