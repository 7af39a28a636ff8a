//! The mutable cell of a heap object, which the other sorts of cell build on or go into.

use std::cell::UnsafeCell;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU8, AtomicU64};

use super::visitor::Purpose;
use super::{Holdings, Trace, Visitor, share};
use crate::Value;

const LOCAL: u8 = 0;
const LOCAL_BUSY: u8 = 1;
const SHARED: u8 = 2;
const SHARED_LOCKED: u8 = 3;
const SHARED_WATCHED: u8 = 4;

const SPINS: u64 = 32;

/// A mutable part of a heap object. It costs a flag test while one thread can reach it. Once the
/// barrier has passed over it, it locks, and passes whatever is stored through the barrier too.
///
/// States: local ⇄ local and busy; local → shared, for good; shared ⇄ shared and locked.
/// The cycle collector leaves a shared cell watched, which lasts until it is next locked.
///
/// The closures given to [`read`](Self::read) and [`update`](Self::update) must be short, and must
/// not run Clojure code or use the same cell. Take the contents out for longer work.
#[repr(C)]
pub struct Guarded<T> {
    pub(crate) contents: UnsafeCell<T>,
    pub(crate) state: AtomicU8,
}

struct Unlock<'a>(&'a AtomicU8, u8);

impl Drop for Unlock<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        self.0.store(self.1, Release);
    }
}

impl<T: Trace> Guarded<T> {
    /// Where the contents are.
    pub const CONTENTS: usize = std::mem::offset_of!(Self, contents);

    /// A cell that one thread can reach.
    #[inline(always)]
    pub const fn new(contents: T) -> Guarded<T> {
        Guarded { contents: UnsafeCell::new(contents), state: AtomicU8::new(LOCAL) }
    }

    /// Whether a second thread may reach this cell.
    #[inline(always)]
    pub fn is_shared(&self) -> bool {
        self.state.load(Relaxed) >= SHARED
    }

    /// Whether the one thread that can reach this cell is using it.
    pub(super) fn is_busy(&self) -> bool {
        self.state.load(Relaxed) == LOCAL_BUSY
    }

    #[inline(always)]
    fn enter(&self) -> Unlock<'_> {
        if self.state.load(Relaxed) == LOCAL {
            self.state.store(LOCAL_BUSY, Relaxed);
            return Unlock(&self.state, LOCAL);
        }
        lock_shared(&self.state);
        Unlock(&self.state, SHARED)
    }

    /// Looks at the contents.
    #[inline(always)]
    pub fn read<R>(&self, look: impl FnOnce(&T) -> R) -> R {
        let _unlock = self.enter();
        // SAFETY: `enter` excludes every other access until `_unlock` drops.
        look(unsafe { &*self.contents.get() })
    }

    /// Changes the contents.
    #[inline(always)]
    pub fn update<R>(&self, change: impl FnOnce(&mut T) -> R) -> R {
        let unlock = self.enter();
        // SAFETY: `enter` excludes every other access until `unlock` drops.
        let contents = unsafe { &mut *self.contents.get() };
        let result = change(contents);
        if unlock.1 == SHARED && T::holdings().needs_barrier {
            share(contents);
        }
        result
    }

    /// What `change` gives, if only this thread can reach the cell and it is not in use. That takes no call.
    #[inline(always)]
    pub fn while_local<R>(&self, change: impl FnOnce(&mut T) -> Option<R>) -> Option<R> {
        if self.state.load(Relaxed) != LOCAL {
            return None;
        }
        self.state.store(LOCAL_BUSY, Relaxed);
        let _unlock = Unlock(&self.state, LOCAL);
        // SAFETY: the state excludes every other access until `_unlock` drops.
        change(unsafe { &mut *self.contents.get() })
    }

    /// A copy of the contents, loaded and retained as one step.
    #[inline(always)]
    pub fn get(&self) -> T
    where
        T: Clone,
    {
        self.read(T::clone)
    }

    /// Stores `new` and returns what was there.
    #[inline(always)]
    pub fn replace(&self, new: T) -> T {
        self.update(|contents| std::mem::replace(contents, new))
    }

    /// Stores `new`.
    #[inline(always)]
    pub fn set(&self, new: T) {
        self.replace(new);
    }

    /// The contents of a cell that no one else can reach. It must not be in a shared object, which
    /// a [`Unique`](super::Unique) never is.
    #[inline(always)]
    pub fn get_mut(&mut self) -> &mut T {
        *self.state.get_mut() = LOCAL;
        self.contents.get_mut()
    }

    /// A cell that is in use shows nothing, so what it holds seems to be held from outside.
    fn survey(&self, visitor: &mut Visitor) {
        let _unlock = match self.state.load(Relaxed) {
            LOCAL => self.enter(),
            SHARED.. if try_lock_shared(&self.state) => Unlock(&self.state, SHARED_WATCHED),
            _ => return,
        };
        // SAFETY: every other access is excluded until `_unlock` drops.
        visitor.within_cell(|visitor| unsafe { &*self.contents.get() }.trace(visitor));
    }

    /// The contents, for good.
    #[inline(always)]
    pub fn into_inner(self) -> T {
        self.contents.into_inner()
    }
}

impl Guarded<Value> {
    /// A copy of the contents unless they are `nil`, which takes no lock to see.
    #[inline(always)]
    pub fn non_nil(&self) -> Option<Value> {
        // SAFETY: a value is an aligned word, which is stored whole.
        let word = unsafe { AtomicU64::from_ptr(self.contents.get().cast()) }.load(Acquire);
        if word == Value::NIL.bits() { None } else { self.get().non_nil() }
    }
}

#[cold]
fn lock_shared(state: &AtomicU8) {
    assert!(state.load(Relaxed) != LOCAL_BUSY, "a cell was used while it was being updated");
    let mut spins = 0;
    while !try_lock_shared(state) {
        // Only reading leaves the holder its cache line. It is quick, unless it has lost its processor.
        while state.load(Relaxed) == SHARED_LOCKED {
            spins += 1;
            if spins % SPINS == 0 { std::thread::yield_now() } else { std::hint::spin_loop() }
        }
    }
}

#[inline]
fn try_lock_shared(state: &AtomicU8) -> bool {
    state.swap(SHARED_LOCKED, Acquire) != SHARED_LOCKED
}

// SAFETY: it shows its contents with the lock held, or they have all passed the barrier.
unsafe impl<T: Trace> Trace for Guarded<T> {
    fn trace(&self, visitor: &mut Visitor) {
        match visitor.purpose {
            Purpose::Share if self.is_shared() => {}
            Purpose::Share => {
                self.read(|contents| contents.trace(visitor));
                self.state.store(SHARED, Release);
            }
            Purpose::Survey => self.survey(visitor),
            Purpose::SurveyLocal => {
                _ = self.while_local(|contents| {
                    contents.trace(visitor);
                    Some(())
                })
            }
            Purpose::Check => {
                visitor.found_cell_used |= !matches!(self.state.load(Acquire), LOCAL | SHARED_WATCHED)
            }
            Purpose::Empty => self.update(T::forget),
        }
    }

    fn forget(&mut self) {
        self.contents.get_mut().forget();
    }

    #[inline(always)]
    fn holdings() -> Holdings {
        T::holdings().in_cell()
    }
}

impl<T: Trace + Default> Default for Guarded<T> {
    fn default() -> Guarded<T> {
        Guarded::new(T::default())
    }
}
