//! `TreeMap` and `TreeSet`: a persistent sorted map in a cell.

use clj_runtime::order::Comparator;
use clj_runtime::{
    Class, Guarded, Object, Ref, Result, Value, Visitor, builtins, classes, heap_type, map, seq, sorted,
};

use super::dictionary::{self, Dictionary, Entry, dictionary_methods};

pub(super) struct Tree {
    class: &'static Class,
    map: Guarded<Value>,
}

heap_type!(Tree);

impl Tree {
    fn value_of(&self, key: &Value) -> Result<Option<Value>> {
        self.map.get().get(key)
    }
}

impl Dictionary for Ref<Tree> {
    fn size(&self) -> usize {
        self.map.get().count().unwrap_or_default()
    }

    fn put(&self, key: Value, value: Value) -> Result<Option<Value>> {
        let old = self.value_of(&key)?;
        self.map.set(self.map.get().assoc(key, value)?);
        Ok(old)
    }

    fn remove(&self, key: &Value) -> Result<Option<Value>> {
        let old = self.value_of(key)?;
        self.map.set(self.map.get().dissoc(key)?);
        Ok(old)
    }

    fn clear(&self) -> Result<()> {
        self.map.get().empty().map(|empty| self.map.set(empty))
    }

    fn entry_after(&self, previous: Option<&Entry>) -> Result<Option<Entry>> {
        let entry = match previous {
            Some(previous) => nearest(self.as_value(), &previous.key, Bound::Higher)?,
            None => end(self.as_value(), true)?,
        };
        let pair = entry.non_nil().as_ref().map(map::split_entry).transpose()?;
        Ok(pair.map(|(key, value)| Entry { key, value, hash: 0, serial: 0 }))
    }
}

impl Object for Tree {
    dictionary_methods!();

    fn visit(&self, visitor: &mut Visitor) {
        visitor.all(&self.map);
    }
}

fn contents(this: &Value) -> Result<Value> {
    Ok(this.expect::<Tree>(&super::SORTED_MAP)?.map.get())
}

/// A tree of `class`, from a comparator, a collection to copy, or `nil`.
fn new_tree(class: &'static Class, start: Value) -> Result<Value> {
    let is_comparator = start.is_instance(&classes::COMPARATOR);
    let (comparator, source) = match start.downcast::<Tree>() {
        Some(tree) => (sorted::comparator(&tree.map.get())?, start),
        None if is_comparator => (Comparator::new(start)?, Value::NIL),
        None => (Comparator::NATURAL, start),
    };
    let tree =
        Ref::new_cyclic(Tree { class, map: Guarded::new(sorted::map(comparator, Value::NIL)?) }).into();
    dictionary::put_all(&tree, &source).map(|()| tree)
}

/// A side of a key, with or without the key itself.
#[derive(Clone, Copy, PartialEq)]
enum Bound {
    Lower,
    Floor,
    Ceiling,
    Higher,
}

/// The seq of the entries on one side of `key`, going away from it.
fn beyond(map: &Value, key: &Value, bound: Bound) -> Result<Value> {
    let entries = sorted::seq_from(map, key, matches!(bound, Bound::Ceiling | Bound::Higher))?;
    if matches!(bound, Bound::Lower | Bound::Higher) && map.contains(key)? {
        entries.next()
    } else {
        Ok(entries)
    }
}

fn nearest(this: &Value, key: &Value, bound: Bound) -> Result<Value> {
    beyond(&contents(this)?, key, bound)?.first()
}

/// The first or last entry, or `nil`.
fn end(this: &Value, is_first: bool) -> Result<Value> {
    sorted::seq(&contents(this)?, is_first)?.first()
}

fn end_key(this: &Value, is_first: bool) -> Result<Value> {
    end(this, is_first)?.non_nil().ok_or_else(seq::no_such_element)?.first()
}

fn poll_end(this: &Value, is_first: bool) -> Result<Value> {
    let entry = end(this, is_first)?;
    if !entry.is_nil() {
        dictionary::expect(this)?.remove(&entry.first()?)?;
    }
    Ok(entry)
}

