//! Intrinsics: a fast path inline, whose guards all leave for one call of the operation's builtin.

use clj_analyzer::ir::{
    ArrayAccess, Fallback, Instruction, Intrinsic, IntrinsicCall, Predicate, Small, Type,
};
use clj_runtime::support::{Refusal, layout};
use clj_runtime::value::word::NIL;
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{I8, I64};
use cranelift_codegen::ir::{Block, InstBuilder, Value};
use smallvec::SmallVec;

use super::{Translator, Typed, Values, machine_type};
use crate::artifact::Target;

/// The way to the builtin. Its block is made by the first guard that needs it.
#[derive(Default)]
pub(super) struct SlowPath {
    block: Option<Block>,
    /// Whether the builtin may give a result, rather than being called only to throw.
    returns: bool,
    /// What the builtin would throw, and the numbers for its message. That needs no operand boxed, and
    /// so keeps none alive across a call, which would cost the fast path its registers.
    refusal: Option<(Refusal, Values)>,
}

pub(super) fn boolean(value: Value) -> Typed {
    Typed { value, ty: Type::Bool }
}

impl<'a> Translator<'a> {
    /// The block for operands that the builtin handles.
    pub(super) fn slow(&mut self, path: &mut SlowPath) -> Block {
        path.returns = true;
        self.failing(path)
    }

    /// The block for operands that the builtin refuses.
    pub(super) fn failing(&mut self, path: &mut SlowPath) -> Block {
        *path.block.get_or_insert_with(|| self.cold_block())
    }

    /// The same, where `refusal` says what is wrong.
    pub(super) fn refusing(&mut self, path: &mut SlowPath, refusal: Refusal, operands: &[Value]) -> Block {
        path.refusal = Some((refusal, operands.into()));
        self.failing(path)
    }

    pub(super) fn intrinsic(&mut self, call: IntrinsicCall, instruction: &'a Instruction) -> Value {
        let args: SmallVec<[Typed; 3]> = instruction.args.iter().map(|&arg| self.typed(arg)).collect();
        let ty = self.graph.types[instruction.result];
        if !has_fast_path(call, &args, self.is_compact) {
            let word = self.call_fallback(call, &args, instruction, true);
            self.unless_thrown(word, instruction);
            return self.fallback_result(call, word, ty);
        }
        let mut path = SlowPath::default();
        if let Fallback::Var { slot, .. } = call.fallback {
            let (var, slow) = (self.address(Target::Slot(slot)), self.slow(&mut path));
            let overridden = self.load(I8, var, layout::VAR_OVERRIDDEN);
            self.forbid(overridden, slow);
        }
        let fast = self.fast_path(call, &args, ty, &mut path);
        let Some(slow) = path.block else { return fast };
        let done = self.new_block();
        let result = self.builder.append_block_param(done, machine_type(ty));
        self.jump(done, &[fast]);
        self.builder.switch_to_block(slow);
        let outer = (self.is_cold, self.is_compact);
        (self.is_cold, self.is_compact) = (true, !call.intrinsic.is_on_collection());
        if let SlowPath { returns: false, refusal: Some((refusal, operands)), .. } = path {
            self.store_in_frame(instruction.cleanup.len(), &operands);
            self.release_moved(call, &args);
            self.unwind(instruction, Some(refusal));
        } else if path.returns {
            let word = self.call_fallback(call, &args, instruction, true);
            self.unless_thrown(word, instruction);
            let value = self.fallback_result(call, word, ty);
            self.jump(done, &[value]);
        } else {
            self.call_fallback(call, &args, instruction, false);
            self.unwind(instruction, None);
        }
        (self.is_cold, self.is_compact) = outer;
        self.builder.switch_to_block(done);
        result
    }

