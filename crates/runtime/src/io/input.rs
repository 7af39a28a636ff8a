//! Readers.

use std::borrow::Cow;
use std::sync::atomic::AtomicU16;
use std::sync::{LazyLock, Mutex};

use super::arrived::Arrived;
use super::decoder::{CHUNK, Decoder};
use super::proxied::Proxied;
use super::{ByteInput, Charset, Device, Position, closed};
use crate::heap::{Shared, lock_patiently};
use crate::{Class, Guarded, Object, Ref, Result, Str, Trace, Value, classes, heap_type, user};

/// A `java.io.Reader` of any class. All of them count lines and can push back.
#[derive(Trace)]
pub struct Input {
    class: &'static Class,
    supply: Ref<Supply>,
    /// Whether it is a view of a reader that gives each line ending as a line feed.
    is_over_folding: bool,
}

heap_type!(Input);

/// What the views of one reader share. A thread that waits for the source does not hold the text meanwhile.
#[derive(Trace)]
struct Supply {
    arrived: Guarded<Arrived>,
    #[trace(plain)]
    source: Source,
}

heap_type!(Supply);

impl Object for Supply {}

/// A lock is held from asking for text until that has been added, so that it stays in order.
enum Source {
    /// The text is all there from the start.
    None,
    /// The same, but the reader is ready even at its end.
    String,
    Bytes(ByteInput, Mutex<Decoder>),
    Proxy(Proxied, Mutex<()>),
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
pub fn reader_from(source: impl Device + 'static) -> Value {
    let stream = ByteInput::new(&classes::INPUT_STREAM, source);
    Input::decoding(&classes::LINE_NUMBERING_PUSHBACK_READER, &stream, Charset::Utf8).into()
}

/// A reader of `text` that is fit to be `*in*`.
pub fn string_reader(text: Ref<Str>) -> Value {
    Input::of_string(&classes::LINE_NUMBERING_PUSHBACK_READER, text.as_str()).into()
}

impl Input {
    fn new(class: &'static Class, text: &str, source: Source) -> Ref<Input> {
        let supply = Ref::new(Supply { arrived: Guarded::new(Arrived::new(text)), source });
        Ref::new(Input { class, supply, is_over_folding: false })
    }

    /// A reader of `text`.
    pub fn over(class: &'static Class, text: &str) -> Ref<Input> {
        Input::new(class, text, Source::None)
    }

    /// The same, but like a `StringReader` it is ready even at its end.
    pub fn of_string(class: &'static Class, text: &str) -> Ref<Input> {
        Input::new(class, text, Source::String)
    }

    /// A reader of the text that `stream` encodes, with U+FFFD for what is malformed.
    pub fn decoding(class: &'static Class, stream: &ByteInput, charset: Charset) -> Ref<Input> {
        Input::new(class, "", Source::Bytes(stream.clone(), Mutex::new(Decoder::lenient(charset))))
    }

    /// The same, but it throws at what is malformed.
    pub fn decoding_strictly(class: &'static Class, stream: &ByteInput, charset: Charset) -> Ref<Input> {
        Input::new(class, "", Source::Bytes(stream.clone(), Mutex::new(Decoder::strict(charset))))
    }

    /// The same reader as an instance of `class`.
    pub fn view(&self, class: &'static Class) -> Ref<Input> {
        Ref::new(Input { class, supply: self.supply.clone(), is_over_folding: self.folds() })
    }

    #[inline]
    fn folds(&self) -> bool {
        self.is_over_folding || self.class == &classes::LINE_NUMBERING_PUSHBACK_READER
    }

    /// The charset that it decodes, while it is open.
    pub fn charset(&self) -> Option<Charset> {
        match &self.supply.source {
            Source::Bytes(_, decoder) if !self.with(|text| text.is_closed) => {
                Some(lock_patiently(decoder).charset)
            }
            _ => None,
        }
    }

    /// The reader that `value` is.
    #[inline]
    pub fn of(value: &Value) -> Result<Cow<'_, Ref<Input>>> {
        match value.downcast() {
            Some(reader) => Ok(Cow::Borrowed(reader)),
            None => Input::of_proxy(value).map(Cow::Owned),
        }
    }

