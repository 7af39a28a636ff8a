//! Values to the words that a stub's bridge takes, and its outcome back to a value.

#![allow(unsafe_code)]

use std::borrow::Cow;
use std::ffi::{CStr, CString};

use clj_backend::Scalar;
use clj_runtime::array::{Element, Primitives};
use clj_runtime::heap::HeapType;
use clj_runtime::number::{BigInt, Number};
use clj_runtime::string::utf16;
use clj_runtime::value::View;
use clj_runtime::{Keyword, Ref, Result, Thrown, Value, throw};
use smallvec::SmallVec;

use crate::definition::Definition;
use crate::pointer::Pointer;
use crate::signature::{Language, Parameter, SIZE, Type};
use crate::throw_info;
use crate::variadic::MAX_ARGUMENTS;

/// What a call gives. For C, the status is always zero.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Outcome {
    pub word: u64,
    pub status: u64,
}

/// The low bits of a status, which are zero for a result. A slice's length is above them.
pub(crate) mod status {
    pub const BITS: u32 = 2;
    pub const NULL: u64 = 1;
    /// The word is the address of the error's name.
    pub const ERROR: u64 = 2;
    pub const PANIC: u64 = 3;
}

/// Why an argument is refused.
enum Misfit {
    /// With what would do.
    Type(Cow<'static, str>),
    Range,
    /// A C string cannot hold one.
    Nul,
}

/// The words of a call, and the copies that some of them point into.
#[derive(Default)]
pub(crate) struct Arguments {
    pub words: SmallVec<[u64; 16]>,
    copies: SmallVec<[Vec<u8>; 2]>,
}

fn wanted(what: &'static str) -> Misfit {
    Misfit::Type(what.into())
}

impl Misfit {
    fn thrown(self, argument: std::fmt::Arguments, definition: &Definition, value: &Value) -> Thrown {
        let problem = match self {
            Misfit::Type(wanted) if value.is_a::<Pointer>() => format!("must be {wanted}, not {value}"),
            Misfit::Type(wanted) => format!("must be {wanted}, not {}", value.class_name()),
            Misfit::Range => format!("cannot hold {value}"),
            Misfit::Nul => "cannot hold a NUL character".into(),
        };
        throw!(ILLEGAL_ARGUMENT_EXCEPTION, "Argument {argument} of {} {problem}", *definition.var())
    }
}

fn integer(number: Number) -> Option<std::result::Result<i128, Misfit>> {
    match number {
        Number::Long(n) => Some(Ok(n.into())),
        Number::Big(n) => Some(i128::try_from(n).map_err(|_| Misfit::Range)),
        _ => None,
    }
}

fn word_of(scalar: Scalar, value: &Value) -> std::result::Result<u64, Misfit> {
    match scalar {
        Scalar::Bool => match value.view() {
            View::Bool(flag) => Ok(flag.into()),
            _ => Err(wanted("true or false")),
        },
        Scalar::Signed(_) | Scalar::Unsigned(_) => {
            let n = Number::of(value).and_then(integer).ok_or_else(|| wanted("an integer"))??;
            scalar.integers().contains(&n).then_some(n as u64).ok_or(Misfit::Range)
        }
        Scalar::Float | Scalar::Double => {
            let number = Number::of(value).ok_or_else(|| wanted("a number"))?;
            let double = number.to_double();
            let rounded = if scalar == Scalar::Float { f64::from(double as f32) } else { double };
            let fits = match (number, integer(number)) {
                (_, Some(n)) => rounded as i128 == n?,
                (Number::Double(x), _) if !x.is_finite() => true,
                _ => rounded.is_finite(),
            };
            fits.then_some(rounded.to_bits()).ok_or(Misfit::Range)
        }
    }
}

fn value_of(scalar: Scalar, word: u64) -> Value {
    match scalar {
        Scalar::Signed(_) => word.cast_signed().into(),
        Scalar::Unsigned(_) => i64::try_from(word).map_or_else(|_| BigInt::from(word).into(), Value::from),
        Scalar::Float | Scalar::Double => f64::from_bits(word).into(),
        Scalar::Bool => (word != 0).into(),
    }
}

/// What can be done with the arrays that hold one scalar.
struct Arrays {
    /// The address and the length of one's elements.
    elements: fn(&Value) -> std::result::Result<[usize; 2], Misfit>,
    /// One with a copy of the elements at an address.
    copy: unsafe fn(u64, usize) -> Value,
}

impl Arrays {
    fn of(scalar: Scalar) -> Arrays {
        match scalar {
            Scalar::Signed(8) | Scalar::Unsigned(8) => Arrays::new::<i8>(),
            Scalar::Signed(16) | Scalar::Unsigned(16) => Arrays::new::<i16>(),
            Scalar::Signed(32) | Scalar::Unsigned(32) => Arrays::new::<i32>(),
            Scalar::Signed(_) | Scalar::Unsigned(_) => Arrays::new::<i64>(),
            Scalar::Float => Arrays::new::<f32>(),
            Scalar::Double => Arrays::new::<f64>(),
            Scalar::Bool => Arrays::new::<bool>(),
        }
    }

