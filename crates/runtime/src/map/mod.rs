//! Maps. An [`ArrayMap`] keeps insertion order, and turns into a [`HashMap`] when `assoc` takes it
//! past eight entries.

mod array;
pub(crate) mod hamt;
mod hashed;
mod seqs;

pub use array::ArrayMap;
pub use hashed::HashMap;
pub(crate) use seqs::Part;
pub use seqs::{keys, vals};

use crate::collection::{Sameness, all};
use crate::vector::Tuple;
use crate::{Object, Ref, Result, Thrown, Unique, Value, classes, equality, function, poll, throw};

/// The most entries in a literal array map, or in one that `assoc` has grown.
pub const ARRAY_LIMIT: usize = 8;

/// `{}`.
#[inline]
pub fn empty() -> Value {
    ArrayMap::empty_map().into()
}

/// A hash map with no entries.
pub fn empty_hash_map() -> Value {
    HashMap::empty_map().into()
}

/// A map entry.
#[inline]
pub fn entry(key: Value, value: Value) -> Value {
    Tuple::entry(key, value)
}

/// The key and value of a map entry.
#[inline]
pub fn split_entry(entry: &Value) -> Result<(Value, Value)> {
    match entry.downcast::<Tuple>().filter(|tuple| tuple.is_entry()).map(|tuple| tuple.items()) {
        Some([key, value]) => Ok((key.clone(), value.clone())),
        _ if entry.is_instance(&classes::JAVA_MAP_ENTRY) => Ok((entry.nth(0)?.into(), entry.nth(1)?.into())),
        _ => Err(entry.cast_error(&classes::JAVA_MAP_ENTRY)),
    }
}

/// The map for a literal whose keys are known to differ. Keys and values alternate, and are moved out.
#[inline]
pub fn from_distinct(items: &mut [Value]) -> Result<Value> {
    match items.len() / 2 {
        0 => Ok(empty()),
        1..=ARRAY_LIMIT => {
            Ok(Unique::with_items(ArrayMap { meta: Value::NIL }, items.iter_mut().map(Value::take)).into())
        }
        _ => from_literal(items),
    }
}

/// The map for any literal: the same, but it throws if two keys are equal.
pub fn from_literal(items: &mut [Value]) -> Result<Value> {
    let (pairs, _) = items.as_chunks_mut();
    if pairs.len() > ARRAY_LIMIT {
        let mut map = HashMap::empty_map();
        for (count, [key, value]) in pairs.iter_mut().enumerate() {
            HashMap::insert(&mut map, key.clone(), value.take())?;
            if map.trie.count() == count {
                return Err(duplicate_key(key));
            }
        }
        return Ok(map.into());
    }
    for (index, [key, _]) in pairs.iter().enumerate() {
        if array::position(&pairs[..index], key)?.is_some() {
            return Err(duplicate_key(key));
        }
    }
    from_distinct(items)
}

#[cold]
pub(crate) fn duplicate_key(key: &Value) -> Thrown {
    throw!(ILLEGAL_ARGUMENT_EXCEPTION, "Duplicate key: {key}")
}

/// Calls `add` with each key and value of a seqable value in which they alternate.
pub fn for_each_pair(items: Value, mut add: impl FnMut(Value, Value) -> Result<()>) -> Result<()> {
    let mut items = items.into_items();
    while let Some(key) = items.next().transpose()? {
        let value = items.next().transpose()?;
        let value =
            value.ok_or_else(|| throw!(ILLEGAL_ARGUMENT_EXCEPTION, "No value supplied for key: {key}"))?;
        add(key, value)?;
    }
    Ok(())
}

/// `hash-map` of alternating keys and values.
pub fn hash_map(items: Value) -> Result<Value> {
    let mut map = HashMap::empty_map();
    for_each_pair(items, |key, value| HashMap::insert(&mut map, key, value))?;
    Ok(map.into())
}

/// `array-map` of alternating keys and values, however many.
pub fn array_map(items: Value) -> Result<Value> {
    let mut map = empty();
    for_each_pair(items, |key, value| insert(&mut map, key, value, usize::MAX))?;
    Ok(map)
}

/// `assoc` on an array or hash map, which a throw leaves as it was. An array map may grow to `limit`.
#[inline]
pub(crate) fn insert(map: &mut Value, key: Value, value: Value, limit: usize) -> Result<()> {
    if let Some(hashed) = map.downcast_mut::<HashMap>() {
        return HashMap::insert(hashed, key, value);
    }
    let Some(array) = map.downcast_mut::<ArrayMap>() else { return Err(map.cast_error(&classes::MAP)) };
    if let Some(grown) = ArrayMap::insert(array, key, value, limit)? {
        *map = grown.into();
    }
    Ok(())
}

/// `counts` with one more under `key`. A hash map is searched once.
pub fn tally(mut counts: Value, key: Value) -> Result<Value> {
    let one_more = |count: &Value| Value::from(count.as_fixnum().unwrap_or(0) + 1);
    let Some(hashed) = counts.downcast_mut::<HashMap>() else {
        let count = one_more(&counts.get(&key)?.into());
        return counts.assoc(key, count);
    };
    let hash = equality::hash(&key)?;
    let count = hashed.make_unique(0).trie.place_of(hash, key)?;
    *count = one_more(count);
    Ok(counts)
}

