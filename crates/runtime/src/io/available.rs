//! How much a source of bytes can give without waiting.

use std::any::Any;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek};
use std::os::fd::AsFd;

use crate::heap::resting;

/// A source that answers `InputStream.available`.
pub trait Available {
    /// A number of bytes that can be read at once. There may be more.
    fn available(&mut self) -> io::Result<usize>;

    /// Whether the next byte is known to be in memory.
    fn is_at_hand(&self) -> bool {
        false
    }
}

/// What an input stream reads from.
pub trait Device: BufRead + Available + Send + Any {}

impl<T: BufRead + Available + Send + Any> Device for T {}

/// The bytes that wait in a pipe or a terminal. A device that cannot say has none.
pub fn waiting_in(descriptor: impl AsFd) -> usize {
    rustix::io::ioctl_fionread(descriptor).map_or(0, |count| count as usize)
}

/// A file to read, which may be a pipe or a terminal that has to be waited for.
pub struct OpenFile(pub File);

impl Read for OpenFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        resting(|| self.0.read(buffer))
    }
}

impl Available for OpenFile {
    fn available(&mut self) -> io::Result<usize> {
        let status = self.0.metadata()?;
        if status.is_file() {
            Ok(status.len().saturating_sub(self.0.stream_position()?) as usize)
        } else {
            Ok(waiting_in(&self.0))
        }
    }
}

impl<R: Available> Available for BufReader<R> {
    fn available(&mut self) -> io::Result<usize> {
        Ok(self.buffer().len().saturating_add(self.get_mut().available()?))
    }

    fn is_at_hand(&self) -> bool {
        !self.buffer().is_empty()
    }
}

impl Available for Cursor<Vec<u8>> {
    fn available(&mut self) -> io::Result<usize> {
        self.fill_buf().map(<[u8]>::len)
    }

    fn is_at_hand(&self) -> bool {
        self.position() < self.get_ref().len() as u64
    }
}

impl Available for io::Empty {
    fn available(&mut self) -> io::Result<usize> {
        Ok(0)
    }
}
