//! Seqs over a run of values and over a string.

use super::{Cursor, Slab, Walk};
use crate::{Class, Ref, Result, Str, Trace, Value, classes, reduce};

/// A seq over the end of a [`Slab`], such as the rest arguments of a call.
pub type ArraySeq = Walk<ArrayCursor>;

/// A position in a [`Slab`].
#[derive(Clone, Trace)]
#[repr(C)]
pub struct ArrayCursor {
    pub(crate) slab: Ref<Slab>,
    pub(crate) index: usize,
}

/// The seq that a variadic function receives for `args`, which are moved out; `nil` for none.
pub fn from_arguments(args: &mut [Value]) -> Value {
    if args.is_empty() {
        return Value::NIL;
    }
    ArrayCursor { slab: Slab::of(args.iter_mut().map(Value::take)), index: 0 }.into_seq()
}

/// The items of a small vector or of a seq of arguments, which lie side by side.
#[inline(always)]
pub fn at_hand(coll: &Value) -> Option<&[Value]> {
    let of_seq = || coll.downcast::<ArraySeq>().map(|seq| &seq.cursor.slab.items()[seq.cursor.index..]);
    coll.downcast::<crate::vector::Tuple>().map(Ref::items).or_else(of_seq)
}

impl Cursor for ArrayCursor {
    const CLASS: Option<&'static Class> = Some(&classes::ARRAY_SEQ);

    fn current(&self) -> Result<Value> {
        Ok(self.ahead(0).into())
    }

    #[inline]
    fn advance(&mut self) -> Result<bool> {
        self.index += 1;
        Ok(self.index < self.slab.items().len())
    }

    fn remaining(&self) -> Option<usize> {
        Some(self.slab.items().len() - self.index)
    }

    fn ahead(&self, offset: usize) -> Option<Value> {
        self.slab.items().get(self.index + offset).cloned()
    }

    fn reduce(self, f: &Value, init: Value) -> Result<Value> {
        reduce::items(self.slab.items()[self.index..].iter().cloned(), f, init)
    }
}

/// A position in a string, in UTF-16 units.
#[derive(Clone, Trace)]
pub struct StringCursor {
    string: Ref<Str>,
    index: usize,
}

/// A seq of the characters of a string.
pub type StringSeq = Walk<StringCursor>;

impl StringCursor {
    /// The seq of a string's characters.
    pub(crate) fn start(string: Ref<Str>) -> Value {
        if string.as_str().is_empty() { Value::NIL } else { StringCursor { string, index: 0 }.into_seq() }
    }
}

impl Cursor for StringCursor {
    const CLASS: Option<&'static Class> = Some(&classes::STRING_SEQ);

    #[inline]
    fn current(&self) -> Result<Value> {
        Ok(self.ahead(0).into())
    }

    #[inline]
    fn advance(&mut self) -> Result<bool> {
        self.skip(1)
    }

    #[inline]
    fn skip(&mut self, count: usize) -> Result<bool> {
        self.index = self.index.saturating_add(count);
        Ok(self.index < self.string.len_utf16())
    }

    fn remaining(&self) -> Option<usize> {
        Some(self.string.len_utf16() - self.index)
    }

    #[inline]
    fn ahead(&self, offset: usize) -> Option<Value> {
        self.string.unit_at(self.index + offset).map(Value::char)
    }
}
