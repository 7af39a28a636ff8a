//! Queues: items leave from a seq at the front and join a vector at the rear.

use crate::collection::shared_methods;
use crate::hashes::{Hashes, edit_method};
use crate::seq::{Cursor, Walk};
use crate::{Class, Object, Ref, Result, Trace, Value, classes, heap_type, vector};

#[derive(Clone, Trace)]
struct Queue {
    line: Line,
    meta: Value,
    hashes: Hashes,
}

heap_type!(Queue);

impl Queue {
    edit_method!();
}

/// The items of a queue, which are also a position in its seq.
#[derive(Clone, Trace)]
struct Line {
    /// A seq, which is `nil` only if the queue is empty.
    front: Value,
    rear: Value,
    count: usize,
}

type QueueSeq = Walk<Line>;
heap_type!(QueueSeq);

/// `clojure.lang.PersistentQueue/EMPTY`.
pub fn empty() -> Value {
    let line = Line { front: Value::NIL, rear: vector::empty(), count: 0 };
    Ref::new(Queue { line, meta: Value::NIL, hashes: Hashes::unknown() }).into()
}

impl Cursor for Line {
    const CLASS: Option<&'static Class> = Some(&classes::PERSISTENT_QUEUE_SEQ);

    fn current(&self) -> Result<Value> {
        self.front.first()
    }

    fn advance(&mut self) -> Result<bool> {
        self.front = self.front.take().next()?;
        if self.front.is_nil() {
            self.front = std::mem::replace(&mut self.rear, vector::empty()).seq()?;
        }
        self.count -= 1;
        Ok(self.count > 0)
    }

    fn remaining(&self) -> Option<usize> {
        Some(self.count)
    }
}

impl Object for Queue {
    shared_methods!(sequence_equality, sequence_hashes, meta_field);

    const CLASS: Option<&'static Class> = Some(&classes::PERSISTENT_QUEUE);

    fn seq(this: Ref<Self>) -> Result<Value> {
        Ok((this.line.count > 0).then(|| this.line.clone().into_seq()).into())
    }

    fn count(this: &Ref<Self>) -> Result<usize> {
        Ok(this.line.count)
    }

    fn peek(this: &Ref<Self>) -> Result<Value> {
        this.line.current()
    }

    fn empty(this: &Ref<Self>) -> Result<Value> {
        empty().with_meta(this.meta.clone())
    }

    fn conj(mut this: Ref<Self>, item: Value) -> Result<Value> {
        let line = &mut Queue::edit(&mut this).line;
        let end = if line.count == 0 { &mut line.front } else { &mut line.rear };
        *end = end.take().conj(item)?;
        line.count += 1;
        Ok(this.into())
    }

    fn pop(mut this: Ref<Self>) -> Result<Value> {
        if this.line.count > 0 {
            Queue::edit(&mut this).line.advance()?;
        }
        Ok(this.into())
    }
}
