//! Volatiles.

use crate::{Class, Guarded, Object, Ref, Result, Trace, Value, classes};

/// A `clojure.lang.Volatile`: a cell and nothing more.
#[derive(Trace)]
#[repr(C)]
pub struct Volatile {
    pub(crate) cell: Guarded<Value>,
}

impl Volatile {
    /// A volatile that holds `value`.
    pub fn new(value: Value) -> Ref<Volatile> {
        Ref::new(Volatile { cell: Guarded::new(value) })
    }

    /// Its value.
    #[inline(always)]
    pub fn get(&self) -> Value {
        self.cell.get()
    }
}

impl Ref<Volatile> {
    /// Stores `value`. Generated code does so itself, unless the volatile is shared or has to be listed.
    #[inline]
    pub fn set(&self, value: Value) {
        if value.is_heap() {
            self.may_close_cycle();
        }
        self.cell.set(value);
    }
}

impl Object for Volatile {
    const LISTS_ITSELF: bool = true;

    const CLASS: Option<&'static Class> = Some(&classes::VOLATILE);

    fn dereference(this: &Ref<Self>) -> Result<Value> {
        Ok(this.get())
    }
}
