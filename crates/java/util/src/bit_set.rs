//! `BitSet`.

use std::fmt::Write;
use std::ops::Range;

use clj_runtime::array::{self, class};
use clj_runtime::{
    Class, Guarded, Object, Ref, Result, Text, Trace, Value, heap_type, members, number, throw,
};

use super::{buffer, int, items_of, stream};

clj_runtime::classes! {
    BIT_SET = "java.util.BitSet";
}

const WORD: usize = u64::BITS as usize;

#[derive(Clone, Trace)]
#[trace(plain)]
struct Bits {
    /// The last is not zero.
    words: Vec<u64>,
    /// How many words Java would have made room for, which `size` shows.
    room: usize,
}

/// For each word that `places` touch: its index, and the bits of it that they cover.
fn masks(places: Range<usize>) -> impl Iterator<Item = (usize, u64)> {
    let below =
        |place: usize, index: usize| !u64::MAX.unbounded_shl(place.saturating_sub(index * WORD) as u32);
    let words = if places.is_empty() { 0..0 } else { places.start / WORD..places.end.div_ceil(WORD) };
    words.map(move |index| (index, below(places.end, index) & !below(places.start, index)))
}

impl Bits {
    fn of(words: Vec<u64>) -> Bits {
        let mut bits = Bits { words, room: 0 };
        bits.trim();
        Bits { room: bits.words.len(), ..bits }
    }

    fn word(&self, index: usize) -> u64 {
        self.words.get(index).copied().unwrap_or(0)
    }

    fn length(&self) -> usize {
        self.words.last().map_or(0, |last| self.words.len() * WORD - last.leading_zeros() as usize)
    }

    fn trim(&mut self) {
        while self.words.pop_if(|word| *word == 0).is_some() {}
    }

    /// Changes each of `count` words that `masks` names.
    fn combine(
        &mut self,
        count: usize,
        masks: impl Iterator<Item = (usize, u64)>,
        with: fn(u64, u64) -> u64,
    ) {
        if count > self.room {
            self.room = count.max(2 * self.room);
        }
        self.words.resize(count.max(self.words.len()), 0);
        masks
            .take_while(|(index, _)| *index < count)
            .for_each(|(index, mask)| self.words[index] = with(self.words[index], mask));
        self.trim();
    }

    fn fill(&mut self, places: Range<usize>, is_set: bool) {
        match is_set {
            _ if places.is_empty() => {}
            true => self.combine(places.end.div_ceil(WORD), masks(places), |word, mask| word | mask),
            false => self.combine(self.words.len(), masks(places), |word, mask| word & !mask),
        }
    }

    /// The first place from `start` whose bit differs from those of `skipped`.
    fn next(&self, start: usize, skipped: u64) -> Option<usize> {
        masks(start..start.max(self.words.len() * WORD) + 1).find_map(|(index, mask)| {
            let found = (self.word(index) ^ skipped) & mask;
            (found != 0).then(|| index * WORD + found.trailing_zeros() as usize)
        })
    }

    /// The same, going down from just below `end`.
    fn previous(&self, end: usize, skipped: u64) -> Option<usize> {
        let end = if skipped == 0 { end.min(self.length()) } else { end };
        (0..end.div_ceil(WORD)).rev().find_map(|index| {
            let (_, mask) = masks(index * WORD..end).next()?;
            Some(index * WORD + ((self.word(index) ^ skipped) & mask).checked_ilog2()? as usize)
        })
    }

    fn places(&self) -> impl Iterator<Item = usize> {
        std::iter::successors(self.next(0, 0), |place| self.next(place + 1, 0))
    }
}

#[derive(Trace)]
struct BitSet(Guarded<Bits>);

heap_type!(BitSet);

fn new_set(bits: Bits) -> Ref<BitSet> {
    Ref::new(BitSet(Guarded::new(bits)))
}

fn read<R>(this: &Value, look: impl FnOnce(&Bits) -> R) -> Result<R> {
    Ok(this.expect::<BitSet>(&BIT_SET)?.0.read(look))
}

fn update(this: &Value, change: impl FnOnce(&mut Bits)) -> Result<()> {
    this.expect::<BitSet>(&BIT_SET).map(|set| set.0.update(change))
}

fn place(name: &str, index: i32) -> Result<usize> {
    index.try_into().map_err(|_| throw!(INDEX_OUT_OF_BOUNDS_EXCEPTION, "{name} < 0: {index}"))
}

