//! `Math`. A member with overloads picks one by its arguments' classes.

use std::f64::consts;

use clj_runtime::number::{self, Number};
use clj_runtime::{Result, Value, builtins, throw};
use num_integer::Integer;

/// `max` or `min`, in doubles unless both are integers.
fn extreme(x: &Value, y: &Value, pick: fn(&Value, &Value) -> Result<Value>) -> Result<Value> {
    match (Number::expect(x)?, Number::expect(y)?) {
        (Number::Long(_), Number::Long(_)) => pick(x, y),
        (x, y) => pick(&x.to_double().into(), &y.to_double().into()),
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

/// Where C gives one for a power of one, Java gives NaN.
fn power(base: f64, exponent: f64) -> f64 {
    if base.abs() == 1.0 && !exponent.is_finite() { f64::NAN } else { base.powf(exponent) }
}

fn next_after(x: f64, towards: f64) -> f64 {
    match x.partial_cmp(&towards) {
        Some(std::cmp::Ordering::Less) => x.next_up(),
        Some(std::cmp::Ordering::Greater) => x.next_down(),
        Some(std::cmp::Ordering::Equal) => towards,
        None => f64::NAN,
    }
}

fn ulp(x: f64) -> f64 {
    match x.abs() {
        f64::INFINITY => f64::INFINITY,
        f64::MAX => f64::MAX - f64::MAX.next_down(),
        magnitude => magnitude.next_up() - magnitude,
    }
}

macro_rules! math {
    (doubles { $($name:literal($($x:ident),+) = $function:path;)* } $($more:tt)*) => {
        builtins! { pub static MATH in "java.lang.Math";
            $($name { fn($($x: f64),+) -> f64 { $function($($x),+) } })*
            $($more)*
        }
    };
}

// The JVM takes the rarer functions from fdlibm, as `libm` does; the system library differs in last digits.
math! {
    doubles {
        "sqrt"(x) = f64::sqrt;
        "cbrt"(x) = libm::cbrt;
        "pow"(base, exponent) = power;
        "exp"(x) = f64::exp;
        "expm1"(x) = libm::expm1;
        "log"(x) = f64::ln;
        "log10"(x) = f64::log10;
        "log1p"(x) = libm::log1p;
        "sin"(x) = f64::sin;
        "cos"(x) = f64::cos;
        "tan"(x) = f64::tan;
        "asin"(x) = libm::asin;
        "acos"(x) = libm::acos;
        "atan"(x) = libm::atan;
        "atan2"(y, x) = libm::atan2;
        "sinh"(x) = libm::sinh;
        "cosh"(x) = libm::cosh;
        "tanh"(x) = f64::tanh;
        "hypot"(x, y) = f64::hypot;
        "floor"(x) = f64::floor;
        "ceil"(x) = f64::ceil;
        "rint"(x) = f64::round_ties_even;
        "toRadians"(degrees) = f64::to_radians;
        "toDegrees"(radians) = f64::to_degrees;
        "copySign"(magnitude, sign) = f64::copysign;
        "IEEEremainder"(x, y) = libm::remainder;
        "fma"(x, y, z) = f64::mul_add;
        "nextUp"(x) = f64::next_up;
        "nextDown"(x) = f64::next_down;
        "nextAfter"(x, towards) = next_after;
        "ulp"(x) = ulp;
    }
    "-PI" { fn() -> f64 { consts::PI } }
    "-TAU" { fn() -> f64 { consts::TAU } }
    "-E" { fn() -> f64 { consts::E } }
    "random" { fn() -> f64 { fastrand::f64() } }
    "abs" { fn(x: &Value) -> Result<Value> { number::abs(x) } }
    "max" { fn(x: &Value, y: &Value) -> Result<Value> { extreme(x, y, number::max) } }
    "min" { fn(x: &Value, y: &Value) -> Result<Value> { extreme(x, y, number::min) } }
    "round" { fn(x: f64) -> i64 { (x.floor() as i64).saturating_add((x - x.floor() >= 0.5).into()) } }
    "signum" { fn(x: f64) -> f64 { if x == 0.0 { x } else { x.signum() } } }
    "scalb" { fn(x: f64, exponent: i32) -> f64 { libm::scalbn(x, exponent) } }
    "getExponent" { fn(x: f64) -> i32 { (x.abs().to_bits() >> 52) as i32 - 1023 } }
    "floorDiv" { fn(x: i64, y: i64) -> Result<i64> { Ok(floor_division(x, y)?.0) } }
    "floorMod" { fn(x: i64, y: i64) -> Result<i64> { Ok(floor_division(x, y)?.1) } }
    "addExact" { fn(x: i64, y: i64) -> Result<i64> { x.checked_add(y).ok_or_else(number::long_overflow) } }
    "subtractExact" {
        fn(x: i64, y: i64) -> Result<i64> { x.checked_sub(y).ok_or_else(number::long_overflow) }
    }
    "multiplyExact" {
        fn(x: i64, y: i64) -> Result<i64> { x.checked_mul(y).ok_or_else(number::long_overflow) }
    }
    "incrementExact" { fn(x: i64) -> Result<i64> { x.checked_add(1).ok_or_else(number::long_overflow) } }
    "decrementExact" { fn(x: i64) -> Result<i64> { x.checked_sub(1).ok_or_else(number::long_overflow) } }
    "negateExact" { fn(x: i64) -> Result<i64> { x.checked_neg().ok_or_else(number::long_overflow) } }
    "toIntExact" { fn(x: i32) -> i32 { x } }
}
