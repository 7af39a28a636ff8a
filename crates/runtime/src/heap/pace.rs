//! When a thread looks for cycles among its own objects, long before the heap has doubled.
//!
//! Garbage is several times cheaper to survey and free while it is still in the processor's cache. So collections
//! come early for as long as they find some, and ever later while they do not.

use std::ops::Range;

use super::local_cycles::{Census, Generation};

/// How many new candidates must outlive a sweep before they are collected.
const BATCH: Range<usize> = 2048..1 << 22;

#[derive(Clone, Copy)]
pub(super) struct Pace {
    batch: usize,
    /// How many objects have outlived a young collection since the last one of all.
    aged: usize,
    /// With that many, the next collection is of all. So its cost is in proportion to theirs.
    most_aged: usize,
}

impl Pace {
    pub(super) const FIRST: Pace = Pace { batch: BATCH.start, aged: 0, most_aged: 1 };

    /// The collection to make now that there are this many new candidates.
    #[inline]
    pub(super) fn due(self, young: usize) -> Option<Generation> {
        (young >= self.batch).then_some(if self.aged >= self.most_aged {
            Generation::All
        } else {
            Generation::Young
        })
    }

    pub(super) fn after(self, generation: Generation, Census { live, dead }: Census) -> Pace {
        let batch = if dead > 0 { BATCH.start } else { (self.batch * 2).min(BATCH.end) };
        match generation {
            Generation::Young => Pace { batch, aged: self.aged + live, ..self },
            Generation::All if dead * 4 >= live => Pace { batch, aged: 0, most_aged: live / 2 },
            Generation::All => Pace { batch, aged: 0, most_aged: live.max(self.most_aged).saturating_mul(4) },
        }
    }
}
