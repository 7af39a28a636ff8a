//! The classes of number: predicates, coercions, parsing and random numbers.

use clj_runtime::builtins;
use clj_runtime::number::{self, BigInteger, Decimal, MathContext, Number, Ratio, Rounding};
use clj_runtime::{Ref, Result, Value, throw};

use crate::arithmetic::as_number;

/// The text that a `parse-` function was given.
fn text_to_parse(s: &Value) -> Result<&str> {
    s.as_str().ok_or_else(|| throw!(ILLEGAL_ARGUMENT_EXCEPTION, "Expected string, got {}", s.class_name()))
}

/// The low 32 bits of a number, or the code of a character.
fn low_bits(x: &Value) -> Result<i32> {
    x.as_char().map_or_else(|| number::unchecked_int(x), |unit| Ok(unit.into()))
}

fn random_below(n: &Value) -> Result<Value> {
    number::multiply(n, &fastrand::f64().into())
}

#[builtins]
impl clojure::core {
    /// True when x is a number of any type.
    #[compiler(pure)]
    fn is_number(x: &Value) -> bool {
        x.is_instance(&clj_runtime::classes::NUMBER)
    }

    /// True when n is an integer of any size.
    #[compiler(pure)]
    fn is_integer(n: &Value) -> bool {
        number::is_integer(n)
    }

    /// True when x is a Long, Integer, Short or Byte.
    #[compiler(pure)]
    fn is_int(x: &Value) -> bool {
        number::as_fixed_integer(x).is_some()
    }

    /// True when x is an int? above zero.
    #[compiler(pure)]
    fn is_pos_int(x: &Value) -> bool {
        number::as_fixed_integer(x).is_some_and(|n| n > 0)
    }

    /// True when x is an int? below zero.
    #[compiler(pure)]
    fn is_neg_int(x: &Value) -> bool {
        number::as_fixed_integer(x).is_some_and(|n| n < 0)
    }

    /// True when x is an int? that is zero or more.
    #[compiler(pure)]
    fn is_nat_int(x: &Value) -> bool {
        number::as_fixed_integer(x).is_some_and(|n| n >= 0)
    }

    /// True when n is a Double or a Float.
    #[compiler(pure)]
    fn is_float(n: &Value) -> bool {
        number::is_float(n)
    }

    /// True when x is a Double.
    #[compiler(pure)]
    fn is_double(x: &Value) -> bool {
        x.as_double().is_some()
    }

    /// True when n is a Ratio.
    #[compiler(pure)]
    fn is_ratio(n: &Value) -> bool {
        n.is_a::<Ratio>()
    }

    /// True when n is a BigDecimal.
    #[compiler(pure)]
    fn is_decimal(n: &Value) -> bool {
        n.is_a::<Decimal>()
    }

    /// True when n is exact: an integer, a ratio or a BigDecimal.
    #[compiler(pure)]
    fn is_rational(n: &Value) -> bool {
        !matches!(Number::of(n), None | Some(Number::Double(_)))
    }

    /// True when num is the floating-point value that is not a number.
    #[name("NaN?")]
    fn is_na_n(num: f64) -> bool {
        num.is_nan()
    }

    /// True when num is either infinity.
    fn is_infinite(num: f64) -> bool {
        num.is_infinite()
    }

    /// x itself. Throws unless it is a number or nil.
    #[compiler(inlined)]
    fn num(x: &Value) -> Result<Value> {
        as_number(x)
    }

    /// The whole part of x as a long. Throws if it does not fit.
    #[compiler(inlined, intrinsic = ToLong)]
    fn long(x: i64) -> i64 {
        x
    }

    /// The whole part of x as a 32-bit integer. Throws if it does not fit.
    #[compiler(inlined, intrinsic = Narrow(Small::Int), rewrite = Unchecked("unchecked-int"))]
    fn int(x: &Value) -> Result<i32> {
        number::to_int(x)
    }

    /// The whole part of x as a 16-bit integer. Throws if it does not fit.
    #[compiler(pure, inlined, intrinsic = Narrow(Small::Short), rewrite = Unchecked("unchecked-short"))]
    fn short(x: &Value) -> Result<i16> {
        number::to_short(x)
    }

    /// The whole part of x as an 8-bit integer. Throws if it does not fit.
    #[compiler(pure, inlined, intrinsic = Narrow(Small::Byte), rewrite = Unchecked("unchecked-byte"))]
    fn byte(x: &Value) -> Result<i8> {
        number::to_byte(x)
    }

