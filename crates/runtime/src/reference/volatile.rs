//! Volatiles.

use crate::{Class, Guarded, Object, Ref, Result, Trace, Value, classes};

/// A `clojure.lang.Volatile`: a cell and nothing more.
#[derive(Trace)]
#[repr(C)]
pub struct Volatile {
    /// Its value.
    pub cell: Guarded<Value>,
}

impl Volatile {
    /// A volatile that holds `value`.
    pub fn new(value: Value) -> Ref<Volatile> {
        Ref::new(Volatile { cell: Guarded::new(value) })
    }
}

impl Object for Volatile {
    const CLASS: Option<&'static Class> = Some(&classes::VOLATILE);

    fn dereference(this: &Ref<Self>) -> Result<Value> {
        Ok(this.cell.get())
    }
}
