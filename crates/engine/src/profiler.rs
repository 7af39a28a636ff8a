//! A sampling profiler. A thread that shares no object asks the program's for its stack, some hundreds of times a second.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use clj_runtime::io::io_error;
use clj_runtime::stack::{Frame, StackTrace};
use clj_runtime::{Result, Value, builtins, throw, vector};

use crate::library::PRIMITIVES;

const INTERVAL: Duration = Duration::from_millis(2);
/// Deeper frames are left out, so that deep recursion takes little memory.
const MAX_DEPTH: usize = 128;

/// The function, file and line of each call, innermost first.
type Stack = Vec<(Arc<str>, Arc<str>, u32)>;

/// How often each stack was seen.
#[derive(Default)]
pub struct Samples(BTreeMap<Stack, u64>);

/// Samples one thread until it is stopped.
pub struct Profiler {
    running: Sender<()>,
    sampler: JoinHandle<Samples>,
}

impl Profiler {
    /// Starts on the calling thread.
    pub fn start() -> Result<Profiler> {
        let (subject, (running, stopped)) = (thread::current().id(), channel());
        let sample = move || {
            let mut samples = Samples::default();
            while stopped.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
                let frames = StackTrace::of_thread(subject).frames().into_iter();
                let frames = frames.filter(|frame| !frame.function.starts_with(PRIMITIVES)).take(MAX_DEPTH);
                let stack = frames.map(|Frame { function, file, line, .. }| (function, file, line)).collect();
                *samples.0.entry(stack).or_default() += 1;
            }
            samples
        };
        Ok(Profiler { running, sampler: thread::Builder::new().spawn(sample).map_err(io_error)? })
    }

    /// What it has seen.
    pub fn stop(self) -> Samples {
        drop(self.running);
        self.sampler.join().unwrap_or_default()
    }
}

impl Samples {
    /// Writes a flame graph, as SVG.
    pub fn draw(&self, path: &Path) -> Result<()> {
        let folded = |(stack, count): (&Stack, _)| {
            let names: Vec<_> = stack.iter().rev().map(|(function, ..)| &**function).collect();
            format!(
                "{} {count}",
                if names.is_empty() { "(reading and compiling)".into() } else { names.join(";") }
            )
        };
        let mut lines: Vec<_> = self.0.iter().map(folded).collect();
        lines.extend(lines.is_empty().then(|| "(too short to sample) 1".into()));
        let mut options = inferno::flamegraph::Options::default();
        options.hash = true;
        let mut picture = Vec::new();
        inferno::flamegraph::from_lines(&mut options, lines.iter().map(String::as_str), &mut picture)
            .and_then(|()| std::fs::write(path, picture))
            .map_err(|error| throw!(IO_EXCEPTION, "Cannot write {}: {error}", path.display()))
    }
}

#[builtins]
impl clj_jit::rt {
    /// Calls f, and draws a flame graph at path unless that is nil. Returns [value samples], where a sample is
    /// [count frames] and a frame [function file line].
    fn sampled(f: &Value, path: &Value) -> Result<Value> {
        let profiler = Profiler::start()?;
        let (outcome, samples) = (f.call([]), profiler.stop());
        let value = outcome?;
        path.as_str().map_or(Ok(()), |path| samples.draw(path.as_ref()))?;
        let described = samples.0.into_iter().map(|(stack, count)| {
            let frames = stack.into_iter().map(|(function, file, line)| {
                vector::from_iter([Value::from(&*function), Value::from(&*file), i64::from(line).into()])
            });
            vector::from_iter([(count as i64).into(), vector::from_iter(frames)])
        });
        Ok(vector::from_iter([value, vector::from_iter(described)]))
    }

    /// Returns a count of the bytes that this thread has allocated.
    fn allocated_bytes() -> i64 {
        clj_runtime::heap::usage::allocated() as i64
    }
}
