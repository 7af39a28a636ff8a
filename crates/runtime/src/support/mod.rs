//! What the runtime promises to generated code: the [`layout`] of the objects that it reads and
//! builds, the [`Helper`]s that it calls, and the [`Intrinsic`]s that it does in their place.

mod class_test;
mod family;
mod helper;
mod intrinsic;
mod kinds;
pub mod layout;
pub mod profile;
mod unwinding;

pub use class_test::ClassTest;
pub use family::Family;
pub use helper::Helper;
pub use intrinsic::{Arithmetic, ArrayAccess, Bitwise, Comparison, Intrinsic, Shape, Small};
pub use kinds::Kinds;
use serde::{Deserialize, Serialize};
pub use unwinding::{Refusal, Unwinding};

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
