//! The checking mode of the allocator. It counts live objects, and fills freed ones with poison and
//! holds them back, so that a use after free or a second release stops the process at once.

use std::collections::VecDeque;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicIsize, Ordering::Relaxed};

use super::{Header, Kind, allocator, lock};

/// Reads as a pointer that no object has, so following a freed object's field faults.
const POISON: u64 = 0xdead_dead_dead_dea0;
const QUARANTINE_LENGTH: usize = 1 << 16;

static ENABLED: AtomicBool = AtomicBool::new(false);
static LIVE: AtomicIsize = AtomicIsize::new(0);
static QUARANTINE: Mutex<VecDeque<usize>> = Mutex::new(VecDeque::new());

/// Turns checking on for the whole process. Call it before anything is allocated.
pub fn enable() {
    ENABLED.store(true, Relaxed);
}

/// Whether checking is on.
#[inline]
pub fn is_enabled() -> bool {
    ENABLED.load(Relaxed)
}

/// The number of objects allocated and not yet freed, if checking is on.
pub fn live_objects() -> Option<isize> {
    is_enabled().then(|| LIVE.load(Relaxed))
}

pub(super) fn note_allocation() {
    LIVE.fetch_add(1, Relaxed);
}

/// Stops the process: memory can no longer be trusted.
pub(super) fn fail(fault: &str) -> ! {
    eprintln!("heap check failed: {fault}");
    std::process::abort()
}

/// Poisons a block, and frees the oldest one held if it is still untouched.
///
/// # Safety
/// `block` must be an unreachable object whose contents are dropped.
pub(super) unsafe fn quarantine(block: *mut Header) {
    LIVE.fetch_sub(1, Relaxed);
    // SAFETY: blocks are written and read within the size that their header gives, and freed once.
    unsafe {
        let fields = |block: *mut Header| {
            let words = ((*block).words as usize).saturating_sub(1);
            std::slice::from_raw_parts_mut(block.add(1).cast::<u64>(), words)
        };
        // A count of one sends the next release to the `Freed` type, which fails.
        block.write(Header::new(1, Kind::Freed as u16, (*block).words));
        fields(block).fill(POISON);
        let mut held = lock(&QUARANTINE);
        held.push_back(block.expose_provenance());
        if held.len() > QUARANTINE_LENGTH
            && let Some(oldest) = held.pop_front().map(std::ptr::with_exposed_provenance_mut::<Header>)
        {
            if (*oldest).count() != 1 || fields(oldest).iter().any(|&word| word != POISON) {
                fail("a freed object was retained or written to");
            }
            allocator::give_back(oldest);
        }
    }
}
