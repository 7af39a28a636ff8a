//! The buffers of `java.nio`: a window on an array, with a position, a limit and a mark. A buffer of wider
//! elements may lie over an array of bytes.

use std::fmt::Write;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

use clj_runtime::array::{self, class};
use clj_runtime::{
    Class, Guarded, Object, Ref, Result, Text, Thrown, Trace, Value, error, heap_type, number, throw,
};

clj_runtime::classes! {
    BUFFER = "java.nio.Buffer";
    BYTE_BUFFER = "java.nio.ByteBuffer";
    CHAR_BUFFER = "java.nio.CharBuffer";
    SHORT_BUFFER = "java.nio.ShortBuffer";
    INT_BUFFER = "java.nio.IntBuffer";
    LONG_BUFFER = "java.nio.LongBuffer";
    FLOAT_BUFFER = "java.nio.FloatBuffer";
    DOUBLE_BUFFER = "java.nio.DoubleBuffer";
    HEAP_BYTE = "java.nio.HeapByteBuffer": BYTE_BUFFER;
    HEAP_CHAR = "java.nio.HeapCharBuffer": CHAR_BUFFER;
    HEAP_SHORT = "java.nio.HeapShortBuffer": SHORT_BUFFER;
    HEAP_INT = "java.nio.HeapIntBuffer": INT_BUFFER;
    HEAP_LONG = "java.nio.HeapLongBuffer": LONG_BUFFER;
    HEAP_FLOAT = "java.nio.HeapFloatBuffer": FLOAT_BUFFER;
    HEAP_DOUBLE = "java.nio.HeapDoubleBuffer": DOUBLE_BUFFER;
    BYTES_AS_CHAR = "java.nio.ByteBufferAsCharBufferB": CHAR_BUFFER;
    BYTES_AS_SHORT = "java.nio.ByteBufferAsShortBufferB": SHORT_BUFFER;
    BYTES_AS_INT = "java.nio.ByteBufferAsIntBufferB": INT_BUFFER;
    BYTES_AS_LONG = "java.nio.ByteBufferAsLongBufferB": LONG_BUFFER;
    BYTES_AS_FLOAT = "java.nio.ByteBufferAsFloatBufferB": FLOAT_BUFFER;
    BYTES_AS_DOUBLE = "java.nio.ByteBufferAsDoubleBufferB": DOUBLE_BUFFER;
    BUFFER_OVERFLOW_EXCEPTION = "java.nio.BufferOverflowException";
    BUFFER_UNDERFLOW_EXCEPTION = "java.nio.BufferUnderflowException";
    READ_ONLY_BUFFER_EXCEPTION = "java.nio.ReadOnlyBufferException";
    INVALID_MARK_EXCEPTION = "java.nio.InvalidMarkException";
}

/// A primitive type, and how it lies in bytes.
pub(super) struct Element {
    pub(super) buffer: &'static Class,
    /// The class of a buffer over an array of them, and of one over bytes.
    classes: [&'static Class; 2],
    pub(super) primitive: &'static Class,
    pub(super) width: usize,
    from_bits: fn(u64) -> Value,
    to_bits: fn(&Value) -> Result<u64>,
}

macro_rules! elements {
    ($($name:ident, $buffer:ident, $heap:ident, $view:ident, $width:literal, $from_bits:expr, $to_bits:expr;)*) => {
        $(pub(super) static $name: Element = Element {
            buffer: &$buffer, classes: [&$heap, &$view], primitive: &class::$name, width: $width, from_bits: $from_bits, to_bits: $to_bits,
        };)*

        static ELEMENTS: &[&Element] = &[$(&$name),*];
    };
}

elements! {
    BYTE, BYTE_BUFFER, HEAP_BYTE, HEAP_BYTE, 1, |bits| Value::byte(bits as i8), |n| Ok(number::to_byte(n)? as u64);
    CHAR, CHAR_BUFFER, HEAP_CHAR, BYTES_AS_CHAR, 2, |bits| Value::char(bits as u16), |c| Ok(number::to_char(c)?.into());
    SHORT, SHORT_BUFFER, HEAP_SHORT, BYTES_AS_SHORT, 2, |bits| Value::short(bits as i16), |n| Ok(number::to_short(n)? as u64);
    INT, INT_BUFFER, HEAP_INT, BYTES_AS_INT, 4, |bits| Value::int(bits as i32), |n| Ok(number::to_int(n)? as u64);
    LONG, LONG_BUFFER, HEAP_LONG, BYTES_AS_LONG, 8, |bits| Value::from(bits as i64), |n| Ok(number::to_long(n)? as u64);
    FLOAT, FLOAT_BUFFER, HEAP_FLOAT, BYTES_AS_FLOAT, 4, |bits| Value::float(f32::from_bits(bits as u32)),
        |x| Ok((number::to_double(x)? as f32).to_bits().into());
    DOUBLE, DOUBLE_BUFFER, HEAP_DOUBLE, BYTES_AS_DOUBLE, 8, |bits| Value::from(f64::from_bits(bits)), |x| Ok(number::to_double(x)?.to_bits());
}

impl Element {
    /// The element of the buffers of `class`.
    pub(super) fn of(class: &Class) -> &'static Element {
        ELEMENTS.iter().find(|element| element.buffer == class).unwrap_or(&&BYTE)
    }
}

