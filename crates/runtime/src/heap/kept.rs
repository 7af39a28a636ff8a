//! Roots that stay with the thread that made them, until another thread wants one.
//!
//! Every thread can name every var, but most of a program's data is used by one. So a var's root is *kept*: it has
//! not passed the barrier, and its keeper counts it and updates it as if no other thread existed. A thread that
//! needs the root has it *published*, for good. Only the keeper may touch unshared objects, so it is asked, and
//! answers at its next check in generated code. While it is [blocking] it touches nothing, and the asker does the work.
//!
//! So a thread that evaluates may wait for another only through [`blocking`].

use std::cell::{Cell, OnceCell, UnsafeCell};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, TryLockError};
use std::time::Duration;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Holdings, Shared, Trace, Visitor, lock};
use crate::context::{self, Context};
use crate::{Ref, Value, Var};

/// How soon a thread is asked again. An interrupt may have taken the place of the request.
const PATIENCE: Duration = Duration::from_millis(1);
const NOBODY: usize = 0;

/// The place for a var's root while it is kept.
///
/// States: vacant ⇄ kept by one thread. They change under the lock of the var's root.
#[derive(Default)]
#[repr(C)]
pub(crate) struct Kept {
    /// The [`Context::thread_id`] of the keeper.
    pub(crate) keeper: AtomicUsize,
    pub(crate) root: UnsafeCell<Value>,
}

/// What other threads can see of a thread that keeps roots.
#[derive(Default)]
struct Keeper {
    desk: Mutex<Desk>,
    answered: Condvar,
}

#[derive(Default)]
struct Desk {
    /// By address. They include every var whose root it keeps.
    vars: FxHashMap<usize, Shared<Ref<Var>>>,
    wanted: Vec<usize>,
    is_blocked: bool,
}

static KEEPERS: Mutex<FxHashMap<usize, Arc<Keeper>>> = Mutex::new(FxHashMap::with_hasher(FxBuildHasher));
static IS_ALLOWED: AtomicBool = AtomicBool::new(true);

thread_local! {
    static OWN: OnceCell<Arc<Keeper>> = const { OnceCell::new() };
    static IS_BLOCKED: Cell<bool> = const { Cell::new(false) };
}

fn this_thread() -> usize {
    Context::current().thread_id()
}

fn address_of(var: &Var) -> usize {
    std::ptr::from_ref(var).addr()
}

fn with_own_desk(work: impl FnOnce(&mut Desk)) {
    let _ended = OWN.try_with(|own| {
        own.get().map(|keeper| {
            let mut desk = lock(&keeper.desk);
            work(&mut desk);
            if !desk.wanted.is_empty() {
                std::mem::take(&mut desk.wanted).into_iter().for_each(|var| desk.publish(var, this_thread()));
                keeper.answered.notify_all();
            }
        })
    });
}

impl Desk {
    /// The `keeper`, whose desk this is, must be the calling thread or be blocked.
    fn publish(&mut self, var: usize, keeper: usize) {
        if let Some(var) = self.vars.remove(&var).filter(|var| var.kept.keeper.load(Acquire) == keeper) {
            // SAFETY: the keeper is not using its objects, and the desk is locked.
            var.receive_root(|kept| unsafe { kept.take() });
        }
    }

    fn publish_own(&mut self, is_wanted: impl Fn(&Ref<Var>) -> bool) {
        let wanted = self.vars.iter().filter(|(_, var)| is_wanted(var)).map(|(&address, _)| address);
        self.wanted.extend(wanted);
    }
}

impl Kept {
    /// The root, if the calling thread keeps it.
    #[inline]
    pub(crate) fn get(&self) -> Option<Value> {
        // SAFETY: while the keeper runs, no other thread touches the place.
        self.is_own().then(|| unsafe { &*self.root.get() }.clone())
    }

    #[inline]
    pub(crate) fn is_own(&self) -> bool {
        self.keeper.load(Relaxed) == this_thread()
    }

    /// # Safety
    /// The keeper must be the calling thread, or be held in [`blocking`].
    unsafe fn take(&self) -> Value {
        self.keeper.store(NOBODY, Release);
        // SAFETY: by this function's contract.
        unsafe { &mut *self.root.get() }.take()
    }

    /// Has the calling thread keep `root`, or nothing, and gives what it kept before. It fails if another thread
    /// is the keeper. The var's root must be locked, and the thread [prepared](prepare_to_keep).
    pub(crate) fn replace(&self, root: Option<Value>) -> Result<Option<Value>, ()> {
        let was_own = self.is_own();
        if !was_own && self.keeper.load(Acquire) != NOBODY {
            return Err(());
        }
        self.keeper.store(if root.is_some() { this_thread() } else { NOBODY }, Release);
        // SAFETY: the place is this thread's or vacant, and the lock keeps it from being taken.
        let old = std::mem::replace(unsafe { &mut *self.root.get() }, root.unwrap_or_default());
        Ok(was_own.then_some(old))
    }
}

