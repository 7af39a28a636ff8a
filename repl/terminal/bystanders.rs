//! What other threads print while the prompt waits. It goes above the prompt, a line at a time.

use std::io::Write;
use std::sync::{Condvar, Mutex, PoisonError};

use clj_runtime::heap::lock;
use rustyline::ExternalPrinter;

/// A thread that has this much waiting to be shown must wait too.
const MAX_WAITING: usize = 64 << 10;

/// What has not been shown yet, or `None` when there is no prompt.
static WAITING: Mutex<Option<Vec<u8>>> = Mutex::new(None);
static HAS_CHANGED: Condvar = Condvar::new();

fn end_of_lines(text: &[u8]) -> Option<usize> {
    memchr::memrchr(b'\n', text).map(|last| last + 1).or((text.len() >= MAX_WAITING).then_some(text.len()))
}

fn take(bytes: &[u8]) -> bool {
    let is_full =
        |waiting: &mut Option<Vec<u8>>| waiting.as_ref().is_some_and(|text| text.len() >= MAX_WAITING);
    let mut waiting = HAS_CHANGED.wait_while(lock(&WAITING), is_full).unwrap_or_else(PoisonError::into_inner);
    HAS_CHANGED.notify_all();
    waiting.as_mut().map(|text| text.extend(bytes)).is_some()
}

fn next_lines() -> String {
    let mut waiting = lock(&WAITING);
    loop {
        if let Some(text) = waiting.as_mut()
            && let Some(end) = end_of_lines(text)
        {
            HAS_CHANGED.notify_all();
            return String::from_utf8_lossy(text.drain(..end).as_slice()).into_owned();
        }
        waiting = HAS_CHANGED.wait(waiting).unwrap_or_else(PoisonError::into_inner);
    }
}

/// The printer gets a thread of its own, since a call of it may not return until the next prompt.
pub fn show_with(mut printer: impl ExternalPrinter + Send + 'static) -> std::io::Result<()> {
    std::thread::Builder::new().spawn(move || while printer.print(next_lines()).is_ok() {})?;
    clj_runtime::io::divert_terminal_output(take);
    Ok(())
}

pub fn while_prompting<T>(prompt: impl FnOnce() -> T) -> T {
    *lock(&WAITING) = Some(Vec::new());
    let outcome = prompt();
    let mut waiting = lock(&WAITING);
    let _no_terminal = std::io::stdout().write_all(&waiting.take().unwrap_or_default());
    HAS_CHANGED.notify_all();
    outcome
}