#[derive(Clone, Copy, Trace)]
#[trace(plain)]
pub(super) struct Cursor {
    pub(super) mark: Option<usize>,
    pub(super) position: usize,
    pub(super) limit: usize,
    pub(super) is_little_endian: bool,
}

/// Which part of its array a buffer shows, and how.
#[derive(Clone, Copy, Trace)]
#[trace(plain)]
pub(super) struct Shape {
    pub(super) element: &'static Element,
    /// The index in the array at which it starts.
    pub(super) offset: usize,
    pub(super) capacity: usize,
    pub(super) is_over_bytes: bool,
    pub(super) is_read_only: bool,
    pub(super) is_direct: bool,
}

impl Shape {
    /// The index in the array at which an element starts.
    pub(super) fn place_of(&self, index: usize) -> usize {
        self.offset + index * if self.is_over_bytes { self.element.width } else { 1 }
    }

    /// Whether the array's elements are the buffer's.
    pub(super) fn is_flat(&self) -> bool {
        !self.is_over_bytes || self.element.width == 1
    }
}

#[derive(Trace)]
pub(super) struct Buffer {
    pub(super) array: Value,
    pub(super) shape: Shape,
    pub(super) cursor: Guarded<Cursor>,
}

heap_type!(Buffer);

pub(super) fn buffer(value: &Value) -> Result<&Ref<Buffer>> {
    value.expect(&BUFFER)
}

pub(super) fn bare(class: &'static Class) -> Thrown {
    error::throw_new(class, Value::NIL)
}

impl Buffer {
    /// One whose position is at its start, and whose limit is at its end.
    pub(super) fn new(array: Value, shape: Shape, is_little_endian: bool) -> Ref<Buffer> {
        let cursor =
            Guarded::new(Cursor { mark: None, position: 0, limit: shape.capacity, is_little_endian });
        Ref::new(Buffer { array, shape, cursor })
    }

    /// One over all of `array`, with its shape changed by `adjust`.
    pub(super) fn over(
        element: &'static Element,
        array: Value,
        adjust: fn(Shape) -> Shape,
    ) -> Result<Ref<Buffer>> {
        let array = array.checked_instance(class::of(element.primitive))?;
        let capacity = array::length(&array)?;
        let is_over_bytes = element.width == 1;
        let shape =
            Shape { element, offset: 0, capacity, is_over_bytes, is_read_only: false, is_direct: false };
        Ok(Buffer::new(array, adjust(shape), !is_over_bytes && cfg!(target_endian = "little")))
    }

    /// Another on the same array. A buffer of bytes starts out big-endian, whatever it was made from.
    pub(super) fn sibling(&self, shape: Shape) -> Ref<Buffer> {
        Buffer::new(self.array.clone(), shape, shape.element.width > 1 && self.cursor.get().is_little_endian)
    }

