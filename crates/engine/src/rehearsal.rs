//! Loads a program without its effects, for `build` and `emit`.

use clj_analyzer::{Evaluation, TopLevel, primitives};
use clj_runtime::function::Lambda;
use clj_runtime::heap::Shared;
use clj_runtime::var::{Definition, Flags};
use clj_runtime::{Result, Symbol, Value};

use crate::eval::{Step, value_of};

/// Runs only as much of a step as later forms may need in order to compile. `form` is the top-level
/// form that it came from. A `def` that computes its value does so only if a macro reads it, or
/// if it is a `defnz`.
pub(crate) fn rehearse(form: &Value, step: Step) -> Result<Value> {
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
        TopLevel::Expression(_) if !is_declaration(form)? => Ok(Value::NIL),
        _ => step.run(),
    }
}

fn is_declaration(form: &Value) -> Result<bool> {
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
        "set!",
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
    let head = if form.is_seq() { form.first()? } else { Value::NIL };
    Ok(head.downcast::<Symbol>().is_some_and(|head| DECLARING.contains(&head.name())))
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
