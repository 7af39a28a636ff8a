//! Moves the bounds checks of a counted loop in front of it.
//!
//! The loop is copied. Code before it works out the first and last index of each access that moves in
//! step with the counter, and takes the copy, where those are unchecked, if all are within their arrays.
//! The copy ends by jumping to the original's header, so nothing after the loop knows of it.

use clj_runtime::{Result, throw};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::*;
use crate::primitives;

/// The most instructions that are worth copying, the ways out of guards included.
const MAX_SIZE: usize = 250;

/// How a long that can be worked out before the loop changes from one round to the next.
#[derive(Clone, Copy, PartialEq)]
enum Motion {
    Fixed,
    WithCounter,
}

/// An innermost loop that runs while `counter < limit`, and adds one each round.
struct CountedLoop {
    /// The block that enters it.
    before: BlockId,
    /// The header, then all that a round leads to.
    blocks: Vec<BlockId>,
    /// Their instructions, each after those that it uses.
    steps: Vec<Instruction>,
    /// Which of the header's two targets ends it.
    way_out: usize,
    counter: Local,
    limit: Local,
    /// For each local that those blocks define.
    motions: FxHashMap<Local, Option<Motion>>,
}

/// Says whether there was a loop to do it for.
pub(super) fn hoist_checks(builder: &mut Builder) -> Result<bool> {
    let (graph, order) = (builder.graph(), builder.graph().order());
    let back_edges = graph.back_edges(&order);
    let headers = order.iter().filter(|&&id| back_edges.iter().any(|&(_, header)| header == id));
    let loops: Vec<_> =
        headers.filter_map(|&header| CountedLoop::find(graph, &order, &back_edges, header)).collect();
    loops.iter().try_for_each(|counted| counted.split(builder))?;
    Ok(!loops.is_empty())
}

/// `header` and the blocks that `body` leads to, in order, if the only way to them is from one block before.
fn region(
    graph: &Graph,
    order: &[BlockId],
    header: BlockId,
    body: BlockId,
) -> Option<(BlockId, Vec<BlockId>)> {
    let mut reached = FxHashSet::from_iter([header, body]);
    for &id in order.iter().filter(|&&id| id != header) {
        if reached.contains(&id) {
            reached.extend(graph.blocks[id].successors());
        }
    }
    let (blocks, others): (Vec<BlockId>, Vec<BlockId>) = order.iter().partition(|id| reached.contains(id));
    let mut entries =
        others.into_iter().filter(|&id| graph.blocks[id].successors().any(|next| reached.contains(&next)));
    entries.next().filter(|_| entries.next().is_none() && blocks[0] == header).zip(Some(blocks))
}

impl CountedLoop {
    fn find(
        graph: &Graph,
        order: &[BlockId],
        back_edges: &[(BlockId, BlockId)],
        header: BlockId,
    ) -> Option<Self> {
        let head = Some(&graph.blocks[header]).filter(|head| head.handler.is_none())?;
        let (test, setup) = head.instructions.split_last()?;
        let way_out = match test.op.unguarded_intrinsic().filter(|_| head.branches_on(test))? {
            Intrinsic::Compare(Comparison::Less) => 1,
            Intrinsic::Compare(Comparison::GreaterOrEqual) => 0,
            _ => return None,
        };
        let (before, blocks) = region(graph, order, header, head.exit.targets()[1 - way_out])?;
        let steps: Vec<_> = blocks.iter().flat_map(|&id| graph.blocks[id].instructions.clone()).collect();
        let (counter, limit) = (test.args[0], test.args[1]);
        let place =
            head.parameters.iter().position(|&own| own == counter).filter(|_| steps.len() <= MAX_SIZE)?;
        let parameters = blocks.iter().flat_map(|&id| &graph.blocks[id].parameters);
        let motions =
            parameters.map(|&local| (local, (local == counter).then_some(Motion::WithCounter))).collect();
        let mut counted = CountedLoop { before, blocks, steps, way_out, counter, limit, motions };
        for step in &counted.steps {
            let motion = counted.motion_of(graph, step);
            counted.motions.insert(step.result, motion);
        }
        let counts_up = |&(from, to): &(BlockId, BlockId)| {
            !counted.blocks.contains(&from)
                || to == header && counted.is_next(graph.blocks[from].exit.uses().0[place])
        };
        let is_fixed = |local| counted.motion(graph, local) == Some(Motion::Fixed);
        let is_fit = setup.iter().map(|step| step.result).chain([limit]).all(is_fixed)
            && back_edges.iter().all(counts_up)
            && counted.steps.iter().any(|step| counted.is_sweeping(graph, step));
        is_fit.then_some(counted)
    }

