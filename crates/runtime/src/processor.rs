//! Instructions that Rust does not choose by itself.

#![allow(unsafe_code)]

/// `u64::count_ones`, which every step down a hash trie waits for.
#[inline(always)]
pub(crate) fn count_ones(bits: u64) -> usize {
    #[cfg(target_arch = "x86_64")]
    if std::arch::is_x86_feature_detected!("popcnt") {
        let mut count = bits as usize;
        // SAFETY: the processor has the instruction, which touches only this register and the flags.
        unsafe { std::arch::asm!("popcnt {0}, {0}", inout(reg) count, options(pure, nomem, nostack)) };
        return count;
    }
    bits.count_ones() as usize
}

/// Starts to bring the memory at `address` into the cache. Any address will do.
#[inline(always)]
pub(crate) fn prefetch<T>(address: *const T) {
    // SAFETY: both instructions are only hints, and never fault.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        std::arch::x86_64::_mm_prefetch(address.cast(), std::arch::x86_64::_MM_HINT_T0);
        #[cfg(target_arch = "aarch64")]
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(readonly, nostack, preserves_flags));
    }
}

/// How many loads from memory a walk keeps under way.
pub(crate) const PREFETCH_DISTANCE: usize = 16;

/// The `items`, each after the memory that it leads to has had time to arrive.
#[inline(always)]
pub(crate) fn prefetching<I, T>(items: &[I], address: impl Fn(&I) -> *mut T) -> impl Iterator<Item = &I> {
    let mut ahead = items.iter().skip(PREFETCH_DISTANCE);
    items.iter().inspect(move |_| ahead.next().into_iter().for_each(|later| prefetch(address(later))))
}
