//! Writers.

use std::sync::Mutex;

use super::standard::{flush_stdout, write_stderr, write_stdout};
use super::{ByteOutput, Charset, Sink, io_error};
use crate::heap::{check_capacity, lock};
use crate::string::utf16;
use crate::var::core::{ERR, FLUSH_ON_NEWLINE, OUT};
use crate::{
    Class, Guarded, Object, Ref, Result, Text, Value, Visitor, array, classes, heap_type, poll, user,
};

/// A `java.io.Writer` of any built-in class.
pub struct Writer {
    class: &'static Class,
    target: Target,
}

heap_type!(Writer);

enum Target {
    Stdout,
    Stderr,
    String(Guarded<Text>),
    Bytes(ByteOutput, Mutex<Encoder>),
    Writer(Value),
}

struct Encoder {
    charset: Charset,
    /// The first half of a surrogate pair, until the second is written.
    held: Option<char>,
}

impl Encoder {
    fn write(&mut self, text: &str, stream: &ByteOutput) -> Result<()> {
        if let Some(high) = self.held.take() {
            return self
                .write([String::from(high).as_str(), text].into_iter().collect::<Text>().as_str(), stream);
        }
        self.held = text.chars().next_back().filter(|&c| matches!(utf16::lone_surrogate(c), Some(..0xdc00)));
        stream.write(&self.charset.encode(&text[..text.len() - self.held.map_or(0, char::len_utf8)]))
    }
}

impl Writer {
    /// A writer of `class` that encodes its text into `stream`.
    pub fn encoding(class: &'static Class, stream: &ByteOutput, charset: Charset) -> Value {
        new_writer(class, Target::Bytes(stream.buffered(class), Mutex::new(Encoder { charset, held: None })))
    }

    /// A writer of `class` that hands everything on to `writer`.
    pub fn wrapping(class: &'static Class, writer: Value) -> Result<Value> {
        Ok(new_writer(class, Target::Writer(writer.checked_instance(&classes::WRITER)?)))
    }
}

fn new_writer(class: &'static Class, target: Target) -> Value {
    Ref::new(Writer { class, target }).into()
}

/// The writer to standard output.
pub fn stdout() -> Value {
    new_writer(&classes::OUTPUT_STREAM_WRITER, Target::Stdout)
}

/// The writer to standard error.
pub fn stderr() -> Value {
    new_writer(&classes::PRINT_WRITER, Target::Stderr)
}

/// A `StringWriter`, whose `toString` is all that was written.
pub fn string_writer() -> Value {
    new_writer(&classes::STRING_WRITER, Target::String(Guarded::default()))
}

/// A writer that hands UTF-8 to `device` at each line or flush.
pub fn writer_to(device: Box<dyn std::io::Write + Send>) -> Value {
    let stream = ByteOutput::new(&classes::OUTPUT_STREAM, Sink::Device(device));
    Writer::encoding(&classes::PRINT_WRITER, &stream, Charset::Utf8)
}

/// Where a built-in writer sends its text, or `None` for a writer that a program defined.
fn target(writer: &Value) -> Result<Option<&Target>> {
    poll()?;
    match writer.downcast::<Writer>() {
        Some(built_in) => Ok(Some(&built_in.target)),
        None if writer.is_instance(&classes::WRITER) => Ok(None),
        None => Err(writer.cast_error(&classes::WRITER)),
    }
}

/// Calls a proxy's own method, or else `inherited` on its base.
fn call_proxy(writer: &Value, method: &str, inherited: fn(&Value) -> Result<()>) -> Result<()> {
    if user::defines(writer, method, 1) {
        return user::call(method, writer, []).map(drop);
    }
    user::base_of(writer).as_ref().map_or(Ok(()), inherited)
}

/// Writes `text` to `writer`.
pub fn write(writer: &Value, text: &str) -> Result<()> {
    match target(writer)? {
        Some(Target::Stdout) => write_stdout(utf16::well_formed(text).as_bytes()).map_err(io_error)?,
        Some(Target::Stderr) => write_stderr(utf16::well_formed(text).as_bytes()),
        Some(Target::String(written)) => written.update(|written| {
            check_capacity(written.as_str().len() + text.len()).map(|_| written.push_str(text))
        })?,
        Some(Target::Bytes(stream, encoder)) => lock(encoder).write(text, stream)?,
        Some(Target::Writer(inner)) => write(inner, text)?,
        None if user::defines(writer, "write", 2) => drop(user::call("write", writer, [text.into()])?),
        None if let Some(base) = user::base_of(writer).filter(|_| !user::defines(writer, "write", 4)) => {
            write(&base, text)?
        }
        None => {
            let units: Vec<u16> = utf16::units(text).collect();
            user::call(
                "write",
                writer,
                [array::from_units(&units), Value::int(0), Value::int(units.len() as i32)],
            )?;
        }
    }
    Ok(())
}

/// Empties a [`string_writer`], and returns what it held. Other writers hold nothing.
pub fn take_written(writer: &Value) -> Text {
    match writer.downcast::<Writer>().map(|writer| &writer.target) {
        Some(Target::String(written)) => written.replace(Text::new()),
        _ => Text::new(),
    }
}

/// Writes `text` to `*out*`.
pub fn write_out(text: &str) -> Result<()> {
    write(&OUT.get(), text)
}

/// Writes `text` to `*err*`.
pub fn write_err(text: &str) -> Result<()> {
    write(&ERR.get(), text)
}

/// Sends on whatever `writer` holds back.
pub fn flush(writer: &Value) -> Result<()> {
    match target(writer)? {
        Some(Target::Stdout) => flush_stdout().map_err(io_error),
        Some(Target::Stderr | Target::String(_)) => Ok(()),
        Some(Target::Bytes(stream, _)) => stream.flush(),
        Some(Target::Writer(inner)) => flush(inner),
        None => call_proxy(writer, "flush", flush),
    }
}

/// Applies `*flush-on-newline*` after a line. Standard output has rules of its own.
pub fn end_line(writer: &Value) -> Result<()> {
    match target(writer)? {
        Some(Target::Stdout | Target::String(_)) => Ok(()),
        _ if FLUSH_ON_NEWLINE.get().is_truthy() => flush(writer),
        _ => Ok(()),
    }
}

/// Flushes `writer`, and closes what it writes to. The standard streams stay open.
pub fn close(writer: &Value) -> Result<()> {
    match target(writer)? {
        Some(Target::Bytes(stream, _)) => stream.close(),
        Some(Target::Writer(inner)) => close(inner),
        Some(_) => flush(writer),
        None => call_proxy(writer, "close", close),
    }
}

impl Object for Writer {
    fn class(this: &Ref<Self>) -> &'static Class {
        this.class
    }

    fn visit(&self, visitor: &mut Visitor) {
        match &self.target {
            Target::String(written) => visitor.all(written),
            Target::Writer(inner) => visitor.value(inner),
            _ => {}
        }
    }

    fn write_string(this: &Ref<Self>, out: &mut Text) -> Result<()> {
        match &this.target {
            Target::String(written) => written.read(|written| out.push_str(written.as_str())),
            _ => this.as_value().write_identity(out),
        }
        Ok(())
    }
}
