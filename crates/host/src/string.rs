//! `String` and `CharSequence`.

use clj_runtime::format::format;
use clj_runtime::heap::check_capacity;
use clj_runtime::io::{Charset, Input};
use clj_runtime::regex::{Pattern, Search};
use clj_runtime::string::character::is_whitespace;
use clj_runtime::string::{check_range, index_error, utf16};
use clj_runtime::{Ref, Result, Str, Text, Value, array, builtins, classes, number, throw, vector};

use crate::character::fold_case;
use crate::io::charset::charset;
use crate::io::{slice, window};

/// Java's way to give an index that may be missing.
pub(crate) fn index_or_minus_one(index: Option<usize>) -> i32 {
    index.map_or(-1, |index| index as i32)
}

/// `String.valueOf`.
pub(crate) fn text_of(value: &Value) -> Result<Ref<Str>> {
    if value.is_nil() { Ok(Str::new("null")) } else { value.to_str() }
}

/// The same, but an array of characters gives those.
pub(crate) fn text_or_chars(value: &Value) -> Result<Ref<Str>> {
    if value.class() == &array::class::CHARS { of_array(value, Charset::Utf8) } else { text_of(value) }
}

/// The text of an array of characters, or of bytes in `charset`.
fn of_array(items: &Value, mut charset: Charset) -> Result<Ref<Str>> {
    Ok(match items.class().name() {
        "[C" => Str::new(array::to_units(items)?.into_iter().collect::<Text>().as_str()),
        _ => Str::new(&charset.decode(&array::to_bytes(items)?)),
    })
}

pub(crate) fn split(search: Search, limit: i32) -> Result<Value> {
    array::from_items(&classes::STRING, search.split(limit.into())?.into_iter())
}

fn stream_of(items: impl Iterator<Item = Value>) -> Value {
    crate::util::stream::of(vector::from_iter(items))
}

/// A stream of the lines that are left.
pub(crate) fn lines(reader: &Input) -> Result<Value> {
    let lines = std::iter::from_fn(|| reader.read_line().transpose()).collect::<Result<Vec<_>>>()?;
    Ok(stream_of(lines.into_iter().map(Value::from)))
}

fn formatted(template: &str, args: Value) -> Result<Text> {
    format(template, &args.into_items().collect::<Result<Vec<_>>>()?)
}

pub(crate) fn char_at(string: &Ref<Str>, index: i32) -> Result<u16> {
    let unit = usize::try_from(index).ok().and_then(|index| string.unit_at(index));
    unit.ok_or_else(|| index_error(index.into(), string.len_utf16()))
}

pub(crate) fn code_point_at(string: &Ref<Str>, index: i32) -> Result<i32> {
    let first = char_at(string, index)?;
    let decoded = char::decode_utf16([first].into_iter().chain(string.unit_at(index as usize + 1))).next();
    Ok(decoded.and_then(|c| c.ok()).map_or(first.into(), |c| c as i32))
}

/// What to look for: text, a character or a code point.
fn needle(value: &Value) -> Result<Ref<Str>> {
    match number::as_fixed_integer(value) {
        Some(code) => crate::character::string_of(code),
        None if value.as_char().is_some() => value.to_str(),
        None => value.char_sequence(),
    }
}

fn search(this: &Ref<Str>, regex: &Ref<Str>) -> Result<Search> {
    Ok(Search::new(&Pattern::new(regex.clone(), 0)?, this.clone()))
}

fn compare_ignoring_case(ours: &str, theirs: &str) -> i32 {
    let fold = |text: &str| Str::new(text.chars().map(fold_case).collect::<Text>().as_str());
    fold(ours).compare(&fold(theirs))
}

/// `count` units of each of two strings, if both have them.
fn regions(a: &Ref<Str>, a_at: i64, b: &Ref<Str>, b_at: i64, count: i64) -> Result<Option<[Ref<Str>; 2]>> {
    let region = |text: &Ref<Str>, at: i64| {
        let end = at.saturating_add(count.max(0));
        (at >= 0 && end <= text.len_utf16() as i64).then(|| text.substring(at, end)).transpose()
    };
    Ok(region(a, a_at)?.zip(region(b, b_at)?).map(Into::into))
}

