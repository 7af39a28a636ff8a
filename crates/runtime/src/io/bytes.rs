//! `InputStream` and `OutputStream`.

use std::collections::VecDeque;
use std::io::{BufRead, Read, Write};
use std::sync::{Arc, LazyLock, Mutex};

use super::standard::{flush_standard_streams, flush_stdout, write_stderr, write_stdout};
use super::{closed, io_error};
use crate::heap::{Shared, check_capacity, lock};
use crate::{Class, Object, Ref, Result, Text, Value, Visitor, classes, heap_type, poll};

const BUFFER_SIZE: usize = 8 << 10;

/// A `java.io.InputStream`.
#[derive(Clone)]
pub struct ByteInput {
    class: &'static Class,
    state: Arc<Mutex<Incoming>>,
}

heap_type!(ByteInput);

struct Incoming {
    /// `None` once it is closed.
    source: Option<Box<dyn BufRead + Send>>,
    /// What was pushed back, last byte first.
    pushed: Vec<u8>,
}

impl ByteInput {
    /// A stream of `class` over `source`.
    pub fn new(class: &'static Class, source: impl BufRead + Send + 'static) -> Ref<ByteInput> {
        let state = Incoming { source: Some(Box::new(source)), pushed: Vec::new() };
        Ref::new(ByteInput { class, state: Arc::new(Mutex::new(state)) })
    }

    /// `System/in`.
    pub fn standard() -> Ref<ByteInput> {
        static STANDARD: LazyLock<Shared<Ref<ByteInput>>> = LazyLock::new(|| {
            Shared::new(ByteInput::new(&classes::BUFFERED_INPUT_STREAM, StandardInput::default()))
        });
        Ref::clone(&STANDARD)
    }

    /// The stream that `value` is.
    pub fn of(value: &Value) -> Result<&Ref<ByteInput>> {
        value.expect(&classes::INPUT_STREAM)
    }

    /// The same stream as an instance of `class`.
    pub fn view(&self, class: &'static Class) -> Ref<ByteInput> {
        Ref::new(ByteInput { class, ..self.clone() })
    }

    /// Waits for input, and appends up to `most` bytes to `out`. Gives how many, which is none only at the end.
    pub fn read(&self, most: usize, out: &mut Vec<u8>) -> Result<usize> {
        poll()?;
        let Incoming { source, pushed } = &mut *lock(&self.state);
        let (source, before) = (source.as_mut().ok_or_else(closed)?, out.len());
        out.extend(pushed.drain(pushed.len().saturating_sub(most)..).rev());
        if out.len() == before {
            let arrived = source.fill_buf().map_err(io_error)?;
            out.extend_from_slice(&arrived[..arrived.len().min(most)]);
            source.consume(out.len() - before);
        }
        check_capacity(out.len()).map(|after| after - before)
    }

    /// The next `most` bytes, or all that are left if those are fewer.
    pub fn read_fully(&self, most: usize) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        while bytes.len() < most && self.read(most - bytes.len(), &mut bytes)? > 0 {}
        Ok(bytes)
    }

    /// Has `bytes` read next.
    pub fn unread(&self, bytes: &[u8]) {
        lock(&self.state).pushed.extend(bytes.iter().rev());
    }

    /// Lets go of its source. Bytes in memory stay readable, as in Java.
    pub fn close(&self) {
        if self.class != &classes::BYTE_ARRAY_INPUT_STREAM {
            lock(&self.state).source = None;
        }
    }
}

impl Object for ByteInput {
    fn class(this: &Ref<Self>) -> &'static Class {
        this.class
    }

    fn visit(&self, _: &mut Visitor) {}
}

/// Where an output stream's bytes end up.
pub enum Sink {
    /// Standard output.
    Stdout,
    /// Standard error.
    Stderr,
    /// The bytes themselves.
    Memory(Vec<u8>),
    /// A file or a pipe.
    Device(Box<dyn Write + Send>),
    /// Nowhere any more.
    Closed,
}

