//! The streams of bytes.

use std::io::{BufReader, Cursor};
use std::ops::Range;

use clj_java_lang::string::{part_of, text_of, text_or_chars};
use clj_runtime::format::format;
use clj_runtime::io::{ByteInput, ByteOutput, Charset, Sink};
use clj_runtime::{Ref, Result, Str, Value, array, classes, members, number};

use super::charset::charset;
use super::*;

const CHUNK: usize = 64 << 10;

/// The stream in one direction of `file`, if that is a `FileDescriptor`.
fn stream_of_descriptor(file: &Value, direction: &str) -> Result<Option<Value>> {
    let stream = || clj_runtime::prelude::call_member(&FILE_DESCRIPTOR, direction, [file.clone()]);
    // The prelude defines the class of its instances.
    (file.class_name() == FILE_DESCRIPTOR.name()).then(stream).transpose()
}

pub(crate) fn file_input(file: &Value) -> Result<Ref<ByteInput>> {
    if let Some(stream) = stream_of_descriptor(file, "%input")? {
        return Ok(ByteInput::of(&stream)?.view(&FILE_INPUT_STREAM));
    }
    Ok(ByteInput::new(
        &FILE_INPUT_STREAM,
        BufReader::with_capacity(CHUNK, clj_runtime::io::OpenFile(file::open_to_read(file)?)),
    ))
}

pub(crate) fn file_output(file: &Value, appends: bool) -> Result<Ref<ByteOutput>> {
    if let Some(stream) = stream_of_descriptor(file, "%output")? {
        return Ok(Ref::new(ByteOutput::of(&stream)?.view(&FILE_OUTPUT_STREAM, false)));
    }
    Ok(ByteOutput::new(&FILE_OUTPUT_STREAM, Sink::Device(Box::new(file::open_to_write(file, appends)?))))
}

fn memory_input(bytes: &Value) -> Result<Ref<ByteInput>> {
    let stream = ByteInput::new(&classes::BYTE_ARRAY_INPUT_STREAM, Cursor::new(array::to_bytes(bytes)?));
    stream.mark();
    Ok(stream)
}

fn memory_output() -> Ref<ByteOutput> {
    ByteOutput::new(&classes::BYTE_ARRAY_OUTPUT_STREAM, Sink::Memory(Vec::new()))
}

fn buffered_output(stream: &Value, class: &'static clj_runtime::Class) -> Result<Ref<ByteOutput>> {
    Ok(Ref::new(ByteOutput::of(stream)?.buffered(class)))
}

/// The bytes of an array, or the one that is the low bits of a number.
fn bytes_of(value: &Value) -> Result<Vec<u8>> {
    if number::is_number(value) { Ok(vec![number::to_long(value)? as u8]) } else { array::to_bytes(value) }
}

/// Waits for some bytes, and takes with them all that have arrived and fit.
fn read_into(this: &Value, target: &Value, window: Range<usize>) -> Result<i32> {
    let stream = ByteInput::of(this)?;
    let mut bytes = Vec::new();
    let count = stream.read(window.len(), &mut bytes)?;
    // What a GZIP stream has available is only a guess.
    if (1..window.len()).contains(&count) && !this.is_instance(&GZIP_INPUT_STREAM) {
        bytes.extend(stream.read_fully(stream.available()?.min(window.len() - count))?);
    }
    deliver(&array::from_bytes(&bytes), target, window)
}

/// Copies all that is left of `source`, and gives the number of bytes.
pub(super) fn transfer(source: &ByteInput, target: &ByteOutput) -> Result<usize> {
    let mut chunk = Vec::new();
    let mut total = 0;
    while let count @ 1.. = source.read(CHUNK, &mut chunk)? {
        target.write(chunk.drain(..).as_slice())?;
        total += count;
    }
    Ok(total)
}

