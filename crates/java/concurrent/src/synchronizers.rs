//! Latches, semaphores and locks. Each is a number that threads wait on.

use std::sync::atomic::AtomicI32;
use std::sync::atomic::Ordering::Relaxed;

use clj_runtime::concurrent::{Deadline, Thread, Watched, monitor};
use clj_runtime::{Class, Object, Ref, Result, Trace, Value, heap_type, members, throw};

use super::{COUNT_DOWN_LATCH, REENTRANT_LOCK, SEMAPHORE, deadline};

#[derive(Trace)]
#[trace(plain)]
struct Gate {
    class: &'static Class,
    /// What it was made with, though waiting threads are never served in order.
    is_fair: bool,
    /// What a latch has left, a semaphore's permits, or how many times a lock is held.
    count: Watched<i64>,
    /// How many threads are trying to pass.
    queued: AtomicI32,
}

heap_type!(Gate);

impl Gate {
    fn queuing<T>(&self, wait: impl FnOnce() -> T) -> T {
        self.queued.fetch_add(1, Relaxed);
        let outcome = wait();
        self.queued.fetch_sub(1, Relaxed);
        outcome
    }
}

impl Object for Gate {
    fn class(this: &Ref<Self>) -> &'static Class {
        this.class
    }
}

fn new_gate(class: &'static Class, count: i32, is_fair: bool) -> Ref<Gate> {
    Ref::new(Gate { class, is_fair, count: Watched::new(count.into()), queued: AtomicI32::new(0) })
}

fn gate(this: &Value) -> Result<&Ref<Gate>> {
    this.expect(&COUNT_DOWN_LATCH)
}

fn await_zero(this: &Value, deadline: Deadline) -> Result<bool> {
    Ok(gate(this)?.count.wait(deadline, |left| (*left == 0).then_some(()))?.is_some())
}

fn not_negative(permits: i32) -> Result<i64> {
    if permits < 0 { Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION)) } else { Ok(permits.into()) }
}

fn take(free: &mut i64, wanted: i64) -> Option<()> {
    (*free >= wanted).then(|| *free -= wanted)
}

fn acquire(this: &Value, permits: i32, deadline: Deadline) -> Result<bool> {
    let wanted = not_negative(permits)?;
    Thread::check_interrupt()?;
    let gate = gate(this)?;
    Ok(gate.queuing(|| gate.count.wait(deadline, |free| take(free, wanted)))?.is_some())
}

fn try_acquire(this: &Value, permits: i32) -> Result<bool> {
    let wanted = not_negative(permits)?;
    Ok(gate(this)?.count.with(|free| take(free, wanted)).is_some())
}

fn release(this: &Value, permits: i32) -> Result<()> {
    let released = not_negative(permits)?;
    gate(this).map(|gate| gate.count.update(|free| *free += released))
}

fn lock(this: &Value, deadline: Deadline) -> Result<bool> {
    let gate = gate(this)?;
    let is_held = gate.queuing(|| monitor::enter_by(this, deadline))?;
    gate.count.with(|holds| *holds += i64::from(is_held));
    Ok(is_held)
}

#[members]
impl (java::util::concurrent::Semaphore, java::util::concurrent::locks::ReentrantLock) {
    fn is_fair(this: &Value) -> Result<bool> {
        Ok(gate(this)?.is_fair)
    }

    fn get_queue_length(this: &Value) -> Result<i32> {
        Ok(gate(this)?.queued.load(Relaxed))
    }

    fn has_queued_threads(this: &Value) -> Result<bool> {
        Ok(gate(this)?.queued.load(Relaxed) > 0)
    }
}

