//! Streams that a program defines with `proxy`, as the built-in ones that wrap them see them.

use super::{ByteInput, ByteOutput, Filter, Input};
use crate::heap::Shared;
use crate::{Result, Text, Value, array, number, user};

/// The most that is asked of a proxy at once.
const CHUNK: usize = 8 << 10;

/// Each call goes to the proxy's own method if it has one, and else to its base.
pub(super) struct Proxied(Shared);

/// Calls a proxy's own method of no arguments, or else `inherited` on its base, or else nothing.
pub(super) fn signal(proxy: &Value, method: &str, inherited: fn(&Value) -> Result<()>) -> Result<()> {
    if user::defines(proxy, method, 1) {
        return user::call(method, proxy, []).map(drop);
    }
    user::base_of(proxy).as_ref().map_or(Ok(()), inherited)
}

impl Proxied {
    /// `value` as a stream of `class`, or the cast error.
    pub(super) fn new(value: &Value, class: &crate::Class) -> Result<Proxied> {
        user::base_cell(value).filter(|_| value.is_instance(class)).ok_or_else(|| value.cast_error(class))?;
        Ok(Proxied(Shared::new(value.clone())))
    }

    fn base_unless(&self, method: &str, count: usize) -> Option<Value> {
        user::base_of(&self.0).filter(|_| !user::defines(&self.0, method, count))
    }

    /// The part of the array `buffer` that one `read` fills.
    fn read_into(&self, buffer: Value) -> Result<Value> {
        let length = array::length(&buffer)? as i32;
        let count = user::call("read", &self.0, [buffer.clone(), Value::int(0), Value::int(length)])?;
        array::copy_of(&buffer, 0, number::to_int(&count)?.clamp(0, length).into())
    }

    /// Some text, which is empty only at the end.
    pub(super) fn read_text(&self) -> Result<Text> {
        let units = match self.base_unless("read", 4) {
            Some(base) => Input::of(&base)?.read_units(CHUNK)?,
            None => array::to_units(&self.read_into(array::from_units(&[0; CHUNK]))?)?,
        };
        Ok(units.into_iter().collect())
    }

    pub(super) fn is_ready(&self) -> Result<bool> {
        if user::defines(&self.0, "ready", 1) {
            return Ok(user::call("ready", &self.0, [])?.is_truthy());
        }
        user::base_of(&self.0).map_or(Ok(false), |base| Input::of(&base)?.is_ready())
    }

    pub(super) fn close_reader(&self) -> Result<()> {
        signal(&self.0, "close", |base| Input::of(base)?.close())
    }

    /// Appends up to `most` bytes to `out`, which are none only at the end.
    pub(super) fn read_bytes(&self, most: usize, out: &mut Vec<u8>) -> Result<()> {
        if let Some(base) = self.base_unless("read", 4) {
            ByteInput::of(&base)?.read(most, out)?;
        } else if user::defines(&self.0, "read", 4) {
            out.extend(array::to_bytes(&self.read_into(array::from_bytes(&vec![0; most.min(CHUNK)]))?)?);
        } else if most > 0 {
            let byte = number::to_int(&user::call("read", &self.0, [])?)?;
            out.extend((byte >= 0).then_some(byte as u8));
        }
        Ok(())
    }

    pub(super) fn available(&self) -> Result<usize> {
        if user::defines(&self.0, "available", 1) {
            return Ok(number::to_int(&user::call("available", &self.0, [])?)?.max(0) as usize);
        }
        user::base_of(&self.0).map_or(Ok(0), |base| ByteInput::of(&base)?.available())
    }

    pub(super) fn close_input(&self) -> Result<()> {
        signal(&self.0, "close", |base| ByteInput::of(base)?.close())
    }
}

impl Filter for Proxied {
    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        if user::defines(&self.0, "write", 4) {
            let range = [array::from_bytes(bytes), Value::int(0), Value::int(bytes.len() as i32)];
            return user::call("write", &self.0, range).map(drop);
        }
        match user::base_of(&self.0) {
            Some(base) => ByteOutput::of(&base)?.write(bytes),
            None => (bytes.iter()).try_for_each(|&byte| {
                user::call("write", &self.0, [Value::int((byte as i8).into())]).map(drop)
            }),
        }
    }

    fn flush(&mut self) -> Result<()> {
        signal(&self.0, "flush", |base| ByteOutput::of(base)?.flush())
    }

    fn close(&mut self) -> Result<()> {
        signal(&self.0, "close", |base| ByteOutput::of(base)?.close())
    }
}
