//! The state of one thread, which generated code receives as its first argument.
//!
//! One comparison of the stack pointer with `limit`, made at function entry and by [`poll`], notices a
//! full stack, an interrupt, a full heap and a request from another thread: for the last three, the limit is raised
//! past every address.
//! A loop needs no more stack, so its back-edge only tests the limit's top bit.

#![allow(unsafe_code)]

use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};
use std::thread::Thread;

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::heap::parking::Parked;
use crate::heap::{self, FreeLists, kept, lock, usage};
use crate::stack::Enrolment;
use crate::{Result, Value, throw};

/// The stack reserved for a thread that evaluates. Only the pages it touches take memory.
const STACK_SIZE: usize = 256 << 20;
/// Kept free below the limit, for the largest frame of generated code, and for Rust code and the compiler to finish in.
const STACK_MARGIN: usize = 6 << 20;
const INTERRUPTED: usize = usize::MAX;
const OUT_OF_MEMORY: usize = usize::MAX - 1;
/// The limit of a thread that is to call [`Context::attend`] and go on. Only generated code does.
pub const ASKED: usize = usize::MAX - 2;

/// One thread's allocator, stack limit and pending exception.
#[repr(C)]
pub struct Context {
    pub(crate) limit: AtomicUsize,
    pub(crate) free_lists: FreeLists,
    stack_limit: Cell<usize>,
    stack_base: Cell<usize>,
    exception: ManuallyDrop<Cell<Option<Value>>>,
    is_asked_to_tidy: AtomicBool,
    ignores_polls: Cell<bool>,
    pub(crate) parked: Parked,
}

thread_local! {
    // It has no destructor, so access is one address computation.
    static CONTEXT: Context = const {
        Context {
            limit: AtomicUsize::new(0),
            free_lists: FreeLists::new(),
            stack_limit: Cell::new(0),
            stack_base: Cell::new(0),
            exception: ManuallyDrop::new(Cell::new(None)),
            is_asked_to_tidy: AtomicBool::new(false),
            ignores_polls: Cell::new(false),
            parked: Parked::new(),
        }
    };
}

/// The threads inside [`spawn`], by [`Context::thread_id`].
static EVALUATING: Mutex<FxHashMap<usize, Thread>> = Mutex::new(FxHashMap::with_hasher(FxBuildHasher));

/// The address of code that calls [`Helper::Attend`](crate::support::Helper) and preserves every register, so that
/// the chance of a request costs a loop nothing.
pub(crate) static ATTENDANT: AtomicUsize = AtomicUsize::new(0);
static MAKE_ATTENDANT: OnceLock<fn() -> Result<usize>> = OnceLock::new();

/// Says how to make the code through which a thread attends to a request. Only the first call counts.
pub fn make_attendant_with(make: fn() -> Result<usize>) {
    MAKE_ATTENDANT.get_or_init(|| make);
}

/// Makes that code if need be, and says whether there is any.
pub(crate) fn has_attendant() -> bool {
    if let Some(make) = MAKE_ATTENDANT.get().filter(|_| ATTENDANT.load(Relaxed) == 0) {
        ATTENDANT.fetch_max(make().map_err(crate::Thrown::take).unwrap_or(0), Relaxed);
    }
    ATTENDANT.load(Relaxed) != 0
}

/// Lets `act` use the atomic fields of the context of the `wanted` thread unless that has ended, or else of each.
fn with_contexts(wanted: Option<usize>, act: fn(&Context, &Thread)) {
    // SAFETY: a thread takes its entry out, under the same lock, before its context goes away.
    let act = |(&id, thread)| act(unsafe { &*std::ptr::with_exposed_provenance(id) }, thread);
    let evaluating = lock(&EVALUATING);
    match wanted {
        Some(id) => evaluating.get_key_value(&id).into_iter().for_each(act),
        None => evaluating.iter().for_each(act),
    }
}

/// Has the thread with this id attend at its next check.
pub(crate) fn ask(thread: usize) {
    with_contexts(Some(thread), |context, _| context.ask());
}

pub(crate) fn ask_self() {
    Context::current().ask();
}

/// Has each thread let go of what it holds only for speed.
pub(crate) fn ask_all_to_tidy() {
    with_contexts(None, |context, _| {
        context.is_asked_to_tidy.store(true, Relaxed);
        context.ask();
    });
}

