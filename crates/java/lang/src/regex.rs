//! `Pattern` and `Matcher`.

use std::ops::Range;

use clj_runtime::concurrent::call_as;
use clj_runtime::regex::{self, Matcher, Pattern, Search, flag};
use clj_runtime::{Ref, Result, Str, Text, Thrown, Value, members, number, throw};

use crate::string::{index_or_minus_one, split};
use crate::string_builder::append;

const CANONICAL_EQUIVALENCE: i32 = 0x80;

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
    configure(this, |search| search.restart(text.unwrap_or_else(|| search.text().clone())))
}

/// Changes the search, and gives the matcher back.
fn configure(this: &Value, change: impl FnOnce(&mut Search)) -> Result<Value> {
    Matcher::with(this, |search| {
        change(search);
        Ok(this.clone())
    })
}

/// Replaces matches by a template, or by the template that a function gives for each.
fn replace(this: &Value, all: bool, replacement: &Value) -> Result<Value> {
    if let Some(template) = replacement.as_str() {
        return Matcher::with(this, |search| search.replace_with(all, template)).map(Value::from);
    }
    let mut text = Text::new();
    reset(this, None)?;
    while Matcher::with(this, Search::find)? {
        let template = call_as("apply", replacement, [this.clone()])?.char_sequence()?;
        append_replacement(this, template.as_str(), &mut text)?;
        if !all {
            break;
        }
    }
    Matcher::with(this, |search| {
        text.push_str(search.tail());
        Ok(text.into())
    })
}

fn append_replacement(this: &Value, template: &str, out: &mut Text) -> Result<()> {
    Matcher::with(this, |search| search.append_up_to_match(out).and_then(|()| search.expand(template, out)))
}

#[members]
impl java::util::regex::Pattern {
    #[field]
    fn unix_lines() -> i32 {
        flag::UNIX_LINES as i32
    }

    #[field]
    fn case_insensitive() -> i32 {
        flag::CASE_INSENSITIVE as i32
    }

    #[field]
    fn comments() -> i32 {
        flag::COMMENTS as i32
    }

    #[field]
    fn multiline() -> i32 {
        flag::MULTILINE as i32
    }

    #[field]
    fn literal() -> i32 {
        flag::LITERAL as i32
    }

    #[field]
    fn dotall() -> i32 {
        flag::DOTALL as i32
    }

    #[field]
    fn unicode_case() -> i32 {
        flag::UNICODE_CASE as i32
    }

    #[field]
    fn unicode_character_class() -> i32 {
        flag::UNICODE_CHARACTER_CLASS as i32
    }

    const CANON_EQ: i32 = CANONICAL_EQUIVALENCE;

    fn compile(source: &Ref<Str>) -> Result<Ref<Pattern>> {
        Pattern::new(source.clone(), 0)
    }

    #[overload]
    fn compile_flags(source: &Ref<Str>, flags: i32) -> Result<Ref<Pattern>> {
        match flags {
            0..0x200 if flags & CANONICAL_EQUIVALENCE != 0 => {
                Err(clj_host::not_available("Pattern/CANON_EQ"))
            }
            0..0x200 => Pattern::new(source.clone(), flags as u32),
            _ => Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "Unknown flag 0x{flags:x}")),
        }
    }

    fn matches(source: &Ref<Str>, text: &Value) -> Result<bool> {
        Search::of(Pattern::new(source.clone(), 0)?.as_value(), text)?.matches()
    }

    fn quote(text: &str) -> String {
        regex::quote(text)
    }

    fn pattern(this: &Value) -> Result<Ref<Str>> {
        Ok(Pattern::of(this)?.source().clone())
    }

    fn flags(this: &Value) -> Result<i32> {
        Ok(Pattern::of(this)?.flags() as i32)
    }

    fn named_groups(this: &Value) -> Result<Value> {
        let pattern = Pattern::of(this)?;
        let spelled =
            pattern.source().as_str().split("(?<").skip(1).filter_map(|rest| Some(rest.split_once('>')?.0));
        let mut groups = spelled.filter_map(|name| Some((name, pattern.group_named(name)?)));
        groups.try_fold(clj_runtime::map::empty(), |map, (name, number)| {
            map.assoc(name.into(), Value::int(number as i32))
        })
    }

    fn split(this: &Value, text: &Value) -> Result<Value> {
        split(Search::of(this, text)?, 0)
    }

    #[overload]
    fn split_limit(this: &Value, text: &Value, limit: i32) -> Result<Value> {
        split(Search::of(this, text)?, limit)
    }

    fn matcher(this: &Value, text: &Value) -> Result<Ref<Matcher>> {
        Search::of(this, text).map(Matcher::new)
    }
}

#[members]
impl java::util::regex::Matcher {
    fn quote_replacement(text: &str) -> String {
        regex::quote_replacement(text)
    }

