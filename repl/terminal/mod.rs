//! The interactive REPL.

mod bystanders;
mod editing;
mod indentation;
mod keyboard;
mod keys;

use std::path::PathBuf;
use std::process::Command;

use clj_engine::session::{call, provide_tools, typed};
use clj_runtime::heap::{resting, resuming};
use clj_runtime::var::binding;
use clj_runtime::var::core::IN;
use clj_runtime::{Namespace, Result, Value, io, seq, throw};
use editing::{Clojure, coloured};
use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{ColorMode, Config, Editor};

use crate::reporting::{complain, is_coloured};
use crate::session::{recover, respond};

/// How many items a result shows in all, unless `*print-length*` is set.
const MAX_ITEMS: i64 = 500;
const HISTORY_LENGTH: usize = 5000;

fn history_file() -> Option<PathBuf> {
    let folder = dirs::state_dir()?.join("clj-jit");
    std::fs::create_dir_all(&folder).ok().map(|()| folder.join("history"))
}

fn editor() -> rustyline::Result<Editor<Clojure, FileHistory>> {
    let colours = if is_coloured(&std::io::stdout()) { ColorMode::Enabled } else { ColorMode::Disabled };
    let config = Config::builder().auto_add_history(true).max_history_size(HISTORY_LENGTH)?;
    let mut editor = Editor::with_config(config.color_mode(colours).build())?;
    editor.set_helper(Some(Clojure::default()));
    keys::bind(&mut editor);
    // A terminal that cannot redraw the prompt has no printer.
    if let Ok(printer) = editor.create_external_printer() {
        bystanders::show_with(printer)?;
    }
    Ok(editor)
}

/// `text` as the user's own editor leaves it. By custom its variable holds a shell command.
fn edit(text: &str) -> std::io::Result<String> {
    let file = tempfile::Builder::new().suffix(".clj").tempfile()?;
    std::fs::write(&file, text)?;
    let status = Command::new("sh")
        .args(["-c", r#"eval "${VISUAL:-${EDITOR:-vi}}" '"$0"'"#])
        .arg(file.path())
        .status()?;
    if status.success() {
        std::fs::read_to_string(&file)
    } else {
        Err(std::io::Error::other(format!("the editor ended with {status}")))
    }
}

/// The next input, which may have been through the user's own editor.
fn read(editor: &mut Editor<Clojure, FileHistory>, prompt: &str) -> rustyline::Result<String> {
    let mut text = String::new();
    loop {
        *keys::input() = keys::Input { prompt_width: prompt.chars().count(), ..Default::default() };
        let outcome = bystanders::while_prompting(|| editor.readline_with_initial(prompt, (&text, "")));
        let Some(typed) = keys::input().for_editor.take() else { return outcome };
        text = match edit(&typed) {
            Ok(edited) => edited.trim_end().into(),
            Err(error) => {
                resuming(|| complain(&format!("Cannot edit the input: {error}\n")));
                typed
            }
        };
    }
}

/// Prints a result, cut short if it is long and over several lines if it is wide.
fn show(value: &Value) -> Result<()> {
    let width = terminal_size::terminal_size().map_or(80, |(width, _)| i64::from(width.0));
    let shown = call("clj-jit.terminal", "result-text", [value.clone(), width.into(), MAX_ITEMS.into()])?;
    let mut text = seq::nth_or_throw(shown.clone(), 0)?.to_string();
    if seq::nth_or_throw(shown, 1)?.is_truthy() {
        text += &format!(";; Cut at {MAX_ITEMS} items. (pp) prints it all.\n");
    }
    io::write_out(&if is_coloured(&std::io::stdout()) { coloured(&text, None) } else { text })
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
        ", for Clojure 1.12. Type :help for the keys and tools. Ctrl-D leaves.\n"
    ))?;
    loop {
        io::flush_standard_streams();
        let prompt = format!("{}=> ", Namespace::current()?.name());
        match resting(|| read(&mut editor, &prompt)) {
            Ok(input) if input.trim() == ":help" => io::write_out(include_str!("help.txt"))?,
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
