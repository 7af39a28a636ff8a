//! Errors on standard error.

use std::io::IsTerminal;
use std::sync::OnceLock;

use clj_engine::diagnostic::{Diagnostic, Rendering};
use clj_runtime::concurrent::Thread;
use clj_runtime::{Value, io};

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum ErrorFormat {
    /// A report with the place marked in its source
    #[default]
    Human,
    /// One map on one line
    Edn,
}

static FORMAT: OnceLock<ErrorFormat> = OnceLock::new();

pub fn choose(format: ErrorFormat) {
    FORMAT.get_or_init(|| format);
    Thread::report_with(|thread, exception| describe(exception, Some(thread)));
}

/// Whether colours are wanted on `stream`.
pub fn is_coloured(stream: &impl IsTerminal) -> bool {
    let variable = |name| std::env::var_os(name).unwrap_or_default();
    stream.is_terminal() && variable("NO_COLOR").is_empty() && variable("TERM") != "dumb"
}

/// Writes to standard error, after all that was printed before.
pub fn complain(text: &str) {
    if let Err(thrown) = io::write(&io::stderr(), text) {
        thrown.take();
    }
}

pub fn report(exception: &Value) {
    complain(&describe(exception, None));
}

fn describe(exception: &Value, thread: Option<&str>) -> String {
    let diagnostic = Diagnostic::of(exception);
    let rendering = if is_coloured(&std::io::stderr()) { Rendering::Coloured } else { Rendering::Plain };
    match (FORMAT.get().copied().unwrap_or_default(), thread) {
        (ErrorFormat::Edn, _) => diagnostic.to_edn(),
        (ErrorFormat::Human, Some(thread)) => diagnostic.render_on_thread(thread, rendering),
        (ErrorFormat::Human, None) => diagnostic.render(rendering),
    }
}
