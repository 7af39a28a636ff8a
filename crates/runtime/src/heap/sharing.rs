//! The barrier that marks objects before a second thread can reach them.

use std::ops::Deref;
use std::sync::atomic::Ordering::Relaxed;

use super::Ref;
use super::visitor::{Purpose, Trace, Visitor};
use crate::Value;

#[inline]
fn share_from(start: impl FnOnce(&mut Visitor)) {
    let mut visitor = Visitor::new(Purpose::Share);
    start(&mut visitor);
    while let Some(child) = visitor.next_child() {
        visitor.children_of(&child.object, false);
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
