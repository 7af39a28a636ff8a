//! Collections that show another: the unmodifiable ones, and the keys, values and entries of a map.

use clj_runtime::{
    Class, Object, Ref, Rest, Result, Trace, Value, classes, heap_type, map, members, poll, seq, throw,
    vector,
};

use super::dictionary::{self, Entry};
use super::{entry, hashed, interfaces, items_of, java_methods, maps, present, walk};

/// What a view shows of its source.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shows {
    /// All of it, with no way to change it.
    Everything,
    Keys,
    Values,
    Entries,
    /// Entries that cannot be changed.
    FixedEntries,
}

impl Shows {
    /// What it shows of an entry of `map`.
    pub(super) fn of(self, map: &Value, entry: Entry) -> Value {
        match self {
            Shows::Keys => entry.key,
            Shows::Values => entry.value,
            Shows::Entries | Shows::Everything => entry::attached(map.clone(), entry),
            Shows::FixedEntries => entry::snapshot(entry),
        }
    }
}

#[derive(Trace)]
pub(super) struct View {
    class: &'static Class,
    pub(super) source: Value,
    #[trace(plain)]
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
    let class = match (shows, source.is_instance(&super::SEQUENCED_MAP)) {
        (Shows::Values, false) => &super::ABSTRACT_COLLECTION,
        (Shows::Values, true) => &super::SEQUENCED_VALUES,
        (_, false) => &super::ABSTRACT_SET,
        (_, true) => &super::SEQUENCED_SET_VIEW,
    };
    Ref::new(View { class, source, shows }).into()
}

/// The mutable map or set that `coll` is or shows a side of, and what it shows.
pub(super) fn of_dictionary(coll: &Value) -> Option<(&Value, Shows)> {
    match coll.downcast::<View>() {
        Some(view) if view.shows == Shows::Everything => None,
        Some(view) => dictionary::find(&view.source).map(|_| (&view.source, view.shows)),
        None => dictionary::find(coll)
            .map(|_| (coll, if coll.is_instance(&classes::MAP) { Shows::Everything } else { Shows::Keys })),
    }
}

/// What `coll` shows, if it is an unmodifiable view.
pub(super) fn behind_unmodifiable(coll: &Value) -> Result<Option<&Value>> {
    coll.downcast::<View>()
        .filter(|view| view.shows == Shows::Everything)
        .map(|view| view.source())
        .transpose()
}

/// The items of a collection, which may not have `nil` among them.
pub(super) fn without_nil(coll: &Value) -> Result<Value> {
    let items = present(coll.clone())?.into_items().map(|item| present(item?));
    Ok(vector::from_iter(items.collect::<Result<Vec<_>>>()?))
}

/// The same for the arguments of `List/of` and `Set/of`, where one array stands for its elements.
pub(super) fn literal_items(args: Rest) -> Result<Value> {
    match &items_of(&args.0)?[..] {
        [array] if array.is_a::<clj_runtime::array::Objects>() => without_nil(array),
        items => without_nil(&vector::from_iter(items.iter().cloned())),
    }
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

    fn seq(this: Ref<Self>) -> Result<Value> {
        let source = this.source()?.clone();
        let is_over_map = dictionary::find(&source).is_some() && source.is_instance(&classes::MAP);
        match this.shows {
            Shows::Everything if is_over_map => of_map(source, Shows::FixedEntries).seq(),
            _ if is_over_map => seq::from_iterator(walk::over(this.into())?),
            Shows::Everything | Shows::Entries | Shows::FixedEntries => source.seq(),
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
            Shows::Entries | Shows::FixedEntries if !key.is_instance(&classes::JAVA_MAP_ENTRY) => Ok(false),
            Shows::Entries | Shows::FixedEntries => {
                maps::holds(this.source()?, &map::entry_key(key)?, &map::entry_value(key)?)
            }
            Shows::Values => Ok(interfaces::index_of(this.as_value(), key)?.is_some()),
        }
    }
}

#[members]
impl java::util::Set {
    fn of(items: Rest) -> Result<Value> {
        let set = hashed::new_table(&super::LINKED_HASH_SET, Value::NIL)?;
        for item in literal_items(items)?.into_items() {
            let item = item?;
            if !interfaces::add(&set, item.clone())? {
                return Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "duplicate element: {item}"));
            }
        }
        Ok(unmodifiable(&super::UNMODIFIABLE_SET, set))
    }

    fn copy_of(items: Value) -> Result<Value> {
        fixed_set(without_nil(&items)?)
    }
}
