//! `BigInteger`, and Clojure's `BigInt` and `Ratio`.

use clj_runtime::number::{self, BigInt, BigInteger, Ratio};
use clj_runtime::{Result, Thrown, Value, array, classes, members, poll, throw};
use num_integer::Integer;
use num_traits::{Pow, Signed, ToPrimitive, Zero};

fn big(value: &Value) -> Result<&BigInt> {
    Ok(value.expect::<BigInteger>(&classes::BIG_INTEGER)?.value())
}

fn java(n: impl Into<BigInt>) -> Value {
    BigInteger::java(n.into())
}

fn arithmetic_error(message: &str) -> Thrown {
    throw!(ARITHMETIC_EXCEPTION, "{message}")
}

fn divisor(value: &Value) -> Result<&BigInt> {
    Some(big(value)?).filter(|n| !n.is_zero()).ok_or_else(|| arithmetic_error("BigInteger divide by zero"))
}

fn modulus(value: &Value) -> Result<&BigInt> {
    Some(big(value)?)
        .filter(|n| n.is_positive())
        .ok_or_else(|| arithmetic_error("BigInteger: modulus not positive"))
}

fn inverse(n: &BigInt, modulus: &BigInt) -> Result<BigInt> {
    n.modinv(modulus).ok_or_else(|| arithmetic_error("BigInteger not invertible."))
}

/// Refuses a result of more bits than Java allows.
fn check_bits(bits: u64) -> Result<()> {
    (bits <= i32::MAX as u64)
        .then_some(())
        .ok_or_else(|| arithmetic_error("BigInteger would overflow supported range"))
}

pub(crate) fn power(base: &BigInt, exponent: i32) -> Result<BigInt> {
    let exponent = u32::try_from(exponent).map_err(|_| arithmetic_error("Negative exponent"))?;
    check_bits(base.bits().saturating_sub(1) * u64::from(exponent)).map(|()| Pow::pow(base, exponent))
}

fn shift_left(n: &BigInt, distance: i64) -> Result<Value> {
    if distance < 0 {
        return Ok(java(n >> distance.unsigned_abs()));
    }
    check_bits(n.bits() + distance as u64).map(|()| java(n << distance))
}

fn bit(index: i32) -> Result<BigInt> {
    Ok(BigInt::from(1) << u32::try_from(index).map_err(|_| arithmetic_error("Negative bit address"))?)
}

fn random(bits: i32, source: &Value) -> Result<Value> {
    let bits = usize::try_from(bits)
        .map_err(|_| throw!(ILLEGAL_ARGUMENT_EXCEPTION, "numBits must be non-negative"))?;
    let drawn = BigInt::from_signed_bytes_be(&clj_java_util::random::bytes(source, bits.div_ceil(8))?);
    Ok(java(drawn & ((BigInt::from(1) << bits) - 1)))
}

/// The integer whose bits are those of `n` that differ from its sign.
fn unsigned_bits(n: &BigInt) -> BigInt {
    if n.is_negative() { !n } else { n.clone() }
}

/// The Miller-Rabin test. Its small bases settle every number below 2^81, and random ones follow.
fn is_prime(n: &BigInt) -> Result<bool> {
    const SMALL: [u64; 13] = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41];
    poll()?;
    if let Some(factor) = SMALL.into_iter().find(|&prime| (n % prime).is_zero()) {
        return Ok(*n == factor.into());
    }
    let last: BigInt = n - 1;
    let Some(twos) = last.trailing_zeros().filter(|_| last.is_positive()) else { return Ok(false) };
    let passes = |base: u64| {
        let first = BigInt::from(base).modpow(&(&last >> twos), n);
        first == 1.into()
            || std::iter::successors(Some(first), |x| Some(x * x % n)).take(twos as usize).any(|x| x == last)
    };
    let random = std::iter::repeat_with(|| fastrand::u64(43..)).take(if n.bits() > 81 { 20 } else { 0 });
    Ok(SMALL.into_iter().chain(random).all(passes))
}

#[members]
impl java::math::BigInteger {
    #[field]
    fn zero() -> Value {
        java(0)
    }

    #[field]
    fn one() -> Value {
        java(1)
    }

    #[field]
    fn two() -> Value {
        java(2)
    }

    #[field]
    fn ten() -> Value {
        java(10)
    }

    fn new(text_or_bytes: &Value) -> Result<Value> {
        match text_or_bytes.as_str() {
            Some(text) => number::parse_big(text, 10).map(java),
            None => match &array::to_bytes(text_or_bytes)?[..] {
                [] => Err(throw!(NUMBER_FORMAT_EXCEPTION, "Zero length BigInteger")),
                bytes => Ok(java(BigInt::from_signed_bytes_be(bytes))),
            },
        }
    }