    fn motion(&self, graph: &Graph, local: Local) -> Option<Motion> {
        let motion = self.motions.get(&local).copied().unwrap_or(Some(Motion::Fixed));
        motion.filter(|_| graph.types[local] == Type::Long)
    }

    fn motion_of(&self, graph: &Graph, step: &Instruction) -> Option<Motion> {
        use {Arithmetic::*, Motion::*};
        match step.op.unguarded_intrinsic() {
            Some(Intrinsic::Checked(op) | Intrinsic::Wrapping(op)) => {
                match (op, self.motion(graph, step.args[0])?, self.motion(graph, step.args[1])?) {
                    (_, Fixed, Fixed) => Some(Fixed),
                    (Add | Subtract, WithCounter, Fixed) | (Add, Fixed, WithCounter) => Some(WithCounter),
                    _ => None,
                }
            }
            Some(Intrinsic::OnArray(ArrayAccess::Length, Some(_))) => {
                self.is_array_throughout(graph, step.args[0]).then_some(Fixed)
            }
            _ => matches!(step.op, Op::Literal(Literal::Long(_))).then_some(Fixed),
        }
    }

    /// Whether `local` is the counter plus one.
    fn is_next(&self, local: Local) -> bool {
        use Intrinsic::{Checked, Wrapping};
        let step_of = |local| self.steps.iter().find(|step| step.result == local);
        step_of(local).is_some_and(|step| {
            matches!(
                step.op.unguarded_intrinsic(),
                Some(Checked(Arithmetic::Add) | Wrapping(Arithmetic::Add))
            ) && step.args[0] == self.counter
                && step_of(step.args[1]).is_some_and(|one| matches!(one.op, Op::Literal(Literal::Long(1))))
        })
    }

    /// Whether `array`, which the loop uses as one, was made and found to be one before it.
    fn is_array_throughout(&self, graph: &Graph, array: Local) -> bool {
        let is_check = |step: &&Instruction| {
            matches!(step.op, Op::Test(Predicate::Array(_)))
                || matches!(step.op.unguarded_intrinsic(), Some(Intrinsic::CheckArray(_)))
        };
        graph.types[array].is_counted()
            && !self.motions.contains_key(&array)
            && self.steps.iter().filter(is_check).all(|check| check.args[0] != array)
    }

    /// Whether `step` reads or writes the next element of an array each round.
    fn is_sweeping(&self, graph: &Graph, step: &Instruction) -> bool {
        use ArrayAccess::{Load, Store};
        matches!(step.op.unguarded_intrinsic(), Some(Intrinsic::OnArray(Load | Store, Some(_))))
            && self.is_array_throughout(graph, step.args[0])
            && self.motion(graph, step.args[1]) == Some(Motion::WithCounter)
    }

    fn split(&self, builder: &mut Builder) -> Result<()> {
        let header = self.blocks[0];
        let first = Locals::from(builder.graph().blocks[self.before].exit.uses().0);
        (builder.handler, builder.is_cold) = (None, false);
        let [start, checked] = [(); 2].map(|()| builder.block(0));
        builder.switch_to(self.before);
        builder.jump(start, &[]);
        builder.switch_to(checked);
        builder.jump(header, &first);
        builder.switch_to(start);
        self.check_in_advance(builder, &first, checked)?;
        let end_of_checks = builder.current();
        let copy = self.copy(builder);
        builder.switch_to(end_of_checks);
        builder.jump(copy, &first);
        Ok(())
    }

