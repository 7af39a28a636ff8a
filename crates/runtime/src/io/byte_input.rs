//! `InputStream`.

use std::any::Any;
use std::collections::VecDeque;
use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek};
use std::sync::{Arc, LazyLock, Mutex};

use super::proxied::Proxied;
use super::standard::flush_standard_streams;
use super::{Available, Device, OpenFile, closed, io_error, waiting_in};
use crate::heap::{Shared, check_capacity, lock, lock_patiently, resting};
use crate::{Class, Object, Ref, Result, Trace, Value, classes, heap_type, poll};

/// A `java.io.InputStream`.
#[derive(Clone, Trace)]
#[trace(plain)]
pub struct ByteInput {
    class: &'static Class,
    state: Arc<Mutex<Incoming>>,
}

heap_type!(ByteInput);

struct Incoming {
    /// `None` once it is closed. A thread that waits for it holds a copy, and not this state.
    source: Option<Arc<Source>>,
    /// What was pushed back, last byte first.
    pushed: Vec<u8>,
    /// What has been read since the mark, if there is one.
    since_mark: Option<Vec<u8>>,
}

enum Source {
    Device(Mutex<Box<dyn Device>>),
    Proxy(Proxied),
}

impl Incoming {
    /// Takes the next byte, if that needs no waiting.
    fn byte_at_hand(&mut self) -> Option<u8> {
        let Source::Device(device) = self.source.as_deref()? else { return None };
        let byte = self.pushed.pop().or_else(|| {
            let mut device = device.try_lock().ok().filter(|device| device.is_at_hand())?;
            device.fill_buf().ok()?.first().copied().inspect(|_| device.consume(1))
        })?;
        self.since_mark.iter_mut().for_each(|read| read.push(byte));
        Some(byte)
    }
}

impl ByteInput {
    /// A stream of `class` over `source`.
    pub fn new(class: &'static Class, source: impl Device + 'static) -> Ref<ByteInput> {
        ByteInput::from_source(class, Source::Device(Mutex::new(Box::new(source))))
    }

    fn from_source(class: &'static Class, source: Source) -> Ref<ByteInput> {
        let state = Incoming { source: Some(Arc::new(source)), pushed: Vec::new(), since_mark: None };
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
        let before = out.len();
        let source = {
            let Incoming { source, pushed, .. } = &mut *lock(&self.state);
            out.extend(pushed.drain(pushed.len().saturating_sub(most)..).rev());
            source.clone().ok_or_else(closed)?
        };
        match &*source {
            _ if out.len() > before => {}
            Source::Device(device) => {
                let mut device = lock_patiently(device);
                let arrived = device.fill_buf().map_err(io_error)?;
                out.extend_from_slice(&arrived[..arrived.len().min(most)]);
                device.consume(out.len() - before);
            }
            Source::Proxy(proxy) => proxy.read_bytes(most, out)?,
        }
        lock(&self.state).since_mark.iter_mut().for_each(|read| read.extend(&out[before..]));
        check_capacity(out.len()).map(|after| after - before)
    }

    /// The next byte, unless it is at its end.
    pub fn read_byte(&self) -> Result<Option<u8>> {
        let at_hand = lock(&self.state).byte_at_hand();
        at_hand.map_or_else(|| Ok(self.read_fully(1)?.pop()), |byte| Ok(Some(byte)))
    }

    /// The next `most` bytes, or all that are left if those are fewer.
    pub fn read_fully(&self, most: usize) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        while bytes.len() < most && self.read(most - bytes.len(), &mut bytes)? > 0 {}
        Ok(bytes)
    }

    /// A number of bytes that can be read without waiting.
    pub fn available(&self) -> Result<usize> {
        poll()?;
        let source = lock(&self.state).source.clone();
        let in_source = match &*source.ok_or_else(closed)? {
            Source::Device(device) => lock_patiently(device).available().map_err(io_error)?,
            Source::Proxy(proxy) => proxy.available()?,
        };
        Ok(in_source.saturating_add(lock(&self.state).pushed.len()))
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

    /// The file that it reads, if it reads one, at the place that it has reached.
    pub fn file(&self) -> Result<Option<File>> {
        let source = lock(&self.state).source.clone().ok_or_else(closed)?;
        let Source::Device(device) = &*source else { return Ok(None) };
        let device: &mut dyn Any = &mut **lock_patiently(device);
        let rewound = |reader: &mut BufReader<OpenFile>| {
            if let ahead @ 1.. = reader.buffer().len() {
                reader.get_mut().0.seek_relative(-(ahead as i64))?;
                reader.consume(ahead);
            }
            reader.get_ref().0.try_clone()
        };
        device.downcast_mut().map(rewound).transpose().map_err(io_error)
    }

    /// Has it and its views read from `proxy` from now on.
    pub fn redirect(&self, proxy: &Value) -> Result<()> {
        let source = Arc::new(Source::Proxy(Proxied::new(proxy, &classes::INPUT_STREAM)?));
        let _replaced = lock(&self.state).source.replace(source);
        Ok(())
    }

    /// Lets go of its source. Bytes in memory stay readable, as in Java.
    pub fn close(&self) -> Result<()> {
        let source = lock(&self.state).source.take_if(|_| self.class != &classes::BYTE_ARRAY_INPUT_STREAM);
        if let Some(Source::Proxy(proxy)) = source.as_deref() { proxy.close_input() } else { Ok(()) }
    }
}

impl Object for ByteInput {
    const CLASS_FIELD: Option<usize> = Some(std::mem::offset_of!(ByteInput, class));

    fn class(this: &Ref<Self>) -> &'static Class {
        this.class
    }
}

/// Standard input as bytes. It takes a line at a time, and so leaves the rest to the process's buffer.
#[derive(Default)]
struct StandardInput {
    line: VecDeque<u8>,
    /// How much it left there.
    left: usize,
}

impl Read for StandardInput {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        self.fill_buf()?;
        self.line.read(buffer)
    }
}

impl StandardInput {
    fn take_line(&mut self) -> std::io::Result<()> {
        let mut stdin = std::io::stdin().lock();
        let mut arrived = stdin.fill_buf()?;
        let mut line = Vec::new();
        arrived.read_until(b'\n', &mut line)?;
        self.left = arrived.len();
        stdin.consume(line.len());
        self.line = line.into();
        Ok(())
    }
}

impl BufRead for StandardInput {
    fn fill_buf(&mut self) -> std::io::Result<&[u8]> {
        if self.line.is_empty() {
            flush_standard_streams();
            resting(|| self.take_line())?;
        }
        self.line.fill_buf()
    }

    fn consume(&mut self, amount: usize) {
        self.line.consume(amount);
    }
}

impl Available for StandardInput {
    fn available(&mut self) -> std::io::Result<usize> {
        Ok(self.line.len() + self.left + waiting_in(std::io::stdin()))
    }
}
