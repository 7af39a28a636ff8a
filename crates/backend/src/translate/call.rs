//! Calls of function values. Each gives the callee's result, which is zero after a throw.

use clj_analyzer::ir::{Shape, SlotId, Type};
use clj_runtime::function::MAX_DIRECT_ARGS;
use clj_runtime::support::{Helper, layout};
use cranelift_codegen::ir::Value;
use cranelift_codegen::ir::types::I64;

use super::{Translator, Typed, Values};
use crate::artifact::Target;

impl Translator<'_> {
    fn entry_of(&mut self, closure: Value, count: usize) -> Value {
        let lambda = self.load(I64, closure, layout::CLOSURE_LAMBDA);
        self.load(I64, lambda, layout::lambda_entry(count))
    }

    fn enter(&mut self, entry: Value, callee: Value, args: &[Value]) -> Value {
        let args: Values = [self.context, callee].into_iter().chain(args.iter().copied()).collect();
        self.call_address(entry, &args, I64)
    }

    pub(super) fn call_closure(&mut self, closure: Value, args: &[Value]) -> Value {
        let entry = self.entry_of(closure, args.len());
        self.enter(entry, closure, args)
    }

    pub(super) fn call_var(&mut self, slot: SlotId, args: &[Value]) -> Value {
        let var = self.address(Target::Slot(slot));
        let closure = self.load(I64, var, layout::VAR_CALLEE);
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
