//! The two steps that every splitter shares: 64 bytes to a bitmask, and a bitmask to positions.
//!
//! A splitter describes its logic once, as a [`ByteScan`]. It is compiled for each instruction set, and
//! [`scan`] picks one at run time, once per window of input.

use fearless_simd::{
    Level, Simd, dispatch, mask8x16, mask8x64, prelude::*, u8x16, u8x64, u32x8, u32x16,
};

/// The bytes scanned at a time: they and their positions stay in the first-level cache.
pub(crate) const WINDOW: usize = 4096;

/// A pass over bytes, 64 at a time.
pub(crate) trait ByteScan {
    /// Looks at the next chunk. Must be `#[inline(always)]`, to be compiled with `S`'s features.
    fn chunk<S: Simd>(&mut self, chunk: Chunk<S>);
}

/// Runs `scanner` over `bytes` with the best instructions that this CPU has.
pub(crate) fn scan<T: ByteScan>(bytes: &[u8], scanner: T) -> T {
    dispatch!(level(), simd => scan_with(simd, bytes, scanner))
}

#[inline(always)]
fn scan_with<S: Simd, T: ByteScan>(simd: S, bytes: &[u8], mut scanner: T) -> T {
    let (whole, tail) = bytes.as_chunks::<64>();
    for (index, chunk) in whole.iter().enumerate() {
        scanner.chunk(Chunk {
            bytes: u8x64::from_slice(simd, chunk),
            start: index * 64,
            valid: !0,
        });
    }
    if !tail.is_empty() {
        let mut padded = [0; 64];
        padded[..tail.len()].copy_from_slice(tail);
        let (start, valid) = (whole.len() * 64, (1 << tail.len()) - 1);
        scanner.chunk(Chunk { bytes: u8x64::from_slice(simd, &padded), start, valid });
    }
    scanner
}

/// How often `wanted` is in `bytes`, unless `unwanted` is there. It adds up in vectors, which takes
/// half the instructions of masks.
pub(crate) fn count_unless(bytes: &[u8], wanted: u8, unwanted: u8) -> Option<u64> {
    dispatch!(level(), simd => count_unless_with(simd, bytes, wanted, unwanted))
}

#[inline(always)]
fn count_unless_with<S: Simd>(simd: S, bytes: &[u8], wanted: u8, unwanted: u8) -> Option<u64> {
    let (whole, tail) = bytes.as_chunks::<64>();
    let mut total = tail.iter().filter(|&&byte| byte == wanted).count() as u64;
    for run in whole.chunks(u8::MAX.into()) {
        let (mut counts, mut spoilt) = (u8x64::splat(simd, 0), mask8x64::splat(simd, false));
        for chunk in run {
            let chunk = u8x64::from_slice(simd, chunk);
            counts += chunk.simd_eq(wanted).select(u8x64::splat(simd, 1), u8x64::splat(simd, 0));
            spoilt |= chunk.simd_eq(unwanted);
        }
        if spoilt.any_true() {
            return None;
        }
        total += counts.as_slice().iter().map(|&count| u64::from(count)).sum::<u64>();
    }
    (!tail.contains(&unwanted)).then_some(total)
}

/// Up to 64 bytes. In each mask, bit `i` speaks of byte `i`.
#[derive(Clone, Copy)]
pub(crate) struct Chunk<S: Simd> {
    bytes: u8x64<S>,
    /// The position of the first byte among those being scanned.
    start: usize,
    /// The bytes that exist: all but in the last chunk.
    pub valid: u64,
}

impl<S: Simd> Chunk<S> {
    #[inline(always)]
    pub fn equal(self, byte: u8) -> u64 {
        self.any_of([byte])
    }

    #[inline(always)]
    pub fn any_of<const N: usize>(self, bytes: [u8; N]) -> u64 {
        let mut found = mask8x64::splat(self.bytes.token(), false);
        for byte in bytes {
            found |= self.bytes.simd_eq(byte);
        }
        found.to_bitmask() & self.valid
    }

    #[inline(always)]
    #[cfg(feature = "rows")]
    pub fn below(self, limit: u8) -> u64 {
        self.bytes.simd_lt(limit).to_bitmask() & self.valid
    }

    /// The bytes that follow one in `mask`. `carry` passes the last bit to the next chunk.
    #[inline(always)]
    pub fn after(self, mask: u64, carry: &mut bool) -> u64 {
        let last = self.valid ^ (self.valid >> 1);
        (mask << 1 | u64::from(std::mem::replace(carry, mask & last != 0))) & self.valid
    }

    /// The bytes that end a line: every CR, and every LF that does not follow one.
    #[inline(always)]
    pub fn line_ends(self, after_cr: &mut bool) -> u64 {
        let returns = self.equal(b'\r');
        returns | (self.equal(b'\n') & !self.after(returns, after_cr))
    }
}

/// The slots that writing a chunk's positions may touch.
pub(crate) const SPARE_SLOTS: usize = 72;

