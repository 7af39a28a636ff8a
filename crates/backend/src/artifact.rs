//! Relocatable machine code: the form in which the image and the cache keep it.

use std::borrow::Cow;

use clj_analyzer::ir::SlotId;
use clj_runtime::support::Helper;
use serde::{Deserialize, Deserializer, Serialize};

/// The code of one function body.
#[derive(Clone, Serialize, Deserialize)]
pub struct Artifact<'a> {
    #[serde(borrow, with = "serde_bytes")]
    pub(crate) code: Cow<'a, [u8]>,
    pub(crate) relocations: Vec<Relocation>,
    pub(crate) profiled_locals: usize,
}

/// Eight bytes of the code that must hold an address.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Relocation {
    pub offset: u32,
    pub target: Target,
}

/// What code may need the address of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Target {
    Helper(Helper),
    Slot(#[serde(deserialize_with = "slot")] SlotId),
    /// The body's table of source positions.
    Sites,
    Profile,
}

/// An index's own decoding panics at a number that is out of range.
fn slot<'de, D: Deserializer<'de>>(deserializer: D) -> Result<SlotId, D::Error> {
    u32::deserialize(deserializer).map(SlotId::from_raw_unchecked)
}
