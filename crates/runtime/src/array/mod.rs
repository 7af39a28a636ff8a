//! Java arrays. An array's elements follow its header, with its length in the usual extent.
//!
//! Threads may race on an array, so a primitive element is a relaxed atomic, which costs what a
//! plain load or store does, and an object element is a [`Guarded`] cell.

pub mod class;
mod primitive;

pub use primitive::{Element, Primitives, Ranked};
use std::ops::Range;
use std::sync::atomic::{AtomicU8, AtomicU16};

use crate::heap::check_room;
use crate::seq::{Cursor, Walk};
use crate::{
    Class, Guarded, Object, Ref, Result, Thrown, Trace, Unique, Value, classes, heap_type, number, throw,
};

/// An array of objects of one class.
#[derive(Trace)]
#[repr(C)]
pub struct Objects {
    class: &'static Class,
    component: &'static Class,
    pub(crate) holds_any: bool,
}

/// What every sort of array can do.
pub trait Array {
    /// The class of its elements.
    fn component(&self) -> &'static Class;

    /// How many elements it has.
    fn length(&self) -> usize;

    /// The element at `index`, if there is one.
    fn load(&self, index: usize) -> Option<Value>;

    /// Stores `value` as `aset` does, and returns it as it was stored.
    fn store(&self, index: usize, value: Value) -> Result<Value>;

    /// Stores `value` as `long-array` and its like do, cutting a number down to fit.
    fn store_narrowed(&self, index: usize, value: Value) -> Result<Value> {
        self.store(index, value)
    }

    /// Stores `value` so in every element.
    fn fill(&self, value: &Value) -> Result<()> {
        (0..self.length()).try_for_each(|index| self.store(index, value.clone()).map(drop))
    }

    /// Stores `count` elements of `source`, which may be this array. Both ranges must be in bounds.
    fn copy_from(&self, to: usize, source: &Self, from: usize, count: usize) -> Result<()>
    where
        Self: Sized;

    /// Sorts the elements at `places`, if they are primitive, and tells whether they are.
    fn sort_primitives(&self, _places: Range<usize>) -> bool {
        false
    }

    /// `Arrays/equals`, if the elements are primitive.
    fn equals_primitives(&self, _other: &Value) -> Option<bool> {
        None
    }
}

/// Visits the cells of a copy in an order that reads each before it is overwritten.
#[inline]
fn copy_cells<C>(
    (target, to): (&[C], usize),
    (source, from): (&[C], usize),
    count: usize,
    mut copy: impl FnMut(&C, &C) -> Result<()>,
) -> Result<()> {
    let mut pairs = target[to..][..count].iter().zip(&source[from..][..count]);
    let copy = |(target, source)| copy(target, source);
    if to <= from { pairs.try_for_each(copy) } else { pairs.rev().try_for_each(copy) }
}

/// Runs `$body` with `$array` bound to `$value` as its own type of array, if it is one.
macro_rules! by_type {
    ($value:ident, |$array:ident| $body:expr) => {
        by_type!($value, $array, $body, Primitives<i64>, Primitives<f64>, Objects, Primitives<i32>, Primitives<bool>,
            Primitives<i8>, Primitives<u16>, Primitives<f32>, Primitives<i16>)
    };
    ($value:ident, $array:ident, $body:expr, $($type:ty),*) => {
        $(if let Some($array) = $value.downcast::<$type>() { Some($body) } else)* { None }
    };
}

impl Value {
    /// This value as an array, if it is one.
    #[inline]
    pub fn as_array(&self) -> Option<&dyn Array> {
        by_type!(self, |array| array as &dyn Array)
    }

    /// This value as an array, or the JVM's error for passing it to `method`.
    #[inline]
    pub fn expect_array(&self, method: &str) -> Result<&dyn Array> {
        self.as_array().ok_or_else(|| not_an_array(self, method))
    }
}

impl dyn Array + '_ {
    /// The elements, each read when it is reached.
    pub fn elements(&self) -> impl DoubleEndedIterator<Item = Value> + ExactSizeIterator {
        (0..self.length()).map(|index| self.load(index).into())
    }
}

