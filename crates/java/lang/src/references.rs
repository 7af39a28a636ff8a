//! `java.lang.ref`.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use clj_runtime::concurrent::{Deadline, sleep};
use clj_runtime::heap::{Bulk, Grip, Weak};
use clj_runtime::{Class, Guarded, Object, Ref, Result, Trace, Value, heap_type, members, throw};

/// How often a thread that waits on a queue looks at it.
const GLANCE_MILLIS: i64 = 10;

clj_runtime::classes! {
    REFERENCE = "java.lang.ref.Reference";
    SOFT_REFERENCE = "java.lang.ref.SoftReference";
    WEAK_REFERENCE = "java.lang.ref.WeakReference";
    REFERENCE_QUEUE = "java.lang.ref.ReferenceQueue";
}

#[derive(Trace)]
struct Reference {
    class: &'static Class,
    referent: Weak,
    /// Where it goes when it is enqueued, or `nil` if it has gone or has nowhere to go.
    queue: Guarded<Value>,
    /// Whether the program has cleared it, so that no collection enqueues it.
    is_dismissed: AtomicBool,
}

heap_type!(Reference);

impl Object for Reference {
    fn class(this: &Ref<Self>) -> &'static Class {
        this.class
    }
}

impl Reference {
    fn dismiss(&self) {
        self.is_dismissed.store(true, Relaxed);
        self.referent.clear();
    }
}

fn enqueue(reference: &Ref<Reference>) -> bool {
    let queue = reference.queue.replace(Value::NIL);
    queue
        .downcast::<Queue>()
        .map(|queue| queue.enqueued.update(|all| all.push(reference.to_value())))
        .is_some()
}

#[derive(Default, Trace)]
struct Queue {
    /// The references that a collection may yet clear.
    waiting: Guarded<Bulk<Value>>,
    /// The JVM too gives the latest first.
    enqueued: Guarded<Bulk<Value>>,
    /// [`Weak::clearings`] when it last looked at those that wait.
    clearings: AtomicU64,
}

heap_type!(Queue);

impl Object for Queue {
    const CLASS: Option<&'static Class> = Some(&REFERENCE_QUEUE);
}

impl Queue {
    fn poll(&self) -> Option<Value> {
        let clearings = Weak::clearings();
        if self.clearings.swap(clearings, Relaxed) != clearings {
            let waiting: Vec<_> = self.waiting.update(|waiting| waiting.take_first(usize::MAX).collect());
            for reference in waiting.iter().filter_map(Value::downcast::<Reference>) {
                match (reference.is_dismissed.load(Relaxed), reference.referent.get().is_nil()) {
                    (true, _) => {}
                    (false, true) => _ = enqueue(reference),
                    (false, false) => self.waiting.update(|waiting| waiting.push(reference.to_value())),
                }
            }
        }
        self.enqueued.update(|enqueued| enqueued.remove(enqueued.len().checked_sub(1)?))
    }

    /// Waits for at most `millis`, unless those are zero.
    fn remove(&self, millis: i64) -> Result<Option<Value>> {
        let mut left = if millis == 0 { i64::MAX } else { millis };
        loop {
            match self.poll() {
                None if left > 0 => sleep(Deadline::after_millis(left.min(GLANCE_MILLIS)))?,
                found => return Ok(found),
            }
            left -= GLANCE_MILLIS;
        }
    }
}

fn new_reference(class: &'static Class, referent: Value, queue: Value) -> Result<Ref<Reference>> {
    let queue = queue.nil_or_instance(&REFERENCE_QUEUE)?;
    let grip = if class == &SOFT_REFERENCE { Grip::Soft } else { Grip::Weak };
    let reference = Ref::new(Reference {
        class,
        referent: Weak::new(referent.clone(), grip),
        queue: Guarded::new(queue.clone()),
        is_dismissed: referent.is_nil().into(),
    });
    queue
        .downcast::<Queue>()
        .inspect(|queue| queue.waiting.update(|waiting| waiting.push(reference.to_value())));
    Ok(reference)
}

fn reference(this: &Value) -> Result<&Ref<Reference>> {
    this.expect(&REFERENCE)
}

#[members]
impl (java::lang::r#ref::SoftReference, java::lang::r#ref::WeakReference) {
    fn new(referent: Value) -> Result<Ref<Reference>> {
        new_reference(Self::owner(), referent, Value::NIL)
    }

    #[overload]
    fn new_with_queue(referent: Value, queue: Value) -> Result<Ref<Reference>> {
        new_reference(Self::owner(), referent, queue)
    }
}

#[members]
impl java::lang::r#ref::Reference {
    fn get(this: &Value) -> Result<Value> {
        Ok(reference(this)?.referent.get())
    }

    fn refers_to(this: &Value, object: &Value) -> Result<bool> {
        Ok(reference(this)?.referent.get().is(object))
    }

    fn clear(this: &Value) -> Result<()> {
        reference(this).map(|this| this.dismiss())
    }

    fn enqueue(this: &Value) -> Result<bool> {
        reference(this)?.dismiss();
        reference(this).map(enqueue)
    }
}

#[members]
impl java::lang::r#ref::ReferenceQueue {
    fn new() -> Ref<Queue> {
        Ref::new(Queue::default())
    }

    fn poll(this: &Value) -> Result<Option<Value>> {
        Ok(this.expect::<Queue>(&REFERENCE_QUEUE)?.poll())
    }

    fn remove(this: &Value) -> Result<Option<Value>> {
        Self::remove_within(this, 0)
    }

    #[overload]
    fn remove_within(this: &Value, millis: i64) -> Result<Option<Value>> {
        if millis < 0 {
            return Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "Negative timeout value"));
        }
        this.expect::<Queue>(&REFERENCE_QUEUE)?.remove(millis)
    }
}
