//! The signals that end the process.
//!
//! The process's first thread has nothing else to do, so it waits for them. That takes no thread of
//! its own, and works whatever the evaluating one is doing.

use std::ffi::c_int;
use std::io;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use clj_runtime::{context, process};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::{Handle, Signals};

static CTRL_C_ENDS_PROCESS: AtomicBool = AtomicBool::new(true);

/// Leaves SIGINT to another listener.
pub fn survive_ctrl_c() {
    CTRL_C_ENDS_PROCESS.store(false, SeqCst);
}

/// Those of `signals` that the parent did not choose to have ignored, as `nohup` does.
fn not_ignored(signals: [c_int; 4]) -> impl Iterator<Item = c_int> {
    let status = std::fs::read("/proc/self/status").unwrap_or_default();
    let status = String::from_utf8_lossy(&status);
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    let ignored = mask.and_then(|mask| u128::from_str_radix(mask.trim(), 16).ok()).unwrap_or(0);
    signals.into_iter().filter(move |signal| ignored & 1 << (signal - 1) == 0)
}

/// Stops the listening when it is dropped.
struct Listening(Handle);

impl Drop for Listening {
    fn drop(&mut self) {
        self.0.close();
    }
}

/// Runs `evaluate` on a thread of its own, and answers signals until it is over.
pub fn answer_during(evaluate: impl FnOnce() + Send + 'static) -> io::Result<()> {
    let mut signals = Signals::new(not_ignored([SIGHUP, SIGINT, SIGTERM, SIGXFSZ]))?;
    let listening = Listening(signals.handle());
    context::spawn(move || {
        let _listening = listening;
        evaluate();
    })?;
    for signal in signals.forever() {
        match signal {
            // The write that caused it fails. Ignoring it would do that too, but children inherit that.
            SIGXFSZ => {}
            SIGINT if !CTRL_C_ENDS_PROCESS.load(SeqCst) => {}
            _ => process::exit_on_signal(signal),
        }
    }
    Ok(())
}
