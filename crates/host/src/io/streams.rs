//! The streams of bytes.

use std::io::{BufReader, Cursor};
use std::ops::Range;

use clj_runtime::format::format;
use clj_runtime::io::{ByteInput, ByteOutput, Sink};
use clj_runtime::{Ref, Result, Value, array, builtins, classes, number};

use super::charset::charset;
use super::*;
use crate::string::text_of;

const CHUNK: usize = 64 << 10;

pub(crate) fn file_input(file: &Value) -> Result<Ref<ByteInput>> {
    Ok(ByteInput::new(&FILE_INPUT_STREAM, BufReader::with_capacity(CHUNK, file::open_to_read(file)?)))
}

pub(crate) fn file_output(file: &Value, appends: bool) -> Result<Ref<ByteOutput>> {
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

fn read_into(this: &Value, target: &Value, window: Range<usize>) -> Result<i32> {
    let mut bytes = Vec::new();
    ByteInput::of(this)?.read(window.len(), &mut bytes)?;
    deliver(&array::from_bytes(&bytes), target, window)
}

fn print(this: &Value, text: &str, ending: &str) -> Result<()> {
    ByteOutput::of(this)?.write(clj_runtime::string::utf16::well_formed(&[text, ending].concat()).as_bytes())
}

builtins! { pub static INPUT in "java.io.InputStream";
    "nullInputStream" { fn() -> Ref<ByteInput> { ByteInput::new(&classes::INPUT_STREAM, std::io::empty()) } }
    ".read" {
        fn(this: &Value) -> Result<i32> {
            Ok(ByteInput::of(this)?.read_fully(1)?.first().map_or(-1, |&byte| byte.into()))
        }
        fn(this: &Value, target: &Value) -> Result<i32> { read_into(this, target, 0..array::length(target)?) }
        fn(this: &Value, target: &Value, start: i32, count: i32) -> Result<i32> {
            read_into(this, target, window(target, start, count)?)
        }
    }
    ".readAllBytes" {
        fn(this: &Value) -> Result<Value> {
            Ok(array::from_bytes(&ByteInput::of(this)?.read_fully(usize::MAX)?))
        }
    }
    ".readNBytes" {
        fn(this: &Value, count: i32) -> Result<Value> {
            Ok(array::from_bytes(&ByteInput::of(this)?.read_fully(count.max(0) as usize)?))
        }
    }
    ".skip" {
        fn(this: &Value, count: i64) -> Result<usize> {
            Ok(ByteInput::of(this)?.read_fully(count.max(0) as usize)?.len())
        }
    }
    ".transferTo" {
        fn(this: &Value, target: &Value) -> Result<usize> {
            let (source, target, mut chunk, mut total) =
                (ByteInput::of(this)?, ByteOutput::of(target)?, Vec::new(), 0);
            while let count @ 1.. = source.read(CHUNK, &mut chunk)? {
                target.write(chunk.drain(..).as_slice())?;
                total += count;
            }
            Ok(total)
        }
    }
    ".close" { fn(this: &Value) -> Result<()> { ByteInput::of(this)?.close() } }
    ".markSupported" {
        fn(this: &Value) -> bool { [&BYTE_ARRAY_INPUT_STREAM, &BUFFERED_INPUT_STREAM].iter().any(|class| this.is_instance(class)) }
    }
    ".mark" { fn(this: &Value, limit: i32) -> Result<()> { ByteInput::of(this).map(|stream| stream.mark()) } }
    ".reset" {
        fn(this: &Value) -> Result<()> {
            ByteInput::of(this)?.reset().then_some(()).ok_or_else(|| throw!(IO_EXCEPTION, "Resetting to invalid mark"))
        }
    }
}

builtins! { pub static FILE_INPUT in "java.io.FileInputStream";
    "new" { fn(file: &Value) -> Result<Ref<ByteInput>> { file_input(file) } }
}

builtins! { pub static MEMORY_INPUT in "java.io.ByteArrayInputStream";
    "new" {
        fn(bytes: &Value) -> Result<Ref<ByteInput>> { memory_input(bytes) }
        fn(bytes: &Value, start: i32, count: i32) -> Result<Ref<ByteInput>> {
            memory_input(&slice(bytes, start, count)?)
        }
    }
    ".available" {
        fn(this: &Value) -> Result<i32> {
            let stream = ByteInput::of(this)?;
            stream.read_fully(usize::MAX).inspect(|rest| stream.unread(rest)).map(|rest| rest.len() as i32)
        }
    }
}

builtins! { pub static BUFFERED_INPUT in "java.io.BufferedInputStream";
    "new" {
        fn(stream: &Value) -> Result<Ref<ByteInput>> {
            Ok(ByteInput::of(stream)?.view(&classes::BUFFERED_INPUT_STREAM))
        }
        fn(stream: &Value, size: i32) -> Result<Ref<ByteInput>> {
            Ok(ByteInput::of(stream)?.view(&classes::BUFFERED_INPUT_STREAM))
        }
    }
}

builtins! { pub static PUSHBACK_INPUT in "java.io.PushbackInputStream";
    "new" {
        fn(stream: &Value) -> Result<Ref<ByteInput>> {
            Ok(ByteInput::of(stream)?.view(&PUSHBACK_INPUT_STREAM))
        }
        fn(stream: &Value, size: i32) -> Result<Ref<ByteInput>> {
            Ok(ByteInput::of(stream)?.view(&PUSHBACK_INPUT_STREAM))
        }
    }
    ".unread" {
        fn(this: &Value, bytes: &Value) -> Result<()> {
            ByteInput::of(this)?.unread(&bytes_of(bytes)?);
            Ok(())
        }
    }
}

builtins! { pub static OUTPUT in "java.io.OutputStream";
    "nullOutputStream" {
        fn() -> Ref<ByteOutput> {
            ByteOutput::new(&classes::OUTPUT_STREAM, Sink::Device(Box::new(std::io::sink())))
        }
    }
    ".write" {
        fn(this: &Value, bytes: &Value) -> Result<()> { ByteOutput::of(this)?.write(&bytes_of(bytes)?) }
        fn(this: &Value, bytes: &Value, start: i32, count: i32) -> Result<()> {
            ByteOutput::of(this)?.write(&bytes_of(&slice(bytes, start, count)?)?)
        }
    }
    ".flush" { fn(this: &Value) -> Result<()> { ByteOutput::of(this)?.flush() } }
    ".close" { fn(this: &Value) -> Result<()> { ByteOutput::of(this)?.close() } }
}

builtins! { pub static FILE_OUTPUT in "java.io.FileOutputStream";
    "new" {
        fn(file: &Value) -> Result<Ref<ByteOutput>> { file_output(file, false) }
        fn(file: &Value, appends: bool) -> Result<Ref<ByteOutput>> { file_output(file, appends) }
    }
}

builtins! { pub static BUFFERED_OUTPUT in "java.io.BufferedOutputStream";
    "new" {
        fn(stream: &Value) -> Result<Ref<ByteOutput>> { buffered_output(stream, &BUFFERED_OUTPUT_STREAM) }
        fn(stream: &Value, size: i32) -> Result<Ref<ByteOutput>> {
            buffered_output(stream, &BUFFERED_OUTPUT_STREAM)
        }
    }
}

builtins! { pub static MEMORY_OUTPUT in "java.io.ByteArrayOutputStream";
    "new" {
        fn() -> Ref<ByteOutput> { memory_output() }
        fn(size: i32) -> Ref<ByteOutput> { memory_output() }
    }
    ".size" {
        fn(this: &Value) -> Result<i32> {
            Ok(ByteOutput::of(this)?.with_contents(|bytes| bytes.len() as i32))
        }
    }
    ".reset" {
        fn(this: &Value) -> Result<()> { ByteOutput::of(this).map(|stream| stream.with_contents(Vec::clear)) }
    }
    ".toByteArray" {
        fn(this: &Value) -> Result<Value> {
            Ok(ByteOutput::of(this)?.with_contents(|bytes| array::from_bytes(bytes)))
        }
    }
    ".toString" {
        fn(this: &Value, encoding: &Value) -> Result<Value> {
            let mut charset = charset(encoding)?;
            Ok(ByteOutput::of(this)?.with_contents(|bytes| Value::from(&*charset.decode(bytes))))
        }
    }
    ".writeBytes" { fn(this: &Value, bytes: &Value) -> Result<()> { ByteOutput::of(this)?.write(&array::to_bytes(bytes)?) } }
    ".writeTo" {
        fn(this: &Value, target: &Value) -> Result<()> {
            ByteOutput::of(target)?.write(&ByteOutput::of(this)?.with_contents(|bytes| bytes.clone()))
        }
    }
}

builtins! { pub static PRINT in "java.io.PrintStream";
    "new" {
        fn(stream: &Value) -> Result<Ref<ByteOutput>> { buffered_output(stream, &PRINT_STREAM) }
        fn(stream: &Value, flushes: bool) -> Result<Ref<ByteOutput>> { Ok(Ref::new(ByteOutput::of(stream)?.view(&PRINT_STREAM, !flushes))) }
    }
    ".print" { fn(this: &Value, x: &Value) -> Result<()> { print(this, text_of(x)?.as_str(), "") } }
    ".println" {
        fn(this: &Value) -> Result<()> { print(this, "", "\n") }
        fn(this: &Value, x: &Value) -> Result<()> { print(this, text_of(x)?.as_str(), "\n") }
    }
    ".append" {
        fn(this: Value, x: &Value) -> Result<Value> { print(&this, text_of(x)?.as_str(), "").map(|()| this) }
    }
    ".printf" {
        fn(this: Value, template: &str, args: Value) -> Result<Value> {
            print(&this, format(template, &args.into_items().collect::<Result<Vec<_>>>()?)?.as_str(), "")
                .map(|()| this)
        }
    }
}

builtins! { pub static STANDARD in "java.lang.System";
    "-in" { fn() -> Ref<ByteInput> { ByteInput::standard() } }
    "-out" { fn() -> Ref<ByteOutput> { ByteOutput::new(&PRINT_STREAM, Sink::Stdout) } }
    "-err" { fn() -> Ref<ByteOutput> { ByteOutput::new(&PRINT_STREAM, Sink::Stderr) } }
}
