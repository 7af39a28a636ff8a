//! The storage of a mutable hash table. The buckets are the JVM's, so that the order is too.
//!
//! Entries lie in one vector in the order they were added, and each bucket is a chain through it, newest
//! first. An entry is named by its serial rather than its index, since closing the gaps moves it.

use clj_runtime::Value;

use super::dictionary::Entry;

/// Ends a chain.
const END: u32 = u32::MAX;
/// Stands for the link of a slot whose entry was removed.
const GAP: u32 = u32::MAX - 1;

struct Slot {
    entry: Entry,
    older: u32,
}

pub(super) struct Buckets {
    /// The newest slot of each bucket. There is a power of two of them.
    heads: Vec<u32>,
    slots: Vec<Slot>,
    /// The slots before this one are gaps, so a table used as a queue does not walk over them.
    oldest: usize,
    size: usize,
    next_serial: u64,
}

impl Buckets {
    /// At least `width` empty buckets.
    pub(super) fn new(width: usize) -> Buckets {
        Buckets {
            heads: vec![END; width.next_power_of_two()],
            slots: Vec::new(),
            oldest: 0,
            size: 0,
            next_serial: 0,
        }
    }

    pub(super) fn size(&self) -> usize {
        self.size
    }

    pub(super) fn next_serial(&self) -> u64 {
        self.next_serial
    }

    pub(super) fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.entries_from(self.oldest)
    }

    fn entries_from(&self, index: usize) -> impl Iterator<Item = &Entry> {
        self.slots[index..].iter().filter(|slot| slot.older != GAP).map(|slot| &slot.entry)
    }

    fn bucket_of(&self, hash: u32) -> usize {
        hash as usize & (self.heads.len() - 1)
    }

    /// The entries of a bucket, each with its index.
    #[inline]
    fn chain(&self, bucket: usize) -> impl Iterator<Item = (usize, &Entry)> {
        let mut next = self.heads[bucket];
        std::iter::from_fn(move || {
            let slot = self.slots.get(next as usize)?;
            Some((std::mem::replace(&mut next, slot.older) as usize, &slot.entry))
        })
    }

    fn index_of(&self, entry: &Entry) -> Option<usize> {
        Some(self.chain(self.bucket_of(entry.hash)).find(|(_, own)| own.serial == entry.serial)?.0)
    }

    /// The last entry with this hash that was added before `serial`.
    #[inline]
    pub(super) fn newest_before(&self, hash: u32, serial: u64) -> Option<&Entry> {
        Some(
            self.chain(self.bucket_of(hash))
                .find(|(_, entry)| entry.hash == hash && entry.serial < serial)?
                .1,
        )
    }

    /// Where the value of `entry` is, unless it has been removed.
    pub(super) fn value_mut(&mut self, entry: &Entry) -> Option<&mut Value> {
        self.index_of(entry).map(|index| &mut self.slots[index].entry.value)
    }

    pub(super) fn add(&mut self, key: Value, value: Value, hash: u32) {
        self.slots.push(Slot { entry: Entry { key, value, hash, serial: self.next_serial }, older: END });
        self.link(self.slots.len() - 1);
        (self.size, self.next_serial) = (self.size + 1, self.next_serial + 1);
        if self.size > self.heads.len() * 3 / 4 {
            self.rebuild(2 * self.heads.len());
        } else if self.slots.len() > self.size + self.heads.len() {
            self.rebuild(self.heads.len());
        }
    }

    fn link(&mut self, index: usize) {
        let bucket = self.bucket_of(self.slots[index].entry.hash);
        self.slots[index].older = std::mem::replace(&mut self.heads[bucket], index as u32);
    }

    /// Closes the gaps, and spreads the entries over `width` buckets.
    fn rebuild(&mut self, width: usize) {
        self.slots.retain(|slot| slot.older != GAP);
        (self.heads, self.oldest) = (vec![END; width], 0);
        (0..self.slots.len()).for_each(|index| self.link(index));
    }

    /// Gives the value of `entry`, unless it has been removed already.
    pub(super) fn remove(&mut self, entry: &Entry) -> Option<Value> {
        let (index, bucket) = (self.index_of(entry)?, self.bucket_of(entry.hash));
        let newer = self.chain(bucket).map(|(place, _)| place).take_while(|&place| place != index).last();
        let older = std::mem::replace(&mut self.slots[index].older, GAP);
        *newer.map_or(&mut self.heads[bucket], |newer| &mut self.slots[newer].older) = older;
        self.oldest += self.slots[self.oldest..].iter().take_while(|slot| slot.older == GAP).count();
        self.size -= 1;
        let removed = &mut self.slots[index].entry;
        removed.key = Value::NIL;
        Some(removed.value.take())
    }

    pub(super) fn clear(&mut self) {
        self.slots.clear();
        self.heads.fill(END);
        (self.oldest, self.size) = (0, 0);
    }

    /// The entry that follows `previous`, or the first, in the order of adding.
    pub(super) fn added_after(&self, previous: Option<&Entry>) -> Option<&Entry> {
        let past = |previous: &Entry| self.slots.partition_point(|slot| slot.entry.serial <= previous.serial);
        self.entries_from(previous.map_or(0, past).max(self.oldest)).next()
    }

    /// The same in the order of the buckets, and of adding within each.
    pub(super) fn placed_after(&self, previous: Option<&Entry>) -> Option<&Entry> {
        let (start, serial) = previous.map_or((0, 0), |entry| (self.bucket_of(entry.hash), entry.serial + 1));
        let in_same_bucket = self.chain(start).take_while(|(_, entry)| entry.serial >= serial).last();
        Some(
            in_same_bucket
                .or_else(|| (start + 1..self.heads.len()).find_map(|bucket| self.chain(bucket).last()))?
                .1,
        )
    }
}
