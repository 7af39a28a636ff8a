//! Makes every retain and release explicit.
//!
//! An owned local holds one reference from its definition to its last use. A consuming use that is
//! the last moves the reference; an earlier one retains first. Otherwise the local is released as
//! soon as it is dead: after an instruction, on an edge, or on the way to a handler. Moving at the last
//! use is what lets a collection be updated in place, and a lazy seq stream without its head.

use std::collections::BTreeSet;

use index_vec::{IndexVec, index_vec};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::*;

/// A set of owned locals. Few are live at once, and a bit for every local in every block would take quadratic memory.
type Live = BTreeSet<Local>;

struct Pass<'a> {
    graph: &'a mut Graph,
    keepers: IndexVec<Local, Option<Local>>,
    live_in: IndexVec<BlockId, Live>,
}

pub(super) fn insert_counting(graph: &mut Graph, order: &[BlockId]) {
    let live_in = index_vec![Live::new(); graph.blocks.len()];
    let mut pass = Pass { keepers: graph.keepers(order), graph, live_in };
    pass.solve_liveness(order);
    if pass.borrow_entries(order) {
        pass.keepers = pass.graph.keepers(order);
        pass.live_in.iter_mut().for_each(Live::clear);
        pass.solve_liveness(order);
    }
    order.iter().for_each(|&id| pass.rewrite(id));
}

