//! Functions written in Rust. One [`builtins!`](crate::builtins) declaration gives each its name,
//! docstring, arities, ownership and machine code.

#![allow(unsafe_code)]

use std::collections::BTreeMap;
use std::mem::ManuallyDrop;
use std::sync::Mutex;

use super::{Arity, Closure, CodeAddress, CodeSource, Lambda, MAX_DIRECT_ARGS};
use crate::heap::{Shared, lock, make_immortal};
use crate::{Class, Keyword, Ref, Result, Str, Symbol, Value, classes, number, seq};

/// A function written in Rust.
pub struct Builtin {
    /// Its namespace, or its class if it is a host member.
    pub namespace: &'static str,
    /// Its name there.
    pub name: &'static str,
    /// Its docstring.
    pub doc: &'static str,
    /// Its bodies.
    pub arities: &'static [BuiltinArity],
}

/// One body of a [`Builtin`].
pub struct BuiltinArity {
    /// What it takes.
    pub parameters: &'static [ParameterInfo],
    /// What it gives.
    pub returns: Returns,
    /// The code for a call through a function value, which owns every argument.
    entry: CodeAddress,
    /// The code for a direct call: `extern "C" fn(arguments...)`, borrowing those not declared owned.
    direct: CodeAddress,
}

/// One parameter of a [`BuiltinArity`].
pub struct ParameterInfo {
    /// Its Rust name.
    pub name: &'static str,
    /// Whether a direct call hands its reference over.
    pub owned: bool,
    /// Whether it takes the remaining arguments.
    pub is_rest: bool,
}

/// What is known of a builtin's result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Returns {
    /// Nothing.
    Any,
    /// It is a `Boolean`.
    Bool,
    /// It is a `Long`.
    Long,
    /// It is a `Double`.
    Double,
}

impl BuiltinArity {
    /// # Safety
    /// The addresses must be as the fields describe. Only `builtins!` calls this.
    #[doc(hidden)]
    pub const unsafe fn new(
        parameters: &'static [ParameterInfo],
        returns: Returns,
        entry: *const u8,
        direct: *const u8,
    ) -> BuiltinArity {
        assert!(parameters.len() <= MAX_DIRECT_ARGS);
        // SAFETY: by this function's contract.
        unsafe {
            BuiltinArity {
                parameters,
                returns,
                entry: CodeAddress::new(entry),
                direct: CodeAddress::new(direct),
            }
        }
    }

    /// Its shape as a function body.
    pub fn arity(&self) -> Arity {
        let variadic = self.parameters.last().is_some_and(|last| last.is_rest);
        Arity { required: (self.parameters.len() - usize::from(variadic)) as u8, variadic }
    }

    /// The code for a direct call.
    pub fn direct_address(&self) -> usize {
        self.direct.as_ptr().expose_provenance()
    }
}

impl Builtin {
    /// The function value of this builtin.
    pub fn to_function(&'static self) -> Value {
        static MADE: Mutex<BTreeMap<usize, Shared>> = Mutex::new(BTreeMap::new());
        let address = std::ptr::from_ref(self).addr();
        Value::clone(lock(&MADE).entry(address).or_insert_with(|| Shared::new(self.new_function())))
    }

    fn new_function(&'static self) -> Value {
        let name = format!("{}/{}", self.namespace, self.name).into();
        let lambda = Lambda::new(name, self.arities.iter().map(BuiltinArity::arity), false, Box::new(self));
        make_immortal(Closure::new(make_immortal(lambda).clone(), std::iter::empty())).to_value()
    }

    /// The builtin that `function` was made from.
    pub fn of(function: &Value) -> Option<&'static Builtin> {
        Builtin::behind(function.downcast::<Closure>()?.lambda())
    }

    /// The builtin whose code `lambda` has.
    pub fn behind(lambda: &Lambda) -> Option<&'static Builtin> {
        lambda.source_as::<&'static Builtin>().copied()
    }

    /// Whether it has a body for `count` arguments.
    pub fn accepts(&self, count: usize) -> bool {
        let takes = |arity: Arity| {
            if arity.variadic { count >= arity.required.into() } else { count == arity.required.into() }
        };
        self.arities.iter().map(BuiltinArity::arity).any(takes)
    }

    /// The body for exactly `count` arguments, if there is a fixed one.
    pub fn fixed_arity(&self, count: usize) -> Option<&'static BuiltinArity> {
        self.arities.iter().find(|body| body.parameters.len() == count && !body.arity().variadic)
    }
}

impl CodeSource for &'static Builtin {
    fn link(&self, body: usize) -> Result<CodeAddress> {
        Ok(self.arities[body].entry)
    }
}

/// A word that generated code passes to a builtin.
#[repr(transparent)]
pub struct Argument(ManuallyDrop<Value>);

/// An argument for the length of the call. It is released at the end if it was handed over.
pub struct Held {
    value: ManuallyDrop<Value>,
    owned: bool,
}

impl Argument {
    #[doc(hidden)]
    #[inline(always)]
    pub fn hold(self, owned: bool) -> Held {
        Held { value: self.0, owned }
    }
}

impl Held {
    /// The argument.
    #[inline(always)]
    pub fn value(&self) -> &Value {
        &self.value
    }

    #[inline(always)]
    fn take(&mut self) -> Value {
        if self.owned { self.value.take() } else { Value::clone(&self.value) }
    }
}

impl Drop for Held {
    #[inline(always)]
    fn drop(&mut self) {
        if self.owned {
            self.value.take();
        }
    }
}

/// A Rust type that a builtin's parameter may have.
pub trait Parameter<'a>: Sized {
    /// Whether a direct call hands its reference over.
    const OWNED: bool = false;
    /// Whether it takes the remaining arguments.
    const IS_REST: bool = false;
    /// Converts the argument, or throws.
    fn extract(argument: &'a mut Held) -> Result<Self>;
}

