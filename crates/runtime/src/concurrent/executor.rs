//! Pools of threads.
//!
//! A task goes to a new worker, to an idle one, or else to the backlog, which is any `BlockingQueue`. That may run
//! Clojure code, so it is only used outside the pool's lock and is never waited on. It is the tasks that keep the
//! process alive, and never an idle worker.

use std::collections::VecDeque;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use super::thread::Work;
use super::watched::Manner;
use super::{Deadline, Thread, Watched, call_as};
use crate::error::guard;
use crate::heap::Shared;
use crate::{
    Class, Guarded, Object, Ref, Result, Thrown, Trace, Value, classes, function, heap_type, throw, user,
};

const MINUTE_NANOS: i64 = 60_000_000_000;

/// How often an idle worker looks for tasks that a program has put into the backlog itself.
const LOOK_NANOS: i64 = 200_000_000;

/// A `java.util.concurrent.ThreadPoolExecutor`.
#[derive(Trace)]
pub struct Executor {
    class: &'static Class,
    /// What its threads are called, before their number, if it has no factory.
    prefix: String,
    /// A `ThreadFactory`, or `nil`.
    pub factory: Guarded<Value>,
    /// A `RejectedExecutionHandler`, or `nil` to throw.
    pub handler: Guarded<Value>,
    /// The proxy whose base it is, or `nil`. That is told of each task, and of the end.
    pub subclass: Guarded<Value>,
    /// A `BlockingQueue`. If it is `nil`, tasks wait among those that are handed over, without limit.
    pub backlog: Value,
    /// The functions that call the backlog's `offer` and `poll`.
    offer: Value,
    poll: Value,
    #[trace(plain)]
    state: Watched<State, true>,
    #[trace(plain)]
    is_terminated: Watched<bool>,
}

heap_type!(Executor);

/// States: running → shut down, when it takes no new tasks → stopped, when it starts none either.
#[derive(Clone, Copy, Default, PartialEq)]
enum Phase {
    #[default]
    Running,
    ShutDown,
    Stopped,
}

/// A pool's limits and counts.
#[derive(Default)]
pub struct State {
    /// Up to this many workers, each task starts a new one.
    pub core_workers: usize,
    /// Up to this many, a task that the backlog refuses does.
    pub most_workers: usize,
    /// How long a worker beyond the core stays idle before it ends.
    pub keep_alive_nanos: i64,
    /// Whether that holds for the core too.
    pub core_times_out: bool,
    /// How many workers there are.
    pub workers: usize,
    /// The most that there have been.
    pub largest: usize,
    /// How many tasks have finished.
    pub completed: usize,
    /// The threads that are running a task.
    pub busy: Vec<Shared<Ref<Thread>>>,
    phase: Phase,
    idle: usize,
    /// What idle workers are to do: a task, or for `nil` a look into the backlog.
    handed: VecDeque<Shared>,
    /// Counts the tasks put into the backlog, so that a worker can tell that it has just missed one.
    offers: u64,
    ever_started: usize,
    /// Its factory makes daemons, so the process does not wait for its tasks.
    is_daemon: bool,
    /// Some thread has seen that it is shut down with no workers left.
    has_ended: bool,
    work: Option<Work>,
}

/// What becomes of a task, as decided under the lock.
enum Placement {
    Handed,
    NewWorker(usize),
    Backlog,
    Refused,
}

impl State {
    /// Keeps the process alive for just as long as there is something to do.
    fn account(&mut self) {
        let has_work = !self.is_daemon && (self.workers > self.idle || !self.handed.is_empty());
        self.work = has_work.then(|| self.work.take().unwrap_or_else(Work::begin));
    }

    fn has_free_worker(&self) -> bool {
        self.idle > self.handed.len()
    }

    fn hand(&mut self, task: &Value) -> Placement {
        self.handed.push_back(Shared::new(task.clone()));
        self.account();
        Placement::Handed
    }

    fn enlist(&mut self) -> Placement {
        self.workers += 1;
        self.ever_started += 1;
        self.largest = self.largest.max(self.workers);
        self.account();
        Placement::NewWorker(self.ever_started)
    }

    fn place(&mut self, task: &Value, has_backlog: bool) -> Placement {
        match self.phase {
            Phase::ShutDown | Phase::Stopped => Placement::Refused,
            _ if self.workers < self.core_workers => self.enlist(),
            _ if self.has_free_worker() => self.hand(task),
            _ if has_backlog => Placement::Backlog,
            _ if self.workers < self.most_workers => self.enlist(),
            _ => self.hand(task),
        }
    }

    /// Makes sure that some worker will find a task that is now in the backlog.
    fn announce(&mut self) -> Option<Placement> {
        self.offers += 1;
        if self.has_free_worker() {
            return Some(self.hand(&Value::NIL));
        }
        (self.workers == 0).then(|| self.enlist())
    }

    fn is_spare(&self) -> bool {
        self.core_times_out || self.workers > self.core_workers
    }
}

