//! Walks a body's blocks, joining what is known where paths meet.
//!
//! Blocks are taken in reverse postorder. A continuation may start inside a loop, so a jump back to
//! a header that was not walked yet starts another sweep from there.

use std::rc::Rc;

use clj_runtime::{Result, Value, poll};
use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;

use super::guard::Guess;
use super::known::{Facts, Known};
use super::{Cause, Point, Source, Speculation, Walk};
use crate::ir::{BlockId, Exit, Literal, Local, Op, Site, Slot, Type};

/// A path that has reached a block. Its last new block is still open.
#[derive(Clone)]
pub(super) struct Arrival {
    block: BlockId,
    args: Vec<Known>,
    facts: Facts,
}

/// How a loop holds one of its variables, when that is not as its first value is held.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum LoopType {
    /// Unboxed, after a guard on its first value.
    Guessed(Type),
    Boxed,
}

fn is_scalar(ty: Type) -> bool {
    ty.is_unboxed() || matches!(ty, Type::Small(_))
}

/// One copy of a body.
pub(super) struct Frame {
    pub source: Rc<Source>,
    /// Tells this copy from the others, and is the same in every walk.
    pub copy: u64,
    pub values: IndexVec<Local, Known>,
    pub at: Point,
    /// The site of the call that was inlined, and the new block that catches what it throws.
    pub call_site: Option<Site>,
    pub callers_handler: Option<BlockId>,
    arrivals: IndexVec<BlockId, Vec<Arrival>>,
    /// The new block for each loop header that this sweep has passed.
    loops: FxHashMap<BlockId, BlockId>,
    pub returns: Vec<Arrival>,
}

impl Frame {
    /// The parameters of a loop's header that change from one round to the next, with their places.
    pub fn loop_variables(&self, header: BlockId) -> Vec<(usize, Local)> {
        let source = &self.source;
        let parameters = source.body.graph.blocks[header].parameters.iter().copied().enumerate();
        parameters.filter(|&(index, _)| !source.is_invariant(header, index)).collect()
    }

    /// The header of the innermost loop that the walk is in.
    pub fn innermost_loop(&self) -> Option<BlockId> {
        self.source.loops_around(self.at.block).find(|header| self.loops.contains_key(header))
    }

    pub fn outermost(source: Rc<Source>) -> Frame {
        let graph = &source.body.graph;
        let mut values = index_vec![Known::Constant(Value::NIL); graph.types.len()];
        for instruction in graph.blocks.iter().flat_map(|block| &block.instructions) {
            values[instruction.result] = Known::Constant(match instruction.op {
                Op::Literal(Literal::Long(n)) => n.into(),
                Op::Literal(Literal::Double(x)) => x.into(),
                Op::Literal(Literal::Bool(flag)) => flag.into(),
                Op::Literal(Literal::Word(bits)) => Value::from_immediate_bits(bits).unwrap_or_default(),
                Op::Constant(slot, _) => match &source.body.slots[slot] {
                    Slot::Constant(value) => value.clone(),
                    Slot::Original(var) => var.original_callee().to_value(),
                    Slot::Var(_) | Slot::Callee(_) | Slot::Builtin(..) => continue,
                },
                _ => continue,
            });
        }
        let (arrivals, loops) = (index_vec![Vec::new(); graph.blocks.len()], FxHashMap::default());
        Frame {
            source,
            copy: 0,
            values,
            at: Point::ENTRY,
            call_site: None,
            callers_handler: None,
            arrivals,
            loops,
            returns: Vec::new(),
        }
    }
}

