//! Endgame tables: the mover's future margin in every position, one layer for each number of
//! stones.

use std::sync::atomic::{AtomicUsize, Ordering::Acquire, Ordering::Release};
use std::sync::{Mutex, OnceLock};

use cairn_core::Budget;

use super::layer;
use super::packed::{PackedRules, Row};
use crate::layer_cache::{LayerCache, SMALLEST_STORED};
use crate::pages::prefetch;

/// A margin is stored in a signed byte.
const MAX_LAYERS: usize = 128;
/// How many entries can be built, or read from the cache, in the time of one search node.
const BUILT_PER_NODE: u64 = 24;
const READ_PER_NODE: u64 = 500;
/// A hard proof is quickest with this many entries for the square root of its stage's positions.
/// It gets them early, at this rate, since the nodes that are searched without them are wasted.
const FORESEEN_PER_ROOT: u64 = 500;
const FORESEEN_PER_NODE: u64 = 1000;

pub struct Endgames {
    layers: [OnceLock<Vec<i8>>; MAX_LAYERS],
    /// Layers below this many stones are there.
    ready: AtomicUsize,
    growing: Mutex<()>,
    max_bytes: u64,
    cache: LayerCache,
}

impl Endgames {
    pub fn new(max_bytes: u64, cache: LayerCache) -> Self {
        let layers = std::array::from_fn(|_| OnceLock::new());
        Self { layers, ready: AtomicUsize::new(0), growing: Mutex::new(()), max_bytes, cache }
    }

    /// The fewest stones that no layer has.
    #[inline]
    pub fn frontier(&self) -> usize {
        self.ready.load(Acquire)
    }

    /// The future margin of the position at `index`, if its layer is there.
    #[inline]
    pub fn get<R: Row>(&self, rules: &PackedRules<R>, stones: usize, index: u64) -> Option<i32> {
        let layer = self.layers.get(stones)?.get()?;
        Some(layer[(index - rules.layer(stones).start) as usize].into())
    }

    /// Starts to fetch the position at `index`, and says whether its layer is there.
    #[inline]
    pub fn prefetch<R: Row>(&self, rules: &PackedRules<R>, stones: usize, index: u64) -> bool {
        let Some(layer) = self.layers.get(stones).and_then(OnceLock::get) else { return false };
        prefetch(&layer[(index - rules.layer(stones).start) as usize]);
        true
    }

    /// Adds layers of up to `stones`, for as long as the tables cost less than the `nodes` that
    /// have been searched. That way a small question never waits for a large table.
    pub fn grow<R: Row>(&self, rules: &PackedRules<R>, stones: usize, nodes: u64, budget: &Budget) {
        let foreseen = match budget.is_unlimited() {
            true => rules.layer(stones).end.isqrt().saturating_mul(FORESEEN_PER_ROOT),
            false => 0,
        };
        let next = || -> Option<usize> {
            let next = self.ready.load(Acquire);
            let entries = (next <= stones && next < MAX_LAYERS).then(|| rules.layer(next).end)?;
            let earned = |per_node: u64| -> bool { entries <= SMALLEST_STORED + nodes * per_node };

            let is_foreseen = entries <= foreseen && earned(FORESEEN_PER_NODE);
            let pays = is_foreseen
                || earned(BUILT_PER_NODE)
                || (earned(READ_PER_NODE) && self.cache.has(next));
            // Building holds copies of up to half the layer.
            let bytes = entries.saturating_add((entries - rules.layer(next).start) / 2);
            (pays && bytes <= self.max_bytes).then_some(next)
        };
        if next().is_none() {
            return;
        }
        let _one_builder = self.growing.lock();
        while let Some(stones) = next() {
            let smaller: Vec<&[i8]> =
                self.layers.iter().map_while(OnceLock::get).map(Vec::as_slice).collect();
            let length = (rules.layer(stones).end - rules.layer(stones).start) as usize;
            let layer = self.cache.read_or_build(stones, length, budget, |go_on| {
                layer::build(rules, &smaller, go_on)
            });
            let Some(layer) = layer else { return };
            self.layers[stones].get_or_init(|| layer);
            self.ready.store(stones + 1, Release);
        }
    }
}
