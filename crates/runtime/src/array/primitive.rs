//! Arrays of the eight primitive types.

use std::marker::PhantomData;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64};

use super::{Array, array_methods, class, copy_cells, index_error};
use crate::heap::HeapType;
use crate::value::View;
use crate::{Class, Object, Ref, Result, Thrown, Trace, Unique, Value, classes, number, throw};

/// An array of `E`. The elements are all there is to it, so each sort has the same layout.
#[derive(Trace)]
pub struct Primitives<E>(PhantomData<fn() -> E>);

/// A primitive type.
pub trait Element: Ranked + Default + 'static {
    /// The atomic that holds one.
    type Cell: Trace + Default;
    /// Its class, and that of its arrays.
    const CLASSES: [&'static Class; 2];
    /// Reads a cell.
    fn read(cell: &Self::Cell) -> Self;
    /// Writes a cell.
    fn write(self, cell: &Self::Cell);
    /// The boxed value.
    fn boxed(self) -> Value;
    /// What `aset` makes of a value, which must fit.
    fn exact(value: &Value) -> Result<Self>;
    /// What a Java cast makes of a value.
    fn narrowed(value: &Value) -> Result<Self>;
}

/// A primitive type with the total order of Java's `compareTo`.
pub trait Ranked: Copy {
    /// Its place in that order, in which -0.0 comes before 0.0, and every NaN is last.
    fn rank(self) -> i64;
}

macro_rules! ranked_by_value {
    ($($type:ty),*) => {
        $(impl Ranked for $type {
            #[inline(always)]
            fn rank(self) -> i64 {
                self.into()
            }
        })*
    };
}

ranked_by_value!(i64, i32, i16, i8, u16, bool);

impl Ranked for f64 {
    #[inline(always)]
    fn rank(self) -> i64 {
        let magnitude = self.abs().to_bits().cast_signed();
        match self {
            _ if self.is_nan() => i64::MAX,
            _ if self.is_sign_negative() => !magnitude,
            _ => magnitude,
        }
    }
}

impl Ranked for f32 {
    #[inline(always)]
    fn rank(self) -> i64 {
        f64::from(self).rank()
    }
}

