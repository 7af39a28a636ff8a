//! Arithmetic and comparison. Compiled code inlines longs and doubles, and calls the one- and
//! two-argument bodies here for the rest of the tower.

use clj_runtime::builtins;
use clj_runtime::number::{self, Number};
use clj_runtime::{Rest, Result, Value, throw};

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

fn reciprocal(x: &Value) -> Result<Value> {
    number::divide(&1i64.into(), x)
}

#[builtins]
impl clojure::core {
    /// Adds its arguments; with none it gives 0. A sum of longs that overflows throws.
    #[name("+")]
    fn add() -> i64 {
        0
    }

    #[overload]
    fn add_one(x: &Value) -> Result<Value> {
        as_number(x)
    }

    #[overload]
    #[compiler(inlined, intrinsic = Checked(Add), rewrite = Unchecked("unchecked-add"))]
    fn add_two(x: &Value, y: &Value) -> Result<Value> {
        number::add(x, y)
    }

    #[overload]
    #[compiler(inlined)]
    fn add_three(x: &Value, y: &Value, z: &Value) -> Result<Value> {
        number::add(&number::add(x, y)?, z)
    }

    #[overload]
    #[compiler(inlined, rewrite = Folds)]
    fn add_more(x: &Value, y: &Value, more: Rest) -> Result<Value> {
        fold(number::add(x, y)?, more, number::add)
    }

    /// Adds like +, but a sum of longs that overflows becomes a BigInt.
    #[name("+'")]
    fn add_promoting() -> i64 {
        0
    }

    #[overload]
    #[compiler(rewrite = OnDoubles("+"))]
    fn add_promoting_one(x: &Value) -> Result<Value> {
        as_number(x)
    }

    #[overload]
    #[compiler(inlined, rewrite = OnDoubles("+"))]
    fn add_promoting_two(x: &Value, y: &Value) -> Result<Value> {
        number::add_promoting(x, y)
    }

    #[overload]
    #[compiler(inlined)]
    fn add_promoting_three(x: &Value, y: &Value, z: &Value) -> Result<Value> {
        number::add_promoting(&number::add_promoting(x, y)?, z)
    }

    #[overload]
    #[compiler(inlined, rewrite = Folds)]
    fn add_promoting_more(x: &Value, y: &Value, more: Rest) -> Result<Value> {
        fold(number::add_promoting(x, y)?, more, number::add_promoting)
    }

    /// Multiplies its arguments; with none it gives 1. A product of longs that overflows throws.
    #[name("*")]
    fn multiply() -> i64 {
        1
    }

    #[overload]
    fn multiply_one(x: &Value) -> Result<Value> {
        as_number(x)
    }

    #[overload]
    #[compiler(inlined, intrinsic = Checked(Multiply), rewrite = Unchecked("unchecked-multiply"))]
    fn multiply_two(x: &Value, y: &Value) -> Result<Value> {
        number::multiply(x, y)
    }

    #[overload]
    #[compiler(inlined)]
    fn multiply_three(x: &Value, y: &Value, z: &Value) -> Result<Value> {
        number::multiply(&number::multiply(x, y)?, z)
    }

    #[overload]
    #[compiler(inlined, rewrite = Folds)]
    fn multiply_more(x: &Value, y: &Value, more: Rest) -> Result<Value> {
        fold(number::multiply(x, y)?, more, number::multiply)
    }

    /// Multiplies like *, but a product of longs that overflows becomes a BigInt.
    #[name("*'")]
    fn multiply_promoting() -> i64 {
        1
    }

    #[overload]
    #[compiler(rewrite = OnDoubles("*"))]
    fn multiply_promoting_one(x: &Value) -> Result<Value> {
        as_number(x)
    }

    #[overload]
    #[compiler(inlined, rewrite = OnDoubles("*"))]
    fn multiply_promoting_two(x: &Value, y: &Value) -> Result<Value> {
        number::multiply_promoting(x, y)
    }

    #[overload]
    #[compiler(inlined)]
    fn multiply_promoting_three(x: &Value, y: &Value, z: &Value) -> Result<Value> {
        number::multiply_promoting(&number::multiply_promoting(x, y)?, z)
    }

