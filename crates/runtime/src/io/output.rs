//! Writers.

use std::sync::Mutex;

use super::proxied::signal;
use super::standard::{flush_stdout, write_stderr, write_stdout};
use super::{ByteOutput, Charset, Encoder, Sink, io_error};
use crate::heap::{check_capacity, lock_patiently};
use crate::string::utf16;
use crate::var::core::{ERR, FLUSH_ON_NEWLINE, OUT};
use crate::{
    Class, Guarded, Object, Ref, Result, Text, Thrown, Trace, Value, array, classes, error, heap_type, poll,
    user,
};

/// A `java.io.Writer` of any built-in class.
#[derive(Trace)]
pub struct Writer {
    class: &'static Class,
    target: Target,
    /// Whether it is a `PrintWriter` that flushes after `println` and `printf`.
    flushes: bool,
}

heap_type!(Writer);

#[derive(Trace)]
enum Target {
    Stdout,
    Stderr,
    String(Guarded<Written>),
    Bytes(ByteOutput, Mutex<Encoder>),
    Writer(Value),
}

/// What a `StringWriter` holds.
#[derive(Default, Trace)]
struct Written {
    text: Text,
    /// Once a program has asked for the `StringBuffer`, all the text is there.
    buffer: Option<Buffer>,
}

/// A `StringBuffer`, and how to append to it.
#[derive(Clone, Trace)]
struct Buffer(Value, #[trace(plain)] fn(&Value, &str) -> Result<()>);

impl Written {
    /// Takes `text`, or gives the buffer that is to.
    #[inline]
    fn accept(&mut self, text: &str) -> Result<Option<Buffer>> {
        if self.buffer.is_none() {
            check_capacity(self.text.as_str().len() + text.len())?;
            self.text.push_str(text);
        }
        Ok(self.buffer.clone())
    }

    #[inline(always)]
    fn try_push_unit(&mut self, unit: u16) -> Option<()> {
        self.buffer.is_none().then(|| self.text.try_push_unit(unit))?
    }
}

impl Writer {
    /// The buffer of a `StringWriter`. The first time, `make` gives one with the text so far.
    pub fn buffer(&self, make: fn(&str) -> Value, append: fn(&Value, &str) -> Result<()>) -> Value {
        let Target::String(written) = &self.target else { return Value::NIL };
        written.update(|Written { text, buffer }| {
            buffer.get_or_insert_with(|| Buffer(make(std::mem::take(text).as_str()), append)).0.clone()
        })
    }

    /// A writer of `class` that encodes its text into `stream`.
    pub fn encoding(class: &'static Class, stream: &ByteOutput, encoder: Encoder) -> Value {
        new_writer(class, Target::Bytes(stream.buffered(class), Mutex::new(encoder)))
    }

    /// A writer of `class` that hands everything on to `writer`.
    pub fn wrapping(class: &'static Class, writer: Value) -> Result<Value> {
        Ok(new_writer(class, Target::Writer(writer.checked_instance(&classes::WRITER)?)))
    }

    /// A `PrintWriter` that hands everything on to `writer`.
    pub fn printing(writer: Value, flushes: bool) -> Result<Value> {
        let target = Target::Writer(writer.checked_instance(&classes::WRITER)?);
        Ok(Ref::new(Writer { class: &classes::PRINT_WRITER, target, flushes }).into())
    }

    /// The charset that it encodes in, if it does that itself.
    pub fn charset(&self) -> Option<Charset> {
        match &self.target {
            Target::Stdout => Some(Charset::Utf8),
            Target::Bytes(_, encoder) => Some(lock_patiently(encoder).charset),
            _ => None,
        }
    }
}

fn new_writer(class: &'static Class, target: Target) -> Value {
    Ref::new(Writer { class, target, flushes: false }).into()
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
    let stream = ByteOutput::new(&classes::OUTPUT_STREAM, Sink::Device(Box::new(device)));
    let class = &classes::PRINT_WRITER;
    let target = Target::Bytes(stream.buffered(class), Mutex::new(Encoder::lenient(Charset::Utf8)));
    Ref::new(Writer { class, target, flushes: true }).into()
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

/// Writes `text` to `writer`.
pub fn write(writer: &Value, text: &str) -> Result<()> {
    match target(writer)? {
        Some(Target::Stdout) => write_stdout(utf16::well_formed(text).as_bytes()).map_err(io_error)?,
        Some(Target::Stderr) => write_stderr(utf16::well_formed(text).as_bytes()),
        Some(Target::String(written)) => {
            if let Some(Buffer(buffer, append)) = written.update(|written| written.accept(text))? {
                append(&buffer, text)?;
            }
        }
        Some(Target::Bytes(stream, encoder)) => {
            lock_patiently(encoder).write(text, |bytes| stream.write(bytes))?
        }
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

/// Writes one UTF-16 unit.
#[inline(always)]
pub fn write_unit(writer: &Value, unit: u16) -> Result<()> {
    #[inline(never)]
    fn as_text(writer: &Value, unit: u16) -> Result<()> {
        write(writer, utf16::char_of(unit).encode_utf8(&mut [0; 4]))
    }
    match writer.downcast::<Writer>().map(|writer| &writer.target) {
        Some(Target::String(written)) if written.while_local(|text| text.try_push_unit(unit)).is_some() => {
            Ok(())
        }
        _ => as_text(writer, unit),
    }
}

/// Empties a [`string_writer`], and returns what it held. Other writers hold nothing.
pub fn take_written(writer: &Value) -> Text {
    match writer.downcast::<Writer>().map(|writer| &writer.target) {
        Some(Target::String(written)) => written.update(|written| std::mem::take(&mut written.text)),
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
        None => signal(writer, "flush", flush),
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

/// Flushes a `PrintWriter` that was made to flush itself.
pub fn auto_flush(writer: &Value) -> Result<()> {
    if writer.downcast::<Writer>().is_some_and(|writer| writer.flushes) { flush(writer) } else { Ok(()) }
}

/// Flushes `writer`, and closes what it writes to. The standard streams stay open.
pub fn close(writer: &Value) -> Result<()> {
    match target(writer)? {
        Some(Target::Bytes(stream, encoder)) => {
            let finished = lock_patiently(encoder).finish(|bytes| stream.write(bytes)).map_err(Thrown::take);
            stream.close()?;
            finished.map_err(error::throw)
        }
        Some(Target::Writer(inner)) => close(inner),
        Some(_) => flush(writer),
        None => signal(writer, "close", close),
    }
}

impl Object for Writer {
    const CLASS_FIELD: Option<usize> = Some(std::mem::offset_of!(Writer, class));

    fn class(this: &Ref<Self>) -> &'static Class {
        this.class
    }

    fn write_string(this: &Ref<Self>, out: &mut Text) -> Result<()> {
        match &this.target {
            Target::String(written) => {
                written.read(|written| out.push_str(written.text.as_str()));
                if let Some(Buffer(buffer, _)) = written.read(|written| written.buffer.clone()) {
                    buffer.write_string(out)?;
                }
            }
            _ => this.as_value().write_identity(out),
        }
        Ok(())
    }
}
