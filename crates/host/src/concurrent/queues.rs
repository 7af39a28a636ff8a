//! The concurrent queues.

use std::collections::VecDeque;

use clj_runtime::concurrent::{Deadline, Watched};
use clj_runtime::heap::Shared;
use clj_runtime::{
    Class, Guarded, Object, Ref, Result, Text, Trace, Value, Visitor, builtins, heap_type, number, throw,
    vector,
};

use super::{
    ARRAY_BLOCKING_QUEUE, BLOCKING_QUEUE, CONCURRENT_LINKED_QUEUE, LINKED_BLOCKING_QUEUE, deadline, present,
};
use crate::MethodSite;

const UNBOUNDED: i32 = i32::MAX;

struct Queue {
    class: &'static Class,
    capacity: usize,
    items: Guarded<Items>,
    changes: Watched<()>,
}

struct Items(VecDeque<Shared>);

impl Trace for Items {
    fn trace(&self, visitor: &mut Visitor) {
        if !visitor.is_sharing() {
            self.0.iter().for_each(|item| visitor.value(item));
        }
    }

    fn forget(&mut self) {
        self.0.clear();
    }
}

heap_type!(Queue);

fn new_queue(class: &'static Class, capacity: i32, items: Value) -> Result<Ref<Queue>> {
    let capacity = usize::try_from(capacity).ok().filter(|&capacity| capacity > 0);
    let items = items.into_items().map(|item| present(item?).map(Shared::new)).collect::<Result<_>>()?;
    Ok(Ref::new_cyclic(Queue {
        class,
        capacity: capacity.ok_or_else(|| throw!(ILLEGAL_ARGUMENT_EXCEPTION))?,
        items: Guarded::new(Items(items)),
        changes: Watched::default(),
    }))
}

fn queue(this: &Value) -> Result<&Ref<Queue>> {
    this.expect(&BLOCKING_QUEUE)
}

impl Queue {
    /// Tries `change` until the deadline, or just once without one, and tells other waiters if it worked.
    fn attempt<R>(
        &self,
        deadline: Option<Deadline>,
        mut change: impl FnMut(&mut VecDeque<Shared>) -> Option<R>,
    ) -> Result<Option<R>> {
        let mut once = || self.items.update(|Items(items)| change(items));
        let outcome = match deadline {
            Some(deadline) => self.changes.wait(deadline, |()| once())?,
            None => once(),
        };
        Ok(outcome.inspect(|_| self.changes.update(|()| ())))
    }

    fn drain(&self) -> VecDeque<Shared> {
        self.changes.update(|()| self.items.update(|Items(items)| std::mem::take(items)))
    }

    fn offer(&self, item: Value, deadline: Option<Deadline>) -> Result<bool> {
        let item = Shared::new(present(item)?);
        Ok(self
            .attempt(deadline, |items| (items.len() < self.capacity).then(|| items.push_back(item.clone())))?
            .is_some())
    }

    fn poll(&self, deadline: Option<Deadline>) -> Result<Option<Value>> {
        Ok(self.attempt(deadline, VecDeque::pop_front)?.map(Shared::into_inner))
    }

    fn len(&self) -> usize {
        self.items.read(|Items(items)| items.len())
    }

    fn snapshot(&self) -> Value {
        vector::from_iter(self.items.read(|Items(items)| items.clone()).into_iter().map(Shared::into_inner))
    }
}

impl Object for Queue {
    fn class(this: &Ref<Self>) -> &'static Class {
        this.class
    }

    fn visit(&self, visitor: &mut Visitor) {
        visitor.all(&self.items);
    }

    fn seq(this: Ref<Self>) -> Result<Value> {
        this.snapshot().seq()
    }

    fn count(this: &Ref<Self>) -> Result<usize> {
        Ok(this.len())
    }

    fn write_string(this: &Ref<Self>, out: &mut Text) -> Result<()> {
        out.push('[');
        for (index, item) in this.snapshot().into_items().enumerate() {
            out.push_str(if index == 0 { "" } else { ", " });
            item?.write_string(out)?;
        }
        out.push(']');
        Ok(())
    }
}

