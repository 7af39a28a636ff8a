//! Many items in one cell.

use std::collections::VecDeque;
use std::ops::Deref;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::visitor::Purpose;
use super::{Holdings, Trace, Visitor, share};

/// A deque for a [`Guarded`](super::Guarded) cell. A shared cell passes all its contents through the barrier
/// after each update. This lets only the first pass in, and from then on marks each item as it comes.
pub struct Bulk<T> {
    items: VecDeque<T>,
    /// Their number again, where generated code can find it.
    count: usize,
    is_shared: AtomicBool,
}

impl<T: Trace> Bulk<T> {
    /// Where the number of items is.
    pub const COUNT: usize = std::mem::offset_of!(Self, count);

    #[inline(always)]
    fn change<R>(&mut self, change: impl FnOnce(&mut VecDeque<T>) -> R) -> R {
        let result = change(&mut self.items);
        self.count = self.items.len();
        result
    }

    #[inline(always)]
    fn admit(is_shared: &AtomicBool, item: &T) {
        if is_shared.load(Relaxed) {
            share(item);
        }
    }

    /// Adds an item at the end.
    #[inline]
    pub fn push(&mut self, item: T) {
        Self::admit(&self.is_shared, &item);
        self.change(|items| items.push_back(item));
    }

    /// Adds an item before the one at `index`.
    #[inline]
    pub fn insert(&mut self, index: usize, item: T) {
        Self::admit(&self.is_shared, &item);
        self.change(|items| if index == 0 { items.push_front(item) } else { items.insert(index, item) });
    }

    /// Changes the item at `index`.
    #[inline]
    pub fn update<R>(&mut self, index: usize, change: impl FnOnce(&mut T) -> R) -> R {
        let item = &mut self.items[index];
        let result = change(item);
        Self::admit(&self.is_shared, item);
        result
    }

    /// Has two items change places.
    #[inline]
    pub fn swap(&mut self, a: usize, b: usize) {
        self.items.swap(a, b);
    }

    /// Takes out the item at `index`.
    #[inline]
    pub fn remove(&mut self, index: usize) -> Option<T> {
        self.change(|items| match index {
            0 => items.pop_front(),
            last if last + 1 == items.len() => items.pop_back(),
            _ => items.remove(index),
        })
    }

    /// Takes out the first items, up to `limit` of them.
    pub fn take_first(&mut self, limit: usize) -> impl ExactSizeIterator<Item = T> {
        self.count = self.items.len().saturating_sub(limit);
        self.items.drain(..self.items.len() - self.count)
    }

    /// Drops the items that are not wanted.
    pub fn retain(&mut self, is_wanted: impl FnMut(&T) -> bool) {
        self.change(|items| items.retain(is_wanted));
    }

    /// Drops all the items.
    pub fn clear(&mut self) {
        self.change(VecDeque::clear);
    }
}

impl<T> Default for Bulk<T> {
    fn default() -> Bulk<T> {
        Bulk { items: VecDeque::new(), count: 0, is_shared: false.into() }
    }
}

impl<T> Deref for Bulk<T> {
    type Target = VecDeque<T>;

    #[inline(always)]
    fn deref(&self) -> &VecDeque<T> {
        &self.items
    }
}

// SAFETY: it hides its items only from a later pass of the barrier, and all have been through that by then.
unsafe impl<T: Trace> Trace for Bulk<T> {
    fn trace(&self, visitor: &mut Visitor) {
        if visitor.purpose == Purpose::Share {
            if self.is_shared.load(Relaxed) {
                return;
            }
            self.is_shared.store(true, Relaxed);
        }
        self.items.trace(visitor);
    }

    fn forget(&mut self) {
        self.clear();
    }

    #[inline(always)]
    fn holdings() -> Holdings {
        T::holdings().and(Holdings::VALUES)
    }
}
