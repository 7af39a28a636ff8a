//! A few freed buffers of each small size, which a thread keeps for its next ones.
//!
//! mimalloc goes through a whole page before it uses a freed block again, so each short-lived `String` or `Vec` would
//! get memory that has left the processor's cache.

use std::alloc::{GlobalAlloc, Layout};
use std::cell::Cell;
use std::ptr::null_mut;

use mimalloc::MiMalloc;

/// Sizes are rounded up to a multiple of this, so that any spare of a class suits any buffer of it.
const STEP: usize = 16;
const CLASSES: usize = 32;
const ALIGNMENT: usize = 8;
const MOST_IN_A_CLASS: u8 = 8;

/// Blocks of one size, each linked through its first word.
struct Spares {
    first: Cell<*mut u8>,
    /// How many more it takes. That is none on a thread which would not free them when it ends.
    room: Cell<u8>,
}

thread_local! {
    static SPARES: [Spares; CLASSES] =
        const { [const { Spares { first: Cell::new(null_mut()), room: Cell::new(0) } }; CLASSES] };
}

/// The sizes that share a list of spares.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct SizeClass(usize);

impl SizeClass {
    #[inline(always)]
    pub(super) fn of(layout: Layout) -> Option<SizeClass> {
        let class = layout.size().wrapping_sub(1) / STEP;
        (class < CLASSES && layout.align() <= ALIGNMENT).then_some(SizeClass(class))
    }

    #[inline(always)]
    fn layout(self) -> Layout {
        // SAFETY: the size is small, and the alignment is a power of two.
        unsafe { Layout::from_size_align_unchecked((self.0 + 1) * STEP, ALIGNMENT) }
    }

    #[inline(always)]
    fn take_spare(self) -> Option<*mut u8> {
        SPARES.with(|spares| {
            let Spares { first, room } = &spares[self.0];
            let block = Some(first.get()).filter(|block| !block.is_null())?;
            // SAFETY: a spare starts with its link.
            first.set(unsafe { block.cast::<*mut u8>().read() });
            room.set(room.get() + 1);
            Some(block)
        })
    }

    #[inline(always)]
    pub(super) fn allocate(self) -> *mut u8 {
        // SAFETY: the size is not zero.
        self.take_spare().unwrap_or_else(|| unsafe { MiMalloc.alloc(self.layout()) })
    }

    /// # Safety
    /// `block` must have been allocated for this class, and be unused.
    #[inline(always)]
    pub(super) unsafe fn free(self, block: *mut u8) {
        // SAFETY: the block is ours to overwrite or free.
        SPARES.with(|spares| unsafe {
            let Spares { first, room } = &spares[self.0];
            let Some(left) = room.get().checked_sub(1) else { return MiMalloc.dealloc(block, self.layout()) };
            room.set(left);
            block.cast::<*mut u8>().write(first.replace(block));
        })
    }
}

/// While this lasts, the thread that made it keeps spares.
pub(crate) struct Keeping(());

impl Keeping {
    pub(crate) fn start() -> Keeping {
        SPARES.with(|all| all.iter().for_each(|spares| spares.room.set(MOST_IN_A_CLASS)));
        Keeping(())
    }
}

impl Drop for Keeping {
    fn drop(&mut self) {
        for class in (0..CLASSES).map(SizeClass) {
            while let Some(block) = class.take_spare() {
                // SAFETY: it came from mimalloc with this layout.
                unsafe { MiMalloc.dealloc(block, class.layout()) }
            }
        }
        SPARES.with(|all| all.iter().for_each(|spares| spares.room.set(0)));
    }
}

#[cfg(test)]
mod tests {
    use super::super::usage::Allocator;
    use super::*;

    #[test]
    fn a_freed_buffer_serves_the_next_of_its_class() {
        let _keeping = Keeping::start();
        let [shorter, longer] = [33, 48].map(|size| Layout::array::<u8>(size).unwrap());
        // SAFETY: each block is used within its size, and freed once.
        unsafe {
            let block = Allocator.alloc(shorter);
            block.write_bytes(7, shorter.size());
            Allocator.dealloc(block, shorter);
            assert_eq!(Allocator.alloc_zeroed(longer), block);
            assert_eq!(std::slice::from_raw_parts(block, longer.size()), [0; 48]);
            Allocator.dealloc(block, longer);
        }
    }

    #[test]
    fn contents_outlast_every_change_of_size() {
        let _keeping = Keeping::start();
        let mut layout = Layout::array::<u8>(5).unwrap();
        // SAFETY: as above.
        unsafe {
            let mut block = Allocator.alloc(layout);
            block.copy_from(b"spare".as_ptr(), 5);
            for size in [16, 17, 512, 513, 4000, 512, 9, 5] {
                block = Allocator.realloc(block, layout, size);
                layout = Layout::array::<u8>(size).unwrap();
                block.add(5).write_bytes(1, size - 5);
                assert_eq!(std::slice::from_raw_parts(block, 5), b"spare");
            }
            Allocator.dealloc(block, layout);
        }
    }
}
