//! Limits on settings together, each of which is allowed alone.

use cairn_core::{Game, Result, require, thousands};
use cairn_net::Architecture;

use crate::config::Config;

/// The moves in one tree of self-play. A thread has 24 trees, which then take about 4 GB.
const MAX_TREE_MOVES: u64 = 5_000_000;
/// The numbers in one step's activations or gradients: 2 GB, of which burn keeps a few copies.
const MAX_FLOATS: u64 = 500_000_000;

impl Config {
    /// Refuses what would take more memory than a large computer has, before any is taken.
    pub fn check_size<G: Game>(&self, game: &G) -> Result<()> {
        let architecture = Architecture::new(game, &self.net)?;
        let simulations = self.search.simulations as usize;
        check("search.simulations", simulations, architecture.moves, "moves", MAX_TREE_MOVES)?;
        let activations = architecture.activations();
        check("train.batch", self.train.batch, activations, "activations", MAX_FLOATS)?;
        let parameters = architecture.parameter_count();
        check("train.shards", self.train.shards, parameters, "parameters", MAX_FLOATS)
    }
}

/// Refuses a setting whose `value`, times a `count` of `things`, is over `limit`.
fn check(key: &str, value: usize, count: usize, things: &str, limit: u64) -> Result<()> {
    let most = limit / count as u64;
    require!(
        value as u64 <= most,
        "{key} = {value} is over the limit: with {} {things}, it can be at most {most}",
        thousands(count as u64)
    );
    Ok(())
}
