//! Sends a jump past a block that only branches on what it is handed, as one does after an inlined predicate.
//!
//! A path that knows the answer goes straight on, and any other branches by itself, with no boolean boxed.

use clj_runtime::Value;
use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;

use crate::ir::{Block, BlockId, Exit, Graph, Literal, Local, Locals, Op};

pub(super) fn thread_jumps(graph: &mut Graph) {
    let order = graph.order();
    let tests = bare_tests(graph, &order);
    let literals = literal_truths(graph);
    let told = told(graph, &order);
    // Later blocks come first, so a join that only hands its value on becomes a bare test before its own paths are met.
    for &id in order.iter().rev() {
        let Exit::Jump(target, args) = &graph.blocks[id].exit else { continue };
        let (Exit::Branch(_, targets), true) = (&graph.blocks[*target].exit, tests[*target]) else {
            continue;
        };
        let (tested, targets) = (args[0], *targets);
        let known = told.get(&id).filter(|fact| fact.0 == tested).map(|fact| fact.1);
        graph.blocks[id].exit = match known.or(literals.get(&tested).copied()) {
            Some(truth) => Exit::Jump(targets[usize::from(!truth)], Locals::new()),
            None => Exit::Branch(tested, targets.map(|target| edge_to(graph, target))),
        };
    }
}

fn edge_to(graph: &mut Graph, target: BlockId) -> BlockId {
    let is_cold = graph.blocks[target].is_cold;
    graph.blocks.push(Block { exit: Exit::Jump(target, Locals::new()), is_cold, ..Block::default() })
}

/// The blocks that start no loop, and have only a parameter that their exit alone uses.
fn bare_tests(graph: &Graph, order: &[BlockId]) -> IndexVec<BlockId, bool> {
    let mut uses = index_vec![0_u32; graph.types.len()];
    for block in order.iter().map(|&id| &graph.blocks[id]) {
        let args = block.instructions.iter().flat_map(|step| &step.args);
        args.chain(block.exit.uses().0).for_each(|&local| uses[local] += 1);
    }
    let is_bare = |block: &Block| {
        matches!(block.parameters[..], [only] if uses[only] == 1 && block.exit.uses().0 == [only])
            && block.instructions.is_empty()
    };
    let mut tests: IndexVec<BlockId, _> = graph.blocks.iter().map(is_bare).collect();
    graph.back_edges(order).into_iter().for_each(|(_, header)| tests[header] = false);
    tests
}

fn literal_truths(graph: &Graph) -> FxHashMap<Local, bool> {
    let truth_of = |op| match op {
        Op::Literal(Literal::Bool(truth)) => Some(truth),
        Op::Literal(Literal::Word(bits)) => Value::from_immediate_bits(bits).map(|word| word.is_truthy()),
        _ => None,
    };
    let steps = graph.blocks.iter().flat_map(|block| &block.instructions);
    steps.filter_map(|step| Some((step.result, truth_of(step.op)?))).collect()
}

/// For a block that is reached only through one side of a branch: what that tested, and its truth.
fn told(graph: &Graph, order: &[BlockId]) -> FxHashMap<BlockId, (Local, bool)> {
    let mut ways_in = index_vec![0_u32; graph.blocks.len()];
    order.iter().flat_map(|&id| graph.blocks[id].successors()).for_each(|target| ways_in[target] += 1);
    let mut told = FxHashMap::default();
    for &id in order {
        let known = match graph.blocks[id].exit {
            Exit::Branch(tested, [yes, no]) => [Some((yes, (tested, true))), Some((no, (tested, false)))],
            Exit::Jump(target, _) => [told.get(&id).map(|&fact| (target, fact)), None],
            _ => continue,
        };
        told.extend(known.into_iter().flatten().filter(|&(target, _)| ways_in[target] == 1));
    }
    told
}
