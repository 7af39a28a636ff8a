//! Short ways to say what the translator says most: constants, loads, branches and calls.

use clj_runtime::support::layout;
use cranelift_codegen::ir::condcodes::{CondCode, IntCC};
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{
    self as clif, AbiParam, Block, BlockArg, ExternalName, GlobalValueData, InstBuilder, InstructionData,
    MemFlagsData, Opcode, StackSlotData, StackSlotKind, UserExternalName, Value, ValueDef, types,
};
use cranelift_frontend::FuncInstBuilder;
use smallvec::SmallVec;

use super::Translator;
use crate::artifact::Target;
use crate::memory::IS_NEAR_RUNTIME;

/// The types of a function's parameters and results.
pub(super) type Signature = (SmallVec<[clif::Type; 8]>, SmallVec<[clif::Type; 2]>);

impl<'a> Translator<'a> {
    pub(super) fn ins(&mut self) -> FuncInstBuilder<'_, 'a> {
        self.builder.ins()
    }

    pub(super) fn long(&mut self, n: i64) -> Value {
        self.ins().iconst(I64, n)
    }

    pub(super) fn word(&mut self, bits: u64) -> Value {
        self.long(bits as i64)
    }

    pub(super) fn flag(&mut self, flag: bool) -> Value {
        self.ins().iconst(types::I8, i64::from(flag))
    }

    /// The integer that `value` is, if it is a literal.
    pub(super) fn literal(&self, value: Value) -> Option<i64> {
        let dfg = &self.builder.func.dfg;
        let ValueDef::Result(definition, _) = dfg.value_def(value) else { return None };
        match dfg.insts[definition] {
            InstructionData::UnaryImm { opcode: Opcode::Iconst, imm } => Some(imm.bits()),
            _ => None,
        }
    }

    pub(super) fn opposite(&mut self, flag: Value) -> Value {
        let dfg = &self.builder.func.dfg;
        match dfg.value_def(flag).inst().map(|definition| dfg.insts[definition]) {
            Some(InstructionData::IntCompare { cond, args: [a, b], .. }) => {
                self.ins().icmp(cond.complement(), a, b)
            }
            _ => self.ins().icmp_imm_s(IntCC::Equal, flag, 0),
        }
    }

    pub(super) fn load(&mut self, ty: clif::Type, base: Value, offset: usize) -> Value {
        self.ins().load(ty, MemFlagsData::trusted(), base, offset as i32)
    }

    pub(super) fn store(&mut self, value: Value, base: Value, offset: usize) {
        self.ins().store(MemFlagsData::trusted(), value, base, offset as i32);
    }

    pub(super) fn frame_word(&mut self) -> clif::StackSlot {
        self.builder.create_sized_stack_slot(StackSlotData::new(
            StackSlotKind::ExplicitSlot,
            layout::WORD as u32,
            3,
        ))
    }

