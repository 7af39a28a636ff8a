//! `java.lang.Thread`, and the count of work that keeps the process alive.

use std::cell::OnceCell;
use std::fmt::Write;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicI64};

use super::{Deadline, Watched, call_as};
use crate::heap::Shared;
use crate::{
    Class, Guarded, Object, Ref, Result, Text, Thrown, Value, Visitor, classes, context, heap_type, io, throw,
};

static UNFINISHED: Watched<usize> = Watched::new(0);

/// Something that a script waits for at its end, for as long as this exists.
pub(super) struct Work(());

impl Work {
    pub(super) fn begin() -> Work {
        UNFINISHED.with(|count| *count += 1);
        Work(())
    }
}

impl Drop for Work {
    fn drop(&mut self) {
        if UNFINISHED.with(|count| std::mem::replace(count, *count - 1)) == 1 {
            UNFINISHED.update(|_| ());
        }
    }
}

/// Waits until no task or thread is left, apart from daemons. Idle pools do not count.
pub fn wait_for_work() -> Result<()> {
    UNFINISHED.wait_checking(Deadline::NEVER, || Ok(()), |count| (*count == 0).then_some(())).map(drop)
}

/// How many threads can run at once.
pub fn processors() -> usize {
    static COUNT: std::sync::OnceLock<usize> = std::sync::OnceLock::new();
    *COUNT.get_or_init(|| std::thread::available_parallelism().map_or(1, usize::from))
}

/// `Thread/sleep`.
pub fn sleep(until: Deadline) -> Result<()> {
    io::flush_standard_streams();
    Watched::new(()).wait(until, |()| None::<()>).map(drop)
}

/// States: new → starting → running → terminated.
enum Life {
    New,
    Starting,
    Running(std::thread::Thread),
    Terminated,
}

/// A `java.lang.Thread`.
pub struct Thread {
    /// A number that no other thread has had.
    pub id: i64,
    /// Its name.
    pub name: Guarded<String>,
    /// What is told of an exception that ends it, or `nil`.
    pub handler: Guarded<Value>,
    /// Whether the process may end while it runs.
    pub is_daemon: AtomicBool,
    runnable: Guarded<Value>,
    is_interrupted: AtomicBool,
    life: Watched<Life>,
}

heap_type!(Thread);

thread_local! {
    static CURRENT: OnceCell<Shared<Ref<Thread>>> = const { OnceCell::new() };
}

impl Thread {
    /// A thread that will call `runnable` once it is started.
    pub fn new(runnable: Value, name: String, is_daemon: bool) -> Ref<Thread> {
        static NEXT_ID: AtomicI64 = AtomicI64::new(1);
        Ref::new(Thread {
            id: NEXT_ID.fetch_add(1, Relaxed),
            name: Guarded::new(name),
            handler: Guarded::default(),
            is_daemon: is_daemon.into(),
            runnable: Guarded::new(runnable),
            is_interrupted: false.into(),
            life: Watched::new(Life::New),
        })
    }

    /// The calling thread. One that no `Thread` started is "main".
    pub fn current() -> Ref<Thread> {
        let adopt = || {
            let thread = Thread::new(Value::NIL, "main".into(), false);
            thread.life.with(|life| *life = Life::Running(std::thread::current()));
            Shared::new(thread)
        };
        CURRENT.with(|current| Ref::clone(current.get_or_init(adopt)))
    }

    /// Whether the calling thread was interrupted. Asking clears that.
    pub fn take_interrupt() -> bool {
        CURRENT.with(|current| current.get().is_some_and(|thread| thread.is_interrupted.swap(false, SeqCst)))
    }

    /// Throws if the calling thread was interrupted.
    pub fn check_interrupt() -> Result<()> {
        if Thread::take_interrupt() { Err(throw!(INTERRUPTED_EXCEPTION)) } else { Ok(()) }
    }

    /// Ends the thread's wait, or its next one, with an `InterruptedException`.
    pub fn interrupt(&self) {
        self.is_interrupted.store(true, SeqCst);
        self.life.with(|life| {
            if let Life::Running(native) = life {
                native.unpark();
            }
        });
    }

    /// Whether an interrupt is waiting to be noticed.
    pub fn is_interrupted(&self) -> bool {
        self.is_interrupted.load(SeqCst)
    }

    /// The name of its `Thread.State`.
    pub fn state(&self) -> &'static str {
        self.life.with(|life| match life {
            Life::New => "NEW",
            Life::Starting | Life::Running(_) => "RUNNABLE",
            Life::Terminated => "TERMINATED",
        })
    }

    /// Waits until it is not running.
    pub fn join(&self, deadline: Deadline) -> Result<()> {
        self.life.wait(deadline, |life| matches!(life, Life::New | Life::Terminated).then_some(())).map(drop)
    }

    /// Calls its runnable on the calling thread.
    pub fn run(&self) -> Result<()> {
        self.runnable.get().non_nil().map_or(Ok(()), |runnable| call_as("run", &runnable, []).map(drop))
    }
}

impl Ref<Thread> {
    /// Starts it.
    pub fn start(&self) -> Result<()> {
        let thread = Shared::new(self.clone());
        self.start_with(move || thread.run())
    }

    /// Starts it with `body` in place of its runnable.
    pub fn start_with(&self, body: impl FnOnce() -> Result<()> + Send + 'static) -> Result<()> {
        if self.life.with(|life| matches!(life, Life::New).then(|| *life = Life::Starting)).is_none() {
            return Err(throw!(ILLEGAL_THREAD_STATE_EXCEPTION));
        }
        let (thread, work) = (Shared::new(self.clone()), (!self.is_daemon.load(Relaxed)).then(Work::begin));
        let spawned = context::spawn(move || {
            thread.life.with(|life| *life = Life::Running(std::thread::current()));
            CURRENT.with(|current| drop(current.set(thread.clone())));
            crate::error::guard(body).unwrap_or_else(|thrown| thread.report(thrown));
            thread.runnable.set(Value::NIL);
            thread.life.update(|life| *life = Life::Terminated);
            drop(work);
        });
        spawned.map(drop).map_err(|error| {
            self.life.update(|life| *life = Life::Terminated);
            throw!(OUT_OF_MEMORY_ERROR, "unable to create native thread: {error}")
        })
    }

    /// Deals with an exception that nothing on this thread caught.
    pub(super) fn report(&self, thrown: Thrown) {
        let exception = thrown.take();
        let reported = match self.handler.get().non_nil() {
            Some(handler) => call_as("uncaughtException", &handler, [self.to_value(), exception]).map(drop),
            None if io::stdout_is_closed() => Ok(()),
            None => io::write(
                &io::stderr(),
                &format!("Exception in thread \"{}\" {exception}\n", self.name.get()),
            ),
        };
        let _ = reported.map_err(Thrown::take);
    }
}

impl Object for Thread {
    const CLASS: Option<&'static Class> = Some(&classes::THREAD);

    fn visit(&self, visitor: &mut Visitor) {
        visitor.all(&self.name);
        visitor.all(&self.handler);
        visitor.all(&self.runnable);
    }

    fn write_string(this: &Ref<Self>, out: &mut Text) -> Result<()> {
        let _ = write!(out, "Thread[#{},{},5,main]", this.id, this.name.get());
        Ok(())
    }
}
