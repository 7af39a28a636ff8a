//! `Double` and `Float`.

use std::cmp::Ordering;
use std::str::FromStr;

use clj_runtime::builtin::Outcome;
use clj_runtime::{Ref, Result, Str, Value, members, number, throw};

fn parse(text: &str) -> Result<f64> {
    number::parse_double(text).ok_or_else(|| match text.trim() {
        "" => throw!(NUMBER_FORMAT_EXCEPTION, "empty String"),
        trimmed => number::malformed(trimmed, 10),
    })
}

/// The number nearest to `text`. A float is read from decimal digits directly, so that it is rounded once.
fn nearest<T: FromStr>(text: &str, narrow: fn(f64) -> T) -> Result<T> {
    let double = parse(text)?;
    let digits = text.trim_matches(|c| c <= ' ').trim_end_matches(['d', 'D', 'f', 'F']);
    let direct = (size_of::<T>() < size_of::<f64>()).then(|| digits.parse().ok()).flatten();
    Ok(direct.unwrap_or_else(|| narrow(double)))
}

fn from_text_or_number<T: FromStr>(x: &Value, narrow: fn(f64) -> T) -> Result<T> {
    x.as_str().map_or_else(|| number::to_double(x).map(narrow), |text| nearest(text, narrow))
}

/// Every NaN as the one that Java has.
fn canonical(x: f64) -> f64 {
    if x.is_nan() { f64::NAN } else { x }
}

pub(crate) fn extreme(x: f64, y: f64, towards: Ordering) -> f64 {
    if x.is_nan() || !y.is_nan() && x.total_cmp(&y) == towards { x } else { y }
}

/// A finite number, in a type whose exponents go down to `least`.
fn in_hexadecimal(x: f64, least: i32) -> String {
    let exponent = if x == 0.0 { 0 } else { libm::ilogb(x).max(least) };
    let digits = format!("{:014x}", libm::scalbn(x.abs(), 52 - exponent) as u64);
    let sign = if x.is_sign_negative() { "-" } else { "" };
    let fraction = digits[1..].trim_end_matches('0');
    format!("{sign}0x{}.{fraction:0<1}p{exponent}", &digits[..1])
}

/// The bits of the nearest number of half precision.
fn to_half(x: f32) -> u16 {
    const INFINITY: f64 = 0x7c00 as f64;
    let exponent = libm::ilogbf(x).clamp(-14, 16);
    // A significand that rounds up to the next power of two carries into the exponent.
    let bits =
        libm::scalbn(x.abs().into(), 10 - exponent).round_ties_even() + f64::from((exponent + 14) << 10);
    (x.to_bits() >> 16 & 0x8000) as u16 | if x.is_nan() { 0x7e00 } else { bits.min(INFINITY) as u16 }
}

fn from_half(bits: u16) -> f32 {
    let magnitude = match (i32::from(bits >> 10 & 31), f32::from(bits & 0x3ff)) {
        (31, 0.0) => f32::INFINITY,
        (31, _) => f32::NAN,
        (0, fraction) => libm::scalbnf(fraction, -24),
        (exponent, fraction) => libm::scalbnf(fraction + 1024.0, exponent - 25),
    };
    if bits >> 15 == 1 { -magnitude } else { magnitude }
}

macro_rules! float_class {
    ($class:ident, $type:ty, $parse:ident) => {
        #[members(pure)]
        impl java::lang::$class {
            const MAX_VALUE: $type = <$type>::MAX;
            const MIN_VALUE: $type = <$type>::from_bits(1);
            const MIN_NORMAL: $type = <$type>::MIN_POSITIVE;

            #[field]
            #[name("NaN")]
            fn nan() -> $type {
                <$type>::NAN
            }

            const POSITIVE_INFINITY: $type = <$type>::INFINITY;
            const NEGATIVE_INFINITY: $type = <$type>::NEG_INFINITY;
            const MAX_EXPONENT: i32 = <$type>::MAX_EXP - 1;
            const MIN_EXPONENT: i32 = <$type>::MIN_EXP - 1;
            const PRECISION: i32 = <$type>::MANTISSA_DIGITS as i32;
            const SIZE: i32 = 8 * size_of::<$type>() as i32;
            const BYTES: i32 = size_of::<$type>() as i32;

            fn new(x: &Value) -> Result<$type> {
                from_text_or_number(x, |x| x as $type)
            }

            fn value_of(x: &Value) -> Result<$type> {
                from_text_or_number(x, |x| x as $type)
            }

            fn $parse(text: &str) -> Result<$type> {
                nearest(text, |x| x as $type)
            }

            fn to_string(x: f64) -> Result<Ref<Str>> {
                (x as $type).into_result()?.to_str()
            }

            fn to_hex_string(x: f64) -> Result<String> {
                let (x, least) = (f64::from(x as $type), <$type>::MIN_EXP - 1);
                if x.is_finite() {
                    Ok(in_hexadecimal(x, least))
                } else {
                    Ok(Value::from(x).to_str()?.as_str().into())
                }
            }

            fn hash_code(x: f64) -> Result<i32> {
                (x as $type).into_result()?.hash_code()
            }

            fn compare(x: f64, y: f64) -> i32 {
                clj_java_util::compare_floats(x, y)
            }

            fn compare_to(this: f64, other: Value) -> Result<i32> {
                Ok(Self::compare(this, number::to_double(&other.checked_instance(Self::owner())?)?))
            }

            fn sum(x: f64, y: f64) -> $type {
                x as $type + y as $type
            }

            fn max(x: f64, y: f64) -> $type {
                extreme(x, y, Ordering::Greater) as $type
            }

            fn min(x: f64, y: f64) -> $type {
                extreme(x, y, Ordering::Less) as $type
            }

            #[name("isNaN")]
            fn is_nan(x: f64) -> bool {
                x.is_nan()
            }

            fn is_infinite(x: f64) -> bool {
                x.is_infinite()
            }

            fn is_finite(x: f64) -> bool {
                x.is_finite()
            }

            #[name("isNaN")]
            fn is_nan_of_this(this: f64) -> bool {
                this.is_nan()
            }

            #[name("isInfinite")]
            fn is_infinite_of_this(this: f64) -> bool {
                this.is_infinite()
            }
        }
    };
}

float_class!(Double, f64, parse_double);
float_class!(Float, f32, parse_float);

#[members(pure)]
impl java::lang::Double {
    fn double_to_long_bits(x: f64) -> i64 {
        canonical(x).to_bits() as i64
    }

    fn double_to_raw_long_bits(x: f64) -> i64 {
        x.to_bits() as i64
    }

    fn long_bits_to_double(bits: i64) -> f64 {
        f64::from_bits(bits as u64)
    }
}

#[members(pure)]
impl java::lang::Float {
    fn float_to_int_bits(x: f64) -> i32 {
        (canonical(x) as f32).to_bits() as i32
    }

    fn float_to_raw_int_bits(x: f64) -> i32 {
        (x as f32).to_bits() as i32
    }

    fn int_bits_to_float(bits: i32) -> f32 {
        f32::from_bits(bits as u32)
    }

    fn float_to_float16(x: f32) -> i16 {
        to_half(x) as i16
    }

    fn float16_to_float(bits: i16) -> f32 {
        from_half(bits as u16)
    }
}
