//! Thread bindings of dynamic vars. A table holds each var's innermost binding, so a read is one
//! look-up however deep the bindings nest, and each frame keeps what it hid.

use std::cell::RefCell;
use std::sync::atomic::Ordering::Relaxed;

use rustc_hash::FxHashMap;

use super::Var;
use crate::heap::Shared;
use crate::{Ref, Result, Value, throw};

/// A var and its value on this thread.
pub type Binding = (Ref<Var>, Value);

#[derive(Default)]
struct Bindings {
    innermost: FxHashMap<u64, Binding>,
    /// For each frame, the vars it bound and the bindings it hid.
    frames: Vec<Vec<(u64, Option<Binding>)>>,
    /// Whether the table began with another thread's bindings, which belong to no frame.
    is_conveyed: bool,
}

impl Bindings {
    /// Whether the innermost binding of a var is one that another thread made.
    fn is_borrowed(&self, key: u64) -> bool {
        self.is_conveyed
            && self.innermost.contains_key(&key)
            && !self.frames.iter().flatten().any(|(bound, _)| *bound == key)
    }
}

thread_local! {
    static BINDINGS: RefCell<Bindings> = RefCell::default();
}

fn key(var: &Ref<Var>) -> u64 {
    var.as_value().bits()
}

pub(super) fn value_of(var: &Ref<Var>) -> Option<Value> {
    BINDINGS.with_borrow(|bindings| bindings.innermost.get(&key(var)).map(|(_, value)| value.clone()))
}

pub(super) fn assign(var: &Ref<Var>, value: Value) -> Result<()> {
    if BINDINGS.with_borrow(|bindings| bindings.is_borrowed(key(var))) {
        return Err(throw!(ILLEGAL_STATE_EXCEPTION, "Can't set!: {} from non-binding thread", var.name()));
    }
    BINDINGS
        .with_borrow_mut(|bindings| bindings.innermost.get_mut(&key(var)).map(|binding| binding.1 = value))
        .ok_or_else(|| {
            throw!(ILLEGAL_STATE_EXCEPTION, "Can't change/establish root binding of: {} with set", var.name())
        })
}

/// `push-thread-bindings`.
pub fn push(frame: Vec<Binding>) -> Result<()> {
    for (var, value) in &frame {
        if !var.flags().dynamic {
            let name = Value::from(var.qualified_symbol());
            return Err(throw!(ILLEGAL_STATE_EXCEPTION, "Can't dynamically bind non-dynamic var: {name}"));
        }
        var.observers.validate(value)?;
        var.was_thread_bound.store(true, Relaxed);
    }
    BINDINGS.with_borrow_mut(|Bindings { innermost, frames, .. }| {
        let bind = |binding: Binding| (key(&binding.0), innermost.insert(key(&binding.0), binding));
        frames.push(frame.into_iter().map(bind).collect());
    });
    Ok(())
}

/// `pop-thread-bindings`.
pub fn pop() -> Result<()> {
    BINDINGS.with_borrow_mut(|Bindings { innermost, frames, .. }| {
        let frame =
            frames.pop().ok_or_else(|| throw!(ILLEGAL_STATE_EXCEPTION, "Pop without matching push"))?;
        for (key, hidden) in frame.into_iter().rev() {
            match hidden {
                Some(binding) => innermost.insert(key, binding),
                None => innermost.remove(&key),
            };
        }
        Ok(())
    })
}

/// Runs `body` with `frame` bound.
pub fn with<T>(frame: Vec<Binding>, body: impl FnOnce() -> Result<T>) -> Result<T> {
    push(frame)?;
    let result = body();
    pop()?;
    result
}

/// Every binding in effect on this thread.
pub fn current() -> Vec<Binding> {
    BINDINGS.with_borrow(|bindings| bindings.innermost.values().cloned().collect())
}

/// Makes `all` the bindings in effect on this thread, until the innermost frame is popped.
pub fn reset(all: Vec<Binding>) {
    let all: FxHashMap<_, _> = all.into_iter().map(|binding| (key(&binding.0), binding)).collect();
    let _replaced = BINDINGS.with_borrow_mut(|Bindings { innermost, frames, .. }| {
        if let Some(frame) = frames.last_mut() {
            let unrecorded = |var: &&u64| !frame.iter().any(|(recorded, _)| recorded == *var);
            let changed: std::collections::BTreeSet<_> =
                all.keys().chain(innermost.keys()).filter(unrecorded).collect();
            frame.extend(changed.into_iter().map(|var| (*var, innermost.get(var).cloned())));
        }
        std::mem::replace(innermost, all)
    });
}

/// One thread's bindings, for a task on another to read.
pub struct Conveyed(Vec<(Shared<Ref<Var>>, Shared)>);

impl Conveyed {
    /// The bindings in effect on this thread.
    pub fn capture() -> Conveyed {
        Conveyed(current().into_iter().map(|(var, value)| (Shared::new(var), Shared::new(value))).collect())
    }

    /// Runs `body` with these in place of the thread's own.
    pub fn run<T>(self, body: impl FnOnce() -> T) -> T {
        let innermost =
            self.0.into_iter().map(|(var, value)| (key(&var), (var.into_inner(), value.into_inner())));
        let own = BINDINGS.replace(Bindings {
            innermost: innermost.collect(),
            frames: Vec::new(),
            is_conveyed: true,
        });
        let result = body();
        BINDINGS.set(own);
        result
    }
}
