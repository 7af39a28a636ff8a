//! The members of `Math` for integers: those that throw on overflow, round a quotient, or give a wide product.

use clj_runtime::{Result, Thrown, members, number, throw};
use num_integer::Integer;

fn int_overflow() -> Thrown {
    throw!(ARITHMETIC_EXCEPTION, "integer overflow")
}

/// An integer type in which Java does arithmetic.
trait Width: TryFrom<i128> + Into<i128> + Copy {
    const OVERFLOW: fn() -> Thrown;
}

impl Width for i32 {
    const OVERFLOW: fn() -> Thrown = int_overflow;
}

impl Width for i64 {
    const OVERFLOW: fn() -> Thrown = number::long_overflow;
}

fn exact<T: Width>(n: i128) -> Result<T> {
    n.try_into().map_err(|_| T::OVERFLOW())
}

/// The quotient as `divide` rounds it, in a type where it cannot overflow.
fn quotient<T: Width>(x: T, y: T, divide: fn(&i128, &i128) -> i128) -> Result<i128> {
    if y.into() == 0 {
        Err(throw!(ARITHMETIC_EXCEPTION, "/ by zero"))
    } else {
        Ok(divide(&x.into(), &y.into()))
    }
}

/// The quotient that rounds down, and its remainder.
fn floor_division(x: i64, y: i64) -> Result<(i64, i64)> {
    match y {
        0 => Err(throw!(ARITHMETIC_EXCEPTION, "/ by zero")),
        -1 => Ok((x.wrapping_neg(), 0)),
        _ => Ok(x.div_mod_floor(&y)),
    }
}

fn ceiling_remainder(x: i64, y: i64) -> Result<i64> {
    Ok((i128::from(x) - quotient(x, y, Integer::div_ceil)? * i128::from(y)) as i64)
}

fn exponent(n: i32) -> Result<u32> {
    n.try_into().map_err(|_| throw!(ARITHMETIC_EXCEPTION, "negative exponent"))
}

fn unsigned_overflow(name: &str) -> Thrown {
    throw!(ARITHMETIC_EXCEPTION, "unsigned {name} overflow")
}

fn no_magnitude(class: &str) -> Thrown {
    throw!(ARITHMETIC_EXCEPTION, "Overflow to represent absolute value of {class}.MIN_VALUE")
}

#[members(pure)]
impl (java::lang::Math, java::lang::StrictMath) {
    fn floor_div(x: i64, y: i64) -> Result<i64> {
        Ok(floor_division(x, y)?.0)
    }

    #[overload]
    fn floor_div_of_ints(x: i32, y: i32) -> Result<i32> {
        Ok(floor_division(x.into(), y.into())?.0 as i32)
    }

    fn floor_mod(x: i64, y: i64) -> Result<i64> {
        Ok(floor_division(x, y)?.1)
    }

    #[overload]
    fn floor_mod_by_int(x: i64, y: i32) -> Result<i32> {
        Ok(floor_division(x, y.into())?.1 as i32)
    }

    fn add_exact(x: i64, y: i64) -> Result<i64> {
        x.checked_add(y).ok_or_else(number::long_overflow)
    }

    #[overload]
    fn add_exact_of_ints(x: i32, y: i32) -> Result<i32> {
        x.checked_add(y).ok_or_else(int_overflow)
    }

    fn subtract_exact(x: i64, y: i64) -> Result<i64> {
        x.checked_sub(y).ok_or_else(number::long_overflow)
    }

    #[overload]
    fn subtract_exact_of_ints(x: i32, y: i32) -> Result<i32> {
        x.checked_sub(y).ok_or_else(int_overflow)
    }

    fn multiply_exact(x: i64, y: i64) -> Result<i64> {
        x.checked_mul(y).ok_or_else(number::long_overflow)
    }

    #[overload]
    fn multiply_exact_of_ints(x: i32, y: i32) -> Result<i32> {
        x.checked_mul(y).ok_or_else(int_overflow)
    }

    fn increment_exact(x: i64) -> Result<i64> {
        x.checked_add(1).ok_or_else(number::long_overflow)
    }

    #[overload]
    fn increment_exact_int(int: i32) -> Result<i32> {
        int.checked_add(1).ok_or_else(int_overflow)
    }

    fn decrement_exact(x: i64) -> Result<i64> {
        x.checked_sub(1).ok_or_else(number::long_overflow)
    }

