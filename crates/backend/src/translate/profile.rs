//! The first tier's notes for the optimiser, and the tests that guard its guesses.

use clj_analyzer::ir::{BlockId, ClassTest, Instruction, Intrinsic, Local, Predicate};
use clj_runtime::support::profile::{BUDGET, CELLS, HOT_LOOP};
use clj_runtime::support::{Helper, layout};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I16, I64};
use cranelift_codegen::ir::{Block, InstBuilder, Value};

use super::{Translator, Typed};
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
        if intrinsic == Intrinsic::Get {
            self.note(Helper::NoteLookUp, instruction.result, &words[..2]);
        } else if intrinsic.observes_class() {
            self.note(Helper::NoteClass, instruction.result, &words[..1]);
        } else if let (Intrinsic::Between(_), &[low, middle, high]) = (intrinsic, words) {
            self.note(Helper::NoteOperands, instruction.result, &[low, middle]);
            self.note(Helper::NoteOperands, instruction.result, &[high, middle]);
        } else if intrinsic.observes_operands() {
            self.note(Helper::NoteOperands, instruction.result, &[words[0], words[words.len() - 1]]);
        }
    }

    /// Passes `words` to `helper`, after the local's cell if it has one.
    pub(super) fn note(&mut self, helper: Helper, local: Local, words: &[Value]) {
        if local.index() < self.graph.profiled_locals {
            let profile = self.address(Target::Profile);
            let cell = self.ins().iadd_imm_s(profile, ((CELLS + local.index()) * layout::WORD) as i64);
            self.call(Target::Helper(helper), &[&[cell], words].concat(), I64);
        }
    }

    pub(super) fn visit(&mut self, block: BlockId) {
        let (profile, yes) = (self.address(Target::Profile), self.flag(true));
        self.store(yes, profile, (CELLS + self.graph.profiled_locals + block.index()) * layout::WORD);
    }

    /// Gives whether `predicate` holds, unless it has left for `fails`.
    pub(super) fn test(&mut self, predicate: Predicate, args: &[Typed], fails: Block) -> Value {
        match predicate {
            Predicate::Fixnum => self.ins().band_imm_s(args[0].value, 1),
            Predicate::Flonum => {
                let differs = self.flonum_tag_differs(args[0].value);
                self.is_word(differs, 0)
            }
            Predicate::Object => {
                self.require_object(args[0], fails);
                self.flag(true)
            }
            Predicate::Kinds(kinds) => self.is_among(args[0], kinds, fails),
            Predicate::Small(small) => {
                let tag = self.ins().band_imm_s(args[0].value, 0xff);
                self.is_word(tag, small.tag())
            }
            Predicate::Array(element) => {
                self.require_object(args[0], fails);
                self.has_kind(args[0].value, element.kind())
            }
            Predicate::Class(ClassTest { kind, class_offset }) => {
                self.require_object(args[0], fails);
                let actual = self.load(I16, args[0].value, layout::KIND);
                let has_kind = self.ins().icmp_imm_s(IntCC::Equal, actual, i64::from(kind));
                let Some(offset) = class_offset else { return has_kind };
                self.require(has_kind, fails);
                let class = self.load(I64, args[0].value, offset.into());
                self.ins().icmp(IntCC::Equal, class, args[1].value)
            }
            Predicate::RootIs(slot) => {
                let var = self.address(Target::Slot(slot));
                let root = self.load(I64, var, layout::VAR_ROOT);
                self.ins().icmp(IntCC::Equal, root, args[0].value)
            }
            Predicate::LoopIsHot => self.spend(HOT_LOOP),
        }
    }
}
