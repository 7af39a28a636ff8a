//! What a declaration says of one body.

use super::{Outcome, Parameter};
use crate::Class;
use crate::function::Arity;
use crate::support::Intrinsic;

/// The types and properties of one body.
pub struct Description {
    /// Separated by spaces.
    pub parameter_names: &'static str,
    /// What it takes, starting with the instance if it is an instance member.
    pub parameters: &'static [ParameterInfo],
    /// What it gives.
    pub result: ResultInfo,
    /// What else it does.
    pub effect: Effect,
    /// Whether Clojure inlines a call of it, so that redefining its var does not change that call.
    pub is_inlined: bool,
    /// What does its common case inline.
    pub intrinsic: Option<Intrinsic>,
    /// What a call of it may be turned into.
    pub rewrite: Option<Rewrite>,
}

/// What a body may do, besides giving a result or throwing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    /// Nothing, and it depends on nothing that can change.
    Pure,
    /// It may read and change objects, but it runs no Clojure code and waits for no other thread's.
    Leaf,
    /// Anything, such as running Clojure code or blocking.
    Any,
}

/// A call that means another. A name is that of a builtin in the same namespace.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rewrite {
    /// It is this function with one more argument, as `inc` is `+` with 1.
    With(&'static str, i8),
    /// It is this function while `*unchecked-math*` is on.
    Unchecked(&'static str),
    /// It is this function if an argument is a primitive double.
    OnDoubles(&'static str),
    /// It combines its arguments two at a time, from the left.
    Folds,
    /// It calls its first argument with the items of its last.
    Spreads,
}

/// How a number is held when it is not a value word.
#[derive(Clone, Copy, PartialEq, Eq)]
#[expect(missing_docs)]
pub enum Unboxed {
    Long,
    Double,
}

/// One parameter.
pub struct ParameterInfo {
    /// Its Java type. `None` stands for `Object`, and costs no work when the process starts.
    pub class: Option<&'static Class>,
    /// How the unboxed entry takes it.
    pub unboxed: Option<Unboxed>,
    /// Whether a direct call hands its reference over.
    pub owned: bool,
    /// Whether it takes the remaining arguments.
    pub is_rest: bool,
    takes_anything: bool,
}

impl ParameterInfo {
    #[doc(hidden)]
    pub const fn of<'a, T: Parameter<'a>>(class: Option<&'static Class>, unboxed: Option<Unboxed>) -> Self {
        let class = if class.is_some() { class } else { T::CLASS };
        ParameterInfo {
            class,
            unboxed,
            owned: T::OWNED,
            is_rest: T::IS_REST,
            takes_anything: T::TAKES_ANYTHING,
        }
    }
}

/// A result.
pub struct ResultInfo {
    /// Its Java type, if that is known. The compiler relies on a primitive one.
    pub class: Option<&'static Class>,
    /// The class that stands as a hint on a call, which is not relied on.
    pub hint: Option<&'static Class>,
    /// How the unboxed entry gives it.
    pub unboxed: Option<Unboxed>,
    may_be_thrown: bool,
}

impl ResultInfo {
    #[doc(hidden)]
    pub const fn of<T: Outcome>(hint: Option<&'static Class>, unboxed: Option<Unboxed>) -> Self {
        ResultInfo { class: T::CLASS, hint, unboxed, may_be_thrown: T::MAY_BE_THROWN }
    }
}

impl Description {
    /// Its shape as a function body.
    pub fn arity(&self) -> Arity {
        let variadic = self.parameters.last().is_some_and(|last| last.is_rest);
        Arity { required: (self.parameters.len() - usize::from(variadic)) as u8, variadic }
    }

    /// Whether a call may throw.
    pub fn can_throw(&self) -> bool {
        let takes_anything = self.parameters.iter().all(|parameter| parameter.takes_anything);
        self.effect != Effect::Pure || self.result.may_be_thrown || !takes_anything
    }
}
