//! Values that were replaced in their var or atom and may still be in use.
//!
//! A call through a var does not count its closure, optimised code does not count a root that it reads, and the reader
//! of a lent value counts it a moment late. Each has the address in its frame or a register. So a replaced value
//! waits here until no thread mentions it. A stale word only delays that.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use super::roots;
use crate::heap::{Shared, lock, usage};
use crate::{Guarded, Object, Ref, Trace, Value, heap_type, stack};

/// The stacks are searched after at least this many more values, or after the heap has grown by this much.
const BATCH: usize = 32;
const GROWTH: usize = 16 << 20;
const QUIET: Duration = Duration::from_millis(1);

/// It is a root, so that holding a value does not share it.
#[derive(Trace)]
struct Retired(Guarded<Vec<Value>>);

heap_type!(Retired);

impl Object for Retired {}

static RETIRED: OnceLock<Shared<Ref<Retired>>> = OnceLock::new();
/// The number of values, and the size of the heap, at which the next search is due.
static DUE_AT_COUNT: AtomicUsize = AtomicUsize::new(BATCH);
static DUE_AT_BYTES: AtomicUsize = AtomicUsize::new(GROWTH);

fn list() -> &'static Retired {
    RETIRED.get_or_init(|| Shared::new(roots::add(Retired(Guarded::default()))))
}

/// Makes the list. Call it before a loan, since making it during a survey could start another.
pub(crate) fn prepare() {
    list();
}

/// Holds `value` until a later search.
pub(crate) fn set_aside(value: Value) {
    list().0.update(|values| values.push(value));
}

/// How many values are waiting.
pub(crate) fn count() -> usize {
    RETIRED.get().map_or(0, |retired| retired.0.read(|values| values.len()))
}

/// Sets `value` aside, and searches now if that is due.
pub(crate) fn retire(value: Value) {
    set_aside(value);
    if count() >= DUE_AT_COUNT.load(Relaxed) || usage::in_use() >= DUE_AT_BYTES.load(Relaxed) {
        release_unused();
    }
}

/// The same for data, which may be large. It goes at once, unless roots are being replaced all the time.
pub(super) fn retire_data(root: Value) {
    static LAST: Mutex<Option<Instant>> = Mutex::new(None);
    retire(root);
    if lock(&LAST).replace(Instant::now()).is_none_or(|last| last.elapsed() > QUIET) {
        release_unused();
    }
}

/// Lets go of the values that no thread is using.
pub(crate) fn release_unused() {
    let Some(retired) = RETIRED.get() else { return };
    let mut values = retired.0.replace(Vec::new());
    if !values.is_empty() {
        values.sort_unstable_by_key(Value::bits);
        values.dedup_by_key(|value| value.bits());
        let words: Vec<_> =
            values.iter().map(|value| value.bits() as usize).map(|word| word..word + 1).collect();
        let mut is_in_use = stack::find_on_stacks(&words).into_iter();
        values.retain(|_| is_in_use.next() == Some(true));
    }
    DUE_AT_COUNT.store(values.len() * 2 + BATCH + stack::enrolled_threads(), Relaxed);
    DUE_AT_BYTES.store(usage::in_use() + GROWTH, Relaxed);
    retired.0.update(|later| later.append(&mut values));
}
