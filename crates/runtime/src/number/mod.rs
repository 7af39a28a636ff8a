//! The numeric tower, and the other immediate scalars.
//!
//! Each operation is one function over `&Value`. It answers for immediate longs and doubles inline,
//! and hands everything else to a slow path that widens both operands to one [`tower::Operands`].

mod arithmetic;
mod big;
mod coerce;
mod comparison;
mod decimal;
mod fraction;
mod math_context;
mod scalar;
mod text;
mod tower;

pub use arithmetic::*;
pub use big::{BigInteger, Ratio};
pub use coerce::*;
pub use comparison::*;
pub use decimal::Decimal;
pub use math_context::{MathContext, Rounding};
pub use num_bigint::BigInt;
pub use scalar::*;
pub use text::{
    malformed, parse_big, parse_double, parse_literal, parse_long, write_double, write_float, write_long,
};
pub use tower::{Number, as_fixed_integer, as_integer, is_float, is_integer, is_number};

/// A fraction of integers of any size.
pub type BigRational = num_rational::Ratio<BigInt>;
