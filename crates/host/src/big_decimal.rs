//! `BigDecimal`, `MathContext` and `RoundingMode`.

use clj_runtime::number::{self, BigInt, BigInteger, Decimal, MathContext, Number, Rounding};
use clj_runtime::{Ref, Result, Value, builtins, classes, throw};
use num_traits::{Float, Signed, Zero};

use crate::big_integer::power;

fn decimal(value: &Value) -> Result<&Decimal> {
    Ok(value.expect::<Decimal>(&classes::BIG_DECIMAL)?)
}

fn divisor(value: &Value) -> Result<&Decimal> {
    Some(decimal(value)?)
        .filter(|x| !x.unscaled().is_zero())
        .ok_or_else(|| throw!(ARITHMETIC_EXCEPTION, "Division by zero"))
}

fn context(value: &Value) -> Result<MathContext> {
    Ok(**value.expect::<MathContext>(&classes::MATH_CONTEXT)?)
}

/// A `RoundingMode`, or the number that Java used for one before it had them.
fn rounding(value: &Value) -> Result<Rounding> {
    match number::as_fixed_integer(value) {
        Some(ordinal) => Rounding::numbered(ordinal),
        None => Ok(**value.expect::<Rounding>(&classes::ROUNDING_MODE)?),
    }
}

/// The constructor, for which a double is its exact binary value.
fn exactly(value: &Value) -> Result<Decimal> {
    let Some(Number::Double(x)) = Number::of(value).filter(|x| x.to_double().is_finite()) else {
        return number::to_decimal(value);
    };
    let (mantissa, exponent, sign) = x.integer_decode();
    let (signed, exponent) = (BigInt::from(mantissa) * sign, i32::from(exponent));
    Ok(match exponent {
        _ if mantissa == 0 => Decimal::new(signed, 0),
        0.. => Decimal::new(signed << exponent, 0),
        _ => Decimal::new(signed * power(&5.into(), -exponent)?, -exponent).trimmed(0),
    })
}

fn move_point(x: &Decimal, leftwards: i64) -> Result<Decimal> {
    let moved = Decimal::checked(x.unscaled().clone(), x.scale() + leftwards)?;
    moved.with_scale(moved.scale().max(0), Rounding::Down)
}

/// The whole part of the quotient, and what is left.
fn divide_whole(x: &Decimal, y: &Decimal) -> Result<[Decimal; 2]> {
    let (whole, preferred) = (x.divide_to_scale(y, 0, Rounding::Down)?, x.scale() - y.scale());
    let is_exact = preferred >= 0 || whole.unscaled().is_zero();
    let whole =
        if is_exact { whole.with_scale(preferred, Rounding::Down)? } else { whole.trimmed(preferred) };
    x.minus(&whole.times(y)?).map(|left| [whole, left])
}

fn exact_integer(x: &Value) -> Result<BigInt> {
    Ok(decimal(x)?.with_scale(0, Rounding::Unnecessary)?.unscaled().clone())
}

fn exact<T: TryFrom<BigInt>>(x: &Value) -> Result<T> {
    exact_integer(x)?.try_into().map_err(|_| throw!(ARITHMETIC_EXCEPTION, "Overflow"))
}

