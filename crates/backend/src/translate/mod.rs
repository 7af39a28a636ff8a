//! Translates a graph to Cranelift's IR, block for block.
//!
//! A long, a double and a boolean are held as `i64`, `f64` and `i8`, and every other local as its
//! word. Whatever is uncommon goes to a cold block, so that the common path is straight.

mod call;
mod collection;
mod division;
mod emit;
mod intrinsic;
mod memory;
mod mutation;
mod numeric;
mod profile;
mod sequence;
mod unwind;
mod word;

use clj_analyzer::ir::{self, BlockId, Exit, Graph, Instruction, Literal, Local, Op, Shape, Site, Type};
use clj_runtime::function::MAX_DIRECT_ARGS;
use clj_runtime::support::{Helper, layout};
use clj_runtime::value::word::{INT, NIL};
use cranelift_codegen::entity::EntityRef;
use cranelift_codegen::ir::types::{F64, I8, I32, I64};
use cranelift_codegen::ir::{self as clif, AbiParam, Block, InstBuilder, SourceLoc, TrapCode, Value};
use cranelift_codegen::isa::TargetIsa;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Switch};
use index_vec::{IndexVec, index_vec};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::artifact::Target;

type Values = SmallVec<[Value; 8]>;

/// A Cranelift value, with how it is held.
#[derive(Clone, Copy)]
struct Typed {
    value: Value,
    ty: Type,
}

struct Translator<'a> {
    graph: &'a Graph,
    builder: FunctionBuilder<'a>,
    /// The thread's context.
    context: Value,
    values: IndexVec<Local, Value>,
    blocks: IndexVec<BlockId, Block>,
    /// The handler of the block being translated.
    handler: Option<BlockId>,
    /// Whether that block is cold, and whether its code should be small rather than quick.
    is_cold: bool,
    is_compact: bool,
    /// The blocks that give up some locals on the way to a handler.
    cleanups: FxHashMap<(Option<BlockId>, &'a [Local]), Block>,
    /// What each external name stands for.
    targets: Vec<Target>,
    names: FxHashMap<Target, clif::UserExternalNameRef>,
    signatures: FxHashMap<emit::Signature, clif::SigRef>,
    /// The frame's array for wide calls, literals and unwinding.
    scratch: Option<clif::StackSlot>,
    /// The closures that were borrowed from vars, and the word of the frame that shows the one being called.
    callees: FxHashSet<Value>,
    running: Option<clif::StackSlot>,
    /// It is usually about to be consed onto.
    newest_lazy_seq: Option<Value>,
    loop_depths: IndexVec<BlockId, u32>,
}

fn machine_type(ty: Type) -> clif::Type {
    match ty {
        Type::Double => F64,
        Type::Bool => I8,
        _ => I64,
    }
}

fn container(shape: Shape) -> layout::Container {
    match shape {
        Shape::Closure => layout::CLOSURE,
        Shape::Instance => layout::INSTANCE,
        Shape::Record => layout::RECORD,
        Shape::Group | Shape::Other => layout::SLAB,
    }
}

/// Cranelift keeps the differences between locations, and takes one of -1 to mean none. So these are even.
fn location_of(site: Option<Site>) -> SourceLoc {
    SourceLoc::new(site.map_or(0, |site| (site.raw() + 1) * 2))
}

/// The site that the code at a location came from.
pub(crate) fn site_at(location: SourceLoc) -> Option<u32> {
    (location.bits() / 2).checked_sub(1)
}

