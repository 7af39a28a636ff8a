//! Seqs that are only a position in something else.

use super::Slab;
use crate::collection::shared_methods;
use crate::hashes::{Hashes, edit_method};
use crate::heap::HeapType;
use crate::{Class, Object, Ref, Result, Trace, Value, classes, list, reduce};

/// A position that has an item. [`Walk`] makes a seq of it.
pub trait Cursor: Clone + Trace + 'static {
    /// The JVM class of the seq, if that is always the same.
    const CLASS: Option<&'static Class> = None;

    /// The JVM class of the seq, for a cursor that has several.
    fn class(&self) -> &'static Class {
        Self::CLASS.unwrap_or(&classes::A_SEQ)
    }

    /// The item here.
    fn current(&self) -> Result<Value>;

    /// Moves to the next item. After `false`, for none, the cursor is not used again.
    fn advance(&mut self) -> Result<bool>;

    /// Moves `count` items on, as [`advance`](Self::advance) moves one. An `IDrop` class jumps there.
    fn skip(&mut self, count: usize) -> Result<bool> {
        for _ in 0..count {
            crate::poll()?;
            if !self.advance()? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// How many items are left, this one included. A `Counted` class must know.
    fn remaining(&self) -> Option<usize> {
        None
    }

    /// The item `offset` places on, which is less than [`remaining`](Self::remaining), if it is at hand.
    fn ahead(&self, _offset: usize) -> Option<Value> {
        None
    }

    /// The chunk that starts here, for a chunked class.
    fn chunk(&self) -> Result<Option<Ref<Slab>>> {
        Ok(None)
    }

    /// Moves past that chunk, as [`advance`](Self::advance) moves past an item.
    fn skip_chunk(&mut self) -> Result<bool> {
        self.advance()
    }

    /// `realized?`, for a class that has it.
    fn is_realized(&self) -> Option<bool> {
        None
    }

    /// Reduces the items from here on.
    fn reduce(mut self, f: &Value, init: Value) -> Result<Value> {
        let mut started = false;
        let mut step = || {
            let has_item = !std::mem::replace(&mut started, true) || self.advance()?;
            has_item.then(|| self.current()).transpose()
        };
        reduce::fold(std::iter::from_fn(|| step().transpose()), init, |acc, item| f.call([acc, item?]))
    }

    /// The seq that starts here.
    #[inline]
    fn into_seq(self) -> Value
    where
        Walk<Self>: HeapType,
    {
        Ref::new(Walk { hashes: Hashes::unknown(), cursor: self }).into()
    }
}

/// The seq of a [`Cursor`]. Stepping the only reference to one moves it in place.
#[derive(Clone, Trace)]
#[repr(C)]
pub struct Walk<C> {
    pub(crate) hashes: Hashes,
    pub(crate) cursor: C,
}

impl<C: Cursor> Walk<C>
where
    Self: HeapType<Item = ()>,
{
    edit_method!();
}

impl<C: Cursor> Object for Walk<C>
where
    Self: HeapType<Item = ()>,
{
    shared_methods!(nonempty_seq, sequence_hashes, meta_by_wrapping);

    const CLASS: Option<&'static Class> = C::CLASS;

    fn class(this: &Ref<Self>) -> &'static Class {
        this.cursor.class()
    }

    fn is_realized(this: &Ref<Self>) -> Result<bool> {
        this.cursor.is_realized().ok_or_else(|| this.as_value().cast_error(&classes::I_PENDING))
    }

    #[inline(always)]
    fn first(this: &Ref<Self>) -> Result<Value> {
        this.cursor.current()
    }

    #[inline(always)]
    fn next(mut this: Ref<Self>) -> Result<Value> {
        Ok(Self::edit(&mut this).cursor.advance()?.then_some(this).into())
    }

    #[inline(always)]
    fn rest(this: Ref<Self>) -> Result<Value> {
        Self::next(this).map(list::or_empty)
    }

    fn nth_next(mut this: Ref<Self>, count: usize) -> Result<Value> {
        Ok(Self::edit(&mut this).cursor.skip(count)?.then_some(this).into())
    }

    #[inline]
    fn chunk_first(this: &Ref<Self>) -> Result<Value> {
        this.cursor
            .chunk()?
            .map(Value::from)
            .ok_or_else(|| this.as_value().cast_error(&classes::I_CHUNKED_SEQ))
    }

    #[inline]
    fn chunk_rest(mut this: Ref<Self>) -> Result<Value> {
        if !this.cursor.class().extends(&classes::I_CHUNKED_SEQ) {
            return Err(this.as_value().cast_error(&classes::I_CHUNKED_SEQ));
        }
        Ok(if Self::edit(&mut this).cursor.skip_chunk()? { this.into() } else { list::empty() })
    }

    fn reduce(this: Ref<Self>, f: &Value, init: Value) -> Result<Value> {
        let cursor = this.cursor.clone();
        drop(this);
        cursor.reduce(f, init)
    }

    fn count(this: &Ref<Self>) -> Result<usize> {
        this.cursor.remaining().map_or_else(|| super::count_by_walking(this.to_value()), Ok)
    }

    fn nth(this: &Ref<Self>, index: i64) -> Result<Option<Value>> {
        let at_hand = match this.cursor.remaining() {
            Some(remaining) if index as usize >= remaining => return Ok(None),
            Some(_) => this.cursor.ahead(index as usize),
            None => None,
        };
        if at_hand.is_some() { Ok(at_hand) } else { super::nth_by_walking(this.to_value(), index) }
    }
}
