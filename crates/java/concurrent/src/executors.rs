//! `ThreadPoolExecutor` and the futures of its tasks. The other executors are built on it in the prelude.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use clj_host::Site;
use clj_runtime::classes::{CALLABLE, FUTURE_TASK, RUNNABLE, THREAD_POOL_EXECUTOR};
use clj_runtime::concurrent::{Deadline, Executor, Future, Pool, call_as};
use clj_runtime::heap::Shared;
use clj_runtime::{Class, Ref, Result, Value, builtins, members, throw, vector};

use super::{BLOCKING_QUEUE, FORK_JOIN_TASK, TIME_UNITS, UNIT_NANOS, convert, deadline, present};

fn executor(value: &Value) -> Result<&Ref<Executor>> {
    value.expect(&THREAD_POOL_EXECUTOR)
}

fn resize(pool: &Executor, core: i32, most: i32) -> Result<()> {
    let problem = match (core, most) {
        (..0, _) => "corePoolSize must be non-negative",
        (_, ..1) => "maximumPoolSize must be positive",
        _ if most < core => "maximumPoolSize must be greater than or equal to corePoolSize",
        _ => {
            pool.with(|state| (state.core_workers, state.most_workers) = (core as usize, most as usize));
            return Ok(());
        }
    };
    Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "{problem}"))
}

fn set_keep_alive(pool: &Executor, time: i64, unit: &Value) -> Result<()> {
    let nanos @ 0.. = convert(time, unit, 1)? else {
        return Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "keepAliveTime must be non-negative"));
    };
    pool.with(|state| state.keep_alive_nanos = nanos);
    Ok(())
}

fn task_calling(class: &'static Class, callable: Value) -> Result<Ref<Future>> {
    let callable = Shared::new(present(callable)?);
    Ok(Future::new(class, move || call_as("call", &callable, [])))
}

fn task_running(runnable: Value, result: Value) -> Result<Ref<Future>> {
    let (runnable, result) = (Shared::new(present(runnable)?), Shared::new(result));
    Ok(Future::new(&FUTURE_TASK, move || call_as("run", &runnable, []).map(|_| result.into_inner())))
}

fn submit(service: &Value, task: Ref<Future>) -> Result<Ref<Future>> {
    match service.downcast::<Executor>() {
        Some(pool) => match pool.subclass.get().non_nil() {
            Some(subclass) => drop(call_as("execute", &subclass, [task.to_value()])?),
            None => pool.execute(task.to_value())?,
        },
        None => drop(call_as("execute", service, [task.to_value()])?),
    }
    Ok(task)
}

#[builtins]
impl clj_jit::rt {
    /// Returns a ThreadPoolExecutor with no factory and no handler, whose tasks wait in queue.
    fn thread_pool(
        core: i32,
        most: i32,
        keep_alive: i64,
        unit: &Value,
        queue: Value,
    ) -> Result<Ref<Executor>> {
        let methods = ["offer", "poll"].map(|name| Site::of_method(name).into());
        let queue = present(queue)?;
        queue.is_instance(&BLOCKING_QUEUE).then_some(()).ok_or_else(|| queue.cast_error(&BLOCKING_QUEUE))?;
        let pool = Executor::with_backlog(&THREAD_POOL_EXECUTOR, String::new(), queue, methods);
        resize(&pool, core, most)?;
        set_keep_alive(&pool, keep_alive, unit).map(|()| pool)
    }

    /// Has the ThreadPoolExecutor pool call the methods of proxy, whose base it is. Returns pool.
    fn pool_under(proxy: Value, pool: Value) -> Result<Value> {
        executor(&pool)?.subclass.set(proxy);
        Ok(pool)
    }

    /// Returns what the names of the threads of a new default ThreadFactory start with.
    fn next_pool_prefix() -> String {
        static NEXT: AtomicUsize = AtomicUsize::new(1);
        format!("pool-{}-thread-", NEXT.fetch_add(1, Relaxed))
    }

    /// Returns a ForkJoinTask that calls callable.
    fn fork_join_task(callable: Value) -> Result<Ref<Future>> {
        task_calling(&FORK_JOIN_TASK, callable)
    }
}

#[members]
impl java::util::concurrent::AbstractExecutorService {
    fn submit(this: &Value, #[of(CALLABLE)] task: Value) -> Result<Ref<Future>> {
        submit(this, task_calling(&FUTURE_TASK, task)?)
    }

    #[overload]
    fn submit_runnable(this: &Value, #[of(RUNNABLE)] task: Value) -> Result<Ref<Future>> {
        submit(this, task_running(task, Value::NIL)?)
    }

    #[overload]
    fn submit_with_result(this: &Value, task: Value, result: Value) -> Result<Ref<Future>> {
        submit(this, task_running(task, result)?)
    }
}

#[members]
impl java::util::concurrent::ThreadPoolExecutor {
    fn execute(this: &Value, task: Value) -> Result<()> {
        executor(this)?.execute(present(task)?)
    }

    fn shutdown(this: &Value) -> Result<()> {
        executor(this).map(|pool| pool.shut_down())
    }

    fn shutdown_now(this: &Value) -> Result<Value> {
        Ok(vector::from_iter(executor(this)?.shut_down_now()?))
    }

