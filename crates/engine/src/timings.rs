//! Where the time went, for `--timings`. Phases nest, and time counts towards the innermost.

use std::cell::RefCell;
use std::fmt;
use std::time::{Duration, Instant};

/// A kind of work.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Phase {
    Reading,
    Expanding,
    Analysing,
    Generating,
    Running,
}

/// The evaluating thread's totals.
#[derive(Clone)]
pub struct Timings {
    totals: [Duration; 5],
    current: Phase,
    since: Instant,
    cache_hits: usize,
    cache_misses: usize,
}

thread_local! {
    static TIMINGS: RefCell<Option<Timings>> = const { RefCell::new(None) };
}

/// Starts measuring on this thread.
pub fn enable() {
    let (current, since) = (Phase::Running, Instant::now());
    TIMINGS.set(Some(Timings { totals: Default::default(), current, since, cache_hits: 0, cache_misses: 0 }));
}

/// The totals so far, if measuring.
pub fn report() -> Option<Timings> {
    switch_to(Phase::Running);
    TIMINGS.with_borrow(Clone::clone)
}

/// Returns the phase that was left.
fn switch_to(phase: Phase) -> Option<Phase> {
    TIMINGS.with_borrow_mut(|timings| {
        let (timings, now) = (timings.as_mut()?, Instant::now());
        timings.totals[timings.current as usize] += now - std::mem::replace(&mut timings.since, now);
        Some(std::mem::replace(&mut timings.current, phase))
    })
}

pub(crate) fn timed<T>(phase: Phase, work: impl FnOnce() -> T) -> T {
    let outer = switch_to(phase);
    let result = work();
    outer.map(switch_to);
    result
}

pub(crate) fn count_cache_lookup(hit: bool) {
    TIMINGS.with_borrow_mut(|timings| match timings {
        Some(timings) if hit => timings.cache_hits += 1,
        Some(timings) => timings.cache_misses += 1,
        None => {}
    });
}

impl fmt::Display for Timings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (name, total) in
            ["reading", "expanding", "analysing", "generating code", "running"].iter().zip(self.totals)
        {
            writeln!(f, "{name:<16}{:>10.3} ms", total.as_secs_f64() * 1e3)?;
        }
        writeln!(f, "cache: {} hits, {} misses", self.cache_hits, self.cache_misses)
    }
}
