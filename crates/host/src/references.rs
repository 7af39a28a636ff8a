//! `java.lang.ref`. Java never promises when it will clear a reference, and here only the program does.

use clj_runtime::classes::OBJECT;
use clj_runtime::{Class, Guarded, Object, Ref, Result, Value, Visitor, builtins, heap_type};

clj_runtime::classes! { pub(crate) static CLASSES;
    class REFERENCE = "java.lang.ref.Reference": OBJECT;
    class SOFT_REFERENCE = "java.lang.ref.SoftReference": REFERENCE;
    class WEAK_REFERENCE = "java.lang.ref.WeakReference": REFERENCE;
    class REFERENCE_QUEUE = "java.lang.ref.ReferenceQueue": OBJECT;
}

struct Reference {
    class: &'static Class,
    referent: Guarded<Value>,
    /// Where it goes when it is enqueued, or `nil` if it has gone or has nowhere to go.
    queue: Guarded<Value>,
}

heap_type!(Reference);

impl Object for Reference {
    fn class(this: &Ref<Self>) -> &'static Class {
        this.class
    }

    fn visit(&self, visitor: &mut Visitor) {
        visitor.all(&self.referent);
        visitor.all(&self.queue);
    }
}

/// A list of the references in it. The JVM too gives the latest first.
struct Queue(Guarded<Vec<Value>>);

heap_type!(Queue);

impl Object for Queue {
    fn class(_: &Ref<Self>) -> &'static Class {
        &REFERENCE_QUEUE
    }

    fn visit(&self, visitor: &mut Visitor) {
        visitor.all(&self.0);
    }
}

fn new_reference(class: &'static Class, referent: Value, queue: Value) -> Result<Ref<Reference>> {
    let queue = Guarded::new(queue.nil_or_instance(&REFERENCE_QUEUE)?);
    Ok(Ref::new(Reference { class, referent: Guarded::new(referent), queue }))
}

fn reference(this: &Value) -> Result<&Ref<Reference>> {
    this.expect(&REFERENCE)
}

builtins! { pub static SOFT in "java.lang.ref.SoftReference";
    "new" {
        fn(referent: Value) -> Result<Ref<Reference>> { new_reference(&SOFT_REFERENCE, referent, Value::NIL) }
        fn(referent: Value, queue: Value) -> Result<Ref<Reference>> { new_reference(&SOFT_REFERENCE, referent, queue) }
    }
}

builtins! { pub static WEAK in "java.lang.ref.WeakReference";
    "new" {
        fn(referent: Value) -> Result<Ref<Reference>> { new_reference(&WEAK_REFERENCE, referent, Value::NIL) }
        fn(referent: Value, queue: Value) -> Result<Ref<Reference>> { new_reference(&WEAK_REFERENCE, referent, queue) }
    }
}

builtins! { pub static MEMBERS in "java.lang.ref.Reference";
    ".get" { fn(this: &Value) -> Result<Value> { Ok(reference(this)?.referent.get()) } }
    ".clear" { fn(this: &Value) -> Result<()> { reference(this).map(|this| this.referent.set(Value::NIL)) } }
    ".enqueue" {
        fn(this: &Value) -> Result<bool> {
            reference(this)?.referent.set(Value::NIL);
            let queue = reference(this)?.queue.replace(Value::NIL);
            Ok(queue.downcast::<Queue>().map(|queue| queue.0.update(|all| all.push(this.clone()))).is_some())
        }
    }
}

builtins! { pub static QUEUE in "java.lang.ref.ReferenceQueue";
    "new" { fn() -> Ref<Queue> { Ref::new(Queue(Guarded::default())) } }
    ".poll" { fn(this: &Value) -> Result<Option<Value>> { Ok(this.expect::<Queue>(&REFERENCE_QUEUE)?.0.update(Vec::pop)) } }
}
