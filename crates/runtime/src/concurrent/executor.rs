//! Pools of threads. A worker is started when a task finds none idle, and ends after a minute without work.

use std::collections::VecDeque;
use std::sync::atomic::Ordering::Relaxed;

use super::thread::Work;
use super::{Deadline, Thread, Watched, call_as};
use crate::heap::Shared;
use crate::{
    Class, Object, Ref, Result, Thrown, Value, Visitor, classes, context, function, heap_type, throw,
};

const IDLE_MILLIS: i64 = 60_000;

/// A `java.util.concurrent.ExecutorService`.
pub struct Executor {
    /// What its threads are called, before their number.
    prefix: String,
    most_workers: usize,
    /// A `ThreadFactory`, or `nil`.
    factory: Value,
    state: Watched<State>,
    /// How many tasks are accepted and not finished, and whether it is shut down.
    progress: Watched<(usize, bool)>,
}

heap_type!(Executor);

#[derive(Default)]
struct State {
    queue: VecDeque<(Shared, Option<Work>)>,
    workers: usize,
    ever_started: usize,
    busy: Vec<Shared<Ref<Thread>>>,
    /// Its factory makes daemons, so the process does not wait for its tasks.
    is_daemon: bool,
}

impl Executor {
    /// A pool of at most `most_workers` threads.
    pub fn new(prefix: String, most_workers: usize, factory: Value) -> Ref<Executor> {
        Ref::new(Executor {
            prefix,
            most_workers,
            factory,
            state: Watched::default(),
            progress: Watched::default(),
        })
    }

    /// Whether it refuses new tasks.
    pub fn is_shut_down(&self) -> bool {
        self.progress.with(|(_, is_shut_down)| *is_shut_down)
    }

    /// Refuses new tasks from now on.
    pub fn shut_down(&self) {
        self.progress.update(|(_, is_shut_down)| *is_shut_down = true);
        self.state.update(|_| ());
    }

    /// Shuts down, interrupts the running tasks and gives back those that were waiting.
    pub fn shut_down_now(&self) -> Vec<Value> {
        self.shut_down();
        let waiting = self.state.with(|state| {
            state.busy.iter().for_each(|worker| worker.interrupt());
            std::mem::take(&mut state.queue)
        });
        self.progress.update(|(unfinished, _)| *unfinished -= waiting.len());
        waiting.into_iter().map(|(task, _)| task.into_inner()).collect()
    }

    /// Waits until it is shut down and has finished its tasks. Returns false at the deadline.
    pub fn await_termination(&self, deadline: Deadline) -> Result<bool> {
        Ok(self.progress.wait(deadline, |progress| (*progress == (0, true)).then_some(()))?.is_some())
    }

    /// Waits until it is shut down. Returns false at the deadline.
    pub fn await_shutdown(&self, deadline: Deadline) -> Result<bool> {
        Ok(self.progress.wait(deadline, |(_, is_shut_down)| is_shut_down.then_some(()))?.is_some())
    }

    /// A thread to wait for a task's time. It keeps the process alive unless a factory may say otherwise.
    pub fn timer(&self, runnable: Value) -> Ref<Thread> {
        Thread::new(runnable, format!("{}timer", self.prefix), !self.factory.is_nil())
    }

    /// Counts one more task as unfinished, unless it is shut down.
    fn accept(&self) -> Result<()> {
        let accepted =
            self.progress.with(|(unfinished, is_shut_down)| (!*is_shut_down).then(|| *unfinished += 1));
        accepted.ok_or_else(|| {
            throw!(REJECTED_EXECUTION_EXCEPTION, "Task rejected from an executor that is shut down")
        })
    }

    fn finish(&self) {
        self.progress.update(|(unfinished, _)| *unfinished -= 1);
    }

    /// The next task for `worker`, or `None` when it should end.
    fn next_task(&self, worker: &Shared<Ref<Thread>>) -> Option<(Shared, Option<Work>)> {
        let take = |state: &mut State| state.queue.pop_front().inspect(|_| state.busy.push(worker.clone()));
        let awaited = self.state.wait_checking(
            Deadline::after_millis(IDLE_MILLIS),
            || Ok(()),
            |state| {
                Thread::take_interrupt();
                take(state).map(Some).or_else(|| self.is_shut_down().then_some(None))
            },
        );
        // A task may have come since, counting on this worker.
        let last_look = |state: &mut State| {
            let task = take(state);
            state.workers -= usize::from(task.is_none());
            task
        };
        awaited.map_err(Thrown::take).ok().flatten().flatten().or_else(|| self.state.with(last_look))
    }

    fn work(&self) {
        let worker = Shared::new(Thread::current());
        // A factory's thread may have called this from a function of the program's.
        let next_task = || {
            if self.factory.is_nil() {
                context::idle(|| self.next_task(&worker))
            } else {
                self.next_task(&worker)
            }
        };
        while let Some((task, _work)) = next_task() {
            if let Err(thrown) = crate::error::guard(|| call_as("run", &task.into_inner(), [])) {
                worker.report(thrown);
            }
            self.state.with(|state| state.busy.retain(|busy| busy.id != worker.id));
            self.finish();
        }
    }
}

impl Ref<Executor> {
    /// Has `task` run on one of its threads.
    pub fn execute(&self, task: Value) -> Result<()> {
        self.accept().and_then(|()| self.enqueue(Shared::new(task)))
    }

    /// Has `task` run once `wait`, which gets a thread of its own, has returned true.
    pub fn execute_after(
        &self,
        task: Value,
        wait: impl FnOnce() -> Result<bool> + Send + 'static,
    ) -> Result<()> {
        self.accept()?;
        let (pool, task) = (Shared::new(self.clone()), Shared::new(task));
        self.timer(Value::NIL).start_with(move || match wait() {
            Ok(true) => pool.enqueue(task),
            given_up => {
                pool.finish();
                given_up.map(drop)
            }
        })
    }

    fn enqueue(&self, task: Shared) -> Result<()> {
        let new_worker = self.state.with(|state| {
            state.queue.push_back((task, (!state.is_daemon).then(Work::begin)));
            let is_needed =
                state.queue.len() + state.busy.len() > state.workers && state.workers < self.most_workers;
            state.workers += usize::from(is_needed);
            state.ever_started += usize::from(is_needed);
            is_needed.then_some(state.ever_started)
        });
        self.state.wake_one();
        new_worker.map_or(Ok(()), |number| self.start_worker(number)).inspect_err(|_| {
            let abandoned = self.state.with(|state| {
                state.workers -= 1;
                state.queue.pop_back()
            });
            abandoned.inspect(|_| self.finish());
        })
    }

    fn start_worker(&self, number: usize) -> Result<()> {
        let work = function::from_fn(self.to_value(), |pool, _| {
            pool.expect::<Executor>(&classes::EXECUTOR)?.work();
            Ok(Value::NIL)
        });
        if self.factory.is_nil() {
            return Thread::new(work, format!("{}{number}", self.prefix), true).start();
        }
        let made = call_as("newThread", &self.factory, [work])?;
        let thread = made.expect::<Thread>(&classes::THREAD)?;
        // It is the tasks that keep the process alive, and never an idle worker.
        if thread.is_daemon.swap(true, Relaxed) {
            self.state.with(|state| {
                state.is_daemon = true;
                state.queue.iter_mut().for_each(|(_, work)| *work = None);
            });
        }
        thread.start()
    }
}

impl Object for Executor {
    const CLASS: Option<&'static Class> = Some(&classes::THREAD_POOL_EXECUTOR);

    fn visit(&self, visitor: &mut Visitor) {
        visitor.value(&self.factory);
    }
}
