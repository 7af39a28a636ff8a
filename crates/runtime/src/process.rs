//! Ending the process.

use std::sync::Mutex;

use crate::heap::lock;

static BEFORE_EXIT: Mutex<Vec<fn()>> = Mutex::new(Vec::new());

/// Has `task` run by [`exit`], before those given earlier.
pub fn before_exit(task: fn()) {
    lock(&BEFORE_EXIT).push(task);
}

/// Flushes what was printed, and ends the process with `status`, whatever its other threads are doing.
/// Success becomes failure if some output could not be written.
pub fn exit(status: i32) -> ! {
    let tasks = std::mem::take(&mut *lock(&BEFORE_EXIT));
    for task in tasks.into_iter().rev() {
        crate::io::flush_standard_streams();
        task();
    }
    let is_complete = crate::io::finish_output();
    std::process::exit(if status == 0 && !is_complete { 1 } else { status })
}
