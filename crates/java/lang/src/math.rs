//! `Math` and `StrictMath`.

use std::cmp::Ordering;
use std::f64::consts;

use clj_runtime::number::{self, Number};
use clj_runtime::value::View;
use clj_runtime::{Result, Value, members, throw};

use crate::floats;

/// It keeps the type of a number that Java has an overload for.
fn abs(x: &Value) -> Result<Value> {
    match x.view() {
        View::Int(n) => Ok(Value::int(n.wrapping_abs())),
        View::Float(x) => Ok(Value::float(x.abs())),
        _ => number::abs(x),
    }
}

/// `max` or `min`, in doubles unless both are integers or both floats.
fn extreme(x: &Value, y: &Value, towards: Ordering) -> Result<Value> {
    let pick = |a: i64, b: i64| if a.cmp(&b) == towards { a } else { b };
    Ok(match (x.view(), y.view(), Number::expect(x)?, Number::expect(y)?) {
        (View::Int(a), View::Int(b), ..) => Value::int(pick(a.into(), b.into()) as i32),
        (View::Float(a), View::Float(b), ..) => {
            Value::float(floats::extreme(a.into(), b.into(), towards) as f32)
        }
        (.., Number::Long(a), Number::Long(b)) => pick(a, b).into(),
        (.., a, b) => floats::extreme(a.to_double(), b.to_double(), towards).into(),
    })
}

fn round(x: f64) -> i64 {
    (x.floor() as i64).saturating_add((x - x.floor() >= 0.5).into())
}

/// Where C gives one for a power of one, Java gives NaN.
#[inline(always)]
fn power(base: f64, exponent: f64, raise: fn(f64, f64) -> f64) -> f64 {
    if base.abs() == 1.0 && !exponent.is_finite() { f64::NAN } else { raise(base, exponent) }
}

fn next_after(x: f64, towards: f64) -> f64 {
    match x.partial_cmp(&towards) {
        Some(Ordering::Less) => x.next_up(),
        Some(Ordering::Greater) => x.next_down(),
        Some(Ordering::Equal) => towards,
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

// The JVM takes the rarer functions from fdlibm, as `libm` does; the system library differs in last digits.
#[members(pure)]
impl (java::lang::Math, java::lang::StrictMath) {
    #[compiler(intrinsic = SquareRoot)]
    fn sqrt(x: f64) -> f64 {
        f64::sqrt(x)
    }

    fn cbrt(x: f64) -> f64 {
        libm::cbrt(x)
    }

    fn expm1(x: f64) -> f64 {
        libm::expm1(x)
    }

    fn log1p(x: f64) -> f64 {
        libm::log1p(x)
    }

    fn asin(x: f64) -> f64 {
        libm::asin(x)
    }

    fn acos(x: f64) -> f64 {
        libm::acos(x)
    }

    fn atan(x: f64) -> f64 {
        libm::atan(x)
    }

    fn atan2(y: f64, x: f64) -> f64 {
        libm::atan2(y, x)
    }

    fn sinh(x: f64) -> f64 {
        libm::sinh(x)
    }

    fn cosh(x: f64) -> f64 {
        libm::cosh(x)
    }

    fn floor(x: f64) -> f64 {
        f64::floor(x)
    }

    fn ceil(x: f64) -> f64 {
        f64::ceil(x)
    }

    fn rint(x: f64) -> f64 {
        f64::round_ties_even(x)
    }

    fn to_radians(degrees: f64) -> f64 {
        f64::to_radians(degrees)
    }

    fn to_degrees(radians: f64) -> f64 {
        f64::to_degrees(radians)
    }

    fn copy_sign(magnitude: f64, sign: f64) -> f64 {
        f64::copysign(magnitude, sign)
    }

    #[overload]
    fn copy_sign_of_floats(magnitude: f32, sign: f32) -> f32 {
        magnitude.copysign(sign)
    }

    #[name("IEEEremainder")]
    fn ieee_remainder(x: f64, y: f64) -> f64 {
        libm::remainder(x, y)
    }

    fn fma(x: f64, y: f64, z: f64) -> f64 {
        f64::mul_add(x, y, z)
    }

    #[overload]
    fn fma_of_floats(x: f32, y: f32, z: f32) -> f32 {
        x.mul_add(y, z)
    }

    fn next_up(x: f64) -> f64 {
        f64::next_up(x)
    }

    #[overload]
    fn next_up_float(float: f32) -> f32 {
        float.next_up()
    }

    fn next_down(x: f64) -> f64 {
        f64::next_down(x)
    }

    #[overload]
    fn next_down_float(float: f32) -> f32 {
        float.next_down()
    }

    fn next_after(x: f64, towards: f64) -> f64 {
        next_after(x, towards)
    }

    #[overload]
    fn next_after_float(float: f32, towards: f64) -> f32 {
        match f64::from(float).partial_cmp(&towards) {
            Some(Ordering::Less) => float.next_up(),
            Some(Ordering::Greater) => float.next_down(),
            _ => next_after(float.into(), towards) as f32,
        }
    }

    fn ulp(x: f64) -> f64 {
        ulp(x)
    }

    #[overload]
    fn ulp_float(float: f32) -> f32 {
        const MISSING_DIGITS: u32 = f64::MANTISSA_DIGITS - f32::MANTISSA_DIGITS;
        floats::extreme(
            ulp(float.into()) * f64::from(1 << MISSING_DIGITS),
            f32::from_bits(1).into(),
            Ordering::Greater,
        ) as f32
    }

    const PI: f64 = consts::PI;
    const TAU: f64 = consts::TAU;
    const E: f64 = consts::E;

    fn abs(x: &Value) -> Result<Value> {
        abs(x)
    }

    #[overload]
    #[compiler(intrinsic = Absolute)]
    fn abs_long(long: i64) -> i64 {
        long.wrapping_abs()
    }

    #[overload]
    #[compiler(intrinsic = Absolute)]
    fn abs_double(double: f64) -> f64 {
        double.abs()
    }

    fn max(x: &Value, y: &Value) -> Result<Value> {
        extreme(x, y, Ordering::Greater)
    }

    #[overload]
    #[compiler(intrinsic = Maximum)]
    fn max_of_longs(x: i64, y: i64) -> i64 {
        x.max(y)
    }

    #[overload]
    fn max_of_doubles(x: f64, y: f64) -> f64 {
        floats::extreme(x, y, Ordering::Greater)
    }

    fn min(x: &Value, y: &Value) -> Result<Value> {
        extreme(x, y, Ordering::Less)
    }

    #[overload]
    #[compiler(intrinsic = Minimum)]
    fn min_of_longs(x: i64, y: i64) -> i64 {
        x.min(y)
    }

    #[overload]
    fn min_of_doubles(x: f64, y: f64) -> f64 {
        floats::extreme(x, y, Ordering::Less)
    }

    fn clamp(x: f64, least: f64, most: f64) -> Result<f64> {
        if least.is_nan() || most.is_nan() || least.total_cmp(&most).is_gt() {
            return Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "{} > {}", Value::from(least), Value::from(most)));
        }
        Ok(floats::extreme(floats::extreme(x, least, Ordering::Greater), most, Ordering::Less))
    }

    #[overload]
    fn clamp_float(x: f32, least: f32, most: f32) -> Result<f32> {
        Ok(Self::clamp(x.into(), least.into(), most.into())? as f32)
    }

    #[overload]
    fn clamp_long(x: i64, least: i64, most: i64) -> Result<i64> {
        (least <= most)
            .then(|| x.clamp(least, most))
            .ok_or_else(|| throw!(ILLEGAL_ARGUMENT_EXCEPTION, "{least} > {most}"))
    }

    #[overload]
    fn clamp_to_int(x: i64, least: i32, most: i32) -> Result<i32> {
        Ok(Self::clamp_long(x, least.into(), most.into())? as i32)
    }

    fn round(x: f64) -> i64 {
        round(x)
    }

    #[overload]
    fn round_float(float: f32) -> i32 {
        round(float.into()).clamp(i32::MIN.into(), i32::MAX.into()) as i32
    }

    fn signum(x: f64) -> f64 {
        if x == 0.0 { x } else { x.signum() }
    }

    #[overload]
    fn signum_float(float: f32) -> f32 {
        if float == 0.0 { float } else { float.signum() }
    }

    fn scalb(x: f64, exponent: i32) -> f64 {
        libm::scalbn(x, exponent)
    }

    #[overload]
    fn scalb_float(float: f32, exponent: i32) -> f32 {
        libm::scalbnf(float, exponent)
    }

    fn get_exponent(x: f64) -> i32 {
        (x.abs().to_bits() >> 52) as i32 - 1023
    }

    #[overload]
    fn get_exponent_float(float: f32) -> i32 {
        (float.abs().to_bits() >> 23) as i32 - 127
    }
}

