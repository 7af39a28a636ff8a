//! The IR: a control-flow graph in SSA form, whose blocks take parameters.
//!
//! A [`Graph`] holds no address and no source position. It names vars, constants and builtins by
//! [`SlotId`] and places by [`Site`], which its [`Body`] binds. So the machine code made from a graph
//! is relocatable, and serves any body that has an equal graph.

mod builder;
mod intrinsic;
mod op;
mod text;
mod verify;

use std::sync::Arc;

pub(crate) use builder::Builder;
use clj_runtime::builtin::OverloadRef;
use clj_runtime::function::{Arity, Captures};
pub use clj_runtime::support::layout::Element;
pub use clj_runtime::support::{
    Arithmetic, ArrayAccess, Bitwise, ClassTest, Collection, Comparison, Family, Intrinsic, Kinds, Position,
    Shape, Small,
};
use clj_runtime::{Ref, Trace, Value, Var};
use fixedbitset::FixedBitSet;
use index_vec::{IndexVec, define_index_type, index_vec};
pub use op::{BuiltinCall, Fallback, IntrinsicCall, Literal, Op, Predicate, Use};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
pub use verify::verify;

define_index_type! {
    /// An SSA value.
    pub struct Local = u32;
    DISPLAY_FORMAT = "v{}";
}
define_index_type! {
    /// A block of a [`Graph`].
    pub struct BlockId = u32;
    DISPLAY_FORMAT = "b{}";
}
define_index_type! {
    /// An entry in a [`Body`]'s slots.
    pub struct SlotId = u32;
}
define_index_type! {
    /// An entry in a [`Body`]'s source positions.
    pub struct Site = u32;
}

/// A short list of locals.
pub type Locals = SmallVec<[Local; 4]>;

/// One `fn*` form, or a top-level form wrapped as a function of no arguments.
#[derive(Trace)]
pub struct Function {
    /// The name that errors and traces show, such as `user/add`.
    pub name: Arc<str>,
    /// The source file.
    pub file: Arc<str>,
    /// What its closures hold.
    #[trace(plain)]
    pub captures: Captures,
    /// One for each arity.
    pub bodies: Vec<Body>,
}

/// One arity of a [`Function`].
#[derive(Clone, Trace)]
pub struct Body {
    /// Its parameters.
    #[trace(plain)]
    pub arity: Arity,
    /// What it does.
    #[trace(plain)]
    pub graph: Graph,
    /// What the graph's slots stand for.
    pub slots: IndexVec<SlotId, Slot>,
    /// Where the graph's sites are.
    #[trace(plain)]
    pub sites: IndexVec<Site, Position>,
}

/// Something outside a graph that its code needs the address of.
#[derive(Clone, Trace)]
pub enum Slot {
    /// A heap value.
    Constant(Value),
    /// A var's cell.
    Var(Ref<Var>),
    /// The cell of a var that is called.
    Callee(Ref<Var>),
    /// The function that a library var was built with.
    Original(Ref<Var>),
    /// The direct entries of one body of a builtin.
    Builtin(OverloadRef),
}

/// The code of one [`Body`]. The entry block takes the closure, borrowed, then the parameters, owned.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Graph {
    /// The blocks, of which the first is the entry.
    pub blocks: IndexVec<BlockId, Block>,
    /// Each local's type.
    pub types: IndexVec<Local, Type>,
    /// Whether its code should be quick to make rather than quick to run.
    pub is_compact: bool,
    /// How many locals have a cell in its profile: none, unless this is a first tier.
    pub profiled_locals: usize,
    /// How many blocks have one.
    pub profiled_blocks: usize,
}

/// What a graph is lowered for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// A first tier made while the program waits. It calls the runtime for all but arithmetic.
    Compact,
    /// A first tier made ahead of time, with every fast path.
    Precompiled,
    /// The last tier: every fast path, and no profile.
    Optimised,
    /// What seldom runs twice: as compact as the first, with no profile.
    Brief,
}

/// A continuation takes fewer values than this.
pub const MAX_HANDED_OVER: usize = 64;

/// A run of instructions with one way in.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Block {
    /// What a jump here passes.
    pub parameters: Locals,
    /// What it does.
    pub instructions: Vec<Instruction>,
    /// Where it goes next.
    pub exit: Exit,
    /// Where a throw from one of its instructions goes; out of the function if `None`.
    pub handler: Option<BlockId>,
    /// Whether it seldom runs.
    pub is_cold: bool,
}

