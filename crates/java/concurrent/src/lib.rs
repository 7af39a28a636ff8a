//! `Thread` and `java.util.concurrent`.

mod atomics;
mod executors;
mod queues;
mod synchronizers;
mod thread;
mod thread_local;

use clj_host::Enumeration;
use clj_runtime::concurrent::Deadline;
use clj_runtime::{Result, Value, classes, members};

clj_runtime::classes! {
    THREAD_STATE = "java.lang.Thread$State";
    UNCAUGHT_EXCEPTION_HANDLER = "java.lang.Thread$UncaughtExceptionHandler";
    THREAD_LOCAL = "java.lang.ThreadLocal";
    INHERITABLE_THREAD_LOCAL = "java.lang.InheritableThreadLocal";
    TIME_UNIT = "java.util.concurrent.TimeUnit";
    FUTURE_STATE = "java.util.concurrent.Future$State";
    FORK_JOIN_TASK = "java.util.concurrent.ForkJoinTask";
    EXECUTORS = "java.util.concurrent.Executors";
    THREAD_FACTORY = "java.util.concurrent.ThreadFactory";
    COUNT_DOWN_LATCH = "java.util.concurrent.CountDownLatch";
    SEMAPHORE = "java.util.concurrent.Semaphore";
    LOCK = "java.util.concurrent.locks.Lock";
    REENTRANT_LOCK = "java.util.concurrent.locks.ReentrantLock";
    ATOMIC_REFERENCE = "java.util.concurrent.atomic.AtomicReference";
    ATOMIC_BOOLEAN = "java.util.concurrent.atomic.AtomicBoolean";
    LONG_ADDER = "java.util.concurrent.atomic.LongAdder";
    BLOCKING_QUEUE = "java.util.concurrent.BlockingQueue";
    LINKED_BLOCKING_QUEUE = "java.util.concurrent.LinkedBlockingQueue";
    ARRAY_BLOCKING_QUEUE = "java.util.concurrent.ArrayBlockingQueue";
    CONCURRENT_LINKED_QUEUE = "java.util.concurrent.ConcurrentLinkedQueue";
    LINKED_BLOCKING_DEQUE = "java.util.concurrent.LinkedBlockingDeque";
    CONCURRENT_LINKED_DEQUE = "java.util.concurrent.ConcurrentLinkedDeque";
    CONCURRENT_MAP = "java.util.concurrent.ConcurrentMap";
}

const SECOND: i64 = 1_000_000_000;
const UNIT_NANOS: [i64; 7] = [1, 1000, 1_000_000, SECOND, 60 * SECOND, 3600 * SECOND, 86_400 * SECOND];

/// `amount` of `unit`, in units of `nanos`.
fn convert(amount: i64, unit: &Value, nanos: i64) -> Result<i64> {
    let exact = i128::from(amount) * i128::from(UNIT_NANOS[TIME_UNITS.ordinal(unit)?]) / i128::from(nanos);
    Ok(exact.clamp(i64::MIN.into(), i64::MAX.into()) as i64)
}

/// The time that is `amount` of the `TimeUnit` `unit` from now.
pub fn deadline(amount: i64, unit: &Value) -> Result<Deadline> {
    convert(amount, unit, 1).map(Deadline::after_nanos)
}

/// Refuses `nil`, as the concurrent collections do.
fn present(value: Value) -> Result<Value> {
    if value.is_nil() { Err(value.cast_error(&classes::OBJECT)) } else { Ok(value) }
}

static TIME_UNITS: Enumeration = Enumeration(&TIME_UNIT);

#[members]
impl java::util::concurrent::TimeUnit {
    fn to_nanos(this: &Value, amount: i64) -> Result<i64> {
        convert(amount, this, 1)
    }

    fn to_millis(this: &Value, amount: i64) -> Result<i64> {
        convert(amount, this, 1_000_000)
    }

    fn to_seconds(this: &Value, amount: i64) -> Result<i64> {
        convert(amount, this, SECOND)
    }

    fn to_minutes(this: &Value, amount: i64) -> Result<i64> {
        convert(amount, this, 60 * SECOND)
    }

    fn convert(this: &Value, amount: i64, unit: &Value) -> Result<i64> {
        convert(amount, unit, UNIT_NANOS[TIME_UNITS.ordinal(this)?])
    }

    #[overload]
    fn convert_duration(this: &Value, duration: &Value) -> Result<i64> {
        let amount =
            clj_java_time::amounts::nanos(duration)? / i128::from(UNIT_NANOS[TIME_UNITS.ordinal(this)?]);
        Ok(amount.clamp(i64::MIN.into(), i64::MAX.into()) as i64)
    }

    fn sleep(this: &Value, amount: i64) -> Result<()> {
        clj_runtime::concurrent::sleep(deadline(amount, this)?)
    }

    fn to_micros(this: &Value, amount: i64) -> Result<i64> {
        convert(amount, this, 1000)
    }

    fn to_hours(this: &Value, amount: i64) -> Result<i64> {
        convert(amount, this, 3600 * SECOND)
    }

    fn to_days(this: &Value, amount: i64) -> Result<i64> {
        convert(amount, this, 86_400 * SECOND)
    }
}
