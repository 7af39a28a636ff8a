//! `Character`. Where Java takes a character or a code point, so do these members.

use clj_runtime::string::character::is_whitespace;
use clj_runtime::{Ref, Result, Str, Text, Value, array, members, number, throw};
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

fn text_of_units(units: impl Iterator<Item = Value>) -> Value {
    let mut text = Text::new();
    text.extend(units.filter_map(|unit| unit.as_char()));
    text.into()
}

/// `c` in another case, if that is one character.
fn single(c: char, mut mapped: impl ExactSizeIterator<Item = char>) -> char {
    if mapped.len() == 1 { mapped.next().unwrap_or(c) } else { c }
}

pub(crate) fn upper(c: char) -> char {
    let shifted = |by: u32| char::from_u32(c as u32 + by).unwrap_or(c);
    match c {
        // A Greek letter over an iota has a capital of one character too, beside that of two.
        '\u{1f80}'..='\u{1faf}' if c.is_lowercase() => shifted(8),
        '\u{1fb3}' | '\u{1fc3}' | '\u{1ff3}' => shifted(9),
        _ => single(c, c.to_uppercase()),
    }
}

fn lower(c: char) -> char {
    c.to_lowercase().next().unwrap_or(c)
}

/// The one character that stands for every case of `c`.
pub(crate) fn fold_case(c: char) -> char {
    if c.is_ascii() { c.to_ascii_lowercase() } else { lower(upper(c)) }
}

/// The character that a value is, unless it is a surrogate or no code point.
#[inline]
pub(crate) fn scalar(c: &Value) -> Result<Option<char>> {
    let code = c.as_char().map_or_else(|| number::to_int(c), |unit| Ok(unit.into()))?;
    Ok(char::from_u32(code as u32))
}

#[inline]
pub(crate) fn test(c: &Value, holds: fn(char) -> bool) -> Result<bool> {
    Ok(scalar(c)?.is_some_and(holds))
}

