//! The six encodings that every Java has, and the older ones that files still come in.

use std::borrow::Cow;

use encoding_rs::{DecoderResult, EncoderResult, Encoding};

use super::departures::Departures;
use crate::string::utf16;
use crate::{Result, throw};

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
    /// One of a language or region.
    Regional(Regional),
}

/// The place of a charset in `REGIONAL`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Regional(u8);

/// Each with its name and then its aliases, apart by spaces.
const STANDARD: [(Charset, &str); 6] = [
    (Charset::Utf8, "UTF-8 UTF8 unicode-1-1-utf-8"),
    (Charset::Latin1, "ISO-8859-1 ISO8859-1 ISO8859_1 ISO_8859_1 ISO_8859-1 8859_1 latin1 l1 cp819"),
    (Charset::Ascii, "US-ASCII ASCII ISO646-US ANSI_X3.4-1968 us"),
    (Charset::Utf16, "UTF-16 UTF16 UTF_16 unicode UnicodeBig"),
    (Charset::Utf16Big, "UTF-16BE UTF_16BE UnicodeBigUnmarked"),
    (Charset::Utf16Little, "UTF-16LE UTF_16LE UnicodeLittleUnmarked"),
];

/// The same for the rest. Each has ASCII's bytes for ASCII, and no state between characters.
static REGIONAL: [(&Encoding, &str); 30] = [
    (&encoding_rs::WINDOWS_1250_INIT, "windows-1250 cp1250"),
    (&encoding_rs::WINDOWS_1251_INIT, "windows-1251 cp1251"),
    (&encoding_rs::WINDOWS_1252_INIT, "windows-1252 cp1252"),
    (&encoding_rs::WINDOWS_1253_INIT, "windows-1253 cp1253"),
    (&encoding_rs::WINDOWS_1254_INIT, "windows-1254 cp1254"),
    (&encoding_rs::WINDOWS_1255_INIT, "windows-1255 cp1255"),
    (&encoding_rs::WINDOWS_1256_INIT, "windows-1256 cp1256"),
    (&encoding_rs::WINDOWS_1257_INIT, "windows-1257 cp1257"),
    (&encoding_rs::WINDOWS_1258_INIT, "windows-1258 cp1258"),
    (&encoding_rs::ISO_8859_2_INIT, "ISO-8859-2 ISO8859-2 ISO8859_2 latin2"),
    (&encoding_rs::ISO_8859_3_INIT, "ISO-8859-3 ISO8859-3 ISO8859_3 latin3"),
    (&encoding_rs::ISO_8859_4_INIT, "ISO-8859-4 ISO8859-4 ISO8859_4 latin4"),
    (&encoding_rs::ISO_8859_5_INIT, "ISO-8859-5 ISO8859-5 ISO8859_5 cyrillic"),
    (&encoding_rs::ISO_8859_6_INIT, "ISO-8859-6 ISO8859-6 ISO8859_6 arabic"),
    (&encoding_rs::ISO_8859_7_INIT, "ISO-8859-7 ISO8859-7 ISO8859_7 greek"),
    (&encoding_rs::ISO_8859_8_INIT, "ISO-8859-8 ISO8859-8 ISO8859_8 hebrew"),
    (&encoding_rs::ISO_8859_13_INIT, "ISO-8859-13 ISO8859-13 ISO8859_13"),
    (&encoding_rs::ISO_8859_15_INIT, "ISO-8859-15 ISO8859-15 ISO8859_15 latin9"),
    (&encoding_rs::ISO_8859_16_INIT, "ISO-8859-16 ISO8859-16 ISO8859_16 latin10"),
    (&encoding_rs::WINDOWS_874_INIT, "x-windows-874 windows-874 ms874"),
    (&encoding_rs::IBM866_INIT, "IBM866 cp866"),
    (&encoding_rs::KOI8_R_INIT, "KOI8-R KOI8_R koi8"),
    (&encoding_rs::KOI8_U_INIT, "KOI8-U KOI8_U"),
    (&encoding_rs::SHIFT_JIS_INIT, "Shift_JIS Shift-JIS sjis"),
    (&encoding_rs::SHIFT_JIS_INIT, "windows-31j windows-932 ms932"),
    (&encoding_rs::EUC_JP_INIT, "EUC-JP EUC_JP eucjp"),
    (&encoding_rs::EUC_KR_INIT, "EUC-KR EUC_KR euckr"),
    (&encoding_rs::GBK_INIT, "GBK windows-936 cp936"),
    (&encoding_rs::GB18030_INIT, "GB18030"),
    (&encoding_rs::BIG5_INIT, "Big5"),
];

