//! The mutable collections that keep items by position: lists and deques, and the views of them.

use std::mem::offset_of;
use std::ops::Range;

use clj_runtime::heap::Bulk;
use clj_runtime::{
    Class, Guarded, Object, Ref, Result, Trace, Value, array, classes, error, heap_type, members,
};

use super::changes::{Removals, check_stamp, stamp_of};
use super::linked_list::LinkedList;
use super::priority_queue::Heap;
use super::{check_index, check_index_in, initial_items, unsupported};

/// A mutable collection with positions. Each method checks its index.
pub(super) trait Sequence {
    fn size(&self) -> usize;

    /// Its [stamp](super::changes). A sublist throws if its list has changed behind its back.
    fn stamp(&self) -> Result<usize>;

    /// Throws if it is such a sublist.
    #[inline]
    fn check_current(&self) -> Result<()> {
        Ok(())
    }

    fn item(&self, index: usize) -> Option<Value>;

    /// Gives the item that was there.
    fn set(&self, index: i64, item: Value) -> Result<Value>;

    fn insert(&self, index: i64, item: Value) -> Result<()>;

    fn remove(&self, index: i64) -> Result<Value>;

    fn add(&self, item: Value) -> Result<()> {
        self.insert(self.size() as i64, item)
    }

    /// Puts `items` in the stead of those at `places`, however many there are of each.
    fn splice(&self, places: Range<usize>, items: Vec<Value>) -> Result<()> {
        places.clone().try_for_each(|_| self.remove(places.start as i64).map(drop))?;
        (places.start as i64..).zip(items).try_for_each(|(index, item)| self.insert(index, item))
    }
}

pub(super) fn find(this: &Value) -> Option<&dyn Sequence> {
    (this.downcast::<List>().map(|list| list as &dyn Sequence))
        .or_else(|| this.downcast::<Heap>().map(|heap| heap as &dyn Sequence))
        .or_else(|| this.downcast::<LinkedList>().map(|list| list as &dyn Sequence))
        .or_else(|| this.downcast::<Reversed>().map(|list| list as &dyn Sequence))
        .or_else(|| this.downcast::<SubList>().map(|list| list as &dyn Sequence))
        .or_else(|| this.downcast::<ListOfArray>().map(|list| list as &dyn Sequence))
}

pub(super) fn expect(this: &Value) -> Result<&dyn Sequence> {
    find(this).ok_or_else(unsupported)
}

macro_rules! sequence_methods {
    () => {
        super::mutable_methods!();

        fn count(this: &Ref<Self>) -> Result<usize> {
            this.check_current().map(|()| this.size())
        }

        fn nth(this: &Ref<Self>, index: i64) -> Result<Option<Value>> {
            this.check_current().map(|()| this.item(index as usize))
        }
    };
}

pub(super) use sequence_methods;

/// An `ArrayList`, `ArrayDeque`, `Vector` or `Stack`.
#[derive(Trace)]
pub(super) struct List {
    class: &'static Class,
    items: Guarded<Bulk<Value>>,
    removals: Removals,
}

heap_type!(List);

pub(super) fn new_list(class: &'static Class, capacity_or_coll: Value) -> Result<Ref<List>> {
    let list = Ref::new(List { class, items: Guarded::default(), removals: Removals::default() });
    // A deque takes any capacity, even a negative one.
    if class == &super::ARRAY_DEQUE && clj_runtime::number::is_number(&capacity_or_coll) {
        return Ok(list);
    }
    initial_items(capacity_or_coll)?.into_items().try_for_each(|item| list.add(item?))?;
    Ok(list)
}

/// All the items of any collection.
pub(super) fn items_of(coll: &Value) -> Result<Vec<Value>> {
    match coll.downcast::<List>() {
        Some(list) => Ok(list.items.read(|items| items.iter().cloned().collect())),
        None => clj_host::items_of(coll),
    }
}

/// The items of `this`, each read when it is reached, if it is a list that keeps them in an array.
pub(super) fn items_in_place(this: &Value) -> Option<impl Iterator<Item = Result<Value>>> {
    this.downcast::<List>().map(|list| (0..).map_while(|index| list.item(index)).map(Ok))
}

