//! The AVL tree under sorted maps and sets. Like the tries, it changes in place the nodes that no
//! other version shares.

use std::cmp::Ordering;

use smallvec::SmallVec;

use crate::map::Part;
use crate::order::Comparator;
use crate::seq::{Cons, Cursor, Walk};
use crate::{Class, Object, Ref, Result, Trace, Value, Visitor, classes, heap_type, number, throw};

type Link = Option<Ref<Node>>;

/// An index into a node's children.
type Side = usize;
const LOWER: Side = 0;
const HIGHER: Side = 1;

#[derive(Clone)]
struct Node {
    key: Value,
    value: Value,
    children: [Link; 2],
    /// The heights of a node's children differ by at most one.
    height: u8,
}

heap_type!(Node);

impl Object for Node {
    const CLASS: Option<&'static Class> = Some(&classes::OBJECT);

    fn visit(&self, visitor: &mut Visitor) {
        visitor.value(&self.key);
        visitor.value(&self.value);
        visitor.all(self.children.as_slice());
    }
}

impl Node {
    fn height_on(&self, side: Side) -> u8 {
        self.children[side].as_ref().map_or(0, |child| child.height)
    }

    fn measure(&mut self) {
        self.height = 1 + self.height_on(LOWER).max(self.height_on(HIGHER));
    }
}

/// Lifts the child on `side` into its parent's place.
fn rotate(node: &mut Ref<Node>, side: Side) {
    let parent = node.make_unique(0);
    let Some(mut child) = parent.children[side].take() else { return };
    parent.children[side] = child.make_unique(0).children[1 - side].take();
    parent.measure();
    let parent = std::mem::replace(node, child);
    let lifted = node.make_unique(0);
    lifted.children[1 - side] = Some(parent);
    lifted.measure();
}

fn rebalance(node: &mut Ref<Node>) {
    let parent = node.make_unique(0);
    let tall = Side::from(parent.height_on(HIGHER) > parent.height_on(LOWER));
    if parent.height_on(tall) - parent.height_on(1 - tall) < 2 {
        return parent.measure();
    }
    if let Some(child) = &mut parent.children[tall]
        && child.height_on(1 - tall) > child.height_on(tall)
    {
        rotate(child, 1 - tall);
    }
    rotate(node, tall);
}

/// The side of `node` where `key` belongs, or `None` if it is the node's own.
#[inline]
fn side_for(key: &Value, node: &Node, comparator: &Comparator) -> Result<Option<Side>> {
    Ok(match comparator.compare(key, &node.key)?.cmp(&0) {
        Ordering::Less => Some(LOWER),
        Ordering::Equal => None,
        Ordering::Greater => Some(HIGHER),
    })
}

/// Returns whether the key is new.
fn insert(link: &mut Link, key: Value, value: Value, comparator: &Comparator) -> Result<bool> {
    let Some(node) = link else {
        *link = Some(Ref::new(Node { key, value, children: [None, None], height: 1 }));
        return Ok(true);
    };
    let Some(side) = side_for(&key, node, comparator)? else {
        node.make_unique(0).value = value;
        return Ok(false);
    };
    let is_new = insert(&mut node.make_unique(0).children[side], key, value, comparator)?;
    rebalance(node);
    Ok(is_new)
}

/// Returns whether the key was there.
fn remove(link: &mut Link, key: &Value, comparator: &Comparator) -> Result<bool> {
    let Some(node) = link else { return Ok(false) };
    let side = side_for(key, node, comparator)?;
    let edited = node.make_unique(0);
    let was_there = match side {
        Some(side) => remove(&mut edited.children[side], key, comparator)?,
        None => {
            let Some(successor) = take_lowest(&mut edited.children[HIGHER]) else {
                *link = edited.children[LOWER].take();
                return Ok(true);
            };
            (edited.key, edited.value) = successor;
            true
        }
    };
    rebalance(node);
    Ok(was_there)
}

fn take_lowest(link: &mut Link) -> Option<(Value, Value)> {
    let node = link.as_mut()?;
    let edited = node.make_unique(0);
    if let Some(lowest) = take_lowest(&mut edited.children[LOWER]) {
        rebalance(node);
        return Some(lowest);
    }
    let lowest = (edited.key.take(), edited.value.take());
    *link = edited.children[HIGHER].take();
    Some(lowest)
}

/// Pairs in the order of their keys.
#[derive(Clone)]
pub(super) struct Tree {
    root: Link,
    pub(super) count: usize,
    pub(super) comparator: Comparator,
}

impl Tree {
    pub(super) fn new(comparator: Comparator) -> Tree {
        Tree { root: None, count: 0, comparator }
    }

