//! A body as the optimiser reads it: its graph as analysed, its profile, and what is live where.

use clj_runtime::support::profile;
use std::sync::Arc;

use clj_runtime::Ref;
use clj_runtime::function::Lambda;
use fixedbitset::FixedBitSet;
use index_vec::{IndexVec, index_vec};

use crate::ir::{Block, BlockId, Body, Exit, Graph, Instruction, Local, Op, Type};
use crate::passes::infer;

/// The place just before an instruction, or before a block's exit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Point {
    /// The block.
    pub block: BlockId,
    /// How many of its instructions are done.
    pub done: usize,
}

impl Point {
    pub(super) const ENTRY: Point = Point { block: Graph::ENTRY, done: 0 };
}

/// The locals that each block needs, other than constants.
pub(crate) struct Liveness {
    on_entry: IndexVec<BlockId, FixedBitSet>,
    constants: FixedBitSet,
}

impl Liveness {
    pub fn of(graph: &Graph, order: &[BlockId]) -> Liveness {
        let mut constants = FixedBitSet::with_capacity(graph.types.len());
        let on_entry = index_vec![constants.clone(); graph.blocks.len()];
        let instructions = graph.blocks.iter().flat_map(|block| &block.instructions);
        constants.extend(
            instructions
                .filter(|step| matches!(step.op, Op::Literal(_) | Op::Constant(..)))
                .map(|step| step.result.index()),
        );
        let (mut liveness, mut grew) = (Liveness { on_entry, constants }, true);
        while std::mem::take(&mut grew) {
            for &id in order.iter().rev() {
                let mut live = liveness.within(&graph.blocks[id], 0);
                graph.blocks[id].parameters.iter().for_each(|parameter| live.remove(parameter.index()));
                grew |= live != liveness.on_entry[id];
                liveness.on_entry[id] = live;
            }
        }
        liveness
    }

    fn within(&self, block: &Block, done: usize) -> FixedBitSet {
        let mut live = FixedBitSet::with_capacity(self.constants.len());
        block.successors().for_each(|successor| live.union_with(&self.on_entry[successor]));
        live.extend(block.exit.uses().0.iter().map(|local| local.index()));
        for instruction in block.instructions[done..].iter().rev() {
            live.remove(instruction.result.index());
            live.extend(instruction.args.iter().map(|local| local.index()));
        }
        live.difference_with(&self.constants);
        live
    }

    /// What a continuation from `point` takes, in order.
    pub fn at(&self, graph: &Graph, point: Point) -> Vec<Local> {
        self.within(&graph.blocks[point.block], point.done).ones().map(Local::new).collect()
    }
}

/// One body of a function that has been run.
pub struct Source {
    /// The function.
    pub lambda: Ref<Lambda>,
    /// Which of its bodies this is.
    pub index: usize,
    pub(super) name: Arc<str>,
    pub(super) file: Arc<str>,
    pub(super) body: Body,
    /// What the first tier saw, by local.
    profile: Vec<u64>,
    /// The types that the first tier gave the locals.
    pub(super) types: IndexVec<Local, Type>,
    pub(super) order: Vec<BlockId>,
    /// The jumps that close a loop.
    back_edges: Vec<(BlockId, BlockId)>,
    /// The header and the blocks of each loop, inner ones first.
    loops: Vec<(BlockId, FixedBitSet)>,
    liveness: Liveness,
}

impl Source {
    /// Studies `body`, which is the one at `index` in `lambda`.
    pub fn new(lambda: Ref<Lambda>, index: usize, file: Arc<str>, body: Body, profile: Vec<u64>) -> Source {
        let (order, mut typed) = (body.graph.order(), body.graph.clone());
        infer(&mut typed, &order);
        let (back_edges, liveness) = (body.graph.back_edges(&order), Liveness::of(&body.graph, &order));
        let loops = body.graph.loops(&order);
        Source {
            name: lambda.name().clone(),
            lambda,
            index,
            file,
            body,
            profile,
            types: typed.types,
            order,
            loops,
            back_edges,
            liveness,
        }
    }

    /// Its source file.
    pub fn file(&self) -> &Arc<str> {
        &self.file
    }

