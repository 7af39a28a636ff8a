//! Java's narrow primitives as the parameters and results of builtins. A `u16` is a `char`.

use super::{Decimal, to_byte, to_int, to_short};
use crate::function::{Held, Outcome, Parameter};
use crate::{Result, Value};

macro_rules! parameters {
    ($($type:ty = $cast:ident;)*) => {$(
        impl Parameter<'_> for $type {
            #[inline(always)]
            fn extract(argument: &mut Held) -> Result<$type> {
                $cast(argument.value())
            }
        }
    )*};
}

parameters! {
    i32 = to_int;
    i16 = to_short;
    i8 = to_byte;
}

macro_rules! outcomes {
    ($($type:ty = $wrap:ident;)*) => {$(
        impl Outcome for $type {
            #[inline(always)]
            fn into_result(self) -> Result<Value> {
                Ok(Value::$wrap(self))
            }
        }
    )*};
}

outcomes! {
    i32 = int;
    i16 = short;
    i8 = byte;
    u16 = char;
    f32 = float;
    Decimal = from;
}
