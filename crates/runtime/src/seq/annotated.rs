//! Metadata on seqs. Few seqs have any, so it lives in a wrapper rather than in every cell.

use crate::collection::shared_methods;
use crate::print::Printer;
use crate::{Class, Object, Ref, Result, Text, Trace, Value, heap_type};

/// A seq with metadata. In all else, its class included, it is the seq that it wraps.
#[derive(Clone, Trace)]
struct Annotated {
    seq: Value,
    meta: Value,
}

heap_type!(Annotated);

/// `with-meta` for a seq that has no room for metadata.
pub(crate) fn annotate(seq: Value, meta: Value) -> Value {
    if meta.is_nil() { seq } else { Ref::new(Annotated { seq, meta }).into() }
}

fn unwrap(annotated: Ref<Annotated>) -> Value {
    annotated.seq.clone()
}

impl Object for Annotated {
    shared_methods!(sequence_equality, meta_field);

    fn class(this: &Ref<Self>) -> &'static Class {
        this.seq.class()
    }

    fn hasheq(this: &Ref<Self>) -> Result<i32> {
        this.seq.hasheq()
    }

    fn hash_code(this: &Ref<Self>) -> Result<i32> {
        this.seq.hash_code()
    }

    fn write_string(this: &Ref<Self>, out: &mut Text) -> Result<()> {
        this.seq.write_string(out)
    }

    fn print(this: &Ref<Self>, printer: &mut Printer) -> Result<()> {
        this.seq.print(printer)
    }

    fn is_realized(this: &Ref<Self>) -> Result<bool> {
        this.seq.is_realized()
    }

    fn seq(this: Ref<Self>) -> Result<Value> {
        if this.seq.is_a::<super::LazySeq>() { unwrap(this).seq() } else { Ok(this.into()) }
    }

    fn first(this: &Ref<Self>) -> Result<Value> {
        this.seq.first()
    }

    fn next(this: Ref<Self>) -> Result<Value> {
        unwrap(this).next()
    }

    fn rest(this: Ref<Self>) -> Result<Value> {
        unwrap(this).rest()
    }

    fn chunk_first(this: &Ref<Self>) -> Result<Value> {
        this.seq.chunk_first()
    }

    fn chunk_rest(this: Ref<Self>) -> Result<Value> {
        unwrap(this).chunk_rest()
    }

    fn reduce(this: Ref<Self>, f: &Value, init: Value) -> Result<Value> {
        unwrap(this).reduce(f, init)
    }

    fn count(this: &Ref<Self>) -> Result<usize> {
        this.seq.count()
    }
}