#[cold]
fn not_an_array(value: &Value, method: &str) -> Thrown {
    if value.is_nil() {
        return throw!(NULL_POINTER_EXCEPTION, "Cannot use nil as an array");
    }
    let count = ["alength", "aget", "aset"].iter().position(|name| *name == method).unwrap_or(0) + 1;
    throw!(ILLEGAL_ARGUMENT_EXCEPTION, "No matching method {method} found taking {count} args")
}

/// Throws for an index outside an array of `length` elements.
#[cold]
pub fn index_error(index: usize, length: usize) -> Thrown {
    throw!(ARRAY_INDEX_OUT_OF_BOUNDS_EXCEPTION, "Index {} out of bounds for length {length}", index as i64)
}

/// `alength`.
#[inline]
pub fn length(array: &Value) -> Result<usize> {
    by_type!(array, |array| array.length()).ok_or_else(|| not_an_array(array, "alength"))
}

/// `aget`.
#[inline]
pub fn get(array: &Value, index: i64) -> Result<Value> {
    let index = index as usize;
    by_type!(array, |array| array.load(index).ok_or_else(|| index_error(index, array.length())))
        .unwrap_or_else(|| Err(not_an_array(array, "aget")))
}

/// `aset`.
#[inline]
pub fn set(array: &Value, index: i64, value: Value) -> Result<Value> {
    by_type!(array, |array| array.store(index as usize, value))
        .unwrap_or_else(|| Err(not_an_array(array, "aset")))
}

/// An array of `length` zeros, `false`s or `nil`s.
pub fn new(component: &'static Class, length: i64) -> Result<Value> {
    let length = usize::try_from(length).map_err(|_| throw!(NEGATIVE_ARRAY_SIZE_EXCEPTION, "{length}"))?;
    primitive::zeroed(component, length).unwrap_or_else(|| {
        let cells = (0..check_room::<Guarded<Value>>(length)?).map(|_| Guarded::default());
        let array = Unique::with_items(
            Objects { class: class::of(component), component, holds_any: component == &classes::OBJECT },
            cells,
        );
        Ok(array.into())
    })
}

/// An array of `items`, each of which must suit `component`.
pub fn from_items(component: &'static Class, items: impl ExactSizeIterator<Item = Value>) -> Result<Value> {
    let array = new(component, items.len() as i64)?;
    (0..).zip(items).try_for_each(|(index, item)| set(&array, index, item).map(drop))?;
    Ok(array)
}

/// `to-array`.
pub fn from_collection(coll: Value) -> Result<Value> {
    if coll.is_a::<Objects>() {
        return Ok(coll);
    }
    let items = crate::collection::expect_convertible(coll)?.into_items().collect::<Result<Vec<_>>>()?;
    from_items(&classes::OBJECT, items.into_iter())
}

/// A `byte[]` of `bytes`.
pub fn from_bytes(bytes: &[u8]) -> Value {
    Primitives::of(bytes.iter().map(|&byte| byte as i8)).into()
}

/// The contents of a `byte[]`.
pub fn to_bytes(array: &Value) -> Result<Vec<u8>> {
    Ok(array.expect::<Primitives<i8>>(&class::BYTES)?.values().map(|byte| byte as u8).collect())
}

/// The cells of a `byte[]`.
#[inline]
pub fn bytes(array: &Value) -> Result<&[AtomicU8]> {
    array.expect::<Primitives<i8>>(&class::BYTES).map(Ref::items)
}

/// A `char[]` of `units`.
pub fn from_units(units: &[u16]) -> Value {
    Primitives::of(units.iter().copied()).into()
}

/// The contents of a `char[]`.
pub fn to_units(array: &Value) -> Result<Vec<u16>> {
    Ok(array.expect::<Primitives<u16>>(&class::CHARS)?.values().collect())
}

