//! The state of one thread, which generated code receives as its first argument.
//!
//! One comparison of the stack pointer with `limit`, made at function entry and by [`poll`], notices a
//! full stack, an interrupt and a full heap: for the last two, the limit is raised past every address.
//! A loop needs no more stack, so its back-edge only tests the limit's top bit.

#![allow(unsafe_code)]

use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::sync::Mutex;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicUsize, fence};

use crate::heap::{FreeLists, usage};
use crate::{Result, Value, throw};

/// The stack reserved for a thread that evaluates. Only the pages it touches take memory.
const STACK_SIZE: usize = 256 << 20;
/// Kept free below the limit, for Rust code and the compiler to finish in.
const STACK_MARGIN: usize = 2 << 20;
const INTERRUPTED: usize = usize::MAX;
const OUT_OF_MEMORY: usize = usize::MAX - 1;

/// One thread's allocator, stack limit and pending exception.
#[repr(C)]
pub struct Context {
    pub(crate) limit: AtomicUsize,
    pub(crate) free_lists: FreeLists,
    stack_limit: Cell<usize>,
    stack_base: Cell<usize>,
    exception: ManuallyDrop<Cell<Option<Value>>>,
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
        }
    };
}

/// The limit words of the threads inside [`spawn`], by address.
static EVALUATING: Mutex<Vec<usize>> = Mutex::new(Vec::new());

/// How many of them are not [`idle`].
static BUSY: AtomicUsize = AtomicUsize::new(0);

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
        self as *const Context as usize
    }

    pub(crate) fn replace_exception(&self, exception: Option<Value>) -> Option<Value> {
        self.exception.replace(exception)
    }

    /// Calls `see` with every word on this thread's stack. Returns false if its extent is unknown.
    #[inline(never)]
    pub(crate) fn scan_stack(&self, mut see: impl FnMut(usize)) -> bool {
        let base = self.stack_base.get();
        for address in (stack_pointer() & !7..base).step_by(8) {
            // SAFETY: the range lies in this thread's mapped stack; the words are only compared.
            see(unsafe { std::ptr::with_exposed_provenance::<usize>(address).read_volatile() });
        }
        base != 0
    }

    /// The slow path of the limit check.
    #[cold]
    pub(crate) fn limit_reached(&self) -> Result<()> {
        Err(match self.limit.swap(self.stack_limit.get(), Relaxed) {
            INTERRUPTED => throw!(THREAD_DEATH, "Evaluation interrupted"),
            OUT_OF_MEMORY => {
                throw!(
                    OUT_OF_MEMORY_ERROR,
                    "The heap is over its limit of {} MB (--max-heap)",
                    usage::limit() / 1_000_000
                )
            }
            _ => crate::error::throw_new(&crate::classes::STACK_OVERFLOW_ERROR, Value::NIL),
        })
    }

    /// Makes this thread throw at its next check, if it is making checks.
    pub(crate) fn run_out_of_memory(&self) {
        if self.stack_limit.get() != 0 {
            self.limit.fetch_max(OUT_OF_MEMORY, Relaxed);
        }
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
    if stack_pointer() < context.limit.load(Relaxed) { context.limit_reached() } else { Ok(()) }
}

/// Runs `work`, whose use of the stack is bounded, with [`poll`] switched off. An interrupt waits for it.
pub fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    let context = Context::current();
    let (stack_limit, limit) = (context.stack_limit.replace(0), context.limit.swap(0, Relaxed));
    let result = work();
    context.stack_limit.set(stack_limit);
    context.limit.fetch_max(limit, Relaxed);
    result
}

/// Lets any thread stop what one thread from [`spawn`] is evaluating.
#[derive(Clone, Copy)]
pub struct Interrupter(usize);

impl Interrupter {
    /// The one for the calling thread.
    pub fn current() -> Interrupter {
        Interrupter((&raw const Context::current().limit).expose_provenance())
    }

    /// Makes the thread throw at its next check, unless it has ended.
    pub fn interrupt(self) {
        let evaluating = crate::heap::lock(&EVALUATING);
        if evaluating.contains(&self.0) {
            // SAFETY: a thread takes its entry out, under the same lock, before its context goes away.
            unsafe { &*std::ptr::with_exposed_provenance::<AtomicUsize>(self.0) }.store(INTERRUPTED, Relaxed);
        }
    }
}

/// Forgets an interrupt that arrived while this thread was not evaluating.
pub fn clear_interrupt() {
    let context = Context::current();
    context.limit.store(context.stack_limit.get(), Relaxed);
}

/// Runs `wait` on a thread from [`spawn`] that is inside no function that was called through a var.
pub fn idle<T>(wait: impl FnOnce() -> T) -> T {
    BUSY.fetch_sub(1, SeqCst);
    let outcome = wait();
    become_busy();
    outcome
}

fn become_busy() {
    BUSY.fetch_add(1, SeqCst);
    fence(SeqCst);
}

/// Whether every other thread is [`idle`]. One that wakes later sees what this one has stored.
pub(crate) fn is_alone() -> bool {
    fence(SeqCst);
    BUSY.load(SeqCst) == 1
}

/// Runs `body` on a new thread that has a large, checked stack.
pub fn spawn<T: Send + 'static>(
    body: impl FnOnce() -> T + Send + 'static,
) -> std::io::Result<std::thread::JoinHandle<T>> {
    struct Registration(usize);
    impl Drop for Registration {
        fn drop(&mut self) {
            crate::heap::lock(&EVALUATING).retain(|&limit| limit != self.0);
            Context::current().free_lists.flush();
            BUSY.fetch_sub(1, SeqCst);
        }
    }
    crate::var::roots::share_all();
    std::thread::Builder::new().stack_size(STACK_SIZE).spawn(|| {
        let context = Context::current();
        context.stack_base.set(stack_pointer());
        context.stack_limit.set(stack_pointer() - STACK_SIZE + STACK_MARGIN);
        clear_interrupt();
        become_busy();
        let registration = Registration(Interrupter::current().0);
        crate::heap::lock(&EVALUATING).push(registration.0);
        below_this_frame(body)
    })
}

#[inline(never)]
fn below_this_frame<T>(body: impl FnOnce() -> T) -> T {
    body()
}
