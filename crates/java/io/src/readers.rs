//! The readers.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use clj_runtime::io::{self, ByteInput, Charset, Input};
use clj_runtime::{Ref, Result, Str, Text, Value, array, classes, members, number, throw};

use smallvec::SmallVec;

use super::charset::{charset, coding, historical_name};
use super::streams::file_input;
use super::*;

/// Waits for some text, and takes with it all that has arrived and fits.
fn read_into(this: &Value, target: &Value, window: Range<usize>) -> Result<i32> {
    let reader = Input::of(this)?;
    let out = &array::units(target)?[window];
    let mut count = reader.read_into(out)?;
    while (1..out.len()).contains(&count)
        && reader.is_ready()?
        && let more @ 1.. = reader.read_into(&out[count..])?
    {
        count += more;
    }
    Ok(if count == 0 && !out.is_empty() { -1 } else { count as i32 })
}

/// The next unit or -1, which `read` gives unless it is at hand.
#[inline(always)]
fn next_unit(this: &Value, read: fn(&Input) -> Result<Option<u16>>) -> Result<i32> {
    #[cold]
    fn slowly(this: &Value, read: fn(&Input) -> Result<Option<u16>>) -> Result<i32> {
        Ok(read(&*Input::of(this)?)?.map_or(-1, i32::from))
    }
    Input::plain_unit_of(this).map_or_else(|| slowly(this, read), |unit| Ok(unit.into()))
}

fn skip(this: &Value, count: usize) -> Result<usize> {
    let reader = Input::of(this)?;
    let mut left = count;
    while left > 0
        && let skipped @ 1.. = reader.read_units(left)?.len()
    {
        left -= skipped;
    }
    Ok(count - left)
}

fn unread(this: &Value, pushed: &Value) -> Result<()> {
    match pushed.is_heap() && pushed.as_array().is_some() {
        true => Input::of(this)?.unread(&array::to_units(pushed)?),
        false => Input::of(this)?.unread(&[number::to_int(pushed)? as u16]),
    }
}

fn is_markable(reader: &Value) -> bool {
    !reader.is_instance(&classes::PUSHBACK_READER) && !reader.is_instance(&INPUT_STREAM_READER)
}

/// Throws unless `reader` is of a class that can go back to a mark.
fn check_markable(reader: &Value, operation: &str) -> Result<()> {
    match is_markable(reader) {
        true => Ok(()),
        false if reader.is_instance(&classes::PUSHBACK_READER) => {
            Err(throw!(IO_EXCEPTION, "mark/reset not supported"))
        }
        false => Err(throw!(IO_EXCEPTION, "{operation}() not supported")),
    }
}

/// One if the end of the input has ended a line, which then counts as any other.
fn last_line(reader: &Input) -> u32 {
    (reader.is_at_line_start() && reader.position().column > 1).into()
}

/// The number of the line that a reader is on, if its first has the number `first`.
fn line_number(reader: &Value, first: u32) -> Result<i32> {
    let reader = Input::of(reader)?;
    Ok(reader.position().line.wrapping_add(first + last_line(&reader)).wrapping_sub(1) as i32)
}

fn set_line_number(reader: &Value, first: u32, line: i32) -> Result<()> {
    let reader = Input::of(reader)?;
    reader.set_line((line as u32).wrapping_add(1).wrapping_sub(first + last_line(&reader)));
    Ok(())
}

// Each of these is a view of another reader.
#[members]
impl
    (
        java::io::BufferedReader,
        java::io::LineNumberReader,
        java::io::PushbackReader,
        clojure::lang::LineNumberingPushbackReader,
    )
{
    fn new(reader: &Value) -> Result<Ref<Input>> {
        Ok(Input::of(reader)?.view(Self::owner()))
    }

    #[overload]
    fn new_with_size(reader: &Value, size: i32) -> Result<Ref<Input>> {
        if size <= 0 {
            let what = if Self::owner().extends(&classes::PUSHBACK_READER) { "size" } else { "Buffer size" };
            return Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "{what} <= 0"));
        }
        Ok(Input::of(reader)?.view(Self::owner()))
    }
}

#[members]
impl java::io::Reader {
    fn read(this: &Value) -> Result<i32> {
        next_unit(this, Input::read_unit)
    }

    #[overload]
    fn read_target(this: &Value, target: &Value) -> Result<i32> {
        if target.as_array().is_none() && !target.is_nil() {
            let count =
                clj_runtime::prelude::call_member(&classes::READER, "%fill", [this.clone(), target.clone()]);
            return number::to_int(&count?);
        }
        read_into(this, target, 0..array::length(target)?)
    }

    #[overload]
    fn read_count(this: &Value, target: &Value, start: i32, count: i32) -> Result<i32> {
        read_into(this, target, window(target, start, count)?)
    }

    fn read_all_as_string(this: &Value) -> Result<Ref<Str>> {
        Input::of(this)?.read_to_end()
    }

