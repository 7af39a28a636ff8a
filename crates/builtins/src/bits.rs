//! Operations on the bits of longs, and wrapping arithmetic on 32-bit integers.

use clj_runtime::builtins;
use clj_runtime::{Rest, Result, Value, number, throw};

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

fn fold(x: &Value, y: &Value, more: Rest, combine: fn(i64, i64) -> i64) -> Result<i64> {
    more.into_iter().try_fold(combine(bits(x)?, bits(y)?), |result, next| Ok(combine(result, bits(&next?)?)))
}

#[builtins]
impl clojure::core {
    /// The bits that are set in every argument.
    #[compiler(pure, inlined, intrinsic = Bits(Bitwise::And))]
    fn bit_and(x: &Value, y: &Value) -> Result<i64> {
        Ok(bits(x)? & bits(y)?)
    }

    #[overload]
    #[compiler(inlined, rewrite = Folds)]
    fn bit_and_more(x: &Value, y: &Value, more: Rest) -> Result<i64> {
        fold(x, y, more, |x, y| x & y)
    }

    /// The bits that are set in any argument.
    #[compiler(pure, inlined, intrinsic = Bits(Bitwise::Or))]
    fn bit_or(x: &Value, y: &Value) -> Result<i64> {
        Ok(bits(x)? | bits(y)?)
    }

    #[overload]
    #[compiler(inlined, rewrite = Folds)]
    fn bit_or_more(x: &Value, y: &Value, more: Rest) -> Result<i64> {
        fold(x, y, more, |x, y| x | y)
    }

    /// The bits that are set in an odd number of the arguments.
    #[compiler(pure, inlined, intrinsic = Bits(Bitwise::Xor))]
    fn bit_xor(x: &Value, y: &Value) -> Result<i64> {
        Ok(bits(x)? ^ bits(y)?)
    }

    #[overload]
    #[compiler(inlined, rewrite = Folds)]
    fn bit_xor_more(x: &Value, y: &Value, more: Rest) -> Result<i64> {
        fold(x, y, more, |x, y| x ^ y)
    }

    /// The bits of x that are set in no later argument.
    #[compiler(pure, inlined)]
    fn bit_and_not(x: &Value, y: &Value) -> Result<i64> {
        Ok(bits(x)? & !bits(y)?)
    }

    #[overload]
    #[compiler(inlined, rewrite = Folds)]
    fn bit_and_not_more(x: &Value, y: &Value, more: Rest) -> Result<i64> {
        fold(x, y, more, |x, y| x & !y)
    }

    /// x with every bit inverted.
    #[compiler(pure, inlined, rewrite = With("bit-xor", -1))]
    fn bit_not(x: &Value) -> Result<i64> {
        Ok(!bits(x)?)
    }

    /// x moved n bits to the left. Only the low six bits of n count.
    #[compiler(pure, inlined, intrinsic = Bits(Bitwise::ShiftLeft))]
    fn bit_shift_left(x: &Value, n: &Value) -> Result<i64> {
        Ok(bits(x)?.wrapping_shl(bits(n)? as u32))
    }

    /// x moved n bits to the right, keeping its sign. Only the low six bits of n count.
    #[compiler(pure, inlined, intrinsic = Bits(Bitwise::ShiftRight))]
    fn bit_shift_right(x: &Value, n: &Value) -> Result<i64> {
        Ok(bits(x)?.wrapping_shr(bits(n)? as u32))
    }

    /// x moved n bits to the right, with zeros coming in. Only the low six bits of n count.
    #[compiler(pure, inlined, intrinsic = Bits(Bitwise::UnsignedShiftRight))]
    fn unsigned_bit_shift_right(x: &Value, n: &Value) -> Result<i64> {
        Ok((bits(x)? as u64).wrapping_shr(bits(n)? as u32) as i64)
    }

    /// x with bit n on. The lowest bit is 0.
    #[compiler(pure)]
    fn bit_set(x: &Value, n: &Value) -> Result<i64> {
        Ok(bits(x)? | mask(bits(n)?))
    }

    /// x with bit n off. The lowest bit is 0.
    #[compiler(pure)]
    fn bit_clear(x: &Value, n: &Value) -> Result<i64> {
        Ok(bits(x)? & !mask(bits(n)?))
    }

    /// x with bit n inverted. The lowest bit is 0.
    #[compiler(pure)]
    fn bit_flip(x: &Value, n: &Value) -> Result<i64> {
        Ok(bits(x)? ^ mask(bits(n)?))
    }

    /// True when bit n of x is on. The lowest bit is 0.
    #[compiler(pure)]
    fn bit_test(x: &Value, n: &Value) -> Result<bool> {
        Ok(bits(x)? & mask(bits(n)?) != 0)
    }

    /// x plus y, wrapping around at 32 bits.
    #[compiler(pure, inlined, intrinsic = OnInts(Add))]
    fn unchecked_add_int(x: i32, y: i32) -> i32 {
        x.wrapping_add(y)
    }

    /// x minus y, wrapping around at 32 bits.
    #[compiler(pure, inlined, intrinsic = OnInts(Subtract))]
    fn unchecked_subtract_int(x: i32, y: i32) -> i32 {
        x.wrapping_sub(y)
    }

    /// x times y, wrapping around at 32 bits.
    #[compiler(pure, inlined, intrinsic = OnInts(Multiply))]
    fn unchecked_multiply_int(x: i32, y: i32) -> i32 {
        x.wrapping_mul(y)
    }

    /// The quotient of two 32-bit integers, rounded towards zero.
    #[compiler(pure, inlined)]
    fn unchecked_divide_int(x: i32, y: i32) -> Result<i32> {
        Ok(x.wrapping_div(divisor(y)?))
    }

    /// The remainder of two 32-bit integers, with the sign of x.
    #[compiler(pure, inlined)]
    fn unchecked_remainder_int(x: i32, y: i32) -> Result<i32> {
        Ok(x.wrapping_rem(divisor(y)?))
    }

    /// x plus one, wrapping around at 32 bits.
    #[compiler(pure, inlined, rewrite = With("unchecked-add-int", 1))]
    fn unchecked_inc_int(x: i32) -> i32 {
        x.wrapping_add(1)
    }

    /// x minus one, wrapping around at 32 bits.
    #[compiler(pure, inlined, rewrite = With("unchecked-subtract-int", 1))]
    fn unchecked_dec_int(x: i32) -> i32 {
        x.wrapping_sub(1)
    }

    /// x with its sign changed, wrapping around at 32 bits.
    #[compiler(pure, inlined)]
    fn unchecked_negate_int(x: i32) -> i32 {
        x.wrapping_neg()
    }
}