    fn new<E: Element>() -> Arrays
    where
        Primitives<E>: HeapType<Item = E::Cell>,
    {
        Arrays {
            // The cells are atomics with the elements' layout, so native code may write to them.
            elements: |value| match value.downcast::<Primitives<E>>() {
                Some(array) => Ok([array.items().as_ptr().expose_provenance(), array.items().len()]),
                None => Err(Misfit::Type(format!("an array of {}", E::CLASSES[0].name()).into())),
            },
            copy: |address, length| {
                // SAFETY: the caller of `copy` vouches for the elements.
                Primitives::of(unsafe { slice::<E>(address, length) }.iter().copied()).into()
            },
        }
    }
}

/// # Safety
/// Unless `length` is zero, `address` must hold that many elements for as long as the slice is used.
unsafe fn slice<'a, E>(address: u64, length: usize) -> &'a [E] {
    let start = std::ptr::with_exposed_provenance(address as usize);
    // SAFETY: by this function's contract.
    if length == 0 { &[] } else { unsafe { std::slice::from_raw_parts(start, length) } }
}

/// # Safety
/// `address` must hold a C string for as long as the bytes are used.
unsafe fn c_string<'a>(address: u64) -> &'a [u8] {
    // SAFETY: by this function's contract.
    unsafe { CStr::from_ptr(std::ptr::with_exposed_provenance(address as usize)) }.to_bytes()
}

const UNTYPED: &str =
    "an integer, a double, a boolean, a character, a string, a pointer, a primitive array or nil";

/// That of a pointer, or of a primitive array's elements.
fn address_of(value: &Value) -> Option<u64> {
    let elements =
        [8, 16, 32, 64].map(Scalar::Signed).into_iter().chain([Scalar::Float, Scalar::Double, Scalar::Bool]);
    let mut runs = elements.filter_map(|scalar| (Arrays::of(scalar).elements)(value).ok());
    value.downcast::<Pointer>().map(|pointer| pointer.address).or_else(|| Some(runs.next()?[0] as u64))
}

impl Arguments {
    /// Adds the words for `values`, which must outlive their use.
    pub fn add_all(&mut self, definition: &Definition, values: &[Value]) -> Result<()> {
        for (Parameter { name, ty }, value) in definition.signature.parameters.iter().zip(values) {
            self.add(ty, value, definition.code.language())
                .map_err(|misfit| misfit.thrown(format_args!("{name} ({ty})"), definition, value))?;
        }
        Ok(())
    }

    /// Adds the words for those of `values` that have no parameter, and gives their types.
    pub fn add_rest(&mut self, definition: &Definition, values: &[Value]) -> Result<Vec<Scalar>> {
        if values.len() > MAX_ARGUMENTS {
            let var = definition.var();
            return Err(throw!(
                ILLEGAL_ARGUMENT_EXCEPTION,
                "{} takes at most {MAX_ARGUMENTS} arguments",
                *var
            ));
        }
        let add = |(value, number): (&Value, usize)| {
            self.add_untyped(value)
                .map_err(|misfit| misfit.thrown(format_args!("{number}"), definition, value))
        };
        values.iter().zip(1..).skip(definition.signature.parameters.len()).map(add).collect()
    }

    /// An integer takes a whole word, from which C can read an `int` as well as a `long`.
    fn add_untyped(&mut self, value: &Value) -> std::result::Result<Scalar, Misfit> {
        let (scalar, word) = match (value.view(), Number::of(value).and_then(integer)) {
            (_, Some(n)) => {
                let scalar = if n? < 0 { Scalar::Signed(64) } else { Scalar::Unsigned(64) };
                (SIZE, word_of(scalar, value)?)
            }
            (View::Nil, _) => (SIZE, 0),
            (View::Bool(flag), _) => (SIZE, flag.into()),
            (View::Char(unit), _) => (SIZE, unit.into()),
            (View::Double(_) | View::Float(_), _) => (Scalar::Double, word_of(Scalar::Double, value)?),
            _ if value.as_str().is_some() => {
                return self.add(&Type::String, value, Language::C).map(|()| SIZE);
            }
            _ => (SIZE, address_of(value).ok_or_else(|| wanted(UNTYPED))?),
        };
        self.words.push(word);
        Ok(scalar)
    }

