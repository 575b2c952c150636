//! A transposition table that threads share without locks. A torn entry fails its check.

use std::hash::{BuildHasher, Hash};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use rustc_hash::FxBuildHasher;

use super::judge::Costs;

/// What is known of a position, for its mover.
#[derive(Clone, Copy)]
pub struct Entry {
    pub costs: Costs,
    /// What a search to `depth` found, where 0 is none.
    pub lower: i16,
    pub upper: i16,
    pub depth: u16,
    /// The best move's place among the legal ones.
    pub best: Option<u8>,
}

impl Entry {
    pub fn new(costs: Costs) -> Self {
        Self { costs, lower: -i16::MAX, upper: i16::MAX, depth: 0, best: None }
    }
}

#[derive(Default)]
pub struct Table {
    /// The key xor the rest, the scores, the depth and move, and the costs.
    slots: Vec<[AtomicU64; 4]>,
    /// Part of every key, so that the table is emptied at no cost.
    era: u64,
}

impl Table {
    /// Makes room for about `entries`, which may empty it.
    pub fn reserve(&mut self, entries: f64) {
        let slots = (entries as usize).clamp(1 << 12, 1 << 22).next_power_of_two();
        if slots > self.slots.len() {
            self.slots = bytemuck::zeroed_vec(slots);
        }
    }

    pub fn clear(&mut self) {
        self.era += 1;
    }

    /// The board alone chooses the slot, so that a search after `clear` goes as in a new table.
    #[inline]
    fn locate(&self, state: &impl Hash) -> (&[AtomicU64; 4], u64) {
        let hash = FxBuildHasher.hash_one(state);
        (&self.slots[hash as usize & (self.slots.len() - 1)], !hash ^ self.era)
    }

    #[inline]
    pub fn get(&self, state: &impl Hash) -> Option<Entry> {
        let (slot, key) = self.locate(state);
        let [check, scores, search, costs] = slot.each_ref().map(|word| word.load(Relaxed));
        (check ^ scores ^ search ^ costs == key).then_some(Entry {
            costs: Costs(costs),
            lower: scores as i16,
            upper: (scores >> 16) as i16,
            depth: search as u16,
            best: ((search >> 16) as u8).checked_sub(1),
        })
    }

    #[inline]
    pub fn put(&self, state: &impl Hash, entry: Entry) {
        let (slot, key) = self.locate(state);
        let bits = |score: i16| u64::from(score as u16);
        let scores = bits(entry.lower) | bits(entry.upper) << 16;
        let search = u64::from(entry.depth)
            | u64::from(entry.best.map_or(0, |best| best.wrapping_add(1))) << 16;
        let costs = entry.costs.0;
        for (word, value) in slot.iter().zip([key ^ scores ^ search ^ costs, scores, search, costs])
        {
            word.store(value, Relaxed);
        }
    }
}