impl Parameter<'_> for Value {
    const OWNED: bool = true;

    #[inline(always)]
    fn extract(argument: &mut Held) -> Result<Value> {
        Ok(argument.take())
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

macro_rules! borrowed_parameters {
    ($life:lifetime; $($type:ty = |$value:ident| $convert:expr;)*) => {$(
        impl<$life> Parameter<$life> for $type {
            #[inline(always)]
            fn extract(argument: &$life mut Held) -> Result<Self> {
                let $value = Held::value(argument);
                $convert
            }
        }
    )*};
}

borrowed_parameters! { 'a;
    &'a Value = |value| Ok(value);
    bool = |value| Ok(value.is_truthy());
    i64 = |value| number::to_long(value);
    f64 = |value| number::to_double(value);
    &'a str = |value| value.expect::<Str>(&classes::STRING).map(Ref::as_str);
    &'a Ref<Str> = |value| value.expect(&classes::STRING);
    &'a Ref<Symbol> = |value| value.expect(&classes::SYMBOL);
    &'a Ref<Keyword> = |value| value.expect(&classes::KEYWORD);
    &'a Ref<crate::Var> = |value| value.expect(&classes::VAR);
    &'static Class = |value| value.as_class().ok_or_else(|| value.cast_error(&classes::CLASS));
}

/// A Rust type that a builtin may return.
pub trait Outcome {
    /// What the compiler may assume of it.
    const RETURNS: Returns = Returns::Any;
    /// Converts it.
    fn into_result(self) -> Result<Value>;
}

impl<T: Outcome> Outcome for Result<T> {
    const RETURNS: Returns = T::RETURNS;

    #[inline(always)]
    fn into_result(self) -> Result<Value> {
        self?.into_result()
    }
}

macro_rules! outcomes {
    ($($returns:ident = $type:ty;)*) => {$(
        impl Outcome for $type {
            const RETURNS: Returns = Returns::$returns;

            #[inline(always)]
            fn into_result(self) -> Result<Value> {
                Ok(self.into())
            }
        }
    )*};
}

outcomes! {
    Any = Value;
    Any = ();
    Any = String;
    Any = crate::Text;
    Any = &'static Class;
    Bool = bool;
    Long = i64;
    Long = usize;
    Double = f64;
}

impl<T> Outcome for Ref<T> {
    #[inline(always)]
    fn into_result(self) -> Result<Value> {
        Ok(self.into())
    }
}

impl<T: Into<Value>> Outcome for Option<T> {
    #[inline(always)]
    fn into_result(self) -> Result<Value> {
        Ok(self.into())
    }
}

/// Declares a table of [`Builtin`]s.
///
/// A parameter's type is any [`Parameter`]: `Value` is owned, `&Value` borrowed, and a last [`Rest`]
/// makes the body variadic. Take by value what is stored, updated in place or walked as a seq. The
/// result's type is any [`Outcome`]. Parameter names become the arglists, and the comment the docstring.
///
/// ```
/// use clj_runtime::{Result, Value};
///
/// clj_runtime::builtins! { pub static TABLE in "my.library";
///     /// Returns the value under key in coll, or else default or nil.
///     "look-up" {
///         fn(coll: &Value, key: &Value) -> Result<Option<Value>> { coll.get(key) }
///         fn(coll: &Value, key: &Value, default: Value) -> Result<Value> { Ok(coll.get(key)?.unwrap_or(default)) }
///     }
/// }
///
/// let found = TABLE[0].to_function().call([Value::NIL, Value::NIL, Value::TRUE]);
/// assert!(found.is_ok_and(|value| value.is(&Value::TRUE)));
/// ```
#[macro_export]
macro_rules! builtins {
    ($visibility:vis static $table:ident in $namespace:literal;
     $($(#[doc = $doc:literal])* $name:literal {
         $(fn($($parameter:ident: $type:ty),* $(,)?) -> $output:ty $body:block)+
     })*) => {
        #[doc = concat!("Builtins of `", $namespace, "`.")]
        #[allow(unsafe_code)]
        $visibility static $table: &[$crate::Builtin] = &[$($crate::Builtin {
            namespace: $namespace,
            name: $name,
            doc: concat!($($doc, "\n"),*),
            arities: &[$({
                use $crate::function::{Argument, BuiltinArity, Outcome, Parameter, ParameterInfo};

                #[inline]
                #[allow(unused_variables)]
                fn body($($parameter: $type),*) -> $output $body

                extern "C" fn entry(_: usize, _: usize $(, $parameter: Argument)*) -> $crate::Result<$crate::Value> {
                    $crate::error::guard(|| {
                        $(let mut $parameter = $parameter.hold(true);)*
                        body($(Parameter::extract(&mut $parameter)?),*).into_result()
                    })
                }

                extern "C" fn direct($($parameter: Argument),*) -> $crate::Result<$crate::Value> {
                    $crate::error::guard(|| {
                        $(let mut $parameter = $parameter.hold(<$type as Parameter>::OWNED);)*
                        body($(Parameter::extract(&mut $parameter)?),*).into_result()
                    })
                }

                const PARAMETERS: &[ParameterInfo] = &[$(ParameterInfo {
                    name: stringify!($parameter),
                    owned: <$type as Parameter>::OWNED,
                    is_rest: <$type as Parameter>::IS_REST,
                }),*];
                // SAFETY: both functions take one word for each parameter, with the declared ownership.
                unsafe { BuiltinArity::new(PARAMETERS, <$output as Outcome>::RETURNS, entry as _, direct as _) }
            }),+],
        }),*];
    };
}