/// The cells of a `char[]`.
#[inline]
pub fn units(array: &Value) -> Result<&[AtomicU16]> {
    array.expect::<Primitives<u16>>(&class::CHARS).map(Ref::items)
}

/// Copies `count` elements between arrays of one sort, which may be the same. The ranges must be in bounds.
pub fn copy(source: &Value, from: usize, target: &Value, to: usize, count: usize) -> Result<()> {
    let copied = by_type!(source, |source| target
        .downcast()
        .map(|target| Array::copy_from(target, to, source, from, count)));
    copied.flatten().unwrap_or_else(|| Err(throw!(ARRAY_STORE_EXCEPTION, "arraycopy: type mismatch")))
}

/// A new array of `length` elements that starts with those of `array` from `start` on.
pub fn copy_of(array: &Value, start: usize, length: i64) -> Result<Value> {
    let source = array.expect_array("aclone")?;
    let target = new(source.component(), length)?;
    copy(array, start, &target, 0, source.length().saturating_sub(start).min(length as usize))?;
    Ok(target)
}

impl Objects {
    /// `value`, if it may be an element.
    #[inline(always)]
    fn admit(&self, value: Value) -> Result<Value> {
        if self.holds_any || value.is_nil() || value.is_instance(self.component) {
            Ok(value)
        } else {
            Err(throw!(ARRAY_STORE_EXCEPTION, "{}", value.class_name()))
        }
    }
}

impl Array for Ref<Objects> {
    fn component(&self) -> &'static Class {
        self.component
    }

    #[inline]
    fn length(&self) -> usize {
        self.items().len()
    }

    #[inline]
    fn load(&self, index: usize) -> Option<Value> {
        self.items().get(index).map(Guarded::get)
    }

    #[inline]
    fn store(&self, index: usize, value: Value) -> Result<Value> {
        let cell = self.items().get(index).ok_or_else(|| index_error(index, self.length()))?;
        self.admit(value.clone()).map(|admitted| cell.set(admitted))?;
        Ok(value)
    }

    fn copy_from(&self, to: usize, source: &Self, from: usize, count: usize) -> Result<()> {
        copy_cells((self.items(), to), (source.items(), from), count, |target, source| {
            self.admit(source.get()).map(|admitted| target.set(admitted))
        })
    }
}

/// The methods that make any array a seqable, indexed value.
macro_rules! array_methods {
    () => {
        fn seq(this: Ref<Self>) -> Result<Value> {
            Ok($crate::array::ElementCursor::start(this.length(), this.into()))
        }

        fn count(this: &Ref<Self>) -> Result<usize> {
            Ok(this.length())
        }

        fn nth(this: &Ref<Self>, index: i64) -> Result<Option<Value>> {
            Ok(this.load(index as usize))
        }

        fn get(this: &Ref<Self>, key: &Value) -> Result<Option<Value>> {
            if number::is_number(key) {
                Self::nth(this, number::unchecked_int(key)?.into())
            } else {
                Ok(None)
            }
        }
    };
}

use array_methods;

impl Object for Objects {
    array_methods!();

    fn class(this: &Ref<Self>) -> &'static Class {
        this.class
    }
}

/// A position in an array. It sees later changes to the elements.
#[derive(Clone, Trace)]
struct ElementCursor {
    array: Value,
    index: usize,
    length: usize,
}

type ElementSeq = Walk<ElementCursor>;
heap_type!(ElementSeq);

impl ElementCursor {
    fn start(length: usize, array: Value) -> Value {
        if length == 0 { Value::NIL } else { ElementCursor { array, index: 0, length }.into_seq() }
    }
}

impl Cursor for ElementCursor {
    const CLASS: Option<&'static Class> = Some(&classes::ARRAY_SEQ);

    fn current(&self) -> Result<Value> {
        get(&self.array, self.index as i64)
    }

    fn advance(&mut self) -> Result<bool> {
        self.index += 1;
        Ok(self.index < self.length)
    }

    fn remaining(&self) -> Option<usize> {
        Some(self.length - self.index)
    }
}
