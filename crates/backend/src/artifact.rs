//! Relocatable machine code: the form in which the image and the cache keep it.

use std::borrow::Cow;

use clj_analyzer::ir::SlotId;
use clj_runtime::stack::Span;
use clj_runtime::support::Helper;
use cranelift_codegen::binemit::{Addend, Reloc};
use serde::{Deserialize, Deserializer, Serialize};

/// The code of one function body.
#[derive(Clone, Serialize, Deserialize)]
pub struct Artifact<'a> {
    #[serde(borrow, with = "serde_bytes")]
    pub(crate) code: Cow<'a, [u8]>,
    /// What it needs the address of.
    pub(crate) imports: Vec<Target>,
    pub(crate) relocations: Vec<Relocation>,
    pub(crate) spans: Vec<Span>,
    pub(crate) profile_cells: usize,
}

/// A place in the code that must lead to an address.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Relocation {
    pub offset: u32,
    /// The place of its target among the imports.
    pub import: u32,
    pub form: Form,
}

/// How an address is written.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Form {
    /// Whole, in eight bytes.
    Absolute,
    /// As the distance from the end of a call, in its last four bytes.
    NearCall,
}

impl Form {
    /// Cranelift's kind of relocation, and its addend.
    pub fn encoding(self) -> (Reloc, Addend) {
        match self {
            Form::Absolute => (Reloc::Abs8, 0),
            Form::NearCall => (Reloc::X86CallPCRel4, -4),
        }
    }

    pub fn encoded_as(kind: Reloc, addend: Addend) -> Option<Form> {
        [Form::Absolute, Form::NearCall].into_iter().find(|form| form.encoding() == (kind, addend))
    }
}

/// What code may need the address of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Target {
    Helper(Helper),
    Slot(#[serde(deserialize_with = "slot")] SlotId),
    Profile,
    /// That of the builtin in a slot.
    UnboxedEntry(#[serde(deserialize_with = "slot")] SlotId),
}

/// An index's own decoding panics at a number that is out of range.
fn slot<'de, D: Deserializer<'de>>(deserializer: D) -> Result<SlotId, D::Error> {
    u32::deserialize(deserializer).map(SlotId::from_raw_unchecked)
}
