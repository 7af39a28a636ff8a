//! `PriorityQueue`: a binary heap, laid out as the JVM's is, so that it iterates in the same order.

use std::ops::Range;

use clj_runtime::order::Comparator;
use clj_runtime::{
    Class, Guarded, Object, Ref, Result, Trace, Value, classes, heap_type, members, number, seq, throw,
};

use super::changes::check_stamp;
use super::sequence::{List, Sequence, new_list};
use super::{mutable_methods, present, unsupported};

#[derive(Trace)]
pub(super) struct Heap {
    list: Ref<List>,
    order: Comparator,
    /// What `comparator` gives.
    given_order: Value,
}

heap_type!(Heap);

impl Heap {
    /// Puts `item` at `index` or above. Nothing moves until every comparison has been made, since one may throw.
    fn rise(&self, mut index: usize, item: Value) -> Result<usize> {
        let mut place = index;
        while place > 0
            && let Some(parent) = self.list.item((place - 1) / 2)
            && self.order.is_before(&item, &parent)?
        {
            place = (place - 1) / 2;
        }
        if index == self.list.size() {
            self.list.add(item)?
        } else {
            drop(self.list.set(index as i64, item)?)
        }
        while index > place {
            self.list.swap(index, (index - 1) / 2);
            index = (index - 1) / 2;
        }
        Ok(place)
    }

    fn sink(&self, mut index: usize) -> Result<usize> {
        let item = self.list.item(index).into();
        while let Some(left) = self.list.item(2 * index + 1) {
            let (child, least) = match self.list.item(2 * index + 2) {
                Some(right) if self.order.is_before(&right, &left)? => (2 * index + 2, right),
                _ => (2 * index + 1, left),
            };
            if !self.order.is_before(&least, &item)? {
                break;
            }
            self.list.swap(std::mem::replace(&mut index, child), child);
        }
        Ok(index)
    }

    fn restore_order(&self) -> Result<()> {
        (0..self.list.size() / 2).rev().try_for_each(|index| self.sink(index).map(drop))
    }

    /// Gives the item at `index`, and the one that took its place if that went on to rise above it.
    fn take(&self, index: usize) -> Result<(Value, Option<Value>)> {
        let last = self.list.remove(self.list.size() as i64 - 1)?;
        if index == self.list.size() {
            return Ok((last, None));
        }
        let removed = self.list.set(index as i64, last.clone())?;
        let has_risen = self.sink(index)? == index && self.rise(index, last.clone())? < index;
        Ok((removed, has_risen.then_some(last)))
    }
}

fn new_heap(items: Value, given_order: Value) -> Result<Ref<Heap>> {
    if number::as_integer(&items).is_some_and(|capacity| capacity < 1) {
        return Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION));
    }
    let order = Comparator::new(given_order.clone())?;
    let heap = Heap { list: new_list(&super::ARRAY_DEQUE, items)?, order, given_order };
    heap.restore_order().map(|()| Ref::new(heap))
}

impl Sequence for Ref<Heap> {
    fn size(&self) -> usize {
        self.list.size()
    }

    fn stamp(&self) -> Result<usize> {
        self.list.stamp()
    }

    fn item(&self, index: usize) -> Option<Value> {
        self.list.item(index)
    }

    fn set(&self, _: i64, _: Value) -> Result<Value> {
        Err(unsupported())
    }

    fn insert(&self, _: i64, item: Value) -> Result<()> {
        let size = self.size();
        let item = present(item)?;
        let is_unchecked = size == 0 && self.given_order.is_nil();
        self.rise(size, if is_unchecked { item.checked_instance(&classes::COMPARABLE)? } else { item })
            .map(drop)
    }

    fn remove(&self, index: i64) -> Result<Value> {
        self.take(index as usize).map(|(removed, _)| removed)
    }

    fn splice(&self, places: Range<usize>, items: Vec<Value>) -> Result<()> {
        self.list.splice(places, items).and_then(|()| self.restore_order())
    }
}

impl Object for Heap {
    mutable_methods!();

