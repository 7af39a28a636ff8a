//! Boxes each unboxed local where a word is wanted. A literal is boxed while compiling.

use clj_runtime::Value;
use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use crate::ir::*;

struct Boxer<'a> {
    graph: &'a mut Graph,
    /// The longs that are known to fit a fixnum.
    fixnums: &'a FixedBitSet,
    literals: FxHashMap<Local, Literal>,
    /// The current block's new instructions.
    output: Vec<Instruction>,
}

pub(super) fn insert_boxes(graph: &mut Graph, order: &[BlockId], fixnums: &FixedBitSet) {
    let mut boxer = Boxer { graph, fixnums, literals: FxHashMap::default(), output: Vec::new() };
    for &id in order {
        for mut instruction in std::mem::take(&mut boxer.graph.blocks[id].instructions) {
            if let Op::Literal(literal) = instruction.op {
                boxer.literals.insert(instruction.result, literal);
            }
            for index in 0..instruction.args.len() {
                if !boxer.graph.takes_unboxed(&instruction, index) || matches!(instruction.op, Op::Box) {
                    boxer.make_word(&mut instruction.args[index]);
                }
            }
            boxer.output.push(instruction);
        }
        let mut exit = std::mem::take(&mut boxer.graph.blocks[id].exit);
        match &mut exit {
            Exit::Return(result) => boxer.make_word(result),
            Exit::Jump(target, args) => {
                for (arg, parameter) in args.iter_mut().zip(boxer.graph.blocks[*target].parameters.clone()) {
                    if !boxer.graph.types[parameter].is_unboxed() {
                        boxer.make_word(arg);
                    }
                }
            }
            Exit::Unreachable | Exit::Branch(..) | Exit::Switch(..) => {}
        }
        let block = &mut boxer.graph.blocks[id];
        (block.instructions, block.exit) = (std::mem::take(&mut boxer.output), exit);
    }
}

impl Boxer<'_> {
    fn make_word(&mut self, local: &mut Local) {
        let ty = self.graph.types[*local];
        if !ty.is_unboxed() {
            return;
        }
        let literal = self.literals.get(local).and_then(|literal| match *literal {
            Literal::Long(n) => Some(Value::from(n)),
            Literal::Double(x) => Some(Value::from(x)),
            Literal::Bool(flag) => Some(Value::from(flag)),
            Literal::Word(_) => None,
        });
        let uncounted = if ty == Type::Bool { Type::Interned } else { Type::Immediate };
        let instruction = match literal.filter(|value| !value.is_heap()) {
            Some(value) => self.graph.instruction(Op::Literal(Literal::Word(value.bits())), &[], uncounted),
            None => self.graph.instruction(
                Op::Box,
                &[*local],
                if ty == Type::Bool || self.fixnums.contains(local.index()) { uncounted } else { Type::Any },
            ),
        };
        *local = instruction.result;
        self.output.push(instruction);
    }
}
