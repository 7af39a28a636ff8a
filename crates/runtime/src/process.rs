//! Ending the process.
//!
//! The first thread to ask runs the shutdown hooks and then the runtime's own tasks, and its status
//! stands. Any other waits for it. The tasks use no values, so any thread may run them.

pub mod hooks;

use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};

use crate::heap::{blocking, lock, resuming};
use crate::io;

static BEFORE_EXIT: Mutex<Vec<fn()>> = Mutex::new(Vec::new());
static IF_CUT_SHORT: Mutex<Option<&str>> = Mutex::new(None);
static IS_HALTING: AtomicBool = AtomicBool::new(false);

/// What the status of a process that a signal has ended counts from.
const SIGNALLED: i32 = 128;

/// Runs `work`. If a program ends the process meanwhile, that is a failure, and `complaint` is printed.
pub fn must_finish<T>(complaint: &'static str, work: impl FnOnce() -> T) -> T {
    *lock(&IF_CUT_SHORT) = Some(complaint);
    let outcome = work();
    *lock(&IF_CUT_SHORT) = None;
    outcome
}

/// Has `task` run by [`exit`], after the hooks and before the tasks given earlier.
pub fn before_exit(task: fn()) {
    lock(&BEFORE_EXIT).push(task);
}

/// Runs the hooks and tasks, and then does as [`halt`] does.
pub fn exit(status: i32) -> ! {
    static STATUS: OnceLock<i32> = OnceLock::new();
    io::flush_standard_streams();
    hooks::excuse_this_thread();
    let finish = || {
        hooks::run();
        let tasks = std::mem::take(&mut *lock(&BEFORE_EXIT));
        tasks.into_iter().rev().for_each(|task| task());
        status
    };
    halt(*blocking(|| STATUS.get_or_init(|| resuming(finish))))
}

/// The [`exit`] that `signal` asks for. A reader of standard output that has stalled cannot hold it up.
pub fn exit_on_signal(signal: i32) -> ! {
    io::limit_flushes();
    exit(SIGNALLED + signal)
}

/// Whether the process is about to end, so that freeing memory would be wasted time.
pub(crate) fn is_halting() -> bool {
    IS_HALTING.load(Relaxed)
}

/// Flushes what was printed, and ends the process with `status`, whatever its other threads are doing.
/// Success becomes failure if some output could not be written.
pub fn halt(status: i32) -> ! {
    IS_HALTING.store(true, Relaxed);
    let is_complete = io::finish_output();
    let complaint = lock(&IF_CUT_SHORT).filter(|_| status <= SIGNALLED);
    // With standard error closed, only the status can tell.
    _ = std::io::stderr().write_all(complaint.unwrap_or_default().as_bytes());
    std::process::exit(if status == 0 && (!is_complete || complaint.is_some()) { 1 } else { status })
}
