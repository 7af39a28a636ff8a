//! Arithmetic on fractions that cancels early, so that no greatest common divisor is of two products.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Signed, ToPrimitive, Zero};

use super::BigRational;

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

#[cfg(test)]
mod tests {
    use super::*;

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
