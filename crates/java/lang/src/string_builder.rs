//! `StringBuilder` and `StringBuffer`.

use std::ops::Range;

use clj_host::slice;
use clj_host::{INTERCEPTORS, Request, Target};
use clj_java_util::synchronized::{holding_own_monitor, is_synchronized};
use clj_runtime::heap::{check_capacity, check_room};
use clj_runtime::io::Writer;
use clj_runtime::string::{check_range, index_error, utf16};
use clj_runtime::{
    Class, Guarded, Object, Ref, Result, Str, Text, Trace, Value, classes, heap_type, members, number, throw,
};
use linkme::distributed_slice;

use crate::character;
use crate::string::{index_or_minus_one, needle, part_of, text_or_chars};

/// It keeps UTF-16 units, since most of its methods take an index.
#[derive(Trace)]
struct StringBuilder(Guarded<Vec<u16>>, &'static Class);

heap_type!(StringBuilder);

/// A builder of `class`, from a capacity or some text.
fn builder(class: &'static Class, start: &Value) -> Result<Ref<StringBuilder>> {
    let units = match number::as_fixed_integer(start) {
        Some(capacity @ ..0) => return Err(throw!(NEGATIVE_ARRAY_SIZE_EXCEPTION, "{capacity}")),
        Some(_) => Vec::with_capacity(16),
        None => start.char_sequence()?.units().collect(),
    };
    Ok(Ref::new(StringBuilder(Guarded::new(units), class)))
}

#[members]
impl java::io::StringWriter {
    fn get_buffer(this: &Value) -> Result<Value> {
        let make = |text: &str| {
            Ref::new(StringBuilder(Guarded::new(utf16::units(text).collect()), &classes::STRING_BUFFER))
                .into()
        };
        let writer = this.expect::<Writer>(&classes::STRING_WRITER)?;
        Ok(writer.buffer(make, |buffer, text| append(buffer, &text.into()).map(drop)))
    }
}

pub(crate) fn is_builder(value: &Value) -> bool {
    value.is_a::<StringBuilder>()
}

/// Whether `value` is a builder that no other thread can reach.
fn is_local(value: &Value) -> bool {
    value.downcast::<StringBuilder>().is_some_and(|builder| !builder.0.is_shared())
}

#[distributed_slice(INTERCEPTORS)]
fn hold_own_monitor(request: &Request, class: &'static Class, count: usize) -> Option<Result<Target>> {
    let around = |member: &Value, args: &mut [Value]| holding_own_monitor(member, args, is_local);
    (class == &classes::STRING_BUFFER && is_synchronized(request))
        .then(|| Ok(request.declared(class, count)?.within(around)))
}

fn read<T>(this: &Value, look: impl FnOnce(&Vec<u16>) -> Result<T>) -> Result<T> {
    this.expect::<StringBuilder>(&classes::STRING_BUILDER)?.0.read(look)
}

/// Changes the units, and gives the builder back.
#[inline(always)]
fn edit(this: &Value, change: impl FnOnce(&mut Vec<u16>) -> Result<()>) -> Result<Value> {
    this.expect::<StringBuilder>(&classes::STRING_BUILDER)?.0.update(change).map(|()| this.clone())
}

fn check_index(index: i64, units: &[u16]) -> Result<usize> {
    usize::try_from(index)
        .ok()
        .filter(|&index| index < units.len())
        .ok_or_else(|| index_error(index, units.len()))
}

pub(crate) fn unit_at(this: &Value, index: i64) -> Result<u16> {
    read(this, |units| Ok(units[check_index(index, units)?]))
}

pub(crate) fn substring(this: &Value, start: i64, end: i64) -> Result<Ref<Str>> {
    read(this, |units| Ok(Str::of_units(units[check_range(start, end, units.len())?].iter().copied())))
}

fn index_of(this: &Value, target: &Value, from: i64) -> Result<i32> {
    let target: Vec<_> = needle(target)?.units().collect();
    read(this, |units| {
        let from = from.clamp(0, units.len() as i64) as usize;
        Ok(index_or_minus_one((from..=units.len()).find(|&at| units[at..].starts_with(&target))))
    })
}

fn last_index_of(this: &Value, target: &Value, from: i64) -> Result<i32> {
    let target: Vec<_> = needle(target)?.units().collect();
    read(this, |units| {
        let places = from.saturating_add(1).clamp(0, units.len() as i64 + 1) as usize;
        Ok(index_or_minus_one((0..places).rfind(|&at| units[at..].starts_with(&target))))
    })
}

/// Part of an array of characters, up to a count; or of a text, up to an index.
fn part(text: &Value, start: i32, count_or_end: i32) -> Result<Value> {
    match text.as_array() {
        Some(_) => slice(text, start, count_or_end),
        None => part_of(text, start.into(), count_or_end.into()).map(Value::from),
    }
}

fn insert(this: &Value, at: i64, value: &Value) -> Result<Value> {
    splice(this, value, |length| check_range(at, length as i64, length).map(|tail| tail.start..tail.start))
}

/// Reverses all but the two halves of each pair.
fn reverse(units: &mut [u16]) {
    let is_pair = |high: &u16, low: &u16| (0xd800..0xdc00).contains(high) && (0xdc00..0xe000).contains(low);
    units.chunk_by_mut(is_pair).for_each(<[u16]>::reverse);
    units.reverse();
}

/// Puts the text of `value` in the place that `choose` picks, given the length.
fn splice(this: &Value, value: &Value, choose: impl FnOnce(usize) -> Result<Range<usize>>) -> Result<Value> {
    let text = text_or_chars(value)?;
    edit(this, |units| {
        check_capacity(units.len() + text.len_utf16())?;
        match choose(units.len())? {
            place if place.start == units.len() && text.is_ascii() => {
                units.extend(text.as_str().bytes().map(u16::from))
            }
            place if place.start == units.len() => units.extend(text.units()),
            place => drop(units.splice(place, text.units())),
        }
        Ok(())
    })
}

#[inline(always)]
pub(crate) fn append(this: &Value, value: &Value) -> Result<Value> {
    let in_spare_room = || {
        let (builder, unit) = (this.downcast::<StringBuilder>()?, value.as_char()?);
        builder.0.while_local(|units| (units.len() < units.capacity()).then(|| units.push(unit)))
    };
    in_spare_room().map_or_else(|| append_anything(this, value), |()| Ok(this.clone()))
}

#[inline(never)]
fn append_anything(this: &Value, value: &Value) -> Result<Value> {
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
    const CLASS_FIELD: Option<usize> = Some(std::mem::offset_of!(StringBuilder, 1));

    fn class(this: &Ref<Self>) -> &'static Class {
        this.1
    }

    fn compare_to(this: &Ref<Self>, other: &Value) -> Result<i32> {
        // Two cells are never held at once, so it takes a block of one at a time.
        const BLOCK: usize = 64;
        let mut start = 0;
        loop {
            let (theirs, their_length) = read(other, |units| {
                Ok((units.iter().skip(start).take(BLOCK).copied().collect::<Vec<_>>(), units.len()))
            })?;
            let difference = this.0.read(|units| {
                let unequal = units.iter().skip(start).zip(&theirs).find(|(ours, theirs)| ours != theirs);
                let has_ended = start + BLOCK >= units.len().min(their_length);
                (unequal.map(|(&ours, &theirs)| i32::from(ours) - i32::from(theirs)))
                    .or(has_ended.then_some(units.len() as i32 - their_length as i32))
            });
            match difference {
                Some(difference) => return Ok(difference),
                None => start += BLOCK,
            }
        }
    }

    fn seq(this: Ref<Self>) -> Result<Value> {
        clj_runtime::string::seq_of_changing(this.into())
    }

    fn count(this: &Ref<Self>) -> Result<usize> {
        Ok(this.0.read(Vec::len))
    }

    fn nth(this: &Ref<Self>, index: i64) -> Result<Option<Value>> {
        Ok(this.0.read(|units| units.get(usize::try_from(index).ok()?).copied().map(Value::char)))
    }

    fn to_text(this: &Ref<Self>) -> Result<Ref<Str>> {
        Ok(this.0.read(|units| Str::of_units(units.iter().copied())))
    }

    fn write_string(this: &Ref<Self>, out: &mut Text) -> Result<()> {
        this.0.read(|units| out.extend(units.iter().copied()));
        Ok(())
    }
}

