//! The constructors and static members of Clojure's collection classes, and of helpers such as `RT` and `Util`.

use std::sync::atomic::{AtomicBool, AtomicI32, Ordering::Relaxed};

use clj_host::items_of;
use clj_java_util::{fill_or_replace, map_equals, map_hash_code};
use clj_runtime::order::{self, Comparator};
use clj_runtime::{
    Class, Guarded, Object, Ref, Result, Str, Trace, Value, array, collection, equality, function, heap_type,
    list, map, members, murmur, number, print, queue, seq, set, sorted, vector,
};

static CHECKS_SPEC_ASSERTS: AtomicBool = AtomicBool::new(false);

/// A `clojure.lang.Box`.
#[derive(Trace)]
struct Holder(Guarded<Value>);

heap_type!(Holder);

impl Object for Holder {
    const CLASS: Option<&'static Class> = Some(&super::BOX);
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

#[members]
impl clojure::lang::MapEntry {
    fn new(key: Value, value: Value) -> Value {
        map::entry(key, value)
    }

    fn create(key: Value, value: Value) -> Value {
        map::entry(key, value)
    }
}

#[members]
impl clojure::lang::Cons {
    fn new(first: Value, more: Value) -> Result<Value> {
        seq::cons(first, list::or_empty(more))
    }
}

#[members]
impl clojure::lang::LazySeq {
    fn new(thunk: Value) -> Value {
        seq::lazy(thunk)
    }
}

#[members]
impl clojure::lang::SeqIterator {
    fn new(coll: Value) -> Value {
        seq::iterator(coll)
    }
}

#[members]
impl clojure::lang::ArraySeq {
    fn create(items: Value) -> Result<Value> {
        items.seq()
    }
}

#[members]
impl clojure::lang::IteratorSeq {
    fn create(iterator: Value) -> Result<Value> {
        seq::from_iterator(iterator)?.seq()
    }
}

#[members]
impl clojure::lang::PersistentQueue {
    #[field]
    fn empty() -> Value {
        queue::empty()
    }
}

#[members]
impl clojure::lang::PersistentList {
    #[field]
    fn empty() -> Value {
        list::empty()
    }

    fn create(items: &Value) -> Result<Value> {
        items_of(items).map(list::from_vec)
    }
}

#[members]
impl clojure::lang::PersistentVector {
    #[field]
    fn empty() -> Value {
        vector::empty()
    }

    fn create(items: Value) -> Result<Value> {
        vector::from_collection(items)
    }
}

#[members]
impl clojure::lang::LazilyPersistentVector {
    fn create(items: Value) -> Result<Value> {
        vector::from_collection(items)
    }

    fn create_owning(items: Value) -> Result<Value> {
        vector::from_collection(items)
    }
}

#[members]
impl clojure::lang::PersistentArrayMap {
    #[field]
    fn empty() -> Value {
        map::empty()
    }

    fn new(keyvals: Value) -> Result<Value> {
        map::array_map(keyvals)
    }

    fn create(source: Value) -> Result<Value> {
        create_map(map::empty(), source)
    }

    fn create_as_if_by_assoc(keyvals: Value) -> Result<Value> {
        map::array_map(keyvals)
    }

    fn create_with_check(keyvals: &Value) -> Result<Value> {
        map::from_literal(&mut items_of(keyvals)?)
    }
}

#[members]
impl clojure::lang::PersistentHashMap {
    #[field]
    fn empty() -> Value {
        map::empty_hash_map()
    }

    fn create(source: Value) -> Result<Value> {
        create_map(map::empty_hash_map(), source)
    }

    fn create_with_check(keyvals: &Value) -> Result<Value> {
        create_map(map::empty_hash_map(), map::from_literal(&mut items_of(keyvals)?)?)
    }
}

#[members]
impl clojure::lang::PersistentTreeMap {
    #[field]
    fn empty() -> Result<Value> {
        sorted::map(Comparator::NATURAL, Value::NIL)
    }

    fn create(source: Value) -> Result<Value> {
        create_map(sorted::map(Comparator::NATURAL, Value::NIL)?, source)
    }
}

#[members]
impl clojure::lang::PersistentHashSet {
    #[field]
    fn empty() -> Value {
        set::empty()
    }

    fn create(items: Value) -> Result<Value> {
        set::from_collection(items)
    }

