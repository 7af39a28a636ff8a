//! `Thread` and `java.util.concurrent`.

pub(crate) mod atomics;
pub(crate) mod executors;
pub(crate) mod hash_map;
pub(crate) mod queues;
pub(crate) mod synchronizers;
pub(crate) mod thread;

use clj_runtime::classes::{MAP, OBJECT, SERIALIZABLE};
use clj_runtime::concurrent::Deadline;
use clj_runtime::{Result, Value, classes};

use crate::enumeration::{ENUM, enumeration};

clj_runtime::classes! { pub(crate) static CLASSES;
    class THREAD_STATE = "java.lang.Thread$State": ENUM;
    interface UNCAUGHT_EXCEPTION_HANDLER = "java.lang.Thread$UncaughtExceptionHandler";
    class THREAD_LOCAL = "java.lang.ThreadLocal": OBJECT;
    class TIME_UNIT = "java.util.concurrent.TimeUnit": ENUM;
    class EXECUTORS = "java.util.concurrent.Executors": OBJECT;
    interface THREAD_FACTORY = "java.util.concurrent.ThreadFactory";
    class COUNT_DOWN_LATCH = "java.util.concurrent.CountDownLatch": OBJECT;
    class SEMAPHORE = "java.util.concurrent.Semaphore": OBJECT, SERIALIZABLE;
    class CYCLIC_BARRIER = "java.util.concurrent.CyclicBarrier": OBJECT;
    interface LOCK = "java.util.concurrent.locks.Lock";
    class REENTRANT_LOCK = "java.util.concurrent.locks.ReentrantLock": OBJECT, LOCK, SERIALIZABLE;
    class ATOMIC_REFERENCE = "java.util.concurrent.atomic.AtomicReference": OBJECT, SERIALIZABLE;
    class ATOMIC_BOOLEAN = "java.util.concurrent.atomic.AtomicBoolean": OBJECT, SERIALIZABLE;
    interface BLOCKING_QUEUE = "java.util.concurrent.BlockingQueue": crate::util::QUEUE;
    class LINKED_BLOCKING_QUEUE = "java.util.concurrent.LinkedBlockingQueue": OBJECT, BLOCKING_QUEUE, SERIALIZABLE;
    class ARRAY_BLOCKING_QUEUE = "java.util.concurrent.ArrayBlockingQueue": OBJECT, BLOCKING_QUEUE, SERIALIZABLE;
    class CONCURRENT_LINKED_QUEUE = "java.util.concurrent.ConcurrentLinkedQueue": OBJECT, BLOCKING_QUEUE, SERIALIZABLE;
    interface CONCURRENT_MAP = "java.util.concurrent.ConcurrentMap": MAP;
    class CONCURRENT_HASH_MAP = "java.util.concurrent.ConcurrentHashMap": OBJECT, CONCURRENT_MAP, SERIALIZABLE;
}

const SECOND: i64 = 1_000_000_000;
const UNIT_NANOS: [i64; 7] = [1, 1000, 1_000_000, SECOND, 60 * SECOND, 3600 * SECOND, 86_400 * SECOND];

/// `amount` of `unit`, in units of `nanos`.
fn convert(amount: i64, unit: &Value, nanos: i64) -> Result<i64> {
    let exact = i128::from(amount) * i128::from(UNIT_NANOS[TIME_UNITS.ordinal(unit)?]) / i128::from(nanos);
    Ok(exact.clamp(i64::MIN.into(), i64::MAX.into()) as i64)
}

pub(crate) fn deadline(amount: i64, unit: &Value) -> Result<Deadline> {
    convert(amount, unit, 1).map(Deadline::after_nanos)
}

/// Refuses `nil`, as the concurrent collections do.
fn present(value: Value) -> Result<Value> {
    if value.is_nil() { Err(value.cast_error(&classes::OBJECT)) } else { Ok(value) }
}

enumeration! { TIME_UNITS = TIME_UNIT, TIME_UNIT_MEMBERS in "java.util.concurrent.TimeUnit"
    ["-NANOSECONDS" "-MICROSECONDS" "-MILLISECONDS" "-SECONDS" "-MINUTES" "-HOURS" "-DAYS"]
    ".toNanos" { fn(this: &Value, amount: i64) -> Result<i64> { convert(amount, this, 1) } }
    ".toMillis" { fn(this: &Value, amount: i64) -> Result<i64> { convert(amount, this, 1_000_000) } }
    ".toSeconds" { fn(this: &Value, amount: i64) -> Result<i64> { convert(amount, this, SECOND) } }
    ".toMinutes" { fn(this: &Value, amount: i64) -> Result<i64> { convert(amount, this, 60 * SECOND) } }
    ".convert" {
        fn(this: &Value, amount: i64, unit: &Value) -> Result<i64> {
            convert(amount, unit, UNIT_NANOS[TIME_UNITS.ordinal(this)?])
        }
    }
    ".sleep" {
        fn(this: &Value, amount: i64) -> Result<()> {
            clj_runtime::concurrent::sleep(deadline(amount, this)?)
        }
    }
    ".toMicros" { fn(this: &Value, amount: i64) -> Result<i64> { convert(amount, this, 1000) } }
    ".toHours" { fn(this: &Value, amount: i64) -> Result<i64> { convert(amount, this, 3600 * SECOND) } }
    ".toDays" { fn(this: &Value, amount: i64) -> Result<i64> { convert(amount, this, 86_400 * SECOND) } }
}