/// Calls `add` with the keys and values that `conj` adds to a map for `item`: a pair, or a
/// collection of entries.
pub(crate) fn for_each_added(item: &Value, mut add: impl FnMut(Value, Value) -> Result<()>) -> Result<()> {
    if let Some([key, value]) = item.downcast::<Tuple>().map(|tuple| tuple.items()) {
        return add(key.clone(), value.clone());
    }
    if item.is_vector() || item.is_instance(&classes::JAVA_MAP_ENTRY) {
        if item.count()? != 2 {
            return Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "Vector arg to map conj must be a pair"));
        }
        return add(item.nth(0)?.into(), item.nth(1)?.into());
    }
    if let Some(map) = item.downcast::<ArrayMap>() {
        return map.pairs().try_for_each(|(key, value)| add(key.clone(), value.clone()));
    }
    if let Some(map) = item.downcast::<HashMap>() {
        return map.trie.pairs().try_for_each(|(key, value)| add(key.clone(), value.clone()));
    }
    item.entries().try_for_each(|entry| entry.and_then(|(key, value)| add(key, value)))
}

/// `conj` on any map.
pub(crate) fn conj(mut map: Value, item: &Value) -> Result<Value> {
    for_each_added(item, |key, value| map.take().assoc(key, value).map(|grown| map = grown))?;
    Ok(map)
}

impl Value {
    /// The keys and values of this map, or of any other seqable value that holds map entries.
    pub fn entries(&self) -> impl Iterator<Item = Result<(Value, Value)>> + use<> {
        self.iter().map(|entry| split_entry(&entry?))
    }
}

/// Whether `other` is a map of these `count` pairs.
pub(crate) fn same_entries<'a>(
    count: usize,
    pairs: impl Iterator<Item = (&'a Value, &'a Value)>,
    other: &Value,
    same: impl Sameness,
) -> Result<bool> {
    poll()?;
    Ok(other.is_instance(&classes::MAP)
        && other.count()? == count
        && all(pairs, |(key, value)| has_entry(other, key, value, &same))?)
}

/// Whether `map` has a value under `key` that is the same as `value`.
pub fn has_entry(map: &Value, key: &Value, value: &Value, same: impl Sameness) -> Result<bool> {
    // A user type gives `nil` for a missing key too.
    Ok(map.get(key)?.map_or(Ok(false), |found| same(value, &found))?
        && (!value.is_nil() || map.contains(key)?))
}

/// Whether a plain map may be `=` to `other`, which is not so of a record.
pub(crate) fn is_comparable(other: &Value) -> bool {
    other.is_instance(&classes::MAP_EQUIVALENCE) || !other.is_map()
}

pub(crate) fn hash_entries<'a>(pairs: impl Iterator<Item = (&'a Value, &'a Value)>) -> Result<i32> {
    equality::hash_unordered(pairs.map(|(key, value)| hash_entry(key, value)))
}

pub(crate) fn hash_entry(key: &Value, value: &Value) -> Result<i32> {
    equality::hash_ordered([key, value].into_iter().map(equality::hash))
}

/// Calling a map looks a key up.
#[inline]
pub(crate) fn invoke<T: Object>(this: &Ref<T>, args: &mut [Value]) -> Result<Value> {
    match args {
        [key] => Ok(T::get(this, key)?.into()),
        [key, default] => Ok(T::get(this, key)?.unwrap_or_else(|| default.take())),
        _ => Err(function::arity_error(args.len(), this.as_value().class_name())),
    }
}

/// The methods that follow from `pairs`, `lookup` and `seq_of` on a reference to a map type.
macro_rules! map_methods {
    () => {
        $crate::collection::shared_methods!(string_as_printed, meta_field);

        fn equals(this: &Ref<Self>, other: &Value) -> Result<bool> {
            $crate::map::same_entries(Self::count(this)?, this.pairs(), other, $crate::equality::equals)
        }

        fn hash_code(this: &Ref<Self>) -> Result<i32> {
            let hashes = this.pairs().map(|(key, value)| Ok(key.hash_code()? ^ value.hash_code()?));
            $crate::equality::hash_code_unordered(hashes)
        }

        fn print(this: &Ref<Self>, printer: &mut $crate::print::Printer) -> Result<()> {
            printer.map(this.pairs().map(|(key, value)| Ok((key.clone(), value.clone()))))
        }

        fn invoke(this: &Ref<Self>, args: &mut [Value]) -> Result<Value> {
            $crate::map::invoke(this, args)
        }

        fn seq(this: Ref<Self>) -> Result<Value> {
            Ok(this.seq_of($crate::map::Part::Entry))
        }

        fn reduce(this: Ref<Self>, f: &Value, init: Value) -> Result<Value> {
            let entries = this.pairs().map(|(key, value)| $crate::map::entry(key.clone(), value.clone()));
            $crate::reduce::items(entries, f, init)
        }

        fn reduce_kv(this: Ref<Self>, f: &Value, init: Value) -> Result<Value> {
            $crate::reduce::fold(this.pairs(), init, |acc, (key, value)| {
                f.call([acc, key.clone(), value.clone()])
            })
        }

        #[inline]
        fn get(this: &Ref<Self>, key: &Value) -> Result<Option<Value>> {
            Ok(this.lookup(key)?.map(|(_, value)| value.clone()))
        }

        fn contains(this: &Ref<Self>, key: &Value) -> Result<bool> {
            Ok(this.lookup(key)?.is_some())
        }

        fn find(this: &Ref<Self>, key: &Value) -> Result<Value> {
            Ok(this.lookup(key)?.map(|(key, value)| $crate::map::entry(key.clone(), value.clone())).into())
        }

        fn conj(this: Ref<Self>, item: Value) -> Result<Value> {
            $crate::map::conj(this.into(), &item)
        }
    };
}

pub(crate) use map_methods;
