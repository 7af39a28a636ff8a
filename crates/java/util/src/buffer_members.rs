//! The members of the buffers of `java.nio`.

use clj_host::{Request, Site, slice, window};
use clj_runtime::{Ref, Result, Value, array, classes, members, number, throw};

use super::buffer::*;
use super::{int, present, unsupported};

clj_runtime::classes! {
    BYTE_ORDER = "java.nio.ByteOrder";
}

/// The `ByteOrder`, which the prelude defines.
fn byte_order(is_little_endian: bool) -> Result<Value> {
    let key = if is_little_endian { "-LITTLE_ENDIAN" } else { "-BIG_ENDIAN" };
    let class = clj_host::class_named(BYTE_ORDER.name())?;
    Value::from(Site::new(Request { key: key.into(), class: Some(class.into()), parameters: None })).call([])
}

/// Changes the cursor, and forgets a mark that is then ahead of the position.
fn moved(this: Value, change: impl FnOnce(&mut Cursor)) -> Result<Value> {
    buffer(&this)?.cursor.update(|cursor| {
        change(cursor);
        cursor.position = cursor.position.min(cursor.limit);
        cursor.mark = cursor.mark.filter(|&mark| mark <= cursor.position);
    });
    Ok(this)
}

/// Starts afresh, on the elements up to `limit`.
fn rewound(this: Value, limit: usize) -> Result<Value> {
    moved(this, |cursor| *cursor = Cursor { mark: None, position: 0, limit, ..*cursor })
}

fn cursor(this: &Value) -> Result<Cursor> {
    Ok(buffer(this)?.cursor.get())
}

fn at_most(name: &str, index: i32, bound_name: &str, bound: usize) -> Result<usize> {
    match usize::try_from(index) {
        Ok(index) if index <= bound => Ok(index),
        Ok(_) => Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "{name} > {bound_name}: ({index} > {bound})")),
        Err(_) => Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "{name} < 0: ({index} < 0)")),
    }
}

fn new_array(element: &Element, capacity: i32) -> Result<Value> {
    array::new(element.primitive, at_most("capacity", capacity, "", usize::MAX)? as i64)
}

/// The buffer, if a program may have its array.
fn with_array(this: &Value) -> Result<&Ref<Buffer>> {
    let buffer =
        Some(buffer(this)?).filter(|it| it.shape.is_flat() && !it.shape.is_direct).ok_or_else(unsupported)?;
    buffer.check_writable().map(|()| buffer)
}

fn duplicate(this: &Value, is_read_only: bool) -> Result<Value> {
    let buffer = buffer(this)?;
    let original = cursor(this)?;
    let copy =
        buffer.sibling(Shape { is_read_only: is_read_only || buffer.shape.is_read_only, ..buffer.shape });
    moved(copy.into(), |cursor| *cursor = Cursor { is_little_endian: cursor.is_little_endian, ..original })
}

/// The buffer of `capacity` elements that lie where this one's do from `start` on.
fn part(this: &Value, element: &'static Element, start: usize, capacity: usize) -> Result<Ref<Buffer>> {
    let whole = buffer(this)?;
    Ok(whole.sibling(Shape { element, offset: whole.shape.place_of(start), capacity, ..whole.shape }))
}

fn count_of(count: i32) -> Result<usize> {
    count.try_into().map_err(|_| throw!(INDEX_OUT_OF_BOUNDS_EXCEPTION))
}

fn get_one(this: &Value, element: &Element, index: Option<i32>) -> Result<Value> {
    let buffer = buffer(this)?;
    buffer.load(element, buffer.claim_to_read(index, element.width / buffer.shape.element.width)?)
}

fn put_one(this: Value, element: &Element, index: Option<i32>, value: &Value) -> Result<Value> {
    let buffer = buffer(&this)?;
    buffer.store(
        element,
        buffer.claim_to_write(index, element.width / buffer.shape.element.width)?,
        value,
    )?;
    Ok(this)
}

