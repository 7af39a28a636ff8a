//! Walking any seqable value from Rust.

use super::{ArraySeq, Cons, Slab, items_of_run};
use crate::list::List;
use crate::vector::Tuple;
use crate::{Result, Value, poll};

/// The items of a seqable value. It lets go of each cell as it passes, and realises none early.
pub struct Iter {
    /// The [`Slab`] or [`Tuple`] being read, or `nil`.
    run: Value,
    index: usize,
    /// The seqable value that follows the run.
    more: Value,
}

impl Iter {
    #[inline(always)]
    fn next_in_run(&mut self) -> Option<Value> {
        let item = items_of_run(&self.run).get(self.index)?.clone();
        self.index += 1;
        Some(item)
    }

    fn start_run(&mut self, run: Value, index: usize) -> Option<Value> {
        (self.run, self.index) = (run, index);
        self.next_in_run()
    }

    fn next_after_run(&mut self) -> Result<Option<Value>> {
        poll()?;
        self.run = Value::NIL;
        let coll = self.more.take();
        if coll.is_a::<Tuple>() {
            return Ok(self.start_run(coll, 0));
        }
        if let Some(list) = coll.downcast::<List>() {
            self.more = list.more.clone();
            return Ok(Some(list.first.clone()));
        }
        let seq = match super::of(coll)?.try_cast::<Cons>().map(Cons::open) {
            Ok(Cons { first, more, .. }) => {
                self.more = more;
                return Ok(Some(first));
            }
            Err(seq) if seq.is_nil() => return Ok(None),
            Err(seq) => seq,
        };
        if let Some(array) = seq.downcast::<ArraySeq>() {
            return Ok(self.start_run(array.cursor.slab.to_value(), array.cursor.index));
        }
        if seq.is_chunked_seq()
            && let Ok(chunk) = super::chunk_first(&seq)?.try_cast::<Slab>()
        {
            self.more = super::chunk_rest(seq)?;
            return Ok(self.start_run(chunk.into(), 0));
        }
        let first = super::first(&seq)?;
        self.more = super::rest(seq)?;
        Ok(Some(first))
    }
}

impl Iterator for Iter {
    type Item = Result<Value>;

    #[inline]
    fn next(&mut self) -> Option<Result<Value>> {
        self.next_in_run().map(Ok).or_else(|| self.next_after_run().transpose())
    }
}

impl Value {
    /// Walks this seqable value.
    #[inline]
    pub fn into_items(self) -> Iter {
        Iter { run: Value::NIL, index: 0, more: self }
    }

    /// Walks this seqable value, which stays alive.
    #[inline]
    pub fn iter(&self) -> Iter {
        self.clone().into_items()
    }
}
