//! The `Map.Entry`s of `java.util`, which unlike Clojure's are no vectors.

use clj_runtime::{
    Class, Guarded, Object, Ref, Result, Text, Trace, Value, classes, equality, heap_type, map, members, poll,
};

use super::dictionary::{self, Entry};
use super::unsupported;

clj_runtime::classes! {
    SIMPLE_ENTRY = "java.util.AbstractMap$SimpleEntry";
    SIMPLE_IMMUTABLE_ENTRY = "java.util.AbstractMap$SimpleImmutableEntry";
    NODE = "java.util.HashMap$Node": classes::OBJECT, classes::JAVA_MAP_ENTRY;
}

#[derive(Trace)]
struct Pair {
    class: &'static Class,
    entry: Guarded<Entry>,
    /// The map that `setValue` writes through to, or `nil`.
    map: Value,
}

heap_type!(Pair);

fn pair(class: &'static Class, entry: Entry, map: Value) -> Value {
    Ref::new(Pair { class, entry: Guarded::new(entry), map }).into()
}

fn loose(class: &'static Class, (key, value): (Value, Value)) -> Value {
    pair(class, Entry { key, value, hash: 0, serial: 0 }, Value::NIL)
}

/// An entry of `map`, through which that can be changed.
pub(super) fn attached(map: Value, entry: Entry) -> Value {
    pair(&NODE, entry, map)
}

/// An entry that cannot be changed.
pub(super) fn snapshot(entry: Entry) -> Value {
    pair(&SIMPLE_IMMUTABLE_ENTRY, entry, Value::NIL)
}

/// The same, of a key and a value.
pub(super) fn fixed(parts: (Value, Value)) -> Value {
    loose(&SIMPLE_IMMUTABLE_ENTRY, parts)
}

impl Pair {
    /// An entry may hold itself.
    fn parts(&self) -> Result<(Value, Value)> {
        poll().map(|()| self.entry.read(|entry| (entry.key.clone(), entry.value.clone())))
    }
}

impl Object for Pair {
    const LISTS_ITSELF: bool = true;

    fn class(this: &Ref<Self>) -> &'static Class {
        this.class
    }

    fn count(_: &Ref<Self>) -> Result<usize> {
        Ok(2)
    }

    fn nth(this: &Ref<Self>, index: i64) -> Result<Option<Value>> {
        Ok(this.entry.read(|entry| [&entry.key, &entry.value].get(index as usize).copied().cloned()))
    }

    fn equals(this: &Ref<Self>, other: &Value) -> Result<bool> {
        if !other.is_instance(&classes::JAVA_MAP_ENTRY) {
            return Ok(false);
        }
        let (ours, theirs) = (this.parts()?, map::split_entry(other)?);
        Ok(equality::equals(&ours.0, &theirs.0)? && equality::equals(&ours.1, &theirs.1)?)
    }

    fn hash_code(this: &Ref<Self>) -> Result<i32> {
        let (key, value) = this.parts()?;
        Ok(key.hash_code()? ^ value.hash_code()?)
    }

    fn write_string(this: &Ref<Self>, out: &mut Text) -> Result<()> {
        let (key, value) = this.parts()?;
        key.write_string(out)?;
        out.push('=');
        value.write_string(out)
    }
}

#[members]
impl (java::util::AbstractMap::SimpleEntry, java::util::AbstractMap::SimpleImmutableEntry) {
    fn new(entry: &Value) -> Result<Value> {
        Ok(loose(Self::owner(), map::split_entry(entry)?))
    }

    #[overload]
    fn new_with_value(key: Value, value: Value) -> Value {
        loose(Self::owner(), (key, value))
    }
}

#[members]
impl java::util::Map::Entry {
    fn copy_of(entry: &Value) -> Result<Value> {
        let (key, value) = map::split_entry(entry)?;
        Ok(fixed((super::present(key)?, super::present(value)?)))
    }

    fn get_key(this: &Value) -> Result<Value> {
        this.downcast::<Pair>()
            .map_or_else(|| map::entry_key(this), |pair| Ok(pair.entry.read(|it| it.key.clone())))
    }

    fn get_value(this: &Value) -> Result<Value> {
        this.downcast::<Pair>()
            .map_or_else(|| map::entry_value(this), |pair| Ok(pair.entry.read(|it| it.value.clone())))
    }

    fn set_value(this: &Value, value: Value) -> Result<Value> {
        let pair = this.downcast::<Pair>().filter(|pair| pair.class != &SIMPLE_IMMUTABLE_ENTRY);
        let pair = pair.ok_or_else(unsupported)?;
        if let Some(map) = dictionary::find(&pair.map) {
            map.rewrite(&pair.entry.get(), value.clone())?;
        }
        pair.may_close_cycle();
        Ok(pair.entry.update(|entry| std::mem::replace(&mut entry.value, value)))
    }
}
