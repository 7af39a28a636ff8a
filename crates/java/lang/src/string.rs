//! `String` and `CharSequence`.

use std::sync::atomic::{AtomicU16, Ordering::Relaxed};

use clj_host::{slice, window};
use clj_java_util::stream;
use clj_runtime::format::format;
use clj_runtime::heap::check_capacity;
use clj_runtime::io::{Charset, Input};
use clj_runtime::regex::{Pattern, Search};
use clj_runtime::string::character::is_whitespace;
use clj_runtime::string::{index_error, utf16};
use clj_runtime::{Ref, Result, Str, Text, Value, array, classes, members, number, throw, vector};

use crate::character::fold_case;
use crate::charset::charset;
use crate::locale::{self, formats_as_root};
use crate::string_builder;

/// Java's way to give an index that may be missing.
pub(crate) fn index_or_minus_one(index: Option<usize>) -> i32 {
    index.map_or(-1, |index| index as i32)
}

/// `String.valueOf`.
pub fn text_of(value: &Value) -> Result<Ref<Str>> {
    if value.is_nil() { Ok(Str::new("null")) } else { value.to_str() }
}

/// The same, but an array of characters gives those.
pub fn text_or_chars(value: &Value) -> Result<Ref<Str>> {
    if is_chars(value) { of_array(value, Charset::Utf8) } else { text_of(value) }
}

/// Part of the text of `value`. It copies no more than that of a builder.
pub fn part_of(value: &Value, start: i64, end: i64) -> Result<Ref<Str>> {
    if string_builder::is_builder(value) {
        string_builder::substring(value, start, end)
    } else {
        text_of(value)?.substring(start, end)
    }
}

/// The text of an array of characters, or of bytes in `charset`.
fn of_array(items: &Value, mut charset: Charset) -> Result<Ref<Str>> {
    if is_chars(items) {
        array::units(items).map(of_chars)
    } else {
        Ok(Str::new(&charset.decode(&array::to_bytes(items)?)))
    }
}

fn is_chars(value: &Value) -> bool {
    value.is_a::<array::Primitives<u16>>()
}

fn of_chars(chars: &[AtomicU16]) -> Ref<Str> {
    Str::of_units(chars.iter().map(|unit| unit.load(Relaxed)))
}

fn of_code_points(points: &Value) -> Result<Ref<Str>> {
    let mut units = Vec::new();
    for point in points.expect_array("new")?.elements() {
        let point = clj_runtime::number::to_long(&point)?;
        match (u16::try_from(point), u32::try_from(point).ok().and_then(char::from_u32)) {
            (Ok(unit), _) => units.push(unit),
            (_, Some(c)) => units.extend_from_slice(c.encode_utf16(&mut [0; 2])),
            _ => return Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "{point}")),
        }
    }
    Ok(Str::of_units(units.into_iter()))
}

pub(crate) fn split(search: Search, limit: i32) -> Result<Value> {
    array::from_items(&classes::STRING, search.split(limit.into())?.into_iter())
}

/// A stream of the lines that are left.
pub fn lines(reader: &Input) -> Result<Value> {
    let lines = std::iter::from_fn(|| reader.read_line().transpose()).collect::<Result<Vec<_>>>()?;
    Ok(stream::of(vector::from_iter(lines.into_iter().map(Value::from))))
}

fn formatted(template: &str, args: Value) -> Result<Text> {
    format(template, &args.into_items().collect::<Result<Vec<_>>>()?)
}

pub(crate) fn char_at(string: &Ref<Str>, index: i32) -> Result<u16> {
    let unit = usize::try_from(index).ok().and_then(|index| string.unit_at(index));
    unit.ok_or_else(|| index_error(index.into(), string.len_utf16()))
}

/// The length of a `CharSequence`, which for a builder is known without its text.
fn length(text: &Value) -> Result<usize> {
    if string_builder::is_builder(text) { text.count() } else { Ok(text.char_sequence()?.len_utf16()) }
}