    #[overload]
    fn decrement_exact_int(int: i32) -> Result<i32> {
        int.checked_sub(1).ok_or_else(int_overflow)
    }

    fn negate_exact(x: i64) -> Result<i64> {
        x.checked_neg().ok_or_else(number::long_overflow)
    }

    #[overload]
    fn negate_exact_int(int: i32) -> Result<i32> {
        int.checked_neg().ok_or_else(int_overflow)
    }

    fn to_int_exact(x: i32) -> i32 {
        x
    }

    fn abs_exact(x: i64) -> Result<i64> {
        x.checked_abs().ok_or_else(|| no_magnitude("Long"))
    }

    #[overload]
    fn abs_exact_int(int: i32) -> Result<i32> {
        int.checked_abs().ok_or_else(|| no_magnitude("Integer"))
    }

    fn divide_exact(x: i64, y: i64) -> Result<i64> {
        exact(quotient(x, y, |x, y| x / y)?)
    }

    #[overload]
    fn divide_exact_of_ints(x: i32, y: i32) -> Result<i32> {
        exact(quotient(x, y, |x, y| x / y)?)
    }

    fn floor_div_exact(x: i64, y: i64) -> Result<i64> {
        exact(quotient(x, y, Integer::div_floor)?)
    }

    #[overload]
    fn floor_div_exact_of_ints(x: i32, y: i32) -> Result<i32> {
        exact(quotient(x, y, Integer::div_floor)?)
    }

    fn ceil_div_exact(x: i64, y: i64) -> Result<i64> {
        exact(quotient(x, y, Integer::div_ceil)?)
    }

    #[overload]
    fn ceil_div_exact_of_ints(x: i32, y: i32) -> Result<i32> {
        exact(quotient(x, y, Integer::div_ceil)?)
    }

    fn ceil_div(x: i64, y: i64) -> Result<i64> {
        Ok(quotient(x, y, Integer::div_ceil)? as i64)
    }

    #[overload]
    fn ceil_div_of_ints(x: i32, y: i32) -> Result<i32> {
        Ok(quotient(x, y, Integer::div_ceil)? as i32)
    }

    fn ceil_mod(x: i64, y: i64) -> Result<i64> {
        ceiling_remainder(x, y)
    }

    #[overload]
    fn ceil_mod_by_int(x: i64, y: i32) -> Result<i32> {
        Ok(ceiling_remainder(x, y.into())? as i32)
    }

    fn pow_exact(x: i64, n: i32) -> Result<i64> {
        x.checked_pow(exponent(n)?).ok_or_else(number::long_overflow)
    }

    #[overload]
    fn pow_exact_of_int(x: i32, n: i32) -> Result<i32> {
        x.checked_pow(exponent(n)?).ok_or_else(int_overflow)
    }

    fn unsigned_pow_exact(x: i64, n: i32) -> Result<i64> {
        Ok((x as u64).checked_pow(exponent(n)?).ok_or_else(|| unsigned_overflow("long"))? as i64)
    }

    #[overload]
    fn unsigned_pow_exact_of_int(x: i32, n: i32) -> Result<i32> {
        Ok((x as u32).checked_pow(exponent(n)?).ok_or_else(|| unsigned_overflow("integer"))? as i32)
    }

    fn unsigned_multiply_exact(x: i64, y: i64) -> Result<i64> {
        Ok((x as u64).checked_mul(y as u64).ok_or_else(|| unsigned_overflow("long"))? as i64)
    }

    #[overload]
    fn unsigned_multiply_exact_by_int(x: i64, y: i32) -> Result<i64> {
        Self::unsigned_multiply_exact(x, (y as u32).into())
    }

    #[overload]
    fn unsigned_multiply_exact_of_ints(x: i32, y: i32) -> Result<i32> {
        Ok((x as u32).checked_mul(y as u32).ok_or_else(|| unsigned_overflow("integer"))? as i32)
    }

    fn multiply_full(x: i32, y: i32) -> i64 {
        i64::from(x) * i64::from(y)
    }

    fn multiply_high(x: i64, y: i64) -> i64 {
        ((i128::from(x) * i128::from(y)) >> 64) as i64
    }

    fn unsigned_multiply_high(x: i64, y: i64) -> i64 {
        ((u128::from(x as u64) * u128::from(y as u64)) >> 64) as i64
    }
}
