//! Calls: inlined where the callee is known and small, and else made as directly as can be.

use std::hash::BuildHasher;
use std::rc::Rc;

use clj_runtime::function::Lambda;
use clj_runtime::{Builtin, Ref, Result, Var};
use rustc_hash::FxBuildHasher;

use super::flow::Frame;
use super::known::Known;
use super::{Point, Source, Walk};
use crate::analyze::intrinsic_for;
use crate::ir::{Fallback, Graph, Instruction, IntrinsicCall, Op, Slot};

/// The most instructions that one body takes in from others.
pub(super) const INLINING_BUDGET: usize = 240;
/// The largest callee that is inlined for the call's sake alone.
const SMALL: usize = 24;
/// The largest that is inlined because it would then know what function it was passed.
const HIGHER_ORDER: usize = 64;
const MAX_DEPTH: usize = 8;

fn size(source: &Source) -> usize {
    source
        .ops()
        .filter(|op| !matches!(op, Op::Literal(_) | Op::Constant(..) | Op::Project(..) | Op::Poll))
        .count()
}

impl Walk<'_> {
    /// The body to inline for a call of `lambda`, if that is worth it.
    fn inlinable(&mut self, lambda: &Ref<Lambda>, args: &[Known]) -> Result<Option<Rc<Source>>> {
        let key = (lambda.as_value().bits(), args.len());
        if !self.decisions.sources.contains_key(&key) {
            self.decisions.sources.insert(key, self.oracle.source(lambda, args.len())?.map(Rc::new));
        }
        let Some(source) = self.decisions.sources[&key].clone() else { return Ok(None) };
        let is_same = |frame: &&Frame| {
            frame.source.lambda.as_value().is(lambda.as_value()) && frame.source.index == source.index
        };
        let copies = self.callers.iter().chain([&self.frame]).filter(is_same).count();
        let limit = if args.iter().any(|arg| arg.lambda().is_some()) { HIGHER_ORDER } else { SMALL };
        let is_worth_it = size(&source) <= limit.min(self.budget)
            && copies <= usize::from(self.callers.is_empty())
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
        let mut frame = Frame::outermost(source.clone());
        frame.copy = FxBuildHasher.hash_one(self.key(call.result)) | 1;
        (frame.call_site, frame.callers_handler) = (self.site(call.site), self.builder.handler);
        for (&parameter, arg) in
            source.body.graph.blocks[Graph::ENTRY].parameters.iter().zip([callee].into_iter().chain(args))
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
        if let Some(builtin) = callee.constant().and_then(Builtin::of)
            && let Some(direct) = self.builder.direct_call(builtin, args.len())
        {
            let Some(intrinsic) = intrinsic_for(builtin, args.len()) else {
                return Ok(Some(self.residual(Op::Builtin(direct), args, call)));
            };
            let inline = IntrinsicCall {
                intrinsic: intrinsic.on_boxed_operands(),
                fallback: Fallback::Builtin(direct),
                moved: 0,
            };
            return Ok(Some(self.intrinsic(inline, args, call)));
        }
        if let Some(source) =
            callee.lambda().map(|lambda| self.inlinable(lambda, args)).transpose()?.flatten()
        {
            return self.inline(source, callee, args, call);
        }
        Ok(Some(self.residual(Op::Call, &[std::slice::from_ref(callee), args].concat(), call)))
    }

    /// A guard's way out is bulky, so a call through a var gets one only if it is then inlined.
    pub(super) fn call_var(
        &mut self,
        var: &Ref<Var>,
        args: &[Known],
        call: &Instruction,
    ) -> Result<Option<Known>> {
        let root = Known::Constant(var.root());
        if root.lambda().map(|lambda| self.inlinable(lambda, args)).transpose()?.flatten().is_some()
            && let Some(callee) = self.guess_root(var)
        {
            return self.call_value(&Known::Constant(callee), args, call);
        }
        let op = Op::CallVar(self.builder.slot(Slot::Var(var.clone())));
        Ok(Some(self.residual(op, args, call)))
    }
}