fn unit_at(text: &Value, index: i64) -> Result<u16> {
    let within = |string: &Ref<Str>| char_at(string, index.try_into().unwrap_or(-1));
    match text.downcast() {
        Some(string) => within(string),
        None if string_builder::is_builder(text) => string_builder::unit_at(text, index),
        None => within(&text.char_sequence()?),
    }
}

/// The code point of the units at `index` and just after it, if they are a pair.
fn pair_at(text: &Value, index: i64) -> Result<Option<char>> {
    if index < 0 || index + 1 >= length(text)? as i64 {
        return Ok(None);
    }
    let decoded = char::decode_utf16([unit_at(text, index)?, unit_at(text, index + 1)?]).next();
    Ok(decoded.and_then(|c| c.ok()).filter(|c| c.len_utf16() == 2))
}

pub(crate) fn code_point_at(text: &Value, index: i32) -> Result<i32> {
    let unit = unit_at(text, index.into())?;
    let is_surrogate = char::from_u32(unit.into()).is_none();
    let pair = if is_surrogate { pair_at(text, index.into())? } else { None };
    Ok(pair.map_or(unit.into(), |c| c as i32))
}

fn code_point_before(text: &Value, index: i64) -> Result<i32> {
    let unit = unit_at(text, index - 1)?;
    Ok(pair_at(text, index - 2)?.map_or(unit.into(), |c| c as i32))
}

/// The index that is `count` code points from `index`.
fn offset_by_code_points(text: &Value, mut index: i64, count: i64) -> Result<i32> {
    let length = length(text)? as i64;
    let checked = |index| match (0..=length).contains(&index) {
        true => Ok(index),
        false => Err(throw!(INDEX_OUT_OF_BOUNDS_EXCEPTION)),
    };
    checked(index)?;
    for _ in 0..count.abs() {
        let is_pair = pair_at(text, if count > 0 { index } else { index - 2 })?.is_some();
        index = checked(index + count.signum() * if is_pair { 2 } else { 1 })?;
    }
    Ok(index as i32)
}

/// Where `search` finds `target`. A number that is no code point, such as a reader's -1, is nowhere.
fn place_of(
    this: &Value,
    target: &Value,
    search: fn(&Ref<Str>, &str, i64) -> Option<usize>,
    from: i64,
) -> Result<i32> {
    let this = this.to_str()?;
    let code = target.as_char().map(i64::from).or_else(|| number::as_fixed_integer(target));
    Ok(index_or_minus_one(match code {
        Some(ascii @ 0..0x80) => search(&this, char::from(ascii as u8).encode_utf8(&mut [0]), from),
        Some(code) if !(0..=char::MAX as i64).contains(&code) => None,
        _ => search(&this, needle(target)?.as_str(), from),
    }))
}

/// What to look for: text, a character or a code point.
pub(crate) fn needle(value: &Value) -> Result<Ref<Str>> {
    if let Some(string) = value.downcast::<Str>() {
        return Ok(string.clone());
    }
    match number::as_fixed_integer(value) {
        Some(code) => crate::character::string_of(code),
        None if value.as_char().is_some() => value.to_str(),
        None => value.char_sequence(),
    }
}

pub(crate) fn repeat(text: &str, count: i32) -> Result<Text> {
    let count = usize::try_from(count)
        .map_err(|_| throw!(ILLEGAL_ARGUMENT_EXCEPTION, "count is negative: {count}"))?;
    check_capacity(text.len() * count)?;
    Ok(std::iter::repeat_n(text, count).collect())
}

fn search(this: &Ref<Str>, regex: &Ref<Str>) -> Result<Search> {
    Ok(Search::new(&Pattern::new(regex.clone(), 0)?, this.clone()))
}

fn compare_ignoring_case(ours: &str, theirs: &str) -> i32 {
    let folded = |c: char| utf16::code_point(fold_case(c)) as i32;
    let mut differences = ours.chars().zip(theirs.chars()).map(|(a, b)| folded(a) - folded(b));
    let by_length = || utf16::len(ours) as i32 - utf16::len(theirs) as i32;
    differences.find(|&difference| difference != 0).unwrap_or_else(by_length)
}

