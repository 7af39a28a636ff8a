//! `Executors`, the services that it makes, and their futures.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use clj_runtime::concurrent::{Deadline, Executor, Future, Pool, call_as};
use clj_runtime::heap::Shared;
use clj_runtime::{Ref, Result, Value, builtins, classes, throw, vector};

use super::{convert, deadline, present};

fn pool(size: i64, factory: Value) -> Result<Ref<Executor>> {
    static NEXT: AtomicUsize = AtomicUsize::new(1);
    let size = usize::try_from(size)
        .ok()
        .filter(|&size| size > 0)
        .ok_or_else(|| throw!(ILLEGAL_ARGUMENT_EXCEPTION, "maximumPoolSize must be positive"))?;
    Ok(Executor::new(format!("pool-{}-thread-", NEXT.fetch_add(1, Relaxed)), size, factory))
}

fn executor(value: &Value) -> Result<&Ref<Executor>> {
    value.expect(&classes::EXECUTOR_SERVICE)
}

/// The future of a `Callable`, or else of a `Runnable`, whose result is `nil`.
fn future_of(task: Value) -> Result<Ref<Future>> {
    let has_result = task.is_instance(&classes::CALLABLE) || !task.is_instance(&classes::RUNNABLE);
    let task = Shared::new(present(task)?);
    Ok(Future::new(&classes::FUTURE_TASK, move || match has_result {
        true => call_as("call", &task, []),
        false => call_as("run", &task, []).map(|_| Value::NIL),
    }))
}

fn submit(this: &Value, future: Ref<Future>) -> Result<Ref<Future>> {
    executor(this)?.execute(future.task()).map(|()| future)
}

fn schedule(this: &Value, future: Ref<Future>, due: Deadline) -> Result<Ref<Future>> {
    let awaited = Shared::new(future.clone());
    executor(this)?.execute_after(future.task(), move || Ok(!awaited.wait(due)?)).map(|()| future)
}

/// Runs `task` at `due`, and then at each time that `next` makes of the last, until that is stopped.
fn repeat(
    this: &Value,
    task: Value,
    mut due: Deadline,
    next: impl Fn(Deadline) -> Deadline + Send + 'static,
) -> Result<Ref<Future>> {
    let (pool, task) = (Shared::new(executor(this)?.clone()), Shared::new(task));
    let (handle, own) = std::sync::mpsc::channel::<Shared<Ref<Future>>>();
    let series = Future::new(&classes::FUTURE_TASK, move || {
        let Ok(series) = own.recv() else { return Ok(Value::NIL) };
        while !pool.await_shutdown(due)? && !series.is_done() {
            let task = task.clone();
            let round = submit(
                pool.as_value(),
                Future::new(&classes::FUTURE_TASK, move || call_as("run", &task, [])),
            )?;
            round.get(Deadline::NEVER)?;
            due = next(due);
        }
        Ok(series.cancel(false).into())
    });
    let _ = handle.send(Shared::new(series.clone()));
    executor(this)?.timer(series.task()).start().map(|()| series)
}

builtins! { pub static EXECUTORS in "java.util.concurrent.Executors";
    "newFixedThreadPool" {
        fn(size: i64) -> Result<Ref<Executor>> { pool(size, Value::NIL) }
        fn(size: i64, factory: Value) -> Result<Ref<Executor>> { pool(size, factory) }
    }
    "newScheduledThreadPool" {
        fn(size: i64) -> Result<Ref<Executor>> { pool(size.max(1), Value::NIL) }
        fn(size: i64, factory: Value) -> Result<Ref<Executor>> { pool(size.max(1), factory) }
    }
    "newSingleThreadExecutor" {
        fn() -> Result<Ref<Executor>> { pool(1, Value::NIL) }
        fn(factory: Value) -> Result<Ref<Executor>> { pool(1, factory) }
    }
    "newSingleThreadScheduledExecutor" {
        fn() -> Result<Ref<Executor>> { pool(1, Value::NIL) }
        fn(factory: Value) -> Result<Ref<Executor>> { pool(1, factory) }
    }
    "newCachedThreadPool" {
        fn() -> Result<Ref<Executor>> { pool(i64::MAX, Value::NIL) }
        fn(factory: Value) -> Result<Ref<Executor>> { pool(i64::MAX, factory) }
    }
    "newVirtualThreadPerTaskExecutor" { fn() -> Result<Ref<Executor>> { pool(i64::MAX, Value::NIL) } }
}

