//! Guards, and the way out when one fails.

use std::rc::Rc;

use clj_runtime::support::profile;
use clj_runtime::{Class, Keyword, Ref, Value, Var};

use super::known::{Known, Object, is_record};
use super::{Cause, Point, Walk};
use crate::ir::{Element, Exit, Local, MAX_HANDED_OVER, Op, Predicate, Shape, Slot, Style, Type};

/// What a word may be guessed to be.
#[derive(Clone, Copy)]
pub(super) enum Guess {
    /// An immediate long or double.
    Number(Type),
    /// An `Integer`.
    Int,
    /// An instance of this user type.
    Class(&'static Class),
    Array(Element),
}

/// The virtual objects that one exit has made, so that it makes each once.
type Made = Vec<(Rc<Object>, Local)>;

impl Walk<'_> {
    pub(super) fn may_guess(&self) -> bool {
        self.style == Style::Optimised
            && self.oracle.may_guess()
            && self.frame.source.live_at(self.frame.at).len() < MAX_HANDED_OVER
    }

    /// From here on, `value` is known to be as guessed, if it was not known to be anything.
    pub(super) fn guess(&mut self, value: &Known, guess: Guess, cause: Cause) {
        let value = &self.facts.widen(value);
        let is_unknown = self.user_class_of(value).is_none() && self.facts.element_of(value).is_none();
        let (&Known::Local(word), Type::Any, true) =
            (value, self.type_of(value), is_unknown && self.may_guess())
        else {
            return;
        };
        self.move_out_of_loop(word, guess);
        let outcome = match guess {
            Guess::Number(ty) => {
                self.guard(
                    if ty == Type::Long { Predicate::Fixnum } else { Predicate::Flonum },
                    &[word],
                    cause,
                );
                let number = self.emit(Op::Unbox { ty, is_immediate: true }, &[word], None);
                self.facts.unboxed.push((word, number));
                format!("unboxes a {ty}")
            }
            Guess::Int => {
                self.guard(Predicate::Int, &[word], cause);
                self.note_small_integer(word);
                "unboxes an int".into()
            }
            Guess::Class(class) => {
                let shape = if is_record(class) { Shape::Record } else { Shape::Instance };
                let expected = self.emit_constant(&class.into());
                self.guard(Predicate::Class(shape), &[word, expected], cause);
                self.facts.classes.push((word, class));
                format!("reaches the fields and methods of a {} directly", class.name())
            }
            Guess::Array(element) => {
                self.guard(Predicate::Array(element), &[word], cause);
                self.facts.arrays.push((word, element));
                format!("uses an array of {element:?} directly")
            }
        };
        self.remark(format!("{} {outcome}", self.frame.source.name));
    }

    /// If the innermost loop never changes `word`, the next walk makes the guess once, before it.
    fn move_out_of_loop(&mut self, word: Local, guess: Guess) {
        let mut frames = [&self.frame].into_iter().chain(self.callers.iter().rev());
        let Some((frame, header)) = frames.find_map(|frame| Some((frame, frame.innermost_loop()?))) else {
            return;
        };
        let variables = frame.loop_variables(header);
        let is_fixed = |&local: &Local| {
            frame.values[local].is_same(&Known::Local(word))
                && variables.iter().all(|&(_, variable)| variable != local)
                && profile::is_trusted(frame.source.seen(local))
        };
        if let Some(local) = frame.source.live_at(Point { block: header, done: 0 }).into_iter().find(is_fixed)
        {
            let planned = self.decisions.guesses_before_loops.entry((frame.copy, header)).or_default();
            if planned.iter().all(|&(known, _)| known != local) {
                planned.push((local, guess));
                self.is_stale = true;
            }
        }
    }

    pub(super) fn note_small_integer(&mut self, word: Local) {
        let long = self.emit(Op::Widen, &[word], None);
        self.facts.widened.push((word, long));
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

    pub(super) fn guard(&mut self, predicate: Predicate, args: &[Local], cause: Cause) {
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