impl Walk<'_> {
    pub(super) fn value(&self, local: Local) -> Known {
        self.facts.refine(&self.frame.values[local])
    }

    /// Walks the current frame from `start` to all its ends.
    pub(super) fn run_from(&mut self, start: Point) -> Result<()> {
        poll()?;
        let source = self.frame.source.clone();
        let mut sweep = source.order.iter().position(|&block| block == start.block).unwrap_or(0);
        if start.done == 0 && source.is_loop_header(start.block) {
            let args = source.body.graph.blocks[start.block]
                .parameters
                .iter()
                .map(|&local| self.value(local))
                .collect();
            self.arrive(start.block, args);
        } else {
            self.block(start)?;
            sweep += 1;
        }
        loop {
            for &block in &source.order[sweep..] {
                if self.enter(block) {
                    self.block(Point { block, done: 0 })?;
                }
            }
            self.frame.loops.clear();
            match source.order.iter().rposition(|&block| !self.frame.arrivals[block].is_empty()) {
                Some(innermost_header) => sweep = innermost_header,
                None => return Ok(()),
            }
        }
    }

    /// Goes on in a block whose throws go to `handler`.
    pub(super) fn set_handler(&mut self, handler: Option<BlockId>) {
        self.builder.handler = handler;
        if self.builder.graph().blocks[self.builder.current()].handler != handler {
            let next = self.builder.block(0);
            self.builder.jump(next, &[]);
            self.builder.switch_to(next);
        }
    }

    /// Sends throws from here on to the current source block's handler.
    pub(super) fn restore_handler(&mut self) {
        let own = self.frame.source.body.graph.blocks[self.frame.at.block].live_handler().map(|handler| {
            let arrivals = &mut self.frame.arrivals[handler];
            if arrivals.is_empty() {
                arrivals.push(Arrival {
                    block: self.builder.block(0),
                    args: Vec::new(),
                    facts: Facts::default(),
                });
            }
            arrivals[0].block
        });
        self.set_handler(own.or(self.frame.callers_handler));
    }

    fn block(&mut self, start: Point) -> Result<()> {
        let source = self.frame.source.clone();
        let block = &source.body.graph.blocks[start.block];
        self.frame.at = start;
        self.restore_handler();
        for instruction in &block.instructions[start.done..] {
            if !matches!(instruction.op, Op::Literal(_) | Op::Constant(..)) {
                let Some(result) = self.instruction(instruction)? else { return Ok(()) };
                self.frame.values[instruction.result] = result;
            }
            self.frame.at.done += 1;
        }
        self.exit(&block.exit);
        Ok(())
    }

    fn exit(&mut self, exit: &Exit) {
        let args: Vec<_> = exit.uses().0.iter().map(|&local| self.frame.values[local].clone()).collect();
        let tested = args.first().map(|first| self.facts.refine(first));
        match (exit, tested) {
            (Exit::Jump(target, _), _) => self.arrive(*target, args),
            (Exit::Return(_), Some(result)) if self.callers.is_empty() => {
                let result = self.local(&result);
                self.builder.exit(Exit::Return(result));
            }
            (Exit::Return(_), _) => {
                let arrival = self.arrival(args);
                self.frame.returns.push(arrival);
            }
            (Exit::Branch(_, targets), Some(test)) => match self.truth_of(&test) {
                Some(truth) => self.arrive(targets[usize::from(!truth)], Vec::new()),
                None => self.fork(&test, targets, |test, blocks| Exit::Branch(test, [blocks[0], blocks[1]])),
            },
            (Exit::Switch(_, keys, targets), Some(key)) => match key.constant().and_then(Value::as_long) {
                Some(key) => self.arrive(
                    targets[keys.iter().position(|&own| own == key).unwrap_or(keys.len())],
                    Vec::new(),
                ),
                None => self.fork(&key, targets, |key, blocks| Exit::Switch(key, keys.clone(), blocks)),
            },
            _ => self.builder.exit(Exit::Unreachable),
        }
    }

    /// Whether the branch here may be taken never to go to `target`. Once that is wrong, it is not assumed again.
    fn is_unforeseen(&self, target: BlockId) -> bool {
        let is_resuming = self.is_continuation && self.callers.is_empty();
        !self.frame.source.is_expected(self.frame.at.block, target)
            && !is_resuming
            && self.oracle.may_guess(Speculation::Paths)
            && self.may_guess()
    }

    fn fork(&mut self, tested: &Known, targets: &[BlockId], exit: impl FnOnce(Local, Vec<BlockId>) -> Exit) {
        let tested = self.local(tested);
        let (at, mut way_out) = (self.frame.at, None);
        let is_pruned: Vec<_> = targets.iter().map(|&target| self.is_unforeseen(target)).collect();
        let block_for = |&is_pruned: &bool| match is_pruned {
            true => *way_out.get_or_insert_with(|| self.builder.block(0)),
            false => self.builder.block(0),
        };
        let blocks: Vec<_> = is_pruned.iter().map(block_for).collect();
        self.builder.exit(exit(tested, blocks.clone()));
        if let Some(way_out) = way_out {
            // The continuation of a switch makes the choice again.
            if let [yes, no] = *targets {
                self.frame.at = Point { block: if is_pruned[0] { yes } else { no }, done: 0 };
            }
            self.leave_from(way_out, Cause::NewPath(at.block));
            self.frame.at = at;
        }
        for (block, &target) in blocks.into_iter().zip(targets).filter(|(block, _)| Some(*block) != way_out) {
            self.builder.switch_to(block);
            self.arrive(target, Vec::new());
        }
    }

    pub(super) fn arrival(&self, args: Vec<Known>) -> Arrival {
        Arrival { block: self.builder.current(), args, facts: self.facts.clone() }
    }

    fn arrive(&mut self, target: BlockId, args: Vec<Known>) {
        match self.frame.loops.get(&target) {
            Some(&header) => self.close_loop(target, header, &args),
            None => {
                let arrival = self.arrival(args);
                self.frame.arrivals[target].push(arrival);
            }
        }
    }

    /// Starts on `block`, unless nothing has reached it.
    fn enter(&mut self, block: BlockId) -> bool {
        let arrivals = std::mem::take(&mut self.frame.arrivals[block]);
        let Some(args) = self.join(arrivals) else { return false };
        let source = self.frame.source.clone();
        for (&parameter, arg) in source.body.graph.blocks[block].parameters.iter().zip(args) {
            self.frame.values[parameter] = arg;
        }
        if source.is_loop_header(block) {
            self.open_loop(block);
        }
        true
    }

    /// Brings paths together. Only the arguments on which they differ become parameters.
    pub(super) fn join(&mut self, mut arrivals: Vec<Arrival>) -> Option<Vec<Known>> {
        let Arrival { block, mut args, facts } = arrivals.first()?.clone();
        self.facts = facts;
        if arrivals.len() == 1 {
            self.builder.switch_to(block);
            return Some(args);
        }
        let differs = |&index: &usize| arrivals.iter().any(|other| !other.args[index].is_same(&args[index]));
        let differing: Vec<usize> = (0..args.len()).filter(differs).collect();
        let joined = self.builder.block(differing.len());
        let parameters = self.builder.parameters(joined);
        for arrival in &mut arrivals {
            self.builder.switch_to(arrival.block);
            let passed: Vec<_> = differing
                .iter()
                .map(|&index| self.local(&arrival.facts.refine(&arrival.args[index])))
                .collect();
            for (&parameter, &arg) in parameters.iter().zip(&passed) {
                let types = &self.builder.graph().types;
                self.builder.set_type(parameter, types[parameter].join(types[arg]));
            }
            self.builder.jump(joined, &passed);
            self.facts.intersect(&arrival.facts);
        }
        differing
            .iter()
            .zip(parameters)
            .for_each(|(&index, parameter)| args[index] = Known::Local(parameter));
        self.builder.switch_to(joined);
        Some(args)
    }

    fn open_loop(&mut self, block: BlockId) {
        self.frame.at = Point { block, done: 0 };
        let variables = self.frame.loop_variables(block);
        for (local, guess) in
            self.decisions.guesses_before_loops.get(&(self.frame.copy, block)).cloned().unwrap_or_default()
        {
            self.guess(&self.value(local), guess, Cause::WrongGuess(local));
        }
        let mut types = Vec::new();
        for &(_, variable) in &variables {
            let decided = self.decisions.loop_types.get(&self.key(variable)).copied();
            if let Some(LoopType::Guessed(ty)) = decided {
                self.guess(&self.value(variable), Guess::Scalar(ty), Cause::WrongGuess(variable));
            }
            let ty = self.type_of(&self.value(variable));
            types.push(if is_scalar(ty) && decided != Some(LoopType::Boxed) { ty } else { Type::Any });
        }
        let first: Vec<_> =
            variables.iter().map(|&(_, variable)| self.local(&self.value(variable))).collect();
        let header = self.builder.block(variables.len());
        self.builder.jump(header, &first);
        self.builder.switch_to(header);
        for ((parameter, ty), (_, variable)) in
            self.builder.parameters(header).into_iter().zip(types).zip(variables)
        {
            self.builder.set_type(parameter, ty);
            self.frame.values[variable] = Known::Local(parameter);
        }
        self.facts.roots.clear();
        self.frame.loops.insert(block, header);
    }

    fn close_loop(&mut self, block: BlockId, header: BlockId, args: &[Known]) {
        let mut passed = Vec::new();
        for ((index, variable), parameter) in
            self.frame.loop_variables(block).into_iter().zip(self.builder.parameters(header))
        {
            let (key, next) = (self.key(variable), self.facts.refine(&args[index]));
            let (held, arriving) = (self.type_of(&Known::Local(parameter)), self.type_of(&next));
            let was_used_so = self.type_of(&self.facts.refine(&Known::Local(parameter))) == arriving;
            let is_open =
                !self.decisions.loop_types.contains_key(&key) && self.frame.source.seen(variable) == 0;
            let decision = match arriving {
                _ if is_scalar(held) => (held != arriving).then_some(LoopType::Boxed),
                Type::Long | Type::Double | Type::Small(_) if was_used_so && is_open => {
                    Some(LoopType::Guessed(arriving))
                }
                _ => None,
            };
            self.is_stale |= decision.is_some();
            self.decisions.loop_types.extend(decision.map(|decision| (key, decision)));
            passed.push(self.local(&next));
        }
        self.builder.jump(header, &passed);
    }
}
