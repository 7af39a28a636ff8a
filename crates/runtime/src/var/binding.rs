//! Thread bindings of dynamic vars. A table holds each var's innermost binding, so a read is one
//! look-up however deep the bindings nest, and each frame keeps what it hid.

use std::cell::RefCell;
use std::sync::Arc;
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
    /// Another thread's bindings, which lie under these and belong to no frame.
    inherited: Conveyed,
    /// All that are in effect, if they were captured and have not changed since.
    captured: Option<Conveyed>,
}

impl Bindings {
    fn all(&self) -> impl Iterator<Item = Binding> {
        let inherited = self.inherited.0.iter().flat_map(|table| table.iter());
        let unhidden = inherited.filter(|(key, _)| !self.innermost.contains_key(key));
        let unhidden = unhidden.map(|(_, (var, value))| (Ref::clone(var), Value::clone(value)));
        self.innermost.values().cloned().chain(unhidden)
    }
}

fn change<T>(change: impl FnOnce(&mut Bindings) -> T) -> T {
    let (_outdated, result) =
        BINDINGS.with_borrow_mut(|bindings| (bindings.captured.take(), change(bindings)));
    result
}

thread_local! {
    static BINDINGS: RefCell<Bindings> = RefCell::default();
}

fn key(var: &Ref<Var>) -> u64 {
    var.as_value().bits()
}

pub(super) fn value_of(var: &Ref<Var>) -> Option<Value> {
    BINDINGS.with_borrow(|Bindings { innermost, inherited, .. }| {
        innermost.get(&key(var)).map(|(_, value)| value).or_else(|| inherited.value_of(var)).cloned()
    })
}

pub(super) fn assign(var: &Ref<Var>, value: Value) -> Result<()> {
    let is_inherited =
        |own: &Bindings| !own.innermost.contains_key(&key(var)) && own.inherited.value_of(var).is_some();
    if BINDINGS.with_borrow(is_inherited) {
        return Err(throw!(ILLEGAL_STATE_EXCEPTION, "Can't set!: {} from non-binding thread", var.name()));
    }
    change(|bindings| bindings.innermost.get_mut(&key(var)).map(|binding| binding.1 = value)).ok_or_else(
        || throw!(ILLEGAL_STATE_EXCEPTION, "Can't change/establish root binding of: {} with set", var.name()),
    )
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
    change(|Bindings { innermost, frames, .. }| {
        let bind = |binding: Binding| (key(&binding.0), innermost.insert(key(&binding.0), binding));
        frames.push(frame.into_iter().map(bind).collect());
    });
    Ok(())
}

/// `pop-thread-bindings`.
pub fn pop() -> Result<()> {
    change(|Bindings { innermost, frames, .. }| {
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
    BINDINGS.with_borrow(|bindings| bindings.all().collect())
}

/// Makes `all` the bindings in effect on this thread, until the innermost frame is popped.
pub fn reset(all: Vec<Binding>) {
    let all: FxHashMap<_, _> = all.into_iter().map(|binding| (key(&binding.0), binding)).collect();
    let _replaced = change(|bindings| {
        bindings.innermost = bindings.all().map(|binding| (key(&binding.0), binding)).collect();
        bindings.inherited = Conveyed::default();
        let Bindings { innermost, frames, .. } = bindings;
        if let Some(frame) = frames.last_mut() {
            let unrecorded = |var: &&u64| !frame.iter().any(|(recorded, _)| recorded == *var);
            let changed: std::collections::BTreeSet<_> =
                all.keys().chain(innermost.keys()).filter(unrecorded).collect();
            frame.extend(changed.into_iter().map(|var| (*var, innermost.get(var).cloned())));
        }
        std::mem::replace(innermost, all)
    });
}

type SharedBinding = (Shared<Ref<Var>>, Shared);

/// One thread's bindings, for tasks on others to read. Copying and using them costs the same however many they are.
#[derive(Clone, Default)]
pub struct Conveyed(Option<Arc<FxHashMap<u64, SharedBinding>>>);

impl Conveyed {
    /// The bindings in effect on this thread.
    pub fn capture() -> Conveyed {
        BINDINGS.with_borrow_mut(|bindings| {
            if bindings.innermost.is_empty() {
                return bindings.inherited.clone();
            }
            let shared = |(var, value): Binding| (key(&var), (Shared::new(var), Shared::new(value)));
            let anew = || Conveyed(Some(Arc::new(bindings.all().map(shared).collect())));
            let captured = bindings.captured.clone().unwrap_or_else(anew);
            bindings.captured.insert(captured).clone()
        })
    }

    fn value_of(&self, var: &Ref<Var>) -> Option<&Value> {
        self.0.as_ref()?.get(&key(var)).map(|(_, value)| &**value)
    }

    /// Runs `body` with these in place of the thread's own.
    pub fn run<T>(self, body: impl FnOnce() -> T) -> T {
        let own = BINDINGS.replace(Bindings { inherited: self, ..Bindings::default() });
        let result = body();
        BINDINGS.replace(own);
        result
    }
}
