//! Readers, and positions in the text they give.

use std::io::{self, BufRead};
use std::ops::Range;
use std::sync::LazyLock;

use super::output::{flush_standard_streams, io_error};
use crate::heap::Shared;
use crate::string::utf16;
use crate::{Class, Guarded, Object, Ref, Result, Str, Trace, Value, Visitor, classes, heap_type};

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
        for c in text[span].chars() {
            match c {
                '\n' if after_return => {}
                '\n' | '\r' => self = Position { line: self.line.saturating_add(1), column: 1 },
                _ => self.column = self.column.saturating_add(utf16::width(c) as u32),
            }
            after_return = c == '\r';
        }
        self
    }
}

/// A `LineNumberingPushbackReader` over a string or standard input.
pub struct Input {
    is_stdin: bool,
    unread: Guarded<Unread>,
}

heap_type!(Input);

/// The text from `offset` on has arrived and was not read yet.
#[derive(Clone)]
struct Unread {
    text: Ref<Str>,
    offset: usize,
    position: Position,
}

impl Trace for Unread {
    fn trace(&self, visitor: &mut Visitor) {
        visitor.all(&self.text);
    }
}

/// The reader of standard input. It takes one line at a time from the process's own buffer.
pub fn stdin() -> Value {
    static STDIN: LazyLock<Shared> = LazyLock::new(|| Shared::new(Input::over(Str::new(""), true)));
    Value::clone(&STDIN)
}

/// A reader of `text`.
pub fn string_reader(text: Ref<Str>) -> Value {
    Input::over(text, false)
}

impl Input {
    fn over(text: Ref<Str>, is_stdin: bool) -> Value {
        let unread = Guarded::new(Unread { text, offset: 0, position: Position::START });
        Ref::new(Input { is_stdin, unread }).into()
    }

    /// The reader that `value` is.
    pub fn of(value: &Value) -> Result<&Ref<Input>> {
        value.expect(&classes::PUSHBACK_READER)
    }

    /// Shows `look` the text that has arrived unread and its position. It answers with how many
    /// bytes of that it has used, and its result.
    pub fn take<T>(&self, look: impl FnOnce(&str, Position) -> (usize, T)) -> T {
        let Unread { text, offset, position } = self.unread.get();
        let (used, result) = look(&text.as_str()[offset..], position);
        let position = position.after(text.as_str(), offset..offset + used);
        self.unread.set(Unread { text, offset: offset + used, position });
        result
    }

    /// Waits for another line to arrive. Returns false at the end of the input.
    pub fn fill(&self) -> Result<bool> {
        if !self.is_stdin {
            return Ok(false);
        }
        flush_standard_streams();
        let mut line = Vec::new();
        io::stdin().lock().read_until(b'\n', &mut line).map_err(io_error)?;
        let Unread { text, offset, position } = self.unread.get();
        let text = Str::new(&text.as_str()[offset..]).append(&String::from_utf8_lossy(&line))?;
        self.unread.set(Unread { text, offset: 0, position });
        Ok(!line.is_empty())
    }

    /// The next line without its ending, or `None` at the end of the input.
    pub fn read_line(&self) -> Result<Option<Ref<Str>>> {
        if self.take(|text, _| (0, text.is_empty())) && !self.fill()? {
            return Ok(None);
        }
        Ok(Some(self.take(|text, _| {
            let (line, rest) = text.split_at(text.find(['\n', '\r']).unwrap_or(text.len()));
            let ending = if rest.starts_with("\r\n") { 2 } else { rest.len().min(1) };
            (line.len() + ending, Str::new(line))
        })))
    }
}

impl Object for Input {
    fn class(_: &Ref<Self>) -> &'static Class {
        &classes::LINE_NUMBERING_PUSHBACK_READER
    }

    fn visit(&self, visitor: &mut Visitor) {
        visitor.all(&self.unread);
    }
}