    /// What a continuation from `point` takes, in order.
    pub fn live_at(&self, point: Point) -> Vec<Local> {
        self.liveness.at(&self.body.graph, point)
    }

    pub(super) fn seen(&self, local: Local) -> u64 {
        self.profile.get(local.index()).copied().unwrap_or(0)
    }

    /// Where a block's cell is in the profile.
    pub fn cell_of(&self, block: BlockId) -> usize {
        self.body.graph.types.len() + block.index()
    }

    /// Whether the exit of `from` should be compiled to go on to `target`.
    pub(super) fn is_expected(&self, from: BlockId, target: BlockId) -> bool {
        let blocks = &self.body.graph.blocks;
        let cell = |block| self.profile.get(self.cell_of(block)).copied().unwrap_or(0);
        let was_visited = |&block: &BlockId| profile::was_visited(cell(block));
        // Returning a constant takes less code than leaving does.
        let is_constant = |step: &Instruction| matches!(step.op, Op::Literal(_) | Op::Constant(..));
        let is_trivial = || {
            matches!(blocks[target].exit, Exit::Return(_))
                && blocks[target].instructions.iter().all(is_constant)
        };
        let targets = blocks[from].exit.targets();
        targets.len() < 2
            || was_visited(&target)
            || !profile::is_predictable(cell(from))
            || !targets.iter().any(was_visited)
            || is_trivial()
    }

    /// How much work is on its expected paths.
    pub(super) fn size(&self) -> usize {
        let (blocks, mut size) = (&self.body.graph.blocks, 0);
        let mut reached = FixedBitSet::with_capacity(blocks.len());
        reached.insert(Graph::ENTRY.index());
        for &id in &self.order {
            if reached[id.index()] {
                let is_free = |op| {
                    matches!(
                        op,
                        Op::Literal(_)
                            | Op::Constant(..)
                            | Op::Project(..)
                            | Op::Callee(_)
                            | Op::Poll { .. }
                            | Op::Observe
                    )
                };
                size += blocks[id].instructions.iter().filter(|step| !is_free(step.op)).count();
                let targets =
                    blocks[id].exit.targets().iter().copied().filter(|&to| self.is_expected(id, to));
                reached.extend(targets.chain(blocks[id].live_handler()).map(BlockId::index));
            }
        }
        size
    }

    pub(super) fn is_loop_header(&self, block: BlockId) -> bool {
        self.back_edges.iter().any(|&(_, header)| header == block)
    }

    /// Whether a loop may go round after `point`.
    pub(super) fn may_loop_after(&self, point: Point) -> bool {
        let mut later = self.order.iter().skip_while(|&&id| id != point.block);
        later.any(|&id| self.back_edges.iter().any(|&(from, _)| from == id))
    }

    /// The headers of the loops that `block` is in, innermost first.
    pub(super) fn loops_around(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        self.loops.iter().filter(move |(_, blocks)| blocks.contains(block.index())).map(|&(header, _)| header)
    }

    /// Whether every `recur` to `header` passes its parameter at `index` on as it is.
    pub(super) fn is_invariant(&self, header: BlockId, index: usize) -> bool {
        let blocks = &self.body.graph.blocks;
        let keeps_it = |from: BlockId| matches!(&blocks[from].exit, Exit::Jump(_, args) if args[index] == blocks[header].parameters[index]);
        self.back_edges.iter().all(|&(from, to)| to != header || keeps_it(from))
    }

    /// Whether it is a thunk that calls a function which it captured.
    pub(super) fn calls_a_taken_capture(&self) -> bool {
        let instructions = || self.body.graph.blocks.iter().flat_map(|block| &block.instructions);
        let is_taken =
            |local| instructions().any(|step| step.result == local && matches!(step.op, Op::TakeCapture(_)));
        instructions().any(|step| matches!(step.op, Op::Call) && is_taken(step.args[0]))
    }

    pub(super) fn ops(&self) -> impl Iterator<Item = &Op> {
        self.order
            .iter()
            .flat_map(|&id| &self.body.graph.blocks[id].instructions)
            .map(|instruction| &instruction.op)
    }
}
