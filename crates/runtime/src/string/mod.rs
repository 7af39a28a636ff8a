//! Strings: UTF-8 in one allocation, counted and indexed in UTF-16 units as Java's are.
//!
//! The regex engine and the streams take the bytes as they are. In an ASCII string a unit is a byte;
//! any other long string gets an index the first time a position in it is asked for.

mod changing;
pub mod character;
mod index;
mod interned;
mod search;
mod text;
pub mod utf16;

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::AtomicI32;
use std::sync::atomic::Ordering::Relaxed;

pub use changing::seq_of_changing;
use index::Index;
pub use text::Text;

use crate::heap::check_capacity;
use crate::print::Printer;
use crate::{Class, Object, Ref, Result, Thrown, Trace, Unique, Value, classes, murmur, throw};

/// A `java.lang.String`. Its bytes follow it, and are always valid UTF-8.
#[derive(Trace)]
#[trace(plain)]
pub struct Str {
    /// It equals the number of bytes exactly when the string is ASCII.
    pub(crate) units: u32,
    /// Clojure's `hash`, or zero until it is asked for.
    hash: AtomicI32,
    index: OnceLock<Box<Index>>,
}

impl Str {
    #[inline]
    fn of_length(units: usize) -> Str {
        Str { units: units as u32, hash: AtomicI32::new(0), index: OnceLock::new() }
    }

    /// A string of `text`.
    #[inline]
    pub fn new(text: &str) -> Ref<Str> {
        Str::with_room(text, utf16::len(text), 0).into_ref()
    }

    /// A string of UTF-16 `units`.
    #[inline]
    pub fn of_units(units: impl ExactSizeIterator<Item = u16> + Clone) -> Ref<Str> {
        if units.clone().fold(0, |all, unit| all | unit) >= 0x80 {
            return Str::new(units.collect::<Text>().as_str());
        }
        // The mask keeps the bytes valid even if the units change meanwhile, as an array's may.
        Unique::with_items(Str::of_length(units.len()), units.map(|unit| unit as u8 & 0x7f)).into_ref()
    }

    #[inline]
    fn with_room(text: &str, units: usize, spare: usize) -> Unique<Str> {
        let mut string = Unique::new(Str::of_length(units), text.len() + spare);
        string.copy_from_slice(text.as_bytes());
        string
    }
}

/// Throws what Java does for a range that is not within a text of `length` units.
#[cold]
fn range_error(start: i64, end: i64, length: usize) -> Thrown {
    throw!(STRING_INDEX_OUT_OF_BOUNDS_EXCEPTION, "Range [{start}, {end}) out of bounds for length {length}")
}

/// Throws what Java does for an index that is not within a text of `length` units.
#[cold]
pub fn index_error(index: i64, length: usize) -> Thrown {
    throw!(STRING_INDEX_OUT_OF_BOUNDS_EXCEPTION, "Index {index} out of bounds for length {length}")
}

/// `start..end`, if that is within a text of `length` units.
#[inline]
pub fn check_range(start: i64, end: i64, length: usize) -> Result<Range<usize>> {
    if 0 <= start && start <= end && end <= length as i64 {
        Ok(start as usize..end as usize)
    } else {
        Err(range_error(start, end, length))
    }
}

impl Ref<Str> {
    /// The text.
    #[inline(always)]
    #[allow(unsafe_code)]
    pub fn as_str(&self) -> &str {
        // SAFETY: only this module fills a `Str`, and only from a `&str` or from ASCII.
        unsafe { std::str::from_utf8_unchecked(self.items()) }
    }

    /// Java's `length`.
    #[inline(always)]
    pub fn len_utf16(&self) -> usize {
        self.units as usize
    }

    /// Whether every unit is one byte.
    #[inline(always)]
    pub fn is_ascii(&self) -> bool {
        self.len_utf16() == self.items().len()
    }

