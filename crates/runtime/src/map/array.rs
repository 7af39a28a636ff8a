//! Small maps, searched from end to end.

use super::{ARRAY_LIMIT, HashMap, Part, map_methods};
use crate::hashes::InlineHashes;
use crate::heap::Static;
use crate::seq::{Cursor, Walk};
use crate::{Class, Keyword, Object, Ref, Result, Trace, Value, classes, equality, heap_type};

/// A map whose keys and values follow the struct by turns, in the order they were added.
#[derive(Clone, Trace)]
#[repr(C)]
pub struct ArrayMap {
    pub(super) meta: Value,
}

/// Which of `pairs` has `key`.
#[inline(always)]
pub(super) fn position(pairs: &[[Value; 2]], key: &Value) -> Result<Option<usize>> {
    if key.is_a::<Keyword>() {
        Ok(pairs.iter().position(|[candidate, _]| candidate.is(key)))
    } else {
        position_by_equiv(pairs, key)
    }
}

fn position_by_equiv(pairs: &[[Value; 2]], key: &Value) -> Result<Option<usize>> {
    if let Some(text) = key.as_str() {
        // Keys of one length mostly differ at an end, which saves a call.
        let ends =
            |text: &str| (text.len(), text.as_bytes().first().copied(), text.as_bytes().last().copied());
        let is_same = |other: &str| ends(other) == ends(text) && other == text;
        return Ok(pairs.iter().position(|[candidate, _]| candidate.as_str().is_some_and(is_same)));
    }
    for (index, [candidate, _]) in pairs.iter().enumerate() {
        if equality::equiv(key, candidate)? {
            return Ok(Some(index));
        }
    }
    Ok(None)
}

impl ArrayMap {
    #[inline]
    pub(super) fn empty_map() -> Ref<ArrayMap> {
        static EMPTY: Static<ArrayMap> = Static::new(ArrayMap { meta: Value::NIL });
        EMPTY.get()
    }

    /// Stores a pair, unless that needs more than `limit` entries: then it gives a hash map instead.
    #[inline(always)]
    pub(super) fn insert(
        this: &mut Ref<Self>,
        key: Value,
        value: Value,
        limit: usize,
    ) -> Result<Option<Ref<HashMap>>> {
        match position(this.table(), &key)? {
            Some(index) if this.table()[index][1].is(&value) => {}
            Some(index) => this.make_unique(0).items_mut()[2 * index + 1] = value,
            None if this.table().len() >= limit => return this.outgrow(key, value).map(Some),
            None => {
                let map = this.make_unique(2);
                map.push(key);
                map.push(value);
            }
        }
        Ok(None)
    }

    /// Adds the pairs of `added` to `map`. While that is an array map, it is copied or moved once at most.
    pub(super) fn merge(mut map: Value, added: &Ref<ArrayMap>) -> Result<Value> {
        for (done, [key, value]) in added.table().iter().enumerate() {
            if let Some(this) = map.downcast_mut::<ArrayMap>() {
                let (len, place) = (this.table().len(), position(this.table(), key)?);
                let spare = 2 * (added.table().len() - done).min(ARRAY_LIMIT.saturating_sub(len));
                match place {
                    Some(index) if this.table()[index][1].is(value) => continue,
                    Some(index) => this.make_unique(spare).items_mut()[2 * index + 1] = value.clone(),
                    None if spare == 0 => map = this.outgrow(key.clone(), value.clone())?.into(),
                    None => {
                        let this = this.make_unique(spare);
                        this.reserve(2 * len + spare);
                        this.extend_from_slice(&added.table()[done]);
                    }
                }
            } else {
                map = map.assoc(key.clone(), value.clone())?;
            }
        }
        Ok(map)
    }

    /// `dissoc!`, which fills the gap with the last entry.
    pub(crate) fn swap_remove(this: &mut Ref<Self>, key: &Value) -> Result<()> {
        if let Some(index) = position(this.table(), key)? {
            let last = this.table().len() - 1;
            let map = this.make_unique(0);
            map.items_mut().as_chunks_mut::<2>().0.swap(index, last);
            map.truncate(2 * last);
        }
        Ok(())
    }
}

impl Ref<ArrayMap> {
    #[inline(always)]
    fn table(&self) -> &[[Value; 2]] {
        self.items().as_chunks().0
    }

    fn hashes(&self) -> InlineHashes<'_, ArrayMap> {
        InlineHashes(self)
    }

    pub(super) fn pairs(&self) -> impl Iterator<Item = (&Value, &Value)> {
        self.table().iter().map(|[key, value]| (key, value))
    }

    #[inline(always)]
    pub(super) fn lookup(&self, key: &Value) -> Result<Option<(&Value, &Value)>> {
        let table = self.table();
        Ok(position(table, key)?.map(|index| (&table[index][0], &table[index][1])))
    }

    pub(super) fn seq_of(self, part: Part) -> Value {
        if self.items().is_empty() { Value::NIL } else { PairCursor { map: self, index: 0, part }.into_seq() }
    }

    #[inline(never)]
    fn outgrow(&self, key: Value, value: Value) -> Result<Ref<HashMap>> {
        let mut map = HashMap::empty_map();
        for (key, value) in self.pairs().chain([(&key, &value)]) {
            HashMap::insert(&mut map, key.clone(), value.clone())?;
        }
        map.make_unique(0).meta = self.meta.clone();
        Ok(map)
    }
}

impl Object for ArrayMap {
    map_methods!();

    const CLASS: Option<&'static Class> = Some(&classes::PERSISTENT_ARRAY_MAP);

    fn equiv(this: &Ref<Self>, other: &Value) -> Result<bool> {
        Ok(super::is_comparable(other)
            && super::same_entries(this.table().len(), this.pairs(), other, equality::equiv)?)
    }

    fn count(this: &Ref<Self>) -> Result<usize> {
        Ok(this.table().len())
    }

    fn empty(this: &Ref<Self>) -> Result<Value> {
        super::empty().with_meta(this.meta.clone())
    }

    #[inline]
    fn assoc(mut this: Ref<Self>, key: Value, value: Value) -> Result<Value> {
        Ok(ArrayMap::insert(&mut this, key, value, ARRAY_LIMIT)?.map_or_else(|| this.into(), Value::from))
    }

    fn dissoc(mut this: Ref<Self>, key: &Value) -> Result<Value> {
        if let Some(index) = position(this.table(), key)? {
            let map = this.make_unique(0);
            map.remove(2 * index + 1);
            map.remove(2 * index);
        }
        Ok(this.into())
    }
}

#[derive(Clone, Trace)]
struct PairCursor {
    map: Ref<ArrayMap>,
    index: usize,
    #[trace(plain)]
    part: Part,
}

type PairSeq = Walk<PairCursor>;
heap_type!(PairSeq);

impl Cursor for PairCursor {
    fn class(&self) -> &'static Class {
        self.part.class(&classes::PERSISTENT_ARRAY_MAP_SEQ)
    }

    fn current(&self) -> Result<Value> {
        let [key, value] = &self.map.table()[self.index];
        Ok(self.part.of(key, value))
    }

    fn advance(&mut self) -> Result<bool> {
        self.index += 1;
        Ok(self.index < self.map.table().len())
    }

    fn remaining(&self) -> Option<usize> {
        Some(self.map.table().len() - self.index)
    }
}
