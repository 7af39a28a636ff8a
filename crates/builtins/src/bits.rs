//! Operations on the bits of longs, and wrapping arithmetic on 32-bit integers.

use clj_runtime::number::{self, to_int};
use clj_runtime::{Rest, Result, Value, builtins, throw};

#[inline(always)]
fn bits(x: &Value) -> Result<i64> {
    number::as_fixed_integer(x).ok_or_else(|| match x.is_nil() {
        true => x.cast_error(&clj_runtime::classes::LONG),
        false => {
            throw!(ILLEGAL_ARGUMENT_EXCEPTION, "bit operation not supported for: class {}", x.class_name())
        }
    })
}

/// The long with only bit `n` set. Like every shift, it counts modulo 64.
#[inline(always)]
fn mask(n: i64) -> i64 {
    1i64.wrapping_shl(n as u32)
}

fn divisor(y: i32) -> Result<i32> {
    if y == 0 { Err(throw!(ARITHMETIC_EXCEPTION, "/ by zero")) } else { Ok(y) }
}

macro_rules! operations {
    (
        folds { $($(#[doc = $fold_doc:literal])+ $fold:literal = |$x:ident, $y:ident| $combine:expr;)* }
        longs {
            $($(#[doc = $long_doc:literal])+
            $long:literal = |$($operand:ident),+| -> $output:ty $result:block)*
        }
        ints { $($(#[doc = $int_doc:literal])+ $int:literal = |$($narrow:ident),+| $wrapped:expr;)* }
    ) => {
        builtins! { pub static TABLE in "clojure.core";
            $($(#[doc = $fold_doc])+ $fold {
                fn($x: &Value, $y: &Value) -> Result<i64> {
                    let ($x, $y) = (bits($x)?, bits($y)?);
                    Ok($combine)
                }
                fn($x: &Value, $y: &Value, more: Rest) -> Result<i64> {
                    let combine = |$x: i64, $y: i64| $combine;
                    let first = combine(bits($x)?, bits($y)?);
                    more.into_iter().try_fold(first, |result, next| Ok(combine(result, bits(&next?)?)))
                }
            })*
            $($(#[doc = $long_doc])+ $long {
                fn($($operand: &Value),+) -> Result<$output> {
                    $(let $operand = bits($operand)?;)+
                    Ok($result)
                }
            })*
            $($(#[doc = $int_doc])+ $int {
                fn($($narrow: &Value),+) -> Result<Value> {
                    $(let $narrow = to_int($narrow)?;)+
                    Ok(Value::int($wrapped))
                }
            })*
        }
    };
}

operations! {
    folds {
        /// The bits that are set in every argument.
        "bit-and" = |x, y| x & y;
        /// The bits that are set in any argument.
        "bit-or" = |x, y| x | y;
        /// The bits that are set in an odd number of the arguments.
        "bit-xor" = |x, y| x ^ y;
        /// The bits of x that are set in no later argument.
        "bit-and-not" = |x, y| x & !y;
    }
    longs {
        /// x with every bit inverted.
        "bit-not" = |x| -> i64 { !x }
        /// x moved n bits to the left. Only the low six bits of n count.
        "bit-shift-left" = |x, n| -> i64 { x.wrapping_shl(n as u32) }
        /// x moved n bits to the right, keeping its sign. Only the low six bits of n count.
        "bit-shift-right" = |x, n| -> i64 { x.wrapping_shr(n as u32) }
        /// x moved n bits to the right, with zeros coming in. Only the low six bits of n count.
        "unsigned-bit-shift-right" = |x, n| -> i64 { (x as u64).wrapping_shr(n as u32) as i64 }
        /// x with bit n on. The lowest bit is 0.
        "bit-set" = |x, n| -> i64 { x | mask(n) }
        /// x with bit n off. The lowest bit is 0.
        "bit-clear" = |x, n| -> i64 { x & !mask(n) }
        /// x with bit n inverted. The lowest bit is 0.
        "bit-flip" = |x, n| -> i64 { x ^ mask(n) }
        /// True when bit n of x is on. The lowest bit is 0.
        "bit-test" = |x, n| -> bool { x & mask(n) != 0 }
    }
    ints {
        /// x plus y, wrapping around at 32 bits.
        "unchecked-add-int" = |x, y| x.wrapping_add(y);
        /// x minus y, wrapping around at 32 bits.
        "unchecked-subtract-int" = |x, y| x.wrapping_sub(y);
        /// x times y, wrapping around at 32 bits.
        "unchecked-multiply-int" = |x, y| x.wrapping_mul(y);
        /// The quotient of two 32-bit integers, rounded towards zero.
        "unchecked-divide-int" = |x, y| x.wrapping_div(divisor(y)?);
        /// The remainder of two 32-bit integers, with the sign of x.
        "unchecked-remainder-int" = |x, y| x.wrapping_rem(divisor(y)?);
        /// x plus one, wrapping around at 32 bits.
        "unchecked-inc-int" = |x| x.wrapping_add(1);
        /// x minus one, wrapping around at 32 bits.
        "unchecked-dec-int" = |x| x.wrapping_sub(1);
        /// x with its sign changed, wrapping around at 32 bits.
        "unchecked-negate-int" = |x| x.wrapping_neg();
    }
}