/// Whether `this` is a list that no other thread can reach.
pub(super) fn is_local(this: &Value) -> bool {
    this.downcast::<List>().is_some_and(|list| !list.items.is_shared())
}

/// Has the iterators and sublists of an `ArrayList` or `Vector` fail, as they do once it is sorted.
pub(super) fn note_reordering(this: &Value) {
    this.downcast::<List>().inspect(|list| list.removals.add(1));
}

impl List {
    /// A comparator may have changed the list, so the indices are checked.
    #[inline]
    pub(super) fn swap(&self, a: usize, b: usize) {
        self.items.update(|items| {
            if a.max(b) < items.len() {
                items.swap(a, b);
            }
        });
    }

    #[inline]
    fn check_item(&self, item: &Value) -> Result<()> {
        if item.is_nil() && self.class == &super::ARRAY_DEQUE {
            Err(item.cast_error(&classes::OBJECT))
        } else {
            Ok(())
        }
    }

    /// Runs `change` if `index` is that of an item, or is up to `beyond` past the last.
    #[inline]
    fn at<R>(
        &self,
        index: i64,
        beyond: usize,
        change: impl FnOnce(&mut Bulk<Value>, usize) -> R,
    ) -> Result<R> {
        self.items.update(|items| {
            let length = items.len();
            check_index_in(self.class, index, length + beyond, length).map(|index| change(items, index))
        })
    }
}

impl Sequence for Ref<List> {
    fn size(&self) -> usize {
        self.items.read(|items| items.len())
    }

    fn stamp(&self) -> Result<usize> {
        Ok(self.removals.stamp(self.size()))
    }

    #[inline]
    fn item(&self, index: usize) -> Option<Value> {
        self.items.read(|items| items.get(index).cloned())
    }

    fn set(&self, index: i64, item: Value) -> Result<Value> {
        self.check_item(&item)?;
        self.at(index, 0, |items, index| items.update(index, |old| std::mem::replace(old, item)))
    }

    fn insert(&self, index: i64, item: Value) -> Result<()> {
        self.check_item(&item)?;
        self.at(index, 1, |items, index| items.insert(index, item))
    }

    fn remove(&self, index: i64) -> Result<Value> {
        self.at(index, 0, |items, index| items.remove(index).into()).inspect(|_| self.removals.add(1))
    }

    fn add(&self, item: Value) -> Result<()> {
        self.check_item(&item)?;
        self.items.update(|items| items.push(item));
        Ok(())
    }

    fn splice(&self, places: Range<usize>, new: Vec<Value>) -> Result<()> {
        self.removals.add(places.len());
        // What is removed is let go outside the cell.
        let removed = self.at(places.end as i64, 1, |items, end| {
            let mut tail: Vec<_> =
                (places.start..items.len()).rev().filter_map(|last| items.remove(last)).collect();
            let kept = tail.drain(..tail.len() - (end - places.start)).rev();
            new.into_iter().chain(kept).for_each(|item| items.push(item));
            tail
        });
        removed.map(drop)
    }
}

impl Object for List {
    const CLASS_FIELD: Option<usize> = Some(offset_of!(List, class));
    const COUNT_FIELD: Option<usize> =
        Some(offset_of!(List, items) + Guarded::<Bulk<Value>>::CONTENTS + Bulk::<Value>::COUNT);

    sequence_methods!();

    fn class(this: &Ref<Self>) -> &'static Class {
        this.class
    }
}

/// The item at `index` of a view. It loops, since views may nest without bound.
fn item_behind(mut list: &Value, mut index: usize) -> Option<Value> {
    loop {
        (list, index) = match (list.downcast::<SubList>(), list.downcast::<Reversed>()) {
            (Some(part), _) => (&part.whole, part.start + Some(index).filter(|&index| index < part.size())?),
            (_, Some(reversed)) => (&reversed.source, reversed.size().checked_sub(index)?.checked_sub(1)?),
            _ => return find(list)?.item(index),
        };
    }
}

/// Part of a [`List`]. Changes go through to the list.
#[derive(Trace)]
struct SubList {
    whole: Value,
    start: usize,
    length: Guarded<usize>,
    /// The list behind all views, and its stamp when this one last changed it.
    root: Value,
    stamp: Guarded<usize>,
}

