//! Numbers to and from text: Java's spellings, and the reader's literals.

use std::fmt::{Debug, Display, LowerExp};
use std::str::FromStr;

use num_bigint::BigInt;
use num_traits::{Num, ToPrimitive};
use rustc_apfloat::{Float, ieee};

use super::Decimal;
use crate::{Result, Text, Thrown, Value, throw};

/// Appends a long in decimal.
#[inline]
pub fn write_long(n: i64, out: &mut Text) {
    out.push_str(itoa::Buffer::new().format(n));
}

/// Appends `Double.toString`.
pub fn write_double(x: f64, out: &mut Text) {
    write_shortest(x, out);
}

/// Appends `Float.toString`.
pub fn write_float(x: f32, out: &mut Text) {
    write_shortest(x, out);
}

fn write_shortest<F: Copy + Debug + Display + LowerExp + FromStr + PartialEq + Into<f64>>(
    x: F,
    out: &mut Text,
) {
    let wide: f64 = x.into();
    if wide.is_infinite() {
        return out.push_str(if wide < 0.0 { "-Infinity" } else { "Infinity" });
    }
    let is_plain = wide == 0.0 || wide.is_nan() || (1e-3..1e7).contains(&wide.abs());
    let spelt = |places: usize| if is_plain { format!("{x:.places$}") } else { format!("{x:.places$e}") };
    let shortest = if is_plain { format!("{x:?}") } else { format!("{x:e}") };
    // Only a short binary fraction can lie midway between two spellings. Java then picks the even one.
    // And two spellings can stand for one number only if they have nearly all the digits that its type has.
    let is_long = shortest.len() > if size_of::<F>() == size_of::<f32>() { 6 } else { 15 };
    let may_tie = is_long && wide.fract() != 0.0 && (wide * f64::from(1 << 26)).fract() == 0.0;
    let text = match shortest.split_once('.') {
        // Java gives at least two digits, and they are the nearest two.
        None if !is_plain => spelt(1),
        Some((_, rest)) if may_tie => {
            let even = spelt(rest.find('e').unwrap_or(rest.len()));
            if even.parse().is_ok_and(|again: F| again == x) { even } else { shortest }
        }
        _ => shortest,
    };
    out.push_str(&if is_plain { text } else { text.replace('e', "E") });
}

/// Splits off a leading `+` or `-`, and says whether it was `-`.
pub(super) fn split_sign(text: &str) -> (bool, &str) {
    (text.starts_with('-'), text.strip_prefix(['+', '-']).unwrap_or(text))
}

fn is_digits(text: &str, radix: u32) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_digit(radix))
}

/// `Long.parseLong`.
pub fn parse_long(text: &str) -> Option<i64> {
    text.parse().ok()
}

/// `Double.parseDouble`.
pub fn parse_double(text: &str) -> Option<f64> {
    let (negative, unsigned) = split_sign(text.trim_matches(|c| c <= ' '));
    let magnitude = match unsigned.strip_suffix(['d', 'D', 'f', 'F']).unwrap_or(unsigned) {
        _ if unsigned == "NaN" => return Some(f64::NAN),
        _ if unsigned == "Infinity" => f64::INFINITY,
        hex if hex.starts_with("0x") || hex.starts_with("0X") => {
            f64::from_bits(hex.parse::<ieee::Double>().ok()?.to_bits() as u64)
        }
        digits if digits.starts_with(|c: char| c.is_ascii_digit() || c == '.') => digits.parse().ok()?,
        _ => return None,
    };
    Some(if negative { -magnitude } else { magnitude })
}

/// The `BigInteger` constructor.
pub fn parse_big(text: &str, radix: u32) -> Result<BigInt> {
    let digits = split_sign(text).1;
    if !(2..=36).contains(&radix) {
        return Err(throw!(NUMBER_FORMAT_EXCEPTION, "Radix out of range"));
    }
    if digits.is_empty() {
        return Err(throw!(NUMBER_FORMAT_EXCEPTION, "Zero length BigInteger"));
    }
    BigInt::from_str_radix(text, radix)
        .ok()
        .filter(|_| is_digits(digits, radix))
        .ok_or_else(|| malformed(digits, radix))
}

/// Throws what Java does for text that is no number.
#[cold]
pub fn malformed(text: &str, radix: u32) -> Thrown {
    match radix {
        10 => throw!(NUMBER_FORMAT_EXCEPTION, "For input string: \"{text}\""),
        _ => throw!(NUMBER_FORMAT_EXCEPTION, "For input string: \"{text}\" under radix {radix}"),
    }
}

/// A `Long` if the integer fits one, else a `BigInt`.
fn narrowest(n: BigInt) -> Value {
    n.to_i64().map_or_else(|| n.into(), Value::from)
}

/// The number that the reader makes of a token, or `None` if it is not one.
pub fn parse_literal(token: &str) -> Result<Option<Value>> {
    let (negative, unsigned) = split_sign(token);
    if !unsigned.starts_with(|c: char| c.is_ascii_digit()) {
        return Ok(None);
    }
    if let Some((digits, radix, is_big)) = integer_syntax(unsigned) {
        if !is_big
            && radix == 10
            && let Ok(n) = digits.parse::<i64>()
        {
            return Ok(Some(if negative { -n } else { n }.into()));
        }
        let magnitude = parse_big(digits, radix)?;
        let n = if negative { -magnitude } else { magnitude };
        return Ok(Some(if is_big { n.into() } else { narrowest(n) }));
    }
    if let Some((above, below)) = token.split_once('/') {
        if !is_digits(split_sign(above).1, 10) || !is_digits(below, 10) {
            return Ok(None);
        }
        return super::divide(&narrowest(parse_big(above, 10)?), &narrowest(parse_big(below, 10)?)).map(Some);
    }
    match token.strip_suffix('M') {
        Some(decimal) if decimal.parse::<f64>().is_ok() => Ok(Some(Decimal::parse(decimal)?.into())),
        // Digits alone get here only as a bad octal.
        _ if is_digits(unsigned, 10) => Ok(None),
        _ => Ok(token.parse::<f64>().ok().map(Value::from)),
    }
}

/// The digits and radix of an unsigned integer literal, and whether it ends in `N`.
fn integer_syntax(literal: &str) -> Option<(&str, u32, bool)> {
    if let Some((radix, digits)) = literal.split_once(['r', 'R']) {
        let is_well_formed = radix.len() <= 2 && !radix.starts_with('0') && is_digits(digits, 36);
        return radix.parse().ok().filter(|_| is_well_formed).map(|radix| (digits, radix, false));
    }
    let plain = literal.strip_suffix('N').unwrap_or(literal);
    let (digits, radix) = match plain.strip_prefix('0') {
        None | Some("") => (plain, 10),
        Some(rest) => rest.strip_prefix(['x', 'X']).map_or((rest, 8), |hex| (hex, 16)),
    };
    is_digits(digits, radix).then_some((digits, radix, plain.len() < literal.len()))
}
