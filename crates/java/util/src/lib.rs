//! The collections of `java.util`, and the Java side of Clojure's own.
//!
//! An interface's members are written once, in terms of the runtime's operations, so they serve
//! Clojure's collections too. Those that mutate go through [`sequence::Sequence`] and
//! [`dictionary::Dictionary`], which only the mutable classes have.
//!
//! Each mutable collection keeps its contents in one cell and runs no Clojure code while it is in
//! there. So threads that race on one may lose updates, as on the JVM, but cannot corrupt it.

mod arrays;
mod base64;
mod bit_set;
mod buckets;
mod buffer;
mod buffer_members;
mod changes;
mod collections;
mod comparators;
mod concurrent_map;
mod dictionary;
mod digest;
mod entry;
mod hashed;
mod interfaces;
mod iterator;
mod linked_list;
mod list_iterator;
mod maps;
mod priority_queue;
pub mod properties;
pub mod random;
mod sequence;
mod sequenced;
pub mod stream;
pub mod synchronized;
mod tree;
mod uuid;
mod view;
mod walk;
mod weak_map;

pub use arrays::{compare_floats, fill_or_replace};
use clj_runtime::classes::*;
use clj_runtime::{Class, Result, Text, Thrown, Value, collection, equality, map, number, poll, set, throw};
pub use concurrent_map::new_concurrent_map;
use sequence::items_of;

