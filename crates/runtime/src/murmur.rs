//! The 32-bit MurmurHash3 steps and Java's string hash, which fix the order of maps and sets.

#[inline(always)]
fn absorb(state: u32, block: u32) -> u32 {
    (state ^ scramble(block)).rotate_left(13).wrapping_mul(5).wrapping_add(0xe654_6b64)
}

#[inline(always)]
fn scramble(block: u32) -> u32 {
    block.wrapping_mul(0xcc9e_2d51).rotate_left(15).wrapping_mul(0x1b87_3593)
}

#[inline(always)]
fn finish(state: u32, length: u32) -> i32 {
    let mut h = state ^ length;
    h = (h ^ h >> 16).wrapping_mul(0x85eb_ca6b);
    h = (h ^ h >> 13).wrapping_mul(0xc2b2_ae35);
    (h ^ h >> 16) as i32
}

/// The hash of a 32-bit integer.
#[inline]
pub fn hash_int(n: i32) -> i32 {
    if n == 0 { 0 } else { finish(absorb(0, n as u32), 4) }
}

/// The hash of a long.
#[inline]
pub fn hash_long(n: i64) -> i32 {
    if n == 0 { 0 } else { finish(absorb(absorb(0, n as u32), (n >> 32) as u32), 8) }
}

/// The hash of UTF-16 units taken two at a time.
pub fn hash_units(mut units: impl Iterator<Item = u16>) -> i32 {
    let (mut state, mut bytes) = (0, 0u32);
    while let Some(low) = units.next() {
        match units.next() {
            Some(high) => state = absorb(state, u32::from(low) | u32::from(high) << 16),
            None => return finish(state ^ scramble(low.into()), bytes.wrapping_add(2)),
        }
        bytes = bytes.wrapping_add(4);
    }
    finish(state, bytes)
}

/// The last step of a collection's hash: `mix-collection-hash`.
#[inline]
pub fn mix_collection(hash: i32, count: i32) -> i32 {
    finish(absorb(0, hash as u32), count as u32)
}

/// `hash-combine`.
#[inline]
pub fn combine(seed: i32, hash: i32) -> i32 {
    seed ^ hash.wrapping_add(0x9e37_79b9_u32 as i32).wrapping_add(seed << 6).wrapping_add(seed >> 2)
}

/// Java's `String.hashCode`.
#[inline]
pub fn java_string_hash(units: impl Iterator<Item = u16>) -> i32 {
    units.fold(0, |hash, unit| hash.wrapping_mul(31).wrapping_add(unit.into()))
}
