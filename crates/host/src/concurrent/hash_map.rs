//! `ConcurrentHashMap`: a persistent map in a cell. Readers take no lock, and writers take turns.

use clj_runtime::concurrent::{call_as, monitor};
use clj_runtime::print::Printer;
use clj_runtime::{Class, Guarded, Object, Ref, Result, Value, Visitor, builtins, heap_type, map, number};

use super::{CONCURRENT_HASH_MAP, present};

struct ConcurrentMap(Guarded<Value>);

heap_type!(ConcurrentMap);

fn cell(this: &Value) -> Result<&Guarded<Value>> {
    Ok(&this.expect::<ConcurrentMap>(&CONCURRENT_HASH_MAP)?.0)
}

fn look_up(this: &Value, key: &Value) -> Result<Option<Value>> {
    cell(this)?.get().get(&present(key.clone())?)
}

/// Replaces what is under `key` by what `change` makes of it, where `nil` is no entry. Gives both.
fn compute(this: &Value, key: &Value, change: impl FnOnce(&Value) -> Result<Value>) -> Result<[Value; 2]> {
    monitor::holding(this, || {
        let old = look_up(this, key)?.unwrap_or_default();
        let new = change(&old)?;
        if !new.is(&old) {
            let entries = cell(this)?.get();
            cell(this)?.set(if new.is_nil() {
                entries.dissoc(key)?
            } else {
                entries.assoc(key.clone(), new.clone())?
            });
        }
        Ok([old, new])
    })
}

/// Stores `new` if `applies` to the old value, and gives the old value.
fn put_if(this: &Value, key: &Value, new: Value, applies: impl FnOnce(&Value) -> bool) -> Result<Value> {
    compute(this, key, |old| Ok(if applies(old) { new } else { old.clone() })).map(|[old, _]| old)
}

fn exchange(this: &Value, key: &Value, expected: &Value, new: Value) -> Result<bool> {
    let mut matched = false;
    compute(this, key, |old| {
        matched = !old.is_nil() && old.equals(expected)?;
        Ok(if matched { new } else { old.clone() })
    })?;
    Ok(matched)
}

fn computed(this: &Value, key: &Value, change: impl FnOnce(&Value) -> Result<Value>) -> Result<Value> {
    compute(this, key, change).map(|[_, new]| new)
}

pub(crate) fn new_map(entries: Value) -> Result<Value> {
    let entries = entries.into_items().try_fold(map::empty_hash_map(), |map, entry| map.conj(entry?))?;
    Ok(Ref::new_cyclic(ConcurrentMap(Guarded::new(entries))).into())
}

impl Object for ConcurrentMap {
    fn class(_: &Ref<Self>) -> &'static Class {
        &CONCURRENT_HASH_MAP
    }

    fn visit(&self, visitor: &mut Visitor) {
        visitor.all(&self.0);
    }

    fn seq(this: Ref<Self>) -> Result<Value> {
        this.0.get().seq()
    }

    fn count(this: &Ref<Self>) -> Result<usize> {
        this.0.get().count()
    }

    fn get(this: &Ref<Self>, key: &Value) -> Result<Option<Value>> {
        look_up(this.as_value(), key)
    }

    fn contains(this: &Ref<Self>, key: &Value) -> Result<bool> {
        Ok(look_up(this.as_value(), key)?.is_some())
    }

    fn find(this: &Ref<Self>, key: &Value) -> Result<Value> {
        this.0.get().find(key)
    }

    fn print(this: &Ref<Self>, printer: &mut Printer) -> Result<()> {
        printer.value(&this.0.get())
    }
}

builtins! { pub static MEMBERS in "java.util.concurrent.ConcurrentHashMap";
    "new" {
        fn() -> Result<Value> { new_map(Value::NIL) }
        fn(capacity_or_map: Value) -> Result<Value> {
            new_map(Some(capacity_or_map).filter(|x| !number::is_number(x)).into())
        }
    }
    ".put" {
        fn(this: &Value, key: &Value, value: Value) -> Result<Value> {
            put_if(this, key, present(value)?, |_| true)
        }
    }
    ".putAll" {
        fn(this: &Value, other: &Value) -> Result<()> {
            other.entries().try_for_each(|entry| {
                entry.and_then(|(key, value)| put_if(this, &key, present(value)?, |_| true)).map(drop)
            })
        }
    }
    ".putIfAbsent" {
        fn(this: &Value, key: &Value, value: Value) -> Result<Value> {
            put_if(this, key, present(value)?, Value::is_nil)
        }
    }
    ".remove" {
        fn(this: &Value, key: &Value) -> Result<Value> { put_if(this, key, Value::NIL, |_| true) }
        fn(this: &Value, key: &Value, expected: &Value) -> Result<bool> {
            exchange(this, key, expected, Value::NIL)
        }
    }
    ".replace" {
        fn(this: &Value, key: &Value, value: Value) -> Result<Value> {
            put_if(this, key, present(value)?, |old| !old.is_nil())
        }
        fn(this: &Value, key: &Value, expected: &Value, value: Value) -> Result<bool> {
            exchange(this, key, expected, present(value)?)
        }
    }
    ".compute" {
        fn(this: &Value, key: &Value, f: &Value) -> Result<Value> {
            computed(this, key, |old| call_as("apply", f, [key.clone(), old.clone()]))
        }
    }
    ".computeIfAbsent" {
        fn(this: &Value, key: &Value, f: &Value) -> Result<Value> {
            let fill =
                |old: &Value| old.clone().non_nil().map_or_else(|| call_as("apply", f, [key.clone()]), Ok);
            look_up(this, key)?.map_or_else(|| computed(this, key, fill), Ok)
        }
    }
    ".computeIfPresent" {
        fn(this: &Value, key: &Value, f: &Value) -> Result<Value> {
            computed(this, key, |old| {
                if old.is_nil() { Ok(Value::NIL) } else { call_as("apply", f, [key.clone(), old.clone()]) }
            })
        }
    }
    ".merge" {
        fn(this: &Value, key: &Value, value: Value, f: &Value) -> Result<Value> {
            computed(this, key, |old| {
                if old.is_nil() { present(value) } else { call_as("apply", f, [old.clone(), value]) }
            })
        }
    }
    ".clear" {
        fn(this: &Value) -> Result<()> {
            monitor::holding(this, || cell(this).map(|cell| cell.set(map::empty_hash_map())))
        }
    }
}