fn get_many(this: Value, index: Option<i32>, target: &Value, start: i32, count: i32) -> Result<Value> {
    let buffer = buffer(&this)?;
    let places = window(target, start, count)?;
    let elements = buffer.copy_out(buffer.claim_to_read(index, places.len())?, places.len())?;
    array::copy(&elements, 0, target, places.start, places.len()).map(|()| this)
}

fn put_many(this: Value, index: Option<i32>, source: &Value) -> Result<Value> {
    let buffer = buffer(&this)?;
    let source = source.clone().checked_instance(array::class::of(buffer.shape.element.primitive))?;
    buffer.copy_in(buffer.claim_to_write(index, array::length(&source)?)?, &source).map(|()| this)
}

fn chars_of(text: &Value) -> Result<Value> {
    Ok(array::from_units(&text.char_sequence()?.units().collect::<Vec<_>>()))
}

/// The characters of `text` from `start` up to `end`.
fn chars_between(text: &Value, start: i32, end: i32) -> Result<Value> {
    slice(&chars_of(text)?, start, end.saturating_sub(start))
}

/// Puts an element, or those of an array or a string.
fn put(this: Value, index: Option<i32>, source: &Value) -> Result<Value> {
    match (source.as_array(), source.as_str()) {
        (Some(_), _) => put_many(this, index, source),
        (_, Some(_)) => put_many(this, index, &chars_of(source)?),
        _ => put_one(this.clone(), buffer(&this)?.shape.element, index, source),
    }
}

fn is_text(value: &Value) -> bool {
    value.is_instance(&classes::CHAR_SEQUENCE)
}

#[members]
impl java::nio::Buffer {
    fn capacity(this: &Value) -> Result<i32> {
        Ok(int(buffer(this)?.shape.capacity))
    }

    fn remaining(this: &Value) -> Result<i32> {
        Ok(int(buffer(this)?.remaining()))
    }

    fn has_remaining(this: &Value) -> Result<bool> {
        Ok(buffer(this)?.remaining() > 0)
    }

    fn position(this: &Value) -> Result<i32> {
        Ok(int(cursor(this)?.position))
    }

    #[overload]
    fn set_position(this: Value, position: i32) -> Result<Value> {
        let position = at_most("newPosition", position, "limit", cursor(&this)?.limit)?;
        moved(this, |cursor| cursor.position = position)
    }

    fn limit(this: &Value) -> Result<i32> {
        Ok(int(cursor(this)?.limit))
    }

    #[overload]
    fn set_limit(this: Value, limit: i32) -> Result<Value> {
        let limit = at_most("newLimit", limit, "capacity", buffer(&this)?.shape.capacity)?;
        moved(this, |cursor| cursor.limit = limit)
    }

    fn mark(this: Value) -> Result<Value> {
        moved(this, |cursor| cursor.mark = Some(cursor.position))
    }

    fn reset(this: Value) -> Result<Value> {
        let mark = cursor(&this)?.mark.ok_or_else(|| bare(&INVALID_MARK_EXCEPTION))?;
        moved(this, |cursor| cursor.position = mark)
    }

    fn flip(this: &Value) -> Result<Value> {
        rewound(this.clone(), cursor(this)?.position)
    }

    fn rewind(this: &Value) -> Result<Value> {
        rewound(this.clone(), cursor(this)?.limit)
    }

    fn clear(this: &Value) -> Result<Value> {
        rewound(this.clone(), buffer(this)?.shape.capacity)
    }

    fn is_read_only(this: &Value) -> Result<bool> {
        Ok(buffer(this)?.shape.is_read_only)
    }

    fn is_direct(this: &Value) -> Result<bool> {
        Ok(buffer(this)?.shape.is_direct)
    }

    fn has_array(this: &Value) -> Result<bool> {
        let shape = buffer(this)?.shape;
        Ok(shape.is_flat() && !shape.is_direct && !shape.is_read_only)
    }

    fn array(this: &Value) -> Result<Value> {
        Ok(with_array(this)?.array.clone())
    }

    fn array_offset(this: &Value) -> Result<i32> {
        Ok(int(with_array(this)?.shape.offset))
    }