impl Executor {
    /// A pool of at most `most_workers` threads, which are started as needed and end after a minute without work.
    pub fn new(class: &'static Class, prefix: String, most_workers: usize, factory: Value) -> Ref<Executor> {
        let pool = Executor::with_backlog(class, prefix, Value::NIL, Default::default());
        pool.factory.set(factory);
        pool.with(|state| (state.most_workers, state.keep_alive_nanos) = (most_workers, MINUTE_NANOS));
        pool
    }

    /// A pool whose limits are yet to be set.
    pub fn with_backlog(
        class: &'static Class,
        prefix: String,
        backlog: Value,
        [offer, poll]: [Value; 2],
    ) -> Ref<Executor> {
        Ref::new(Executor {
            class,
            prefix,
            factory: Guarded::default(),
            handler: Guarded::default(),
            subclass: Guarded::default(),
            backlog,
            offer,
            poll,
            state: Watched::default(),
            is_terminated: Watched::default(),
        })
    }

    /// Reads its counts, or sets its limits.
    pub fn with<R>(&self, action: impl FnOnce(&mut State) -> R) -> R {
        self.state.with(action)
    }

    /// Whether it refuses new tasks.
    pub fn is_shut_down(&self) -> bool {
        self.with(|state| state.phase != Phase::Running)
    }

    /// Refuses new tasks from now on.
    pub fn shut_down(&self) {
        self.state.update(|state| (state.phase == Phase::Running).then(|| state.phase = Phase::ShutDown));
        self.note_termination();
    }

    /// Shuts down, interrupts the running tasks and gives back those that were waiting.
    pub fn shut_down_now(&self) -> Result<Vec<Value>> {
        let handed = self.state.update(|state| {
            state.phase = Phase::Stopped;
            state.busy.iter().for_each(|worker| worker.interrupt());
            let promised = state.idle.min(state.handed.len());
            state.handed.split_off(promised)
        });
        self.note_termination();
        let backlog = std::iter::from_fn(|| self.poll_backlog().transpose());
        handed.into_iter().map(|task| Ok(task.into_inner())).chain(backlog).collect()
    }

    /// Waits until it is shut down and has finished its tasks. Returns false at the deadline.
    pub fn await_termination(&self, deadline: Deadline) -> Result<bool> {
        Ok(self.is_terminated.wait(deadline, |is_terminated| is_terminated.then_some(()))?.is_some())
    }

    fn note_termination(&self) {
        let is_first_to_see = self.with(|state| {
            state.phase != Phase::Running
                && state.workers == 0
                && !std::mem::replace(&mut state.has_ended, true)
        });
        if is_first_to_see {
            if let Some(subclass) = self.subclass.get().non_nil()
                && let Err(thrown) = guard(|| call_as("terminated", &subclass, []))
            {
                Thread::current().report(thrown);
            }
            self.is_terminated.update(|is_terminated| *is_terminated = true);
        }
    }

    fn run(&self, task: Value, worker: &Ref<Thread>) -> Result<Value> {
        let Some(subclass) = self.subclass.get().non_nil() else { return call_as("run", &task, []) };
        call_as("beforeExecute", &subclass, [worker.to_value(), task.clone()])?;
        let failure = guard(|| call_as("run", &task, [])).map_err(Thrown::take).err();
        call_as("afterExecute", &subclass, [task, failure.clone().into()])?;
        failure.map_or(Ok(Value::NIL), |failure| Err(crate::error::throw(failure)))
    }

    fn poll_backlog(&self) -> Result<Option<Value>> {
        if self.backlog.is_nil() {
            Ok(None)
        } else {
            self.poll.call([self.backlog.clone()]).map(Value::non_nil)
        }
    }

    /// Waits for something to be handed over, unless the backlog has grown since it had had `offers`.
    /// Gives `None` if the worker is to end, and then no longer counts it.
    fn idle(&self, offers: u64, since: Instant, look_again: Deadline) -> Option<Value> {
        let retire = |state: &mut State| {
            state.workers -= 1;
            state.account();
        };
        let wake = |state: &mut State, is_late: bool| {
            let has_expired = || since.elapsed().as_nanos() as i64 >= state.keep_alive_nanos;
            let next = match state.handed.pop_front() {
                Some(task) => Some(task.into_inner()),
                None if state.offers != offers => Some(Value::NIL),
                None if state.phase != Phase::Running || state.is_spare() && has_expired() => None,
                None if is_late => Some(Value::NIL),
                None => return None,
            };
            state.idle -= 1;
            if next.is_none() {
                retire(state)
            } else {
                state.account()
            }
            Some(next)
        };
        let mut is_counted = false;
        let first_or_woken = |state: &mut State| {
            state.idle += usize::from(!std::mem::replace(&mut is_counted, true));
            wake(state, false).or_else(|| {
                state.account();
                None
            })
        };
        let woken = self.state.wait_as(Manner::Steadfast, look_again, first_or_woken);
        woken.map_err(Thrown::take).ok().flatten().or_else(|| self.with(|state| wake(state, true))).flatten()
    }

