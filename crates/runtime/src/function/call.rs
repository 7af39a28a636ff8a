//! Jumping to machine code from Rust, and the adapters that generated code jumps to.

#![allow(unsafe_code)]

use std::mem::{ManuallyDrop, transmute};
use std::sync::LazyLock;

use smallvec::SmallVec;

use super::{Arity, Closure, CodeSource, Lambda, MAX_PARAMETERS, arity_error};
use crate::context::Context;
use crate::error::guard;
use crate::heap::Shared;
use crate::vector::{Tuple, Vector};
use crate::{Keyword, Object, Ref, Result, Value, seq};

/// The most arguments that a call passes one by one.
pub const MAX_DIRECT_ARGS: usize = 6;

type Borrowed = ManuallyDrop<Value>;

/// The start of a function body that follows the calling convention.
#[derive(Clone, Copy)]
pub struct CodeAddress(*const u8);

// SAFETY: code is immutable.
unsafe impl Send for CodeAddress {}
// SAFETY: as for `Send`.
unsafe impl Sync for CodeAddress {}

impl CodeAddress {
    /// # Safety
    /// `code` must follow the calling convention for the arity it is given with, and last as long
    /// as the [`CodeSource`](super::CodeSource) that returns it.
    pub const unsafe fn new(code: *const u8) -> CodeAddress {
        CodeAddress(code)
    }

    /// The address.
    pub const fn as_ptr(self) -> *mut u8 {
        self.0.cast_mut()
    }
}

macro_rules! by_count {
    ($($count:literal $adapter:ident $invoker:ident $forwarder:ident ($($arg:ident)*);)*) => {
        $(
            extern "C" fn $adapter(_: &Context, closure: ManuallyDrop<Ref<Closure>> $(, $arg: Value)*) -> Result<Value> {
                closure.call_slowly(&mut [$($arg),*])
            }

            extern "C" fn $invoker(_: &Context, callee: Borrowed $(, $arg: Value)*) -> Result<Value> {
                guard(|| invoke_other(&callee, &mut [$($arg),*]))
            }

            extern "C" fn $forwarder(_: &Context, this: ManuallyDrop<Ref<Closure>> $(, $arg: Value)*) -> Result<Value> {
                guard(|| this.items()[0].invoke(&mut [$($arg),*]))
            }
        )*

        const FORWARDERS: [CodeAddress; MAX_DIRECT_ARGS + 1] = [$(CodeAddress($forwarder as *const u8)),*];
        /// What a lambda's entries hold until a fixed body is linked.
        pub(super) const ADAPTERS: [CodeAddress; MAX_DIRECT_ARGS + 1] = [$(CodeAddress($adapter as *const u8)),*];
        /// The entries for calling what is not a closure.
        pub(crate) const INVOKERS: [CodeAddress; MAX_DIRECT_ARGS + 1] = [$(CodeAddress($invoker as *const u8)),*];

        /// # Safety
        /// `code` must be a body or entry of `closure` that takes `args.len()` values.
        #[inline(always)]
        unsafe fn jump(code: *const u8, closure: &Ref<Closure>, args: &mut [Value]) -> Result<Value> {
            let (context, closure) = (Context::current(), closure.as_value().bits());
            // SAFETY: each arm uses the signature that the convention gives for that many values.
            unsafe {
                match args {
                    $([$($arg),*] => {
                        type Code = extern "C" fn(&Context, u64 $(, $arg: Value)*) -> Result<Value>;
                        transmute::<*const u8, Code>(code)(context, closure $(, $arg.take())*)
                    })*
                    _ => {
                        type Code = extern "C" fn(&Context, u64, *mut Value) -> Result<Value>;
                        transmute::<*const u8, Code>(code)(context, closure, args.as_mut_ptr())
                    }
                }
            }
        }
    };
}

by_count! {
    0 adapt_0 invoke_0 forward_0 ();
    1 adapt_1 invoke_1 forward_1 (a);
    2 adapt_2 invoke_2 forward_2 (a b);
    3 adapt_3 invoke_3 forward_3 (a b c);
    4 adapt_4 invoke_4 forward_4 (a b c d);
    5 adapt_5 invoke_5 forward_5 (a b c d e);
    6 adapt_6 invoke_6 forward_6 (a b c d e f);
}

/// Calls what is not a closure. Keywords and vectors are called so often that they skip the type table.
#[inline(always)]
fn invoke_other(callee: &Value, args: &mut [Value]) -> Result<Value> {
    if let [argument] = args {
        if callee.is_a::<Keyword>() {
            return argument.get(callee).map(Value::from);
        }
        if let (Some(tuple), Some(index)) = (callee.downcast::<Tuple>(), argument.as_fixnum())
            && let Some(item) = tuple.items().get(index as usize)
        {
            return Ok(item.clone());
        }
        if let (Some(vector), Some(index)) = (callee.downcast::<Vector>(), argument.as_fixnum())
            && let Some(item) = Vector::nth(vector, index)?
        {
            return Ok(item);
        }
    }
    callee.invoke(args)
}

