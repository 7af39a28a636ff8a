//! `OutputStream`.

use std::any::Any;
use std::fs::File;
use std::io::Write;
use std::sync::{Arc, Mutex};

use super::proxied::Proxied;
use super::standard::{flush_stdout, write_stderr, write_stdout};
use super::{Charset, Encoder, closed, io_error};
use crate::heap::{blocking, check_capacity, lock_patiently};
use crate::{Class, Object, Ref, Result, Text, Trace, Value, classes, heap_type};

const BUFFER_SIZE: usize = 8 << 10;

/// An output that hands its bytes on to another, perhaps changed.
pub trait Filter: Send {
    /// Takes `bytes`.
    fn write(&mut self, bytes: &[u8]) -> Result<()>;
    /// Flushes the other.
    fn flush(&mut self) -> Result<()>;
    /// Writes what ends its output, and leaves the other open.
    fn finish(&mut self) -> Result<()> {
        Ok(())
    }
    /// Closes the other.
    fn close(&mut self) -> Result<()>;
}

/// A file, a pipe or the like.
pub trait Drain: Write + Send + Any {}

impl<T: Write + Send + Any> Drain for T {}

/// Where an output stream's bytes end up.
pub enum Sink {
    /// Standard output.
    Stdout,
    /// Standard error.
    Stderr,
    /// The bytes themselves.
    Memory(Vec<u8>),
    /// A file or a pipe.
    Device(Box<dyn Drain>),
    /// Another stream.
    Filter(Box<dyn Filter>),
    /// Nowhere any more.
    Closed,
}

/// A `java.io.OutputStream`.
#[derive(Trace)]
#[trace(plain)]
pub struct ByteOutput {
    class: &'static Class,
    outgoing: Arc<Mutex<Outgoing>>,
    is_buffered: bool,
    /// What only a `PrintStream` has.
    printing: Option<Printing>,
}

heap_type!(ByteOutput);

struct Printing {
    encoder: Mutex<Encoder>,
    flushes: bool,
}

struct Outgoing {
    sink: Sink,
    /// What buffered views have held back from a device.
    pending: Vec<u8>,
}

impl Outgoing {
    fn flush(&mut self) -> std::io::Result<()> {
        match &mut self.sink {
            Sink::Stdout => flush_stdout(),
            Sink::Device(device) => {
                blocking(|| device.write_all(self.pending.drain(..).as_slice()).and_then(|()| device.flush()))
            }
            _ => Ok(()),
        }
    }
}

impl ByteOutput {
    /// A stream of `class` that writes straight to `sink`.
    pub fn new(class: &'static Class, sink: Sink) -> Ref<ByteOutput> {
        let outgoing = Arc::new(Mutex::new(Outgoing { sink, pending: Vec::new() }));
        Ref::new(ByteOutput { class, outgoing, is_buffered: false, printing: None })
    }

    /// The stream that `value` is.
    pub fn of(value: &Value) -> Result<Ref<ByteOutput>> {
        let class = &classes::OUTPUT_STREAM;
        let proxied = || Ok(ByteOutput::new(class, Sink::Filter(Box::new(Proxied::new(value, class)?))));
        value.downcast().cloned().map_or_else(proxied, Ok)
    }

    /// The same stream as an instance of `class`, which holds bytes back until it is flushed.
    pub fn buffered(&self, class: &'static Class) -> ByteOutput {
        self.view(class, true)
    }

    /// The same stream as an instance of `class`.
    pub fn view(&self, class: &'static Class, is_buffered: bool) -> ByteOutput {
        ByteOutput { class, outgoing: self.outgoing.clone(), is_buffered, printing: None }
    }

    /// The same stream as a `PrintStream`, which holds back no more than this one does.
    pub fn printing(&self, class: &'static Class, charset: Charset, flushes: bool) -> ByteOutput {
        let printing = Printing { encoder: Mutex::new(Encoder::lenient(charset)), flushes };
        ByteOutput { printing: Some(printing), ..self.view(class, self.is_buffered) }
    }

    /// The charset of [`ByteOutput::print`].
    pub fn charset(&self) -> Charset {
        self.printing.as_ref().map_or(Charset::Utf8, |printing| lock_patiently(&printing.encoder).charset)
    }

