//! Latches, semaphores, barriers and locks. Each is a number that threads wait on.

use clj_runtime::concurrent::{Deadline, Watched, monitor};
use clj_runtime::{Class, Object, Ref, Result, Value, Visitor, builtins, heap_type, throw};

use super::{COUNT_DOWN_LATCH, CYCLIC_BARRIER, REENTRANT_LOCK, SEMAPHORE, deadline};

struct Gate {
    class: &'static Class,
    /// The number that it was made with.
    size: i64,
    /// What a latch has left, a semaphore's permits, or how many have ever reached a barrier.
    count: Watched<i64>,
}

heap_type!(Gate);

impl Object for Gate {
    fn class(this: &Ref<Self>) -> &'static Class {
        this.class
    }

    fn visit(&self, _: &mut Visitor) {}
}

fn new_gate(class: &'static Class, size: i32, count: i32) -> Ref<Gate> {
    Ref::new(Gate { class, size: size.into(), count: Watched::new(count.into()) })
}

fn gate(this: &Value) -> Result<&Ref<Gate>> {
    this.expect(&COUNT_DOWN_LATCH)
}

fn await_zero(this: &Value, deadline: Deadline) -> Result<bool> {
    Ok(gate(this)?.count.wait(deadline, |left| (*left == 0).then_some(()))?.is_some())
}

fn acquire(this: &Value, permits: i32, deadline: Deadline) -> Result<bool> {
    let wanted = i64::from(permits);
    Ok(gate(this)?.count.wait(deadline, |free| (*free >= wanted).then(|| *free -= wanted))?.is_some())
}

fn release(this: &Value, permits: i32) -> Result<()> {
    gate(this).map(|gate| gate.count.update(|free| *free += i64::from(permits)))
}

builtins! { pub static LATCH in "java.util.concurrent.CountDownLatch";
    "new" {
        fn(count: i32) -> Result<Ref<Gate>> {
            if count < 0 {
                Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "count < 0"))
            } else {
                Ok(new_gate(&COUNT_DOWN_LATCH, count, count))
            }
        }
    }
    ".getCount" { fn(this: &Value) -> Result<i64> { Ok(gate(this)?.count.with(|left| *left)) } }
    ".countDown" {
        fn(this: &Value) -> Result<()> {
            gate(this).map(|gate| gate.count.update(|left| *left = (*left - 1).max(0)))
        }
    }
    ".await" {
        fn(this: &Value) -> Result<()> { await_zero(this, Deadline::NEVER).map(drop) }
        fn(this: &Value, time: i64, unit: &Value) -> Result<bool> { await_zero(this, deadline(time, unit)?) }
    }
}

builtins! { pub static PERMITS in "java.util.concurrent.Semaphore";
    "new" { fn(permits: i32) -> Ref<Gate> { new_gate(&SEMAPHORE, permits, permits) } }
    ".availablePermits" {
        fn(this: &Value) -> Result<i32> { Ok(gate(this)?.count.with(|free| *free as i32)) }
    }
    ".acquire" {
        fn(this: &Value) -> Result<()> { acquire(this, 1, Deadline::NEVER).map(drop) }
        fn(this: &Value, permits: i32) -> Result<()> { acquire(this, permits, Deadline::NEVER).map(drop) }
    }
    ".tryAcquire" {
        fn(this: &Value) -> Result<bool> { acquire(this, 1, Deadline::after_nanos(0)) }
        fn(this: &Value, permits: i32) -> Result<bool> { acquire(this, permits, Deadline::after_nanos(0)) }
        fn(this: &Value, time: i64, unit: &Value) -> Result<bool> { acquire(this, 1, deadline(time, unit)?) }
    }
    ".release" {
        fn(this: &Value) -> Result<()> { release(this, 1) }
        fn(this: &Value, permits: i32) -> Result<()> { release(this, permits) }
    }
}

builtins! { pub static BARRIER in "java.util.concurrent.CyclicBarrier";
    "new" {
        fn(parties: i32) -> Result<Ref<Gate>> {
            if parties <= 0 {
                Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION))
            } else {
                Ok(new_gate(&CYCLIC_BARRIER, parties, 0))
            }
        }
    }
    ".getParties" { fn(this: &Value) -> Result<i32> { Ok(gate(this)?.size as i32) } }
    ".await" {
        fn(this: &Value) -> Result<i32> {
            let barrier = gate(this)?;
            let before = barrier.count.update(|arrived| std::mem::replace(arrived, *arrived + 1));
            let full = (before / barrier.size + 1) * barrier.size;
            barrier.count.wait_for(|arrived| (*arrived >= full).then_some((full - before - 1) as i32))
        }
    }
}

builtins! { pub static LOCK in "java.util.concurrent.locks.ReentrantLock";
    "new" { fn() -> Ref<Gate> { new_gate(&REENTRANT_LOCK, 0, 0) } }
    ".lock" { fn(this: &Value) -> Result<()> { monitor::enter(this, Deadline::NEVER).map(drop) } }
    ".tryLock" {
        fn(this: &Value) -> Result<bool> { monitor::enter(this, Deadline::after_nanos(0)) }
        fn(this: &Value, time: i64, unit: &Value) -> Result<bool> {
            monitor::enter(this, deadline(time, unit)?)
        }
    }
    ".unlock" { fn(this: &Value) -> Result<()> { monitor::exit(this) } }
    ".isHeldByCurrentThread" { fn(this: &Value) -> bool { monitor::is_held(this) } }
}
