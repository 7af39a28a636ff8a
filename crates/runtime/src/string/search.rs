//! Finding and replacing plain text, with Java's indices.

use super::{Str, Text, utf16};
use crate::heap::check_capacity;
use crate::{Ref, Result};

/// The longest text in which each place that has the needle's first byte is simply tried.
const SHORT_TEXT: usize = 256;

/// The offsets of `needle` in `text`. A general search takes longer to set up than most texts take to scan.
fn occurrences<'a>(text: &'a str, needle: &'a str) -> impl Iterator<Item = usize> {
    let mut start = 0;
    std::iter::from_fn(move || {
        let rest = text.as_bytes().get(start..)?;
        let offset = start
            + match needle.as_bytes() {
                [] => (0..=rest.len()).find(|offset| text.is_char_boundary(start + offset))?,
                &[byte] => memchr::memchr(byte, rest)?,
                bytes @ &[first, ..] if rest.len() <= SHORT_TEXT => {
                    memchr::memchr_iter(first, rest).find(|&offset| rest[offset..].starts_with(bytes))?
                }
                bytes => memchr::memmem::find(rest, bytes)?,
            };
        start = offset + needle.len().max(1);
        Some(offset)
    })
}

impl Ref<Str> {
    /// `indexOf`: the first place at or after `from` where `needle` starts.
    pub fn index_of(&self, needle: &str, from: i64) -> Option<usize> {
        let from = from.clamp(0, self.len_utf16() as i64) as usize;
        if self.needs_units(needle) {
            return (from..=self.len_utf16()).find(|&index| self.has_at(needle, index));
        }
        let start = self.byte_offset(from);
        let found = occurrences(&self.as_str()[start..], needle);
        found.map(|offset| self.unit_index(start + offset)).find(|&index| index >= from)
    }

    /// `lastIndexOf`: the last place at or before `from` where `needle` starts.
    pub fn last_index_of(&self, needle: &str, from: i64) -> Option<usize> {
        let from = usize::try_from(from).ok()?.min(self.len_utf16());
        if self.needs_units(needle) {
            return (0..=from).rfind(|&index| self.has_at(needle, index));
        }
        let end = self.as_str().floor_char_boundary(self.byte_offset(from) + needle.len());
        let found = match *needle.as_bytes() {
            [byte] => memchr::memrchr(byte, &self.items()[..end]),
            _ => self.as_str()[..end].rfind(needle),
        };
        found.map(|offset| self.unit_index(offset))
    }

    /// Whether `needle` could match within a character, where a search of the bytes would miss it.
    fn needs_units(&self, needle: &str) -> bool {
        !self.is_ascii() && (needle.is_empty() || needle.chars().any(|c| utf16::lone_surrogate(c).is_some()))
    }

    /// `startsWith`.
    pub fn starts_with(&self, prefix: &str) -> bool {
        if self.needs_units(prefix) { self.has_at(prefix, 0) } else { self.as_str().starts_with(prefix) }
    }

    /// `endsWith`.
    pub fn ends_with(&self, suffix: &str) -> bool {
        if self.needs_units(suffix) {
            return self
                .len_utf16()
                .checked_sub(utf16::len(suffix))
                .is_some_and(|index| self.has_at(suffix, index));
        }
        self.as_str().ends_with(suffix)
    }

    /// Whether `needle` starts at `index`.
    pub fn has_at(&self, needle: &str, index: usize) -> bool {
        if self.is_ascii() {
            return self.items().get(index..).is_some_and(|rest| rest.starts_with(needle.as_bytes()));
        }
        index <= self.len_utf16()
            && utf16::units(needle).zip(index..).all(|(unit, at)| self.unit_at(at) == Some(unit))
    }

    /// The string with its first `most` occurrences of `target` replaced.
    pub fn replace(&self, target: &str, replacement: &str, most: usize) -> Result<Ref<Str>> {
        if self.needs_units(target) {
            return self.replace_units(target, replacement, most);
        }
        let text = self.as_str();
        let mut offsets = occurrences(text, target).take(most).peekable();
        if offsets.peek().is_none() {
            return Ok(self.clone());
        }
        let (mut out, mut copied) = (Text::with_capacity(text.len() + 2 * replacement.len()), 0);
        for offset in offsets {
            check_capacity(out.as_str().len() + replacement.len())?;
            out.extend([&text[copied..offset], replacement]);
            copied = offset + target.len();
        }
        out.push_str(&text[copied..]);
        Ok(Str::new(out.as_str()))
    }

    /// The same where an occurrence may lie within a character.
    #[cold]
    fn replace_units(&self, target: &str, replacement: &str, mut most: usize) -> Result<Ref<Str>> {
        let (mut out, mut index) = (Text::new(), 0);
        while index <= self.len_utf16() {
            let is_replaced = most > 0 && self.has_at(target, index);
            if is_replaced {
                check_capacity(out.as_str().len() + replacement.len())?;
                out.extend(utf16::units(replacement));
                most -= 1;
            }
            if is_replaced && !target.is_empty() {
                index += utf16::len(target);
            } else {
                out.extend(self.unit_at(index));
                index += 1;
            }
        }
        Ok(Str::new(out.as_str()))
    }
}
