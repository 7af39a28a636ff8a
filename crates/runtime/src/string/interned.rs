//! The one string for each text that code has as a literal, or that `intern` was asked for.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::Str;
use crate::Ref;
use crate::interner::{Interner, Spelt};

/// How many bytes of literals are permanent.
const ALLOWANCE: usize = 4 << 20;
/// A longer one is likely to be data, which a program may want to let go of.
const LONGEST_PERMANENT: usize = 4096;

static STRINGS: Interner<Str> = Interner::new();

impl Spelt for Str {
    fn spelling_hash(this: &Ref<Str>) -> u64 {
        FxBuildHasher.hash_one(this.as_str())
    }

    fn weight(this: &Ref<Str>) -> usize {
        64 + this.as_str().len()
    }
}

fn intern(text: &str, allowance: usize) -> Ref<Str> {
    let mut table = STRINGS.lock();
    let known = table.find(FxBuildHasher.hash_one(text), |known| known.as_str() == text);
    known.unwrap_or_else(|| table.add(Str::new(text), allowance))
}

impl Str {
    /// `String.intern`.
    pub fn interned(text: &str) -> Ref<Str> {
        intern(text, 0)
    }

    /// The same for a literal in code.
    pub fn literal(text: &str) -> Ref<Str> {
        intern(text, if text.len() <= LONGEST_PERMANENT { ALLOWANCE } else { 0 })
    }
}
