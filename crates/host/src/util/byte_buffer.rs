//! `java.nio.ByteBuffer`, big-endian and backed by an array.

use clj_runtime::array::{self, class};
use clj_runtime::{
    Class, Guarded, Object, Ref, Result, Value, Visitor, builtins, error, heap_type, number, throw,
};

use super::{BUFFER_OVERFLOW_EXCEPTION, BUFFER_UNDERFLOW_EXCEPTION, Plain, int};

struct ByteBuffer {
    bytes: Value,
    /// The position and the limit.
    window: Guarded<Plain<(usize, usize)>>,
}

heap_type!(ByteBuffer);

impl Object for ByteBuffer {
    fn class(_: &Ref<Self>) -> &'static Class {
        &super::BYTE_BUFFER
    }

    fn visit(&self, visitor: &mut Visitor) {
        visitor.value(&self.bytes);
        visitor.all(&self.window);
    }
}

fn wrap(bytes: Value) -> Result<Ref<ByteBuffer>> {
    if bytes.class() != &class::BYTES {
        return Err(bytes.cast_error(&class::BYTES));
    }
    Ok(Ref::new(ByteBuffer { window: Guarded::new(Plain((0, bytes.count()?))), bytes }))
}

fn buffer(this: &Value) -> Result<&Ref<ByteBuffer>> {
    this.expect(&super::BYTE_BUFFER)
}

fn window(this: &Value) -> Result<(usize, usize)> {
    Ok(buffer(this)?.window.get().0)
}

fn move_window(this: Value, position: usize, limit: usize) -> Result<Value> {
    if position > limit || limit > buffer(&this)?.bytes.count()? {
        return Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "The position or limit is out of range"));
    }
    buffer(&this)?.window.set(Plain((position, limit)));
    Ok(this)
}

/// Moves the position past `count` bytes and gives where it was, or throws a `shortage`.
fn advance(this: &Value, count: usize, shortage: &'static Class) -> Result<usize> {
    let start = buffer(this)?.window.update(|Plain((position, limit))| {
        (count <= *limit - *position).then(|| std::mem::replace(position, *position + count))
    });
    start.ok_or_else(|| error::throw_new(shortage, Value::NIL))
}

fn put_array(this: Value, source: &Value) -> Result<Value> {
    let count = array::length(source)?;
    let start = advance(&this, count, &BUFFER_OVERFLOW_EXCEPTION)?;
    array::copy(source, 0, &buffer(&this)?.bytes, start, count).map(|()| this)
}

fn put(this: Value, bytes: &[u8]) -> Result<Value> {
    put_array(this, &array::from_bytes(bytes))
}

fn get_array(this: &Value, target: &Value) -> Result<()> {
    let count = array::length(target)?;
    array::copy(&buffer(this)?.bytes, advance(this, count, &BUFFER_UNDERFLOW_EXCEPTION)?, target, 0, count)
}

fn get<const N: usize>(this: &Value) -> Result<[u8; N]> {
    let target = array::from_bytes(&[0; N]);
    get_array(this, &target)?;
    let bytes = array::to_bytes(&target)?;
    Ok(std::array::from_fn(|index| bytes[index]))
}

builtins! { pub static MEMBERS in "java.nio.ByteBuffer";
    "allocate" { fn(capacity: i64) -> Result<Ref<ByteBuffer>> { wrap(array::new(&class::BYTE, capacity)?) } }
    "wrap" { fn(bytes: Value) -> Result<Ref<ByteBuffer>> { wrap(bytes) } }
    ".array" { fn(this: &Value) -> Result<Value> { Ok(buffer(this)?.bytes.clone()) } }
    ".capacity" { fn(this: &Value) -> Result<Value> { buffer(this)?.bytes.count().map(int) } }
    ".remaining" { fn(this: &Value) -> Result<Value> { window(this).map(|(position, limit)| int(limit - position)) } }
    ".hasRemaining" { fn(this: &Value) -> Result<bool> { window(this).map(|(position, limit)| position < limit) } }
    ".position" {
        fn(this: &Value) -> Result<Value> { Ok(int(window(this)?.0)) }
        fn(this: &Value, position: i64) -> Result<Value> { move_window(this.clone(), position as usize, window(this)?.1) }
    }
    ".limit" {
        fn(this: &Value) -> Result<Value> { Ok(int(window(this)?.1)) }
        fn(this: &Value, limit: i64) -> Result<Value> { move_window(this.clone(), window(this)?.0.min(limit as usize), limit as usize) }
    }
    ".flip" { fn(this: &Value) -> Result<Value> { move_window(this.clone(), 0, window(this)?.0) } }
    ".rewind" { fn(this: &Value) -> Result<Value> { move_window(this.clone(), 0, window(this)?.1) } }
    ".clear" { fn(this: &Value) -> Result<Value> { move_window(this.clone(), 0, buffer(this)?.bytes.count()?) } }
    ".put" {
        fn(this: Value, byte_or_array: &Value) -> Result<Value> {
            if number::is_number(byte_or_array) { put(this, &number::to_byte(byte_or_array)?.to_be_bytes()) } else { put_array(this, byte_or_array) }
        }
    }
    ".putShort" { fn(this: Value, n: &Value) -> Result<Value> { put(this, &number::to_short(n)?.to_be_bytes()) } }
    ".putInt" { fn(this: Value, n: &Value) -> Result<Value> { put(this, &number::to_int(n)?.to_be_bytes()) } }
    ".putLong" { fn(this: Value, n: i64) -> Result<Value> { put(this, &n.to_be_bytes()) } }
    ".putFloat" { fn(this: Value, x: f64) -> Result<Value> { put(this, &(x as f32).to_be_bytes()) } }
    ".putDouble" { fn(this: Value, x: f64) -> Result<Value> { put(this, &x.to_be_bytes()) } }
    ".get" {
        fn(this: &Value) -> Result<Value> { get(this).map(i8::from_be_bytes).map(Value::byte) }
        fn(this: Value, index_or_array: &Value) -> Result<Value> {
            match number::as_integer(index_or_array) {
                Some(index) => array::get(&buffer(&this)?.bytes, index),
                None => get_array(&this, index_or_array).map(|()| this),
            }
        }
    }
    ".getShort" { fn(this: &Value) -> Result<Value> { get(this).map(i16::from_be_bytes).map(Value::short) } }
    ".getInt" { fn(this: &Value) -> Result<Value> { get(this).map(i32::from_be_bytes).map(Value::int) } }
    ".getLong" { fn(this: &Value) -> Result<i64> { get(this).map(i64::from_be_bytes) } }
    ".getFloat" { fn(this: &Value) -> Result<Value> { get(this).map(f32::from_be_bytes).map(Value::float) } }
    ".getDouble" { fn(this: &Value) -> Result<f64> { get(this).map(f64::from_be_bytes) } }
}
