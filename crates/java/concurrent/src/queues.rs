//! The concurrent queues and deques that keep their order of arrival. The prelude has what follows from these members.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

use clj_runtime::concurrent::{Deadline, Thread, Watched};
use clj_runtime::heap::Shared;
use clj_runtime::{
    Class, Guarded, Object, Ref, Result, Text, Trace, Value, builtins, heap_type, members, number, throw,
    vector,
};

use super::{ARRAY_BLOCKING_QUEUE, BLOCKING_QUEUE, LINKED_BLOCKING_DEQUE, deadline, present};

const UNBOUNDED: i32 = i32::MAX;
/// How often a thread yields before it sleeps.
const MOMENTS: usize = 16;

#[derive(Trace)]
struct Queue {
    class: &'static Class,
    capacity: usize,
    items: Guarded<VecDeque<Shared>>,
    #[trace(plain)]
    changes: Watched<()>,
    /// How many threads are waiting for one of those.
    waiters: AtomicU32,
}

heap_type!(Queue);

fn new_queue(class: &'static Class, capacity: i32, items: Value) -> Result<Ref<Queue>> {
    let capacity = usize::try_from(capacity).ok().filter(|&capacity| capacity > 0);
    let items: VecDeque<_> =
        items.into_items().map(|item| present(item?).map(Shared::new)).collect::<Result<_>>()?;
    let capacity = capacity.filter(|&capacity| capacity >= items.len());
    Ok(Ref::new(Queue {
        class,
        capacity: capacity.ok_or_else(|| throw!(ILLEGAL_ARGUMENT_EXCEPTION))?,
        items: Guarded::new(items),
        changes: Watched::default(),
        waiters: AtomicU32::new(0),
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
        let mut once = || self.items.update(|items| change(items));
        let outcome = match deadline {
            Some(deadline) => {
                Thread::check_interrupt()?;
                once().map_or_else(|| self.wait(deadline, once), |outcome| Ok(Some(outcome)))?
            }
            None => once(),
        };
        if outcome.is_some() && self.waiters.load(SeqCst) > 0 {
            self.changes.update(|()| ());
        }
        Ok(outcome)
    }

    /// Waking a thread costs as much as passing many items. So it first lets the other end get ahead for a moment.
    #[cold]
    fn wait<R>(&self, deadline: Deadline, mut once: impl FnMut() -> Option<R>) -> Result<Option<R>> {
        let after_a_moment = |_| {
            std::thread::yield_now();
            once()
        };
        if let Some(outcome) =
            (0..MOMENTS).take_while(|_| !deadline.remaining().is_zero()).find_map(after_a_moment)
        {
            return Ok(Some(outcome));
        }
        self.waiters.fetch_add(1, SeqCst);
        let outcome = self.changes.wait(deadline, |()| once());
        self.waiters.fetch_sub(1, SeqCst);
        outcome
    }

    fn offer(&self, item: Value, deadline: Option<Deadline>) -> Result<bool> {
        self.offer_by(VecDeque::push_back, item, deadline)
    }

    fn offer_by(
        &self,
        push: fn(&mut VecDeque<Shared>, Shared),
        item: Value,
        deadline: Option<Deadline>,
    ) -> Result<bool> {
        let mut item = Some(Shared::new(present(item)?));
        let add = |items: &mut VecDeque<_>| {
            item.take_if(|_| items.len() < self.capacity).map(|item| push(items, item))
        };
        Ok(self.attempt(deadline, add)?.is_some())
    }

    /// Takes out the first or last item that equals `wanted`. Comparing may run Clojure code, so it is done on a copy.
    fn remove(&self, wanted: &Value, is_last: bool) -> Result<bool> {
        let mut candidates = self.items.read(|items| items.clone());
        while let Some(candidate) = if is_last { candidates.pop_back() } else { candidates.pop_front() } {
            let take_out = |items: &mut VecDeque<Shared>| {
                let mut places = items.iter().enumerate().filter(|(_, item)| item.is(&candidate));
                let (place, _) = if is_last { places.next_back() } else { places.next() }?;
                items.remove(place)
            };
            if !wanted.is_nil() && wanted.equals(&candidate)? && self.attempt(None, take_out)?.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn poll(&self, deadline: Option<Deadline>) -> Result<Option<Value>> {
        Ok(self.attempt(deadline, VecDeque::pop_front)?.map(Shared::into_inner))
    }

    fn len(&self) -> usize {
        self.items.read(|items| items.len())
    }

    fn snapshot(&self) -> Value {
        vector::from_iter(self.items.read(|items| items.clone()).into_iter().map(Shared::into_inner))
    }
}

impl Object for Queue {
    fn class(this: &Ref<Self>) -> &'static Class {
        this.class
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

/// No wait at all for `nil`, and otherwise that many nanoseconds.
fn patience(nanos: &Value) -> Result<Option<Deadline>> {
    (!nanos.is_nil()).then(|| number::to_long(nanos).map(Deadline::after_nanos)).transpose()
}

#[builtins]
impl clj_jit::rt {
    /// Puts item at the front of a concurrent deque if it has room, or gets it within nanos. Returns whether it did.
    fn offer_first(deque: &Value, item: Value, nanos: &Value) -> Result<bool> {
        queue(deque)?.offer_by(VecDeque::push_front, item, patience(nanos)?)
    }

    /// Takes the last item of a concurrent deque if it has one, or gets one within nanos.
    fn poll_last(deque: &Value, nanos: &Value) -> Result<Option<Value>> {
        Ok(queue(deque)?.attempt(patience(nanos)?, VecDeque::pop_back)?.map(Shared::into_inner))
    }

    /// Returns a vector of the items that a concurrent queue has now.
    fn queued_items(items: &Value) -> Result<Value> {
        Ok(queue(items)?.snapshot())
    }
}

#[members]
impl (java::util::concurrent::LinkedBlockingQueue, java::util::concurrent::LinkedBlockingDeque) {
    fn new() -> Result<Ref<Queue>> {
        new_queue(Self::owner(), UNBOUNDED, Value::NIL)
    }

    #[overload]
    fn new_with_capacity_or_items(capacity_or_items: Value) -> Result<Ref<Queue>> {
        match number::is_number(&capacity_or_items) {
            true => new_queue(Self::owner(), number::to_int(&capacity_or_items)?, Value::NIL),
            false => new_queue(Self::owner(), UNBOUNDED, present(capacity_or_items)?),
        }
    }
}

#[members]
impl java::util::concurrent::ArrayBlockingQueue {
    fn new(capacity: i32) -> Result<Ref<Queue>> {
        new_queue(&ARRAY_BLOCKING_QUEUE, capacity, Value::NIL)
    }

    #[overload]
    fn new_with_fairness(capacity: i32, _is_fair: bool) -> Result<Ref<Queue>> {
        new_queue(&ARRAY_BLOCKING_QUEUE, capacity, Value::NIL)
    }

    #[overload]
    fn new_with_items(capacity: i32, _is_fair: bool, items: Value) -> Result<Ref<Queue>> {
        new_queue(&ARRAY_BLOCKING_QUEUE, capacity, present(items)?)
    }
}

#[members]
impl (java::util::concurrent::ConcurrentLinkedQueue, java::util::concurrent::ConcurrentLinkedDeque) {
    fn new() -> Result<Ref<Queue>> {
        new_queue(Self::owner(), UNBOUNDED, Value::NIL)
    }

    #[overload]
    fn new_with_items(items: Value) -> Result<Ref<Queue>> {
        new_queue(Self::owner(), UNBOUNDED, present(items)?)
    }

    fn offer(this: &Value, item: Value) -> Result<bool> {
        queue(this)?.offer(item, None)
    }

    fn poll(this: &Value) -> Result<Option<Value>> {
        queue(this)?.poll(None)
    }
}

#[members]
impl
    (
        java::util::concurrent::LinkedBlockingQueue,
        java::util::concurrent::LinkedBlockingDeque,
        java::util::concurrent::ArrayBlockingQueue,
        java::util::concurrent::ConcurrentLinkedQueue,
        java::util::concurrent::ConcurrentLinkedDeque,
    )
{
    fn add(this: &Value, item: Value) -> Result<bool> {
        let kind = if this.is_instance(&LINKED_BLOCKING_DEQUE) { "Deque" } else { "Queue" };
        queue(this)?
            .offer(item, None)?
            .then_some(true)
            .ok_or_else(|| throw!(ILLEGAL_STATE_EXCEPTION, "{kind} full"))
    }

    fn remove(this: &Value) -> Result<Value> {
        queue(this)?.poll(None)?.ok_or_else(|| throw!(NO_SUCH_ELEMENT_EXCEPTION))
    }

    #[overload]
    fn remove_item(this: &Value, item: &Value) -> Result<bool> {
        queue(this)?.remove(item, false)
    }

    fn peek(this: &Value) -> Result<Option<Value>> {
        Ok(queue(this)?.items.read(|items| items.front().cloned()).map(Shared::into_inner))
    }

    fn size(this: &Value) -> Result<i32> {
        Ok(queue(this)?.len() as i32)
    }

    fn is_empty(this: &Value) -> Result<bool> {
        Ok(queue(this)?.len() == 0)
    }

    fn clear(this: &Value) -> Result<()> {
        queue(this)?.attempt(None, |items| Some(std::mem::take(items))).map(drop)
    }
}

#[members]
impl (java::util::concurrent::LinkedBlockingDeque, java::util::concurrent::ConcurrentLinkedDeque) {
    fn peek_last(this: &Value) -> Result<Option<Value>> {
        Ok(queue(this)?.items.read(|items| items.back().cloned()).map(Shared::into_inner))
    }

    fn remove_last_occurrence(this: &Value, item: &Value) -> Result<bool> {
        queue(this)?.remove(item, true)
    }
}

#[members]
impl
    (
        java::util::concurrent::LinkedBlockingQueue,
        java::util::concurrent::LinkedBlockingDeque,
        java::util::concurrent::ArrayBlockingQueue,
    )
{
    fn put(this: &Value, item: Value) -> Result<()> {
        queue(this)?.offer(item, Some(Deadline::NEVER)).map(drop)
    }

    fn take(this: &Value) -> Result<Option<Value>> {
        queue(this)?.poll(Some(Deadline::NEVER))
    }

    fn remaining_capacity(this: &Value) -> Result<i32> {
        queue(this).map(|queue| (queue.capacity - queue.len()) as i32)
    }

    fn offer(this: &Value, item: Value) -> Result<bool> {
        queue(this)?.offer(item, None)
    }

    #[overload]
    fn offer_within(this: &Value, item: Value, time: i64, unit: &Value) -> Result<bool> {
        queue(this)?.offer(item, Some(deadline(time, unit)?))
    }

    fn poll(this: &Value) -> Result<Option<Value>> {
        queue(this)?.poll(None)
    }

    #[overload]
    fn poll_within(this: &Value, time: i64, unit: &Value) -> Result<Option<Value>> {
        queue(this)?.poll(Some(deadline(time, unit)?))
    }
}
