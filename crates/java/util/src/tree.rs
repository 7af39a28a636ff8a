//! `TreeMap` and `TreeSet`. A range, a descending view and a set of keys are the same type over the same contents,
//! so each sees the changes of all.

use clj_runtime::order::Comparator;
use clj_runtime::sorted::MutableTree;
use clj_runtime::{Class, Object, Ref, Result, Trace, Value, classes, heap_type, members, seq, throw};

use super::changes::Removals;
use super::dictionary::{self, Dictionary, End, Entry, dictionary_methods};
use super::{TREE_KEYS, TREE_RANGE, comparators, entry, unsupported};

#[derive(Trace)]
struct Contents {
    map: MutableTree,
    removals: Removals,
    order: Comparator,
    /// What `comparator` gives.
    given_order: Value,
}

heap_type!(Contents);

impl Object for Contents {
    const CLASS: Option<&'static Class> = Some(&classes::OBJECT);
}

/// A key at which a range or a search stops or starts.
#[derive(Clone, Trace)]
struct Limit {
    key: Value,
    is_included: bool,
}

fn limit(key: &Value, is_included: bool) -> Option<Limit> {
    Some(Limit { key: key.clone(), is_included })
}

#[derive(Clone, Trace)]
pub(super) struct Tree {
    class: &'static Class,
    contents: Ref<Contents>,
    /// The least and the greatest key that it shows, in the order of the contents.
    low: Option<Limit>,
    high: Option<Limit>,
    is_descending: bool,
    is_read_only: bool,
}

heap_type!(Tree);

impl Tree {
    fn map(&self) -> &MutableTree {
        &self.contents.map
    }

    /// Clojure's order has a place for `nil`, and Java's natural one has none.
    fn check_key(&self, key: &Value) -> Result<()> {
        if key.is_nil() && self.contents.given_order.is_nil() {
            return Err(throw!(NULL_POINTER_EXCEPTION));
        }
        Ok(())
    }

    /// Whether `key` lies outside the high limit, or else the low one. A limit's own key is inside if `is_closed`.
    fn is_beyond(&self, key: &Value, upwards: bool, is_closed: bool) -> Result<bool> {
        let Some(limit) = (if upwards { &self.high } else { &self.low }) else { return Ok(false) };
        Ok(match self.contents.order.compare(key, &limit.key)? {
            0 => !(limit.is_included || is_closed),
            order => (order > 0) == upwards,
        })
    }

    fn spans(&self, key: &Value, is_closed: bool) -> Result<bool> {
        self.check_key(key)?;
        Ok(!self.is_beyond(key, false, is_closed)? && !self.is_beyond(key, true, is_closed)?)
    }

    fn value_of(&self, key: &Value) -> Result<Option<Value>> {
        if self.spans(key, false)? { self.map().get(key) } else { Ok(None) }
    }

    fn look_up(&self, key: &Value) -> Result<Option<Value>> {
        self.value_of(key)
    }

    /// The first entry met on the way `towards` one end, from `start` or else from the other end.
    fn nearest(&self, start: Option<Limit>, towards: End) -> Result<Option<Entry>> {
        let upwards = (towards == End::Last) != self.is_descending;
        let start = match start {
            Some(start) if !self.is_beyond(&start.key, !upwards, false)? => Some(start),
            _ => if upwards { &self.low } else { &self.high }.clone(),
        };
        let start = start.as_ref().map(|start| (&start.key, start.is_included));
        let Some((key, value)) = self.map().nearest(start, upwards)? else { return Ok(None) };
        Ok((!self.is_beyond(&key, upwards, false)?).then_some(Entry { key, value, hash: 0, serial: 0 }))
    }

    fn is_whole(&self) -> bool {
        self.low.is_none() && self.high.is_none()
    }

    fn check_writable(&self) -> Result<()> {
        if self.is_read_only { Err(unsupported()) } else { Ok(()) }
    }

    fn view(&self) -> Tree {
        Tree {
            class: if self.class.extends(&classes::MAP) { &TREE_RANGE } else { self.class },
            ..self.clone()
        }
    }

    fn comparator(&self) -> Value {
        let given = self.contents.given_order.clone();
        if self.is_descending { comparators::reversed(given) } else { given }
    }

    /// The view of the keys between two limits, which are in this view's own order.
    fn range(&self, from: Option<Limit>, to: Option<Limit>) -> Result<Ref<Tree>> {
        for (name, limit) in [("fromKey", &from), ("toKey", &to)] {
            if let Some(limit) = limit
                && !self.spans(&limit.key, !limit.is_included)?
            {
                return Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "{name} out of range"));
            }
        }
        let (low, high) = if self.is_descending { (to, from) } else { (from, to) };
        if let (Some(low), Some(high)) = (&low, &high)
            && self.contents.order.compare(&low.key, &high.key)? > 0
        {
            return Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "fromKey > toKey"));
        }
        let (low, high) = (low.or_else(|| self.low.clone()), high.or_else(|| self.high.clone()));
        Ok(Ref::new(Tree { low, high, ..self.view() }))
    }

    fn descending(&self) -> Tree {
        Tree { is_descending: !self.is_descending, ..self.view() }
    }

    fn keys(&self) -> Ref<Tree> {
        Ref::new(Tree { class: &TREE_KEYS, ..self.clone() })
    }
}

