//! The storage of a mutable hash table. The buckets are the JVM's, so that the order is too.
//!
//! Entries lie in one vector in the order they were added, and each bucket is a chain through it, newest
//! first. An entry is named by its serial rather than its index, since closing the gaps moves it.

use std::cmp::Ordering;

use clj_runtime::heap::Bulk;
use clj_runtime::{Trace, Value};

use super::changes::Removals;
use super::dictionary::Entry;

/// Ends a chain.
const END: u32 = u32::MAX;
/// Stands for the link of a slot whose entry was removed.
const GAP: u32 = u32::MAX - 1;

/// Serials count up from here, and down for the entries that go ahead of all others in their buckets.
const FIRST_SERIAL: u64 = 1 << 63;

#[derive(Trace)]
struct Slot {
    entry: Entry,
    older: u32,
}

#[derive(Trace)]
pub(super) struct Buckets {
    /// The newest slot of each bucket.
    #[trace(plain)]
    heads: Vec<u32>,
    slots: Bulk<Slot>,
    /// The slots before this one are gaps, so a table used as a queue does not walk over them.
    oldest: usize,
    size: usize,
    removals: Removals,
    next_serial: u64,
    /// How many entries it holds for each bucket before it grows.
    #[trace(plain)]
    load_factor: f32,
    #[trace(plain)]
    scheme: Scheme,
}

/// How hashes are spread over the buckets.
enum Scheme {
    /// As in a `HashMap`: by their low bits, over a power of two.
    Masked,
    /// As in a `Hashtable`: by their remainders. Each growth turns the chains round, so it keeps the serial of
    /// each entry that caused one.
    Divided { growths: Vec<u64> },
}

fn remainder(hash: u32, width: usize) -> usize {
    (hash & i32::MAX as u32) as usize % width
}

/// Which of two entries comes first in a `Hashtable`. Within a bucket the newer does, unless both were there at the
/// last growth, which reversed the order that they had.
fn divided_order(a: &Entry, b: &Entry, width: usize, growths: &[u64]) -> Ordering {
    remainder(b.hash, width).cmp(&remainder(a.hash, width)).then_with(|| match growths {
        [earlier @ .., last] if a.serial.max(b.serial) < *last => divided_order(b, a, width / 2, earlier),
        _ => b.serial.cmp(&a.serial),
    })
}

impl Buckets {
    /// Where the number of entries is.
    pub(super) const SIZE: usize = std::mem::offset_of!(Buckets, size);

    /// At least `width` empty buckets.
    pub(super) fn new(width: usize, load_factor: f32) -> Buckets {
        Buckets::with_scheme(width.next_power_of_two(), load_factor, Scheme::Masked)
    }

    /// The empty buckets of a `Hashtable`.
    pub(super) fn divided(width: usize, load_factor: f32) -> Buckets {
        Buckets::with_scheme(width.max(1), load_factor, Scheme::Divided { growths: Vec::new() })
    }

    fn with_scheme(width: usize, load_factor: f32, scheme: Scheme) -> Buckets {
        Buckets {
            heads: vec![END; width],
            slots: Bulk::default(),
            oldest: 0,
            size: 0,
            removals: Removals::default(),
            next_serial: FIRST_SERIAL,
            load_factor,
            scheme,
        }
    }

    pub(super) fn size(&self) -> usize {
        self.size
    }

    pub(super) fn stamp(&self) -> usize {
        self.removals.stamp(self.size)
    }

    pub(super) fn next_serial(&self) -> u64 {
        self.next_serial
    }

    fn entries_from(&self, index: usize) -> impl Iterator<Item = &Entry> {
        self.slots.range(index..).filter(|slot| slot.older != GAP).map(|slot| &slot.entry)
    }