clj_runtime::classes! {
    QUEUE = "java.util.Queue";
    DEQUE = "java.util.Deque";
    SORTED_MAP = "java.util.SortedMap";
    NAVIGABLE_MAP = "java.util.NavigableMap";
    SORTED_SET = "java.util.SortedSet";
    NAVIGABLE_SET = "java.util.NavigableSet";
    LIST_ITERATOR = "java.util.ListIterator";
    ENUMERATION = "java.util.Enumeration";
    ABSTRACT_COLLECTION = "java.util.AbstractCollection";
    ABSTRACT_LIST = "java.util.AbstractList";
    ABSTRACT_SET = "java.util.AbstractSet";
    ABSTRACT_MAP = "java.util.AbstractMap";
    ARRAY_LIST = "java.util.ArrayList";
    SUB_LIST = "java.util.ArrayList$SubList": ABSTRACT_LIST, RANDOM_ACCESS;
    LIST_OF_ARRAY = "java.util.Arrays$ArrayList": ABSTRACT_LIST, RANDOM_ACCESS, SERIALIZABLE;
    REVERSED_LIST = "java.util.ReverseOrderListView$Rand": OBJECT, LIST, RANDOM_ACCESS;
    REVERSED_DEQUE = "java.util.ReverseOrderDequeView": OBJECT, DEQUE;
    REVERSED_LINKED_LIST = "java.util.LinkedList$ReverseOrderLinkedListView": LINKED_LIST;
    REVERSED_MAP = "java.util.LinkedHashMap$ReversedLinkedHashMapView": ABSTRACT_MAP, SEQUENCED_MAP;
    SEQUENCED_COLLECTION = "java.util.SequencedCollection";
    SEQUENCED_SET = "java.util.SequencedSet";
    SEQUENCED_MAP = "java.util.SequencedMap";
    SEQUENCED_SET_VIEW = "java.util.LinkedHashMap$LinkedKeySet": ABSTRACT_SET, SEQUENCED_SET;
    SEQUENCED_VALUES = "java.util.LinkedHashMap$LinkedValues": ABSTRACT_COLLECTION, SEQUENCED_COLLECTION;
    TREE_RANGE = "java.util.TreeMap$AscendingSubMap": ABSTRACT_MAP, NAVIGABLE_MAP;
    TREE_KEYS = "java.util.TreeMap$KeySet": ABSTRACT_SET, NAVIGABLE_SET;
    VECTOR = "java.util.Vector";
    HASHTABLE = "java.util.Hashtable";
    STACK = "java.util.Stack";
    LINKED_LIST = "java.util.LinkedList";
    ARRAY_DEQUE = "java.util.ArrayDeque";
    PRIORITY_QUEUE = "java.util.PriorityQueue";
    HASH_MAP = "java.util.HashMap";
    LINKED_HASH_MAP = "java.util.LinkedHashMap";
    IDENTITY_HASH_MAP = "java.util.IdentityHashMap";
    CONCURRENT_HASH_MAP = "java.util.concurrent.ConcurrentHashMap";
    WEAK_HASH_MAP = "java.util.WeakHashMap";
    PROPERTIES = "java.util.Properties";
    TREE_MAP = "java.util.TreeMap";
    HASH_SET = "java.util.HashSet";
    LINKED_HASH_SET = "java.util.LinkedHashSet";
    TREE_SET = "java.util.TreeSet";
    UNMODIFIABLE_COLLECTION = "java.util.Collections$UnmodifiableCollection": OBJECT, COLLECTION;
    UNMODIFIABLE_LIST = "java.util.Collections$UnmodifiableRandomAccessList": UNMODIFIABLE_COLLECTION, LIST, RANDOM_ACCESS;
    UNMODIFIABLE_SET = "java.util.Collections$UnmodifiableSet": UNMODIFIABLE_COLLECTION, SET;
    UNMODIFIABLE_MAP = "java.util.Collections$UnmodifiableMap": OBJECT, MAP;
    UNMODIFIABLE_SEQUENCED_COLLECTION = "java.util.Collections$UnmodifiableSequencedCollection": UNMODIFIABLE_COLLECTION, SEQUENCED_COLLECTION;
    UNMODIFIABLE_SEQUENCED_SET = "java.util.Collections$UnmodifiableSequencedSet": UNMODIFIABLE_SET, SEQUENCED_SET;
    UNMODIFIABLE_SEQUENCED_MAP = "java.util.Collections$UnmodifiableSequencedMap": UNMODIFIABLE_MAP, SEQUENCED_MAP;
    SYNCHRONIZED_COLLECTION = "java.util.Collections$SynchronizedCollection": OBJECT, COLLECTION, SERIALIZABLE;
    SYNCHRONIZED_LIST = "java.util.Collections$SynchronizedList": SYNCHRONIZED_COLLECTION, LIST;
    SYNCHRONIZED_RANDOM_ACCESS_LIST = "java.util.Collections$SynchronizedRandomAccessList": SYNCHRONIZED_LIST, RANDOM_ACCESS;
    SYNCHRONIZED_SET = "java.util.Collections$SynchronizedSet": SYNCHRONIZED_COLLECTION, SET;
    SYNCHRONIZED_SORTED_SET = "java.util.Collections$SynchronizedSortedSet": SYNCHRONIZED_SET, SORTED_SET;
    SYNCHRONIZED_NAVIGABLE_SET = "java.util.Collections$SynchronizedNavigableSet": SYNCHRONIZED_SORTED_SET, NAVIGABLE_SET;
    SYNCHRONIZED_MAP = "java.util.Collections$SynchronizedMap": OBJECT, MAP, SERIALIZABLE;
    SYNCHRONIZED_SORTED_MAP = "java.util.Collections$SynchronizedSortedMap": SYNCHRONIZED_MAP, SORTED_MAP;
    SYNCHRONIZED_NAVIGABLE_MAP = "java.util.Collections$SynchronizedNavigableMap": SYNCHRONIZED_SORTED_MAP, NAVIGABLE_MAP;
    COLLECTION_ITERATOR = "java.util.AbstractList$Itr": OBJECT, ITERATOR, ENUMERATION;
    LIST_CURSOR = "java.util.AbstractList$ListItr": OBJECT, LIST_ITERATOR;
    EMPTY_STACK_EXCEPTION = "java.util.EmptyStackException";
    ARRAYS = "java.util.Arrays";
    COLLECTIONS = "java.util.Collections";
    FUNCTION = "java.util.function.Function";
    BI_FUNCTION = "java.util.function.BiFunction";
    UNARY_OPERATOR = "java.util.function.UnaryOperator";
    BINARY_OPERATOR = "java.util.function.BinaryOperator";
    PREDICATE = "java.util.function.Predicate";
    CONSUMER = "java.util.function.Consumer";
    BI_CONSUMER = "java.util.function.BiConsumer";
}

#[cold]
fn unsupported() -> Thrown {
    throw!(UNSUPPORTED_OPERATION_EXCEPTION)
}

/// `value`, unless it is `nil`.
#[inline]
fn present(value: Value) -> Result<Value> {
    value.non_nil().ok_or_else(|| throw!(NULL_POINTER_EXCEPTION))
}

/// Calls a method of the first of `args`, whatever its class.
fn call<const N: usize>(method: &str, args: [Value; N]) -> Result<Value> {
    Value::from(clj_host::Site::of_method(method)).call(args)
}

/// `index`, if it is below `limit`, in a collection of `length` items.
#[inline]
fn check_index(index: i64, limit: usize, length: usize) -> Result<usize> {
    let within = Some(index as usize).filter(|&index| index < limit);
    within.ok_or_else(|| {
        throw!(INDEX_OUT_OF_BOUNDS_EXCEPTION, "Index {index} out of bounds for length {length}")
    })
}

/// The same for a list of `class`, since a `Vector` throws as an array does.
#[inline]
fn check_index_in(class: &Class, index: i64, limit: usize, length: usize) -> Result<usize> {
    if index as usize >= limit && class.extends(&VECTOR) {
        return Err(throw!(ARRAY_INDEX_OUT_OF_BOUNDS_EXCEPTION, "Array index out of range: {index}"));
    }
    check_index(index, limit, length)
}

