//! Shutdown hooks: threads that start when the process is about to end.

use std::sync::Mutex;

use crate::concurrent::{Deadline, Thread};
use crate::heap::{Shared, lock};
use crate::var::roots;
use crate::{Ref, Result, Thrown, throw};

/// How soon a hook that was excused is noticed. It is too short a wait to flush output, which could block.
const GLANCE_MILLIS: i64 = 20;

type Hook = Shared<Ref<Thread>>;

/// States: registered → running, for good.
enum Hooks {
    Registered(Vec<Hook>),
    /// Those that the exit waits for.
    Running(Vec<Hook>),
}

static HOOKS: Mutex<Hooks> = Mutex::new(Hooks::Registered(Vec::new()));

fn with_registered<T>(change: impl FnOnce(&mut Vec<Hook>) -> Result<T>) -> Result<T> {
    match &mut *lock(&HOOKS) {
        Hooks::Registered(hooks) => change(hooks),
        Hooks::Running(_) => Err(throw!(ILLEGAL_STATE_EXCEPTION, "Shutdown in progress")),
    }
}

/// Has `hook` started at exit.
pub fn add(hook: &Ref<Thread>) -> Result<()> {
    // A signal starts it from another thread, at a time when this one cannot be asked to mark anything.
    roots::share_all();
    with_registered(|hooks| {
        if hook.is_alive() {
            return Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "Hook already running"));
        }
        if hooks.iter().any(|known| known.id == hook.id) {
            return Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "Hook previously registered"));
        }
        hooks.push(Shared::new(hook.clone()));
        Ok(())
    })
}

/// Undoes [`add`]. Returns false if `hook` was not registered.
pub fn remove(hook: &Ref<Thread>) -> Result<bool> {
    with_registered(|hooks| Ok(hooks.extract_if(.., |known| known.id == hook.id).count() > 0))
}

/// Starts them all, and waits for each.
pub(super) fn run() {
    let mut state = lock(&HOOKS);
    let Hooks::Registered(hooks) = &mut *state else { return };
    let hooks = std::mem::take(hooks);
    *state = Hooks::Running(hooks.clone());
    drop(state);
    for hook in &hooks {
        let _was_started_before = hook.start().map_err(Thrown::take);
    }
    for hook in &hooks {
        while is_awaited(hook) {
            let _interrupted = hook.join(Deadline::after_millis(GLANCE_MILLIS)).map_err(Thrown::take);
        }
    }
}

fn is_awaited(hook: &Hook) -> bool {
    hook.is_alive()
        && matches!(&*lock(&HOOKS), Hooks::Running(hooks) if hooks.iter().any(|known| known.id == hook.id))
}

/// A hook that asks to exit waits for the exit under way, which must then not wait for it.
pub(super) fn excuse_this_thread() {
    if let Hooks::Running(hooks) = &mut *lock(&HOOKS) {
        hooks.retain(|hook| hook.id != Thread::current().id);
    }
}
