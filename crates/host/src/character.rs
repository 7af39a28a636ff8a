//! `Character` and `Boolean`. Where Java takes a character or a code point, so do these.

use clj_runtime::string::character::is_whitespace;
use clj_runtime::{Ref, Result, Str, Text, Value, array, builtins, classes, number, throw};
use unicode_properties::{GeneralCategory, GeneralCategoryGroup, UnicodeGeneralCategory};

/// The string of one code point.
pub(crate) fn string_of(code: i64) -> Result<Ref<Str>> {
    let mut text = Text::new();
    if !text.push_code_point(code) {
        return Err(throw!(
            ILLEGAL_ARGUMENT_EXCEPTION,
            "Not a valid Unicode code point: 0x{:X}",
            code as i32
        ));
    }
    Ok(Str::new(text.as_str()))
}

/// `c` in another case, if that is one character.
fn single(c: char, mut mapped: impl ExactSizeIterator<Item = char>) -> char {
    if mapped.len() == 1 { mapped.next().unwrap_or(c) } else { c }
}

fn upper(c: char) -> char {
    single(c, c.to_uppercase())
}

fn lower(c: char) -> char {
    c.to_lowercase().next().unwrap_or(c)
}

/// The one character that stands for every case of `c`.
pub(crate) fn fold_case(c: char) -> char {
    lower(upper(c))
}

/// The character that a value is, unless it is a surrogate or no code point.
fn scalar(c: &Value) -> Result<Option<char>> {
    Ok(char::from_u32(number::to_int(c)? as u32))
}

fn test(c: &Value, holds: fn(char) -> bool) -> Result<bool> {
    Ok(scalar(c)?.is_some_and(holds))
}

fn convert(c: &Value, map: fn(char) -> char) -> Result<Value> {
    Ok(match scalar(c)?.map(map) {
        Some(mapped) if c.as_char().is_some() => Value::char(mapped as u16),
        Some(mapped) => Value::int(mapped as i32),
        None => c.clone(),
    })
}

fn is_digit(c: char) -> bool {
    if c.is_ascii() { c.is_ascii_digit() } else { c.general_category() == GeneralCategory::DecimalNumber }
}

fn is_letter(c: char) -> bool {
    if c.is_ascii() {
        c.is_ascii_alphabetic()
    } else {
        c.general_category_group() == GeneralCategoryGroup::Letter
    }
}

fn starts_identifier(c: char) -> bool {
    use GeneralCategory::*;
    is_letter(c) || matches!(c.general_category(), LetterNumber | CurrencySymbol | ConnectorPunctuation)
}

fn continues_identifier(c: char) -> bool {
    use GeneralCategory::*;
    let is_ignorable = c.is_control() && !is_whitespace(c);
    starts_identifier(c)
        || is_ignorable
        || matches!(c.general_category(), DecimalNumber | SpacingMark | NonspacingMark | Format)
}

fn digit(c: &Value, radix: i32) -> Result<i32> {
    // Unicode lays each script's digits out as a run of ten from zero.
    let in_run = |c: char| (('\0'..c).rev().take_while(|&before| is_digit(before)).count() % 10) as u32;
    let value = scalar(c)?.and_then(|c| c.to_digit(36).or_else(|| is_digit(c).then(|| in_run(c))));
    Ok(value
        .map(|value| value as i32)
        .filter(|&value| value < radix && (2..=36).contains(&radix))
        .unwrap_or(-1))
}

