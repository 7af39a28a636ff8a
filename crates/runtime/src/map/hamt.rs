//! The hash array mapped trie under hash maps and sets.
//!
//! Each level chooses among 32 branches by the next five bits of the hash, lowest first, and a node
//! keeps its pairs and children together in branch order. That makes the order of iteration the
//! JVM's. Below the last level, keys whose hashes are equal share a plain list of pairs.
//!
//! An update makes each node on its path unique as it descends, so it copies only what is shared.

use smallvec::SmallVec;

use super::Part;
use crate::equality;
use crate::hashes::Hashes;
use crate::seq::{Cursor, Walk};
use crate::{Class, Object, Ref, Result, Trace, Unique, Value, classes, heap_type, inert};

const BITS: u32 = 5;
/// How many levels it takes to use up a hash.
const LEVELS: usize = i32::BITS.div_ceil(BITS) as usize;

/// A node, followed by its items: one for each child, and a key and a value for each pair.
#[derive(Clone, Trace)]
#[trace(plain)]
pub struct Node {
    /// Two bits for each branch, with one bit set for each item that the branch has. So counting the
    /// bits below a branch gives its place. A list of colliding keys has none set.
    branches: u64,
}

const VACANT: u64 = 0b00;
const CHILD: u64 = 0b01;
const PAIR: u64 = 0b11;

/// Where the bits of the branch that `hash` chooses are, in a node at the level of `shift`.
#[inline(always)]
fn branch_of(hash: i32, shift: u32) -> u32 {
    2 * ((hash as u32 >> shift) % 32)
}

impl Node {
    /// What a branch holds, and the index of its first item.
    #[inline(always)]
    fn locate(&self, branch: u32) -> (u64, usize) {
        (self.branches >> branch & PAIR, crate::processor::count_ones(self.branches & ((1 << branch) - 1)))
    }

    #[inline(always)]
    fn mark(&mut self, branch: u32, holds: u64) {
        self.branches = self.branches & !(PAIR << branch) | holds << branch;
    }
}

impl Object for Node {
    const CLASS: Option<&'static Class> = Some(&classes::OBJECT);
}

#[inline(always)]
fn child(node: &Ref<Node>, index: usize) -> &Ref<Node> {
    node.items()[index].downcast().expect("the branch holds a child")
}

#[inline(always)]
fn child_mut(node: &mut Ref<Node>, index: usize) -> &mut Ref<Node> {
    node.make_unique(0).items_mut()[index].downcast_mut().expect("the branch holds a child")
}

/// The index of `key` in a list of colliding keys.
fn find_colliding(node: &Ref<Node>, key: &Value) -> Result<Option<usize>> {
    Ok(super::array::position(node.items().as_chunks().0, key)?.map(|pair| 2 * pair))
}

/// Gives the place of its value.
fn insert_key(node: &mut Unique<Node>, index: usize, key: Value) -> &mut Value {
    // Most nodes stay small, so doubling them would waste more than moving them costs.
    let len = node.items().len();
    if len + 2 > node.capacity() {
        node.reserve(len + 2 + (len / 2).min(64usize.abs_diff(len + 2)));
    }
    node.insert_all(index, [key, Value::NIL]);
    &mut node.items_mut()[index + 1]
}

fn remove_pair(node: &mut Unique<Node>, index: usize) -> [Value; 2] {
    [node.remove(index), node.remove(index)]
}

/// Moves the pair in a branch down into a new child, at the level of `shift`.
fn push_down(node: &mut Ref<Node>, branch: u32, index: usize, shift: u32) -> Result<()> {
    let hash = equality::hash(&node.items()[index])?;
    let branches = if shift < i32::BITS { PAIR << branch_of(hash, shift) } else { 0 };
    let (node, mut below) = (node.make_unique(0), Unique::new(Node { branches }, 4));
    below.push(node.remove(index));
    below.push(node.items_mut()[index].take());
    node.items_mut()[index] = below.into();
    node.mark(branch, CHILD);
    Ok(())
}

fn remove(node: &mut Ref<Node>, shift: u32, hash: i32, key: &Value) -> Result<()> {
    if shift >= i32::BITS {
        if let Some(index) = find_colliding(node, key)? {
            remove_pair(node.make_unique(0), index);
        }
        return Ok(());
    }
    let branch = branch_of(hash, shift);
    let (holds, index) = node.locate(branch);
    if holds != CHILD {
        let node = node.make_unique(0);
        remove_pair(node, index);
        node.mark(branch, VACANT);
        return Ok(());
    }
    let below = child_mut(node, index);
    remove(below, shift + BITS, hash, key)?;
    // A lone pair moves up, so no node but the root is ever empty.
    if matches!(below.items(), [first, _] if !first.is_a::<Node>()) {
        let [key, value] = remove_pair(below.make_unique(0), 0);
        let node = node.make_unique(0);
        node.items_mut()[index] = value;
        node.insert_all(index, [key]);
        node.mark(branch, PAIR);
    }
    Ok(())
}