// SAFETY: only the keeper reaches the root, so it is shown to no one. It is `nil` by the time that a var can be
// dropped, since the keeper's desk holds the var.
unsafe impl Trace for Kept {
    fn trace(&self, _: &mut Visitor) {}

    fn forget(&mut self) {}

    #[inline(always)]
    fn holdings() -> Holdings {
        AtomicBool::holdings()
    }
}

/// Readies the calling thread to keep the root of `var`, and says whether it may.
pub(crate) fn prepare_to_keep(var: &Ref<Var>) -> bool {
    let enlist = || Arc::clone(lock(&KEEPERS).entry(this_thread()).or_default());
    let note = |own: &OnceCell<Arc<Keeper>>| {
        lock(&own.get_or_init(enlist).desk).vars.insert(address_of(var), Shared::new(var.clone()));
    };
    IS_ALLOWED.load(SeqCst) && Context::current().is_enrolled() && OWN.try_with(note).is_ok()
}

/// Waits until no other thread keeps the root of `var`.
#[cold]
pub(crate) fn fetch(var: &Var) {
    let (keeper_id, address) = (&var.kept.keeper, address_of(var));
    while let id = keeper_id.load(Acquire)
        && id != NOBODY
        && id != this_thread()
    {
        let Some(keeper) = lock(&KEEPERS).get(&id).cloned() else { continue };
        blocking(|| {
            let mut desk = lock(&keeper.desk);
            if desk.is_blocked {
                desk.publish(address, id);
            } else if keeper_id.load(Acquire) == id {
                desk.wanted.push(address);
                context::ask(id);
                drop(keeper.answered.wait_timeout(desk, PATIENCE));
            }
        });
    }
}

/// Publishes the roots that were asked for. If `is_tidying`, so it does those of vars that have lost their
/// names, which the cycle collector can then see.
pub(super) fn answer(is_tidying: bool) {
    with_own_desk(|desk| {
        if is_tidying {
            desk.publish_own(|var| !var.is_rooted());
        }
    });
}

/// Publishes all that a thread keeps, as it ends.
pub(crate) fn resign() {
    with_own_desk(|desk| desk.publish_own(|_| true));
    lock(&KEEPERS).remove(&this_thread());
}

/// Publishes every root, and keeps none from now on. Call it before running code that may wait without [`blocking`].
pub fn stop_keeping_roots() {
    if IS_ALLOWED.swap(false, SeqCst) {
        with_own_desk(|desk| desk.publish_own(|_| true));
        let keepers: Vec<_> = lock(&KEEPERS).values().cloned().collect();
        keepers.iter().flat_map(|keeper| lock(&keeper.desk).vars.clone()).for_each(|(_, var)| fetch(&var));
    }
}

/// Runs `work` with the thread in the given state, and then puts the state back.
fn while_blocked<R>(is_blocked: bool, work: impl FnOnce() -> R) -> R {
    struct Restore(bool);
    impl Drop for Restore {
        fn drop(&mut self) {
            set_blocked(self.0);
        }
    }
    fn set_blocked(is_blocked: bool) -> bool {
        let was_blocked = IS_BLOCKED.replace(is_blocked);
        if was_blocked != is_blocked {
            with_own_desk(|desk| desk.is_blocked = is_blocked);
        }
        was_blocked
    }
    let _restore = Restore(set_blocked(is_blocked));
    work()
}

/// Runs `wait`, which may wait for another thread or process. It is `Send`, so it holds no unshared value. It must
/// not evaluate, and no cell may be in use.
pub fn blocking<R>(wait: impl FnOnce() -> R + Send) -> R {
    while_blocked(true, wait)
}

/// The same for a wait that is likely to be long. What the thread has parked is not held up meanwhile.
pub fn resting<R>(wait: impl FnOnce() -> R + Send) -> R {
    Context::current().parked.empty();
    blocking(wait)
}

/// Lets a callback from within [`blocking`] use values and evaluate.
pub fn resuming<R>(work: impl FnOnce() -> R) -> R {
    while_blocked(false, work)
}

/// Locks a mutex whose holder may run Clojure code or be [blocking].
pub fn lock_patiently<T: Send>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    match mutex.try_lock() {
        Ok(guard) => guard,
        Err(TryLockError::Poisoned(poisoned)) => poisoned.into_inner(),
        Err(TryLockError::WouldBlock) => blocking(|| lock(mutex)),
    }
}