#[members]
impl java::lang::StringBuilder {
    fn new() -> Result<Ref<StringBuilder>> {
        builder(&classes::STRING_BUILDER, &Value::int(0))
    }

    #[overload]
    fn new_with_start(start: &Value) -> Result<Ref<StringBuilder>> {
        builder(&classes::STRING_BUILDER, start)
    }
}

#[members]
impl java::lang::StringBuffer {
    fn new() -> Result<Ref<StringBuilder>> {
        builder(&classes::STRING_BUFFER, &Value::int(0))
    }

    #[overload]
    fn new_with_start(start: &Value) -> Result<Ref<StringBuilder>> {
        builder(&classes::STRING_BUFFER, start)
    }
}

#[members]
impl java::lang::AbstractStringBuilder {
    fn ensure_capacity(_this: &Value, _capacity: i32) {}

    fn trim_to_size(_this: &Value) {}

    #[compiler(leaf)]
    fn length(this: &Value) -> Result<i32> {
        read(this, |units| Ok(units.len() as i32))
    }

    #[compiler(leaf)]
    fn is_empty(this: &Value) -> Result<bool> {
        read(this, |units| Ok(units.is_empty()))
    }

    #[compiler(leaf)]
    fn char_at(this: &Value, index: i64) -> Result<u16> {
        unit_at(this, index)
    }