/// A closure that passes its arguments on to `callee`, which need not be a closure.
pub(crate) fn forwarder(callee: Value) -> Ref<Closure> {
    struct Forwarding;

    impl CodeSource for Forwarding {
        fn link(&self, body: usize) -> Result<CodeAddress> {
            extern "C" fn forward_all(
                _: &Context,
                this: ManuallyDrop<Ref<Closure>>,
                args: Value,
            ) -> Result<Value> {
                guard(|| this.items()[0].apply(args))
            }
            Ok(FORWARDERS.get(body).copied().unwrap_or(CodeAddress(forward_all as *const u8)))
        }
    }

    static LAMBDA: LazyLock<Shared<Ref<Lambda>>> = LazyLock::new(|| {
        let fixed = (0..=MAX_DIRECT_ARGS as u8).map(|required| Arity { required, variadic: false });
        let arities = fixed.chain([Arity { required: 0, variadic: true }]);
        Shared::new(Lambda::new("clojure.lang/Var".into(), arities, false, Box::new(Forwarding)))
    });
    Closure::new(Ref::clone(&LAMBDA), [callee].into_iter())
}

impl Value {
    /// Calls this value with `args`.
    #[inline(always)]
    pub fn call<const N: usize>(&self, mut args: [Value; N]) -> Result<Value> {
        self.call_with(&mut args)
    }

    /// The same, taking the arguments out of a slice.
    #[inline(always)]
    pub fn call_with(&self, args: &mut [Value]) -> Result<Value> {
        match self.downcast::<Closure>() {
            Some(closure) => closure.call(args),
            None => self.invoke(args),
        }
    }
}

impl Ref<Closure> {
    /// Calls the closure, taking the arguments out of `args`.
    #[inline(always)]
    pub(super) fn call(&self, args: &mut [Value]) -> Result<Value> {
        if args.len() > MAX_DIRECT_ARGS {
            return self.call_slowly(args);
        }
        // SAFETY: the entry for a count takes that many values.
        unsafe { jump(self.lambda().entry(args.len()), self, args) }
    }

    /// Finds the body for `args`, and gathers the rest arguments if it is variadic.
    #[inline(never)]
    fn call_slowly(&self, args: &mut [Value]) -> Result<Value> {
        let (body, arity) = self.select(args.len())?;
        let required = usize::from(arity.required);
        if !arity.variadic {
            return self.run(body, arity, args);
        }
        if args.len() > required {
            args[required] = seq::from_arguments(&mut args[required..]);
            return self.run(body, arity, &mut args[..=required]);
        }
        let mut with_nil: SmallVec<[Value; 8]> = args.iter_mut().map(Value::take).collect();
        with_nil.push(Value::NIL);
        self.run(body, arity, &mut with_nil)
    }

    fn has_fixed_body(&self, count: usize) -> bool {
        self.lambda().select(count).is_some_and(|(_, arity)| !arity.variadic)
    }

    fn select(&self, count: usize) -> Result<(usize, Arity)> {
        self.lambda().select(count).ok_or_else(|| arity_error(count, self.lambda().name()))
    }

    #[inline]
    fn run(&self, body: usize, arity: Arity, parameters: &mut [Value]) -> Result<Value> {
        assert_eq!(parameters.len(), arity.parameters());
        // The caller may have borrowed this from a var that linking or the body then redefines.
        let this = self.clone();
        let code = this.lambda().code(body)?;
        // SAFETY: the body's code takes as many values as its arity has parameters.
        unsafe { jump(code, &this, parameters) }
    }

    /// Calls the closure with the items of `args`, leaving the rest arguments unrealised.
    pub(super) fn apply(&self, args: Value) -> Result<Value> {
        if let Some(items) = seq::at_hand(&args).filter(|items| self.has_fixed_body(items.len())) {
            return self.call(&mut items.iter().cloned().collect::<SmallVec<[_; MAX_DIRECT_ARGS]>>());
        }
        let variadic = self.lambda().select(usize::MAX);
        let wanted = variadic.map_or(MAX_PARAMETERS, |(_, arity)| arity.required.into());
        let (mut spread, rest) = spread(args, wanted)?;
        if rest.is_nil() {
            return self.call(&mut spread);
        }
        let (body, arity) = self.select(usize::MAX)?;
        // The JVM counts the arguments one past the required ones, which realises one more cell.
        if !rest.is_counted() {
            rest.clone().next()?;
        }
        spread.push(rest);
        self.run(body, arity, &mut spread)
    }
}

/// The first `limit` items of `args`, and a seq of the others.
fn spread(args: Value, limit: usize) -> Result<(SmallVec<[Value; 8]>, Value)> {
    if let Some(items) = seq::at_hand(&args).filter(|items| items.len() <= limit) {
        return Ok((items.iter().cloned().collect(), Value::NIL));
    }
    let (mut items, mut rest) = (SmallVec::new(), args.seq()?);
    while items.len() < limit && !rest.is_nil() {
        crate::poll()?;
        items.push(rest.first()?);
        rest = rest.next()?;
    }
    Ok((items, rest))
}

/// `apply` for a callee that has no variadic arity.
pub fn apply_by_spreading(callee: &Value, args: Value) -> Result<Value> {
    callee.invoke(&mut spread(args, MAX_PARAMETERS + 1)?.0)
}