    fn duplicate(this: &Value) -> Result<Value> {
        duplicate(this, false)
    }

    fn slice(this: &Value) -> Result<Ref<Buffer>> {
        let Cursor { position, limit, .. } = cursor(this)?;
        part(this, buffer(this)?.shape.element, position, limit - position)
    }

    #[overload]
    fn slice_at(this: &Value, index: i32, count: i32) -> Result<Ref<Buffer>> {
        let whole = buffer(this)?;
        let count = count_of(count)?;
        part(this, whole.shape.element, whole.claim_to_read(Some(index), count)?, count)
    }
}

#[members]
impl
    (
        java::nio::ByteBuffer,
        java::nio::CharBuffer,
        java::nio::ShortBuffer,
        java::nio::IntBuffer,
        java::nio::LongBuffer,
        java::nio::FloatBuffer,
        java::nio::DoubleBuffer,
    )
{
    fn allocate(capacity: i32) -> Result<Ref<Buffer>> {
        let element = Element::of(Self::owner());
        Buffer::over(element, new_array(element, capacity)?, |shape| shape)
    }

    fn wrap(source: Value) -> Result<Ref<Buffer>> {
        let element = Element::of(Self::owner());
        if is_text(&source) {
            return Buffer::over(element, chars_of(&source)?, |shape| Shape { is_read_only: true, ..shape });
        }
        Buffer::over(element, source, |shape| shape)
    }

    #[overload]
    fn wrap_part(source: Value, start: i32, count_or_end: i32) -> Result<Value> {
        let count = if is_text(&source) { count_or_end.saturating_sub(start) } else { count_or_end };
        let whole = Self::wrap(source)?;
        let places = window(&whole.array, start, count)?;
        moved(whole.into(), |cursor| (cursor.position, cursor.limit) = (places.start, places.end))
    }

    fn as_read_only_buffer(this: &Value) -> Result<Value> {
        duplicate(this, true)
    }

    fn compact(this: &Value) -> Result<Value> {
        buffer(this)?.check_writable()?;
        let remaining = remaining_array(this)?;
        put_many(rewound(this.clone(), buffer(this)?.shape.capacity)?, None, &remaining)
    }

    fn mismatch(this: &Value, other: &Value) -> Result<i32> {
        buffer(this)?.difference(other).map(|(index, order)| if order == 0 { -1 } else { int(index) })
    }

    fn get(this: &Value) -> Result<Value> {
        get_one(this, buffer(this)?.shape.element, None)
    }

    #[overload]
    fn get_at(this: &Value, index: i32) -> Result<Value> {
        get_one(this, buffer(this)?.shape.element, Some(index))
    }

    #[overload]
    fn get_into(this: Value, target: &Value) -> Result<Value> {
        get_many(this, None, target, 0, int(array::length(target)?))
    }

    #[overload]
    fn get_at_into(this: Value, index: i32, target: &Value) -> Result<Value> {
        get_many(this, Some(index), target, 0, int(array::length(target)?))
    }

    #[overload]
    fn get_into_part(this: Value, target: &Value, start: i32, count: i32) -> Result<Value> {
        get_many(this, None, target, start, count)
    }

    #[overload]
    fn get_at_into_part(this: Value, index: i32, target: &Value, start: i32, count: i32) -> Result<Value> {
        get_many(this, Some(index), target, start, count)
    }

    fn put(this: Value, source: &Value) -> Result<Value> {
        let Some(other) = source.downcast::<Buffer>() else { return put(this, None, source) };
        if this.is(source) {
            return Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "The source buffer is this buffer"));
        }
        let this = put_many(this, None, &remaining_array(source)?)?;
        other.claim_to_read(None, other.remaining()).map(|_| this)
    }

    #[overload]
    fn put_at(this: Value, index: i32, source: &Value) -> Result<Value> {
        put(this, Some(index), source)
    }

    #[overload]
    fn put_part(this: Value, source: &Value, start: i32, count_or_end: i32) -> Result<Value> {
        let part = if is_text(source) { chars_between } else { slice };
        put_many(this, None, &part(source, start, count_or_end)?)
    }

    #[overload]
    fn put_part_at(this: Value, index: i32, source: &Value, start: i32, count: i32) -> Result<Value> {
        let part = match source.downcast::<Buffer>() {
            Some(other) => {
                other.copy_out(other.claim_to_read(Some(start), count_of(count)?)?, count as usize)?
            }
            None => slice(source, start, count)?,
        };
        put_many(this, Some(index), &part)
    }
}

