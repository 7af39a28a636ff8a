//! `Pattern` and `Matcher`.

use std::ops::Range;

use clj_runtime::regex::{self, Matcher, Pattern, Search, flag};
use clj_runtime::{Ref, Result, Str, Text, Value, builtins, number, throw};

use crate::string::{index_or_minus_one, split};
use crate::string_builder::append;

/// The number of a group that is given by number or by name.
fn group_number(search: &Search, group: &Value) -> Result<i64> {
    let Some(name) = group.as_str() else { return number::to_long(group) };
    let number = search.pattern().group_named(name).map(|number| number as i64);
    number.ok_or_else(|| throw!(ILLEGAL_ARGUMENT_EXCEPTION, "No group with name <{name}>"))
}

/// The index of one end of a group.
fn bound(this: &Value, group: &Value, end: fn(Range<usize>) -> usize) -> Result<i32> {
    Matcher::with(this, |search| {
        let span = search.span(group_number(search, group)?)?;
        Ok(index_or_minus_one(span.map(|span| search.text().unit_index(end(span)))))
    })
}

fn reset(this: &Value, text: Option<Ref<Str>>) -> Result<Value> {
    Matcher::with(this, |search| {
        *search = Search::new(search.pattern(), text.unwrap_or_else(|| search.text().clone()));
        Ok(this.clone())
    })
}

builtins! { pub static PATTERN in "java.util.regex.Pattern";
    "-UNIX_LINES" { fn() -> i32 { flag::UNIX_LINES as i32 } }
    "-CASE_INSENSITIVE" { fn() -> i32 { flag::CASE_INSENSITIVE as i32 } }
    "-COMMENTS" { fn() -> i32 { flag::COMMENTS as i32 } }
    "-MULTILINE" { fn() -> i32 { flag::MULTILINE as i32 } }
    "-LITERAL" { fn() -> i32 { flag::LITERAL as i32 } }
    "-DOTALL" { fn() -> i32 { flag::DOTALL as i32 } }
    "-UNICODE_CASE" { fn() -> i32 { flag::UNICODE_CASE as i32 } }
    "-UNICODE_CHARACTER_CLASS" { fn() -> i32 { flag::UNICODE_CHARACTER_CLASS as i32 } }
    "compile" {
        fn(source: &Ref<Str>) -> Result<Ref<Pattern>> { Pattern::new(source.clone(), 0) }
        fn(source: &Ref<Str>, flags: i32) -> Result<Ref<Pattern>> {
            Pattern::new(source.clone(), flags as u32)
        }
    }
    "matches" {
        fn(source: &Ref<Str>, text: &Value) -> Result<bool> {
            Search::of(Pattern::new(source.clone(), 0)?.as_value(), text)?.matches()
        }
    }
    "quote" { fn(text: &str) -> String { regex::quote(text) } }
    ".pattern" { fn(this: &Value) -> Result<Ref<Str>> { Ok(Pattern::of(this)?.source().clone()) } }
    ".flags" { fn(this: &Value) -> Result<i32> { Ok(Pattern::of(this)?.flags() as i32) } }
    ".split" {
        fn(this: &Value, text: &Value) -> Result<Value> { split(Search::of(this, text)?, 0) }
        fn(this: &Value, text: &Value, limit: i32) -> Result<Value> { split(Search::of(this, text)?, limit) }
    }
    ".matcher" {
        fn(this: &Value, text: &Value) -> Result<Ref<Matcher>> { Search::of(this, text).map(Matcher::new) }
    }
}

builtins! { pub static MATCHER in "java.util.regex.Matcher";
    "quoteReplacement" { fn(text: &str) -> String { regex::quote_replacement(text) } }
    ".pattern" {
        fn(this: &Value) -> Result<Ref<Pattern>> {
            Matcher::with(this, |search| Ok(search.pattern().clone()))
        }
    }
    ".matches" { fn(this: &Value) -> Result<bool> { Matcher::with(this, Search::matches) } }
    ".lookingAt" { fn(this: &Value) -> Result<bool> { Matcher::with(this, Search::looking_at) } }
    ".find" {
        fn(this: &Value) -> Result<bool> { Matcher::with(this, Search::find) }
        fn(this: &Value, start: i64) -> Result<bool> { Matcher::with(this, |search| search.find_from(start)) }
    }
    ".reset" {
        fn(this: &Value) -> Result<Value> { reset(this, None) }
        fn(this: &Value, text: &Value) -> Result<Value> { reset(this, Some(text.char_sequence()?)) }
    }
    ".groupCount" {
        fn(this: &Value) -> Result<i32> {
            Matcher::with(this, |search| Ok(search.pattern().group_count() as i32))
        }
    }
    ".group" {
        fn(this: &Value) -> Result<Value> { Matcher::with(this, |search| search.group(0).map(Value::from)) }
        fn(this: &Value, group: &Value) -> Result<Value> {
            Matcher::with(this, |search| search.group(group_number(search, group)?).map(Value::from))
        }
    }
    ".start" {
        fn(this: &Value) -> Result<i32> { bound(this, &Value::int(0), |span| span.start) }
        fn(this: &Value, group: &Value) -> Result<i32> { bound(this, group, |span| span.start) }
    }
    ".end" {
        fn(this: &Value) -> Result<i32> { bound(this, &Value::int(0), |span| span.end) }
        fn(this: &Value, group: &Value) -> Result<i32> { bound(this, group, |span| span.end) }
    }
    ".replaceAll" {
        fn(this: &Value, template: &str) -> Result<Ref<Str>> {
            Matcher::with(this, |search| search.replace_with(true, template))
        }
    }
    ".replaceFirst" {
        fn(this: &Value, template: &str) -> Result<Ref<Str>> {
            Matcher::with(this, |search| search.replace_with(false, template))
        }
    }
    ".appendReplacement" {
        fn(this: &Value, builder: &Value, template: &str) -> Result<Value> {
            let mut text = Text::new();
            Matcher::with(this, |search| {
                search.append_up_to_match(&mut text).and_then(|()| search.expand(template, &mut text))
            })?;
            append(builder, &text.into()).map(|_| this.clone())
        }
    }
    ".appendTail" {
        fn(this: &Value, builder: &Value) -> Result<Value> {
            append(builder, &Matcher::with(this, |search| Ok(search.tail().into()))?)
        }
    }
    ".region" {
        fn(this: &Value, start: i64, end: i64) -> Result<Value> {
            Matcher::with(this, |search| {
                let text = search.text().clone();
                let units = clj_runtime::string::check_range(start, end, text.len_utf16())?;
                let bytes = text.byte_offset(units.start)..text.byte_offset(units.end);
                *search = Search::within(search.pattern(), text, bytes);
                Ok(this.clone())
            })
        }
    }
    ".regionStart" { fn(this: &Value) -> Result<i32> { Matcher::with(this, |search| Ok(search.text().unit_index(search.region().start) as i32)) } }
    ".regionEnd" { fn(this: &Value) -> Result<i32> { Matcher::with(this, |search| Ok(search.text().unit_index(search.region().end) as i32)) } }
}
