//! The AVL tree under sorted maps and sets. Like the tries, it changes in place the nodes that no
//! other version shares.

use smallvec::SmallVec;

use crate::hashes::Hashes;
use crate::map::Part;
use crate::order::Comparator;
use crate::seq::{Cons, Cursor, Walk};
use crate::{Class, Object, Ref, Result, Trace, Value, classes, heap_type, number, throw};

type Link = Option<Ref<Node>>;

/// An index into a node's children.
type Side = usize;
const LOWER: Side = 0;
const HIGHER: Side = 1;

#[derive(Clone, Trace)]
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
#[inline(always)]
fn side_for(key: &Value, node: &Node, comparator: &Comparator) -> Result<Option<Side>> {
    let order = comparator.compare(key, &node.key)?;
    Ok((order != 0).then_some(Side::from(order > 0)))
}

/// The way from the root to where a key is or belongs. A change that follows it compares nothing.
#[derive(Clone, Copy)]
pub(super) struct Route {
    /// A bit for each side taken, the first lowest. No tree that fits in memory is 64 high.
    turns: u64,
    length: u32,
}

impl Iterator for Route {
    type Item = Side;

    fn next(&mut self) -> Option<Side> {
        let side = self.turns as Side & 1;
        (self.turns, self.length) = (self.turns >> 1, self.length.checked_sub(1)?);
        Some(side)
    }
}

/// Returns whether the key is new.
fn insert(link: &mut Link, mut route: Route, key: Value, value: Value) -> bool {
    let Some(node) = link else {
        *link = Some(Ref::new(Node { key, value, children: [None, None], height: 1 }));
        return true;
    };
    let edited = node.make_unique(0);
    let Some(side) = route.next() else {
        edited.value = value;
        return false;
    };
    let is_new = insert(&mut edited.children[side], route, key, value);
    if edited.height_on(side) >= edited.height {
        rebalance(node);
    }
    is_new
}

fn remove(link: &mut Link, mut route: Route) {
    let Some(node) = link else { return };
    let edited = node.make_unique(0);
    if let Some(side) = route.next() {
        remove(&mut edited.children[side], route);
    } else if let Some(successor) = take_lowest(&mut edited.children[HIGHER]) {
        (edited.key, edited.value) = successor;
    } else {
        *link = edited.children[LOWER].take();
        return;
    }
    rebalance(node);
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
#[derive(Clone, Trace)]
pub(super) struct Tree {
    root: Link,
    pub(super) count: usize,
    pub(super) comparator: Comparator,
    /// The hashes of the collection that owns the tree.
    pub(super) hashes: Hashes,
}

impl Tree {
    pub(super) fn new(comparator: Comparator) -> Tree {
        Tree { root: None, count: 0, comparator, hashes: Hashes::unknown() }
    }

    /// The route for `key`, and the pair that is there.
    #[inline(always)]
    pub(super) fn search(&self, key: &Value) -> Result<(Route, Option<(&Value, &Value)>)> {
        let (mut route, mut link) = (Route { turns: 0, length: 0 }, &self.root);
        while let Some(node) = link {
            let Some(side) = side_for(key, node, &self.comparator)? else {
                return Ok((route, Some((&node.key, &node.value))));
            };
            route = Route { turns: route.turns | (side as u64) << route.length, length: route.length + 1 };
            link = &node.children[side];
        }
        Ok((route, None))
    }

    pub(super) fn lookup(&self, key: &Value) -> Result<Option<(&Value, &Value)>> {
        Ok(self.search(key)?.1)
    }

    /// The first pair in one direction: of all, or from a key on, which may be included.
    pub(super) fn nearest(
        &self,
        start: Option<(&Value, bool)>,
        ascending: bool,
    ) -> Result<Option<(&Value, &Value)>> {
        let (onward, mut link, mut nearest) = (Side::from(ascending), &self.root, None);
        while let Some(node) = link {
            let side = match start {
                None => 1 - onward,
                Some((key, is_included)) => match side_for(key, node, &self.comparator)? {
                    None if is_included => return Ok(Some((&node.key, &node.value))),
                    side => side.unwrap_or(onward),
                },
            };
            if side != onward {
                nearest = Some((&node.key, &node.value));
            }
            link = &node.children[side];
        }
        Ok(nearest)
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
        self.insert_at(self.search(&key)?.0, key, value);
        Ok(())
    }

    pub(super) fn insert_at(&mut self, route: Route, key: Value, value: Value) {
        self.hashes = Hashes::unknown();
        self.count += usize::from(insert(&mut self.root, route, key, value));
    }

    pub(super) fn remove(&mut self, key: &Value) -> Result<()> {
        if let (route, Some(_)) = self.search(key)? {
            self.remove_at(route);
        }
        Ok(())
    }

    /// Removes the pair that a search has found.
    pub(super) fn remove_at(&mut self, route: Route) {
        self.hashes = Hashes::unknown();
        self.count -= 1;
        remove(&mut self.root, route);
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

#[derive(Clone, Trace)]
struct TreeCursor {
    /// The current node and the ancestors that come after it, in [`Cons`] cells that copies share.
    pending: Value,
    onward: Side,
    #[trace(plain)]
    part: Part,
}

type TreeSeq = Walk<TreeCursor>;
heap_type!(TreeSeq);

impl TreeCursor {
    fn push(&mut self, node: &Ref<Node>) {
        self.pending = Cons::link(node.to_value(), self.pending.take());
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

impl Cursor for TreeCursor {
    fn class(&self) -> &'static Class {
        self.part.class(&classes::PERSISTENT_TREE_MAP_SEQ)
    }

    fn current(&self) -> Result<Value> {
        Ok(self.pending.first()?.downcast::<Node>().map(|node| self.part.of(&node.key, &node.value)).into())
    }

    fn advance(&mut self) -> Result<bool> {
        if let Ok(Cons { first, more, .. }) = self.pending.take().try_cast().map(Cons::open)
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
