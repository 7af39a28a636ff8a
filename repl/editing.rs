//! What the line editor knows of Clojure: whole forms, completion, parameter hints and colours.

use std::borrow::Cow;
use std::cell::Cell;

use clj_engine::completion::complete;
use clj_runtime::namespace::Mapping;
use clj_runtime::{Namespace, Symbol, Thrown, keyword};
use rustyline::completion::Completer;
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::hint::{Hint, Hinter};
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{Cmd, ConditionalEventHandler, Context, Event, EventContext, Helper, RepeatCount};

use crate::syntax::{Kind, Nesting, Token, ends_name, tokens};

#[derive(Default)]
pub struct Clojure {
    /// Whether the input is being drawn for the last time, when no bracket is marked.
    is_final: Cell<bool>,
}

impl Helper for Clojure {}

impl Validator for Clojure {
    fn validate(&self, context: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        let is_unfinished = Nesting::default().scan(context.input()).is_unfinished();
        Ok(if is_unfinished { ValidationResult::Incomplete } else { ValidationResult::Valid(None) })
    }
}

/// Enter within an unfinished form starts a line that is indented by its depth.
pub struct Indenting;

impl ConditionalEventHandler for Indenting {
    fn handle(&self, _: &Event, _: RepeatCount, _: bool, context: &EventContext) -> Option<Cmd> {
        let (text, mut before) = (context.line(), Nesting::default());
        let is_in_string =
            tokens(&text[..context.pos()], 0).last().is_some_and(|last| last.kind == Kind::UnfinishedString);
        let depth = if is_in_string { 0 } else { before.scan(&text[..context.pos()]).open.len() };
        Nesting::default()
            .scan(text)
            .is_unfinished()
            .then(|| Cmd::Insert(1, format!("\n{}", "  ".repeat(depth))))
    }
}

impl Completer for Clojure {
    type Candidate = String;

    fn complete(&self, text: &str, cursor: usize, _: &Context) -> rustyline::Result<(usize, Vec<String>)> {
        let prefix =
            text[..cursor].rsplit(ends_name).next().unwrap_or_default().trim_start_matches(['#', '\'']);
        let here = Namespace::current().map_err(Thrown::take).ok().filter(|_| !prefix.is_empty());
        Ok((
            cursor - prefix.len(),
            here.into_iter().flat_map(|here| complete(prefix, &here).into_keys()).collect(),
        ))
    }
}

/// The parameter lists of the function being called. It is only to read: no key inserts it.
pub struct Arglists(String);

impl Hint for Arglists {
    fn display(&self) -> &str {
        &self.0
    }

    fn completion(&self) -> Option<&str> {
        None
    }
}

impl Hinter for Clojure {
    type Hint = Arglists;

    fn hint(&self, text: &str, cursor: usize, _: &Context) -> Option<Arglists> {
        let mut nesting = Nesting::default();
        let call = *nesting
            .scan(text)
            .open
            .last()
            .filter(|&&open| cursor == text.len() && text[open..].starts_with('('))?;
        let head = tokens(text, call + 1)
            .next()
            .filter(|head| head.kind == Kind::Symbol && head.span.end < cursor)?;
        let here = Namespace::current().map_err(Thrown::take).ok()?;
        let Mapping::Var(var) = here.resolve(&Symbol::parse(&text[head.span]))? else { return None };
        let arglists =
            var.metadata().and_then(|meta| meta.get(keyword!("arglists"))).map_err(Thrown::take).ok()??;
        Some(Arglists(format!("  ; {arglists}")))
    }
}

/// The offset of the delimiter that pairs with one just before the cursor, or else under it.
fn partner(text: &str, cursor: usize) -> Option<usize> {
    let (mut open, mut pairs) = (Vec::new(), Vec::new());
    for Token { kind, span } in tokens(text, 0) {
        match kind {
            Kind::Open => open.push(span.start),
            Kind::Close => pairs.extend(
                open.pop().into_iter().flat_map(|opener| [(opener, span.start), (span.start, opener)]),
            ),
            _ => {}
        }
    }
    let of = |offset| pairs.iter().find(|&&(one, _)| one == offset).map(|&(_, other)| other);
    cursor.checked_sub(1).and_then(of).or_else(|| of(cursor))
}

fn paint(style: &str, text: &str) -> String {
    format!("\x1b[{style}m{text}\x1b[0m")
}

impl Highlighter for Clojure {
    fn highlight<'l>(&self, text: &'l str, cursor: usize) -> Cow<'l, str> {
        let partner = partner(text, cursor).filter(|_| !self.is_final.get());
        let (mut painted, mut done) = (String::new(), 0);
        for Token { kind, span } in tokens(text, 0) {
            let style = match kind {
                _ if partner == Some(span.start) => "1;7",
                Kind::String | Kind::UnfinishedString => "32",
                Kind::Comment => "2",
                Kind::Keyword => "35",
                Kind::Literal => "36",
                Kind::Symbol if matches!(&text[span.clone()], "nil" | "true" | "false") => "36",
                Kind::Symbol if text[..span.start].ends_with('(') => "34",
                _ => continue,
            };
            painted.extend([&text[done..span.start], &paint(style, &text[span.clone()])]);
            done = span.end;
        }
        (painted + &text[done..]).into()
    }

    fn highlight_hint<'h>(&self, hint: &'h str) -> Cow<'h, str> {
        paint("2", hint).into()
    }

    fn highlight_char(&self, _: &str, _: usize, kind: CmdKind) -> bool {
        self.is_final.set(kind == CmdKind::ForcedRefresh);
        true
    }
}
