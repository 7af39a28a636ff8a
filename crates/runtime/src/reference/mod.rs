//! The mutable reference types, and what they have in common with vars and namespaces.

mod atom;
mod delay;
mod volatile;

pub use atom::Atom;
pub use delay::Delay;
pub use volatile::Volatile;

use crate::observers::Observers;
use crate::{Namespace, Result, Value, Var, classes};

/// The validator and watches of an `IRef`.
pub fn observers(reference: &Value) -> Result<&Observers> {
    match reference.downcast::<Var>() {
        Some(var) => Ok(var.observers()),
        None => Ok(reference.expect::<Atom>(&classes::I_REF)?.observers()),
    }
}

/// `reset-meta!`.
pub fn reset_meta(reference: &Value, meta: Value) -> Result<()> {
    let meta = meta.nil_or_instance(&classes::I_PERSISTENT_MAP)?;
    if let Some(var) = reference.downcast::<Var>() {
        return var.reset_meta(meta);
    }
    match reference.downcast::<Namespace>() {
        Some(namespace) => namespace.meta.set(meta),
        None => reference.expect::<Atom>(&classes::I_REFERENCE)?.observers().meta.set(meta),
    }
    Ok(())
}
