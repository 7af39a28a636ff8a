//! The value word: any Clojure value in 64 bits.
//!
//! | Low bits | Meaning |
//! | --- | --- |
//! | `1` | a 63-bit integer (a fixnum), shifted left once |
//! | `10` | a double (a flonum), with two exponent bits rotated into the tag |
//! | `100` | another immediate: the low byte says which, the high half is its payload |
//! | `000` | a pointer to a heap object |
//!
//! Zero is no value, so `Result<Value>` is one word too, and zero is how a call reports a throw.
//! Longs and doubles that do not fit are boxed, and only this module can tell.

#![allow(unsafe_code)]

use std::fmt;
use std::marker::PhantomData;
use std::num::NonZeroU64;

use crate::heap::{Header, HeapType, Ref};
use crate::{Class, Object, Result, Text, Trace, classes, number};

/// The encoding of the value word, which generated code shares.
pub mod word {
    /// What a call returns when it has thrown.
    pub const THROWN: u64 = 0;
    /// `nil`.
    pub const NIL: u64 = 0x04;
    /// `false`. It differs from `nil` in [`FALSY_BIT`] alone, so truth is one test.
    pub const FALSE: u64 = 0x0c;
    /// `true`.
    pub const TRUE: u64 = 0x14;
    /// The bit that tells `false` from `nil`.
    pub const FALSY_BIT: u64 = NIL ^ FALSE;
    /// The low byte of a `Character`.
    pub const CHAR: u64 = 0x1c;
    /// The low byte of an `Integer`.
    pub const INT: u64 = 0x24;
    /// The low byte of a `Short`.
    pub const SHORT: u64 = 0x2c;
    /// The low byte of a `Byte`.
    pub const BYTE: u64 = 0x34;
    /// The low byte of a `Float`.
    pub const FLOAT: u64 = 0x3c;
    /// The bits that are all clear in a pointer.
    pub const POINTER_MASK: u64 = 0b111;
    /// The bits that hold [`FLONUM_TAG`].
    pub const FLONUM_MASK: u64 = 0b11;
    /// The tag of an immediate double.
    pub const FLONUM_TAG: u64 = 0b10;
    /// Added to a double's bits so that exponent bits 61 and 60 read [`FLONUM_TAG`] for zero,
    /// the infinities, NaN and all magnitudes from 2^-127 to 2^129.
    pub const FLONUM_BIAS: u64 = (1 << 59) + (FLONUM_TAG << 60);
    /// The left rotation that brings those two bits to the bottom.
    pub const FLONUM_ROTATION: u32 = 4;
}

/// An owned reference to any Clojure value. It stays on its thread; see [`crate::heap::Shared`].
#[repr(transparent)]
pub struct Value(NonZeroU64, PhantomData<*const Header>);

/// A value taken apart, for `match`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum View {
    /// `nil`.
    Nil,
    /// A `Boolean`.
    Bool(bool),
    /// A `Long`, immediate or boxed.
    Long(i64),
    /// A `Double`, immediate or boxed.
    Double(f64),
    /// A `Character`: one UTF-16 unit.
    Char(u16),
    /// An `Integer`.
    Int(i32),
    /// A `Short`.
    Short(i16),
    /// A `Byte`.
    Byte(i8),
    /// A `Float`.
    Float(f32),
    /// Any other object; use [`Value::downcast`].
    Object,
}

impl Value {
    /// `nil`.
    pub const NIL: Value = Value::immediate(word::NIL);
    /// `false`.
    pub const FALSE: Value = Value::immediate(word::FALSE);
    /// `true`.
    pub const TRUE: Value = Value::immediate(word::TRUE);

    #[inline(always)]
    const fn immediate(bits: u64) -> Value {
        // SAFETY: every caller sets one of the low tag bits.
        Value(unsafe { NonZeroU64::new_unchecked(bits) }, PhantomData)
    }

    #[inline(always)]
    const fn with_payload(tag: u64, payload: u32) -> Value {
        Value::immediate((payload as u64) << 32 | tag)
    }

