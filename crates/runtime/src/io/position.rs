//! Places in a text.

use std::ops::Range;

use crate::string::utf16;

/// A line and column, both from one. Columns count UTF-16 units.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Position {
    /// The line. LF, CR and CRLF each end one.
    pub line: u32,
    /// The column.
    pub column: u32,
}

impl Position {
    /// Where a text starts.
    pub const START: Position = Position { line: 1, column: 1 };

    /// The position at the end of `span` in `text`, given that this is the one at its start.
    pub fn after(mut self, text: &str, span: Range<usize>) -> Position {
        let mut after_return = text[..span.start].ends_with('\r');
        let passed = &text[span];
        if passed.len() > 32 && !after_return && memchr::memchr(b'\r', passed.as_bytes()).is_none() {
            return self.after_line_feeds(passed);
        }
        for c in passed.chars() {
            match c {
                '\n' if after_return => {}
                '\n' | '\r' => self = Position { line: self.line.saturating_add(1), column: 1 },
                _ => self.column = self.column.saturating_add(utf16::width(c) as u32),
            }
            after_return = c == '\r';
        }
        self
    }

    /// The same, many bytes at a time, for a text in which only line feeds end lines.
    fn after_line_feeds(self, text: &str) -> Position {
        let plus = |count: u32, more: usize| count.saturating_add(more.try_into().unwrap_or(u32::MAX));
        match memchr::memrchr(b'\n', text.as_bytes()) {
            None => Position { line: self.line, column: plus(self.column, utf16::len(text)) },
            Some(last) => Position {
                line: plus(self.line, memchr::memchr_iter(b'\n', text.as_bytes()).count()),
                column: plus(1, utf16::len(&text[last + 1..])),
            },
        }
    }
}
