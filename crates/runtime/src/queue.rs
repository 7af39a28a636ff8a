//! Queues: items leave from a seq at the front and join a vector at the rear.

use crate::collection::shared_methods;
use crate::seq::{Cursor, Walk};
use crate::{Class, Object, Ref, Result, Trace, Value, Visitor, classes, heap_type, vector};

#[derive(Clone)]
struct Queue {
    line: Line,
    meta: Value,
}

heap_type!(Queue);

/// The items of a queue, which are also a position in its seq.
#[derive(Clone)]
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
    Ref::new(Queue { line: Line { front: Value::NIL, rear: vector::empty(), count: 0 }, meta: Value::NIL })
        .into()
}

impl Trace for Line {
    fn trace(&self, visitor: &mut Visitor) {
        visitor.value(&self.front);
        visitor.value(&self.rear);
    }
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
    shared_methods!(sequence_equality, meta_field);

    const CLASS: Option<&'static Class> = Some(&classes::PERSISTENT_QUEUE);

    fn visit(&self, visitor: &mut Visitor) {
        visitor.all(&self.line);
        visitor.value(&self.meta);
    }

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
        let line = &mut this.make_unique(0).line;
        let end = if line.count == 0 { &mut line.front } else { &mut line.rear };
        *end = end.take().conj(item)?;
        line.count += 1;
        Ok(this.into())
    }

    fn pop(mut this: Ref<Self>) -> Result<Value> {
        if this.line.count > 0 {
            this.make_unique(0).line.advance()?;
        }
        Ok(this.into())
    }
}