builtins! { pub static CHAR_SEQUENCE in "java.lang.CharSequence";
    ".length" { fn(this: &Value) -> Result<i32> { Ok(this.to_str()?.len_utf16() as i32) } }
    ".isEmpty" { fn(this: &Value) -> Result<bool> { Ok(this.to_str()?.len_utf16() == 0) } }
    ".charAt" { fn(this: &Value, index: i32) -> Result<u16> { char_at(&this.to_str()?, index) } }
    ".subSequence" {
        fn(this: &Value, start: i64, end: i64) -> Result<Ref<Str>> { this.to_str()?.substring(start, end) }
    }
    ".chars" {
        fn(this: &Value) -> Result<Value> {
            Ok(stream_of(this.to_str()?.units().map(|unit| Value::int(unit.into()))))
        }
    }
    ".codePoints" {
        fn(this: &Value) -> Result<Value> {
            Ok(stream_of(this.to_str()?.as_str().chars().map(|c| Value::int(utf16::code_point(c) as i32))))
        }
    }
    // `String` and `StringBuilder` both have the rest.
    ".substring" {
        fn(this: &Value, start: i64) -> Result<Ref<Str>> {
            this.to_str().and_then(|text| text.substring(start, text.len_utf16() as i64))
        }
        fn(this: &Value, start: i64, end: i64) -> Result<Ref<Str>> { this.to_str()?.substring(start, end) }
    }
    ".indexOf" {
        fn(this: &Value, target: &Value) -> Result<i32> {
            Ok(index_or_minus_one(this.to_str()?.index_of(needle(target)?.as_str(), 0)))
        }
        fn(this: &Value, target: &Value, from: i64) -> Result<i32> {
            Ok(index_or_minus_one(this.to_str()?.index_of(needle(target)?.as_str(), from)))
        }
    }
    ".lastIndexOf" {
        fn(this: &Value, target: &Value) -> Result<i32> {
            Ok(index_or_minus_one(this.to_str()?.last_index_of(needle(target)?.as_str(), i64::MAX)))
        }
        fn(this: &Value, target: &Value, from: i64) -> Result<i32> {
            Ok(index_or_minus_one(this.to_str()?.last_index_of(needle(target)?.as_str(), from)))
        }
    }
    ".getChars" {
        fn(this: &Value, start: i64, end: i64, target: &Value, at: i32) -> Result<()> {
            let units: Vec<_> = this.to_str()?.substring(start, end)?.units().collect();
            array::copy(
                &array::from_units(&units),
                0,
                target,
                window(target, at, units.len() as i32)?.start,
                units.len(),
            )
        }
    }
    ".codePointAt" { fn(this: &Value, index: i32) -> Result<i32> { code_point_at(&this.to_str()?, index) } }
    ".codePointCount" {
        fn(this: &Value, start: i64, end: i64) -> Result<i32> {
            let text = this.to_str()?;
            let range = check_range(start, end, text.len_utf16())?;
            Ok(char::decode_utf16(text.units().take(range.end).skip(range.start)).count() as i32)
        }
    }
}

