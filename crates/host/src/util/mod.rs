//! The collections of `java.util`, and the Java side of Clojure's own.
//!
//! An interface's members are written once, in terms of the runtime's operations, so they serve
//! Clojure's collections too. Those that mutate go through [`sequence::Sequence`] and
//! [`dictionary::Dictionary`], which only the mutable classes have.
//!
//! Each mutable collection keeps its contents in one cell and runs no Clojure code while it is in
//! there. So threads that race on one may lose updates, as on the JVM, but cannot corrupt it.

mod arrays;
mod buckets;
mod byte_buffer;
mod collections;
mod dictionary;
mod hashed;
mod interfaces;
mod iterator;
mod list_iterator;
pub(crate) mod properties;
mod sequence;
pub(crate) mod stream;
mod tree;
mod view;

use std::cell::Cell;

pub(crate) use arrays::fill_or_replace;
use clj_runtime::classes::*;
use clj_runtime::{
    Builtin, Result, Text, Thrown, Trace, Value, Visitor, collection, equality, heap, map, number, poll, set,
    throw,
};

pub(crate) static TABLES: &[&[Builtin]] = &[
    interfaces::ITERABLE,
    interfaces::COLLECTION,
    interfaces::LIST,
    interfaces::QUEUE,
    interfaces::MAP,
    interfaces::ENTRY,
    interfaces::COMPARATOR,
    iterator::ITERATOR,
    iterator::ENUMERATION,
    iterator::TOKENIZER,
    list_iterator::MEMBERS,
    properties::MEMBERS,
    sequence::ARRAY_LIST,
    sequence::LINKED_LIST,
    sequence::ARRAY_DEQUE,
    sequence::STACK,
    sequence::PRIORITY_QUEUE,
    hashed::HASH_MAP,
    hashed::LINKED_HASH_MAP,
    hashed::IDENTITY_HASH_MAP,
    hashed::WEAK_HASH_MAP,
    hashed::HASH_SET,
    hashed::LINKED_HASH_SET,
    tree::TREE_MAP,
    tree::TREE_SET,
    view::SET,
    arrays::ARRAYS,
    arrays::SYSTEM,
    collections::COLLECTIONS,
    byte_buffer::MEMBERS,
    stream::STREAM,
    stream::OPTIONAL,
];

clj_runtime::classes! { pub(crate) static CLASSES;
    interface QUEUE = "java.util.Queue": COLLECTION;
    interface DEQUE = "java.util.Deque": QUEUE;
    interface SORTED_MAP = "java.util.SortedMap": MAP;
    interface NAVIGABLE_MAP = "java.util.NavigableMap": SORTED_MAP;
    interface SORTED_SET = "java.util.SortedSet": SET;
    interface NAVIGABLE_SET = "java.util.NavigableSet": SORTED_SET;
    interface LIST_ITERATOR = "java.util.ListIterator": ITERATOR;
    interface ENUMERATION = "java.util.Enumeration";
    class ABSTRACT_COLLECTION = "java.util.AbstractCollection": OBJECT, COLLECTION;
    class ABSTRACT_LIST = "java.util.AbstractList": ABSTRACT_COLLECTION, LIST;
    class ABSTRACT_SET = "java.util.AbstractSet": ABSTRACT_COLLECTION, SET;
    class ABSTRACT_MAP = "java.util.AbstractMap": OBJECT, MAP;
    class ARRAY_LIST = "java.util.ArrayList": ABSTRACT_LIST, RANDOM_ACCESS, CLONEABLE, SERIALIZABLE;
    class SUB_LIST = "java.util.ArrayList$SubList": ABSTRACT_LIST, RANDOM_ACCESS;
    class LIST_OF_ARRAY = "java.util.Arrays$ArrayList": ABSTRACT_LIST, RANDOM_ACCESS, SERIALIZABLE;
    class STACK = "java.util.Stack": ABSTRACT_LIST, RANDOM_ACCESS, CLONEABLE, SERIALIZABLE;
    class LINKED_LIST = "java.util.LinkedList": ABSTRACT_LIST, DEQUE, CLONEABLE, SERIALIZABLE;
    class ARRAY_DEQUE = "java.util.ArrayDeque": ABSTRACT_COLLECTION, DEQUE, CLONEABLE, SERIALIZABLE;
    class PRIORITY_QUEUE = "java.util.PriorityQueue": ABSTRACT_COLLECTION, QUEUE, SERIALIZABLE;
    class HASH_MAP = "java.util.HashMap": ABSTRACT_MAP, CLONEABLE, SERIALIZABLE;
    class LINKED_HASH_MAP = "java.util.LinkedHashMap": HASH_MAP;
    class IDENTITY_HASH_MAP = "java.util.IdentityHashMap": ABSTRACT_MAP, CLONEABLE, SERIALIZABLE;
    class WEAK_HASH_MAP = "java.util.WeakHashMap": ABSTRACT_MAP;
    class PROPERTIES = "java.util.Properties": OBJECT, MAP, CLONEABLE, SERIALIZABLE;
    class TREE_MAP = "java.util.TreeMap": ABSTRACT_MAP, NAVIGABLE_MAP, CLONEABLE, SERIALIZABLE;
    class HASH_SET = "java.util.HashSet": ABSTRACT_SET, CLONEABLE, SERIALIZABLE;
    class LINKED_HASH_SET = "java.util.LinkedHashSet": HASH_SET;
    class TREE_SET = "java.util.TreeSet": ABSTRACT_SET, NAVIGABLE_SET, CLONEABLE, SERIALIZABLE;
    class UNMODIFIABLE_COLLECTION = "java.util.Collections$UnmodifiableCollection": OBJECT, COLLECTION;
    class UNMODIFIABLE_LIST = "java.util.Collections$UnmodifiableRandomAccessList": UNMODIFIABLE_COLLECTION, LIST, RANDOM_ACCESS;
    class UNMODIFIABLE_SET = "java.util.Collections$UnmodifiableSet": UNMODIFIABLE_COLLECTION, SET;
    class UNMODIFIABLE_MAP = "java.util.Collections$UnmodifiableMap": OBJECT, MAP;
    class COLLECTION_ITERATOR = "java.util.AbstractList$Itr": OBJECT, ITERATOR, ENUMERATION;
    class LIST_CURSOR = "java.util.AbstractList$ListItr": OBJECT, LIST_ITERATOR;
    class STRING_TOKENIZER = "java.util.StringTokenizer": OBJECT, ENUMERATION;
    class EMPTY_STACK_EXCEPTION = "java.util.EmptyStackException": RUNTIME_EXCEPTION;
    class ARRAYS = "java.util.Arrays": OBJECT;
    class COLLECTIONS = "java.util.Collections": OBJECT;
    class OPTIONAL = "java.util.Optional": OBJECT;
    interface BASE_STREAM = "java.util.stream.BaseStream": AUTO_CLOSEABLE;
    interface STREAM = "java.util.stream.Stream": BASE_STREAM;
    class PIPELINE = "java.util.stream.ReferencePipeline": OBJECT, STREAM;
    interface FUNCTION = "java.util.function.Function";
    interface BI_FUNCTION = "java.util.function.BiFunction";
    interface UNARY_OPERATOR = "java.util.function.UnaryOperator": FUNCTION;
    interface BINARY_OPERATOR = "java.util.function.BinaryOperator": BI_FUNCTION;
    interface PREDICATE = "java.util.function.Predicate";
    interface CONSUMER = "java.util.function.Consumer";
    interface BI_CONSUMER = "java.util.function.BiConsumer";
    class BYTE_BUFFER = "java.nio.ByteBuffer": OBJECT;
    class BUFFER_OVERFLOW_EXCEPTION = "java.nio.BufferOverflowException": RUNTIME_EXCEPTION;
    class BUFFER_UNDERFLOW_EXCEPTION = "java.nio.BufferUnderflowException": RUNTIME_EXCEPTION;
}

