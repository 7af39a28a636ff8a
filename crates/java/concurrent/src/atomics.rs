//! `java.util.concurrent.atomic`. Its four cells share one set of members.

use std::sync::atomic::Ordering::SeqCst;

use clj_runtime::concurrent::{Counter, call_as};
use clj_runtime::{
    Class, Guarded, Object, Ref, Result, Text, Trace, Value, classes, heap_type, members, number, poll,
};

use super::{ATOMIC_BOOLEAN, ATOMIC_REFERENCE};

/// An `AtomicReference` or `AtomicBoolean`.
#[derive(Trace)]
struct Slot {
    class: &'static Class,
    cell: Guarded<Value>,
}

heap_type!(Slot);

impl Object for Slot {
    fn class(this: &Ref<Self>) -> &'static Class {
        this.class
    }

    fn write_string(this: &Ref<Self>, out: &mut Text) -> Result<()> {
        poll().and_then(|()| this.cell.get().write_string(out))
    }
}

fn new_slot(class: &'static Class, value: Value) -> Ref<Slot> {
    Ref::new(Slot { class, cell: Guarded::new(value) })
}

fn new_counter(class: &'static Class, n: i64) -> Ref<Counter> {
    Ref::new(Counter { cell: n.into(), class })
}

fn boxed(counter: &Counter, contents: i64) -> Value {
    if counter.is_narrow() { Value::int(contents as i32) } else { contents.into() }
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

/// The method of the functions that update an instance of `class`.
fn operator_of(class: &Class) -> &'static str {
    match class {
        _ if class == &classes::ATOMIC_LONG => "applyAsLong",
        _ if class == &classes::ATOMIC_INTEGER => "applyAsInt",
        _ => "apply",
    }
}

#[members]
impl
    (
        java::util::concurrent::atomic::AtomicLong,
        java::util::concurrent::atomic::AtomicInteger,
        java::util::concurrent::atomic::AtomicReference,
        java::util::concurrent::atomic::AtomicBoolean,
    )
{
    fn get(this: &Value) -> Result<Value> {
        load(this)
    }

    fn set(this: &Value, new: Value) -> Result<()> {
        swap(this, new).map(drop)
    }

    fn get_and_set(this: &Value, new: Value) -> Result<Value> {
        swap(this, new)
    }

    fn compare_and_set(this: &Value, expected: &Value, new: Value) -> Result<bool> {
        compare_and_set(this, expected, new)
    }
}

#[members]
impl
    (
        java::util::concurrent::atomic::AtomicLong,
        java::util::concurrent::atomic::AtomicInteger,
        java::util::concurrent::atomic::AtomicReference,
    )
{
    fn get_and_update(this: &Value, f: &Value) -> Result<Value> {
        update(this, operator_of(Self::owner()), f, None).map(|[old, _]| old)
    }

    fn update_and_get(this: &Value, f: &Value) -> Result<Value> {
        update(this, operator_of(Self::owner()), f, None).map(|[_, new]| new)
    }

    fn accumulate_and_get(this: &Value, x: &Value, f: &Value) -> Result<Value> {
        update(this, operator_of(Self::owner()), f, Some(x)).map(|[_, new]| new)
    }
}

#[members]
impl (java::util::concurrent::atomic::AtomicLong, java::util::concurrent::atomic::AtomicInteger) {
    fn new() -> Ref<Counter> {
        new_counter(Self::owner(), 0)
    }

    #[overload]
    fn new_with_n(n: i64) -> Ref<Counter> {
        new_counter(Self::owner(), n)
    }

    fn get_and_add(this: &Value, amount: i64) -> Result<Value> {
        add(this, amount, 0)
    }

    fn add_and_get(this: &Value, amount: i64) -> Result<Value> {
        add(this, amount, amount)
    }

    fn get_and_increment(this: &Value) -> Result<Value> {
        add(this, 1, 0)
    }

    fn increment_and_get(this: &Value) -> Result<Value> {
        add(this, 1, 1)
    }

    fn get_and_decrement(this: &Value) -> Result<Value> {
        add(this, -1, 0)
    }

    fn decrement_and_get(this: &Value) -> Result<Value> {
        add(this, -1, -1)
    }
}

#[members]
impl java::util::concurrent::atomic::AtomicReference {
    fn new() -> Ref<Slot> {
        new_slot(&ATOMIC_REFERENCE, Value::NIL)
    }

    #[overload]
    fn new_with_value(value: Value) -> Ref<Slot> {
        new_slot(&ATOMIC_REFERENCE, value)
    }
}

#[members]
impl java::util::concurrent::atomic::AtomicBoolean {
    fn new() -> Ref<Slot> {
        new_slot(&ATOMIC_BOOLEAN, Value::FALSE)
    }

    #[overload]
    fn new_with_flag(flag: bool) -> Ref<Slot> {
        new_slot(&ATOMIC_BOOLEAN, flag.into())
    }
}

#[members]
impl java::util::concurrent::atomic::LongAdder {
    fn new() -> Ref<Counter> {
        new_counter(Self::owner(), 0)
    }

    fn add(this: &Value, amount: i64) -> Result<()> {
        add(this, amount, 0).map(drop)
    }

    fn increment(this: &Value) -> Result<()> {
        Self::add(this, 1)
    }

    fn decrement(this: &Value) -> Result<()> {
        Self::add(this, -1)
    }

    fn sum(this: &Value) -> Result<Value> {
        load(this)
    }

    fn sum_then_reset(this: &Value) -> Result<Value> {
        swap(this, 0_i64.into())
    }

    fn reset(this: &Value) -> Result<()> {
        Self::sum_then_reset(this).map(drop)
    }
}
