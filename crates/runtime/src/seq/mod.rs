//! The seq abstraction.

use crate::{Class, Object, Ref, Result, Unique, Value, Visitor, classes};

/// A plain run of values in one allocation.
#[derive(Clone)]
pub struct Slab;

impl Object for Slab {
    fn class(_: &Ref<Self>) -> &'static Class {
        &classes::OBJECT
    }

    fn visit(&self, _: &mut Visitor) {}
}

/// A seq over the end of a [`Slab`]: the rest arguments of a call.
pub struct ArraySeq {
    slab: Ref<Slab>,
    index: usize,
}

/// The seq that a variadic function receives for `args`, which are moved out; `nil` for none.
pub fn from_arguments(args: &mut [Value]) -> Value {
    if args.is_empty() {
        return Value::NIL;
    }
    let slab = Unique::with_items(Slab, args.iter_mut().map(Value::take)).into_ref();
    Ref::new(ArraySeq { slab, index: 0 }).into()
}

impl Object for ArraySeq {
    fn class(_: &Ref<Self>) -> &'static Class {
        &classes::ARRAY_SEQ
    }

    fn visit(&self, visitor: &mut Visitor) {
        visitor.all(&self.slab);
    }

    fn seq(this: Ref<Self>) -> Result<Value> {
        Ok(this.into())
    }

    fn first(this: &Ref<Self>) -> Result<Value> {
        Ok(this.slab.items()[this.index].clone())
    }

    fn next(this: Ref<Self>) -> Result<Value> {
        let index = this.index + 1;
        Ok((index < this.slab.items().len())
            .then(|| Ref::new(ArraySeq { slab: this.slab.clone(), index }))
            .into())
    }
}

/// The items of a seqable value. It lets go of each cell as it passes, and realises none early.
pub struct Iter {
    seq: Value,
    started: bool,
}

impl Iter {
    fn step(&mut self) -> Result<Option<Value>> {
        crate::poll()?;
        let seq = self.seq.take();
        self.seq = if std::mem::replace(&mut self.started, true) { seq.next()? } else { seq.seq()? };
        if self.seq.is_nil() { Ok(None) } else { self.seq.first().map(Some) }
    }
}

impl Iterator for Iter {
    type Item = Result<Value>;

    fn next(&mut self) -> Option<Result<Value>> {
        self.step().transpose()
    }
}

impl Value {
    /// Walks this seqable value.
    pub fn into_items(self) -> Iter {
        Iter { seq: self, started: false }
    }

    /// Walks this seqable value, which stays alive.
    pub fn iter(&self) -> Iter {
        self.clone().into_items()
    }
}
