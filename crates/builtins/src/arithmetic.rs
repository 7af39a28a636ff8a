//! Arithmetic and comparison. Compiled code inlines longs and doubles, and calls the one- and
//! two-argument bodies here for the rest of the tower.

use clj_runtime::number::{self, Number};
use clj_runtime::{Rest, Result, Value, builtins, throw};

/// Combines `first` with each of `more` in turn.
#[inline]
fn fold(first: Value, more: Rest, combine: fn(&Value, &Value) -> Result<Value>) -> Result<Value> {
    more.into_iter().try_fold(first, |result, next| combine(&result, &next?))
}

/// Whether `holds` for each neighbouring pair, looking no further than the first that fails.
#[inline]
fn chain(x: &Value, y: &Value, more: Rest, holds: fn(&Value, &Value) -> Result<bool>) -> Result<bool> {
    if !holds(x, y)? {
        return Ok(false);
    }
    let mut previous = y.clone();
    for next in more {
        let next = next?;
        if !holds(&previous, &next)? {
            return Ok(false);
        }
        previous = next;
    }
    Ok(true)
}

/// `x` itself, if it is a number or `nil`.
pub(crate) fn as_number(x: &Value) -> Result<Value> {
    if !x.is_nil() {
        Number::expect(x)?;
    }
    Ok(x.clone())
}

/// The lowest bit of an integer of any class.
#[inline]
fn is_odd(n: &Value) -> Result<bool> {
    match Number::of(n) {
        Some(Number::Long(n)) => Ok(n & 1 == 1),
        Some(Number::Big(n)) => Ok(n.bit(0)),
        _ if n.is_nil() => Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "Argument must be an integer: ")),
        _ => Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "Argument must be an integer: {n}")),
    }
}

macro_rules! arithmetic {
    (
        folds {
            $($(#[doc = $fold_doc:literal])+
            $fold:literal = $combine:path, $(none $identity:literal,)? one $single:expr;)*
        }
        chains { $($(#[doc = $chain_doc:literal])+ $chain:literal = $holds:path;)* }
        forwarded {
            $($(#[doc = $doc:literal])+
            $name:literal ($($parameter:ident),+) -> $output:ty = $function:path;)*
        }
    ) => {
        builtins! { pub static TABLE in "clojure.core";
            $($(#[doc = $fold_doc])+ $fold {
                $(fn() -> Value { Value::from($identity) })?
                fn(x: &Value) -> Result<Value> { $single(x) }
                fn(x: &Value, y: &Value) -> Result<Value> { $combine(x, y) }
                fn(x: &Value, y: &Value, z: &Value) -> Result<Value> { $combine(&$combine(x, y)?, z) }
                fn(x: &Value, y: &Value, more: Rest) -> Result<Value> {
                    fold($combine(x, y)?, more, $combine)
                }
            })*
            $($(#[doc = $chain_doc])+ $chain {
                fn(x: &Value) -> bool { true }
                fn(x: &Value, y: &Value) -> Result<bool> { $holds(x, y) }
                fn(x: &Value, y: &Value, z: &Value) -> Result<bool> { Ok($holds(x, y)? && $holds(y, z)?) }
                fn(x: &Value, y: &Value, more: Rest) -> Result<bool> { chain(x, y, more, $holds) }
            })*
            $($(#[doc = $doc])+ $name {
                fn($($parameter: &Value),+) -> Result<$output> { $function($($parameter),+) }
            })*
        }
    };
}

fn itself(x: &Value) -> Result<Value> {
    Ok(x.clone())
}

fn reciprocal(x: &Value) -> Result<Value> {
    number::divide(&1i64.into(), x)
}

#[inline]
fn is_even(n: &Value) -> Result<bool> {
    is_odd(n).map(|odd| !odd)
}

arithmetic! {
    folds {
        /// Adds its arguments; with none it gives 0. A sum of longs that overflows throws.
        "+" = number::add, none 0i64, one as_number;
        /// Adds like +, but a sum of longs that overflows becomes a BigInt.
        "+'" = number::add_promoting, none 0i64, one as_number;
        /// Multiplies its arguments; with none it gives 1. A product of longs that overflows throws.
        "*" = number::multiply, none 1i64, one as_number;
        /// Multiplies like *, but a product of longs that overflows becomes a BigInt.
        "*'" = number::multiply_promoting, none 1i64, one as_number;
        /// Takes the later arguments away from x, or negates x if it is alone. Overflow of longs throws.
        "-" = number::subtract, one number::negate;
        /// Subtracts like -, but a difference of longs that overflows becomes a BigInt.
        "-'" = number::subtract_promoting, one number::negate_promoting;
        /// Divides x by each later argument, or gives its reciprocal if it is alone.
        /// Integers that do not divide evenly give a ratio.
        "/" = number::divide, one reciprocal;
        /// The largest argument, or NaN if any is NaN.
        "max" = number::max, one itself;
        /// The smallest argument, or NaN if any is NaN.
        "min" = number::min, one itself;
    }
    chains {
        /// True when each number is less than the next.
        "<" = number::less;
        /// True when each number is less than or equal to the next.
        "<=" = number::less_or_equal;
        /// True when each number is greater than the next.
        ">" = number::greater;
        /// True when each number is greater than or equal to the next.
        ">=" = number::greater_or_equal;
        /// True when the numbers all stand for the same quantity, whatever their types.
        "==" = number::equal;
    }
    forwarded {
        /// x plus one. Overflow of a long throws.
        "inc" (x) -> Value = number::increment;
        /// x plus one, as a BigInt if a long would overflow.
        "inc'" (x) -> Value = number::increment_promoting;
        /// x minus one. Overflow of a long throws.
        "dec" (x) -> Value = number::decrement;
        /// x minus one, as a BigInt if a long would overflow.
        "dec'" (x) -> Value = number::decrement_promoting;
        /// The magnitude of a. Long/MIN_VALUE has none among the longs, and is returned as it is.
        "abs" (a) -> Value = number::abs;
        /// num divided by div, rounded towards zero.
        "quot" (num, div) -> Value = number::quotient;
        /// What quot leaves over. It has the sign of num.
        "rem" (num, div) -> Value = number::remainder;
        /// What is left of num after a division by div that rounds down. It has the sign of div.
        "mod" (num, div) -> Value = number::modulus;
        /// True when the number is zero.
        "zero?" (num) -> bool = number::is_zero;
        /// True when the number is above zero.
        "pos?" (num) -> bool = number::is_positive;
        /// True when the number is below zero.
        "neg?" (num) -> bool = number::is_negative;
        /// True when two divides n. Throws unless n is an integer.
        "even?" (n) -> bool = is_even;
        /// True when two does not divide n. Throws unless n is an integer.
        "odd?" (n) -> bool = is_odd;
        /// x plus y. Longs wrap around on overflow.
        "unchecked-add" (x, y) -> Value = number::add_wrapping;
        /// x minus y. Longs wrap around on overflow.
        "unchecked-subtract" (x, y) -> Value = number::subtract_wrapping;
        /// x times y. Longs wrap around on overflow.
        "unchecked-multiply" (x, y) -> Value = number::multiply_wrapping;
        /// x plus one. A long wraps around on overflow.
        "unchecked-inc" (x) -> Value = number::increment_wrapping;
        /// x minus one. A long wraps around on overflow.
        "unchecked-dec" (x) -> Value = number::decrement_wrapping;
        /// x with its sign changed. Long/MIN_VALUE stays as it is.
        "unchecked-negate" (x) -> Value = number::negate_wrapping;
    }
}