#[cold]
fn unsupported() -> Thrown {
    throw!(UNSUPPORTED_OPERATION_EXCEPTION)
}

/// `index`, if it is below `limit`, in a collection of `length` items.
#[inline]
fn check_index(index: i64, limit: usize, length: usize) -> Result<usize> {
    let within = Some(index as usize).filter(|&index| index < limit);
    within.ok_or_else(|| {
        throw!(INDEX_OUT_OF_BOUNDS_EXCEPTION, "Index {index} out of bounds for length {length}")
    })
}

fn int(n: usize) -> Value {
    Value::int(n as i32)
}

pub(crate) fn items_of(coll: &Value) -> Result<Vec<Value>> {
    coll.iter().collect()
}

pub(crate) fn array_list(items: Value) -> Result<Value> {
    sequence::new_list(&ARRAY_LIST, items).map(Value::from)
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

/// The sharing barrier for large contents. A shared cell passes all its contents through the barrier
/// after each update; with this, only the first pass visits them, and later values are marked as they come.
#[derive(Default)]
struct Barrier {
    is_shared: Cell<bool>,
}

impl Barrier {
    fn trace(&self, visitor: &mut Visitor, contents: impl FnOnce(&mut Visitor)) {
        if !visitor.is_sharing() || !self.is_shared.replace(true) {
            contents(visitor);
        }
    }

    /// Every value must pass through here on its way in.
    #[inline]
    fn admit(&self, value: Value) -> Value {
        if self.is_shared.get() {
            heap::share(&value);
        }
        value
    }
}

/// State that holds no values, for a cell.
#[derive(Clone, Copy, Default)]
struct Plain<T>(T);

impl<T: Copy> Trace for Plain<T> {
    fn trace(&self, _: &mut Visitor) {}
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

pub(crate) fn map_equals(this: &Value, other: &Value) -> Result<bool> {
    let is_shared = |(key, value): (Value, Value)| map::has_entry(other, &key, &value, equality::equals);
    Ok(other.is_instance(&MAP)
        && this.count()? == other.count()?
        && collection::all(this.entries(), |entry| is_shared(entry?))?)
}

pub(crate) fn map_hash_code(this: &Value) -> Result<i32> {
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
    out.push(if is_map { '{' } else { '[' });
    for (index, item) in this.iter().enumerate() {
        out.push_str(if index == 0 { "" } else { ", " });
        let mut item = item?;
        if is_map {
            let (key, value) = map::split_entry(&item)?;
            key.write_string(out)?;
            out.push('=');
            item = value;
        }
        item.write_string(out)?;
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
            clj_runtime::seq::from_iterator(super::iterator::over(this.into())?)
        }

        fn reduce(this: Ref<Self>, f: &Value, init: Value) -> Result<Value> {
            clj_runtime::reduce::iterator(&super::iterator::over(this.into())?, f, init)
        }

        fn count(this: &Ref<Self>) -> Result<usize> {
            Ok(this.size())
        }
    };
}

use mutable_methods;
