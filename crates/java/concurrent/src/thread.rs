//! `Thread`, and the members of `Object` that wait and notify.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use clj_host::Enumeration;
use clj_runtime::concurrent::{self, Deadline, Thread, monitor};
use clj_runtime::{Ref, Result, Value, builtins, classes, members, number, throw, vector};

use super::THREAD_STATE;

fn thread(value: &Value) -> Result<&Ref<Thread>> {
    value.expect(&classes::THREAD)
}

fn new_thread(runnable: Value, name: Option<&str>) -> Ref<Thread> {
    static UNNAMED: AtomicU64 = AtomicU64::new(0);
    let name = name.map_or_else(|| format!("Thread-{}", UNNAMED.fetch_add(1, Relaxed)), String::from);
    Thread::new(super::thread_local::inheriting(runnable), name, false)
}

fn not_negative(millis: i64) -> Result<i64> {
    if millis < 0 { Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "timeout value is negative")) } else { Ok(millis) }
}

/// A time limit for which zero means none.
fn limit(millis: i64) -> Result<Deadline> {
    Ok(if not_negative(millis)? == 0 { Deadline::NEVER } else { Deadline::after_millis(millis) })
}

fn after_duration(duration: &Value) -> Result<Deadline> {
    Ok(Deadline::after_nanos(clj_java_time::amounts::nanos(duration)?.clamp(0, i64::MAX.into()) as i64))
}

#[members]
impl java::lang::Thread {
    fn new() -> Ref<Thread> {
        new_thread(Value::NIL, None)
    }

    #[overload]
    fn new_with_runnable_or_name(runnable_or_name: &Value) -> Ref<Thread> {
        let name = runnable_or_name.as_str();
        new_thread(name.is_none().then(|| runnable_or_name.clone()).into(), name)
    }

    #[overload]
    fn new_with_two(runnable_or_group: Value, name_or_runnable: &Value) -> Result<Ref<Thread>> {
        let runnable =
            runnable_or_group.non_nil().filter(|first| first.class_name() != "java.lang.ThreadGroup");
        Ok(match (runnable, name_or_runnable.as_str()) {
            (runnable, Some(name)) => new_thread(runnable.into(), Some(name)),
            (None, None) => new_thread(name_or_runnable.clone(), None),
            (Some(_), None) => return Err(name_or_runnable.cast_error(&classes::STRING)),
        })
    }

    fn current_thread() -> Ref<Thread> {
        Thread::current()
    }

    fn sleep(time: &Value) -> Result<()> {
        concurrent::sleep(match number::is_number(time) {
            true => Deadline::after_millis(not_negative(number::to_long(time)?)?),
            false => after_duration(time)?,
        })
    }

    fn r#yield() {
        std::thread::yield_now()
    }

    fn on_spin_wait() {
        std::hint::spin_loop()
    }

    fn interrupted() -> bool {
        Thread::take_interrupt()
    }

    fn get_default_uncaught_exception_handler() -> Value {
        Thread::default_handler()
    }

    fn set_default_uncaught_exception_handler(handler: Value) {
        Thread::set_default_handler(handler)
    }

    fn holds_lock(object: &Value) -> bool {
        monitor::is_held(object)
    }

    fn start(this: &Value) -> Result<()> {
        thread(this)?.start()
    }

    fn run(this: &Value) -> Result<()> {
        thread(this)?.run()
    }

    fn join(this: &Value) -> Result<()> {
        thread(this)?.join(Deadline::NEVER)
    }

    #[overload]
    fn join_time(this: &Value, time: &Value) -> Result<Value> {
        let thread = thread(this)?;
        if number::is_number(time) {
            return thread.join(limit(number::to_long(time)?)?).map(|()| Value::NIL);
        }
        thread.join(after_duration(time)?).map(|()| (!thread.is_alive()).into())
    }

    fn interrupt(this: &Value) -> Result<()> {
        thread(this).map(|thread| thread.interrupt())
    }

    fn is_interrupted(this: &Value) -> Result<bool> {
        Ok(thread(this)?.is_interrupted())
    }

    fn is_alive(this: &Value) -> Result<bool> {
        Ok(thread(this)?.is_alive())
    }

    fn get_state(this: &Value) -> Result<Value> {
        Ok(STATES.at(thread(this)?.state()))
    }

    fn get_id(this: &Value) -> Result<i64> {
        Ok(thread(this)?.id)
    }

    fn thread_id(this: &Value) -> Result<i64> {
        Ok(thread(this)?.id)
    }

    fn get_context_class_loader(_this: &Value) -> Value {
        clj_java_lang::reflection::loader()
    }

    fn get_name(this: &Value) -> Result<String> {
        Ok(thread(this)?.name.get())
    }

    fn set_name(this: &Value, name: &str) -> Result<()> {
        thread(this).map(|thread| thread.name.set(name.into()))
    }

    fn is_daemon(this: &Value) -> Result<bool> {
        Ok(thread(this)?.is_daemon.load(Relaxed))
    }

    fn set_daemon(this: &Value, is_daemon: bool) -> Result<()> {
        let thread = Some(thread(this)?).filter(|thread| !thread.is_alive());
        thread
            .map(|thread| thread.is_daemon.store(is_daemon, Relaxed))
            .ok_or_else(|| throw!(ILLEGAL_THREAD_STATE_EXCEPTION))
    }

    fn get_uncaught_exception_handler(this: &Value) -> Result<Value> {
        Ok(thread(this)?.handler.get())
    }

    fn set_uncaught_exception_handler(this: &Value, handler: Value) -> Result<()> {
        thread(this).map(|thread| thread.handler.set(handler))
    }

    fn set_context_class_loader(_this: &Value, loader: Value) -> Result<()> {
        loader.nil_or_instance(&clj_java_lang::CLASS_LOADER).map(drop)
    }
}

#[builtins]
impl clj_jit::rt {
    /// Returns a vector of the threads that are alive.
    fn live_threads() -> Value {
        vector::from_iter(Thread::all().into_iter().map(Value::from))
    }
}

static STATES: Enumeration = Enumeration(&THREAD_STATE);

#[members]
impl java::lang::Object {
    fn wait(this: &Value) -> Result<()> {
        monitor::wait(this, Deadline::NEVER)
    }

    #[overload]
    fn wait_millis(this: &Value, millis: i64) -> Result<()> {
        monitor::wait(this, limit(millis)?)
    }

    #[overload]
    fn wait_nanos(this: &Value, millis: i64, nanos: i32) -> Result<()> {
        monitor::wait(this, limit(not_negative(millis)?.saturating_add((nanos > 0).into()))?)
    }

    fn notify(this: &Value) -> Result<()> {
        monitor::notify(this, 1)
    }

    fn notify_all(this: &Value) -> Result<()> {
        monitor::notify(this, usize::MAX)
    }
}

#[members]
impl java::lang::Runnable {
    fn run(this: &Value) -> Result<()> {
        this.call([]).map(drop)
    }
}

#[members]
impl java::util::concurrent::Callable {
    fn call(this: &Value) -> Result<Value> {
        this.call([])
    }
}
