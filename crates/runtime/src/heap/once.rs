//! A part of a heap object that is filled in later, and then never changes.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::visitor::Purpose;
use super::{Holdings, Trace, Visitor, share};

/// A cell that is set once, and read with no lock. It cannot be emptied, so a cycle through it is freed
/// only if that also passes through a [`Guarded`](super::Guarded).
pub struct Once<T> {
    contents: OnceLock<T>,
    is_shared: AtomicBool,
}

impl<T: Trace> Once<T> {
    /// The contents, if they are set.
    #[inline]
    pub fn get(&self) -> Option<&T> {
        self.contents.get()
    }

    /// The contents, which are `first` unless they were set already.
    pub fn get_or_insert(&self, first: T) -> &T {
        if self.is_shared.load(Relaxed) {
            share(&first);
        }
        self.contents.get_or_init(|| first)
    }
}

impl<T> Default for Once<T> {
    fn default() -> Once<T> {
        Once { contents: OnceLock::new(), is_shared: false.into() }
    }
}

// SAFETY: it shows its contents, and has those that come after the barrier pass it too.
unsafe impl<T: Trace> Trace for Once<T> {
    fn trace(&self, visitor: &mut Visitor) {
        if visitor.purpose == Purpose::Share {
            self.is_shared.store(true, Relaxed);
        }
        self.get().inspect(|contents| contents.trace(visitor));
    }

    fn forget(&mut self) {
        self.contents.take();
    }

    #[inline(always)]
    fn holdings() -> Holdings {
        T::holdings().in_cell()
    }
}
