//! An open file or socket, on which the prelude builds `RandomAccessFile`, `FileChannel` and `Socket`.

use std::fs::{File, OpenOptions, TryLockError};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use clj_runtime::error::throw_new;
use clj_runtime::heap::{blocking, lock, resting};
use clj_runtime::io::{ByteInput, ByteOutput, describe, flush_standard_streams, waiting_in};
use clj_runtime::{
    Class, Object, Ref, Result, Thrown, Trace, Value, array, builtins, heap_type, number, poll,
};
use rustix::event::{PollFd, PollFlags, Timespec};

use super::attributes::initial_mode;
use super::files::{attempt, has, open_options};
use super::*;

/// How long a wait goes on before it looks for Ctrl-C, and for whether another thread has closed the descriptor.
const NAP: Timespec = Timespec { tv_sec: 0, tv_nsec: 20_000_000 };

/// The most that is read at once.
const CHUNK: usize = 1 << 20;

#[derive(Trace)]
#[trace(plain)]
pub(super) struct Descriptor {
    /// `None` once it is closed. A thread that is using it holds a copy.
    file: Mutex<Option<Arc<File>>>,
    is_socket: bool,
}

heap_type!(Descriptor);

impl Object for Descriptor {
    const CLASS: Option<&'static Class> = Some(&OBJECT);
}

impl Descriptor {
    pub(super) fn new(file: File, is_socket: bool) -> Ref<Descriptor> {
        Ref::new(Descriptor { file: Mutex::new(Some(Arc::new(file))), is_socket })
    }

    pub(super) fn of(value: &Value) -> Result<&Ref<Descriptor>> {
        value.expect(&OBJECT)
    }

    fn failure(&self, message: &str) -> Thrown {
        throw_new(if self.is_socket { &SOCKET_EXCEPTION } else { &IO_EXCEPTION }, message.into())
    }

    pub(super) fn file(&self) -> Result<Arc<File>> {
        let file = lock(&self.file).clone();
        file.ok_or_else(|| self.failure(if self.is_socket { "Socket closed" } else { "Stream Closed" }))
    }

    pub(super) fn using<T>(&self, action: impl FnOnce(&File) -> io::Result<T>) -> Result<T> {
        action(&*self.file()?).map_err(|error| self.failure(&describe(&error)))
    }

    /// Tries `action` whenever the descriptor is `ready` for it, until it would not block. After `millis`, unless
    /// those are zero, it throws that `what` timed out.
    pub(super) fn when<T>(
        &self,
        ready: PollFlags,
        (what, millis): (&str, i32),
        mut action: impl FnMut(&File) -> io::Result<T>,
    ) -> Result<T> {
        let start = Instant::now();
        loop {
            let is_transient = |error: &io::Error| {
                matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::Interrupted)
            };
            let attempt = |file: &File| match action(file) {
                Err(error) if is_transient(&error) => Ok(None),
                outcome => outcome.map(Some),
            };
            if let Some(outcome) = self.using(attempt)? {
                return Ok(outcome);
            }
            if millis > 0 && start.elapsed() >= Duration::from_millis(millis as u64) {
                return Err(throw_new(&SOCKET_TIMEOUT_EXCEPTION, format!("{what} timed out").into()));
            }
            let file = self.file()?;
            if resting(move || rustix::event::poll(&mut [PollFd::new(&*file, ready)], Some(&NAP))) == Ok(0) {
                flush_standard_streams();
            }
            poll()?;
        }
    }
}

fn offset(position: &Value) -> Result<Option<u64>> {
    (!position.is_nil()).then(|| Ok(number::to_long(position)? as u64)).transpose()
}

#[builtins]
impl clj_jit::rt {
    /// Opens file to read, and perhaps to write, failing as java.io does.
    fn open_random_access(file: &Value, writes: bool) -> Result<Ref<Descriptor>> {
        let opened =
            file::open(file, OpenOptions::new().read(true).write(writes).create(writes).truncate(false))?;
        Ok(Descriptor::new(opened, false))
    }

    /// Opens the file at path with arrays of OpenOptions and FileAttributes, failing as java.nio does.
    fn open_channel(path: &Value, options: &Value, attributes: &Value) -> Result<Ref<Descriptor>> {
        let writes = has(options, "WRITE") || has(options, "APPEND");
        let asks = |name| writes && has(options, name);
        let mut settings = open_options(options)?;
        settings.read(!writes || has(options, "READ")).write(writes).append(asks("APPEND"));
        settings.create(asks("CREATE")).create_new(asks("CREATE_NEW")).truncate(asks("TRUNCATE_EXISTING"));
        settings.mode(initial_mode(attributes, 0o666)?);
        Ok(Descriptor::new(attempt(path, |path| file::open_patiently(&settings, path))?, false))
    }

