//! `ThreadLocal`. Each thread keeps its own values, so that they are never shared and end with it.

use std::cell::RefCell;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use clj_runtime::concurrent::call_as;
use clj_runtime::heap::Shared;
use clj_runtime::{Class, Object, Ref, Result, Trace, Value, builtins, function, heap_type, members};

use super::{INHERITABLE_THREAD_LOCAL, THREAD_LOCAL};

struct Token {
    is_inherited: bool,
}

#[derive(Trace)]
struct ThreadLocal {
    /// Its address is the key of the values, and tells each thread when they are no longer wanted.
    #[trace(plain)]
    token: Arc<Token>,
    /// What gives each thread its first value, or `nil`.
    supplier: Value,
}

heap_type!(ThreadLocal);

/// How many have been freed while another thread had a value for them.
static ABANDONED: AtomicUsize = AtomicUsize::new(0);

#[derive(Default)]
struct Values {
    by_token: std::collections::BTreeMap<usize, (Weak<Token>, Value)>,
    abandoned_at_last_sweep: usize,
}

thread_local! {
    static VALUES: RefCell<Values> = RefCell::default();
}

impl Values {
    /// Takes out those of locals that other threads have freed, once that may be a good part of all.
    fn take_abandoned(&mut self) -> Vec<(usize, (Weak<Token>, Value))> {
        let abandoned = ABANDONED.load(Relaxed);
        if abandoned - self.abandoned_at_last_sweep <= self.by_token.len() / 4 {
            return Vec::new();
        }
        self.abandoned_at_last_sweep = abandoned;
        self.by_token.extract_if(.., |_, (token, _)| token.strong_count() == 0).collect()
    }
}

impl ThreadLocal {
    fn key(&self) -> usize {
        Arc::as_ptr(&self.token).addr()
    }

    fn store(&self, value: Value) {
        // Freeing a value may free another local, so it waits until the table is no longer in use.
        let _released = VALUES.with_borrow_mut(|values| {
            (
                values.take_abandoned(),
                values.by_token.insert(self.key(), (Arc::downgrade(&self.token), value)),
            )
        });
    }

    fn load(&self) -> Result<Value> {
        match VALUES.with_borrow(|values| values.by_token.get(&self.key()).map(|(_, value)| value.clone())) {
            None if !self.supplier.is_nil() => {
                call_as("get", &self.supplier, []).inspect(|first| self.store(first.clone()))
            }
            known => Ok(known.into()),
        }
    }

    fn remove(&self) {
        let _released = VALUES.try_with(|values| values.borrow_mut().by_token.remove(&self.key()));
    }
}

impl Drop for ThreadLocal {
    fn drop(&mut self) {
        self.remove();
        if Arc::weak_count(&self.token) > 0 {
            ABANDONED.fetch_add(1, Relaxed);
        }
    }
}

impl Object for ThreadLocal {
    fn class(this: &Ref<Self>) -> &'static Class {
        if this.token.is_inherited { &INHERITABLE_THREAD_LOCAL } else { &THREAD_LOCAL }
    }
}

fn new_local(supplier: Value, is_inherited: bool) -> Ref<ThreadLocal> {
    Ref::new(ThreadLocal { token: Arc::new(Token { is_inherited }), supplier })
}

/// The values that a new thread starts with, and what it then runs.
#[derive(Trace)]
struct Inheritance {
    #[trace(plain)]
    values: Vec<(usize, Weak<Token>, Shared)>,
    runnable: Value,
}

heap_type!(Inheritance);

impl Object for Inheritance {
    const CLASS: Option<&'static Class> = Some(&clj_runtime::classes::OBJECT);
}

/// `runnable`, made to start with this thread's values of the inheritable locals.
pub(crate) fn inheriting(runnable: Value) -> Value {
    let values: Vec<_> = VALUES.with_borrow(|values| {
        let all = values.by_token.iter();
        let inherited = all.filter(|(_, (token, _))| token.upgrade().is_some_and(|token| token.is_inherited));
        inherited.map(|(key, (token, value))| (*key, token.clone(), Shared::new(value.clone()))).collect()
    });
    if values.is_empty() || runnable.is_nil() {
        return runnable;
    }
    function::from_fn(Ref::new(Inheritance { values, runnable }).into(), |inheritance, _| {
        let inheritance = inheritance.expect::<Inheritance>(&clj_runtime::classes::OBJECT)?;
        for (key, token, value) in &inheritance.values {
            let entry = || (token.clone(), Value::clone(value));
            VALUES.with_borrow_mut(|values| _ = values.by_token.entry(*key).or_insert_with(entry));
        }
        call_as("run", &inheritance.runnable, [])
    })
}

fn local(value: &Value) -> Result<&Ref<ThreadLocal>> {
    value.expect(&THREAD_LOCAL)
}

#[members]
impl java::lang::ThreadLocal {
    fn new() -> Ref<ThreadLocal> {
        new_local(Value::NIL, false)
    }

    fn with_initial(supplier: Value) -> Ref<ThreadLocal> {
        new_local(supplier, false)
    }

    fn get(this: &Value) -> Result<Value> {
        local(this)?.load()
    }

    fn set(this: &Value, value: Value) -> Result<()> {
        local(this).map(|local| local.store(value))
    }

    fn remove(this: &Value) -> Result<()> {
        local(this).map(|local| local.remove())
    }
}

#[members]
impl java::lang::InheritableThreadLocal {
    fn new() -> Ref<ThreadLocal> {
        new_local(Value::NIL, true)
    }
}

#[builtins]
impl clj_jit::rt {
    /// Returns an InheritableThreadLocal whose first value on a thread that inherits none is (supplier).
    fn inheritable_local(supplier: Value) -> Ref<ThreadLocal> {
        new_local(supplier, true)
    }
}