    /// The character whose code is x. Throws outside 0 to 65535.
    #[compiler(pure, inlined, intrinsic = Narrow(Small::Char), rewrite = Unchecked("unchecked-char"))]
    fn char(x: &Value) -> Result<u16> {
        number::to_char(x)
    }

    /// The double nearest to x.
    #[compiler(inlined, intrinsic = ToDouble)]
    fn double(x: f64) -> f64 {
        x
    }

    /// The single-precision float nearest to x. Throws if x is beyond their range.
    #[compiler(pure, inlined, rewrite = Unchecked("unchecked-float"))]
    fn float(x: &Value) -> Result<f32> {
        number::to_float(x)
    }

    /// The whole part of a number, or the digits of a string, as a BigInt.
    fn bigint(x: &Value) -> Result<Value> {
        number::to_big_integer(x).map(Value::from)
    }

    /// The whole part of a number, or the digits of a string, as a BigInteger.
    fn biginteger(x: &Value) -> Result<Value> {
        number::to_big_integer(x).map(BigInteger::java)
    }

    /// A number, or the digits of a string, as a BigDecimal.
    fn bigdec(x: &Value) -> Result<Value> {
        number::to_decimal(x).map(Value::from)
    }

    /// The integer or ratio that num prints as.
    fn rationalize(num: &Value) -> Result<Value> {
        number::rationalize(num)
    }

    /// The part of a ratio above the line.
    fn numerator(r: &Value) -> Result<Value> {
        Ratio::numerator(r)
    }

    /// The part of a ratio below the line.
    fn denominator(r: &Value) -> Result<Value> {
        Ratio::denominator(r)
    }

    /// x as a long, with no check that it fits.
    #[compiler(pure, inlined, intrinsic = TruncateToLong)]
    fn unchecked_long(x: &Value) -> Result<i64> {
        number::unchecked_long(x)
    }

    /// x as a 32-bit integer, with no check that it fits.
    #[compiler(pure, inlined, intrinsic = Truncate(Small::Int))]
    fn unchecked_int(x: &Value) -> Result<i32> {
        low_bits(x)
    }

    /// The low 16 bits of x, as a short.
    #[compiler(pure, inlined, intrinsic = Truncate(Small::Short))]
    fn unchecked_short(x: &Value) -> Result<i16> {
        Ok(low_bits(x)? as i16)
    }

    /// The low 8 bits of x, as a byte.
    #[compiler(pure, inlined, intrinsic = Truncate(Small::Byte))]
    fn unchecked_byte(x: &Value) -> Result<i8> {
        Ok(low_bits(x)? as i8)
    }

    /// The low 16 bits of x, as a character.
    #[compiler(pure, inlined, intrinsic = Truncate(Small::Char))]
    fn unchecked_char(x: &Value) -> Result<u16> {
        Ok(low_bits(x)? as u16)
    }

    /// The double nearest to x.
    #[compiler(pure, inlined)]
    fn unchecked_double(x: f64) -> f64 {
        x
    }

    /// x as a single-precision float, which is infinite if x is beyond their range.
    #[compiler(pure, inlined)]
    fn unchecked_float(x: f32) -> f32 {
        x
    }

    /// The long that s spells in decimal digits with an optional sign, or nil if it spells none.
    fn parse_long(s: &Value) -> Result<Option<i64>> {
        text_to_parse(s).map(number::parse_long)
    }

    /// The double that s spells, or nil if it spells none.
    fn parse_double(s: &Value) -> Result<Option<f64>> {
        text_to_parse(s).map(number::parse_double)
    }

    /// true for "true", false for "false", and nil for any other string.
    fn parse_boolean(s: &Value) -> Result<Option<bool>> {
        Ok(text_to_parse(s)?.parse().ok())
    }

    /// A random double from zero up to, but not including, n or else one.
    fn rand() -> f64 {
        fastrand::f64()
    }

    #[overload]
    fn rand_n(n: &Value) -> Result<Value> {
        random_below(n)
    }

    /// A random integer from zero up to, but not including, n.
    fn rand_int(n: &Value) -> Result<i32> {
        number::to_int(&random_below(n)?)
    }
}

#[builtins]
impl clj_jit::rt {
    /// The MathContext of precision digits and the rounding mode called rounding.
    fn math_context(precision: i32, rounding: &str) -> Result<Ref<MathContext>> {
        MathContext::new(precision, Rounding::named(rounding)?).map(Ref::new)
    }
}