    fn create_with_check(items: &Value) -> Result<Value> {
        set::from_literal(&mut items_of(items)?)
    }
}

#[members]
impl clojure::lang::PersistentTreeSet {
    #[field]
    fn empty() -> Result<Value> {
        sorted::set(Comparator::NATURAL, Value::NIL)
    }

    fn create(items: Value) -> Result<Value> {
        sorted::set(Comparator::NATURAL, items)
    }
}

#[members]
impl clojure::lang::APersistentMap {
    fn map_hash(map: &Value) -> Result<i32> {
        map_hash_code(map)
    }

    fn map_hasheq(map: &Value) -> Result<Value> {
        hash_unordered(map)
    }

    fn map_equals(map: &Value, other: &Value) -> Result<bool> {
        map_equals(map, other)
    }
}

#[members]
impl clojure::lang::APersistentSet {
    fn set_equals(set: &Value, other: &Value) -> Result<bool> {
        set::same_members(set, other)
    }
}

#[members]
impl clojure::lang::AFn {
    fn apply_to_helper(f: &Value, args: Value) -> Result<Value> {
        function::apply_by_spreading(f, args)
    }
}

#[members]
impl clojure::lang::Box {
    fn new(value: Value) -> Ref<Holder> {
        Ref::new(Holder(Guarded::new(value)))
    }

    #[field]
    fn val(this: &Value) -> Result<Value> {
        Ok(this.expect::<Holder>(&super::BOX)?.0.get())
    }

    #[overload]
    fn set_val(this: &Value, value: Value) -> Result<Value> {
        this.expect::<Holder>(&super::BOX)?.0.set(value.clone());
        Ok(value)
    }
}

#[members]
impl clojure::lang::Util {
    fn hash(value: &Value) -> Result<i32> {
        value.hash_code()
    }

    fn hasheq(value: &Value) -> Result<i32> {
        equality::hash(value)
    }

    fn hash_combine(seed: i64, hash: i64) -> i32 {
        murmur::combine(seed as i32, hash as i32)
    }

    fn equiv(a: &Value, b: &Value) -> Result<bool> {
        equality::equiv(a, b)
    }

    fn equals(a: &Value, b: &Value) -> Result<bool> {
        equality::equals(a, b)
    }

    fn identical(a: &Value, b: &Value) -> bool {
        a.is(b)
    }

    fn compare(a: &Value, b: &Value) -> Result<i32> {
        order::compare(a, b)
    }

    fn is_integer(value: &Value) -> bool {
        number::is_integer(value)
    }

    fn pcequiv(a: &Value, b: &Value) -> Result<bool> {
        equality::equiv(a, b)
    }

    fn class_of(value: &Value) -> Option<&'static Class> {
        (!value.is_nil()).then(|| value.class())
    }

    fn sneaky_throw(exception: Value) -> Result<()> {
        Err(clj_runtime::error::throw(exception))
    }
}

#[members]
impl clojure::lang::Murmur3 {
    fn hash_int(n: i64) -> i32 {
        murmur::hash_int(n as i32)
    }

    fn hash_long(n: i64) -> i32 {
        murmur::hash_long(n)
    }

    fn hash_unencoded_chars(text: &Ref<Str>) -> i32 {
        murmur::hash_units(text.units())
    }

    fn hash_ordered(coll: &Value) -> Result<i32> {
        collection::hash_sequence(coll)
    }

    fn hash_unordered(coll: &Value) -> Result<Value> {
        hash_unordered(coll)
    }

    fn mix_coll_hash(hash: i64, count: i64) -> i32 {
        murmur::mix_collection(hash as i32, count as i32)
    }
}

#[members]
impl clojure::lang::RT {
    #[field]
    fn default_comparator() -> Value {
        Comparator::NATURAL.to_value()
    }

    #[field]
    #[name("checkSpecAsserts")]
    fn check_spec_asserts() -> bool {
        CHECKS_SPEC_ASSERTS.load(Relaxed)
    }

    #[overload]
    fn set_check_spec_asserts(checks: bool) -> bool {
        CHECKS_SPEC_ASSERTS.store(checks, Relaxed);
        checks
    }

    fn base_loader() -> Value {
        clj_java_lang::reflection::loader()
    }

