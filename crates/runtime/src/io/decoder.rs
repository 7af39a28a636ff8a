//! Text on its way out of a stream of bytes, a piece at a time.

use std::borrow::Cow;

use super::{ByteInput, Charset};
use crate::{Result, throw};

/// The least that a reader asks of its stream at once.
pub(super) const CHUNK: usize = 64 << 10;

pub(super) struct Decoder {
    pub(super) charset: Charset,
    /// Whether malformed bytes are an error, rather than U+FFFD.
    is_strict: bool,
    /// The length of those that it refused. It does not read past them.
    refused: Option<usize>,
}

impl Decoder {
    pub(super) fn lenient(charset: Charset) -> Decoder {
        Decoder { charset, is_strict: false, refused: None }
    }

    pub(super) fn strict(charset: Charset) -> Decoder {
        Decoder { is_strict: true, ..Decoder::lenient(charset) }
    }

    fn check(&self) -> Result<()> {
        self.refused
            .map_or(Ok(()), |length| Err(throw!(MALFORMED_INPUT_EXCEPTION, "Input length = {length}")))
    }

    /// The text of the next bytes to arrive, which go in `bytes`.
    pub(super) fn read<'a>(&mut self, stream: &ByteInput, bytes: &'a mut Vec<u8>) -> Result<Cow<'a, str>> {
        self.check()?;
        stream.read(CHUNK, bytes)?;
        while self.charset.is_cut_short(bytes) && stream.read(1, bytes)? > 0 {}
        let text = self.charset.decode(bytes);
        self.refused = self.is_strict.then(|| self.charset.malformed_length(bytes)).flatten();
        self.check().map(|()| text)
    }
}