impl Pass<'_> {
    fn live_out(&self, exit: &Exit) -> Live {
        let mut live = Live::new();
        exit.targets().iter().for_each(|&target| live.extend(&self.live_in[target]));
        live
    }

    fn solve_liveness(&mut self, order: &[BlockId]) {
        let mut grew = true;
        while std::mem::take(&mut grew) {
            for &id in order.iter().rev() {
                let block = &self.graph.blocks[id];
                let keeper = |&arg: &Local| self.keepers[arg];
                let mut live = self.live_out(&block.exit);
                live.extend(block.exit.uses().0.iter().filter_map(keeper));
                for instruction in block.instructions.iter().rev() {
                    live.remove(&instruction.result);
                    live.extend(instruction.args.iter().filter_map(keeper));
                    if let Some(handler) = block.handler.filter(|_| instruction.op.can_throw()) {
                        live.extend(&self.live_in[handler]);
                    }
                }
                block.parameters.iter().for_each(|parameter| _ = live.remove(parameter));
                grew |= live != self.live_in[id];
                self.live_in[id] = live;
            }
        }
    }

    /// Lets a look-up borrow its result wherever the map is in use for longer anyway. Says whether any does.
    fn borrow_entries(&mut self, order: &[BlockId]) -> bool {
        // For each result, the owned local that it is a part of, if there is one.
        let mut wholes = FxHashMap::<Local, Option<Local>>::default();
        for step in order.iter().flat_map(|&id| &self.graph.blocks[id].instructions) {
            if let Op::LookUp { .. } = step.op {
                let map = self.keepers[step.args[0]];
                wholes
                    .insert(step.result, map.and_then(|map| wholes.get(&map).copied().unwrap_or(Some(map))));
            }
        }
        let mut outliving = FxHashSet::default();
        for block in order.iter().map(|&id| &self.graph.blocks[id]).filter(|_| !wholes.is_empty()) {
            let mut live = self.live_out(&block.exit);
            let steps = block.instructions.iter().rev().map(|step| (&step.args[..], Some(step.result)));
            for (args, result) in [(block.exit.uses().0, None)].into_iter().chain(steps) {
                let keepers = || args.iter().filter_map(|&arg| self.keepers[arg]);
                let is_alone =
                    |part: &Local| matches!(wholes.get(part), Some(Some(whole)) if !live.contains(whole));
                outliving.extend(keepers().filter(is_alone));
                result.inspect(|result| _ = live.remove(result));
                live.extend(keepers());
            }
        }
        for step in self.graph.blocks.iter_mut().flat_map(|block| &mut block.instructions) {
            if let Op::LookUp { is_borrowed, .. } = &mut step.op {
                *is_borrowed = !outliving.contains(&step.result);
            }
        }
        wholes.len() > outliving.len()
    }

    fn is_owned(&self, local: Local) -> bool {
        self.keepers[local] == Some(local)
    }

    fn counting(&mut self, op: Op, locals: &[Local]) -> Vec<Instruction> {
        locals.iter().map(|&local| self.graph.instruction(op, &[local], Type::Never)).collect()
    }

    /// Walks a block backwards, knowing at each step what is needed later.
    fn rewrite(&mut self, id: BlockId) {
        let mut block = std::mem::take(&mut self.graph.blocks[id]);
        let mut live = self.live_out(&block.exit);
        // A test may leave early for the second target, so what it looks at is released on the edges.
        if let Some(Instruction { op: Op::Test(_), args, .. }) = block.instructions.last() {
            self.keep_alive(args, |_| Use::Borrow, &mut live);
        }
        let mut reversed = self.rewrite_exit(&mut block.exit, &mut live);
        for mut instruction in block.instructions.into_iter().rev() {
            let (retained, released) = self.account_for(&mut instruction, block.handler, &mut live);
            reversed.extend(self.counting(Op::Release, &released));
            reversed.push(instruction);
            reversed.extend(self.counting(Op::Retain, &retained));
        }
        let unused = block.parameters.iter().filter(|&&local| self.is_owned(local) && !live.contains(&local));
        let unused: Locals = unused.copied().collect();
        reversed.extend(self.counting(Op::Release, &unused));
        reversed.reverse();
        block.instructions = reversed;
        self.graph.blocks[id] = block;
    }

    /// Returns the instructions that go just before the exit, last first.
    fn rewrite_exit(&mut self, exit: &mut Exit, live: &mut Live) -> Vec<Instruction> {
        let (args, usage) = exit.uses();
        let args = Locals::from(args);
        let dying = self.keep_alive(&args, |_| usage, live);
        let targets: &mut [BlockId] = match exit {
            Exit::Branch(_, targets) => targets,
            Exit::Switch(_, _, targets) => targets,
            Exit::Unreachable | Exit::Jump(..) | Exit::Return(_) => {
                let retained = self.consume(&args, |_| usage, live);
                return [self.counting(Op::Release, &dying), self.counting(Op::Retain, &retained)].concat();
            }
        };
        for target in targets {
            let dead: Locals = live.difference(&self.live_in[*target]).copied().collect();
            if !dead.is_empty() {
                let instructions = self.counting(Op::Release, &dead);
                let edge =
                    Block { instructions, exit: Exit::Jump(*target, Locals::new()), ..Block::default() };
                *target = self.graph.blocks.push(edge);
            }
        }
        Vec::new()
    }

    /// Steps `live` back over an instruction. Returns what to retain before it and release after it.
    fn account_for(
        &self,
        instruction: &mut Instruction,
        handler: Option<BlockId>,
        live: &mut Live,
    ) -> (Locals, Locals) {
        let Instruction { result, op, args, cleanup, .. } = instruction;
        let mut released = Locals::new();
        if !live.remove(result) && self.is_owned(*result) {
            released.push(*result);
        }
        let caught = handler.filter(|_| op.can_throw()).map(|handler| &self.live_in[handler]);
        if let Some(caught) = caught {
            released.extend(caught.difference(live).copied());
            live.extend(caught);
        }
        if let Op::Intrinsic(call) = op {
            for (index, &arg) in args.iter().enumerate() {
                let uses = args.iter().filter(|&&other| self.keepers[other] == Some(arg)).count();
                call.moved |= u8::from(self.is_owned(arg) && uses == 1 && !live.contains(&arg)) << index;
            }
        }
        released.extend(self.keep_alive(args, |index| op.use_of(index), live));
        if op.can_throw() {
            *cleanup = live.difference(caught.unwrap_or(&Live::new())).copied().collect();
        }
        (self.consume(args, |index| op.use_of(index), live), released)
    }

    /// Makes live whatever must outlast a step: what it borrows, and the keepers of projections.
    /// Returns those that were not live already.
    fn keep_alive(&self, args: &[Local], usage: impl Fn(usize) -> Use, live: &mut Live) -> Locals {
        let needed = args
            .iter()
            .enumerate()
            .filter(|&(index, &arg)| usage(index) == Use::Borrow || !self.is_owned(arg));
        needed.filter_map(|(_, &arg)| self.keepers[arg]).filter(|&keeper| live.insert(keeper)).collect()
    }

    /// Moves what a step consumes and nothing later needs. Returns what must be retained instead.
    fn consume(&self, args: &[Local], usage: impl Fn(usize) -> Use, live: &mut Live) -> Locals {
        let consumed =
            args.iter().enumerate().filter(|(index, _)| usage(*index) == Use::Consume).map(|(_, &arg)| arg);
        consumed
            .filter(|&arg| self.graph.types[arg].is_counted() && (!self.is_owned(arg) || !live.insert(arg)))
            .collect()
    }
}
