//! Ranges of longs, and of any other numbers.

use super::{CHUNK_SIZE, Cursor, Slab, Walk, repeat};
use crate::number::as_fixed_integer;
use crate::{Class, Ref, Result, Trace, Unique, Value, classes, heap_type, list, number, reduce};

/// `(range start end step)`.
pub fn range(start: &Value, end: &Value, step: &Value) -> Result<Value> {
    if let (Some(start), Some(end), Some(step)) =
        (as_fixed_integer(start), as_fixed_integer(end), as_fixed_integer(step))
        && step != 0
    {
        let distance = if (start < end) == (step > 0) { start.abs_diff(end) } else { 0 };
        match i64::try_from(if step == 1 { distance } else { distance.div_ceil(step.unsigned_abs()) }) {
            Ok(0) => return Ok(list::empty()),
            Ok(count) => return Ok(LongCursor { start, step, count: count as usize }.into_seq()),
            Err(_) => {}
        }
    }
    if number::is_zero(step)? {
        return Ok(if number::equal(start, end)? { list::empty() } else { repeat(None, start.clone()) });
    }
    let ascends = number::is_positive(step)?;
    let cursor = NumberCursor { start: start.clone(), end: end.clone(), step: step.clone(), ascends };
    Ok(if cursor.is_before_end()? { cursor.into_seq() } else { list::empty() })
}

/// A position in a range of longs.
#[derive(Clone, Trace)]
#[trace(plain)]
pub struct LongCursor {
    start: i64,
    step: i64,
    count: usize,
}

/// A `clojure.lang.LongRange`.
pub type LongRange = Walk<LongCursor>;

impl LongCursor {
    #[inline(always)]
    fn at(&self, offset: usize) -> i64 {
        self.start.wrapping_add(self.step.wrapping_mul(offset as i64))
    }

    #[inline]
    fn jump(&mut self, items: usize) -> bool {
        (self.start, self.count) = (self.at(items), self.count.saturating_sub(items));
        self.count > 0
    }
}

impl Cursor for LongCursor {
    const CLASS: Option<&'static Class> = Some(&classes::LONG_RANGE);

    #[inline]
    fn current(&self) -> Result<Value> {
        Ok(self.start.into())
    }

    #[inline]
    fn advance(&mut self) -> Result<bool> {
        Ok(self.jump(1))
    }

    fn skip(&mut self, count: usize) -> Result<bool> {
        Ok(count < self.count && self.jump(count))
    }

    fn remaining(&self) -> Option<usize> {
        Some(self.count)
    }

    fn ahead(&self, offset: usize) -> Option<Value> {
        Some(self.at(offset).into())
    }

    fn chunk(&self) -> Result<Option<Ref<Slab>>> {
        Ok(Some(Slab::of((0..self.count.min(CHUNK_SIZE)).map(|offset| self.at(offset).into()))))
    }

    fn skip_chunk(&mut self) -> Result<bool> {
        Ok(self.jump(CHUNK_SIZE))
    }

    fn reduce(self, f: &Value, init: Value) -> Result<Value> {
        reduce::items((0..self.count).map(|offset| self.at(offset).into()), f, init)
    }
}

/// Each item is the one before plus the step, so doubles gather the JVM's rounding errors.
#[derive(Clone, Trace)]
struct NumberCursor {
    start: Value,
    end: Value,
    step: Value,
    ascends: bool,
}

type NumberRange = Walk<NumberCursor>;
heap_type!(NumberRange);

impl NumberCursor {
    fn is_before_end(&self) -> Result<bool> {
        let has_reached = if self.ascends { number::greater_or_equal } else { number::less_or_equal };
        Ok(!has_reached(&self.start, &self.end)?)
    }
}

impl Cursor for NumberCursor {
    const CLASS: Option<&'static Class> = Some(&classes::RANGE);

    fn current(&self) -> Result<Value> {
        Ok(self.start.clone())
    }

    fn advance(&mut self) -> Result<bool> {
        self.start = number::add_promoting(&self.start, &self.step)?;
        self.is_before_end()
    }

    fn chunk(&self) -> Result<Option<Ref<Slab>>> {
        let (mut cursor, mut chunk) = (self.clone(), Unique::new(Slab, CHUNK_SIZE));
        loop {
            chunk.push(cursor.start.clone());
            if chunk.items().len() == CHUNK_SIZE || !cursor.advance()? {
                return Ok(Some(chunk.into_ref()));
            }
        }
    }

    fn skip_chunk(&mut self) -> Result<bool> {
        (0..CHUNK_SIZE).try_fold(true, |has_item, _| Ok(has_item && self.advance()?))
    }
}
