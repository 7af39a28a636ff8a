//! Making, reading and writing arrays.

use clj_runtime::array::{self, class};
use clj_runtime::builtins;
use clj_runtime::{Class, Rest, Result, Value, classes, number, poll, throw};

#[inline(always)]
fn int(value: &Value) -> Result<i64> {
    number::to_int(value).map(i64::from)
}

/// An array of `size` elements, which are all `init` or else start with its items.
fn filled(component: &'static Class, size: &Value, init: Value) -> Result<Value> {
    let made = array::new(component, int(size)?)?;
    let array = made.expect_array("aset")?;
    if !init.is_nil() && !init.is_seqable() {
        return array.fill(&init).map(|()| made.clone());
    }
    for (index, item) in (0..array.length()).zip(init.into_items()) {
        array.store_narrowed(index, item?)?;
    }
    Ok(made)
}

fn sized_or_filled(component: &'static Class, size_or_seq: Value) -> Result<Value> {
    if number::is_number(&size_or_seq) {
        return array::new(component, number::unchecked_int(&size_or_seq)?.into());
    }
    let items = size_or_seq.seq()?;
    filled(component, &items.count()?.into(), items)
}

fn into_array(component: Option<&'static Class>, items: Value) -> Result<Value> {
    let items = items.into_items().collect::<Result<Vec<_>>>()?;
    let of_first = || items.first().filter(|first| !first.is_nil()).map(Value::class);
    match array::from_items(component.or_else(of_first).unwrap_or(&classes::OBJECT), items.into_iter()) {
        Err(thrown) if thrown.is_instance(&classes::ARRAY_STORE_EXCEPTION) => {
            thrown.take();
            Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "array element type mismatch"))
        }
        outcome => outcome,
    }
}

/// An array of `length` elements, each an array of the `inner` lengths if there are any.
fn make_array(element: &'static Class, length: i64, inner: &[i64]) -> Result<Value> {
    let made = array::new(class::nested(element, inner.len()), length)?;
    if let Some((&next, further)) = inner.split_first() {
        for index in 0..length {
            poll()?;
            array::set(&made, index, make_array(element, next, further)?)?;
        }
    }
    Ok(made)
}

fn cast(value: Value, class: &Class) -> Result<Value> {
    if value.is_nil() || value.class() == class { Ok(value) } else { Err(value.cast_error(class)) }
}

#[builtins]
impl clojure::core {
    /// Returns how many elements array has.
    #[compiler(inlined, intrinsic = OnArray(ArrayAccess::Length, None))]
    fn alength(array: &Value) -> Result<usize> {
        array::length(array)
    }

    /// Returns the element of array at idx. Further indices reach into arrays of arrays.
    #[compiler(inlined, intrinsic = OnArray(ArrayAccess::Load, None))]
    fn aget(array: &Value, idx: &Value) -> Result<Value> {
        array::get(array, int(idx)?)
    }

    #[overload]
    fn aget_idx2(array: &Value, idx: &Value, idx2: &Value) -> Result<Value> {
        array::get(&array::get(array, int(idx)?)?, int(idx2)?)
    }

    #[overload]
    fn aget_idxs(array: &Value, idx: &Value, idxs: Rest) -> Result<Value> {
        let outer = array::get(array, int(idx)?)?;
        idxs.into_iter().try_fold(outer, |inner, idx| array::get(&inner, int(&idx?)?))
    }

    /// Stores val in array at idx, and returns it. Further indices reach into arrays of arrays.
    #[compiler(inlined, intrinsic = OnArray(ArrayAccess::Store, None))]
    fn aset(array: &Value, idx: &Value, val: Value) -> Result<Value> {
        array::set(array, int(idx)?, val)
    }

    #[overload]
    fn aset_idx2(array: &Value, idx: &Value, idx2: &Value, val: Value) -> Result<Value> {
        array::set(&array::get(array, int(idx)?)?, int(idx2)?, val)
    }

