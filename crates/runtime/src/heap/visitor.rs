//! The one walk over an object's children, which the sharing barrier and the cycle collector both use.

use super::local_cycles::Survey;
use std::mem::ManuallyDrop;
use std::sync::atomic::Ordering::Relaxed;

use smallvec::SmallVec;

use super::header::mark;
use super::{Header, type_of};
use crate::Value;

/// What a walk is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    /// To mark unshared children as shared, and list those.
    Share,
    /// To list the counted children, and start watching each shared cell.
    Survey,
    /// To show the unshared children to a [`Survey`].
    SurveyLocal,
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
    is_in_cell: bool,
    pub(super) found_cell_used: bool,
    children: Vec<Child>,
    /// The objects that the barrier has marked, and whose children it has yet to.
    pub(super) marked: SmallVec<[ManuallyDrop<Value>; 16]>,
    pub(super) survey: Survey,
}

impl Visitor {
    #[inline]
    pub(super) fn new(purpose: Purpose) -> Visitor {
        Visitor {
            purpose,
            is_in_cell: false,
            found_cell_used: false,
            children: Vec::new(),
            marked: SmallVec::new(),
            survey: Survey::default(),
        }
    }

    /// Visits one child.
    #[inline]
    pub(super) fn value(&mut self, value: &Value) {
        match value.header() {
            Some(_) if self.purpose == Purpose::SurveyLocal => self.survey.note(value.address()),
            Some(header) if header.count() == 0 => {}
            Some(header) => self.object(value, header),
            None => {}
        }
    }

    fn object(&mut self, value: &Value, header: &Header) {
        let count = header.count();
        match self.purpose {
            Purpose::Share if count > 0 => {
                header.count.store(-count, Relaxed);
                // SAFETY: the copy is not dropped, and nothing can free the object until the barrier has ended.
                self.marked.push(ManuallyDrop::new(unsafe { Value::from_header(value.address()) }));
            }
            Purpose::Survey if !header.is_marked(mark::ROOTED) => {
                self.children.push(Child { object: value.clone(), count, is_in_cell: self.is_in_cell })
            }
            _ => {}
        }
    }

    pub(super) fn within_cell(&mut self, visit: impl FnOnce(&mut Visitor)) {
        let was_in_cell = std::mem::replace(&mut self.is_in_cell, true);
        visit(self);
        self.is_in_cell = was_in_cell;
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