    pub(super) fn remaining(&self) -> usize {
        self.cursor.read(|cursor| cursor.limit - cursor.position)
    }

    pub(super) fn check_writable(&self) -> Result<()> {
        if self.shape.is_read_only { Err(bare(&READ_ONLY_BUFFER_EXCEPTION)) } else { Ok(()) }
    }

    /// Where `count` elements start: at `index`, or else at the position, which moves past them.
    fn claim(&self, index: Option<i32>, count: usize, shortage: &'static Class) -> Result<usize> {
        let start = self.cursor.update(|cursor| {
            let start = index.map_or(Some(cursor.position), |index| index.try_into().ok());
            let start = start.filter(|start| start + count <= cursor.limit)?;
            cursor.position += if index.is_none() { count } else { 0 };
            Some(start)
        });
        start.ok_or_else(
            || if index.is_some() { throw!(INDEX_OUT_OF_BOUNDS_EXCEPTION) } else { bare(shortage) },
        )
    }

    pub(super) fn claim_to_read(&self, index: Option<i32>, count: usize) -> Result<usize> {
        self.claim(index, count, &BUFFER_UNDERFLOW_EXCEPTION)
    }

    pub(super) fn claim_to_write(&self, index: Option<i32>, count: usize) -> Result<usize> {
        self.check_writable().and_then(|()| self.claim(index, count, &BUFFER_OVERFLOW_EXCEPTION))
    }

    /// The bytes of an `element` at `index`, each with the place of its lowest bit in the element.
    #[inline]
    fn bytes_of(&self, element: &Element, index: usize) -> Result<impl Iterator<Item = (&AtomicU8, usize)>> {
        let (start, width) = (self.shape.place_of(index), element.width);
        let all = array::bytes(&self.array)?;
        let bytes = all.get(start..start + width).ok_or_else(|| array::index_error(start, all.len()))?;
        let is_little_endian = self.cursor.read(|cursor| cursor.is_little_endian);
        Ok(bytes
            .iter()
            .zip((0..width).map(move |byte| 8 * if is_little_endian { byte } else { width - 1 - byte })))
    }

    pub(super) fn load(&self, element: &Element, index: usize) -> Result<Value> {
        if !self.shape.is_over_bytes {
            return array::get(&self.array, self.shape.place_of(index) as i64);
        }
        let bits = self.bytes_of(element, index)?.map(|(byte, shift)| u64::from(byte.load(Relaxed)) << shift);
        Ok((element.from_bits)(bits.sum()))
    }

    pub(super) fn store(&self, element: &Element, index: usize, value: &Value) -> Result<()> {
        let bits = (element.to_bits)(value)?;
        if !self.shape.is_over_bytes {
            return array::set(&self.array, self.shape.place_of(index) as i64, (element.from_bits)(bits))
                .map(drop);
        }
        self.bytes_of(element, index)?.for_each(|(byte, shift)| byte.store((bits >> shift) as u8, Relaxed));
        Ok(())
    }

    /// A new array of `count` elements from `start`.
    pub(super) fn copy_out(&self, start: usize, count: usize) -> Result<Value> {
        let Shape { element, .. } = self.shape;
        if self.shape.is_flat() {
            return array::copy_of(&self.array, self.shape.place_of(start), count as i64);
        }
        let elements = (start..start + count).map(|index| self.load(element, index));
        array::from_items(element.primitive, elements.collect::<Result<Vec<_>>>()?.into_iter())
    }

    /// Stores all of `source` from `start` on.
    pub(super) fn copy_in(&self, start: usize, source: &Value) -> Result<()> {
        let elements = source.expect_array("put")?;
        if self.shape.is_flat() {
            return array::copy(source, 0, &self.array, self.shape.place_of(start), elements.length());
        }
        (start..)
            .zip(elements.elements())
            .try_for_each(|(index, value)| self.store(self.shape.element, index, &value))
    }

    /// Itself, if it is a `CharSequence`, on which Clojure supports `operation`.
    fn as_text(&self, operation: &str) -> Result<&Buffer> {
        let class = self.shape.element.buffer;
        (class == &CHAR_BUFFER).then_some(self).ok_or_else(|| {
            throw!(
                UNSUPPORTED_OPERATION_EXCEPTION,
                "{operation} not supported on this type: {}",
                class.simple_name()
            )
        })
    }

