//! UTF-16 units over UTF-8 text.
//!
//! A Java string may hold half of a surrogate pair, which UTF-8 cannot. The last 2,048 private-use
//! code points stand in for the lone halves. A pair that would spell one of those stays two stand-ins,
//! so each run of units has exactly one spelling and strings compare by their bytes.

use std::borrow::Cow;
use std::str::Chars;

const FIRST_SURROGATE: u32 = 0xd800;
const FIRST_STAND_IN: u32 = 0x10_f800;
/// The first byte of every stand-in.
const STAND_IN_LEAD: u8 = 0xf4;

/// The character that stores a code point, which may be a surrogate.
#[inline]
pub fn char_of(unit: u16) -> char {
    let stand_in = || char::from_u32(u32::from(unit) - FIRST_SURROGATE + FIRST_STAND_IN);
    char::from_u32(unit.into()).or_else(stand_in).unwrap_or(char::REPLACEMENT_CHARACTER)
}

/// The surrogate that `c` stands in for.
#[inline]
pub fn lone_surrogate(c: char) -> Option<u16> {
    u32::from(c).checked_sub(FIRST_STAND_IN).map(|offset| (offset + FIRST_SURROGATE) as u16)
}

/// Java's code point for `c`.
#[inline]
pub fn code_point(c: char) -> u32 {
    lone_surrogate(c).map_or(c.into(), u32::from)
}

/// The one character that replaces two stand-ins, if they are a pair.
pub(super) fn join(high: char, low: char) -> Option<char> {
    let joined = char::decode_utf16([lone_surrogate(high)?, lone_surrogate(low)?]).next()?.ok()?;
    lone_surrogate(joined).is_none().then_some(joined)
}

/// Whether `text` may start with the second half of a pair.
#[inline(always)]
pub(super) fn may_complete_pair(text: &str) -> bool {
    text.as_bytes().first() == Some(&STAND_IN_LEAD)
}

/// How many units `c` is.
#[inline]
pub fn width(c: char) -> usize {
    if lone_surrogate(c).is_some() { 1 } else { c.len_utf16() }
}

/// How many units `text` is.
#[inline]
pub fn len(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { wide_len(text) }
}

fn wide_len(text: &str) -> usize {
    // Only a character of four bytes can be two units, and the others are counted many at a time.
    if text.bytes().fold(0, u8::max) < 0xf0 { text.chars().count() } else { text.chars().map(width).sum() }
}

/// The text as the outside world takes it: like Java's encoder, it has `?` for a lone surrogate.
pub fn well_formed(text: &str) -> Cow<'_, str> {
    if text.as_bytes().contains(&STAND_IN_LEAD) {
        char::decode_utf16(units(text)).map(|c| c.unwrap_or('?')).collect()
    } else {
        text.into()
    }
}

/// Text from the outside world as it is stored, where a character that would be taken for a stand-in is two of them.
pub fn adopted(text: Cow<'_, str>) -> Cow<'_, str> {
    if memchr::memchr(STAND_IN_LEAD, text.as_bytes()).is_none() {
        return text;
    }
    let mut stored = String::with_capacity(text.len());
    for c in text.chars() {
        match lone_surrogate(c) {
            Some(_) => stored.extend(c.encode_utf16(&mut [0; 2]).iter().copied().map(char_of)),
            None => stored.push(c),
        }
    }
    stored.into()
}

/// The units of `text`.
pub fn units(text: &str) -> Units<'_> {
    Units { chars: text.chars(), low: None }
}

/// See [`units`].
#[derive(Clone)]
pub struct Units<'a> {
    chars: Chars<'a>,
    low: Option<u16>,
}

impl Iterator for Units<'_> {
    type Item = u16;

    #[inline]
    fn next(&mut self) -> Option<u16> {
        self.low.take().or_else(|| {
            let c = self.chars.next()?;
            lone_surrogate(c).or_else(|| {
                let mut pair = [0; 2];
                self.low = c.encode_utf16(&mut pair).get(1).copied();
                Some(pair[0])
            })
        })
    }
}