builtins! { pub static BIG_DECIMAL in "java.math.BigDecimal";
    "-ZERO" { fn() -> Decimal { Decimal::new(0.into(), 0) } }
    "-ONE" { fn() -> Decimal { Decimal::new(1.into(), 0) } }
    "-TWO" { fn() -> Decimal { Decimal::new(2.into(), 0) } }
    "-TEN" { fn() -> Decimal { Decimal::new(10.into(), 0) } }
    "-ROUND_UP" { fn() -> i32 { Rounding::Up as i32 } }
    "-ROUND_DOWN" { fn() -> i32 { Rounding::Down as i32 } }
    "-ROUND_CEILING" { fn() -> i32 { Rounding::Ceiling as i32 } }
    "-ROUND_FLOOR" { fn() -> i32 { Rounding::Floor as i32 } }
    "-ROUND_HALF_UP" { fn() -> i32 { Rounding::HalfUp as i32 } }
    "-ROUND_HALF_DOWN" { fn() -> i32 { Rounding::HalfDown as i32 } }
    "-ROUND_HALF_EVEN" { fn() -> i32 { Rounding::HalfEven as i32 } }
    "-ROUND_UNNECESSARY" { fn() -> i32 { Rounding::Unnecessary as i32 } }
    "new" {
        fn(x: &Value) -> Result<Decimal> { exactly(x) }
        fn(x: &Value, scale_or_context: &Value) -> Result<Decimal> {
            match scale_or_context.downcast::<MathContext>() {
                Some(context) => exactly(x)?.round(**context),
                None => Ok(Decimal::new(number::to_big_integer(x)?, number::to_int(scale_or_context)?)),
            }
        }
    }
    "valueOf" {
        fn(x: &Value) -> Result<Decimal> { Ok(Number::expect(x)?.to_decimal()?.into_owned()) }
        fn(unscaled: i64, scale: i32) -> Decimal { Decimal::new(unscaled.into(), scale) }
    }
    ".scale" { fn(this: &Value) -> Result<i32> { Ok(decimal(this)?.scale() as i32) } }
    ".precision" { fn(this: &Value) -> Result<i32> { Ok(decimal(this)?.precision() as i32) } }
    ".signum" { fn(this: &Value) -> Result<i32> { Ok(decimal(this)?.unscaled().cmp(&BigInt::ZERO) as i32) } }
    ".unscaledValue" {
        fn(this: &Value) -> Result<Value> { Ok(BigInteger::java(decimal(this)?.unscaled().clone())) }
    }
    ".toBigInteger" {
        fn(this: &Value) -> Result<Value> { number::to_big_integer(this).map(BigInteger::java) }
    }
    ".toPlainString" {
        fn(this: &Value) -> Result<String> {
            let (whole, fraction) = decimal(this)?.plain_digits()?;
            let sign = if decimal(this)?.unscaled().is_negative() { "-" } else { "" };
            Ok([sign, &whole, if fraction.is_empty() { "" } else { "." }, &fraction].concat())
        }
    }
    ".setScale" {
        fn(this: &Value, scale: i32) -> Result<Decimal> {
            decimal(this)?.with_scale(scale.into(), Rounding::Unnecessary)
        }
        fn(this: &Value, scale: i32, mode: &Value) -> Result<Decimal> {
            decimal(this)?.with_scale(scale.into(), rounding(mode)?)
        }
    }
    ".round" {
        fn(this: &Value, to: &Value) -> Result<Decimal> { decimal(this)?.clone().round(context(to)?) }
    }
    ".stripTrailingZeros" { fn(this: &Value) -> Result<Decimal> { Ok(decimal(this)?.normalized()) } }
    ".movePointLeft" {
        fn(this: &Value, places: i32) -> Result<Decimal> { move_point(decimal(this)?, places.into()) }
    }
    ".movePointRight" {
        fn(this: &Value, places: i32) -> Result<Decimal> { move_point(decimal(this)?, -i64::from(places)) }
    }
    ".negate" { fn(this: &Value) -> Result<Decimal> { Ok(decimal(this)?.negated()) } }
    ".abs" {
        fn(this: &Value) -> Result<Decimal> {
            decimal(this).and_then(|x| Decimal::checked(x.unscaled().abs(), x.scale()))
        }
    }
    ".max" { fn(this: &Value, other: &Value) -> Result<Value> { number::max(other, this) } }
    ".min" { fn(this: &Value, other: &Value) -> Result<Value> { number::min(other, this) } }
    ".add" {
        fn(this: &Value, other: &Value) -> Result<Decimal> { decimal(this)?.plus(decimal(other)?) }
        fn(this: &Value, other: &Value, to: &Value) -> Result<Decimal> {
            decimal(this)?.plus(decimal(other)?)?.round(context(to)?)
        }
    }
    ".subtract" {
        fn(this: &Value, other: &Value) -> Result<Decimal> { decimal(this)?.minus(decimal(other)?) }
        fn(this: &Value, other: &Value, to: &Value) -> Result<Decimal> {
            decimal(this)?.minus(decimal(other)?)?.round(context(to)?)
        }
    }
    ".multiply" {
        fn(this: &Value, other: &Value) -> Result<Decimal> { decimal(this)?.times(decimal(other)?) }
        fn(this: &Value, other: &Value, to: &Value) -> Result<Decimal> {
            decimal(this)?.times(decimal(other)?)?.round(context(to)?)
        }
    }
    ".divide" {
        fn(this: &Value, other: &Value) -> Result<Decimal> {
            decimal(this)?.divide(divisor(other)?, MathContext::UNLIMITED)
        }
        fn(this: &Value, other: &Value, mode_or_context: &Value) -> Result<Decimal> {
            let (x, y) = (decimal(this)?, divisor(other)?);
            match mode_or_context.downcast::<MathContext>() {
                Some(context) => x.divide(y, **context),
                None => x.divide_to_scale(y, x.scale(), rounding(mode_or_context)?),
            }
        }
        fn(this: &Value, other: &Value, scale: i32, mode: &Value) -> Result<Decimal> {
            decimal(this)?.divide_to_scale(divisor(other)?, scale.into(), rounding(mode)?)
        }
    }
    ".pow" {
        fn(this: &Value, exponent: i32) -> Result<Decimal> {
            let x = decimal(this)?;
            Decimal::checked(power(x.unscaled(), exponent)?, x.scale() * i64::from(exponent))
        }
    }
    ".divideToIntegralValue" {
        fn(this: &Value, other: &Value) -> Result<Decimal> { divide_whole(decimal(this)?, divisor(other)?).map(|[whole, _]| whole) }
    }
    ".remainder" {
        fn(this: &Value, other: &Value) -> Result<Decimal> { divide_whole(decimal(this)?, divisor(other)?).map(|[_, left]| left) }
    }
    ".divideAndRemainder" {
        fn(this: &Value, other: &Value) -> Result<Value> {
            let parts = divide_whole(decimal(this)?, divisor(other)?)?;
            clj_runtime::array::from_items(&classes::BIG_DECIMAL, parts.into_iter().map(Value::from))
        }
    }
    ".toBigIntegerExact" { fn(this: &Value) -> Result<Value> { exact_integer(this).map(BigInteger::java) } }
    ".longValueExact" { fn(this: &Value) -> Result<i64> { exact(this) } }
    ".intValueExact" { fn(this: &Value) -> Result<i32> { exact(this) } }
    ".ulp" { fn(this: &Value) -> Result<Decimal> { Decimal::checked(1.into(), decimal(this)?.scale()) } }
    ".scaleByPowerOfTen" {
        fn(this: &Value, power: i32) -> Result<Decimal> {
            decimal(this).and_then(|x| Decimal::checked(x.unscaled().clone(), x.scale() - i64::from(power)))
        }
    }
}

