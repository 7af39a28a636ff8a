//! Calls: inlined where the callee is known and small, and else made as directly as can be.

use std::hash::BuildHasher;
use std::rc::Rc;

use clj_host::Site;
use clj_runtime::builtin::{Effect, OverloadRef, Rewrite};
use clj_runtime::function::Lambda;
use clj_runtime::namespace::CORE;
use clj_runtime::set::HashSet;
use clj_runtime::{Builtin, Keyword, Ref, Result, Thrown, Value, Var, map};
use rustc_hash::FxBuildHasher;

use super::flow::Frame;
use super::known::Known;
use super::look_up::is_keyword;
use super::{Point, Source, Speculation, Walk};
use crate::ir::{Collection, Graph, Instruction, Intrinsic, Op, Slot, Small};
use crate::primitives;

/// The most instructions that one body takes in from others.
pub(super) const INLINING_BUDGET: usize = 240;
/// The largest callee that is inlined for the call's sake alone.
const SMALL: usize = 24;
/// The largest that is inlined if it would then know what function it was passed, or was passed itself,
/// or would know a keyword, or the items of a vector or of its rest arguments.
const HIGHER_ORDER: usize = 64;
/// The size of a function that finds a method and calls it.
const DISPATCH: usize = 4;
const MAX_DEPTH: usize = 12;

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
        let Some(lambda) = self.code_of(callee) else { return Ok(None) };
        let Some(source) = self.source_of(&lambda, args.len())? else {
            self.decisions.strangers.push(lambda);
            return Ok(None);
        };
        let is_same = |frame: &&Frame| {
            frame.source.lambda.as_value().is(source.lambda.as_value()) && frame.source.index == source.index
        };
        // A protocol's function that is met again is no recursion: the method may be that of a wrapped object.
        let only_dispatches = source.size() <= DISPATCH
            && source.ops().any(|op| op.unguarded_intrinsic() == Some(Intrinsic::Implementation));
        let frames = self.callers.iter().chain([&self.frame]);
        let copies = if only_dispatches { 0 } else { frames.filter(is_same).count() };
        let is_higher_order =
            callee.constant().is_none() || args.iter().any(|arg| self.code_of(arg).is_some());
        let vector = args.iter().find_map(Known::small_vector);
        let knows_data = source.body.arity.variadic || vector.is_some() || args.iter().any(is_keyword);
        let limit = if is_higher_order || knows_data { HIGHER_ORDER } else { SMALL };
        // Recursion that counts its way along a known vector, as `update-in` does, unrolls completely.
        let has_index =
            args.iter().any(|arg| arg.constant().is_some_and(|index| index.as_fixnum().is_some()));
        let steps = vector.filter(|_| has_index).map_or(0, |items| items.len());
        let is_worth_it = source.size() <= limit.min(self.budget)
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
        self.budget -= source.size();
        self.remark(format!("{} is inlined", source.name));
        let (fixed, rest) = args.split_at(source.body.arity.required.into());
        let rest = self.rest_arguments(rest, call)?;
        let mut frame = Frame::outermost(source.clone());
        frame.copy = FxBuildHasher.hash_one((self.key(call.result), source.lambda.as_value().bits())) | 1;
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
        if let Some(root) = self.root_worth_guessing(callee, args)? {
            return self.call_value(&root, args, call);
        }
        if let Some(search) = callee.postponed() {
            return self.call_implementation(search, args, call);
        }
        if matches!((callee, args.len()), (Known::Local(local), 1 | 2) if self.called_maps.contains(local))
            && let Some(found) = self.call_map(callee, args, call)
        {
            return Ok(Some(found));
        }
        if let Some(site) = callee.constant().and_then(|callee| callee.downcast::<Site>()) {
            return self.call_member(site, args, call);
        }
        let builtin = self.code_of(callee).and_then(|lambda| Builtin::behind(&lambda));
        if let Some(overload) = builtin.and_then(|builtin| builtin.fixed_arity(args.len())) {
            if overload.rewrite == Some(Rewrite::Spreads)
                && let Some(items) = args[1].unmade(Collection::Arguments)
            {
                return self.call_value(&args[0], items, call);
            }
            return self.call_overload(overload, args, call).map(Some);
        }
        if let (Some(key), [map, default @ ..]) = (callee.constant(), args)
            && key.is_a::<Keyword>()
            && default.len() <= 1
        {
            let args = [&[map.clone(), callee.clone()], default].concat();
            return self.call_overload(primitives::required(CORE, "get", args.len())?, &args, call).map(Some);
        }
        if let (Some(table), [key]) = (callee.constant(), args)
            && (table.is_a::<HashSet>() || table.is_a::<map::ArrayMap>() || table.is_a::<map::HashMap>())
        {
            let args = [callee.clone(), key.clone()];
            return self.call_overload(primitives::required(CORE, "get", 2)?, &args, call).map(Some);
        }
        if let Some(source) = self.inlinable(callee, args)? {
            return self.inline(source, callee, args, call);
        }
        Ok(Some(self.residual(Op::Call, &[std::slice::from_ref(callee), args].concat(), call)))
    }

    /// A direct call, or what stands for it.
    pub(super) fn call_overload(
        &mut self,
        overload: OverloadRef,
        args: &[Known],
        call: &Instruction,
    ) -> Result<Known> {
        if let Some(Rewrite::With(name, operand)) = overload.rewrite {
            let args = [args, &[Known::Constant(i64::from(operand).into())]].concat();
            return self.call_overload(
                primitives::required(overload.builtin().owner, name, args.len())?,
                &args,
                call,
            );
        }
        match overload.intrinsic {
            Some(intrinsic) => {
                let intrinsic = self.builder.intrinsic_call(intrinsic.on_boxed_operands(), overload);
                self.intrinsic(intrinsic, args, call)
            }
            None => Ok(self.call_directly(overload, args, call)),
        }
    }

    pub(super) fn call_directly(
        &mut self,
        overload: OverloadRef,
        args: &[Known],
        call: &Instruction,
    ) -> Known {
        let constants = args.iter().map(|arg| arg.constant().cloned()).collect::<Option<Vec<_>>>();
        let folded =
            constants.filter(|_| overload.effect == Effect::Pure).map(|mut args| overload.call(&mut args));
        // An object may be changed or compared by identity, so each call makes its own.
        if let Some(result) =
            folded.and_then(|result| result.map_err(Thrown::take).ok()).filter(|it| !it.is_heap())
        {
            return Known::Constant(result);
        }
        let direct = self.builder.direct_call(overload);
        let widen = |(index, arg): (_, &Known)| {
            self.widen(arg, |small| small != Small::Char && direct.number_at(index).is_some())
        };
        let args: Vec<_> = args.iter().enumerate().map(widen).collect();
        self.residual(Op::Builtin(direct), &args, call)
    }

    /// A guard's way out is bulky, so a var that is called gets one only if an earlier walk found a use for it.
    pub(super) fn callee(&mut self, var: &Ref<Var>, read: &Instruction) -> Known {
        let root = var.root_at_hand();
        if root.as_ref().is_none_or(Value::is_collection)
            && let Some(Known::Local(borrowed)) = self.borrow_root(var)
        {
            self.called_maps.extend(root.filter(map::has_scalar_keys).map(|_| borrowed));
            return Known::Local(borrowed);
        }
        let key = self.key(read.result);
        let is_wanted = self.decisions.guessed_callees.contains(&key);
        if is_wanted && let Some(root) = self.guess_root(var) {
            return Known::Constant(root);
        }
        let slot = self.builder.slot(Slot::Callee(var.clone()));
        let callee = self.emit(Op::Callee(slot), &[], None);
        if !is_wanted && self.may_guess() && self.oracle.may_guess(Speculation::Roots) {
            self.unguessed_callees.insert(callee, (key, var.clone()));
        }
        Known::Local(callee)
    }

    /// The root of the var that `callee` was read from, if a call of that would be inlined or direct.
    /// This walk goes on as the next will, which has the guard.
    fn root_worth_guessing(&mut self, callee: &Known, args: &[Known]) -> Result<Option<Known>> {
        let Known::Local(local) = callee else { return Ok(None) };
        let Some((key, var)) = self.unguessed_callees.get(local).cloned() else { return Ok(None) };
        let Some(root) = var.root_at_hand().map(Known::Constant) else { return Ok(None) };
        let builtin = root.constant().and_then(Builtin::of);
        let is_direct = builtin.is_some_and(|builtin| builtin.fixed_arity(args.len()).is_some());
        if !is_direct && self.inlinable(&root, args)?.is_none() {
            return Ok(None);
        }
        self.decisions.guessed_callees.insert(key);
        self.is_stale = true;
        Ok(Some(root))
    }
}