fn single(index: i32) -> Result<Range<usize>> {
    place("bitIndex", index).map(|place| place..place + 1)
}

fn span(from: i32, to: i32) -> Result<Range<usize>> {
    let places = place("fromIndex", from)?..place("toIndex", to)?;
    (from <= to)
        .then_some(places)
        .ok_or_else(|| throw!(INDEX_OUT_OF_BOUNDS_EXCEPTION, "fromIndex: {from} > toIndex: {to}"))
}

fn fill(this: &Value, places: Range<usize>, is_set: bool) -> Result<()> {
    update(this, |bits| bits.fill(places, is_set))
}

fn flip(this: &Value, places: Range<usize>) -> Result<()> {
    let count = if places.is_empty() { 0 } else { places.end.div_ceil(WORD) };
    update(this, |bits| bits.combine(count, masks(places), |word, mask| word ^ mask))
}

fn combine(this: &Value, other: &Value, with: fn(u64, u64) -> u64) -> Result<()> {
    let other = read(other, Bits::clone)?;
    update(this, |bits| {
        let count = if with(0, 1) == 0 { bits.words.len() } else { bits.words.len().max(other.words.len()) };
        bits.combine(count, (0..).map(|index| (index, other.word(index))), with);
    })
}

fn previous(this: &Value, from: i32, skipped: u64) -> Result<i32> {
    let end = usize::try_from(i64::from(from) + 1);
    let end = end.map_err(|_| throw!(INDEX_OUT_OF_BOUNDS_EXCEPTION, "fromIndex < -1: {from}"))?;
    read(this, |bits| bits.previous(end, skipped).map_or(-1, int))
}

fn next(this: &Value, from: i32, skipped: u64) -> Result<i32> {
    let start = place("fromIndex", from)?;
    read(this, |bits| bits.next(start, skipped).map_or(-1, int))
}

impl Object for BitSet {
    const CLASS: Option<&'static Class> = Some(&BIT_SET);

    fn equals(this: &Ref<Self>, other: &Value) -> Result<bool> {
        let words = |set: &Ref<BitSet>| set.0.read(|bits| bits.words.clone());
        Ok(other.downcast().is_some_and(|other| words(this) == words(other)))
    }

    fn hash_code(this: &Ref<Self>) -> Result<i32> {
        let mix = |hash: u64, (word, place): (&u64, u64)| hash ^ word.wrapping_mul(place);
        let hash = this.0.read(|bits| bits.words.iter().zip(1..).fold(1234, mix));
        Ok((hash >> 32 ^ hash) as i32)
    }

    fn write_string(this: &Ref<Self>, out: &mut Text) -> Result<()> {
        let places: Vec<_> = this.0.read(|bits| bits.places().map(|place| place.to_string()).collect());
        _ = write!(out, "{{{}}}", places.join(", "));
        Ok(())
    }
}

#[members]
impl java::util::BitSet {
    fn new() -> Ref<BitSet> {
        new_set(Bits { words: Vec::new(), room: 1 })
    }

    #[overload]
    fn new_with_room(count: i32) -> Result<Ref<BitSet>> {
        let count = usize::try_from(count)
            .map_err(|_| throw!(NEGATIVE_ARRAY_SIZE_EXCEPTION, "nbits < 0: {count}"))?;
        Ok(new_set(Bits { words: Vec::new(), room: count.div_ceil(WORD) }))
    }

