//! Vars and namespaces: the objects that every thread can reach by name.
//!
//! While only one thread uses them, what they hold is not marked shared and is counted cheaply.
//! Before that thread starts a second, it marks it all, but for the data that it can [keep](crate::heap::kept).

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use crate::context::{self, Context};
use crate::heap::{listed_objects, share_children, share_count_alone};
use crate::{Object, Ref, Var};

static SHARED: AtomicBool = AtomicBool::new(false);
static OWNER: AtomicUsize = AtomicUsize::new(0);

/// Makes sure that the calling thread may use the roots: the first to ask owns them.
pub(crate) fn claim() {
    let thread = Context::current().thread_id();
    if !SHARED.load(Relaxed) && OWNER.load(Relaxed) != thread {
        let unowned = OWNER.compare_exchange(0, thread, Relaxed, Relaxed).is_ok();
        assert!(
            unowned,
            "a second thread that uses vars must be started by the first, with `context::spawn`"
        );
    }
}

/// Moves `object` to the heap, where the barrier takes it to be shared already.
pub(crate) fn add<T: Object>(object: T) -> Ref<T> {
    claim();
    let object = Ref::new(object);
    share_count_alone(object.as_value());
    if SHARED.load(Relaxed) {
        share_children(object.as_value());
    }
    object
}

/// Readies the roots for a second thread, if the calling thread owns them. Call it before starting one.
pub(crate) fn share_all() {
    if OWNER.load(Relaxed) == Context::current().thread_id() && !SHARED.swap(true, Relaxed) {
        super::retired::prepare();
        context::has_attendant();
        let roots: Vec<_> = listed_objects().into_iter().filter(|object| object.is_shared()).collect();
        roots.iter().filter_map(|root| root.downcast::<Var>()).for_each(Ref::keep_first_root);
        roots.iter().for_each(share_children);
    }
}
