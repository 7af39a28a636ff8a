//! Arithmetic on fractions that cancels early, so that no greatest common divisor is of two products.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Signed, ToPrimitive, Zero};

use super::{BigRational, Decimal, Ratio};
use crate::Value;

/// The library's binary method takes a step for each bit of the larger, so a division evens them out first.
fn gcd(x: &BigInt, y: &BigInt) -> BigInt {
    let (small, large) = if x.bits() < y.bits() { (x, y) } else { (y, x) };
    if small.is_zero() {
        return large.abs();
    }
    let rest = large % small;
    match (small.magnitude().to_u64(), rest.magnitude().to_u64()) {
        (Some(small), Some(rest)) => small.gcd(&rest).into(),
        _ => small.gcd(&rest),
    }
}

pub(super) fn plus(x: &BigRational, y: &BigRational) -> BigRational {
    let common = gcd(x.denom(), y.denom());
    let own = x.denom() / &common;
    let sum = x.numer() * (y.denom() / &common) + y.numer() * &own;
    let cancelled = gcd(&sum, &common);
    BigRational::new_raw(sum / &cancelled, own * (y.denom() / cancelled))
}

pub(super) fn minus(x: &BigRational, y: &BigRational) -> BigRational {
    plus(x, &-y)
}

pub(super) fn times(x: &BigRational, y: &BigRational) -> BigRational {
    let (first, second) = (gcd(x.numer(), y.denom()), gcd(y.numer(), x.denom()));
    BigRational::new_raw(x.numer() / &first * (y.numer() / &second), x.denom() / second * (y.denom() / first))
}

/// `x` over `y` in lowest terms. Neither is zero or the least long.
pub(super) fn of_longs(x: i64, y: i64) -> BigRational {
    let common = x.unsigned_abs().gcd(&(y % x).unsigned_abs()) as i64 * y.signum();
    BigRational::new_raw((x / common).into(), (y / common).into())
}

/// The numerator and denominator of a ratio or a small integer, if both are longs.
#[inline]
pub(super) fn as_longs(value: &Value) -> Option<(i128, i128)> {
    let Some(ratio) = value.downcast::<Ratio>() else { return Some((value.as_small_integer()?.into(), 1)) };
    Some((ratio.value().numer().to_i64()?.into(), ratio.value().denom().to_i64()?.into()))
}

/// The nearest decimal of 16 digits, or the even one of two, if the fraction's parts are longs.
pub(super) fn sixteen_digits(fraction: &BigRational) -> Option<Decimal> {
    let (above, below) = (fraction.numer().to_i64()?, u64::try_from(fraction.denom().to_i64()?).ok()?);
    let divided = |scale: i32| {
        let shifted = |n: u64, places: i32| u128::from(n) * 10_u128.pow(places.max(0) as u32);
        let divisor = shifted(below, -scale);
        (shifted(above.unsigned_abs(), scale).div_rem(&divisor), divisor)
    };
    let mut scale = 15 + below.checked_ilog10()? as i32 - above.unsigned_abs().checked_ilog10()? as i32;
    scale += i32::from(divided(scale).0.0 < 10_u128.pow(15));
    let ((digits, rest), divisor) = divided(scale);
    let rounded = (digits + u128::from(2 * rest + (digits & 1) > divisor)) as i64;
    Some(Decimal::new((rounded * above.signum()).into(), scale))
}

#[cfg(test)]
mod tests {
    use super::super::MathContext;
    use super::*;

    #[test]
    fn fractions_of_longs_agree_with_those_of_any_size() {
        let sizes = [1, -1, 2, 3, -7, 10, 64, 999, 1 << 53, 20_000_000_000_000_005, i64::MAX, -i64::MAX];
        for (x, y) in sizes.into_iter().flat_map(|x| sizes.map(|y| (x, y))) {
            let fraction = of_longs(x, y);
            assert_eq!(fraction.clone().into_raw(), BigRational::new(x.into(), y.into()).into_raw());
            let expected = Decimal::from_ratio(&fraction, MathContext::DECIMAL64).unwrap();
            assert!(sixteen_digits(&fraction).unwrap().compare(&expected).unwrap().is_eq(), "{fraction}");
        }
    }

    #[test]
    fn results_are_those_of_the_library_in_lowest_terms() {
        let sizes = [0_i128, 1, -1, 2, 6, -15, 35, 1 << 64, -(3 << 70), 30 << 90].map(BigInt::from);
        let over = |n: &BigInt| {
            sizes[1..].iter().map(|d| BigRational::new(n.clone(), d.clone())).collect::<Vec<_>>()
        };
        let fractions: Vec<_> = sizes.iter().flat_map(over).collect();
        for (x, y) in fractions.iter().flat_map(|x| fractions.iter().map(move |y| (x, y))) {
            let ours = [plus(x, y), minus(x, y), times(x, y)].map(BigRational::into_raw);
            assert_eq!(ours, [x + y, x - y, x * y].map(BigRational::into_raw), "{x} and {y}");
        }
    }
}
