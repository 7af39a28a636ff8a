//! Lists: linked cells that know their length.

use crate::collection::shared_methods;
use crate::hashes::Hashes;
use crate::heap::Static;
use crate::{Class, Object, Ref, Result, Trace, Value, classes, reduce, throw};

/// A list with at least one item. It starts as a [`Cons`](crate::seq::Cons) does.
#[derive(Clone, Trace)]
#[repr(C)]
pub struct List {
    pub(crate) first: Value,
    /// Another `List`, or `nil`.
    pub(crate) more: Value,
    pub(crate) count: usize,
    meta: Value,
    hashes: Hashes,
}

/// `()`.
#[derive(Clone, Trace)]
pub struct EmptyList {
    meta: Value,
}

/// `()`.
#[inline]
pub fn empty() -> Value {
    static EMPTY: Static<EmptyList> = Static::new(EmptyList { meta: Value::NIL });
    EMPTY.get().into()
}

/// `seq`, or `()` in place of `nil`.
#[inline]
pub fn or_empty(seq: Value) -> Value {
    seq.non_nil().unwrap_or_else(empty)
}

/// The list of `items`.
pub fn from_iter(items: impl IntoIterator<Item = Value, IntoIter: DoubleEndedIterator>) -> Value {
    let cells = items.into_iter().rev().zip(1..);
    or_empty(cells.fold(Value::NIL, |more, (first, count)| cell(first, more, count, Value::NIL)))
}

/// The list of `items`.
pub fn from_vec(items: Vec<Value>) -> Value {
    from_iter(items)
}

#[inline]
fn cell(first: Value, more: Value, count: usize, meta: Value) -> Value {
    Ref::new(List { first, more, count, meta, hashes: Hashes::unknown() }).into()
}

impl Ref<List> {
    fn cells(&self) -> impl Iterator<Item = &Ref<List>> {
        std::iter::successors(Some(self), |list| list.more.downcast())
    }
}

impl Object for List {
    shared_methods!(nonempty_seq, sequence_hashes, meta_field);

    const CLASS: Option<&'static Class> = Some(&classes::PERSISTENT_LIST);

    fn first(this: &Ref<Self>) -> Result<Value> {
        Ok(this.first.clone())
    }

    #[inline(always)]
    fn next(this: Ref<Self>) -> Result<Value> {
        Ok(this.try_unique().map_or_else(|list| list.more.clone(), |list| list.into_inner().more))
    }

    #[inline(always)]
    fn rest(this: Ref<Self>) -> Result<Value> {
        Self::next(this).map(or_empty)
    }

    fn reduce(this: Ref<Self>, f: &Value, init: Value) -> Result<Value> {
        reduce::items(this.cells().map(|list| list.first.clone()), f, init)
    }

    fn count(this: &Ref<Self>) -> Result<usize> {
        Ok(this.count)
    }

    #[inline]
    fn nth(this: &Ref<Self>, index: i64) -> Result<Option<Value>> {
        Ok(this.cells().nth(index as usize).map(|cell| cell.first.clone()))
    }

    fn peek(this: &Ref<Self>) -> Result<Value> {
        Self::first(this)
    }

    fn empty(this: &Ref<Self>) -> Result<Value> {
        empty().with_meta(this.meta.clone())
    }

    fn conj(this: Ref<Self>, item: Value) -> Result<Value> {
        let (count, meta) = (this.count + 1, this.meta.clone());
        Ok(cell(item, this.into(), count, meta))
    }

    fn pop(this: Ref<Self>) -> Result<Value> {
        if this.more.is_nil() { Self::empty(&this) } else { Self::next(this) }
    }
}

impl Object for EmptyList {
    shared_methods!(
        sequence_equality,
        uncached_sequence_hashes,
        print_in_parentheses,
        string_as_printed,
        meta_field
    );

    const CLASS: Option<&'static Class> = Some(&classes::EMPTY_LIST);

    fn seq(_: Ref<Self>) -> Result<Value> {
        Ok(Value::NIL)
    }

    fn rest(this: Ref<Self>) -> Result<Value> {
        Ok(this.into())
    }

    fn count(_: &Ref<Self>) -> Result<usize> {
        Ok(0)
    }

    fn peek(_: &Ref<Self>) -> Result<Value> {
        Ok(Value::NIL)
    }

    fn empty(this: &Ref<Self>) -> Result<Value> {
        Ok(this.to_value())
    }

    fn conj(this: Ref<Self>, item: Value) -> Result<Value> {
        Ok(cell(item, Value::NIL, 1, this.meta.clone()))
    }

    fn pop(_: Ref<Self>) -> Result<Value> {
        Err(throw!(ILLEGAL_STATE_EXCEPTION, "Can't pop empty list"))
    }
}
