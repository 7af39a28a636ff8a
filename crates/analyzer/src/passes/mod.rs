//! The passes that take a graph from the analyzer to the backend.

mod boxing;
mod inference;
mod ownership;
mod profiling;
mod ranges;
mod threading;
mod unused;

use im::OrdMap;
use im::ordmap::DiffItem;
pub(crate) use inference::{infer, intrinsic_type, result_type};

use crate::ir::{BlockId, Exit, Graph, Op, Style, Type};

/// Types every local, then makes every box, retain and release explicit.
pub fn lower(graph: &mut Graph, style: Style) {
    remove_entry_poll_of_leaf(graph);
    graph.is_compact = matches!(style, Style::Compact | Style::Brief);
    if matches!(style, Style::Compact | Style::Precompiled) {
        profiling::instrument(graph);
    }
    if style == Style::Optimised {
        threading::thread_jumps(graph);
    }
    let order = graph.order();
    inference::infer(graph, &order);
    if style == Style::Optimised {
        unused::remove(graph, &order);
    }
    let fixnums = (style == Style::Optimised).then(|| ranges::remove_overflow_checks(graph, &order));
    boxing::insert_boxes(graph, &order, &fixnums.unwrap_or_default());
    ownership::insert_counting(graph, &order);
}

/// The types that inference finds for a body's parameters, once they are converted as hinted, and for its result.
pub fn signature(graph: &Graph) -> (Vec<Type>, Type) {
    let (order, mut graph) = (graph.order(), graph.clone());
    infer(&mut graph, &order);
    let result_of = |&id: &BlockId| {
        if let Exit::Return(result) = graph.blocks[id].exit { graph.types[result] } else { Type::Never }
    };
    let parameters = graph.blocks[Graph::ENTRY].exit.uses().0.iter().map(|&parameter| graph.types[parameter]);
    (parameters.collect(), order.iter().map(result_of).fold(Type::Never, Type::join))
}

/// Where two paths meet: drops the facts that `other` does not have too. Comparing skips what the two share.
pub(crate) fn keep_common<K: Ord + Clone, V: Clone + PartialEq>(
    facts: &mut OrdMap<K, V>,
    other: &OrdMap<K, V>,
) {
    for difference in facts.clone().diff(other) {
        if let DiffItem::Remove(subject, _) | DiffItem::Update { old: (subject, _), .. } = difference {
            facts.remove(subject);
        }
    }
}

/// A function that runs no other cannot be part of a recursion, so it need not check the stack.
fn remove_entry_poll_of_leaf(graph: &mut Graph) {
    if !graph
        .blocks
        .iter()
        .flat_map(|block| &block.instructions)
        .any(|instruction| instruction.op.may_run_clojure())
    {
        graph.blocks[Graph::ENTRY]
            .instructions
            .retain(|instruction| !matches!(instruction.op, Op::Poll { of_stack: true }));
    }
}