/// `count` units of each of two strings, if both have them.
fn regions(a: &Ref<Str>, a_at: i64, b: &Ref<Str>, b_at: i64, count: i64) -> Result<Option<[Ref<Str>; 2]>> {
    let region = |text: &Ref<Str>, at: i64| {
        let end = at.saturating_add(count.max(0));
        (at >= 0 && end <= text.len_utf16() as i64).then(|| text.substring(at, end)).transpose()
    };
    Ok(region(a, a_at)?.zip(region(b, b_at)?).map(Into::into))
}

#[members]
impl java::lang::CharSequence {
    fn length(this: &Value) -> Result<i32> {
        Ok(this.to_str()?.len_utf16() as i32)
    }

    fn is_empty(this: &Value) -> Result<bool> {
        Ok(this.to_str()?.len_utf16() == 0)
    }

    fn char_at(this: &Value, index: i32) -> Result<u16> {
        char_at(&this.to_str()?, index)
    }

    fn sub_sequence(this: &Value, start: i64, end: i64) -> Result<Ref<Str>> {
        part_of(this, start, end)
    }

    fn chars(this: &Value) -> Result<Value> {
        Ok(stream::of_ints(this.to_str()?.units().map(i32::from)))
    }

    fn code_points(this: &Value) -> Result<Value> {
        Ok(stream::of_ints(this.to_str()?.as_str().chars().map(|c| utf16::code_point(c) as i32)))
    }

    // `String` and `StringBuilder` both have the rest.
    fn substring(this: &Value, start: i64) -> Result<Ref<Str>> {
        this.to_str().and_then(|text| text.substring(start, text.len_utf16() as i64))
    }

    #[overload]
    fn substring_end(this: &Value, start: i64, end: i64) -> Result<Ref<Str>> {
        this.to_str()?.substring(start, end)
    }

    fn index_of(this: &Value, target: &Value) -> Result<i32> {
        place_of(this, target, Ref::index_of, 0)
    }

    #[overload]
    fn index_of_from(this: &Value, target: &Value, from: i64) -> Result<i32> {
        place_of(this, target, Ref::index_of, from)
    }

    fn last_index_of(this: &Value, target: &Value) -> Result<i32> {
        place_of(this, target, Ref::last_index_of, i64::MAX)
    }

    #[overload]
    fn last_index_of_from(this: &Value, target: &Value, from: i64) -> Result<i32> {
        place_of(this, target, Ref::last_index_of, from)
    }

    fn get_chars(this: &Value, start: i64, end: i64, target: &Value, at: i32) -> Result<()> {
        let units: Vec<_> = part_of(this, start, end)?.units().collect();
        array::copy(
            &array::from_units(&units),
            0,
            target,
            window(target, at, units.len() as i32)?.start,
            units.len(),
        )
    }

    fn code_point_at(this: &Value, index: i32) -> Result<i32> {
        code_point_at(this, index)
    }

    fn code_point_before(this: &Value, index: i32) -> Result<i32> {
        code_point_before(this, index.into())
    }

    fn code_point_count(this: &Value, start: i64, end: i64) -> Result<i32> {
        Ok(char::decode_utf16(part_of(this, start, end)?.units()).count() as i32)
    }

    fn offset_by_code_points(this: &Value, index: i32, count: i32) -> Result<i32> {
        offset_by_code_points(this, index.into(), count.into())
    }
}

#[members]
impl java::lang::String {
    #[compiler(pure, intrinsic = StringLength)]
    fn length(this: &Ref<Str>) -> i32 {
        this.len_utf16() as i32
    }

    #[compiler(pure, intrinsic = CharAt)]
    fn char_at(this: &Ref<Str>, index: i32) -> Result<u16> {
        char_at(this, index)
    }

    fn new() -> Ref<Str> {
        Str::new("")
    }

    #[overload]
    fn new_with_text(text: &Value) -> Result<Ref<Str>> {
        if text.as_array().is_some() {
            of_array(text, Charset::Utf8)
        } else {
            Ok(Str::new(text.char_sequence()?.as_str()))
        }
    }