    #[overload]
    fn new_with_radix_or_bytes(text_or_sign: &Value, radix_or_bytes: &Value) -> Result<Value> {
        if let Some(text) = text_or_sign.as_str() {
            return number::parse_big(text, number::to_int(radix_or_bytes)? as u32).map(java);
        }
        if radix_or_bytes.is_instance(&clj_java_util::random::RANDOM) {
            return random(number::to_int(text_or_sign)?, radix_or_bytes);
        }
        let magnitude = BigInt::from_signed_bytes_be(&[vec![0], array::to_bytes(radix_or_bytes)?].concat());
        match number::to_int(text_or_sign)? {
            0 if !magnitude.is_zero() => Err(throw!(NUMBER_FORMAT_EXCEPTION, "signum-magnitude mismatch")),
            sign @ -1..=1 => Ok(java(magnitude * sign)),
            _ => Err(throw!(NUMBER_FORMAT_EXCEPTION, "Invalid signum value")),
        }
    }

    fn value_of(n: i64) -> Value {
        java(n)
    }

    fn to_string(this: &Value, radix: i32) -> Result<String> {
        Ok(clj_java_lang::integers::in_radix(big(this)?, radix))
    }

    fn add(this: &Value, other: &Value) -> Result<Value> {
        Ok(java(big(this)? + big(other)?))
    }

    fn subtract(this: &Value, other: &Value) -> Result<Value> {
        Ok(java(big(this)? - big(other)?))
    }

    fn multiply(this: &Value, other: &Value) -> Result<Value> {
        Ok(java(big(this)? * big(other)?))
    }

    fn divide(this: &Value, other: &Value) -> Result<Value> {
        Ok(java(big(this)? / divisor(other)?))
    }

    fn remainder(this: &Value, other: &Value) -> Result<Value> {
        Ok(java(big(this)? % divisor(other)?))
    }

