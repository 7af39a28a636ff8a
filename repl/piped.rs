//! The REPL without a terminal: forms come from standard input, which the program may read too.

use std::sync::Arc;

use clj_engine::session::provide_tools;
use clj_engine::{Mode, NO_FILE, Origin, not_utf8, read_form};
use clj_reader::{CurrentNamespace, ReadOptions, Reader};
use clj_runtime::io::{self, Input};
use clj_runtime::{Result, Thrown, Value};

use crate::Success;
use crate::session::{print_value, recover, respond};
use crate::syntax::Nesting;

/// How many bytes of `rest` to skip after a form, so that `read-line` starts on the next line.
fn end_of_line(rest: &str) -> usize {
    rest.split_inclusive('\n').next().filter(|line| line.trim().is_empty()).map_or(0, str::len)
}

/// Waits for one whole form. `None` is the end of the input.
fn read(input: &Input, file: &Arc<str>) -> Result<Option<Result<(Value, Origin)>>> {
    let mut nesting = Nesting::default();
    let mut has_more = true;
    loop {
        let outcome = input.take(|text, origin| {
            if has_more && !nesting.scan_first_form(text).is_worth_reading() {
                return (0, None);
            }
            let options = ReadOptions { origin, conditionals: true, ..ReadOptions::default() };
            let mut reader = Reader::new(text, &CurrentNamespace, options);
            let form = read_form(&mut reader, file, |span| Some(text[..span.end].into()));
            let used = reader.offset();
            if input.has_met_malformed()
                && let Some(at) = text[..used].find(char::REPLACEMENT_CHARACTER)
                && !(has_more && reader.ran_out())
            {
                // After a comment with such bytes, the form itself may be good.
                let skipped = if at < reader.span().start { reader.span().start } else { used };
                drop(form.map_err(Thrown::take));
                return (skipped, Some(Err(not_utf8("Standard input", origin.after(text, 0..at)))));
            }
            let origin = Origin { file: file.clone(), position: reader.start(), mode: Mode::Program };
            match form {
                Ok(None) => (0, None),
                Ok(Some(form)) => (used + end_of_line(&text[used..]), Some(Ok((form, origin)))),
                // Metadata or a tag, whose form is still to come.
                Err(thrown) if has_more && reader.ran_out() => {
                    thrown.take();
                    (0, None)
                }
                Err(thrown) if reader.span().len() == 1 => (used, Some(Err(thrown))),
                // The rest of a form that could not be read would only cause more errors.
                Err(thrown) => {
                    let end = nesting.end_of_form().filter(|&end| end >= used);
                    let end_of_line = || text[used..].find('\n').map_or(text.len(), |at| used + at);
                    (end.unwrap_or_else(end_of_line), Some(Err(thrown)))
                }
            }
        });
        if outcome.is_some() || !has_more {
            return Ok(outcome);
        }
        has_more = input.fill_once()?;
    }
}

pub fn run() -> Result<Success> {
    provide_tools()?;
    let stdin = io::stdin();
    let file = NO_FILE.into();
    let mut success = true;
    while let Some(form) = read(&*Input::of(&stdin)?, &file)? {
        success &= recover(form.and_then(|(form, origin)| respond(form, &origin, print_value)))?;
    }
    Ok(success)
}
