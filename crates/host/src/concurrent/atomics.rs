//! `java.util.concurrent.atomic`. Its four classes share one set of members.

use std::sync::atomic::Ordering::SeqCst;

use clj_runtime::concurrent::{Counter, call_as};
use clj_runtime::{
    Class, Guarded, Object, Ref, Result, Text, Value, Visitor, builtins, classes, heap_type, number, poll,
};

use super::{ATOMIC_BOOLEAN, ATOMIC_REFERENCE};

/// An `AtomicReference` or `AtomicBoolean`.
struct Slot {
    class: &'static Class,
    cell: Guarded<Value>,
}

heap_type!(Slot);

impl Object for Slot {
    fn class(this: &Ref<Self>) -> &'static Class {
        this.class
    }

    fn visit(&self, visitor: &mut Visitor) {
        visitor.all(&self.cell);
    }

    fn write_string(this: &Ref<Self>, out: &mut Text) -> Result<()> {
        poll().and_then(|()| this.cell.get().write_string(out))
    }
}

fn new_slot(class: &'static Class, value: Value) -> Ref<Slot> {
    Ref::new_cyclic(Slot { class, cell: Guarded::new(value) })
}

fn new_counter(n: i64, is_narrow: bool) -> Ref<Counter> {
    Ref::new(Counter { cell: n.into(), is_narrow })
}

fn boxed(counter: &Counter, contents: i64) -> Value {
    if counter.is_narrow { Value::int(contents as i32) } else { contents.into() }
}

fn load(this: &Value) -> Result<Value> {
    match this.downcast::<Counter>() {
        Some(counter) => Ok(boxed(counter, counter.cell.load(SeqCst))),
        None => Ok(this.expect::<Slot>(&ATOMIC_REFERENCE)?.cell.get()),
    }
}

fn swap(this: &Value, new: Value) -> Result<Value> {
    match this.downcast::<Counter>() {
        Some(counter) => Ok(boxed(counter, counter.cell.swap(number::to_long(&new)?, SeqCst))),
        None => Ok(this.expect::<Slot>(&ATOMIC_REFERENCE)?.cell.replace(new)),
    }
}

fn compare_and_set(this: &Value, expected: &Value, new: Value) -> Result<bool> {
    let Some(counter) = this.downcast::<Counter>() else {
        let slot = this.expect::<Slot>(&ATOMIC_REFERENCE)?;
        return Ok(slot
            .cell
            .update(|value| value.is(expected).then(|| std::mem::replace(value, new)))
            .is_some());
    };
    let (expected, new) = (number::to_long(expected)?, number::to_long(&new)?);
    Ok(counter
        .cell
        .fetch_update(SeqCst, SeqCst, |old| (counter.wrap(old) == expected).then_some(new))
        .is_ok())
}

/// Applies a functional interface until its result sticks. Gives the old value and the new.
fn update(this: &Value, method: &str, f: &Value, operand: Option<&Value>) -> Result<[Value; 2]> {
    loop {
        let old = load(this)?;
        let new = match operand {
            Some(operand) => call_as(method, f, [old.clone(), operand.clone()])?,
            None => call_as(method, f, [old.clone()])?,
        };
        if compare_and_set(this, &old, new.clone())? {
            return Ok([old, new]);
        }
        poll()?;
    }
}

/// Adds `amount`, and gives the old value plus `then`.
fn add(this: &Value, amount: i64, then: i64) -> Result<Value> {
    let counter = this.expect::<Counter>(&classes::ATOMIC_LONG)?;
    Ok(boxed(counter, counter.cell.fetch_add(amount, SeqCst).wrapping_add(then)))
}

macro_rules! atomic_class {
    ($table:ident in $class:literal, $method:literal; $($more:tt)*) => {
        builtins! { pub static $table in $class;
            ".get" { fn(this: &Value) -> Result<Value> { load(this) } }
            ".set" { fn(this: &Value, new: Value) -> Result<()> { swap(this, new).map(drop) } }
            ".getAndSet" { fn(this: &Value, new: Value) -> Result<Value> { swap(this, new) } }
            ".compareAndSet" {
                fn(this: &Value, expected: &Value, new: Value) -> Result<bool> {
                    compare_and_set(this, expected, new)
                }
            }
            ".getAndUpdate" {
                fn(this: &Value, f: &Value) -> Result<Value> {
                    update(this, $method, f, None).map(|[old, _]| old)
                }
            }
            ".updateAndGet" {
                fn(this: &Value, f: &Value) -> Result<Value> {
                    update(this, $method, f, None).map(|[_, new]| new)
                }
            }
            ".accumulateAndGet" {
                fn(this: &Value, x: &Value, f: &Value) -> Result<Value> {
                    update(this, $method, f, Some(x)).map(|[_, new]| new)
                }
            }
            $($more)*
        }
    };
}

macro_rules! counter_class {
    ($table:ident in $class:literal, $method:literal, $is_narrow:literal) => {
        atomic_class! { $table in $class, $method;
            "new" {
                fn() -> Ref<Counter> { new_counter(0, $is_narrow) }
                fn(n: i64) -> Ref<Counter> { new_counter(n, $is_narrow) }
            }
            ".getAndAdd" { fn(this: &Value, amount: i64) -> Result<Value> { add(this, amount, 0) } }
            ".addAndGet" { fn(this: &Value, amount: i64) -> Result<Value> { add(this, amount, amount) } }
            ".getAndIncrement" { fn(this: &Value) -> Result<Value> { add(this, 1, 0) } }
            ".incrementAndGet" { fn(this: &Value) -> Result<Value> { add(this, 1, 1) } }
            ".getAndDecrement" { fn(this: &Value) -> Result<Value> { add(this, -1, 0) } }
            ".decrementAndGet" { fn(this: &Value) -> Result<Value> { add(this, -1, -1) } }
        }
    };
}

counter_class!(LONG in "java.util.concurrent.atomic.AtomicLong", "applyAsLong", false);
counter_class!(INTEGER in "java.util.concurrent.atomic.AtomicInteger", "applyAsInt", true);

atomic_class! { REFERENCE in "java.util.concurrent.atomic.AtomicReference", "apply";
    "new" {
        fn() -> Ref<Slot> { new_slot(&ATOMIC_REFERENCE, Value::NIL) }
        fn(value: Value) -> Ref<Slot> { new_slot(&ATOMIC_REFERENCE, value) }
    }
}

atomic_class! { BOOLEAN in "java.util.concurrent.atomic.AtomicBoolean", "apply";
    "new" {
        fn() -> Ref<Slot> { new_slot(&ATOMIC_BOOLEAN, Value::FALSE) }
        fn(flag: bool) -> Ref<Slot> { new_slot(&ATOMIC_BOOLEAN, flag.into()) }
    }
}