    /// Puts `values` in the frame's array, from the index `start` on.
    pub(super) fn store_in_frame(&mut self, start: usize, values: &[Value]) -> clif::StackSlot {
        let new =
            || self.builder.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, 0, 3));
        let slot = *self.scratch.get_or_insert_with(new);
        let size = &mut self.builder.func.sized_stack_slots[slot].size;
        *size = (*size).max(((start + values.len()) * layout::WORD) as u32);
        for (index, &value) in (start..).zip(values) {
            self.ins().stack_store(I64, value, slot, (index * layout::WORD) as i32);
        }
        slot
    }

    /// Puts `values` in the frame's array, and gives its address and their number.
    pub(super) fn spill(&mut self, values: &[Value]) -> [Value; 2] {
        let slot = self.store_in_frame(0, values);
        [self.ins().stack_addr(I64, slot, 0), self.long(values.len() as i64)]
    }

    pub(super) fn new_block(&mut self) -> Block {
        if self.is_cold { self.cold_block() } else { self.builder.create_block() }
    }

    pub(super) fn cold_block(&mut self) -> Block {
        let block = self.builder.create_block();
        self.builder.set_cold_block(block);
        block
    }

    pub(super) fn jump(&mut self, target: Block, args: &[Value]) {
        let args: SmallVec<[BlockArg; 8]> = args.iter().map(|&arg| arg.into()).collect();
        self.ins().jump(target, &args);
    }

    pub(super) fn branch(&mut self, condition: Value, yes: Block, no: Block) {
        self.ins().brif(condition, yes, &[], no, &[]);
    }

    /// Goes on if `condition` is not zero, and else leaves for `otherwise`.
    pub(super) fn require(&mut self, condition: Value, otherwise: Block) {
        let next = self.new_block();
        self.branch(condition, next, otherwise);
        self.builder.switch_to_block(next);
    }

    /// Goes on if `condition` is zero, and else leaves for `otherwise`.
    pub(super) fn forbid(&mut self, condition: Value, otherwise: Block) {
        let next = self.new_block();
        self.branch(condition, otherwise, next);
        self.builder.switch_to_block(next);
    }

    /// The value of `common`, unless that leaves for the cold block it is given, where `rare` runs.
    pub(super) fn usually(
        &mut self,
        common: impl FnOnce(&mut Self, Block) -> Value,
        rare: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let (cold, done) = (self.cold_block(), self.new_block());
        let value = common(self, cold);
        let result = self.builder.append_block_param(done, self.builder.func.dfg.value_type(value));
        self.jump(done, &[value]);
        self.builder.switch_to_block(cold);
        let value = rare(self);
        self.jump(done, &[value]);
        self.builder.switch_to_block(done);
        result
    }

    fn name(&mut self, target: Target) -> ExternalName {
        let function = &mut *self.builder.func;
        let next = UserExternalName::new(0, self.names.len() as u32);
        ExternalName::User(*self.names.entry(target).or_insert_with(|| {
            self.targets.push(target);
            function.declare_imported_user_function(next)
        }))
    }

    /// The address of `target`. Each mention is its own symbol: making an address again is cheaper
    /// than keeping it in a register across calls, as the optimiser would.
    pub(super) fn address(&mut self, target: Target) -> Value {
        let name = self.name(target);
        let symbol = GlobalValueData::Symbol { name, offset: 0.into(), colocated: false, tls: false };
        let symbol = self.builder.create_global_value(symbol);
        self.ins().symbol_value(I64, symbol)
    }

    fn signature(&mut self, args: &[Value], results: &[clif::Type]) -> clif::SigRef {
        let function = &mut *self.builder.func;
        let key = (args.iter().map(|&arg| function.dfg.value_type(arg)).collect(), results.into());
        *self.signatures.entry(key).or_insert_with_key(|(parameters, results)| {
            let params = parameters.iter().copied().map(AbiParam::new).collect();
            let call_conv = function.signature.call_conv;
            function.import_signature(clif::Signature {
                params,
                returns: results.iter().copied().map(AbiParam::new).collect(),
                call_conv,
            })
        })
    }

    pub(super) fn call_address(&mut self, code: Value, args: &[Value], result: clif::Type) -> Value {
        let signature = self.signature(args, &[result]);
        let call = self.ins().call_indirect(signature, code, args);
        self.builder.inst_results(call)[0]
    }

    /// Calls a helper or a builtin. The result of one that gives nothing is meaningless.
    pub(super) fn call(&mut self, target: Target, args: &[Value], result: clif::Type) -> Value {
        self.call_for(target, args, &[result])[0]
    }

    pub(super) fn call_for(
        &mut self,
        target: Target,
        args: &[Value],
        results: &[clif::Type],
    ) -> SmallVec<[Value; 2]> {
        let name = self.name(target);
        let signature = self.signature(args, results);
        let function = clif::ExtFuncData { name, signature, colocated: IS_NEAR_RUNTIME, patchable: false };
        let function = self.builder.import_function(function);
        let call = self.ins().call(function, args);
        self.builder.inst_results(call).into()
    }
}
