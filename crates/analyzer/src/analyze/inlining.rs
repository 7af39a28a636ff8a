//! Which builtins become intrinsics, and how their arities reduce to one- and two-argument steps.

use clj_runtime::namespace::CORE;
use clj_runtime::var::core::UNCHECKED_MATH;
use clj_runtime::{Builtin, Ref, Result, Var};

use super::call::{INTERNAL, core_builtin, hint_for};
use super::{Analyzer, Hint, Operand};
use crate::ir::Arithmetic::{Add, Multiply, Subtract};
use crate::ir::{
    ArrayAccess, Bitwise, Comparison, Element, Fallback, Family, Intrinsic, IntrinsicCall, Op, Slot, Type,
};
use crate::passes::intrinsic_type;

/// The intrinsic for a call of `builtin` with `count` arguments.
pub(crate) fn intrinsic(builtin: &Builtin, count: usize) -> Option<Intrinsic> {
    use Intrinsic::*;
    Some(match (builtin.namespace, builtin.name, count) {
        ("java.lang.Math", "sqrt", 1) => SquareRoot,
        (CORE, name, 1) => match name {
            "-" => Negate,
            "abs" => Absolute,
            "even?" => IsEven,
            "odd?" => IsOdd,
            "long" => ToLong,
            "double" => ToDouble,
            "nil?" => IsNil,
            "some?" => IsSome,
            "not" => Not,
            "count" => Count,
            "int" => ToInt,
            "deref" => Deref,
            "alength" => OnArray(ArrayAccess::Length, None),
            "first" => First,
            "seq" => Seq,
            "next" => Next,
            "rest" => Rest,
            "reduced?" => IsReduced,
            _ => Is(Family::tested_by(name)?),
        },
        (CORE, "nth", 2 | 3) => Nth,
        (CORE, "get", 2 | 3) => Get,
        (CORE, "assoc", 3) => Assoc,
        (CORE, "cons", 2) => Cons,
        (INTERNAL, "lazy-seq", 1) => Lazy,
        (CORE, "aget", 2) => OnArray(ArrayAccess::Load, None),
        (CORE, "aset", 3) => OnArray(ArrayAccess::Store, None),
        (CORE, "vreset!", 2) => Reset,
        (INTERNAL, "add-to-chunk", 2) => AddToChunk,
        (INTERNAL, "vacate", 3) => Vacate,
        (INTERNAL, "as-map", 1) => AsMap,
        (INTERNAL, "specialised", 1) => Specialise,
        (INTERNAL, "implementation", 2) => Implementation,
        (CORE, name, 2) => match name {
            "+" => Checked(Add),
            "-" => Checked(Subtract),
            "*" => Checked(Multiply),
            "unchecked-add" => Wrapping(Add),
            "unchecked-subtract" => Wrapping(Subtract),
            "unchecked-multiply" => Wrapping(Multiply),
            "/" => Divide,
            "quot" => Quotient,
            "rem" => Remainder,
            "mod" => Modulus,
            "min" => Minimum,
            "max" => Maximum,
            "<" => Compare(Comparison::Less),
            "<=" => Compare(Comparison::LessOrEqual),
            "==" => Compare(Comparison::Equal),
            ">=" => Compare(Comparison::GreaterOrEqual),
            ">" => Compare(Comparison::Greater),
            "bit-and" => Bits(Bitwise::And),
            "bit-or" => Bits(Bitwise::Or),
            "bit-xor" => Bits(Bitwise::Xor),
            "bit-shift-left" => Bits(Bitwise::ShiftLeft),
            "bit-shift-right" => Bits(Bitwise::ShiftRight),
            "unsigned-bit-shift-right" => Bits(Bitwise::UnsignedShiftRight),
            "=" => Equal,
            "not=" => NotEqual,
            "identical?" => Identical,
            _ => return None,
        },
        _ => return None,
    })
}

/// A one-argument function that is a two-argument one with a fixed second argument.
pub(crate) fn with_fixed_operand(name: &str) -> Option<(&'static str, i64)> {
    Some(match name {
        "inc" => ("+", 1),
        "dec" => ("-", 1),
        "unchecked-inc" => ("unchecked-add", 1),
        "unchecked-dec" => ("unchecked-subtract", 1),
        "zero?" => ("==", 0),
        "pos?" => (">", 0),
        "neg?" => ("<", 0),
        "bit-not" => ("bit-xor", -1),
        _ => return None,
    })
}

/// What a function means while `*unchecked-math*` is on.
fn unchecked(name: &str, count: usize) -> Option<&'static str> {
    Some(match (name, count) {
        ("+", 2) => "unchecked-add",
        ("-", 2) => "unchecked-subtract",
        ("*", 2) => "unchecked-multiply",
        ("-", 1) => "unchecked-negate",
        ("int", 1) => "unchecked-int",
        ("short", 1) => "unchecked-short",
        ("byte", 1) => "unchecked-byte",
        ("char", 1) => "unchecked-char",
        ("float", 1) => "unchecked-float",
        _ => return None,
    })
}

/// The hint on the result of `long-array`, `longs` and their like.
pub(super) fn array_made_by(builtin: &Builtin) -> Option<Hint> {
    let element = builtin.name.strip_suffix("-array").or(builtin.name.strip_suffix('s'));
    element.filter(|_| builtin.namespace == CORE).and_then(Element::named).map(Hint::Array)
}

pub(super) fn folds_from_the_left(builtin: &Builtin) -> bool {
    builtin.namespace == CORE
        && (matches!(builtin.name, "+" | "-" | "*" | "/" | "+'" | "-'" | "*'" | "min" | "max")
            || matches!(builtin.name, "bit-and" | "bit-or" | "bit-xor" | "bit-and-not"))
}