    pub(super) fn lookup(&self, key: &Value) -> Result<Option<(&Value, &Value)>> {
        let mut link = &self.root;
        while let Some(node) = link {
            match side_for(key, node, &self.comparator)? {
                Some(side) => link = &node.children[side],
                None => return Ok(Some((&node.key, &node.value))),
            }
        }
        Ok(None)
    }

    pub(super) fn insert(&mut self, key: Value, value: Value) -> Result<()> {
        let is_comparable =
            || key.is_nil() || number::is_number(&key) || key.is_instance(&classes::COMPARABLE);
        if self.root.is_none() && self.comparator.is_natural() && !is_comparable() {
            return Err(throw!(
                CLASS_CAST_EXCEPTION,
                "Default comparator requires nil, Number, or Comparable: {key}"
            ));
        }
        self.count += usize::from(insert(&mut self.root, key, value, &self.comparator)?);
        Ok(())
    }

    pub(super) fn remove(&mut self, key: &Value) -> Result<()> {
        self.count -= usize::from(remove(&mut self.root, key, &self.comparator)?);
        Ok(())
    }

    pub(super) fn pairs(&self) -> impl Iterator<Item = (&Value, &Value)> {
        let (mut above, mut link) = (SmallVec::<[&Node; 24]>::new(), &self.root);
        std::iter::from_fn(move || {
            while let Some(node) = link {
                above.push(node);
                link = &node.children[LOWER];
            }
            let node = above.pop()?;
            link = &node.children[HIGHER];
            Some((&node.key, &node.value))
        })
    }

    pub(super) fn seq_of(&self, part: Part, ascending: bool) -> Value {
        let mut cursor = TreeCursor { pending: Value::NIL, onward: ascending.into(), part };
        cursor.descend(&self.root);
        cursor.into_seq_or_nil()
    }

    /// The seq that starts at `key`, or at the first key after it in that direction.
    pub(super) fn seq_from(&self, key: &Value, part: Part, ascending: bool) -> Result<Value> {
        let mut cursor = TreeCursor { pending: Value::NIL, onward: ascending.into(), part };
        let mut link = &self.root;
        while let Some(node) = link {
            let side = side_for(key, node, &self.comparator)?;
            if side != Some(cursor.onward) {
                cursor.push(node);
            }
            link = side.map_or(&None, |side| &node.children[side]);
        }
        Ok(cursor.into_seq_or_nil())
    }
}

impl Trace for Tree {
    fn trace(&self, visitor: &mut Visitor) {
        visitor.all(&self.root);
        visitor.all(&self.comparator);
    }
}

#[derive(Clone)]
struct TreeCursor {
    /// The current node and the ancestors that come after it, in [`Cons`] cells that copies share.
    pending: Value,
    onward: Side,
    part: Part,
}

type TreeSeq = Walk<TreeCursor>;
heap_type!(TreeSeq);

impl TreeCursor {
    fn push(&mut self, node: &Ref<Node>) {
        self.pending = Ref::new(Cons { first: node.to_value(), more: self.pending.take() }).into();
    }

    fn descend(&mut self, mut link: &Link) {
        while let Some(node) = link {
            self.push(node);
            link = &node.children[1 - self.onward];
        }
    }

    fn into_seq_or_nil(self) -> Value {
        if self.pending.is_nil() { Value::NIL } else { self.into_seq() }
    }
}

impl Trace for TreeCursor {
    fn trace(&self, visitor: &mut Visitor) {
        visitor.value(&self.pending);
    }
}

impl Cursor for TreeCursor {
    fn class(&self) -> &'static Class {
        self.part.class(&classes::PERSISTENT_TREE_MAP_SEQ)
    }

    fn current(&self) -> Result<Value> {
        Ok(self.pending.first()?.downcast::<Node>().map(|node| self.part.of(&node.key, &node.value)).into())
    }

    fn advance(&mut self) -> Result<bool> {
        if let Ok(Cons { first, more }) = self.pending.take().try_cast().map(Cons::open)
            && let Some(node) = first.downcast::<Node>()
        {
            self.pending = more;
            self.descend(&node.children[self.onward]);
        }
        Ok(!self.pending.is_nil())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn checked_height(link: &Link) -> u8 {
        let Some(node) = link else { return 0 };
        let [lower, higher] = node.children.each_ref().map(checked_height);
        assert!(lower.abs_diff(higher) <= 1);
        assert_eq!(node.height, 1 + lower.max(higher));
        node.height
    }

    #[test]
    fn updates_keep_the_tree_balanced() {
        let mut tree = Tree::new(Comparator::NATURAL);
        for n in 0..500_i64 {
            tree.insert((n * 37 % 500).into(), Value::NIL).unwrap();
            checked_height(&tree.root);
        }
        for n in 0..500_i64 {
            tree.remove(&(n * 101 % 500).into()).unwrap();
            checked_height(&tree.root);
        }
        assert_eq!(tree.count, 0);
    }
}