pub(crate) fn convert(c: &Value, map: fn(char) -> char) -> Result<Value> {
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

pub(crate) fn is_ignorable(c: char) -> bool {
    c.is_control() && !is_whitespace(c) || c.general_category() == GeneralCategory::Format
}

fn continues_identifier(c: char) -> bool {
    use GeneralCategory::*;
    starts_identifier(c)
        || is_ignorable(c)
        || matches!(c.general_category(), DecimalNumber | SpacingMark | NonspacingMark)
}

pub(crate) fn digit(c: &Value, radix: i32) -> Result<i32> {
    // Unicode lays each script's digits out as a run of ten from zero.
    let in_run = |c: char| (('\0'..c).rev().take_while(|&before| is_digit(before)).count() % 10) as u32;
    let narrow =
        |c: char| if ('Ａ'..='ｚ').contains(&c) { char::from((c as u32 - 0xfee0) as u8) } else { c };
    let value = scalar(c)?.and_then(|c| narrow(c).to_digit(36).or_else(|| is_digit(c).then(|| in_run(c))));
    Ok(value
        .map(|value| value as i32)
        .filter(|&value| value < radix && (2..=36).contains(&radix))
        .unwrap_or(-1))
}

#[members(pure)]
impl java::lang::Character {
    const MIN_VALUE: u16 = u16::MIN;
    const MAX_VALUE: u16 = u16::MAX;
    const MIN_RADIX: i32 = 2;
    const MAX_RADIX: i32 = 36;

    #[field]
    fn max_code_point() -> i32 {
        char::MAX as i32
    }

    fn new(c: &Value) -> Result<u16> {
        number::to_char(c)
    }

    fn value_of(c: &Value) -> Result<u16> {
        number::to_char(c)
    }

    fn to_string(c: i64) -> Result<Ref<Str>> {
        string_of(c)
    }

    fn to_chars(code: i64) -> Result<Value> {
        Ok(array::from_units(&string_of(code)?.units().collect::<Vec<_>>()))
    }

    fn is_digit(c: &Value) -> Result<bool> {
        test(c, is_digit)
    }

    fn is_letter(c: &Value) -> Result<bool> {
        test(c, is_letter)
    }

    fn is_letter_or_digit(c: &Value) -> Result<bool> {
        test(c, |c| is_letter(c) || is_digit(c))
    }

    fn is_alphabetic(c: &Value) -> Result<bool> {
        test(c, char::is_alphabetic)
    }

    fn is_upper_case(c: &Value) -> Result<bool> {
        test(c, char::is_uppercase)
    }

    fn is_lower_case(c: &Value) -> Result<bool> {
        test(c, char::is_lowercase)
    }

    fn is_whitespace(c: &Value) -> Result<bool> {
        test(c, is_whitespace)
    }

    fn is_space(c: &Value) -> Result<bool> {
        test(c, |c| c.is_ascii_whitespace())
    }

    fn is_space_char(c: &Value) -> Result<bool> {
        test(c, |c| c.general_category_group() == GeneralCategoryGroup::Separator)
    }

    #[name("isISOControl")]
    fn is_iso_control(c: &Value) -> Result<bool> {
        test(c, char::is_control)
    }

    fn is_surrogate(c: i32) -> bool {
        (0xd800..0xe000).contains(&c)
    }

    fn is_high_surrogate(c: i32) -> bool {
        (0xd800..0xdc00).contains(&c)
    }

    fn is_low_surrogate(c: i32) -> bool {
        (0xdc00..0xe000).contains(&c)
    }

    fn char_count(code: i32) -> i32 {
        1 + i32::from(code > u16::MAX.into())
    }

    fn to_upper_case(c: &Value) -> Result<Value> {
        convert(c, upper)
    }

    fn to_lower_case(c: &Value) -> Result<Value> {
        convert(c, lower)
    }

    fn digit(c: &Value, radix: i32) -> Result<i32> {
        digit(c, radix)
    }

    fn for_digit(digit: i32, radix: i32) -> u16 {
        (2..=36)
            .contains(&radix)
            .then(|| char::from_digit(digit as u32, radix as u32))
            .flatten()
            .map_or(0, |c| c as u16)
    }

    fn code_point_at(text: &Value, index: i32) -> Result<i32> {
        let Some(units) = text.as_array() else { return crate::string::code_point_at(text, index) };
        let pair = [array::get(text, index.into())?].into_iter().chain(units.load(index as usize + 1));
        crate::string::code_point_at(&text_of_units(pair), 0)
    }

    fn char_value(this: Value) -> Value {
        this
    }

    const MIN_CODE_POINT: i32 = 0;
    const MIN_SUPPLEMENTARY_CODE_POINT: i32 = 0x1_0000;
    const MIN_SURROGATE: u16 = 0xd800;
    const MIN_HIGH_SURROGATE: u16 = 0xd800;
    const MAX_HIGH_SURROGATE: u16 = 0xdbff;
    const MIN_LOW_SURROGATE: u16 = 0xdc00;
    const MAX_LOW_SURROGATE: u16 = 0xdfff;
    const MAX_SURROGATE: u16 = 0xdfff;
    const SIZE: i32 = 16;
    const BYTES: i32 = 2;

    fn compare(x: i32, y: i32) -> i32 {
        x.wrapping_sub(y)
    }

    fn hash_code(c: i32) -> i32 {
        c
    }

    fn reverse_bytes(c: i32) -> u16 {
        (c as u16).swap_bytes()
    }

    fn is_valid_code_point(code: i32) -> bool {
        (0..=char::MAX as i32).contains(&code)
    }

    fn is_bmp_code_point(code: i32) -> bool {
        u16::try_from(code).is_ok()
    }

    fn is_supplementary_code_point(code: i32) -> bool {
        (0x1_0000..=char::MAX as i32).contains(&code)
    }

    fn is_surrogate_pair(high: i32, low: i32) -> bool {
        high >> 10 == 0xd800 >> 10 && low >> 10 == 0xdc00 >> 10
    }

    fn high_surrogate(code: i32) -> u16 {
        (0xd7c0 + (code >> 10)) as u16
    }

    fn low_surrogate(code: i32) -> u16 {
        (0xdc00 + (code & 0x3ff)) as u16
    }

    fn to_code_point(high: i64, low: i64) -> i32 {
        (i32::from(high as u16) - 0xd7c0) * 0x400 + i32::from(low as u16) - 0xdc00
    }

    fn is_defined(c: &Value) -> Result<bool> {
        test(c, |c| c.general_category() != GeneralCategory::Unassigned)
    }

    fn is_title_case(c: &Value) -> Result<bool> {
        test(c, |c| c.general_category() == GeneralCategory::TitlecaseLetter)
    }

    fn is_java_identifier_start(c: &Value) -> Result<bool> {
        test(c, starts_identifier)
    }

    fn is_java_identifier_part(c: &Value) -> Result<bool> {
        test(c, continues_identifier)
    }
}
