//! Finding and replacing plain text, with Java's indices.

use super::{Str, Text, utf16};
use crate::heap::check_capacity;
use crate::{Ref, Result};

impl Ref<Str> {
    /// `indexOf`: the first place at or after `from` where `needle` starts.
    pub fn index_of(&self, needle: &str, from: i64) -> Option<usize> {
        let from = from.clamp(0, self.len_utf16() as i64) as usize;
        if self.needs_units(needle) {
            return (from..=self.len_utf16()).find(|&index| self.has_at(needle, index));
        }
        let start = self.byte_offset(from);
        let found = self.as_str()[start..].match_indices(needle);
        found.map(|(offset, _)| self.unit_index(start + offset)).find(|&index| index >= from)
    }

    /// `lastIndexOf`: the last place at or before `from` where `needle` starts.
    pub fn last_index_of(&self, needle: &str, from: i64) -> Option<usize> {
        let from = usize::try_from(from).ok()?.min(self.len_utf16());
        if self.needs_units(needle) {
            return (0..=from).rfind(|&index| self.has_at(needle, index));
        }
        let end = self.as_str().floor_char_boundary(self.byte_offset(from) + needle.len());
        self.as_str()[..end].rfind(needle).map(|offset| self.unit_index(offset))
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
        index <= self.len_utf16()
            && utf16::units(needle).zip(index..).all(|(unit, at)| self.unit_at(at) == Some(unit))
    }

    /// The string with its first `most` occurrences of `target` replaced.
    pub fn replace(&self, target: &str, replacement: &str, most: usize) -> Result<Ref<Str>> {
        let (text, mut out, mut copied) = (self.as_str(), Text::with_capacity(self.as_str().len()), 0);
        for (offset, _) in text.match_indices(target).take(most) {
            check_capacity(out.as_str().len() + replacement.len())?;
            out.extend([&text[copied..offset], replacement]);
            copied = offset + target.len();
        }
        out.push_str(&text[copied..]);
        Ok(Str::new(out.as_str()))
    }
}