    /// Writes `text`.
    pub fn print(&self, text: &str) -> Result<()> {
        match &self.printing {
            Some(printing) => lock_patiently(&printing.encoder).write(text, |bytes| self.write(bytes)),
            None => self.write(&Charset::Utf8.encode(text)),
        }
    }

    /// Writes `bytes`.
    pub fn write(&self, bytes: &[u8]) -> Result<()> {
        self.accept(bytes)?;
        if self.printing.as_ref().is_some_and(|printing| printing.flushes) { self.flush() } else { Ok(()) }
    }

    /// Writes one byte, after which a `PrintStream` flushes only if it ends a line.
    pub fn write_byte(&self, byte: u8) -> Result<()> {
        if byte == b'\n' { self.write(&[byte]) } else { self.accept(&[byte]) }
    }

    fn accept(&self, bytes: &[u8]) -> Result<()> {
        let outgoing = &mut *lock_patiently(&self.outgoing);
        match &mut outgoing.sink {
            Sink::Stdout => write_stdout(bytes).map_err(io_error)?,
            Sink::Stderr => write_stderr(bytes),
            Sink::Memory(written) => {
                check_capacity(written.len() + bytes.len()).map(|_| written.extend(bytes))?
            }
            Sink::Filter(filter) => filter.write(bytes)?,
            Sink::Closed => return Err(closed()),
            Sink::Device(_) => outgoing.pending.extend(bytes),
        }
        let is_due = outgoing.pending.len() > if self.is_buffered { BUFFER_SIZE } else { 0 };
        if is_due { outgoing.flush().map_err(io_error) } else { Ok(()) }
    }

    /// Sends on what was held back.
    pub fn flush(&self) -> Result<()> {
        let outgoing = &mut *lock_patiently(&self.outgoing);
        if let Sink::Filter(filter) = &mut outgoing.sink {
            filter.flush()
        } else {
            outgoing.flush().map_err(io_error)
        }
    }

    /// The file that it writes, if it writes one.
    pub fn file(&self) -> Result<Option<File>> {
        match &lock_patiently(&self.outgoing).sink {
            Sink::Closed => Err(closed()),
            Sink::Device(device) => {
                (&**device as &dyn Any).downcast_ref().map(File::try_clone).transpose().map_err(io_error)
            }
            _ => Ok(None),
        }
    }

    /// Has it and its views write to `proxy` from now on, starting with what they have held back.
    pub fn redirect(&self, proxy: &Value) -> Result<()> {
        let mut filter = Box::new(Proxied::new(proxy, &classes::OUTPUT_STREAM)?);
        let outgoing = &mut *lock_patiently(&self.outgoing);
        filter.write(&std::mem::take(&mut outgoing.pending))?;
        outgoing.sink = Sink::Filter(filter);
        Ok(())
    }

    /// Has a filter write what ends its output.
    pub fn finish(&self) -> Result<()> {
        if let Sink::Filter(filter) = &mut lock_patiently(&self.outgoing).sink {
            filter.finish()
        } else {
            Ok(())
        }
    }

    /// Flushes it, and lets go of a device.
    pub fn close(&self) -> Result<()> {
        let mut outgoing = lock_patiently(&self.outgoing);
        let flushed = match &mut outgoing.sink {
            Sink::Filter(filter) => filter.finish().and_then(|()| filter.close()),
            _ => outgoing.flush().map_err(io_error),
        };
        if let Sink::Device(_) | Sink::Filter(_) = outgoing.sink {
            outgoing.sink = Sink::Closed;
        }
        flushed
    }

    /// Uses the bytes that it has collected, which are none unless its sink is memory.
    pub fn with_contents<T>(&self, action: impl FnOnce(&mut Vec<u8>) -> T) -> T {
        match &mut lock_patiently(&self.outgoing).sink {
            Sink::Memory(written) => action(written),
            _ => action(&mut Vec::new()),
        }
    }
}

impl Object for ByteOutput {
    const CLASS_FIELD: Option<usize> = Some(std::mem::offset_of!(ByteOutput, class));

    fn class(this: &Ref<Self>) -> &'static Class {
        this.class
    }

    fn write_string(this: &Ref<Self>, out: &mut Text) -> Result<()> {
        match this.class == &classes::BYTE_ARRAY_OUTPUT_STREAM {
            true => this.with_contents(|bytes| out.push_str(&String::from_utf8_lossy(bytes))),
            false => this.as_value().write_identity(out),
        }
        Ok(())
    }
}
