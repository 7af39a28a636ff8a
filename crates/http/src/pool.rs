//! The threads that run handlers and callbacks.
//!
//! The network's threads make no values, so they cannot use an executor. A handler may block, so a worker that takes
//! a job first calls another for those behind it. Only one is on its way at a time, and under load that one
//! usually finds the queue drained. The last free worker starts a spare.

use std::collections::VecDeque;
use std::sync::Arc;
use std::task::Wake;

use clj_runtime::concurrent::{Deadline, Thread, Watched};
use clj_runtime::error::guard;
use clj_runtime::heap::Shared;
use clj_runtime::{Ref, Result, Thrown, Value};

use crate::network::Bell;

/// How long a worker that is not needed stays.
const IDLE_MILLIS: i64 = 60_000;

type Job = Box<dyn FnOnce() -> Result<()> + Send>;

/// States: open → held → closed, or open → closed.
#[derive(Clone, Copy, Default, PartialEq)]
enum Admission {
    #[default]
    Open,
    /// No job is begun.
    Held,
    /// Workers end once no job is left.
    Closed,
}

#[derive(Default)]
struct State {
    admission: Admission,
    jobs: VecDeque<Job>,
    workers: Vec<Shared<Ref<Thread>>>,
    /// The latest is called first, since its memory is warm.
    idle: Vec<Arc<Bell>>,
    /// How many have been called or started, and have yet to look for a job.
    coming: usize,
    started: usize,
}

impl State {
    fn next_to_call(&mut self) -> Option<Arc<Bell>> {
        let is_needed = self.coming == 0 && !self.jobs.is_empty();
        self.idle.pop_if(|_| is_needed).inspect(|_| self.coming += 1)
    }
}

enum Step {
    Run { job: Job, colleague: Option<Arc<Bell>>, needs_spare: bool },
    Rest,
    End,
}

pub struct Pool {
    state: Watched<State>,
    prefix: String,
    most_workers: usize,
}

impl Pool {
    pub fn start(prefix: &str, most_workers: usize) -> Result<Arc<Pool>> {
        let state = Watched::new(State { coming: 1, ..State::default() });
        let pool = Arc::new(Pool { state, prefix: prefix.into(), most_workers });
        pool.add_worker().map(|()| pool)
    }

    /// Queues `job` unless `most_waiting` are there. No worker is [called](Pool::call) for it.
    pub fn offer(&self, most_waiting: usize, job: impl FnOnce() -> Result<()> + Send + 'static) -> bool {
        let job: Job = Box::new(job);
        let refused = self.state.with(|state| {
            if state.jobs.len() >= most_waiting || state.workers.is_empty() {
                return Some(job);
            }
            state.jobs.push_back(job);
            None
        });
        refused.is_none()
    }

    /// Sees that a worker comes for what is queued.
    pub fn call(&self) {
        self.state.with(State::next_to_call).into_iter().for_each(Wake::wake);
    }

    pub fn run(&self, job: impl FnOnce() -> Result<()> + Send + 'static) {
        self.offer(usize::MAX, job);
        self.call();
    }

    /// Interrupts the jobs that are running after `first`, and none that it queues.
    pub fn interrupt_after(&self, first: impl FnOnce() -> Result<()>) -> Result<()> {
        self.state.with(|state| state.admission = Admission::Held);
        let outcome = first();
        self.state.with(|state| state.workers.iter().for_each(|worker| worker.interrupt()));
        outcome
    }

    /// Lets the workers finish what is queued and end. Returns false if some are still at it by the deadline.
    pub fn close(&self, deadline: Deadline) -> Result<bool> {
        let idle = self.state.with(|state| {
            state.admission = Admission::Closed;
            state.coming += state.idle.len();
            std::mem::take(&mut state.idle)
        });
        idle.into_iter().for_each(Wake::wake);
        Ok(self.state.wait(deadline, |state| state.workers.is_empty().then_some(()))?.is_some())
    }

    /// The new worker must have been counted as coming.
    fn add_worker(self: &Arc<Pool>) -> Result<()> {
        let number = self.state.with(|state| {
            state.started += 1;
            state.started
        });
        let thread = Thread::new(Value::NIL, format!("{}{number}", self.prefix), true);
        let pool = self.clone();
        let id = thread.id;
        let worker = Shared::new(thread.clone());
        self.state.with(|state| state.workers.push(worker));
        let started = thread.start_with(move || {
            pool.work();
            pool.remove_worker(id);
            Ok(())
        });
        started.inspect_err(|_| {
            self.state.with(|state| state.coming -= 1);
            self.remove_worker(id);
        })
    }

    fn remove_worker(&self, id: i64) {
        self.state.update(|state| state.workers.retain(|worker| worker.id != id));
    }

    fn next_step(&self, state: &mut State, bell: &Arc<Bell>) -> Step {
        if state.admission != Admission::Held
            && let Some(job) = state.jobs.pop_front()
        {
            // An interrupt was meant for an earlier job.
            Thread::take_interrupt();
            let needs_spare =
                state.coming == 0 && state.idle.is_empty() && state.workers.len() < self.most_workers;
            state.coming += usize::from(needs_spare);
            Step::Run { job, colleague: state.next_to_call(), needs_spare }
        } else if state.admission == Admission::Closed {
            Step::End
        } else {
            state.idle.push(bell.clone());
            Step::Rest
        }
    }

    fn work(self: &Arc<Pool>) {
        let bell = Arc::new(Bell::default());
        let mut was_called = true;
        loop {
            let step = self.state.with(|state| {
                state.coming -= usize::from(std::mem::take(&mut was_called));
                self.next_step(state, &bell)
            });
            match step {
                Step::Run { job, colleague, needs_spare } => {
                    colleague.into_iter().for_each(Wake::wake);
                    // With no thread to be had, jobs wait for those that there are.
                    if needs_spare && let Err(thrown) = self.add_worker() {
                        thrown.take();
                    }
                    // The prelude reports what a program's own function throws.
                    let _ = guard(job).map_err(Thrown::take);
                }
                Step::Rest if self.rest(&bell) => was_called = true,
                Step::Rest | Step::End => return,
            }
        }
    }

    /// Waits to be called. Returns false if this worker is one too many.
    fn rest(&self, bell: &Arc<Bell>) -> bool {
        loop {
            match bell.wait(Deadline::after_millis(IDLE_MILLIS)).map_err(Thrown::take) {
                Ok(true) => return true,
                Ok(false) if self.state.with(|state| retire(&mut state.idle, bell)) => return false,
                _ => {}
            }
        }
    }
}

/// Takes `bell` out, unless it is the next to be called.
fn retire(idle: &mut Vec<Arc<Bell>>, bell: &Arc<Bell>) -> bool {
    let place = idle.iter().position(|other| Arc::ptr_eq(other, bell));
    place.filter(|place| place + 1 < idle.len()).map(|place| idle.remove(place)).is_some()
}
