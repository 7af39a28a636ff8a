//! The mutable collections that keep items by position: lists, deques and the priority queue.

use std::collections::VecDeque;

use clj_runtime::order::Comparator;
use clj_runtime::{
    Class, Guarded, Object, Ref, Result, Trace, Value, Visitor, array, builtins, classes, error, heap_type,
};

use super::{Barrier, Plain, check_index, initial_items, mutable_methods, unsupported};

/// A mutable collection with positions. Each method checks its index.
pub(super) trait Sequence {
    fn size(&self) -> usize;

    fn item(&self, index: usize) -> Option<Value>;

    /// Gives the item that was there.
    fn set(&self, index: i64, item: Value) -> Result<Value>;

    fn insert(&self, index: i64, item: Value) -> Result<()>;

    fn remove(&self, index: i64) -> Result<Value>;

    fn add(&self, item: Value) -> Result<()> {
        self.insert(self.size() as i64, item)
    }
}

pub(super) fn find(this: &Value) -> Option<&dyn Sequence> {
    (this.downcast::<List>().map(|list| list as &dyn Sequence))
        .or_else(|| this.downcast::<Heap>().map(|heap| heap as &dyn Sequence))
        .or_else(|| this.downcast::<SubList>().map(|list| list as &dyn Sequence))
        .or_else(|| this.downcast::<ListOfArray>().map(|list| list as &dyn Sequence))
}

pub(super) fn expect(this: &Value) -> Result<&dyn Sequence> {
    find(this).ok_or_else(unsupported)
}

macro_rules! sequence_methods {
    () => {
        mutable_methods!();

        fn nth(this: &Ref<Self>, index: i64) -> Result<Option<Value>> {
            Ok(this.item(index as usize))
        }
    };
}

/// An `ArrayList`, `LinkedList`, `ArrayDeque` or `Stack`.
pub(super) struct List {
    class: &'static Class,
    contents: Guarded<Contents>,
}

#[derive(Default)]
struct Contents {
    items: VecDeque<Value>,
    barrier: Barrier,
}

heap_type!(List);

impl Trace for Contents {
    fn trace(&self, visitor: &mut Visitor) {
        self.barrier.trace(visitor, |visitor| self.items.iter().for_each(|item| visitor.value(item)));
    }

    fn forget(&mut self) {
        self.items.clear();
    }
}

pub(super) fn new_list(class: &'static Class, capacity_or_coll: Value) -> Result<Ref<List>> {
    let list = Ref::new_cyclic(List { class, contents: Guarded::default() });
    initial_items(capacity_or_coll)?.into_items().try_for_each(|item| list.add(item?))?;
    Ok(list)
}

impl List {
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
    fn at<R>(&self, index: i64, beyond: usize, change: impl FnOnce(&mut Contents, usize) -> R) -> Result<R> {
        self.contents.update(|contents| {
            let length = contents.items.len();
            check_index(index, length + beyond, length).map(|index| change(contents, index))
        })
    }
}

impl Sequence for Ref<List> {
    fn size(&self) -> usize {
        self.contents.read(|contents| contents.items.len())
    }

    #[inline]
    fn item(&self, index: usize) -> Option<Value> {
        self.contents.read(|contents| contents.items.get(index).cloned())
    }

    fn set(&self, index: i64, item: Value) -> Result<Value> {
        self.check_item(&item)?;
        self.at(index, 0, |Contents { items, barrier }, index| {
            std::mem::replace(&mut items[index], barrier.admit(item))
        })
    }

    fn insert(&self, index: i64, item: Value) -> Result<()> {
        self.check_item(&item)?;
        self.at(index, 1, |Contents { items, barrier }, index| items.insert(index, barrier.admit(item)))
    }

    fn remove(&self, index: i64) -> Result<Value> {
        self.at(index, 0, |contents, index| contents.items.remove(index).into())
    }

    fn add(&self, item: Value) -> Result<()> {
        self.check_item(&item)?;
        self.contents.update(|Contents { items, barrier }| items.push_back(barrier.admit(item)));
        Ok(())
    }
}

impl Object for List {
    sequence_methods!();

    fn class(this: &Ref<Self>) -> &'static Class {
        this.class
    }

    fn visit(&self, visitor: &mut Visitor) {
        visitor.all(&self.contents);
    }
}

/// A `PriorityQueue`: a binary heap, laid out as the JVM's is, so that it iterates in the same order.
struct Heap {
    list: Ref<List>,
    comparator: Comparator,
}

heap_type!(Heap);

impl Heap {
    /// A comparator may have changed the queue, so the indices are checked.
    #[inline]
    fn swap(&self, a: usize, b: usize) {
        self.list.contents.update(|Contents { items, .. }| {
            if a.max(b) < items.len() {
                items.swap(a, b);
            }
        });
    }

    fn rise(&self, mut index: usize) -> Result<()> {
        let item = self.list.item(index).into();
        while index > 0
            && let Some(parent) = self.list.item((index - 1) / 2)
            && self.comparator.is_before(&item, &parent)?
        {
            self.swap(index, (index - 1) / 2);
            index = (index - 1) / 2;
        }
        Ok(())
    }

    fn sink(&self, mut index: usize) -> Result<()> {
        let item = self.list.item(index).into();
        while let Some(left) = self.list.item(2 * index + 1) {
            let (child, least) = match self.list.item(2 * index + 2) {
                Some(right) if self.comparator.is_before(&right, &left)? => (2 * index + 2, right),
                _ => (2 * index + 1, left),
            };
            if !self.comparator.is_before(&least, &item)? {
                break;
            }
            self.swap(std::mem::replace(&mut index, child), child);
        }
        Ok(())
    }
}

