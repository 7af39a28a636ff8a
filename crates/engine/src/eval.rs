//! Evaluates one top-level form.

use std::sync::Arc;

use clj_analyzer::ir::Position;
use clj_analyzer::{Evaluation, Options, TopLevel, analyze, expand, head_symbol, position_of, primitives};
use clj_runtime::function::{Closure, Lambda};
use clj_runtime::stack::Frame;
use clj_runtime::var::core::FILE;
use clj_runtime::{Ref, Result, Thrown, Value, Var, classes, poll};

use crate::companions::check_macro_call;
use crate::function::Lambdas;
use crate::timings::{Phase, timed};

/// What sort of code a form is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// A program's. Each function's code is made at its first call.
    Program,
    /// Typed at the REPL. All its code is made at once.
    Interactive,
    /// The built-in library's. Its calls ignore redefinition, and its code is never freed.
    Library,
}

/// Where a form comes from.
#[derive(Clone)]
pub struct Origin {
    /// Its file.
    pub file: Arc<str>,
    /// Where it starts.
    pub position: Position,
    /// What sort of code it is.
    pub mode: Mode,
}

impl Origin {
    /// The origin of a form that a running program has made.
    pub(crate) fn of_data() -> Origin {
        Origin { file: FILE.get().to_string().into(), position: Position::START, mode: Mode::Program }
    }

    /// As on the JVM, a top-level macro call with the wrong arity throws with no word of where it is.
    pub(crate) fn locate(&self, thrown: &Thrown) {
        if thrown.is_instance(&classes::ARITY_EXCEPTION) {
            self.blame(thrown);
        }
    }

    /// Has the trace of `thrown` show this place as the caller.
    pub fn blame(&self, thrown: &Thrown) {
        let Position { line, column } = self.position;
        thrown.add_frame(Frame {
            function: "clojure.core/eval".into(),
            file: self.file.clone(),
            line,
            column,
        });
    }

    pub(crate) fn options(&self) -> Options {
        let call_macro = |var: &Ref<Var>, args| {
            timed(Phase::Expanding, || check_macro_call(var, &args).and_then(|()| var.as_value().apply(args)))
        };
        Options {
            file: self.file.clone(),
            position: self.position,
            library: self.mode == Mode::Library,
            call_macro,
        }
    }
}

/// A top-level form that is ready to run.
pub(crate) struct Step {
    pub action: TopLevel,
    /// Every function in it, inner ones first.
    pub lambdas: Vec<Ref<Lambda>>,
    pub mode: Mode,
}

pub(crate) fn is_do(form: &Value) -> Result<bool> {
    Ok(head_symbol(form)?.is_some_and(|head| head.simple_name() == Some("do")))
}

/// Expands and analyses `form`, and hands it to `perform`. The forms of a `do` are taken one by
/// one, so that each may use the macros of those before.
pub(crate) fn for_each_step(
    form: Value,
    origin: &Origin,
    perform: &mut dyn FnMut(Step) -> Result<Value>,
) -> Result<Value> {
    poll()?;
    let origin = &Origin { position: position_of(&form)?.unwrap_or(origin.position), ..origin.clone() };
    let form = timed(Phase::Analysing, || expand(form, &origin.options()))
        .inspect_err(|thrown| origin.locate(thrown))?;
    if is_do(&form)? {
        return form
            .into_items()
            .skip(1)
            .try_fold(Value::NIL, |_, part| for_each_step(part?, origin, perform));
    }
    let lambdas = Lambdas::new(origin.mode);
    let action = timed(Phase::Analysing, || analyze(&form, &lambdas, &origin.options()))?;
    drop(form);
    perform(Step { action, lambdas: lambdas.made.into_inner(), mode: origin.mode })
}

impl Step {
    pub fn run(self) -> Result<Value> {
        for lambda in self.lambdas.into_iter().filter(|_| self.mode == Mode::Interactive) {
            (0..lambda.arities().count()).try_for_each(|body| lambda.source().link(body).map(drop))?;
        }
        execute(&self.action, self.mode)
    }
}

pub(crate) fn execute(action: &TopLevel, mode: Mode) -> Result<Value> {
    match action {
        TopLevel::Expression(evaluation) => value_of(evaluation),
        TopLevel::Definition { var, root, meta } => {
            let result = primitives::define(var, root.as_ref().map(value_of).transpose()?, value_of(meta)?)?;
            if mode == Mode::Library {
                var.seal();
            }
            Ok(result)
        }
    }
}

pub(crate) fn value_of(evaluation: &Evaluation) -> Result<Value> {
    match evaluation {
        Evaluation::Constant(value) => Ok(value.clone()),
        Evaluation::Read(var) => var.as_value().dereference(),
        Evaluation::Run(lambda) => {
            let function = Value::from(Closure::new(lambda.clone(), std::iter::empty()));
            timed(Phase::Running, || function.call([]))
        }
    }
}

/// The value of `form` in the current namespace.
pub fn eval(form: Value, origin: &Origin) -> Result<Value> {
    crate::failures::noting(form, |form| for_each_step(form, origin, &mut Step::run))
}
