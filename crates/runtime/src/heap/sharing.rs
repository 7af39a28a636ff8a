//! The barrier that marks objects before a second thread can reach them.

use std::ops::Deref;
use std::sync::atomic::Ordering::Relaxed;

use smallvec::SmallVec;

use super::{Header, Ref, type_of};
use crate::Value;

/// Something that may hold values.
pub trait Trace {
    /// Shows `visitor` every value held.
    fn trace(&self, visitor: &mut Visitor);
}

/// Marks the children that an object shows it as shared, and queues them to be visited in turn.
pub struct Visitor {
    unvisited: SmallVec<[Value; 16]>,
}

impl Visitor {
    /// Visits one child.
    #[inline]
    pub fn value(&mut self, value: &Value) {
        if let Some(header) = value.header()
            && header.count() > 0
        {
            self.unvisited.push(value.clone());
            header.count.store(-header.count(), Relaxed);
        }
    }

    /// Visits all that `children` holds.
    #[inline]
    pub fn all(&mut self, children: &(impl Trace + ?Sized)) {
        children.trace(self);
    }

    fn children_of(&mut self, object: &Value) {
        if let Some(kind) = object.header().map(Header::kind) {
            // SAFETY: the table is that of the object's kind.
            unsafe { (type_of(kind).visit)(object, self) }
        }
    }

    #[inline]
    fn run(start: impl FnOnce(&mut Visitor)) {
        let mut visitor = Visitor { unvisited: SmallVec::new() };
        start(&mut visitor);
        while let Some(object) = visitor.unvisited.pop() {
            visitor.children_of(&object);
        }
    }
}

/// Marks all that is reachable from `root` as shared. It stops at objects that already are.
pub fn share(root: &(impl Trace + ?Sized)) {
    Visitor::run(|visitor| root.trace(visitor));
}

/// Marks all that `object` holds as shared, whatever its own state.
pub(crate) fn share_children(object: &Value) {
    Visitor::run(|visitor| visitor.children_of(object));
}

/// Makes an object last for ever, so that counting it costs nothing on any thread.
/// What it holds becomes shared.
pub fn make_immortal<T: super::HeapType>(object: Ref<T>) -> &'static Ref<T> {
    make_permanent(object.to_value());
    Box::leak(Box::new(object))
}

/// The same for any value.
pub fn make_permanent(value: Value) -> Value {
    if value.header().is_some_and(|header| header.count() > 0) {
        make_immortal_unshared(&value);
        share_children(&value);
    }
    value
}

/// The same, but the caller must [`share_children`] before another thread can reach the object.
/// One that is shared already stays counted, since other threads may be changing its count.
pub(crate) fn make_immortal_unshared(object: &Value) {
    if let Some(header) = object.header().filter(|header| header.count() > 0) {
        header.count.store(0, Relaxed);
    }
}

/// Values that have passed the barrier, and so may go to another thread or live in a `static`.
#[derive(Clone)]
pub struct Shared<T = Value>(T);

/// The forms of value that [`Shared`] can carry: those with no state of their own to race on.
pub trait Shareable: Trace + sealed::Sealed {}

mod sealed {
    pub trait Sealed {}
}

impl sealed::Sealed for Value {}
impl Shareable for Value {}
impl<T> sealed::Sealed for Ref<T> {}
impl<T> Shareable for Ref<T> {}

// SAFETY: every reachable object is counted atomically, and changes only in a `Guarded` cell.
unsafe impl<T: Shareable> Send for Shared<T> {}
// SAFETY: as for `Send`.
unsafe impl<T: Shareable> Sync for Shared<T> {}

impl<T: Shareable> Shared<T> {
    /// Passes `value` through the barrier.
    pub fn new(value: T) -> Shared<T> {
        share(&value);
        Shared(value)
    }

    /// The value, for this thread to use.
    pub fn into_inner(self) -> T {
        self.0
    }
}

impl<T> Deref for Shared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl Trace for Value {
    #[inline]
    fn trace(&self, visitor: &mut Visitor) {
        visitor.value(self);
    }
}

impl<T: Trace> Trace for [T] {
    fn trace(&self, visitor: &mut Visitor) {
        self.iter().for_each(|item| item.trace(visitor));
    }
}

impl<T: Trace> Trace for Vec<T> {
    fn trace(&self, visitor: &mut Visitor) {
        self.as_slice().trace(visitor);
    }
}

impl<T: Trace> Trace for Option<T> {
    fn trace(&self, visitor: &mut Visitor) {
        self.as_slice().trace(visitor);
    }
}

impl<T: Trace + ?Sized> Trace for Box<T> {
    fn trace(&self, visitor: &mut Visitor) {
        T::trace(self, visitor);
    }
}

impl<A: Trace, B: Trace> Trace for (A, B) {
    fn trace(&self, visitor: &mut Visitor) {
        self.0.trace(visitor);
        self.1.trace(visitor);
    }
}

macro_rules! holds_no_values {
    ($($type:ty),*) => {$(
        impl Trace for $type {
            #[inline]
            fn trace(&self, _: &mut Visitor) {}
        }
    )*};
}

holds_no_values!((), bool, u8, u16, u32, u64, usize, i8, i16, i32, i64, f32, f64, String, crate::Text);
