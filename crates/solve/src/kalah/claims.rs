//! The positions that threads are searching now, so that others try something else first.
//! This is ABDADA (Weill, 1996) in Kerrigan's simpler form. A lost claim costs time alone.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

const SLOTS: u64 = 16_381;

pub struct Claims(Vec<AtomicU64>);

impl Default for Claims {
    fn default() -> Self {
        Self(bytemuck::zeroed_vec(SLOTS as usize))
    }
}

impl Claims {
    fn slot(&self, index: u64) -> &AtomicU64 {
        &self.0[(index % SLOTS) as usize]
    }

    pub fn is_claimed(&self, index: u64) -> bool {
        self.slot(index).load(Relaxed) == index
    }

    pub fn claim(&self, index: u64) {
        self.slot(index).store(index, Relaxed);
    }

    pub fn release(&self, index: u64) {
        let _ = self.slot(index).compare_exchange(index, 0, Relaxed, Relaxed);
    }
}
