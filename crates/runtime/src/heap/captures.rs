//! The values that a closure holds.
//!
//! Most closures never change theirs. A run-once closure gives them up to its first call, so its captures
//! are a cell: nothing may borrow them, and once it is shared they are used under a lock in its header.
//!
//! States of a shared one: free ⇄ locked. The cycle collector leaves it watched, until a capture is taken.

use std::cell::UnsafeCell;
use std::sync::atomic::Ordering::{Acquire, Release};

use super::header::mark::{LOCKED, WATCHED};
use super::visitor::Purpose;
use super::{Header, Holdings, Ref, Trace, Unique, Visitor};
use crate::Value;
use crate::function::{Captures, Closure};

/// One item of a closure. Only the closure can get at it.
#[repr(transparent)]
pub struct Capture(UnsafeCell<Value>);

impl Capture {
    pub(crate) fn new(value: Value) -> Capture {
        Capture(UnsafeCell::new(value))
    }
}

// SAFETY: only a closure has any, and it shows them itself, since it knows whether they may change.
unsafe impl Trace for Capture {
    fn trace(&self, _: &mut Visitor) {}

    fn forget(&mut self) {}

    #[inline(always)]
    fn holdings() -> Holdings {
        Holdings::VALUES
    }
}

/// # Safety
/// No capture may be taken while the result is in use.
unsafe fn values(captures: &[Capture]) -> &[Value] {
    // SAFETY: a capture is a transparent wrapper.
    unsafe { std::slice::from_raw_parts(captures.as_ptr().cast(), captures.len()) }
}

impl Unique<Closure> {
    pub(crate) fn captures(&self) -> &[Value] {
        // SAFETY: nothing else refers to the closure, so nothing can call it.
        unsafe { values(self.items()) }
    }
}

impl Ref<Closure> {
    /// Its captures. A run-once closure shows none.
    #[inline]
    pub fn captures(&self) -> &[Value] {
        // SAFETY: only a run-once closure's are taken.
        if self.runs_once() { &[] } else { unsafe { values(self.items()) } }
    }

    fn runs_once(&self) -> bool {
        matches!(self.lambda().captures(), Captures::Taken(_))
    }

    /// Moves a capture out of a run-once closure, as generated code does by itself while that is not shared.
    pub(crate) fn take_capture(&self, index: usize) -> Value {
        let Some(capture) = self.items().get(index).filter(|_| self.runs_once()) else { return Value::NIL };
        // SAFETY: the lock excludes every other access.
        locked(self.header(), 0, || unsafe { (*capture.0.get()).take() })
    }

    pub(super) fn trace_captures(&self, visitor: &mut Visitor) {
        // SAFETY: they never change, or only this thread can take them, or the lock is held.
        let show = |visitor: &mut Visitor| unsafe { values(self.items()) }.trace(visitor);
        let header = self.header();
        if header.count() > 0 || !self.runs_once() {
            return show(visitor);
        }
        match visitor.purpose {
            Purpose::Share => locked(header, 0, || show(visitor)),
            Purpose::Survey => locked(header, WATCHED, || visitor.within_cell(show)),
            Purpose::Check => visitor.found_cell_used |= header.marks.load(Acquire) != WATCHED,
            // It holds only older objects, so a cycle through it has another cell to be broken at.
            Purpose::Empty | Purpose::SurveyLocal => {}
        }
    }
}

/// A shared closure needs no other marks, so the lock has them to itself.
fn locked<T>(header: &Header, marks_after: u8, work: impl FnOnce() -> T) -> T {
    while header.marks.swap(LOCKED, Acquire) == LOCKED {
        std::thread::yield_now();
    }
    let result = work();
    header.marks.store(marks_after, Release);
    result
}
