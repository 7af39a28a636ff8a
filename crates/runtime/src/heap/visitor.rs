//! The one walk over an object's children, which the sharing barrier and the cycle collector both use.

use std::sync::atomic::Ordering::Relaxed;

use smallvec::SmallVec;

use super::{Header, type_of};
use crate::Value;

/// Something that may hold values.
pub trait Trace {
    /// Shows `visitor` every value held, once for each reference that is held.
    fn trace(&self, visitor: &mut Visitor);

    /// Lets go of the values held, in a cell that nothing can reach any more. Without it, a cycle
    /// that passes through no other cell is never freed.
    fn forget(&mut self) {}
}

/// What a walk is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    /// To mark unshared children as shared, and list those.
    Share,
    /// To list the counted children, and start watching each shared cell.
    Survey,
    /// To notice a cell that was used since the survey.
    Check,
    /// To empty each cell.
    Empty,
}

/// One reference that an object holds.
pub(super) struct Child {
    pub object: Value,
    /// Its count before this copy was made.
    pub count: i32,
    pub is_in_cell: bool,
}

/// Collects the children that an object shows it.
pub struct Visitor {
    pub(super) purpose: Purpose,
    pub(super) is_in_cell: bool,
    pub(super) found_cell_used: bool,
    children: SmallVec<[Child; 8]>,
}

impl Visitor {
    #[inline]
    pub(super) fn new(purpose: Purpose) -> Visitor {
        Visitor { purpose, is_in_cell: false, found_cell_used: false, children: SmallVec::new() }
    }

    /// Whether this is the sharing barrier, which need not be shown what it has marked before.
    pub fn is_sharing(&self) -> bool {
        self.purpose == Purpose::Share
    }

    /// Visits one child.
    #[inline]
    pub fn value(&mut self, value: &Value) {
        let Some(header) = value.header() else { return };
        let count = header.count();
        if count > 0 && self.purpose == Purpose::Share || count != 0 && self.purpose == Purpose::Survey {
            self.children.push(Child { object: value.clone(), count, is_in_cell: self.is_in_cell });
            if self.purpose == Purpose::Share {
                header.count.store(-header.count(), Relaxed);
            }
        }
    }

    /// Visits all that `children` holds.
    #[inline]
    pub fn all(&mut self, children: &(impl Trace + ?Sized)) {
        children.trace(self);
    }

    pub(super) fn children_of(&mut self, object: &Value, is_in_cell: bool) {
        self.is_in_cell = is_in_cell;
        if let Some(kind) = object.header().map(Header::kind) {
            // SAFETY: the table is that of the object's kind.
            unsafe { (type_of(kind).visit)(object, self) }
        }
    }

    #[inline]
    pub(super) fn next_child(&mut self) -> Option<Child> {
        self.children.pop()
    }

    pub(super) fn finds_cell_used(object: &Value) -> bool {
        let mut visitor = Visitor::new(Purpose::Check);
        visitor.children_of(object, false);
        visitor.found_cell_used
    }
}

impl Trace for Value {
    #[inline]
    fn trace(&self, visitor: &mut Visitor) {
        visitor.value(self);
    }

    fn forget(&mut self) {
        self.take();
    }
}

impl<T: Trace> Trace for [T] {
    fn trace(&self, visitor: &mut Visitor) {
        self.iter().for_each(|item| item.trace(visitor));
    }
}

impl<T: Trace> Trace for Vec<T> {
    fn forget(&mut self) {
        self.clear();
    }

    fn trace(&self, visitor: &mut Visitor) {
        self.as_slice().trace(visitor);
    }
}

impl<T: Trace> Trace for Option<T> {
    fn forget(&mut self) {
        *self = None;
    }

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
