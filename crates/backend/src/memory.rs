//! Executable memory. Each region is mapped twice, once to write and once to run, so no page is
//! both writable and executable, none ever changes protection, and small functions share a page.

#![allow(unsafe_code)]

use std::collections::BTreeMap;
use std::io;
use std::ops::Range;
use std::sync::Mutex;

use clj_runtime::heap::lock;
use cranelift_jit::{BranchProtection, JITMemoryKind, JITMemoryProvider};
use cranelift_module::{ModuleError, ModuleResult};

/// Enough for the constants that Cranelift puts after the code.
pub(crate) const ALIGNMENT: usize = 32;
const REGION_SIZE: usize = 4 << 20;
/// Whether all code lies within a direct call's reach of the runtime. Such a call takes about half the time of one
/// through a register, once a program has more of them than the processor can remember.
pub(crate) const IS_NEAR_RUNTIME: bool = cfg!(target_arch = "x86_64");
/// How far from this module a region may be. A call reaches 2 GB, and the rest allows for the program's own size.
const REACH: usize = 1536 << 20;

/// The same bytes, seen at two addresses.
#[derive(Clone, Copy, Default)]
struct Span {
    writable: usize,
    executable: usize,
    size: usize,
}

#[derive(Default)]
struct Heap {
    /// The part of the newest region that was never used.
    untouched: Span,
    /// Spans given back, by size.
    free: BTreeMap<usize, Vec<Span>>,
}

static HEAP: Mutex<Option<Heap>> = Mutex::new(None);

fn mapped(address: *mut libc::c_void) -> io::Result<*mut libc::c_void> {
    if address == libc::MAP_FAILED { Err(io::Error::last_os_error()) } else { Ok(address) }
}

/// Reserves `size` bytes of addresses from which code can call the runtime.
fn reserve(size: usize) -> io::Result<*mut libc::c_void> {
    let anchor = (reserve as *const ()).addr() / REGION_SIZE * REGION_SIZE;
    // The C library's heap grows upwards from the program, so the places below it come first.
    let distances = (16 * REGION_SIZE..REACH).step_by(REGION_SIZE);
    let below = distances.clone().filter_map(|distance| anchor.checked_sub(distance));
    for wish in below.chain(distances.map(|distance| anchor + distance)) {
        let (wish, sharing) =
            (std::ptr::without_provenance_mut(wish), libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
        // SAFETY: the kernel takes the address as a hint, so nothing that is mapped already changes.
        let place = mapped(unsafe { libc::mmap(wish, size, libc::PROT_NONE, sharing, -1, 0) })?;
        if !IS_NEAR_RUNTIME || place.addr().abs_diff(anchor) + size < REACH {
            return Ok(place);
        }
        // SAFETY: it was just mapped, and is unused.
        unsafe { libc::munmap(place, size) };
    }
    Err(io::Error::other("no addresses are left near the runtime"))
}

fn map_region(size: usize) -> io::Result<Span> {
    let (protection, sharing) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_SHARED | libc::MAP_ANONYMOUS);
    let place = reserve(size)?;
    // SAFETY: the kernel picks one address and the other is reserved, so nothing that is in use changes. Remapping
    // zero bytes of a shared mapping makes a second view of its pages.
    unsafe {
        let writable = mapped(libc::mmap(std::ptr::null_mut(), size, protection, sharing, -1, 0))?;
        let executable =
            mapped(libc::mremap(writable, 0, size, libc::MREMAP_MAYMOVE | libc::MREMAP_FIXED, place))?;
        if libc::mprotect(executable, size, libc::PROT_READ | libc::PROT_EXEC) != 0 {
            return Err(io::Error::last_os_error());
        }
        Ok(Span { writable: writable.expose_provenance(), executable: executable.expose_provenance(), size })
    }
}

impl Heap {
    fn allocate(&mut self, size: usize) -> io::Result<Span> {
        if let Some(span) = self.free.range_mut(size..=size * 2).find_map(|(_, spans)| spans.pop()) {
            return Ok(span);
        }
        if self.untouched.size < size {
            self.untouched = map_region(size.next_multiple_of(REGION_SIZE))?;
        }
        let Span { writable, executable, size: available } = self.untouched;
        self.untouched =
            Span { writable: writable + size, executable: executable + size, size: available - size };
        Ok(Span { writable, executable, size })
    }
}

/// A run of executable bytes, which is recycled when dropped.
pub(crate) struct Executable(Span);

/// Lends a `JITModule` the memory of one function. It is the one place for what differs between processors.
pub(crate) struct Provider(Span);

impl JITMemoryProvider for Provider {
    fn allocate(&mut self, size: usize, align: u64, _: JITMemoryKind) -> io::Result<*mut u8> {
        assert!(size <= self.0.size && align <= ALIGNMENT as u64);
        Ok(std::ptr::with_exposed_provenance_mut(self.0.writable))
    }

    /// The [`Executable`] owns the memory, and outlives the module.
    unsafe fn free_memory(&mut self) {}

    fn finalize(&mut self, _: BranchProtection) -> ModuleResult<()> {
        let failed = |error| ModuleError::Allocation { err: io::Error::other(error) };
        let Span { executable: start, size, .. } = self.0;
        // SAFETY: the span is mapped for good.
        unsafe { icache::clear_cache(std::ptr::with_exposed_provenance(start), size) }.map_err(failed)?;
        icache::pipeline_flush_mt().map_err(failed)
    }
}

impl Executable {
    /// Room for `size` bytes of code.
    pub fn allocate(size: usize) -> io::Result<Executable> {
        lock(&HEAP).get_or_insert_default().allocate(size.max(1).next_multiple_of(ALIGNMENT)).map(Executable)
    }

    pub fn provider(&self) -> Provider {
        Provider(self.0)
    }

    /// How far the bytes that are written lie beyond those that run.
    pub fn displacement(&self) -> i64 {
        self.0.writable as i64 - self.0.executable as i64
    }

    pub fn addresses(&self) -> Range<usize> {
        self.0.executable..self.0.executable + self.0.size
    }
}

impl Drop for Executable {
    fn drop(&mut self) {
        lock(&HEAP).get_or_insert_default().free.entry(self.0.size).or_default().push(self.0);
    }
}
