//! The members of `Map`.

use clj_runtime::concurrent::call_as;
use clj_runtime::{Rest, Result, Value, equality, map, members, throw};

use super::dictionary::{self, End};
use super::interfaces::{is_empty, position};
use super::view::{self, Shows};
use super::{entry, hashed, int, items_of, present, tree};

/// The map that `Map/of` makes, which has no `nil` and no key twice.
fn literal(entries: impl Iterator<Item = Result<(Value, Value)>>) -> Result<Value> {
    let table = hashed::new_table(&super::LINKED_HASH_MAP, Value::NIL)?;
    for entry in entries {
        let (key, value) = entry?;
        if dictionary::expect(&table)?.put(present(key.clone())?, present(value)?)?.is_some() {
            return Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "duplicate key: {key}"));
        }
    }
    Ok(view::unmodifiable(&super::UNMODIFIABLE_MAP, table))
}

/// Whether `map` has this entry.
pub(super) fn holds(map: &Value, key: &Value, value: &Value) -> Result<bool> {
    map.get(key)?.map_or(Ok(false), |own| equality::equals(&own, value))
}

fn prepare_to_compute(map: &Value) {
    if let Some(dictionary) = dictionary::find(map) {
        dictionary.prepare_to_compute();
    }
}

/// Stores what `change` makes of the value under `key`, where `nil` is no entry, and gives it.
fn compute(map: &Value, key: &Value, change: impl FnOnce(Value) -> Result<Value>) -> Result<Value> {
    let dictionary = dictionary::expect(map)?;
    let new = change(map.get(key)?.into())?;
    if new.is_nil() {
        dictionary.remove(key)?
    } else {
        dictionary.put_computed(key.clone(), new.clone())?
    };
    Ok(new)
}

#[members]
impl java::util::Map {
    fn of(keyvals: Rest) -> Result<Value> {
        let keyvals = items_of(&keyvals.0)?;
        literal(keyvals.as_chunks().0.iter().map(|[key, value]| Ok((key.clone(), value.clone()))))
    }

    fn of_entries(entries: &Value) -> Result<Value> {
        literal(entries.iter().map(|entry| map::split_entry(&entry?)))
    }

    fn copy_of(map: &Value) -> Result<Value> {
        literal(map.entries())
    }

    fn entry(key: Value, value: Value) -> Result<Value> {
        Ok(entry::fixed((present(key)?, present(value)?)))
    }

    #[compiler(intrinsic = Size)]
    fn size(this: &Value) -> Result<i32> {
        this.count().map(int)
    }

    fn is_empty(this: &Value) -> Result<bool> {
        is_empty(this)
    }

    fn get(this: &Value, key: &Value) -> Result<Option<Value>> {
        this.get(key)
    }

    fn get_or_default(this: &Value, key: &Value, default: &Value) -> Result<Value> {
        this.get_or(key, default)
    }

    fn contains_key(this: &Value, key: &Value) -> Result<bool> {
        this.contains(key)
    }

    fn contains_value(this: &Value, value: &Value) -> Result<bool> {
        Ok(position(this, map::vals(this.clone())?.into_items(), value)?.is_some())
    }

    fn key_set(this: Value) -> Value {
        tree::keys_of(&this).unwrap_or_else(|| view::of_map(this, Shows::Keys))
    }

    fn values(this: Value) -> Value {
        view::of_map(this, Shows::Values)
    }

    fn entry_set(this: Value) -> Value {
        view::of_map(this, Shows::Entries)
    }

    fn for_each(this: &Value, action: &Value) -> Result<()> {
        this.entries().try_for_each(|entry| call_as("accept", action, entry?.into()).map(drop))
    }

    fn put(this: &Value, key: Value, value: Value) -> Result<Option<Value>> {
        dictionary::expect(this)?.put(key, value)
    }

    fn put_all(this: &Value, map: &Value) -> Result<()> {
        dictionary::put_all(this, map)
    }

    fn put_if_absent(this: &Value, key: Value, value: Value) -> Result<Option<Value>> {
        let dictionary = dictionary::expect(this)?;
        let old = this.get(&key)?.and_then(Value::non_nil);
        if old.is_some() { Ok(old) } else { dictionary.put(key, value) }
    }

    fn replace(this: &Value, key: Value, value: Value) -> Result<Option<Value>> {
        if this.contains(&key)? { dictionary::expect(this)?.put(key, value) } else { Ok(None) }
    }

    #[overload]
    fn replace_expected(this: &Value, key: Value, expected: &Value, value: Value) -> Result<bool> {
        Ok(holds(this, &key, expected)? && dictionary::expect(this)?.put(key, value)?.is_some())
    }

    fn replace_all(this: &Value, f: &Value) -> Result<()> {
        let dictionary = dictionary::expect(this)?;
        let mut last = None;
        while let Some(entry) = dictionary.step(last.as_ref(), End::Last)? {
            dictionary.rewrite(&entry, call_as("apply", f, [entry.key.clone(), entry.value.clone()])?)?;
            last = Some(entry);
        }
        Ok(())
    }

    fn remove(this: &Value, key: &Value) -> Result<Option<Value>> {
        dictionary::expect(this)?.remove(key)
    }

    #[overload]
    fn remove_expected(this: &Value, key: &Value, expected: &Value) -> Result<bool> {
        Ok(holds(this, key, expected)? && dictionary::expect(this)?.remove(key)?.is_some())
    }

    fn clear(this: &Value) -> Result<()> {
        dictionary::expect(this)?.clear()
    }

    fn compute(this: &Value, key: &Value, f: &Value) -> Result<Value> {
        prepare_to_compute(this);
        compute(this, key, |old| call_as("apply", f, [key.clone(), old]))
    }

    fn compute_if_absent(this: &Value, key: &Value, f: &Value) -> Result<Value> {
        prepare_to_compute(this);
        if let Some(old) = this.get(key)?.and_then(Value::non_nil) {
            return Ok(old);
        }
        let dictionary = dictionary::expect(this)?;
        let new = call_as("apply", f, [key.clone()])?;
        if new.is_nil() { Ok(new) } else { dictionary.put_computed(key.clone(), new.clone()).map(|_| new) }
    }

    fn compute_if_present(this: &Value, key: &Value, f: &Value) -> Result<Option<Value>> {
        let update = |old| compute(this, key, |_| call_as("apply", f, [key.clone(), old]));
        this.get(key)?.and_then(Value::non_nil).map(update).transpose()
    }

    fn merge(this: &Value, key: &Value, value: Value, f: &Value) -> Result<Value> {
        let value = present(value)?;
        prepare_to_compute(this);
        compute(this, key, |old| if old.is_nil() { Ok(value) } else { call_as("apply", f, [old, value]) })
    }
}