/// Whether Clojure inlines such a call, so that redefining the var does not change it.
pub(super) fn ignores_redefinition(builtin: &Builtin, count: usize) -> bool {
    let name = builtin.name;
    builtin.namespace == INTERNAL
        || builtin.namespace == CORE
            && match name {
                "mod" | "even?" | "odd?" | "some?" | "not" | "not=" | "first" | "seq" | "next" | "rest"
                | "cons" | "assoc" | "deref" | "vreset!" => false,
                _ if Family::tested_by(name).is_some() => false,
                "compare" => count == 2,
                "inc'" | "dec'" | "short" | "byte" | "char" | "float" | "boolean" | "num" => count == 1,
                _ if name.starts_with("unchecked-") || array_made_by(builtin).is_some() => true,
                _ if folds_from_the_left(builtin) && count >= 2 => true,
                _ => count == 1 && with_fixed_operand(name).is_some() || intrinsic(builtin, count).is_some(),
            }
}

impl Analyzer<'_> {
    /// A call of `builtin` as intrinsics, if it can be.
    pub(super) fn inline(&mut self, builtin: &'static Builtin, args: &[Operand]) -> Result<Option<Operand>> {
        if builtin.namespace == CORE {
            if let ([arg], Some((name, operand))) = (args, with_fixed_operand(builtin.name)) {
                return self.call_core(name, &[arg.clone(), Operand::Constant(operand.into())]).map(Some);
            }
            if let Some(name) = builtin.name.strip_suffix('\'')
                && args.iter().any(|arg| arg.hint() == Some(Hint::Double))
            {
                return self.call_core(name, args).map(Some);
            }
            if let Some(name) =
                unchecked(builtin.name, args.len()).filter(|_| UNCHECKED_MATH.get().is_truthy())
            {
                return self.call_core(name, args).map(Some);
            }
        }
        let Some((mut intrinsic, call)) =
            intrinsic(builtin, args.len()).zip(self.frame.builder.direct_call(builtin, args.len()))
        else {
            return Ok(None);
        };
        if intrinsic == Intrinsic::ToInt && args[0].hint() == Some(Hint::Double) {
            return self.inline_primitive(intrinsic, "double-to-int", args).map(Some);
        }
        let mut args = args.to_vec();
        // Whether a zero divisor throws depends on how the JVM holds the operands.
        for arg in
            args.iter_mut().filter(|arg| intrinsic == Intrinsic::Divide && arg.hint() == Some(Hint::Boxed))
        {
            *arg = self.emit(Op::Box, std::slice::from_ref(arg));
        }
        if let (Intrinsic::OnArray(_, known), Some(Hint::Array(element))) = (&mut intrinsic, args[0].hint()) {
            let operands = [args[0].clone(), Operand::Constant(element.array_class().into())];
            self.inline_primitive(Intrinsic::CheckArray(element), "check-class", &operands)?;
            *known = Some(element);
        }
        if intrinsic.is_numeric()
            && !matches!(intrinsic, Intrinsic::ToLong | Intrinsic::ToDouble | Intrinsic::ToInt)
        {
            args = args.into_iter().map(|arg| self.coerce(arg.clone(), arg.hint())).collect::<Result<_>>()?;
        }
        Ok(Some(self.emit_intrinsic(intrinsic, Fallback::Builtin(call), &args)))
    }

    /// A call of `var` whose common case is inline for as long as the var holds `builtin`.
    pub(super) fn guarded_intrinsic(
        &mut self,
        var: &Ref<Var>,
        builtin: &Builtin,
        args: &[Operand],
        as_test: bool,
    ) -> Option<Operand> {
        let intrinsic = intrinsic(builtin, args.len())?;
        let as_test = as_test && intrinsic.result(&[Type::Any]) == Type::Bool;
        let slot = self.frame.builder.slot(Slot::Var(var.clone()));
        Some(self.emit_intrinsic(intrinsic, Fallback::Var { slot, as_test }, args))
    }

    pub(super) fn inline_primitive(
        &mut self,
        intrinsic: Intrinsic,
        name: &str,
        args: &[Operand],
    ) -> Result<Operand> {
        let call = self.primitive_call(name, args.len())?;
        Ok(self.emit_intrinsic(intrinsic, Fallback::Builtin(call), args))
    }

    /// The result carries a hint when its type is plain already, so that a closure capturing it knows too.
    fn emit_intrinsic(&mut self, intrinsic: Intrinsic, fallback: Fallback, args: &[Operand]) -> Operand {
        let call = IntrinsicCall { intrinsic, fallback, moved: 0 };
        let type_of = |arg: &Operand| match arg.hint().filter(|_| intrinsic.is_numeric()) {
            Some(Hint::Long) => Type::Long,
            Some(Hint::Double) => Type::Double,
            _ => Type::Any,
        };
        let result = intrinsic_type(&call, &args.iter().map(type_of).collect::<Vec<_>>());
        self.emit(Op::Intrinsic(call), args).hinted(hint_for(result))
    }

    /// Converts a value to the primitive that `hint` names. It costs nothing if the value is one.
    pub(super) fn coerce(&mut self, value: Operand, hint: Option<Hint>) -> Result<Operand> {
        let is_literal = matches!(value, Operand::Constant(_)) && value.hint() == hint;
        let name = match hint.filter(|_| !is_literal) {
            Some(Hint::Long) => "long",
            Some(Hint::Double) => "double",
            _ => return Ok(value),
        };
        self.call_builtin(core_builtin(name)?, &[value])
    }
}