    fn bucket_of(&self, hash: u32) -> usize {
        match self.scheme {
            Scheme::Masked => hash as usize & (self.heads.len() - 1),
            Scheme::Divided { .. } => remainder(hash, self.heads.len()),
        }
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

    /// Gives the value that `entry` had, unless it has been removed.
    pub(super) fn replace_value(&mut self, entry: &Entry, value: Value) -> Option<Value> {
        Some(self.slots.update(self.index_of(entry)?, |slot| std::mem::replace(&mut slot.entry.value, value)))
    }

    #[inline]
    pub(super) fn add(&mut self, key: Value, value: Value, hash: u32) {
        self.push(Entry { key, value, hash, serial: self.next_serial });
        self.make_room();
    }

    /// Adds an entry at the start of its bucket, and does not grow until the next use. Its serial is out of the order
    /// of the slots, so this is not for a table that is walked in the order of adding.
    pub(super) fn add_ahead(&mut self, key: Value, value: Value, hash: u32) {
        self.push(Entry { key, value, hash, serial: !self.next_serial });
    }

    #[inline]
    fn push(&mut self, entry: Entry) {
        self.slots.push(Slot { entry, older: END });
        self.link(self.slots.len() - 1);
        (self.size, self.next_serial) = (self.size + 1, self.next_serial + 1);
    }

    #[inline]
    pub(super) fn make_room(&mut self) {
        if self.is_crowded() {
            self.grow();
        } else if self.slots.len() > 2 * self.size + self.heads.len() {
            self.rebuild(self.heads.len());
        }
    }

    fn grow(&mut self) {
        let Scheme::Divided { growths } = &mut self.scheme else { return self.rebuild(2 * self.heads.len()) };
        growths.push(self.next_serial - 1);
        self.rebuild(2 * self.heads.len() + 1);
    }

    pub(super) fn widen_to(&mut self, width: usize) {
        if width > self.heads.len() {
            self.rebuild(width);
        }
    }

    fn is_crowded(&self) -> bool {
        self.size as f32 > self.heads.len() as f32 * self.load_factor
    }

    fn link(&mut self, index: usize) {
        let Entry { hash, serial, .. } = self.slots[index].entry;
        if serial < FIRST_SERIAL {
            return self.link_as_oldest(index);
        }
        let bucket = self.bucket_of(hash);
        self.slots
            .update(index, |slot| slot.older = std::mem::replace(&mut self.heads[bucket], index as u32));
    }

    fn link_as_oldest(&mut self, index: usize) {
        let bucket = self.bucket_of(self.slots[index].entry.hash);
        match self.chain(bucket).last().map(|(oldest, _)| oldest) {
            Some(oldest) => self.slots.update(oldest, |slot| slot.older = index as u32),
            None => self.heads[bucket] = index as u32,
        }
        self.slots.update(index, |slot| slot.older = END);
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
        let (older, value) = self.slots.update(index, |slot| {
            slot.entry.key = Value::NIL;
            (std::mem::replace(&mut slot.older, GAP), slot.entry.value.take())
        });
        match newer {
            Some(newer) => self.slots.update(newer, |slot| slot.older = older),
            None => self.heads[bucket] = older,
        }
        self.oldest += self.slots.range(self.oldest..).take_while(|slot| slot.older == GAP).count();
        while self.slots.back().is_some_and(|slot| slot.older == GAP) {
            self.slots.remove(self.slots.len() - 1);
        }
        self.oldest = self.oldest.min(self.slots.len());
        self.size -= 1;
        self.removals.add(1);
        Some(value)
    }

    pub(super) fn clear(&mut self) {
        self.slots.clear();
        self.heads.fill(END);
        self.removals.add(self.size);
        (self.oldest, self.size) = (0, 0);
    }

    /// The entry that follows `previous`, or the first, in the order of adding.
    pub(super) fn added_after(&self, previous: Option<&Entry>) -> Option<&Entry> {
        let past = |previous: &Entry| self.slots.partition_point(|slot| slot.entry.serial <= previous.serial);
        self.entries_from(previous.map_or(0, past).max(self.oldest)).next()
    }

    /// The entry that was added before `next`, or the last.
    pub(super) fn added_before(&self, next: Option<&Entry>) -> Option<&Entry> {
        let place = |next: &Entry| self.slots.partition_point(|slot| slot.entry.serial < next.serial);
        let earlier = self.slots.range(self.oldest..next.map_or(self.slots.len(), place).max(self.oldest));
        earlier.rev().find(|slot| slot.older != GAP).map(|slot| &slot.entry)
    }

    /// Adds an entry as if before all others. It takes the gap in front of them, and makes more if there is none.
    pub(super) fn add_first(&mut self, key: Value, value: Value, hash: u32) {
        if self.size == 0 {
            return self.add(key, value, hash);
        }
        if self.oldest == 0 || self.is_crowded() {
            self.open_front();
        }
        self.oldest -= 1;
        self.slots.update(self.oldest, |slot| slot.entry = Entry { key, value, hash, ..slot.entry });
        self.link_as_oldest(self.oldest);
        self.size += 1;
    }

    /// Puts a gap in front for each entry. All get new serials, so that the gaps have some to give.
    fn open_front(&mut self) {
        self.slots.retain(|slot| slot.older != GAP);
        for _ in 0..self.size {
            let entry = Entry { key: Value::NIL, value: Value::NIL, hash: 0, serial: 0 };
            self.slots.insert(0, Slot { entry, older: GAP });
        }
        (self.heads, self.oldest) = (vec![END; self.heads.len() << u8::from(self.is_crowded())], self.size);
        for index in 0..self.slots.len() {
            self.slots.update(index, |slot| slot.entry.serial = self.next_serial + index as u64);
        }
        self.next_serial += self.slots.len() as u64;
        (self.oldest..self.slots.len()).for_each(|index| self.link(index));
    }

    /// Like `added_after`, in the order of the buckets, and of adding within each.
    pub(super) fn placed_after(&self, previous: Option<&Entry>) -> Option<&Entry> {
        if let Scheme::Divided { growths } = &self.scheme {
            return self.divided_after(previous, growths);
        }
        let (start, serial) = previous.map_or((0, 0), |entry| (self.bucket_of(entry.hash), entry.serial + 1));
        let in_same_bucket = self.chain(start).take_while(|(_, entry)| entry.serial >= serial).last();
        Some(
            in_same_bucket
                .or_else(|| (start + 1..self.heads.len()).find_map(|bucket| self.chain(bucket).last()))?
                .1,
        )
    }

    /// The same in a `Hashtable`, which is walked from its last bucket to its first.
    fn divided_after(&self, previous: Option<&Entry>, growths: &[u64]) -> Option<&Entry> {
        let order = |a: &Entry, b: &Entry| divided_order(a, b, self.heads.len(), growths);
        let start = previous.map_or(self.heads.len() - 1, |entry| self.bucket_of(entry.hash));
        (0..=start).rev().find_map(|bucket| {
            let entries = self.chain(bucket).map(|(_, entry)| entry);
            let later =
                entries.filter(|entry| previous.is_none_or(|previous| order(previous, entry).is_lt()));
            later.min_by(|a, b| order(a, b))
        })
    }

    /// A `Hashtable`'s empty buckets, as many as these.
    pub(super) fn divided_alike(&self) -> Buckets {
        Buckets::divided(self.heads.len(), self.load_factor)
    }

    pub(super) fn width(&self) -> usize {
        self.heads.len()
    }

    /// All that would be placed after `previous` if there were still `width` buckets, last first.
    pub(super) fn all_placed_after(&self, previous: Option<&Entry>, width: usize) -> Vec<Entry> {
        let place = |entry: &Entry| (entry.hash as usize & (width - 1), entry.serial);
        let is_later = |entry: &&Entry| Some(place(entry)) > previous.map(place);
        let mut later: Vec<_> = self.entries_from(0).filter(is_later).cloned().collect();
        later.sort_by_key(|entry| std::cmp::Reverse(place(entry)));
        later
    }
}