    fn fast_path(&mut self, mut call: IntrinsicCall, args: &[Typed], ty: Type, path: &mut SlowPath) -> Value {
        let (result, may_be_objects) = match call.intrinsic {
            Intrinsic::Equal => self.equal(args[0], args[1], path),
            Intrinsic::NotEqual => {
                let (equal, may_be_objects) = self.equal(args[0], args[1], path);
                (self.negated(equal.value), may_be_objects)
            }
            Intrinsic::Identical => (self.identical(args[0], args[1]), true),
            Intrinsic::ToWordKey => {
                (Typed { value: self.ins().rotl_imm_u(args[0].value, 32), ty: Type::Long }, true)
            }
            Intrinsic::IsNil => (self.is_nil(args[0]), true),
            Intrinsic::IsSome => {
                let is_nil = self.is_nil(args[0]);
                (self.negated(is_nil.value), true)
            }
            Intrinsic::Not => {
                let truth = self.truth(args[0]);
                (self.negated(truth), true)
            }
            Intrinsic::CheckReceiver(shape) => {
                let other = self.failing(path);
                let is_instance = self.has_class(args[0], super::container(shape), args[1].value, other);
                self.require(is_instance, other);
                (boolean(self.flag(true)), true)
            }
            Intrinsic::CheckArray(element) => {
                let other = self.failing(path);
                let is_such = self.test(Predicate::Array(element), args, other);
                self.require(is_such, other);
                (boolean(self.flag(true)), true)
            }
            Intrinsic::AddToChunk => return self.add_to_chunk(args, call.moved, path).value,
            Intrinsic::Assoc | Intrinsic::Vacate => {
                let is_moved = call.moved & 0b100 != 0;
                let map = match call.intrinsic {
                    Intrinsic::Assoc => self.replace_value(args, args[2], is_moved, path),
                    _ => self.vacate(args, is_moved, path),
                };
                self.release_moved(IntrinsicCall { moved: call.moved & 0b10, ..call }, args);
                return map.value;
            }
            Intrinsic::Seq => return self.already_seq(args[0], call.moved & 1 == 1, path),
            Intrinsic::Next | Intrinsic::Rest => {
                return self.step(call.intrinsic, args[0], call.moved & 1 == 1, path);
            }
            Intrinsic::OnArray(ArrayAccess::Store, None) => {
                let result = self.store_object(args, call.moved, path);
                call.moved &= 0b11;
                (result, true)
            }
            Intrinsic::Cons => return self.cons(args, call.moved, path),
            Intrinsic::Lazy => return self.lazy_seq(args[0], call.moved & 1 == 1),
            Intrinsic::Reset => {
                let result = self.reset_volatile(args, call.moved, path);
                call.moved &= 1;
                (result, true)
            }
            reading if reading.is_on_collection() => (self.on_collection(reading, args, path), true),
            numeric => (self.numeric(numeric, args, path), false),
        };
        let result = match (result.ty, ty.is_unboxed()) {
            (_, true) => result.value,
            (Type::Long, _) => {
                let slow = self.slow(path);
                self.fixnum_of_long(result.value, slow)
            }
            _ => self.boxed(result),
        };
        if may_be_objects {
            self.release_moved(call, args);
        }
        result
    }

    fn release_moved(&mut self, call: IntrinsicCall, args: &[Typed]) {
        let moved = args.iter().enumerate().filter(|(index, _)| call.moved >> index & 1 == 1);
        moved.for_each(|(_, &arg)| self.release(arg));
    }

    /// Calls the builtin or the var, and settles the references that it does not take as they are.
    fn call_fallback(
        &mut self,
        call: IntrinsicCall,
        args: &[Typed],
        instruction: &Instruction,
        returns: bool,
    ) -> Value {
        let taken = if let Fallback::Builtin(builtin) = call.fallback { builtin.owned } else { u8::MAX };
        let (mut words, mut left_over) = (Values::new(), Values::new());
        for (index, &arg) in args.iter().enumerate() {
            let is_literal = self.literal_fixnum(arg).is_some();
            let word = if is_literal { self.boxed_compactly(arg) } else { self.boxed(arg) };
            let is_ours =
                call.moved >> index & 1 == 1 || matches!(arg.ty, Type::Long | Type::Double) && !is_literal;
            match (is_ours, taken >> index & 1 == 1) {
                (false, true) => self.retain(arg),
                (true, false) => left_over.push(word),
                _ => {}
            }
            words.push(word);
        }
        if returns {
            self.observe(call.intrinsic, instruction, &words);
        }
        let result = match call.fallback {
            Fallback::Builtin(builtin) => self.call(Target::Slot(builtin.slot), &words, I64),
            Fallback::Var { slot, .. } => self.call_var(slot, &words),
        };
        for value in left_over {
            self.release(Typed { value, ty: Type::Any });
        }
        result
    }

