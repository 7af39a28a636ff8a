//! The one way in which a thread waits for another.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicUsize};
use std::sync::{LazyLock, Mutex, MutexGuard};
use std::thread;
use std::time::{Duration, Instant};

use super::thread::State;
use super::{Thread, processors};
use crate::heap::{lock, resting};
use crate::{Result, io, poll};

/// How long a thread waits before it flushes the program's output. It looks again less and less often, so that
/// thousands can wait.
const NAP: Duration = Duration::from_millis(50);
const LONGEST_NAP: Duration = Duration::from_secs(5);

/// About what it costs to sleep and be woken.
const SPIN: Duration = Duration::from_micros(25);
/// After a wait shorter than this, which includes the waking, the next may begin with a spin.
const BRIEF: Duration = Duration::from_micros(200);

/// Whether `has_happened` came true within a spin. Half of the processors are left to those who can make it so.
fn spin_until(has_happened: impl Fn() -> bool) -> bool {
    static PLACES: LazyLock<AtomicUsize> = LazyLock::new(|| AtomicUsize::new(processors() / 2));
    if PLACES.fetch_update(Relaxed, Relaxed, |free| free.checked_sub(1)).is_err() {
        return false;
    }
    let start = Instant::now();
    while !has_happened() && start.elapsed() < SPIN {
        std::hint::spin_loop();
    }
    PLACES.fetch_add(1, Relaxed);
    has_happened()
}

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
    fn extended(self, nanos: i64) -> Deadline {
        Deadline(self.0.and_then(|at| at.checked_add(Duration::from_nanos(nanos.max(0) as u64))))
    }

    /// How much time is left.
    pub fn remaining(self) -> Duration {
        self.0.map_or(Duration::MAX, |at| at.saturating_duration_since(Instant::now()))
    }
}

/// How a thread waits.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Manner {
    /// An interrupt ends the wait.
    Interruptible,
    /// None does.
    Steadfast,
    /// The same, for an object's monitor.
    Entering,
}

impl Manner {
    fn state(self, deadline: Deadline) -> State {
        match (self, deadline.0) {
            (Manner::Entering, _) => State::Blocked,
            (_, None) => State::Waiting,
            (_, Some(_)) => State::TimedWaiting,
        }
    }
}

/// State under a lock, and the threads that wait for it to change.
/// The closures given to its methods must not run Clojure code.
///
/// Spinning suits locks, and workers that hand each other tasks. A queue's consumer gains more from finding several
/// items when it wakes.
#[derive(Default)]
pub struct Watched<T, const SPINS: bool = false> {
    inner: Mutex<Inner<T>>,
    /// Counts the times that waiters were told to look again, for those that spin.
    calls: AtomicU32,
}

#[derive(Default)]
struct Inner<T> {
    state: T,
    /// By their tickets, which are given out in order.
    waiters: BTreeMap<u64, thread::Thread>,
    tickets: u64,
    was_last_wait_brief: bool,
}

impl<T, const SPINS: bool> Watched<T, SPINS> {
    /// A cell that no one waits on yet.
    pub const fn new(state: T) -> Self {
        let inner = Inner { state, waiters: BTreeMap::new(), tickets: 0, was_last_wait_brief: false };
        Watched { inner: Mutex::new(inner), calls: AtomicU32::new(0) }
    }

    /// Uses the state, waking no one.
    pub fn with<R>(&self, action: impl FnOnce(&mut T) -> R) -> R {
        action(&mut lock(&self.inner).state)
    }

    /// Changes the state, and has every waiter look again.
    pub fn update<R>(&self, change: impl FnOnce(&mut T) -> R) -> R {
        let mut inner = lock(&self.inner);
        let result = change(&mut inner.state);
        let waiters = std::mem::take(&mut inner.waiters);
        drop(inner);
        waiters.values().for_each(|waiter| self.call(waiter));
        result
    }

    fn call(&self, waiter: &thread::Thread) {
        if SPINS {
            self.calls.fetch_add(1, Relaxed);
        }
        waiter.unpark();
    }

    /// Has the latest waiter look again.
    pub(super) fn wake_one(&self) {
        let waiter = lock(&self.inner).waiters.pop_last();
        waiter.inspect(|(_, waiter)| self.call(waiter));
    }

    /// Tries `attempt` after each change until it succeeds, or gives `None` at the deadline.
    /// Throws if the thread is interrupted meanwhile.
    pub fn wait<R>(&self, deadline: Deadline, attempt: impl FnMut(&mut T) -> Option<R>) -> Result<Option<R>> {
        self.wait_as(Manner::Interruptible, deadline, attempt)
    }

    /// The same with no deadline.
    pub fn wait_for<R>(&self, mut attempt: impl FnMut(&mut T) -> Option<R>) -> Result<R> {
        loop {
            if let Some(result) = self.wait(Deadline::NEVER, &mut attempt)? {
                return Ok(result);
            }
        }
    }

    /// The same as `wait`, in any manner.
    pub(super) fn wait_as<R>(
        &self,
        manner: Manner,
        deadline: Deadline,
        mut attempt: impl FnMut(&mut T) -> Option<R>,
    ) -> Result<Option<R>> {
        let (mut inner, mut since) = (lock(&self.inner), None);
        loop {
            if let Some(result) = attempt(&mut inner.state) {
                return Ok(Some(result));
            }
            if manner == Manner::Interruptible {
                Thread::check_interrupt()?;
            }
            poll()?;
            let remaining = deadline.remaining();
            if remaining.is_zero() {
                return Ok(None);
            }
            let (start, _) = since.get_or_insert_with(|| (Instant::now(), manner.state(deadline).enter()));
            inner = self.park(inner, remaining, start.elapsed());
        }
    }

    fn park<'a>(
        &'a self,
        mut inner: MutexGuard<Inner<T>>,
        remaining: Duration,
        waited: Duration,
    ) -> MutexGuard<'a, Inner<T>> {
        inner.tickets += 1;
        let ticket = inner.tickets;
        inner.waiters.insert(ticket, thread::current());
        let (spins, calls) = (SPINS && inner.was_last_wait_brief, &self.calls);
        let calls_before = calls.load(Relaxed);
        drop(inner);
        let start = SPINS.then(Instant::now);
        // Someone may be watching the output of a program that has gone quiet.
        if waited >= NAP {
            io::flush_standard_streams();
        }
        resting(|| {
            if !(spins && spin_until(|| calls.load(Relaxed) != calls_before)) {
                thread::park_timeout((waited * 4).clamp(NAP, LONGEST_NAP).min(remaining));
            }
        });
        let was_brief = start.is_some_and(|start| start.elapsed() < BRIEF);
        let mut inner = lock(&self.inner);
        inner.waiters.remove(&ticket);
        inner.was_last_wait_brief = was_brief;
        inner
    }
}
