//! Guards, and the way out when one fails.

use std::rc::Rc;

use clj_runtime::support::profile;
use clj_runtime::{Keyword, Ref, Value, Var};

use super::known::{Instance, Known, Object};
use super::{Cause, Point, Speculation, Walk};
use crate::ir::{
    BlockId, Element, Exit, Kinds, Local, MAX_HANDED_OVER, Op, Predicate, Slot, Small, Style, Type,
};
use crate::primitives;

/// What a word may be guessed to be.
#[derive(Clone, Copy)]
pub(super) enum Guess {
    /// An immediate long or double, or a [`Type::Small`].
    Scalar(Type),
    Kinds(Kinds),
    /// An object of just this class.
    Class(Instance),
    Array(Element),
}

/// The virtual objects that one exit has made, so that it makes each once.
type Made = Vec<(Rc<Object>, Local)>;

impl Walk<'_> {
    pub(super) fn may_guess(&self) -> bool {
        self.style == Style::Optimised
            && self.oracle.may_guess(Speculation::Types)
            && self.frame.source.live_at(self.frame.at).len() < MAX_HANDED_OVER
    }

    /// From here on, `value` is known to be as guessed, if it was not known to be anything.
    pub(super) fn guess(&mut self, value: &Known, guess: Guess, cause: Cause) {
        let is_unknown = self.class_of(value).is_none()
            && self.facts.element_of(value).is_none()
            && (self.kinds_of(value).is_none() || matches!(guess, Guess::Class(_)));
        let is_open = match (self.type_of(value), guess) {
            (Type::Object(_), Guess::Class(_)) => true,
            (ty, _) => ty == Type::Any,
        };
        let (&Known::Local(word), true) = (value, is_open && is_unknown && self.may_guess()) else { return };
        self.move_out_of_loop(word, guess);
        let outcome = match guess {
            Guess::Scalar(ty) => {
                let predicate = match ty {
                    Type::Small(small) => Predicate::Small(small),
                    Type::Long => Predicate::Fixnum,
                    _ => Predicate::Flonum,
                };
                self.guard(predicate, &[word], cause);
                let number = self.emit(Op::Unbox { ty, is_immediate: true }, &[word], None);
                self.facts.unboxed.insert(word, number);
                format!("unboxes {} {ty}", if ty == Type::Small(Small::Int) { "an" } else { "a" })
            }
            Guess::Kinds(kinds) => {
                self.guard(Predicate::Kinds(kinds), &[word], cause);
                self.facts.kinds.insert(word, kinds);
                "looks keywords up directly".into()
            }
            Guess::Class(instance) => {
                let holds = self.test_class(word, instance);
                self.guard_on(holds, cause);
                self.facts.classes.insert(word, instance);
                format!("reaches the fields and methods of a {} directly", instance.class.name())
            }
            Guess::Array(element) => {
                self.guard(Predicate::Array(element), &[word], cause);
                self.facts.arrays.insert(word, element);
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

    /// The root of `var` as a constant, if it seldom changes and either holds little or is the library's own.
    pub(super) fn guess_root(&mut self, var: &Ref<Var>) -> Option<Value> {
        let root = var.root_at_hand()?;
        let is_light =
            !root.is_heap() || root.is_a::<Keyword>() || root.is_a::<clj_runtime::function::Closure>();
        if !(is_light || var.is_built_in()) || !self.may_guess() || !self.oracle.may_guess(Speculation::Roots)
        {
            return None;
        }
        if !self.facts.roots.contains_key(&var.as_value().bits()) {
            let (slot, expected) = (self.builder.slot(Slot::Var(var.clone())), self.emit_constant(&root));
            self.guard(Predicate::RootIs(slot), &[expected], Cause::Redefinition);
            self.facts.roots.insert(var.as_value().bits(), ());
        }
        Some(root)
    }

    pub(super) fn guard(&mut self, predicate: Predicate, args: &[Local], cause: Cause) {
        let holds = self.emit(Op::Test(predicate), args, None);
        self.guard_on(holds, cause);
    }

    /// Asks whether `word` is such an instance. The block must end by branching on the answer.
    pub(super) fn test_class(&mut self, word: Local, instance: Instance) -> Local {
        let asking = || primitives::primitive("has-class?", 2).expect("the compiler declares it");
        let op = match instance.test {
            Some(test) => Op::Test(Predicate::Class(test)),
            None => Op::Builtin(self.builder.direct_call(asking())),
        };
        let expected = self.emit_constant(&instance.class.into());
        self.emit(op, &[word, expected], None)
    }

    pub(super) fn guard_on(&mut self, holds: Local, cause: Cause) {
        let [passed, failed] = [(); 2].map(|()| self.builder.block(0));
        self.builder.exit(Exit::Branch(holds, [passed, failed]));
        self.leave_from(failed, cause);
        self.builder.switch_to(passed);
    }

    /// Makes `block` a cold way out.
    pub(super) fn leave_from(&mut self, block: BlockId, cause: Cause) {
        let (handler, facts) = (self.builder.handler, self.facts.clone());
        self.builder.is_cold = true;
        self.builder.block_mut(block).is_cold = true;
        self.builder.switch_to(block);
        self.leave(cause);
        (self.builder.is_cold, self.builder.handler, self.facts) = (false, handler, facts);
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
