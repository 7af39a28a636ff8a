//! The constructors and static members of Clojure's collection classes, and of `RT`, `Util` and `Murmur3`.

use std::sync::atomic::{AtomicBool, AtomicI32, Ordering::Relaxed};

use clj_runtime::order::{self, Comparator};
use clj_runtime::{
    Class, Guarded, Object, Ref, Result, Str, Value, Visitor, array, collection, equality, function,
    heap_type, list, map, murmur, number, print, queue, seq, set, sorted, vector,
};

use crate::util::{fill_or_replace, items_of, map_equals, map_hash_code};

static CHECKS_SPEC_ASSERTS: AtomicBool = AtomicBool::new(false);

/// A `clojure.lang.Box`.
struct Holder(Guarded<Value>);

heap_type!(Holder);

impl Object for Holder {
    fn class(_: &Ref<Self>) -> &'static Class {
        &super::BOX
    }

    fn visit(&self, visitor: &mut Visitor) {
        visitor.all(&self.0);
    }
}

fn hash_unordered(coll: &Value) -> Result<Value> {
    equality::hash_unordered(coll.iter().map(|item| equality::hash(&item?))).map(Value::int)
}

/// `create`, which takes a map, or an array or seq of alternating keys and values.
fn create_map(empty: Value, source: Value) -> Result<Value> {
    let entries =
        if source.is_instance(&clj_runtime::classes::MAP) { source } else { map::array_map(source)? };
    empty.conj(entries.seq()?)
}

