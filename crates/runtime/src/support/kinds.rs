//! Sets of kinds, which the first tier notes and optimised code tests for.

use serde::{Deserialize, Serialize};

use crate::Value;
use crate::heap::Kind;

/// A bit for each fixed kind. The immediates have that of [`Kind::Freed`], and all other kinds share one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Kinds(pub u64);

impl Kinds {
    /// All that are no object.
    pub const IMMEDIATES: Kinds = Kinds::only(Kind::Freed);
    /// Those in which a keyword is looked up without running Clojure code.
    pub const PLAIN_MAPS: Kinds = Kinds::IMMEDIATES
        .or(Kinds::only(Kind::ArrayMap))
        .or(Kinds::only(Kind::HashMap))
        .or(Kinds::only(Kind::Record));
    /// Those of them in which any scalar is.
    pub const BUILT_IN_MAPS: Kinds = Kinds(Kinds::PLAIN_MAPS.0 & !Kinds::only(Kind::Record).0);
    /// Those that the runtime hashes and compares by itself.
    pub const SCALARS: Kinds = Kinds::IMMEDIATES
        .or(Kinds::only(Kind::Keyword))
        .or(Kinds::only(Kind::Str))
        .or(Kinds::only(Kind::Symbol));

    /// One kind.
    pub const fn only(kind: Kind) -> Kinds {
        Kinds::numbered(kind as u16)
    }

    pub(super) const fn numbered(kind: u16) -> Kinds {
        Kinds(1 << if kind < 62 { kind } else { 62 })
    }

    /// That of a value.
    pub fn of(value: &Value) -> Kinds {
        value.kind().map_or(Kinds::IMMEDIATES, Kinds::numbered)
    }

    /// The union.
    pub const fn or(self, other: Kinds) -> Kinds {
        Kinds(self.0 | other.0)
    }

    /// Whether each of these is among `other`.
    pub fn is_within(self, other: Kinds) -> bool {
        self.0 & !other.0 == 0
    }

    /// Whether any of these is among `other`.
    pub fn meets(self, other: Kinds) -> bool {
        self.0 & other.0 != 0
    }
}