builtins! { pub static STRING in "java.lang.String";
    "new" {
        fn() -> Ref<Str> { Str::new("") }
        fn(text: &Value) -> Result<Ref<Str>> {
            if text.as_array().is_some() {
                of_array(text, Charset::Utf8)
            } else {
                Ok(Str::new(text.char_sequence()?.as_str()))
            }
        }
        fn(bytes: &Value, encoding: &Value) -> Result<Ref<Str>> { of_array(bytes, charset(encoding)?) }
        fn(items: &Value, start: i32, count: i32) -> Result<Ref<Str>> {
            of_array(&slice(items, start, count)?, Charset::Utf8)
        }
        fn(bytes: &Value, start: i32, count: i32, encoding: &Value) -> Result<Ref<Str>> {
            of_array(&slice(bytes, start, count)?, charset(encoding)?)
        }
    }
    "valueOf" {
        fn(value: &Value) -> Result<Ref<Str>> { text_or_chars(value) }
        fn(chars: &Value, start: i32, count: i32) -> Result<Ref<Str>> { text_or_chars(&slice(chars, start, count)?) }
    }
    "format" {
        fn(template: &str, args: Value) -> Result<Text> { formatted(template, args) }
        fn(locale: &Value, template: &str, args: Value) -> Result<Text> { formatted(template, args) }
    }
    "join" {
        fn(separator: &Value, items: Value) -> Result<Text> {
            let (separator, mut text) = (separator.char_sequence()?, Text::new());
            for (index, item) in items.into_items().enumerate() {
                let item = item?.non_nil().map_or_else(|| text_of(&Value::NIL), |item| item.char_sequence())?;
                text.extend([if index == 0 { "" } else { separator.as_str() }, item.as_str()]);
            }
            Ok(text)
        }
    }
    ".formatted" { fn(this: &str, args: Value) -> Result<Text> { formatted(this, args) } }
    ".lines" { fn(this: &str) -> Result<Value> { lines(&Input::over(&classes::STRING_READER, this)) } }
    ".getBytes" {
        fn(this: &str) -> Value { array::from_bytes(&Charset::Utf8.encode(this)) }
        fn(this: &str, encoding: &Value) -> Result<Value> {
            Ok(array::from_bytes(&charset(encoding)?.encode(this)))
        }
    }
    ".toCharArray" { fn(this: &Ref<Str>) -> Value { array::from_units(&this.units().collect::<Vec<_>>()) } }
    ".split" {
        fn(this: &Ref<Str>, regex: &Ref<Str>) -> Result<Value> { split(search(this, regex)?, 0) }
        fn(this: &Ref<Str>, regex: &Ref<Str>, limit: i32) -> Result<Value> {
            split(search(this, regex)?, limit)
        }
    }
    ".contains" {
        fn(this: &Ref<Str>, part: &Value) -> Result<bool> {
            Ok(this.index_of(part.char_sequence()?.as_str(), 0).is_some())
        }
    }
    ".startsWith" {
        fn(this: &Ref<Str>, prefix: &str) -> bool { this.starts_with(prefix) }
        fn(this: &Ref<Str>, prefix: &str, at: i64) -> bool {
            usize::try_from(at).is_ok_and(|at| this.has_at(prefix, at))
        }
    }
    ".endsWith" { fn(this: &Ref<Str>, suffix: &str) -> bool { this.ends_with(suffix) } }
    ".concat" { fn(this: &Ref<Str>, more: &str) -> Result<Ref<Str>> { this.clone().append(more) } }
    ".repeat" {
        fn(this: &str, count: i32) -> Result<Text> {
            let count = usize::try_from(count)
                .map_err(|_| throw!(ILLEGAL_ARGUMENT_EXCEPTION, "count is negative: {count}"))?;
            check_capacity(this.len() * count)?;
            Ok(std::iter::repeat_n(this, count).collect())
        }
    }
    ".replace" {
        fn(this: &Ref<Str>, target: &Value, replacement: &Value) -> Result<Ref<Str>> {
            this.replace(needle(target)?.as_str(), needle(replacement)?.as_str(), usize::MAX)
        }
    }
    ".replaceAll" {
        fn(this: &Ref<Str>, regex: &Ref<Str>, template: &str) -> Result<Ref<Str>> {
            search(this, regex)?.replace_with(true, template)
        }
    }
    ".replaceFirst" {
        fn(this: &Ref<Str>, regex: &Ref<Str>, template: &str) -> Result<Ref<Str>> {
            search(this, regex)?.replace_with(false, template)
        }
    }
    ".matches" { fn(this: &Ref<Str>, regex: &Ref<Str>) -> Result<bool> { search(this, regex)?.matches() } }
    ".trim" { fn(this: &str) -> Value { this.trim_matches(|c| c <= ' ').into() } }
    ".strip" { fn(this: &str) -> Value { this.trim_matches(is_whitespace).into() } }
    ".stripLeading" { fn(this: &str) -> Value { this.trim_start_matches(is_whitespace).into() } }
    ".stripTrailing" { fn(this: &str) -> Value { this.trim_end_matches(is_whitespace).into() } }
    ".isBlank" { fn(this: &str) -> bool { this.chars().all(is_whitespace) } }
    ".toUpperCase" {
        fn(this: &str) -> String { this.to_uppercase() }
        fn(this: &str, locale: &Value) -> String { this.to_uppercase() }
    }
    ".toLowerCase" {
        fn(this: &str) -> String { this.to_lowercase() }
        fn(this: &str, locale: &Value) -> String { this.to_lowercase() }
    }
    ".equalsIgnoreCase" {
        fn(this: &str, other: &Value) -> bool {
            other.as_str().is_some_and(|other| compare_ignoring_case(this, other) == 0)
        }
    }
    "-CASE_INSENSITIVE_ORDER" {
        fn() -> Value {
            clj_runtime::function::from_fn(Value::NIL, |_, args| match args {
                [a, b] => Ok(Value::int(compare_ignoring_case(
                    a.char_sequence()?.as_str(),
                    b.char_sequence()?.as_str(),
                ))),
                _ => Err(clj_runtime::function::arity_error(
                    args.len(),
                    "java.lang.String/CASE_INSENSITIVE_ORDER",
                )),
            })
        }
    }
    ".compareToIgnoreCase" { fn(this: &str, other: &str) -> i32 { compare_ignoring_case(this, other) } }
    ".contentEquals" {
        fn(this: &str, other: &Value) -> Result<bool> { Ok(other.char_sequence()?.as_str() == this) }
    }
    "copyValueOf" { fn(chars: &Value) -> Result<Ref<Str>> { text_or_chars(chars) } }
    ".intern" { fn(this: &str) -> Ref<Str> { clj_runtime::Keyword::new(None, this).symbol().name_string().clone() } }
    ".regionMatches" {
        fn(this: &Ref<Str>, at: i64, other: &Ref<Str>, other_at: i64, count: i64) -> Result<bool> {
            Ok(regions(this, at, other, other_at, count)?.is_some_and(|[a, b]| a.as_str() == b.as_str()))
        }
        fn(this: &Ref<Str>, ignores_case: bool, at: i64, other: &Ref<Str>, other_at: i64, count: i64) -> Result<bool> {
            let same = |a: &str, b: &str| a == b || ignores_case && compare_ignoring_case(a, b) == 0;
            Ok(regions(this, at, other, other_at, count)?.is_some_and(|[a, b]| same(a.as_str(), b.as_str())))
        }
    }
}
