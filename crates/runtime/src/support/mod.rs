//! What the runtime promises to generated code: the [`layout`] of the objects that it reads and
//! builds, and the [`Helper`]s that it calls.

mod helper;
pub mod layout;

use std::sync::Arc;

pub use helper::Helper;
use serde::{Deserialize, Serialize};

use crate::error::Frame;
pub use crate::io::Position;
use crate::{Result, Value, map, set, vector};

/// A collection that code builds from a literal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[repr(u64)]
pub enum Collection {
    /// A vector.
    Vector,
    /// A map, from keys and values in turn.
    Map,
    /// The same, when the keys are known to differ.
    DistinctMap,
    /// A set.
    Set,
}

impl Collection {
    /// The collection of `items`, which it may move out. Equal keys throw.
    pub fn of(self, items: &mut [Value]) -> Result<Value> {
        match self {
            Collection::Vector => Ok(vector::from_arguments(items)),
            Collection::Map => map::from_literal(items),
            Collection::DistinctMap => map::from_distinct(items),
            Collection::Set => set::from_literal(items),
        }
    }
}

/// The places in one function body that a throw may leave from. Its code knows them by index.
pub struct Sites {
    /// The function's name.
    pub function: Arc<str>,
    /// Its source file.
    pub file: Arc<str>,
    /// Each place.
    pub positions: Box<[Position]>,
}

impl Sites {
    fn frame(&self, site: usize) -> Option<Frame> {
        let &Position { line, column } = self.positions.get(site)?;
        Some(Frame { function: self.function.clone(), file: self.file.clone(), line, column })
    }
}
