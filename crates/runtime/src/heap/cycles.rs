//! Trial deletion: finds the objects that only each other refer to, and empties their cells.
//!
//! An object whose count exceeds the references to it from the objects surveyed is held from outside,
//! and so is all that it reaches. No roots are needed, and no thread is stopped.
//!
//! Other threads may move their references about meanwhile, so a first, quick survey only names
//! suspects. A second one watches the suspects' cells, reads their counts with parents before children,
//! and then checks that no cell was used. A thread can get hold of an object only from a parent, which
//! it no longer held when the child was counted, or from a cell, which the watch would show.

use std::sync::atomic::Ordering::Acquire;

use rustc_hash::{FxHashMap, FxHashSet};

use super::visitor::{Child, Purpose, Visitor};
use crate::Value;

/// Which objects count as part of the one object that refers to them, and need no node of their own.
#[derive(Clone, Copy, PartialEq)]
enum Fold {
    Any,
    /// Another thread could take a reference to a shared one after it was looked at.
    Unshared,
}

/// How many weak references there are to each of some objects, by address.
type WeaklyHeld = FxHashMap<u64, u32>;

struct Edge {
    target: u32,
    is_from_cell: bool,
}

struct Node {
    /// One reference, which keeps the object while it is surveyed.
    object: Value,
    references: u32,
    /// Its edges run from the previous node's end to here.
    edges_end: usize,
}

#[derive(Default)]
struct Graph {
    nodes: Vec<Node>,
    edges: Vec<Edge>,
    index_by_address: FxHashMap<u64, u32>,
}

impl Graph {
    /// All that `roots` reach without passing through `boundary`. Each of the `weakly_held` must be a root or on that.
    fn survey(roots: Vec<Value>, boundary: &FxHashSet<u64>, weakly_held: &WeaklyHeld, fold: Fold) -> Graph {
        let mut graph = Graph::default();
        graph.index_by_address.reserve(roots.len());
        roots.into_iter().for_each(|root| _ = graph.intern(root));
        for node in graph.nodes.iter_mut().filter(|_| !weakly_held.is_empty()) {
            node.references += weakly_held.get(&node.object.bits()).unwrap_or(&0);
        }
        let (mut visitor, mut next) = (Visitor::new(Purpose::Survey), 0);
        while let Some(node) = graph.nodes.get(next) {
            visitor.children_of(&node.object, false);
            while let Some(Child { object, count, is_in_cell }) = visitor.next_child() {
                if count == 1 || count == -1 && fold == Fold::Any {
                    visitor.children_of(&object, is_in_cell);
                } else if !boundary.contains(&object.bits()) {
                    let target = graph.intern(object);
                    graph.nodes[target as usize].references += 1;
                    graph.edges.push(Edge { target, is_from_cell: is_in_cell });
                }
            }
            graph.nodes[next].edges_end = graph.edges.len();
            next += 1;
        }
        graph
    }

    fn intern(&mut self, object: Value) -> u32 {
        *self.index_by_address.entry(object.bits()).or_insert_with(|| {
            self.nodes.push(Node { object, references: 1, edges_end: 0 });
            self.nodes.len() as u32 - 1
        })
    }

    fn edges_of(&self, node: usize) -> &[Edge] {
        let start = node.checked_sub(1).map_or(0, |previous| self.nodes[previous].edges_end);
        &self.edges[start..self.nodes[node].edges_end]
    }

    fn is_held_from_outside(&self, node: usize) -> bool {
        let Node { object, references, .. } = &self.nodes[node];
        object.header().is_none_or(|header| header.count.load(Acquire).unsigned_abs() != *references)
    }

    /// The same for each node, asked of a parent before any child that it holds outside a cell.
    fn held_with_parents_first(&self) -> Vec<bool> {
        let mut parents_left = vec![0_u32; self.nodes.len()];
        self.edges
            .iter()
            .for_each(|edge| parents_left[edge.target as usize] += u32::from(!edge.is_from_cell));
        let mut ready: Vec<_> = (0..self.nodes.len()).filter(|&node| parents_left[node] == 0).collect();
        let mut held = vec![true; self.nodes.len()];
        while let Some(node) = ready.pop() {
            held[node] = self.is_held_from_outside(node);
            for edge in self.edges_of(node).iter().filter(|edge| !edge.is_from_cell) {
                parents_left[edge.target as usize] -= 1;
                if parents_left[edge.target as usize] == 0 {
                    ready.push(edge.target as usize);
                }
            }
        }
        held
    }

    /// The objects that no held one reaches, and then the others.
    fn split(self, mut is_live: Vec<bool>) -> (Vec<Value>, Vec<Value>) {
        let mut pending: Vec<_> = (0..self.nodes.len()).filter(|&node| is_live[node]).collect();
        while let Some(node) = pending.pop() {
            let targets = self.edges_of(node).iter().map(|edge| edge.target as usize);
            pending.extend(targets.filter(|&target| !std::mem::replace(&mut is_live[target], true)));
        }
        let (mut dead, mut live) = (Vec::new(), Vec::new());
        for (node, is_live) in self.nodes.into_iter().zip(is_live) {
            if is_live { &mut live } else { &mut dead }.push(node.object);
        }
        (dead, live)
    }
}

/// Those of the objects that `candidates` reach which nothing else does. Only one thread at a time may call it.
pub(super) fn find_unreachable(candidates: Vec<Value>, weakly_held: &WeaklyHeld) -> Vec<Value> {
    let quick = Graph::survey(candidates, &FxHashSet::default(), weakly_held, Fold::Any);
    let held = (0..quick.nodes.len()).map(|node| quick.is_held_from_outside(node)).collect();
    let (suspects, live) = quick.split(held);
    if suspects.is_empty() {
        return suspects;
    }
    let live = live.into_iter().map(|object| object.bits()).collect();
    let careful = Graph::survey(suspects, &live, weakly_held, Fold::Unshared);
    let mut held = careful.held_with_parents_first();
    for (node, held) in careful.nodes.iter().zip(&mut held) {
        *held |= Visitor::finds_cell_used(&node.object);
    }
    careful.split(held).0
}

/// Empties the cells of those, so that counting frees them. Says whether there were any.
pub(super) fn break_unreachable(candidates: Vec<Value>) -> bool {
    let garbage = find_unreachable(candidates, &WeaklyHeld::default());
    let mut visitor = Visitor::new(Purpose::Empty);
    garbage.iter().for_each(|object| visitor.children_of(object, false));
    !garbage.is_empty()
}
