//! What the runtime promises to generated code: the [`layout`] of the objects that it reads and
//! builds, and the [`Helper`]s that it calls.

mod family;
mod helper;
pub mod layout;
pub mod profile;
mod unwinding;

use std::sync::Arc;

pub use family::Family;
pub use helper::Helper;
use serde::{Deserialize, Serialize};
pub use unwinding::{Refusal, Unwinding};

use crate::error::Frame;
pub use crate::io::Position;
use crate::{Result, Value, map, seq, set, vector};

/// A collection that code builds from a literal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[repr(u64)]
pub enum Collection {
    /// A vector.
    Vector,
    /// A map, from keys and values in turn.
    Map,
    /// The same, when the keys are known to differ and to be few enough for an array map.
    ArrayMap,
    /// A set.
    Set,
    /// The seq of a function's rest arguments.
    Arguments,
}

impl Collection {
    /// The collection of `items`, which it may move out. Equal keys throw.
    pub fn of(self, items: &mut [Value]) -> Result<Value> {
        match self {
            Collection::Vector => Ok(vector::from_arguments(items)),
            Collection::Map => map::from_literal(items),
            Collection::ArrayMap => map::from_distinct(items),
            Collection::Set => set::from_literal(items),
            Collection::Arguments => Ok(seq::from_arguments(items)),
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
    /// For each place, the function that was inlined there. It is empty if none was.
    pub inlined: Box<[Option<Inlined>]>,
}

/// A function whose code is part of another's.
pub struct Inlined {
    /// Its name.
    pub function: Arc<str>,
    /// Its source file.
    pub file: Arc<str>,
    /// The place of the call.
    pub caller: usize,
}

impl Sites {
    /// The frames that a throw from `site` leaves, innermost first.
    fn frames(&self, site: usize) -> impl Iterator<Item = Frame> {
        let inlined = |site: usize| self.inlined.get(site)?.as_ref();
        std::iter::successors(Some(site), move |&site| Some(inlined(site)?.caller)).filter_map(move |site| {
            let &Position { line, column } = self.positions.get(site)?;
            let (function, file) =
                inlined(site).map_or((&self.function, &self.file), |own| (&own.function, &own.file));
            Some(Frame { function: function.clone(), file: file.clone(), line, column })
        })
    }
}
