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
use crate::support::Kinds;
use crate::user::Method;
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

/// `key`. An entry of a user type is not asked for its value, which it may compute on demand.
#[inline]
pub fn entry_key(entry: &Value) -> Result<Value> {
    entry_part(entry, 0, Method::GetKey)
}

/// `val`.
#[inline]
pub fn entry_value(entry: &Value) -> Result<Value> {
    entry_part(entry, 1, Method::GetValue)
}

/// The key and value of a map entry.
#[inline]
pub fn split_entry(entry: &Value) -> Result<(Value, Value)> {
    Ok((entry_key(entry)?, entry_value(entry)?))
}

#[inline(always)]
fn entry_part(entry: &Value, index: usize, getter: Method) -> Result<Value> {
    match entry.downcast::<Tuple>().filter(|tuple| tuple.is_entry()) {
        Some(pair) => Ok(pair.items()[index].clone()),
        None => part_of_other_entry(entry, index, getter),
    }
}

fn part_of_other_entry(entry: &Value, index: usize, getter: Method) -> Result<Value> {
    match getter.defined_by(entry) {
        Some(method) => method.call([entry.clone()]),
        None if entry.is_instance(&classes::JAVA_MAP_ENTRY) => entry.nth(index as i64).map(Value::from),
        None => Err(entry.cast_error(&classes::JAVA_MAP_ENTRY)),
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
        let trie = hamt::Trie::of_literal(pairs, std::mem::take)?;
        return Ok(Ref::new(HashMap { trie, meta: Value::NIL }).into());
    }
    for (index, [key, _]) in pairs.iter().enumerate() {
        if array::position(&pairs[..index], key)?.is_some() {
            return Err(duplicate_key(key));
        }
    }
    from_distinct(items)
}

#[cold]
fn duplicate_key(key: &Value) -> Thrown {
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
    let room = crate::seq::at_hand(&items).map_or(0, <[_]>::len);
    let mut map = if room == 0 { empty() } else { Unique::new(ArrayMap { meta: Value::NIL }, room).into() };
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

/// What an array map, a hash map or a record holds under a keyword. That runs no Clojure code.
#[inline]
pub fn under_keyword<'a>(map: &'a Value, keyword: &Value) -> Option<&'a Value> {
    let found = match (map.downcast::<HashMap>(), map.downcast::<ArrayMap>()) {
        (Some(map), _) => map.trie.lookup(keyword.downcast::<crate::Keyword>()?.hash(), keyword),
        (_, Some(map)) => map.lookup(keyword),
        _ => return map.downcast::<crate::user::Record>()?.under_keyword(keyword),
    };
    found.ok()?.map(|(_, value)| value)
}

/// What an array map or a hash map holds under a number, a character, a string or a name. No collection is
/// asked whether it equals that, so this runs no Clojure code either.
#[inline]
pub fn under_scalar<'a>(map: &'a Value, scalar: &Value) -> Option<&'a Value> {
    let is_comparable = |key: &Value| !key.is_heap() || key.is(scalar) || !key.is_collection();
    let is_same = |key: &Value| Ok(is_comparable(key) && equality::equiv(scalar, key)?);
    let found = match map.downcast::<HashMap>() {
        Some(map) => map.trie.find(equality::hash(scalar).ok()?, is_same).ok()?,
        None => {
            map.downcast::<ArrayMap>()?.pairs().find(|(key, _)| is_same(key).is_ok_and(|is_same| is_same))
        }
    };
    found.map(|(_, value)| value)
}

/// Whether `map` is a hash map whose keys, to judge by one, are scalars.
pub fn has_scalar_keys(map: &Value) -> bool {
    let first = map.downcast::<HashMap>().and_then(|map| map.trie.pairs().next());
    first.is_some_and(|(key, _)| Kinds::of(key).is_within(Kinds::SCALARS))
}

/// Calls `add` with the keys and values that `conj` adds to a map for `item`: a pair, or a
/// collection of entries.
pub(crate) fn for_each_added(item: &Value, mut add: impl FnMut(Value, Value) -> Result<()>) -> Result<()> {
    if let Some([key, value]) = item.downcast::<Tuple>().map(|tuple| tuple.items()) {
        return add(key.clone(), value.clone());
    }
    if item.is_instance(&classes::JAVA_MAP_ENTRY) {
        return split_entry(item).and_then(|(key, value)| add(key, value));
    }
    if item.is_vector() {
        if item.count()? != 2 {
            return Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "Vector arg to map conj must be a pair"));
        }
        return add(item.nth(0)?.into(), item.nth(1)?.into());
    }
    for_each_entry(item, add)
}

/// Calls `visit` with each key and value of a map, or of any other seqable value that holds map entries.
pub fn for_each_entry(coll: &Value, mut visit: impl FnMut(Value, Value) -> Result<()>) -> Result<()> {
    if let Some(map) = coll.downcast::<ArrayMap>() {
        return map.pairs().try_for_each(|(key, value)| visit(key.clone(), value.clone()));
    }
    if let Some(map) = coll.downcast::<HashMap>() {
        return map.trie.pairs().try_for_each(|(key, value)| visit(key.clone(), value.clone()));
    }
    coll.entries().try_for_each(|entry| entry.and_then(|(key, value)| visit(key, value)))
}

/// `conj` on any map.
pub(crate) fn conj(mut map: Value, item: &Value) -> Result<Value> {
    if let (Some(_), Some(added)) = (map.downcast::<ArrayMap>(), item.downcast::<ArrayMap>()) {
        return ArrayMap::merge(map, added);
    }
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

/// The methods that follow from `pairs`, `hashes`, `lookup` and `seq_of` on a reference to a map type.
macro_rules! map_methods {
    () => {
        $crate::collection::shared_methods!(string_as_printed, meta_field);

        fn equals(this: &Ref<Self>, other: &Value) -> Result<bool> {
            $crate::map::same_entries(Self::count(this)?, this.pairs(), other, $crate::equality::equals)
        }

        fn hasheq(this: &Ref<Self>) -> Result<i32> {
            let hashes = || this.pairs().map(|(key, value)| $crate::map::hash_entry(key, value));
            this.hashes().hasheq(|| $crate::equality::hash_unordered(hashes()))
        }

        fn hash_code(this: &Ref<Self>) -> Result<i32> {
            let hashes = || this.pairs().map(|(key, value)| Ok(key.hash_code()? ^ value.hash_code()?));
            this.hashes().hash_code(|| $crate::equality::hash_code_unordered(hashes()))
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
