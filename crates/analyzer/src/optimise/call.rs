//! Calls: inlined where the callee is known and small, and else made as directly as can be.

use std::hash::BuildHasher;
use std::rc::Rc;

use clj_runtime::function::Lambda;
use clj_runtime::namespace::CORE;
use clj_runtime::{Builtin, Keyword, Ref, Result, Var};
use rustc_hash::FxBuildHasher;

use super::flow::Frame;
use super::known::Known;
use super::{Point, Source, Walk};
use crate::analyze::{core_builtin, intrinsic_for, with_fixed_operand};
use crate::ir::{Collection, Fallback, Graph, Instruction, Intrinsic, IntrinsicCall, Op, Slot};

/// The most instructions that one body takes in from others.
pub(super) const INLINING_BUDGET: usize = 240;
/// The largest callee that is inlined for the call's sake alone.
const SMALL: usize = 24;
/// The largest that is inlined if it would then know what function it was passed, or was passed itself,
/// or would know the items of a vector or of its rest arguments.
const HIGHER_ORDER: usize = 64;
const MAX_DEPTH: usize = 12;

fn size(source: &Source) -> usize {
    source
        .ops()
        .filter(|op| !matches!(op, Op::Literal(_) | Op::Constant(..) | Op::Project(..) | Op::Poll { .. }))
        .count()
}

/// The arguments that a call of `builtin` passes on, if it is `apply` with rest arguments that were never made.
fn spread_by<'a>(builtin: &Builtin, args: &'a [Known]) -> Option<&'a [Known]> {
    let ((CORE, "apply"), [_, rest]) = ((builtin.namespace, builtin.name), args) else { return None };
    rest.unmade(Collection::Arguments)
}