    fn add(&mut self, ty: &Type, value: &Value, language: Language) -> std::result::Result<(), Misfit> {
        match ty {
            Type::Primitive(primitive) => self.words.push(word_of(primitive.scalar, value)?),
            Type::Optional(_) if value.is_nil() => self.words.extend(ty.scalars(language).iter().map(|_| 0)),
            Type::Optional(inner) => {
                self.words.extend((language == Language::Zig).then_some(true.into()));
                self.add(inner, value, language)?;
            }
            Type::Pointer(target) => {
                let pointer = value
                    .downcast::<Pointer>()
                    .filter(|pointer| target.is_none() || pointer.target == *target);
                let wanted = || {
                    target.as_ref().map_or(wanted("a pointer"), |name| {
                        Misfit::Type(format!("a pointer to {name}").into())
                    })
                };
                self.words.push(pointer.ok_or_else(wanted)?.address);
            }
            Type::Slice { element, .. } => {
                self.add_run((Arrays::of(element.scalar).elements)(value)?, language)
            }
            Type::String => {
                let text = utf16::well_formed(value.as_str().ok_or_else(|| wanted("a string"))?);
                let run = match (text, language) {
                    (Cow::Borrowed(text), Language::Zig) => [text.as_ptr().expose_provenance(), text.len()],
                    (Cow::Owned(text), Language::Zig) => self.keep(text.into()),
                    (text, Language::C) => {
                        self.keep(CString::new(&*text).map_err(|_| Misfit::Nul)?.into_bytes_with_nul())
                    }
                };
                self.add_run(run, language);
            }
            Type::Void | Type::ErrorUnion(..) => {}
        }
        Ok(())
    }

    fn keep(&mut self, bytes: Vec<u8>) -> [usize; 2] {
        let run = [bytes.as_ptr().expose_provenance(), bytes.len()];
        self.copies.push(bytes);
        run
    }

    /// C takes the address alone.
    fn add_run(&mut self, [address, length]: [usize; 2], language: Language) {
        self.words.push(address as u64);
        self.words.extend((language == Language::Zig).then_some(length as u64));
    }
}

/// The value that a call gives, or its exception.
///
/// # Safety
/// `outcome` must come from a call of `definition` whose arguments are still alive.
pub(crate) unsafe fn result(definition: &Definition, Outcome { word, status }: Outcome) -> Result<Value> {
    let var = || ("var", Value::from(definition.var()));
    match status & ((1 << status::BITS) - 1) {
        status::NULL => return Ok(Value::NIL),
        status::ERROR => {
            // SAFETY: Zig ends an error's name with a NUL.
            let name = String::from_utf8_lossy(unsafe { c_string(word) });
            let data = [("zig/error", Keyword::new(None, &name).into()), var()];
            return Err(throw_info(format!("{} returned error.{name}", *definition.var()), data));
        }
        status::PANIC => {
            let message = crate::panic::take_message();
            let report = format!("{} panicked: {message}", *definition.var());
            return Err(throw_info(report, [("zig/panic", message.into()), var()]));
        }
        _ => {}
    }
    let length = (status >> status::BITS) as usize;
    let language = definition.code.language();
    if i32::try_from(length).is_err() {
        return Err(throw!(OUT_OF_MEMORY_ERROR, "{} returned {length} elements", *definition.var()));
    }
    match definition.signature.result.payload() {
        Type::Primitive(primitive) => Ok(value_of(primitive.scalar, word)),
        Type::Pointer(_) | Type::String if word == 0 && language == Language::C => Ok(Value::NIL),
        Type::Pointer(target) => Ok(Ref::new(Pointer { address: word, target: target.clone() }).into()),
        Type::String => {
            // SAFETY: the signature says that the function returns a string, in its language's way.
            let bytes = unsafe { if language == Language::C { c_string(word) } else { slice(word, length) } };
            str::from_utf8(bytes).map(Value::from).map_err(|error| {
                throw!(
                    ILLEGAL_STATE_EXCEPTION,
                    "{} returned a string that is not UTF-8: {error}",
                    *definition.var()
                )
            })
        }
        // SAFETY: Zig has checked that the body returns a slice of these.
        Type::Slice { element, .. } => Ok(unsafe { (Arrays::of(element.scalar).copy)(word, length) }),
        _ => Ok(Value::NIL),
    }
}