    fn skip(this: &Value, count: i64) -> Result<usize> {
        match usize::try_from(count) {
            Ok(count) => skip(this, count),
            Err(_) if this.is_instance(&classes::STRING_READER) => {
                Err(clj_host::not_available("Skipping backwards"))
            }
            Err(_) => Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "skip value is negative")),
        }
    }

    fn transfer_to(this: &Value, writer: &Value) -> Result<usize> {
        let mut total = 0;
        while let units @ [_, ..] = Input::of(this)?.read_units(usize::MAX)?.as_slice() {
            io::write(writer, units.iter().copied().collect::<Text>().as_str())?;
            total += units.len();
        }
        Ok(total)
    }

    fn ready(this: &Value) -> Result<bool> {
        Input::of(this)?.is_ready()
    }

    fn mark_supported(this: &Value) -> bool {
        is_markable(this)
    }

    fn mark(this: &Value, limit: i32) -> Result<()> {
        check_markable(this, "mark")?;
        if limit < 0 {
            return Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "Read-ahead limit < 0"));
        }
        Input::of(this).map(|reader| reader.mark())
    }

    fn reset(this: &Value) -> Result<()> {
        check_markable(this, "reset")?;
        Input::of(this)?.reset().then_some(()).ok_or_else(|| throw!(IO_EXCEPTION, "Stream not marked"))
    }

    fn close(this: &Value) -> Result<()> {
        Input::of(this)?.close()
    }
}

#[members]
impl java::io::StringReader {
    fn new(text: &str) -> Ref<Input> {
        let reader = Input::of_string(&classes::STRING_READER, text);
        reader.mark();
        reader
    }
}

#[members]
impl java::io::CharArrayReader {
    fn new(chars: &Value) -> Result<Ref<Input>> {
        Ok(Input::over(&CHAR_ARRAY_READER, array::to_units(chars)?.into_iter().collect::<Text>().as_str()))
    }
}

#[members]
impl java::io::InputStreamReader {
    fn new(stream: &Value) -> Result<Ref<Input>> {
        Ok(Input::decoding(&INPUT_STREAM_READER, &*ByteInput::of(stream)?, Charset::Utf8))
    }

    #[overload]
    fn new_with_encoding(stream: &Value, encoding: &Value) -> Result<Ref<Input>> {
        let (charset, is_strict) = coding(encoding)?;
        let decoding = if is_strict { Input::decoding_strictly } else { Input::decoding };
        Ok(decoding(&INPUT_STREAM_READER, &*ByteInput::of(stream)?, charset))
    }

    fn get_encoding(this: &Value) -> Result<Option<String>> {
        Ok(Input::of(this)?.charset().map(historical_name))
    }
}

#[members]
impl java::io::FileReader {
    fn new(file: &Value) -> Result<Ref<Input>> {
        Ok(Input::decoding(&FILE_READER, &*file_input(file)?, Charset::Utf8))
    }

    #[overload]
    fn new_with_encoding(file: &Value, encoding: &Value) -> Result<Ref<Input>> {
        Ok(Input::decoding(&FILE_READER, &*file_input(file)?, charset(encoding)?))
    }
}

#[members]
impl java::io::BufferedReader {
    fn lines(this: &Value) -> Result<Value> {
        clj_java_lang::string::lines(&*Input::of(this)?)
    }

    fn read_line(this: &Value) -> Result<Option<Ref<Str>>> {
        Input::of(this)?.read_line()
    }
}

#[members]
impl java::io::LineNumberReader {
    fn read(this: &Value) -> Result<i32> {
        next_unit(this, Input::read_folded_unit)
    }

    fn get_line_number(this: &Value) -> Result<i32> {
        line_number(this, 0)
    }

    fn set_line_number(this: &Value, line: i32) -> Result<()> {
        set_line_number(this, 0, line)
    }
}

#[members]
impl java::io::PushbackReader {
    fn unread(this: &Value, pushed: &Value) -> Result<()> {
        unread(this, pushed)
    }

    #[overload]
    fn unread_count(this: &Value, chars: &Value, start: i32, count: i32) -> Result<()> {
        let cells = &array::units(chars)?[window(chars, start, count)?];
        let mut units = SmallVec::<[u16; 128]>::from_elem(0, cells.len());
        units.iter_mut().zip(cells).for_each(|(unit, cell)| *unit = cell.load(Relaxed));
        Input::of(this)?.unread(&units)
    }
}

#[members]
impl clojure::lang::LineNumberingPushbackReader {
    fn read(this: &Value) -> Result<i32> {
        next_unit(this, Input::read_folded_unit)
    }

    fn read_line(this: &Value) -> Result<Option<Ref<Str>>> {
        Input::of(this)?.read_line()
    }

    fn get_line_number(this: &Value) -> Result<i32> {
        line_number(this, 1)
    }

    fn set_line_number(this: &Value, line: i32) -> Result<()> {
        set_line_number(this, 1, line)
    }

    fn get_column_number(this: &Value) -> Result<i32> {
        Ok(Input::of(this)?.position().column as i32)
    }

    fn at_line_start(this: &Value) -> Result<bool> {
        Ok(Input::of(this)?.is_at_line_start())
    }
}
