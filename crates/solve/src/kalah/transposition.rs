//! The solver's transposition table. Threads share it, and no key can be mistaken for another.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::oracle::Bounds;
use crate::pages::{prefetch, zeroed_table};

/// The key's low bits are kept in the entry, and the others choose its bucket.
const TAG_BITS: u32 = 38;
const TAG_SHIFT: u32 = 64 - TAG_BITS;
const WAYS: usize = 4;

/// What is proved about a position's future margin.
#[derive(Clone, Copy)]
pub struct Entry {
    pub bounds: Bounds,
    /// The last pit to reach its target.
    pub pit: Option<u8>,
    /// The base-2 logarithm of the nodes that it took, from 1 to 31.
    pub work: u32,
}

/// An entry is one word, so it is never torn: tag, lower bound, upper bound, pit and work.
pub struct TranspositionTable {
    words: Vec<AtomicU64>,
    /// Where the first bucket starts, so that none straddles two cache lines.
    skip: usize,
    bucket_bits: u32,
    key_bits: u32,
}

impl TranspositionTable {
    pub fn new(bytes: u64) -> Self {
        let bucket_bits = (bytes / (8 * WAYS as u64)).max(1).ilog2().min(32);
        let words: Vec<AtomicU64> = zeroed_table((WAYS << bucket_bits) + WAYS);
        let skip = words.as_ptr().align_offset(8 * WAYS).min(WAYS);
        Self { words, skip, bucket_bits, key_bits: (bucket_bits + TAG_BITS).min(63) }
    }

    /// Indices below this can be stored.
    #[inline]
    pub fn keys(&self) -> u64 {
        1 << self.key_bits
    }

    #[inline]
    fn locate(&self, index: u64) -> (&[AtomicU64], u64) {
        // Multiplying by an odd number permutes the keys, so bucket and tag identify the position.
        let key = index.wrapping_mul(0x9E37_79B9_7F4A_7C15 >> (64 - self.key_bits) | 1)
            & (self.keys() - 1);
        let bucket = (key >> (self.key_bits - self.bucket_bits)) as usize;
        (&self.words[self.skip + bucket * WAYS..][..WAYS], key % (1 << TAG_BITS))
    }

    #[inline(always)]
    pub fn prefetch(&self, index: u64) {
        prefetch(&self.locate(index).0[0]);
    }

    #[inline(always)]
    pub fn get(&self, index: u64) -> Option<Entry> {
        let (bucket, tag) = self.locate(index);
        let word = bucket
            .iter()
            .map(|word| word.load(Relaxed))
            .find(|&word| word >> TAG_SHIFT == tag && word != 0)?;
        // The ends of a byte's range stand for "no bound".
        let lower =
            Some((word >> 18) as i8).filter(|&lower| lower > i8::MIN).map_or(i32::MIN, i32::from);
        let upper =
            Some((word >> 10) as i8).filter(|&upper| upper < i8::MAX).map_or(i32::MAX, i32::from);
        let pit = ((word >> 5 & 31) as u8).checked_sub(1);
        Some(Entry { bounds: Bounds { lower, upper }, pit, work: (word & 31) as u32 })
    }

    /// Replaces the position's own entry, or else the one that took the least work.
    #[inline(always)]
    pub fn put(&self, index: u64, entry: Entry) {
        let (bucket, tag) = self.locate(index);
        let byte =
            |bound: i32| -> u64 { u64::from(bound.clamp(i8::MIN.into(), i8::MAX.into()) as u8) };
        let word = tag << TAG_SHIFT
            | byte(entry.bounds.lower) << 18
            | byte(entry.bounds.upper) << 10
            | u64::from(entry.pit.map_or(0, |pit| pit + 1)) << 5
            | u64::from(entry.work.clamp(1, 31));
        let worth = |old: &&AtomicU64| -> u64 {
            let old = old.load(Relaxed);
            if old >> TAG_SHIFT == tag { 0 } else { 1 + (old & 31) }
        };
        if let Some(old) = bucket.iter().min_by_key(worth) {
            old.store(word, Relaxed);
        }
    }
}