    /// The value that a word stands for, if it needs no heap.
    pub fn from_immediate_bits(bits: u64) -> Option<Value> {
        (bits & word::POINTER_MASK != 0).then(|| Value::immediate(bits))
    }

    /// Takes over one reference to a heap object.
    ///
    /// # Safety
    /// `header` must start a live object, and the caller must own the reference it gives up.
    #[inline(always)]
    pub(crate) unsafe fn from_header(header: *const Header) -> Value {
        // SAFETY: a live object is not at address zero.
        Value(unsafe { NonZeroU64::new_unchecked(header.expose_provenance() as u64) }, PhantomData)
    }

    /// The word itself. Equal words are the identical value.
    #[inline(always)]
    pub fn bits(&self) -> u64 {
        self.0.get()
    }

    /// Whether this is a counted object rather than an immediate.
    #[inline(always)]
    pub fn is_heap(&self) -> bool {
        self.bits() & word::POINTER_MASK == 0
    }

    #[inline(always)]
    pub(crate) fn address(&self) -> *mut Header {
        std::ptr::with_exposed_provenance_mut(self.bits() as usize)
    }

    #[inline(always)]
    pub(crate) fn header(&self) -> Option<&Header> {
        // SAFETY: a pointer word holds a reference, which keeps its object alive.
        self.is_heap().then(|| unsafe { &*self.address() })
    }

    /// Whether this is the only reference to an object that was never shared.
    #[inline(always)]
    pub fn is_unique(&self) -> bool {
        self.header().is_some_and(|header| header.count() == 1)
    }

    /// Whether both are the same object or immediate.
    #[inline(always)]
    pub fn is(&self, other: &Value) -> bool {
        self.0 == other.0
    }

    /// Whether this is `nil`.
    #[inline(always)]
    pub fn is_nil(&self) -> bool {
        self.bits() == word::NIL
    }

    /// Whether this is neither `nil` nor `false`.
    #[inline(always)]
    pub fn is_truthy(&self) -> bool {
        self.bits() | word::FALSY_BIT != word::FALSE
    }

    /// `None` for `nil`.
    #[inline(always)]
    pub fn non_nil(self) -> Option<Value> {
        (!self.is_nil()).then_some(self)
    }

    /// Moves the value out and leaves `nil`.
    #[inline(always)]
    pub fn take(&mut self) -> Value {
        std::mem::replace(self, Value::NIL)
    }

    /// A `Character`.
    #[inline]
    pub const fn char(unit: u16) -> Value {
        Value::with_payload(word::CHAR, unit as u32)
    }

    /// An `Integer`.
    #[inline]
    pub const fn int(n: i32) -> Value {
        Value::with_payload(word::INT, n as u32)
    }

    /// A `Short`.
    #[inline]
    pub const fn short(n: i16) -> Value {
        Value::with_payload(word::SHORT, n as u32)
    }

    /// A `Byte`.
    #[inline]
    pub const fn byte(n: i8) -> Value {
        Value::with_payload(word::BYTE, n as u32)
    }

    /// A `Float`.
    #[inline]
    pub const fn float(x: f32) -> Value {
        Value::with_payload(word::FLOAT, x.to_bits())
    }

    /// The integer, if this is an immediate `Long`: the quick test for fast paths.
    #[inline(always)]
    pub fn as_fixnum(&self) -> Option<i64> {
        (self.bits() & 1 == 1).then_some(self.bits() as i64 >> 1)
    }

    /// The same, or the value of an `Integer`.
    #[inline(always)]
    pub fn as_small_integer(&self) -> Option<i64> {
        self.as_fixnum().or_else(|| (self.bits() & 0xff == word::INT).then_some(self.bits() as i64 >> 32))
    }

    /// The double, if this is an immediate `Double`: the quick test for fast paths.
    #[inline(always)]
    pub fn as_flonum(&self) -> Option<f64> {
        let bits = self.bits().rotate_right(word::FLONUM_ROTATION).wrapping_sub(word::FLONUM_BIAS);
        (self.bits() & word::FLONUM_MASK == word::FLONUM_TAG).then_some(f64::from_bits(bits))
    }

