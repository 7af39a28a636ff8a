//! The classes of number: predicates, coercions, parsing and random numbers.

use clj_runtime::number::{self, BigInteger, Decimal, MathContext, Number, Ratio, Rounding};
use clj_runtime::{Ref, Result, Value, builtins, throw};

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

builtins! { pub static TABLE in "clojure.core";
    /// True when x is a number of any type.
    "number?" { fn(x: &Value) -> bool { number::is_number(x) } }
    /// True when n is an integer of any size.
    "integer?" { fn(n: &Value) -> bool { number::is_integer(n) } }
    /// True when x is a Long, Integer, Short or Byte.
    "int?" { fn(x: &Value) -> bool { number::as_fixed_integer(x).is_some() } }
    /// True when x is an int? above zero.
    "pos-int?" { fn(x: &Value) -> bool { number::as_fixed_integer(x).is_some_and(|n| n > 0) } }
    /// True when x is an int? below zero.
    "neg-int?" { fn(x: &Value) -> bool { number::as_fixed_integer(x).is_some_and(|n| n < 0) } }
    /// True when x is an int? that is zero or more.
    "nat-int?" { fn(x: &Value) -> bool { number::as_fixed_integer(x).is_some_and(|n| n >= 0) } }
    /// True when n is a Double or a Float.
    "float?" { fn(n: &Value) -> bool { number::is_float(n) } }
    /// True when x is a Double.
    "double?" { fn(x: &Value) -> bool { x.as_double().is_some() } }
    /// True when n is a Ratio.
    "ratio?" { fn(n: &Value) -> bool { n.is_a::<Ratio>() } }
    /// True when n is a BigDecimal.
    "decimal?" { fn(n: &Value) -> bool { n.is_a::<Decimal>() } }
    /// True when n is exact: an integer, a ratio or a BigDecimal.
    "rational?" { fn(n: &Value) -> bool { !matches!(Number::of(n), None | Some(Number::Double(_))) } }
    /// True when num is the floating-point value that is not a number.
    "NaN?" { fn(num: f64) -> bool { num.is_nan() } }
    /// True when num is either infinity.
    "infinite?" { fn(num: f64) -> bool { num.is_infinite() } }

    /// x itself. Throws unless it is a number or nil.
    "num" { fn(x: &Value) -> Result<Value> { as_number(x) } }
    /// The whole part of x as a long. Throws if it does not fit.
    "long" { fn(x: i64) -> i64 { x } }
    /// The whole part of x as a 32-bit integer. Throws if it does not fit.
    "int" { fn(x: &Value) -> Result<Value> { number::to_int(x).map(Value::int) } }
    /// The whole part of x as a 16-bit integer. Throws if it does not fit.
    "short" { fn(x: &Value) -> Result<Value> { number::to_short(x).map(Value::short) } }
    /// The whole part of x as an 8-bit integer. Throws if it does not fit.
    "byte" { fn(x: &Value) -> Result<Value> { number::to_byte(x).map(Value::byte) } }
    /// The character whose code is x. Throws outside 0 to 65535.
    "char" { fn(x: &Value) -> Result<Value> { number::to_char(x).map(Value::char) } }
    /// The double nearest to x.
    "double" { fn(x: f64) -> f64 { x } }
    /// The single-precision float nearest to x. Throws if x is beyond their range.
    "float" { fn(x: &Value) -> Result<Value> { number::to_float(x).map(Value::float) } }
    /// The whole part of a number, or the digits of a string, as a BigInt.
    "bigint" { fn(x: &Value) -> Result<Value> { number::to_big_integer(x).map(Value::from) } }
    /// The whole part of a number, or the digits of a string, as a BigInteger.
    "biginteger" { fn(x: &Value) -> Result<Value> { number::to_big_integer(x).map(BigInteger::java) } }
    /// A number, or the digits of a string, as a BigDecimal.
    "bigdec" { fn(x: &Value) -> Result<Value> { number::to_decimal(x).map(Value::from) } }
    /// The integer or ratio that num prints as.
    "rationalize" { fn(num: &Value) -> Result<Value> { number::rationalize(num) } }
    /// The part of a ratio above the line.
    "numerator" { fn(r: &Value) -> Result<Value> { Ratio::numerator(r) } }
    /// The part of a ratio below the line.
    "denominator" { fn(r: &Value) -> Result<Value> { Ratio::denominator(r) } }

    /// x as a long, with no check that it fits.
    "unchecked-long" { fn(x: &Value) -> Result<i64> { number::unchecked_long(x) } }
    /// x as a 32-bit integer, with no check that it fits.
    "unchecked-int" { fn(x: &Value) -> Result<Value> { low_bits(x).map(Value::int) } }
    /// The low 16 bits of x, as a short.
    "unchecked-short" { fn(x: &Value) -> Result<Value> { Ok(Value::short(low_bits(x)? as i16)) } }
    /// The low 8 bits of x, as a byte.
    "unchecked-byte" { fn(x: &Value) -> Result<Value> { Ok(Value::byte(low_bits(x)? as i8)) } }
    /// The low 16 bits of x, as a character.
    "unchecked-char" { fn(x: &Value) -> Result<Value> { Ok(Value::char(low_bits(x)? as u16)) } }
    /// The double nearest to x.
    "unchecked-double" { fn(x: f64) -> f64 { x } }
    /// x as a single-precision float, which is infinite if x is beyond their range.
    "unchecked-float" { fn(x: f64) -> Value { Value::float(x as f32) } }

    /// The long that s spells in decimal digits with an optional sign, or nil if it spells none.
    "parse-long" { fn(s: &Value) -> Result<Option<i64>> { text_to_parse(s).map(number::parse_long) } }
    /// The double that s spells, or nil if it spells none.
    "parse-double" { fn(s: &Value) -> Result<Option<f64>> { text_to_parse(s).map(number::parse_double) } }
    /// true for "true", false for "false", and nil for any other string.
    "parse-boolean" { fn(s: &Value) -> Result<Option<bool>> { Ok(text_to_parse(s)?.parse().ok()) } }

    /// A random double from zero up to, but not including, n or else one.
    "rand" {
        fn() -> f64 { fastrand::f64() }
        fn(n: &Value) -> Result<Value> { random_below(n) }
    }
    /// A random integer from zero up to, but not including, n.
    "rand-int" { fn(n: &Value) -> Result<Value> { number::to_int(&random_below(n)?).map(Value::int) } }
}

builtins! { pub static INTERNAL in "clj-jit.rt";
    /// The MathContext of precision digits and the rounding mode called rounding.
    "math-context" {
        fn(precision: i32, rounding: &str) -> Result<Ref<MathContext>> {
            MathContext::new(precision, Rounding::named(rounding)?).map(Ref::new)
        }
    }
}
