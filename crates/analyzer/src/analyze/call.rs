//! Calls: through a value, through a var, or straight to a builtin.

use clj_runtime::builtin::{OverloadRef, Rewrite};
use clj_runtime::function::MAX_DIRECT_ARGS;
use clj_runtime::namespace::CORE;
use clj_runtime::{Builtin, Keyword, Ref, Result, Symbol, Value, Var, keyword, throw};

use super::literal::MAX_LIVE_ITEMS;
use super::static_types::type_of_var;
use super::{Analyzer, Destination, Hint, Operand};
use crate::ir::{Collection, Element, Op, Slot, Type};
use crate::primitives;

/// The namespace of the builtins that only the prelude uses. The prelude knows it as `rt`.
pub const PRIMITIVES: &str = "clj-jit.rt";

impl Analyzer<'_> {
    pub(super) fn call(&mut self, head: &Value, args: &[Value], destination: Destination) -> Result<Operand> {
        if head.is_nil() {
            return Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "Can't call nil"));
        }
        if let Some(symbol) = head.downcast::<Symbol>() {
            if let Some(var) = self.plain_var(symbol)?.filter(|var| !var.flags().dynamic) {
                if let Some(builtin) = self.trusted_builtin(&var)
                    && builtin
                        .variadic(args.len())
                        .is_some_and(|overload| overload.rewrite == Some(Rewrite::Folds))
                    && (3..=MAX_LIVE_ITEMS).contains(&args.len())
                {
                    return self.fold_call(builtin, args);
                }
                if args.len() <= MAX_DIRECT_ARGS {
                    let class = type_of_var(&var, Some(args.len()))?;
                    return Ok(self
                        .call_var(var, args, matches!(destination, Destination::Test(_)))?
                        .typed(class));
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
            self.call_builtin(builtin.owner, builtin.name, &[sum, next])
        })
    }

    /// The builtin that `var` was made with, unless the program has replaced it.
    fn trusted_builtin(&self, var: &Ref<Var>) -> Option<&'static Builtin> {
        var.builtin().filter(|_| self.options.library || !var.is_overridden())
    }

    /// As on the JVM, a user's call sees a redefinition unless Clojure inlines the function.
    fn call_var(&mut self, var: Ref<Var>, forms: &[Value], as_test: bool) -> Result<Operand> {
        if let Some(overload) =
            self.trusted_builtin(&var).and_then(|builtin| builtin.fixed_arity(forms.len()))
        {
            if overload.is_inlined || self.options.library || overload.builtin().owner == PRIMITIVES {
                let args = self.values(forms)?;
                return self.call_overload(overload, &args);
            }
            if let Some(intrinsic) = overload.intrinsic {
                let args = self.values(forms)?;
                return Ok(self.guarded_intrinsic(var, intrinsic, &args, as_test));
            }
        }
        if self.options.library {
            let args = self.values(forms)?;
            let original = self.frame.builder.slot(Slot::Original(var));
            return Ok(self.emit(Op::CallOriginal(original), &args));
        }
        // The var is read first, since an argument may redefine it.
        let dispatches = !forms.is_empty() && !var.is_built_in() && is_protocol_function(&var)?;
        let slot = self.frame.builder.slot(Slot::Callee(var));
        let operands = [vec![self.emit(Op::Callee(slot), &[])], self.values(forms)?].concat();
        // The function's own profile has the classes from all its callers.
        if dispatches {
            self.emit(Op::Observe, &operands[1..2]);
        }
        Ok(self.emit(Op::Call, &operands))
    }

    pub(super) fn call_core(&mut self, name: &str, args: &[Operand]) -> Result<Operand> {
        self.call_builtin(CORE, name, args)
    }

    pub(super) fn call_builtin(&mut self, namespace: &str, name: &str, args: &[Operand]) -> Result<Operand> {
        self.call_overload(primitives::required(namespace, name, args.len())?, args)
    }

    /// A direct call, or what stands for it.
    pub(super) fn call_overload(&mut self, overload: OverloadRef, args: &[Operand]) -> Result<Operand> {
        if let Some(result) = self.inline(overload, args)? {
            return Ok(result);
        }
        let call = self.frame.builder.direct_call(overload);
        let array = overload.result.hint.and_then(Element::of_array_class).map(Hint::Array);
        Ok(self
            .emit(Op::Builtin(call), args)
            .hinted(hint_for(call.returns).or(array))
            .typed(overload.result.class))
    }

    pub(super) fn primitive_op(&mut self, name: &str, count: usize) -> Result<Op> {
        Ok(Op::Builtin(self.frame.builder.direct_call(primitives::primitive(name, count)?)))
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

fn is_protocol_function(var: &Ref<Var>) -> Result<bool> {
    Ok(var.metadata()?.get(keyword!("protocol"))?.is_some())
}