/// Room for the positions found in one window.
pub(crate) type Positions = [u32; WINDOW + SPARE_SLOTS];

/// For each byte, the positions of its set bits.
static SET_BITS: Aligned<[[u32; 8]; 256]> = {
    let mut positions = [[0; 8]; 256];
    let mut index = 0;
    while index < 256 * 8 {
        let (byte, bit) = (index / 8, index % 8);
        if byte >> bit & 1 == 1 {
            positions[byte][(byte & ((1usize << bit) - 1)).count_ones() as usize] = bit as u32;
        }
        index += 1;
    }
    Aligned(positions)
};

#[repr(align(64))]
struct Aligned<T>(T);

pub(crate) fn positions() -> Box<Positions> {
    Box::new([0; _])
}

/// Collects the positions of a window's interesting bytes.
pub(crate) struct Marks<'a> {
    slots: &'a mut [u32],
    pub len: usize,
    /// Added to every position.
    base: u32,
}

impl<'a> Marks<'a> {
    /// `slots` needs room for a position per byte, and [`SPARE_SLOTS`].
    pub fn new(slots: &'a mut [u32], base: u32) -> Self {
        Self { slots, len: 0, base }
    }

    /// Appends the position of each bit of `mask`. Writing a fixed number of slots and then
    /// counting the real ones avoids a mispredicted branch per chunk. `USUAL` is that number.
    #[inline(always)]
    pub fn push<const USUAL: usize, S: Simd>(&mut self, chunk: Chunk<S>, mut mask: u64) {
        let simd = chunk.bytes.token();
        let base = self.base + chunk.start as u32;
        let count = mask.count_ones() as usize;
        let slots = &mut self.slots[self.len..][..SPARE_SLOTS];
        self.len += count;
        if can_compress(simd) {
            let offsets = u8x64::from_fn(simd, |lane| lane as u8);
            let (low, high) =
                simd.widen_u8x64(simd.compress_u8x64(offsets, mask8x64::from_bitmask(simd, mask)));
            let base = u32x16::splat(simd, base);
            let (first, second) = simd.widen_u16x32(low);
            (first + base).store_slice(&mut slots[..16]);
            if USUAL > 8 || count > 16 {
                (second + base).store_slice(&mut slots[16..32]);
            }
            if count > 32 {
                let (third, fourth) = simd.widen_u16x32(high);
                (third + base).store_slice(&mut slots[32..48]);
                (fourth + base).store_slice(&mut slots[48..64]);
            }
            return;
        }
        if USUAL > 8 {
            let mut base = u32x8::splat(simd, base);
            for shift in (0..64).step_by(8) {
                let before = (mask & ((1 << shift) - 1)).count_ones() as usize % 64;
                let offsets =
                    u32x8::from_slice(simd, &SET_BITS.0[usize::from((mask >> shift) as u8)]);
                (offsets + base).store_slice(&mut slots[before..before + 8]);
                base += 8;
            }
            return;
        }
        let mut written = 0;
        loop {
            let step = if written == 0 { USUAL } else { 4 };
            for slot in &mut slots[written..written + step] {
                *slot = base + mask.trailing_zeros();
                mask &= mask.wrapping_sub(1);
            }
            written += step;
            if written >= count {
                return;
            }
        }
    }
}

/// The bytes that are any of `wanted`, found with the instructions that every CPU of this kind has.
/// For text too short to pay for a choice. `N` is 16, 32 or 64.
#[inline(always)]
pub(crate) fn any_of<const N: usize, const W: usize>(bytes: [u8; N], wanted: [u8; W]) -> u64 {
    dispatch!(Level::baseline(), simd => any_of_with(simd, &bytes, wanted))
}

#[inline(always)]
fn any_of_with<S: Simd, const W: usize>(simd: S, bytes: &[u8], wanted: [u8; W]) -> u64 {
    let mut mask = 0;
    for (index, part) in bytes.as_chunks::<16>().0.iter().enumerate() {
        let part = u8x16::from_slice(simd, part);
        let mut found = mask8x16::splat(simd, false);
        for byte in wanted {
            found |= part.simd_eq(byte);
        }
        mask |= found.to_bitmask() << (16 * index);
    }
    mask
}

/// A few ranges of bytes, ready to test text against.
#[cfg(feature = "patterns")]
#[derive(Clone)]
pub(crate) struct ByteRanges([[[u8; 16]; 2]; 2]);

#[cfg(feature = "patterns")]
impl ByteRanges {
    /// Each range is its first byte and its length.
    pub fn new(ranges: [[u8; 2]; 2]) -> Self {
        Self(ranges.map(|range| range.map(|byte| [byte; 16])))
    }

    /// How many of `bytes`, from the first on, lie in a range.
    #[inline(always)]
    pub fn leading(&self, bytes: &[u8; 16]) -> usize {
        dispatch!(Level::baseline(), simd => self.members(simd, bytes)).trailing_ones() as usize
    }

