//! The way out after a throw: release what is live, add to the trace, then go to the handler or return.
//!
//! An instruction's cleanup lists its locals oldest first, and they are released newest first. So
//! nearby instructions, whose lists start alike, share the tail of one chain of blocks.

use clj_analyzer::ir::{Instruction, Local};
use clj_runtime::support::{Helper, layout};
use clj_runtime::value::word::THROWN;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, InstBuilder, MemFlagsData, Value};

use super::Translator;
use crate::artifact::Target;

/// The site of a throw that adds nothing to the trace.
const NO_SITE: i64 = -1;

impl<'a> Translator<'a> {
    /// Goes on with `result`, unless it reports a throw.
    pub(super) fn unless_thrown(&mut self, result: Value, instruction: &'a Instruction) -> Value {
        self.throw_unless(result, instruction, |_| {});
        result
    }

    fn throw_unless(
        &mut self,
        condition: Value,
        instruction: &'a Instruction,
        raise: impl FnOnce(&mut Self),
    ) {
        let (next, thrown) = (self.new_block(), self.cold_block());
        self.branch(condition, next, thrown);
        self.builder.switch_to_block(thrown);
        raise(self);
        self.unwind(instruction);
        self.builder.switch_to_block(next);
    }

    pub(super) fn poll(&mut self, instruction: &'a Instruction) {
        // Atomic, so that a loop reads the word each time round.
        let address = self.builder.ins().iadd_imm_s(self.context, layout::LIMIT as i64);
        let limit = self.ins().atomic_load(I64, MemFlagsData::trusted(), address);
        let stack = self.ins().get_stack_pointer(I64);
        let has_room = self.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, stack, limit);
        self.throw_unless(has_room, instruction, |this| {
            _ = this.call(Target::Helper(Helper::LimitReached), &[], I64)
        });
    }

    /// Ends the current block, in which `instruction` has thrown.
    pub(super) fn unwind(&mut self, instruction: &'a Instruction) {
        let mut site = self.long(instruction.site.map_or(NO_SITE, |site| site.index() as i64));
        let mut live: &'a [Local] = &instruction.cleanup;
        loop {
            if let Some(&known) = self.cleanups.get(&(self.handler, live)) {
                return self.jump(known, &[site]);
            }
            let block: Block = self.cold_block();
            self.cleanups.insert((self.handler, live), block);
            self.jump(block, &[site]);
            site = self.builder.append_block_param(block, I64);
            self.builder.switch_to_block(block);
            let Some((&newest, older)) = live.split_last() else { return self.leave(site) };
            self.release_compactly(self.values[newest]);
            live = older;
        }
    }

    fn leave(&mut self, site: Value) {
        let sites = self.address(Target::Sites);
        self.call(Target::Helper(Helper::AddFrame), &[sites, site], I64);
        match self.handler {
            Some(handler) => self.jump(self.blocks[handler], &[]),
            None => {
                let thrown = self.word(THROWN);
                self.ins().return_(&[thrown]);
            }
        }
    }
}
