//! Removes the values that nothing needs. Patterns look up more than each path uses, and inlined calls give
//! results that their callers drop.

use fixedbitset::FixedBitSet;
use index_vec::index_vec;

use crate::ir::{BlockId, Exit, Graph, Local, Locals};

pub(super) fn remove(graph: &mut Graph, order: &[BlockId]) {
    let needed = needed_locals(graph, order);
    let is_needed = |local: &Local| needed[local.index()];
    for &id in order {
        if let Exit::Jump(target, args) = &graph.blocks[id].exit {
            let pairs = graph.blocks[*target].parameters.iter().zip(args);
            let args = pairs.filter(|(parameter, _)| is_needed(parameter)).map(|(_, &arg)| arg).collect();
            graph.blocks[id].exit = Exit::Jump(*target, args);
        }
    }
    for &id in order {
        let block = &mut graph.blocks[id];
        block.parameters.retain(|parameter| is_needed(parameter));
        block.instructions.retain(|step| is_needed(&step.result));
    }
}

fn needed_locals(graph: &Graph, order: &[BlockId]) -> FixedBitSet {
    let mut inputs = index_vec![Locals::new(); graph.types.len()];
    let mut pending = graph.blocks[Graph::ENTRY].parameters.to_vec();
    for block in order.iter().map(|&id| &graph.blocks[id]) {
        for step in &block.instructions {
            inputs[step.result].extend_from_slice(&step.args);
            pending.extend((!step.op.is_removable()).then_some(step.result));
        }
        match &block.exit {
            Exit::Jump(target, args) => {
                let pairs = graph.blocks[*target].parameters.iter().zip(args);
                pairs.for_each(|(&parameter, &arg)| inputs[parameter].push(arg));
            }
            other => pending.extend(other.uses().0),
        }
    }
    let mut needed = FixedBitSet::with_capacity(graph.types.len());
    while let Some(local) = pending.pop() {
        if !needed.put(local.index()) {
            pending.extend(&inputs[local]);
        }
    }
    needed
}