    /// How many of `bytes`, from the first on, lie in no range. It leaves the last few unseen.
    #[inline(always)]
    pub fn skip_others(&self, bytes: &[u8]) -> usize {
        let mut skipped = 0;
        for chunk in bytes.as_chunks::<64>().0 {
            let members = dispatch!(Level::baseline(), simd => self.members(simd, chunk));
            skipped += members.trailing_zeros() as usize;
            if members != 0 {
                break;
            }
        }
        skipped
    }

    #[inline(always)]
    fn members<S: Simd, const N: usize>(&self, simd: S, bytes: &[u8; N]) -> u64 {
        let mut mask = 0;
        for (index, part) in bytes.as_chunks::<16>().0.iter().enumerate() {
            let mut found = mask8x16::splat(simd, false);
            for [first, len] in &self.0 {
                let offsets = u8x16::from_slice(simd, part) - u8x16::from_slice(simd, first);
                found |= offsets.simd_lt(u8x16::from_slice(simd, len));
            }
            mask |= found.to_bitmask() << (16 * index);
        }
        mask
    }
}

/// Asks for the memory at `address` to be cached, where the CPU has a safe way to. It reads nothing.
#[inline(always)]
pub fn prefetch<T>(address: *const T) {
    cfg_select! {
        target_arch = "x86_64" => {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            fearless_simd::kernel!(
                #[inline(always)]
                fn hint(sse2: Sse2, address: *const i8) {
                    _mm_prefetch::<_MM_HINT_T0>(address);
                }
            );
            if let Some(sse2) = Level::baseline().as_sse2() {
                hint(sse2, address.cast());
            }
        }
        _ => { let _ = address; }
    }
}

/// Whether one instruction packs chosen bytes together.
#[inline(always)]
fn can_compress<S: Simd>(simd: S) -> bool {
    cfg_select! {
        target_arch = "x86_64" => simd.level().as_avx512().is_some(),
        _ => { let _ = simd; false }
    }
}

#[cfg(not(any(test, fuzzing)))]
pub(crate) fn level() -> Level {
    Level::new()
}

#[cfg(any(test, fuzzing))]
pub(crate) use testing::level;

#[cfg(any(test, fuzzing))]
pub(crate) mod testing {
    use std::cell::Cell;

    use fearless_simd::Level;

    thread_local!(static LEVEL: Cell<Level> = Cell::new(Level::new()));

    pub(crate) fn level() -> Level {
        LEVEL.get()
    }

    /// Runs `check` once under each instruction set that this CPU has.
    pub fn on_every_level(mut check: impl FnMut()) {
        let best = Level::new();
        #[cfg(target_arch = "x86_64")]
        let lower = [
            best.as_sse2().map(Level::Sse2),
            best.as_sse4_2().map(Level::Sse4_2),
            best.as_avx2().map(Level::Avx2),
        ];
        #[cfg(not(target_arch = "x86_64"))]
        let lower = [None];
        for level in lower.into_iter().flatten().chain([best]) {
            LEVEL.set(level);
            check();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counting_in_vectors_neither_wraps_nor_misses_a_byte() {
        testing::on_every_level(|| {
            for len in [1, 63, 64, 65, 256 * 64 + 3] {
                let mut bytes = vec![b'a'; len];
                assert_eq!(count_unless(&bytes, b'a', b'c'), Some(len as u64));
                for at in [0, len / 2, len - 1] {
                    bytes[at] = b'b';
                    assert_eq!(count_unless(&bytes, b'a', b'c'), Some(len as u64 - 1));
                    assert_eq!(count_unless(&bytes, b'a', b'b'), None);
                    bytes[at] = b'a';
                }
            }
        });
    }

    #[cfg(feature = "patterns")]
    #[test]
    fn a_run_ends_at_the_first_byte_outside_the_ranges() {
        let ranges = ByteRanges::new([[b'a', 26], [0, 10]]);
        for (at, byte) in (0..16).flat_map(|at| (0..=255).map(move |byte| (at, byte))) {
            let mut bytes = [b'z'; 16];
            bytes[at] = byte;
            let is_member = matches!(byte, b'a'..=b'z' | ..10);
            assert_eq!(ranges.leading(&bytes), if is_member { 16 } else { at });
        }
    }

    #[cfg(feature = "patterns")]
    #[test]
    fn skipping_stops_at_the_first_byte_inside_the_ranges() {
        let ranges = ByteRanges::new([[b'a', 26], [0, 10]]);
        for (at, byte) in (0..140).flat_map(|at| (0..=255).map(move |byte| (at, byte))) {
            let mut bytes = [b'Z'; 140];
            bytes[at] = byte;
            let is_member = matches!(byte, b'a'..=b'z' | ..10);
            assert_eq!(ranges.skip_others(&bytes), if is_member { at.min(128) } else { 128 });
        }
    }
}
