//! What an instruction can do, and what each operation means for control and for references.

use serde::{Deserialize, Serialize};

use super::{BlockId, Collection, Element, Intrinsic, Shape, SlotId, Type};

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
    /// Calls a var's root.
    CallVar(SlotId),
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
        /// [`Type::Long`] or [`Type::Double`].
        ty: Type,
        /// Whether the word is also known not to be an object.
        is_immediate: bool,
    },
    /// The long that an `Integer` or a `Byte` equals.
    Widen,
    /// Asks a question that is answered inline. It ends its block, which branches on it.
    Test(Predicate),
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
    /// Whether a word is an `Integer`.
    Int,
    /// Whether a word is an array of these.
    Array(Element),
    /// Whether a word is an instance of a user type of this shape, which is the second argument.
    Class(Shape),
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
    /// The type that it declares.
    pub returns: Type,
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
        /// A [`Slot::Var`](super::Slot::Var).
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
            Op::Call
            | Op::CallVar(_)
            | Op::CallOriginal(_)
            | Op::Builtin(_)
            | Op::Intrinsic(_)
            | Op::Poll { .. } => true,
            Op::Make(collection) => matches!(collection, Collection::Map | Collection::Set),
            _ => false,
        }
    }

    /// Whether it may run Clojure code, and so recurse or redefine a var.
    pub fn may_run_clojure(&self) -> bool {
        match self {
            Op::Poll { .. } => false,
            Op::Intrinsic(call) => {
                call.intrinsic.may_call_back() || matches!(call.fallback, Fallback::Var { .. })
            }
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
        !matches!(self, Op::Poll { .. } | Op::CountCall | Op::Retain | Op::Release)
    }

    /// The slot that it names.
    pub fn slot(mut self) -> Option<SlotId> {
        self.slot_mut().copied()
    }

    pub(crate) fn slot_mut(&mut self) -> Option<&mut SlotId> {
        match self {
            Op::Constant(slot, _)
            | Op::Root(slot)
            | Op::CallVar(slot)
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
        matches!(self, Op::Constant(..) | Op::Project(..))
    }

    /// What it does with the argument at `index`.
    pub fn use_of(&self, index: usize) -> Use {
        let consumes = match self {
            Op::Project(..)
            | Op::TakeCapture(_)
            | Op::Widen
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
