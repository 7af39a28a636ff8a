//! The process's own output.
//!
//! Standard output is flushed line by line only on a terminal. Otherwise it waits for a full buffer, an
//! explicit flush, a use of either other standard stream, a long wait, or the end of the program.

use std::io::{self, IsTerminal, Write};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{LazyLock, Mutex};

use crate::heap::lock;

const BUFFER_SIZE: usize = 32 << 10;

static PENDING: Mutex<Vec<u8>> = Mutex::new(Vec::new());
static IS_TERMINAL: LazyLock<bool> = LazyLock::new(|| io::stdout().is_terminal());
static IS_CLOSED: AtomicBool = AtomicBool::new(false);

/// Flushes standard output, ignoring failure. Call it before exiting or blocking.
pub fn flush_standard_streams() {
    let _ = flush_stdout();
}

/// Whether the reader of standard output has gone. Writes then throw, which ends most programs.
pub fn stdout_is_closed() -> bool {
    IS_CLOSED.load(Relaxed)
}

pub(super) fn flush_stdout() -> io::Result<()> {
    send(&mut lock(&PENDING))
}

pub(super) fn write_stdout(bytes: &[u8]) -> io::Result<()> {
    let mut pending = lock(&PENDING);
    pending.extend_from_slice(bytes);
    if pending.len() >= BUFFER_SIZE || *IS_TERMINAL && bytes.contains(&b'\n') {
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