/// A set of pairs. An update that throws, from a key's `hash` or `=`, leaves the same pairs.
#[derive(Clone, Trace)]
pub(crate) struct Trie {
    root: Option<Ref<Node>>,
    count: u32,
    /// The hashes of the collection that owns the trie.
    pub(crate) hashes: Hashes,
}

impl Trie {
    pub(crate) const fn new() -> Trie {
        Trie { root: None, count: 0, hashes: Hashes::unknown() }
    }

    /// The trie of a literal's pairs, each of which `take_pair` moves out of an entry. It throws if two keys are equal.
    pub(crate) fn of_literal<const N: usize>(
        entries: &mut [[Value; N]],
        take_pair: impl Fn(&mut [Value; N]) -> [Value; 2],
    ) -> Result<Trie> {
        // The first entry for each branch goes straight to its place in a root of the right size.
        let mut root = Node { branches: 0 };
        let mut firsts = [0; 32];
        let mut others = SmallVec::<[_; 16]>::new();
        for (index, entry) in entries.iter().enumerate() {
            let hash = equality::hash(&entry[0])?;
            let branch = branch_of(hash, 0);
            if root.branches >> branch & PAIR == VACANT {
                root.mark(branch, PAIR);
                firsts[branch as usize / 2] = index as u32;
            } else {
                others.push((index, hash));
            }
        }
        let mut unfilled = root.branches;
        let count = entries.len() - others.len();
        let mut root = Unique::new(root, 2 * count);
        while unfilled != 0 {
            let branch = unfilled.trailing_zeros();
            unfilled ^= PAIR << branch;
            take_pair(&mut entries[firsts[branch as usize / 2] as usize])
                .into_iter()
                .for_each(|item| root.push(item));
        }
        let mut trie = Trie { root: Some(root.into_ref()), count: count as u32, hashes: Hashes::unknown() };
        for (before, (index, hash)) in (count..).zip(others) {
            let [key, value] = take_pair(&mut entries[index]);
            trie.insert(hash, key.clone(), value)?;
            if trie.count() == before {
                return Err(super::duplicate_key(&key));
            }
        }
        Ok(trie)
    }

    pub(crate) fn count(&self) -> usize {
        self.count as usize
    }

    #[inline]
    pub(crate) fn lookup(&self, hash: i32, key: &Value) -> Result<Option<(&Value, &Value)>> {
        self.find(hash, |own| equality::equiv(key, own))
    }

    /// The pair whose key has this hash and `is_wanted`.
    #[inline(always)]
    pub(super) fn find(
        &self,
        hash: i32,
        is_wanted: impl Fn(&Value) -> Result<bool>,
    ) -> Result<Option<(&Value, &Value)>> {
        let Some(mut node) = self.root.as_ref() else { return Ok(None) };
        let mut shift = 0;
        let mut candidates = loop {
            match node.locate(branch_of(hash, shift)) {
                (CHILD, index) => node = child(node, index),
                (PAIR, index) => break &node.items()[index..index + 2],
                _ => return Ok(None),
            }
            shift += BITS;
            if shift >= i32::BITS {
                break node.items();
            }
        };
        while let [key, value, others @ ..] = candidates {
            if is_wanted(key)? {
                return Ok(Some((key, value)));
            }
            candidates = others;
        }
        Ok(None)
    }

    /// The value under `key`, provided that it and any key that storing it would hash or compare are
    /// [plain](inert::is_plain_key). No limit may be checked meanwhile.
    #[inline]
    pub(crate) fn plainly_under(&self, key: &Value) -> Option<Option<&Value>> {
        let hash = inert::is_plain_key(key).then(|| equality::hash(key))?.ok()?;
        let Some(mut node) = self.root.as_ref() else { return Some(None) };
        for shift in (0..i32::BITS).step_by(BITS as usize) {
            match node.locate(branch_of(hash, shift)) {
                (CHILD, index) => node = child(node, index),
                (VACANT, _) => return Some(None),
                (_, index) => {
                    let own = Some(&node.items()[index]).filter(|own| inert::is_plain_key(own))?;
                    return Some(equality::equiv(key, own).ok()?.then(|| &node.items()[index + 1]));
                }
            }
        }
        None
    }