    fn class_for_name(name: &str) -> Result<&'static Class> {
        clj_host::class_named(name)
    }

    #[name("nextID")]
    fn next_id() -> Value {
        static NEXT: AtomicI32 = AtomicI32::new(1);
        Value::int(NEXT.fetch_add(1, Relaxed))
    }

    fn seq(coll: Value) -> Result<Value> {
        coll.seq()
    }

    fn first(coll: &Value) -> Result<Value> {
        coll.first()
    }

    fn next(coll: Value) -> Result<Value> {
        coll.next()
    }

    fn more(coll: Value) -> Result<Value> {
        coll.rest()
    }

    fn cons(item: Value, coll: Value) -> Result<Value> {
        seq::cons(item, coll)
    }

    fn conj(coll: Value, item: Value) -> Result<Value> {
        coll.conj(item)
    }

    fn assoc(coll: Value, key: Value, value: Value) -> Result<Value> {
        coll.assoc(key, value)
    }

    fn count(coll: Value) -> Result<i32> {
        Ok(seq::count(coll)? as i32)
    }

    fn get(coll: &Value, key: &Value) -> Result<Option<Value>> {
        coll.get(key)
    }

    #[overload]
    fn get_default(coll: &Value, key: &Value, default: &Value) -> Result<Value> {
        coll.get_or(key, default)
    }

    fn nth(coll: Value, index: i64) -> Result<Value> {
        seq::nth_or_throw(coll, index)
    }

    #[overload]
    fn nth_default(coll: Value, index: i64, default: &Value) -> Result<Value> {
        seq::nth_or(coll, index, default)
    }

    fn keys(map: Value) -> Result<Value> {
        map::keys(map)
    }

    fn vals(map: Value) -> Result<Value> {
        map::vals(map)
    }

    fn map(keyvals: &Value) -> Result<Value> {
        map::from_literal(&mut items_of(keyvals)?)
    }

    fn iter(coll: Value) -> Value {
        seq::iterator(coll)
    }

    fn print_string(value: &Value) -> Result<String> {
        print::pr_str(value)
    }

    fn bounded_length(items: &Value, limit: i64) -> Result<i32> {
        items
            .iter()
            .take((limit as usize).saturating_add(1))
            .try_fold(0, |count, item| item.map(|_| count + 1))
    }

    fn to_array(coll: Value) -> Result<Value> {
        array::from_collection(coll)
    }

    fn seq_to_array(items: Value) -> Result<Value> {
        array::from_collection(items)
    }

    fn seq_to_passed_array(items: &Value, target: Value) -> Result<Value> {
        fill_or_replace(target, items_of(items)?)
    }

    const T: bool = true;
    const F: bool = false;

    #[field]
    fn empty_array() -> Result<Value> {
        array::from_collection(Value::NIL)
    }

    #[field]
    fn current_ns() -> Value {
        clj_runtime::var::core::NS.to_value()
    }

    #[field]
    fn require_lock() -> Value {
        clj_runtime::Namespace::core().into()
    }

    fn var(namespace: &str, name: &str) -> Result<Value> {
        clj_runtime::Namespace::find_or_create(namespace).intern(name).map(Value::from)
    }

    fn vector(items: Value) -> Result<Value> {
        vector::from_collection(items)
    }

    fn set(items: &Value) -> Result<Value> {
        set::from_literal(&mut items_of(items)?)
    }

    fn length(items: Value) -> Result<Value> {
        seq::count(items).map(|count| Value::int(count as i32))
    }

    fn class_for_name_non_loading(name: &str) -> Result<&'static Class> {
        clj_host::class_named(name)
    }

    fn make_class_loader() -> Value {
        clj_java_lang::reflection::loader()
    }

    fn list(items: clj_runtime::Rest) -> Result<Value> {
        items_of(&items.0).and_then(|items| list::from_vec(items).seq())
    }
}

#[members]
impl clojure::lang::Delay {
    fn new(thunk: Value) -> Value {
        clj_runtime::reference::Delay::new(thunk).into()
    }
}

#[members]
impl clojure::lang::LockingTransaction {
    fn is_running() -> bool {
        clj_runtime::concurrent::transaction::is_running()
    }
}

#[members]
impl clojure::lang::Numbers {
    fn reduce_big_int(n: Value) -> Value {
        number::as_integer(&n).map_or(n, Value::from)
    }
}
