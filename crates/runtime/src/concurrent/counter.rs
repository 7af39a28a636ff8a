//! `AtomicLong` and `AtomicInteger`, which arithmetic takes as numbers.

use std::sync::atomic::AtomicI64;
use std::sync::atomic::Ordering::SeqCst;

use crate::{Class, Object, Ref, Result, Text, Trace, classes, heap_type, number};

/// An atomic integer.
#[derive(Trace)]
#[trace(plain)]
pub struct Counter {
    /// Only the low half counts if it is narrow.
    pub cell: AtomicI64,
    /// Whether it is an `AtomicInteger`.
    pub is_narrow: bool,
}

heap_type!(Counter);

impl Counter {
    /// The number that the cell's `contents` stand for.
    pub fn wrap(&self, contents: i64) -> i64 {
        if self.is_narrow { (contents as i32).into() } else { contents }
    }

    /// Its value now.
    pub fn get(&self) -> i64 {
        self.wrap(self.cell.load(SeqCst))
    }
}

impl Object for Counter {
    fn class(this: &Ref<Self>) -> &'static Class {
        if this.is_narrow { &classes::ATOMIC_INTEGER } else { &classes::ATOMIC_LONG }
    }

    fn write_string(this: &Ref<Self>, out: &mut Text) -> Result<()> {
        number::write_long(Counter::get(this), out);
        Ok(())
    }
}
