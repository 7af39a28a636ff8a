//! The mutable reference types, and what they have in common with vars and namespaces.

mod atom;
mod delay;
mod volatile;

pub use atom::Atom;
pub use delay::Delay;
pub use volatile::Volatile;

use crate::concurrent::Agent;
use crate::concurrent::transaction::Transactional;
use crate::observers::Observers;
use crate::{Namespace, Result, Value, Var, classes};

/// The validator and watches of an `IRef`.
pub fn observers(reference: &Value) -> Result<&Observers> {
    find_observers(reference).ok_or_else(|| reference.cast_error(&classes::I_REF))
}

fn find_observers(reference: &Value) -> Option<&Observers> {
    (reference.downcast::<Atom>().map(|atom| atom.observers()))
        .or_else(|| reference.downcast::<Var>().map(|var| var.observers()))
        .or_else(|| reference.downcast::<Agent>().map(|agent| &agent.observers))
        .or_else(|| reference.downcast::<Transactional>().map(|target| &target.observers))
}

/// `reset-meta!`.
pub fn reset_meta(reference: &Value, meta: Value) -> Result<()> {
    let meta = meta.nil_or_instance(&classes::I_PERSISTENT_MAP)?;
    if let Some(var) = reference.downcast::<Var>() {
        return var.reset_meta(meta);
    }
    match reference.downcast::<Namespace>() {
        Some(namespace) => namespace.meta.set(meta),
        None => find_observers(reference)
            .ok_or_else(|| reference.cast_error(&classes::I_REFERENCE))?
            .meta
            .set(meta),
    }
    Ok(())
}
