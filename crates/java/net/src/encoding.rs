//! Percent-encoding, and `URLEncoder` and `URLDecoder`.

use std::fmt::Write;

use clj_java_lang::charset::charset;
use clj_runtime::io::Charset;
use clj_runtime::{Result, Value, members, throw};

/// `text` with the bytes of each character that is not `allowed` written as `%XX`.
pub(super) fn escape(text: &str, mut charset: Charset, allowed: impl Fn(char) -> bool) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if allowed(c) {
            escaped.push(c);
        } else {
            charset
                .encode(c.encode_utf8(&mut [0; 4]))
                .iter()
                .for_each(|byte| _ = write!(escaped, "%{byte:02X}"));
        }
    }
    escaped
}

/// The byte that the `%XX` at the start of `text` stands for.
pub(super) fn escaped_byte(text: &str) -> Option<u8> {
    let digits = text.strip_prefix('%')?.get(..2).filter(|digits| !digits.starts_with('+'))?;
    u8::from_str_radix(digits, 16).ok()
}

/// Undoes [`escape`], leaving a malformed escape as it is.
pub fn unescape(mut text: &str, charset: Charset) -> String {
    let mut plain = String::with_capacity(text.len());
    while let Some(c) = text.chars().next() {
        let bytes: Vec<u8> =
            std::iter::from_fn(|| escaped_byte(text).inspect(|_| text = &text[3..])).collect();
        plain.push_str(&{ charset }.decode(&bytes));
        if bytes.is_empty() {
            plain.push(c);
            text = &text[c.len_utf8()..];
        }
    }
    plain
}

fn encode_form(text: &str, charset: Charset) -> String {
    escape(text, charset, |c| c.is_ascii_alphanumeric() || " *-._".contains(c)).replace(' ', "+")
}

fn decode_form(text: &str, charset: Charset) -> Result<String> {
    match text.match_indices('%').map(|(at, _)| &text[at..]).find(|rest| escaped_byte(rest).is_none()) {
        Some(rest) if rest.len() < 3 => {
            Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "URLDecoder: Incomplete trailing escape (%) pattern"))
        }
        Some(_) => Err(throw!(
            ILLEGAL_ARGUMENT_EXCEPTION,
            "URLDecoder: Illegal hex characters in escape (%) pattern"
        )),
        None => Ok(unescape(&text.replace('+', " "), charset)),
    }
}

#[members]
impl java::net::URLEncoder {
    fn encode(text: &str) -> String {
        encode_form(text, Charset::Utf8)
    }

    #[overload]
    fn encode_encoding(text: &str, encoding: &Value) -> Result<String> {
        Ok(encode_form(text, charset(encoding)?))
    }
}

#[members]
impl java::net::URLDecoder {
    fn decode(text: &str) -> Result<String> {
        decode_form(text, Charset::Utf8)
    }

    #[overload]
    fn decode_encoding(text: &str, encoding: &Value) -> Result<String> {
        decode_form(text, charset(encoding)?)
    }
}
