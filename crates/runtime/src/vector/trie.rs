//! Large vectors: a 32-way trie of full leaves, and a tail with the last 1 to 32 items.
//!
//! An update makes each node on its path unique as it descends. So it copies the nodes that another
//! version shares, and changes the rest in place.

use std::mem::replace;

use super::{Tuple, WIDTH, assoc_index, seqs, vector_methods};
use crate::collection::{self, shared_methods};
use crate::hashes::{Hashes, edit_method};
use crate::seq::Slab;
use crate::{Class, Object, Ref, Result, Trace, Unique, Value, classes, equality, reduce};

const BITS: u32 = WIDTH.ilog2();

/// A vector of more than [`WIDTH`] items.
#[derive(Clone, Trace)]
#[repr(C)]
pub struct Vector {
    pub(crate) count: usize,
    /// How far to shift an index right to choose a child of the root: 5 for a root of leaves.
    pub(crate) shift: u32,
    hashes: Hashes,
    /// The items of a branch are slabs too.
    pub(crate) root: Ref<Slab>,
    pub(crate) tail: Ref<Slab>,
    meta: Value,
}

#[inline(always)]
fn child(branch: &Ref<Slab>, index: usize, shift: u32) -> &Ref<Slab> {
    branch.items()[(index >> shift) % WIDTH].downcast().expect("a branch holds nodes")
}

#[inline(always)]
fn child_mut(branch: &mut Ref<Slab>, index: usize, shift: u32) -> &mut Ref<Slab> {
    branch.make_unique(0).items_mut()[(index >> shift) % WIDTH].downcast_mut().expect("a branch holds nodes")
}

fn branch_of(only_child: Ref<Slab>) -> Ref<Slab> {
    Slab::of([only_child.into()].into_iter())
}

fn tail_of(item: Value) -> Ref<Slab> {
    let mut tail = Unique::new(Slab, WIDTH);
    tail.push(item);
    tail.into_ref()
}

/// Adds `leaf`, whose first item has `index`, under a branch with room for it.
fn push_leaf(branch: &mut Ref<Slab>, shift: u32, index: usize, leaf: Ref<Slab>) {
    if (index >> shift) % WIDTH < branch.items().len() {
        return push_leaf(child_mut(branch, index, shift), shift - BITS, index, leaf);
    }
    let path = (1..shift / BITS).fold(leaf, |node, _| branch_of(node));
    branch.make_unique(1).push(path.into());
}

/// Drops the last leaf, whose first item has `index`, and the branches that held nothing else.
fn drop_leaf(branch: &mut Ref<Slab>, shift: u32, index: usize) {
    if index.is_multiple_of(1 << shift) {
        branch.make_unique(0).pop();
    } else {
        drop_leaf(child_mut(branch, index, shift), shift - BITS, index);
    }
}

impl Vector {
    edit_method!();

    /// The vector of the items in `tuple` and one more.
    pub(super) fn from_full_tuple(tuple: Ref<Tuple>, item: Value) -> Unique<Vector> {
        let root = branch_of(Slab::of(tuple.items().iter().cloned()));
        let hashes = Hashes::unknown();
        let meta = tuple.meta.clone();
        Unique::new(Vector { count: WIDTH + 1, shift: BITS, hashes, root, tail: tail_of(item), meta }, 0)
    }

    /// Replaces the item at `index`, or adds one if that is just past the end.
    #[inline(always)]
    pub(crate) fn store(this: &mut Ref<Vector>, index: usize, item: Value) {
        let vector = Vector::edit(this);
        if index == vector.count {
            vector.append(item);
        } else {
            vector.leaf_mut(index).items_mut()[index % WIDTH] = item;
        }
    }

    #[inline(always)]
    fn tail_start(&self) -> usize {
        (self.count - 1) & !(WIDTH - 1)
    }

    /// The leaf or tail that has the item at `index`, which is in range.
    #[inline(always)]
    pub(crate) fn leaf(&self, index: usize) -> &Ref<Slab> {
        if index >= self.tail_start() {
            return &self.tail;
        }
        let (mut node, mut shift) = (&self.root, self.shift);
        while shift > 0 {
            node = child(node, index, shift);
            shift -= BITS;
        }
        node
    }

