//! Trial deletion among the objects that only this thread can reach.
//!
//! Nothing can change meanwhile, so one pass over the objects is enough, and it takes no references. An object
//! with one reference counts as part of the object that holds it. Each other gets a node, whose number stands in
//! its header in place of its count.

use std::sync::atomic::Ordering::Relaxed;

use super::Header;
use super::header::mark::{NUMBERED, OLD, ROOTED};
use super::visitor::{Purpose, Visitor};
use crate::Value;

/// Which objects a collection looks at. Those that it leaves out count as held from outside.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Generation {
    /// Those that no collection has looked at.
    Young,
    All,
}

struct Node {
    object: *mut Header,
    count: i32,
    /// How many of its references come from no object that was surveyed.
    outside: i32,
    /// Its edges run from the previous node's end to here.
    edges_end: u32,
}

#[derive(Default)]
pub(super) struct Survey {
    /// The marks of the objects to leave out.
    unwanted: u8,
    nodes: Vec<Node>,
    edges: Vec<u32>,
    /// The parts of the current node that are still to be looked into.
    parts: Vec<*mut Header>,
}

impl Survey {
    /// Gives a node to an object that is wanted and has none.
    fn number(&mut self, object: *mut Header, header: &Header) -> usize {
        let (number, count) = (self.nodes.len(), header.count());
        self.nodes.push(Node { object, count, outside: count, edges_end: 0 });
        header.count.store(number as i32 + 1, Relaxed);
        header.marks.store(header.marks.load(Relaxed) | NUMBERED | OLD, Relaxed);
        number
    }

    /// Notes one reference from the current node.
    #[inline]
    pub(super) fn meet(&mut self, object: *mut Header, header: &Header) {
        let (count, marks) = (header.count(), header.marks.load(Relaxed));
        let number = match count {
            ..=0 => return,
            _ if marks & NUMBERED != 0 => count as usize - 1,
            _ if marks & self.unwanted != 0 => return,
            1 => {
                header.marks.store(marks | OLD, Relaxed);
                return self.parts.push(object);
            }
            _ => self.number(object, header),
        };
        self.nodes[number].outside -= 1;
        self.edges.push(number as u32);
    }

    /// Whether each node can be reached from outside.
    fn liveness(&self) -> Vec<bool> {
        let mut is_live: Vec<_> = self.nodes.iter().map(|node| node.outside > 0).collect();
        let mut pending: Vec<_> = (0..self.nodes.len()).filter(|&node| is_live[node]).collect();
        while let Some(node) = pending.pop() {
            let start = node.checked_sub(1).map_or(0, |previous| self.nodes[previous].edges_end);
            let targets = self.edges[start as usize..self.nodes[node].edges_end as usize].iter();
            pending.extend(
                targets.map(|&to| to as usize).filter(|&to| !std::mem::replace(&mut is_live[to], true)),
            );
        }
        is_live
    }
}

/// Empties the cells of the unreachable objects that `candidates` reach, so that counting frees them. Says whether
/// there were any.
///
/// # Safety
/// The candidates must be live objects that differ.
pub(super) unsafe fn break_unreachable(
    candidates: impl Iterator<Item = *mut Header>,
    generation: Generation,
) -> bool {
    // SAFETY: a candidate is live, and so is all that it holds until cells are emptied.
    let header_of = |object: *mut Header| unsafe { &*object };
    let mut visitor = Visitor::new(Purpose::SurveyLocal);
    visitor.survey.unwanted = if generation == Generation::Young { ROOTED | OLD } else { ROOTED };
    for (object, header) in candidates.map(|object| (object, header_of(object))) {
        if header.count() > 0 && !header.is_marked(visitor.survey.unwanted) {
            visitor.survey.number(object, header);
        }
    }
    let mut next = 0;
    while let Some(mut part) = visitor.survey.nodes.get(next).map(|node| node.object) {
        loop {
            // SAFETY: the object is live, and the value is not dropped.
            visitor.children_of(&std::mem::ManuallyDrop::new(unsafe { Value::from_header(part) }), false);
            let Some(another) = visitor.survey.parts.pop() else { break };
            part = another;
        }
        visitor.survey.nodes[next].edges_end = visitor.survey.edges.len() as u32;
        next += 1;
    }
    let mut garbage = Vec::new();
    for (node, is_live) in visitor.survey.nodes.iter().zip(visitor.survey.liveness()) {
        let header = header_of(node.object);
        header.marks.store(header.marks.load(Relaxed) & !NUMBERED, Relaxed);
        header.count.store(node.count + i32::from(!is_live), Relaxed);
        // SAFETY: the count has just been given one more reference.
        garbage.extend((!is_live).then(|| unsafe { Value::from_header(node.object) }));
    }
    let mut visitor = Visitor::new(Purpose::Empty);
    garbage.iter().for_each(|object| visitor.children_of(object, false));
    !garbage.is_empty()
}
