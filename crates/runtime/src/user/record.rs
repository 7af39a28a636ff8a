//! Instances of a `defrecord`.

use crate::{Class, Object, Ref, Unique, Value, Visitor};

/// A map with fixed fields. Its items follow it, laid out as an [`Instance`](super::Instance)'s are.
#[derive(Clone)]
#[repr(C)]
pub struct Record {
    class: &'static Class,
}

impl Record {
    pub(super) fn new(class: &'static Class, items: Vec<Value>) -> Unique<Record> {
        Unique::with_items(Record { class }, items.into_iter())
    }
}

impl Object for Record {
    fn class(this: &Ref<Self>) -> &'static Class {
        this.class
    }

    fn visit(&self, _: &mut Visitor) {}
}
