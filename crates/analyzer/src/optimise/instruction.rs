//! What the walk does with each instruction.

use clj_runtime::heap::Kind;
use clj_runtime::support::profile::{self, Seen};
use clj_runtime::{Ref, Result, Value, Var, classes};

use super::dispatch::fixed_implementation;
use super::guard::Guess;
use super::known::{Instance, Known, is_record};
use super::look_up::is_keyword;
use super::{Cause, Walk};
use crate::ir::*;

impl Walk<'_> {
    /// The instruction's result; `None` if control does not get past it.
    pub(super) fn instruction(&mut self, instruction: &Instruction) -> Result<Option<Known>> {
        let source = self.frame.source.clone();
        let args: Vec<_> = instruction.args.iter().map(|&arg| self.value(arg)).collect();
        Ok(Some(match (instruction.op, instruction.op.slot().map(|slot| &source.body.slots[slot])) {
            (Op::Call, _) => return self.call_value(&args[0], &args[1..], instruction),
            (Op::Callee(_), Some(Slot::Callee(var))) => self.callee(var, instruction),
            (Op::CallOriginal(_), Some(Slot::Original(var))) => {
                let table = if var.original().is_none() { self.guess_root(var) } else { None };
                let callee = table.unwrap_or_else(|| var.original_callee().to_value());
                return self.call_value(&Known::Constant(callee), &args, instruction);
            }
            (Op::Root(_), Some(Slot::Var(var))) if let Some(root) = self.guess_root(var) => {
                Known::Constant(root)
            }
            (Op::Root(_), Some(Slot::Var(var))) if let Some(root) = self.borrow_root(var) => root,
            (Op::Observe, _) => {
                if let Some(class) = profile::only_user_class(source.seen(instruction.result)) {
                    let guess = Guess::Class(Instance::of_user_type(class));
                    self.guess(&args[0], guess, Cause::WrongGuess(instruction.result));
                }
                Known::Constant(Value::NIL)
            }
            (Op::Project(shape, index, ty), _) => {
                let item = self.project(&args[0], shape, index, ty);
                self.recall_class(&item, instruction.result);
                item
            }
            (Op::TakeCapture(index), _) => self.take_capture(&args[0], index, instruction),
            (op @ (Op::Construct(_) | Op::Make(Collection::Vector | Collection::ArrayMap)), _) => {
                self.make(op, args, instruction.result)?
            }
            // The caller has checked the stack already.
            (Op::Poll { of_stack: true }, _) if !self.callers.is_empty() => Known::Constant(Value::NIL),
            (Op::Intrinsic(call), _) => self.profiled_intrinsic(call, instruction)?,
            (Op::Builtin(_), Some(&Slot::Builtin(overload))) => {
                self.call_directly(overload, &args, instruction)
            }
            (op, _) => {
                let op = self.imported(op);
                self.residual(op, &args, instruction)
            }
        }))
    }

    pub(super) fn borrow_root(&mut self, var: &Ref<Var>) -> Option<Known> {
        (self.style == Style::Optimised && var.allow_borrowing()).then(|| {
            let slot = self.builder.slot(Slot::Var(var.clone()));
            Known::Local(self.emit(Op::BorrowRoot(slot), &[], None))
        })
    }

    /// `op`, with its slot moved from the current source to the new body.
    fn imported(&mut self, mut op: Op) -> Op {
        if let Some(slot) = op.slot_mut() {
            *slot = self.builder.slot(self.frame.source.body.slots[*slot].clone());
        }
        op
    }

    /// Emits what could not be done away with.
    pub(super) fn residual(&mut self, op: Op, args: &[Known], original: &Instruction) -> Known {
        let (args, site) = (self.locals(args), self.site(original.site));
        Known::Local(self.emit(op, &args, site))
    }

    fn profiled_intrinsic(&mut self, mut call: IntrinsicCall, instruction: &Instruction) -> Result<Known> {
        let source = self.frame.source.clone();
        let operands = |this: &Self| instruction.args.iter().map(|&arg| this.value(arg)).collect::<Vec<_>>();
        if !instruction.args.iter().any(|&arg| source.types[arg] == Type::Double) {
            call.intrinsic = call.intrinsic.on_boxed_operands();
        }
        let mut direct = None;
        if let Fallback::Var { slot, .. } = call.fallback
            && let Slot::Callee(var) = &source.body.slots[slot]
            && let Some(builtin) = var.builtin().filter(|_| !var.is_overridden())
            && (call.intrinsic.is_numeric()
                || operands(self)[0].unmade(Collection::Arguments).is_some()
                || self.fold(call.intrinsic, &operands(self)).is_some())
            && self.guess_root(var).is_some()
        {
            direct = builtin
                .fixed_arity(instruction.args.len())
                .map(|overload| self.builder.direct_call(overload));
        }
        call.fallback = match (direct, self.imported(Op::Intrinsic(call))) {
            (Some(direct), _) => Fallback::Builtin(direct),
            (None, Op::Intrinsic(imported)) => imported.fallback,
            _ => call.fallback,
        };
        if let Fallback::Builtin(_) = call.fallback {
            self.guess_operands(call.intrinsic, instruction);
            if call.intrinsic == Intrinsic::Get
                && let kinds = profile::kinds(source.seen(instruction.result))
                && kinds.meets(Kinds::only(Kind::HashMap))
                && kinds.is_within(Kinds::BUILT_IN_MAPS)
                && let Some(found) = self.look_up_scalar(&operands(self), instruction)
            {
                return Ok(found);
            }
        }
        self.intrinsic(call, &operands(self), instruction)
    }

    /// The first tier notes the operands of arithmetic only when they are not all fixnums.
    fn guess_operands(&mut self, intrinsic: Intrinsic, instruction: &Instruction) {
        let (seen, cause) =
            (self.frame.source.seen(instruction.result), Cause::WrongGuess(instruction.result));
        let has = |this: &Self, ty| instruction.args.iter().any(|&arg| this.type_of(&this.value(arg)) == ty);
        if intrinsic.observes_class() || matches!(intrinsic, Intrinsic::CheckArray(_)) {
            let guess = match intrinsic {
                Intrinsic::CheckArray(element) => profile::is_trusted(seen).then_some(Guess::Array(element)),
                Intrinsic::OnArray(_, None) => profile::only_array(seen).map(Guess::Array),
                Intrinsic::Implementation => profile::only_user_class(seen)
                    .filter(|class| fixed_implementation(&self.value(instruction.args[1]), class).is_some())
                    .map(Instance::of_user_type)
                    .map(Guess::Class),
                Intrinsic::CheckClass => {
                    self.value(instruction.args[1]).constant().and_then(Value::as_class).and_then(|class| {
                        let test = ClassTest::for_kind(profile::only_kind(seen, class)?)?;
                        Some(Guess::Class(Instance { class, test: Some(test) }))
                    })
                }
                _ => match profile::only_user_class(seen).filter(|class| is_record(class)) {
                    Some(class) => Some(Guess::Class(Instance::of_user_type(class))),
                    // Precompiled code notes no array map, since it has a fast path for those.
                    None => Some(profile::kinds(seen).or(Kinds::only(Kind::ArrayMap)))
                        .filter(|kinds| kinds.is_within(Kinds::PLAIN_MAPS))
                        .filter(|_| instruction.args.get(1).is_none_or(|&key| is_keyword(&self.value(key))))
                        .map(Guess::Kinds),
                },
            };
            guess.into_iter().for_each(|guess| self.guess(&self.value(instruction.args[0]), guess, cause));
            let element =
                self.facts.element_of(&self.value(instruction.args[0])).filter(|_| profile::is_trusted(seen));
            if let (Intrinsic::OnArray(..), Some(element @ (Element::Long | Element::Double))) =
                (intrinsic, element)
                && let Some(&value) = instruction.args.get(2)
            {
                self.guess(&self.value(value), Guess::Scalar(Type::stored_in(element)), cause);
            }
            return;
        }
        let is_equality = matches!(intrinsic, Intrinsic::Equal | Intrinsic::NotEqual);
        let is_on_integers = !is_equality || has(self, Type::Long) || has(self, Type::Small(Small::Int));
        // These take either sort of number inline, so an empty profile says nothing of them.
        let takes_either =
            has(self, Type::Double) || matches!(intrinsic, Intrinsic::ToDouble | Intrinsic::SquareRoot);
        for (index, &arg) in instruction.args.iter().enumerate().filter(|_| intrinsic.observes_operands()) {
            let guess = Guess::Scalar(match profile::operand(seen, index) {
                Seen::Nothing if takes_either => continue,
                Seen::Nothing | Seen::Fixnums if is_on_integers => Type::Long,
                Seen::Flonums if is_on_integers => Type::Double,
                Seen::Ints => Type::Small(Small::Int),
                Seen::Chars => Type::Small(Small::Char),
                _ => continue,
            });
            self.guess(&self.value(arg), guess, cause);
        }
    }

    pub(super) fn intrinsic(
        &mut self,
        mut call: IntrinsicCall,
        args: &[Known],
        original: &Instruction,
    ) -> Result<Known> {
        if let Fallback::Var { .. } = call.fallback {
            return Ok(self.residual(Op::Intrinsic(call), args, original));
        }
        if let Intrinsic::OnArray(_, element) = &mut call.intrinsic {
            *element = element.or(self.facts.element_of(&args[0]));
        }
        if let Intrinsic::Narrow(small) | Intrinsic::Truncate(small) = call.intrinsic
            && self.type_of(&args[0]) == Type::Small(small)
        {
            return Ok(args[0].clone());
        }
        let widen = |(index, arg)| self.widen(arg, |small| call.intrinsic.widens(index, small));
        let args: Vec<_> = args.iter().enumerate().map(widen).collect();
        if let Some(known) = self.fold(call.intrinsic, &args).or_else(|| self.field(call.intrinsic, &args)) {
            return Ok(known);
        }
        if let Some(known) = self.take_apart(call.intrinsic, &args, original)? {
            return Ok(known);
        }
        if let Some(known) = self.postpone_search(call, &args, original)? {
            return Ok(known);
        }
        let look_up = self.look_up(call.intrinsic, &args);
        Ok(look_up.unwrap_or_else(|| self.residual(Op::Intrinsic(call), &args, original)))
    }

    /// The result, if what is known of the operands settles it.
    fn fold(&self, intrinsic: Intrinsic, args: &[Known]) -> Option<Known> {
        let flag = |flag: bool| Some(Known::Constant(flag.into()));
        let is_nil = || args[0].constant().map(Value::is_nil).or(self.truth_of(&args[0]).map(|_| false));
        let (tuple, map) = (args[0].small_vector(), args[0].unmade(Collection::ArrayMap));
        let long = |index: usize| args[index].constant()?.as_long();
        let (ty, class) = (self.type_of(&args[0]), self.user_class_of(&args[0]));
        match intrinsic {
            Intrinsic::IsNil => flag(is_nil()?),
            Intrinsic::IsSome => flag(!is_nil()?),
            Intrinsic::Not => flag(!self.truth_of(&args[0])?),
            Intrinsic::Identical => flag(args[0].constant()?.is(args[1].constant()?)),
            Intrinsic::IsReduced if ty.is_unboxed() || matches!(args[0], Known::Object(_)) => flag(false),
            Intrinsic::Is(family) => flag(match (&args[0], self.class_of(&args[0])) {
                (Known::Constant(value), _) => value.is_instance(family.class()),
                (_, Some(class)) => class.extends(family.class()),
                _ if tuple.is_some() => classes::PERSISTENT_VECTOR.extends(family.class()),
                _ if map.is_some() => classes::PERSISTENT_ARRAY_MAP.extends(family.class()),
                _ => ty.is_unboxed().then_some(false)?,
            }),
            Intrinsic::Vacate if !self.type_of(&args[2]).is_counted() => Some(args[0].clone()),
            Intrinsic::ToLong | Intrinsic::TruncateToLong | Intrinsic::ToCaseKey if ty == Type::Long => {
                Some(args[0].clone())
            }
            Intrinsic::ToDouble if ty == Type::Double => Some(args[0].clone()),
            Intrinsic::Narrow(Small::Int) => Some(Known::Constant(Value::int(long(0)?.try_into().ok()?))),
            Intrinsic::Narrow(Small::Char) => Some(Known::Constant(Value::char(long(0)?.try_into().ok()?))),
            Intrinsic::IsInstance => flag(self.class_of(&args[1])?.extends(args[0].constant()?.as_class()?)),
            Intrinsic::CheckArray(element) if self.facts.element_of(&args[0])? == element => flag(true),
            Intrinsic::Seq | Intrinsic::First | Intrinsic::Next | Intrinsic::AsMap
                if is_nil() == Some(true) =>
            {
                Some(args[0].clone())
            }
            Intrinsic::Nth | Intrinsic::Get if is_nil() == Some(true) => {
                let index = args[1].constant().and_then(Value::as_fixnum);
                let cannot_throw = intrinsic == Intrinsic::Get || i32::try_from(index?).is_ok();
                cannot_throw.then(|| args.get(2).unwrap_or(&args[0]).clone())
            }
            Intrinsic::Count => Some(Known::Constant(tuple?.len().into())),
            Intrinsic::Nth => tuple?.get(usize::try_from(long(1)?).ok()?).cloned(),
            Intrinsic::Checked(Arithmetic::Add) => {
                Some(Known::Constant(long(0)?.checked_add(long(1)?)?.into()))
            }
            Intrinsic::Compare(comparison) => flag(comparison.holds(long(0)?.cmp(&long(1)?))),
            Intrinsic::AsMap if self.plain_map_kinds(&args[0]).is_some() => Some(args[0].clone()),
            Intrinsic::AsMap if map.is_some() || is_record(class?) => Some(args[0].clone()),
            Intrinsic::Get => {
                let entry = args[1].constant().and(map)?.chunks(2).find(|entry| entry[0].is_same(&args[1]));
                Some(
                    entry
                        .map(|entry| &entry[1])
                        .or(args.get(2))
                        .cloned()
                        .unwrap_or(Known::Constant(Value::NIL)),
                )
            }
            Intrinsic::Implementation => fixed_implementation(&args[1], class?).map(Known::Constant),
            // It is in its variant already, unless none of its captures is known.
            Intrinsic::Specialise => match (&args[0], self.code_of(&args[0])?) {
                (Known::Object(object), code) if object.real.is_none() || code.is_variant() => {
                    Some(args[0].clone())
                }
                _ => None,
            },
            Intrinsic::CheckReceiver(_) | Intrinsic::CheckClass
                if self.class_of(&args[0])? == args[1].constant()?.as_class()? =>
            {
                flag(true)
            }
            _ => None,
        }
    }
}