    fn value_of(source: &Value) -> Result<Ref<BitSet>> {
        let source =
            if source.as_array().is_some() { source.clone() } else { buffer::remaining_array(source)? };
        let little_endian = |bytes: &[u8]| bytes.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte));
        Ok(new_set(Bits::of(if source.class() == &class::BYTES {
            array::to_bytes(&source)?.chunks(8).map(little_endian).collect()
        } else {
            items_of(&source)?.iter().map(|word| Ok(number::to_long(word)? as u64)).collect::<Result<_>>()?
        })))
    }

    fn clone(this: &Value) -> Result<Ref<BitSet>> {
        read(this, Bits::clone).map(new_set)
    }

    fn get(this: &Value, index: i32) -> Result<bool> {
        let place = place("bitIndex", index)?;
        read(this, |bits| bits.word(place / WORD) >> (place % WORD) & 1 == 1)
    }

    #[overload]
    fn get_range(this: &Value, from: i32, to: i32) -> Result<Ref<BitSet>> {
        let Range { start, end } = span(from, to)?;
        let part = read(this, |bits| {
            let (first, shift) = (start / WORD, (start % WORD) as u32);
            let word = |index: usize| {
                bits.word(index) >> shift | bits.word(index + 1).unbounded_shl(u64::BITS - shift)
            };
            let masks = masks(0..end.min(bits.length()).saturating_sub(start));
            masks.map(|(index, mask)| word(first + index) & mask).collect::<Vec<_>>()
        })?;
        Ok(new_set(Bits { room: part.len(), ..Bits::of(part) }))
    }

    fn set(this: &Value, index: i32) -> Result<()> {
        fill(this, single(index)?, true)
    }

    #[overload]
    fn set_range(this: &Value, from: i32, to: i32) -> Result<()> {
        fill(this, span(from, to)?, true)
    }

    #[overload]
    fn set_to(this: &Value, index: i32, is_set: bool) -> Result<()> {
        fill(this, single(index)?, is_set)
    }

    #[overload]
    fn set_range_to(this: &Value, from: i32, to: i32, is_set: bool) -> Result<()> {
        fill(this, span(from, to)?, is_set)
    }

    fn clear(this: &Value) -> Result<()> {
        update(this, |bits| bits.words.clear())
    }

    #[overload]
    fn clear_one(this: &Value, index: i32) -> Result<()> {
        fill(this, single(index)?, false)
    }

    #[overload]
    fn clear_range(this: &Value, from: i32, to: i32) -> Result<()> {
        fill(this, span(from, to)?, false)
    }

    fn flip(this: &Value, index: i32) -> Result<()> {
        flip(this, single(index)?)
    }

    #[overload]
    fn flip_range(this: &Value, from: i32, to: i32) -> Result<()> {
        flip(this, span(from, to)?)
    }

    fn and(this: &Value, other: &Value) -> Result<()> {
        combine(this, other, |ours, theirs| ours & theirs)
    }

    fn and_not(this: &Value, other: &Value) -> Result<()> {
        combine(this, other, |ours, theirs| ours & !theirs)
    }

    fn or(this: &Value, other: &Value) -> Result<()> {
        combine(this, other, |ours, theirs| ours | theirs)
    }

    fn xor(this: &Value, other: &Value) -> Result<()> {
        combine(this, other, |ours, theirs| ours ^ theirs)
    }

    fn intersects(this: &Value, other: &Value) -> Result<bool> {
        let other = read(other, Bits::clone)?;
        read(this, |bits| bits.words.iter().zip(&other.words).any(|(ours, theirs)| ours & theirs != 0))
    }

    fn next_set_bit(this: &Value, from: i32) -> Result<i32> {
        next(this, from, 0)
    }

    fn next_clear_bit(this: &Value, from: i32) -> Result<i32> {
        next(this, from, u64::MAX)
    }

    fn previous_set_bit(this: &Value, from: i32) -> Result<i32> {
        previous(this, from, 0)
    }

    fn previous_clear_bit(this: &Value, from: i32) -> Result<i32> {
        previous(this, from, u64::MAX)
    }

    fn cardinality(this: &Value) -> Result<i32> {
        read(this, |bits| int(bits.words.iter().map(|word| word.count_ones() as usize).sum()))
    }

    fn is_empty(this: &Value) -> Result<bool> {
        read(this, |bits| bits.words.is_empty())
    }

    fn length(this: &Value) -> Result<i32> {
        read(this, |bits| int(bits.length()))
    }

    fn size(this: &Value) -> Result<i32> {
        read(this, |bits| int(bits.room * WORD))
    }

    fn stream(this: &Value) -> Result<Value> {
        Ok(stream::of_ints(read(this, Bits::clone)?.places().map(int)))
    }

    fn to_long_array(this: &Value) -> Result<Value> {
        array::from_items(
            &class::LONG,
            read(this, Bits::clone)?.words.into_iter().map(|word| Value::from(word as i64)),
        )
    }

    fn to_byte_array(this: &Value) -> Result<Value> {
        let bits = read(this, Bits::clone)?;
        let bytes = bits.words.iter().flat_map(|word| word.to_le_bytes()).take(bits.length().div_ceil(8));
        Ok(array::from_bytes(&bytes.collect::<Vec<_>>()))
    }
}
