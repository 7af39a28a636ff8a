//! Collections that show another: the unmodifiable ones, and the keys, values and entries of a map.

use clj_runtime::{
    Class, Object, Ref, Rest, Result, Value, Visitor, builtins, classes, heap_type, map, poll,
};

use super::{hashed, interfaces, java_methods};

/// What a view shows of its source.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shows {
    /// All of it, with no way to change it.
    Everything,
    Keys,
    Values,
    Entries,
}

pub(super) struct View {
    class: &'static Class,
    pub(super) source: Value,
    pub(super) shows: Shows,
}

heap_type!(View);

pub(super) fn unmodifiable(class: &'static Class, source: Value) -> Value {
    Ref::new(View { class, source, shows: Shows::Everything }).into()
}

pub(super) fn fixed_list(items: Value) -> Result<Value> {
    clj_runtime::vector::from_collection(items).map(|items| unmodifiable(&super::UNMODIFIABLE_LIST, items))
}

pub(super) fn fixed_set(items: Value) -> Result<Value> {
    hashed::new_table(&super::LINKED_HASH_SET, items).map(|set| unmodifiable(&super::UNMODIFIABLE_SET, set))
}

pub(super) fn fixed_map(entries: Value) -> Result<Value> {
    hashed::new_table(&super::LINKED_HASH_MAP, entries).map(|map| unmodifiable(&super::UNMODIFIABLE_MAP, map))
}

pub(super) fn of_map(source: Value, shows: Shows) -> Value {
    let class = if shows == Shows::Values { &super::ABSTRACT_COLLECTION } else { &super::ABSTRACT_SET };
    Ref::new(View { class, source, shows }).into()
}

impl View {
    /// Views may nest without bound.
    fn source(&self) -> Result<&Value> {
        poll().map(|()| &self.source)
    }
}

impl Object for View {
    java_methods!();

    fn class(this: &Ref<Self>) -> &'static Class {
        this.class
    }

    fn visit(&self, visitor: &mut Visitor) {
        visitor.value(&self.source);
    }

    fn seq(this: Ref<Self>) -> Result<Value> {
        let source = this.source()?.clone();
        match this.shows {
            Shows::Everything | Shows::Entries => source.seq(),
            Shows::Keys => map::keys(source),
            Shows::Values => map::vals(source),
        }
    }

    fn count(this: &Ref<Self>) -> Result<usize> {
        this.source()?.count()
    }

    fn nth(this: &Ref<Self>, index: i64) -> Result<Option<Value>> {
        this.source()?.nth(index)
    }

    fn get(this: &Ref<Self>, key: &Value) -> Result<Option<Value>> {
        if this.class.extends(&classes::MAP) { this.source()?.get(key) } else { Ok(None) }
    }

    fn contains(this: &Ref<Self>, key: &Value) -> Result<bool> {
        match this.shows {
            Shows::Everything | Shows::Keys => this.source()?.contains(key),
            Shows::Values | Shows::Entries => Ok(interfaces::index_of(this.as_value(), key)?.is_some()),
        }
    }
}

builtins! { pub static SET in "java.util.Set";
    "of" { fn(items: Rest) -> Result<Value> { fixed_set(items.0) } }
    "copyOf" { fn(items: Value) -> Result<Value> { fixed_set(items) } }
}
