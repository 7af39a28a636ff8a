//! Readers, and positions in the text they give.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, LazyLock, Mutex};

use super::proxied::Proxied;
use super::{ByteInput, Charset, closed};
use crate::heap::{Shared, check_capacity, lock};
use crate::string::utf16;
use crate::{Class, Object, Ref, Result, Str, Text, Value, Visitor, classes, heap_type, user};

/// The least that a reader asks of its stream at once.
const CHUNK: usize = 64 << 10;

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

/// A `java.io.Reader` of any class. All of them count lines and can push back.
pub struct Input {
    class: &'static Class,
    state: Arc<Mutex<State>>,
}

heap_type!(Input);

struct State {
    text: Arc<String>,
    /// What comes before it in the text has been read.
    place: Place,
    /// The place before the last unit that was read.
    previous: Place,
    mark: Option<Place>,
    source: Option<Source>,
    is_closed: bool,
    has_met_malformed: bool,
}

enum Source {
    Bytes(ByteInput, Charset),
    Proxy(Proxied),
}

#[derive(Clone, Copy)]
struct Place {
    offset: usize,
    /// Whether the first half of the character at the offset has been read.
    is_within_pair: bool,
    position: Position,
}

/// The reader of standard input.
pub fn stdin() -> Value {
    static STDIN: LazyLock<Shared> = LazyLock::new(|| {
        Shared::new(
            Input::decoding(&classes::LINE_NUMBERING_PUSHBACK_READER, &ByteInput::standard(), Charset::Utf8)
                .into(),
        )
    });
    Value::clone(&STDIN)
}

/// A reader of the UTF-8 from `source` that is fit to be `*in*`.
pub fn reader_from(source: Box<dyn std::io::BufRead + Send>) -> Value {
    let stream = ByteInput::new(&classes::INPUT_STREAM, source);
    Input::decoding(&classes::LINE_NUMBERING_PUSHBACK_READER, &stream, Charset::Utf8).into()
}

/// A reader of `text` that is fit to be `*in*`.
pub fn string_reader(text: Ref<Str>) -> Value {
    Input::over(&classes::LINE_NUMBERING_PUSHBACK_READER, text.as_str()).into()
}

impl State {
    fn rest(&self) -> &str {
        &self.text[self.place.offset..]
    }

    fn advance(&mut self, bytes: usize) {
        let Place { offset, position, .. } = self.place;
        let position = position.after(&self.text, offset..offset + bytes);
        self.place = Place { offset: offset + bytes, is_within_pair: false, position };
        self.previous = self.place;
    }

    /// Appends `more`, after letting go of the text that cannot be read again.
    fn extend(&mut self, more: &str) -> Result<()> {
        let passed = self.mark.map_or(usize::MAX, |mark| mark.offset).min(self.previous.offset);
        let text = Arc::make_mut(&mut self.text);
        text.drain(..passed);
        [&mut self.place, &mut self.previous]
            .into_iter()
            .chain(&mut self.mark)
            .for_each(|place| place.offset -= passed);
        check_capacity(text.len() + more.len()).map(|_| text.push_str(more))
    }

    fn fill(&mut self) -> Result<bool> {
        let (stream, charset) = match &mut self.source {
            Some(Source::Bytes(stream, charset)) => (stream, charset),
            Some(Source::Proxy(proxy)) => {
                let more = proxy.read_text()?;
                return self.extend(more.as_str()).map(|()| !more.as_str().is_empty());
            }
            None => return Ok(false),
        };
        let mut bytes = Vec::new();
        stream.read(CHUNK, &mut bytes)?;
        while charset.is_cut_short(&bytes) && stream.read(1, &mut bytes)? > 0 {}
        let more = charset.decode(&bytes);
        self.has_met_malformed |= *charset == Charset::Utf8 && matches!(more, Cow::Owned(_));
        self.extend(&more).map(|()| !bytes.is_empty())
    }

