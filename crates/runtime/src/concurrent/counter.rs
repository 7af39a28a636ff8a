//! `AtomicLong`, `AtomicInteger` and `LongAdder`, which arithmetic takes as numbers.

use std::sync::atomic::AtomicI64;
use std::sync::atomic::Ordering::SeqCst;

use crate::{Class, Object, Ref, Result, Text, Trace, classes, heap_type, number};

/// An atomic integer.
#[derive(Trace)]
#[trace(plain)]
pub struct Counter {
    /// Only the low half counts if it is narrow.
    pub cell: AtomicI64,
    /// Which of the classes it is of.
    pub class: &'static Class,
}

heap_type!(Counter);

impl Counter {
    /// Whether it is an `AtomicInteger`.
    pub fn is_narrow(&self) -> bool {
        self.class == &classes::ATOMIC_INTEGER
    }

    /// The number that the cell's `contents` stand for.
    pub fn wrap(&self, contents: i64) -> i64 {
        if self.is_narrow() { (contents as i32).into() } else { contents }
    }

    /// Its value now.
    pub fn get(&self) -> i64 {
        self.wrap(self.cell.load(SeqCst))
    }
}

impl Object for Counter {
    fn class(this: &Ref<Self>) -> &'static Class {
        this.class
    }

    fn write_string(this: &Ref<Self>, out: &mut Text) -> Result<()> {
        number::write_long(Counter::get(this), out);
        Ok(())
    }
}
