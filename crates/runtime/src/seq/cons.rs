//! An item in front of a seq.

use crate::collection::shared_methods;
use crate::hashes::Hashes;
use crate::{Class, Object, Ref, Result, Trace, Value, classes, list};

/// A `clojure.lang.Cons`.
#[derive(Clone, Trace)]
#[repr(C)]
pub struct Cons {
    pub(crate) first: Value,
    /// A seq, perhaps lazy or empty, or `nil`.
    pub(crate) more: Value,
    hashes: Hashes,
}

/// `cons`.
#[inline]
pub fn cons(first: Value, coll: Value) -> Result<Value> {
    if coll.is_nil() {
        return Ok(list::from_iter([first]));
    }
    let more = if coll.is_a::<super::LazySeq>() || coll.is_seq() { coll } else { coll.seq()? };
    Ok(Cons::link(first, more))
}

impl Cons {
    #[inline(always)]
    pub(crate) fn link(first: Value, more: Value) -> Value {
        Ref::new(Cons { first, more, hashes: Hashes::unknown() }).into()
    }

    /// The cell's contents, which are moved out if this was the only reference.
    #[inline(always)]
    pub(crate) fn open(this: Ref<Cons>) -> Cons {
        this.try_unique().map_or_else(|cell| Cons::clone(&cell), |cell| cell.into_inner())
    }

    #[inline(always)]
    fn into_more(this: Ref<Cons>) -> Value {
        match this.try_unique() {
            Ok(cell) => cell.into_inner().more,
            Err(cell) => cell.more.clone(),
        }
    }
}

impl Object for Cons {
    shared_methods!(nonempty_seq, sequence_hashes, meta_by_wrapping);

    const CLASS: Option<&'static Class> = Some(&classes::CONS);

    fn first(this: &Ref<Self>) -> Result<Value> {
        Ok(this.first.clone())
    }

    #[inline(always)]
    fn next(this: Ref<Self>) -> Result<Value> {
        super::of(Cons::into_more(this))
    }

    #[inline(always)]
    fn rest(this: Ref<Self>) -> Result<Value> {
        Ok(list::or_empty(Cons::into_more(this)))
    }
}