impl Dictionary for Ref<Tree> {
    fn size(&self) -> Result<usize> {
        if self.is_whole() {
            return Ok(self.map().count());
        }
        let mut last = None;
        let mut count = 0;
        while let Some(entry) = self.step(last.as_ref(), End::Last)? {
            (last, count) = (Some(entry), count + 1);
        }
        Ok(count)
    }

    fn stamp(&self) -> Result<usize> {
        Ok(self.contents.removals.stamp(self.map().count()))
    }

    fn put(&self, key: Value, value: Value) -> Result<Option<Value>> {
        if self.is_read_only || self.class == &TREE_KEYS {
            return Err(unsupported());
        }
        if !self.spans(&key, false)? {
            return Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "key out of range"));
        }
        if self.contents.given_order.is_nil() && self.map().count() == 0 {
            key.clone().checked_instance(&classes::COMPARABLE)?;
        }
        self.map().put(&key, &value)
    }

    fn rewrite(&self, entry: &Entry, value: Value) -> Result<()> {
        self.check_writable()?;
        self.map().get(&entry.key)?.map_or(Ok(()), |_| self.put(entry.key.clone(), value).map(drop))
    }

    fn remove(&self, key: &Value) -> Result<Option<Value>> {
        self.check_writable()?;
        let old = if self.spans(key, false)? { self.map().remove(key)? } else { None };
        Ok(old.inspect(|_| self.contents.removals.add(1)))
    }

    fn clear(&self) -> Result<()> {
        self.check_writable()?;
        if self.is_whole() {
            self.contents.removals.add(self.size()?);
            return self.map().clear();
        }
        let mut last = None;
        while let Some(entry) = self.step(last.as_ref(), End::Last)? {
            self.remove(&entry.key)?;
            last = Some(entry);
        }
        Ok(())
    }

    fn step(&self, from: Option<&Entry>, towards: End) -> Result<Option<Entry>> {
        clj_runtime::poll()?;
        self.nearest(from.and_then(|entry| limit(&entry.key, false)), towards)
    }

    fn reversed(&self) -> Value {
        Ref::new(self.descending()).into()
    }
}

impl Object for Tree {
    dictionary_methods!();
}

fn tree(this: &Value) -> Result<&Ref<Tree>> {
    this.expect(&super::TREE_MAP)
}

/// A tree of `class`, from a comparator, a collection to copy, or `nil`.
fn new_tree(class: &'static Class, start: Value) -> Result<Value> {
    let (given_order, source) = match start.downcast::<Tree>() {
        Some(tree) => (tree.comparator(), start),
        None if start.is_instance(&classes::COMPARATOR) => (start, Value::NIL),
        None => (Value::NIL, start),
    };
    let order = Comparator::new(given_order.clone())?;
    let map = MutableTree::new(order.clone())?;
    let contents = Ref::new(Contents { map, removals: Removals::default(), order, given_order });
    let tree = Tree { class, contents, low: None, high: None, is_descending: false, is_read_only: false };
    let tree = Ref::new(tree).into();
    dictionary::put_all(&tree, &source).map(|()| tree)
}

fn neighbour(this: &Value, key: &Value, is_included: bool, towards: End) -> Result<Option<Entry>> {
    let tree = tree(this)?;
    if tree.map().count() > 0 {
        tree.check_key(key)?;
    }
    tree.nearest(limit(key, is_included), towards)
}

fn key_of(entry: Result<Option<Entry>>) -> Result<Option<Value>> {
    Ok(entry?.map(|entry| entry.key))
}

fn end_key(this: &Value, end: End) -> Result<Value> {
    key_of(tree(this)?.end(end))?.ok_or_else(seq::no_such_element)
}

#[members]
impl (java::util::TreeMap, java::util::TreeSet) {
    fn new() -> Result<Value> {
        new_tree(Self::owner(), Value::NIL)
    }

    #[overload]
    fn new_with_comparator_or_coll(comparator_or_coll: Value) -> Result<Value> {
        new_tree(Self::owner(), comparator_or_coll)
    }

    fn clone(this: Value) -> Result<Value> {
        new_tree(Self::owner(), this)
    }
}

