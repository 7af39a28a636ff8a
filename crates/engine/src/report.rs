//! Says what an uncaught exception was and where it arose, in the words that Clojure users know.

use std::fmt::Write;

use clj_runtime::error::{Frame, Throwable};
use clj_runtime::{Ref, Value, classes};

use crate::load::is_built_in_file;

/// The most frames that a trace shows.
const MAX_FRAMES: usize = 12;
/// Causes can form a ring.
const MAX_CAUSES: usize = 64;

fn chain(exception: &Value) -> Vec<Ref<Throwable>> {
    let causes = std::iter::successors(exception.downcast().cloned(), |outer: &Ref<Throwable>| {
        outer.cause.get().try_cast().ok()
    });
    causes.take(MAX_CAUSES).collect()
}

fn place(frame: &Frame) -> String {
    let file = if &*frame.file == crate::NO_FILE {
        "REPL"
    } else {
        frame.file.rsplit('/').next().unwrap_or_default()
    };
    format!("{} ({file}:{})", frame.function, frame.line)
}

/// Two lines: where `exception` arose in the program's own code, and its root cause's message.
pub fn summary(exception: &Value) -> String {
    let chain = chain(exception);
    let Some(root) = chain.last() else { return format!("Execution error.\n{exception}\n") };
    let class = root.as_value().class().simple_name();
    let compiling = chain.iter().rfind(|error| error.as_value().is_instance(&classes::COMPILER_EXCEPTION));
    let frames = chain.iter().rev().flat_map(|error| error.frames.get());
    let heading = match (compiling, frames.into_iter().find(|frame| !is_built_in_file(&frame.file))) {
        (Some(error), _) => error.message.to_string().replace(crate::NO_FILE, "REPL"),
        (None, Some(frame)) => format!("Execution error ({class}) at {}.", place(&frame)),
        (None, None) => format!("Execution error ({class})."),
    };
    let message = if root.message.is_nil() { "null".into() } else { root.message.to_string() };
    format!("{heading}\n{message}\n")
}

/// The summary, then the calls that led to it, innermost first.
pub fn with_trace(exception: &Value) -> String {
    let frames: Vec<Frame> = chain(exception).iter().rev().flat_map(|error| error.frames.get()).collect();
    let mut report = summary(exception);
    for frame in frames.iter().take(MAX_FRAMES) {
        let _ = writeln!(report, "  at {}", place(frame));
    }
    if frames.len() > MAX_FRAMES {
        report.push_str("  ...\n");
    }
    report
}
