//! The operations that generated code does inline.

use serde::{Deserialize, Serialize};

use super::Family;
use super::layout::Element;
use crate::array::class::{BYTE, CHAR, INT, SHORT};
use crate::value::word;
use crate::{Class, classes};

/// A builtin whose common case is worth doing inline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Intrinsic {
    /// Arithmetic on two numbers, which throws if longs overflow.
    Checked(Arithmetic),
    /// The same, but longs wrap.
    Wrapping(Arithmetic),
    /// `/` of two numbers.
    Divide,
    /// The same, but it throws on a zero divisor even for doubles, as it does on the JVM when they are boxed.
    BoxedDivide,
    /// `quot`.
    Quotient,
    /// `rem`.
    Remainder,
    /// `mod`.
    Modulus,
    /// `-` of one number.
    Negate,
    /// `abs`.
    Absolute,
    /// `min` of two numbers.
    Minimum,
    /// `max` of two numbers.
    Maximum,
    /// A comparison of two numbers.
    Compare(Comparison),
    /// The same of three, as in `(<= low x high)`.
    Between(Comparison),
    /// An operation on the bits of two longs.
    Bits(Bitwise),
    /// `even?`.
    IsEven,
    /// `odd?`.
    IsOdd,
    /// `long`.
    ToLong,
    /// The long that a `case` over integers switches on.
    ToCaseKey,
    /// The long that a `case` over characters switches on: the word, with its halves exchanged.
    ToWordKey,
    /// `double`.
    ToDouble,
    /// `Math/sqrt`.
    SquareRoot,
    /// `=` of two values.
    Equal,
    /// `not=` of two values.
    NotEqual,
    /// `identical?`.
    Identical,
    /// `nil?`.
    IsNil,
    /// `some?`.
    IsSome,
    /// `not`.
    Not,
    /// `count`.
    Count,
    /// `nth`, with or without a default.
    Nth,
    /// `get`, with or without a default.
    Get,
    /// `first`.
    First,
    /// `seq`.
    Seq,
    /// `next`.
    Next,
    /// `rest`.
    Rest,
    /// `cons`.
    Cons,
    /// The lazy seq of a thunk.
    Lazy,
    /// `assoc` of one key.
    Assoc,
    /// Empties the place that an `update` is about to fill.
    Vacate,
    /// A string's `.length`.
    StringLength,
    /// A string's `.charAt`.
    CharAt,
    /// A collection's `.size`. Only the optimiser has a quicker way.
    Size,
    /// `vector?`, `seq?` and their like.
    Is(Family),
    /// `reduced?`.
    IsReduced,
    /// The map that a map pattern takes apart.
    AsMap,
    /// `int`, `char` and their like.
    Narrow(Small),
    /// `unchecked-int` and its like.
    Truncate(Small),
    /// `unchecked-long`.
    TruncateToLong,
    /// `unchecked-add-int` and its like.
    OnInts(Arithmetic),
    /// `instance?`. Only the optimiser has a quicker way.
    IsInstance,
    /// `deref`.
    Deref,
    /// `vreset!`.
    Reset,
    /// Adds an item to a chunk that is being filled.
    AddToChunk,
    /// Moves a new closure to the variant for its captures. Only the optimiser has a quicker way.
    Specialise,
    /// The function that implements a protocol's method for a value. The same holds.
    Implementation,
    /// An operation on an array, whose type of element is given if that is known.
    OnArray(ArrayAccess, Option<Element>),
    /// Throws unless a value is an array of these, whose class is the second argument.
    CheckArray(Element),
    /// Throws unless a value is an instance of a user type of this shape, which is the second argument.
    CheckReceiver(Shape),
    /// Throws unless a value is of just the class that is the second argument. Only the optimiser has a quicker way.
    CheckClass,
}

/// The immediates that hold an integer in their high half.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs)]
pub enum Small {
    Int,
    Short,
    Byte,
    Char,
}

impl Small {
    const ALL: [Small; 4] = [Small::Int, Small::Short, Small::Byte, Small::Char];

    /// The low byte of its words.
    pub fn tag(self) -> u64 {
        [word::INT, word::SHORT, word::BYTE, word::CHAR][self as usize]
    }

    /// The one that a word is.
    pub fn of_word(bits: u64) -> Option<Small> {
        Small::ALL.into_iter().find(|small| small.tag() == bits & 0xff)
    }

    /// The one that holds this primitive.
    pub fn of_primitive(class: &Class) -> Option<Small> {
        Small::ALL.into_iter().zip([&INT, &SHORT, &BYTE, &CHAR]).find(|(_, own)| *own == class).map(|it| it.0)
    }

