//! `Thread`, `ThreadLocal`, and the members of `Object` that wait and notify.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use clj_runtime::concurrent::{self, Deadline, Thread, call_as, monitor};
use clj_runtime::{Class, Object, Ref, Result, Value, Visitor, builtins, classes, heap_type, number, throw};

use super::{THREAD_LOCAL, THREAD_STATE};
use crate::enumeration::enumeration;

fn thread(value: &Value) -> Result<&Ref<Thread>> {
    value.expect(&classes::THREAD)
}

fn new_thread(runnable: Value, name: Option<&str>) -> Ref<Thread> {
    static UNNAMED: AtomicU64 = AtomicU64::new(0);
    let name = name.map_or_else(|| format!("Thread-{}", UNNAMED.fetch_add(1, Relaxed)), String::from);
    Thread::new(runnable, name, false)
}

fn not_negative(millis: i64) -> Result<i64> {
    if millis < 0 { Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "timeout value is negative")) } else { Ok(millis) }
}

/// A time limit for which zero means none.
fn limit(millis: i64) -> Result<Deadline> {
    Ok(if not_negative(millis)? == 0 { Deadline::NEVER } else { Deadline::after_millis(millis) })
}

builtins! { pub static THREAD in "java.lang.Thread";
    "new" {
        fn() -> Ref<Thread> { new_thread(Value::NIL, None) }
        fn(runnable_or_name: &Value) -> Ref<Thread> {
            let name = runnable_or_name.as_str();
            new_thread(name.is_none().then(|| runnable_or_name.clone()).into(), name)
        }
        fn(runnable: Value, name: &str) -> Ref<Thread> { new_thread(runnable, Some(name)) }
    }
    "currentThread" { fn() -> Ref<Thread> { Thread::current() } }
    "sleep" {
        fn(time: &Value) -> Result<()> {
            concurrent::sleep(match number::is_number(time) {
                true => Deadline::after_millis(not_negative(number::to_long(time)?)?),
                false => {
                    Deadline::after_nanos(crate::time::amounts::nanos(time)?.clamp(0, i64::MAX.into()) as i64)
                }
            })
        }
    }
    "yield" { fn() -> () { std::thread::yield_now() } }
    "onSpinWait" { fn() -> () { std::hint::spin_loop() } }
    "interrupted" { fn() -> bool { Thread::take_interrupt() } }
    "holdsLock" { fn(object: &Value) -> bool { monitor::is_held(object) } }
    ".start" { fn(this: &Value) -> Result<()> { thread(this)?.start() } }
    ".run" { fn(this: &Value) -> Result<()> { thread(this)?.run() } }
    ".join" {
        fn(this: &Value) -> Result<()> { thread(this)?.join(Deadline::NEVER) }
        fn(this: &Value, millis: i64) -> Result<()> { thread(this)?.join(limit(millis)?) }
    }
    ".interrupt" { fn(this: &Value) -> Result<()> { thread(this).map(|thread| thread.interrupt()) } }
    ".isInterrupted" { fn(this: &Value) -> Result<bool> { Ok(thread(this)?.is_interrupted()) } }
    ".isAlive" { fn(this: &Value) -> Result<bool> { Ok(thread(this)?.state() == "RUNNABLE") } }
    ".getState" { fn(this: &Value) -> Result<Value> { STATES.named(thread(this)?.state()) } }
    ".getId" { fn(this: &Value) -> Result<i64> { Ok(thread(this)?.id) } }
    ".threadId" { fn(this: &Value) -> Result<i64> { Ok(thread(this)?.id) } }
    ".getContextClassLoader" { fn(_this: &Value) -> Value { crate::reflection::loader() } }
    ".getName" { fn(this: &Value) -> Result<String> { Ok(thread(this)?.name.get()) } }
    ".setName" {
        fn(this: &Value, name: &str) -> Result<()> { thread(this).map(|thread| thread.name.set(name.into())) }
    }
    ".isDaemon" { fn(this: &Value) -> Result<bool> { Ok(thread(this)?.is_daemon.load(Relaxed)) } }
    ".setDaemon" {
        fn(this: &Value, is_daemon: bool) -> Result<()> {
            let thread = Some(thread(this)?).filter(|thread| thread.state() != "RUNNABLE");
            thread
                .map(|thread| thread.is_daemon.store(is_daemon, Relaxed))
                .ok_or_else(|| throw!(ILLEGAL_THREAD_STATE_EXCEPTION))
        }
    }
    ".getUncaughtExceptionHandler" { fn(this: &Value) -> Result<Value> { Ok(thread(this)?.handler.get()) } }
    ".setUncaughtExceptionHandler" {
        fn(this: &Value, handler: Value) -> Result<()> {
            thread(this).map(|thread| thread.handler.set(handler))
        }
    }
    ".setContextClassLoader" { fn(_this: &Value, loader: Value) -> Result<()> { loader.nil_or_instance(&crate::reflection::CLASS_LOADER).map(drop) } }
}