impl Regional {
    fn encoding(self) -> &'static Encoding {
        REGIONAL[usize::from(self.0)].0
    }

    fn departures(self) -> &'static Departures {
        Departures::of(REGIONAL[usize::from(self.0)].1.split(' ').next().unwrap_or_default())
    }

    /// Whether `c` only fills a gap in a Windows code page, which Java leaves undefined.
    fn is_filler(self, c: char) -> bool {
        ('\u{80}'..='\u{9f}').contains(&c) && self.encoding().name().starts_with("windows")
    }

    /// The bytes that the web's table has for `c`.
    fn web_bytes(self, c: char) -> Option<Vec<u8>> {
        let mut bytes = [0; 16];
        let mut encoder = self.encoding().new_encoder();
        let (result, _, length) =
            encoder.encode_from_utf8_without_replacement(c.encode_utf8(&mut [0; 4]), &mut bytes, true);
        (result == EncoderResult::InputEmpty).then(|| bytes[..length].into())
    }

    /// Appends the bytes of `c`, if it has any.
    fn push(self, c: char, out: &mut Vec<u8>) -> bool {
        if c.is_ascii() {
            out.push(c as u8);
            return true;
        }
        let is_character = !self.is_filler(c) && utf16::lone_surrogate(c).is_none();
        let bytes = is_character.then(|| self.departures().encode(c, |c| self.web_bytes(c))).flatten();
        bytes.map(|bytes| out.extend(bytes)).is_some()
    }

    fn encode(self, text: &str) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(text.len());
        for c in text.chars() {
            if !self.push(c, &mut bytes) {
                bytes.push(b'?');
            }
        }
        bytes
    }

    fn decode(self, bytes: &[u8]) -> String {
        let (text, _) = self.encoding().decode_without_bom_handling(bytes);
        let departures = self.departures();
        let as_java = |c: char| match c {
            _ if c.is_ascii() => Some(c),
            _ if self.is_filler(c) => None,
            _ => departures.decode(c, |c| self.web_bytes(c)),
        };
        text.chars().map(|c| as_java(c).unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
    }

    fn is_cut_short(self, bytes: &[u8]) -> bool {
        let mut decoder = self.encoding().new_decoder_without_bom_handling();
        let mut text = String::with_capacity(4 * bytes.len() + 16);
        _ = decoder.decode_to_string(bytes, &mut text, false);
        decoder.decode_to_string_without_replacement(&[], &mut text, true).0 != DecoderResult::InputEmpty
    }
}

impl Charset {
    fn with_names() -> impl Iterator<Item = (Charset, &'static str)> {
        let regional =
            (0..).zip(&REGIONAL).map(|(place, entry)| (Charset::Regional(Regional(place)), entry.1));
        STANDARD.into_iter().chain(regional)
    }

    /// Every charset.
    pub fn all() -> impl Iterator<Item = Charset> {
        Charset::with_names().map(|(charset, _)| charset)
    }

    /// The charset with this name or alias, in any case.
    pub fn named(name: &str) -> Option<Charset> {
        let is_among = |names: &str| names.split(' ').any(|known| known.eq_ignore_ascii_case(name));
        Charset::with_names().find(|(_, names)| is_among(names)).map(|(charset, _)| charset)
    }