impl Walk<'_> {
    pub(super) fn source_of(&mut self, lambda: &Ref<Lambda>, count: usize) -> Result<Option<Rc<Source>>> {
        let key = (lambda.as_value().bits(), count);
        if !self.decisions.sources.contains_key(&key) {
            self.decisions.sources.insert(key, self.oracle.source(lambda, count)?.map(Rc::new));
        }
        Ok(self.decisions.sources[&key].clone())
    }

    /// The body to inline for a call of `callee`, if that is worth it.
    fn inlinable(&mut self, callee: &Known, args: &[Known]) -> Result<Option<Rc<Source>>> {
        let source = self.code_of(callee).map(|lambda| self.source_of(&lambda, args.len())).transpose()?;
        let Some(source) = source.flatten() else { return Ok(None) };
        let is_same = |frame: &&Frame| {
            frame.source.lambda.as_value().is(source.lambda.as_value()) && frame.source.index == source.index
        };
        let copies = self.callers.iter().chain([&self.frame]).filter(is_same).count();
        let is_higher_order =
            callee.constant().is_none() || args.iter().any(|arg| self.code_of(arg).is_some());
        let vector = args.iter().find_map(Known::small_vector);
        let limit = if is_higher_order || source.body.arity.variadic || vector.is_some() {
            HIGHER_ORDER
        } else {
            SMALL
        };
        // Recursion that counts its way along a known vector, as `update-in` does, unrolls completely.
        let has_index =
            args.iter().any(|arg| arg.constant().is_some_and(|index| index.as_fixnum().is_some()));
        let steps = vector.filter(|_| has_index).map_or(0, |items| items.len());
        let is_worth_it = size(&source) <= limit.min(self.budget)
            && (copies <= usize::from(self.callers.is_empty()) || (1..=steps).contains(&copies))
            && self.callers.len() < MAX_DEPTH
            && !source.ops().any(|op| matches!(op, Op::TakeCapture(_)))
            && self.may_guess();
        Ok(is_worth_it.then_some(source))
    }

    /// Walks `source` in place of the call. `None` if it never returns.
    fn inline(
        &mut self,
        source: Rc<Source>,
        callee: &Known,
        args: &[Known],
        call: &Instruction,
    ) -> Result<Option<Known>> {
        self.budget -= size(&source);
        self.remark(format!("{} is inlined", source.name));
        let (fixed, rest) = args.split_at(source.body.arity.required.into());
        let rest = self.rest_arguments(rest, call)?;
        let mut frame = Frame::outermost(source.clone());
        frame.copy = FxBuildHasher.hash_one(self.key(call.result)) | 1;
        (frame.call_site, frame.callers_handler) = (self.site(call.site), self.builder.handler);
        for (&parameter, arg) in source.body.graph.blocks[Graph::ENTRY]
            .parameters
            .iter()
            .zip([callee].into_iter().chain(fixed).chain([&rest]))
        {
            frame.values[parameter] = arg.clone();
        }
        self.callers.push(std::mem::replace(&mut self.frame, frame));
        self.run_from(Point::ENTRY)?;
        let caller = self.callers.pop().expect("the caller was pushed above");
        let returns = std::mem::replace(&mut self.frame, caller).returns;
        let result = self.join(returns).and_then(|mut results| results.pop());
        if result.is_some() {
            self.restore_handler();
        }
        Ok(result)
    }

    pub(super) fn call_value(
        &mut self,
        callee: &Known,
        args: &[Known],
        call: &Instruction,
    ) -> Result<Option<Known>> {
        let builtin = self.code_of(callee).and_then(|lambda| Builtin::behind(&lambda));
        if let Some(items) = builtin.and_then(|builtin| spread_by(builtin, args)) {
            return self.call_value(&args[0], items, call);
        }
        if let Some(builtin) = builtin
            && let Some(result) = self.call_builtin(builtin, args, call)?
        {
            return Ok(Some(result));
        }
        if let (Some(key), [map, default @ ..]) = (callee.constant(), args)
            && key.is_a::<Keyword>()
            && let args = [&[map.clone(), callee.clone()], default].concat()
            && let Some(result) = self.call_builtin(core_builtin("get")?, &args, call)?
        {
            return Ok(Some(result));
        }
        if let Some(source) = self.inlinable(callee, args)? {
            return self.inline(source, callee, args, call);
        }
        Ok(Some(self.residual(Op::Call, &[std::slice::from_ref(callee), args].concat(), call)))
    }

    /// `None` if the builtin has no body for just these arguments.
    fn call_builtin(
        &mut self,
        builtin: &'static Builtin,
        args: &[Known],
        call: &Instruction,
    ) -> Result<Option<Known>> {
        if let ([arg], CORE, Some((name, operand))) =
            (args, builtin.namespace, with_fixed_operand(builtin.name))
        {
            let args = [arg.clone(), Known::Constant(operand.into())];
            return self.call_builtin(core_builtin(name)?, &args, call);
        }
        let Some(direct) = self.builder.direct_call(builtin, args.len()) else { return Ok(None) };
        let Some(intrinsic) = intrinsic_for(builtin, args.len()).map(Intrinsic::on_boxed_operands) else {
            return Ok(Some(self.residual(Op::Builtin(direct), args, call)));
        };
        self.intrinsic(IntrinsicCall { intrinsic, fallback: Fallback::Builtin(direct), moved: 0 }, args, call)
            .map(Some)
    }

    /// A guard's way out is bulky, so a call through a var gets one only if it is then inlined or direct.
    pub(super) fn call_var(
        &mut self,
        var: &Ref<Var>,
        args: &[Known],
        call: &Instruction,
    ) -> Result<Option<Known>> {
        let root = Known::Constant(var.root());
        let is_direct = var.builtin().is_some_and(|builtin| builtin.fixed_arity(args.len()).is_some());
        if (is_direct || self.inlinable(&root, args)?.is_some())
            && let Some(callee) = self.guess_root(var)
        {
            return self.call_value(&Known::Constant(callee), args, call);
        }
        let slot = self.builder.slot(Slot::Var(var.clone()));
        if self.code_of(&root).is_some() {
            return Ok(Some(self.residual(Op::CallVar(slot), args, call)));
        }
        // The var's cell leads to a map or a multimethod only by a detour.
        let callee = self.residual(Op::Root(slot), &[], call);
        Ok(Some(self.residual(Op::Call, &[&[callee], args].concat(), call)))
    }
}