/// A `java.io.OutputStream`.
pub struct ByteOutput {
    class: &'static Class,
    outgoing: Arc<Mutex<Outgoing>>,
    is_buffered: bool,
}

heap_type!(ByteOutput);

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
                device.write_all(self.pending.drain(..).as_slice()).and_then(|()| device.flush())
            }
            _ => Ok(()),
        }
    }
}

impl ByteOutput {
    /// A stream of `class` that writes straight to `sink`.
    pub fn new(class: &'static Class, sink: Sink) -> Ref<ByteOutput> {
        let outgoing = Arc::new(Mutex::new(Outgoing { sink, pending: Vec::new() }));
        Ref::new(ByteOutput { class, outgoing, is_buffered: false })
    }

    /// The stream that `value` is.
    pub fn of(value: &Value) -> Result<&Ref<ByteOutput>> {
        value.expect(&classes::OUTPUT_STREAM)
    }

    /// The same stream as an instance of `class`, which holds bytes back until it is flushed.
    pub fn buffered(&self, class: &'static Class) -> ByteOutput {
        ByteOutput { class, outgoing: self.outgoing.clone(), is_buffered: true }
    }

    /// Writes `bytes`.
    pub fn write(&self, bytes: &[u8]) -> Result<()> {
        let outgoing = &mut *lock(&self.outgoing);
        match &mut outgoing.sink {
            Sink::Stdout => write_stdout(bytes).map_err(io_error)?,
            Sink::Stderr => write_stderr(bytes),
            Sink::Memory(written) => {
                check_capacity(written.len() + bytes.len()).map(|_| written.extend(bytes))?
            }
            Sink::Closed => return Err(closed()),
            Sink::Device(_) => outgoing.pending.extend(bytes),
        }
        let is_due = outgoing.pending.len() > if self.is_buffered { BUFFER_SIZE } else { 0 };
        if is_due { outgoing.flush().map_err(io_error) } else { Ok(()) }
    }

    /// Sends on what was held back.
    pub fn flush(&self) -> Result<()> {
        lock(&self.outgoing).flush().map_err(io_error)
    }

    /// Flushes it, and lets go of a device.
    pub fn close(&self) -> Result<()> {
        let mut outgoing = lock(&self.outgoing);
        let flushed = outgoing.flush().map_err(io_error);
        if let Sink::Device(_) = outgoing.sink {
            outgoing.sink = Sink::Closed;
        }
        flushed
    }

    /// Uses the bytes that it has collected, which are none unless its sink is memory.
    pub fn with_contents<T>(&self, action: impl FnOnce(&mut Vec<u8>) -> T) -> T {
        match &mut lock(&self.outgoing).sink {
            Sink::Memory(written) => action(written),
            _ => action(&mut Vec::new()),
        }
    }
}

impl Object for ByteOutput {
    fn class(this: &Ref<Self>) -> &'static Class {
        this.class
    }

    fn visit(&self, _: &mut Visitor) {}

    fn write_string(this: &Ref<Self>, out: &mut Text) -> Result<()> {
        match this.class == &classes::BYTE_ARRAY_OUTPUT_STREAM {
            true => this.with_contents(|bytes| out.push_str(&String::from_utf8_lossy(bytes))),
            false => this.as_value().write_identity(out),
        }
        Ok(())
    }
}

/// Standard input as bytes. It takes a line at a time, and so leaves the rest to the process's buffer.
#[derive(Default)]
struct StandardInput(VecDeque<u8>);

impl Read for StandardInput {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        self.fill_buf()?;
        self.0.read(buffer)
    }
}

impl BufRead for StandardInput {
    fn fill_buf(&mut self) -> std::io::Result<&[u8]> {
        if self.0.is_empty() {
            flush_standard_streams();
            let mut line = Vec::new();
            std::io::stdin().lock().read_until(b'\n', &mut line)?;
            self.0 = line.into();
        }
        self.0.fill_buf()
    }

    fn consume(&mut self, amount: usize) {
        self.0.consume(amount);
    }
}
