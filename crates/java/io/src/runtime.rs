//! `Runtime`.

use clj_runtime::concurrent::{self, Thread};
use clj_runtime::heap::{self, usage};
use clj_runtime::process::{self, hooks};
use clj_runtime::{Class, Object, Ref, Result, Trace, Value, classes, heap_type, members, user};

use super::RUNTIME;

#[derive(Trace)]
struct Runtime;

heap_type!(Runtime);

impl Object for Runtime {
    const CLASS: Option<&'static Class> = Some(&RUNTIME);
}

/// The thread that `hook` is, or is a proxy of.
fn thread(hook: &Value) -> Result<Ref<Thread>> {
    user::base_of(hook).as_ref().unwrap_or(hook).expect(&classes::THREAD).cloned()
}

#[members]
impl java::lang::Runtime {
    fn get_runtime() -> Ref<Runtime> {
        Ref::new(Runtime)
    }

    fn available_processors(_this: &Value) -> i32 {
        concurrent::processors() as i32
    }

    fn gc(_this: &Value) {
        heap::collect_cycles();
    }

    fn max_memory(_this: &Value) -> usize {
        usage::limit()
    }

    fn total_memory(_this: &Value) -> usize {
        usage::limit()
    }

    fn free_memory(_this: &Value) -> usize {
        usage::limit().saturating_sub(usage::in_use())
    }

    fn exit(_this: &Value, status: i32) {
        process::exit(status)
    }

    fn halt(_this: &Value, status: i32) {
        process::halt(status)
    }

    fn add_shutdown_hook(_this: &Value, hook: &Value) -> Result<()> {
        hooks::add(&thread(hook)?)
    }

    fn remove_shutdown_hook(_this: &Value, hook: &Value) -> Result<bool> {
        hooks::remove(&thread(hook)?)
    }
}