    /// Whether anything is left to read, waiting to know.
    fn has_more(&mut self) -> Result<bool> {
        if self.is_closed {
            return Err(closed());
        }
        while self.rest().is_empty() && self.fill()? {}
        Ok(!self.rest().is_empty())
    }

    fn peek_unit(&self, place: Place) -> Option<u16> {
        utf16::units(&self.text[place.offset..]).nth(place.is_within_pair.into())
    }

    fn next_unit(&mut self) -> Option<u16> {
        let (before, c) = (self.place, self.rest().chars().next()?);
        if utf16::width(c) == 2 && !before.is_within_pair {
            self.place.is_within_pair = true;
        } else {
            self.advance(c.len_utf8());
        }
        self.previous = before;
        self.peek_unit(before)
    }
}

impl Input {
    fn new(class: &'static Class, text: &str, source: Option<Source>) -> Ref<Input> {
        let place = Place { offset: 0, is_within_pair: false, position: Position::START };
        let state = State {
            text: Arc::new(text.into()),
            place,
            previous: place,
            mark: None,
            source,
            is_closed: false,
            has_met_malformed: false,
        };
        Ref::new(Input { class, state: Arc::new(Mutex::new(state)) })
    }

    /// A reader of `text`.
    pub fn over(class: &'static Class, text: &str) -> Ref<Input> {
        Input::new(class, text, None)
    }

    /// A reader of the text that `stream` encodes.
    pub fn decoding(class: &'static Class, stream: &ByteInput, charset: Charset) -> Ref<Input> {
        Input::new(class, "", Some(Source::Bytes(stream.clone(), charset)))
    }

    /// The same reader as an instance of `class`.
    pub fn view(&self, class: &'static Class) -> Ref<Input> {
        Ref::new(Input { class, state: self.state.clone() })
    }

    /// The reader that `value` is.
    pub fn of(value: &Value) -> Result<Ref<Input>> {
        let class = &classes::READER;
        match value.downcast() {
            Some(reader) => Ok(Ref::clone(reader)),
            None => match user::base_of(value)
                .filter(|_| !user::defines(value, "read", 4) && !user::defines(value, "close", 1))
            {
                Some(base) => Input::of(&base),
                None => Ok(Input::new(class, "", Some(Source::Proxy(Proxied::new(value, class)?)))),
            },
        }
    }

    /// Where it is.
    pub fn position(&self) -> Position {
        lock(&self.state).place.position
    }

    /// Whether a U+FFFD in its text may stand for bytes that were not UTF-8.
    pub fn has_met_malformed(&self) -> bool {
        lock(&self.state).has_met_malformed
    }

    /// Shows `look` the text that has arrived unread and its position. It answers with how many
    /// bytes of that it has used, and its result. It may run Clojure code.
    pub fn take<T>(&self, look: impl FnOnce(&str, Position) -> (usize, T)) -> T {
        let state = lock(&self.state);
        let (text, place) = (state.text.clone(), state.place);
        drop(state);
        let (used, result) = look(&text[place.offset..], place.position);
        let mut state = lock(&self.state);
        if Arc::ptr_eq(&state.text, &text) && state.place.offset == place.offset {
            state.advance(used);
        }
        result
    }

    /// Waits for more text to arrive. Returns false at the end of the input.
    pub fn fill(&self) -> Result<bool> {
        let mut state = lock(&self.state);
        // Growing by half keeps the cost of reading one huge form, from its start each time, linear.
        let (before, mut has_grown) = (state.rest().len(), false);
        while (!has_grown || before > CHUNK && state.rest().len() < before + before / 2) && state.fill()? {
            has_grown = true;
        }
        if state.is_closed { Err(closed()) } else { Ok(has_grown) }
    }

    /// The same, but it waits for no more than one read, for a caller that does not start again each time.
    pub fn fill_once(&self) -> Result<bool> {
        let mut state = lock(&self.state);
        let has_grown = state.fill()?;
        if state.is_closed { Err(closed()) } else { Ok(has_grown) }
    }

