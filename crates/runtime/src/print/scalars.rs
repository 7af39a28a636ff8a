//! The literal forms of strings, characters and the other immediates.

use super::Printer;
use crate::value::View;
use crate::{Value, number};

/// The characters that are written by name.
pub const CHARACTER_NAMES: [(u8, &str); 6] = [
    (b'\n', "newline"),
    (b' ', "space"),
    (b'\t', "tab"),
    (0x08, "backspace"),
    (0x0c, "formfeed"),
    (b'\r', "return"),
];

fn escape(byte: u8) -> Option<&'static str> {
    Some(match byte {
        b'"' => "\\\"",
        b'\\' => "\\\\",
        b'\n' => "\\n",
        b'\t' => "\\t",
        b'\r' => "\\r",
        0x08 => "\\b",
        0x0c => "\\f",
        _ => return None,
    })
}

impl Printer<'_> {
    /// Prints text as a string.
    pub fn string(&mut self, text: &str) {
        if !self.readably {
            return self.out.push_str(text);
        }
        self.out.push('"');
        let mut written = 0;
        for (offset, escape) in text.bytes().enumerate().filter_map(|(at, byte)| Some((at, escape(byte)?))) {
            self.out.extend([&text[written..offset], escape]);
            written = offset + 1;
        }
        self.out.extend([&text[written..], "\""]);
    }

    fn character(&mut self, unit: u16) {
        self.out.push('\\');
        match CHARACTER_NAMES.iter().find(|(code, _)| u16::from(*code) == unit) {
            Some((_, name)) => self.out.push_str(name),
            None => self.out.push_unit(unit),
        }
    }

    fn floating(&mut self, value: &Value, x: f64) {
        match x {
            f64::INFINITY => self.out.push_str("##Inf"),
            f64::NEG_INFINITY => self.out.push_str("##-Inf"),
            _ if x.is_nan() => self.out.push_str("##NaN"),
            _ => number::write_scalar(value, self.out),
        }
    }

    /// Prints anything but a [`View::Object`].
    pub(super) fn scalar(&mut self, value: &Value) {
        match value.view() {
            View::Nil => self.out.push_str("nil"),
            View::Char(unit) if self.readably => self.character(unit),
            View::Double(x) => self.floating(value, x),
            View::Float(x) => self.floating(value, x.into()),
            _ => number::write_scalar(value, self.out),
        }
    }
}