    fn pattern(this: &Value) -> Result<Ref<Pattern>> {
        Matcher::with(this, |search| Ok(search.pattern().clone()))
    }

    fn matches(this: &Value) -> Result<bool> {
        Matcher::with(this, Search::matches)
    }

    fn looking_at(this: &Value) -> Result<bool> {
        Matcher::with(this, Search::looking_at)
    }

    fn find(this: &Value) -> Result<bool> {
        Matcher::with(this, Search::find)
    }

    #[overload]
    fn find_start(this: &Value, start: i64) -> Result<bool> {
        Matcher::with(this, |search| search.find_from(start))
    }

    fn reset(this: &Value) -> Result<Value> {
        reset(this, None)
    }

    #[overload]
    fn reset_text(this: &Value, text: &Value) -> Result<Value> {
        reset(this, Some(text.char_sequence()?))
    }

    fn group_count(this: &Value) -> Result<i32> {
        Matcher::with(this, |search| Ok(search.pattern().group_count() as i32))
    }

    fn group(this: &Value) -> Result<Value> {
        Matcher::with(this, |search| search.group(0).map(Value::from))
    }

    #[overload]
    fn group_by_number_or_name(this: &Value, group: &Value) -> Result<Value> {
        Matcher::with(this, |search| search.group(group_number(search, group)?).map(Value::from))
    }

    fn start(this: &Value) -> Result<i32> {
        bound(this, &Value::int(0), |span| span.start)
    }

    #[overload]
    fn start_group(this: &Value, group: &Value) -> Result<i32> {
        bound(this, group, |span| span.start)
    }

    fn end(this: &Value) -> Result<i32> {
        bound(this, &Value::int(0), |span| span.end)
    }

    #[overload]
    fn end_group(this: &Value, group: &Value) -> Result<i32> {
        bound(this, group, |span| span.end)
    }

    fn replace_all(this: &Value, replacement: &Value) -> Result<Value> {
        replace(this, true, replacement)
    }

    fn replace_first(this: &Value, replacement: &Value) -> Result<Value> {
        replace(this, false, replacement)
    }

    fn has_match(this: &Value) -> Result<bool> {
        Matcher::with(this, |search| Ok(search.span(0).map_err(Thrown::take).is_ok()))
    }

    fn to_match_result(this: &Value) -> Result<Ref<Matcher>> {
        Matcher::with(this, |search| Ok(Matcher::new(search.clone())))
    }

    fn append_replacement(this: &Value, builder: &Value, template: &str) -> Result<Value> {
        let mut text = Text::new();
        append_replacement(this, template, &mut text)?;
        append(builder, &text.into()).map(|_| this.clone())
    }

    fn append_tail(this: &Value, builder: &Value) -> Result<Value> {
        append(builder, &Matcher::with(this, |search| Ok(search.tail().into()))?)
    }

    fn region(this: &Value, start: i64, end: i64) -> Result<Value> {
        Matcher::with(this, |search| {
            let text = search.text().clone();
            if !(0 <= start && start <= end && end <= text.len_utf16() as i64) {
                return Err(throw!(INDEX_OUT_OF_BOUNDS_EXCEPTION, "No region from {start} to {end}"));
            }
            search.confine(text.byte_offset(start as usize)..text.byte_offset(end as usize));
            Ok(this.clone())
        })
    }

    fn use_pattern(this: &Value, pattern: &Value) -> Result<Value> {
        if pattern.is_nil() {
            return Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "Pattern cannot be null"));
        }
        let pattern = Pattern::of(pattern)?;
        configure(this, |search| search.switch_to(pattern))
    }

    fn use_anchoring_bounds(this: &Value, are_anchoring: bool) -> Result<Value> {
        configure(this, |search| search.bounds.are_anchoring = are_anchoring)
    }

    fn use_transparent_bounds(this: &Value, are_transparent: bool) -> Result<Value> {
        configure(this, |search| search.bounds.are_transparent = are_transparent)
    }

    fn has_anchoring_bounds(this: &Value) -> Result<bool> {
        Matcher::with(this, |search| Ok(search.bounds.are_anchoring))
    }

    fn has_transparent_bounds(this: &Value) -> Result<bool> {
        Matcher::with(this, |search| Ok(search.bounds.are_transparent))
    }

    fn hit_end(this: &Value) -> Result<bool> {
        Matcher::with(this, |search| Ok(search.end_use()?.was_hit))
    }

    fn require_end(this: &Value) -> Result<bool> {
        Matcher::with(this, |search| Ok(search.end_use()?.was_required))
    }

    fn region_start(this: &Value) -> Result<i32> {
        Matcher::with(this, |search| Ok(search.text().unit_index(search.region().start) as i32))
    }

    fn region_end(this: &Value) -> Result<i32> {
        Matcher::with(this, |search| Ok(search.text().unit_index(search.region().end) as i32))
    }
}
