//! `BigInteger`, and Clojure's `BigInt` and `Ratio`.

use clj_runtime::number::{self, BigInt, BigInteger, Ratio};
use clj_runtime::{Result, Thrown, Value, array, builtins, classes, poll, throw};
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
    let drawn = BigInt::from_signed_bytes_be(&crate::random::bytes(source, bits.div_ceil(8))?);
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

builtins! { pub static BIG_INTEGER in "java.math.BigInteger";
    "-ZERO" { fn() -> Value { java(0) } }
    "-ONE" { fn() -> Value { java(1) } }
    "-TWO" { fn() -> Value { java(2) } }
    "-TEN" { fn() -> Value { java(10) } }
    "new" {
        fn(text_or_bytes: &Value) -> Result<Value> {
            match text_or_bytes.as_str() {
                Some(text) => number::parse_big(text, 10).map(java),
                None => Ok(java(BigInt::from_signed_bytes_be(&array::to_bytes(text_or_bytes)?))),
            }
        }
        fn(text_or_sign: &Value, radix_or_bytes: &Value) -> Result<Value> {
            if let Some(text) = text_or_sign.as_str() {
                return number::parse_big(text, number::to_int(radix_or_bytes)? as u32).map(java);
            }
            if radix_or_bytes.is_instance(&crate::random::RANDOM) {
                return random(number::to_int(text_or_sign)?, radix_or_bytes);
            }
            let magnitude =
                BigInt::from_signed_bytes_be(&[vec![0], array::to_bytes(radix_or_bytes)?].concat());
            Ok(java(magnitude * number::to_int(text_or_sign)?.signum()))
        }
    }
    "valueOf" { fn(n: i64) -> Value { java(n) } }
    ".toString" {
        fn(this: &Value, radix: i32) -> Result<String> { Ok(crate::integers::in_radix(big(this)?, radix)) }
    }
    ".add" { fn(this: &Value, other: &Value) -> Result<Value> { Ok(java(big(this)? + big(other)?)) } }
    ".subtract" { fn(this: &Value, other: &Value) -> Result<Value> { Ok(java(big(this)? - big(other)?)) } }
    ".multiply" { fn(this: &Value, other: &Value) -> Result<Value> { Ok(java(big(this)? * big(other)?)) } }
    ".divide" { fn(this: &Value, other: &Value) -> Result<Value> { Ok(java(big(this)? / divisor(other)?)) } }
    ".remainder" {
        fn(this: &Value, other: &Value) -> Result<Value> { Ok(java(big(this)? % divisor(other)?)) }
    }
    ".mod" {
        fn(this: &Value, other: &Value) -> Result<Value> { Ok(java(big(this)?.mod_floor(modulus(other)?))) }
    }
    ".gcd" { fn(this: &Value, other: &Value) -> Result<Value> { Ok(java(big(this)?.gcd(big(other)?))) } }
    ".max" { fn(this: &Value, other: &Value) -> Result<Value> { number::max(this, other) } }
    ".min" { fn(this: &Value, other: &Value) -> Result<Value> { number::min(this, other) } }
    ".and" { fn(this: &Value, other: &Value) -> Result<Value> { Ok(java(big(this)? & big(other)?)) } }
    ".or" { fn(this: &Value, other: &Value) -> Result<Value> { Ok(java(big(this)? | big(other)?)) } }
    ".xor" { fn(this: &Value, other: &Value) -> Result<Value> { Ok(java(big(this)? ^ big(other)?)) } }
    ".not" { fn(this: &Value) -> Result<Value> { Ok(java(!big(this)?)) } }
    ".negate" { fn(this: &Value) -> Result<Value> { Ok(java(-big(this)?)) } }
    ".abs" { fn(this: &Value) -> Result<Value> { Ok(java(big(this)?.abs())) } }
    ".signum" { fn(this: &Value) -> Result<i32> { Ok(big(this)?.cmp(&BigInt::ZERO) as i32) } }
    ".pow" { fn(this: &Value, exponent: i32) -> Result<Value> { power(big(this)?, exponent).map(java) } }
    ".sqrt" {
        fn(this: &Value) -> Result<Value> {
            let n = big(this)?;
            if n.is_negative() { Err(arithmetic_error("Negative BigInteger")) } else { Ok(java(n.sqrt())) }
        }
    }
    ".modInverse" {
        fn(this: &Value, m: &Value) -> Result<Value> { inverse(big(this)?, modulus(m)?).map(java) }
    }
    ".modPow" {
        fn(this: &Value, exponent: &Value, m: &Value) -> Result<Value> {
            let (exponent, m) = (big(exponent)?, modulus(m)?);
            let power = big(this)?.modpow(&exponent.abs(), m);
            if exponent.is_negative() { inverse(&power, m).map(java) } else { Ok(java(power)) }
        }
    }
    ".shiftLeft" {
        fn(this: &Value, distance: i32) -> Result<Value> { shift_left(big(this)?, distance.into()) }
    }
    ".shiftRight" {
        fn(this: &Value, distance: i32) -> Result<Value> { shift_left(big(this)?, -i64::from(distance)) }
    }
    ".toByteArray" {
        fn(this: &Value) -> Result<Value> { Ok(array::from_bytes(&big(this)?.to_signed_bytes_be())) }
    }
    ".divideAndRemainder" {
        fn(this: &Value, other: &Value) -> Result<Value> {
            let parts: [BigInt; 2] = big(this)?.div_rem(divisor(other)?).into();
            array::from_items(&classes::BIG_INTEGER, parts.into_iter().map(java))
        }
    }
    ".isProbablePrime" {
        fn(this: &Value, certainty: i32) -> Result<bool> {
            Ok(certainty <= 0 || is_prime(&big(this)?.abs())?)
        }
    }
    ".nextProbablePrime" {
        fn(this: &Value) -> Result<Value> {
            let mut candidate = big(this)? + 1;
            while !is_prime(&candidate)? {
                candidate += 1;
            }
            Ok(java(candidate))
        }
    }
    ".bitLength" { fn(this: &Value) -> Result<i32> { Ok(unsigned_bits(big(this)?).bits() as i32) } }
    ".bitCount" {
        fn(this: &Value) -> Result<i32> { Ok(unsigned_bits(big(this)?).magnitude().count_ones() as i32) }
    }
    ".testBit" {
        fn(this: &Value, index: i32) -> Result<bool> {
            Ok(big(this)?.bit(index.try_into().map_err(|_| arithmetic_error("Negative bit address"))?))
        }
    }
    ".longValueExact" {
        fn(this: &Value) -> Result<i64> {
            big(this)?.to_i64().ok_or_else(|| arithmetic_error("BigInteger out of long range"))
        }
    }
    ".intValueExact" {
        fn(this: &Value) -> Result<i32> {
            big(this)?.to_i32().ok_or_else(|| arithmetic_error("BigInteger out of int range"))
        }
    }
    ".andNot" { fn(this: &Value, other: &Value) -> Result<Value> { Ok(java(big(this)? & !big(other)?)) } }
    ".setBit" { fn(this: &Value, index: i32) -> Result<Value> { Ok(java(big(this)? | bit(index)?)) } }
    ".clearBit" { fn(this: &Value, index: i32) -> Result<Value> { Ok(java(big(this)? & !bit(index)?)) } }
    ".flipBit" { fn(this: &Value, index: i32) -> Result<Value> { Ok(java(big(this)? ^ bit(index)?)) } }
    ".getLowestSetBit" { fn(this: &Value) -> Result<i32> { Ok(big(this)?.trailing_zeros().map_or(-1, |bit| bit as i32)) } }
}

