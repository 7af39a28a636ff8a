//! Calls: through a value, through a var, or straight to a builtin.

use clj_runtime::function::MAX_DIRECT_ARGS;
use clj_runtime::namespace::CORE;
use clj_runtime::{Builtin, Keyword, Namespace, Ref, Result, Symbol, Value, Var, throw};

use super::literal::MAX_LIVE_ITEMS;
use super::{Analyzer, Destination, Hint, Operand, inlining};
use crate::ir::{BuiltinCall, Collection, Op, Slot, Type};
use crate::primitives;

/// The namespace of the builtins that only the prelude uses.
pub(crate) const INTERNAL: &str = "clj-jit.rt";

/// A builtin, whatever its var holds now.
pub(crate) fn builtin_in(namespace: &str, name: &str) -> Result<&'static Builtin> {
    let home = if namespace == CORE { Some(Namespace::core()) } else { Namespace::find(namespace) };
    home.and_then(|home| home.interned(name)?.builtin()).ok_or_else(|| {
        throw!(ILLEGAL_STATE_EXCEPTION, "The compiler needs {namespace}/{name}, which is unmapped")
    })
}

pub(crate) fn core_builtin(name: &str) -> Result<&'static Builtin> {
    builtin_in(CORE, name)
}

impl Analyzer<'_> {
    pub(super) fn call(&mut self, head: &Value, args: &[Value], destination: Destination) -> Result<Operand> {
        if head.is_nil() {
            return Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "Can't call nil"));
        }
        if let Some(symbol) = head.downcast::<Symbol>() {
            if let Some(var) = self.plain_var(symbol)?.filter(|var| !var.flags().dynamic) {
                if let Some(builtin) =
                    self.trusted_builtin(&var).filter(|it| inlining::folds_from_the_left(it))
                    && (3..=MAX_LIVE_ITEMS).contains(&args.len())
                {
                    return self.fold_call(builtin, args);
                }
                if args.len() <= MAX_DIRECT_ARGS {
                    let args = self.values(args)?;
                    return self.call_var(var, &args, matches!(destination, Destination::Test(_)));
                }
            }
            if let Some(class) = self.qualifying_class(symbol)?
                && self.converting_method(symbol)?.is_none()
            {
                return self.call_member(class, symbol.name(), args);
            }
        }
        let callee = self.value(head)?;
        self.call_value(callee, args)
    }

    pub(super) fn call_value(&mut self, callee: Operand, args: &[Value]) -> Result<Operand> {
        if args.len() > MAX_LIVE_ITEMS {
            let args = self.collection(Collection::Vector, args)?;
            return self.call_core("apply", &[callee, args]);
        }
        let mut operands = self.values(args)?;
        match &callee {
            Operand::Constant(key) if key.is_a::<Keyword>() && matches!(args.len(), 1 | 2) => {
                operands.insert(1, callee);
                self.call_core("get", &operands)
            }
            _ => {
                operands.insert(0, callee);
                Ok(self.emit(Op::Call, &operands))
            }
        }
    }

    /// `(+ a b c)` is `(+ (+ a b) c)`, so the first sum may throw before `c` is evaluated.
    fn fold_call(&mut self, builtin: &'static Builtin, args: &[Value]) -> Result<Operand> {
        let first = self.value(&args[0])?;
        args[1..].iter().try_fold(first, |sum, form| {
            let next = self.value(form)?;
            self.call_builtin(builtin, &[sum, next])
        })
    }

    /// The builtin that `var` was made with, unless the program has replaced it.
    fn trusted_builtin(&self, var: &Ref<Var>) -> Option<&'static Builtin> {
        var.builtin().filter(|_| self.options.library || !var.is_overridden())
    }

    /// As on the JVM, a user's call sees a redefinition unless Clojure inlines the function.
    fn call_var(&mut self, var: Ref<Var>, args: &[Operand], as_test: bool) -> Result<Operand> {
        if let Some(builtin) = self.trusted_builtin(&var) {
            let is_inlined = inlining::ignores_redefinition(builtin, args.len());
            if is_inlined || self.options.library && builtin.fixed_arity(args.len()).is_some() {
                return self.call_builtin(builtin, args);
            }
            if let Some(result) = self.guarded_intrinsic(&var, builtin, args, as_test) {
                return Ok(result);
            }
        }
        let op = match self.options.library {
            true => Op::CallOriginal(self.frame.builder.slot(Slot::Original(var))),
            false => Op::CallVar(self.frame.builder.slot(Slot::Var(var))),
        };
        Ok(self.emit(op, args))
    }

    pub(super) fn call_core(&mut self, name: &str, args: &[Operand]) -> Result<Operand> {
        self.call_builtin(core_builtin(name)?, args)
    }

    pub(super) fn call_builtin(&mut self, builtin: &'static Builtin, args: &[Operand]) -> Result<Operand> {
        if let Some(result) = self.inline(builtin, args)? {
            return Ok(result);
        }
        let Some(call) = self.frame.builder.direct_call(builtin, args.len()) else {
            return Ok(self.emit(Op::Call, &[&[Operand::Constant(builtin.to_function())], args].concat()));
        };
        Ok(self
            .emit(Op::Builtin(call), args)
            .hinted(hint_for(call.returns).or(inlining::array_made_by(builtin))))
    }

    pub(super) fn primitive_call(&mut self, name: &str, count: usize) -> Result<BuiltinCall> {
        let call = primitives::find(name).and_then(|builtin| self.frame.builder.direct_call(builtin, count));
        call.ok_or_else(|| throw!(INTERNAL_ERROR, "No primitive {name} takes {count} arguments"))
    }

    pub(super) fn primitive_op(&mut self, name: &str, count: usize) -> Result<Op> {
        self.primitive_call(name, count).map(Op::Builtin)
    }

    /// Calls one of the compiler's own [`primitives`].
    pub(super) fn primitive(&mut self, name: &str, args: &[Operand]) -> Result<Operand> {
        let op = self.primitive_op(name, args.len())?;
        Ok(self.emit(op, args))
    }
}

pub(super) fn hint_for(ty: Type) -> Option<Hint> {
    match ty {
        Type::Long => Some(Hint::Long),
        Type::Double => Some(Hint::Double),
        _ => None,
    }
}
