//! `InputStream` and `OutputStream`.

use std::collections::VecDeque;
use std::io::{BufRead, Read, Write};
use std::sync::{Arc, LazyLock, Mutex};

use super::proxied::Proxied;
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
    source: Option<Source>,
    /// What was pushed back, last byte first.
    pushed: Vec<u8>,
    /// What has been read since the mark, if there is one.
    since_mark: Option<Vec<u8>>,
}

enum Source {
    Device(Box<dyn BufRead + Send>),
    Proxy(Proxied),
}

impl ByteInput {
    /// A stream of `class` over `source`.
    pub fn new(class: &'static Class, source: impl BufRead + Send + 'static) -> Ref<ByteInput> {
        ByteInput::from_source(class, Source::Device(Box::new(source)))
    }

    fn from_source(class: &'static Class, source: Source) -> Ref<ByteInput> {
        let state = Incoming { source: Some(source), pushed: Vec::new(), since_mark: None };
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
    pub fn of(value: &Value) -> Result<Ref<ByteInput>> {
        let class = &classes::INPUT_STREAM;
        let proxied = || Ok(ByteInput::from_source(class, Source::Proxy(Proxied::new(value, class)?)));
        value.downcast().cloned().map_or_else(proxied, Ok)
    }

    /// The same stream as an instance of `class`.
    pub fn view(&self, class: &'static Class) -> Ref<ByteInput> {
        Ref::new(ByteInput { class, ..self.clone() })
    }

    /// Waits for input, and appends up to `most` bytes to `out`. Gives how many, which is none only at the end.
    pub fn read(&self, most: usize, out: &mut Vec<u8>) -> Result<usize> {
        poll()?;
        let Incoming { source, pushed, since_mark } = &mut *lock(&self.state);
        let (source, before) = (source.as_mut().ok_or_else(closed)?, out.len());
        out.extend(pushed.drain(pushed.len().saturating_sub(most)..).rev());
        match source {
            _ if out.len() > before => {}
            Source::Device(device) => {
                let arrived = device.fill_buf().map_err(io_error)?;
                out.extend_from_slice(&arrived[..arrived.len().min(most)]);
                device.consume(out.len() - before);
            }
            Source::Proxy(proxy) => proxy.read_bytes(most, out)?,
        }
        since_mark.iter_mut().for_each(|read| read.extend(&out[before..]));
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
        let state = &mut *lock(&self.state);
        state.pushed.extend(bytes.iter().rev());
        state.since_mark.iter_mut().for_each(|read| read.truncate(read.len().saturating_sub(bytes.len())));
    }

    /// Remembers this place for [`ByteInput::reset`].
    pub fn mark(&self) {
        lock(&self.state).since_mark = Some(Vec::new());
    }

    /// Goes back to the mark. Returns false if there is none.
    pub fn reset(&self) -> bool {
        let Incoming { pushed, since_mark, .. } = &mut *lock(&self.state);
        since_mark.as_mut().map(|read| pushed.extend(read.drain(..).rev())).is_some()
    }

    /// Lets go of its source. Bytes in memory stay readable, as in Java.
    pub fn close(&self) -> Result<()> {
        let source = lock(&self.state).source.take_if(|_| self.class != &classes::BYTE_ARRAY_INPUT_STREAM);
        if let Some(Source::Proxy(proxy)) = source { proxy.close_input() } else { Ok(()) }
    }
}

impl Object for ByteInput {
    fn class(this: &Ref<Self>) -> &'static Class {
        this.class
    }

    fn visit(&self, _: &mut Visitor) {}
}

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
    /// Another stream.
    Filter(Box<dyn Filter>),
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
        ByteOutput { class, outgoing: self.outgoing.clone(), is_buffered }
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
            Sink::Filter(filter) => filter.write(bytes)?,
            Sink::Closed => return Err(closed()),
            Sink::Device(_) => outgoing.pending.extend(bytes),
        }
        let is_due = outgoing.pending.len() > if self.is_buffered { BUFFER_SIZE } else { 0 };
        if is_due { outgoing.flush().map_err(io_error) } else { Ok(()) }
    }

    /// Sends on what was held back.
    pub fn flush(&self) -> Result<()> {
        let outgoing = &mut *lock(&self.outgoing);
        if let Sink::Filter(filter) = &mut outgoing.sink {
            filter.flush()
        } else {
            outgoing.flush().map_err(io_error)
        }
    }

    /// Has a filter write what ends its output.
    pub fn finish(&self) -> Result<()> {
        if let Sink::Filter(filter) = &mut lock(&self.outgoing).sink { filter.finish() } else { Ok(()) }
    }

    /// Flushes it, and lets go of a device.
    pub fn close(&self) -> Result<()> {
        let mut outgoing = lock(&self.outgoing);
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
