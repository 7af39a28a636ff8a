//! Type inference. It starts from "no value arrives" and widens until nothing changes, so a loop
//! variable is unboxed whenever every value that reaches it is.

use smallvec::SmallVec;

use crate::ir::*;

pub(crate) fn infer(graph: &mut Graph, order: &[BlockId]) {
    let Graph { blocks, types, .. } = graph;
    for (index, &parameter) in blocks[Graph::ENTRY].parameters.iter().enumerate() {
        types[parameter] = if index == 0 { Type::Object(Shape::Closure) } else { Type::Any };
    }
    let mut widened = true;
    while std::mem::take(&mut widened) {
        for block in order.iter().map(|&id| &blocks[id]) {
            for Instruction { result, op, args, .. } in &block.instructions {
                types[*result] =
                    result_type(op, &args.iter().map(|&arg| types[arg]).collect::<SmallVec<[_; 8]>>());
            }
            if let Exit::Jump(target, args) = &block.exit {
                for (&arg, &parameter) in args.iter().zip(&blocks[*target].parameters) {
                    let joined = types[parameter].join(types[arg]);
                    widened |= std::mem::replace(&mut types[parameter], joined) != joined;
                }
            }
        }
    }
}

pub(crate) fn result_type(op: &Op, args: &[Type]) -> Type {
    match *op {
        Op::Literal(Literal::Long(_)) | Op::Widen => Type::Long,
        Op::Literal(Literal::Double(_)) => Type::Double,
        Op::Literal(Literal::Bool(_)) => Type::Bool,
        Op::Literal(Literal::Word(bits)) => Type::of_word(bits),
        Op::Constant(_, ty) | Op::Project(_, _, ty) | Op::Unbox { ty, .. } => ty,
        Op::CountAt(_) => Type::Small(Small::Int),
        Op::Test(_) => Type::Bool,
        Op::Callee(_) => Type::Object(Shape::Closure),
        Op::Construct(shape) => Type::Object(shape),
        Op::Make(_) | Op::Catch | Op::Continuation(_) => Type::Object(Shape::Other),
        Op::Builtin(call) => call.returns,
        Op::Intrinsic(call) => intrinsic_type(&call, args),
        Op::BorrowRoot(_) | Op::LookUp { .. } => Type::Any,
        Op::Root(_) | Op::TakeCapture(_) | Op::Call | Op::CallOriginal(_) | Op::Box => Type::Any,
        Op::Poll { .. }
        | Op::CountCall
        | Op::Observe
        | Op::ObserveFor(_)
        | Op::Visit(_)
        | Op::Retain
        | Op::Release => Type::Never,
    }
}

pub(crate) fn intrinsic_type(call: &IntrinsicCall, args: &[Type]) -> Type {
    match call.fallback {
        Fallback::Builtin(_) => Type::given_by(call.intrinsic, args),
        Fallback::Var { as_test: true, .. } => Type::Bool,
        Fallback::Var { as_test: false, .. } => Type::Any,
    }
}
