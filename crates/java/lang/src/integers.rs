//! `Number`, and the four classes of fixed-size integer.

use clj_runtime::builtin::Outcome;
use clj_runtime::number::{self, BigInt};
use clj_runtime::{Result, Str, Value, classes, members, throw};

/// A radix that Java does not have means ten.
pub fn in_radix(n: &BigInt, radix: i32) -> String {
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

fn set_bits(mask: u64) -> impl Iterator<Item = u32> {
    (0..u64::BITS).filter(move |bit| mask >> bit & 1 == 1)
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
    if digits.starts_with(['+', '-']) {
        return Err(throw!(NUMBER_FORMAT_EXCEPTION, "Sign character in wrong position"));
    }
    parse_digits(&[sign, digits].concat(), radix)
}

/// The members that all four classes have.
macro_rules! integer_class {
    ($class:ident, $type:ty, $parse:ident, $cast:path) => {
        #[members(pure)]
        impl java::lang::$class {
            const MIN_VALUE: $type = <$type>::MIN;
            const MAX_VALUE: $type = <$type>::MAX;
            const SIZE: i32 = <$type>::BITS as i32;
            const BYTES: i32 = size_of::<$type>() as i32;

            fn new(x: &Value) -> Result<$type> {
                Self::value_of(x)
            }

            fn value_of(x: &Value) -> Result<$type> {
                if x.is_a::<Str>() { parse(x, 10) } else { $cast(x) }
            }

            #[overload]
            fn value_of_radix(text: &Value, radix: i32) -> Result<$type> {
                parse(text, radix)
            }

            fn $parse(text: &Value) -> Result<$type> {
                parse(text, 10)
            }

            #[overload]
            fn parse_radix(text: &Value, radix: i32) -> Result<$type> {
                parse(text, radix)
            }

            fn decode(text: &str) -> Result<$type> {
                decode(text)
            }

            fn hash_code(n: $type) -> Result<i32> {
                n.into_result()?.hash_code()
            }
        }
    };
}

integer_class!(Long, i64, parse_long, number::to_long);
integer_class!(Integer, i32, parse_int, number::to_int);
integer_class!(Short, i16, parse_short, number::to_short);
integer_class!(Byte, i8, parse_byte, number::to_byte);

/// The members that only `Long` and `Integer` have.
macro_rules! wide_integer_class {
    ($class:ident, $type:ty, $unsigned:ty, $parse_unsigned:ident) => {
        #[members(pure)]
        impl java::lang::$class {
            fn to_string(n: $type) -> String {
                n.to_string()
            }

            #[overload]
            fn to_string_radix(n: $type, radix: i32) -> String {
                in_radix(&n.into(), radix)
            }

            fn to_hex_string(n: $type) -> String {
                format!("{n:x}")
            }

            fn to_octal_string(n: $type) -> String {
                format!("{n:o}")
            }

            fn to_binary_string(n: $type) -> String {
                format!("{n:b}")
            }

            fn to_unsigned_string(n: $type) -> String {
                (n as $unsigned).to_string()
            }

            #[overload]
            fn to_unsigned_string_radix(n: $type, radix: i32) -> String {
                in_radix(&(n as $unsigned).into(), radix)
            }

            fn compress(n: $type, mask: $type) -> $type {
                set_bits((mask as $unsigned).into())
                    .zip(0..)
                    .fold(0, |bits, (from, to)| bits | (n >> from & 1) << to)
            }

            fn expand(n: $type, mask: $type) -> $type {
                set_bits((mask as $unsigned).into())
                    .zip(0..)
                    .fold(0, |bits, (to, from)| bits | (n >> from & 1) << to)
            }

            fn compare(x: $type, y: $type) -> i32 {
                x.cmp(&y) as i32
            }

            fn compare_unsigned(x: $type, y: $type) -> i32 {
                (x as $unsigned).cmp(&(y as $unsigned)) as i32
            }

            fn divide_unsigned(x: $type, y: $type) -> Result<$type> {
                (x as $unsigned).checked_div(y as $unsigned).map(|n| n as $type).ok_or_else(by_zero)
            }

            fn remainder_unsigned(x: $type, y: $type) -> Result<$type> {
                (x as $unsigned).checked_rem(y as $unsigned).map(|n| n as $type).ok_or_else(by_zero)
            }

            fn $parse_unsigned(text: &str) -> Result<$type> {
                parse_unsigned::<$unsigned>(text, 10).map(|n| n as $type)
            }

            #[overload]
            fn parse_unsigned_radix(text: &str, radix: i32) -> Result<$type> {
                parse_unsigned::<$unsigned>(text, radix).map(|n| n as $type)
            }

            fn signum(n: $type) -> i32 {
                n.signum() as i32
            }

            fn max(x: $type, y: $type) -> $type {
                x.max(y)
            }

            fn min(x: $type, y: $type) -> $type {
                x.min(y)
            }

            fn sum(x: $type, y: $type) -> $type {
                x.wrapping_add(y)
            }

            fn bit_count(n: $type) -> i32 {
                n.count_ones() as i32
            }

            fn number_of_leading_zeros(n: $type) -> i32 {
                n.leading_zeros() as i32
            }

            fn number_of_trailing_zeros(n: $type) -> i32 {
                n.trailing_zeros() as i32
            }

            fn highest_one_bit(n: $type) -> $type {
                (n as $unsigned).checked_ilog2().map_or(0, |bit| 1 << bit)
            }

            fn lowest_one_bit(n: $type) -> $type {
                n & n.wrapping_neg()
            }

            fn reverse(n: $type) -> $type {
                n.reverse_bits()
            }

            fn reverse_bytes(n: $type) -> $type {
                n.swap_bytes()
            }

            fn rotate_left(n: $type, distance: i32) -> $type {
                n.rotate_left(distance as u32)
            }

            fn rotate_right(n: $type, distance: i32) -> $type {
                n.rotate_right(distance as u32)
            }
        }
    };
}

wide_integer_class!(Long, i64, u64, parse_unsigned_long);
wide_integer_class!(Integer, i32, u32, parse_unsigned_int);

#[members(pure)]
impl java::lang::Integer {
    fn to_unsigned_long(n: i32) -> i64 {
        (n as u32).into()
    }
}

#[members(pure)]
impl java::lang::Short {
    fn to_string(n: i16) -> String {
        n.to_string()
    }

    fn to_unsigned_int(n: i16) -> i32 {
        (n as u16).into()
    }

    fn to_unsigned_long(n: i16) -> i64 {
        (n as u16).into()
    }

    fn compare(x: i16, y: i16) -> i32 {
        i32::from(x) - i32::from(y)
    }

    fn compare_to(this: i16, other: Value) -> Result<i32> {
        Ok(i32::from(this) - number::to_int(&other.checked_instance(Self::owner())?)?)
    }

    fn compare_unsigned(x: i16, y: i16) -> i32 {
        Self::to_unsigned_int(x) - Self::to_unsigned_int(y)
    }

    fn reverse_bytes(n: i16) -> i16 {
        n.swap_bytes()
    }
}

#[members(pure)]
impl java::lang::Byte {
    fn to_string(n: i8) -> String {
        n.to_string()
    }

    fn to_unsigned_int(n: i8) -> i32 {
        (n as u8).into()
    }

    fn to_unsigned_long(n: i8) -> i64 {
        (n as u8).into()
    }

    fn compare(x: i8, y: i8) -> i32 {
        i32::from(x) - i32::from(y)
    }

    fn compare_to(this: i8, other: Value) -> Result<i32> {
        Ok(i32::from(this) - number::to_int(&other.checked_instance(Self::owner())?)?)
    }

    fn compare_unsigned(x: i8, y: i8) -> i32 {
        Self::to_unsigned_int(x) - Self::to_unsigned_int(y)
    }
}

#[members]
impl java::lang::Number {
    #[compiler(leaf)]
    fn long_value(this: &Value) -> Result<i64> {
        number::unchecked_long(this)
    }

    #[compiler(leaf)]
    fn int_value(this: &Value) -> Result<i32> {
        number::unchecked_int(this)
    }

    #[compiler(leaf)]
    fn short_value(this: &Value) -> Result<i16> {
        Ok(number::unchecked_int(this)? as i16)
    }

    #[compiler(leaf)]
    fn byte_value(this: &Value) -> Result<i8> {
        Ok(number::unchecked_int(this)? as i8)
    }

    #[compiler(leaf)]
    fn double_value(this: f64) -> f64 {
        this
    }

    #[compiler(leaf)]
    fn float_value(this: f64) -> f32 {
        this as f32
    }
}
