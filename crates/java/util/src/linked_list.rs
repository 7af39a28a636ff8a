//! `LinkedList`, as a ring that turns. A deque changes cheaply only at its ends, so the ring is turned until the
//! place of a change is there. A run of changes through an iterator then costs one step each, as with links.

use std::mem::offset_of;

use clj_runtime::heap::Bulk;
use clj_runtime::{Class, Guarded, Object, Ref, Result, Trace, Value, heap_type, members};

use super::changes::Removals;
use super::sequence::{Sequence, sequence_methods};
use super::{check_index, present};

#[derive(Default, Trace)]
struct Ring {
    items: Bulk<Value>,
    /// How many of the list's first items lie at the back of the deque.
    turned: usize,
}

impl Ring {
    fn place_of(&self, index: usize) -> usize {
        if index < self.turned { index + self.items.len() - self.turned } else { index - self.turned }
    }

    /// Turns the shorter way until `count` items lie at the back.
    fn turn_to(&mut self, count: usize) {
        let length = self.items.len();
        let forwards = count + if count < self.turned { length } else { 0 } - self.turned;
        let (steps, from, to) = if forwards <= length / 2 {
            (forwards, 0, length.saturating_sub(1))
        } else {
            (length - forwards, length - 1, 0)
        };
        for _ in 0..steps {
            let item = self.items.remove(from).into();
            self.items.insert(to, item);
        }
        self.turned = count;
    }

    fn insert(&mut self, index: usize, item: Value) {
        self.turn_to(index);
        self.items.push(item);
        self.turned += 1;
    }

    fn remove(&mut self, index: usize) -> Value {
        self.turn_to(index);
        self.items.remove(0).into()
    }
}

#[derive(Trace)]
pub(super) struct LinkedList {
    ring: Guarded<Ring>,
    removals: Removals,
}

heap_type!(LinkedList);

impl LinkedList {
    /// Runs `change` if `index` is that of an item, or is up to `beyond` past the last.
    fn at<R>(&self, index: i64, beyond: usize, change: impl FnOnce(&mut Ring, usize) -> R) -> Result<R> {
        self.ring.update(|ring| {
            let length = ring.items.len();
            check_index(index, length + beyond, length).map(|index| change(ring, index))
        })
    }
}

impl Sequence for Ref<LinkedList> {
    fn size(&self) -> usize {
        self.ring.read(|ring| ring.items.len())
    }

    fn stamp(&self) -> Result<usize> {
        Ok(self.removals.stamp(self.size()))
    }

    fn item(&self, index: usize) -> Option<Value> {
        self.ring.read(|ring| (index < ring.items.len()).then(|| ring.items[ring.place_of(index)].clone()))
    }

    fn set(&self, index: i64, item: Value) -> Result<Value> {
        self.at(index, 0, |ring, index| {
            let place = ring.place_of(index);
            ring.items.update(place, |old| std::mem::replace(old, item))
        })
    }

    fn insert(&self, index: i64, item: Value) -> Result<()> {
        self.at(index, 1, |ring, index| ring.insert(index, item))
    }

    fn remove(&self, index: i64) -> Result<Value> {
        self.at(index, 0, Ring::remove).inspect(|_| self.removals.add(1))
    }
}

impl Object for LinkedList {
    const CLASS: Option<&'static Class> = Some(&super::LINKED_LIST);
    const COUNT_FIELD: Option<usize> = Some(
        offset_of!(LinkedList, ring)
            + Guarded::<Ring>::CONTENTS
            + offset_of!(Ring, items)
            + Bulk::<Value>::COUNT,
    );

    sequence_methods!();
}

fn new_list(items: Value) -> Result<Ref<LinkedList>> {
    let list = Ref::new(LinkedList { ring: Guarded::default(), removals: Removals::default() });
    items.into_items().try_for_each(|item| list.add(item?)).map(|()| list)
}

#[members]
impl java::util::LinkedList {
    fn new() -> Result<Ref<LinkedList>> {
        new_list(Value::NIL)
    }

    #[overload]
    fn new_with_coll(coll: Value) -> Result<Ref<LinkedList>> {
        new_list(present(coll)?)
    }

    fn clone(this: Value) -> Result<Ref<LinkedList>> {
        new_list(this)
    }
}