    #[overload]
    fn new_with_encoding(bytes: &Value, encoding: &Value) -> Result<Ref<Str>> {
        of_array(bytes, charset(encoding)?)
    }

    #[overload]
    fn new_with_count(items: &Value, start: i32, count: i32) -> Result<Ref<Str>> {
        match is_chars(items) {
            true => Ok(of_chars(&array::units(items)?[window(items, start, count)?])),
            false if items.is_a::<array::Primitives<i32>>() => of_code_points(&slice(items, start, count)?),
            false => of_array(&slice(items, start, count)?, Charset::Utf8),
        }
    }

    #[overload]
    fn new_with_count_and_encoding(
        bytes: &Value,
        start: i32,
        count: i32,
        encoding: &Value,
    ) -> Result<Ref<Str>> {
        of_array(&slice(bytes, start, count)?, charset(encoding)?)
    }

    fn value_of(value: &Value) -> Result<Ref<Str>> {
        text_or_chars(value)
    }

    #[overload]
    fn value_of_count(chars: &Value, start: i32, count: i32) -> Result<Ref<Str>> {
        text_or_chars(&slice(chars, start, count)?)
    }

    fn format(template: &str, args: Value) -> Result<Text> {
        formatted(template, args)
    }

    #[overload]
    fn format_locale(locale: &Value, template: &str, args: Value) -> Result<Value> {
        match formats_as_root(locale)? {
            true => formatted(template, args).map(Value::from),
            false => clj_runtime::prelude::call_member(
                &classes::STRING,
                "%format",
                [locale.clone(), template.into(), args],
            ),
        }
    }

    fn join(separator: &Value, items: Value) -> Result<Text> {
        let separator = separator.char_sequence()?;
        let mut text = Text::new();
        for (index, item) in items.into_items().enumerate() {
            let item = item?.non_nil().map_or_else(|| text_of(&Value::NIL), |item| item.char_sequence())?;
            text.extend([if index == 0 { "" } else { separator.as_str() }, item.as_str()]);
        }
        Ok(text)
    }

    fn formatted(this: &str, args: Value) -> Result<Text> {
        formatted(this, args)
    }

    #[compiler(pure)]
    fn lines(this: &str) -> Result<Value> {
        lines(&Input::over(&classes::STRING_READER, this))
    }

    #[compiler(pure)]
    fn get_bytes(this: &str) -> Value {
        array::from_bytes(&Charset::Utf8.encode(this))
    }

    #[overload]
    fn get_bytes_encoding(this: &str, encoding: &Value) -> Result<Value> {
        Ok(array::from_bytes(&charset(encoding)?.encode(this)))
    }

    #[compiler(pure)]
    fn to_char_array(this: &Ref<Str>) -> Value {
        array::from_units(&this.units().collect::<Vec<_>>())
    }

    #[compiler(pure)]
    fn split(this: &Ref<Str>, regex: &Ref<Str>) -> Result<Value> {
        split(search(this, regex)?, 0)
    }

    #[overload]
    #[compiler(pure)]
    fn split_limit(this: &Ref<Str>, regex: &Ref<Str>, limit: i32) -> Result<Value> {
        split(search(this, regex)?, limit)
    }

    fn contains(this: &Ref<Str>, part: &Value) -> Result<bool> {
        Ok(this.index_of(part.char_sequence()?.as_str(), 0).is_some())
    }

    #[compiler(pure)]
    fn starts_with(this: &Ref<Str>, prefix: &str) -> bool {
        this.starts_with(prefix)
    }

    #[overload]
    #[compiler(pure)]
    fn starts_with_at(this: &Ref<Str>, prefix: &str, at: i64) -> bool {
        usize::try_from(at).is_ok_and(|at| this.has_at(prefix, at))
    }

    #[compiler(pure)]
    fn ends_with(this: &Ref<Str>, suffix: &str) -> bool {
        this.ends_with(suffix)
    }

    #[compiler(pure)]
    fn concat(this: &Ref<Str>, more: &str) -> Result<Ref<Str>> {
        this.clone().append(more)
    }

    #[compiler(pure)]
    fn repeat(this: &str, count: i32) -> Result<Text> {
        repeat(this, count)
    }

