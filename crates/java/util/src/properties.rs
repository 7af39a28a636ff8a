//! `Properties`, and the format of its files.

use std::fmt::Write;

use clj_runtime::io::{self, ByteInput, ByteOutput, Charset, Input};
use clj_runtime::{Class, Result, Text, Value, classes, members, number, throw};

use super::hashed::Table;
use super::view::{self, Shows};
use super::{PROPERTIES, dictionary, hashed, iterator};

const BLANKS: [char; 3] = [' ', '\t', '\x0c'];
const ESCAPES: [(char, char); 4] = [('t', '\t'), ('n', '\n'), ('r', '\r'), ('f', '\x0c')];

/// A `Properties` with no entries.
pub fn empty() -> Result<Value> {
    hashed::new_table(&PROPERTIES, Value::NIL)
}

/// Gives the value that was there.
pub fn set(this: &Value, name: Value, value: Value) -> Result<Option<Value>> {
    dictionary::expect(this)?
        .put(name.checked_instance(&classes::STRING)?, value.checked_instance(&classes::STRING)?)
}

/// Takes a property out, and gives what it was.
pub fn remove(this: &Value, name: &Value) -> Result<Option<Value>> {
    dictionary::expect(this)?.remove(name)
}

/// The property called `name`.
pub fn get(this: &Value, name: &str) -> Result<Option<Value>> {
    let name = Value::from(name);
    let mut found = layers(this).map(|layer| Ok(layer.get(&name)?.filter(|value| value.as_str().is_some())));
    found.find_map(Result::transpose).transpose()
}

/// A `Properties`, its defaults, theirs and so on.
fn layers(this: &Value) -> impl Iterator<Item = &Value> {
    std::iter::successors(Some(this), |layer| {
        Some(&layer.downcast::<Table>()?.defaults).filter(|it| !it.is_nil())
    })
}

/// A view of the names, defaults included, whose values pass `test`. They are in the order of a map of `class`.
fn names(this: &Value, class: &'static Class, test: fn(&Value, &Value) -> bool) -> Result<Value> {
    let table = hashed::new_table(class, Value::NIL)?;
    for entry in layers(this).collect::<Vec<_>>().into_iter().rev().flat_map(Value::entries) {
        let (name, value) = entry?;
        if test(&name, &value) {
            dictionary::expect(&table)?.put(name, value)?;
        }
    }
    Ok(view::of_map(table, Shows::Keys))
}

/// The entries of a file, each on one line.
fn logical_lines(text: &str) -> Vec<String> {
    let mut lines = Vec::<String>::new();
    let mut continues = false;
    for line in text.replace("\r\n", "\n").split(['\n', '\r']).map(|line| line.trim_start_matches(BLANKS)) {
        if !continues && (line.is_empty() || line.starts_with(['#', '!'])) {
            continue;
        }
        let earlier = if continues { lines.pop() } else { None };
        continues = (line.len() - line.trim_end_matches('\\').len()) % 2 == 1;
        lines.push(earlier.unwrap_or_default() + &line[..line.len() - usize::from(continues)]);
    }
    lines
}

/// The text of `line` up to the first of `ends` that is not escaped, and the rest.
fn unescape_until<'a>(line: &'a str, ends: &[char]) -> Result<(Text, &'a str)> {
    let mut text = Text::new();
    let mut chars = line.chars();
    while !chars.as_str().starts_with(ends) {
        match (chars.next(), chars.clone().next()) {
            (None, _) => break,
            (Some('\\'), Some('u')) => {
                let digits: String = chars.by_ref().take(5).skip(1).collect();
                let unit = u16::from_str_radix(&digits, 16).ok().filter(|_| digits.len() == 4);
                text.extend([
                    unit.ok_or_else(|| throw!(ILLEGAL_ARGUMENT_EXCEPTION, "Malformed \\uxxxx encoding."))?
                ]);
            }
            (Some('\\'), Some(escaped)) => {
                chars.next();
                text.push(
                    ESCAPES.iter().find(|(name, _)| *name == escaped).map_or(escaped, |(_, meant)| *meant),
                );
            }
            (Some(plain), _) => text.push(plain),
        }
    }
    Ok((text, chars.as_str()))
}