builtins! { pub static CHARACTER in "java.lang.Character";
    "-MIN_VALUE" { fn() -> u16 { u16::MIN } }
    "-MAX_VALUE" { fn() -> u16 { u16::MAX } }
    "-MIN_RADIX" { fn() -> i32 { 2 } }
    "-MAX_RADIX" { fn() -> i32 { 36 } }
    "-MAX_CODE_POINT" { fn() -> i32 { char::MAX as i32 } }
    "new" { fn(c: &Value) -> Result<u16> { number::to_char(c) } }
    "valueOf" { fn(c: &Value) -> Result<u16> { number::to_char(c) } }
    "toString" { fn(c: i64) -> Result<Ref<Str>> { string_of(c) } }
    "toChars" {
        fn(code: i64) -> Result<Value> {
            Ok(array::from_units(&string_of(code)?.units().collect::<Vec<_>>()))
        }
    }
    "isDigit" { fn(c: &Value) -> Result<bool> { test(c, is_digit) } }
    "isLetter" { fn(c: &Value) -> Result<bool> { test(c, is_letter) } }
    "isLetterOrDigit" { fn(c: &Value) -> Result<bool> { test(c, |c| is_letter(c) || is_digit(c)) } }
    "isAlphabetic" { fn(c: &Value) -> Result<bool> { test(c, char::is_alphabetic) } }
    "isUpperCase" { fn(c: &Value) -> Result<bool> { test(c, char::is_uppercase) } }
    "isLowerCase" { fn(c: &Value) -> Result<bool> { test(c, char::is_lowercase) } }
    "isWhitespace" { fn(c: &Value) -> Result<bool> { test(c, is_whitespace) } }
    "isSpace" { fn(c: &Value) -> Result<bool> { test(c, |c| c.is_ascii_whitespace()) } }
    "isSpaceChar" {
        fn(c: &Value) -> Result<bool> {
            test(c, |c| c.general_category_group() == GeneralCategoryGroup::Separator)
        }
    }
    "isISOControl" { fn(c: &Value) -> Result<bool> { test(c, char::is_control) } }
    "isSurrogate" { fn(c: i32) -> bool { (0xd800..0xe000).contains(&c) } }
    "isHighSurrogate" { fn(c: i32) -> bool { (0xd800..0xdc00).contains(&c) } }
    "isLowSurrogate" { fn(c: i32) -> bool { (0xdc00..0xe000).contains(&c) } }
    "charCount" { fn(code: i32) -> i32 { 1 + i32::from(code > u16::MAX.into()) } }
    "toUpperCase" { fn(c: &Value) -> Result<Value> { convert(c, upper) } }
    "toLowerCase" { fn(c: &Value) -> Result<Value> { convert(c, lower) } }
    "digit" { fn(c: &Value, radix: i32) -> Result<i32> { digit(c, radix) } }
    "getNumericValue" { fn(c: &Value) -> Result<i32> { digit(c, 36) } }
    "forDigit" {
        fn(digit: i32, radix: i32) -> u16 {
            (2..=36)
                .contains(&radix)
                .then(|| char::from_digit(digit as u32, radix as u32))
                .flatten()
                .map_or(0, |c| c as u16)
        }
    }
    "codePointAt" {
        fn(text: &Value, index: i32) -> Result<i32> {
            crate::string::code_point_at(&text.char_sequence()?, index)
        }
    }
    ".charValue" { fn(this: Value) -> Value { this } }
    "-MIN_CODE_POINT" { fn() -> i32 { 0 } }
    "-MIN_SUPPLEMENTARY_CODE_POINT" { fn() -> i32 { 0x1_0000 } }
    "-MIN_SURROGATE" { fn() -> u16 { 0xd800 } }
    "-MIN_HIGH_SURROGATE" { fn() -> u16 { 0xd800 } }
    "-MAX_HIGH_SURROGATE" { fn() -> u16 { 0xdbff } }
    "-MIN_LOW_SURROGATE" { fn() -> u16 { 0xdc00 } }
    "-MAX_LOW_SURROGATE" { fn() -> u16 { 0xdfff } }
    "-MAX_SURROGATE" { fn() -> u16 { 0xdfff } }
    "-SIZE" { fn() -> i32 { 16 } }
    "-BYTES" { fn() -> i32 { 2 } }
    "compare" { fn(x: i32, y: i32) -> i32 { x.wrapping_sub(y) } }
    "isValidCodePoint" { fn(code: i32) -> bool { (0..=char::MAX as i32).contains(&code) } }
    "isBmpCodePoint" { fn(code: i32) -> bool { u16::try_from(code).is_ok() } }
    "isSupplementaryCodePoint" { fn(code: i32) -> bool { (0x1_0000..=char::MAX as i32).contains(&code) } }
    "isSurrogatePair" { fn(high: i32, low: i32) -> bool { high >> 10 == 0xd800 >> 10 && low >> 10 == 0xdc00 >> 10 } }
    "highSurrogate" { fn(code: i32) -> u16 { (0xd7c0 + (code >> 10)) as u16 } }
    "lowSurrogate" { fn(code: i32) -> u16 { (0xdc00 + (code & 0x3ff)) as u16 } }
    "toCodePoint" { fn(high: i64, low: i64) -> i32 { (i32::from(high as u16) - 0xd7c0) * 0x400 + i32::from(low as u16) - 0xdc00 } }
    "isDefined" { fn(c: &Value) -> Result<bool> { test(c, |c| c.general_category() != GeneralCategory::Unassigned) } }
    "isTitleCase" { fn(c: &Value) -> Result<bool> { test(c, |c| c.general_category() == GeneralCategory::TitlecaseLetter) } }
    "isJavaIdentifierStart" { fn(c: &Value) -> Result<bool> { test(c, starts_identifier) } }
    "isJavaIdentifierPart" { fn(c: &Value) -> Result<bool> { test(c, continues_identifier) } }
}

fn boolean(value: &Value) -> Result<bool> {
    match value.as_str() {
        Some(text) => Ok(text.eq_ignore_ascii_case("true")),
        None if value.is_nil() || value.is_instance(&classes::BOOLEAN) => Ok(value.is_truthy()),
        None => Err(value.cast_error(&classes::STRING)),
    }
}

builtins! { pub static BOOLEAN in "java.lang.Boolean";
    "-TRUE" { fn() -> bool { true } }
    "-FALSE" { fn() -> bool { false } }
    "new" { fn(value: &Value) -> Result<bool> { boolean(value) } }
    "valueOf" { fn(value: &Value) -> Result<bool> { boolean(value) } }
    "parseBoolean" { fn(text: &Value) -> Result<bool> { boolean(text) } }
    "toString" { fn(value: bool) -> String { value.to_string() } }
    ".booleanValue" { fn(this: bool) -> bool { this } }
    "compare" { fn(x: bool, y: bool) -> i32 { x.cmp(&y) as i32 } }
    "hashCode" { fn(value: bool) -> Result<i32> { Value::from(value).hash_code() } }
    "getBoolean" { fn(property: &str) -> Result<bool> { boolean(&crate::system::property(property)?) } }
}
