//! The one way in which a thread waits for another.

use std::sync::{Mutex, MutexGuard};
use std::thread;
use std::time::{Duration, Instant};

use super::Thread;
use crate::heap::lock;
use crate::{Result, io, poll};

/// How long a thread stays parked before it looks for Ctrl-C, which cannot wake it.
const NAP: Duration = Duration::from_millis(50);

/// When to stop waiting.
#[derive(Clone, Copy)]
pub struct Deadline(Option<Instant>);

impl Deadline {
    /// Wait for as long as it takes.
    pub const NEVER: Deadline = Deadline(None);

    /// `nanos` from now. A negative time has passed already.
    pub fn after_nanos(nanos: i64) -> Deadline {
        Deadline(Some(Instant::now())).extended(nanos)
    }

    /// `millis` from now.
    pub fn after_millis(millis: i64) -> Deadline {
        Deadline::after_nanos(millis.saturating_mul(1_000_000))
    }

    /// `nanos` after this one.
    pub fn extended(self, nanos: i64) -> Deadline {
        Deadline(self.0.and_then(|at| at.checked_add(Duration::from_nanos(nanos.max(0) as u64))))
    }

    fn remaining(self) -> Duration {
        self.0.map_or(Duration::MAX, |at| at.saturating_duration_since(Instant::now()))
    }
}

/// State under a lock, and the threads that wait for it to change.
/// The closures given to its methods must not run Clojure code.
#[derive(Default)]
pub struct Watched<T>(Mutex<Inner<T>>);

#[derive(Default)]
struct Inner<T> {
    state: T,
    waiters: Vec<thread::Thread>,
}

impl<T> Watched<T> {
    /// A cell that no one waits on yet.
    pub const fn new(state: T) -> Watched<T> {
        Watched(Mutex::new(Inner { state, waiters: Vec::new() }))
    }

    /// Uses the state, waking no one.
    pub fn with<R>(&self, action: impl FnOnce(&mut T) -> R) -> R {
        action(&mut lock(&self.0).state)
    }

    /// Changes the state, and has every waiter look again.
    pub fn update<R>(&self, change: impl FnOnce(&mut T) -> R) -> R {
        let mut inner = lock(&self.0);
        let result = change(&mut inner.state);
        let waiters = std::mem::take(&mut inner.waiters);
        drop(inner);
        waiters.iter().for_each(thread::Thread::unpark);
        result
    }

    /// Has the latest waiter look again.
    pub(super) fn wake_one(&self) {
        let waiter = lock(&self.0).waiters.pop();
        waiter.inspect(|waiter| waiter.unpark());
    }

    /// Tries `attempt` after each change until it succeeds, or gives `None` at the deadline.
    /// Throws if the thread is interrupted meanwhile.
    pub fn wait<R>(&self, deadline: Deadline, attempt: impl FnMut(&mut T) -> Option<R>) -> Result<Option<R>> {
        self.wait_checking(deadline, Thread::check_interrupt, attempt)
    }

    /// The same with no deadline.
    pub fn wait_for<R>(&self, mut attempt: impl FnMut(&mut T) -> Option<R>) -> Result<R> {
        loop {
            if let Some(result) = self.wait(Deadline::NEVER, &mut attempt)? {
                return Ok(result);
            }
        }
    }

    /// The same as `wait`, but `check` decides what cuts it short.
    pub(super) fn wait_checking<R>(
        &self,
        deadline: Deadline,
        check: fn() -> Result<()>,
        mut attempt: impl FnMut(&mut T) -> Option<R>,
    ) -> Result<Option<R>> {
        let (mut inner, mut since) = (lock(&self.0), None);
        loop {
            if let Some(result) = attempt(&mut inner.state) {
                return Ok(Some(result));
            }
            check().and_then(|()| poll())?;
            let remaining = deadline.remaining();
            if remaining.is_zero() {
                return Ok(None);
            }
            inner = self.park(inner, remaining.min(NAP), *since.get_or_insert_with(Instant::now));
        }
    }

    fn park<'a>(
        &'a self,
        mut inner: MutexGuard<Inner<T>>,
        time: Duration,
        since: Instant,
    ) -> MutexGuard<'a, Inner<T>> {
        let this_thread = thread::current();
        inner.waiters.push(this_thread.clone());
        drop(inner);
        // Someone may be watching the output of a program that has gone quiet.
        if since.elapsed() >= NAP {
            io::flush_standard_streams();
        }
        thread::park_timeout(time);
        let mut inner = lock(&self.0);
        inner.waiters.retain(|waiter| waiter.id() != this_thread.id());
        inner
    }
}
