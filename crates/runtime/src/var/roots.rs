//! Vars and namespaces: the objects that every thread can reach by name.
//!
//! While only one thread uses them, what they hold is not marked shared and is counted cheaply.
//! That thread marks it all before it starts a second.

use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use crate::context::Context;
use crate::heap::{Shared, lock, make_immortal_unshared, share_children};
use crate::{Object, Ref};

static ROOTS: Mutex<Vec<Shared>> = Mutex::new(Vec::new());
static SHARED: AtomicBool = AtomicBool::new(false);
static OWNER: AtomicUsize = AtomicUsize::new(0);

pub(crate) fn are_shared() -> bool {
    SHARED.load(Relaxed)
}

/// Makes sure that the calling thread may use the roots: the first to ask owns them.
pub(crate) fn claim() {
    let thread = Context::current().thread_id();
    if !are_shared() && OWNER.load(Relaxed) != thread {
        let unowned = OWNER.compare_exchange(0, thread, Relaxed, Relaxed).is_ok();
        assert!(
            unowned,
            "a second thread that uses vars must be started by the first, with `context::spawn`"
        );
    }
}

/// Moves `object` to the heap for good.
pub(crate) fn add<T: Object>(object: T) -> Ref<T> {
    claim();
    let object = Ref::new(object);
    make_immortal_unshared(object.as_value());
    if are_shared() {
        share_children(object.as_value());
    } else {
        lock(&ROOTS).push(Shared::new(object.to_value()));
    }
    object
}

/// Marks all that the roots hold, if the calling thread owns them. Call it before starting a thread.
pub(crate) fn share_all() {
    if OWNER.load(Relaxed) == Context::current().thread_id() && !SHARED.swap(true, Relaxed) {
        std::mem::take(&mut *lock(&ROOTS)).iter().for_each(|root| share_children(root));
    }
}