impl Context {
    /// The calling thread's context.
    #[inline(always)]
    pub fn current() -> &'static Context {
        // SAFETY: `Context` is not `Sync`, so the reference cannot leave the thread that it lasts as long as.
        CONTEXT.with(|context| unsafe { &*(context as *const Context) })
    }

    /// A number that no other running thread has.
    #[inline]
    pub fn thread_id(&self) -> usize {
        std::ptr::from_ref(self).expose_provenance()
    }

    /// Whether the thread is inside [`spawn`], so that its stack is searched and it can be asked.
    #[inline]
    pub(crate) fn is_enrolled(&self) -> bool {
        self.stack_base.get() != 0
    }

    fn ask(&self) {
        if ATTENDANT.load(Relaxed) != 0 {
            self.limit.fetch_max(ASKED, Relaxed);
        }
    }

    /// Does what was asked.
    pub(crate) fn attend(&self) {
        let _has_worse_news = self.limit.compare_exchange(ASKED, self.stack_limit.get(), Relaxed, Relaxed);
        heap::attend(self.is_asked_to_tidy.swap(false, Relaxed));
    }

    pub(crate) fn replace_exception(&self, exception: Option<Value>) -> Option<Value> {
        self.exception.replace(exception)
    }

    /// The part of this thread's stack that is above the calling frame, if it is on the stack that [`spawn`] gave it.
    #[inline(never)]
    pub(crate) fn stack_in_use(&self) -> Option<Range<usize>> {
        let (top, base) = (stack_pointer() & !7, self.stack_base.get() & !7);
        (base.checked_sub(top)? < STACK_SIZE).then_some(top..base)
    }

    /// The slow path of [`poll`]. Rust code may be using a cell, so it leaves a request for later.
    #[cold]
    fn poll_slowly(&self) -> Result<()> {
        let is_only_asked = self.limit.load(Relaxed) == ASKED && stack_pointer() >= self.stack_limit.get();
        if is_only_asked || self.ignores_polls.get() { Ok(()) } else { self.limit_reached() }
    }

    /// Throws for a limit check that has failed.
    #[cold]
    pub(crate) fn limit_reached(&self) -> Result<()> {
        Err(match self.limit.swap(self.stack_limit.get(), Relaxed) {
            INTERRUPTED => throw!(THREAD_DEATH, "Evaluation interrupted"),
            limit if limit != OUT_OF_MEMORY && stack_pointer() < limit => throw!(STACK_OVERFLOW_ERROR),
            // What was released on the way here may have taken the request back.
            _ => usage::out_of_memory(),
        })
    }

    /// Makes this thread throw at its next check, if it is making checks.
    pub(crate) fn run_out_of_memory(&self) {
        if self.stack_limit.get() != 0 {
            self.limit.fetch_max(OUT_OF_MEMORY, Relaxed);
        }
    }

    /// Takes that back.
    pub(crate) fn regain_memory(&self) {
        let _unchanged = self.limit.compare_exchange(OUT_OF_MEMORY, self.stack_limit.get(), Relaxed, Relaxed);
    }
}

#[inline(always)]
fn stack_pointer() -> usize {
    let marker = std::mem::MaybeUninit::<usize>::uninit();
    marker.as_ptr().expose_provenance()
}

/// Throws if the stack is nearly full or the thread was interrupted.
/// Rust code that recurses or loops without bound calls this each time round.
#[inline(always)]
pub fn poll() -> Result<()> {
    let context = Context::current();
    if stack_pointer() < context.limit.load(Relaxed) { context.poll_slowly() } else { Ok(()) }
}

/// Runs `work`, whose use of the stack is bounded, with [`poll`] switched off. An interrupt waits for it.
pub fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    struct Suspended {
        stack_limit: usize,
        limit: usize,
    }
    impl Drop for Suspended {
        fn drop(&mut self) {
            let context = Context::current();
            context.stack_limit.set(self.stack_limit);
            context.limit.fetch_max(self.limit, Relaxed);
        }
    }
    let context = Context::current();
    let _suspended =
        Suspended { stack_limit: context.stack_limit.replace(0), limit: context.limit.swap(0, Relaxed) };
    work()
}

/// The same for work that runs no generated code. It leaves the limit alone, which saves two atomic operations.
#[inline(always)]
pub(crate) fn unpolled<T>(work: impl FnOnce() -> T) -> T {
    struct Ignoring(bool);
    impl Drop for Ignoring {
        #[inline(always)]
        fn drop(&mut self) {
            Context::current().ignores_polls.set(self.0);
        }
    }
    let _ignoring = Ignoring(Context::current().ignores_polls.replace(true));
    work()
}

/// Lets any thread stop what one thread from [`spawn`] is evaluating.
#[derive(Clone, Copy)]
pub struct Interrupter(usize);

impl Interrupter {
    /// The one for the calling thread.
    pub fn current() -> Interrupter {
        Interrupter(Context::current().thread_id())
    }

    /// Makes the thread throw at its next check, unless it has ended.
    pub fn interrupt(self) {
        with_contexts(Some(self.0), |context, thread| {
            context.limit.store(INTERRUPTED, Relaxed);
            thread.unpark();
        });
    }
}

/// Forgets an interrupt that arrived while this thread was not evaluating.
pub fn clear_interrupt() {
    let context = Context::current();
    context.limit.store(context.stack_limit.get(), Relaxed);
}

/// Runs `body` on a new thread that has a large, checked stack.
pub fn spawn<T: Send + 'static>(
    body: impl FnOnce() -> T + Send + 'static,
) -> std::io::Result<std::thread::JoinHandle<T>> {
    struct Registration {
        _enrolment: Enrolment,
    }
    impl Drop for Registration {
        fn drop(&mut self) {
            let context = Context::current();
            kept::resign();
            context.parked.set_open(false);
            context.parked.empty();
            lock(&EVALUATING).remove(&context.thread_id());
            context.stack_base.set(0);
            context.free_lists.flush();
        }
    }
    crate::var::roots::share_all();
    std::thread::Builder::new().stack_size(STACK_SIZE).spawn(|| {
        let context = Context::current();
        context.stack_base.set(stack_pointer());
        context.stack_limit.set(stack_pointer() - STACK_SIZE + STACK_MARGIN);
        clear_interrupt();
        let _spares = crate::heap::spares::Keeping::start();
        let _registration = Registration { _enrolment: Enrolment::new() };
        lock(&EVALUATING).insert(context.thread_id(), std::thread::current());
        context.parked.set_open(true);
        below_this_frame(body)
    })
}

#[inline(never)]
fn below_this_frame<T>(body: impl FnOnce() -> T) -> T {
    body()
}
