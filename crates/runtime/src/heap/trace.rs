//! What a type must say of itself to live on the heap, and what the standard types say.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::marker::PhantomData;
use std::sync::atomic::{
    AtomicBool, AtomicI32, AtomicI64, AtomicPtr, AtomicU8, AtomicU16, AtomicU32, AtomicU64,
};
use std::sync::{Arc, Mutex, OnceLock};

use super::Visitor;
use crate::Value;
use crate::value::word::POINTER_MASK;

/// Something that may be part of a heap object. Derive it:
///
/// ```
/// use clj_runtime::{Guarded, Trace, Value};
///
/// #[derive(Trace)]
/// struct Timer {
///     task: Guarded<Value>,
///     #[trace(plain)]
///     period: std::time::Duration,
/// }
/// ```
///
/// A value cannot be hidden from the barrier:
///
/// ```compile_fail,E0277
/// #[derive(clj_runtime::Trace)]
/// struct Hiding(#[trace(plain)] clj_runtime::Value);
/// ```
///
/// Nor can an object have state that threads would race on:
///
/// ```compile_fail,E0277
/// #[derive(clj_runtime::Trace)]
/// struct Racy(std::cell::Cell<i64>);
/// ```
///
/// # Safety
/// `trace` must show every unshared value and every cell that is held, and show no value more often than it
/// is held. `holdings` must allow for all of those. Whatever else it holds must be `Send` and `Sync`.
/// `are_only_bits` must be false of items that own anything.
pub unsafe trait Trace {
    /// Shows `visitor` all that is held.
    fn trace(&self, visitor: &mut Visitor);

    /// Lets go of the values held, in a cell that nothing can reach any more.
    fn forget(&mut self);

    /// What a value of this type may hold.
    fn holdings() -> Holdings
    where
        Self: Sized;

    /// Whether `items` are quickly seen to be only bits, which may be copied and forgotten as such.
    #[inline(always)]
    fn are_only_bits(_items: &[Self]) -> bool
    where
        Self: Sized,
    {
        false
    }
}

/// What the values of a type may hold. It is a constant once inlined.
#[derive(Clone, Copy)]
pub struct Holdings {
    pub(super) has_values: bool,
    /// Whether the barrier has anything to do with a new one.
    pub(super) needs_barrier: bool,
    /// Whether a value may be stored in one later, and so close a cycle.
    pub(super) has_cells: bool,
}

impl Holdings {
    /// Those of plain data.
    pub const NOTHING: Holdings = Holdings { has_values: false, needs_barrier: false, has_cells: false };
    /// Values, which are all there from the start.
    pub const VALUES: Holdings = Holdings { has_values: true, needs_barrier: true, has_cells: false };
    const ANYTHING: Holdings = Holdings { has_cells: true, ..Holdings::VALUES };

    /// Those of a field that is marked as plain.
    #[inline(always)]
    pub fn of_plain<T: Send + Sync>() -> Holdings {
        Holdings::NOTHING
    }

    /// Those of a cell whose contents have these.
    #[inline(always)]
    pub(super) fn in_cell(self) -> Holdings {
        Holdings { has_values: self.has_values, needs_barrier: true, has_cells: self.has_values }
    }

    /// Those of a type with both parts.
    #[inline(always)]
    pub fn and(self, other: Holdings) -> Holdings {
        Holdings {
            has_values: self.has_values | other.has_values,
            needs_barrier: self.needs_barrier | other.needs_barrier,
            has_cells: self.has_cells | other.has_cells,
        }
    }
}

// SAFETY: it shows itself.
unsafe impl Trace for Value {
    #[inline]
    fn trace(&self, visitor: &mut Visitor) {
        visitor.value(self);
    }

    fn forget(&mut self) {
        self.take();
    }

    #[inline(always)]
    fn holdings() -> Holdings {
        Holdings::VALUES
    }

    /// The test has no branch, so it takes several items at a time. A short run is not worth it.
    #[inline(always)]
    fn are_only_bits(items: &[Value]) -> bool {
        let negative_if_object = |item: &Value| (item.bits() & POINTER_MASK) as i64 - 1;
        items.len() >= 16
            && !items[0].is_heap()
            && items.iter().map(negative_if_object).fold(0, |a, b| a | b) >= 0
    }
}

// SAFETY: it shows each item.
unsafe impl<T: Trace> Trace for [T] {
    fn trace(&self, visitor: &mut Visitor) {
        self.iter().for_each(|item| item.trace(visitor));
    }

    fn forget(&mut self) {
        self.iter_mut().for_each(T::forget);
    }
}

// SAFETY: it shows its contents, of whose type it assumes the most.
unsafe impl<T: Trace + ?Sized> Trace for Box<T> {
    fn trace(&self, visitor: &mut Visitor) {
        T::trace(self, visitor);
    }

    fn forget(&mut self) {
        T::forget(self);
    }

    #[inline(always)]
    fn holdings() -> Holdings {
        Holdings::ANYTHING
    }
}

// SAFETY: it shows both parts.
unsafe impl<A: Trace, B: Trace> Trace for (A, B) {
    fn trace(&self, visitor: &mut Visitor) {
        self.0.trace(visitor);
        self.1.trace(visitor);
    }

    fn forget(&mut self) {
        self.0.forget();
        self.1.forget();
    }

    #[inline(always)]
    fn holdings() -> Holdings {
        A::holdings().and(B::holdings())
    }
}

macro_rules! containers {
    ($([$($parameter:tt)*] $type:ty = |$this:ident| $items:expr, $forget:expr;)*) => {$(
        // SAFETY: it shows each of its items of type `T`, and its other parts are `Send` and `Sync`.
        unsafe impl<T: Trace, $($parameter)*> Trace for $type {
            #[inline]
            fn trace(&self, visitor: &mut Visitor) {
                let $this = self;
                $items.for_each(|item| item.trace(visitor));
            }

            fn forget(&mut self) {
                let $this = self;
                $forget;
            }

            #[inline(always)]
            fn holdings() -> Holdings {
                T::holdings()
            }
        }
    )*};
}

containers! {
    [] Option<T> = |this| this.iter(), *this = None;
    [] Vec<T> = |this| this.iter(), this.clear();
    [] VecDeque<T> = |this| this.iter(), this.clear();
    [const N: usize] [T; N] = |this| this.iter(), this[..].forget();
    [K: Send + Sync] BTreeMap<K, T> = |this| this.values(), this.clear();
    [K: Send + Sync, S: Send + Sync] HashMap<K, T, S> = |this| this.values(), this.clear();
    [I: index_vec::Idx] index_vec::IndexVec<I, T> = |this| this.iter(), this.clear();
}

macro_rules! plain {
    ($parameters:tt: $($type:ty),*) => {
        $(plain!($parameters $type);)*
    };
    ([$($parameter:ident)?] $type:ty) => {
        // SAFETY: it is `Send` and `Sync`.
        unsafe impl$(<$parameter>)? Trace for $type where $type: Send + Sync {
            #[inline(always)]
            fn trace(&self, _: &mut Visitor) {}

            fn forget(&mut self) {}

            #[inline(always)]
            fn holdings() -> Holdings {
                Holdings::NOTHING
            }
        }
    };
}

plain!([]: (), bool, u8, u16, u32, u64, usize, i8, i16, i32, i64, f32, f64, String, Arc<str>, crate::Text);
plain!([]: AtomicBool, AtomicI32, AtomicI64, AtomicU8, AtomicU16, AtomicU32, AtomicU64, &'static str);
plain!([T]: &'static T, Arc<T>, AtomicPtr<T>, Mutex<T>, OnceLock<T>, PhantomData<T>);