    /// Goes on if every sweep stays within its array. All wraps, as an index that is used cannot have thrown.
    fn check_in_advance(&self, builder: &mut Builder, first: &[Local], otherwise: BlockId) -> Result<()> {
        let mut early: FxHashMap<_, _> =
            builder.parameters(self.blocks[0]).into_iter().zip(first.iter().copied()).collect();
        let at_first = |early: &FxHashMap<Local, Local>, local| *early.get(&local).unwrap_or(&local);
        for step in self.steps.iter().filter(|step| self.motions[&step.result].is_some()) {
            let mut op = step.op;
            if let Op::Intrinsic(IntrinsicCall { intrinsic, .. }) = &mut op
                && let Intrinsic::Checked(arithmetic) = *intrinsic
            {
                *intrinsic = Intrinsic::Wrapping(arithmetic);
            }
            let args: Locals = step.args.iter().map(|&arg| at_first(&early, arg)).collect();
            early.insert(step.result, builder.emit_typed(op, &args, None));
        }
        let require_order = |builder: &mut Builder, lesser, greater| {
            let (holds, next) = (apply(builder, "<=", &[lesser, greater], None)?, builder.block(0));
            builder.exit(Exit::Branch(holds, [next, otherwise]));
            builder.switch_to(next);
            Result::Ok(())
        };
        let zero = builder.emit_typed(Op::Literal(Literal::Long(0)), &[], None);
        let span = [self.limit, self.counter].map(|local| at_first(&early, local));
        let rounds = apply(builder, "unchecked-subtract", &span, None)?;
        require_order(builder, zero, rounds)?;
        for step in &self.steps {
            if let Some(Intrinsic::OnArray(_, element)) = step.op.unguarded_intrinsic()
                && self.is_sweeping(builder.graph(), step)
            {
                let (index, length) =
                    (at_first(&early, step.args[1]), apply(builder, "alength", &step.args[..1], element)?);
                let last_start = apply(builder, "unchecked-subtract", &[length, rounds], None)?;
                require_order(builder, zero, index)?;
                require_order(builder, index, last_start)?;
            }
        }
        Ok(())
    }

    /// Gives the copy's header. A loop that only computes needs no poll there, since an array's length bounds it.
    fn copy(&self, builder: &mut Builder) -> BlockId {
        let originals: Vec<_> = self.blocks.iter().map(|&id| builder.graph().blocks[id].clone()).collect();
        let may_take_long = |step: &Instruction| {
            step.op.may_run_clojure() || matches!(step.op, Op::Make(_) | Op::Construct(_))
        };
        let keeps_poll =
            originals.iter().any(|block| !block.is_cold && block.instructions.iter().any(may_take_long));
        let (mut blocks, mut locals) = (FxHashMap::default(), FxHashMap::default());
        for (&id, block) in self.blocks.iter().zip(&originals) {
            blocks.insert(id, builder.block(block.parameters.len()));
            locals.extend(block.parameters.iter().copied().zip(builder.parameters(blocks[&id])));
        }
        locals.iter().for_each(|(&old, &new)| builder.set_type(new, builder.graph().types[old]));
        let renamed = |locals: &FxHashMap<Local, Local>, local: Local| *locals.get(&local).unwrap_or(&local);
        for (id, Block { instructions, mut exit, handler, is_cold, .. }) in self.blocks.iter().zip(originals)
        {
            let block = builder.block_mut(blocks[id]);
            (block.handler, block.is_cold) =
                (handler.and_then(|handler| blocks.get(&handler).copied()), is_cold);
            builder.switch_to(blocks[id]);
            for step in instructions.iter().filter(|step| keeps_poll || !matches!(step.op, Op::Poll { .. })) {
                let mut op = step.op;
                if let Op::Intrinsic(IntrinsicCall { intrinsic: Intrinsic::OnArray(access, _), .. }) = &mut op
                    && self.is_sweeping(builder.graph(), step)
                {
                    *access = if *access == ArrayAccess::Load {
                        ArrayAccess::LoadWithin
                    } else {
                        ArrayAccess::StoreWithin
                    };
                }
                let args: Locals = step.args.iter().map(|&arg| renamed(&locals, arg)).collect();
                locals.insert(step.result, builder.emit_typed(op, &args, step.site));
            }
            let (used, targets) = exit.parts_mut();
            used.iter_mut().for_each(|local| *local = renamed(&locals, *local));
            targets.iter_mut().for_each(|target| *target = *blocks.get(target).unwrap_or(target));
            builder.exit(exit);
        }
        let (header, finished) = (blocks[&self.blocks[0]], builder.block(0));
        let last = builder.parameters(header);
        builder.switch_to(finished);
        builder.jump(self.blocks[0], &last);
        builder.block_mut(header).exit.parts_mut().1[self.way_out] = finished;
        header
    }
}

/// Emits the intrinsic for a function of `clojure.core`.
fn apply(builder: &mut Builder, name: &str, args: &[Local], element: Option<Element>) -> Result<Local> {
    let overload = primitives::required(clj_runtime::namespace::CORE, name, args.len())?;
    let mut intrinsic = overload.intrinsic.ok_or_else(|| throw!(INTERNAL_ERROR, "{name} is no intrinsic"))?;
    if let Intrinsic::OnArray(_, known) = &mut intrinsic {
        *known = element;
    }
    let call = builder.intrinsic_call(intrinsic, overload);
    Ok(builder.emit_typed(Op::Intrinsic(call), args, None))
}
