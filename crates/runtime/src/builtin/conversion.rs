//! The Rust types that a declaration may take and give. A `u16` is a Java `char`.

use std::mem::ManuallyDrop;

use crate::array::class::{BOOLEAN, BYTE, CHAR, DOUBLE, FLOAT, INT, LONG, SHORT};
use crate::classes::{BIG_DECIMAL, CLASS, KEYWORD, STRING, SYMBOL, VAR};
use crate::number::{self, Decimal};
use crate::{Class, Keyword, Object, Ref, Result, Str, Symbol, Text, Value, Var, error, seq};

/// A word that generated code passes to a builtin.
#[repr(transparent)]
pub struct Argument(ManuallyDrop<Value>);

/// An argument for the length of the call.
pub struct Held(ManuallyDrop<Value>);

/// It releases the argument at the end, if that was handed over.
pub struct Holder<const OWNED: bool>(pub Held);

impl Argument {
    #[doc(hidden)]
    #[inline(always)]
    pub fn hold<const OWNED: bool>(self) -> Holder<OWNED> {
        Holder(Held(self.0))
    }
}

impl Held {
    /// The argument.
    #[inline(always)]
    pub fn value(&self) -> &Value {
        &self.0
    }

    /// Only for a parameter that is declared owned.
    #[inline(always)]
    fn take(&mut self) -> Value {
        self.0.take()
    }
}

impl<const OWNED: bool> Drop for Holder<OWNED> {
    #[inline(always)]
    fn drop(&mut self) {
        if OWNED {
            self.0.take();
        }
    }
}

/// A Rust type that a parameter may have.
pub trait Parameter<'a>: Sized {
    /// Its Java type, unless that is `Object`.
    const CLASS: Option<&'static Class> = None;
    /// Whether a direct call hands its reference over.
    const OWNED: bool = false;
    /// Whether it takes the remaining arguments.
    const IS_REST: bool = false;
    /// Whether [`Parameter::extract`] never throws.
    const TAKES_ANYTHING: bool = false;
    /// Converts the argument, or throws.
    fn extract(argument: &'a mut Held) -> Result<Self>;
}

impl Parameter<'_> for Value {
    const OWNED: bool = true;
    const TAKES_ANYTHING: bool = true;

    #[inline(always)]
    fn extract(argument: &mut Held) -> Result<Value> {
        Ok(argument.take())
    }
}

impl<'a> Parameter<'a> for &'a Value {
    const TAKES_ANYTHING: bool = true;

    #[inline(always)]
    fn extract(argument: &'a mut Held) -> Result<&'a Value> {
        Ok(Held::value(argument))
    }
}

/// The remaining arguments: a seq, or `nil` if there are none. It may be lazy and long.
pub struct Rest(pub Value);

impl Parameter<'_> for Rest {
    const OWNED: bool = true;
    const IS_REST: bool = true;

    #[inline(always)]
    fn extract(argument: &mut Held) -> Result<Rest> {
        Ok(Rest(argument.take()))
    }
}

impl IntoIterator for Rest {
    type Item = Result<Value>;
    type IntoIter = seq::Iter;

    fn into_iter(self) -> seq::Iter {
        self.0.into_items()
    }
}

macro_rules! converted_parameters {
    ($life:lifetime; $($type:ty: $class:ident = |$value:ident| $convert:expr;)*) => {$(
        impl<$life> Parameter<$life> for $type {
            const CLASS: Option<&'static Class> = Some(&$class);

            #[inline(always)]
            fn extract(argument: &$life mut Held) -> Result<Self> {
                let $value = Held::value(argument);
                $convert
            }
        }
    )*};
}

converted_parameters! { 'a;
    bool: BOOLEAN = |value| Ok(value.is_truthy());
    i64: LONG = |value| number::to_long(value);
    i32: INT = |value| number::to_int(value);
    i16: SHORT = |value| number::to_short(value);
    i8: BYTE = |value| number::to_byte(value);
    f64: DOUBLE = |value| number::to_double(value);
    f32: FLOAT = |value| number::to_double(value).map(|x| x as f32);
    &'a str: STRING = |value| value.expect::<Str>(&STRING).map(Ref::as_str);
    &'a Ref<Str>: STRING = |value| value.expect(&STRING);
    &'a Ref<Symbol>: SYMBOL = |value| value.expect(&SYMBOL);
    &'a Ref<Keyword>: KEYWORD = |value| value.expect(&KEYWORD);
    &'a Ref<Var>: VAR = |value| value.expect(&VAR);
    &'static Class: CLASS = |value| value.as_class().ok_or_else(|| value.cast_error(&CLASS));
}

