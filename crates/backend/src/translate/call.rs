//! Calls of function values, each of which gives zero after a throw, and of builtins.

use clj_analyzer::ir::{BuiltinCall, Instruction, Shape, SlotId, Type};
use clj_runtime::function::MAX_DIRECT_ARGS;
use clj_runtime::support::{Helper, layout};
use cranelift_codegen::ir::types::{F64, I64};
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, Value};

use super::{Translator, Typed, Values};
use crate::artifact::Target;

impl<'a> Translator<'a> {
    pub(super) fn call_builtin(&mut self, call: BuiltinCall, instruction: &'a Instruction) -> Value {
        let mut args = self.values_of(&instruction.args);
        let types = instruction.args.iter().map(|&arg| self.graph.types[arg]);
        let is_unboxed = call.is_unboxed(types.clone());
        let converted: Vec<_> = types
            .enumerate()
            .filter(|&(index, ty)| ty == Type::Long && call.number_at(index) == Some(Type::Double))
            .collect();
        for (index, _) in converted {
            args[index] = self.ins().fcvt_from_sint(F64, args[index]);
        }
        let target = if is_unboxed { Target::UnboxedEntry(call.slot) } else { Target::Slot(call.slot) };
        let gives_bits = is_unboxed && matches!(call.returns, Type::Long | Type::Double);
        let results = self.call_for(target, &args, if gives_bits { &[I64, I64] } else { &[I64] });
        if call.can_throw {
            self.unless_thrown(results[results.len() - 1], instruction);
        }
        match call.returns {
            Type::Double if gives_bits => self.ins().bitcast(F64, MemFlagsData::new(), results[0]),
            _ if gives_bits => results[0],
            ty => self.unbox(results[0], ty),
        }
    }

    fn entry_of(&mut self, closure: Value, count: usize) -> Value {
        let lambda = self.load(I64, closure, layout::CLOSURE_LAMBDA);
        self.load(I64, lambda, layout::lambda_entry(count))
    }

    fn enter(&mut self, entry: Value, callee: Value, args: &[Value]) -> Value {
        let args: Values = [self.context, callee].into_iter().chain(args.iter().copied()).collect();
        self.call_address(entry, &args, I64)
    }

    pub(super) fn call_closure(&mut self, closure: Value, args: &[Value]) -> Value {
        if self.callees.contains(&closure) {
            self.keep_on_stack(closure);
        }
        let entry = self.entry_of(closure, args.len());
        self.enter(entry, closure, args)
    }

    /// A closure that was replaced in its var is freed once no stack mentions it, so this frame must, until
    /// the call returns.
    fn keep_on_stack(&mut self, closure: Value) {
        let slot = self.running.unwrap_or_else(|| self.frame_word());
        self.running = Some(slot);
        self.ins().stack_store(I64, closure, slot, 0);
    }

    pub(super) fn callee(&mut self, slot: SlotId) -> Value {
        let var = self.address(Target::Slot(slot));
        let closure = self.load(I64, var, layout::VAR_CALLEE);
        self.callees.insert(closure);
        closure
    }

    pub(super) fn call_var(&mut self, slot: SlotId, args: &[Value]) -> Value {
        let closure = self.callee(slot);
        self.call_closure(closure, args)
    }

    pub(super) fn call_value(&mut self, callee: Typed, args: &[Value]) -> Value {
        if args.len() > MAX_DIRECT_ARGS {
            let [array, count] = self.spill(args);
            return self.call(Target::Helper(Helper::CallWide), &[callee.value, array, count], I64);
        }
        if callee.ty == Type::Object(Shape::Closure) {
            return self.call_closure(callee.value, args);
        }
        let of_closure = |this: &mut Self, other| {
            this.require_object(callee, other);
            let is_closure = this.has_kind(callee.value, layout::CLOSURE.kind);
            this.require(is_closure, other);
            this.entry_of(callee.value, args.len())
        };
        let entry =
            self.usually(of_closure, |this| this.address(Target::Helper(Helper::Invoke(args.len() as u8))));
        self.enter(entry, callee.value, args)
    }
}
