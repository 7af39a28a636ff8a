//! Source text, read and evaluated form by form.

use std::path::Path;
use std::sync::Arc;

use clj_analyzer::Detail;
use clj_analyzer::ir::Position;
use clj_reader::{CurrentNamespace, ReadError, ReadOptions, Reader};
use clj_runtime::var::binding;
use clj_runtime::var::core::{DATA_READERS, FILE, NS, UNCHECKED_MATH, WARN_ON_REFLECTION};
use clj_runtime::{Namespace, Result, Thrown, Value, throw};

use crate::eval::{Step, eval, for_each_step};
use crate::library::{self, PRIMITIVES};
use crate::rehearsal::rehearse;
use crate::sources::Excerpt;
use crate::timings::{Phase, timed};
use crate::{Mode, Origin};

/// The text of a source file, and its name.
pub struct Script {
    file: Arc<str>,
    text: Arc<str>,
    start: Position,
    mode: Mode,
    is_remembered: bool,
}

/// Reads the whole of a source as UTF-8.
pub fn read_source(
    name: impl std::fmt::Display,
    source: std::io::Result<impl std::io::Read>,
) -> Result<String> {
    let mut bytes = Vec::new();
    source.and_then(|mut source| source.read_to_end(&mut bytes)).map_err(|error| match error.kind() {
        std::io::ErrorKind::NotFound => {
            throw!(FILE_NOT_FOUND_EXCEPTION, "{name} (No such file or directory)")
        }
        _ => throw!(IO_EXCEPTION, "Cannot read {name}: {error}"),
    })?;
    String::from_utf8(bytes)
        .map(|text| clj_runtime::string::utf16::adopted(text.into()).into_owned())
        .map_err(|error| {
            let valid = String::from_utf8_lossy(&error.as_bytes()[..error.utf8_error().valid_up_to()]);
            not_utf8(name, Position::START.after(&valid, 0..valid.len()))
        })
}

/// Throws the error for a source whose bytes stop being UTF-8 at a position.
pub fn not_utf8(name: impl std::fmt::Display, Position { line, column }: Position) -> Thrown {
    throw!(IO_EXCEPTION, "{name} is not UTF-8 text, from line {line}, column {column}; save it as UTF-8")
}

/// Throws a failure to read `file` as a `CompilerException` that says where.
fn read_failure(error: ReadError, file: &str) -> Thrown {
    let stopped = Position { column: error.position.column.max(2) - 1, ..error.position };
    let (at, detail) = match error.opened {
        Some(opened) if error.is_incomplete() => (
            opened,
            Detail { hint: Some("this is never closed".into()), ..Detail::new("read/unclosed-delimiter") },
        ),
        opened => {
            let is_mismatch = error.to_string().starts_with("Unmatched delimiter");
            let hint = opened
                .filter(|_| is_mismatch)
                .map(|at| format!("what opens at {}:{} is still open", at.line, at.column));
            (stopped, Detail { hint, ..Detail::new("read/invalid-syntax") })
        }
    };
    clj_analyzer::wrap_error(error.into(), clj_analyzer::Phase::Reading, None, file, at, detail)
}

/// The next form of `file`, which is kept for reports if `text` gives the reader's source up to
/// its span's end.
pub fn read_form(
    reader: &mut Reader,
    file: &Arc<str>,
    text: impl FnOnce(std::ops::Range<usize>) -> Option<Arc<str>>,
) -> Result<Option<Value>> {
    let form = timed(Phase::Reading, || reader.read());
    if !matches!(form, Ok(None))
        && let Some(text) = text(reader.span())
    {
        Excerpt { text, span: reader.span(), start: reader.start() }.remember(file);
    }
    form.map_err(|error| read_failure(error, file))
}

/// Runs `body` with its own bindings of the vars that a file may `set!`.
pub(crate) fn in_file_scope<T>(file: &str, body: impl FnOnce() -> Result<T>) -> Result<T> {
    let inherited =
        [&NS, &UNCHECKED_MATH, &WARN_ON_REFLECTION, &DATA_READERS].map(|var| ((**var).clone(), var.get()));
    binding::with(inherited.into_iter().chain([(FILE.clone(), file.into())]).collect(), body)
}

impl Script {
    /// A program's source, known as `file`.
    pub fn new(file: &str, text: String) -> Script {
        Script {
            file: file.into(),
            text: text.into(),
            start: Position::START,
            mode: Mode::Program,
            is_remembered: true,
        }
    }

    /// The same text as typed at a REPL, where it is the part of its file from `start` on.
    pub fn typed_at(self, start: Position) -> Script {
        Script { start, mode: Mode::Interactive, ..self }
    }

    /// The same text as made by a program, so that it is no part of its file.
    pub(crate) fn unremembered(self) -> Script {
        Script { is_remembered: false, ..self }
    }

    /// The program at `path`.
    pub fn open(path: &Path) -> Result<Script> {
        let text = read_source(path.display(), std::fs::File::open(path))?;
        Ok(Script::new(&std::path::absolute(path).as_deref().unwrap_or(path).to_string_lossy(), text))
    }

    pub(crate) fn in_mode(self, mode: Mode) -> Script {
        Script { mode, ..self }
    }

    pub(crate) fn mode(&self) -> Mode {
        self.mode
    }

    /// Reads each form in turn, and hands it to `evaluate`. Returns the last value.
    pub fn for_each_form(&self, mut evaluate: impl FnMut(Value, &Origin) -> Result<Value>) -> Result<Value> {
        let conditionals = !self.file.ends_with(".clj");
        let options = ReadOptions { conditionals, origin: self.start, ..ReadOptions::default() };
        let mut reader = Reader::new(&self.text, &CurrentNamespace, options);
        let mut last = Value::NIL;
        while let Some(form) =
            read_form(&mut reader, &self.file, |_| self.is_remembered.then(|| self.text.clone()))?
        {
            drop(last);
            last = evaluate(
                form,
                &Origin { file: self.file.clone(), position: reader.start(), mode: self.mode },
            )?;
        }
        Ok(last)
    }

    /// Evaluates each form, and returns the last value.
    pub fn load(&self) -> Result<Value> {
        let wrap = |thrown, at| {
            clj_analyzer::wrap_error(
                thrown,
                clj_analyzer::Phase::Running,
                None,
                &self.file,
                at,
                Detail::default(),
            )
        };
        self.in_scope(|form, origin| eval(form, origin).map_err(|thrown| wrap(thrown, origin.position)))
    }

    /// The same, but it shows `note` each step before running it.
    pub(crate) fn load_noting(&self, mut note: impl FnMut(&Step) -> Result<()>) -> Result<Value> {
        self.in_scope(|form, origin| {
            for_each_step(form, origin, &mut |step| note(&step).and_then(|()| step.run()))
        })
    }

    /// The same, but without the program's effects.
    pub(crate) fn rehearse(&self, mut note: impl FnMut(&Step) -> Result<()>) -> Result<Value> {
        self.in_scope(|form, origin| rehearse(form, origin, &mut note))
    }

    fn in_scope(&self, mut evaluate: impl FnMut(Value, &Origin) -> Result<Value>) -> Result<Value> {
        in_file_scope(&self.file, || {
            self.for_each_form(|form, origin| {
                if self.mode == Mode::Library {
                    Namespace::current()?.add_alias("rt", &library::attach(PRIMITIVES))?;
                }
                evaluate(form, origin)
            })
        })
    }
}
