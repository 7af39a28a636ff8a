//! Small vectors and map entries, with their items inline.

use super::{Vector, WIDTH, assoc_index, cannot_pop, seqs, vector_methods};
use crate::hashes::InlineHashes;
use crate::heap::Static;
use crate::{Class, Object, Ref, Result, Trace, Unique, Value, classes, collection, equality, list, reduce};

/// A vector of at most [`WIDTH`] items, which follow the struct.
///
/// A map entry is a tuple too, so that all code that reads vectors reads entries as quickly.
#[derive(Clone, Trace)]
#[repr(C)]
pub struct Tuple {
    /// A map or `nil`; or [`ENTRY`] in a map entry, which cannot have metadata.
    pub(crate) meta: Value,
}

const ENTRY: Value = Value::FALSE;

impl Tuple {
    #[inline]
    pub(super) fn empty_vector() -> Ref<Tuple> {
        static EMPTY: Static<Tuple> = Static::new(Tuple { meta: Value::NIL });
        EMPTY.get()
    }

    #[inline]
    pub(super) fn with_capacity(capacity: usize) -> Unique<Tuple> {
        Unique::new(Tuple { meta: Value::NIL }, capacity)
    }

    #[inline(always)]
    pub(super) fn of(items: impl ExactSizeIterator<Item = Value>) -> Value {
        Unique::with_items(Tuple { meta: Value::NIL }, items).into()
    }

    #[inline]
    pub(crate) fn entry(key: Value, value: Value) -> Value {
        Unique::with_items(Tuple { meta: ENTRY }, [key, value].into_iter()).into()
    }

    #[inline]
    pub(crate) fn is_entry(&self) -> bool {
        self.meta.is(&ENTRY)
    }

    /// Leave to change the items. A map entry that changes becomes a plain vector.
    #[inline(always)]
    fn edit(this: &mut Ref<Tuple>, spare: usize) -> &mut Unique<Tuple> {
        let tuple = this.make_unique(spare);
        if tuple.is_entry() {
            tuple.meta = Value::NIL;
        }
        tuple
    }
}

impl Object for Tuple {
    vector_methods!();

    fn class(this: &Ref<Self>) -> &'static Class {
        if this.is_entry() { &classes::MAP_ENTRY } else { &classes::PERSISTENT_VECTOR }
    }

    fn equiv(this: &Ref<Self>, other: &Value) -> Result<bool> {
        collection::same_sequence(this.as_value(), other, equality::equiv)
    }

    fn hasheq(this: &Ref<Self>) -> Result<i32> {
        InlineHashes(this).hasheq(|| equality::hash_ordered(this.items().iter().map(equality::hash)))
    }

    fn hash_code(this: &Ref<Self>) -> Result<i32> {
        InlineHashes(this)
            .hash_code(|| equality::hash_code_ordered(this.items().iter().map(Value::hash_code)))
    }

    fn meta(this: &Ref<Self>) -> Result<Value> {
        Ok(if this.is_entry() { Value::NIL } else { this.meta.clone() })
    }

    fn with_meta(mut this: Ref<Self>, meta: Value) -> Result<Value> {
        if this.is_entry() {
            return Err(this.as_value().cast_error(&classes::I_OBJ));
        }
        if !this.meta.is(&meta) {
            this.make_unique(0).meta = meta;
        }
        Ok(this.into())
    }

    fn seq(this: Ref<Self>) -> Result<Value> {
        Ok(seqs::of_tuple(this, 0))
    }

    fn next(this: Ref<Self>) -> Result<Value> {
        Ok(seqs::of_tuple(this, 1))
    }

    fn rest(this: Ref<Self>) -> Result<Value> {
        Self::next(this).map(list::or_empty)
    }

    fn reduce(this: Ref<Self>, f: &Value, init: Value) -> Result<Value> {
        reduce::items(this.items().iter().cloned(), f, init)
    }

    fn count(this: &Ref<Self>) -> Result<usize> {
        Ok(this.items().len())
    }

    #[inline]
    fn nth(this: &Ref<Self>, index: i64) -> Result<Option<Value>> {
        Ok(this.items().get(index as usize).cloned())
    }

    fn empty(this: &Ref<Self>) -> Result<Value> {
        if this.is_entry() { Ok(Value::NIL) } else { super::empty().with_meta(this.meta.clone()) }
    }

    #[inline]
    fn conj(mut this: Ref<Self>, item: Value) -> Result<Value> {
        match this.items().len() {
            WIDTH => return Ok(Vector::from_full_tuple(this, item).into()),
            // A vector that grows from nothing usually goes on growing.
            0 => Tuple::edit(&mut this, 4).push(item),
            _ => Tuple::edit(&mut this, 1).push(item),
        }
        Ok(this.into())
    }

    #[inline]
    fn assoc(mut this: Ref<Self>, key: Value, value: Value) -> Result<Value> {
        let index = assoc_index(&key, this.items().len())?;
        if index == this.items().len() {
            return Self::conj(this, value);
        }
        Tuple::edit(&mut this, 0).items_mut()[index] = value;
        Ok(this.into())
    }

    fn pop(mut this: Ref<Self>) -> Result<Value> {
        Tuple::edit(&mut this, 0).pop().ok_or_else(cannot_pop)?;
        Ok(this.into())
    }
}
