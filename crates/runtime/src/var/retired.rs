//! Functions that were replaced in their var and may still be running.
//!
//! A call through a var does not count its function, so a replaced one waits here until no return
//! address on the stack points into its code. The scan is conservative: a stale word only delays it.
//! Another thread's stack cannot be scanned from here, so the scan waits until all others are idle.

use std::cell::RefCell;

use super::roots;
use crate::Ref;
use crate::context::{self, Context};
use crate::function::Closure;

/// How many more functions may be retired before the stack is scanned again.
const BATCH: usize = 16;

#[derive(Default)]
struct Retired {
    closures: Vec<Ref<Closure>>,
    kept_by_last_scan: usize,
}

impl Drop for Retired {
    /// Other threads may outlast this one, and be running them.
    fn drop(&mut self) {
        if roots::are_shared() {
            std::mem::forget(std::mem::take(&mut self.closures));
        }
    }
}

thread_local! {
    static RETIRED: RefCell<Retired> = RefCell::default();
}

pub(super) fn retire(closure: Ref<Closure>) {
    RETIRED.with_borrow_mut(|retired| {
        retired.closures.push(closure);
        let is_due = retired.closures.len() >= retired.kept_by_last_scan * 2 + BATCH;
        if is_due && (!roots::are_shared() || context::is_alone()) {
            release_those_not_running(&mut retired.closures);
            retired.kept_by_last_scan = retired.closures.len();
        }
    });
}

fn release_those_not_running(closures: &mut Vec<Ref<Closure>>) {
    let code_of = |closure: &Ref<Closure>| closure.lambda().source().code_ranges();
    let mut ranges: Vec<_> = closures.iter().flat_map(code_of).collect();
    ranges.sort_by_key(|range| range.start);
    ranges.dedup();
    let mut running = Vec::new();
    let scanned = Context::current().scan_stack(|word| {
        let candidate = ranges.get(ranges.partition_point(|range| range.end < word));
        if let Some(range) = candidate.filter(|range| range.start < word && !running.contains(&range.start)) {
            running.push(range.start);
        }
    });
    closures
        .retain(|closure| !scanned || code_of(closure).iter().any(|range| running.contains(&range.start)));
}
