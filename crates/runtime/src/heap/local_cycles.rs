//! Trial deletion among the objects that only this thread can reach.
//!
//! Nothing can change meanwhile, so one pass over the objects is enough, and it takes no references. An object
//! with one reference counts as part of the object that holds it. Each other gets a node, whose number stands in
//! its header in place of its count. A reference waits in a short queue before it is followed, so that many objects
//! are on their way from memory at once.

use std::collections::VecDeque;
use std::mem::ManuallyDrop;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use super::Header;
use super::header::mark::{DEAD, NUMBERED, OLD, ROOTED};
use super::visitor::{Purpose, Visitor};
use crate::Value;
use crate::processor::{PREFETCH_DISTANCE, prefetch, prefetching};

/// Which objects a collection looks at. Those that it leaves out count as held from outside.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Generation {
    /// Those that no collection has looked at.
    Young,
    All,
}

/// How many objects a collection looked at.
#[derive(Clone, Copy, Default)]
pub(super) struct Census {
    pub live: usize,
    pub dead: usize,
}

struct Node {
    object: *mut Header,
    count: i32,
    /// How many of its references come from no object that was surveyed.
    outside: i32,
    /// How many objects it stands for.
    size: u32,
    last_edge: u32,
}

/// The edges from one node are linked, latest first.
struct Edge {
    to: u32,
    earlier: u32,
}

const NO_EDGE: u32 = u32::MAX;

/// A reference from the node `holder`, or from a part of it.
#[derive(Clone, Copy)]
struct Reference {
    object: *mut Header,
    holder: u32,
}

/// Stands for the holder of a candidate, which has its node from the start.
const THE_LIST: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct Survey {
    /// The marks of the objects to leave out.
    unwanted: u8,
    nodes: Vec<Node>,
    edges: Vec<Edge>,
    /// The node of the object that is being looked into.
    holder: u32,
    /// The nodes of the candidates that are yet to be looked into.
    candidates: Range<usize>,
    noted: Vec<Reference>,
    /// References whose objects have been asked for from memory.
    arriving: VecDeque<Reference>,
}

impl Survey {
    /// Gives a node to an object that is wanted and has none.
    fn number(&mut self, object: *mut Header, header: &Header) -> u32 {
        let (number, count) = (self.nodes.len() as u32, header.count());
        self.nodes.push(Node { object, count, outside: count, size: 1, last_edge: NO_EDGE });
        header.count.store(number as i32 + 1, Relaxed);
        header.marks.store(header.marks.load(Relaxed) | NUMBERED | OLD, Relaxed);
        number
    }

    /// Notes a reference from the object that is being looked into.
    #[inline]
    pub(super) fn note(&mut self, object: *mut Header) {
        self.noted.push(Reference { object, holder: self.holder });
    }

    fn next_candidate(&mut self) -> Option<Reference> {
        self.candidates.next().map(|node| Reference { object: self.nodes[node].object, holder: THE_LIST })
    }

    #[inline]
    fn next_reference(&mut self) -> Option<Reference> {
        while self.arriving.len() < PREFETCH_DISTANCE
            && let Some(reference) = self.noted.pop().or_else(|| self.next_candidate())
        {
            prefetch(reference.object);
            self.arriving.push_back(reference);
        }
        self.arriving.pop_front()
    }

    /// Counts a reference. If its object is met for the first time, this gives the node that its children are held by.
    #[inline]
    fn follow(&mut self, Reference { object, holder }: Reference, header: &Header) -> Option<u32> {
        let (count, marks) = (header.count(), header.marks.load(Relaxed));
        let (to, is_new) = match count {
            ..=0 => return None,
            _ if holder == THE_LIST => return Some(count as u32 - 1),
            _ if marks & NUMBERED != 0 => (count as u32 - 1, false),
            _ if marks & self.unwanted != 0 => return None,
            1 => {
                header.marks.store(marks | OLD, Relaxed);
                self.nodes[holder as usize].size += 1;
                return Some(holder);
            }
            _ => (self.number(object, header), true),
        };
        self.nodes[to as usize].outside -= 1;
        let earlier = std::mem::replace(&mut self.nodes[holder as usize].last_edge, self.edges.len() as u32);
        self.edges.push(Edge { to, earlier });
        is_new.then_some(to)
    }

    /// Whether each node can be reached from outside.
    fn liveness(&self) -> Vec<bool> {
        let mut is_live: Vec<_> = self.nodes.iter().map(|node| node.outside > 0).collect();
        let mut pending: Vec<_> = (0..self.nodes.len()).filter(|&node| is_live[node]).collect();
        let edge = |index: u32| self.edges.get(index as usize);
        while let Some(node) = pending.pop() {
            let edges = std::iter::successors(edge(self.nodes[node].last_edge), |last| edge(last.earlier));
            let targets = edges.map(|edge| edge.to as usize);
            pending.extend(targets.filter(|&to| !std::mem::replace(&mut is_live[to], true)));
        }
        is_live
    }
}

/// # Safety
/// As for [`break_unreachable`].
unsafe fn survey(candidates: &[*mut Header], generation: Generation) -> Survey {
    // SAFETY: a candidate keeps its header, and all that a live one holds is live.
    let header_of = |object: *mut Header| unsafe { &*object };
    let mut visitor = Visitor::new(Purpose::SurveyLocal);
    visitor.survey.unwanted = if generation == Generation::Young { ROOTED | OLD } else { ROOTED };
    for &object in prefetching(candidates, |&object| object) {
        let header = header_of(object);
        if header.count() > 0 && !header.is_marked(visitor.survey.unwanted | DEAD) {
            visitor.survey.number(object, header);
        }
    }
    visitor.survey.candidates = 0..visitor.survey.nodes.len();
    while let Some(reference) = visitor.survey.next_reference() {
        if let Some(holder) = visitor.survey.follow(reference, header_of(reference.object)) {
            visitor.survey.holder = holder;
            // SAFETY: as above, and the value is not dropped.
            visitor.children_of(&ManuallyDrop::new(unsafe { Value::from_header(reference.object) }), false);
        }
    }
    visitor.survey
}

/// Empties the cells of the unreachable objects that `candidates` reach, so that counting frees them.
///
/// # Safety
/// The candidates must be objects that differ, each live or marked dead.
pub(super) unsafe fn break_unreachable(candidates: &[*mut Header], generation: Generation) -> Census {
    // SAFETY: the caller promises as much.
    let survey = unsafe { survey(candidates, generation) };
    let mut census = Census::default();
    let mut garbage = Vec::new();
    for (node, is_live) in prefetching(&survey.nodes, |node| node.object).zip(survey.liveness()) {
        // SAFETY: nothing is freed until cells are emptied.
        let header = unsafe { &*node.object };
        header.marks.store(header.marks.load(Relaxed) & !NUMBERED, Relaxed);
        header.count.store(node.count + i32::from(!is_live), Relaxed);
        *if is_live { &mut census.live } else { &mut census.dead } += node.size as usize;
        // SAFETY: the count has just been given one more reference.
        garbage.extend((!is_live).then(|| unsafe { Value::from_header(node.object) }));
    }
    let mut visitor = Visitor::new(Purpose::Empty);
    prefetching(&garbage, Value::address).for_each(|object| visitor.children_of(object, false));
    census
}