fn load(this: &Value, source: &Value) -> Result<()> {
    let reader = match source.is_instance(&classes::INPUT_STREAM) {
        true => Input::decoding(&classes::READER, &*ByteInput::of(source)?, Charset::Latin1),
        false => Input::of(source)?.into_owned(),
    };
    logical_lines(reader.read_to_end()?.as_str()).iter().try_for_each(|line| {
        let (name, rest) = unescape_until(line, &['=', ':', ' ', '\t', '\x0c'])?;
        let rest = rest.trim_start_matches(BLANKS);
        let (value, _) =
            unescape_until(rest.strip_prefix(['=', ':']).unwrap_or(rest).trim_start_matches(BLANKS), &[])?;
        set(this, name.into(), value.into()).map(drop)
    })
}

fn escape(text: &str, is_name: bool, is_ascii: bool, out: &mut String) {
    for (index, c) in text.chars().enumerate() {
        match ESCAPES.iter().find(|(_, meant)| *meant == c) {
            Some(&(name, _)) => out.extend(['\\', name]),
            None if "\\=:#!".contains(c) || c == ' ' && (is_name || index == 0) => out.extend(['\\', c]),
            None if is_ascii && !(' '..='~').contains(&c) => {
                c.encode_utf16(&mut [0; 2]).iter().for_each(|unit| _ = write!(out, "\\u{unit:04X}"));
            }
            None => out.push(c),
        }
    }
}

fn store(this: &Value, target: &Value, comment: &Value) -> Result<()> {
    let mut text = String::new();
    let is_stream = target.is_instance(&classes::OUTPUT_STREAM);
    let now = Value::from(clj_runtime::Ref::new(clj_runtime::literal::Date::now())).to_string();
    comment
        .as_str()
        .into_iter()
        .flat_map(str::lines)
        .chain([&*now])
        .for_each(|line| _ = writeln!(text, "#{line}"));
    let entries =
        this.entries().map(|entry| entry.map(|(name, value)| (name.to_string(), value.to_string())));
    for (name, value) in entries.collect::<Result<std::collections::BTreeMap<_, _>>>()? {
        escape(&name, true, is_stream, &mut text);
        text.push('=');
        escape(&value, false, is_stream, &mut text);
        text.push('\n');
    }
    if is_stream {
        ByteOutput::of(target).and_then(|stream| stream.write(text.as_bytes()).and_then(|()| stream.flush()))
    } else {
        io::write(target, &text).and_then(|()| io::flush(target))
    }
}

#[members]
impl java::util::Properties {
    fn new() -> Result<Value> {
        empty()
    }

    #[overload]
    fn new_with_defaults(defaults_or_capacity: Value) -> Result<Value> {
        if number::is_number(&defaults_or_capacity) {
            return hashed::new_table(&PROPERTIES, defaults_or_capacity);
        }
        hashed::with_defaults(defaults_or_capacity.nil_or_instance(&PROPERTIES)?)
    }

    fn get_property(this: &Value, name: &str) -> Result<Option<Value>> {
        get(this, name)
    }

    #[overload]
    fn get_property_default(this: &Value, name: &str, default: Value) -> Result<Value> {
        Ok(get(this, name)?.unwrap_or(default))
    }

    fn set_property(this: &Value, name: Value, value: Value) -> Result<Option<Value>> {
        set(this, name, value)
    }

    fn string_property_names(this: &Value) -> Result<Value> {
        names(this, &super::HASH_MAP, |name, value| name.as_str().is_some() && value.as_str().is_some())
            .map(|names| view::unmodifiable(&super::UNMODIFIABLE_SET, names))
    }

    fn property_names(this: &Value) -> Result<Value> {
        iterator::enumeration(&super::COLLECTION_ITERATOR, names(this, &super::HASHTABLE, |_, _| true)?)
    }

    fn load(this: &Value, source: &Value) -> Result<()> {
        load(this, source)
    }

    fn store(this: &Value, target: &Value, comment: &Value) -> Result<()> {
        store(this, target, comment)
    }
}
