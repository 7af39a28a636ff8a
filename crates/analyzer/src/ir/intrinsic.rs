//! The operations that generated code does inline, and the types they give.

pub use clj_runtime::support::layout::Element;
use serde::{Deserialize, Serialize};

use super::{Family, Shape, Type};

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
    /// `.length`. The last argument is the function that calls that method.
    LengthMethod,
    /// `.charAt`, in the same way.
    CharAtMethod,
    /// `vector?`, `seq?` and their like.
    Is(Family),
    /// `reduced?`.
    IsReduced,
    /// The map that a map pattern takes apart.
    AsMap,
    /// `int`.
    ToInt,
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
    /// The type of its result, given its arguments'. It is monotonic, so inference terminates.
    pub fn result(self, args: &[Type]) -> Type {
        use Intrinsic::*;
        let all = |ty| args.iter().all(|&arg| arg == ty);
        match self {
            _ if args.contains(&Type::Never) => Type::Never,
            Checked(_) | Wrapping(_) | Divide | BoxedDivide | Quotient | Remainder | Modulus | Negate
            | Absolute
                if args.contains(&Type::Double) =>
            {
                Type::Double
            }
            Checked(_) | Wrapping(_) | Quotient | Remainder | Modulus | Negate | Absolute | Minimum
            | Maximum
                if all(Type::Long) =>
            {
                Type::Long
            }
            Minimum | Maximum if all(Type::Double) => Type::Double,
            Checked(_) | Wrapping(_) | Divide | BoxedDivide | Quotient | Remainder | Modulus | Negate
            | Absolute => Type::Any,
            Minimum | Maximum | Nth | Get | First | AsMap | Deref | Reset | AddToChunk => Type::Any,
            Seq | Next | Rest | Cons | Lazy | Assoc | Vacate | Specialise | Implementation => Type::Any,
            LengthMethod | CharAtMethod => Type::Any,
            ToInt => Type::Immediate,
            OnArray(ArrayAccess::Length, _) | OnArray(_, Some(Element::Long)) => Type::Long,
            OnArray(_, Some(Element::Double)) => Type::Double,
            OnArray(_, Some(Element::Bool)) => Type::Bool,
            OnArray(_, Some(Element::Char)) => Type::Interned,
            OnArray(_, Some(Element::Int | Element::Byte)) => Type::Immediate,
            OnArray(_, None) => Type::Any,
            Bits(_) | ToLong | ToCaseKey | Count => Type::Long,
            ToDouble | SquareRoot => Type::Double,
            Compare(_) | IsEven | IsOdd | Equal | NotEqual | Identical | IsNil | IsSome | Not
            | CheckReceiver(_) | CheckArray(_) => Type::Bool,
            Is(_) | IsReduced => Type::Bool,
        }
    }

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
                    | Specialise
                    | Implementation
                    | CheckReceiver(_)
                    | CheckArray(_)
            )
    }

    /// Whether its builtin asks something of an object that a program may have defined.
    fn is_polymorphic(self) -> bool {
        use Intrinsic::*;
        matches!(self, Count | Nth | Get | First | Seq | Next | Rest | Cons | AsMap | Assoc | Vacate | Deref)
            || matches!(self, LengthMethod | CharAtMethod)
    }

    /// Whether its builtin may run Clojure code, as by realising a lazy seq.
    pub fn may_call_back(self) -> bool {
        use Intrinsic::*;
        self.is_polymorphic() || matches!(self, Equal | NotEqual | Implementation)
    }

    /// Whether its fast path looks into an object.
    pub fn is_on_collection(self) -> bool {
        use Intrinsic::*;
        self.is_polymorphic() || matches!(self, Is(_) | IsReduced | Reset | Lazy | AddToChunk | OnArray(..))
    }

    /// Whether the first tier notes the class of its first argument.
    pub fn observes_class(self) -> bool {
        matches!(self, Intrinsic::Get | Intrinsic::AsMap | Intrinsic::Implementation | Intrinsic::OnArray(..))
    }

    /// How a value must be held for `aset` to store it inline in an array of `element`.
    pub fn stores(element: Element) -> Option<Type> {
        match element {
            Element::Long | Element::Int | Element::Byte => Some(Type::Long),
            Element::Double => Some(Type::Double),
            Element::Bool => Some(Type::Bool),
            Element::Char => None,
        }
    }

    /// Whether a small integer as its argument at `index` may be replaced by the equal long.
    pub fn widens(self, index: usize) -> bool {
        use Intrinsic::*;
        match self {
            Minimum | Maximum => false,
            Equal | NotEqual | ToCaseKey => true,
            OnArray(_, Some(element)) if index == 2 => Intrinsic::stores(element) == Some(Type::Long),
            Nth | OnArray(..) => index == 1,
            other => other.is_numeric(),
        }
    }

    /// What it means where the JVM would not know its operands to be primitive.
    pub fn on_boxed_operands(self) -> Intrinsic {
        if self == Intrinsic::Divide { Intrinsic::BoxedDivide } else { self }
    }
}