super::tables! {
    MAP_ENTRY in "clojure.lang.MapEntry" {
        "new" { fn(key: Value, value: Value) -> Value { map::entry(key, value) } }
        "create" { fn(key: Value, value: Value) -> Value { map::entry(key, value) } }
    }
    CONS in "clojure.lang.Cons" {
        "new" { fn(first: Value, more: Value) -> Result<Value> { seq::cons(first, list::or_empty(more)) } }
    }
    LAZY_SEQ in "clojure.lang.LazySeq" {
        "new" { fn(thunk: Value) -> Value { seq::lazy(thunk) } }
    }
    SEQ_ITERATOR in "clojure.lang.SeqIterator" {
        "new" { fn(coll: Value) -> Value { seq::iterator(coll) } }
    }
    ARRAY_SEQ in "clojure.lang.ArraySeq" {
        "create" { fn(items: Value) -> Result<Value> { items.seq() } }
    }
    ITERATOR_SEQ in "clojure.lang.IteratorSeq" {
        "create" { fn(iterator: Value) -> Result<Value> { seq::from_iterator(iterator)?.seq() } }
    }
    QUEUE in "clojure.lang.PersistentQueue" {
        "-EMPTY" { fn() -> Value { queue::empty() } }
    }
    LIST in "clojure.lang.PersistentList" {
        "-EMPTY" { fn() -> Value { list::empty() } }
        "create" { fn(items: &Value) -> Result<Value> { items_of(items).map(list::from_vec) } }
    }
    VECTOR in "clojure.lang.PersistentVector" {
        "-EMPTY" { fn() -> Value { vector::empty() } }
        "create" { fn(items: Value) -> Result<Value> { vector::from_collection(items) } }
    }
    LAZILY_PERSISTENT_VECTOR in "clojure.lang.LazilyPersistentVector" {
        "create" { fn(items: Value) -> Result<Value> { vector::from_collection(items) } }
        "createOwning" { fn(items: Value) -> Result<Value> { vector::from_collection(items) } }
    }
    ARRAY_MAP in "clojure.lang.PersistentArrayMap" {
        "-EMPTY" { fn() -> Value { map::empty() } }
        "new" { fn(keyvals: Value) -> Result<Value> { map::array_map(keyvals) } }
        "create" { fn(source: Value) -> Result<Value> { create_map(map::empty(), source) } }
        "createAsIfByAssoc" { fn(keyvals: Value) -> Result<Value> { map::array_map(keyvals) } }
        "createWithCheck" { fn(keyvals: &Value) -> Result<Value> { map::from_literal(&mut items_of(keyvals)?) } }
    }
    HASH_MAP in "clojure.lang.PersistentHashMap" {
        "-EMPTY" { fn() -> Value { map::empty_hash_map() } }
        "create" { fn(source: Value) -> Result<Value> { create_map(map::empty_hash_map(), source) } }
        "createWithCheck" {
            fn(keyvals: &Value) -> Result<Value> { create_map(map::empty_hash_map(), map::from_literal(&mut items_of(keyvals)?)?) }
        }
    }
    TREE_MAP in "clojure.lang.PersistentTreeMap" {
        "-EMPTY" { fn() -> Result<Value> { sorted::map(Comparator::NATURAL, Value::NIL) } }
        "create" { fn(source: Value) -> Result<Value> { create_map(sorted::map(Comparator::NATURAL, Value::NIL)?, source) } }
    }
    HASH_SET in "clojure.lang.PersistentHashSet" {
        "-EMPTY" { fn() -> Value { set::empty() } }
        "create" { fn(items: Value) -> Result<Value> { set::from_collection(items) } }
        "createWithCheck" { fn(items: &Value) -> Result<Value> { set::from_literal(&mut items_of(items)?) } }
    }
    TREE_SET in "clojure.lang.PersistentTreeSet" {
        "-EMPTY" { fn() -> Result<Value> { sorted::set(Comparator::NATURAL, Value::NIL) } }
        "create" { fn(items: Value) -> Result<Value> { sorted::set(Comparator::NATURAL, items) } }
    }
    A_MAP in "clojure.lang.APersistentMap" {
        "mapHash" { fn(map: &Value) -> Result<Value> { map_hash_code(map).map(Value::int) } }
        "mapHasheq" { fn(map: &Value) -> Result<Value> { hash_unordered(map) } }
        "mapEquals" { fn(map: &Value, other: &Value) -> Result<bool> { map_equals(map, other) } }
    }
    A_SET in "clojure.lang.APersistentSet" {
        "setEquals" { fn(set: &Value, other: &Value) -> Result<bool> { set::same_members(set, other) } }
    }
    A_FN in "clojure.lang.AFn" {
        "applyToHelper" { fn(f: &Value, args: Value) -> Result<Value> { function::apply_by_spreading(f, args) } }
    }
    BOX in "clojure.lang.Box" {
        "new" { fn(value: Value) -> Ref<Holder> { Ref::new(Holder(Guarded::new(value))) } }
        ".-val" {
            fn(this: &Value) -> Result<Value> { Ok(this.expect::<Holder>(&super::BOX)?.0.get()) }
            fn(this: &Value, value: Value) -> Result<Value> {
                this.expect::<Holder>(&super::BOX)?.0.set(value.clone());
                Ok(value)
            }
        }
    }
    UTIL in "clojure.lang.Util" {
        "hash" { fn(value: &Value) -> Result<Value> { value.hash_code().map(Value::int) } }
        "hasheq" { fn(value: &Value) -> Result<Value> { equality::hash(value).map(Value::int) } }
        "hashCombine" { fn(seed: i64, hash: i64) -> Value { Value::int(murmur::combine(seed as i32, hash as i32)) } }
        "equiv" { fn(a: &Value, b: &Value) -> Result<bool> { equality::equiv(a, b) } }
        "equals" { fn(a: &Value, b: &Value) -> Result<bool> { equality::equals(a, b) } }
        "identical" { fn(a: &Value, b: &Value) -> bool { a.is(b) } }
        "compare" { fn(a: &Value, b: &Value) -> Result<Value> { order::compare(a, b).map(Value::int) } }
        "isInteger" { fn(value: &Value) -> bool { number::is_integer(value) } }
        "pcequiv" { fn(a: &Value, b: &Value) -> Result<bool> { equality::equiv(a, b) } }
        "classOf" { fn(value: &Value) -> Option<&'static Class> { (!value.is_nil()).then(|| value.class()) } }
        "sneakyThrow" { fn(exception: Value) -> Result<()> { Err(clj_runtime::error::throw(exception)) } }
    }
    MURMUR3 in "clojure.lang.Murmur3" {
        "hashInt" { fn(n: i64) -> Value { Value::int(murmur::hash_int(n as i32)) } }
        "hashLong" { fn(n: i64) -> Value { Value::int(murmur::hash_long(n)) } }
        "hashUnencodedChars" { fn(text: &Ref<Str>) -> Value { Value::int(murmur::hash_units(text.units())) } }
        "hashOrdered" { fn(coll: &Value) -> Result<Value> { collection::hash_sequence(coll).map(Value::int) } }
        "hashUnordered" { fn(coll: &Value) -> Result<Value> { hash_unordered(coll) } }
        "mixCollHash" { fn(hash: i64, count: i64) -> Value { Value::int(murmur::mix_collection(hash as i32, count as i32)) } }
    }
    RT in "clojure.lang.RT" {
        "-DEFAULT_COMPARATOR" { fn() -> Value { Comparator::NATURAL.to_value() } }
        "-checkSpecAsserts" {
            fn() -> bool { CHECKS_SPEC_ASSERTS.load(Relaxed) }
            fn(checks: bool) -> bool {
                CHECKS_SPEC_ASSERTS.store(checks, Relaxed);
                checks
            }
        }
        "baseLoader" { fn() -> Value { crate::reflection::loader() } }
        "classForName" { fn(name: &str) -> Result<&'static Class> { crate::object::class_named(name) } }
        "nextID" {
            fn() -> Value {
                static NEXT: AtomicI32 = AtomicI32::new(1);
                Value::int(NEXT.fetch_add(1, Relaxed))
            }
        }
        "seq" { fn(coll: Value) -> Result<Value> { coll.seq() } }
        "first" { fn(coll: &Value) -> Result<Value> { coll.first() } }
        "next" { fn(coll: Value) -> Result<Value> { coll.next() } }
        "more" { fn(coll: Value) -> Result<Value> { coll.rest() } }
        "cons" { fn(item: Value, coll: Value) -> Result<Value> { seq::cons(item, coll) } }
        "conj" { fn(coll: Value, item: Value) -> Result<Value> { coll.conj(item) } }
        "assoc" { fn(coll: Value, key: Value, value: Value) -> Result<Value> { coll.assoc(key, value) } }
        "count" { fn(coll: Value) -> Result<usize> { seq::count(coll) } }
        "get" {
            fn(coll: &Value, key: &Value) -> Result<Option<Value>> { coll.get(key) }
            fn(coll: &Value, key: &Value, default: &Value) -> Result<Value> { coll.get_or(key, default) }
        }
        "nth" {
            fn(coll: Value, index: i64) -> Result<Value> { seq::nth_or_throw(coll, index) }
            fn(coll: Value, index: i64, default: &Value) -> Result<Value> { seq::nth_or(coll, index, default) }
        }
        "keys" { fn(map: Value) -> Result<Value> { map::keys(map) } }
        "vals" { fn(map: Value) -> Result<Value> { map::vals(map) } }
        "map" { fn(keyvals: &Value) -> Result<Value> { map::from_literal(&mut items_of(keyvals)?) } }
        "iter" { fn(coll: Value) -> Value { seq::iterator(coll) } }
        "printString" { fn(value: &Value) -> Result<String> { print::pr_str(value) } }
        "boundedLength" {
            fn(items: &Value, limit: i64) -> Result<usize> {
                items.iter().take((limit as usize).saturating_add(1)).try_fold(0, |count, item| item.map(|_| count + 1))
            }
        }
        "toArray" { fn(coll: Value) -> Result<Value> { array::from_collection(coll) } }
        "seqToArray" { fn(items: Value) -> Result<Value> { array::from_collection(items) } }
        "seqToPassedArray" { fn(items: &Value, target: Value) -> Result<Value> { fill_or_replace(target, items_of(items)?) } }
        "-T" { fn() -> bool { true } }
        "-F" { fn() -> bool { false } }
        "-EMPTY_ARRAY" { fn() -> Result<Value> { array::from_collection(Value::NIL) } }
        "-CURRENT_NS" { fn() -> Value { clj_runtime::var::core::NS.to_value() } }
        "-REQUIRE_LOCK" { fn() -> Value { clj_runtime::Namespace::core().into() } }
        "var" {
            fn(namespace: &str, name: &str) -> Result<Value> { clj_runtime::Namespace::find_or_create(namespace).intern(name).map(Value::from) }
        }
        "vector" { fn(items: Value) -> Result<Value> { vector::from_collection(items) } }
        "set" { fn(items: &Value) -> Result<Value> { set::from_literal(&mut items_of(items)?) } }
        "length" { fn(items: Value) -> Result<Value> { seq::count(items).map(|count| Value::int(count as i32)) } }
        "classForNameNonLoading" { fn(name: &str) -> Result<&'static Class> { crate::object::class_named(name) } }
        "makeClassLoader" { fn() -> Value { crate::reflection::loader() } }
        "list" { fn(items: clj_runtime::Rest) -> Result<Value> { items_of(&items.0).and_then(|items| list::from_vec(items).seq()) } }
        "print" { fn(value: Value, writer: Value) -> Result<Value> { crate::call_core("pr-on", [value, writer]) } }
    }
}