builtins! { pub static LINKED in "java.util.concurrent.LinkedBlockingQueue";
    "new" {
        fn() -> Result<Ref<Queue>> { new_queue(&LINKED_BLOCKING_QUEUE, UNBOUNDED, Value::NIL) }
        fn(capacity_or_items: Value) -> Result<Ref<Queue>> {
            match number::is_number(&capacity_or_items) {
                true => new_queue(&LINKED_BLOCKING_QUEUE, number::to_int(&capacity_or_items)?, Value::NIL),
                false => new_queue(&LINKED_BLOCKING_QUEUE, UNBOUNDED, capacity_or_items),
            }
        }
    }
}

builtins! { pub static ARRAY in "java.util.concurrent.ArrayBlockingQueue";
    "new" {
        fn(capacity: i32) -> Result<Ref<Queue>> { new_queue(&ARRAY_BLOCKING_QUEUE, capacity, Value::NIL) }
    }
}

builtins! { pub static CONCURRENT in "java.util.concurrent.ConcurrentLinkedQueue";
    "new" {
        fn() -> Result<Ref<Queue>> { new_queue(&CONCURRENT_LINKED_QUEUE, UNBOUNDED, Value::NIL) }
        fn(items: Value) -> Result<Ref<Queue>> { new_queue(&CONCURRENT_LINKED_QUEUE, UNBOUNDED, items) }
    }
}

builtins! { pub static MEMBERS in "java.util.concurrent.BlockingQueue";
    ".offer" {
        fn(this: &Value, item: Value) -> Result<bool> { queue(this)?.offer(item, None) }
        fn(this: &Value, item: Value, time: i64, unit: &Value) -> Result<bool> {
            queue(this)?.offer(item, Some(deadline(time, unit)?))
        }
    }
    ".put" {
        fn(this: &Value, item: Value) -> Result<()> {
            queue(this)?.offer(item, Some(Deadline::NEVER)).map(drop)
        }
    }
    ".add" {
        fn(this: &Value, item: Value) -> Result<bool> {
            queue(this)?
                .offer(item, None)?
                .then_some(true)
                .ok_or_else(|| throw!(ILLEGAL_STATE_EXCEPTION, "Queue full"))
        }
    }
    ".poll" {
        fn(this: &Value) -> Result<Option<Value>> { queue(this)?.poll(None) }
        fn(this: &Value, time: i64, unit: &Value) -> Result<Option<Value>> {
            queue(this)?.poll(Some(deadline(time, unit)?))
        }
    }
    ".take" { fn(this: &Value) -> Result<Option<Value>> { queue(this)?.poll(Some(Deadline::NEVER)) } }
    ".remove" {
        fn(this: &Value) -> Result<Value> {
            queue(this)?.poll(None)?.ok_or_else(|| throw!(NO_SUCH_ELEMENT_EXCEPTION))
        }
    }
    ".peek" {
        fn(this: &Value) -> Result<Option<Value>> {
            Ok(queue(this)?.items.read(|Items(items)| items.front().cloned()).map(Shared::into_inner))
        }
    }
    ".size" { fn(this: &Value) -> Result<i32> { Ok(queue(this)?.len() as i32) } }
    ".isEmpty" { fn(this: &Value) -> Result<bool> { Ok(queue(this)?.len() == 0) } }
    ".remainingCapacity" {
        fn(this: &Value) -> Result<i32> { queue(this).map(|queue| (queue.capacity - queue.len()) as i32) }
    }
    ".clear" {
        fn(this: &Value) -> Result<()> { queue(this).map(|queue| drop(queue.drain())) }
    }
    ".drainTo" {
        fn(this: &Value, target: &Value) -> Result<i32> {
            let (drained, add) = (queue(this)?.drain(), MethodSite::new("add"));
            drained
                .iter()
                .try_for_each(|item| add.as_value().call([target.clone(), Value::clone(item)]).map(drop))?;
            Ok(drained.len() as i32)
        }
    }
}
