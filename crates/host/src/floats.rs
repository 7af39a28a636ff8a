//! `Double` and `Float`.

use std::cmp::Ordering;

use clj_runtime::{Ref, Result, Str, Value, builtins, number, throw};

fn parse(text: &str) -> Result<f64> {
    number::parse_double(text).ok_or_else(|| match text.trim() {
        "" => throw!(NUMBER_FORMAT_EXCEPTION, "empty String"),
        trimmed => number::malformed(trimmed, 10),
    })
}

fn from_text_or_number(x: &Value) -> Result<f64> {
    x.as_str().map_or_else(|| number::to_double(x), parse)
}

/// Every NaN as the one that Java has, which sorts above infinity.
fn canonical(x: f64) -> f64 {
    if x.is_nan() { f64::NAN } else { x }
}

fn extreme(x: f64, y: f64, towards: Ordering) -> f64 {
    if x.is_nan() || !y.is_nan() && x.total_cmp(&y) == towards { x } else { y }
}

macro_rules! float_class {
    ($table:ident in $class:literal: $type:ty, $parse:literal, $wrap:path; $($more:tt)*) => {
        builtins! { pub static $table in $class;
            "-MAX_VALUE" { fn() -> $type { <$type>::MAX } }
            "-MIN_VALUE" { fn() -> $type { <$type>::from_bits(1) } }
            "-MIN_NORMAL" { fn() -> $type { <$type>::MIN_POSITIVE } }
            "-NaN" { fn() -> $type { <$type>::NAN } }
            "-POSITIVE_INFINITY" { fn() -> $type { <$type>::INFINITY } }
            "-NEGATIVE_INFINITY" { fn() -> $type { <$type>::NEG_INFINITY } }
            "-MAX_EXPONENT" { fn() -> i32 { <$type>::MAX_EXP - 1 } }
            "-MIN_EXPONENT" { fn() -> i32 { <$type>::MIN_EXP - 1 } }
            "-SIZE" { fn() -> i32 { 8 * size_of::<$type>() as i32 } }
            "-BYTES" { fn() -> i32 { size_of::<$type>() as i32 } }
            "new" { fn(x: &Value) -> Result<$type> { Ok(from_text_or_number(x)? as $type) } }
            "valueOf" { fn(x: &Value) -> Result<$type> { Ok(from_text_or_number(x)? as $type) } }
            $parse { fn(text: &str) -> Result<$type> { Ok(parse(text)? as $type) } }
            "toString" { fn(x: f64) -> Result<Ref<Str>> { $wrap(x as $type).to_str() } }
            "hashCode" { fn(x: f64) -> Result<i32> { $wrap(x as $type).hash_code() } }
            "compare" { fn(x: f64, y: f64) -> i32 { canonical(x).total_cmp(&canonical(y)) as i32 } }
            "sum" { fn(x: f64, y: f64) -> $type { x as $type + y as $type } }
            "max" { fn(x: f64, y: f64) -> $type { extreme(x, y, Ordering::Greater) as $type } }
            "min" { fn(x: f64, y: f64) -> $type { extreme(x, y, Ordering::Less) as $type } }
            "isNaN" { fn(x: f64) -> bool { x.is_nan() } }
            "isInfinite" { fn(x: f64) -> bool { x.is_infinite() } }
            "isFinite" { fn(x: f64) -> bool { x.is_finite() } }
            ".isNaN" { fn(this: f64) -> bool { this.is_nan() } }
            ".isInfinite" { fn(this: f64) -> bool { this.is_infinite() } }
            $($more)*
        }
    };
}

float_class! { DOUBLE in "java.lang.Double": f64, "parseDouble", Value::from;
    "doubleToLongBits" { fn(x: f64) -> i64 { canonical(x).to_bits() as i64 } }
    "doubleToRawLongBits" { fn(x: f64) -> i64 { x.to_bits() as i64 } }
    "longBitsToDouble" { fn(bits: i64) -> f64 { f64::from_bits(bits as u64) } }
}

float_class! { FLOAT in "java.lang.Float": f32, "parseFloat", Value::float;
    "floatToIntBits" { fn(x: f64) -> i32 { (canonical(x) as f32).to_bits() as i32 } }
    "floatToRawIntBits" { fn(x: f64) -> i32 { (x as f32).to_bits() as i32 } }
    "intBitsToFloat" { fn(bits: i32) -> f32 { f32::from_bits(bits as u32) } }
}
