//! Transparent huge pages, which mimalloc switches off for the whole process before `main` runs.
//! Children inherit that switch, and should not.

use std::process::{Command, Output, Stdio};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::lock;

static WERE_ALLOWED: AtomicBool = AtomicBool::new(false);

// SAFETY: the loader calls it, and it needs nothing set up. mimalloc's constructor comes later, at 101.
#[unsafe(link_section = ".init_array.00100")]
#[used]
static NOTE_AT_START: extern "C" fn() = note_at_start;

extern "C" fn note_at_start() {
    WERE_ALLOWED.store(control(libc::PR_GET_THP_DISABLE, false) == 0, Relaxed);
}

fn control(option: libc::c_int, is_set: bool) -> libc::c_int {
    const UNUSED: libc::c_ulong = 0;
    // SAFETY: both options take only numbers.
    unsafe { libc::prctl(option, libc::c_ulong::from(is_set), UNUSED, UNUSED, UNUSED) }
}

/// Runs `spawn` with the setting that this process was started with. To change it in the child
/// instead would take a `fork`, whose cost grows with the heap.
pub fn as_at_start<T>(spawn: impl FnOnce() -> T) -> T {
    static SWITCH: Mutex<()> = Mutex::new(());
    if !WERE_ALLOWED.load(Relaxed) {
        return spawn();
    }
    let _turn = lock(&SWITCH);
    let are_disabled = control(libc::PR_GET_THP_DISABLE, false) > 0;
    control(libc::PR_SET_THP_DISABLE, false);
    let child = spawn();
    control(libc::PR_SET_THP_DISABLE, are_disabled);
    child
}

/// `Command::output`, for a child that starts so and reads nothing.
pub fn output_of(command: &mut Command) -> std::io::Result<Output> {
    let command = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let child = as_at_start(|| command.spawn())?;
    super::resting(|| child.wait_with_output())
}