/// A Rust type that a result may have.
pub trait Outcome {
    /// Its Java type, if that is known. A primitive one promises that the value is of that type's box.
    const CLASS: Option<&'static Class> = None;
    /// Whether [`Outcome::into_result`] may throw.
    const MAY_BE_THROWN: bool = true;
    /// Converts it.
    fn into_result(self) -> Result<Value>;
}

impl<T: Outcome> Outcome for Result<T> {
    const CLASS: Option<&'static Class> = T::CLASS;

    #[inline(always)]
    fn into_result(self) -> Result<Value> {
        self?.into_result()
    }
}

macro_rules! outcomes {
    ($([$($generics:tt)*] $type:ty: $class:expr => $wrap:ident;)*) => {$(
        impl<$($generics)*> Outcome for $type {
            const CLASS: Option<&'static Class> = $class;
            const MAY_BE_THROWN: bool = false;

            #[inline(always)]
            fn into_result(self) -> Result<Value> {
                Ok(Value::$wrap(self))
            }
        }
    )*};
}

outcomes! {
    [] Value: None => from;
    [] (): None => from;
    [T: Into<Value>] Option<T>: None => from;
    [T: Object] Ref<T>: T::CLASS => from;
    [] String: Some(&STRING) => from;
    [] &str: Some(&STRING) => from;
    [] Text: Some(&STRING) => from;
    [] &'static Class: Some(&CLASS) => from;
    [] Decimal: Some(&BIG_DECIMAL) => from;
    [] bool: Some(&BOOLEAN) => from;
    [] u16: Some(&CHAR) => char;
    [] i8: Some(&BYTE) => byte;
    [] i16: Some(&SHORT) => short;
    [] i32: Some(&INT) => int;
    [] i64: Some(&LONG) => from;
    [] usize: Some(&LONG) => from;
    [] f32: Some(&FLOAT) => float;
    [] f64: Some(&DOUBLE) => from;
}

/// A parameter that an unboxed entry takes as a machine number.
pub trait Number: Sized {
    /// That number's type.
    type Unboxed;
    /// Converts it as [`Parameter::extract`] would its box.
    fn from_unboxed(number: Self::Unboxed) -> Result<Self>;
}

macro_rules! numbers {
    ($($type:ty = |$number:ident: $unboxed:ty| $convert:expr;)*) => {$(
        impl Number for $type {
            type Unboxed = $unboxed;

            #[inline(always)]
            fn from_unboxed($number: $unboxed) -> Result<$type> {
                $convert
            }
        }
    )*};
}

numbers! {
    i64 = |n: i64| Ok(n);
    i32 = |n: i64| i32::try_from(n).or_else(|_| number::to_int(&n.into()));
    f64 = |x: f64| Ok(x);
}

/// A number that an unboxed entry gives, in two registers.
#[repr(C)]
pub struct Bits {
    bits: u64,
    /// Zero after a throw.
    is_present: u64,
}

impl Bits {
    #[doc(hidden)]
    #[inline(always)]
    pub fn of(body: impl FnOnce() -> Result<u64>) -> Bits {
        error::guard(body).map_or(Bits { bits: 0, is_present: 0 }, |bits| Bits { bits, is_present: 1 })
    }
}

/// A result that an unboxed entry gives as [`Bits`].
pub trait ToBits {
    /// Its bits as a long or a double.
    fn to_bits(self) -> Result<u64>;
}

impl<T: ToBits> ToBits for Result<T> {
    #[inline(always)]
    fn to_bits(self) -> Result<u64> {
        self?.to_bits()
    }
}

macro_rules! bit_patterns {
    ($(|$number:ident: $type:ty| $bits:expr;)*) => {$(
        impl ToBits for $type {
            #[inline(always)]
            fn to_bits(self) -> Result<u64> {
                let $number = self;
                Ok($bits)
            }
        }
    )*};
}

bit_patterns! {
    |n: i64| n as u64;
    |n: usize| n as u64;
    |x: f64| f64::to_bits(x);
}
