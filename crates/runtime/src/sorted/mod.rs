//! Sorted maps and sets.

mod mutable;
mod tree;

pub use mutable::MutableTree;
use tree::Tree;

use crate::hashes::Hashes;
use crate::map::{self, Part, map_methods};
use crate::order::Comparator;
use crate::set::{self, set_methods};
use crate::user::Method;
use crate::{Class, Object, Ref, Result, Trace, Value, classes, equality, heap_type};

#[derive(Clone, Trace)]
struct SortedMap {
    tree: Tree,
    meta: Value,
}

#[derive(Clone, Trace)]
struct SortedSet {
    /// Every value is `nil`.
    tree: Tree,
    meta: Value,
}

heap_type!(SortedMap);
heap_type!(SortedSet);

/// `sorted-map-by` of alternating keys and values.
pub fn map(comparator: Comparator, items: Value) -> Result<Value> {
    let mut tree = Tree::new(comparator);
    map::for_each_pair(items, |key, value| tree.insert(key, value))?;
    Ok(Ref::new(SortedMap { tree, meta: Value::NIL }).into())
}

/// `sorted-set-by` of the items of a seqable value.
pub fn set(comparator: Comparator, items: Value) -> Result<Value> {
    let mut tree = Tree::new(comparator);
    items.into_items().try_for_each(|item| tree.insert(item?, Value::NIL))?;
    Ok(Ref::new(SortedSet { tree, meta: Value::NIL }).into())
}

/// The tree of a built-in sorted collection, and what its seqs give.
fn open(coll: &Value) -> Option<(&Tree, Part)> {
    let of_map = coll.downcast::<SortedMap>().map(|map| (&map.tree, Part::Entry));
    of_map.or_else(|| coll.downcast::<SortedSet>().map(|set| (&set.tree, Part::Key)))
}

/// The seq of a sorted collection in either direction.
pub fn seq(coll: &Value, ascending: bool) -> Result<Value> {
    match open(coll) {
        Some((tree, part)) => Ok(tree.seq_of(part, ascending)),
        None => Method::SortedSeq.call([coll.clone(), ascending.into()]),
    }
}

/// The same, without the items that come before `key` in that direction.
pub fn seq_from(coll: &Value, key: &Value, ascending: bool) -> Result<Value> {
    match open(coll) {
        Some((tree, part)) => tree.seq_from(key, part, ascending),
        None => Method::SeqFrom.call([coll.clone(), key.clone(), ascending.into()]),
    }
}

/// The order of a sorted collection's keys.
pub fn comparator(coll: &Value) -> Result<Comparator> {
    match open(coll) {
        Some((tree, _)) => Ok(tree.comparator.clone()),
        None => Comparator::new(Method::Comparator.call([coll.clone()])?),
    }
}

/// The key by which an item of a sorted collection's seq is sorted.
pub fn key_of(coll: &Value, item: &Value) -> Result<Value> {
    match open(coll) {
        Some((_, Part::Entry)) => map::entry_key(item),
        Some(_) => Ok(item.clone()),
        None => Method::EntryKey.call([coll.clone(), item.clone()]),
    }
}

/// Collections whose keys cannot be compared with each other are unequal.
fn unless_incomparable(same: Result<bool>) -> Result<bool> {
    match same {
        Err(thrown) if thrown.is_instance(&classes::CLASS_CAST_EXCEPTION) => {
            thrown.take();
            Ok(false)
        }
        same => same,
    }
}

impl Ref<SortedMap> {
    fn hashes(&self) -> &Hashes {
        &self.tree.hashes
    }

    fn pairs(&self) -> impl Iterator<Item = (&Value, &Value)> {
        self.tree.pairs()
    }

    fn lookup(&self, key: &Value) -> Result<Option<(&Value, &Value)>> {
        self.tree.lookup(key)
    }

    fn seq_of(&self, part: Part) -> Value {
        self.tree.seq_of(part, true)
    }
}

impl Object for SortedMap {
    map_methods!();

    const CLASS: Option<&'static Class> = Some(&classes::PERSISTENT_TREE_MAP);

    fn equiv(this: &Ref<Self>, other: &Value) -> Result<bool> {
        Ok(map::is_comparable(other)
            && unless_incomparable(map::same_entries(this.tree.count, this.pairs(), other, equality::equiv))?)
    }

    fn rseq(this: Ref<Self>) -> Result<Value> {
        seq(this.as_value(), false)
    }

    fn count(this: &Ref<Self>) -> Result<usize> {
        Ok(this.tree.count)
    }

    fn empty(this: &Ref<Self>) -> Result<Value> {
        map(this.tree.comparator.clone(), Value::NIL)?.with_meta(this.meta.clone())
    }

    fn assoc(mut this: Ref<Self>, key: Value, value: Value) -> Result<Value> {
        this.make_unique(0).tree.insert(key, value)?;
        Ok(this.into())
    }

    fn dissoc(mut this: Ref<Self>, key: &Value) -> Result<Value> {
        this.make_unique(0).tree.remove(key)?;
        Ok(this.into())
    }
}

impl Ref<SortedSet> {
    fn hashes(&self) -> &Hashes {
        &self.tree.hashes
    }

    fn members(&self) -> impl Iterator<Item = &Value> {
        self.tree.pairs().map(|(member, _)| member)
    }

    fn lookup(&self, item: &Value) -> Result<Option<&Value>> {
        Ok(self.tree.lookup(item)?.map(|(member, _)| member))
    }
}

impl Object for SortedSet {
    set_methods!();

    const CLASS: Option<&'static Class> = Some(&classes::PERSISTENT_TREE_SET);

    fn equals(this: &Ref<Self>, other: &Value) -> Result<bool> {
        unless_incomparable(set::same_members(this.as_value(), other))
    }

    fn seq(this: Ref<Self>) -> Result<Value> {
        seq(this.as_value(), true)
    }

    fn rseq(this: Ref<Self>) -> Result<Value> {
        seq(this.as_value(), false)
    }

    fn count(this: &Ref<Self>) -> Result<usize> {
        Ok(this.tree.count)
    }

    fn empty(this: &Ref<Self>) -> Result<Value> {
        set(this.tree.comparator.clone(), Value::NIL)?.with_meta(this.meta.clone())
    }

    fn conj(mut this: Ref<Self>, item: Value) -> Result<Value> {
        this.make_unique(0).tree.insert(item, Value::NIL)?;
        Ok(this.into())
    }

    fn disj(mut this: Ref<Self>, key: &Value) -> Result<Value> {
        this.make_unique(0).tree.remove(key)?;
        Ok(this.into())
    }
}
