//! `Number`, and the four classes of fixed-size integer.

use clj_runtime::number::{self, BigInt};
use clj_runtime::{Result, Str, Value, builtins, classes, throw};

/// A radix that Java does not have means ten.
pub(crate) fn in_radix(n: &BigInt, radix: i32) -> String {
    n.to_str_radix(if (2..=36).contains(&radix) { radix as u32 } else { 10 })
}

fn parse<T: TryFrom<i64>>(text: &Value, radix: i32) -> Result<T> {
    if text.is_nil() {
        return Err(throw!(NUMBER_FORMAT_EXCEPTION, "Cannot parse null string: null"));
    }
    parse_digits(text.expect::<Str>(&classes::STRING)?.as_str(), radix)
}

fn parse_digits<T: TryFrom<i64>>(text: &str, radix: i32) -> Result<T> {
    match radix {
        ..2 => return Err(throw!(NUMBER_FORMAT_EXCEPTION, "radix {radix} less than Character.MIN_RADIX")),
        37.. => {
            return Err(throw!(NUMBER_FORMAT_EXCEPTION, "radix {radix} greater than Character.MAX_RADIX"));
        }
        _ => {}
    }
    let parsed = i64::from_str_radix(text, radix as u32).ok();
    parsed.and_then(|n| n.try_into().ok()).ok_or_else(|| match parsed {
        Some(_) if size_of::<T>() < 4 => {
            throw!(NUMBER_FORMAT_EXCEPTION, "Value out of range. Value:\"{text}\" Radix:{radix}")
        }
        _ => number::malformed(text, radix as u32),
    })
}

fn parse_unsigned<T: TryFrom<u64>>(text: &str, radix: i32) -> Result<T> {
    let parsed =
        (2..=36).contains(&radix).then(|| u64::from_str_radix(text, radix as u32).ok()?.try_into().ok());
    parsed.flatten().ok_or_else(|| number::malformed(text, radix as u32))
}

fn by_zero() -> clj_runtime::Thrown {
    throw!(ARITHMETIC_EXCEPTION, "/ by zero")
}

/// An integer in decimal, in hexadecimal after `0x` or `#`, or in octal after a zero.
fn decode<T: TryFrom<i64>>(text: &str) -> Result<T> {
    let (sign, unsigned) = text.split_at(usize::from(text.starts_with(['+', '-'])));
    let prefixed = [("0x", 16), ("0X", 16), ("#", 16), ("0", 8)].into_iter().find_map(|(prefix, radix)| {
        Some((unsigned.strip_prefix(prefix).filter(|digits| !digits.is_empty())?, radix))
    });
    let (digits, radix) = prefixed.unwrap_or((unsigned, 10));
    parse_digits(&[sign, digits].concat(), radix)
}

macro_rules! integer_class {
    ($table:ident in $class:literal: $type:ty, $parse:literal, $wrap:path, $cast:path; $($more:tt)*) => {
        builtins! { pub static $table in $class;
            "-MIN_VALUE" { fn() -> $type { <$type>::MIN } }
            "-MAX_VALUE" { fn() -> $type { <$type>::MAX } }
            "-SIZE" { fn() -> i32 { <$type>::BITS as i32 } }
            "-BYTES" { fn() -> i32 { size_of::<$type>() as i32 } }
            "new" { fn(x: &Value) -> Result<$type> { if x.is_a::<Str>() { parse(x, 10) } else { $cast(x) } } }
            "valueOf" {
                fn(x: &Value) -> Result<$type> { if x.is_a::<Str>() { parse(x, 10) } else { $cast(x) } }
                fn(text: &Value, radix: i32) -> Result<$type> { parse(text, radix) }
            }
            $parse {
                fn(text: &Value) -> Result<$type> { parse(text, 10) }
                fn(text: &Value, radix: i32) -> Result<$type> { parse(text, radix) }
            }
            "decode" { fn(text: &str) -> Result<$type> { decode(text) } }
            "toString" {
                fn(n: $type) -> String { n.to_string() }
                fn(n: $type, radix: i32) -> String { in_radix(&n.into(), radix) }
            }
            "hashCode" { fn(n: $type) -> Result<i32> { $wrap(n).hash_code() } }
            $($more)*
        }
    };
}