/// A copy of the part of a tree on one side of `key`.
fn part(this: &Value, key: &Value, bound: Bound) -> Result<Value> {
    let whole = contents(this)?;
    let map =
        beyond(&whole, key, bound)?.into_items().try_fold(whole.empty()?, |map, entry| map.conj(entry?))?;
    Ok(Ref::new_cyclic(Tree { class: this.class(), map: Guarded::new(map) }).into())
}

fn head(this: &Value, key: &Value, inclusive: bool) -> Result<Value> {
    part(this, key, if inclusive { Bound::Floor } else { Bound::Lower })
}

fn tail(this: &Value, key: &Value, inclusive: bool) -> Result<Value> {
    part(this, key, if inclusive { Bound::Ceiling } else { Bound::Higher })
}

macro_rules! tree_class {
    ($table:ident in $name:literal, [$first:literal $last:literal $head:literal $tail:literal $between:literal],
     [$($nearest:literal $bound:ident)*] $($member:tt)*) => {
        builtins! { pub static $table in $name;
            "new" {
                fn() -> Result<Value> { new_tree(&super::$table, Value::NIL) }
                fn(comparator_or_coll: Value) -> Result<Value> { new_tree(&super::$table, comparator_or_coll) }
            }
            ".clone" { fn(this: Value) -> Result<Value> { new_tree(&super::$table, this) } }
            $first { fn(this: &Value) -> Result<Value> { end_key(this, true) } }
            $last { fn(this: &Value) -> Result<Value> { end_key(this, false) } }
            $head {
                fn(this: &Value, to: &Value) -> Result<Value> { head(this, to, false) }
                fn(this: &Value, to: &Value, inclusive: bool) -> Result<Value> { head(this, to, inclusive) }
            }
            $tail {
                fn(this: &Value, from: &Value) -> Result<Value> { tail(this, from, true) }
                fn(this: &Value, from: &Value, inclusive: bool) -> Result<Value> { tail(this, from, inclusive) }
            }
            $between {
                fn(this: &Value, from: &Value, to: &Value) -> Result<Value> { head(&tail(this, from, true)?, to, false) }
                fn(this: &Value, from: &Value, has_from: bool, to: &Value, has_to: bool) -> Result<Value> {
                    head(&tail(this, from, has_from)?, to, has_to)
                }
            }
            $($nearest { fn(this: &Value, key: &Value) -> Result<Value> { nearest(this, key, Bound::$bound)?.first() } })*
            $($member)*
        }
    };
}

tree_class! { TREE_MAP in "java.util.TreeMap", [".firstKey" ".lastKey" ".headMap" ".tailMap" ".subMap"],
    [".lowerKey" Lower ".floorKey" Floor ".ceilingKey" Ceiling ".higherKey" Higher]
    ".lowerEntry" { fn(this: &Value, key: &Value) -> Result<Value> { nearest(this, key, Bound::Lower) } }
    ".floorEntry" { fn(this: &Value, key: &Value) -> Result<Value> { nearest(this, key, Bound::Floor) } }
    ".ceilingEntry" { fn(this: &Value, key: &Value) -> Result<Value> { nearest(this, key, Bound::Ceiling) } }
    ".higherEntry" { fn(this: &Value, key: &Value) -> Result<Value> { nearest(this, key, Bound::Higher) } }
    ".firstEntry" { fn(this: &Value) -> Result<Value> { end(this, true) } }
    ".lastEntry" { fn(this: &Value) -> Result<Value> { end(this, false) } }
    ".pollFirstEntry" { fn(this: &Value) -> Result<Value> { poll_end(this, true) } }
    ".pollLastEntry" { fn(this: &Value) -> Result<Value> { poll_end(this, false) } }
}

tree_class! { TREE_SET in "java.util.TreeSet", [".first" ".last" ".headSet" ".tailSet" ".subSet"],
    [".lower" Lower ".floor" Floor ".ceiling" Ceiling ".higher" Higher]
    ".pollFirst" { fn(this: &Value) -> Result<Value> { poll_end(this, true)?.first() } }
    ".pollLast" { fn(this: &Value) -> Result<Value> { poll_end(this, false)?.first() } }
}