    const CLASS: Option<&'static Class> = Some(&super::PRIORITY_QUEUE);

    fn count(this: &Ref<Self>) -> Result<usize> {
        Ok(this.size())
    }
}

#[derive(Trace)]
struct Cursor {
    heap: Ref<Heap>,
    progress: Guarded<Progress>,
}

#[derive(Trace)]
struct Progress {
    index: usize,
    stamp: usize,
    /// The items that a removal moved to places already passed. They come last.
    passed_over: Vec<Value>,
    /// The item that may be removed, and its index unless it was passed over.
    given: Option<Value>,
    given_index: Option<usize>,
}

heap_type!(Cursor);

pub(super) fn iterator(heap: Ref<Heap>) -> Result<Value> {
    let progress =
        Progress { index: 0, stamp: heap.stamp()?, passed_over: Vec::new(), given: None, given_index: None };
    Ok(Ref::new(Cursor { heap, progress: Guarded::new(progress) }).into())
}

impl Cursor {
    fn check_unchanged(&self) -> Result<()> {
        check_stamp(self.heap.stamp()?, self.progress.read(|progress| progress.stamp))
    }
}

impl Object for Cursor {
    const CLASS: Option<&'static Class> = Some(&super::walk::WALK);

    fn has_next(this: &Ref<Self>) -> Result<bool> {
        let size = this.heap.size();
        Ok(this.progress.read(|progress| progress.index < size || !progress.passed_over.is_empty()))
    }

    fn take_next(this: &Ref<Self>) -> Result<Value> {
        this.check_unchanged()?;
        let in_place = this.heap.item(this.progress.read(|progress| progress.index));
        let given = this.progress.update(|progress| {
            progress.given_index = in_place.is_some().then_some(progress.index);
            progress.index += usize::from(in_place.is_some());
            progress.given = in_place.or_else(|| progress.passed_over.pop());
            progress.given.clone()
        });
        given.ok_or_else(seq::no_such_element)
    }
}

/// Removes the item that the iterator of a queue last gave.
pub(super) fn remove_given(iterator: &Value) -> Result<()> {
    let cursor = iterator.expect::<Cursor>(&classes::ITERATOR)?;
    cursor.check_unchanged()?;
    let (given, given_index) =
        cursor.progress.update(|progress| (progress.given.take(), progress.given_index));
    let given = given.ok_or_else(|| throw!(ILLEGAL_STATE_EXCEPTION))?;
    let heap = &cursor.heap;
    let search = || (0..heap.size()).find(|&index| heap.item(index).is_some_and(|item| item.is(&given)));
    let (_, risen) =
        heap.take(given_index.or_else(search).ok_or_else(|| throw!(CONCURRENT_MODIFICATION_EXCEPTION))?)?;
    let stamp = heap.stamp()?;
    cursor.progress.update(|progress| {
        progress.stamp = stamp;
        match (given_index, risen) {
            (Some(_), Some(risen)) => progress.passed_over.push(risen),
            (Some(index), None) => progress.index = index,
            (None, _) => {}
        }
    });
    Ok(())
}

#[members]
impl java::util::PriorityQueue {
    fn new() -> Result<Ref<Heap>> {
        new_heap(Value::NIL, Value::NIL)
    }

    #[overload]
    fn new_with_start(start: Value) -> Result<Ref<Heap>> {
        if start.is_instance(&classes::COMPARATOR) {
            return new_heap(Value::NIL, start);
        }
        let has_order = start.is_a::<Heap>() || start.is_instance(&super::SORTED_SET);
        let order = has_order.then(|| super::call("comparator", [start.clone()])).transpose()?;
        new_heap(start, order.into())
    }

    #[overload]
    fn new_with_comparator(capacity: Value, comparator: Value) -> Result<Ref<Heap>> {
        new_heap(capacity, comparator)
    }

    fn comparator(this: &Value) -> Result<Value> {
        Ok(this.expect::<Heap>(Self::owner())?.given_order.clone())
    }
}
