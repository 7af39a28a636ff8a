//! The report for people: what failed, the place in its source, and then what led there.

use std::fmt::Write;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use clj_runtime::error::Throwable;
use clj_runtime::stack::Frame;
use clj_runtime::var::binding;
use clj_runtime::var::core::{PRINT_LENGTH, PRINT_LEVEL};
use clj_runtime::{Ref, Thrown, Value, print};

use super::{Diagnostic, Location};
use crate::library::PRIMITIVES;
use crate::sources;

/// The most lines of stack that a report shows.
const MAX_FRAMES: usize = 16;
/// How much of an exception's data it shows: items of each collection, and levels.
const DATA_LIMITS: [i64; 2] = [32, 6];

/// How a report may look.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rendering {
    /// Text alone.
    Plain,
    /// With a terminal's colours.
    Coloured,
}

/// A file as its user knows it.
fn short_name(file: &str) -> &str {
    let relative = std::env::current_dir()
        .ok()
        .and_then(|here| std::path::Path::new(file).strip_prefix(here).ok()?.to_str());
    if file == crate::NO_FILE { "REPL" } else { relative.unwrap_or(file) }
}

fn message(error: &Ref<Throwable>) -> String {
    error.message.as_str().map(|message| format!(": {message}")).unwrap_or_default()
}

fn data(error: &Ref<Throwable>) -> Option<String> {
    let is_worth_showing = error.data.count().is_ok_and(|count| count > 0)
        && error.data.get(clj_runtime::keyword!("clj-jit/problem")).is_ok_and(|problem| problem.is_none());
    let limits = [&PRINT_LENGTH, &PRINT_LEVEL]
        .into_iter()
        .zip(DATA_LIMITS)
        .map(|(var, limit)| ((**var).clone(), Value::from(limit)));
    let text = is_worth_showing.then(|| binding::with(limits.collect(), || print::pr_str(&error.data)))?;
    text.map_err(Thrown::take).ok().map(|text| text.to_string())
}

/// The line that `at` is in, and the span in it of the token or the form that starts there.
fn marked_line(at: &Location) -> Option<(String, std::ops::Range<usize>)> {
    let form = sources::form_at(&at.file, at.position)?;
    let (before, after) = form.text.split_at(form.offset_of(at.position)?);
    let before = before.rsplit(['\n', '\r']).next()?.trim_start_matches('\u{feff}');
    let after = after.split(['\n', '\r']).next()?;
    // Text from a pipe may start in the middle of its line.
    let before =
        " ".repeat((at.position.column as usize - 1).saturating_sub(before.encode_utf16().count())) + before;
    let mut depth = 0;
    let end = after.char_indices().find_map(|(offset, c)| {
        depth += i32::from("([{".contains(c)) - i32::from(")]}".contains(c));
        match depth {
            0 if ")]}".contains(c) => Some(offset + 1),
            ..=0 if c.is_whitespace() || c == ',' || depth < 0 => Some(offset.max(1)),
            _ => None,
        }
    });
    let first = after.chars().next()?.len_utf8();
    let end = end.unwrap_or(if depth > 0 { first } else { after.len() }).max(first);
    Some((before.clone() + after, before.len()..before.len() + end))
}

impl Diagnostic {
    fn title(&self) -> String {
        let Some(error) = self.chain.first() else { return "Failed".into() };
        let (class, message) = (error.as_value().class().simple_name(), message(error));
        let within = self.var.as_ref().map(|var| format!(" in {var}")).unwrap_or_default();
        match (self.code.as_str(), self.code.split('/').next(), &self.form) {
            ("macro/failed", _, Some(name)) => format!("Could not expand {name}{within}: {class}{message}"),
            (_, Some("macro"), Some(name)) => format!("Could not expand {name}{within}{message}"),
            ("runtime/interrupted", ..) => format!("Evaluation interrupted{within}"),
            (_, Some("read"), _) => format!("Could not read the form{message}"),
            (_, Some("analyze" | "codegen" | "macro"), _) => {
                format!("Could not compile {}{message}", self.var.as_deref().unwrap_or("the form"))
            }
            _ => format!("{class}{within}{message}"),
        }
    }

    /// The report, ending in a newline.
    pub fn render(&self, rendering: Rendering) -> String {
        if let Some(error) = self.chain.first().filter(|_| self.is_from_zig()) {
            // The message is a whole report, in which Zig has marked the place.
            let place = self
                .location
                .iter()
                .map(|at| format!("  at {}:{}\n", short_name(&at.file), at.position.line));
            return format!("{}\n{}", error.message, place.collect::<String>());
        }
        let mut group = Group::with_title(Level::ERROR.no_name().primary_title(self.title()));
        if let Some(at) = &self.location {
            let (file, line) = (short_name(&at.file), at.position.line as usize);
            group = match marked_line(at) {
                Some((text, span)) => group.element(
                    Snippet::source(text)
                        .line_start(line)
                        .path(file)
                        .annotation(AnnotationKind::Primary.span(span)),
                ),
                None => group.element(Origin::path(file).line(line).char_column(at.position.column as usize)),
            };
        }
        let note = |name, text| Level::NOTE.with_name(name).message(text);
        for (index, error) in self.chain.iter().enumerate() {
            let cause = (index > 0).then(|| {
                note("caused by", format!("{}{}", error.as_value().class().simple_name(), message(error)))
            });
            group = group.elements(cause).elements(data(error).map(|data| note("data", data)));
        }
        let renderer = if rendering == Rendering::Coloured { Renderer::styled() } else { Renderer::plain() };
        let mut report =
            renderer.render(&[group.elements(self.hint.clone().map(|hint| note("hint", hint)))]) + "\n";
        self.write_stack(&mut report);
        report
    }

    /// The same for an exception that has ended a thread.
    pub fn render_on_thread(&self, thread: &str, rendering: Rendering) -> String {
        format!("Exception in thread \"{thread}\" {}", self.render(rendering))
    }

    /// A run of frames from one place, as in a runaway recursion, takes one line.
    fn write_stack(&self, report: &mut String) {
        let is_internal = |frame: &Frame| frame.function.starts_with(PRIMITIVES);
        let frames: Vec<_> = self.stack.iter().filter(|frame| !is_internal(frame)).collect();
        let is_all_said =
            frames.len() <= 1 || !self.code.starts_with("runtime") && self.code != "macro/failed";
        let mut runs =
            frames.chunk_by(|a, b| (&a.function, a.line) == (&b.function, b.line)).filter(|_| !is_all_said);
        for run in runs.by_ref().take(MAX_FRAMES) {
            let Frame { function, file, line, .. } = run[0];
            let repeats = if run.len() > 1 { format!(", {} times", run.len()) } else { String::new() };
            let _ = writeln!(report, "  at {function} ({}:{line}){repeats}", short_name(file));
        }
        if runs.next().is_some() {
            report.push_str("  ...\n");
        }
    }
}
