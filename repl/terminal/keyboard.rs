//! The keyboard while a form is being evaluated: Ctrl-C, and the lines that the form reads.

use std::io::{self, BufReader, Read, Write};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use clj_runtime::Value;
use clj_runtime::context::{self, Interrupter};
use clj_runtime::heap::resting;
use clj_runtime::io::{Available, waiting_in};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::retry_on_intr;
use signal_hook::consts::SIGINT;
use signal_hook::iterator::Signals;

/// How long a read may take to notice Ctrl-C.
const NAP: Timespec = Timespec { tv_sec: 0, tv_nsec: 50_000_000 };

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub fn interrupt_this_thread_on_ctrl_c() -> io::Result<()> {
    let interrupter = Interrupter::current();
    let mut presses = Signals::new([SIGINT])?;
    crate::signals::survive_ctrl_c();
    let listen = move || {
        for _ in presses.forever() {
            // The terminal has echoed `^C`.
            let _no_terminal = io::stderr().write_all(b"\n");
            interrupter.interrupt();
            IS_INTERRUPTED.store(true, SeqCst);
        }
    };
    std::thread::Builder::new().spawn(listen).map(drop)
}

pub fn forget_ctrl_c() {
    IS_INTERRUPTED.store(false, SeqCst);
    context::clear_interrupt();
}

/// A value for `*in*`. Ctrl-C ends its input, so that the evaluation gets to notice.
pub fn reader() -> Value {
    clj_runtime::io::reader_from(BufReader::new(Keyboard))
}

struct Keyboard;

impl Available for Keyboard {
    fn available(&mut self) -> io::Result<usize> {
        Ok(waiting_in(io::stdin()))
    }
}

impl Read for Keyboard {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        clj_runtime::io::flush_standard_streams();
        let stdin = io::stdin();
        while !IS_INTERRUPTED.load(SeqCst) {
            if resting(|| retry_on_intr(|| poll(&mut [PollFd::new(&stdin, PollFlags::IN)], Some(&NAP))))? > 0
            {
                return Ok(rustix::io::read(&stdin, buffer)?);
            }
        }
        Ok(0)
    }
}
