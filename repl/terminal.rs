//! The interactive REPL.

use std::path::PathBuf;

use clj_engine::session::{pprint, provide_tools, typed};
use clj_runtime::var::binding;
use clj_runtime::var::core::{IN, PRINT_LENGTH};
use clj_runtime::{Namespace, Result, Value, classes, io, print, throw};
use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{ColorMode, CompletionType, Config, Editor, EventHandler, KeyCode, KeyEvent, Modifiers};

use crate::editing::{Clojure, Indenting};
use crate::keyboard;
use crate::reporting::is_coloured;
use crate::session::{recover, respond};

/// How many items of each collection a result shows, unless `*print-length*` is set.
const MAX_ITEMS: i64 = 200;
const HISTORY_LENGTH: usize = 5000;

fn history_file() -> Option<PathBuf> {
    let folder = dirs::state_dir()?.join("clj-jit");
    std::fs::create_dir_all(&folder).ok().map(|()| folder.join("history"))
}

fn editor() -> rustyline::Result<Editor<Clojure, FileHistory>> {
    let colours = if is_coloured(&std::io::stdout()) { ColorMode::Enabled } else { ColorMode::Disabled };
    let config = Config::builder().auto_add_history(true).max_history_size(HISTORY_LENGTH)?;
    let config = config
        .color_mode(colours)
        .completion_type(CompletionType::List)
        .completion_show_all_if_ambiguous(true);
    let mut editor = Editor::with_config(config.build())?;
    editor.set_helper(Some(Clojure::default()));
    editor.bind_sequence(
        KeyEvent(KeyCode::Enter, Modifiers::NONE),
        EventHandler::Conditional(Box::new(Indenting)),
    );
    Ok(editor)
}

/// Prints a result, cut short if it is endless and over several lines if it is wide.
fn show(value: &Value) -> Result<()> {
    let length = PRINT_LENGTH.get().non_nil().unwrap_or(MAX_ITEMS.into());
    binding::with(vec![(PRINT_LENGTH.clone(), length)], || {
        let text = print::pr_str(value)?;
        let width = terminal_size::terminal_size().map_or(80, |(width, _)| width.0);
        if text.chars().count() > usize::from(width) && value.is_instance(&classes::I_PERSISTENT_COLLECTION) {
            return pprint(value, Some(width.into()));
        }
        io::write_out(&(text + "\n"))
    })
}

pub fn run() -> Result<()> {
    binding::with(vec![(IN.clone(), keyboard::reader())], converse)
}

fn converse() -> Result<()> {
    let failure = |error: &dyn std::error::Error| throw!(IO_EXCEPTION, "Cannot use the terminal: {error}");
    let mut editor = editor().map_err(|error| failure(&error))?;
    keyboard::interrupt_this_thread_on_ctrl_c().map_err(|error| failure(&error))?;
    let history = history_file();
    // The REPL works as well without its history.
    history.as_ref().map(|file| editor.load_history(file));
    provide_tools()?;
    io::write_out(concat!(
        "clj-jit ",
        env!("CARGO_PKG_VERSION"),
        ", for Clojure 1.12. Try (doc map). Ctrl-D leaves.\n"
    ))?;
    loop {
        io::flush_standard_streams();
        match editor.readline(&format!("{}=> ", Namespace::current()?.name())) {
            Ok(input) => {
                history.as_ref().map(|file| editor.append_history(file));
                keyboard::forget_ctrl_c();
                // As in a file, a form that fails stops those that were entered with it.
                let each = |form, origin: &_| respond(form, origin, show).map(Value::from);
                recover(typed(&input).for_each_form(each).map(drop))?;
            }
            Err(ReadlineError::Interrupted) => {}
            Err(ReadlineError::Eof) => return Ok(()),
            Err(error) => return Err(failure(&error)),
        }
    }
}