    #[overload]
    #[compiler(inlined, rewrite = Folds)]
    fn multiply_promoting_more(x: &Value, y: &Value, more: Rest) -> Result<Value> {
        fold(number::multiply_promoting(x, y)?, more, number::multiply_promoting)
    }

    /// Takes the later arguments away from x, or negates x if it is alone. Overflow of longs throws.
    #[name("-")]
    #[compiler(inlined, intrinsic = Negate, rewrite = Unchecked("unchecked-negate"))]
    fn subtract(x: &Value) -> Result<Value> {
        number::negate(x)
    }

    #[overload]
    #[compiler(inlined, intrinsic = Checked(Subtract), rewrite = Unchecked("unchecked-subtract"))]
    fn subtract_two(x: &Value, y: &Value) -> Result<Value> {
        number::subtract(x, y)
    }

    #[overload]
    #[compiler(inlined)]
    fn subtract_three(x: &Value, y: &Value, z: &Value) -> Result<Value> {
        number::subtract(&number::subtract(x, y)?, z)
    }

    #[overload]
    #[compiler(inlined, rewrite = Folds)]
    fn subtract_more(x: &Value, y: &Value, more: Rest) -> Result<Value> {
        fold(number::subtract(x, y)?, more, number::subtract)
    }

    /// Subtracts like -, but a difference of longs that overflows becomes a BigInt.
    #[name("-'")]
    #[compiler(rewrite = OnDoubles("-"))]
    fn subtract_promoting(x: &Value) -> Result<Value> {
        number::negate_promoting(x)
    }

    #[overload]
    #[compiler(inlined, rewrite = OnDoubles("-"))]
    fn subtract_promoting_two(x: &Value, y: &Value) -> Result<Value> {
        number::subtract_promoting(x, y)
    }

    #[overload]
    #[compiler(inlined)]
    fn subtract_promoting_three(x: &Value, y: &Value, z: &Value) -> Result<Value> {
        number::subtract_promoting(&number::subtract_promoting(x, y)?, z)
    }

    #[overload]
    #[compiler(inlined, rewrite = Folds)]
    fn subtract_promoting_more(x: &Value, y: &Value, more: Rest) -> Result<Value> {
        fold(number::subtract_promoting(x, y)?, more, number::subtract_promoting)
    }

    /// Divides x by each later argument, or gives its reciprocal if it is alone.
    /// Integers that do not divide evenly give a ratio.
    #[name("/")]
    fn divide(x: &Value) -> Result<Value> {
        reciprocal(x)
    }

    #[overload]
    #[compiler(inlined, intrinsic = Divide)]
    fn divide_two(x: &Value, y: &Value) -> Result<Value> {
        number::divide(x, y)
    }

    #[overload]
    #[compiler(inlined)]
    fn divide_three(x: &Value, y: &Value, z: &Value) -> Result<Value> {
        number::divide(&number::divide(x, y)?, z)
    }

    #[overload]
    #[compiler(inlined, rewrite = Folds)]
    fn divide_more(x: &Value, y: &Value, more: Rest) -> Result<Value> {
        fold(number::divide(x, y)?, more, number::divide)
    }

    /// The largest argument, or NaN if any is NaN.
    fn max(x: Value) -> Value {
        x
    }

    #[overload]
    #[compiler(inlined, intrinsic = Maximum)]
    fn max_two(x: &Value, y: &Value) -> Result<Value> {
        number::max(x, y)
    }

    #[overload]
    #[compiler(inlined)]
    fn max_three(x: &Value, y: &Value, z: &Value) -> Result<Value> {
        number::max(&number::max(x, y)?, z)
    }

    #[overload]
    #[compiler(inlined, rewrite = Folds)]
    fn max_more(x: &Value, y: &Value, more: Rest) -> Result<Value> {
        fold(number::max(x, y)?, more, number::max)
    }

    /// The smallest argument, or NaN if any is NaN.
    fn min(x: Value) -> Value {
        x
    }

    #[overload]
    #[compiler(inlined, intrinsic = Minimum)]
    fn min_two(x: &Value, y: &Value) -> Result<Value> {
        number::min(x, y)
    }

    #[overload]
    #[compiler(inlined)]
    fn min_three(x: &Value, y: &Value, z: &Value) -> Result<Value> {
        number::min(&number::min(x, y)?, z)
    }

