//! The printer.

use crate::{Result, Text, Value};

/// One call of `pr` or `print`.
pub struct Printer<'a> {
    out: &'a mut Text,
}

impl Printer<'_> {
    /// Where the output goes.
    pub fn text(&mut self) -> &mut Text {
        self.out
    }

    /// Prints a value.
    pub fn value(&mut self, value: &Value) -> Result<()> {
        value.print(self)
    }

    /// Prints a value whose type has no form of its own.
    pub(crate) fn by_class(&mut self, value: &Value) -> Result<()> {
        value.write_string(self.out)
    }
}

/// Appends what a collection's `toString` gives.
pub fn write_readably(value: &Value, out: &mut Text) -> Result<()> {
    Printer { out }.value(value)
}

/// `pr-str` of one value.
pub fn pr_str(value: &Value) -> Result<String> {
    let mut text = Text::new();
    write_readably(value, &mut text)?;
    Ok(text.as_str().to_owned())
}
