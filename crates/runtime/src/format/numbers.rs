//! The numeric conversions. Like Java's, they round the digits that a double prints as, half up.

use std::iter::repeat_n;

use num_traits::{Signed, Zero};

use super::specifier::Specifier;
use crate::number::{BigInt, Decimal, MathContext, Number, Rounding};
use crate::value::View;
use crate::{Result, Text, Value, classes};

/// `digits` with their sign, a radix `prefix` and any zeros that the width calls for.
fn signed(specifier: &Specifier, is_negative: bool, prefix: &str, digits: &str) -> Text {
    let (open, close) = sign(specifier, is_negative);
    let length = open.len() + prefix.len() + digits.len() + close.len();
    let zeros =
        specifier.width.filter(|_| specifier.has('0')).map_or(0, |width| width.saturating_sub(length));
    [open, prefix].into_iter().chain(repeat_n("0", zeros)).chain([digits, close]).collect()
}

fn sign(specifier: &Specifier, is_negative: bool) -> (&'static str, &'static str) {
    match is_negative {
        true if specifier.has('(') => ("(", ")"),
        true => ("-", ""),
        false if specifier.has('+') => ("+", ""),
        false if specifier.has(' ') => (" ", ""),
        false => ("", ""),
    }
}

fn grouped(specifier: &Specifier, digits: String) -> String {
    if !specifier.has(',') {
        return digits;
    }
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    groups.collect::<Vec<_>>().join(",")
}

pub(super) fn integer(specifier: &Specifier, argument: &Value) -> Result<Text> {
    let (is_negative, digits) = match (Number::of(argument), specifier.conversion) {
        (Some(Number::Long(n)), 'd') => (n < 0, n.unsigned_abs().to_string()),
        (Some(Number::Long(n)), conversion) => {
            specifier.refuse("( +")?;
            let bits = match argument.view() {
                View::Byte(_) => u64::from(n as u8),
                View::Short(_) => u64::from(n as u16),
                View::Int(_) => u64::from(n as u32),
                _ => n as u64,
            };
            (false, if conversion == 'o' { format!("{bits:o}") } else { format!("{bits:x}") })
        }
        (Some(Number::Big(n)), conversion) if argument.class() == &classes::BIG_INTEGER => {
            let radix = match conversion {
                'd' => 10,
                'o' => 8,
                _ => 16,
            };
            (n.is_negative(), n.magnitude().to_str_radix(radix))
        }
        _ => return Err(specifier.wrong_type(argument)),
    };
    let prefix = match specifier.conversion {
        _ if !specifier.has('#') => "",
        'o' => "0",
        _ => "0x",
    };
    Ok(signed(specifier, is_negative, prefix, &grouped(specifier, digits)))
}

pub(super) fn floating(specifier: &Specifier, argument: &Value) -> Result<Text> {
    let (is_negative, decimal) = match Number::of(argument) {
        Some(Number::Double(x)) if x.is_nan() => return Ok(Text::from_iter(["NaN"])),
        Some(Number::Double(x)) if x.is_infinite() => {
            let (open, close) = sign(specifier, x < 0.0);
            return Ok(Text::from_iter([open, "Infinity", close]));
        }
        Some(Number::Double(x)) if specifier.conversion == 'a' => {
            return Ok(signed(
                specifier,
                x.is_sign_negative(),
                "0x",
                &hexadecimal(x.abs(), specifier.precision),
            ));
        }
        Some(Number::Double(x)) => (x.is_sign_negative(), Decimal::from_double(x)?),
        Some(Number::Decimal(x)) if specifier.conversion != 'a' => (x.unscaled().is_negative(), x.clone()),
        _ => return Err(specifier.wrong_type(argument)),
    };
    let precision = specifier.precision.unwrap_or(6);
    let digits = match specifier.conversion {
        'f' => fixed(specifier, decimal, precision)?,
        'e' => scientific(specifier, decimal, precision)?,
        _ => general(specifier, decimal, precision.max(1))?,
    };
    Ok(signed(specifier, is_negative, "", &digits))
}

/// `decimal` to `digits` significant digits, and the power of ten of the first.
fn significant(decimal: Decimal, digits: usize) -> Result<(Decimal, i64)> {
    if decimal.unscaled().is_zero() {
        return Ok((Decimal::new(BigInt::ZERO, 0), 0));
    }
    let rounded = decimal.round(MathContext { precision: digits as u32, rounding: Rounding::HalfUp })?;
    let exponent = rounded.precision() - 1 - rounded.scale();
    Ok((rounded, exponent))
}

fn with_fraction(specifier: &Specifier, mut whole: String, fraction: &str, places: usize) -> String {
    if places > 0 || specifier.has('#') {
        whole.push('.');
    }
    whole.extend(fraction.chars().chain(repeat_n('0', places - fraction.len())));
    whole
}

fn fixed(specifier: &Specifier, mut decimal: Decimal, places: usize) -> Result<String> {
    if decimal.scale() > places as i64 {
        decimal = decimal.with_scale(places as i64, Rounding::HalfUp)?;
    }
    let (whole, fraction) = decimal.plain_digits()?;
    Ok(with_fraction(specifier, grouped(specifier, whole), &fraction, places))
}

fn scientific(specifier: &Specifier, decimal: Decimal, places: usize) -> Result<String> {
    let (rounded, exponent) = significant(decimal, places + 1)?;
    let digits = rounded.unscaled().magnitude().to_string();
    Ok(format!("{}e{exponent:+03}", with_fraction(specifier, digits[..1].into(), &digits[1..], places)))
}

fn general(specifier: &Specifier, decimal: Decimal, digits: usize) -> Result<String> {
    match significant(decimal, digits)? {
        (rounded, exponent) if (-4..digits as i64).contains(&exponent) => {
            fixed(specifier, rounded, (digits as i64 - 1 - exponent) as usize)
        }
        (rounded, _) => scientific(specifier, rounded, digits - 1),
    }
}

/// A finite magnitude in hexadecimal with a binary exponent, rounded half to even.
fn hexadecimal(x: f64, precision: Option<usize>) -> String {
    const FRACTION_DIGITS: usize = 13;
    let places = precision.map(|places| places.max(1));
    let dropped = 4 * FRACTION_DIGITS.saturating_sub(places.unwrap_or(FRACTION_DIGITS));
    // A subnormal number is rounded from its first digit that is not zero.
    let scale = if dropped > 0 && x.is_subnormal() { 54 } else { 0 };
    let bits = match (x * (1_u64 << scale) as f64).to_bits() {
        bits if dropped == 0 => bits,
        bits => (bits + (1 << (dropped - 1)) - 1 + (bits >> dropped & 1)) >> dropped << dropped,
    };
    let biased = (bits >> 52) as i64;
    let exponent = if bits == 0 { 0 } else { biased.max(1) - 1023 - scale };
    let fraction = format!("{:013x}", bits & ((1 << 52) - 1));
    let fraction = fraction.trim_end_matches('0');
    let zeros = "0".repeat(places.unwrap_or(1).saturating_sub(fraction.len()));
    format!("{}.{fraction}{zeros}p{exponent}", biased.min(1))
}
