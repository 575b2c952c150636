//! The positions that a walk has settled, as many as its memory holds.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::key::Key;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Entry {
    pub holds: bool,
    /// The logarithm of the positions that it took.
    pub work: u8,
    /// The plies of its longest line.
    pub height: u16,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Table(FxHashMap<Key, Entry>);

impl Table {
    /// The most entries that fit `bytes`, with room to grow and to be thinned.
    pub fn capacity(bytes: u64) -> usize {
        // The map has a power of two of slots, each with a byte of its own, and fills 7 of 8.
        let slots = (bytes * 2 / 3 / (size_of::<(Key, Entry)>() as u64 + 1)).max(8);
        (7 << (slots.ilog2() - 3)) as usize
    }

    pub fn get(&self, key: Key) -> Option<Entry> {
        self.0.get(&key).copied()
    }

    pub fn insert(&mut self, key: Key, entry: Entry, capacity: usize) {
        if self.0.len() >= capacity {
            self.keep_hardest(capacity / 2);
            self.0.shrink_to(capacity);
        }
        self.0.insert(key, entry);
    }

    /// Keeps up to `count` entries: those that would take longest to find again.
    fn keep_hardest(&mut self, count: usize) {
        let mut at_least = [0; u32::BITS as usize + 1];
        for entry in self.0.values() {
            at_least[usize::from(entry.work)] += 1;
        }
        for work in (0..u32::BITS as usize).rev() {
            at_least[work] += at_least[work + 1];
        }
        let least = at_least.partition_point(|&entries| entries > count);
        let mut kept = Vec::with_capacity(at_least[least]);
        // `retain` would leave marks in the slots, and the map would grow to be rid of them.
        kept.extend(self.0.drain().filter(|(_, entry)| usize::from(entry.work) >= least));
        self.0.extend(kept);
    }
}
