//! The six encodings that every Java has.

use std::borrow::Cow;

use crate::string::utf16;

/// A `java.nio.charset.Charset`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Charset {
    /// UTF-8, the default.
    Utf8,
    /// ISO-8859-1.
    Latin1,
    /// US-ASCII.
    Ascii,
    /// UTF-16 after a byte order mark.
    Utf16,
    /// UTF-16BE.
    Utf16Big,
    /// UTF-16LE.
    Utf16Little,
}

/// Each with its name and then its aliases, in the order of the variants.
const NAMES: [(Charset, &[&str]); 6] = [
    (Charset::Utf8, &["UTF-8", "UTF8"]),
    (Charset::Latin1, &["ISO-8859-1", "ISO8859-1", "ISO8859_1", "ISO_8859_1", "latin1"]),
    (Charset::Ascii, &["US-ASCII", "ASCII"]),
    (Charset::Utf16, &["UTF-16", "UTF16"]),
    (Charset::Utf16Big, &["UTF-16BE"]),
    (Charset::Utf16Little, &["UTF-16LE"]),
];

impl Charset {
    /// The charset with this name or alias, in any case.
    pub fn named(name: &str) -> Option<Charset> {
        NAMES
            .iter()
            .find(|(_, names)| names.iter().any(|known| known.eq_ignore_ascii_case(name)))
            .map(|entry| entry.0)
    }

    /// Its own name.
    pub fn name(self) -> &'static str {
        NAMES[self as usize].1[0]
    }

    /// The bytes of the next piece of a text, with `?` for what has none. Only the first has a mark.
    pub fn encode<'a>(&mut self, text: &'a str) -> Cow<'a, [u8]> {
        let narrow = |most: char| text.chars().map(|c| if c <= most { c as u8 } else { b'?' }).collect();
        match self {
            Charset::Utf8 => match utf16::well_formed(text) {
                Cow::Borrowed(text) => text.as_bytes().into(),
                Cow::Owned(text) => text.into_bytes().into(),
            },
            Charset::Latin1 => narrow('\u{ff}'),
            Charset::Ascii => narrow('\x7f'),
            Charset::Utf16 if !text.is_empty() => {
                *self = Charset::Utf16Big;
                [&[0xfe, 0xff], &*self.encode(text)].concat().into()
            }
            Charset::Utf16 | Charset::Utf16Big => utf16::units(text).flat_map(u16::to_be_bytes).collect(),
            Charset::Utf16Little => utf16::units(text).flat_map(u16::to_le_bytes).collect(),
        }
    }

    /// The text of the next piece of some bytes, with U+FFFD for what is malformed.
    pub fn decode<'a>(&mut self, bytes: &'a [u8]) -> Cow<'a, str> {
        let wide = |unit: fn([u8; 2]) -> u16| {
            let units = bytes.chunks(2).map(|pair| pair.try_into().map_or(0xfffd, unit));
            char::decode_utf16(units).map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
        };
        match self {
            Charset::Utf8 => String::from_utf8_lossy(bytes),
            Charset::Latin1 => bytes.iter().map(|&byte| char::from(byte)).collect(),
            Charset::Ascii => {
                bytes.iter().map(|&byte| if byte.is_ascii() { byte.into() } else { '\u{fffd}' }).collect()
            }
            Charset::Utf16 => {
                *self =
                    if bytes.starts_with(&[0xff, 0xfe]) { Charset::Utf16Little } else { Charset::Utf16Big };
                let text = self.decode(bytes);
                text.strip_prefix('\u{feff}').unwrap_or(&text).to_owned().into()
            }
            Charset::Utf16Big => wide(u16::from_be_bytes),
            Charset::Utf16Little => wide(u16::from_le_bytes),
        }
    }

    /// Whether `bytes` end in the middle of a character.
    pub(super) fn is_cut_short(self, bytes: &[u8]) -> bool {
        let is_high_surrogate = |byte: &u8| (0xd8..0xdc).contains(byte);
        match (self, bytes) {
            (Charset::Utf8, _) => {
                let last = bytes[bytes.len().saturating_sub(3)..].utf8_chunks().last();
                last.is_some_and(|last| {
                    str::from_utf8(last.invalid()).is_err_and(|error| error.error_len().is_none())
                })
            }
            (Charset::Latin1 | Charset::Ascii, _) => false,
            _ if bytes.len() % 2 == 1 => true,
            (Charset::Utf16Little, [.., high])
            | (Charset::Utf16, [0xff, 0xfe, .., high])
            | (_, [.., high, _]) => is_high_surrogate(high),
            _ => false,
        }
    }
}
