//! What the line editor knows of Clojure: whole forms, completion, parameter hints and colours.

use std::borrow::Cow;
use std::cell::Cell;
use std::collections::BTreeSet;

use clj_engine::completion::complete;
use clj_runtime::heap::resuming;
use clj_runtime::namespace::Mapping;
use clj_runtime::{Namespace, Symbol, Thrown, keyword};
use rustyline::completion::{Completer, FilenameCompleter};
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::hint::{Hint, Hinter};
use rustyline::history::SearchDirection;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{Context, Helper};

use super::keys;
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

/// The names in the vectors and maps of `text`, which is where locals are bound.
fn locals(text: &str) -> impl Iterator<Item = &str> {
    let mut open = Vec::new();
    tokens(text, 0).filter_map(move |Token { kind, span }| {
        let token = &text[span];
        match kind {
            Kind::Open => open.push(token),
            Kind::Close => drop(open.pop()),
            _ => {}
        }
        (kind == Kind::Symbol && open.last().is_some_and(|&inner| inner != "(")).then_some(token)
    })
}

fn names(before: &str, prefix: &str) -> Vec<String> {
    let here = Namespace::current().map_err(Thrown::take).ok();
    let mut global = here.map(|here| complete(prefix, &here)).unwrap_or_default();
    let local: BTreeSet<&str> = locals(before).filter(|name| name.starts_with(prefix)).collect();
    global.retain(|name, _| !local.contains(name.as_str()));
    local.into_iter().map(String::from).chain(global.into_keys()).collect()
}

impl Completer for Clojure {
    type Candidate = String;

    fn complete(&self, text: &str, cursor: usize, _: &Context) -> rustyline::Result<(usize, Vec<String>)> {
        let text = &text[..cursor];
        if let Some(Token { kind: Kind::UnfinishedString, span }) = tokens(text, 0).last() {
            let (start, paths) = FilenameCompleter::new().complete_path(&text[span.clone()], span.len())?;
            return Ok((span.start + start, paths.into_iter().map(|path| path.replacement).collect()));
        }
        let prefix = text.rsplit(ends_name).next().unwrap_or_default().trim_start_matches(['#', '\'']);
        let start = cursor - prefix.len();
        Ok((start, if prefix.is_empty() { Vec::new() } else { resuming(|| names(&text[..start], prefix)) }))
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

    fn hint(&self, text: &str, cursor: usize, context: &Context) -> Option<Arglists> {
        // Only here does the line editor show its place in the history after each key.
        let entry = context.history().get(context.history_index(), SearchDirection::Forward);
        keys::input().is_recalled = entry.is_ok_and(|found| found.is_some_and(|found| found.entry == text));
        let mut nesting = Nesting::default();
        let call = *nesting
            .scan(text)
            .open
            .last()
            .filter(|&&open| cursor == text.len() && text[open..].starts_with('('))?;
        let head = tokens(text, call + 1)
            .next()
            .filter(|head| head.kind == Kind::Symbol && head.span.end < cursor)?;
        resuming(|| arglists_of(&text[head.span]))
    }
}

fn arglists_of(name: &str) -> Option<Arglists> {
    let here = Namespace::current().map_err(Thrown::take).ok()?;
    let Mapping::Var(var) = here.resolve(&Symbol::parse(name))? else { return None };
    let arglists =
        var.metadata().and_then(|meta| meta.get(keyword!("arglists"))).map_err(Thrown::take).ok()??;
    Some(Arglists(format!("  ; {arglists}")))
}

/// The offset of the delimiter that pairs with one just before the cursor, or else under it.
fn partner(text: &str, cursor: usize) -> Option<usize> {
    let mut open = Vec::new();
    let mut pairs = Vec::new();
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

/// `text` in colours, with the delimiter at the offset `marked` standing out.
pub fn coloured(text: &str, marked: Option<usize>) -> String {
    let mut painted = String::new();
    let mut done = 0;
    for Token { kind, span } in tokens(text, 0) {
        let style = match kind {
            _ if marked == Some(span.start) => "1;7",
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
    painted + &text[done..]
}

impl Highlighter for Clojure {
    fn highlight<'l>(&self, text: &'l str, cursor: usize) -> Cow<'l, str> {
        coloured(text, partner(text, cursor).filter(|_| !self.is_final.get())).into()
    }

    fn highlight_hint<'h>(&self, hint: &'h str) -> Cow<'h, str> {
        paint("2", hint).into()
    }

    fn highlight_char(&self, _: &str, _: usize, kind: CmdKind) -> bool {
        self.is_final.set(kind == CmdKind::ForcedRefresh);
        true
    }
}
