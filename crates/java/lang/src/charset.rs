//! `Charset` and `StandardCharsets`.

use clj_runtime::error::throw_new;
use clj_runtime::io::Charset;
use clj_runtime::{
    Class, Object, Ref, Result, Text, Trace, Value, array, builtins, heap_type, map, members, prelude,
};

use super::{
    CHARSET, ILLEGAL_CHARSET_NAME_EXCEPTION, UNSUPPORTED_CHARSET_EXCEPTION, UNSUPPORTED_ENCODING_EXCEPTION,
};

#[derive(Trace)]
#[trace(plain)]
struct Encoding(Charset);

heap_type!(Encoding);

/// The charset that an argument is or names.
pub fn charset(value: &Value) -> Result<Charset> {
    match value.as_str() {
        Some(name) => {
            Charset::named(name).ok_or_else(|| throw_new(&UNSUPPORTED_ENCODING_EXCEPTION, value.clone()))
        }
        None => Ok(value.expect::<Encoding>(&CHARSET)?.0),
    }
}

/// The same for an argument that may also be a decoder or an encoder, and whether that reports what it cannot code.
pub fn coding(value: &Value) -> Result<(Charset, bool)> {
    if value.as_str().is_some() || value.is_a::<Encoding>() {
        return Ok((charset(value)?, false));
    }
    let (own, is_strict) = map::split_entry(&prelude::call_member(&CHARSET, "%coding", [value.clone()])?)?;
    Ok((charset(&own)?, is_strict.is_truthy()))
}

/// The `Charset` object for `charset`.
pub fn object(charset: Charset) -> Value {
    Ref::new(Encoding(charset)).into()
}

/// The name that `java.io` had for `charset` before there was a `java.nio`.
pub fn historical_name(charset: Charset) -> String {
    match charset.name() {
        "UTF-8" => "UTF8".into(),
        "US-ASCII" => "ASCII".into(),
        "UTF-16BE" => "UnicodeBigUnmarked".into(),
        "UTF-16LE" => "UnicodeLittleUnmarked".into(),
        "Shift_JIS" => "SJIS".into(),
        "windows-31j" => "MS932".into(),
        "x-windows-874" => "MS874".into(),
        "IBM866" => "Cp866".into(),
        name @ "UTF-16" => name.into(),
        name => name.replace("windows-", "Cp").replace("ISO-", "ISO").replace('-', "_"),
    }
}

/// The charset with this name, which must be one that a charset could have.
fn named(name: &str) -> Result<Option<Charset>> {
    let is_legal = name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "-+:_.".contains(c));
    if is_legal {
        Ok(Charset::named(name))
    } else {
        Err(throw_new(&ILLEGAL_CHARSET_NAME_EXCEPTION, name.into()))
    }
}

impl Object for Encoding {
    const CLASS: Option<&'static Class> = Some(&CHARSET);

    fn equals(this: &Ref<Self>, other: &Value) -> Result<bool> {
        Ok(other.downcast::<Encoding>().is_some_and(|other| this.0 == other.0))
    }

    fn hash_code(this: &Ref<Self>) -> Result<i32> {
        Value::from(this.0.name()).hash_code()
    }

    fn compare_to(this: &Ref<Self>, other: &Value) -> Result<i32> {
        let key = |charset: Charset| Value::from(charset.name().to_lowercase());
        key(this.0).compare_to(&key(other.expect::<Encoding>(&CHARSET)?.0))
    }

    fn write_string(this: &Ref<Self>, out: &mut Text) -> Result<()> {
        out.push_str(this.0.name());
        Ok(())
    }
}

#[members]
impl java::nio::charset::Charset {
    fn default_charset() -> Value {
        object(Charset::Utf8)
    }

    fn is_supported(name: &str) -> Result<bool> {
        Ok(named(name)?.is_some())
    }

    fn for_name(name: &str) -> Result<Value> {
        named(name)?.map(object).ok_or_else(|| throw_new(&UNSUPPORTED_CHARSET_EXCEPTION, name.into()))
    }

    #[overload]
    fn for_name_or(name: &str, fallback: Value) -> Value {
        Charset::named(name).map_or(fallback, object)
    }

    fn name(this: &Value) -> Result<Value> {
        Ok(charset(this)?.name().into())
    }
}

#[members]
impl java::nio::charset::StandardCharsets {
    #[field]
    fn utf_8() -> Value {
        object(Charset::Utf8)
    }

    #[field]
    fn iso_8859_1() -> Value {
        object(Charset::Latin1)
    }

    #[field]
    fn us_ascii() -> Value {
        object(Charset::Ascii)
    }

    #[field]
    fn utf_16() -> Value {
        object(Charset::Utf16)
    }

    #[field]
    #[name("UTF_16BE")]
    fn utf_16_be() -> Value {
        object(Charset::Utf16Big)
    }

    #[field]
    #[name("UTF_16LE")]
    fn utf_16_le() -> Value {
        object(Charset::Utf16Little)
    }
}

#[builtins]
impl clj_jit::rt {
    /// Returns a vector of every charset.
    fn charsets() -> Value {
        clj_runtime::vector::from_iter(Charset::all().map(object))
    }

    /// Returns true if the charset has bytes for all of text.
    fn is_encodable(encoding: &Value, text: &str) -> Result<bool> {
        charset(encoding).map(|charset| text.chars().all(|c| charset.can_encode(c)))
    }

    /// Returns the length of the first run of bytes that is malformed in the charset, or nil.
    fn malformed_length(encoding: &Value, bytes: &Value) -> Result<Option<Value>> {
        Ok(charset(encoding)?.malformed_length(&array::to_bytes(bytes)?).map(Value::from))
    }

    /// Returns true if bytes end in the middle of a character of the charset.
    fn is_cut_short(encoding: &Value, bytes: &Value) -> Result<bool> {
        Ok(charset(encoding)?.is_cut_short(&array::to_bytes(bytes)?))
    }
}