#[members]
impl (java::lang::Math, java::lang::StrictMath) {
    fn random() -> f64 {
        fastrand::f64()
    }
}

// These the JVM computes in its own way, unless it is asked for fdlibm's results.
#[members(pure)]
impl java::lang::Math {
    fn pow(base: f64, exponent: f64) -> f64 {
        power(base, exponent, f64::powf)
    }

    fn exp(x: f64) -> f64 {
        f64::exp(x)
    }

    fn log(x: f64) -> f64 {
        f64::ln(x)
    }

    fn log10(x: f64) -> f64 {
        f64::log10(x)
    }

    fn sin(x: f64) -> f64 {
        f64::sin(x)
    }

    fn cos(x: f64) -> f64 {
        f64::cos(x)
    }

    fn tan(x: f64) -> f64 {
        f64::tan(x)
    }

    fn tanh(x: f64) -> f64 {
        f64::tanh(x)
    }

    fn hypot(x: f64, y: f64) -> f64 {
        f64::hypot(x, y)
    }
}

#[members(pure)]
impl java::lang::StrictMath {
    fn pow(base: f64, exponent: f64) -> f64 {
        power(base, exponent, libm::pow)
    }

    fn exp(x: f64) -> f64 {
        libm::exp(x)
    }

    fn log(x: f64) -> f64 {
        libm::log(x)
    }

    fn log10(x: f64) -> f64 {
        libm::log10(x)
    }

    fn sin(x: f64) -> f64 {
        libm::sin(x)
    }

    fn cos(x: f64) -> f64 {
        libm::cos(x)
    }

    fn tan(x: f64) -> f64 {
        libm::tan(x)
    }

    fn tanh(x: f64) -> f64 {
        libm::tanh(x)
    }

    fn hypot(x: f64, y: f64) -> f64 {
        libm::hypot(x, y)
    }
}
