//! Opaque pointers, which only a native function can make.

use std::fmt::Write;

use clj_runtime::{Class, Object, Ref, Result, Text, Trace, Value, classes, heap_type, number};

static POINTER: Class = Class::new("clj_jit.native.Pointer", &[&classes::OBJECT], false);

/// An address that is not null.
#[derive(Trace)]
#[trace(plain)]
pub(crate) struct Pointer {
    pub address: u64,
    /// The name of what it points to, if its type gave one.
    pub target: Option<String>,
}

heap_type!(Pointer);

impl Object for Pointer {
    const CLASS: Option<&'static Class> = Some(&POINTER);

    fn equals(this: &Ref<Self>, other: &Value) -> Result<bool> {
        Ok(other.downcast::<Pointer>().is_some_and(|other| other.address == this.address))
    }

    fn hash_code(this: &Ref<Self>) -> Result<i32> {
        Ok(number::fold_halves(this.address.cast_signed()))
    }

    fn write_string(this: &Ref<Self>, out: &mut Text) -> Result<()> {
        let _ = write!(out, "*{}@{:x}", this.target.as_deref().unwrap_or("anyopaque"), this.address);
        Ok(())
    }
}
