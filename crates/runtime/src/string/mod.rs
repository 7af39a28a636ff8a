//! Strings: UTF-8 in one allocation.

use std::fmt;

use crate::{Class, Object, Ref, Result, Unique, Value, Visitor, classes, murmur};

/// A `java.lang.String`. Its bytes follow it, and are always valid UTF-8.
pub struct Str {
    _private: (),
}

impl Str {
    /// A string of `text`.
    pub fn new(text: &str) -> Ref<Str> {
        let mut string = Unique::new(Str { _private: () }, text.len());
        string.extend_from_slice(text.as_bytes());
        string.into_ref()
    }
}

impl Ref<Str> {
    /// The text.
    #[inline(always)]
    #[allow(unsafe_code)]
    pub fn as_str(&self) -> &str {
        // SAFETY: only this module makes a `Str`, from a `&str`.
        unsafe { std::str::from_utf8_unchecked(self.items()) }
    }
}

impl Value {
    /// The text, if this is a string.
    #[inline]
    pub fn as_str(&self) -> Option<&str> {
        self.downcast::<Str>().map(Ref::as_str)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Value {
        Str::new(text).into()
    }
}

impl From<String> for Value {
    fn from(text: String) -> Value {
        text.as_str().into()
    }
}

impl From<Text> for Value {
    fn from(text: Text) -> Value {
        text.as_str().into()
    }
}

impl Object for Str {
    fn class(_: &Ref<Self>) -> &'static Class {
        &classes::STRING
    }

    fn visit(&self, _: &mut Visitor) {}

    fn equals(this: &Ref<Self>, other: &Value) -> Result<bool> {
        Ok(other.as_str() == Some(this.as_str()))
    }

    fn hasheq(this: &Ref<Self>) -> Result<i32> {
        Self::hash_code(this).map(murmur::hash_int)
    }

    fn hash_code(this: &Ref<Self>) -> Result<i32> {
        Ok(murmur::java_string_hash(this.as_str().encode_utf16()))
    }

    fn write_string(this: &Ref<Self>, out: &mut Text) -> Result<()> {
        out.push_str(this.as_str());
        Ok(())
    }
}

/// A string being built.
#[derive(Clone, Default)]
pub struct Text(String);

impl Text {
    /// No text.
    pub fn new() -> Text {
        Text::default()
    }

    /// Appends `text`.
    pub fn push_str(&mut self, text: &str) {
        self.0.push_str(text);
    }

    /// Appends a character.
    pub fn push(&mut self, c: char) {
        self.0.push(c);
    }

    /// Appends a UTF-16 unit.
    pub fn push_unit(&mut self, unit: u16) {
        self.0.extend(char::from_u32(unit.into()));
    }

    /// The text so far.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Write for Text {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.push_str(text);
        Ok(())
    }
}
