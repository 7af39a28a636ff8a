//! What an instruction can do, and what each operation means for control and for references.

use serde::{Deserialize, Serialize};

use super::{BlockId, ClassTest, Collection, Element, Intrinsic, Kinds, Local, Shape, SlotId, Small, Type};

/// A constant that needs no slot.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Literal {
    /// An unboxed long.
    Long(i64),
    /// An unboxed double.
    Double(f64),
    /// An unboxed boolean.
    Bool(bool),
    /// An immediate value's word.
    Word(u64),
}

/// What an [`Instruction`](super::Instruction) does. Its result is owned unless it says otherwise.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Op {
    /// Gives a literal.
    Literal(Literal),
    /// Borrows a constant of this type from its slot.
    Constant(SlotId, Type),
    /// Reads a var's root.
    Root(SlotId),
    /// The same, but it borrows the root for the rest of the call. The var must [know](clj_runtime::Var::allow_borrowing).
    BorrowRoot(SlotId),
    /// Gives what its first argument holds under its second, or else a constant.
    LookUp {
        /// Which of [`Kinds::PLAIN_MAPS`] the map may be, if the key is a keyword. Otherwise the key is any
        /// scalar, and the map is one of [`Kinds::BUILT_IN_MAPS`].
        kinds: Option<Kinds>,
        /// Whether the result is borrowed from the map. The ownership pass decides.
        is_borrowed: bool,
    },
    /// Borrows an item, of this type, from an object of this shape for as long as that lives.
    Project(Shape, u32, Type),
    /// Moves a capture out of a run-once closure, and leaves `nil`.
    TakeCapture(u32),
    /// Makes an object of this shape from its items. A closure's lambda or an instance's class comes first.
    Construct(Shape),
    /// Makes a collection of its arguments.
    Make(Collection),
    /// Calls its first argument with the others.
    Call,
    /// Borrows the closure that calls the root of a [`Slot::Callee`](super::Slot::Callee), for one call.
    Callee(SlotId),
    /// Calls the function in a [`Slot::Original`](super::Slot::Original).
    CallOriginal(SlotId),
    /// Calls a builtin directly.
    Builtin(BuiltinCall),
    /// Does a builtin's common case inline, and calls it for the rest.
    Intrinsic(IntrinsicCall),
    /// Makes a word of an unboxed value.
    Box,
    /// Takes the number out of a word that is known to hold one of this type.
    Unbox {
        /// [`Type::Long`], [`Type::Double`] or a [`Type::Small`], which stays a word.
        ty: Type,
        /// Whether the word is also known not to be an object.
        is_immediate: bool,
    },
    /// The long that a [`Small`] holds.
    Widen,
    /// The `Integer` that a collection keeps, as a `usize`, at this offset.
    CountAt(u16),
    /// Asks a question that is answered inline. It ends its block, which branches on it.
    Test(Predicate),
    /// Notes the class of its argument in the profile.
    Observe,
    /// The same, in the cell of this other local.
    ObserveFor(Local),
    /// Notes that this block of the analysed graph was entered.
    Visit(BlockId),
    /// Counts a call of the closure, and has its body optimised once that is hot.
    CountCall,
    /// Gives the function that runs the rest of the closure's body from this loop header.
    Continuation(BlockId),
    /// Takes the pending exception.
    Catch,
    /// Throws if the thread was interrupted or the heap is full.
    Poll {
        /// Whether it also throws if the stack is full, as at a function's entry.
        of_stack: bool,
    },
    /// Adds a reference to its argument.
    Retain,
    /// Gives up a reference to its argument.
    Release,
}

/// What an [`Op::Test`] asks.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Predicate {
    /// Whether a word is an immediate long.
    Fixnum,
    /// Whether a word is an immediate double.
    Flonum,
    /// Whether a word points to an object.
    Object,
    /// Whether a word is such an immediate.
    Small(Small),
    /// Whether a word is of one of these kinds.
    Kinds(Kinds),
    /// Whether a word is an array of these.
    Array(Element),
    /// Whether a word is of just the class that is the second argument.
    Class(ClassTest),
    /// Whether a word is the root of this var.
    RootIs(SlotId),
    /// Whether loops have gone round enough to be worth optimising. It counts one more round.
    LoopIsHot,
}

/// The signature of a direct call.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct BuiltinCall {
    /// A [`Slot::Builtin`](super::Slot::Builtin).
    pub slot: SlotId,
    /// A bit for each argument that the builtin takes over; it borrows the others.
    pub owned: u8,
    /// A bit for each argument that its unboxed entry takes as a long, and for each that it takes as a double.
    pub longs: u8,
    /// See `longs`.
    pub doubles: u8,
    /// The type that it declares.
    pub returns: Type,
    /// Whether it may throw.
    pub can_throw: bool,
    /// Whether it may run Clojure code or wait for a thread that does.
    pub calls_back: bool,
}

impl BuiltinCall {
    /// The type that the unboxed entry takes at `index`, if that is a number.
    pub fn number_at(&self, index: usize) -> Option<Type> {
        let has_bit = |mask: u8| mask >> index & 1 == 1;
        has_bit(self.longs).then_some(Type::Long).or(has_bit(self.doubles).then_some(Type::Double))
    }

