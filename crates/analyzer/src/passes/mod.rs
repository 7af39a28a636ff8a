//! The passes that take a graph from the analyzer to the backend.

mod boxing;
mod inference;
mod ownership;

pub(crate) use inference::intrinsic_type;

use crate::ir::{Fallback, Graph, Op};

/// Types every local, then makes every box, retain and release explicit.
pub fn lower(graph: &mut Graph) {
    remove_entry_poll_of_leaf(graph);
    let order = graph.order();
    inference::infer(graph, &order);
    boxing::insert_boxes(graph, &order);
    ownership::insert_counting(graph, &order);
}

/// A function that runs no other cannot be part of a recursion, so it need not check the stack.
fn remove_entry_poll_of_leaf(graph: &mut Graph) {
    let may_call = |op: &Op| match op {
        Op::Poll => false,
        Op::Intrinsic(call) => {
            call.intrinsic.may_call_back() || matches!(call.fallback, Fallback::Var { .. })
        }
        other => other.can_throw(),
    };
    if !graph.blocks.iter().flat_map(|block| &block.instructions).any(|instruction| may_call(&instruction.op))
    {
        graph.blocks[Graph::ENTRY].instructions.retain(|instruction| !matches!(instruction.op, Op::Poll));
    }
}
