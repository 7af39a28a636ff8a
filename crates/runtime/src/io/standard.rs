//! The process's own output.
//!
//! Standard output is flushed line by line on a terminal, and for its first lines anywhere. A program
//! that prints more than that to a pipe gets a buffer, which a thread empties a few times a second.

use std::io::{self, IsTerminal, Write};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{LazyLock, Mutex, OnceLock, mpsc};
use std::time::Duration;

use crate::heap::{blocking, lock, lock_patiently};

const UNBUFFERED_LINES: usize = 32;
const FLUSH_INTERVAL: Duration = Duration::from_millis(50);
/// How long a process that a signal is ending waits for its reader to take some output.
const FLUSH_LIMIT: Duration = Duration::from_secs(3);
const BUFFER_SIZE: usize = 32 << 10;

static PENDING: Mutex<Vec<u8>> = Mutex::new(Vec::new());
static IS_CLOSED: AtomicBool = AtomicBool::new(false);
/// A failure of a flush that the program did not ask for, until its next flush or its exit reports it.
static UNREPORTED: Mutex<Option<io::Error>> = Mutex::new(None);
static ARE_FLUSHES_LIMITED: AtomicBool = AtomicBool::new(false);

static DIVERSION: OnceLock<fn(&[u8]) -> bool> = OnceLock::new();

/// Offers `take` all that is about to be written to a terminal. It says whether it took that.
pub fn divert_terminal_output(take: fn(&[u8]) -> bool) {
    DIVERSION.get_or_init(|| take);
}

fn deliver(mut stream: impl Write + IsTerminal + Send, bytes: &[u8]) -> io::Result<()> {
    blocking(|| match DIVERSION.get() {
        Some(take) if stream.is_terminal() && take(bytes) => Ok(()),
        _ => stream.write_all(bytes).and_then(|()| stream.flush()),
    })
}

/// From now on, the flushes that the program did not ask for give up on a reader that has stalled.
pub(crate) fn limit_flushes() {
    ARE_FLUSHES_LIMITED.store(true, Relaxed);
}

/// What `flush` gives, unless it was given up on.
fn within_limit<T: Send + 'static>(flush: fn() -> T) -> Option<T> {
    static HAS_STALLED: AtomicBool = AtomicBool::new(false);
    if !ARE_FLUSHES_LIMITED.load(Relaxed) {
        return Some(flush());
    }
    if HAS_STALLED.load(Relaxed) {
        return None;
    }
    let (sender, outcome) = mpsc::channel();
    std::thread::Builder::new().spawn(move || drop(sender.send(flush()))).ok()?;
    outcome.recv_timeout(FLUSH_LIMIT).inspect_err(|_| HAS_STALLED.store(true, Relaxed)).ok()
}

/// Flushes standard output, and keeps any failure for later. Call it before blocking.
pub fn flush_standard_streams() {
    within_limit(|| {
        let mut pending = lock_patiently(&PENDING);
        if let Err(error) = send(&mut pending) {
            *lock(&UNREPORTED) = Some(error);
        }
    });
}

/// The last flush. Returns false if some output was lost, and says why unless its reader has gone.
pub(crate) fn finish_output() -> bool {
    let Some(flushed) = within_limit(flush_stdout) else { return false };
    let Err(error) = flushed else { return true };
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
    send(&mut lock_patiently(&PENDING))
}

/// Counts a line, and says whether it may wait in the buffer.
fn holds_lines_back() -> bool {
    static LINES: AtomicUsize = AtomicUsize::new(0);
    static HAS_FLUSHER: LazyLock<bool> = LazyLock::new(|| {
        let flush_for_ever = || loop {
            crate::concurrent::pause(FLUSH_INTERVAL);
            flush_standard_streams();
        };
        !io::stdout().is_terminal() && std::thread::Builder::new().spawn(flush_for_ever).is_ok()
    });
    LINES.fetch_add(1, Relaxed) >= UNBUFFERED_LINES && *HAS_FLUSHER
}

pub(super) fn write_stdout(bytes: &[u8]) -> io::Result<()> {
    let mut pending = lock_patiently(&PENDING);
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
    let _ = deliver(io::stderr(), bytes);
}

fn send(pending: &mut Vec<u8>) -> io::Result<()> {
    if let Some(error) = lock(&UNREPORTED).take() {
        pending.clear();
        return Err(error);
    }
    if pending.is_empty() {
        return Ok(());
    }
    let outcome = deliver(io::stdout(), pending);
    pending.clear();
    if outcome.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
        IS_CLOSED.store(true, Relaxed);
    }
    outcome
}