/// A `PrintStream` over a stream or a file.
fn print_stream(target: &Value, flushes: bool, charset: Charset) -> Result<Ref<ByteOutput>> {
    Ok(Ref::new(stream_or_file(target)?.printing(&PRINT_STREAM, charset, flushes)))
}

pub(super) fn stream_or_file(target: &Value) -> Result<Ref<ByteOutput>> {
    if target.is_instance(&classes::OUTPUT_STREAM) {
        ByteOutput::of(target)
    } else {
        file_output(target, false)
    }
}

fn print(this: &Value, text: &str, ending: &str) -> Result<()> {
    ByteOutput::of(this)?.print(&[text, ending].concat())
}

fn print_formatted(this: Value, template: &str, args: &Value) -> Result<Value> {
    print(&this, format(template, &clj_host::items_of(args)?)?.as_str(), "").map(|()| this)
}

#[members]
impl java::io::InputStream {
    fn null_input_stream() -> Ref<ByteInput> {
        ByteInput::new(&classes::INPUT_STREAM, std::io::empty())
    }

    fn read(this: &Value) -> Result<i32> {
        Ok(ByteInput::of(this)?.read_byte()?.map_or(-1, i32::from))
    }

    #[overload]
    fn read_target(this: &Value, target: &Value) -> Result<i32> {
        read_into(this, target, 0..array::length(target)?)
    }

    #[overload]
    fn read_count(this: &Value, target: &Value, start: i32, count: i32) -> Result<i32> {
        read_into(this, target, window(target, start, count)?)
    }

    fn read_all_bytes(this: &Value) -> Result<Value> {
        Ok(array::from_bytes(&ByteInput::of(this)?.read_fully(usize::MAX)?))
    }

    fn read_n_bytes(this: &Value, count: i32) -> Result<Value> {
        let count = usize::try_from(count).map_err(|_| throw!(ILLEGAL_ARGUMENT_EXCEPTION, "len < 0"))?;
        Ok(array::from_bytes(&ByteInput::of(this)?.read_fully(count)?))
    }

    #[overload]
    fn read_n_bytes_into(this: &Value, target: &Value, start: i32, count: i32) -> Result<i32> {
        let window = window(target, start, count)?;
        let bytes = ByteInput::of(this)?.read_fully(window.len())?;
        Ok(deliver(&array::from_bytes(&bytes), target, window)?.max(0))
    }

    fn skip_n_bytes(this: &Value, count: i64) -> Result<()> {
        let skipped = ByteInput::of(this)?.read_fully(count.max(0) as usize)?.len();
        if (skipped as i64) < count { Err(throw!(EOF_EXCEPTION)) } else { Ok(()) }
    }

    fn skip(this: &Value, count: i64) -> Result<usize> {
        Ok(ByteInput::of(this)?.read_fully(count.max(0) as usize)?.len())
    }

    fn transfer_to(this: &Value, target: &Value) -> Result<usize> {
        transfer(&*ByteInput::of(this)?, &*ByteOutput::of(target)?)
    }

    fn available(this: &Value) -> Result<i32> {
        Ok(ByteInput::of(this)?.available()?.try_into().unwrap_or(i32::MAX))
    }

    fn close(this: &Value) -> Result<()> {
        ByteInput::of(this)?.close()
    }

    fn mark_supported(this: &Value) -> bool {
        let marking = [&BYTE_ARRAY_INPUT_STREAM, &BUFFERED_INPUT_STREAM, &DATA_INPUT_STREAM];
        marking.iter().any(|class| this.is_instance(class))
    }

    fn mark(this: &Value, _limit: i32) -> Result<()> {
        ByteInput::of(this).map(|stream| stream.mark())
    }

    fn reset(this: &Value) -> Result<()> {
        ByteInput::of(this)?
            .reset()
            .then_some(())
            .ok_or_else(|| throw!(IO_EXCEPTION, "Resetting to invalid mark"))
    }
}

#[members]
impl java::io::FileInputStream {
    fn new(file: &Value) -> Result<Ref<ByteInput>> {
        file_input(file)
    }
}