    /// The next task for a worker, or `None` when it is to end.
    fn next_task(&self, worker: &Ref<Thread>) -> Option<Value> {
        let since = Instant::now();
        loop {
            let (offers, phase, keep_alive) =
                self.with(|state| (state.offers, state.phase, state.keep_alive_nanos));
            let polled = if phase == Phase::Stopped { Ok(None) } else { guard(|| self.poll_backlog()) };
            if let Ok(Some(task)) = polled.map_err(|thrown| worker.report(thrown)) {
                return Some(task);
            }
            let patience = if self.backlog.is_nil() { keep_alive } else { LOOK_NANOS };
            if let Some(task) = self.idle(offers, since, Deadline::after_nanos(patience))?.non_nil() {
                return Some(task);
            }
        }
    }

    fn work(&self, first: Value) {
        let worker = Shared::new(Thread::current());
        let mut first = first.non_nil();
        while let Some(task) = first.take().or_else(|| self.next_task(&worker)) {
            Thread::take_interrupt();
            self.with(|state| {
                state.busy.push(worker.clone());
                (state.phase == Phase::Stopped).then(|| worker.interrupt())
            });
            guard(|| self.run(task, &worker)).map(drop).unwrap_or_else(|thrown| worker.report(thrown));
            self.with(|state| {
                state.busy.retain(|busy| busy.id != worker.id);
                state.completed += 1;
            });
        }
        self.note_termination();
    }
}

/// What a new thread needs to begin.
#[derive(Trace)]
struct Recruit {
    pool: Ref<Executor>,
    /// `None` once the thread has begun. A task that calls its `run` again starts no second worker.
    first_task: Guarded<Option<Value>>,
}

heap_type!(Recruit);

impl Object for Recruit {
    const CLASS: Option<&'static Class> = Some(&classes::OBJECT);
}

impl Ref<Executor> {
    /// Has `task` run on one of its threads.
    pub fn execute(&self, task: Value) -> Result<()> {
        self.carry_out(self.with(|state| state.place(&task, !self.backlog.is_nil())), task)
    }

    /// Starts a worker with no task if the core lacks one, and says whether it did.
    pub fn prestart(&self) -> Result<bool> {
        let is_wanted = |state: &State| state.phase == Phase::Running && state.workers < state.core_workers;
        let placement = self.with(|state| is_wanted(state).then(|| state.enlist()));
        placement.map_or(Ok(false), |placement| self.carry_out(placement, Value::NIL).map(|()| true))
    }

    fn carry_out(&self, placement: Placement, task: Value) -> Result<()> {
        match placement {
            Placement::Handed => self.state.wake_one(),
            Placement::NewWorker(number) => self.start_worker(number, task).inspect_err(|_| {
                self.with(|state| {
                    state.workers -= 1;
                    state.account();
                });
                self.note_termination();
            })?,
            Placement::Backlog if self.offer.call([self.backlog.clone(), task.clone()])?.is_truthy() => {
                self.with(State::announce).map_or(Ok(()), |look| self.carry_out(look, Value::NIL))?
            }
            Placement::Backlog => {
                let extra = self.with(|state| (state.workers < state.most_workers).then(|| state.enlist()));
                self.carry_out(extra.unwrap_or(Placement::Refused), task)?
            }
            Placement::Refused => match self.handler.get().non_nil() {
                Some(handler) => drop(call_as("rejectedExecution", &handler, [task, self.to_value()])?),
                None => {
                    return Err(throw!(
                        REJECTED_EXECUTION_EXCEPTION,
                        "Task {task} rejected from {}",
                        self.as_value()
                    ));
                }
            },
        }
        Ok(())
    }

    fn start_worker(&self, number: usize, first_task: Value) -> Result<()> {
        let recruit = Ref::new(Recruit { pool: self.clone(), first_task: Guarded::new(Some(first_task)) });
        let work = function::from_fn(recruit.into(), |recruit, _| {
            let recruit = recruit.expect::<Recruit>(&classes::OBJECT)?;
            recruit.first_task.replace(None).into_iter().for_each(|first| recruit.pool.work(first));
            Ok(Value::NIL)
        });
        let Some(factory) = self.factory.get().non_nil() else {
            return Thread::new(work, format!("{}{number}", self.prefix), true).start();
        };
        let made = call_as("newThread", &factory, [work])?;
        let made = user::base_of(&made).unwrap_or(made);
        let thread = made.expect::<Thread>(&classes::THREAD)?;
        let is_daemon = thread.is_daemon.swap(true, Relaxed);
        self.with(|state| {
            state.is_daemon = is_daemon;
            state.account();
        });
        let started = thread.start();
        thread.is_daemon.store(is_daemon, Relaxed);
        started
    }
}

impl Object for Executor {
    fn class(this: &Ref<Self>) -> &'static Class {
        this.class
    }
}