    /// The integer, if this is a `Long`.
    #[inline]
    pub fn as_long(&self) -> Option<i64> {
        self.as_fixnum().or_else(|| self.downcast::<BoxedLong>().map(|boxed| boxed.0))
    }

    /// The double, if this is a `Double`.
    #[inline]
    pub fn as_double(&self) -> Option<f64> {
        self.as_flonum().or_else(|| self.downcast::<BoxedDouble>().map(|boxed| boxed.0))
    }

    /// The UTF-16 unit, if this is a `Character`.
    #[inline]
    pub fn as_char(&self) -> Option<u16> {
        (self.bits() & 0xff == word::CHAR).then_some((self.bits() >> 32) as u16)
    }

    /// Takes the value apart.
    #[inline]
    pub fn view(&self) -> View {
        if let Some(n) = self.as_long() {
            return View::Long(n);
        }
        if let Some(x) = self.as_double() {
            return View::Double(x);
        }
        let payload = (self.bits() >> 32) as u32;
        match self.bits() & 0xff {
            word::NIL => View::Nil,
            word::FALSE => View::Bool(false),
            word::TRUE => View::Bool(true),
            word::CHAR => View::Char(payload as u16),
            word::INT => View::Int(payload as i32),
            word::SHORT => View::Short(payload as i16),
            word::BYTE => View::Byte(payload as i8),
            word::FLOAT => View::Float(f32::from_bits(payload)),
            _ => View::Object,
        }
    }

    /// Whether this is an object of the Rust type `T`.
    #[inline(always)]
    pub fn is_a<T: HeapType>(&self) -> bool {
        self.header().is_some_and(|header| header.kind() == T::kind_if_used())
    }

    /// Borrows this as a `T`, if it is one.
    #[inline(always)]
    pub fn downcast<T: HeapType>(&self) -> Option<&Ref<T>> {
        // SAFETY: `Ref<T>` is a transparent wrapper of a value that is a `T`.
        self.is_a::<T>().then(|| unsafe { &*(self as *const Value).cast() })
    }

    /// Borrows this mutably as a `T`, if it is one.
    #[inline(always)]
    pub fn downcast_mut<T: HeapType>(&mut self) -> Option<&mut Ref<T>> {
        // SAFETY: as for `downcast`; any `Ref<T>` written back is a valid value.
        self.is_a::<T>().then(|| unsafe { &mut *(self as *mut Value).cast() })
    }

    /// Turns this into a `T`, or gives it back.
    #[inline(always)]
    pub fn try_cast<T: HeapType>(self) -> std::result::Result<Ref<T>, Value> {
        // SAFETY: the kind was just checked.
        if self.is_a::<T>() { Ok(unsafe { Ref::from_value(self) }) } else { Err(self) }
    }

    /// Borrows this as a `T`, or throws as a cast to `class` would.
    #[inline]
    pub fn expect<T: HeapType>(&self, class: &Class) -> Result<&Ref<T>> {
        self.downcast().ok_or_else(|| self.cast_error(class))
    }
}

impl Clone for Value {
    #[inline(always)]
    fn clone(&self) -> Value {
        if let Some(header) = self.header() {
            header.retain();
        }
        Value(self.0, PhantomData)
    }
}

impl Drop for Value {
    #[inline(always)]
    fn drop(&mut self) {
        if self.is_heap() {
            // SAFETY: this value owns one reference and is never used again.
            unsafe { Header::release(self.address()) }
        }
    }
}

impl Default for Value {
    #[inline(always)]
    fn default() -> Value {
        Value::NIL
    }
}

impl From<bool> for Value {
    #[inline(always)]
    fn from(flag: bool) -> Value {
        if flag { Value::TRUE } else { Value::FALSE }
    }
}

