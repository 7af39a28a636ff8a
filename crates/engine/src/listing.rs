//! Shows a script's functions at one stage of compilation.

use clj_analyzer::ir::{Body, Style};
use clj_runtime::Result;

use crate::function::{analysed, lowered};
use crate::{Script, engine};

/// How far to take a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// The typed IR, with ownership.
    Ir,
    /// Cranelift's IR.
    Clif,
    /// Machine instructions.
    Assembly,
}

pub(crate) fn heading(name: &str, body: &Body) -> String {
    format!("; {name} (arity {}{})\n", body.arity.required, if body.arity.variadic { " or more" } else { "" })
}

/// One body of the function called `name`, with every fast path and no profile.
pub(crate) fn text(name: &str, body: &Body, stage: Stage) -> Result<String> {
    let graph = lowered(body, Style::Optimised)?;
    let legend = || {
        body.slots
            .iter_enumerated()
            .map(|(id, slot)| format!("; Slot({id:?}) = {slot}\n"))
            .collect::<String>()
    };
    let listing = match stage {
        Stage::Ir => Body { graph, ..body.clone() }.to_string(),
        Stage::Clif => legend() + &engine().compiler.clif(&graph)?,
        Stage::Assembly => legend() + &engine().compiler.assembly(&graph)?,
    };
    Ok(heading(name, body) + &listing + "\n")
}

/// Hands `show` each body in `script` under its function's name. It runs only what `build` would.
pub fn list(script: &Script, stage: Stage, mut show: impl FnMut(&str) -> Result<()>) -> Result<()> {
    let list_step = |step: &crate::eval::Step| {
        for function in step.lambdas.iter().rev().filter_map(analysed) {
            function.bodies.iter().try_for_each(|body| show(&text(&function.name, body, stage)?))?;
        }
        Ok(())
    };
    script.rehearse(list_step).map(drop)
}