builtins! { pub static SERVICE in "java.util.concurrent.ThreadPoolExecutor";
    ".execute" { fn(this: &Value, task: Value) -> Result<()> { executor(this)?.execute(present(task)?) } }
    ".submit" { fn(this: &Value, task: Value) -> Result<Ref<Future>> { submit(this, future_of(task)?) } }
    ".invokeAll" {
        fn(this: &Value, tasks: Value) -> Result<Value> {
            let futures =
                tasks.into_items().map(|task| submit(this, future_of(task?)?)).collect::<Result<Vec<_>>>()?;
            futures.iter().try_for_each(|future| future.wait(Deadline::NEVER).map(drop))?;
            Ok(vector::from_iter(futures.into_iter().map(Value::from)))
        }
    }
    ".schedule" {
        fn(this: &Value, task: Value, delay: i64, unit: &Value) -> Result<Ref<Future>> {
            schedule(this, future_of(task)?, deadline(delay, unit)?)
        }
    }
    ".scheduleAtFixedRate" {
        fn(this: &Value, task: Value, delay: i64, period: i64, unit: &Value) -> Result<Ref<Future>> {
            let period = convert(period, unit, 1)?;
            repeat(this, task, deadline(delay, unit)?, move |last| last.extended(period))
        }
    }
    ".scheduleWithFixedDelay" {
        fn(this: &Value, task: Value, delay: i64, pause: i64, unit: &Value) -> Result<Ref<Future>> {
            let pause = convert(pause, unit, 1)?;
            repeat(this, task, deadline(delay, unit)?, move |_| Deadline::after_nanos(pause))
        }
    }
    ".shutdown" { fn(this: &Value) -> Result<()> { executor(this).map(|pool| pool.shut_down()) } }
    ".shutdownNow" {
        fn(this: &Value) -> Result<Value> { Ok(vector::from_iter(executor(this)?.shut_down_now())) }
    }
    ".close" {
        fn(this: &Value) -> Result<()> {
            executor(this).inspect(|pool| pool.shut_down())?.await_termination(Deadline::NEVER).map(drop)
        }
    }
    ".isShutdown" { fn(this: &Value) -> Result<bool> { Ok(executor(this)?.is_shut_down()) } }
    ".isTerminated" {
        fn(this: &Value) -> Result<bool> { executor(this)?.await_termination(Deadline::after_nanos(0)) }
    }
    ".awaitTermination" {
        fn(this: &Value, time: i64, unit: &Value) -> Result<bool> {
            executor(this)?.await_termination(deadline(time, unit)?)
        }
    }
}

builtins! { pub static FUTURE in "java.util.concurrent.Future";
    ".get" {
        fn(this: &Value) -> Result<Option<Value>> { Future::of(this)?.get(Deadline::NEVER) }
        fn(this: &Value, time: i64, unit: &Value) -> Result<Value> {
            Future::of(this)?.get(deadline(time, unit)?)?.ok_or_else(|| throw!(TIMEOUT_EXCEPTION))
        }
    }
    ".cancel" {
        fn(this: &Value, interrupts: bool) -> Result<bool> { Ok(Future::of(this)?.cancel(interrupts)) }
    }
    ".isCancelled" { fn(this: &Value) -> Result<bool> { Ok(Future::of(this)?.is_cancelled()) } }
    ".isDone" { fn(this: &Value) -> Result<bool> { Ok(Future::of(this)?.is_done()) } }
}

builtins! { pub static AGENT in "clojure.lang.Agent";
    "-pooledExecutor" { fn() -> Value { Pool::Bounded.get() } }
    "-soloExecutor" { fn() -> Value { Pool::Unbounded.get() } }
}