builtins! { pub static BIG_INT in "clojure.lang.BigInt";
    "fromLong" { fn(n: i64) -> Value { BigInt::from(n).into() } }
    "fromBigInteger" { fn(n: &Value) -> Result<Value> { Ok(big(n)?.clone().into()) } }
    ".toBigInteger" { fn(this: &Value) -> Result<Value> { Ok(java(big(this)?.clone())) } }
    "-ZERO" { fn() -> Value { BigInt::from(0).into() } }
    "-ONE" { fn() -> Value { BigInt::from(1).into() } }
    "valueOf" { fn(n: i64) -> Value { BigInt::from(n).into() } }
    ".-lpart" { fn(this: &Value) -> Result<i64> { Ok(big(this)?.to_i64().unwrap_or(0)) } }
    ".-bipart" { fn(this: &Value) -> Result<Option<Value>> { big(this).map(|n| n.to_i64().is_none().then(|| java(n.clone()))) } }
    ".bitLength" { fn(this: &Value) -> Result<i32> { Ok(unsigned_bits(big(this)?).bits() as i32) } }
    ".toBigDecimal" { fn(this: &Value) -> Result<number::Decimal> { number::to_decimal(this) } }
}

builtins! { pub static RATIO in "clojure.lang.Ratio";
    ".-numerator" { fn(this: &Value) -> Result<Value> { Ratio::numerator(this) } }
    ".-denominator" { fn(this: &Value) -> Result<Value> { Ratio::denominator(this) } }
    ".bigIntegerValue" { fn(this: &Value) -> Result<Value> { number::to_big_integer(this).map(java) } }
    ".decimalValue" { fn(this: &Value) -> Result<number::Decimal> { number::to_decimal(this) } }
}