/// Fills in `function`, and returns what each of its external names stands for.
pub(crate) fn translate(
    graph: &Graph,
    function: &mut clif::Function,
    frontend: &mut FunctionBuilderContext,
    isa: &dyn TargetIsa,
) -> Vec<Target> {
    let parameters = graph.blocks[Graph::ENTRY].parameters.len() - 1;
    let words = 2 + if parameters > MAX_DIRECT_ARGS { 1 } else { parameters };
    function.signature.call_conv = isa.default_call_conv();
    function.signature.params.resize(words, AbiParam::new(I64));
    function.signature.returns.push(AbiParam::new(I64));

    let mut builder = FunctionBuilder::new(function, frontend);
    let prologue = builder.create_block();
    builder.append_block_params_for_function_params(prologue);
    builder.switch_to_block(prologue);
    let received = Values::from(builder.block_params(prologue));
    let order = graph.order();
    let mut translator = Translator {
        graph,
        builder,
        context: received[0],
        values: index_vec![Value::new(0); graph.types.len()],
        blocks: index_vec![prologue; graph.blocks.len()],
        handler: None,
        is_cold: false,
        is_compact: false,
        cleanups: FxHashMap::default(),
        targets: Vec::new(),
        names: FxHashMap::default(),
        signatures: FxHashMap::default(),
        scratch: None,
        callees: FxHashSet::default(),
        running: None,
        newest_lazy_seq: None,
        loop_depths: graph.loop_depths(if graph.is_compact { &[] } else { &order }),
    };
    order.iter().for_each(|&id| translator.declare(id));
    translator.prologue(&received[1..], parameters);
    order.iter().for_each(|&id| translator.block(id));
    translator.builder.seal_all_blocks();
    translator.builder.finalize(isa.frontend_config());
    translator.targets
}

impl<'a> Translator<'a> {
    fn declare(&mut self, id: BlockId) {
        let (block, source) = (self.builder.create_block(), &self.graph.blocks[id]);
        for &local in &source.parameters {
            self.values[local] =
                self.builder.append_block_param(block, machine_type(self.graph.types[local]));
        }
        if source.is_cold || matches!(source.exit, Exit::Unreachable) {
            self.builder.set_cold_block(block);
        }
        self.blocks[id] = block;
    }

    fn prologue(&mut self, received: &[Value], parameters: usize) {
        let mut args = Values::from(received);
        if parameters > MAX_DIRECT_ARGS {
            let (array, nil) = (args.remove(1), self.word(NIL));
            for offset in (0..parameters).map(|index| index * layout::WORD) {
                args.push(self.load(I64, array, offset));
                self.store(nil, array, offset);
            }
        }
        self.jump(self.blocks[Graph::ENTRY], &args);
    }

    fn typed(&self, local: Local) -> Typed {
        Typed { value: self.values[local], ty: self.graph.types[local] }
    }

    fn values_of(&self, locals: &[Local]) -> Values {
        locals.iter().map(|&local| self.values[local]).collect()
    }

    fn block(&mut self, id: BlockId) {
        let block: &'a ir::Block = &self.graph.blocks[id];
        self.builder.switch_to_block(self.blocks[id]);
        self.handler = block.handler;
        self.is_cold = block.is_cold || matches!(block.exit, Exit::Unreachable);
        self.is_compact = self.is_cold || self.graph.is_compact;
        for (index, instruction) in block.instructions.iter().enumerate() {
            if instruction.op.can_throw() {
                self.builder.set_srcloc(location_of(instruction.site));
            }
            let args: SmallVec<[_; 2]> =
                instruction.args.iter().take(2).map(|&arg| self.typed(arg)).collect();
            match (instruction.op, block.instructions.get(index + 1).map(|next| next.op)) {
                (Op::Poll { of_stack }, _) => self.poll(of_stack, instruction),
                (Op::CountCall, _) => self.count_call(args[0].value),
                (Op::Visit(block), _) => self.visit(block),
                (Op::Observe, _) => self.note(Helper::NoteClass, instruction.result, &[args[0].value]),
                (Op::ObserveFor(local), _) => self.note(Helper::NoteClass, local, &[args[0].value]),
                (Op::Retain, Some(Op::Unbox { is_immediate: true, .. })) => {}
                (Op::Retain, _) => self.retain(args[0]),
                (Op::Release, _) => self.release(args[0]),
                (Op::Test(predicate), _) => {
                    let holds = self.test(predicate, &args, self.blocks[block.exit.targets()[1]]);
                    self.values[instruction.result] = holds;
                }
                _ => self.values[instruction.result] = self.expression(instruction),
            }
        }
        self.exit(&block.exit);
    }