#[members]
impl java::util::concurrent::CountDownLatch {
    fn new(count: i32) -> Result<Ref<Gate>> {
        if count < 0 {
            Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "count < 0"))
        } else {
            Ok(new_gate(&COUNT_DOWN_LATCH, count, false))
        }
    }

    fn get_count(this: &Value) -> Result<i64> {
        Ok(gate(this)?.count.with(|left| *left))
    }

    fn count_down(this: &Value) -> Result<()> {
        gate(this).map(|gate| gate.count.update(|left| *left = (*left - 1).max(0)))
    }

    fn r#await(this: &Value) -> Result<()> {
        await_zero(this, Deadline::NEVER).map(drop)
    }

    #[overload]
    fn await_unit(this: &Value, time: i64, unit: &Value) -> Result<bool> {
        await_zero(this, deadline(time, unit)?)
    }
}

#[members]
impl java::util::concurrent::Semaphore {
    fn new(permits: i32) -> Ref<Gate> {
        new_gate(&SEMAPHORE, permits, false)
    }

    #[overload]
    fn new_with_fairness(permits: i32, is_fair: bool) -> Ref<Gate> {
        new_gate(&SEMAPHORE, permits, is_fair)
    }

    fn drain_permits(this: &Value) -> Result<i32> {
        Ok(gate(this)?.count.update(std::mem::take) as i32)
    }

    fn available_permits(this: &Value) -> Result<i32> {
        Ok(gate(this)?.count.with(|free| *free as i32))
    }

    fn acquire(this: &Value) -> Result<()> {
        acquire(this, 1, Deadline::NEVER).map(drop)
    }

    #[overload]
    fn acquire_permits(this: &Value, permits: i32) -> Result<()> {
        acquire(this, permits, Deadline::NEVER).map(drop)
    }

    fn try_acquire(this: &Value) -> Result<bool> {
        try_acquire(this, 1)
    }

    #[overload]
    fn try_acquire_permits(this: &Value, permits: i32) -> Result<bool> {
        try_acquire(this, permits)
    }

    #[overload]
    fn try_acquire_unit(this: &Value, time: i64, unit: &Value) -> Result<bool> {
        acquire(this, 1, deadline(time, unit)?)
    }

    #[overload]
    fn try_acquire_permits_unit(this: &Value, permits: i32, time: i64, unit: &Value) -> Result<bool> {
        acquire(this, permits, deadline(time, unit)?)
    }

    fn release(this: &Value) -> Result<()> {
        release(this, 1)
    }

    #[overload]
    fn release_permits(this: &Value, permits: i32) -> Result<()> {
        release(this, permits)
    }
}

#[members]
impl java::util::concurrent::locks::ReentrantLock {
    fn new() -> Ref<Gate> {
        new_gate(&REENTRANT_LOCK, 0, false)
    }

    #[overload]
    fn new_with_fairness(is_fair: bool) -> Ref<Gate> {
        new_gate(&REENTRANT_LOCK, 0, is_fair)
    }

    fn lock(this: &Value) -> Result<()> {
        lock(this, Deadline::NEVER).map(drop)
    }

    fn try_lock(this: &Value) -> Result<bool> {
        lock(this, Deadline::after_nanos(0))
    }

    #[overload]
    fn try_lock_unit(this: &Value, time: i64, unit: &Value) -> Result<bool> {
        Thread::check_interrupt()?;
        lock(this, deadline(time, unit)?)
    }

    fn unlock(this: &Value) -> Result<()> {
        if !monitor::is_held(this) {
            return Err(throw!(ILLEGAL_MONITOR_STATE_EXCEPTION));
        }
        gate(this)?.count.with(|holds| *holds -= 1);
        monitor::exit(this)
    }

    fn is_locked(this: &Value) -> Result<bool> {
        Ok(gate(this)?.count.with(|holds| *holds > 0))
    }

    fn get_hold_count(this: &Value) -> Result<i32> {
        Ok(if monitor::is_held(this) { gate(this)?.count.with(|holds| *holds as i32) } else { 0 })
    }

    fn is_held_by_current_thread(this: &Value) -> bool {
        monitor::is_held(this)
    }
}