    #[overload]
    #[compiler(inlined, rewrite = Folds)]
    fn min_more(x: &Value, y: &Value, more: Rest) -> Result<Value> {
        fold(number::min(x, y)?, more, number::min)
    }

    /// True when each number is less than the next.
    #[name("<")]
    fn less(_x: &Value) -> bool {
        true
    }

    #[overload]
    #[compiler(inlined, intrinsic = Compare(Comparison::Less))]
    fn less_two(x: &Value, y: &Value) -> Result<bool> {
        number::less(x, y)
    }

    #[overload]
    #[compiler(intrinsic = Between(Comparison::Less))]
    fn less_three(x: &Value, y: &Value, z: &Value) -> Result<bool> {
        Ok(number::less(x, y)? && number::less(y, z)?)
    }

    #[overload]
    fn less_more(x: &Value, y: &Value, more: Rest) -> Result<bool> {
        chain(x, y, more, number::less)
    }

    /// True when each number is less than or equal to the next.
    #[name("<=")]
    fn less_or_equal(_x: &Value) -> bool {
        true
    }

    #[overload]
    #[compiler(inlined, intrinsic = Compare(Comparison::LessOrEqual))]
    fn less_or_equal_two(x: &Value, y: &Value) -> Result<bool> {
        number::less_or_equal(x, y)
    }

    #[overload]
    #[compiler(intrinsic = Between(Comparison::LessOrEqual))]
    fn less_or_equal_three(x: &Value, y: &Value, z: &Value) -> Result<bool> {
        Ok(number::less_or_equal(x, y)? && number::less_or_equal(y, z)?)
    }

    #[overload]
    fn less_or_equal_more(x: &Value, y: &Value, more: Rest) -> Result<bool> {
        chain(x, y, more, number::less_or_equal)
    }

    /// True when each number is greater than the next.
    #[name(">")]
    fn greater(_x: &Value) -> bool {
        true
    }

    #[overload]
    #[compiler(inlined, intrinsic = Compare(Comparison::Greater))]
    fn greater_two(x: &Value, y: &Value) -> Result<bool> {
        number::greater(x, y)
    }

    #[overload]
    #[compiler(intrinsic = Between(Comparison::Greater))]
    fn greater_three(x: &Value, y: &Value, z: &Value) -> Result<bool> {
        Ok(number::greater(x, y)? && number::greater(y, z)?)
    }

    #[overload]
    fn greater_more(x: &Value, y: &Value, more: Rest) -> Result<bool> {
        chain(x, y, more, number::greater)
    }

    /// True when each number is greater than or equal to the next.
    #[name(">=")]
    fn greater_or_equal(_x: &Value) -> bool {
        true
    }

    #[overload]
    #[compiler(inlined, intrinsic = Compare(Comparison::GreaterOrEqual))]
    fn greater_or_equal_two(x: &Value, y: &Value) -> Result<bool> {
        number::greater_or_equal(x, y)
    }

    #[overload]
    #[compiler(intrinsic = Between(Comparison::GreaterOrEqual))]
    fn greater_or_equal_three(x: &Value, y: &Value, z: &Value) -> Result<bool> {
        Ok(number::greater_or_equal(x, y)? && number::greater_or_equal(y, z)?)
    }

    #[overload]
    fn greater_or_equal_more(x: &Value, y: &Value, more: Rest) -> Result<bool> {
        chain(x, y, more, number::greater_or_equal)
    }

    /// True when the numbers all stand for the same quantity, whatever their types.
    #[name("==")]
    fn same_number(_x: &Value) -> bool {
        true
    }

    #[overload]
    #[compiler(inlined, intrinsic = Compare(Comparison::Equal))]
    fn same_number_two(x: &Value, y: &Value) -> Result<bool> {
        number::equal(x, y)
    }

    #[overload]
    #[compiler(intrinsic = Between(Comparison::Equal))]
    fn same_number_three(x: &Value, y: &Value, z: &Value) -> Result<bool> {
        Ok(number::equal(x, y)? && number::equal(y, z)?)
    }

    #[overload]
    fn same_number_more(x: &Value, y: &Value, more: Rest) -> Result<bool> {
        chain(x, y, more, number::equal)
    }

