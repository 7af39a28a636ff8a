//! Collections that print by their interfaces: those of the host, and those that a program defines.

use super::Printer;
use crate::{Result, Value, classes};

impl Printer<'_> {
    /// Prints `value` if it is a collection with a literal form.
    pub(super) fn collection(&mut self, value: &Value) -> Option<Result<()>> {
        let is_host = |class| self.readably && value.is_instance(class);
        let (open, close) = if value.is_seq() {
            ("(", ")")
        } else if value.is_map() || is_host(&classes::MAP) {
            return Some(self.map(value.entries()));
        } else if value.is_vector() || is_host(&classes::RANDOM_ACCESS) {
            ("[", "]")
        } else if value.is_set() || is_host(&classes::SET) {
            ("#{", "}")
        } else if is_host(&classes::LIST) {
            ("(", ")")
        } else {
            return None;
        };
        Some(self.sequence(open, close, value.iter()))
    }
}
