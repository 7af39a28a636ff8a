//! The first tier's notes for the optimiser, and the tests that guard its guesses.

use clj_analyzer::ir::{BlockId, Instruction, Intrinsic, Predicate};
use clj_runtime::support::profile::{BUDGET, CELLS, HOT_LOOP};
use clj_runtime::support::{Helper, layout};
use clj_runtime::value::word::{FLONUM_MASK, FLONUM_TAG, INT};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, InstBuilder, Value};

use super::{Translator, Typed, container};
use crate::artifact::Target;

impl Translator<'_> {
    /// Counts one call or round, and gives whether the budget is now below `floor`.
    fn spend(&mut self, floor: i64) -> Value {
        let profile = self.address(Target::Profile);
        let budget = self.load(I64, profile, BUDGET * layout::WORD);
        let left = self.ins().iadd_imm_s(budget, -1);
        self.store(left, profile, BUDGET * layout::WORD);
        self.ins().icmp_imm_s(IntCC::SignedLessThan, left, floor)
    }

    pub(super) fn count_call(&mut self, closure: Value) {
        let (is_hot, hot, done) = (self.spend(0), self.cold_block(), self.new_block());
        self.branch(is_hot, hot, done);
        self.builder.switch_to_block(hot);
        let profile = self.address(Target::Profile);
        self.call(Target::Helper(Helper::Promote), &[closure, profile], I64);
        self.jump(done, &[]);
        self.builder.switch_to_block(done);
    }

    pub(super) fn continuation(&mut self, closure: Value, header: BlockId) -> Value {
        let (profile, header) = (self.address(Target::Profile), self.long(header.index() as i64));
        self.call(Target::Helper(Helper::Continuation), &[closure, profile, header], I64)
    }

    /// Notes the words that an intrinsic is about to pass to its builtin.
    pub(super) fn observe(&mut self, intrinsic: Intrinsic, instruction: &Instruction, words: &[Value]) {
        let helper = match intrinsic {
            _ if instruction.result.index() >= self.graph.profiled_locals => return,
            _ if intrinsic.observes_class() => Helper::NoteClass,
            _ if intrinsic.is_numeric() || matches!(intrinsic, Intrinsic::Equal | Intrinsic::NotEqual) => {
                Helper::NoteOperands
            }
            _ => return,
        };
        let profile = self.address(Target::Profile);
        let cell =
            self.ins().iadd_imm_s(profile, ((CELLS + instruction.result.index()) * layout::WORD) as i64);
        self.call(Target::Helper(helper), &[cell, words[0], words[words.len() - 1]], I64);
    }

    /// Gives whether `predicate` holds, unless it has left for `fails`.
    pub(super) fn test(&mut self, predicate: Predicate, args: &[Typed], fails: Block) -> Value {
        match predicate {
            Predicate::Fixnum => self.ins().band_imm_s(args[0].value, 1),
            Predicate::Flonum => {
                let tag = self.ins().iadd_imm_s(args[0].value, -(FLONUM_TAG as i64));
                let tag = self.ins().band_imm_s(tag, FLONUM_MASK as i64);
                self.is_word(tag, 0)
            }
            Predicate::Object => {
                self.require_object(args[0], fails);
                self.flag(true)
            }
            Predicate::Int => {
                let tag = self.ins().band_imm_s(args[0].value, 0xff);
                self.is_word(tag, INT)
            }
            Predicate::Array(element) => {
                self.require_object(args[0], fails);
                self.has_kind(args[0].value, element.kind())
            }
            Predicate::Class(shape) => self.has_class(args[0], container(shape), args[1].value, fails),
            Predicate::RootIs(slot) => {
                let var = self.address(Target::Slot(slot));
                let root = self.load(I64, var, layout::VAR_ROOT);
                self.ins().icmp(IntCC::Equal, root, args[0].value)
            }
            Predicate::LoopIsHot => self.spend(HOT_LOOP),
        }
    }
}
