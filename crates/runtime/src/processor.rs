//! Instructions that the architecture's baseline lacks, used where the processor has them.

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
