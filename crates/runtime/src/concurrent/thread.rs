//! `java.lang.Thread`, and the count of work that keeps the process alive.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicU8};
use std::sync::{Arc, Mutex, OnceLock};

use super::watched::Manner;
use super::{Deadline, Watched, call_as};
use crate::heap::{Shared, lock};
use crate::stack::StackTrace;
use crate::{
    Class, Guarded, Object, Ref, Result, Text, Thrown, Trace, Value, classes, context, heap_type, io, throw,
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
    UNFINISHED.wait_as(Manner::Steadfast, Deadline::NEVER, |count| (*count == 0).then_some(())).map(drop)
}

/// How many threads can run at once.
pub fn processors() -> usize {
    static COUNT: std::sync::OnceLock<usize> = std::sync::OnceLock::new();
    *COUNT.get_or_init(|| std::thread::available_parallelism().map_or(1, usize::from))
}

/// `Thread/sleep`.
pub fn sleep(until: Deadline) -> Result<()> {
    io::flush_standard_streams();
    Watched::<()>::new(()).wait(until, |()| None::<()>).map(drop)
}

/// Words the report of an exception that has ended the thread with this name.
pub type Reporter = fn(thread: &str, exception: &Value) -> String;

static REPORTER: OnceLock<Reporter> = OnceLock::new();

/// What is told of an exception on a thread that has no handler of its own.
static DEFAULT_HANDLER: Mutex<Option<Shared>> = Mutex::new(None);

/// States: new → starting → running → terminated.
enum Life {
    New,
    Starting,
    Running(std::thread::Thread),
    Terminated,
}

/// What a thread is doing, in the order of `Thread.State`.
#[derive(Clone, Copy)]
pub(super) enum State {
    New,
    Runnable,
    Blocked,
    Waiting,
    TimedWaiting,
    Terminated,
}

/// Shows the calling thread as runnable again when it is dropped.
pub(super) struct Pause(());

impl State {
    pub(super) fn enter(self) -> Pause {
        self.show();
        Pause(())
    }

    fn show(self) {
        let _ended =
            CURRENT.try_with(|it| it.get().map(|Listed(thread)| thread.activity.store(self as u8, Relaxed)));
    }
}

impl Drop for Pause {
    fn drop(&mut self) {
        State::Runnable.show();
    }
}

/// A `java.lang.Thread`.
#[derive(Trace)]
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
    /// Its [`State`] while it is alive.
    activity: AtomicU8,
    #[trace(plain)]
    life: Arc<Watched<Life>>,
}

heap_type!(Thread);

/// Marks a thread as terminated when it is dropped.
struct LastAct(Arc<Watched<Life>>);

impl Drop for LastAct {
    fn drop(&mut self) {
        self.0.update(|life| *life = Life::Terminated);
    }
}

/// The threads that are alive, by their ids.
static LIVE: Mutex<BTreeMap<i64, Shared<Ref<Thread>>>> = Mutex::new(BTreeMap::new());

/// A thread, which counts among the live ones until this is dropped.
struct Listed(Shared<Ref<Thread>>);

impl Listed {
    fn new(thread: Ref<Thread>) -> Listed {
        let thread = Shared::new(thread);
        lock(&LIVE).insert(thread.id, thread.clone());
        Listed(thread)
    }
}

impl Drop for Listed {
    fn drop(&mut self) {
        let _removed = lock(&LIVE).remove(&self.0.id);
    }
}

thread_local! {
    /// Set before any other thread-local, and so dropped after them: a thread that has been joined holds nothing.
    static LAST_ACT: OnceCell<LastAct> = const { OnceCell::new() };
    static CURRENT: OnceCell<Listed> = const { OnceCell::new() };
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
            activity: AtomicU8::new(State::Runnable as u8),
            life: Arc::new(Watched::new(Life::New)),
        })
    }

    /// The calling thread. One that no `Thread` started is "main".
    pub fn current() -> Ref<Thread> {
        let adopt = || {
            let thread = Thread::new(Value::NIL, "main".into(), false);
            thread.life.with(|life| *life = Life::Running(std::thread::current()));
            Listed::new(thread)
        };
        CURRENT.with(|current| Ref::clone(&current.get_or_init(adopt).0))
    }

    /// Those that are alive, oldest first.
    pub fn all() -> Vec<Ref<Thread>> {
        Thread::current();
        lock(&LIVE).values().map(|thread| Ref::clone(thread)).collect()
    }

    /// Chooses how exceptions that no handler takes are reported. Only the first call counts.
    pub fn report_with(reporter: Reporter) {
        REPORTER.get_or_init(|| reporter);
    }

    /// The handler for threads that have none, or `nil`.
    pub fn default_handler() -> Value {
        lock(&DEFAULT_HANDLER).clone().map(Shared::into_inner).into()
    }

    /// Replaces that.
    pub fn set_default_handler(handler: Value) {
        let _replaced = lock(&DEFAULT_HANDLER).replace(Shared::new(handler));
    }

    /// The calls that are under way on it.
    pub fn stack_trace(&self) -> StackTrace {
        let native =
            self.life.with(|life| if let Life::Running(native) = life { Some(native.id()) } else { None });
        native.map_or_else(|| StackTrace::given(Vec::new()), StackTrace::of_thread)
    }

    /// Whether the calling thread was interrupted. Asking clears that.
    pub fn take_interrupt() -> bool {
        CURRENT.with(|current| {
            current.get().is_some_and(|Listed(thread)| thread.is_interrupted.swap(false, SeqCst))
        })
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

    /// Whether it has been started and has not ended.
    pub fn is_alive(&self) -> bool {
        self.life.with(|life| matches!(life, Life::Starting | Life::Running(_)))
    }

    /// The ordinal of its `Thread.State`.
    pub fn state(&self) -> usize {
        self.life.with(|life| match life {
            Life::New => State::New as usize,
            Life::Starting | Life::Running(_) => self.activity.load(Relaxed).into(),
            Life::Terminated => State::Terminated as usize,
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
        // The new thread may ask for the others, so the one that starts it has to be known.
        Thread::current();
        let (thread, listed) = (Shared::new(self.clone()), Listed::new(self.clone()));
        let work = (!self.is_daemon.load(Relaxed)).then(Work::begin);
        let spawned = context::spawn(move || {
            LAST_ACT.with(|act| drop(act.set(LastAct(thread.life.clone()))));
            thread.life.with(|life| *life = Life::Running(std::thread::current()));
            CURRENT.with(|current| drop(current.set(listed)));
            crate::error::guard(body).unwrap_or_else(|thrown| thread.report(thrown));
            thread.runnable.set(Value::NIL);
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
        let reported = match self.handler.get().non_nil().or_else(|| Thread::default_handler().non_nil()) {
            Some(handler) => call_as("uncaughtException", &handler, [self.to_value(), exception]).map(drop),
            None if io::stdout_is_closed() => Ok(()),
            None => REPORTER
                .get()
                .map_or(Ok(()), |reporter| io::write(&io::stderr(), &reporter(&self.name.get(), &exception))),
        };
        let _ = reported.map_err(Thrown::take);
    }
}

impl Object for Thread {
    const CLASS: Option<&'static Class> = Some(&classes::THREAD);

    fn write_string(this: &Ref<Self>, out: &mut Text) -> Result<()> {
        let _ = write!(out, "Thread[#{},{},5,main]", this.id, this.name.get());
        Ok(())
    }
}
