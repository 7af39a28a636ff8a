//! The interactive REPL.

use std::path::PathBuf;

use clj_engine::{Mode, NO_FILE, Origin, Script};
use clj_reader::{CurrentNamespace, ReadOptions, Reader};
use clj_runtime::{Namespace, Result, Value, context, io, throw};
use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{Completer, Config, Editor, Helper, Highlighter, Hinter};

use crate::session::{recover, respond};

/// Keeps the editor open while a form is unfinished.
#[derive(Completer, Helper, Highlighter, Hinter)]
struct WholeForms;

impl Validator for WholeForms {
    fn validate(&self, context: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        let mut reader = Reader::new(context.input(), &CurrentNamespace, ReadOptions::default());
        let failure = std::iter::from_fn(|| reader.read().transpose()).find_map(|form| form.err());
        Ok(if failure.is_some_and(|error| error.is_incomplete()) {
            ValidationResult::Incomplete
        } else {
            ValidationResult::Valid(None)
        })
    }
}

fn history_file() -> Option<PathBuf> {
    let folder = dirs::state_dir()?.join("clj-jit");
    std::fs::create_dir_all(&folder).ok().map(|()| folder.join("history"))
}

pub fn run() -> Result<()> {
    let failure = |error: &dyn std::error::Error| throw!(IO_EXCEPTION, "Cannot use the terminal: {error}");
    let config = Config::builder().auto_add_history(true).build();
    let mut editor = Editor::<_, FileHistory>::with_config(config).map_err(|error| failure(&error))?;
    editor.set_helper(Some(WholeForms));
    ctrlc::set_handler(context::interrupt).map_err(|error| failure(&error))?;
    let history = history_file();
    // The REPL works as well without its history.
    history.as_ref().map(|file| editor.load_history(file));
    io::write_out(concat!("clj-jit ", env!("CARGO_PKG_VERSION"), ", for Clojure 1.12. Ctrl-D leaves.\n"))?;
    loop {
        io::flush_standard_streams();
        match editor.readline(&format!("{}=> ", Namespace::current()?.name())) {
            Ok(input) => {
                history.as_ref().map(|file| editor.append_history(file));
                context::clear_interrupt();
                recover(respond_to_each(input))?;
            }
            Err(ReadlineError::Interrupted) => {}
            Err(ReadlineError::Eof) => return Ok(()),
            Err(error) => return Err(failure(&error)),
        }
    }
}

fn respond_to_each(input: String) -> Result<()> {
    let each = |form, origin: &Origin| {
        recover(respond(form, &Origin { mode: Mode::Interactive, ..origin.clone() })).map(Value::from)
    };
    Script::new(NO_FILE, input).for_each_form(each).map(drop)
}