    /// Its own name.
    pub fn name(self) -> &'static str {
        let names = Charset::with_names().find(|(charset, _)| *charset == self);
        names.and_then(|(_, names)| names.split(' ').next()).unwrap_or_default()
    }

    /// Whether it has bytes for `c`.
    pub fn can_encode(self, c: char) -> bool {
        match self {
            Charset::Latin1 => c <= '\u{ff}',
            Charset::Ascii => c.is_ascii(),
            Charset::Regional(regional) => regional.push(c, &mut Vec::new()),
            _ => utf16::lone_surrogate(c).is_none(),
        }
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
            Charset::Regional(regional) => regional.encode(text).into(),
        }
    }

    /// Throws if [`Charset::encode`] would lose some of `text`.
    pub fn check_encodable(self, text: &str) -> Result<()> {
        let is_lone = |c| utf16::lone_surrogate(c).is_some();
        match text.chars().find(|&c| !self.can_encode(c)) {
            Some(c) if is_lone(c) => Err(throw!(MALFORMED_INPUT_EXCEPTION, "Input length = 1")),
            Some(c) => Err(throw!(UNMAPPABLE_CHARACTER_EXCEPTION, "Input length = {}", c.len_utf16())),
            None => Ok(()),
        }
    }

    /// The length of the first run of `bytes` that [`Charset::decode`] has just replaced, if any.
    pub fn malformed_length(self, bytes: &[u8]) -> Option<usize> {
        let wide = |unit: fn([u8; 2]) -> u16| {
            let (pairs, odd) = bytes.as_chunks();
            let is_paired = char::decode_utf16(pairs.iter().copied().map(unit)).all(|c| c.is_ok());
            if is_paired { odd.first().map(|_| 1) } else { Some(2) }
        };
        match self {
            Charset::Utf8 => {
                let error = str::from_utf8(bytes).err()?;
                Some(error.error_len().unwrap_or(bytes.len() - error.valid_up_to()))
            }
            Charset::Latin1 => None,
            Charset::Ascii => (!bytes.is_ascii()).then_some(1),
            Charset::Utf16 | Charset::Utf16Big => wide(u16::from_be_bytes),
            Charset::Utf16Little => wide(u16::from_le_bytes),
            Charset::Regional(regional) => {
                regional.decode(bytes).contains(char::REPLACEMENT_CHARACTER).then_some(1)
            }
        }
    }

    /// The text of the next piece of some bytes, with U+FFFD for what is malformed.
    pub fn decode<'a>(&mut self, bytes: &'a [u8]) -> Cow<'a, str> {
        utf16::adopted(self.decode_to_unicode(bytes))
    }

    fn decode_to_unicode<'a>(&mut self, bytes: &'a [u8]) -> Cow<'a, str> {
        let wide = |unit: fn([u8; 2]) -> u16| {
            let units = bytes.chunks(2).map(|pair| pair.try_into().map_or(0xfffd, unit));
            char::decode_utf16(units).map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
        };
        match self {
            Charset::Utf8 => encoding_rs::UTF_8.decode_without_bom_handling(bytes).0,
            Charset::Latin1 => bytes.iter().map(|&byte| char::from(byte)).collect(),
            Charset::Ascii => {
                bytes.iter().map(|&byte| if byte.is_ascii() { byte.into() } else { '\u{fffd}' }).collect()
            }
            Charset::Utf16 => {
                *self =
                    if bytes.starts_with(&[0xff, 0xfe]) { Charset::Utf16Little } else { Charset::Utf16Big };
                let text = self.decode_to_unicode(bytes);
                text.strip_prefix('\u{feff}').unwrap_or(&text).to_owned().into()
            }
            Charset::Utf16Big => wide(u16::from_be_bytes),
            Charset::Utf16Little => wide(u16::from_le_bytes),
            Charset::Regional(regional) => regional.decode(bytes).into(),
        }
    }

    /// Whether `bytes` end in the middle of a character.
    pub fn is_cut_short(self, bytes: &[u8]) -> bool {
        let is_high_surrogate = |byte: &u8| (0xd8..0xdc).contains(byte);
        match (self, bytes) {
            (Charset::Utf8, _) => {
                let last = bytes[bytes.len().saturating_sub(3)..].utf8_chunks().last();
                last.is_some_and(|last| {
                    str::from_utf8(last.invalid()).is_err_and(|error| error.error_len().is_none())
                })
            }
            (Charset::Latin1 | Charset::Ascii, _) => false,
            (Charset::Regional(regional), _) => regional.is_cut_short(bytes),
            _ if bytes.len() % 2 == 1 => true,
            (Charset::Utf16Little, [.., high])
            | (Charset::Utf16, [0xff, 0xfe, .., high])
            | (_, [.., high, _]) => is_high_surrogate(high),
            _ => false,
        }
    }
}
