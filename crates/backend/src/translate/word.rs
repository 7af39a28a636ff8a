//! The value word: testing its tag, boxing and unboxing.

use clj_analyzer::ir::Type;
use clj_runtime::heap::Kind;
use clj_runtime::support::{Helper, layout};
use clj_runtime::value::word::*;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F64, I16, I64};
use cranelift_codegen::ir::{Block, InstBuilder, MemFlagsData, Value};

use super::{Translator, Typed};
use crate::artifact::Target;

impl Translator<'_> {
    pub(super) fn is_word(&mut self, word: Value, bits: u64) -> Value {
        self.ins().icmp_imm_s(IntCC::Equal, word, bits as i64)
    }

    pub(super) fn truth(&mut self, test: Typed) -> Value {
        match test.ty {
            Type::Bool => test.value,
            Type::Any | Type::Interned => {
                let folded = self.ins().bor_imm_s(test.value, FALSY_BIT as i64);
                self.ins().icmp_imm_s(IntCC::NotEqual, folded, FALSE as i64)
            }
            _ => self.flag(true),
        }
    }

    /// Goes on if `word` points to an object.
    pub(super) fn require_object(&mut self, word: Typed, otherwise: Block) {
        if !matches!(word.ty, Type::Object(_)) {
            let tag = self.ins().band_imm_s(word.value, POINTER_MASK as i64);
            self.forbid(tag, otherwise);
        }
    }

    pub(super) fn has_kind(&mut self, object: Value, kind: Kind) -> Value {
        let actual = self.load(I16, object, layout::KIND);
        self.ins().icmp_imm_s(IntCC::Equal, actual, kind as i64)
    }

    /// Whether `word` is an instance of the user type `class`. It leaves early if that is no `container`.
    pub(super) fn has_class(
        &mut self,
        word: Typed,
        container: layout::Container,
        class: Value,
        otherwise: Block,
    ) -> Value {
        self.require_object(word, otherwise);
        let is_instance = self.has_kind(word.value, container.kind);
        self.require(is_instance, otherwise);
        let actual = self.load(I64, word.value, layout::INSTANCE_CLASS);
        self.ins().icmp(IntCC::Equal, actual, class)
    }

    pub(super) fn require_fixnum(&mut self, word: Value, otherwise: Block) {
        let tag = self.ins().band_imm_s(word, 1);
        self.require(tag, otherwise);
    }

    pub(super) fn long_of_fixnum(&mut self, word: Value, otherwise: Block) -> Value {
        self.require_fixnum(word, otherwise);
        self.ins().sshr_imm_u(word, 1)
    }

    /// The word of a long that is known to fit a fixnum.
    pub(super) fn tagged(&mut self, long: Value) -> Value {
        let doubled = self.ins().iadd(long, long);
        self.ins().iadd_imm_s(doubled, 1)
    }

    pub(super) fn fixnum_of_long(&mut self, long: Value, otherwise: Block) -> Value {
        let (doubled, overflowed) = self.ins().sadd_overflow(long, long);
        self.forbid(overflowed, otherwise);
        self.ins().iadd_imm_s(doubled, 1)
    }

    /// Zero if `word` is a flonum.
    pub(super) fn flonum_tag_differs(&mut self, word: Value) -> Value {
        let tag = self.ins().iadd_imm_s(word, -(FLONUM_TAG as i64));
        self.ins().band_imm_s(tag, FLONUM_MASK as i64)
    }

    fn require_flonum(&mut self, word: Value, otherwise: Block) {
        let differs = self.flonum_tag_differs(word);
        self.forbid(differs, otherwise);
    }

    pub(super) fn double_of_flonum(&mut self, word: Value, otherwise: Block) -> Value {
        self.require_flonum(word, otherwise);
        self.decode_flonum(word)
    }

    pub(super) fn decode_flonum(&mut self, word: Value) -> Value {
        let biased = self.ins().rotr_imm_u(word, i64::from(FLONUM_ROTATION));
        let bits = self.ins().iadd_imm_s(biased, FLONUM_BIAS.wrapping_neg() as i64);
        self.ins().bitcast(F64, MemFlagsData::new(), bits)
    }

    pub(super) fn flonum_of_double(&mut self, double: Value, otherwise: Block) -> Value {
        let bits = self.ins().bitcast(I64, MemFlagsData::new(), double);
        let biased = self.ins().iadd_imm_s(bits, FLONUM_BIAS as i64);
        let word = self.ins().rotl_imm_u(biased, i64::from(FLONUM_ROTATION));
        self.require_flonum(word, otherwise);
        word
    }

    /// The word for `held`, which is owned if it had to be made.
    pub(super) fn boxed(&mut self, held: Typed) -> Value {
        let convert = match held.ty {
            Type::Long if !self.is_compact => Self::fixnum_of_long,
            Type::Double if !self.is_compact => Self::flonum_of_double,
            _ => return self.boxed_compactly(held),
        };
        self.usually(|this, large| convert(this, held.value, large), |this| this.boxed_compactly(held))
    }

    /// The same in the least code, for a cold block.
    pub(super) fn boxed_compactly(&mut self, held: Typed) -> Value {
        match held.ty {
            Type::Long => match self.literal_fixnum(held) {
                Some(word) => self.long(word),
                None => self.call(Target::Helper(Helper::BoxLong), &[held.value], I64),
            },
            Type::Double => self.call(Target::Helper(Helper::BoxDouble), &[held.value], I64),
            Type::Bool => {
                let (yes, no) = (self.word(TRUE), self.word(FALSE));
                self.ins().select(held.value, yes, no)
            }
            _ => held.value,
        }
    }

    /// The word of a literal long that fits a fixnum.
    pub(super) fn literal_fixnum(&self, held: Typed) -> Option<i64> {
        Some(self.literal(held.value).filter(|_| held.ty == Type::Long)?.checked_mul(2)? | 1)
    }

    /// Takes over a word that is known to have the type `ty`.
    pub(super) fn unbox(&mut self, word: Value, ty: Type) -> Value {
        let convert = match ty {
            Type::Long if !self.is_compact => Self::long_of_fixnum,
            Type::Double if !self.is_compact => Self::double_of_flonum,
            _ => return self.unbox_compactly(word, ty),
        };
        self.usually(|this, large| convert(this, word, large), |this| this.unbox_compactly(word, ty))
    }

    /// The same in the least code, for a cold block.
    pub(super) fn unbox_compactly(&mut self, word: Value, ty: Type) -> Value {
        match ty {
            Type::Long => self.call(Target::Helper(Helper::UnboxLong), &[word], I64),
            Type::Double => self.call(Target::Helper(Helper::UnboxDouble), &[word], F64),
            Type::Bool => self.is_word(word, TRUE),
            _ => word,
        }
    }
}