/// The members that only `Long` and `Integer` have.
macro_rules! wide_integer_class {
    ($table:ident in $class:literal: $type:ty as $unsigned:ty, $parse:literal, $parse_unsigned:literal, $wrap:path, $cast:path) => {
        integer_class! { $table in $class: $type, $parse, $wrap, $cast;
            "toHexString" { fn(n: $type) -> String { format!("{n:x}") } }
            "toOctalString" { fn(n: $type) -> String { format!("{n:o}") } }
            "toBinaryString" { fn(n: $type) -> String { format!("{n:b}") } }
            "toUnsignedString" { fn(n: $type) -> String { (n as $unsigned).to_string() } }
            "compare" { fn(x: $type, y: $type) -> i32 { x.cmp(&y) as i32 } }
            "compareUnsigned" {
                fn(x: $type, y: $type) -> i32 { (x as $unsigned).cmp(&(y as $unsigned)) as i32 }
            }
            "divideUnsigned" { fn(x: $type, y: $type) -> Result<$type> { (x as $unsigned).checked_div(y as $unsigned).map(|n| n as $type).ok_or_else(by_zero) } }
            "remainderUnsigned" { fn(x: $type, y: $type) -> Result<$type> { (x as $unsigned).checked_rem(y as $unsigned).map(|n| n as $type).ok_or_else(by_zero) } }
            $parse_unsigned {
                fn(text: &str) -> Result<$type> { parse_unsigned::<$unsigned>(text, 10).map(|n| n as $type) }
                fn(text: &str, radix: i32) -> Result<$type> { parse_unsigned::<$unsigned>(text, radix).map(|n| n as $type) }
            }
            "signum" { fn(n: $type) -> i32 { n.signum() as i32 } }
            "max" { fn(x: $type, y: $type) -> $type { x.max(y) } }
            "min" { fn(x: $type, y: $type) -> $type { x.min(y) } }
            "sum" { fn(x: $type, y: $type) -> $type { x.wrapping_add(y) } }
            "bitCount" { fn(n: $type) -> i32 { n.count_ones() as i32 } }
            "numberOfLeadingZeros" { fn(n: $type) -> i32 { n.leading_zeros() as i32 } }
            "numberOfTrailingZeros" { fn(n: $type) -> i32 { n.trailing_zeros() as i32 } }
            "highestOneBit" {
                fn(n: $type) -> $type { (n as $unsigned).checked_ilog2().map_or(0, |bit| 1 << bit) }
            }
            "lowestOneBit" { fn(n: $type) -> $type { n & n.wrapping_neg() } }
            "reverse" { fn(n: $type) -> $type { n.reverse_bits() } }
            "reverseBytes" { fn(n: $type) -> $type { n.swap_bytes() } }
            "rotateLeft" { fn(n: $type, distance: i32) -> $type { n.rotate_left(distance as u32) } }
            "rotateRight" { fn(n: $type, distance: i32) -> $type { n.rotate_right(distance as u32) } }
        }
    };
}

wide_integer_class!(LONG in "java.lang.Long": i64 as u64, "parseLong", "parseUnsignedLong", Value::from, number::to_long);
wide_integer_class!(INTEGER in "java.lang.Integer": i32 as u32, "parseInt", "parseUnsignedInt", Value::int, number::to_int);

integer_class! { SHORT in "java.lang.Short": i16, "parseShort", Value::short, number::to_short;
    "toUnsignedInt" { fn(n: i16) -> i32 { (n as u16).into() } }
}

integer_class! { BYTE in "java.lang.Byte": i8, "parseByte", Value::byte, number::to_byte;
    "toUnsignedInt" { fn(n: i8) -> i32 { (n as u8).into() } }
}

builtins! { pub static NUMBER in "java.lang.Number";
    ".longValue" { fn(this: &Value) -> Result<i64> { number::unchecked_long(this) } }
    ".intValue" { fn(this: &Value) -> Result<i32> { number::unchecked_int(this) } }
    ".shortValue" { fn(this: &Value) -> Result<i16> { Ok(number::unchecked_int(this)? as i16) } }
    ".byteValue" { fn(this: &Value) -> Result<i8> { Ok(number::unchecked_int(this)? as i8) } }
    ".doubleValue" { fn(this: f64) -> f64 { this } }
    ".floatValue" { fn(this: f64) -> f32 { this as f32 } }
}

builtins! { pub static WIDENING in "java.lang.Integer";
    "toUnsignedLong" { fn(n: i32) -> i64 { (n as u32).into() } }
}
