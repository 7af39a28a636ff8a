//! The buffer that strings are built in.

use std::fmt;

use super::utf16;

/// A string being built. Halves of a surrogate pair that meet in it become one character.
#[derive(Clone, Default)]
pub struct Text(String);

impl Text {
    /// No text.
    #[inline]
    pub const fn new() -> Text {
        Text(String::new())
    }

    /// No text, and room for `bytes`.
    #[inline]
    pub fn with_capacity(bytes: usize) -> Text {
        Text(String::with_capacity(bytes))
    }

    /// Appends `text`.
    #[inline]
    pub fn push_str(&mut self, text: &str) {
        if utf16::may_complete_pair(text) { self.push_after_seam(text) } else { self.0.push_str(text) }
    }

    #[cold]
    fn push_after_seam(&mut self, text: &str) {
        let mut chars = text.chars();
        self.extend(chars.next());
        self.0.push_str(chars.as_str());
    }

    /// Appends a character.
    #[inline]
    pub fn push(&mut self, c: char) {
        if utf16::lone_surrogate(c).is_some() { self.push_stand_in(c) } else { self.0.push(c) }
    }

    #[cold]
    fn push_stand_in(&mut self, c: char) {
        let joined = self.0.chars().next_back().and_then(|last| utf16::join(last, c));
        if joined.is_some() {
            self.0.pop();
        }
        self.0.push(joined.unwrap_or(c));
    }

    /// Appends a UTF-16 unit.
    #[inline]
    pub fn push_unit(&mut self, unit: u16) {
        if unit < 0x80 { self.0.push(char::from(unit as u8)) } else { self.push(utf16::char_of(unit)) }
    }

    /// Appends an ASCII unit if there is room for it already, which takes no call.
    #[inline(always)]
    pub fn try_push_unit(&mut self, unit: u16) -> Option<()> {
        (unit < 0x80 && self.0.len() < self.0.capacity()).then(|| self.0.push(char::from(unit as u8)))
    }

    /// Appends a code point, which may be a surrogate. Returns false if there is no such code point.
    pub fn push_code_point(&mut self, code: i64) -> bool {
        match (u16::try_from(code), u32::try_from(code).ok().and_then(char::from_u32)) {
            (Ok(unit), _) => self.push_unit(unit),
            (_, Some(c)) => self.extend(c.encode_utf16(&mut [0; 2]).iter().copied()),
            _ => return false,
        }
        true
    }

    /// The text so far.
    #[inline]
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Empties the text and keeps its room.
    pub fn clear(&mut self) {
        self.0.clear();
    }
}

macro_rules! built_from {
    ($($item:ty = $push:ident;)*) => {$(
        #[allow(clippy::extra_unused_lifetimes, reason = "one of the items is a reference")]
        impl<'a> Extend<$item> for Text {
            fn extend<I: IntoIterator<Item = $item>>(&mut self, items: I) {
                items.into_iter().for_each(|item| self.$push(item));
            }
        }

        #[allow(clippy::extra_unused_lifetimes, reason = "as above")]
        impl<'a> FromIterator<$item> for Text {
            fn from_iter<I: IntoIterator<Item = $item>>(items: I) -> Text {
                let mut text = Text::new();
                text.extend(items);
                text
            }
        }
    )*};
}

built_from! {
    u16 = push_unit;
    char = push;
    &'a str = push_str;
}

impl From<Text> for String {
    fn from(text: Text) -> String {
        text.0
    }
}

impl fmt::Write for Text {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.push_str(text);
        Ok(())
    }
}
