//! Futures, promises and locks.

use clj_runtime::builtins;
use clj_runtime::concurrent::{self, Future, Pool, Promise, monitor};
use clj_runtime::heap::Shared;
use clj_runtime::var::binding::Conveyed;
use clj_runtime::{Ref, Result, Value, classes};

#[builtins]
impl clojure::core {
    /// Calls f on another thread, with this thread's bindings, and returns a future of the result.
    fn future_call(f: Value) -> Result<Ref<Future>> {
        let f = Shared::new(f);
        let bindings = Conveyed::capture();
        let future = Future::new(&classes::FUTURE_CALL, move || bindings.run(|| f.into_inner().call([])));
        Pool::Unbounded.execute(future.task()).map(|()| future)
    }

    /// True when x is a future.
    #[compiler(pure)]
    fn is_future(x: &Value) -> bool {
        x.is_instance(&classes::FUTURE)
    }

    /// Returns a promise: deref of it waits until some thread delivers a value.
    fn promise() -> Ref<Promise> {
        Promise::empty()
    }

    /// Gives the promise its value and returns it, or returns nil if it has one already.
    fn deliver(promise: &Value, val: Value) -> Result<Value> {
        promise.call([val])
    }
}

#[builtins]
impl clj_jit::rt {
    /// Takes the lock of x, waiting for it if need be.
    fn enter_monitor(x: &Value) -> Result<()> {
        monitor::enter(x)
    }

    /// Undoes one enter-monitor.
    fn exit_monitor(x: &Value) -> Result<()> {
        monitor::exit(x)
    }

    /// How many threads can run at once.
    fn processors() -> usize {
        concurrent::processors()
    }
}
