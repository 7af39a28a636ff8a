//! The IR's text form.

use std::fmt::{self, Display, Formatter, Write};

use clj_runtime::function::Lambda;
use clj_runtime::{Value, print};

use super::*;

/// Constants are cut short at this many characters.
const MAX_CONSTANT_WIDTH: usize = 40;

impl Display for Type {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Type::Object(Shape::Other) => f.write_str("object"),
            Type::Object(shape) => f.write_str(&format!("{shape:?}").to_lowercase()),
            Type::Small(small) => f.write_str(&format!("{small:?}").to_lowercase()),
            other => f.write_str(&format!("{other:?}").to_lowercase()),
        }
    }
}

fn show(value: &Value) -> String {
    if let Some(lambda) = value.downcast::<Lambda>() {
        return format!("<{}>", lambda.name());
    }
    let text = print::pr_str(value).unwrap_or_else(|thrown| thrown.take().class_name().into());
    match text.char_indices().nth(MAX_CONSTANT_WIDTH) {
        Some((cut, _)) => format!("{}...", &text[..cut]),
        None => text,
    }
}

impl Display for Slot {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Slot::Constant(value) => f.write_str(&show(value)),
            Slot::Var(var) | Slot::Callee(var) | Slot::Original(var) => var.as_value().fmt(f),
            Slot::Builtin(overload) => write!(f, "{}/{}", overload.builtin().owner, overload.builtin().name),
        }
    }
}

fn list<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

impl Body {
    fn describe(&self, op: &Op) -> String {
        let slot = |id: &SlotId| &self.slots[*id];
        match op {
            Op::Literal(Literal::Long(n)) => n.to_string(),
            Op::Literal(Literal::Double(x)) => format!("{x:?}"),
            Op::Literal(Literal::Bool(flag)) => flag.to_string(),
            Op::Literal(Literal::Word(bits)) => show(&Value::from_immediate_bits(*bits).unwrap_or_default()),
            Op::Constant(id, _) => format!("constant {}", slot(id)),
            Op::Root(id) => format!("root {}", slot(id)),
            Op::BorrowRoot(id) => format!("borrow-root {}", slot(id)),
            Op::LookUp { is_borrowed, .. } => if *is_borrowed { "borrow-entry" } else { "look-up" }.into(),
            Op::Observe => "observe".into(),
            Op::ObserveFor(local) => format!("observe-for {local}"),
            Op::Visit(_) => "visit".into(),
            Op::Test(Predicate::Small(small)) => format!("test {}", Type::Small(*small)),
            Op::Test(Predicate::Kinds(_)) => "test kind".into(),
            Op::Project(_, index, _) => format!("project.{index}"),
            Op::TakeCapture(index) => format!("take-capture.{index}"),
            Op::Construct(shape) => format!("make-{}", Type::Object(*shape)),
            Op::Make(collection) => format!("make-{collection:?}").to_lowercase(),
            Op::Call => "call".into(),
            Op::Callee(id) => format!("callee {}", slot(id)),
            Op::CallOriginal(id) => format!("call-original {}", slot(id)),
            Op::Builtin(call) => format!("builtin {}", slot(&call.slot)),
            Op::Intrinsic(call) => match &call.fallback {
                Fallback::Builtin(call) => format!("inline {}", slot(&call.slot)),
                Fallback::Var { slot: id, .. } => format!("inline-guarded {}", slot(id)),
            },
            Op::Unbox { .. } => "unbox".into(),
            Op::Test(Predicate::RootIs(id)) => format!("test root-of {}", slot(id)),
            Op::Test(Predicate::Class(_)) => "test class".into(),
            Op::CountAt(_) => "count".into(),
            Op::Test(predicate) => format!("test {predicate:?}").to_lowercase(),
            Op::CountCall => "count-call".into(),
            Op::Continuation(header) => format!("continuation {header}"),
            Op::Widen => "widen".into(),
            Op::Box => "box".into(),
            Op::Catch => "catch".into(),
            Op::Poll { of_stack: true } => "poll-stack".into(),
            Op::Poll { .. } => "poll".into(),
            Op::Retain => "retain".into(),
            Op::Release => "release".into(),
        }
    }

    fn write_instruction(&self, f: &mut Formatter<'_>, instruction: &Instruction) -> fmt::Result {
        let Instruction { result, op, args, cleanup, .. } = instruction;
        f.write_str("  ")?;
        if op.has_result() {
            write!(f, "{result}: {} = ", self.graph.types[*result])?;
        }
        f.write_str(&self.describe(op))?;
        for (index, arg) in args.iter().enumerate() {
            let moved = matches!(op, Op::Intrinsic(_)) && op.use_of(index) == Use::Consume;
            write!(f, "{} {}{arg}", if index > 0 { "," } else { "" }, if moved { "move " } else { "" })?;
        }
        if !cleanup.is_empty() {
            write!(f, " ; on throw release {}", list(cleanup))?;
        }
        f.write_char('\n')
    }
}

impl Display for Body {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for id in self.graph.order() {
            let block = &self.graph.blocks[id];
            let typed = block.parameters.iter().map(|&local| format!("{local}: {}", self.graph.types[local]));
            let handler = block.live_handler().map(|handler| format!(" catch {handler}")).unwrap_or_default();
            writeln!(f, "{id}({}){handler}{}:", list(typed), if block.is_cold { " cold" } else { "" })?;
            for instruction in &block.instructions {
                self.write_instruction(f, instruction)?;
            }
            match &block.exit {
                Exit::Unreachable => writeln!(f, "  unreachable"),
                Exit::Jump(target, args) => writeln!(f, "  jump {target}({})", list(args)),
                Exit::Branch(test, [yes, no]) => writeln!(f, "  branch {test}, {yes}, {no}"),
                Exit::Switch(test, keys, targets) => {
                    writeln!(f, "  switch {test} [{}] {}", list(keys), list(targets))
                }
                Exit::Return(result) => writeln!(f, "  return {result}"),
            }?;
        }
        Ok(())
    }
}