#[members]
impl
    (
        java::nio::CharBuffer,
        java::nio::ShortBuffer,
        java::nio::IntBuffer,
        java::nio::LongBuffer,
        java::nio::FloatBuffer,
        java::nio::DoubleBuffer,
    )
{
    fn order(this: &Value) -> Result<Value> {
        byte_order(cursor(this)?.is_little_endian)
    }
}

#[members]
impl java::nio::ByteBuffer {
    fn allocate_direct(capacity: i32) -> Result<Ref<Buffer>> {
        Buffer::over(&BYTE, new_array(&BYTE, capacity)?, |shape| Shape { is_direct: true, ..shape })
    }

    fn order(this: &Value) -> Result<Value> {
        byte_order(cursor(this)?.is_little_endian)
    }

    #[overload]
    fn set_order(this: Value, order: Value) -> Result<Value> {
        let is_little_endian = present(order)?.to_str()?.as_str() == "LITTLE_ENDIAN";
        moved(this, |cursor| cursor.is_little_endian = is_little_endian)
    }
}

/// The members by which a `ByteBuffer` holds one wider type.
macro_rules! wide_members {
    ($($element:ident: $get:ident, $put:ident, $view:ident;)*) => {$(
        #[members]
        impl java::nio::ByteBuffer {
            fn $get(this: &Value) -> Result<Value> {
                get_one(this, &$element, None)
            }

            #[overload]
            fn get_at(this: &Value, index: i32) -> Result<Value> {
                get_one(this, &$element, Some(index))
            }

            fn $put(this: Value, value: &Value) -> Result<Value> {
                put_one(this, &$element, None, value)
            }

            #[overload]
            fn put_at(this: Value, index: i32, value: &Value) -> Result<Value> {
                put_one(this, &$element, Some(index), value)
            }

            fn $view(this: &Value) -> Result<Ref<Buffer>> {
                let Cursor { position, limit, .. } = cursor(this)?;
                part(this, &$element, position, (limit - position) / $element.width)
            }
        }
    )*};
}

wide_members! {
    CHAR: get_char, put_char, as_char_buffer;
    SHORT: get_short, put_short, as_short_buffer;
    INT: get_int, put_int, as_int_buffer;
    LONG: get_long, put_long, as_long_buffer;
    FLOAT: get_float, put_float, as_float_buffer;
    DOUBLE: get_double, put_double, as_double_buffer;
}

#[members]
impl java::nio::CharBuffer {
    fn length(this: &Value) -> Result<i32> {
        Ok(int(buffer(this)?.remaining()))
    }

    fn char_at(this: &Value, index: i32) -> Result<u16> {
        let index = int(cursor(this)?.position + count_of(index)?);
        number::to_char(&get_one(this, &CHAR, Some(index))?)
    }

    fn sub_sequence(this: &Value, start: i32, end: i32) -> Result<Value> {
        let (position, count) = (cursor(this)?.position, count_of(end.saturating_sub(start))?);
        let position = buffer(this)?.claim_to_read(Some(int(position + count_of(start)?)), count)?;
        moved(duplicate(this, false)?, |cursor| {
            *cursor = Cursor { mark: None, position, limit: position + count, ..*cursor };
        })
    }

    fn append(this: Value, text: &Value) -> Result<Value> {
        put(this, None, &if text.is_nil() { "null".into() } else { text.to_str()?.into() })
    }

    #[overload]
    fn append_part(this: Value, text: &Value, start: i32, end: i32) -> Result<Value> {
        put_many(
            this,
            None,
            &chars_between(&text.clone().non_nil().unwrap_or_else(|| "null".into()), start, end)?,
        )
    }
}
