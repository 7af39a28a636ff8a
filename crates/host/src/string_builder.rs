//! `StringBuilder` and `StringBuffer`.

use std::ops::Range;

use clj_runtime::heap::{check_capacity, check_room};
use clj_runtime::string::{check_range, index_error};
use clj_runtime::{
    Class, Guarded, Object, Ref, Result, Text, Value, Visitor, builtins, classes, heap_type, number, throw,
};

use crate::character;
use crate::string::text_or_chars;

/// It keeps UTF-16 units, since most of its methods take an index.
struct StringBuilder(Guarded<Vec<u16>>, &'static Class);

heap_type!(StringBuilder);

/// A builder of `class`, from a capacity or some text.
fn builder(class: &'static Class, start: &Value) -> Result<Ref<StringBuilder>> {
    let units = match number::as_fixed_integer(start) {
        Some(capacity @ ..0) => return Err(throw!(NEGATIVE_ARRAY_SIZE_EXCEPTION, "{capacity}")),
        Some(_) => Vec::new(),
        None => start.char_sequence()?.units().collect(),
    };
    Ok(Ref::new(StringBuilder(Guarded::new(units), class)))
}

fn read<T>(this: &Value, look: impl FnOnce(&Vec<u16>) -> Result<T>) -> Result<T> {
    this.expect::<StringBuilder>(&classes::STRING_BUILDER)?.0.read(look)
}

/// Changes the units, and gives the builder back.
fn edit(this: &Value, change: impl FnOnce(&mut Vec<u16>) -> Result<()>) -> Result<Value> {
    this.expect::<StringBuilder>(&classes::STRING_BUILDER)?.0.update(change).map(|()| this.clone())
}

fn check_index(index: i64, units: &[u16]) -> Result<usize> {
    usize::try_from(index)
        .ok()
        .filter(|&index| index < units.len())
        .ok_or_else(|| index_error(index, units.len()))
}

/// Puts the text of `value` in the place that `choose` picks, given the length.
fn splice(this: &Value, value: &Value, choose: impl FnOnce(usize) -> Result<Range<usize>>) -> Result<Value> {
    let text = text_or_chars(value)?;
    edit(this, |units| {
        check_capacity(units.len() + text.len_utf16())?;
        match choose(units.len())? {
            place if place.start == units.len() => units.extend(text.units()),
            place => drop(units.splice(place, text.units())),
        }
        Ok(())
    })
}

pub(crate) fn append(this: &Value, value: &Value) -> Result<Value> {
    match value.as_char() {
        Some(unit) => edit(this, |units| check_capacity(units.len() + 1).map(|_| units.push(unit))),
        None => splice(this, value, |length| Ok(length..length)),
    }
}

/// An `end` beyond the text stands for its length.
fn replace(this: &Value, start: i64, end: i64, text: &Value) -> Result<Value> {
    splice(this, text, |length| check_range(start, end.min(length as i64), length))
}

impl Object for StringBuilder {
    fn class(this: &Ref<Self>) -> &'static Class {
        this.1
    }

    fn visit(&self, visitor: &mut Visitor) {
        visitor.all(&self.0);
    }

    fn compare_to(this: &Ref<Self>, other: &Value) -> Result<i32> {
        other.expect::<StringBuilder>(&classes::STRING_BUILDER)?;
        Ok(this.as_value().to_str()?.compare(&other.to_str()?))
    }

    fn seq(this: Ref<Self>) -> Result<Value> {
        Value::from(this.as_value().to_str()?).seq()
    }

    fn count(this: &Ref<Self>) -> Result<usize> {
        Ok(this.0.read(Vec::len))
    }

    fn nth(this: &Ref<Self>, index: i64) -> Result<Option<Value>> {
        Ok(this.0.read(|units| units.get(usize::try_from(index).ok()?).copied().map(Value::char)))
    }

    fn write_string(this: &Ref<Self>, out: &mut Text) -> Result<()> {
        this.0.read(|units| out.extend(units.iter().copied()));
        Ok(())
    }
}

builtins! { pub static STRING_BUILDER in "java.lang.StringBuilder";
    "new" {
        fn() -> Result<Ref<StringBuilder>> { builder(&classes::STRING_BUILDER, &Value::int(0)) }
        fn(start: &Value) -> Result<Ref<StringBuilder>> { builder(&classes::STRING_BUILDER, start) }
    }
}

builtins! { pub static STRING_BUFFER in "java.lang.StringBuffer";
    "new" {
        fn() -> Result<Ref<StringBuilder>> { builder(&classes::STRING_BUFFER, &Value::int(0)) }
        fn(start: &Value) -> Result<Ref<StringBuilder>> { builder(&classes::STRING_BUFFER, start) }
    }
}

builtins! { pub static MEMBERS in "java.lang.AbstractStringBuilder";
    ".ensureCapacity" { fn(this: &Value, capacity: i32) -> () {} }
    ".trimToSize" { fn(this: &Value) -> () {} }
    ".length" { fn(this: &Value) -> Result<i32> { read(this, |units| Ok(units.len() as i32)) } }
    ".isEmpty" { fn(this: &Value) -> Result<bool> { read(this, |units| Ok(units.is_empty())) } }
    ".charAt" {
        fn(this: &Value, index: i64) -> Result<u16> {
            read(this, |units| Ok(units[check_index(index, units)?]))
        }
    }
    ".append" {
        fn(this: &Value, value: &Value) -> Result<Value> { append(this, value) }
        fn(this: &Value, text: &Value, start: i64, end: i64) -> Result<Value> {
            let end = if text.as_array().is_some() { start.saturating_add(end) } else { end };
            append(this, text_or_chars(text)?.substring(start, end)?.as_value())
        }
    }
    ".appendCodePoint" {
        fn(this: &Value, code: i64) -> Result<Value> { append(this, character::string_of(code)?.as_value()) }
    }
    ".insert" {
        fn(this: &Value, at: i64, value: &Value) -> Result<Value> {
            splice(this, value, |length| {
                check_range(at, length as i64, length).map(|tail| tail.start..tail.start)
            })
        }
    }
    ".replace" {
        fn(this: &Value, start: i64, end: i64, text: &Value) -> Result<Value> {
            replace(this, start, end, text)
        }
    }
    ".delete" {
        fn(this: &Value, start: i64, end: i64) -> Result<Value> { replace(this, start, end, &"".into()) }
    }
    ".deleteCharAt" {
        fn(this: &Value, index: i64) -> Result<Value> {
            edit(this, |units| check_index(index, units).map(|index| units.remove(index)).map(drop))
        }
    }
    ".setCharAt" {
        fn(this: &Value, index: i64, c: &Value) -> Result<()> {
            let unit = number::to_char(c)?;
            edit(this, |units| check_index(index, units).map(|index| units[index] = unit)).map(drop)
        }
    }
    ".setLength" {
        fn(this: &Value, length: i32) -> Result<()> {
            let negative =
                |_| throw!(STRING_INDEX_OUT_OF_BOUNDS_EXCEPTION, "String index out of range: {length}");
            let length = check_room::<u16>(length.try_into().map_err(negative)?)?;
            edit(this, |units| {
                units.resize(length, 0);
                Ok(())
            })
            .map(drop)
        }
    }
    ".reverse" {
        fn(this: &Value) -> Result<Value> {
            let reversed: Text = this.to_str()?.as_str().chars().rev().collect();
            replace(this, 0, i64::MAX, &reversed.into())
        }
    }
}
