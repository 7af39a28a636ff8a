//! When a body has guessed wrong too often to guess again.

use std::time::{Duration, Instant};

use clj_analyzer::optimise::{Cause, Speculation};
use clj_runtime::Trace;

/// Code that runs for this many times as long as it took to make has paid for itself.
const PAYBACK: u32 = 10;

/// How often each sort of guess has been wrong.
#[derive(Clone, Copy, Default, Trace)]
#[trace(plain)]
pub(crate) struct Failures {
    pub total: u32,
    types: u32,
    paths: u32,
    /// Only those in a row that came before the code had paid for itself, so a REPL never runs out.
    roots: u32,
    /// When the first code was ready after the last failure, and how long all such code took to make.
    investment: Option<(Instant, Duration)>,
}

impl Failures {
    pub(super) fn allow(self, sort: Speculation) -> bool {
        match sort {
            Speculation::Types => self.types < 12,
            Speculation::Paths => self.paths < 6,
            Speculation::Roots => self.roots < 6,
        }
    }

    pub(super) fn invest(&mut self, took: Duration) {
        self.investment.get_or_insert((Instant::now(), Duration::ZERO)).1 += took;
    }

    /// Code that was given up already may fail at several guards, which count as one.
    pub(super) fn note(&mut self, cause: Cause) {
        let Some((since, took)) = self.investment.take() else { return };
        let has_paid = since.elapsed() > took * PAYBACK;
        self.total += 1;
        match cause {
            Cause::WrongGuess(_) => self.types += 1,
            Cause::NewPath(_) => self.paths += 1,
            Cause::Redefinition => self.roots = if has_paid { 0 } else { self.roots + 1 },
            Cause::Handover => {}
        }
    }
}
