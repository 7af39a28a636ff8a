//! The fast paths of arithmetic. An operand is a long, a double, or a word that is guessed to be a
//! fixnum, or a flonum when the operation is on doubles.

use clj_analyzer::ir::{Arithmetic, Bitwise, Comparison, Intrinsic, Small, Type};
use clj_runtime::support::Refusal;
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F64, I8, I16, I32, I64};
use cranelift_codegen::ir::{self as clif, InstBuilder, Value};

use super::intrinsic::{SlowPath, boolean};
use super::{Translator, Typed};

fn long(value: Value) -> Typed {
    Typed { value, ty: Type::Long }
}

fn width(small: Small) -> clif::Type {
    match small {
        Small::Int => I32,
        Small::Short | Small::Char => I16,
        Small::Byte => I8,
    }
}

fn condition_codes(comparison: Comparison) -> (IntCC, FloatCC) {
    match comparison {
        Comparison::Less => (IntCC::SignedLessThan, FloatCC::LessThan),
        Comparison::LessOrEqual => (IntCC::SignedLessThanOrEqual, FloatCC::LessThanOrEqual),
        Comparison::Equal => (IntCC::Equal, FloatCC::Equal),
        Comparison::GreaterOrEqual => (IntCC::SignedGreaterThanOrEqual, FloatCC::GreaterThanOrEqual),
        Comparison::Greater => (IntCC::SignedGreaterThan, FloatCC::GreaterThan),
    }
}

