//! The machine code of one body, and calls of it from Rust.

#![allow(unsafe_code)]

use std::mem::transmute;
use std::ops::Deref;

use smallvec::SmallVec;

use super::{Builtin, Description};
use crate::function::{CodeAddress, MAX_DIRECT_ARGS, arity_error};
use crate::{Result, Trace, Value, seq};

/// One body of a [`Builtin`]. Each of its entries is `extern "C"`, and gives zero after a throw.
pub struct Overload {
    description: Description,
    /// It follows the calling convention of functions. A member has none.
    of_function_value: CodeAddress<'static>,
    /// It takes one word for each parameter, borrowing those that are not declared owned.
    boxed: CodeAddress<'static>,
    /// The same, but it takes and gives numbers as the description says. A number comes back as its bits,
    /// with a second word that is zero after a throw. A body with no numbers has none.
    unboxed: CodeAddress<'static>,
}

impl Overload {
    /// # Safety
    /// The entries must be null or as the fields describe. Only the macros call this.
    #[doc(hidden)]
    pub const unsafe fn new(description: Description, entries: [*const u8; 3]) -> Overload {
        assert!(description.parameters.len() <= MAX_DIRECT_ARGS);
        // SAFETY: by this function's contract.
        let (of_function_value, boxed, unboxed) = unsafe {
            (CodeAddress::new(entries[0]), CodeAddress::new(entries[1]), CodeAddress::new(entries[2]))
        };
        Overload { description, of_function_value, boxed, unboxed }
    }

    pub(super) fn entry_of_function_value(&self) -> Option<CodeAddress<'static>> {
        Some(self.of_function_value).filter(|entry| !entry.as_ptr().is_null())
    }

    /// The code for a direct call with words.
    pub fn boxed_address(&self) -> usize {
        self.boxed.as_ptr().expose_provenance()
    }

    /// The code for a direct call with unboxed numbers.
    pub fn unboxed_address(&self) -> Option<usize> {
        Some(self.unboxed.as_ptr().expose_provenance()).filter(|&address| address != 0)
    }

    /// Calls it with one value for each parameter.
    #[inline]
    fn enter(&self, args: &mut [Value]) -> Result<Value> {
        let mut words = [0; MAX_DIRECT_ARGS];
        assert_eq!(args.len(), self.parameters.len());
        for ((word, arg), parameter) in words.iter_mut().zip(args).zip(self.parameters) {
            *word = if parameter.owned { std::mem::ManuallyDrop::new(arg.take()).bits() } else { arg.bits() };
        }
        macro_rules! by_count {
            ($([$($word:ident)*])*) => {
                match words[..self.parameters.len()] {
                    // SAFETY: the entry takes that many words, with the ownership that they have been given.
                    $([$($word),*] => unsafe {
                        transmute::<*mut u8, extern "C" fn($($word: u64),*) -> Result<Value>>(self.boxed.as_ptr())($($word),*)
                    })*
                    _ => unreachable!("`new` limits the parameters"),
                }
            };
        }
        by_count!([] [a] [a b] [a b c] [a b c d] [a b c d e] [a b c d e f])
    }
}

impl Deref for Overload {
    type Target = Description;

    fn deref(&self) -> &Description {
        &self.description
    }
}

/// An [`Overload`], and whose it is.
#[derive(Clone, Copy, Trace)]
#[trace(plain)]
pub struct OverloadRef {
    builtin: &'static Builtin,
    overload: &'static Overload,
}

impl OverloadRef {
    pub(super) fn new(builtin: &'static Builtin, index: usize) -> Option<OverloadRef> {
        Some(OverloadRef { builtin, overload: builtin.overloads.get(index)? })
    }

    /// Its builtin.
    pub fn builtin(self) -> &'static Builtin {
        self.builtin
    }

    /// Its place among that builtin's.
    pub fn index(self) -> usize {
        self.builtin.overloads.iter().take_while(|&other| !std::ptr::eq(other, self.overload)).count()
    }

    /// Calls it, and may take the arguments out of the slice.
    #[inline]
    pub fn call(self, args: &mut [Value]) -> Result<Value> {
        match self.arity() {
            arity if !arity.variadic && args.len() == arity.required.into() => self.enter(args),
            _ => self.call_variadic(args),
        }
    }

    #[cold]
    fn call_variadic(self, args: &mut [Value]) -> Result<Value> {
        let (arity, count) = (self.arity(), args.len());
        let split = args.split_at_mut_checked(arity.required.into()).filter(|_| arity.variadic);
        let (required, rest) = split.ok_or_else(|| arity_error(count, self.builtin.name))?;
        let rest = if rest.is_empty() { Value::NIL } else { seq::from_arguments(rest) };
        let mut args: SmallVec<[_; MAX_DIRECT_ARGS]> =
            required.iter_mut().map(Value::take).chain([rest]).collect();
        self.enter(&mut args)
    }
}

impl Deref for OverloadRef {
    type Target = Overload;

    fn deref(&self) -> &Overload {
        self.overload
    }
}