/// One step, which defines one local.
#[derive(Clone, Serialize, Deserialize)]
pub struct Instruction {
    /// The local defined.
    pub result: Local,
    /// What is done.
    pub op: Op,
    /// What it is done to.
    pub args: Locals,
    /// The place that stack traces show for it.
    pub site: Option<Site>,
    /// What to release on the way to the handler. The ownership pass fills it in.
    pub cleanup: Locals,
}

/// What is known of a local, which also fixes how it is held.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Type {
    /// No value ever arrives.
    Never,
    /// An unboxed `long`.
    Long,
    /// An unboxed `double`.
    Double,
    /// An unboxed `boolean`.
    Bool,
    /// A word that needs no counting and equals only itself: `nil`, a boolean, a character, a keyword.
    Interned,
    /// A word that is such an immediate.
    Small(Small),
    /// A word that is an immediate number.
    Immediate,
    /// A word that points to an object of a known sort.
    Object(Shape),
    /// Any word.
    Any,
}

/// How a [`Block`] ends.
#[derive(Clone, Default, Serialize, Deserialize)]
pub enum Exit {
    /// Control never gets here.
    #[default]
    Unreachable,
    /// Goes to a block, handing over the arguments.
    Jump(BlockId, Locals),
    /// Goes to the first block if the local is truthy, else to the second.
    Branch(Local, [BlockId; 2]),
    /// Goes to the block at the position of a long among the keys, or else to the last block.
    Switch(Local, Vec<i64>, Vec<BlockId>),
    /// Hands over the function's result.
    Return(Local),
}

impl Type {
    /// The least type that holds both.
    pub fn join(self, other: Type) -> Type {
        match (self, other) {
            (Type::Never, one) | (one, Type::Never) => one,
            _ if self == other => self,
            _ if self.is_interned() && other.is_interned() => Type::Interned,
            (Type::Object(_), Type::Object(_)) => Type::Object(Shape::Other),
            _ => Type::Any,
        }
    }

    /// Whether it is held as a machine number rather than a value word.
    pub fn is_unboxed(self) -> bool {
        matches!(self, Type::Long | Type::Double | Type::Bool)
    }

    /// Whether its values need no counting, and each equals only itself.
    pub fn is_interned(self) -> bool {
        matches!(self, Type::Bool | Type::Interned | Type::Small(Small::Char))
    }

    /// The type of an immediate's word.
    pub fn of_word(bits: u64) -> Type {
        let is_number = bits & 0b11 != 0 || bits & 0xff == clj_runtime::value::word::FLOAT;
        Small::of_word(bits).map_or(if is_number { Type::Immediate } else { Type::Interned }, Type::Small)
    }

    /// Whether it may need retaining and releasing.
    pub fn is_counted(self) -> bool {
        matches!(self, Type::Any | Type::Object(_))
    }
}

impl Exit {
    /// The blocks it may go to.
    pub fn targets(&self) -> &[BlockId] {
        match self {
            Exit::Unreachable | Exit::Return(_) => &[],
            Exit::Jump(target, _) => std::slice::from_ref(target),
            Exit::Branch(_, targets) => targets,
            Exit::Switch(_, _, targets) => targets,
        }
    }

    /// The locals it uses and the blocks it may go to, to change.
    pub(crate) fn parts_mut(&mut self) -> (&mut [Local], &mut [BlockId]) {
        use std::slice::from_mut;
        match self {
            Exit::Unreachable => (&mut [], &mut []),
            Exit::Jump(target, args) => (args, from_mut(target)),
            Exit::Branch(test, targets) => (from_mut(test), targets),
            Exit::Switch(key, _, targets) => (from_mut(key), targets),
            Exit::Return(result) => (from_mut(result), &mut []),
        }
    }

    /// The locals it uses, and how.
    pub fn uses(&self) -> (&[Local], Use) {
        match self {
            Exit::Unreachable => (&[], Use::Borrow),
            Exit::Jump(_, args) => (args, Use::Consume),
            Exit::Return(result) => (std::slice::from_ref(result), Use::Consume),
            Exit::Branch(test, _) | Exit::Switch(test, ..) => (std::slice::from_ref(test), Use::Borrow),
        }
    }
}

impl Block {
    /// The blocks that it may go to or throw to.
    pub fn successors(&self) -> impl DoubleEndedIterator<Item = BlockId> {
        self.exit.targets().iter().copied().chain(self.live_handler())
    }

    /// Whether it ends by branching on the result of `test`.
    pub fn branches_on(&self, test: &Instruction) -> bool {
        matches!(self.exit, Exit::Branch(tested, _) if tested == test.result)
    }