    /// The UTF-16 units.
    pub fn units(&self) -> utf16::Units<'_> {
        utf16::units(self.as_str())
    }

    /// The unit at `index`, if there is one.
    #[inline]
    pub fn unit_at(&self, index: usize) -> Option<u16> {
        if self.is_ascii() {
            self.items().get(index).map(|&byte| byte.into())
        } else {
            self.wide_unit_at(index)
        }
    }

    fn wide_unit_at(&self, index: usize) -> Option<u16> {
        let place = (index < self.len_utf16()).then(|| self.place_of(index))?;
        utf16::units(&self.as_str()[place.byte..]).nth(index - place.unit)
    }

    /// Java's `substring`.
    #[inline]
    pub fn substring(&self, start: i64, end: i64) -> Result<Ref<Str>> {
        let range = check_range(start, end, self.len_utf16())?;
        Ok(if range.len() == self.len_utf16() {
            self.clone()
        } else if self.is_ascii() {
            Str::with_room(&self.as_str()[range.clone()], range.len(), 0).into_ref()
        } else {
            self.wide_substring(range)
        })
    }

    fn wide_substring(&self, range: Range<usize>) -> Ref<Str> {
        let (start, end) = (self.place_of(range.start), self.place_of(range.end));
        if (start.unit..end.unit) == range {
            return Str::with_room(&self.as_str()[start.byte..end.byte], range.len(), 0).into_ref();
        }
        let units = utf16::units(&self.as_str()[start.byte..]).skip(range.start - start.unit);
        Str::new(units.take(range.len()).collect::<Text>().as_str())
    }

    /// This string followed by `more`. The only reference grows in place, so a run of appends is linear.
    #[inline]
    pub fn append(mut self, more: &str) -> Result<Ref<Str>> {
        check_capacity(self.items().len() + more.len())?;
        if utf16::may_complete_pair(more) {
            return Ok(Str::new([self.as_str(), more].into_iter().collect::<Text>().as_str()));
        }
        let units = self.len_utf16() + utf16::len(more);
        if let Some(string) = self.unique() {
            **string = Str::of_length(units);
            string.copy_from_slice(more.as_bytes());
            return Ok(self);
        }
        let mut string = Str::with_room(self.as_str(), units, more.len());
        string.copy_from_slice(more.as_bytes());
        Ok(string.into_ref())
    }

    /// Java's `compareTo`: the difference of the first units that differ, or else of the lengths.
    pub fn compare(&self, other: &Ref<Str>) -> i32 {
        let difference = if self.is_ascii() && other.is_ascii() {
            first_difference(self.items().iter().copied(), other.items().iter().copied())
        } else {
            first_difference(self.units(), other.units())
        };
        difference.unwrap_or(self.units.wrapping_sub(other.units) as i32)
    }

    fn java_hash(&self) -> i32 {
        if self.is_ascii() {
            murmur::java_string_hash(self.items().iter().map(|&byte| byte.into()))
        } else {
            murmur::java_string_hash(self.units())
        }
    }
}

#[inline]
fn first_difference<T: Into<i32>>(
    ours: impl Iterator<Item = T>,
    theirs: impl Iterator<Item = T>,
) -> Option<i32> {
    ours.zip(theirs).map(|(ours, theirs)| ours.into() - theirs.into()).find(|&difference| difference != 0)
}

impl Value {
    /// The text, if this is a string.
    #[inline]
    pub fn as_str(&self) -> Option<&str> {
        self.downcast::<Str>().map(Ref::as_str)
    }

    /// Java's `toString`, which throws for `nil`.
    #[inline]
    pub fn to_str(&self) -> Result<Ref<Str>> {
        self.downcast::<Str>().map_or_else(|| self.render(), |string| Ok(string.clone()))
    }

    /// The text of a `CharSequence`.
    #[inline]
    pub fn char_sequence(&self) -> Result<Ref<Str>> {
        if self.is_a::<Str>() || self.is_instance(&classes::CHAR_SEQUENCE) {
            self.to_str()
        } else {
            Err(self.cast_error(&classes::CHAR_SEQUENCE))
        }
    }

