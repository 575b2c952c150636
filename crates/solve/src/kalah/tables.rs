//! What all the searches of one board share.

use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use cairn_core::Budget;
use cairn_games::Kalah;

use super::claims::Claims;
use super::endgame::Endgames;
use super::packed::{PackedRules, Row};
use super::transposition::TranspositionTable;
use crate::config::SolverConfig;
use crate::layer_cache::LayerCache;

pub struct Tables<R> {
    pub rules: PackedRules<R>,
    pub endgames: Endgames,
    pub claims: Claims,
    table: OnceLock<TranspositionTable>,
    table_bytes: u64,
    /// All the nodes searched so far, which is what earns larger tables.
    nodes: AtomicU64,
}

impl<R: Row> Tables<R> {
    pub fn new(game: &Kalah, config: &SolverConfig) -> Self {
        let rules = PackedRules::new(game);
        let capture = if game.empty_capture { "empty-capture" } else { "standard" };
        let cache = LayerCache::new(format!("kalah-{}-pits-{capture}", game.size.pits), config);
        // Proofs visit about the square root of the positions, times a factor found by trial.
        let useful = rules.layer(game.size.stones()).end.isqrt().saturating_mul(256).max(1 << 20);
        // Whoever gives more than the usual memory has more than one proof in mind.
        let generosity = (config.memory_bytes / SolverConfig::default().memory_bytes).max(1);
        let table_bytes =
            useful.saturating_mul(generosity * generosity).min(config.memory_bytes / 3);
        let endgames = Endgames::new(config.memory_bytes - table_bytes, cache);
        Self {
            rules,
            endgames,
            claims: Claims::default(),
            table: OnceLock::new(),
            table_bytes,
            nodes: AtomicU64::new(0),
        }
    }

    pub fn table(&self) -> &TranspositionTable {
        self.table.get_or_init(|| TranspositionTable::new(self.table_bytes))
    }

    /// Counts nodes, and spends them on endgame tables of up to `stones`.
    pub fn account(&self, nodes: u64, stones: usize, budget: &Budget) {
        self.endgames.grow(&self.rules, stones, self.count(nodes), budget);
    }
}

impl<R> Tables<R> {
    /// Adds to the nodes searched, and returns their total.
    pub fn count(&self, nodes: u64) -> u64 {
        self.nodes.fetch_add(nodes, Relaxed) + nodes
    }
}
