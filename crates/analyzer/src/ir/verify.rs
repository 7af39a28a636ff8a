//! Checks a graph that has been through the passes: each use is dominated by its definition, each
//! argument is held as its user expects, and along every path each reference is given up exactly once.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;

use super::*;

/// What holds on arrival at a point.
#[derive(Clone)]
struct State {
    defined: FixedBitSet,
    /// How many references each local owns, where that is not zero.
    references: BTreeMap<Local, u32>,
}

struct Verifier<'a> {
    graph: &'a Graph,
    keepers: IndexVec<Local, Option<Local>>,
    arrivals: IndexVec<BlockId, Option<State>>,
}

type Check = Result<(), String>;

/// The first fault in `graph`, if any.
pub fn verify(graph: &Graph) -> Check {
    let order = graph.order();
    let mut verifier =
        Verifier { graph, keepers: graph.keepers(&order), arrivals: index_vec![None; graph.blocks.len()] };
    let start = State { defined: FixedBitSet::with_capacity(graph.types.len()), references: BTreeMap::new() };
    verifier.arrivals[Graph::ENTRY] = Some(start);
    order.into_iter().try_for_each(|id| verifier.block(id).map_err(|fault| format!("{id}: {fault}")))
}

fn require(holds: bool, fault: impl FnOnce() -> String) -> Check {
    if holds { Ok(()) } else { Err(fault()) }
}

impl Verifier<'_> {
    fn block(&mut self, id: BlockId) -> Check {
        let (graph, block) = (self.graph, &self.graph.blocks[id]);
        let mut state = self.arrivals[id].clone().ok_or("nothing arrives here")?;
        block.parameters.iter().for_each(|&parameter| self.define(&mut state, parameter));
        for instruction in &block.instructions {
            self.instruction(&mut state, instruction, block.handler)?;
        }
        let (args, usage) = block.exit.uses();
        self.use_all(&mut state, args, |_| usage)?;
        match &block.exit {
            Exit::Jump(target, args) => {
                let parameters = &graph.blocks[*target].parameters;
                require(args.len() == parameters.len(), || {
                    format!("{target} takes {} arguments", parameters.len())
                })?;
                for (&arg, &parameter) in args.iter().zip(parameters) {
                    let (have, want) = (graph.types[arg], graph.types[parameter]);
                    let fits = have == want || !have.is_unboxed() && !want.is_unboxed();
                    require(fits, || format!("{arg} is {have}, but {parameter} is {want}"))?;
                }
            }
            Exit::Switch(key, ..) => {
                require(graph.types[*key] == Type::Long, || format!("{key} is no long"))?
            }
            Exit::Return(result) => {
                self.require_word(*result)?;
                self.leave(&state, None)?;
            }
            Exit::Branch(..) | Exit::Unreachable => {}
        }
        block.exit.targets().iter().try_for_each(|&target| self.leave(&state, Some(target)))
    }

    fn instruction(
        &mut self,
        state: &mut State,
        instruction: &Instruction,
        handler: Option<BlockId>,
    ) -> Check {
        let Instruction { result, op, args, cleanup, .. } = instruction;
        let mut words =
            args.iter().enumerate().filter(|&(index, _)| !self.graph.takes_unboxed(instruction, index));
        words.try_for_each(|(_, &arg)| self.require_word(arg))?;
        self.use_all(state, args, |index| op.use_of(index))?;
        if let Op::Retain = op {
            *state.references.entry(args[0]).or_default() += 1;
        }
        if op.can_throw() {
            let mut thrown = state.clone();
            self.use_all(&mut thrown, cleanup, |_| Use::Consume)?;
            self.leave(&thrown, handler).map_err(|fault| format!("if {result} throws, {fault}"))?;
        }
        self.define(state, *result);
        Ok(())
    }

    fn require_word(&self, local: Local) -> Check {
        require(!self.graph.types[local].is_unboxed(), || format!("{local} is used without being boxed"))
    }

    fn define(&self, state: &mut State, local: Local) {
        state.defined.insert(local.index());
        if self.keepers[local] == Some(local) {
            *state.references.entry(local).or_default() += 1;
        }
    }

    /// Consumes first, so that what is borrowed is seen to outlive the whole step.
    fn use_all(&self, state: &mut State, args: &[Local], usage: impl Fn(usize) -> Use) -> Check {
        for (index, &arg) in args.iter().enumerate() {
            require(state.defined.contains(arg.index()), || {
                format!("{arg} is used where it may not be defined")
            })?;
            if usage(index) == Use::Consume && self.graph.types[arg].is_counted() {
                let count = state
                    .references
                    .remove(&arg)
                    .ok_or_else(|| format!("{arg} is consumed but not owned"))?;
                state.references.extend((count > 1).then_some((arg, count - 1)));
            }
        }
        let borrowed = args.iter().enumerate().filter(|(index, _)| usage(*index) == Use::Borrow);
        borrowed.filter_map(|(_, &arg)| self.keepers[arg]).try_for_each(|keeper| {
            require(state.references.contains_key(&keeper), || format!("{keeper} is used after its release"))
        })
    }

    /// Goes to `target`, or out of the function.
    fn leave(&mut self, state: &State, target: Option<BlockId>) -> Check {
        let owned = |state: &State| format!("{:?}", state.references);
        let Some(target) = target else {
            return require(state.references.is_empty(), || format!("{} leaks", owned(state)));
        };
        let arrival = self.arrivals[target].get_or_insert_with(|| state.clone());
        arrival.defined.intersect_with(&state.defined);
        require(arrival.references == state.references, || {
            format!("{target} is reached owning both {} and {}", owned(arrival), owned(state))
        })
    }
}

#[cfg(test)]
mod tests {
    use clj_runtime::function::Arity;

    use super::*;

    /// The verdict on `(fn [x] nil)` with these operations applied to `x` first.
    fn verdict(ops: &[Op]) -> Check {
        let mut builder = Builder::new(1);
        let x = builder.parameters(Graph::ENTRY)[1];
        for &op in ops {
            builder.emit(op, &[x], None);
        }
        let nil = builder.constant(&Value::NIL);
        builder.exit(Exit::Return(nil));
        let mut graph = builder.finish(Arity { required: 1, variadic: false }).graph;
        graph.types[x] = Type::Any;
        verify(&graph)
    }

    #[test]
    fn each_reference_must_be_given_up_exactly_once() {
        assert_eq!(verdict(&[Op::Release]), Ok(()));
        assert_eq!(verdict(&[Op::Retain, Op::Release, Op::Release]), Ok(()));
        assert_eq!(verdict(&[]), Err("b0: {1: 1} leaks".into()));
        assert_eq!(verdict(&[Op::Release, Op::Release]), Err("b0: v1 is consumed but not owned".into()));
        assert_eq!(verdict(&[Op::Release, Op::Retain]), Err("b0: v1 is used after its release".into()));
        assert_eq!(verdict(&[Op::Call, Op::Release]), Err("b0: if v2 throws, {1: 1} leaks".into()));
    }
}
