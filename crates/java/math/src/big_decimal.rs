//! `BigDecimal`, `MathContext` and `RoundingMode`.

use clj_runtime::number::{self, BigInt, BigInteger, Decimal, MathContext, Number, Rounding};
use clj_runtime::{Ref, Result, Value, classes, members, throw};
use num_traits::{Float, Signed, Zero};

use crate::big_integer::power;
use crate::roots::{rounded_power, towards_scale};

pub(crate) fn decimal(value: &Value) -> Result<&Decimal> {
    Ok(value.expect::<Decimal>(&classes::BIG_DECIMAL)?)
}

pub(crate) fn divisor(value: &Value) -> Result<&Decimal> {
    Some(decimal(value)?)
        .filter(|x| !x.unscaled().is_zero())
        .ok_or_else(|| throw!(ARITHMETIC_EXCEPTION, "Division by zero"))
}

pub(crate) fn context(value: &Value) -> Result<MathContext> {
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
    if value.as_array().is_some() {
        return Decimal::parse(clj_java_lang::string::text_or_chars(value)?.as_str());
    }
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
    let whole = x.divide_to_scale(y, 0, Rounding::Down)?;
    let preferred = x.scale() - y.scale();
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

#[members]
impl java::math::BigDecimal {
    #[field]
    fn zero() -> Decimal {
        Decimal::new(0.into(), 0)
    }

    #[field]
    fn one() -> Decimal {
        Decimal::new(1.into(), 0)
    }

    #[field]
    fn two() -> Decimal {
        Decimal::new(2.into(), 0)
    }

    #[field]
    fn ten() -> Decimal {
        Decimal::new(10.into(), 0)
    }

    #[field]
    fn round_up() -> i32 {
        Rounding::Up as i32
    }

    #[field]
    fn round_down() -> i32 {
        Rounding::Down as i32
    }

    #[field]
    fn round_ceiling() -> i32 {
        Rounding::Ceiling as i32
    }

    #[field]
    fn round_floor() -> i32 {
        Rounding::Floor as i32
    }

    #[field]
    fn round_half_up() -> i32 {
        Rounding::HalfUp as i32
    }

    #[field]
    fn round_half_down() -> i32 {
        Rounding::HalfDown as i32
    }

    #[field]
    fn round_half_even() -> i32 {
        Rounding::HalfEven as i32
    }

    #[field]
    fn round_unnecessary() -> i32 {
        Rounding::Unnecessary as i32
    }

    fn new(x: &Value) -> Result<Decimal> {
        exactly(x)
    }

    #[overload]
    fn new_with_scale_or_context(x: &Value, scale_or_context: &Value) -> Result<Decimal> {
        match scale_or_context.downcast::<MathContext>() {
            Some(context) => exactly(x)?.round(**context),
            None => Ok(Decimal::new(number::to_big_integer(x)?, number::to_int(scale_or_context)?)),
        }
    }

    fn value_of(x: &Value) -> Result<Decimal> {
        Ok(Number::expect(x)?.to_decimal()?.into_owned())
    }

    #[overload]
    fn value_of_scale(unscaled: i64, scale: i32) -> Decimal {
        Decimal::new(unscaled.into(), scale)
    }

    fn scale(this: &Value) -> Result<i32> {
        Ok(decimal(this)?.scale() as i32)
    }

    fn precision(this: &Value) -> Result<i32> {
        Ok(decimal(this)?.precision() as i32)
    }

    fn signum(this: &Value) -> Result<i32> {
        Ok(decimal(this)?.unscaled().cmp(&BigInt::ZERO) as i32)
    }

    fn unscaled_value(this: &Value) -> Result<Value> {
        Ok(BigInteger::java(decimal(this)?.unscaled().clone()))
    }

    fn to_big_integer(this: &Value) -> Result<Value> {
        number::to_big_integer(this).map(BigInteger::java)
    }

    fn to_plain_string(this: &Value) -> Result<String> {
        let (whole, fraction) = decimal(this)?.plain_digits()?;
        let sign = if decimal(this)?.unscaled().is_negative() { "-" } else { "" };
        Ok([sign, &whole, if fraction.is_empty() { "" } else { "." }, &fraction].concat())
    }

    fn set_scale(this: &Value, scale: i32) -> Result<Decimal> {
        decimal(this)?.with_scale(scale.into(), Rounding::Unnecessary)
    }

    #[overload]
    fn set_scale_mode(this: &Value, scale: i32, mode: &Value) -> Result<Decimal> {
        decimal(this)?.with_scale(scale.into(), rounding(mode)?)
    }

    fn round(this: &Value, to: &Value) -> Result<Decimal> {
        decimal(this)?.clone().round(context(to)?)
    }

    fn strip_trailing_zeros(this: &Value) -> Result<Decimal> {
        Ok(decimal(this)?.normalized())
    }

    fn move_point_left(this: &Value, places: i32) -> Result<Decimal> {
        move_point(decimal(this)?, places.into())
    }

    fn move_point_right(this: &Value, places: i32) -> Result<Decimal> {
        move_point(decimal(this)?, -i64::from(places))
    }

    fn negate(this: &Value) -> Result<Decimal> {
        Ok(decimal(this)?.negated())
    }

    fn abs(this: &Value) -> Result<Decimal> {
        decimal(this).and_then(|x| Decimal::checked(x.unscaled().abs(), x.scale()))
    }

    fn max(this: &Value, other: &Value) -> Result<Value> {
        number::max(other, this)
    }

    fn min(this: &Value, other: &Value) -> Result<Value> {
        number::min(other, this)
    }

    fn add(this: &Value, other: &Value) -> Result<Decimal> {
        decimal(this)?.plus(decimal(other)?)
    }

    #[overload]
    fn add_to(this: &Value, other: &Value, to: &Value) -> Result<Decimal> {
        decimal(this)?.plus(decimal(other)?)?.round(context(to)?)
    }

    fn subtract(this: &Value, other: &Value) -> Result<Decimal> {
        decimal(this)?.minus(decimal(other)?)
    }

    #[overload]
    fn subtract_to(this: &Value, other: &Value, to: &Value) -> Result<Decimal> {
        decimal(this)?.minus(decimal(other)?)?.round(context(to)?)
    }

    fn multiply(this: &Value, other: &Value) -> Result<Decimal> {
        decimal(this)?.times(decimal(other)?)
    }

    #[overload]
    fn multiply_to(this: &Value, other: &Value, to: &Value) -> Result<Decimal> {
        decimal(this)?.times(decimal(other)?)?.round(context(to)?)
    }

    fn divide(this: &Value, other: &Value) -> Result<Decimal> {
        decimal(this)?.divide(divisor(other)?, MathContext::UNLIMITED)
    }

    #[overload]
    fn divide_mode_or_context(this: &Value, other: &Value, mode_or_context: &Value) -> Result<Decimal> {
        let (x, y) = (decimal(this)?, divisor(other)?);
        match mode_or_context.downcast::<MathContext>() {
            Some(context) => x.divide(y, **context),
            None => x.divide_to_scale(y, x.scale(), rounding(mode_or_context)?),
        }
    }

    #[overload]
    fn divide_mode(this: &Value, other: &Value, scale: i32, mode: &Value) -> Result<Decimal> {
        decimal(this)?.divide_to_scale(divisor(other)?, scale.into(), rounding(mode)?)
    }

    fn pow(this: &Value, exponent: i32) -> Result<Decimal> {
        let x = decimal(this)?;
        Decimal::checked(power(x.unscaled(), exponent)?, x.scale() * i64::from(exponent))
    }

    #[overload]
    fn pow_to(this: &Value, exponent: i32, to: &Value) -> Result<Decimal> {
        match context(to)? {
            MathContext { precision: 0, .. } => Self::pow(this, exponent),
            context => rounded_power(decimal(this)?, exponent, context),
        }
    }

    fn divide_to_integral_value(this: &Value, other: &Value) -> Result<Decimal> {
        divide_whole(decimal(this)?, divisor(other)?).map(|[whole, _]| whole)
    }

    #[overload]
    fn divide_to_integral_value_within(this: &Value, other: &Value, to: &Value) -> Result<Decimal> {
        let (x, y, context) = (decimal(this)?, divisor(other)?, context(to)?);
        let [whole, _] = divide_whole(x, y)?;
        if context.precision == 0 || whole.unscaled().is_zero() {
            return Ok(whole);
        }
        let whole = whole.normalized();
        if whole.precision() > context.precision.into() {
            return Err(throw!(ARITHMETIC_EXCEPTION, "Division impossible"));
        }
        towards_scale(whole, x.scale() - y.scale(), context)
    }

    fn remainder(this: &Value, other: &Value) -> Result<Decimal> {
        divide_whole(decimal(this)?, divisor(other)?).map(|[_, left]| left)
    }

    fn divide_and_remainder(this: &Value, other: &Value) -> Result<Value> {
        let parts = divide_whole(decimal(this)?, divisor(other)?)?;
        clj_runtime::array::from_items(&classes::BIG_DECIMAL, parts.into_iter().map(Value::from))
    }

    fn to_big_integer_exact(this: &Value) -> Result<Value> {
        exact_integer(this).map(BigInteger::java)
    }

    fn long_value_exact(this: &Value) -> Result<i64> {
        exact(this)
    }

    fn int_value_exact(this: &Value) -> Result<i32> {
        exact(this)
    }

    fn short_value_exact(this: &Value) -> Result<i16> {
        exact(this)
    }

    fn byte_value_exact(this: &Value) -> Result<i8> {
        exact(this)
    }

    fn ulp(this: &Value) -> Result<Decimal> {
        Decimal::checked(1.into(), decimal(this)?.scale())
    }

    fn scale_by_power_of_ten(this: &Value, power: i32) -> Result<Decimal> {
        decimal(this).and_then(|x| Decimal::checked(x.unscaled().clone(), x.scale() - i64::from(power)))
    }
}

#[members]
impl java::math::MathContext {
    #[field]
    fn unlimited() -> Ref<MathContext> {
        Ref::new(MathContext::UNLIMITED)
    }

    #[field]
    fn decimal32() -> Ref<MathContext> {
        Ref::new(MathContext { precision: 7, ..MathContext::DECIMAL64 })
    }

    #[field]
    fn decimal64() -> Ref<MathContext> {
        Ref::new(MathContext::DECIMAL64)
    }

    #[field]
    fn decimal128() -> Ref<MathContext> {
        Ref::new(MathContext { precision: 34, ..MathContext::DECIMAL64 })
    }

    fn new(precision: i32) -> Result<Ref<MathContext>> {
        MathContext::new(precision, Rounding::HalfUp).map(Ref::new)
    }

    #[overload]
    fn new_from_text(text: &str) -> Result<Ref<MathContext>> {
        let parts = text.strip_prefix("precision=").and_then(|rest| rest.split_once(" roundingMode="));
        let parts = parts.and_then(|(precision, mode)| Some((precision.parse().ok()?, mode)));
        let (precision, mode) =
            parts.ok_or_else(|| throw!(ILLEGAL_ARGUMENT_EXCEPTION, "bad string format"))?;
        MathContext::new(precision, Rounding::named(mode)?).map(Ref::new)
    }

    #[overload]
    fn new_with_mode(precision: i32, mode: &Value) -> Result<Ref<MathContext>> {
        MathContext::new(precision, rounding(mode)?).map(Ref::new)
    }

    fn get_precision(this: &Value) -> Result<i32> {
        Ok(context(this)?.precision as i32)
    }

    fn get_rounding_mode(this: &Value) -> Result<Ref<Rounding>> {
        Ok(Ref::new(context(this)?.rounding))
    }
}

#[members]
impl java::math::RoundingMode {
    #[field]
    fn up() -> Ref<Rounding> {
        Ref::new(Rounding::Up)
    }

    #[field]
    fn down() -> Ref<Rounding> {
        Ref::new(Rounding::Down)
    }

    #[field]
    fn ceiling() -> Ref<Rounding> {
        Ref::new(Rounding::Ceiling)
    }

    #[field]
    fn floor() -> Ref<Rounding> {
        Ref::new(Rounding::Floor)
    }

    #[field]
    fn half_up() -> Ref<Rounding> {
        Ref::new(Rounding::HalfUp)
    }

    #[field]
    fn half_down() -> Ref<Rounding> {
        Ref::new(Rounding::HalfDown)
    }

    #[field]
    fn half_even() -> Ref<Rounding> {
        Ref::new(Rounding::HalfEven)
    }

    #[field]
    fn unnecessary() -> Ref<Rounding> {
        Ref::new(Rounding::Unnecessary)
    }

    fn value_of(name_or_number: &Value) -> Result<Ref<Rounding>> {
        name_or_number.as_str().map_or_else(|| rounding(name_or_number), Rounding::named).map(Ref::new)
    }

    fn ordinal(this: &Value) -> Result<i32> {
        Ok(rounding(this)? as i32)
    }
}