enumeration! { STATES = THREAD_STATE, STATE in "java.lang.Thread$State"
    ["-NEW" "-RUNNABLE" "-BLOCKED" "-WAITING" "-TIMED_WAITING" "-TERMINATED"]
}

builtins! { pub static MONITOR in "java.lang.Object";
    ".wait" {
        fn(this: &Value) -> Result<()> { monitor::wait(this, Deadline::NEVER) }
        fn(this: &Value, millis: i64) -> Result<()> { monitor::wait(this, limit(millis)?) }
    }
    ".notify" { fn(this: &Value) -> Result<()> { monitor::notify(this, 1) } }
    ".notifyAll" { fn(this: &Value) -> Result<()> { monitor::notify(this, usize::MAX) } }
}

builtins! { pub static RUNNABLE in "java.lang.Runnable";
    ".run" { fn(this: &Value) -> Result<()> { this.call([]).map(drop) } }
}

builtins! { pub static CALLABLE in "java.util.concurrent.Callable";
    ".call" { fn(this: &Value) -> Result<Value> { this.call([]) } }
}

struct ThreadLocal {
    key: u64,
    /// What gives each thread its first value, or `nil`.
    supplier: Value,
}

heap_type!(ThreadLocal);

thread_local! {
    static LOCALS: RefCell<BTreeMap<u64, Value>> = const { RefCell::new(BTreeMap::new()) };
}

fn new_local(supplier: Value) -> Ref<ThreadLocal> {
    static NEXT_KEY: AtomicU64 = AtomicU64::new(0);
    Ref::new(ThreadLocal { key: NEXT_KEY.fetch_add(1, Relaxed), supplier })
}

fn local(value: &Value) -> Result<&Ref<ThreadLocal>> {
    value.expect(&THREAD_LOCAL)
}

impl ThreadLocal {
    fn store(&self, value: Value) {
        LOCALS.with_borrow_mut(|locals| locals.insert(self.key, value));
    }

    fn load(&self) -> Result<Value> {
        match LOCALS.with_borrow(|locals| locals.get(&self.key).cloned()) {
            None if !self.supplier.is_nil() => {
                call_as("get", &self.supplier, []).inspect(|first| self.store(first.clone()))
            }
            known => Ok(known.into()),
        }
    }
}

impl Object for ThreadLocal {
    fn class(_: &Ref<Self>) -> &'static Class {
        &THREAD_LOCAL
    }

    fn visit(&self, visitor: &mut Visitor) {
        visitor.value(&self.supplier);
    }
}

builtins! { pub static LOCAL in "java.lang.ThreadLocal";
    "new" { fn() -> Ref<ThreadLocal> { new_local(Value::NIL) } }
    "withInitial" { fn(supplier: Value) -> Ref<ThreadLocal> { new_local(supplier) } }
    ".get" { fn(this: &Value) -> Result<Value> { local(this)?.load() } }
    ".set" { fn(this: &Value, value: Value) -> Result<()> { local(this).map(|local| local.store(value)) } }
    ".remove" {
        fn(this: &Value) -> Result<()> {
            local(this).map(|local| drop(LOCALS.with_borrow_mut(|locals| locals.remove(&local.key))))
        }
    }
}