builtins! { pub static MATH_CONTEXT in "java.math.MathContext";
    "-UNLIMITED" { fn() -> Ref<MathContext> { Ref::new(MathContext::UNLIMITED) } }
    "-DECIMAL32" {
        fn() -> Ref<MathContext> { Ref::new(MathContext { precision: 7, ..MathContext::DECIMAL64 }) }
    }
    "-DECIMAL64" { fn() -> Ref<MathContext> { Ref::new(MathContext::DECIMAL64) } }
    "-DECIMAL128" {
        fn() -> Ref<MathContext> { Ref::new(MathContext { precision: 34, ..MathContext::DECIMAL64 }) }
    }
    "new" {
        fn(precision: i32) -> Result<Ref<MathContext>> {
            MathContext::new(precision, Rounding::HalfUp).map(Ref::new)
        }
        fn(precision: i32, mode: &Value) -> Result<Ref<MathContext>> {
            MathContext::new(precision, rounding(mode)?).map(Ref::new)
        }
    }
    ".getPrecision" { fn(this: &Value) -> Result<i32> { Ok(context(this)?.precision as i32) } }
    ".getRoundingMode" { fn(this: &Value) -> Result<Ref<Rounding>> { Ok(Ref::new(context(this)?.rounding)) } }
}

builtins! { pub static ROUNDING_MODE in "java.math.RoundingMode";
    "-UP" { fn() -> Ref<Rounding> { Ref::new(Rounding::Up) } }
    "-DOWN" { fn() -> Ref<Rounding> { Ref::new(Rounding::Down) } }
    "-CEILING" { fn() -> Ref<Rounding> { Ref::new(Rounding::Ceiling) } }
    "-FLOOR" { fn() -> Ref<Rounding> { Ref::new(Rounding::Floor) } }
    "-HALF_UP" { fn() -> Ref<Rounding> { Ref::new(Rounding::HalfUp) } }
    "-HALF_DOWN" { fn() -> Ref<Rounding> { Ref::new(Rounding::HalfDown) } }
    "-HALF_EVEN" { fn() -> Ref<Rounding> { Ref::new(Rounding::HalfEven) } }
    "-UNNECESSARY" { fn() -> Ref<Rounding> { Ref::new(Rounding::Unnecessary) } }
    "valueOf" { fn(name: &str) -> Result<Ref<Rounding>> { Rounding::named(name).map(Ref::new) } }
}
