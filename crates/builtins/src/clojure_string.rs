//! `clojure.string`.

use clj_runtime::builtins;
use clj_runtime::regex::{self, Pattern, Search};
use clj_runtime::string::character::is_whitespace;
use clj_runtime::string::utf16;
use clj_runtime::{Ref, Result, Str, Text, Value, classes, throw, vector};

use crate::strings::push_value;

/// The part of a `CharSequence` that `keep` picks. If that is all of it, nothing is copied.
fn trimmed(s: &Value, keep: impl FnOnce(&str) -> &str) -> Result<Ref<Str>> {
    let string = s.char_sequence()?;
    let kept = keep(string.as_str());
    Ok(if kept.len() == string.as_str().len() { string } else { Str::new(kept) })
}

fn join(separator: &str, items: Value) -> Result<Text> {
    let mut text = Text::with_capacity(64);
    for (index, item) in items.into_items().enumerate() {
        text.push_str(if index == 0 { "" } else { separator });
        push_value(&mut text, &item?)?;
    }
    Ok(text)
}

fn replace(s: &Value, target: &Value, replacement: &Value, all: bool) -> Result<Ref<Str>> {
    let string = s.to_str()?;
    let most = if all { usize::MAX } else { 1 };
    if let Some(pattern) = target.downcast::<Pattern>() {
        let mut search = Search::new(pattern, string);
        if replacement.is_instance(&classes::CHAR_SEQUENCE) {
            return search.replace_with(all, replacement.to_str()?.as_str());
        }
        return search.replace(all, |found, out| {
            out.push_str(replacement.call([found.groups()?])?.expect::<Str>(&classes::STRING)?.as_str());
            Ok(())
        });
    }
    if target.as_char().is_some() {
        replacement.as_char().ok_or_else(|| replacement.cast_error(&classes::CHARACTER))?;
        return string.replace(target.to_str()?.as_str(), replacement.to_str()?.as_str(), most);
    }
    if !target.is_instance(&classes::CHAR_SEQUENCE) {
        let mut shown = Text::new();
        push_value(&mut shown, target)?;
        return Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "Invalid match arg: {}", shown.as_str()));
    }
    string.replace(target.to_str()?.as_str(), replacement.char_sequence()?.as_str(), most)
}

/// What to look for: a string or a character.
fn needle(value: &Value) -> Result<Ref<Str>> {
    if value.as_char().is_some() { value.to_str() } else { value.expect(&classes::STRING).cloned() }
}

fn split(s: &Value, re: &Value, limit: i64) -> Result<Value> {
    Ok(vector::from_arguments(&mut Search::of(re, s)?.split(limit)?))
}

fn split_lines(text: &str) -> Value {
    let mut lines: Vec<&str> = text.lines().collect();
    while lines.pop_if(|line| line.is_empty()).is_some() {}
    lines.extend(text.is_empty().then_some(text));
    vector::from_iter(lines.into_iter().map(Value::from))
}

#[builtins]
impl clojure::string {
    /// True when s is nil, empty or all whitespace.
    fn is_blank(s: &Value) -> Result<bool> {
        Ok(!s.is_truthy() || s.char_sequence()?.as_str().chars().all(is_whitespace))
    }

    /// s in upper case.
    fn upper_case(s: &Value) -> Result<String> {
        Ok(s.to_str()?.as_str().to_uppercase())
    }

    /// s in lower case.
    fn lower_case(s: &Value) -> Result<String> {
        Ok(s.to_str()?.as_str().to_lowercase())
    }

    /// s with its first character in upper case and the others in lower case.
    fn capitalize(s: &Value) -> Result<String> {
        let string = s.to_str()?;
        let (first, rest) = string.as_str().split_at(string.byte_offset(1));
        Ok(first.to_uppercase() + &rest.to_lowercase())
    }

    /// s backwards. A surrogate pair stays in order.
    fn reverse(s: &Value) -> Result<Text> {
        Ok(s.char_sequence()?.as_str().chars().rev().collect())
    }

    /// s without the whitespace at either end.
    fn trim(s: &Value) -> Result<Ref<Str>> {
        trimmed(s, |text| text.trim_matches(is_whitespace))
    }

    /// s without the whitespace at its start.
    fn triml(s: &Value) -> Result<Ref<Str>> {
        trimmed(s, |text| text.trim_start_matches(is_whitespace))
    }