fn new_heap(items: Value, comparator: Value) -> Result<Ref<Heap>> {
    let heap = Heap { list: new_list(&super::ARRAY_DEQUE, items)?, comparator: Comparator::new(comparator)? };
    (0..heap.list.size() / 2).rev().try_for_each(|index| heap.sink(index))?;
    Ok(Ref::new(heap))
}

impl Sequence for Ref<Heap> {
    fn size(&self) -> usize {
        self.list.size()
    }

    fn item(&self, index: usize) -> Option<Value> {
        self.list.item(index)
    }

    fn set(&self, _: i64, _: Value) -> Result<Value> {
        Err(unsupported())
    }

    fn insert(&self, _: i64, item: Value) -> Result<()> {
        let index = self.size();
        self.list.add(item)?;
        self.rise(index)
    }

    fn remove(&self, index: i64) -> Result<Value> {
        let last = self.list.remove(self.size() as i64 - 1)?;
        if index as usize == self.size() {
            return Ok(last);
        }
        let removed = self.list.set(index, last)?;
        self.sink(index as usize)?;
        self.rise(index as usize).map(|()| removed)
    }
}

impl Object for Heap {
    mutable_methods!();

    fn class(_: &Ref<Self>) -> &'static Class {
        &super::PRIORITY_QUEUE
    }

    fn visit(&self, visitor: &mut Visitor) {
        visitor.all(&self.list);
        visitor.all(&self.comparator);
    }
}

/// Part of a [`List`]. Changes go through to the list.
struct SubList {
    whole: Value,
    start: usize,
    length: Guarded<Plain<usize>>,
}

heap_type!(SubList);

pub(super) fn sub_list(whole: Value, start: usize, length: usize) -> Value {
    Ref::new(SubList { whole, start, length: Guarded::new(Plain(length)) }).into()
}

impl SubList {
    fn locate(&self, index: i64, beyond: usize) -> Result<(&dyn Sequence, i64)> {
        clj_runtime::poll()?;
        let length = self.length.get().0;
        Ok((expect(&self.whole)?, (self.start + check_index(index, length + beyond, length)?) as i64))
    }
}

impl Sequence for Ref<SubList> {
    fn size(&self) -> usize {
        self.length.get().0
    }

    fn item(&self, index: usize) -> Option<Value> {
        let (mut list, mut index) = (self, index);
        loop {
            index = Some(index).filter(|&index| index < list.size())? + list.start;
            match list.whole.downcast::<SubList>() {
                Some(outer) => list = outer,
                None => return find(&list.whole)?.item(index),
            }
        }
    }

    fn set(&self, index: i64, item: Value) -> Result<Value> {
        self.locate(index, 0).and_then(|(whole, index)| whole.set(index, item))
    }

    fn insert(&self, index: i64, item: Value) -> Result<()> {
        self.locate(index, 1).and_then(|(whole, index)| whole.insert(index, item))?;
        self.length.update(|length| length.0 += 1);
        Ok(())
    }

    fn remove(&self, index: i64) -> Result<Value> {
        let removed = self.locate(index, 0).and_then(|(whole, index)| whole.remove(index))?;
        self.length.update(|length| length.0 = length.0.saturating_sub(1));
        Ok(removed)
    }
}

impl Object for SubList {
    sequence_methods!();

    fn class(_: &Ref<Self>) -> &'static Class {
        &super::SUB_LIST
    }

    fn visit(&self, visitor: &mut Visitor) {
        visitor.value(&self.whole);
        visitor.all(&self.length);
    }
}

/// An array as a list of fixed size.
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

    fn class(_: &Ref<Self>) -> &'static Class {
        &super::LIST_OF_ARRAY
    }

    fn visit(&self, visitor: &mut Visitor) {
        visitor.value(&self.0);
    }
}

macro_rules! list_classes {
    ($($table:ident in $name:literal { $($member:tt)* })*) => {$(
        builtins! { pub static $table in $name;
            "new" {
                fn() -> Result<Ref<List>> { new_list(&super::$table, Value::NIL) }
                fn(capacity_or_coll: Value) -> Result<Ref<List>> { new_list(&super::$table, capacity_or_coll) }
            }
            ".clone" { fn(this: Value) -> Result<Ref<List>> { new_list(&super::$table, this) } }
            $($member)*
        }
    )*};
}

fn top_of(stack: &Value) -> Result<i64> {
    let empty = || error::throw_new(&super::EMPTY_STACK_EXCEPTION, Value::NIL);
    stack.count()?.checked_sub(1).map(|top| top as i64).ok_or_else(empty)
}

list_classes! {
    ARRAY_LIST in "java.util.ArrayList" {}
    LINKED_LIST in "java.util.LinkedList" {}
    ARRAY_DEQUE in "java.util.ArrayDeque" {}
    STACK in "java.util.Stack" {
        ".push" { fn(this: &Value, item: Value) -> Result<Value> { expect(this)?.add(item.clone()).map(|()| item) } }
        ".pop" { fn(this: &Value) -> Result<Value> { expect(this)?.remove(top_of(this)?) } }
        ".peek" { fn(this: &Value) -> Result<Option<Value>> { this.nth(top_of(this)?) } }
        ".empty" { fn(this: &Value) -> Result<bool> { Ok(this.count()? == 0) } }
    }
}

builtins! { pub static PRIORITY_QUEUE in "java.util.PriorityQueue";
    "new" {
        fn() -> Result<Ref<Heap>> { new_heap(Value::NIL, Value::NIL) }
        fn(start: Value) -> Result<Ref<Heap>> {
            if start.is_instance(&classes::COMPARATOR) { new_heap(Value::NIL, start) } else { new_heap(start, Value::NIL) }
        }
        fn(capacity: Value, comparator: Value) -> Result<Ref<Heap>> { new_heap(capacity, comparator) }
    }
}