    /// Stores `value` under `key`. A key that is there already stays.
    #[inline]
    pub(crate) fn insert(&mut self, hash: i32, key: Value, value: Value) -> Result<()> {
        self.place_of(hash, key).map(|place| *place = value)
    }

    /// Where the value under `key` is. A key that is missing is added, with `nil`.
    pub(crate) fn place_of(&mut self, hash: i32, key: Value) -> Result<&mut Value> {
        self.hashes = Hashes::unknown();
        let mut node = self.root.get_or_insert_with(|| Unique::new(Node { branches: 0 }, 4).into_ref());
        let mut shift = 0;
        while shift < i32::BITS {
            let branch = branch_of(hash, shift);
            let (holds, index) = node.locate(branch);
            shift += BITS;
            if holds == VACANT {
                let node = node.make_unique(2);
                node.mark(branch, PAIR);
                self.count += 1;
                return Ok(insert_key(node, index, key));
            }
            if holds == PAIR {
                if equality::equiv(&key, &node.items()[index])? {
                    return Ok(&mut node.make_unique(0).items_mut()[index + 1]);
                }
                push_down(node, branch, index, shift)?;
            }
            node = child_mut(node, index);
        }
        if let Some(index) = find_colliding(node, &key)? {
            return Ok(&mut node.make_unique(0).items_mut()[index + 1]);
        }
        // The JVM gives `nil` first. Its hash is zero, so this list is the first in the trie.
        let index = if key.is_nil() { 0 } else { node.items().len() };
        self.count += 1;
        Ok(insert_key(node.make_unique(2), index, key))
    }

    /// Takes out a key that [`lookup`](Self::lookup) has found.
    pub(crate) fn remove(&mut self, hash: i32, key: &Value) -> Result<()> {
        if let Some(root) = &mut self.root {
            remove(root, 0, hash, key)?;
            self.count -= 1;
            self.hashes = Hashes::unknown();
        }
        Ok(())
    }

    pub(crate) fn pairs(&self) -> impl Iterator<Item = (&Value, &Value)> {
        let mut unread = self.root.as_ref().map_or(&[][..], Ref::items);
        let mut above = SmallVec::<[&[Value]; LEVELS]>::new();
        std::iter::from_fn(move || {
            loop {
                unread = match unread {
                    [first, rest @ ..] if let Some(below) = first.downcast::<Node>() => {
                        above.push(rest);
                        below.items()
                    }
                    [key, value, rest @ ..] => {
                        unread = rest;
                        return Some((key, value));
                    }
                    _ => above.pop()?,
                };
            }
        })
    }

    pub(crate) fn seq_of(&self, part: Part) -> Value {
        let Some(root) = &self.root else { return Value::NIL };
        let mut cursor = NodeCursor {
            root: root.clone(),
            node: root.clone(),
            index: 0,
            path: [0; LEVELS],
            depth: 0,
            part,
        };
        cursor.settle().then(|| cursor.into_seq()).into()
    }
}

/// The position of a pair. It keeps the indices that lead to its node rather than the nodes
/// themselves, so that it is cheap to copy.
#[derive(Clone, Trace)]
struct NodeCursor {
    root: Ref<Node>,
    node: Ref<Node>,
    index: u32,
    path: [u8; LEVELS],
    depth: u8,
    #[trace(plain)]
    part: Part,
}

type NodeSeq = Walk<NodeCursor>;
heap_type!(NodeSeq);

impl NodeCursor {
    /// Moves to the first pair at or after `index`, if there is one.
    fn settle(&mut self) -> bool {
        loop {
            match self.node.items().get(self.index as usize).map(Value::downcast::<Node>) {
                Some(None) => return true,
                Some(Some(below)) => {
                    self.path[usize::from(self.depth)] = self.index as u8;
                    (self.node, self.index, self.depth) = (below.clone(), 0, self.depth + 1);
                }
                None => {
                    let Some((&index, path)) = self.path[..self.depth.into()].split_last() else {
                        return false;
                    };
                    let parent = path.iter().fold(&self.root, |node, &index| child(node, index.into()));
                    (self.node, self.index, self.depth) =
                        (parent.clone(), u32::from(index) + 1, self.depth - 1);
                }
            }
        }
    }
}

impl Cursor for NodeCursor {
    fn class(&self) -> &'static Class {
        self.part.class(&classes::PERSISTENT_HASH_MAP_NODE_SEQ)
    }

    fn current(&self) -> Result<Value> {
        let pair = &self.node.items()[self.index as usize..];
        Ok(self.part.of(&pair[0], &pair[1]))
    }

    fn advance(&mut self) -> Result<bool> {
        self.index += 2;
        Ok(self.settle())
    }
}
