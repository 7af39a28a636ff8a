//! Strings and keys where cheshire differs from the crates' defaults.

use std::hash::BuildHasher;
use std::io::{self, Write};

use clj_runtime::string::utf16;
use clj_runtime::{Keyword, Text, Value};
use rustc_hash::FxBuildHasher;
use serde::de::{Deserialize, Deserializer, Visitor};
use serde_json::ser::{CharEscape, CompactFormatter, Formatter};

/// A string that may hold raw control characters and halves of surrogate pairs, which `jiter` refuses.
struct Lenient(Text);

impl<'de> Deserialize<'de> for Lenient {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Lenient, D::Error> {
        source.deserialize_bytes(Lenient(Text::new()))
    }
}

impl Visitor<'_> for Lenient {
    type Value = Lenient;

    fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("a string")
    }

    /// The bytes are UTF-8, but for a surrogate that has three of its own.
    fn visit_bytes<E>(mut self, mut bytes: &[u8]) -> Result<Lenient, E> {
        while let Some(chunk) = bytes.utf8_chunks().next() {
            self.0.push_str(chunk.valid());
            let [_, high, low, rest @ ..] = &bytes[chunk.valid().len()..] else { break };
            self.0.push_unit(0xd000 | u16::from(high & 0x3f) << 6 | u16::from(low & 0x3f));
            bytes = rest;
        }
        Ok(self)
    }
}

/// The string that starts `json`, read leniently, and its length there.
#[cold]
pub(super) fn read_leniently(json: &str) -> Option<serde_json::Result<(Text, usize)>> {
    let mut strings = serde_json::Deserializer::from_str(json).into_iter::<Lenient>();
    Some(strings.next()?.map(|string| (string.0, strings.byte_offset())))
}

/// How many keys a parser remembers.
pub(super) const KEY_SLOTS: usize = 128;

/// The string or keyword for `name`. Objects mostly repeat their keys, so `recent` has the last two for each hash.
#[inline]
pub(super) fn key(recent: &mut [Value], name: &str, is_keyword: bool) -> Value {
    let [newer, older] =
        &mut recent.as_chunks_mut().0[FxBuildHasher.hash_one(name) as usize % (KEY_SLOTS / 2)];
    let is_it = |key: &Value| match key.downcast::<Keyword>() {
        Some(keyword) => keyword.symbol().simple_name() == Some(name),
        None => key.as_str() == Some(name),
    };
    if !is_it(newer) {
        if is_it(older) {
            return older.clone();
        }
        *older = std::mem::replace(newer, if is_keyword { Keyword::parse(name).into() } else { name.into() });
    }
    newer.clone()
}

/// Writes hexadecimal escapes in capitals, and for all but ASCII if asked.
pub(super) struct Escapes {
    pub(super) is_ascii: bool,
}

impl Formatter for Escapes {
    #[inline]
    fn write_string_fragment<W: ?Sized + Write>(&mut self, out: &mut W, text: &str) -> io::Result<()> {
        if !self.is_ascii || text.is_ascii() {
            return out.write_all(text.as_bytes());
        }
        utf16::units(text).try_for_each(|unit| match unit {
            ..0x80 => out.write_all(&[unit as u8]),
            _ => write!(out, "\\u{unit:04X}"),
        })
    }

    fn write_char_escape<W: ?Sized + Write>(&mut self, out: &mut W, escape: CharEscape) -> io::Result<()> {
        match escape {
            CharEscape::AsciiControl(byte) => write!(out, "\\u{byte:04X}"),
            short => CompactFormatter.write_char_escape(out, short),
        }
    }
}
