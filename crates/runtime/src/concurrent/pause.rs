//! Short waits that nothing ends early.

use std::sync::{Condvar, Mutex};
use std::time::Duration;

use crate::heap::{blocking, lock};
use crate::{Result, poll};

/// Waits until a deadline. `thread::sleep` starts again after each signal, so stack inspections could keep it from ending.
pub(crate) fn pause(length: Duration) {
    drop(Condvar::new().wait_timeout(lock(&Mutex::new(())), length));
}

/// Lets another thread finish what this one waits for. That is usually quick, so it yields before it pauses.
#[cold]
pub(crate) fn back_off(attempts: &mut u32) -> Result<()> {
    *attempts = attempts.saturating_add(1);
    blocking(|| if *attempts < 64 { std::thread::yield_now() } else { pause(Duration::from_micros(200)) });
    poll()
}