heap_type!(SubList);

pub(super) fn sub_list(whole: Value, start: usize, length: usize) -> Result<Value> {
    let forwards = whole.downcast::<Reversed>().map_or(&whole, |reversed| &reversed.source);
    let root = forwards.downcast::<SubList>().map_or(forwards, |part| &part.root).clone();
    let stamp = Guarded::new(stamp_of(&root)?);
    Ok(Ref::new(SubList { whole, start, length: Guarded::new(length), root, stamp }).into())
}

impl SubList {
    fn checked_stamp(&self) -> Result<usize> {
        let stamp = self.stamp.get();
        check_stamp(stamp_of(&self.root)?, stamp).map(|()| stamp)
    }

    /// Records a change that was made through it.
    fn resize(&self, added: usize, removed: usize) -> Result<()> {
        self.length.update(|length| *length = (*length + added).saturating_sub(removed));
        stamp_of(&self.root).map(|stamp| self.stamp.set(stamp))
    }

    fn locate(&self, index: i64, beyond: usize) -> Result<(&dyn Sequence, i64)> {
        clj_runtime::poll()?;
        self.checked_stamp()?;
        let length = self.length.get();
        Ok((expect(&self.whole)?, (self.start + check_index(index, length + beyond, length)?) as i64))
    }
}

impl Sequence for Ref<SubList> {
    fn size(&self) -> usize {
        self.length.get()
    }

    fn stamp(&self) -> Result<usize> {
        self.checked_stamp()
    }

    fn check_current(&self) -> Result<()> {
        self.stamp().map(drop)
    }

    fn item(&self, index: usize) -> Option<Value> {
        item_behind(self.as_value(), index)
    }

    fn set(&self, index: i64, item: Value) -> Result<Value> {
        self.locate(index, 0).and_then(|(whole, index)| whole.set(index, item))
    }

    fn insert(&self, index: i64, item: Value) -> Result<()> {
        self.locate(index, 1).and_then(|(whole, index)| whole.insert(index, item))?;
        self.resize(1, 0)
    }

    fn remove(&self, index: i64) -> Result<Value> {
        let removed = self.locate(index, 0).and_then(|(whole, index)| whole.remove(index))?;
        self.resize(0, 1).map(|()| removed)
    }

    fn splice(&self, places: Range<usize>, items: Vec<Value>) -> Result<()> {
        let ((whole, end), added) = (self.locate(places.end as i64, 1)?, items.len());
        whole.splice(self.start + places.start..end as usize, items)?;
        self.resize(added, places.len())
    }
}

impl Object for SubList {
    sequence_methods!();

    const CLASS: Option<&'static Class> = Some(&super::SUB_LIST);
}

/// A list or deque, last item first. Changes go through to it.
#[derive(Trace)]
struct Reversed {
    class: &'static Class,
    source: Value,
}

heap_type!(Reversed);

pub(super) fn reversed(source: &Value) -> Value {
    if let Some(reversed) = source.downcast::<Reversed>() {
        return reversed.source.clone();
    }
    let class = match (source.is_instance(&classes::LIST), source.is_instance(&super::DEQUE)) {
        (true, true) => &super::REVERSED_LINKED_LIST,
        (true, false) => &super::REVERSED_LIST,
        (false, _) => &super::REVERSED_DEQUE,
    };
    Ref::new(Reversed { class, source: source.clone() }).into()
}

impl Reversed {
    /// The source, and the place in it of the item at `index`, or of the gap there if `beyond` is one.
    fn locate(&self, index: i64, beyond: usize) -> Result<(&dyn Sequence, i64)> {
        clj_runtime::poll()?;
        let source = expect(&self.source)?;
        let size = source.size();
        Ok((source, (size + beyond) as i64 - 1 - check_index(index, size + beyond, size)? as i64))
    }
}

impl Sequence for Ref<Reversed> {
    fn size(&self) -> usize {
        find(&self.source).map_or(0, Sequence::size)
    }

    fn stamp(&self) -> Result<usize> {
        stamp_of(&self.source)
    }

