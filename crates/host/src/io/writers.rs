//! The writers.

use clj_runtime::format::format;
use clj_runtime::io::{self, ByteOutput, Charset, Writer};
use clj_runtime::{Result, Value, builtins, classes, number};

use super::charset::charset;
use super::streams::file_output;
use super::*;
use crate::string::{text_of, text_or_chars};

fn print(this: &Value, x: &Value, ending: &str) -> Result<()> {
    io::write(this, text_or_chars(x)?.append(ending)?.as_str())
}

fn print_formatted(this: Value, template: &str, args: Value) -> Result<Value> {
    io::write(&this, format(template, &crate::util::items_of(&args)?)?.as_str()).map(|()| this)
}

fn print_writer(target: Value) -> Result<Value> {
    if target.is_instance(&classes::WRITER) {
        return Writer::wrapping(&classes::PRINT_WRITER, target);
    }
    let is_stream = target.is_instance(&classes::OUTPUT_STREAM);
    let stream = if is_stream { ByteOutput::of(&target)? } else { file_output(&target, false)? };
    Ok(Writer::encoding(&classes::PRINT_WRITER, &stream, Charset::Utf8))
}

fn file_writer(file: &Value, charset: Charset, appends: bool) -> Result<Value> {
    Ok(Writer::encoding(&FILE_WRITER, &*file_output(file, appends)?, charset))
}

builtins! { pub static MEMBERS in "java.io.Writer";
    ".write" {
        fn(this: &Value, x: &Value) -> Result<()> {
            match x.as_str() {
                Some(text) => io::write(this, text),
                None if x.as_array().is_some() => print(this, x, ""),
                None => print(this, &Value::char(number::to_int(x)? as u16), ""),
            }
        }
        fn(this: &Value, x: &Value, start: i32, count: i32) -> Result<()> {
            match x.as_array() {
                Some(_) => print(this, &slice(x, start, count)?, ""),
                None => io::write(
                    this,
                    x.char_sequence()?.substring(start.into(), i64::from(start) + i64::from(count))?.as_str(),
                ),
            }
        }
    }
    ".append" {
        fn(this: Value, text: &Value) -> Result<Value> {
            io::write(&this, text_of(text)?.as_str()).map(|()| this)
        }
        fn(this: Value, text: &Value, start: i64, end: i64) -> Result<Value> {
            io::write(&this, text_of(text)?.substring(start, end)?.as_str()).map(|()| this)
        }
    }
    ".flush" { fn(this: &Value) -> Result<()> { io::flush(this) } }
    ".close" { fn(this: &Value) -> Result<()> { io::close(this) } }
}

builtins! { pub static TO_STRING in "java.io.StringWriter";
    "new" {
        fn() -> Value { io::string_writer() }
        fn(size: i32) -> Value { io::string_writer() }
    }
}

builtins! { pub static TO_STREAM in "java.io.OutputStreamWriter";
    "new" {
        fn(stream: &Value) -> Result<Value> {
            Ok(Writer::encoding(&classes::OUTPUT_STREAM_WRITER, &*ByteOutput::of(stream)?, Charset::Utf8))
        }
        fn(stream: &Value, encoding: &Value) -> Result<Value> {
            Ok(Writer::encoding(&classes::OUTPUT_STREAM_WRITER, &*ByteOutput::of(stream)?, charset(encoding)?))
        }
    }
}

builtins! { pub static TO_FILE in "java.io.FileWriter";
    "new" {
        fn(file: &Value) -> Result<Value> { file_writer(file, Charset::Utf8, false) }
        fn(file: &Value, option: &Value) -> Result<Value> {
            match option.is_instance(&CHARSET) {
                true => file_writer(file, charset(option)?, false),
                false => file_writer(file, Charset::Utf8, option.is_truthy()),
            }
        }
        fn(file: &Value, encoding: &Value, appends: bool) -> Result<Value> {
            file_writer(file, charset(encoding)?, appends)
        }
    }
}

builtins! { pub static BUFFERED in "java.io.BufferedWriter";
    "new" {
        fn(writer: Value) -> Result<Value> { Writer::wrapping(&BUFFERED_WRITER, writer) }
        fn(writer: Value, size: i32) -> Result<Value> { Writer::wrapping(&BUFFERED_WRITER, writer) }
    }
    ".newLine" { fn(this: &Value) -> Result<()> { io::write(this, "\n") } }
}

builtins! { pub static PRINT in "java.io.PrintWriter";
    "new" {
        fn(target: Value) -> Result<Value> { print_writer(target) }
        fn(target: Value, flushes_lines: bool) -> Result<Value> { print_writer(target) }
    }
    ".print" { fn(this: &Value, x: &Value) -> Result<()> { print(this, x, "") } }
    ".println" {
        fn(this: &Value) -> Result<()> { io::write(this, "\n").and_then(|()| io::end_line(this)) }
        fn(this: &Value, x: &Value) -> Result<()> { print(this, x, "\n").and_then(|()| io::end_line(this)) }
    }
    ".printf" { fn(this: Value, template: &str, args: Value) -> Result<Value> { print_formatted(this, template, args) } }
    ".format" { fn(this: Value, template: &str, args: Value) -> Result<Value> { print_formatted(this, template, args) } }
}