    /// Appends `Object.toString`, for a type that has a text of its own only in some of its classes.
    pub fn write_identity(&self, out: &mut Text) {
        out.push_str(&format!("{}@{:x}", self.class_name(), self.identity_hash()));
    }

    fn render(&self) -> Result<Ref<Str>> {
        if self.is_nil() {
            return Err(self.cast_error(&classes::OBJECT));
        }
        if let Some(keyword) = self.downcast() {
            return Ok(crate::Keyword::text(keyword));
        }
        if let Some(symbol) = self.downcast::<crate::Symbol>() {
            return Ok(symbol.text());
        }
        if let Some(n) = self.as_small_integer() {
            return Ok(Str::new(itoa::Buffer::new().format(n)));
        }
        if let Some(unit) = self.as_char() {
            return Ok(Str::of_units([unit].into_iter()));
        }
        self.to_text()
    }
}

impl From<&str> for Value {
    #[inline]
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
    const CLASS: Option<&'static Class> = Some(&classes::STRING);

    fn equiv(this: &Ref<Self>, other: &Value) -> Result<bool> {
        Self::equals(this, other)
    }

    fn equals(this: &Ref<Self>, other: &Value) -> Result<bool> {
        Ok(other.as_str() == Some(this.as_str()))
    }

    fn hasheq(this: &Ref<Self>) -> Result<i32> {
        let mut hash = this.hash.load(Relaxed);
        if hash == 0 {
            hash = murmur::hash_int(this.java_hash());
            this.hash.store(hash, Relaxed);
        }
        Ok(hash)
    }

    fn hash_code(this: &Ref<Self>) -> Result<i32> {
        Ok(this.java_hash())
    }

    fn compare_to(this: &Ref<Self>, other: &Value) -> Result<i32> {
        Ok(this.compare(other.expect(&classes::STRING)?))
    }

    fn write_string(this: &Ref<Self>, out: &mut Text) -> Result<()> {
        out.push_str(this.as_str());
        Ok(())
    }

    fn print(this: &Ref<Self>, printer: &mut Printer) -> Result<()> {
        printer.string(this.as_str());
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Seeded runs of ASCII, wider characters and surrogates, paired or not.
    fn samples() -> impl Iterator<Item = Vec<u16>> {
        const UNITS: [u16; 8] = [0x61, 0xe9, 0x65e5, 0xd83d, 0xde00, 0xdbff, 0xdfff, 0xfffd];
        (1..60)
            .map(|seed| (0..seed * 2).map(|n| UNITS[murmur::hash_long(seed << 8 | n) as usize % 8]).collect())
    }

    fn string_of(units: &[u16]) -> Ref<Str> {
        Str::new(units.iter().copied().collect::<Text>().as_str())
    }

    #[test]
    fn any_units_survive_and_index_as_in_an_array() {
        for units in samples() {
            let string = string_of(&units);
            assert_eq!(string.units().collect::<Vec<_>>(), units);
            assert_eq!(string.len_utf16(), units.len());
            for index in 0..=units.len() {
                assert_eq!(string.unit_at(index), units.get(index).copied());
            }
        }
    }

    #[test]
    fn cutting_anywhere_and_joining_gives_the_same_bytes() {
        for units in samples() {
            let (string, length) = (string_of(&units), units.len() as i64);
            for cut in 0..=length {
                let (front, back) =
                    (string.substring(0, cut).unwrap(), string.substring(cut, length).unwrap());
                assert_eq!(front.as_str(), string_of(&units[..cut as usize]).as_str());
                assert_eq!(front.append(back.as_str()).unwrap().as_str(), string.as_str());
            }
        }
    }

    #[test]
    fn byte_offsets_and_unit_indices_correspond() {
        for string in samples().map(|units| string_of(&units)) {
            for (byte, _) in string.as_str().char_indices() {
                let unit = utf16::len(&string.as_str()[..byte]);
                assert_eq!((string.unit_index(byte), string.byte_offset(unit)), (unit, byte));
            }
        }
    }
}