    fn substring(this: &Value, start: i64) -> Result<Ref<Str>> {
        substring(this, start, this.count()? as i64)
    }

    #[overload]
    fn substring_end(this: &Value, start: i64, end: i64) -> Result<Ref<Str>> {
        substring(this, start, end)
    }

    fn index_of(this: &Value, target: &Value) -> Result<i32> {
        index_of(this, target, 0)
    }

    #[overload]
    fn index_of_from(this: &Value, target: &Value, from: i64) -> Result<i32> {
        index_of(this, target, from)
    }

    fn last_index_of(this: &Value, target: &Value) -> Result<i32> {
        last_index_of(this, target, i64::MAX)
    }

    #[overload]
    fn last_index_of_from(this: &Value, target: &Value, from: i64) -> Result<i32> {
        last_index_of(this, target, from)
    }

    fn append(this: &Value, value: &Value) -> Result<Value> {
        append(this, value)
    }

    #[overload]
    fn append_count_or_end(this: &Value, text: &Value, start: i32, count_or_end: i32) -> Result<Value> {
        append(this, &part(text, start, count_or_end)?)
    }

    fn repeat(this: &Value, text: &Value, count: i32) -> Result<Value> {
        let text = if text.is_nil() { text_or_chars(text)? } else { needle(text)? };
        append(this, &crate::string::repeat(text.as_str(), count)?.into())
    }

    fn append_code_point(this: &Value, code: i64) -> Result<Value> {
        append(this, character::string_of(code)?.as_value())
    }

    fn insert(this: &Value, at: i64, value: &Value) -> Result<Value> {
        insert(this, at, value)
    }

    #[overload]
    fn insert_count_or_end(
        this: &Value,
        at: i64,
        text: &Value,
        start: i32,
        count_or_end: i32,
    ) -> Result<Value> {
        insert(this, at, &part(text, start, count_or_end)?)
    }

    fn replace(this: &Value, start: i64, end: i64, text: &Value) -> Result<Value> {
        replace(this, start, end, text)
    }

    fn delete(this: &Value, start: i64, end: i64) -> Result<Value> {
        replace(this, start, end, &"".into())
    }

    #[compiler(leaf)]
    fn delete_char_at(this: &Value, index: i64) -> Result<Value> {
        edit(this, |units| check_index(index, units).map(|index| units.remove(index)).map(drop))
    }

    #[compiler(leaf)]
    fn set_char_at(this: &Value, index: i64, c: &Value) -> Result<()> {
        let unit = number::to_char(c)?;
        edit(this, |units| check_index(index, units).map(|index| units[index] = unit)).map(drop)
    }

    #[compiler(leaf)]
    fn set_length(this: &Value, length: i32) -> Result<()> {
        let negative =
            |_| throw!(STRING_INDEX_OUT_OF_BOUNDS_EXCEPTION, "String index out of range: {length}");
        let length = check_room::<u16>(length.try_into().map_err(negative)?)?;
        edit(this, |units| {
            units.resize(length, 0);
            Ok(())
        })
        .map(drop)
    }

    fn reverse(this: &Value) -> Result<Value> {
        edit(this, |units| {
            reverse(units);
            Ok(())
        })
    }
}
