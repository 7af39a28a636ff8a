//! A place in the source. Lines and columns are worked out only when a form asks for them.

use clj_runtime::string::character::is_whitespace;
use clj_runtime::{Thrown, throw};

use crate::Position;

pub(crate) struct Cursor<'a> {
    source: &'a str,
    offset: usize,
    /// The last offset whose position was asked for, and that position.
    known: (usize, Position),
    unifies_line_endings: bool,
    ran_out: bool,
}

/// Whether `c` only separates forms.
#[inline]
pub(crate) fn is_blank(c: char) -> bool {
    c == ',' || is_whitespace(c)
}

impl<'a> Cursor<'a> {
    pub(crate) fn new(source: &'a str, origin: Position, unifies_line_endings: bool) -> Cursor<'a> {
        let offset = source.len() - source.strip_prefix('\u{feff}').unwrap_or(source).len();
        Cursor { source, offset, known: (offset, origin), unifies_line_endings, ran_out: false }
    }

    pub(crate) fn offset(&self) -> usize {
        self.offset
    }

    pub(crate) fn position(&mut self) -> Position {
        self.known = (self.offset, self.known.1.after(self.source, self.known.0..self.offset));
        self.known.1
    }

    #[inline]
    pub(crate) fn rest(&self) -> &'a str {
        &self.source[self.offset..]
    }

    #[inline]
    pub(crate) fn peek(&self) -> Option<char> {
        self.rest().chars().next()
    }

    #[inline]
    pub(crate) fn next(&mut self) -> Option<char> {
        let c = self.peek()?;
        self.offset += c.len_utf8();
        if c == '\r' && self.unifies_line_endings {
            self.eat('\n');
            return Some('\n');
        }
        Some(c)
    }

    /// Passes `expected` if it is next.
    #[inline]
    pub(crate) fn eat(&mut self, expected: char) -> bool {
        let found = self.peek() == Some(expected);
        self.offset += if found { expected.len_utf8() } else { 0 };
        found
    }

    /// Passes and gives the text before the first character that `stops`.
    #[inline]
    pub(crate) fn until(&mut self, stops: impl FnMut(char) -> bool) -> &'a str {
        let rest = self.rest();
        let passed = &rest[..rest.find(stops).unwrap_or(rest.len())];
        self.offset += passed.len();
        passed
    }

    pub(crate) fn skip_blanks(&mut self) {
        self.until(|c| !is_blank(c));
    }

    pub(crate) fn skip_line(&mut self) {
        self.until(|c| matches!(c, '\n' | '\r'));
    }

    /// Throws because the source ended within a form.
    #[cold]
    pub(crate) fn end_error(&mut self, detail: &str) -> Thrown {
        self.ran_out = true;
        throw!(RUNTIME_EXCEPTION, "EOF while reading{detail}")
    }

    /// Whether the last error was an [`end_error`](Self::end_error).
    pub(crate) fn ran_out(&self) -> bool {
        self.ran_out
    }
}