    fn expression(&mut self, instruction: &'a Instruction) -> Value {
        let args = &self.values_of(&instruction.args)[..];
        let first = || self.typed(instruction.args[0]);
        match instruction.op {
            Op::Literal(Literal::Long(n)) => self.long(n),
            Op::Literal(Literal::Double(x)) => self.ins().f64const(x),
            Op::Literal(Literal::Bool(flag)) => self.flag(flag),
            Op::Literal(Literal::Word(bits)) => self.word(bits),
            Op::Constant(slot, _) => self.address(Target::Slot(slot)),
            Op::Root(slot) => self.read_root(slot),
            Op::BorrowRoot(slot) => self.borrow_root(slot),
            Op::LookUp { kinds, is_borrowed } => {
                let value = match kinds {
                    Some(kinds) => self.look_up(kinds, first(), args),
                    None => self.call(Target::Helper(Helper::LookUpScalar), args, I64),
                };
                if !is_borrowed {
                    self.retain(Typed { value, ty: Type::Any });
                }
                value
            }
            Op::Project(shape, index, _) => self.load(I64, args[0], container(shape).item(index as usize)),
            Op::TakeCapture(index) => self.take_capture(args[0], index as usize),
            Op::Construct(shape) => self.build(container(shape), args),
            Op::Make(collection) => self.make(collection, args, instruction),
            Op::Call => {
                let result = self.call_value(first(), &args[1..]);
                self.unless_thrown(result, instruction)
            }
            Op::Callee(slot) => self.callee(slot),
            Op::CallOriginal(slot) => {
                let closure = self.address(Target::Slot(slot));
                let result = self.call_closure(closure, args);
                self.unless_thrown(result, instruction)
            }
            Op::Builtin(call) => self.call_builtin(call, instruction),
            Op::Intrinsic(call) => self.intrinsic(call, instruction),
            Op::Box if self.graph.types[instruction.result] == Type::Immediate => self.tagged(args[0]),
            Op::Box => self.boxed(first()),
            Op::Unbox { ty: Type::Small(_), .. } => args[0],
            Op::Unbox { ty: Type::Long, is_immediate: true } => self.ins().sshr_imm_u(args[0], 1),
            Op::Unbox { is_immediate: true, .. } => self.decode_flonum(args[0]),
            Op::Unbox { ty, .. } => self.unbox(args[0], ty),
            Op::Widen => self.ins().sshr_imm_u(args[0], 32),
            Op::CountAt(offset) => {
                let count = self.load(I64, args[0], offset.into());
                let payload = self.ins().ireduce(I32, count);
                self.small_word(INT, payload)
            }
            Op::Continuation(header) => self.continuation(args[0], header),
            Op::Catch => self.call(Target::Helper(Helper::Catch), &[], I64),
            Op::Poll { .. }
            | Op::CountCall
            | Op::Visit(_)
            | Op::Observe
            | Op::ObserveFor(_)
            | Op::Retain
            | Op::Release
            | Op::Test(_) => {
                unreachable!("`block` handles these")
            }
        }
    }

    fn exit(&mut self, exit: &Exit) {
        match exit {
            Exit::Unreachable => _ = self.ins().trap(TrapCode::unwrap_user(1)),
            Exit::Jump(target, args) => self.jump(self.blocks[*target], &self.values_of(args)),
            Exit::Branch(test, [yes, no]) => {
                let truth = self.truth(self.typed(*test));
                // Cranelift puts the second target next, and there a loop's body saves a jump in each round.
                if self.loop_depths[*yes] > self.loop_depths[*no] {
                    let falsehood = self.opposite(truth);
                    self.branch(falsehood, self.blocks[*no], self.blocks[*yes]);
                } else {
                    self.branch(truth, self.blocks[*yes], self.blocks[*no]);
                }
            }
            Exit::Switch(key, keys, targets) => {
                let mut switch = Switch::new();
                for (&key, &target) in keys.iter().zip(targets) {
                    switch.set_entry(u128::from(key as u64), self.blocks[target]);
                }
                switch.emit(&mut self.builder, self.values[*key], self.blocks[targets[keys.len()]]);
            }
            Exit::Return(result) => _ = self.builder.ins().return_(&[self.values[*result]]),
        }
    }
}
