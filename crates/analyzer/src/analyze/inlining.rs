//! Calls of builtins whose declarations give an intrinsic, or another call that they stand for.

use clj_runtime::array::class::component;
use clj_runtime::builtin::{OverloadRef, Rewrite};
use clj_runtime::var::core::UNCHECKED_MATH;
use clj_runtime::{Ref, Result, Var};

use super::call::hint_for;
use super::static_types::primitive_for;
use super::{Analyzer, Hint, Operand};
use crate::ir::{ArrayAccess, Fallback, Intrinsic, IntrinsicCall, Op, Slot, Small, Type};
use crate::passes::intrinsic_type;
use crate::primitives;

impl Analyzer<'_> {
    fn rewritten(&mut self, overload: OverloadRef, args: &[Operand]) -> Result<Option<Operand>> {
        let mut args = args.to_vec();
        let name = match overload.rewrite {
            Some(Rewrite::With(name, operand)) => {
                args.push(Operand::Constant(i64::from(operand).into()));
                name
            }
            Some(Rewrite::OnDoubles(name)) if args.iter().any(|arg| arg.hint() == Some(Hint::Double)) => name,
            Some(Rewrite::Unchecked(name)) if UNCHECKED_MATH.get().is_truthy() => name,
            _ => return Ok(None),
        };
        self.call_builtin(overload.builtin().owner, name, &args).map(Some)
    }

    /// A call of `overload` as intrinsics, if it can be.
    pub(super) fn inline(&mut self, overload: OverloadRef, args: &[Operand]) -> Result<Option<Operand>> {
        if let Some(result) = self.rewritten(overload, args)? {
            return Ok(Some(result));
        }
        let Some(intrinsic) = overload.intrinsic else { return Ok(None) };
        let types: Vec<_> = args.iter().map(Operand::numeric_type).collect();
        let class = match intrinsic {
            Intrinsic::OnArray(ArrayAccess::Load, _) => args[0].static_type().and_then(component),
            _ => overload.result.class.or(primitive_for(Type::given_by(intrinsic, &types))),
        };
        Ok(Some(self.intrinsic(intrinsic, overload, args)?.typed(class)))
    }

    fn intrinsic(
        &mut self,
        mut intrinsic: Intrinsic,
        overload: OverloadRef,
        args: &[Operand],
    ) -> Result<Operand> {
        if intrinsic == Intrinsic::Narrow(Small::Int) && args[0].hint() == Some(Hint::Double) {
            return self.inline_primitive(intrinsic, "double-to-int", args);
        }
        let mut args = args.to_vec();
        // Whether a zero divisor throws depends on how the JVM holds the operands.
        for arg in
            args.iter_mut().filter(|arg| intrinsic == Intrinsic::Divide && arg.hint() == Some(Hint::Boxed))
        {
            *arg = self.emit(Op::Box, std::slice::from_ref(arg));
        }
        if intrinsic == Intrinsic::Divide && args.iter().any(|arg| arg.hint() == Some(Hint::Double)) {
            for arg in args.iter_mut().filter(|arg| arg.hint().is_none()) {
                *arg = self.coerce(arg.clone(), Some(Hint::Double))?;
            }
        }
        if let (Intrinsic::OnArray(_, known), Some(Hint::Array(element))) = (&mut intrinsic, args[0].hint()) {
            let operands = [args[0].clone(), Operand::Constant(element.array_class().into())];
            self.inline_primitive(Intrinsic::CheckArray(element), "check-class", &operands)?;
            *known = Some(element);
        }
        if intrinsic.is_numeric() && !intrinsic.is_cast() {
            args = args.into_iter().map(|arg| self.coerce(arg.clone(), arg.hint())).collect::<Result<_>>()?;
        }
        let call = self.frame.builder.intrinsic_call(intrinsic, overload);
        Ok(self.emit_intrinsic(call, &args))
    }

    /// A call of `var` whose common case is inline for as long as the var holds its builtin.
    pub(super) fn guarded_intrinsic(
        &mut self,
        var: Ref<Var>,
        intrinsic: Intrinsic,
        args: &[Operand],
        as_test: bool,
    ) -> Operand {
        let as_test = as_test && Type::given_by(intrinsic, &[Type::Any]) == Type::Bool;
        let slot = self.frame.builder.slot(Slot::Callee(var));
        self.emit_intrinsic(
            IntrinsicCall { intrinsic, fallback: Fallback::Var { slot, as_test }, moved: 0 },
            args,
        )
    }

    pub(super) fn inline_primitive(
        &mut self,
        intrinsic: Intrinsic,
        name: &str,
        args: &[Operand],
    ) -> Result<Operand> {
        let call = self.frame.builder.intrinsic_call(intrinsic, primitives::primitive(name, args.len())?);
        Ok(self.emit_intrinsic(call, args))
    }

    /// The result carries a hint when its type is plain already, so that a closure capturing it knows too.
    fn emit_intrinsic(&mut self, call: IntrinsicCall, args: &[Operand]) -> Operand {
        let type_of = |arg: &Operand| match arg.hint().filter(|_| call.intrinsic.is_numeric()) {
            Some(Hint::Long) => Type::Long,
            Some(Hint::Double) => Type::Double,
            _ => Type::Any,
        };
        let result = intrinsic_type(&call, &args.iter().map(type_of).collect::<Vec<_>>());
        self.emit(Op::Intrinsic(call), args).hinted(hint_for(result))
    }

    /// Converts a value to the primitive that `hint` names. It costs nothing if the value is one.
    pub(super) fn coerce(&mut self, value: Operand, hint: Option<Hint>) -> Result<Operand> {
        let is_literal = matches!(value, Operand::Constant(_)) && value.hint() == hint;
        let name = match hint.filter(|_| !is_literal) {
            Some(Hint::Long) => "long",
            Some(Hint::Double) => "double",
            _ => return Ok(value),
        };
        self.call_core(name, &[value])
    }
}