impl From<i64> for Value {
    #[inline(always)]
    fn from(n: i64) -> Value {
        match n.checked_add(n) {
            Some(doubled) => Value::immediate(doubled as u64 | 1),
            None => box_long(n),
        }
    }
}

impl From<usize> for Value {
    #[inline(always)]
    fn from(n: usize) -> Value {
        Value::from(n as i64)
    }
}

impl From<f64> for Value {
    #[inline(always)]
    fn from(x: f64) -> Value {
        let bits = x.to_bits().wrapping_add(word::FLONUM_BIAS).rotate_left(word::FLONUM_ROTATION);
        if bits & word::FLONUM_MASK == word::FLONUM_TAG { Value::immediate(bits) } else { box_double(x) }
    }
}

impl From<()> for Value {
    #[inline(always)]
    fn from((): ()) -> Value {
        Value::NIL
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    #[inline(always)]
    fn from(option: Option<T>) -> Value {
        option.map_or(Value::NIL, Into::into)
    }
}

/// Shows what Java's `toString` gives, or the class if that throws.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = Text::new();
        match self.write_string(&mut text) {
            Ok(()) => f.write_str(text.as_str()),
            Err(thrown) => {
                thrown.take();
                f.write_str(self.class_name())
            }
        }
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A `Long` beyond 63 bits.
#[derive(Trace)]
#[repr(C)]
pub struct BoxedLong(i64);

/// A `Double` whose exponent does not fit a flonum.
#[derive(Trace)]
#[repr(C)]
pub struct BoxedDouble(f64);

#[inline(never)]
fn box_long(n: i64) -> Value {
    Ref::new(BoxedLong(n)).into()
}

#[cold]
fn box_double(x: f64) -> Value {
    Ref::new(BoxedDouble(x)).into()
}

macro_rules! boxed_number {
    ($type:ty, $class:ident) => {
        impl Object for $type {
            const CLASS: Option<&'static Class> = Some(&classes::$class);
            fn equiv(this: &Ref<Self>, other: &Value) -> Result<bool> {
                number::scalar_equiv(this.as_value(), other)
            }
            fn equals(this: &Ref<Self>, other: &Value) -> Result<bool> {
                number::scalar_equals(this.as_value(), other)
            }
            fn hasheq(this: &Ref<Self>) -> Result<i32> {
                Ok(number::scalar_hasheq(this.as_value()))
            }
            fn hash_code(this: &Ref<Self>) -> Result<i32> {
                Ok(number::scalar_hash_code(this.as_value()))
            }
            fn compare_to(this: &Ref<Self>, other: &Value) -> Result<i32> {
                number::scalar_compare(this.as_value(), other)
            }
            fn write_string(this: &Ref<Self>, out: &mut Text) -> Result<()> {
                number::write_scalar(this.as_value(), out);
                Ok(())
            }
        }
    };
}

boxed_number!(BoxedLong, LONG);
boxed_number!(BoxedDouble, DOUBLE);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_result_is_one_word() {
        assert_eq!(size_of::<Result<Value>>(), 8);
    }

    #[test]
    fn longs_survive_at_the_edges_of_the_tag() {
        for n in [0, -1, (1 << 62) - 1, 1 << 62, -(1 << 62), -(1 << 62) - 1, i64::MAX, i64::MIN] {
            let value = Value::from(n);
            assert_eq!(value.view(), View::Long(n));
            assert_eq!(value.is_heap(), !(-(1 << 62)..1 << 62).contains(&n));
        }
    }

    #[test]
    fn everyday_doubles_are_immediate_and_all_survive() {
        let everyday = [0.0, -0.0, 1.0, -2.5, 1e38, 1e-38, f64::INFINITY, f64::NAN];
        assert!(everyday.iter().all(|&x| !Value::from(x).is_heap()));
        for x in everyday.into_iter().chain([1e100, -1e-100, f64::MAX, f64::MIN_POSITIVE]) {
            assert_eq!(Value::from(x).as_double().map(f64::to_bits), Some(x.to_bits()));
        }
    }
}