    #[overload]
    fn aset_idxv(array: Value, idx: Value, idx2: Value, idxv: Rest) -> Result<Value> {
        let (mut array, mut idx, mut last) = (array, idx, idx2);
        for next in idxv {
            (array, idx, last) = (array::get(&array, int(&idx)?)?, last, next?);
        }
        array::set(&array, int(&idx)?, last)
    }

    /// Returns a new array with the same elements as array.
    fn aclone(array: &Value) -> Result<Value> {
        array::copy_of(array, 0, array.expect_array("aclone")?.length() as i64)
    }

    /// Returns an array of the class type, of zeros or nils, with one dimension for each length.
    fn make_array(class: &'static Class, len: &Value, more_dims: Rest) -> Result<Value> {
        let inner = more_dims.into_iter().take(255).map(|length| int(&length?));
        let inner = inner.collect::<Result<Vec<_>>>()?;
        make_array(class, int(len)?, &inner)
    }

    /// Returns an array of the items of aseq. Its elements are of the class given, or else of the
    /// class of the first item.
    fn into_array(aseq: Value) -> Result<Value> {
        into_array(None, aseq)
    }

    #[overload]
    fn into_array_class(class: &'static Class, aseq: Value) -> Result<Value> {
        into_array(Some(class), aseq)
    }

    /// Returns an array of objects with the items of coll.
    fn to_array(coll: Value) -> Result<Value> {
        array::from_collection(coll)
    }

    /// Returns an array of arrays of objects, one for each collection in coll.
    fn to_array_2d(coll: Value) -> Result<Value> {
        let rows = coll.into_items().map(|row| array::from_collection(row?)).collect::<Result<Vec<_>>>()?;
        array::from_items(&class::OBJECTS, rows.into_iter())
    }

    /// Returns an array of objects: of the items of a seqable value, or of that many nils.
    fn object_array(size_or_seq: Value) -> Result<Value> {
        sized_or_filled(&classes::OBJECT, size_or_seq)
    }

    /// Returns an array of longs: of the items of a seqable value, or of a size. With a size it may also
    /// take one value for every element, or a seqable value to start with.
    #[compiler(inlined, gives = class::LONGS)]
    fn long_array(size_or_seq: Value) -> Result<Value> {
        sized_or_filled(&class::LONG, size_or_seq)
    }

    #[overload]
    #[compiler(inlined, gives = class::LONGS)]
    fn long_array_init_val_or_seq(size: &Value, init_val_or_seq: Value) -> Result<Value> {
        filled(&class::LONG, size, init_val_or_seq)
    }

    /// Returns an array of ints: of the items of a seqable value, or of a size. With a size it may also
    /// take one value for every element, or a seqable value to start with.
    #[compiler(inlined, gives = class::INTS)]
    fn int_array(size_or_seq: Value) -> Result<Value> {
        sized_or_filled(&class::INT, size_or_seq)
    }

    #[overload]
    #[compiler(inlined, gives = class::INTS)]
    fn int_array_init_val_or_seq(size: &Value, init_val_or_seq: Value) -> Result<Value> {
        filled(&class::INT, size, init_val_or_seq)
    }

    /// Returns an array of shorts: of the items of a seqable value, or of a size. With a size it may also
    /// take one value for every element, or a seqable value to start with.
    fn short_array(size_or_seq: Value) -> Result<Value> {
        sized_or_filled(&class::SHORT, size_or_seq)
    }

    #[overload]
    fn short_array_init_val_or_seq(size: &Value, init_val_or_seq: Value) -> Result<Value> {
        filled(&class::SHORT, size, init_val_or_seq)
    }

    /// Returns an array of bytes: of the items of a seqable value, or of a size. With a size it may also
    /// take one value for every element, or a seqable value to start with.
    #[compiler(inlined, gives = class::BYTES)]
    fn byte_array(size_or_seq: Value) -> Result<Value> {
        sized_or_filled(&class::BYTE, size_or_seq)
    }

    #[overload]
    #[compiler(inlined, gives = class::BYTES)]
    fn byte_array_init_val_or_seq(size: &Value, init_val_or_seq: Value) -> Result<Value> {
        filled(&class::BYTE, size, init_val_or_seq)
    }

