//! The REPL without a terminal: forms come from standard input, which the program may read too.

use clj_engine::{Mode, NO_FILE, Origin, read_failure};
use clj_reader::{CurrentNamespace, ReadOptions, Reader};
use clj_runtime::io::{self, Input};
use clj_runtime::{Result, Value};

use crate::Success;
use crate::session::{recover, respond};

/// How many bytes of `rest` to skip after a form, so that `read-line` starts on the next line.
fn end_of_line(rest: &str) -> usize {
    rest.split_inclusive('\n').next().filter(|line| line.trim().is_empty()).map_or(0, str::len)
}

/// Waits for one whole form. `None` is the end of the input.
fn read(input: &Input) -> Result<Option<Result<(Value, Origin)>>> {
    let mut has_more = true;
    loop {
        let outcome = input.take(|text, origin| {
            let options = ReadOptions { origin, conditionals: true, ..ReadOptions::default() };
            let mut reader = Reader::new(text, &CurrentNamespace, options);
            let form = reader.read();
            let origin = Origin { file: NO_FILE.into(), position: reader.start(), mode: Mode::Program };
            let used = reader.offset();
            match form {
                Ok(None) => (used, None),
                Ok(Some(form)) => (used + end_of_line(&text[used..]), Some(Ok((form, origin)))),
                Err(error) if error.is_incomplete() && has_more => (0, None),
                // The rest of a form that could not be read would only cause more errors.
                Err(error) => (text.len(), Some(Err(read_failure(error, NO_FILE)))),
            }
        });
        if outcome.is_some() || !has_more {
            return Ok(outcome);
        }
        has_more = input.fill()?;
    }
}

pub fn run() -> Result<Success> {
    let (stdin, mut success) = (io::stdin(), true);
    while let Some(form) = read(Input::of(&stdin)?)? {
        success &= recover(form.and_then(|(form, origin)| respond(form, &origin)))?;
    }
    Ok(success)
}
