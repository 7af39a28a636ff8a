//! The text that a reader has had from its source. Nothing here waits.

use std::sync::Arc;
use std::sync::atomic::{AtomicU16, Ordering::Relaxed};

use super::Position;
use crate::heap::check_capacity;
use crate::string::utf16;
use crate::{Ref, Result, Str, Text, Trace};

const LINE_FEED: u16 = b'\n' as u16;
const RETURN: u16 = b'\r' as u16;

#[derive(Clone, Copy, Default, PartialEq)]
struct Place {
    offset: usize,
    /// Whether the first half of the character at the offset has been read.
    is_within_pair: bool,
}

/// Lines are counted only when a position is asked for, or text is let go.
#[derive(Trace)]
#[trace(plain)]
pub(super) struct Arrived {
    text: Arc<String>,
    /// What comes before it in the text has been read.
    place: Place,
    /// The place before the last unit that was read.
    previous: Place,
    /// An offset that is not after `previous`, and its position.
    counted: (usize, Position),
    mark: Option<(Place, Position)>,
    /// How often the source has been read.
    pub fills: u64,
    pub is_closed: bool,
    pub has_met_malformed: bool,
    /// Whether the source had nothing more when it was last asked.
    pub has_met_end: bool,
}

impl Arrived {
    pub fn new(text: &str) -> Arrived {
        Arrived {
            text: Arc::new(text.into()),
            place: Place::default(),
            previous: Place::default(),
            counted: (0, Position::START),
            mark: None,
            fills: 0,
            is_closed: false,
            has_met_malformed: false,
            has_met_end: false,
        }
    }

    #[inline]
    pub fn rest(&self) -> &str {
        &self.text[self.place.offset..]
    }

    /// The whole text, and the offset in it of the rest.
    pub fn snapshot(&self) -> (Arc<String>, usize) {
        (self.text.clone(), self.place.offset)
    }

    /// Whether a snapshot taken now would be the same.
    pub fn is_still(&self, (text, offset): &(Arc<String>, usize)) -> bool {
        Arc::ptr_eq(&self.text, text) && self.place.offset == *offset
    }

    pub fn position(&mut self) -> Position {
        let (offset, position) = self.counted;
        self.counted = (self.previous.offset, position.after(&self.text, offset..self.previous.offset));
        self.counted.1.after(&self.text, self.previous.offset..self.place.offset)
    }

    #[inline]
    pub fn advance(&mut self, bytes: usize) {
        self.place = Place { offset: self.place.offset + bytes, is_within_pair: false };
        self.previous = self.place;
    }

    /// Appends `more`, after letting go of the text that cannot be read again.
    pub fn extend(&mut self, more: &str) -> Result<()> {
        self.position();
        let needed = self.mark.map_or(usize::MAX, |(mark, _)| mark.offset).min(self.previous.offset);
        // A line feed counts as no line if a return comes before it.
        let passed = needed - usize::from(self.text[..needed].ends_with('\r'));
        let text = Arc::make_mut(&mut self.text);
        text.drain(..passed);
        let offsets = [&mut self.place.offset, &mut self.previous.offset, &mut self.counted.0];
        let mark = self.mark.as_mut().map(|(mark, _)| &mut mark.offset);
        offsets.into_iter().chain(mark).for_each(|offset| *offset -= passed);
        check_capacity(text.len() + more.len()).map(|_| text.push_str(more))
    }

    fn unit_at(&self, place: Place) -> Option<u16> {
        utf16::units(&self.text[place.offset..]).nth(place.is_within_pair.into())
    }

    /// The next unit, if it is ASCII and no return.
    #[inline(always)]
    pub fn next_plain_unit(&mut self) -> Option<u16> {
        let byte =
            *self.text.as_bytes().get(self.place.offset).filter(|&&byte| byte.is_ascii() && byte != b'\r')?;
        self.previous = self.place;
        self.place.offset += 1;
        Some(byte.into())
    }

    #[inline]
    pub fn next_unit(&mut self) -> Option<u16> {
        self.next_plain_unit().or_else(|| self.next_wide_unit())
    }

    fn next_wide_unit(&mut self) -> Option<u16> {
        let (before, c) = (self.place, self.rest().chars().next()?);
        if utf16::width(c) == 2 && !before.is_within_pair {
            self.place.is_within_pair = true;
        } else {
            self.advance(c.len_utf8());
        }
        self.previous = before;
        self.unit_at(before)
    }

    /// The same, but CR and CRLF each come as one LF. A last CR waits for what follows, unless nothing will.
    #[inline]
    pub fn next_folded_unit(&mut self, is_all: bool) -> Option<u16> {
        let ending = match self.text.as_bytes().get(self.place.offset..)? {
            [b'\r'] if !is_all => return None,
            [b'\r', b'\n', ..] => 2,
            [b'\r', ..] => 1,
            _ => return self.next_unit(),
        };
        self.previous = self.place;
        self.place.offset += ending;
        Some(LINE_FEED)
    }

