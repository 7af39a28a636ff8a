//! Builds one [`Body`], block by block.

use clj_runtime::array::class::BOOLEAN;
use clj_runtime::builtin::{Effect, ParameterInfo, Unboxed};
use clj_runtime::function::{Arity, Closure};
use clj_runtime::value::View;
use clj_runtime::{Keyword, Value};
use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use super::*;

pub(crate) struct Builder {
    graph: Graph,
    slots: IndexVec<SlotId, Slot>,
    slot_ids: FxHashMap<(u8, usize), SlotId>,
    sites: IndexVec<Site, Position>,
    current: BlockId,
    /// The handler of the blocks made from now on.
    pub handler: Option<BlockId>,
    /// Whether they are cold.
    pub is_cold: bool,
}

impl Builder {
    /// A body that takes `parameters` values, positioned in its entry block.
    pub fn new(parameters: usize) -> Builder {
        let mut builder = Builder {
            graph: Graph::default(),
            slots: IndexVec::new(),
            slot_ids: FxHashMap::default(),
            sites: IndexVec::new(),
            current: Graph::ENTRY,
            handler: None,
            is_cold: false,
        };
        builder.block(1 + parameters);
        builder
    }

    pub fn finish(self, arity: Arity) -> Body {
        Body { arity, graph: self.graph, slots: self.slots, sites: self.sites }
    }

    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    pub fn block(&mut self, parameters: usize) -> BlockId {
        let parameters = (0..parameters).map(|_| self.graph.types.push(Type::Never)).collect();
        self.graph.blocks.push(Block {
            parameters,
            handler: self.handler,
            is_cold: self.is_cold,
            ..Block::default()
        })
    }

    pub fn block_mut(&mut self, block: BlockId) -> &mut Block {
        &mut self.graph.blocks[block]
    }

    pub fn parameters(&self, block: BlockId) -> Locals {
        self.graph.blocks[block].parameters.clone()
    }

    pub fn current(&self) -> BlockId {
        self.current
    }

    pub fn switch_to(&mut self, block: BlockId) {
        self.current = block;
    }

    /// Ends the current block. What is emitted before the next `switch_to` is never reached.
    pub fn exit(&mut self, exit: Exit) {
        self.graph.blocks[self.current].exit = exit;
        self.current = BlockId::from_raw_unchecked(u32::MAX);
    }

    pub fn jump(&mut self, target: BlockId, args: &[Local]) {
        self.exit(Exit::Jump(target, args.into()));
    }

    /// Goes on in a new block that nothing jumps to, for the code that follows a throw.
    pub fn continue_unreachably(&mut self) {
        self.current = self.block(0);
    }

    pub fn set_type(&mut self, local: Local, ty: Type) {
        self.graph.types[local] = ty;
    }

    pub fn new_site(&mut self, position: Position) -> Site {
        self.sites.push(position)
    }

    pub fn emit(&mut self, op: Op, args: &[Local], position: Option<Position>) -> Local {
        let site = position.filter(|_| op.can_throw()).map(|position| match self.sites.last() {
            Some(last) if *last == position => self.sites.last_idx(),
            _ => self.new_site(position),
        });
        self.emit_at_site(op, args, site)
    }

    pub fn emit_at_site(&mut self, op: Op, args: &[Local], site: Option<Site>) -> Local {
        let instruction = Instruction { site, ..self.graph.instruction(op, args, Type::Never) };
        let result = instruction.result;
        self.graph.blocks[self.current].instructions.push(instruction);
        result
    }

    /// The same, with the type that the types of `args` give it.
    pub fn emit_typed(&mut self, op: Op, args: &[Local], site: Option<Site>) -> Local {
        let types: Vec<_> = args.iter().map(|&arg| self.graph.types[arg]).collect();
        let result = self.emit_at_site(op, args, site);
        self.set_type(result, crate::passes::result_type(&op, &types));
        result
    }

    /// Emits into the entry block, before anything there can throw.
    pub fn emit_at_entry(&mut self, op: Op, args: &[Local]) -> Local {
        let instruction = self.graph.instruction(op, args, Type::Never);
        let result = instruction.result;
        self.graph.blocks[Graph::ENTRY].instructions.insert(0, instruction);
        result
    }

    pub fn slot(&mut self, slot: Slot) -> SlotId {
        let key = match &slot {
            Slot::Constant(value) => (0, value.bits() as usize),
            Slot::Var(var) => (1, var.as_value().bits() as usize),
            Slot::Original(var) => (2, var.as_value().bits() as usize),
            Slot::Callee(var) => (3, var.as_value().bits() as usize),
            Slot::Builtin(overload) => (4, std::ptr::from_ref(&**overload).addr()),
        };
        *self.slot_ids.entry(key).or_insert_with(|| self.slots.push(slot))
    }

    /// The signature of a direct call of a body that is not variadic.
    pub fn direct_call(&mut self, overload: OverloadRef) -> BuiltinCall {
        let mask = |holds: fn(&ParameterInfo) -> bool| {
            overload.parameters.iter().rev().fold(0, |mask, parameter| mask << 1 | u8::from(holds(parameter)))
        };
        let returns = match (overload.result.unboxed, overload.result.class) {
            (Some(Unboxed::Long), _) => Type::Long,
            (Some(Unboxed::Double), _) => Type::Double,
            (_, Some(class)) if class == &BOOLEAN => Type::Bool,
            (_, Some(class)) => Small::of_primitive(class).map_or(Type::Any, Type::Small),
            _ => Type::Any,
        };
        BuiltinCall {
            slot: self.slot(Slot::Builtin(overload)),
            owned: mask(|parameter| parameter.owned),
            longs: mask(|parameter| parameter.unboxed == Some(Unboxed::Long)),
            doubles: mask(|parameter| parameter.unboxed == Some(Unboxed::Double)),
            returns,
            can_throw: overload.can_throw(),
            calls_back: overload.effect == Effect::Any,
        }
    }

    /// `intrinsic`, with `overload` for its uncommon cases.
    pub fn intrinsic_call(&mut self, intrinsic: Intrinsic, overload: OverloadRef) -> IntrinsicCall {
        IntrinsicCall { intrinsic, fallback: Fallback::Builtin(self.direct_call(overload)), moved: 0 }
    }

    pub fn constant(&mut self, value: &Value) -> Local {
        let op = self.constant_op(value);
        self.emit(op, &[], None)
    }

    pub fn constant_op(&mut self, value: &Value) -> Op {
        match value.view() {
            View::Long(n) => Op::Literal(Literal::Long(n)),
            View::Double(x) => Op::Literal(Literal::Double(x)),
            View::Bool(flag) => Op::Literal(Literal::Bool(flag)),
            View::Object => {
                let ty = match () {
                    () if is_interned(value) => Type::Interned,
                    () if value.is_a::<Closure>() => Type::Object(Shape::Closure),
                    () => Type::Object(Shape::Other),
                };
                Op::Constant(self.slot(Slot::Constant(value.clone())), ty)
            }
            _ => Op::Literal(Literal::Word(value.bits())),
        }
    }
}

/// Whether an object equals only itself and needs no counting, or can be made so.
fn is_interned(object: &Value) -> bool {
    let is_permanent_class = || object.as_class().is_some() && object.is_permanent();
    object.downcast::<Keyword>().map_or_else(is_permanent_class, Keyword::try_make_permanent)
}
