//! The process's own output.
//!
//! Standard output is flushed line by line on a terminal, and for its first lines anywhere. A program
//! that prints more than that to a pipe gets a buffer, which a thread empties a few times a second.

use std::io::{self, IsTerminal, Write};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{LazyLock, Mutex};

use crate::heap::lock;

const UNBUFFERED_LINES: usize = 32;
const FLUSH_INTERVAL: std::time::Duration = std::time::Duration::from_millis(50);
const BUFFER_SIZE: usize = 32 << 10;

static PENDING: Mutex<Vec<u8>> = Mutex::new(Vec::new());
static IS_CLOSED: AtomicBool = AtomicBool::new(false);
/// A failure of a flush that the program did not ask for, until its next flush or its exit reports it.
static UNREPORTED: Mutex<Option<io::Error>> = Mutex::new(None);

/// Flushes standard output, and keeps any failure for later. Call it before blocking.
pub fn flush_standard_streams() {
    let mut pending = lock(&PENDING);
    if let Err(error) = send(&mut pending) {
        *lock(&UNREPORTED) = Some(error);
    }
}

/// The last flush. Returns false if some output was lost, and says why unless its reader has gone.
pub(crate) fn finish_output() -> bool {
    let Err(error) = flush_stdout() else { return true };
    if !stdout_is_closed() {
        write_stderr(format!("Cannot write to standard output: {}\n", super::describe(&error)).as_bytes());
    }
    false
}

/// Whether the reader of standard output has gone. Writes then throw, which ends most programs.
pub fn stdout_is_closed() -> bool {
    IS_CLOSED.load(Relaxed)
}

pub(super) fn flush_stdout() -> io::Result<()> {
    send(&mut lock(&PENDING))
}

/// Counts a line, and says whether it may wait in the buffer.
fn holds_lines_back() -> bool {
    static LINES: AtomicUsize = AtomicUsize::new(0);
    static HAS_FLUSHER: LazyLock<bool> = LazyLock::new(|| {
        let flush_for_ever = || loop {
            std::thread::sleep(FLUSH_INTERVAL);
            flush_standard_streams();
        };
        !io::stdout().is_terminal() && std::thread::Builder::new().spawn(flush_for_ever).is_ok()
    });
    LINES.fetch_add(1, Relaxed) >= UNBUFFERED_LINES && *HAS_FLUSHER
}

pub(super) fn write_stdout(bytes: &[u8]) -> io::Result<()> {
    let mut pending = lock(&PENDING);
    pending.extend_from_slice(bytes);
    if pending.len() >= BUFFER_SIZE || bytes.contains(&b'\n') && !holds_lines_back() {
        send(&mut pending)
    } else {
        Ok(())
    }
}

/// A failure is ignored, since there is nowhere left to report it.
pub(super) fn write_stderr(bytes: &[u8]) {
    flush_standard_streams();
    let _ = io::stderr().write_all(bytes);
}

fn send(pending: &mut Vec<u8>) -> io::Result<()> {
    if let Some(error) = lock(&UNREPORTED).take() {
        pending.clear();
        return Err(error);
    }
    if pending.is_empty() {
        return Ok(());
    }
    let mut stdout = io::stdout().lock();
    let outcome = stdout.write_all(pending).and_then(|()| stdout.flush());
    pending.clear();
    if outcome.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
        IS_CLOSED.store(true, Relaxed);
    }
    outcome
}
