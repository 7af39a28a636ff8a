//! A view of part of a vector.

use super::{assoc_index, seqs, vector_methods};
use crate::collection::{self, shared_methods};
use crate::hashes::{Hashes, edit_method};
use crate::seq::out_of_bounds;
use crate::{Class, Object, Ref, Result, Trace, Value, classes, equality, heap_type};

/// At least one item of a vector that is not itself a view.
#[derive(Clone, Trace)]
struct SubVector {
    vector: Value,
    start: usize,
    count: usize,
    meta: Value,
    hashes: Hashes,
}

heap_type!(SubVector);

impl SubVector {
    edit_method!();
}

/// `subvec`.
pub fn subvec(vector: Value, start: i64, end: i64) -> Result<Value> {
    if !vector.is_vector() {
        return Err(vector.cast_error(&classes::I_PERSISTENT_VECTOR));
    }
    if start < 0 || end < start || end as usize > vector.count()? {
        return Err(out_of_bounds());
    }
    if start == end {
        return Ok(super::empty());
    }
    let (offset, vector) = match vector.try_cast::<SubVector>() {
        Ok(view) => (view.start, view.vector.clone()),
        Err(vector) => (0, vector),
    };
    let (start, count) = (offset + start as usize, (end - start) as usize);
    Ok(Ref::new(SubVector { vector, start, count, meta: Value::NIL, hashes: Hashes::unknown() }).into())
}

impl Object for SubVector {
    vector_methods!();
    shared_methods!(sequence_hashes, meta_field);

    const CLASS: Option<&'static Class> = Some(&classes::SUB_VECTOR);

    fn equiv(this: &Ref<Self>, other: &Value) -> Result<bool> {
        collection::same_sequence(this.as_value(), other, equality::equiv)
    }

    fn seq(this: Ref<Self>) -> Result<Value> {
        Ok(seqs::forwards(this.count, this.into()))
    }

    fn count(this: &Ref<Self>) -> Result<usize> {
        Ok(this.count)
    }

    fn nth(this: &Ref<Self>, index: i64) -> Result<Option<Value>> {
        if (index as usize) < this.count { this.vector.nth(this.start as i64 + index) } else { Ok(None) }
    }

    fn empty(this: &Ref<Self>) -> Result<Value> {
        super::empty().with_meta(this.meta.clone())
    }

    fn conj(this: Ref<Self>, item: Value) -> Result<Value> {
        let end = this.count.into();
        Self::assoc(this, end, item)
    }

    fn assoc(mut this: Ref<Self>, key: Value, value: Value) -> Result<Value> {
        let index = assoc_index(&key, this.count)?;
        let view = SubVector::edit(&mut this);
        view.vector = view.vector.take().assoc((view.start + index).into(), value)?;
        view.count = view.count.max(index + 1);
        Ok(this.into())
    }

    fn pop(mut this: Ref<Self>) -> Result<Value> {
        if this.count == 1 {
            return Ok(super::empty());
        }
        SubVector::edit(&mut this).count -= 1;
        Ok(this.into())
    }
}