impl Translator<'_> {
    pub(super) fn numeric(&mut self, intrinsic: Intrinsic, args: &[Typed], path: &mut SlowPath) -> Typed {
        if let Intrinsic::Between(comparison) = intrinsic {
            let [first, second] =
                [&args[..2], &args[1..]].map(|pair| self.numeric(Intrinsic::Compare(comparison), pair, path));
            return boolean(self.ins().band(first.value, second.value));
        }
        let (a, b) = (args[0], args[args.len() - 1]);
        let wants_doubles = matches!(intrinsic, Intrinsic::ToDouble | Intrinsic::SquareRoot);
        if wants_doubles || a.ty == Type::Double || b.ty == Type::Double {
            let x = self.as_double(a, path);
            let y = if args.len() == 2 { self.as_double(b, path) } else { x };
            return self.on_doubles(intrinsic, x, y, path);
        }
        match intrinsic {
            Intrinsic::Compare(comparison) => {
                self.compare_integers(condition_codes(comparison).0, a, b, path)
            }
            Intrinsic::Checked(op) if self.are_words(a, b) => self.on_fixnums(op, a, b, path),
            _ => {
                let m = self.as_long(a, path);
                let n = if args.len() == 2 { self.as_long(b, path) } else { m };
                self.on_longs(intrinsic, m, n, path)
            }
        }
    }

    pub(super) fn as_long(&mut self, arg: Typed, path: &mut SlowPath) -> Value {
        if arg.ty == Type::Long {
            return arg.value;
        }
        let slow = self.slow(path);
        self.long_of_fixnum(arg.value, slow)
    }

    fn as_double(&mut self, arg: Typed, path: &mut SlowPath) -> Value {
        let convert = |this: &mut Self, path: &mut SlowPath| {
            let long = this.as_long(arg, path);
            this.ins().fcvt_from_sint(F64, long)
        };
        match (arg.ty, self.literal(arg.value)) {
            (Type::Double, _) => arg.value,
            (Type::Long, Some(n)) => self.ins().f64const(n as f64),
            (Type::Long, None) => convert(self, path),
            _ => self
                .usually(|this, other| this.double_of_flonum(arg.value, other), |this| convert(this, path)),
        }
    }

    /// Whether both are at hand as words, so that they are best left tagged.
    fn are_words(&self, a: Typed, b: Typed) -> bool {
        let is_word = |arg: Typed| arg.ty == Type::Any || self.literal_fixnum(arg).is_some();
        is_word(a) && is_word(b) && (a.ty == Type::Any || b.ty == Type::Any)
    }

    /// The words of two fixnums, after one test of their tags.
    fn as_fixnums(&mut self, a: Typed, b: Typed, path: &mut SlowPath) -> [Value; 2] {
        let tags = match (a.ty, b.ty) {
            (Type::Any, Type::Any) => self.ins().band(a.value, b.value),
            (Type::Any, _) => a.value,
            _ => b.value,
        };
        let slow = self.slow(path);
        self.require_fixnum(tags, slow);
        [a, b].map(|arg| self.boxed_compactly(arg))
    }

    pub(super) fn compare_integers(&mut self, code: IntCC, a: Typed, b: Typed, path: &mut SlowPath) -> Typed {
        let [m, n] = if self.are_words(a, b) {
            self.as_fixnums(a, b, path)
        } else {
            [a, b].map(|arg| self.as_long(arg, path))
        };
        boolean(self.ins().icmp(code, m, n))
    }

    /// With `a` as `2m + 1` and `b` as `2n + 1`, this overflows just when the result is no fixnum.
    fn on_fixnums(&mut self, op: Arithmetic, a: Typed, b: Typed, path: &mut SlowPath) -> Typed {
        let [a, b] = self.as_fixnums(a, b, path);
        let twice_n = match self.literal(b) {
            Some(word) => self.long(word - 1),
            None => self.ins().iadd_imm_s(b, -1),
        };
        let left = if op == Arithmetic::Multiply { self.ins().sshr_imm_u(a, 1) } else { a };
        let mut value = self.checked(op, left, twice_n, path);
        if op == Arithmetic::Multiply {
            value = self.ins().iadd_imm_s(value, 1);
        }
        Typed { value, ty: Type::Immediate }
    }

    fn checked(&mut self, op: Arithmetic, m: Value, n: Value, path: &mut SlowPath) -> Value {
        let (result, overflowed) = match op {
            // A comparison joins its branch in one instruction, which a test of the overflow flag does not.
            Arithmetic::Add | Arithmetic::Subtract if self.literal(n).is_some_and(|step| step > 0) => {
                let (result, wrapped) = match op {
                    Arithmetic::Add => (self.ins().iadd(m, n), IntCC::SignedLessThan),
                    _ => (self.ins().isub(m, n), IntCC::SignedGreaterThan),
                };
                (result, self.ins().icmp(wrapped, result, m))
            }
            Arithmetic::Add => self.ins().sadd_overflow(m, n),
            Arithmetic::Subtract => self.ins().ssub_overflow(m, n),
            Arithmetic::Multiply => self.ins().smul_overflow(m, n),
        };
        let failing = self.refusing(path, Refusal::Overflow, &[]);
        self.forbid(overflowed, failing);
        result
    }

    fn on_longs(&mut self, intrinsic: Intrinsic, m: Value, n: Value, path: &mut SlowPath) -> Typed {
        use Intrinsic::*;
        long(match intrinsic {
            Checked(op) => self.checked(op, m, n, path),
            Wrapping(Arithmetic::Add) => self.ins().iadd(m, n),
            Wrapping(Arithmetic::Subtract) => self.ins().isub(m, n),
            Wrapping(Arithmetic::Multiply) => self.ins().imul(m, n),
            Quotient | Remainder | Modulus => self.divide(intrinsic, m, n, path),
            Negate => {
                let zero = self.long(0);
                self.checked(Arithmetic::Subtract, zero, m, path)
            }
            Absolute => self.ins().iabs(m),
            Minimum => self.ins().smin(m, n),
            Maximum => self.ins().smax(m, n),
            Bits(Bitwise::And) => self.ins().band(m, n),
            Bits(Bitwise::Or) => self.ins().bor(m, n),
            Bits(Bitwise::Xor) => self.ins().bxor(m, n),
            Bits(Bitwise::ShiftLeft) => self.ins().ishl(m, n),
            Bits(Bitwise::ShiftRight) => self.ins().sshr(m, n),
            Bits(Bitwise::UnsignedShiftRight) => self.ins().ushr(m, n),
            IsEven | IsOdd => {
                let parity = self.ins().band_imm_s(m, 1);
                let code = if intrinsic == IsEven { IntCC::Equal } else { IntCC::NotEqual };
                return boolean(self.ins().icmp_imm_s(code, parity, 0));
            }
            ToLong | TruncateToLong | ToCaseKey => m,
            Narrow(Small::Char) => {
                let (limit, slow) = (self.long(1 << 16), self.slow(path));
                self.require_below(m, limit, slow);
                return self.on_longs(Truncate(Small::Char), m, n, path);
            }
            Narrow(small) => {
                let narrow = self.narrowed(m, width(small), path);
                return self.small(small, narrow);
            }
            Truncate(small) => {
                let narrow = self.ins().ireduce(width(small), m);
                return self.small(small, narrow);
            }
            OnInts(op) => {
                [m, n].into_iter().for_each(|operand| _ = self.narrowed(operand, I32, path));
                let wide = self.on_longs(Wrapping(op), m, n, path).value;
                return self.on_longs(Truncate(Small::Int), wide, wide, path);
            }
            other => unreachable!("{other:?} has no fast path for longs"),
        })
    }

    fn on_doubles(&mut self, intrinsic: Intrinsic, x: Value, y: Value, path: &mut SlowPath) -> Typed {
        use Intrinsic::*;
        let value = match intrinsic {
            Checked(Arithmetic::Add) | Wrapping(Arithmetic::Add) => self.ins().fadd(x, y),
            Checked(Arithmetic::Subtract) | Wrapping(Arithmetic::Subtract) => self.ins().fsub(x, y),
            Checked(Arithmetic::Multiply) | Wrapping(Arithmetic::Multiply) => self.ins().fmul(x, y),
            Divide => self.ins().fdiv(x, y),
            BoxedDivide => {
                // NaN is divided by zero without complaint.
                let (zero, failing) =
                    (self.ins().f64const(0.0), self.refusing(path, Refusal::DivideByZero, &[]));
                let (by_zero, divide) = (self.cold_block(), self.new_block());
                let is_usable = self.ins().fcmp(FloatCC::NotEqual, y, zero);
                self.branch(is_usable, divide, by_zero);
                self.builder.switch_to_block(by_zero);
                let is_nan = self.ins().fcmp(FloatCC::Unordered, x, x);
                self.branch(is_nan, divide, failing);
                self.builder.switch_to_block(divide);
                self.ins().fdiv(x, y)
            }
            Negate => self.ins().fneg(x),
            Absolute => self.ins().fabs(x),
            Minimum => self.ins().fmin(x, y),
            Maximum => self.ins().fmax(x, y),
            SquareRoot => self.ins().sqrt(x),
            ToDouble => x,
            Compare(comparison) => return boolean(self.ins().fcmp(condition_codes(comparison).1, x, y)),
            ToLong => {
                let (magnitude, limit) = (self.ins().fabs(x), self.ins().f64const(i64::MAX as f64));
                let (is_too_large, failing) =
                    (self.ins().fcmp(FloatCC::GreaterThan, magnitude, limit), self.failing(path));
                self.forbid(is_too_large, failing);
                return long(self.ins().fcvt_to_sint_sat(I64, x));
            }
            other => unreachable!("{other:?} has no fast path for doubles"),
        };
        Typed { value, ty: Type::Double }
    }
}