    fn ahead(&self) -> Result<Value> {
        let Cursor { position, limit, .. } = self.cursor.get();
        self.copy_out(position, limit - position)
    }

    /// How far the remaining elements of both agree, and how they compare from there on.
    pub(super) fn difference(&self, other: &Value) -> Result<(usize, i32)> {
        let theirs = buffer(&other.clone().checked_instance(self.shape.element.buffer)?)?.ahead()?;
        let ours = self.ahead()?;
        let (ours, theirs) = (ours.expect_array("compareTo")?, theirs.expect_array("compareTo")?);
        for (index, (a, b)) in ours.elements().zip(theirs.elements()).enumerate() {
            let is_zero = |x: &Value| number::is_number(x) && number::to_double(x).is_ok_and(|x| x == 0.0);
            match super::arrays::compare_elements(&a, &b)? {
                order if order == 0 || is_zero(&a) && is_zero(&b) => {}
                order => return Ok((index, order)),
            }
        }
        Ok((ours.length().min(theirs.length()), ours.length() as i32 - theirs.length() as i32))
    }
}

/// A new array of the elements that a buffer has left. Its position stays.
pub(super) fn remaining_array(value: &Value) -> Result<Value> {
    buffer(value)?.ahead()
}

/// The bytes that a `ByteBuffer` has left. Its position moves past them.
pub(super) fn take_bytes(value: &Value) -> Result<Vec<u8>> {
    let bytes = array::to_bytes(&remaining_array(value)?)?;
    buffer(value)?.claim_to_read(None, bytes.len()).map(|_| bytes)
}

impl Object for Buffer {
    fn class(this: &Ref<Self>) -> &'static Class {
        this.shape.element.classes[usize::from(this.shape.is_over_bytes)]
    }

    fn equals(this: &Ref<Self>, other: &Value) -> Result<bool> {
        Ok(other.is_instance(this.shape.element.buffer) && this.difference(other)?.1 == 0)
    }

    fn hash_code(this: &Ref<Self>) -> Result<i32> {
        let as_int = |element: Value| {
            element.as_char().map_or_else(|| number::unchecked_int(&element), |c| Ok(c.into()))
        };
        clj_runtime::equality::hash_code_ordered(
            this.ahead()?.expect_array("hashCode")?.elements().rev().map(as_int),
        )
    }

    fn count(this: &Ref<Self>) -> Result<usize> {
        this.as_text("count").map(|this| this.remaining())
    }

    fn nth(this: &Ref<Self>, index: i64) -> Result<Option<Value>> {
        let Cursor { position, limit, .. } = this.as_text("nth")?.cursor.get();
        ((index as usize) < limit - position).then(|| this.load(&CHAR, position + index as usize)).transpose()
    }

    fn seq(this: Ref<Self>) -> Result<Value> {
        this.as_text("seq")?.ahead()?.seq()
    }

    fn compare_to(this: &Ref<Self>, other: &Value) -> Result<i32> {
        Ok(this.difference(other)?.1)
    }

    fn write_string(this: &Ref<Self>, out: &mut Text) -> Result<()> {
        let Shape { element, capacity, is_read_only, is_direct, .. } = this.shape;
        if element.buffer == &CHAR_BUFFER {
            return array::to_units(&this.ahead()?).map(|units| out.extend(units));
        }
        let Cursor { position, limit, is_little_endian, .. } = this.cursor.get();
        let (kind, order) = match (this.shape.is_flat(), is_direct) {
            (true, false) => ("Heap", ""),
            (true, true) => ("Direct", ""),
            (false, _) => ("ByteBufferAs", if is_little_endian { "L" } else { "B" }),
        };
        let name = element.buffer.simple_name();
        let access = if is_read_only { "R" } else { "" };
        _ = write!(out, "java.nio.{kind}{name}{access}{order}[pos={position} lim={limit} cap={capacity}]");
        Ok(())
    }
}