    /// The next line without its ending, or `None` at the end of the input.
    pub fn read_line(&self) -> Result<Option<Ref<Str>>> {
        let (mut state, mut length) = (lock(&self.state), 0);
        if !state.has_more()? {
            return Ok(None);
        }
        loop {
            let unsearched = &state.rest().as_bytes()[length..];
            length +=
                unsearched.iter().position(|byte| matches!(byte, b'\n' | b'\r')).unwrap_or(unsearched.len());
            if !matches!(&state.rest()[length..], "" | "\r") || !state.fill()? {
                break;
            }
        }
        let (line, rest) = state.rest().split_at(length);
        let (line, ending) = (Str::new(line), if rest.starts_with("\r\n") { 2 } else { rest.len().min(1) });
        state.advance(length + ending);
        Ok(Some(line))
    }

    /// All that is left.
    pub fn read_to_end(&self) -> Result<Ref<Str>> {
        let mut state = lock(&self.state);
        while state.has_more()? && state.fill()? {}
        let text = Str::new(state.rest());
        state.advance(text.as_str().len());
        Ok(text)
    }

    /// The next UTF-16 unit, or `None` at the end of the input.
    pub fn read_unit(&self) -> Result<Option<u16>> {
        let mut state = lock(&self.state);
        state.has_more().map(|_| state.next_unit())
    }

    /// Up to `most` units, which are none only at the end of the input.
    pub fn read_units(&self, most: usize) -> Result<Vec<u16>> {
        let mut state = lock(&self.state);
        state.has_more().map(|_| std::iter::from_fn(|| state.next_unit()).take(most).collect())
    }

    /// Has `units` read next.
    pub fn unread(&self, units: &[u16]) {
        let mut state = lock(&self.state);
        let has_moved = (state.previous.offset, state.previous.is_within_pair)
            != (state.place.offset, state.place.is_within_pair);
        if has_moved && state.peek_unit(state.previous).as_slice() == units {
            state.place = state.previous;
            return;
        }
        let Place { offset, is_within_pair, position } = state.place;
        let end = offset + state.rest().chars().next().map_or(0, char::len_utf8);
        let next = utf16::units(&state.text[offset..end]).skip(is_within_pair.into());
        let pushed: Text = units.iter().copied().chain(next).collect();
        // It overwrites what was read if it fits there, so that the rest need not move.
        let start = state.text.floor_char_boundary(end.saturating_sub(pushed.as_str().len()));
        let padding = (end - start).saturating_sub(pushed.as_str().len());
        Arc::make_mut(&mut state.text).replace_range(start..end, &(" ".repeat(padding) + pushed.as_str()));
        state.place = Place { offset: start + padding, is_within_pair: false, position };
        (state.previous, state.mark) = (state.place, None);
    }

    /// Whether a read would not wait.
    pub fn is_ready(&self) -> bool {
        let state = lock(&self.state);
        !state.rest().is_empty() || state.source.is_none()
    }

    /// Remembers this place for [`Input::reset`].
    pub fn mark(&self) {
        let mut state = lock(&self.state);
        state.mark = Some(state.place);
    }

    /// Goes back to the mark. Returns false if there is none.
    pub fn reset(&self) -> bool {
        let mut state = lock(&self.state);
        state.mark.inspect(|&mark| (state.place, state.previous) = (mark, mark)).is_some()
    }

    /// Closes it and its stream.
    pub fn close(&self) -> Result<()> {
        let mut state = lock(&self.state);
        state.is_closed = true;
        let (source, unread) = (state.source.take(), state.rest().len());
        state.advance(unread);
        drop(state);
        match source {
            Some(Source::Bytes(stream, _)) => stream.close(),
            Some(Source::Proxy(proxy)) => proxy.close_reader(),
            None => Ok(()),
        }
    }
}

impl Object for Input {
    fn class(this: &Ref<Self>) -> &'static Class {
        this.class
    }

    fn visit(&self, _: &mut Visitor) {}
}
