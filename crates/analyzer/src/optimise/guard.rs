//! Guards, and the way out when one fails.

use std::rc::Rc;

use clj_runtime::{Class, Keyword, Ref, Value, Var};

use super::known::{Known, Object};
use super::{Cause, Point, Walk};
use crate::ir::{Element, Exit, Local, MAX_HANDED_OVER, Op, Predicate, Shape, Slot, Type};

/// The virtual objects that one exit has made, so that it makes each once.
type Made = Vec<(Rc<Object>, Local)>;

impl Walk<'_> {
    pub(super) fn may_guess(&self) -> bool {
        self.oracle.may_guess() && self.frame.source.live_at(self.frame.at).len() < MAX_HANDED_OVER
    }

    /// From here on, `value` is known to be a number of the type `ty`, if it was not known to be anything.
    pub(super) fn guess_number(&mut self, value: &Known, ty: Type, cause: Cause) {
        let (&Known::Local(word), Type::Any) = (value, self.type_of(value)) else { return };
        if self.may_guess() {
            self.guard(if ty == Type::Long { Predicate::Fixnum } else { Predicate::Flonum }, &[word], cause);
            let number = self.emit(Op::Unbox { ty, is_immediate: true }, &[word], None);
            self.facts.unboxed.push((word, number));
            self.remark(format!("a {ty} in {} is unboxed", self.frame.source.name));
        }
    }

    /// From here on, `value` is known to be a record of `class`, if it was not known to be anything.
    pub(super) fn guess_record(&mut self, value: &Known, class: &'static Class, cause: Cause) {
        let (&Known::Local(word), Type::Any, None) = (value, self.type_of(value), self.user_class_of(value))
        else {
            return;
        };
        if self.may_guess() {
            let expected = self.emit_constant(&class.into());
            self.guard(Predicate::Class(Shape::Record), &[word, expected], cause);
            self.facts.classes.push((word, class));
            self.remark(format!(
                "{} reads the fields of a {} directly",
                self.frame.source.name,
                class.name()
            ));
        }
    }

    /// From here on, `value` is known to be an `Integer`, if it was not known to be anything.
    pub(super) fn guess_int(&mut self, value: &Known, cause: Cause) {
        if let (Known::Local(word), Type::Any) =
            (self.facts.widen(value), self.type_of(&self.facts.widen(value)))
            && self.may_guess()
        {
            self.guard(Predicate::Int, &[word], cause);
            self.note_small_integer(word);
        }
    }

    pub(super) fn note_small_integer(&mut self, word: Local) {
        let long = self.emit(Op::Widen, &[word], None);
        self.facts.widened.push((word, long));
    }

    /// From here on, `value` is known to be an array of `element`, if it was not known to be anything.
    pub(super) fn guess_array(&mut self, value: &Known, element: Element, cause: Cause) {
        if let (&Known::Local(word), Type::Any, None) =
            (value, self.type_of(value), self.facts.element_of(value))
            && self.may_guess()
        {
            self.guard(Predicate::Array(element), &[word], cause);
            self.facts.arrays.push((word, element));
            self.remark(format!("{} uses an array of {element:?} directly", self.frame.source.name));
        }
    }

    /// The root of `var` as a constant, if it is of a sort that seldom changes and holds little.
    pub(super) fn guess_root(&mut self, var: &Ref<Var>) -> Option<Value> {
        let root = var.root();
        let is_light =
            !root.is_heap() || root.is_a::<Keyword>() || root.is_a::<clj_runtime::function::Closure>();
        if !is_light || !self.may_guess() {
            return None;
        }
        if !self.facts.roots.contains(&var.as_value().bits()) {
            let (slot, expected) = (self.builder.slot(Slot::Var(var.clone())), self.emit_constant(&root));
            self.guard(Predicate::RootIs(slot), &[expected], Cause::Redefinition);
            self.facts.roots.push(var.as_value().bits());
        }
        Some(root)
    }

    fn guard(&mut self, predicate: Predicate, args: &[Local], cause: Cause) {
        let holds = self.emit(Op::Test(predicate), args, None);
        let (handler, facts) = (self.builder.handler, self.facts.clone());
        let passed = self.builder.block(0);
        self.builder.is_cold = true;
        let failed = self.builder.block(0);
        self.builder.exit(Exit::Branch(holds, [passed, failed]));
        self.builder.switch_to(failed);
        self.leave(cause);
        (self.builder.is_cold, self.builder.handler, self.facts) = (false, handler, facts);
        self.builder.switch_to(passed);
    }

    /// Finishes the current frame in its continuation, then each caller in its own, and returns.
    fn leave(&mut self, cause: Cause) {
        let (mut made, mut result) = (Made::new(), None);
        for depth in (0..=self.callers.len()).rev() {
            let frame = self.callers.get(depth).unwrap_or(&self.frame);
            let (source, site, handler) = (frame.source.clone(), frame.call_site, frame.callers_handler);
            let block = &source.body.graph.blocks[frame.at.block];
            let returned = result.map(|result| (block.instructions[frame.at.done].result, result));
            let point = Point { done: frame.at.done + usize::from(result.is_some()), ..frame.at };
            let is_tail_call = |(call, _): (Local, _)| {
                point.done == block.instructions.len()
                    && matches!(block.exit, Exit::Return(own) if own == call)
            };
            if returned.is_some_and(is_tail_call) {
                continue;
            }
            let known = |local: Local| match returned {
                Some((call, result)) if call == local => Known::Local(result),
                _ => frame.values[local].clone(),
            };
            let live: Vec<_> = source.live_at(point).into_iter().map(known).collect();
            let continuation = self.oracle.continuation(
                &source,
                point,
                live.len(),
                result.map_or(cause, |_| Cause::Handover),
            );
            self.set_handler(handler);
            let mut args = vec![self.emit_constant(&continuation)];
            args.extend(live.iter().map(|value| self.made_real(value, &mut made)));
            result = Some(self.emit(Op::Call, &args, site));
        }
        self.builder.exit(result.map_or(Exit::Unreachable, Exit::Return));
    }

    fn made_real(&mut self, value: &Known, made: &mut Made) -> Local {
        match self.facts.refine(value) {
            Known::Object(object) if object.real.is_none() => {
                if let Some(&(_, local)) = made.iter().find(|(known, _)| Rc::ptr_eq(known, &object)) {
                    return local;
                }
                let contents: Vec<_> =
                    object.contents.iter().map(|item| self.made_real(item, made)).collect();
                let local = self.emit(object.op, &contents, None);
                made.push((object, local));
                local
            }
            other => self.local(&other),
        }
    }
}