/// The members that maps and sets have under different names.
macro_rules! navigation {
    ($sorted:ident, $navigable:ident; $first:ident, $last:ident, $head:ident, $tail:ident, $sub:ident,
     $descending:ident, $lower:ident, $floor:ident, $ceiling:ident, $higher:ident) => {
        #[members]
        impl java::util::$sorted {
            fn comparator(this: &Value) -> Result<Value> {
                Ok(tree(this)?.comparator())
            }

            fn $first(this: &Value) -> Result<Value> {
                end_key(this, End::First)
            }

            fn $last(this: &Value) -> Result<Value> {
                end_key(this, End::Last)
            }

            fn $head(this: &Value, to: &Value) -> Result<Ref<Tree>> {
                tree(this)?.range(None, limit(to, false))
            }

            fn $tail(this: &Value, from: &Value) -> Result<Ref<Tree>> {
                tree(this)?.range(limit(from, true), None)
            }

            fn $sub(this: &Value, from: &Value, to: &Value) -> Result<Ref<Tree>> {
                tree(this)?.range(limit(from, true), limit(to, false))
            }
        }

        #[members]
        impl java::util::$navigable {
            fn $head(this: &Value, to: &Value, has_to: bool) -> Result<Ref<Tree>> {
                tree(this)?.range(None, limit(to, has_to))
            }

            fn $tail(this: &Value, from: &Value, has_from: bool) -> Result<Ref<Tree>> {
                tree(this)?.range(limit(from, has_from), None)
            }

            fn $sub(
                this: &Value,
                from: &Value,
                has_from: bool,
                to: &Value,
                has_to: bool,
            ) -> Result<Ref<Tree>> {
                tree(this)?.range(limit(from, has_from), limit(to, has_to))
            }

            fn $descending(this: &Value) -> Result<Value> {
                Ok(tree(this)?.reversed())
            }

            fn $lower(this: &Value, key: &Value) -> Result<Option<Value>> {
                key_of(neighbour(this, key, false, End::First))
            }

            fn $floor(this: &Value, key: &Value) -> Result<Option<Value>> {
                key_of(neighbour(this, key, true, End::First))
            }

            fn $ceiling(this: &Value, key: &Value) -> Result<Option<Value>> {
                key_of(neighbour(this, key, true, End::Last))
            }

            fn $higher(this: &Value, key: &Value) -> Result<Option<Value>> {
                key_of(neighbour(this, key, false, End::Last))
            }
        }
    };
}

navigation!(SortedMap, NavigableMap; first_key, last_key, head_map, tail_map, sub_map,
    descending_map, lower_key, floor_key, ceiling_key, higher_key);
navigation!(SortedSet, NavigableSet; first, last, head_set, tail_set, sub_set,
    descending_set, lower, floor, ceiling, higher);

#[members]
impl java::util::NavigableMap {
    fn lower_entry(this: &Value, key: &Value) -> Result<Option<Value>> {
        Ok(neighbour(this, key, false, End::First)?.map(entry::snapshot))
    }

    fn floor_entry(this: &Value, key: &Value) -> Result<Option<Value>> {
        Ok(neighbour(this, key, true, End::First)?.map(entry::snapshot))
    }

    fn ceiling_entry(this: &Value, key: &Value) -> Result<Option<Value>> {
        Ok(neighbour(this, key, true, End::Last)?.map(entry::snapshot))
    }

    fn higher_entry(this: &Value, key: &Value) -> Result<Option<Value>> {
        Ok(neighbour(this, key, false, End::Last)?.map(entry::snapshot))
    }

    fn navigable_key_set(this: &Value) -> Result<Ref<Tree>> {
        Ok(tree(this)?.keys())
    }

    fn descending_key_set(this: &Value) -> Result<Ref<Tree>> {
        Ok(tree(this)?.descending().keys())
    }
}

#[members]
impl java::util::NavigableSet {
    fn poll_first(this: &Value) -> Result<Option<Value>> {
        key_of(tree(this)?.poll(End::First))
    }

    fn poll_last(this: &Value) -> Result<Option<Value>> {
        key_of(tree(this)?.poll(End::Last))
    }

    fn descending_iterator(this: &Value) -> Result<Value> {
        super::walk::over(tree(this)?.reversed())
    }
}

/// The keys of `map` as a navigable set, if it is a tree.
pub(super) fn keys_of(map: &Value) -> Option<Value> {
    map.downcast::<Tree>().map(|tree| tree.keys().into())
}

fn read_only(this: &Value) -> Result<Ref<Tree>> {
    Ok(Ref::new(Tree { is_read_only: true, ..tree(this)?.view() }))
}

#[members]
impl java::util::Collections {
    fn unmodifiable_sorted_map(map: &Value) -> Result<Ref<Tree>> {
        read_only(map)
    }

    fn unmodifiable_navigable_map(map: &Value) -> Result<Ref<Tree>> {
        read_only(map)
    }

    fn unmodifiable_sorted_set(set: &Value) -> Result<Ref<Tree>> {
        read_only(set)
    }

    fn unmodifiable_navigable_set(set: &Value) -> Result<Ref<Tree>> {
        read_only(set)
    }
}
