//! Loads a program without its effects, for `build` and `emit`.

use clj_analyzer::{Evaluation, TopLevel, expand_once, head_symbol, position_of, primitives};
use clj_runtime::function::Lambda;
use clj_runtime::heap::Shared;
use clj_runtime::namespace::{CORE, Mapping};
use clj_runtime::var::{Definition, Flags};
use clj_runtime::{Namespace, Ref, Result, Symbol, Value, poll};

use crate::Origin;
use crate::eval::{Step, for_each_step, is_do, value_of};

/// Shows `note` each step of `form`, and runs only as much as later forms may need in order to compile.
/// It expands macros one at a time, since any of them may give a declaration.
pub(crate) fn rehearse(
    form: Value,
    origin: &Origin,
    note: &mut dyn FnMut(&Step) -> Result<()>,
) -> Result<Value> {
    poll()?;
    let origin = &Origin { position: position_of(&form)?.unwrap_or(origin.position), ..origin.clone() };
    if is_do(&form)? {
        return form.into_items().skip(1).try_fold(Value::NIL, |_, part| rehearse(part?, origin, note));
    }
    let is_declaration = head_symbol(&form)?.map_or(Ok(false), |head| declares(&head))?;
    if !is_declaration {
        let expansion =
            expand_once(form.clone(), &origin.options()).inspect_err(|thrown| origin.locate(thrown))?;
        if !expansion.is(&form) {
            // No tail call, so that a macro that expands for ever overflows the stack.
            return std::hint::black_box(rehearse(expansion, origin, note));
        }
    }
    for_each_step(form, origin, &mut |step| note(&step).and_then(|()| run_if_needed(step, is_declaration)))
}

/// A `def` that computes its value does so only if a macro reads it, or if it is a `defnz`.
fn run_if_needed(step: Step, is_declaration: bool) -> Result<Value> {
    match &step.action {
        TopLevel::Definition { var, root: Some(root @ (Evaluation::Run(_) | Evaluation::Read(_))), meta } => {
            let meta = value_of(meta)?;
            if crate::native::is_zig_definition(&meta)? {
                return step.run();
            }
            primitives::define(var, None, meta)?;
            var.defer_root(Box::new(Deferred::new(root)));
            Ok(Value::NIL)
        }
        TopLevel::Expression(_) if !is_declaration => Ok(Value::NIL),
        _ => step.run(),
    }
}

/// Whether a form that starts with `head` is a declaration. A program's own `load` or `use` makes none.
fn declares(head: &Ref<Symbol>) -> Result<bool> {
    const DECLARING: &[&str] = &[
        "ns",
        "in-ns",
        "require",
        "use",
        "refer",
        "refer-clojure",
        "alias",
        "import",
        "load",
        "defprotocol",
        "definterface",
        "deftype",
        "defrecord",
        "defmulti",
        "defmethod",
        "prefer-method",
        "derive",
        "extend",
        "extend-type",
        "extend-protocol",
    ];
    Ok(head.simple_name() == Some("set!")
        || matches!(Namespace::current()?.resolve(head), Some(Mapping::Var(var))
            if var.namespace().is_some_and(|home| home.name() == CORE) && DECLARING.contains(&var.name())))
}

/// A root that is computed if it is read: a function to call, or a var to read.
struct Deferred(Shared);

impl Deferred {
    fn new(root: &Evaluation) -> Deferred {
        Deferred(Shared::new(match root {
            Evaluation::Constant(value) => value.clone(),
            Evaluation::Read(var) => var.to_value(),
            Evaluation::Run(lambda) => lambda.to_value(),
        }))
    }
}

impl Definition for Deferred {
    fn flags(&self) -> Flags {
        Flags::default()
    }

    fn root(&self) -> Result<Option<Value>> {
        self.0
            .downcast::<Lambda>()
            .map_or_else(|| self.0.dereference(), |lambda| value_of(&Evaluation::Run(lambda.clone())))
            .map(Some)
    }

    fn meta(&self) -> Result<Value> {
        Ok(Value::NIL)
    }
}