    /// Fills the start of `out`, and gives how many units that took.
    pub fn next_units(&mut self, out: &[AtomicU16]) -> usize {
        let bytes = self.rest().as_bytes();
        // The last is read alone, so that it can be pushed back.
        let bytes = &bytes[..bytes.len().min(out.len()).saturating_sub(1)];
        let plain = if bytes.is_ascii() {
            bytes.len()
        } else {
            bytes.iter().take_while(|byte| byte.is_ascii()).count()
        };
        out.iter().zip(&bytes[..plain]).for_each(|(unit, &byte)| unit.store(byte.into(), Relaxed));
        self.place.offset += plain;
        plain
            + out[plain..]
                .iter()
                .map_while(|unit| self.next_unit().map(|next| unit.store(next, Relaxed)))
                .count()
    }

    /// The next line, if all of it is here. `searched` counts the bytes that are known to hold no ending.
    pub fn next_line(&mut self, searched: &mut usize, is_all: bool) -> Option<Ref<Str>> {
        let rest = self.rest();
        // Another thread may have read meanwhile.
        let start = if rest.len() < *searched { 0 } else { *searched };
        let unsearched = &rest.as_bytes()[start..];
        *searched = start + memchr::memchr2(b'\n', b'\r', unsearched).unwrap_or(unsearched.len());
        let (line, after) = rest.split_at(*searched);
        if rest.is_empty() || matches!(after, "" | "\r") && !is_all {
            return None;
        }
        let line = Str::new(line);
        let ending = if after.starts_with("\r\n") { 2 } else { after.len().min(1) };
        self.advance(*searched + ending);
        Some(line)
    }

    /// Has `units` read next. With `folds`, a line feed stands for any line ending.
    #[inline]
    pub fn unread(&mut self, units: &[u16], folds: bool) {
        let last = match self.text.as_bytes().get(self.previous.offset) {
            Some(&byte) if byte.is_ascii() => Some(byte.into()),
            _ => self.unit_at(self.previous),
        };
        let is_last = |unit| last == Some(unit) || folds && last == Some(RETURN) && unit == LINE_FEED;
        match units {
            &[unit] if self.previous != self.place && is_last(unit) => self.place = self.previous,
            _ => match self.start_of(units).filter(|&start| !folds && start >= self.counted.0) {
                Some(offset) => {
                    self.place = Place { offset, is_within_pair: false };
                    self.previous = self.place;
                }
                None => self.insert(units),
            },
        }
    }

    /// Where `units` start, if they are what was last read.
    fn start_of(&self, units: &[u16]) -> Option<usize> {
        let read = &self.text[..self.place.offset];
        let is_whole = !self.place.is_within_pair;
        let mut start = read.len().checked_sub(units.len()).filter(|_| is_whole)?;
        if read.as_bytes()[start..]
            .iter()
            .zip(units)
            .fold(true, |all, (&byte, &unit)| all & byte.is_ascii() & (unit == byte.into()))
        {
            return Some(start);
        }
        start = read.char_indices().rev().take(units.len()).last()?.0;
        utf16::units(&read[start..]).eq(units.iter().copied()).then_some(start)
    }

    /// It overwrites what was read if it fits there, so that the rest need not move.
    fn insert(&mut self, units: &[u16]) {
        let Place { offset, is_within_pair } = self.place;
        let position = self.position();
        let end = offset + self.rest().chars().next().map_or(0, char::len_utf8);
        let next = utf16::units(&self.text[offset..end]).skip(is_within_pair.into());
        let pushed: Text = units.iter().copied().chain(next).collect();
        let start = self.text.floor_char_boundary(end.saturating_sub(pushed.as_str().len()));
        let padding = (end - start).saturating_sub(pushed.as_str().len());
        Arc::make_mut(&mut self.text).replace_range(start..end, &(" ".repeat(padding) + pushed.as_str()));
        self.go_to(Place { offset: start + padding, is_within_pair: false }, position);
        self.mark = None;
    }

    fn go_to(&mut self, place: Place, position: Position) {
        self.place = place;
        self.previous = place;
        self.counted = (place.offset, position);
    }

    pub fn set_line(&mut self, line: u32) {
        let position = Position { line, ..self.position() };
        self.go_to(self.place, position);
    }

    pub fn mark(&mut self) {
        self.mark = Some((self.place, self.position()));
    }

    /// Returns false if there is no mark.
    pub fn reset(&mut self) -> bool {
        self.mark.inspect(|&(place, position)| self.go_to(place, position)).is_some()
    }
}