    fn r#mod(this: &Value, other: &Value) -> Result<Value> {
        Ok(java(big(this)?.mod_floor(modulus(other)?)))
    }

    fn gcd(this: &Value, other: &Value) -> Result<Value> {
        Ok(java(big(this)?.gcd(big(other)?)))
    }

    fn max(this: &Value, other: &Value) -> Result<Value> {
        number::max(this, other)
    }

    fn min(this: &Value, other: &Value) -> Result<Value> {
        number::min(this, other)
    }

    fn and(this: &Value, other: &Value) -> Result<Value> {
        Ok(java(big(this)? & big(other)?))
    }

    fn or(this: &Value, other: &Value) -> Result<Value> {
        Ok(java(big(this)? | big(other)?))
    }

    fn xor(this: &Value, other: &Value) -> Result<Value> {
        Ok(java(big(this)? ^ big(other)?))
    }

    fn not(this: &Value) -> Result<Value> {
        Ok(java(!big(this)?))
    }

    fn negate(this: &Value) -> Result<Value> {
        Ok(java(-big(this)?))
    }

    fn abs(this: &Value) -> Result<Value> {
        Ok(java(big(this)?.abs()))
    }

    fn signum(this: &Value) -> Result<i32> {
        Ok(big(this)?.cmp(&BigInt::ZERO) as i32)
    }

    fn pow(this: &Value, exponent: i32) -> Result<Value> {
        power(big(this)?, exponent).map(java)
    }

    fn sqrt(this: &Value) -> Result<Value> {
        let n = big(this)?;
        if n.is_negative() { Err(arithmetic_error("Negative BigInteger")) } else { Ok(java(n.sqrt())) }
    }

    fn mod_inverse(this: &Value, m: &Value) -> Result<Value> {
        inverse(big(this)?, modulus(m)?).map(java)
    }

    fn mod_pow(this: &Value, exponent: &Value, m: &Value) -> Result<Value> {
        let (exponent, m) = (big(exponent)?, modulus(m)?);
        let power = big(this)?.modpow(&exponent.abs(), m);
        if exponent.is_negative() { inverse(&power, m).map(java) } else { Ok(java(power)) }
    }

    fn shift_left(this: &Value, distance: i32) -> Result<Value> {
        shift_left(big(this)?, distance.into())
    }

    fn shift_right(this: &Value, distance: i32) -> Result<Value> {
        shift_left(big(this)?, -i64::from(distance))
    }

    fn to_byte_array(this: &Value) -> Result<Value> {
        Ok(array::from_bytes(&big(this)?.to_signed_bytes_be()))
    }

    fn divide_and_remainder(this: &Value, other: &Value) -> Result<Value> {
        let parts: [BigInt; 2] = big(this)?.div_rem(divisor(other)?).into();
        array::from_items(&classes::BIG_INTEGER, parts.into_iter().map(java))
    }

    fn is_probable_prime(this: &Value, certainty: i32) -> Result<bool> {
        Ok(certainty <= 0 || is_prime(&big(this)?.abs())?)
    }

    fn next_probable_prime(this: &Value) -> Result<Value> {
        if big(this)?.is_negative() {
            return Err(throw!(ARITHMETIC_EXCEPTION, "start < 0: {this}"));
        }
        let mut candidate = big(this)? + 1;
        while !is_prime(&candidate)? {
            candidate += 1;
        }
        Ok(java(candidate))
    }

    fn bit_length(this: &Value) -> Result<i32> {
        Ok(unsigned_bits(big(this)?).bits() as i32)
    }

    fn bit_count(this: &Value) -> Result<i32> {
        Ok(unsigned_bits(big(this)?).magnitude().count_ones() as i32)
    }

    fn test_bit(this: &Value, index: i32) -> Result<bool> {
        Ok(big(this)?.bit(index.try_into().map_err(|_| arithmetic_error("Negative bit address"))?))
    }

    fn long_value_exact(this: &Value) -> Result<i64> {
        big(this)?.to_i64().ok_or_else(|| arithmetic_error("BigInteger out of long range"))
    }

    fn int_value_exact(this: &Value) -> Result<i32> {
        big(this)?.to_i32().ok_or_else(|| arithmetic_error("BigInteger out of int range"))
    }

    fn short_value_exact(this: &Value) -> Result<i16> {
        big(this)?.to_i16().ok_or_else(|| arithmetic_error("BigInteger out of short range"))
    }

    fn byte_value_exact(this: &Value) -> Result<i8> {
        big(this)?.to_i8().ok_or_else(|| arithmetic_error("BigInteger out of byte range"))
    }

    fn and_not(this: &Value, other: &Value) -> Result<Value> {
        Ok(java(big(this)? & !big(other)?))
    }

    fn set_bit(this: &Value, index: i32) -> Result<Value> {
        Ok(java(big(this)? | bit(index)?))
    }

    fn clear_bit(this: &Value, index: i32) -> Result<Value> {
        Ok(java(big(this)? & !bit(index)?))
    }

    fn flip_bit(this: &Value, index: i32) -> Result<Value> {
        Ok(java(big(this)? ^ bit(index)?))
    }

    fn get_lowest_set_bit(this: &Value) -> Result<i32> {
        Ok(big(this)?.trailing_zeros().map_or(-1, |bit| bit as i32))
    }
}

#[members]
impl clojure::lang::BigInt {
    fn from_long(n: i64) -> Value {
        BigInt::from(n).into()
    }

    fn from_big_integer(n: &Value) -> Result<Value> {
        Ok(big(n)?.clone().into())
    }

    fn to_big_integer(this: &Value) -> Result<Value> {
        Ok(java(big(this)?.clone()))
    }

    #[field]
    fn zero() -> Value {
        BigInt::from(0).into()
    }

    #[field]
    fn one() -> Value {
        BigInt::from(1).into()
    }

    fn value_of(n: i64) -> Value {
        BigInt::from(n).into()
    }

    #[field]
    fn lpart(this: &Value) -> Result<i64> {
        Ok(big(this)?.to_i64().unwrap_or(0))
    }

    #[field]
    fn bipart(this: &Value) -> Result<Option<Value>> {
        big(this).map(|n| n.to_i64().is_none().then(|| java(n.clone())))
    }

    fn bit_length(this: &Value) -> Result<i32> {
        Ok(unsigned_bits(big(this)?).bits() as i32)
    }

    fn to_big_decimal(this: &Value) -> Result<number::Decimal> {
        number::to_decimal(this)
    }
}

#[members]
impl clojure::lang::Ratio {
    #[field]
    fn numerator(this: &Value) -> Result<Value> {
        Ratio::numerator(this)
    }

    #[field]
    fn denominator(this: &Value) -> Result<Value> {
        Ratio::denominator(this)
    }

    fn big_integer_value(this: &Value) -> Result<Value> {
        number::to_big_integer(this).map(java)
    }

    fn decimal_value(this: &Value) -> Result<number::Decimal> {
        number::to_decimal(this)
    }
}