    /// s without the whitespace at its end.
    fn trimr(s: &Value) -> Result<Ref<Str>> {
        trimmed(s, |text| text.trim_end_matches(is_whitespace))
    }

    /// s without the newlines and carriage returns at its end.
    fn trim_newline(s: &Value) -> Result<Ref<Str>> {
        trimmed(s, |text| text.trim_end_matches(['\n', '\r']))
    }

    /// True when substr is at the start of s.
    fn is_starts_with(s: &Value, substr: &str) -> Result<bool> {
        Ok(s.to_str()?.starts_with(substr))
    }

    /// True when substr is at the end of s.
    fn is_ends_with(s: &Value, substr: &str) -> Result<bool> {
        Ok(s.to_str()?.ends_with(substr))
    }

    /// True when substr is anywhere in s.
    fn is_includes(s: &Value, substr: &Value) -> Result<bool> {
        Ok(s.to_str()?.index_of(substr.char_sequence()?.as_str(), 0).is_some())
    }

    /// The first index in s of value, a string or character, looking from from-index on.
    /// nil if there is none.
    fn index_of(s: &Value, value: &Value) -> Result<Option<usize>> {
        Ok(s.to_str()?.index_of(needle(value)?.as_str(), 0))
    }

    #[overload]
    fn index_of_from_index(s: &Value, value: &Value, from_index: i64) -> Result<Option<usize>> {
        Ok(s.to_str()?.index_of(needle(value)?.as_str(), from_index))
    }

    /// The last index in s of value, a string or character, looking back from from-index.
    /// nil if there is none.
    fn last_index_of(s: &Value, value: &Value) -> Result<Option<usize>> {
        Ok(s.to_str()?.last_index_of(needle(value)?.as_str(), i64::MAX))
    }

    #[overload]
    fn last_index_of_from_index(s: &Value, value: &Value, from_index: i64) -> Result<Option<usize>> {
        Ok(s.to_str()?.last_index_of(needle(value)?.as_str(), from_index))
    }

    /// One string of the items of coll, each as str gives it, with separator between them.
    fn join(coll: Value) -> Result<Text> {
        join("", coll)
    }

    #[overload]
    fn join_separator(separator: &Value, coll: Value) -> Result<Text> {
        if separator.is_nil() { join("", coll) } else { join(separator.to_str()?.as_str(), coll) }
    }

    /// A vector of the parts of s between the matches of re. A positive limit is the most parts to give.
    /// Empty parts at the end are dropped, unless there is a limit other than zero.
    fn split(s: &Value, re: &Value) -> Result<Value> {
        split(s, re, 0)
    }

    #[overload]
    fn split_limit(s: &Value, re: &Value, limit: i32) -> Result<Value> {
        split(s, re, limit.into())
    }

    /// A vector of the lines of s, which end in LF or CRLF. Empty lines at the end are dropped.
    fn split_lines(s: &Value) -> Result<Value> {
        Ok(split_lines(s.char_sequence()?.as_str()))
    }

    /// s with every occurrence of target replaced. A character is replaced by a character and a string by a
    /// string. A pattern is replaced by a string, in which $1 and ${name} stand for groups, or by what a
    /// function returns for the match.
    fn replace(s: &Value, target: &Value, replacement: &Value) -> Result<Ref<Str>> {
        replace(s, target, replacement, true)
    }

    /// Does as replace, for the first occurrence alone.
    fn replace_first(s: &Value, target: &Value, replacement: &Value) -> Result<Ref<Str>> {
        replace(s, target, replacement, false)
    }

    /// replacement with its dollar signs and backslashes escaped, so that replace inserts it as it is.
    fn re_quote_replacement(replacement: &Value) -> Result<String> {
        Ok(regex::quote_replacement(replacement.to_str()?.as_str()))
    }

    /// s with each character for which cmap returns a true value replaced by the text of that value.
    fn escape(s: &Value, cmap: &Value) -> Result<Text> {
        let string = s.char_sequence()?;
        let mut text = Text::with_capacity(string.as_str().len() * 2);
        for unit in utf16::units(string.as_str()) {
            match cmap.call([Value::char(unit)])? {
                escaped if escaped.is_truthy() => push_value(&mut text, &escaped)?,
                _ => text.push_unit(unit),
            }
        }
        Ok(text)
    }
}
