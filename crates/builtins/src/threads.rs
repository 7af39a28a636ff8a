//! Futures, promises and locks.

use clj_runtime::concurrent::{self, Deadline, Future, Pool, Promise, monitor};
use clj_runtime::heap::Shared;
use clj_runtime::var::binding::Conveyed;
use clj_runtime::{Ref, Result, Value, builtins, classes};

builtins! { pub static TABLE in "clojure.core";
    /// Calls f on another thread, with this thread's bindings, and returns a future of the result.
    "future-call" {
        fn(f: Value) -> Result<Ref<Future>> {
            let (f, bindings) = (Shared::new(f), Conveyed::capture());
            let future = Future::new(&classes::FUTURE_CALL, move || bindings.run(|| f.into_inner().call([])));
            Pool::Unbounded.execute(future.task()).map(|()| future)
        }
    }
    /// True when x is a future.
    "future?" { fn(x: &Value) -> bool { x.is_instance(&classes::FUTURE) } }
    /// Returns a promise: deref of it waits until some thread delivers a value.
    "promise" { fn() -> Ref<Promise> { Promise::empty() } }
    /// Gives the promise its value and returns it, or returns nil if it has one already.
    "deliver" { fn(promise: &Value, val: Value) -> Result<Value> { promise.call([val]) } }
}

builtins! { pub static INTERNAL in "clj-jit.rt";
    /// Takes the lock of x, waiting for it if need be.
    "enter-monitor" { fn(x: &Value) -> Result<bool> { monitor::enter(x, Deadline::NEVER) } }
    /// Undoes one enter-monitor.
    "exit-monitor" { fn(x: &Value) -> Result<()> { monitor::exit(x) } }
    /// How many threads can run at once.
    "processors" { fn() -> usize { concurrent::processors() } }
}