    fn check_current(&self) -> Result<()> {
        self.stamp().map(drop)
    }

    fn item(&self, index: usize) -> Option<Value> {
        item_behind(self.as_value(), index)
    }

    fn set(&self, index: i64, item: Value) -> Result<Value> {
        self.locate(index, 0).and_then(|(source, index)| source.set(index, item))
    }

    fn insert(&self, index: i64, item: Value) -> Result<()> {
        self.locate(index, 1).and_then(|(source, index)| source.insert(index, item))
    }

    fn remove(&self, index: i64) -> Result<Value> {
        self.locate(index, 0).and_then(|(source, index)| source.remove(index))
    }

    fn splice(&self, places: Range<usize>, mut items: Vec<Value>) -> Result<()> {
        let (source, start) = self.locate(places.end as i64, 1)?;
        items.reverse();
        source.splice(start as usize..start as usize + places.len(), items)
    }
}

impl Object for Reversed {
    sequence_methods!();

    fn class(this: &Ref<Self>) -> &'static Class {
        this.class
    }
}

/// An array as a list of fixed size.
#[derive(Trace)]
struct ListOfArray(Value);

heap_type!(ListOfArray);

pub(super) fn list_of_array(array: Value) -> Result<Value> {
    array.expect_array("asList")?;
    Ok(Ref::new(ListOfArray(array)).into())
}

impl Sequence for Ref<ListOfArray> {
    fn size(&self) -> usize {
        self.0.as_array().map_or(0, |array| array.length())
    }

    fn stamp(&self) -> Result<usize> {
        Ok(0)
    }

    fn item(&self, index: usize) -> Option<Value> {
        self.0.as_array()?.load(index)
    }

    fn set(&self, index: i64, item: Value) -> Result<Value> {
        let old = array::get(&self.0, index)?;
        array::set(&self.0, index, item).map(|_| old)
    }

    fn insert(&self, _: i64, _: Value) -> Result<()> {
        Err(unsupported())
    }

    fn remove(&self, _: i64) -> Result<Value> {
        Err(unsupported())
    }
}

impl Object for ListOfArray {
    sequence_methods!();

    const CLASS: Option<&'static Class> = Some(&super::LIST_OF_ARRAY);
}

fn top_of(stack: &Value) -> Result<i64> {
    let empty = || error::throw_new(&super::EMPTY_STACK_EXCEPTION, Value::NIL);
    stack.count()?.checked_sub(1).map(|top| top as i64).ok_or_else(empty)
}

#[members]
impl (java::util::ArrayList, java::util::ArrayDeque) {
    fn new() -> Result<Ref<List>> {
        new_list(Self::owner(), Value::NIL)
    }

    #[overload]
    fn new_with_capacity_or_coll(capacity_or_coll: Value) -> Result<Ref<List>> {
        new_list(Self::owner(), capacity_or_coll)
    }

    fn clone(this: Value) -> Result<Ref<List>> {
        new_list(Self::owner(), this)
    }
}

#[members]
impl java::util::Vector {
    fn new() -> Result<Ref<List>> {
        new_list(Self::owner(), Value::NIL)
    }

    #[overload]
    fn new_with_capacity_or_coll(capacity_or_coll: Value) -> Result<Ref<List>> {
        new_list(Self::owner(), capacity_or_coll)
    }

    #[overload]
    fn new_with_increment(capacity: Value, _increment: i32) -> Result<Ref<List>> {
        new_list(Self::owner(), capacity)
    }

    fn clone(this: Value) -> Result<Ref<List>> {
        new_list(this.class(), this)
    }
}

#[members]
impl java::util::Stack {
    fn new() -> Result<Ref<List>> {
        new_list(Self::owner(), Value::NIL)
    }

    fn push(this: &Value, item: Value) -> Result<Value> {
        expect(this)?.add(item.clone()).map(|()| item)
    }

    fn pop(this: &Value) -> Result<Value> {
        expect(this)?.remove(top_of(this)?)
    }

    fn peek(this: &Value) -> Result<Option<Value>> {
        this.nth(top_of(this)?)
    }

    fn empty(this: &Value) -> Result<bool> {
        Ok(this.count()? == 0)
    }
}
