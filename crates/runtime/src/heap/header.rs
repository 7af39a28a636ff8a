//! The first word of every heap object, and the counting protocol.
//!
//! | Count | State | Retain and release |
//! | --- | --- | --- |
//! | `n > 0` | `n` references, all on one thread | plain |
//! | `-n` | `n` references, shared between threads | atomic, or [parked](super::parking) |
//! | `0` | immortal | nothing |
//!
//! All that is reachable from a shared or immortal object is shared or immortal too.

use std::sync::atomic::Ordering::{Acquire, Relaxed};
use std::sync::atomic::{AtomicI32, AtomicU8};

use super::kinds::type_of;
use super::parking;
use crate::context::Context;

/// How deep freeing may nest before it queues an object instead. It bounds the stack that freeing
/// needs, and is shallow enough for the processor's return predictor.
const MAX_FREE_DEPTH: u32 = 24;

#[repr(C, align(8))]
pub(crate) struct Header {
    pub(crate) count: AtomicI32,
    pub(crate) kind: u16,
    /// The object's size in words, or zero if it is listed or too large for the free lists.
    pub(crate) words: u8,
    /// Any of the bits in [`mark`].
    pub(crate) marks: AtomicU8,
}

/// What the cycle collector notes on an object.
pub(crate) mod mark {
    /// It is among the [candidates](crate::heap::candidates).
    pub const LISTED: u8 = 1;
    /// It is listed and was destroyed, so only its block is left.
    pub const DEAD: u8 = 2;
    /// A global table holds it, so it is live and nothing need be surveyed past it.
    pub const ROOTED: u8 = 4;
    /// A thread is using the [captures](crate::heap::captures) of this run-once closure.
    pub const LOCKED: u8 = 8;
    /// None of those captures has been taken since they were surveyed.
    pub const WATCHED: u8 = 16;
    /// A [survey of unshared objects](crate::heap::local_cycles) has met it before.
    pub const OLD: u8 = 32;
    /// Such a survey is under way, and has put the number of the object's node in place of its count.
    pub const NUMBERED: u8 = 64;
}

impl Header {
    #[inline(always)]
    pub(crate) const fn new(count: i32, kind: u16, words: u8) -> Header {
        Header { count: AtomicI32::new(count), kind, words, marks: AtomicU8::new(0) }
    }

    #[inline(always)]
    pub(crate) fn kind(&self) -> u16 {
        self.kind
    }

    #[inline(always)]
    pub(crate) fn count(&self) -> i32 {
        self.count.load(Relaxed)
    }

    #[inline(always)]
    pub(super) fn is_marked(&self, marks: u8) -> bool {
        self.marks.load(Acquire) & marks != 0
    }

    #[inline(always)]
    pub(crate) fn retain(&self) {
        let count = self.count();
        if count > 0 {
            self.count.store(count.wrapping_add(1), Relaxed);
        } else if count < 0 {
            parking::retain_shared(self);
        }
    }

    /// Gives up one reference.
    ///
    /// # Safety
    /// The caller must own a reference to the object at `this`.
    #[inline(always)]
    pub(crate) unsafe fn release(this: *mut Header) {
        // SAFETY: the caller's reference keeps the object alive until it is given up here.
        unsafe {
            let count = (*this).count();
            if count > 1 {
                (*this).count.store(count - 1, Relaxed);
            } else if count != 0 {
                Header::release_last_or_shared(this);
            }
        }
    }

    /// The slow path of [`Header::release`], for a count of one or below zero.
    ///
    /// # Safety
    /// As for `release`.
    #[inline(never)]
    pub(crate) unsafe extern "C" fn release_last_or_shared(this: *mut Header) {
        // SAFETY: the object is freed only by the owner of its last reference.
        unsafe {
            if (*this).count() < 0 {
                return parking::release_shared(this);
            }
            (type_of((*this).kind).destroy)(this);
        }
    }

    /// Runs `destroy`, which frees the unreachable object at `this` and may free its children, now or soon.
    #[inline(always)]
    pub(super) fn nest(this: *mut Header, destroy: impl FnOnce()) {
        let lists = &Context::current().free_lists;
        let depth = lists.free_depth.get();
        if depth == MAX_FREE_DEPTH {
            return lists.defer(this);
        }
        lists.free_depth.set(depth + 1);
        destroy();
        if lists.has_deferred() {
            Header::destroy_deferred(depth);
        }
        lists.free_depth.set(depth);
    }

    #[cold]
    fn destroy_deferred(depth: u32) {
        while depth == 0
            && let Some(object) = Context::current().free_lists.next_deferred()
        {
            // SAFETY: only unreachable objects are deferred, each once.
            unsafe { (type_of((*object).kind).destroy)(object) }
        }
    }
}