    fn replace(this: &Ref<Str>, target: &Value, replacement: &Value) -> Result<Ref<Str>> {
        this.replace(needle(target)?.as_str(), needle(replacement)?.as_str(), usize::MAX)
    }

    #[compiler(pure)]
    fn replace_all(this: &Ref<Str>, regex: &Ref<Str>, template: &str) -> Result<Ref<Str>> {
        search(this, regex)?.replace_with(true, template)
    }

    #[compiler(pure)]
    fn replace_first(this: &Ref<Str>, regex: &Ref<Str>, template: &str) -> Result<Ref<Str>> {
        search(this, regex)?.replace_with(false, template)
    }

    #[compiler(pure)]
    fn matches(this: &Ref<Str>, regex: &Ref<Str>) -> Result<bool> {
        search(this, regex)?.matches()
    }

    #[compiler(pure)]
    fn trim(this: &str) -> Value {
        this.trim_matches(|c| c <= ' ').into()
    }

    #[compiler(pure)]
    fn strip(this: &str) -> Value {
        this.trim_matches(is_whitespace).into()
    }

    #[compiler(pure)]
    fn strip_leading(this: &str) -> Value {
        this.trim_start_matches(is_whitespace).into()
    }

    #[compiler(pure)]
    fn strip_trailing(this: &str) -> Value {
        this.trim_end_matches(is_whitespace).into()
    }

    #[compiler(pure)]
    fn is_blank(this: &str) -> bool {
        this.chars().all(is_whitespace)
    }

    #[compiler(pure)]
    fn to_upper_case(this: &str) -> String {
        this.to_uppercase()
    }

    #[overload]
    fn to_upper_case_locale(this: &str, locale: &Value) -> Result<String> {
        locale::upper_case(this, locale)
    }

    #[compiler(pure)]
    fn to_lower_case(this: &str) -> String {
        this.to_lowercase()
    }

    #[overload]
    fn to_lower_case_locale(this: &str, locale: &Value) -> Result<String> {
        locale::lower_case(this, locale)
    }

    fn equals_ignore_case(this: &str, other: &Value) -> bool {
        other.as_str().is_some_and(|other| compare_ignoring_case(this, other) == 0)
    }

    #[field]
    fn case_insensitive_order() -> Value {
        clj_runtime::function::from_fn(Value::NIL, |_, args| match args {
            [a, b] => Ok(Value::int(compare_ignoring_case(
                a.char_sequence()?.as_str(),
                b.char_sequence()?.as_str(),
            ))),
            _ => {
                Err(clj_runtime::function::arity_error(args.len(), "java.lang.String/CASE_INSENSITIVE_ORDER"))
            }
        })
    }

    #[compiler(pure)]
    fn compare_to_ignore_case(this: &str, other: &str) -> i32 {
        compare_ignoring_case(this, other)
    }

    fn content_equals(this: &Ref<Str>, other: &Value) -> Result<bool> {
        Ok(length(other)? == this.len_utf16() && other.char_sequence()?.as_str() == this.as_str())
    }

    fn copy_value_of(chars: &Value) -> Result<Ref<Str>> {
        text_or_chars(chars)
    }

    fn intern(this: &str) -> Ref<Str> {
        Str::interned(this)
    }

    #[compiler(pure)]
    fn region_matches(this: &Ref<Str>, at: i64, other: &Ref<Str>, other_at: i64, count: i64) -> Result<bool> {
        Ok(regions(this, at, other, other_at, count)?.is_some_and(|[a, b]| a.as_str() == b.as_str()))
    }

    #[overload]
    fn region_matches_ignores_case(
        this: &Ref<Str>,
        ignores_case: bool,
        at: i64,
        other: &Ref<Str>,
        other_at: i64,
        count: i64,
    ) -> Result<bool> {
        let same = |a: &str, b: &str| a == b || ignores_case && compare_ignoring_case(a, b) == 0;
        Ok(regions(this, at, other, other_at, count)?.is_some_and(|[a, b]| same(a.as_str(), b.as_str())))
    }
}