    #[inline(always)]
    fn leaf_mut(&mut self, index: usize) -> &mut Unique<Slab> {
        if index >= self.tail_start() {
            return self.tail.make_unique(0);
        }
        let (mut node, mut shift) = (&mut self.root, self.shift);
        while shift > 0 {
            node = child_mut(node, index, shift);
            shift -= BITS;
        }
        node.make_unique(0)
    }

    /// The items from `start` on.
    pub(super) fn items_from(&self, start: usize) -> impl Iterator<Item = &Value> {
        let later_leaves = ((start / WIDTH + 1) * WIDTH..self.count).step_by(WIDTH);
        let first = &self.leaf(start).items()[start % WIDTH..];
        std::iter::once(first).chain(later_leaves.map(|index| self.leaf(index).items())).flatten()
    }

    #[inline(always)]
    pub(super) fn append(&mut self, item: Value) {
        if self.count.is_multiple_of(WIDTH) {
            self.start_tail(item);
        } else {
            self.tail.make_unique(1).push(item);
        }
        self.count += 1;
    }

    /// Moves the full tail into the trie.
    #[inline(never)]
    fn start_tail(&mut self, item: Value) {
        let index = self.tail_start();
        if index >> self.shift == WIDTH {
            self.root = branch_of(self.root.clone());
            self.shift += BITS;
        }
        push_leaf(&mut self.root, self.shift, index, replace(&mut self.tail, tail_of(item)));
    }

    /// Drops a tail of one item, and makes the last leaf the tail.
    #[inline(never)]
    fn end_tail(&mut self) {
        let index = self.tail_start() - WIDTH;
        self.tail = self.leaf(index).clone();
        drop_leaf(&mut self.root, self.shift, index);
        if self.shift > BITS && self.root.items().len() == 1 {
            self.root = child(&self.root, 0, self.shift).clone();
            self.shift -= BITS;
        }
    }
}

impl Object for Vector {
    vector_methods!();
    shared_methods!(meta_field);

    const CLASS: Option<&'static Class> = Some(&classes::PERSISTENT_VECTOR);

    fn equiv(this: &Ref<Self>, other: &Value) -> Result<bool> {
        collection::same_sequence(this.as_value(), other, equality::equiv)
    }

    fn hasheq(this: &Ref<Self>) -> Result<i32> {
        this.hashes.hasheq(|| equality::hash_ordered(this.items_from(0).map(equality::hash)))
    }

    fn hash_code(this: &Ref<Self>) -> Result<i32> {
        this.hashes.hash_code(|| equality::hash_code_ordered(this.items_from(0).map(Value::hash_code)))
    }

    fn seq(this: Ref<Self>) -> Result<Value> {
        Ok(seqs::of_vector(this))
    }

    fn reduce(this: Ref<Self>, f: &Value, init: Value) -> Result<Value> {
        reduce::items(this.items_from(0).cloned(), f, init)
    }

    fn count(this: &Ref<Self>) -> Result<usize> {
        Ok(this.count)
    }

    #[inline]
    fn nth(this: &Ref<Self>, index: i64) -> Result<Option<Value>> {
        let index = index as usize;
        Ok((index < this.count).then(|| this.leaf(index).items()[index % WIDTH].clone()))
    }

    fn empty(this: &Ref<Self>) -> Result<Value> {
        super::empty().with_meta(this.meta.clone())
    }

    #[inline]
    fn conj(mut this: Ref<Self>, item: Value) -> Result<Value> {
        Vector::edit(&mut this).append(item);
        Ok(this.into())
    }

    #[inline]
    fn assoc(mut this: Ref<Self>, key: Value, value: Value) -> Result<Value> {
        let index = assoc_index(&key, this.count)?;
        Vector::store(&mut this, index, value);
        Ok(this.into())
    }

    fn pop(mut this: Ref<Self>) -> Result<Value> {
        if this.count == WIDTH + 1 {
            let items = this.leaf(0).items().iter().cloned();
            return Ok(Unique::with_items(Tuple { meta: this.meta.clone() }, items).into());
        }
        let vector = Vector::edit(&mut this);
        if vector.tail.items().len() == 1 {
            vector.end_tail();
        } else {
            vector.tail.make_unique(0).pop();
        }
        vector.count -= 1;
        Ok(this.into())
    }
}