macro_rules! elements {
    ($($type:ty: $class:ident $array:ident in $cell:ty, $from_bits:expr, $to_bits:expr, $boxed:expr, $exact:expr, $narrowed:expr;)*) => {
        $(impl Element for $type {
            type Cell = $cell;
            const CLASSES: [&'static Class; 2] = [&class::$class, &class::$array];

            #[inline(always)]
            fn read(cell: &$cell) -> $type {
                $from_bits(cell.load(Relaxed))
            }

            #[inline(always)]
            fn write(self, cell: &$cell) {
                cell.store($to_bits(self), Relaxed);
            }

            #[inline(always)]
            fn boxed(self) -> Value {
                $boxed(self)
            }

            #[inline(always)]
            fn exact(value: &Value) -> Result<$type> {
                $exact(value)
            }

            fn narrowed(value: &Value) -> Result<$type> {
                $narrowed(value)
            }
        })*

        /// An array of zeros, if `component` is primitive.
        pub(super) fn zeroed(component: &Class, length: usize) -> Option<Result<Value>> {
            $(if component == &class::$class {
                // Cells that are made whole are filled in together, where stores to them would go one by one.
                let zeros = (0..length).map(|_| <$cell>::default());
                let array = |_| Unique::with_items(Primitives::<$type>(PhantomData), zeros).into();
                return Some(crate::heap::check_room::<$type>(length).map(array));
            })*
            None
        }
    };
}

elements! {
    i64: LONG LONGS in AtomicU64, u64::cast_signed, i64::cast_unsigned, Value::from,
        |v| number::to_long(integer(v)?), |v| number::unchecked_long(any_number(v)?);
    i32: INT INTS in AtomicU32, u32::cast_signed, i32::cast_unsigned, Value::int,
        |v| number::to_int(integer(v)?), |v| number::unchecked_int(any_number(v)?);
    i16: SHORT SHORTS in AtomicU16, u16::cast_signed, i16::cast_unsigned, Value::short,
        |v| number::to_short(integer(v)?), |v| i32::narrowed(v).map(|n| n as i16);
    i8: BYTE BYTES in AtomicU8, u8::cast_signed, i8::cast_unsigned, Value::byte,
        |v| number::to_byte(integer(v)?), |v| i32::narrowed(v).map(|n| n as i8);
    f64: DOUBLE DOUBLES in AtomicU64, f64::from_bits, f64::to_bits, Value::from,
        |v: &Value| v.as_flonum().map_or_else(|| real(v), Ok), number::to_double;
    f32: FLOAT FLOATS in AtomicU32, f32::from_bits, f32::to_bits, Value::float,
        |v| real(v).map(|x| x as f32), |v| number::to_double(v).map(|x| x as f32);
    u16: CHAR CHARS in AtomicU16, u16::from, u16::from, Value::char,
        |v: &Value| v.as_char().ok_or_else(mismatch), |v: &Value| v.as_char().ok_or_else(|| v.cast_error(&classes::CHARACTER));
    bool: BOOLEAN BOOLEANS in AtomicU8, |bits| bits != 0, u8::from, Value::from,
        |v| as_bool(v).ok_or_else(mismatch), |v: &Value| as_bool(v).ok_or_else(|| v.cast_error(&classes::BOOLEAN));
}

#[cold]
fn mismatch() -> Thrown {
    throw!(ILLEGAL_ARGUMENT_EXCEPTION, "argument type mismatch")
}

#[inline(always)]
fn integer(value: &Value) -> Result<&Value> {
    if value.as_fixnum().is_some() || number::is_integer(value) { Ok(value) } else { Err(mismatch()) }
}

fn real(value: &Value) -> Result<f64> {
    if number::is_number(value) { number::to_double(value) } else { Err(mismatch()) }
}

fn any_number(value: &Value) -> Result<&Value> {
    if number::is_number(value) { Ok(value) } else { Err(value.cast_error(&classes::NUMBER)) }
}

#[inline(always)]
fn as_bool(value: &Value) -> Option<bool> {
    if let View::Bool(flag) = value.view() { Some(flag) } else { None }
}

impl<E: Element> Primitives<E>
where
    Self: HeapType<Item = E::Cell>,
{
    /// The array of `values`.
    pub fn of(values: impl ExactSizeIterator<Item = E>) -> Ref<Self> {
        let cells = values.map(|value| {
            let cell = E::Cell::default();
            value.write(&cell);
            cell
        });
        Unique::with_items(Primitives(PhantomData), cells).into_ref()
    }
}

impl<E: Element> Ref<Primitives<E>>
where
    Primitives<E>: HeapType<Item = E::Cell>,
{
    /// The elements, unboxed.
    pub fn values(&self) -> impl Iterator<Item = E> {
        self.items().iter().map(E::read)
    }

    #[inline(always)]
    fn put(&self, index: usize, element: E) -> Result<Value> {
        element.write(self.items().get(index).ok_or_else(|| index_error(index, self.length()))?);
        Ok(element.boxed())
    }
}

impl<E: Element> Array for Ref<Primitives<E>>
where
    Primitives<E>: HeapType<Item = E::Cell>,
{
    fn component(&self) -> &'static Class {
        E::CLASSES[0]
    }

    #[inline(always)]
    fn length(&self) -> usize {
        self.items().len()
    }

    #[inline(always)]
    fn load(&self, index: usize) -> Option<Value> {
        self.items().get(index).map(|cell| E::read(cell).boxed())
    }

    #[inline(always)]
    fn store(&self, index: usize, value: Value) -> Result<Value> {
        self.put(index, E::exact(&value)?)
    }

    fn store_narrowed(&self, index: usize, value: Value) -> Result<Value> {
        self.put(index, E::narrowed(&value)?)
    }

    fn copy_from(&self, to: usize, source: &Self, from: usize, count: usize) -> Result<()> {
        copy_cells((self.items(), to), (source.items(), from), count, |target, source| {
            E::read(source).write(target);
            Ok(())
        })
    }

    fn sort_primitives(&self, places: Range<usize>) -> bool {
        let cells = &self.items()[places];
        let mut elements: Vec<E> = cells.iter().map(E::read).collect();
        elements.sort_unstable_by_key(|element| element.rank());
        elements.into_iter().zip(cells).for_each(|(element, cell)| element.write(cell));
        true
    }

    fn equals_primitives(&self, other: &Value) -> Option<bool> {
        let other = other.downcast::<Primitives<E>>().filter(|other| other.length() == self.length());
        Some(other.is_some_and(|other| self.values().zip(other.values()).all(|(a, b)| a.rank() == b.rank())))
    }

    fn fill(&self, value: &Value) -> Result<()> {
        E::narrowed(value).map(|element| self.items().iter().for_each(|cell| element.write(cell)))
    }
}

impl<E: Element> Object for Primitives<E>
where
    Self: HeapType<Item = E::Cell>,
{
    array_methods!();

    fn class(_: &Ref<Self>) -> &'static Class {
        E::CLASSES[1]
    }
}