    /// Whether a call with arguments of these types goes to the unboxed entry. A long does for a double.
    pub fn is_unboxed(&self, args: impl Iterator<Item = Type>) -> bool {
        let suits = |(index, ty)| self.number_at(index).is_none_or(|wanted| ty == wanted || ty == Type::Long);
        let has_entry = self.longs | self.doubles != 0 || matches!(self.returns, Type::Long | Type::Double);
        has_entry && args.enumerate().all(suits)
    }
}

/// An operation with an inline fast path.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct IntrinsicCall {
    /// The operation.
    pub intrinsic: Intrinsic,
    /// What does the uncommon cases.
    pub fallback: Fallback,
    /// A bit for each argument whose reference ends here. The fast path often knows that it is an
    /// immediate, so only the paths that need to release it do. The ownership pass fills it in.
    pub moved: u8,
}

/// Where an intrinsic goes when its fast path does not apply.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Fallback {
    /// To the builtin.
    Builtin(BuiltinCall),
    /// Through a var, as also when the var has been redefined. So nothing is known of the result,
    /// unless only its truth is wanted.
    Var {
        /// A [`Slot::Callee`](super::Slot::Callee).
        slot: SlotId,
        /// Whether the result is reduced to its truth.
        as_test: bool,
    },
}

/// What an instruction or exit does with an argument's reference.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    /// Takes it over.
    Consume,
    /// Only looks.
    Borrow,
}

impl Op {
    /// Whether it may leave for the handler.
    pub fn can_throw(&self) -> bool {
        match self {
            Op::Call | Op::CallOriginal(_) | Op::Intrinsic(_) | Op::Poll { .. } => true,
            Op::Builtin(call) => call.can_throw,
            Op::Make(collection) => matches!(collection, Collection::Map | Collection::Set),
            _ => false,
        }
    }

    /// Whether it may run Clojure code, and so recurse or redefine a var.
    pub fn may_run_clojure(&self) -> bool {
        match self {
            Op::Poll { .. } => false,
            Op::Builtin(call) => call.calls_back,
            Op::Intrinsic(call) => match call.fallback {
                Fallback::Builtin(builtin) => builtin.calls_back && call.intrinsic.may_call_back(),
                Fallback::Var { .. } => true,
            },
            other => other.can_throw(),
        }
    }

    /// Its intrinsic, if no redefinition can change what that does.
    pub fn unguarded_intrinsic(&self) -> Option<Intrinsic> {
        match self {
            Op::Intrinsic(IntrinsicCall { intrinsic, fallback: Fallback::Builtin(_), .. }) => {
                Some(*intrinsic)
            }
            _ => None,
        }
    }

    /// Whether it gives a value.
    pub fn has_result(&self) -> bool {
        !matches!(
            self,
            Op::Poll { .. }
                | Op::CountCall
                | Op::Observe
                | Op::ObserveFor(_)
                | Op::Visit(_)
                | Op::Retain
                | Op::Release
        )
    }

    /// The slot that it names.
    pub fn slot(mut self) -> Option<SlotId> {
        self.slot_mut().copied()
    }

    pub(crate) fn slot_mut(&mut self) -> Option<&mut SlotId> {
        match self {
            Op::Constant(slot, _)
            | Op::Root(slot)
            | Op::BorrowRoot(slot)
            | Op::Callee(slot)
            | Op::CallOriginal(slot)
            | Op::Test(Predicate::RootIs(slot))
            | Op::Builtin(BuiltinCall { slot, .. })
            | Op::Intrinsic(IntrinsicCall {
                fallback: Fallback::Builtin(BuiltinCall { slot, .. }) | Fallback::Var { slot, .. },
                ..
            }) => Some(slot),
            _ => None,
        }
    }

    /// Whether its result is borrowed.
    pub fn borrows_result(&self) -> bool {
        matches!(
            self,
            Op::Constant(..)
                | Op::Project(..)
                | Op::Callee(_)
                | Op::BorrowRoot(_)
                | Op::LookUp { is_borrowed: true, .. }
        )
    }

    /// Whether it may be left out if its result is not used.
    pub fn is_removable(&self) -> bool {
        use Op::*;
        matches!(self, Literal(_) | Constant(..) | Project(..) | Widen | BorrowRoot(_))
            || matches!(self, LookUp { .. } | CountAt(_) | Callee(_) | Unbox { .. })
    }

    /// What it does with the argument at `index`.
    pub fn use_of(&self, index: usize) -> Use {
        let consumes = match self {
            Op::Project(..)
            | Op::TakeCapture(_)
            | Op::Widen
            | Op::LookUp { .. }
            | Op::Observe
            | Op::ObserveFor(_)
            | Op::CountAt(_)
            | Op::Test(_)
            | Op::CountCall
            | Op::Continuation(_)
            | Op::Retain => false,
            Op::Call => index > 0,
            Op::Builtin(BuiltinCall { owned: mask, .. })
            | Op::Intrinsic(IntrinsicCall { moved: mask, .. }) => mask >> index & 1 == 1,
            _ => true,
        };
        if consumes { Use::Consume } else { Use::Borrow }
    }
}