    fn of_proxy(proxy: &Value) -> Result<Ref<Input>> {
        let class = &classes::READER;
        let is_plain = !user::defines(proxy, "read", 4) && !user::defines(proxy, "close", 1);
        match user::base_of(proxy).filter(|_| is_plain) {
            Some(base) => Input::of(&base).map(Cow::into_owned),
            None => Ok(Input::new(class, "", Source::Proxy(Proxied::new(proxy, class)?, Mutex::new(())))),
        }
    }

    #[inline(always)]
    fn with<T>(&self, action: impl FnOnce(&mut Arrived) -> T) -> T {
        self.supply.arrived.update(action)
    }

    /// Where it is.
    pub fn position(&self) -> Position {
        self.with(Arrived::position)
    }

    /// Gives the line that it is on this number.
    pub fn set_line(&self, line: u32) {
        self.with(|text| text.set_line(line));
    }

    /// Whether it has read nothing of the line that it is on, or has found that the input ends there.
    pub fn is_at_line_start(&self) -> bool {
        self.with(|text| text.position().column == 1 || text.has_met_end && text.rest().is_empty())
    }

    /// Whether a U+FFFD in its text may stand for bytes that were not UTF-8.
    pub fn has_met_malformed(&self) -> bool {
        self.with(|text| text.has_met_malformed)
    }

    /// Shows `look` the text that has arrived unread and its position. It answers with how many
    /// bytes of that it has used, and its result. It may run Clojure code.
    pub fn take<T>(&self, look: impl FnOnce(&str, Position) -> (usize, T)) -> T {
        let (snapshot, position) = self.with(|text| (text.snapshot(), text.position()));
        let (used, result) = look(&snapshot.0[snapshot.1..], position);
        self.with(|text| text.is_still(&snapshot).then(|| text.advance(used)));
        result
    }

    fn fills(&self) -> Result<u64> {
        self.with(|text| (!text.is_closed).then_some(text.fills)).ok_or_else(closed)
    }

    fn add(&self, more: &str, has_grown: bool, is_malformed: bool) -> Result<bool> {
        self.with(|text| {
            text.fills += 1;
            text.has_met_end = !has_grown;
            text.has_met_malformed |= is_malformed;
            if text.is_closed { Err(closed()) } else { text.extend(more).map(|()| has_grown) }
        })
    }

    /// Reads the source once, unless that has been done since `fills` was its count. Returns false at its end.
    fn fill_after(&self, fills: u64) -> Result<bool> {
        match &self.supply.source {
            Source::Bytes(stream, decoder) => {
                let mut decoder = lock_patiently(decoder);
                let mut bytes = Vec::new();
                if self.fills()? != fills {
                    return Ok(true);
                }
                let more = decoder.read(stream, &mut bytes)?;
                let is_malformed = decoder.charset == Charset::Utf8 && matches!(more, Cow::Owned(_));
                self.add(&more, !more.is_empty(), is_malformed)
            }
            Source::Proxy(proxy, turn) => {
                let _turn = lock_patiently(turn);
                if self.fills()? != fills {
                    return Ok(true);
                }
                proxy.read_text().and_then(|more| self.add(more.as_str(), !more.as_str().is_empty(), false))
            }
            Source::None | Source::String => {
                self.with(|text| text.has_met_end = true);
                self.fills().map(|_| false)
            }
        }
    }

    /// Waits for more text to arrive. Returns false at the end of the input.
    pub fn fill(&self) -> Result<bool> {
        let length = || self.with(|text| text.rest().len());
        let before = length();
        let has_grown = self.fill_once()?;
        // Growing by half keeps the cost of reading one huge form, from its start each time, linear.
        while has_grown && before > CHUNK && length() < before + before / 2 && self.fill_once()? {}
        Ok(has_grown)
    }

    /// The same, but it waits for no more than one read, for a caller that does not start again each time.
    pub fn fill_once(&self) -> Result<bool> {
        self.fill_after(self.fills()?)
    }

    /// What `take` gives once enough has arrived. It is told when no more will.
    #[inline(always)]
    fn read<T>(&self, mut take: impl FnMut(&mut Arrived, bool) -> Option<T>) -> Result<Option<T>> {
        match self.with(|text| take(text, false)) {
            None => self.read_slowly(&mut take),
            taken => Ok(taken),
        }
    }