#[members]
impl java::io::ByteArrayInputStream {
    fn new(bytes: &Value) -> Result<Ref<ByteInput>> {
        memory_input(bytes)
    }

    #[overload]
    fn new_with_count(bytes: &Value, start: i32, count: i32) -> Result<Ref<ByteInput>> {
        // Java lets the range run past the end.
        let length = array::length(bytes)? as i32;
        let start = start.min(length);
        memory_input(&slice(bytes, start, count.min(length.saturating_sub(start)).max(0))?)
    }
}

#[members]
impl java::io::BufferedInputStream {
    fn new(stream: &Value) -> Result<Ref<ByteInput>> {
        Ok(ByteInput::of(stream)?.view(&classes::BUFFERED_INPUT_STREAM))
    }

    #[overload]
    fn new_with_size(stream: &Value, _size: i32) -> Result<Ref<ByteInput>> {
        Ok(ByteInput::of(stream)?.view(&classes::BUFFERED_INPUT_STREAM))
    }
}

#[members]
impl java::io::PushbackInputStream {
    fn new(stream: &Value) -> Result<Ref<ByteInput>> {
        Ok(ByteInput::of(stream)?.view(&PUSHBACK_INPUT_STREAM))
    }

    #[overload]
    fn new_with_size(stream: &Value, _size: i32) -> Result<Ref<ByteInput>> {
        Ok(ByteInput::of(stream)?.view(&PUSHBACK_INPUT_STREAM))
    }

    fn unread(this: &Value, bytes: &Value) -> Result<()> {
        ByteInput::of(this)?.unread(&bytes_of(bytes)?);
        Ok(())
    }

    #[overload]
    fn unread_count(this: &Value, bytes: &Value, start: i32, count: i32) -> Result<()> {
        ByteInput::of(this)?.unread(&bytes_of(&slice(bytes, start, count)?)?);
        Ok(())
    }
}

#[members]
impl java::io::OutputStream {
    fn null_output_stream() -> Ref<ByteOutput> {
        ByteOutput::new(&classes::OUTPUT_STREAM, Sink::Device(Box::new(std::io::sink())))
    }

    fn write(this: &Value, bytes: &Value) -> Result<()> {
        match number::is_number(bytes) {
            true => ByteOutput::of(this)?.write_byte(number::to_long(bytes)? as u8),
            false => ByteOutput::of(this)?.write(&array::to_bytes(bytes)?),
        }
    }

    #[overload]
    fn write_count(this: &Value, bytes: &Value, start: i32, count: i32) -> Result<()> {
        ByteOutput::of(this)?.write(&bytes_of(&slice(bytes, start, count)?)?)
    }

    fn flush(this: &Value) -> Result<()> {
        ByteOutput::of(this)?.flush()
    }

    fn close(this: &Value) -> Result<()> {
        ByteOutput::of(this)?.close()
    }
}

#[members]
impl java::io::FileOutputStream {
    fn new(file: &Value) -> Result<Ref<ByteOutput>> {
        file_output(file, false)
    }

    #[overload]
    fn new_with_appends(file: &Value, appends: bool) -> Result<Ref<ByteOutput>> {
        file_output(file, appends)
    }
}

#[members]
impl java::io::BufferedOutputStream {
    fn new(stream: &Value) -> Result<Ref<ByteOutput>> {
        buffered_output(stream, &BUFFERED_OUTPUT_STREAM)
    }

    #[overload]
    fn new_with_size(stream: &Value, _size: i32) -> Result<Ref<ByteOutput>> {
        buffered_output(stream, &BUFFERED_OUTPUT_STREAM)
    }
}

#[members]
impl java::io::ByteArrayOutputStream {
    fn new() -> Ref<ByteOutput> {
        memory_output()
    }