fn int(n: usize) -> i32 {
    n as i32
}

/// An `ArrayList` of the items of a seqable.
pub fn array_list(items: Value) -> Result<Value> {
    sequence::new_list(&ARRAY_LIST, items).map(Value::from)
}

/// A `HashMap` of the entries of a map, which cannot be changed.
pub fn unmodifiable_map(entries: Value) -> Result<Value> {
    hashed::new_table(&HASH_MAP, entries).map(|map| view::unmodifiable(&UNMODIFIABLE_MAP, map))
}

/// What a constructor starts with: the items of its argument, unless that is a capacity.
fn initial_items(capacity_or_coll: Value) -> Result<Value> {
    if !number::is_number(&capacity_or_coll) {
        return Ok(capacity_or_coll);
    }
    match number::to_int(&capacity_or_coll)? {
        capacity @ ..0 => Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "Illegal Capacity: {capacity}")),
        _ => Ok(Value::NIL),
    }
}

fn java_equals(this: &Value, other: &Value) -> Result<bool> {
    poll()?;
    if this.is(other) {
        Ok(true)
    } else if this.is_instance(&LIST) {
        Ok(other.is_instance(&LIST) && collection::same_sequence(this, other, equality::equals)?)
    } else if this.is_instance(&SET) {
        set::same_members(this, other)
    } else {
        Ok(this.is_instance(&MAP) && map_equals(this, other)?)
    }
}

/// `Map.equals`.
pub fn map_equals(this: &Value, other: &Value) -> Result<bool> {
    let is_shared = |(key, value): (Value, Value)| map::has_entry(other, &key, &value, equality::equals);
    Ok(other.is_instance(&MAP)
        && this.count()? == other.count()?
        && collection::all(this.entries(), |entry| is_shared(entry?))?)
}

/// `Map.hashCode`.
pub fn map_hash_code(this: &Value) -> Result<i32> {
    let hash_of = |(key, value): (Value, Value)| Ok(key.hash_code()? ^ value.hash_code()?);
    equality::hash_code_unordered(this.entries().map(|entry| hash_of(entry?)))
}

fn java_hash_code(this: &Value) -> Result<i32> {
    if this.is_instance(&LIST) {
        collection::hash_code_of_sequence(this)
    } else if this.is_instance(&SET) {
        equality::hash_code_unordered(this.iter().map(|item| item?.hash_code()))
    } else if this.is_instance(&MAP) {
        map_hash_code(this)
    } else {
        Ok(this.identity_hash())
    }
}

/// Appends `[a, b]`, or `{k=v}` for a map.
fn write_java_string(this: &Value, out: &mut Text) -> Result<()> {
    poll()?;
    let is_map = this.is_instance(&MAP);
    let write_item = |item: &Value, out: &mut Text| {
        if !item.is(this) {
            return item.write_string(out);
        }
        out.push_str(if is_map { "(this Map)" } else { "(this Collection)" });
        Ok(())
    };
    out.push(if is_map { '{' } else { '[' });
    for (index, item) in this.iter().enumerate() {
        out.push_str(if index == 0 { "" } else { ", " });
        let mut item = item?;
        if is_map {
            let (key, value) = map::split_entry(&item)?;
            write_item(&key, out)?;
            out.push('=');
            item = value;
        }
        write_item(&item, out)?;
    }
    out.push(if is_map { '}' } else { ']' });
    Ok(())
}

/// The methods of `Object` that a collection's interfaces specify.
macro_rules! java_methods {
    () => {
        fn equals(this: &Ref<Self>, other: &Value) -> Result<bool> {
            super::java_equals(this.as_value(), other)
        }

        fn hash_code(this: &Ref<Self>) -> Result<i32> {
            super::java_hash_code(this.as_value())
        }

        fn write_string(this: &Ref<Self>, out: &mut clj_runtime::Text) -> Result<()> {
            super::write_java_string(this.as_value(), out)
        }
    };
}

use java_methods;

/// The methods of a mutable collection, whose seq is that of its iterator.
macro_rules! mutable_methods {
    () => {
        super::java_methods!();

        fn seq(this: Ref<Self>) -> Result<Value> {
            if super::sequence::find(this.as_value()).is_some() && this.as_value().count()? == 0 {
                return Ok(Value::NIL);
            }
            clj_runtime::seq::from_iterator(super::walk::over(this.into())?)
        }

        fn reduce(this: Ref<Self>, f: &Value, init: Value) -> Result<Value> {
            clj_runtime::reduce::iterator(&super::walk::over(this.into())?, f, init)
        }
    };
}

use mutable_methods;