    #[cold]
    fn read_slowly<T>(&self, take: &mut dyn FnMut(&mut Arrived, bool) -> Option<T>) -> Result<Option<T>> {
        loop {
            match self.with(|text| take(text, false).ok_or(text.fills)) {
                Ok(taken) => return Ok(Some(taken)),
                Err(fills) if self.fill_after(fills)? => {}
                Err(_) => return Ok(self.with(|text| take(text, true))),
            }
        }
    }

    /// The next line without its ending, or `None` at the end of the input.
    pub fn read_line(&self) -> Result<Option<Ref<Str>>> {
        let mut searched = 0;
        self.read(|text, is_all| text.next_line(&mut searched, is_all))
    }

    /// All that is left.
    pub fn read_to_end(&self) -> Result<Ref<Str>> {
        while self.fill_once()? {}
        Ok(self.with(|text| {
            let rest = Str::new(text.rest());
            text.advance(rest.as_str().len());
            rest
        }))
    }

    /// The next UTF-16 unit, or `None` at the end of the input.
    #[inline]
    pub fn read_unit(&self) -> Result<Option<u16>> {
        if self.is_over_folding { self.read_folded_unit() } else { self.read(|text, _| text.next_unit()) }
    }

    /// The same, if `reader` has one at hand that needs no call to read.
    #[inline(always)]
    pub fn plain_unit_of(reader: &Value) -> Option<u16> {
        reader.downcast::<Input>()?.supply.arrived.while_local(Arrived::next_plain_unit)
    }

    /// As [`Input::read_unit`], but CR and CRLF each come as one LF.
    #[inline]
    pub fn read_folded_unit(&self) -> Result<Option<u16>> {
        self.read(Arrived::next_folded_unit)
    }

    /// Up to `most` units, which are none only at the end of the input.
    pub fn read_units(&self, most: usize) -> Result<Vec<u16>> {
        let units: Vec<_> = std::iter::repeat_with(AtomicU16::default).take(most.min(CHUNK / 8)).collect();
        let count = self.read_into(&units)?;
        Ok(units.into_iter().take(count).map(AtomicU16::into_inner).collect())
    }

    /// The same, into the start of `out`. Gives how many.
    pub fn read_into(&self, out: &[AtomicU16]) -> Result<usize> {
        self.read(|text, _| (!text.rest().is_empty()).then(|| text.next_units(out)))
            .map(Option::unwrap_or_default)
    }

    /// Has `units` read next.
    #[inline]
    pub fn unread(&self, units: &[u16]) -> Result<()> {
        let folds = self.folds();
        self.with(|text| (!text.is_closed).then(|| text.unread(units, folds))).ok_or_else(closed)
    }

    /// Whether a read would not wait.
    pub fn is_ready(&self) -> Result<bool> {
        self.fills()?;
        match &self.supply.source {
            _ if self.with(|text| !text.rest().is_empty()) => Ok(true),
            Source::String => Ok(true),
            Source::Bytes(stream, _) => Ok(stream.available()? > 0),
            Source::Proxy(proxy, _) => proxy.is_ready(),
            Source::None => Ok(false),
        }
    }

    /// Remembers this place for [`Input::reset`].
    pub fn mark(&self) {
        self.with(Arrived::mark);
    }

    /// Goes back to the mark. Returns false if there is none.
    pub fn reset(&self) -> bool {
        self.with(|text| !text.is_closed && text.reset())
    }

    /// Closes it and its stream.
    pub fn close(&self) -> Result<()> {
        let was_closed = self.with(|text| {
            text.advance(text.rest().len());
            std::mem::replace(&mut text.is_closed, true)
        });
        match &self.supply.source {
            Source::Bytes(stream, _) if !was_closed => stream.close(),
            Source::Proxy(proxy, _) if !was_closed => proxy.close_reader(),
            _ => Ok(()),
        }
    }
}

impl Object for Input {
    const CLASS_FIELD: Option<usize> = Some(std::mem::offset_of!(Input, class));

    fn class(this: &Ref<Self>) -> &'static Class {
        this.class
    }
}
