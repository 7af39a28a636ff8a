//! Makes a first-tier graph note where it goes, count its calls and loops, and leave for optimised code when they are hot.

use crate::ir::*;
use crate::optimise::{Liveness, Point};
use std::collections::BTreeSet;

/// Bounds the code that each loop spends on its captures.
const MOST_OBSERVED: usize = 8;

pub(super) fn instrument(graph: &mut Graph) {
    graph.profiled_locals = graph.types.len();
    graph.profiled_blocks = graph.blocks.len();
    let order = graph.order();
    let forks = order.iter().map(|&id| graph.blocks[id].exit.targets()).filter(|targets| targets.len() > 1);
    for target in forks.flatten().copied().collect::<BTreeSet<_>>() {
        let visit = graph.instruction(Op::Visit(target), &[], Type::Never);
        graph.blocks[target].instructions.insert(0, visit);
    }
    let mut headers: Vec<_> = graph.back_edges(&order).into_iter().map(|(_, header)| header).collect();
    headers.sort();
    headers.dedup();
    if !headers.is_empty() {
        let liveness = Liveness::of(graph, &order);
        let live: Vec<_> =
            headers.iter().map(|&block| liveness.at(graph, Point { block, done: 0 })).collect();
        for (header, live) in headers.into_iter().zip(live).filter(|(_, live)| live.len() < MAX_HANDED_OVER) {
            add_way_out(graph, header, &live);
        }
    }
    let tick = graph.instruction(Op::CountCall, &[graph.closure()], Type::Never);
    graph.blocks[Graph::ENTRY].instructions.insert(0, tick);
}

/// A capture is the same in every round, so one look as the loop gets hot is its whole profile.
fn observe_captures(graph: &mut Graph) -> Vec<Instruction> {
    let is_capture = |step: &&Instruction| {
        matches!(step.op, Op::Project(Shape::Closure, _, Type::Any))
            && step.result.index() < graph.profiled_locals
    };
    let reads = graph.blocks.iter().flat_map(|block| &block.instructions).filter(is_capture);
    let own = reads.filter(|step| step.args[0] == graph.closure());
    let reads: Vec<_> = own.take(MOST_OBSERVED).map(|step| (step.op, step.result)).collect();
    let observe = |(op, original)| {
        let read = graph.instruction(op, &[graph.closure()], Type::Any);
        let note = graph.instruction(Op::ObserveFor(original), &[read.result], Type::Never);
        [read, note]
    };
    reads.into_iter().flat_map(observe).collect()
}

/// The continuation takes over the rest of the body, handlers included, so its call has none.
fn add_way_out(graph: &mut Graph, header: BlockId, live: &[Local]) {
    let continuation = graph.instruction(Op::Continuation(header), &[graph.closure()], Type::Never);
    let call = graph.instruction(Op::Call, &[&[continuation.result], live].concat(), Type::Never);
    let exit = Exit::Return(call.result);
    let instructions = [observe_captures(graph), vec![continuation, call]].concat();
    let leave = graph.blocks.push(Block { instructions, exit, is_cold: true, ..Block::default() });
    let mut body = std::mem::take(&mut graph.blocks[header]);
    let (parameters, test) = (
        std::mem::take(&mut body.parameters),
        graph.instruction(Op::Test(Predicate::LoopIsHot), &[], Type::Never),
    );
    let exit = Exit::Branch(test.result, [leave, graph.blocks.push(body)]);
    graph.blocks[header] = Block { parameters, instructions: vec![test], exit, ..Block::default() };
}