    /// Returns an array of doubles: of the items of a seqable value, or of a size. With a size it may also
    /// take one value for every element, or a seqable value to start with.
    #[compiler(inlined, gives = class::DOUBLES)]
    fn double_array(size_or_seq: Value) -> Result<Value> {
        sized_or_filled(&class::DOUBLE, size_or_seq)
    }

    #[overload]
    #[compiler(inlined, gives = class::DOUBLES)]
    fn double_array_init_val_or_seq(size: &Value, init_val_or_seq: Value) -> Result<Value> {
        filled(&class::DOUBLE, size, init_val_or_seq)
    }

    /// Returns an array of floats: of the items of a seqable value, or of a size. With a size it may also
    /// take one value for every element, or a seqable value to start with.
    fn float_array(size_or_seq: Value) -> Result<Value> {
        sized_or_filled(&class::FLOAT, size_or_seq)
    }

    #[overload]
    fn float_array_init_val_or_seq(size: &Value, init_val_or_seq: Value) -> Result<Value> {
        filled(&class::FLOAT, size, init_val_or_seq)
    }

    /// Returns an array of chars: of the items of a seqable value, or of a size. With a size it may also
    /// take one value for every element, or a seqable value to start with.
    #[compiler(inlined, gives = class::CHARS)]
    fn char_array(size_or_seq: Value) -> Result<Value> {
        sized_or_filled(&class::CHAR, size_or_seq)
    }

    #[overload]
    #[compiler(inlined, gives = class::CHARS)]
    fn char_array_init_val_or_seq(size: &Value, init_val_or_seq: Value) -> Result<Value> {
        filled(&class::CHAR, size, init_val_or_seq)
    }

    /// Returns an array of booleans: of the items of a seqable value, or of a size. With a size it may also
    /// take one value for every element, or a seqable value to start with.
    #[compiler(inlined, gives = class::BOOLEANS)]
    fn boolean_array(size_or_seq: Value) -> Result<Value> {
        sized_or_filled(&class::BOOLEAN, size_or_seq)
    }

    #[overload]
    #[compiler(inlined, gives = class::BOOLEANS)]
    fn boolean_array_init_val_or_seq(size: &Value, init_val_or_seq: Value) -> Result<Value> {
        filled(&class::BOOLEAN, size, init_val_or_seq)
    }

    /// Returns xs, which must be an array of longs or nil.
    #[compiler(inlined, gives = class::LONGS)]
    fn longs(xs: Value) -> Result<Value> {
        cast(xs, &class::LONGS)
    }

    /// Returns xs, which must be an array of ints or nil.
    #[compiler(inlined, gives = class::INTS)]
    fn ints(xs: Value) -> Result<Value> {
        cast(xs, &class::INTS)
    }

    /// Returns xs, which must be an array of shorts or nil.
    fn shorts(xs: Value) -> Result<Value> {
        cast(xs, &class::SHORTS)
    }

    /// Returns xs, which must be an array of bytes or nil.
    #[compiler(inlined, gives = class::BYTES)]
    fn bytes(xs: Value) -> Result<Value> {
        cast(xs, &class::BYTES)
    }

    /// Returns xs, which must be an array of doubles or nil.
    #[compiler(inlined, gives = class::DOUBLES)]
    fn doubles(xs: Value) -> Result<Value> {
        cast(xs, &class::DOUBLES)
    }

    /// Returns xs, which must be an array of floats or nil.
    fn floats(xs: Value) -> Result<Value> {
        cast(xs, &class::FLOATS)
    }

    /// Returns xs, which must be an array of chars or nil.
    #[compiler(inlined, gives = class::CHARS)]
    fn chars(xs: Value) -> Result<Value> {
        cast(xs, &class::CHARS)
    }

    /// Returns xs, which must be an array of booleans or nil.
    #[compiler(inlined, gives = class::BOOLEANS)]
    fn booleans(xs: Value) -> Result<Value> {
        cast(xs, &class::BOOLEANS)
    }

    /// Returns whether x is an array of bytes.
    #[compiler(pure)]
    fn is_bytes(x: &Value) -> bool {
        x.class() == &class::BYTES
    }
}
