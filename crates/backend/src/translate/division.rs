//! `quot`, `rem` and `mod` of longs.

use clj_analyzer::ir::Intrinsic;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, Value};

use super::Translator;
use super::intrinsic::SlowPath;

impl Translator<'_> {
    pub(super) fn divide(&mut self, intrinsic: Intrinsic, m: Value, n: Value, path: &mut SlowPath) -> Value {
        match self.literal(n).filter(|&divisor| divisor > 0) {
            Some(power) if power.count_ones() == 1 && intrinsic == Intrinsic::Modulus => {
                self.ins().band_imm_s(m, power - 1)
            }
            Some(divisor) if !self.is_compact => {
                let if_natural = |this: &mut Self, negative| {
                    let is_negative = this.ins().icmp_imm_s(IntCC::SignedLessThan, m, 0);
                    this.forbid(is_negative, negative);
                    this.divide_natural(intrinsic, m, divisor as u64)
                };
                self.usually(if_natural, |this| this.divide_by_positive(intrinsic, m, n))
            }
            Some(_) => self.divide_by_positive(intrinsic, m, n),
            None => {
                let (is_positive, slow) =
                    (self.ins().icmp_imm_s(IntCC::SignedGreaterThan, n, 0), self.slow(path));
                self.require(is_positive, slow);
                self.divide_by_positive(intrinsic, m, n)
            }
        }
    }

    fn divide_by_positive(&mut self, intrinsic: Intrinsic, m: Value, n: Value) -> Value {
        if intrinsic == Intrinsic::Quotient {
            return self.ins().sdiv(m, n);
        }
        let remainder = self.ins().srem(m, n);
        if intrinsic == Intrinsic::Remainder {
            return remainder;
        }
        let sign = self.ins().sshr_imm_u(remainder, 63);
        let correction = self.ins().band(sign, n);
        self.ins().iadd(remainder, correction)
    }

    /// With no sign to put right, and a bit to spare, a quotient is one multiplication and a shift.
    fn divide_natural(&mut self, intrinsic: Intrinsic, m: Value, divisor: u64) -> Value {
        let shift = divisor.ilog2();
        let scaled = if divisor.is_power_of_two() {
            m
        } else {
            let reciprocal = self.word((1u128 << (64 + shift)).div_ceil(divisor.into()) as u64);
            self.ins().umulhi(m, reciprocal)
        };
        let quotient = self.ins().ushr_imm_u(scaled, i64::from(shift));
        if intrinsic == Intrinsic::Quotient {
            return quotient;
        }
        let taken = self.ins().imul_imm_s(quotient, divisor as i64);
        self.ins().isub(m, taken)
    }
}
