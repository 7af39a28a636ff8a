//! How generated code can tell that an object is of one class, and then read its count.

use serde::{Deserialize, Serialize};

use super::layout::INSTANCE_CLASS;
use crate::heap::{Kind, operations_of};

/// An inline test for one class. Kinds differ from run to run, so code with one of these is never stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ClassTest {
    /// The kind that the object must have.
    pub kind: u16,
    /// Where it must then hold the class, unless all of that kind have the same.
    pub class_offset: Option<u16>,
}

impl ClassTest {
    /// The test for the class of an object of this kind, if there is one.
    pub fn for_kind(kind: u16) -> Option<ClassTest> {
        let operations = operations_of(kind)?;
        let is_user_type = [Kind::Instance, Kind::Record].map(|own| own as u16).contains(&kind);
        let class_offset = if is_user_type { Some(INSTANCE_CLASS as u16) } else { operations.class_offset };
        (class_offset.is_some() || operations.sole_class.is_some())
            .then_some(ClassTest { kind, class_offset })
    }

    /// Where an object that passes keeps its number of items.
    pub fn count_offset(self) -> Option<u16> {
        operations_of(self.kind)?.count_offset
    }
}
