//! The positions that a run keeps out of its samples, to test how it generalises.

use cairn_core::{Game, Purpose, Stream};

use crate::config::Config;

/// A seeded share of all positions. Those that the network cannot tell apart are in or out together.
#[derive(Clone, Copy)]
pub struct HeldOut {
    seed: u64,
    share: f32,
    cells: usize,
    is_heaps: bool,
}

impl HeldOut {
    /// `None` if the run keeps none out.
    pub fn of<G: Game>(game: &G, config: &Config) -> Option<Self> {
        (config.selfplay.held_out > 0.0).then(|| {
            let layout = game.layout();
            Self {
                seed: config.seed,
                share: config.selfplay.held_out,
                cells: layout.cells.len(),
                is_heaps: layout.heap_rule.is_some(),
            }
        })
    }

    pub fn contains<G: Game>(&self, game: &G, state: &G::State) -> bool {
        let mut cells = vec![0; self.cells];
        game.encode(state, &mut cells);
        if self.is_heaps {
            cells.retain(|&size| size > 0);
            cells.sort_unstable();
        }
        let path: Vec<u64> = cells.into_iter().map(|cell| cell as u64).collect();
        Stream::new(self.seed, Purpose::HeldOut, &path).unit() < self.share
    }
}
