//! Closures whose code is known, and the variants that pass this on to the closures that capture them.

use clj_runtime::function::{Closure, Lambda};
use clj_runtime::{Ref, Result};

use super::known::Known;
use super::{Cause, Walk};
use crate::analyze::PRIMITIVES;
use crate::ir::{Instruction, Local, Op, Predicate, Shape};
use crate::primitives;

impl Walk<'_> {
    /// A lambda whose code may run `value`, if that is a closure.
    pub(super) fn code_of(&self, value: &Known) -> Option<Ref<Lambda>> {
        match value {
            Known::Constant(value) => Some(value.downcast::<Closure>()?.lambda()),
            Known::Object(object) if matches!(object.op, Op::Construct(Shape::Closure)) => {
                object.contents[0].constant()?.downcast()
            }
            Known::Object(_) => None,
            Known::Local(local) => self.closures.get(local),
        }
        .cloned()
    }

    pub(super) fn code_of_capture(&self, closure: &Known, index: u32) -> Option<Ref<Lambda>> {
        self.code_of(closure)?.code_of_capture(index as usize).cloned()
    }

    /// A thunk that runs again after a throw finds its captures gone, so what its variant says needs a guard.
    pub(super) fn take_capture(&mut self, thunk: &Known, index: u32, instruction: &Instruction) -> Known {
        let taken = self.residual(instruction.op, std::slice::from_ref(thunk), instruction);
        let is_trusted =
            clj_runtime::support::profile::is_trusted(self.frame.source.seen(instruction.result));
        if let (Known::Local(word), Some(code)) = (&taken, self.code_of_capture(thunk, index)) {
            self.frame.values[instruction.result] = taken.clone();
            self.frame.at.done += 1;
            if is_trusted && self.may_guess() {
                self.guard(Predicate::Object, &[*word], Cause::WrongGuess(instruction.result));
                self.closures.insert(*word, code);
            }
            self.frame.at.done -= 1;
        }
        taken
    }

    /// Really makes a closure of `contents`, its lambda and captures, in the variant for what those are.
    pub(super) fn construct_closure(&mut self, contents: &mut [Known]) -> Result<Local> {
        let base = contents[0].constant().and_then(|lambda| lambda.downcast::<Lambda>()).cloned();
        let captures: Vec<_> = contents[1..].iter().map(|capture| self.code_of(capture)).collect();
        let variant = base.as_ref().and_then(|base| base.variant_for(captures.iter().map(Option::as_ref)));
        if let Some(variant) = &variant {
            self.remark(format!("{} is specialised for the functions that it captures", variant.name()));
            contents[0] = Known::Constant(variant.to_value());
        }
        let args = self.locals(contents);
        let closure = self.emit(Op::Construct(Shape::Closure), &args, None);
        // A thunk makes the next one, so finding its variant at run time is paid for once in a whole seq.
        if let (Some(base), None) = (base, variant)
            && self.source_of(&base, 0)?.is_some_and(|source| source.calls_a_taken_capture())
        {
            let call = self.builder.direct_call(primitives::required(PRIMITIVES, "specialised", 1)?);
            return Ok(self.emit(Op::Builtin(call), &[closure], None));
        }
        Ok(closure)
    }
}