    fn is_shutdown(this: &Value) -> Result<bool> {
        Ok(executor(this)?.is_shut_down())
    }

    fn is_terminated(this: &Value) -> Result<bool> {
        executor(this)?.await_termination(Deadline::after_nanos(0))
    }

    fn await_termination(this: &Value, time: i64, unit: &Value) -> Result<bool> {
        executor(this)?.await_termination(deadline(time, unit)?)
    }

    fn get_queue(this: &Value) -> Result<Value> {
        let queue = executor(this)?.backlog.clone().non_nil();
        queue.ok_or_else(|| clj_host::not_available("The queue of an agents' pool"))
    }

    fn get_thread_factory(this: &Value) -> Result<Value> {
        Ok(executor(this)?.factory.get())
    }

    fn set_thread_factory(this: &Value, factory: Value) -> Result<()> {
        executor(this)?.factory.set(present(factory)?);
        Ok(())
    }

    fn get_rejected_execution_handler(this: &Value) -> Result<Value> {
        Ok(executor(this)?.handler.get())
    }

    fn set_rejected_execution_handler(this: &Value, handler: Value) -> Result<()> {
        executor(this)?.handler.set(present(handler)?);
        Ok(())
    }

    fn get_core_pool_size(this: &Value) -> Result<i32> {
        Ok(executor(this)?.with(|state| state.core_workers as i32))
    }

    fn set_core_pool_size(this: &Value, size: i32) -> Result<()> {
        let pool = executor(this)?;
        resize(pool, size, Self::get_maximum_pool_size(this)?)?;
        for _waiting in 0..pool.backlog.count()?.min(size as usize) {
            pool.prestart()?;
        }
        Ok(())
    }

    fn get_maximum_pool_size(this: &Value) -> Result<i32> {
        Ok(executor(this)?.with(|state| state.most_workers.min(i32::MAX as usize) as i32))
    }

    fn set_maximum_pool_size(this: &Value, size: i32) -> Result<()> {
        let pool = executor(this)?;
        resize(pool, pool.with(|state| state.core_workers as i32), size)
    }

    fn get_keep_alive_time(this: &Value, unit: &Value) -> Result<i64> {
        Ok(executor(this)?.with(|state| state.keep_alive_nanos) / UNIT_NANOS[TIME_UNITS.ordinal(unit)?])
    }

    fn set_keep_alive_time(this: &Value, time: i64, unit: &Value) -> Result<()> {
        set_keep_alive(executor(this)?, time, unit)
    }

    fn allows_core_thread_time_out(this: &Value) -> Result<bool> {
        Ok(executor(this)?.with(|state| state.core_times_out))
    }

    fn allow_core_thread_time_out(this: &Value, allows: bool) -> Result<()> {
        let set = executor(this)?
            .with(|state| (!allows || state.keep_alive_nanos > 0).then(|| state.core_times_out = allows));
        set.ok_or_else(|| {
            throw!(ILLEGAL_ARGUMENT_EXCEPTION, "Core threads must have nonzero keep alive times")
        })
    }

    fn prestart_core_thread(this: &Value) -> Result<bool> {
        executor(this)?.prestart()
    }

    fn get_pool_size(this: &Value) -> Result<i32> {
        Ok(executor(this)?.with(|state| state.workers as i32))
    }

    fn get_largest_pool_size(this: &Value) -> Result<i32> {
        Ok(executor(this)?.with(|state| state.largest as i32))
    }

    fn get_active_count(this: &Value) -> Result<i32> {
        Ok(executor(this)?.with(|state| state.busy.len() as i32))
    }

    fn get_completed_task_count(this: &Value) -> Result<i64> {
        Ok(executor(this)?.with(|state| state.completed as i64))
    }
}

#[members]
impl java::util::concurrent::FutureTask {
    fn new(callable: Value) -> Result<Ref<Future>> {
        task_calling(&FUTURE_TASK, callable)
    }

    #[overload]
    fn new_with_result(runnable: Value, result: Value) -> Result<Ref<Future>> {
        task_running(runnable, result)
    }
}

#[members]
impl java::util::concurrent::Future {
    fn get(this: &Value) -> Result<Option<Value>> {
        Future::of(this)?.get(Deadline::NEVER)
    }

    #[overload]
    fn get_unit(this: &Value, time: i64, unit: &Value) -> Result<Value> {
        Future::of(this)?.get(deadline(time, unit)?)?.ok_or_else(|| throw!(TIMEOUT_EXCEPTION))
    }

    fn cancel(this: &Value, interrupts: bool) -> Result<bool> {
        Ok(Future::of(this)?.cancel(interrupts))
    }

    fn is_cancelled(this: &Value) -> Result<bool> {
        Ok(Future::of(this)?.is_cancelled())
    }

    fn is_done(this: &Value) -> Result<bool> {
        Ok(Future::of(this)?.is_done())
    }
}

#[members]
impl clojure::lang::Agent {
    #[field]
    #[name("pooledExecutor")]
    fn pooled_executor() -> Value {
        Pool::Bounded.get()
    }

    #[field]
    #[name("soloExecutor")]
    fn solo_executor() -> Value {
        Pool::Unbounded.get()
    }
}