    /// The class of its values.
    pub fn class(self) -> &'static Class {
        [&classes::INTEGER, &classes::SHORT, &classes::BYTE, &classes::CHARACTER][self as usize]
    }
}

/// What is done with an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ArrayAccess {
    /// `aget`.
    Load,
    /// `aset`.
    Store,
    /// `alength`.
    Length,
    /// `aget` at an index that is known to be within the array.
    LoadWithin,
    /// The same for `aset`.
    StoreWithin,
}

/// The operations that may overflow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
}

/// The numeric comparisons.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs)]
pub enum Comparison {
    Less,
    LessOrEqual,
    Equal,
    GreaterOrEqual,
    Greater,
}

impl Comparison {
    /// Whether it is true of operands in this order.
    pub fn holds(self, order: std::cmp::Ordering) -> bool {
        match self {
            Comparison::Less => order.is_lt(),
            Comparison::LessOrEqual => order.is_le(),
            Comparison::Equal => order.is_eq(),
            Comparison::GreaterOrEqual => order.is_ge(),
            Comparison::Greater => order.is_gt(),
        }
    }
}

/// The operations on bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs)]
pub enum Bitwise {
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    UnsignedShiftRight,
}

impl Intrinsic {
    /// Whether its arguments are numbers, so that a `^long` or `^double` hint on one applies.
    pub fn is_numeric(self) -> bool {
        use Intrinsic::*;
        !self.is_on_collection()
            && !matches!(
                self,
                Equal
                    | NotEqual
                    | Identical
                    | IsNil
                    | IsSome
                    | Not
                    | ToCaseKey
                    | ToWordKey
                    | IsInstance
                    | Specialise
                    | Implementation
                    | CheckReceiver(_)
                    | CheckArray(_)
                    | CheckClass
            )
    }

    /// Whether its builtin asks something of an object that a program may have defined.
    fn is_polymorphic(self) -> bool {
        use Intrinsic::*;
        matches!(self, Count | Nth | Get | First | Seq | Next | Rest | Cons | AsMap | Assoc | Vacate | Deref)
            || self == Size
    }

    /// Whether its builtin may run Clojure code, as by realising a lazy seq.
    pub fn may_call_back(self) -> bool {
        use Intrinsic::*;
        self.is_polymorphic() || matches!(self, Equal | NotEqual | Implementation)
    }

    /// Whether its fast path looks into an object.
    pub fn is_on_collection(self) -> bool {
        use Intrinsic::*;
        self.is_polymorphic()
            || matches!(
                self,
                Is(_) | IsReduced | Reset | Lazy | AddToChunk | OnArray(..) | StringLength | CharAt
            )
    }

    /// Whether the first tier notes the class of its first argument.
    pub fn observes_class(self) -> bool {
        matches!(
            self,
            Intrinsic::Get
                | Intrinsic::AsMap
                | Intrinsic::Implementation
                | Intrinsic::OnArray(..)
                | Intrinsic::CheckClass
        )
    }

    /// Whether it converts a number or a character to another primitive.
    pub fn is_cast(self) -> bool {
        use Intrinsic::*;
        matches!(self, ToLong | ToDouble | Narrow(_) | Truncate(_) | TruncateToLong)
    }

    /// Whether such a value as its argument at `index` may be replaced by the equal long.
    pub fn widens(self, index: usize, small: Small) -> bool {
        use Intrinsic::*;
        match self {
            ToLong | Narrow(_) | Truncate(_) => true,
            _ if small == Small::Char => false,
            Minimum | Maximum => false,
            Equal | NotEqual | ToCaseKey => true,
            OnArray(_, Some(element)) if index == 2 => {
                matches!(element, Element::Long | Element::Int | Element::Short | Element::Byte)
            }
            Nth | OnArray(..) | CharAt => index == 1,
            other => other.is_numeric(),
        }
    }

    /// Whether the first tier notes what sorts of word its operands are.
    pub fn observes_operands(self) -> bool {
        self.is_numeric() || matches!(self, Intrinsic::Equal | Intrinsic::NotEqual | Intrinsic::ToCaseKey)
    }

    /// What it means where the JVM would not know its operands to be primitive.
    pub fn on_boxed_operands(self) -> Intrinsic {
        if self == Intrinsic::Divide { Intrinsic::BoxedDivide } else { self }
    }
}

/// The sorts of object that the IR tells apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Shape {
    /// A function value.
    Closure,
    /// The code and captures of a `letfn*`.
    Group,
    /// An instance of a `deftype` or a `reify`.
    Instance,
    /// An instance of a `defrecord`.
    Record,
    /// Any other object.
    Other,
}