    /// x plus one. Overflow of a long throws.
    #[compiler(inlined, rewrite = With("+", 1))]
    fn inc(x: &Value) -> Result<Value> {
        number::increment(x)
    }

    /// x plus one, as a BigInt if a long would overflow.
    #[name("inc'")]
    #[compiler(inlined, rewrite = OnDoubles("inc"))]
    fn inc_promoting(x: &Value) -> Result<Value> {
        number::increment_promoting(x)
    }

    /// x minus one. Overflow of a long throws.
    #[compiler(inlined, rewrite = With("-", 1))]
    fn dec(x: &Value) -> Result<Value> {
        number::decrement(x)
    }

    /// x minus one, as a BigInt if a long would overflow.
    #[name("dec'")]
    #[compiler(inlined, rewrite = OnDoubles("dec"))]
    fn dec_promoting(x: &Value) -> Result<Value> {
        number::decrement_promoting(x)
    }

    /// The magnitude of a. Long/MIN_VALUE has none among the longs, and is returned as it is.
    #[compiler(inlined, intrinsic = Absolute)]
    fn abs(a: &Value) -> Result<Value> {
        number::abs(a)
    }

    /// num divided by div, rounded towards zero.
    #[compiler(inlined, intrinsic = Quotient)]
    fn quot(num: &Value, div: &Value) -> Result<Value> {
        number::quotient(num, div)
    }

    /// What quot leaves over. It has the sign of num.
    #[compiler(inlined, intrinsic = Remainder)]
    fn rem(num: &Value, div: &Value) -> Result<Value> {
        number::remainder(num, div)
    }

    /// What is left of num after a division by div that rounds down. It has the sign of div.
    #[compiler(intrinsic = Modulus)]
    fn r#mod(num: &Value, div: &Value) -> Result<Value> {
        number::modulus(num, div)
    }

    /// True when the number is zero.
    #[compiler(inlined, rewrite = With("==", 0))]
    fn is_zero(num: &Value) -> Result<bool> {
        number::is_zero(num)
    }

    /// True when the number is above zero.
    #[compiler(inlined, rewrite = With(">", 0))]
    fn is_pos(num: &Value) -> Result<bool> {
        number::is_positive(num)
    }

    /// True when the number is below zero.
    #[compiler(inlined, rewrite = With("<", 0))]
    fn is_neg(num: &Value) -> Result<bool> {
        number::is_negative(num)
    }

    /// True when two divides n. Throws unless n is an integer.
    #[compiler(intrinsic = IsEven)]
    fn is_even(n: &Value) -> Result<bool> {
        is_odd(n).map(|odd| !odd)
    }

    /// True when two does not divide n. Throws unless n is an integer.
    #[compiler(intrinsic = IsOdd)]
    fn is_odd(n: &Value) -> Result<bool> {
        is_odd(n)
    }

    /// x plus y. Longs wrap around on overflow.
    #[compiler(inlined, intrinsic = Wrapping(Add))]
    fn unchecked_add(x: &Value, y: &Value) -> Result<Value> {
        number::add_wrapping(x, y)
    }

    /// x minus y. Longs wrap around on overflow.
    #[compiler(inlined, intrinsic = Wrapping(Subtract))]
    fn unchecked_subtract(x: &Value, y: &Value) -> Result<Value> {
        number::subtract_wrapping(x, y)
    }

    /// x times y. Longs wrap around on overflow.
    #[compiler(inlined, intrinsic = Wrapping(Multiply))]
    fn unchecked_multiply(x: &Value, y: &Value) -> Result<Value> {
        number::multiply_wrapping(x, y)
    }

    /// x plus one. A long wraps around on overflow.
    #[compiler(inlined, rewrite = With("unchecked-add", 1))]
    fn unchecked_inc(x: &Value) -> Result<Value> {
        number::increment_wrapping(x)
    }

    /// x minus one. A long wraps around on overflow.
    #[compiler(inlined, rewrite = With("unchecked-subtract", 1))]
    fn unchecked_dec(x: &Value) -> Result<Value> {
        number::decrement_wrapping(x)
    }

    /// x with its sign changed. Long/MIN_VALUE stays as it is.
    #[compiler(inlined)]
    fn unchecked_negate(x: &Value) -> Result<Value> {
        number::negate_wrapping(x)
    }
}
