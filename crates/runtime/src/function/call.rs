//! Jumping to machine code from Rust, and the adapters that generated code jumps to.

#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::mem::{ManuallyDrop, transmute};
use std::sync::LazyLock;

use smallvec::SmallVec;

use super::{Arity, Captures, Closure, CodeSource, Lambda, MAX_PARAMETERS};
use crate::context::Context;
use crate::error::guard;
use crate::heap::{Shared, make_immortal};
use crate::vector::{Tuple, Vector};
use crate::{Keyword, Object, Ref, Result, Value, seq};

/// The most arguments that a call passes one by one.
pub const MAX_DIRECT_ARGS: usize = 6;

type Borrowed = ManuallyDrop<Value>;

/// The start of a function body that follows the calling convention, borrowed from what owns the code.
#[derive(Clone, Copy)]
pub struct CodeAddress<'a>(*const u8, PhantomData<&'a [u8]>);

// SAFETY: code is immutable.
unsafe impl Send for CodeAddress<'_> {}
// SAFETY: as for `Send`.
unsafe impl Sync for CodeAddress<'_> {}

impl<'a> CodeAddress<'a> {
    /// # Safety
    /// `code` must follow the calling convention for the arity it is given with, and last for `'a`.
    pub const unsafe fn new(code: *const u8) -> CodeAddress<'a> {
        CodeAddress(code, PhantomData)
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
                guard(|| invoke_other(&this.captures()[0], &mut [$($arg),*]))
            }
        )*

        const FORWARDERS: [CodeAddress; MAX_DIRECT_ARGS + 1] = [$(CodeAddress($forwarder as *const u8, PhantomData)),*];
        /// What a lambda's entries hold until a fixed body is linked.
        pub(super) const ADAPTERS: [CodeAddress; MAX_DIRECT_ARGS + 1] = [$(CodeAddress($adapter as *const u8, PhantomData)),*];
        /// The entries for calling what is not a closure.
        pub(crate) const INVOKERS: [CodeAddress; MAX_DIRECT_ARGS + 1] = [$(CodeAddress($invoker as *const u8, PhantomData)),*];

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
    #[derive(crate::Trace)]
    struct Forwarding;

    impl CodeSource for Forwarding {
        fn link(&self, body: usize) -> Result<CodeAddress<'_>> {
            extern "C" fn forward_all(
                _: &Context,
                this: ManuallyDrop<Ref<Closure>>,
                args: Value,
            ) -> Result<Value> {
                guard(|| this.captures()[0].apply(args))
            }
            Ok(FORWARDERS.get(body).copied().unwrap_or(CodeAddress(forward_all as *const u8, PhantomData)))
        }
    }

    static LAMBDA: LazyLock<Shared<Ref<Lambda>>> = LazyLock::new(|| {
        let fixed = (0..=MAX_DIRECT_ARGS as u8).map(|required| Arity { required, variadic: false });
        let arities = fixed.chain([Arity { required: 0, variadic: true }]);
        let lambda = Lambda::new("clojure.lang/Var".into(), arities, Captures::Kept(1), Box::new(Forwarding));
        Shared::new(make_immortal(lambda).clone())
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
        let mut with_nil: Spread = args.iter_mut().map(Value::take).collect();
        with_nil.push(Value::NIL);
        self.run(body, arity, &mut with_nil)
    }

    fn has_fixed_body(&self, count: usize) -> bool {
        self.lambda().select(count).is_some_and(|(_, arity)| !arity.variadic)
    }

    fn select(&self, count: usize) -> Result<(usize, Arity)> {
        self.lambda().select(count).ok_or_else(|| self.lambda().arity_error(count))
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
        let mut spread = Spread::new();
        if let Some(items) = seq::at_hand(&args).filter(|items| self.has_fixed_body(items.len())) {
            items.iter().for_each(|item| spread.push(item.clone()));
            // It would keep the head of any lazy seq among them.
            drop(args);
            return self.call(&mut spread);
        }
        let variadic = self.lambda().select(usize::MAX);
        let wanted = variadic.map_or(MAX_PARAMETERS, |(_, arity)| arity.required.into());
        let rest = spread_into(&mut spread, args, wanted)?;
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

type Spread = SmallVec<[Value; 8]>;

/// Adds the first `limit` items of `args` to `spread`, and gives a seq of the others.
#[inline(always)]
fn spread_into(spread: &mut Spread, args: Value, limit: usize) -> Result<Value> {
    if let Some(items) = seq::at_hand(&args).filter(|items| items.len() <= limit) {
        items.iter().for_each(|item| spread.push(item.clone()));
        return Ok(Value::NIL);
    }
    let mut rest = seq::of(args)?;
    while spread.len() < limit && !rest.is_nil() {
        crate::poll()?;
        spread.push(seq::first(&rest)?);
        rest = seq::next(rest)?;
    }
    Ok(rest)
}

/// `apply` for a callee that has no variadic arity.
pub fn apply_by_spreading(callee: &Value, args: Value) -> Result<Value> {
    let mut spread = Spread::new();
    spread_into(&mut spread, args, MAX_PARAMETERS + 1)?;
    callee.invoke(&mut spread)
}