    #[overload]
    fn new_with_size(size: i32) -> Result<Ref<ByteOutput>> {
        (size >= 0)
            .then(memory_output)
            .ok_or_else(|| throw!(ILLEGAL_ARGUMENT_EXCEPTION, "Negative initial size: {size}"))
    }

    fn size(this: &Value) -> Result<i32> {
        Ok(ByteOutput::of(this)?.with_contents(|bytes| bytes.len() as i32))
    }

    fn reset(this: &Value) -> Result<()> {
        ByteOutput::of(this).map(|stream| stream.with_contents(Vec::clear))
    }

    fn to_byte_array(this: &Value) -> Result<Value> {
        Ok(ByteOutput::of(this)?.with_contents(|bytes| array::from_bytes(bytes)))
    }

    fn to_string(this: &Value, encoding: &Value) -> Result<Value> {
        if let Some(high) = number::as_fixed_integer(encoding) {
            let widened = |bytes: &mut Vec<u8>| {
                Str::of_units(bytes.iter().map(|&low| u16::from_be_bytes([high as u8, low])))
            };
            return Ok(ByteOutput::of(this)?.with_contents(widened).into());
        }
        let mut charset = charset(encoding)?;
        Ok(ByteOutput::of(this)?.with_contents(|bytes| Value::from(&*charset.decode(bytes))))
    }

    fn write_bytes(this: &Value, bytes: &Value) -> Result<()> {
        ByteOutput::of(this)?.write(&array::to_bytes(bytes)?)
    }

    fn write_to(this: &Value, target: &Value) -> Result<()> {
        ByteOutput::of(target)?.write(&ByteOutput::of(this)?.with_contents(|bytes| bytes.clone()))
    }
}

#[members]
impl java::io::PrintStream {
    fn new(target: &Value) -> Result<Ref<ByteOutput>> {
        print_stream(target, false, Charset::Utf8)
    }

    #[overload]
    fn new_with_option(target: &Value, option: &Value) -> Result<Ref<ByteOutput>> {
        match target.is_instance(&classes::OUTPUT_STREAM) {
            true => print_stream(target, option.is_truthy(), Charset::Utf8),
            false => print_stream(target, false, charset(option)?),
        }
    }

    #[overload]
    fn new_with_encoding(stream: &Value, flushes: bool, encoding: &Value) -> Result<Ref<ByteOutput>> {
        print_stream(stream, flushes, charset(encoding)?)
    }

    fn charset(this: &Value) -> Result<Value> {
        Ok(charset::object(ByteOutput::of(this)?.charset()))
    }

    fn print(this: &Value, x: &Value) -> Result<()> {
        print(this, text_or_chars(x)?.as_str(), "")
    }

    fn println(this: &Value) -> Result<()> {
        print(this, "", "\n")
    }

    #[overload]
    fn println_x(this: &Value, x: &Value) -> Result<()> {
        print(this, text_or_chars(x)?.as_str(), "\n")
    }

    fn append(this: Value, x: &Value) -> Result<Value> {
        print(&this, text_of(x)?.as_str(), "").map(|()| this)
    }

    #[overload]
    fn append_end(this: Value, text: &Value, start: i64, end: i64) -> Result<Value> {
        print(&this, part_of(text, start, end)?.as_str(), "").map(|()| this)
    }

    fn printf(this: Value, template: &str, args: &Value) -> Result<Value> {
        print_formatted(this, template, args)
    }

    fn format(this: Value, template: &str, args: &Value) -> Result<Value> {
        print_formatted(this, template, args)
    }
}

#[members]
impl (java::io::FilterInputStream, java::io::DataInputStream) {
    fn new(stream: &Value) -> Result<Ref<ByteInput>> {
        Ok(ByteInput::of(stream)?.view(Self::owner()))
    }
}

#[members]
impl java::io::FilterOutputStream {
    fn new(stream: &Value) -> Result<Ref<ByteOutput>> {
        Ok(Ref::new(ByteOutput::of(stream)?.view(Self::owner(), false)))
    }
}
