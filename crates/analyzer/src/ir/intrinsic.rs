//! The types that intrinsics take and give.

use super::{ArrayAccess, Element, Intrinsic, Small, Type};

impl Type {
    /// The type of the result of `intrinsic`, given its arguments'. It is monotonic, so inference terminates.
    pub fn given_by(intrinsic: Intrinsic, args: &[Type]) -> Type {
        use Intrinsic::*;
        let all = |ty| args.iter().all(|&arg| arg == ty);
        match intrinsic {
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
            Narrow(small) | Truncate(small) => Type::Small(small),
            OnInts(_) | StringLength | Size => Type::Small(Small::Int),
            OnArray(ArrayAccess::Length, _) | OnArray(_, Some(Element::Long)) => Type::Long,
            OnArray(_, Some(Element::Double)) => Type::Double,
            OnArray(_, Some(Element::Bool)) => Type::Bool,
            OnArray(_, Some(Element::Char)) | CharAt => Type::Small(Small::Char),
            OnArray(_, Some(Element::Int)) => Type::Small(Small::Int),
            OnArray(_, Some(Element::Short)) => Type::Small(Small::Short),
            OnArray(_, Some(Element::Byte)) => Type::Small(Small::Byte),
            OnArray(_, None) => Type::Any,
            Bits(_) | ToLong | TruncateToLong | ToCaseKey | ToWordKey | Count => Type::Long,
            ToDouble | SquareRoot => Type::Double,
            Compare(_) | IsEven | IsOdd | Equal | NotEqual | Identical | IsNil | IsSome | Not
            | CheckReceiver(_) | CheckArray(_) | CheckClass => Type::Bool,
            Between(_) | Is(_) | IsInstance | IsReduced => Type::Bool,
        }
    }

    /// How a value must be held for `aset` to store it inline in an array of `element`.
    pub fn stored_in(element: Element) -> Type {
        match element {
            Element::Long | Element::Int | Element::Short | Element::Byte => Type::Long,
            Element::Double => Type::Double,
            Element::Bool => Type::Bool,
            Element::Char => Type::Small(Small::Char),
        }
    }
}
