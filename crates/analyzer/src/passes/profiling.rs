//! Makes a first-tier graph count its calls and loops, and leave for optimised code when they are hot.

use crate::ir::*;
use crate::optimise::{Liveness, Point};

pub(super) fn instrument(graph: &mut Graph) {
    graph.profiled_locals = graph.types.len();
    let order = graph.order();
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

/// The continuation takes over the rest of the body, handlers included, so its call has none.
fn add_way_out(graph: &mut Graph, header: BlockId, live: &[Local]) {
    let continuation = graph.instruction(Op::Continuation(header), &[graph.closure()], Type::Never);
    let call = graph.instruction(Op::Call, &[&[continuation.result], live].concat(), Type::Never);
    let exit = Exit::Return(call.result);
    let leave = graph.blocks.push(Block {
        instructions: vec![continuation, call],
        exit,
        is_cold: true,
        ..Block::default()
    });
    let mut body = std::mem::take(&mut graph.blocks[header]);
    let (parameters, test) = (
        std::mem::take(&mut body.parameters),
        graph.instruction(Op::Test(Predicate::LoopIsHot), &[], Type::Never),
    );
    let exit = Exit::Branch(test.result, [leave, graph.blocks.push(body)]);
    graph.blocks[header] = Block { parameters, instructions: vec![test], exit, ..Block::default() };
}
