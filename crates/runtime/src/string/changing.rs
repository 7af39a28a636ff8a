//! The seq of a text that can change, such as a `StringBuilder`'s. It copies nothing, and sees each change.

use super::index_error;
use crate::seq::{Cursor, Walk};
use crate::{Class, Result, Trace, Value, classes, heap_type};

#[derive(Clone, Trace)]
struct ChangingCursor {
    text: Value,
    index: usize,
}

type ChangingSeq = Walk<ChangingCursor>;
heap_type!(ChangingSeq);

/// The seq of the characters of `text`, which has `count` and `nth`.
pub fn seq_of_changing(text: Value) -> Result<Value> {
    Ok(if text.count()? == 0 { Value::NIL } else { ChangingCursor { text, index: 0 }.into_seq() })
}

impl Cursor for ChangingCursor {
    const CLASS: Option<&'static Class> = Some(&classes::STRING_SEQ);

    fn current(&self) -> Result<Value> {
        match self.text.nth(self.index as i64)? {
            Some(character) => Ok(character),
            None => Err(index_error(self.index as i64, self.text.count()?)),
        }
    }

    fn advance(&mut self) -> Result<bool> {
        self.skip(1)
    }

    fn skip(&mut self, count: usize) -> Result<bool> {
        self.index = self.index.saturating_add(count);
        Ok(self.index < self.text.count()?)
    }

    fn remaining(&self) -> Option<usize> {
        Some(self.text.count().ok()?.saturating_sub(self.index))
    }
}