    /// Returns the descriptor of the file that stream reads or writes, or nil if it has no file.
    fn descriptor_of_stream(stream: &Value) -> Result<Option<Ref<Descriptor>>> {
        let file = match stream.downcast::<ByteInput>() {
            Some(input) => input.file()?,
            None => ByteOutput::of(stream)?.file()?,
        };
        Ok(file.map(|file| Descriptor::new(file, false)))
    }

    /// Has stream hand all its work to the proxy other, which goes the same way.
    fn redirect_stream(stream: &Value, other: &Value) -> Result<()> {
        match stream.downcast::<ByteInput>() {
            Some(input) => input.redirect(other),
            None => ByteOutput::of(stream)?.redirect(other),
        }
    }

    /// Reads into a range of the array bytes, as InputStream does: from position unless that is nil, and waiting for
    /// at most millis unless those are zero.
    fn read_descriptor(
        source: &Value,
        bytes: &Value,
        start: i32,
        count: i32,
        position: &Value,
        millis: i32,
    ) -> Result<i32> {
        let window = window(bytes, start, count)?;
        let position = offset(position)?;
        let mut buffer = vec![0; window.len().min(CHUNK)];
        let count =
            Descriptor::of(source)?.when(PollFlags::IN, ("Read", millis), |mut file| match position {
                _ if buffer.is_empty() => Ok(0),
                Some(position) => file.read_at(&mut buffer, position),
                None => blocking(|| file.read(&mut buffer)),
            })?;
        deliver(&array::from_bytes(&buffer[..count]), bytes, window)
    }

    /// Writes a range of the array bytes, at position unless that is nil.
    fn write_descriptor(
        target: &Value,
        bytes: &Value,
        start: i32,
        count: i32,
        position: &Value,
    ) -> Result<()> {
        let bytes = array::to_bytes(&slice(bytes, start, count)?)?;
        let position = offset(position)?;
        let mut written = 0;
        while written < bytes.len() {
            written +=
                Descriptor::of(target)?.when(PollFlags::OUT, ("Write", 0), |mut file| match position {
                    Some(position) => {
                        file.write_at(&bytes[written..], position.saturating_add(written as u64))
                    }
                    None => blocking(|| file.write(&bytes[written..])),
                })?;
        }
        Ok(())
    }

    /// Moves to position unless that is nil, and returns where the file is.
    fn seek_descriptor(file: &Value, position: &Value) -> Result<i64> {
        let target = offset(position)?.map_or(SeekFrom::Current(0), SeekFrom::Start);
        Ok(Descriptor::of(file)?.using(|mut file| file.seek(target))? as i64)
    }

    /// Cuts or extends the file to size unless that is nil, and returns its size.
    fn size_descriptor(file: &Value, size: &Value) -> Result<i64> {
        let size = offset(size)?;
        let resize =
            |file: &File| size.map_or(Ok(()), |size| file.set_len(size)).and_then(|()| file.metadata());
        Ok(Descriptor::of(file)?.using(resize)?.len() as i64)
    }

    /// Waits until what was written to the file is stored.
    fn sync_descriptor(file: &Value) -> Result<()> {
        Descriptor::of(file)?.using(File::sync_all)
    }

    /// Takes the lock of the whole file if it is free, and returns whether it did.
    fn lock_descriptor(file: &Value, is_shared: bool) -> Result<bool> {
        Descriptor::of(file)?.using(|file| {
            match if is_shared { file.try_lock_shared() } else { file.try_lock() } {
                Ok(()) => Ok(true),
                Err(TryLockError::WouldBlock) => Ok(false),
                Err(TryLockError::Error(error)) => Err(error),
            }
        })
    }

    /// Lets go of that lock.
    fn unlock_descriptor(file: &Value) -> Result<()> {
        Descriptor::of(file)?.using(File::unlock)
    }

    /// Returns how many bytes can be read from a socket without waiting.
    fn waiting_bytes(socket: &Value) -> Result<i64> {
        Ok(waiting_in(&*Descriptor::of(socket)?.file()?) as i64)
    }

    /// Returns true until descriptor is closed.
    fn is_descriptor_open(descriptor: &Value) -> Result<bool> {
        Ok(lock(&Descriptor::of(descriptor)?.file).is_some())
    }

    /// Closes descriptor. A thread that is waiting on it throws.
    fn close_descriptor(descriptor: &Value) -> Result<()> {
        let descriptor = Descriptor::of(descriptor)?;
        let closed = lock(&descriptor.file).take();
        // A waiting thread keeps a socket open for a moment longer, but no one is to reach it meanwhile.
        if let Some(socket) = closed.filter(|file| descriptor.is_socket && Arc::strong_count(file) > 1) {
            let _not_connected = socket2::SockRef::from(&*socket).shutdown(std::net::Shutdown::Both);
        }
        Ok(())
    }
}