    fn fallback_result(&mut self, call: IntrinsicCall, word: Value, ty: Type) -> Value {
        let Fallback::Var { as_test: true, .. } = call.fallback else { return self.unbox(word, ty) };
        let truth = self.truth(Typed { value: word, ty: Type::Any });
        self.release(Typed { value: word, ty: Type::Any });
        truth
    }

    fn negated(&mut self, flag: Value) -> Typed {
        boolean(self.opposite(flag))
    }

    fn is_nil(&mut self, arg: Typed) -> Typed {
        boolean(if matches!(arg.ty, Type::Any | Type::Interned) {
            self.is_word(arg.value, NIL)
        } else {
            self.flag(false)
        })
    }

    fn identical(&mut self, a: Typed, b: Typed) -> Typed {
        let (a, b) = (self.boxed_compactly(a), self.boxed_compactly(b));
        boolean(self.ins().icmp(IntCC::Equal, a, b))
    }

    /// Also says whether the path lets objects through.
    fn equal(&mut self, a: Typed, b: Typed, path: &mut SlowPath) -> (Typed, bool) {
        match (a.ty, b.ty) {
            (Type::Double, Type::Double) => {
                (boolean(self.ins().fcmp(FloatCC::Equal, a.value, b.value)), false)
            }
            _ if compares_by_identity(a.ty, b.ty) => (self.identical(a, b), true),
            _ => (self.compare_integers(IntCC::Equal, a, b, path), false),
        }
    }
}

fn is_number(ty: Type) -> bool {
    matches!(ty, Type::Long | Type::Double)
}

fn compares_by_identity(a: Type, b: Type) -> bool {
    a.is_interned() && !is_number(b) || b.is_interned() && !is_number(a)
}

fn has_fast_path(call: IntrinsicCall, args: &[Typed], is_compact: bool) -> bool {
    use Intrinsic::*;
    let intrinsic = call.intrinsic;
    let all = |types: &[Type]| args.iter().all(|arg| types.contains(&arg.ty));
    let integers = all(&[Type::Long, Type::Any]);
    let numbers = all(&[Type::Long, Type::Double, Type::Any]);
    let has_index = || args.get(1).is_none_or(|index| matches!(index.ty, Type::Long | Type::Any));
    let may_be_keyword = || matches!(args[1].ty, Type::Interned | Type::Small(Small::Char) | Type::Any);
    match intrinsic {
        IsNil | IsSome | Not => true,
        Specialise | Implementation | Size | CheckClass | IsInstance => false,
        ToWordKey => !args[0].ty.is_unboxed(),
        CheckReceiver(_) | CheckArray(_) => args[0].ty.is_counted(),
        Identical => !args.iter().any(|arg| is_number(arg.ty)),
        Equal | NotEqual => integers || all(&[Type::Double]) || compares_by_identity(args[0].ty, args[1].ty),
        Cons => !is_compact && args[1].ty.is_counted(),
        _ if intrinsic.is_on_collection() && (is_compact || !args[0].ty.is_counted()) => false,
        Count | StringLength | First | Seq | Next | Rest | Lazy | Is(_) | IsReduced | AsMap | Deref
        | Reset => true,
        AddToChunk => call.moved & 1 == 1,
        Assoc | Vacate => call.moved & 1 == 1 && may_be_keyword(),
        OnArray(access, None) => access != ArrayAccess::Length && has_index(),
        OnArray(_, Some(element)) => {
            has_index() && args.get(2).is_none_or(|value| value.ty == Type::stored_in(element))
        }
        Nth | CharAt => has_index(),
        Get => may_be_keyword() && !args.get(2).is_some_and(|default| default.ty.is_unboxed()),
        Divide | BoxedDivide => numbers && !integers,
        Minimum | Maximum => integers || all(&[Type::Double]),
        Quotient | Remainder | Modulus | Bits(_) | IsEven | IsOdd | ToCaseKey => integers,
        Narrow(_) | Truncate(_) | TruncateToLong | OnInts(_) => integers,
        Checked(_) | Wrapping(_) | Negate | Absolute | ToLong | ToDouble | SquareRoot => numbers,
        Compare(_) | Between(_) => numbers,
    }
}
