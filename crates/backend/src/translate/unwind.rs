//! The way out after a throw: put what is live in the frame, have the runtime release it,
//! then go to the handler or return.
//!
//! Nothing is called until all is stored. A value that outlived a call, even here, would need a register
//! that calls preserve, and a tight loop has too few of those.
//!
//! An instruction's cleanup lists its locals oldest first, and they are stored newest first. So nearby
//! instructions, whose lists start alike, share the tail of one chain of blocks.

use clj_analyzer::ir::{Instruction, Local, Site};
use clj_runtime::context::ASKED;
use clj_runtime::support::{Helper, Refusal, Unwinding, layout};
use clj_runtime::value::word::THROWN;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, InstBuilder, MemFlagsData, Value};
use cranelift_codegen::isa::CallConv;

use super::Translator;
use crate::artifact::Target;
use crate::attendant;

impl<'a> Translator<'a> {
    /// Goes on with `result`, unless it reports a throw.
    pub(super) fn unless_thrown(&mut self, result: Value, instruction: &'a Instruction) -> Value {
        let (next, thrown) = (self.new_block(), self.cold_block());
        self.branch(result, next, thrown);
        self.builder.switch_to_block(thrown);
        self.unwind(instruction, None);
        self.builder.switch_to_block(next);
        result
    }

    pub(super) fn poll(&mut self, of_stack: bool, instruction: &'a Instruction) {
        // Atomic, so that a loop reads the word each time round.
        let address = self.builder.ins().iadd_imm_s(self.context, layout::LIMIT as i64);
        let limit = self.ins().atomic_load(I64, MemFlagsData::trusted(), address);
        let may_go_on = if of_stack {
            let stack = self.ins().get_stack_pointer(I64);
            self.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, stack, limit)
        } else {
            self.ins().icmp_imm_s(IntCC::SignedGreaterThanOrEqual, limit, 0)
        };
        let (next, [stopped, asked, refused]) = (self.new_block(), [(); 3].map(|()| self.cold_block()));
        self.branch(may_go_on, next, stopped);
        self.builder.switch_to_block(stopped);
        let is_asked = self.ins().icmp_imm_s(IntCC::Equal, limit, ASKED as i64);
        self.branch(is_asked, asked, refused);
        self.builder.switch_to_block(asked);
        let no_var = self.long(0);
        self.attend(no_var);
        self.jump(next, &[]);
        self.builder.switch_to_block(refused);
        self.unwind(instruction, Some(Refusal::LimitReached));
        self.builder.switch_to_block(next);
    }

    /// Calls [`Helper::Attend`], and loses no register by it.
    pub(super) fn attend(&mut self, var: Value) {
        let place = self.address(Target::Helper(Helper::Attendant));
        let code = self.load(I64, place, 0);
        let signature = self.builder.import_signature(attendant::signature(CallConv::PreserveAll));
        self.ins().call_indirect(signature, code, &[var]);
    }

    /// Ends the current block, in which `instruction` has thrown or is to throw `refusal`.
    pub(super) fn unwind(&mut self, instruction: &'a Instruction, refusal: Option<Refusal>) {
        let mut live: &'a [Local] = &instruction.cleanup;
        if live.is_empty() && refusal.is_none() {
            return self.leave();
        }
        let site = refusal.and(instruction.site).map(Site::raw);
        let mut unwinding = self.word(Unwinding { site, live: live.len(), refusal }.to_bits());
        loop {
            if let Some(&known) = self.cleanups.get(&(self.handler, live)) {
                return self.jump(known, &[unwinding]);
            }
            let block: Block = self.cold_block();
            self.cleanups.insert((self.handler, live), block);
            self.jump(block, &[unwinding]);
            unwinding = self.builder.append_block_param(block, I64);
            self.builder.switch_to_block(block);
            let Some((&newest, older)) = live.split_last() else {
                let [words, _] = self.spill(&[]);
                self.call(Target::Helper(Helper::Unwind), &[unwinding, words], I64);
                return self.leave();
            };
            self.store_in_frame(older.len(), &[self.values[newest]]);
            live = older;
        }
    }

    fn leave(&mut self) {
        match self.handler {
            Some(handler) => self.jump(self.blocks[handler], &[]),
            None => {
                let thrown = self.word(THROWN);
                self.ins().return_(&[thrown]);
            }
        }
    }
}
