//! The writers.

use clj_java_lang::string::{part_of, text_of, text_or_chars};
use clj_runtime::format::format;
use clj_runtime::io::{self, ByteOutput, Charset, Encoder, Writer};
use clj_runtime::{Class, Result, Value, classes, members, number};

use super::charset::{charset, coding, historical_name};
use super::streams::{file_output, stream_or_file};
use super::*;

fn print(this: &Value, x: &Value, ending: &str) -> Result<()> {
    io::write(this, text_or_chars(x)?.append(ending)?.as_str())
}

#[inline(never)]
fn append_text(this: &Value, text: &Value) -> Result<()> {
    io::write(this, text_of(text)?.as_str())
}

fn print_formatted(this: Value, template: &str, args: Value) -> Result<Value> {
    io::write(&this, format(template, &clj_host::items_of(&args)?)?.as_str())?;
    io::auto_flush(&this).map(|()| this)
}

fn writer_of(class: &'static Class, stream: &ByteOutput, charset: Charset) -> Value {
    Writer::encoding(class, stream, Encoder::lenient(charset))
}

/// A `PrintWriter` over a writer, a stream or a file.
fn print_writer(target: Value, flushes: bool, charset: Charset) -> Result<Value> {
    if target.is_instance(&classes::WRITER) {
        return Writer::printing(target, flushes);
    }
    Writer::printing(writer_of(&classes::OUTPUT_STREAM_WRITER, &*stream_or_file(&target)?, charset), flushes)
}

fn file_writer(file: &Value, charset: Charset, appends: bool) -> Result<Value> {
    Ok(writer_of(&FILE_WRITER, &*file_output(file, appends)?, charset))
}

#[members]
impl java::io::Writer {
    fn write(this: &Value, x: &Value) -> Result<()> {
        match x.as_str() {
            Some(text) => io::write(this, text),
            None if x.is_heap() && x.as_array().is_some() => print(this, x, ""),
            None => io::write_unit(this, number::to_int(x)? as u16),
        }
    }

    #[overload]
    fn write_count(this: &Value, x: &Value, start: i32, count: i32) -> Result<()> {
        match x.as_array() {
            Some(_) => print(this, &slice(x, start, count)?, ""),
            None => io::write(
                this,
                x.char_sequence()?.substring(start.into(), i64::from(start) + i64::from(count))?.as_str(),
            ),
        }
    }

    fn append(this: &Value, text: &Value) -> Result<Value> {
        match text.as_char() {
            Some(unit) => io::write_unit(this, unit),
            None => append_text(this, text),
        }
        .map(|()| this.clone())
    }

    #[overload]
    fn append_end(this: Value, text: &Value, start: i64, end: i64) -> Result<Value> {
        io::write(&this, part_of(text, start, end)?.as_str()).map(|()| this)
    }

    fn flush(this: &Value) -> Result<()> {
        io::flush(this)
    }

    fn close(this: &Value) -> Result<()> {
        io::close(this)
    }
}

#[members]
impl java::io::StringWriter {
    fn new() -> Value {
        io::string_writer()
    }

    #[overload]
    fn new_with_size(_size: i32) -> Value {
        io::string_writer()
    }
}

#[members]
impl java::io::OutputStreamWriter {
    fn new(stream: &Value) -> Result<Value> {
        Ok(writer_of(&classes::OUTPUT_STREAM_WRITER, &*ByteOutput::of(stream)?, Charset::Utf8))
    }

    #[overload]
    fn new_with_encoding(stream: &Value, encoding: &Value) -> Result<Value> {
        let (charset, is_strict) = coding(encoding)?;
        let encoder = if is_strict { Encoder::strict(charset) } else { Encoder::lenient(charset) };
        Ok(Writer::encoding(&classes::OUTPUT_STREAM_WRITER, &*ByteOutput::of(stream)?, encoder))
    }

    fn get_encoding(this: &Value) -> Result<Option<String>> {
        Ok(this.expect::<Writer>(Self::owner())?.charset().map(historical_name))
    }
}

#[members]
impl java::io::FileWriter {
    fn new(file: &Value) -> Result<Value> {
        file_writer(file, Charset::Utf8, false)
    }

    #[overload]
    fn new_with_option(file: &Value, option: &Value) -> Result<Value> {
        match option.is_instance(&clj_java_lang::CHARSET) {
            true => file_writer(file, charset(option)?, false),
            false => file_writer(file, Charset::Utf8, option.is_truthy()),
        }
    }

    #[overload]
    fn new_with_appends(file: &Value, encoding: &Value, appends: bool) -> Result<Value> {
        file_writer(file, charset(encoding)?, appends)
    }
}

#[members]
impl java::io::BufferedWriter {
    fn new(writer: Value) -> Result<Value> {
        Writer::wrapping(&BUFFERED_WRITER, writer)
    }

    #[overload]
    fn new_with_size(writer: Value, _size: i32) -> Result<Value> {
        Writer::wrapping(&BUFFERED_WRITER, writer)
    }

    fn new_line(this: &Value) -> Result<()> {
        io::write(this, "\n")
    }
}

#[members]
impl java::io::PrintWriter {
    fn new(target: Value) -> Result<Value> {
        print_writer(target, false, Charset::Utf8)
    }

    #[overload]
    fn new_with_option(target: Value, option: &Value) -> Result<Value> {
        match target.is_instance(&classes::WRITER) || target.is_instance(&classes::OUTPUT_STREAM) {
            true => print_writer(target, option.is_truthy(), Charset::Utf8),
            false => print_writer(target, false, charset(option)?),
        }
    }

    #[overload]
    fn new_with_encoding(stream: Value, flushes: bool, encoding: &Value) -> Result<Value> {
        print_writer(stream, flushes, charset(encoding)?)
    }

    fn print(this: &Value, x: &Value) -> Result<()> {
        print(this, x, "")
    }

    fn println(this: &Value) -> Result<()> {
        io::write(this, "\n").and_then(|()| io::auto_flush(this))
    }

    #[overload]
    fn println_x(this: &Value, x: &Value) -> Result<()> {
        print(this, x, "\n").and_then(|()| io::auto_flush(this))
    }

    fn printf(this: Value, template: &str, args: Value) -> Result<Value> {
        print_formatted(this, template, args)
    }

    fn format(this: Value, template: &str, args: Value) -> Result<Value> {
        print_formatted(this, template, args)
    }
}
