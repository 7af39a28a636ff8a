//! Executable memory. Each region is mapped twice, once to write and once to run, so no page is
//! both writable and executable, none ever changes protection, and small functions share a page.

#![allow(unsafe_code)]

use std::collections::BTreeMap;
use std::io;
use std::ops::Range;
use std::sync::Mutex;

use clj_runtime::heap::lock;

/// Enough for the constants that Cranelift puts after the code.
const ALIGNMENT: usize = 32;
const REGION_SIZE: usize = 4 << 20;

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

fn map_region(size: usize) -> io::Result<Span> {
    let check =
        |address| if address == libc::MAP_FAILED { Err(io::Error::last_os_error()) } else { Ok(address) };
    let (protection, sharing) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_SHARED | libc::MAP_ANONYMOUS);
    // SAFETY: the kernel picks both addresses, so nothing that is mapped already changes. Remapping
    // zero bytes of a shared mapping makes a second view of its pages.
    unsafe {
        let writable = check(libc::mmap(std::ptr::null_mut(), size, protection, sharing, -1, 0))?;
        let executable = check(libc::mremap(writable, 0, size, libc::MREMAP_MAYMOVE))?;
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

impl Executable {
    /// Makes `size` bytes executable, after `fill` has written them.
    pub fn new(size: usize, fill: impl FnOnce(&mut [u8])) -> io::Result<Executable> {
        let span = lock(&HEAP).get_or_insert_default().allocate(size.max(1).next_multiple_of(ALIGNMENT))?;
        // SAFETY: the span is mapped for good, and the heap hands it to one owner at a time.
        fill(unsafe {
            std::slice::from_raw_parts_mut(std::ptr::with_exposed_provenance_mut(span.writable), size)
        });
        Ok(Executable(span))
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
