//! Text on its way into a stream of bytes, a piece at a time.

use super::Charset;
use crate::string::utf16;
use crate::{Result, Text};

/// A charset, and what it must remember between pieces.
pub struct Encoder {
    /// The charset that was asked for.
    pub(super) charset: Charset,
    /// That of the next piece, which has no byte order mark unless it is the first.
    continuing: Charset,
    is_strict: bool,
    /// The first half of a surrogate pair, until the second is written.
    held: Option<char>,
}

impl Encoder {
    /// One that writes `?` for what `charset` cannot encode, as `java.io` does.
    pub fn lenient(charset: Charset) -> Encoder {
        Encoder { charset, continuing: charset, is_strict: false, held: None }
    }

    /// One that throws instead, as `java.nio.file` does.
    pub fn strict(charset: Charset) -> Encoder {
        Encoder { is_strict: true, ..Encoder::lenient(charset) }
    }

    /// Hands `send` the bytes of `text`.
    pub(super) fn write(&mut self, text: &str, send: impl FnOnce(&[u8]) -> Result<()>) -> Result<()> {
        if let Some(high) = self.held.take() {
            let joined: Text = [String::from(high).as_str(), text].into_iter().collect();
            return self.write(joined.as_str(), send);
        }
        self.held = text.chars().next_back().filter(|&c| matches!(utf16::lone_surrogate(c), Some(..0xdc00)));
        self.encode(&text[..text.len() - self.held.map_or(0, char::len_utf8)], send)
    }

    /// Ends the text, and so gives up on the other half of a pair.
    pub(super) fn finish(&mut self, send: impl FnOnce(&[u8]) -> Result<()>) -> Result<()> {
        self.held.take().map_or(Ok(()), |high| self.encode(&String::from(high), send))
    }

    fn encode(&mut self, text: &str, send: impl FnOnce(&[u8]) -> Result<()>) -> Result<()> {
        if self.is_strict {
            self.charset.check_encodable(text)?;
        }
        send(&self.continuing.encode(text))
    }
}
