//! `Properties`, and the format of its files.

use std::fmt::Write;

use clj_runtime::io::{self, ByteInput, ByteOutput, Charset, Input};
use clj_runtime::{Result, Text, Value, builtins, classes, map, throw};

use super::{PROPERTIES, dictionary, hashed, iterator};

const BLANKS: [char; 3] = [' ', '\t', '\x0c'];
const ESCAPES: [(char, char); 4] = [('t', '\t'), ('n', '\n'), ('r', '\r'), ('f', '\x0c')];

pub(crate) fn empty() -> Result<Value> {
    hashed::new_table(&PROPERTIES, Value::NIL)
}

/// Gives the value that was there.
pub(crate) fn set(this: &Value, name: Value, value: Value) -> Result<Option<Value>> {
    dictionary::expect(this)?
        .put(name.checked_instance(&classes::STRING)?, value.checked_instance(&classes::STRING)?)
}

pub(crate) fn remove(this: &Value, name: &Value) -> Result<Option<Value>> {
    dictionary::expect(this)?.remove(name)
}

pub(crate) fn get(this: &Value, name: &str) -> Result<Option<Value>> {
    Ok(this.get(&name.into())?.filter(|value| value.as_str().is_some()))
}

/// The entries of a file, each on one line.
fn logical_lines(text: &str) -> Vec<String> {
    let (mut lines, mut continues) = (Vec::<String>::new(), false);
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
    let (mut text, mut chars) = (Text::new(), line.chars());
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
        false => Input::of(source)?,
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
    let (mut text, is_stream) = (String::new(), target.is_instance(&classes::OUTPUT_STREAM));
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

builtins! { pub static MEMBERS in "java.util.Properties";
    "new" { fn() -> Result<Value> { empty() } }
    ".clone" { fn(this: Value) -> Result<Value> { hashed::new_table(&PROPERTIES, this) } }
    ".getProperty" {
        fn(this: &Value, name: &str) -> Result<Option<Value>> { get(this, name) }
        fn(this: &Value, name: &str, default: Value) -> Result<Value> { Ok(get(this, name)?.unwrap_or(default)) }
    }
    ".setProperty" { fn(this: &Value, name: Value, value: Value) -> Result<Option<Value>> { set(this, name, value) } }
    ".stringPropertyNames" { fn(this: Value) -> Result<Value> { hashed::new_table(&super::HASH_SET, map::keys(this)?) } }
    ".propertyNames" { fn(this: Value) -> Result<Value> { iterator::enumeration(&super::COLLECTION_ITERATOR, map::keys(this)?) } }
    ".load" { fn(this: &Value, source: &Value) -> Result<()> { load(this, source) } }
    ".store" { fn(this: &Value, target: &Value, comment: &Value) -> Result<()> { store(this, target, comment) } }
}
