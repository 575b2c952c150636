//! Who plays a run's games.

use cairn_core::{Game, Limits, Result};

use crate::games::Games;
use crate::selfplay::{Round, SelfPlay};

/// Plays self-play games. They are a pure function of the round, so any executor gives the same.
pub trait Executor<G: Game>: Send + Sync {
    /// One iteration's games, or `None` if it is stopped. The time in `limits` is what the run has
    /// left: games under way are finished after it, but waiting for help is not.
    fn self_play(&self, game: &G, round: Round<'_>, limits: &Limits) -> Result<Option<Games>>;

    /// Whether it only waits for other machines, and so needs no thread of the pool.
    fn is_remote(&self) -> bool;
}

/// This process's thread pool.
pub struct Local;

impl<G: Game> Executor<G> for Local {
    fn self_play(&self, game: &G, round: Round<'_>, limits: &Limits) -> Result<Option<Games>> {
        Ok(SelfPlay::new(game, round)?.run(limits))
    }

    fn is_remote(&self) -> bool {
        false
    }
}
