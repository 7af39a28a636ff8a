//! The barrier that marks objects before a second thread can reach them.

use std::ops::Deref;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::visitor::{Purpose, Visitor};
use super::{HeapType, Holdings, Ref, Trace};
use crate::Value;

#[inline]
fn share_from(start: impl FnOnce(&mut Visitor)) {
    let mut visitor = Visitor::new(Purpose::Share);
    start(&mut visitor);
    while let Some(object) = visitor.marked.pop() {
        visitor.children_of(&object, false);
    }
}

/// Marks all that is reachable from `root` as shared. It stops at objects that already are.
pub fn share(root: &(impl Trace + ?Sized)) {
    share_from(|visitor| root.trace(visitor));
}

/// Marks all that `object` holds as shared, whatever its own state.
pub(crate) fn share_children(object: &Value) {
    share_from(|visitor| visitor.children_of(object, false));
}

/// Makes an object last for ever, so that counting it costs nothing on any thread.
/// What it holds becomes shared.
pub fn make_immortal<T: HeapType>(object: Ref<T>) -> &'static Ref<T> {
    make_permanent(object.to_value());
    Box::leak(Box::new(object))
}

/// The same for any value. One that is shared already stays counted, since other threads may be changing
/// its count.
pub fn make_permanent(value: Value) -> Value {
    if let Some(header) = value.header().filter(|header| header.count() > 0) {
        header.count.store(0, Relaxed);
        share_children(&value);
    }
    value
}

/// Marks a new object as shared, and nothing that it holds, so that the barrier stops there. The caller
/// must [`share_children`] before another thread can reach it.
pub(crate) fn share_count_alone(object: &Value) {
    if let Some(header) = object.header().filter(|header| header.count() > 0) {
        header.count.store(-header.count(), Relaxed);
    }
}

impl Value {
    /// Whether it needs no counting.
    #[inline]
    pub fn is_permanent(&self) -> bool {
        self.header().is_none_or(|header| header.count() == 0)
    }

    /// Whether it is an object that only this thread can reach.
    pub(crate) fn is_unshared(&self) -> bool {
        self.header().is_some_and(|header| header.count() > 0)
    }

    /// Whether it is an object that has passed the barrier, and is still counted.
    pub(crate) fn is_shared(&self) -> bool {
        self.header().is_some_and(|header| header.count() < 0)
    }
}

impl Ref<crate::Keyword> {
    /// Ends the counting of a keyword that may be shared already. A thread that is counting it just then
    /// leaves a wrong count, which does no harm: a rooted keyword outlives its references.
    pub(crate) fn stop_counting(&self) {
        self.set_rooted(true);
        self.header().count.store(0, Release);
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
impl<T: HeapType> sealed::Sealed for Ref<T> {}
impl<T: HeapType> Shareable for Ref<T> {}

// SAFETY: every reachable object is counted atomically, and by `Trace` its fields are locked cells or are
// `Send` and `Sync` themselves.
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

impl<T: HeapType> Shared<Ref<T>> {
    /// Whether nothing else refers to the object.
    pub(crate) fn is_last_reference(&self) -> bool {
        self.0.header().count.load(Acquire) == -1
    }
}

// SAFETY: it shows its value, which has passed the barrier already.
unsafe impl<T: Shareable> Trace for Shared<T> {
    fn trace(&self, visitor: &mut Visitor) {
        self.0.trace(visitor);
    }

    fn forget(&mut self) {
        self.0.forget();
    }

    #[inline(always)]
    fn holdings() -> Holdings {
        Holdings { needs_barrier: false, ..Holdings::VALUES }
    }
}

impl<T> Deref for Shared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}