    /// The handler, if anything here can reach it.
    pub fn live_handler(&self) -> Option<BlockId> {
        self.handler.filter(|_| self.instructions.iter().any(|instruction| instruction.op.can_throw()))
    }
}

impl Graph {
    /// Whether `instruction` takes its argument at `index` as it is, even if that is unboxed.
    pub fn takes_unboxed(&self, instruction: &Instruction, index: usize) -> bool {
        match instruction.op {
            Op::Box | Op::Intrinsic(_) => true,
            Op::Builtin(call) => {
                call.number_at(index).is_some()
                    && call.is_unboxed(instruction.args.iter().map(|&arg| self.types[arg]))
            }
            _ => false,
        }
    }

    /// The entry block.
    pub const ENTRY: BlockId = BlockId::from_raw_unchecked(0);

    /// The closure being run.
    pub fn closure(&self) -> Local {
        self.blocks[Graph::ENTRY].parameters[0]
    }

    /// A new instruction whose result has the type `ty`.
    pub fn instruction(&mut self, op: Op, args: &[Local], ty: Type) -> Instruction {
        Instruction { result: self.types.push(ty), op, args: args.into(), site: None, cleanup: Locals::new() }
    }

    /// The reachable blocks in reverse postorder, so each comes after those that dominate it.
    pub fn order(&self) -> Vec<BlockId> {
        let successors = |id: BlockId| self.blocks[id].successors();
        let mut seen: IndexVec<BlockId, bool> = index_vec![false; self.blocks.len()];
        let (mut order, mut path) = (Vec::new(), vec![(Graph::ENTRY, successors(Graph::ENTRY))]);
        while let Some((id, unvisited)) = path.last_mut() {
            match unvisited.next_back() {
                Some(next) if std::mem::replace(&mut seen[next], true) => {}
                Some(next) => path.push((next, successors(next))),
                None => {
                    order.push(*id);
                    path.pop();
                }
            }
        }
        order.reverse();
        order
    }

    /// The jumps that close a loop, each from a block to the loop's header.
    pub fn back_edges(&self, order: &[BlockId]) -> Vec<(BlockId, BlockId)> {
        let mut passed: IndexVec<BlockId, bool> = index_vec![false; self.blocks.len()];
        let closing = |&id: &BlockId| {
            passed[id] = true;
            if let Exit::Jump(target, _) = self.blocks[id].exit {
                passed[target].then_some((id, target))
            } else {
                None
            }
        };
        order.iter().filter_map(closing).collect()
    }

    /// The header and the blocks of each loop, inner ones first. Its blocks are those after the header that lead back to it.
    pub fn loops(&self, order: &[BlockId]) -> Vec<(BlockId, FixedBitSet)> {
        let back_edges = self.back_edges(order);
        let headers = order
            .iter()
            .enumerate()
            .rev()
            .filter(|(_, id)| back_edges.iter().any(|(_, header)| header == *id));
        let blocks_of = |(start, &header): (usize, &BlockId)| {
            let mut blocks = FixedBitSet::with_capacity(self.blocks.len());
            let mut leads_back = |id: BlockId| {
                let reaches = |next: &BlockId| *next == header || blocks.contains(next.index());
                self.blocks[id].exit.targets().iter().any(reaches) && !blocks.put(id.index())
            };
            while order[start..].iter().rev().filter(|&&id| leads_back(id)).count() > 0 {}
            (header, blocks)
        };
        headers.map(blocks_of).collect()
    }

    /// How many loops each block is in.
    pub fn loop_depths(&self, order: &[BlockId]) -> IndexVec<BlockId, u32> {
        let mut depths = index_vec![0; self.blocks.len()];
        self.loops(order).iter().flat_map(|(_, blocks)| blocks.ones()).for_each(|block| depths[block] += 1);
        depths
    }

    /// For each local that needs counting, the owned local whose reference keeps it alive: itself if
    /// it is owned, or the object it is projected from. `None` if it outlives the call anyway.
    pub fn keepers(&self, order: &[BlockId]) -> IndexVec<Local, Option<Local>> {
        let mut keepers: IndexVec<Local, _> =
            self.types.iter_enumerated().map(|(local, ty)| ty.is_counted().then_some(local)).collect();
        keepers[self.closure()] = None;
        for instruction in order.iter().flat_map(|&id| &self.blocks[id].instructions) {
            if instruction.op.borrows_result() {
                keepers[instruction.result] = instruction.args.first().and_then(|&parent| keepers[parent]);
            }
        }
        keepers
    }
}
