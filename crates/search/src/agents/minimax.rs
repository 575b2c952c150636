//! Playing by alpha-beta.

use cairn_core::{Game, GameExt, Limits, Position, Result, Stream};

use super::agent::{Agent, Choice};
use crate::minimax::{MAX_PLIES, Minimax};

/// The most nodes for a move that has no time, which takes a few seconds.
pub(super) const MAX_NODES: u64 = 50_000_000;

pub struct MinimaxAgent<G: Game> {
    minimax: Minimax<G>,
    limits: Limits,
}

impl<G: Game> MinimaxAgent<G> {
    pub fn new(mut limits: Limits) -> Self {
        if limits.time.is_none() {
            limits.nodes.get_or_insert(MAX_NODES);
        }
        Self { minimax: Minimax::new(limits.depth.unwrap_or(MAX_PLIES).min(MAX_PLIES)), limits }
    }
}

impl<G: Game> Agent<G> for MinimaxAgent<G> {
    fn choose(
        &mut self,
        position: &Position<G>,
        _: &mut Stream,
        limits: &Limits,
    ) -> Result<Choice> {
        let game = position.game();
        let limits = self.limits.and(limits);
        let depth = limits.depth.unwrap_or(MAX_PLIES).max(1);
        let found = self.minimax.search(position, depth, limits.start());
        let stones = game.stones_in_play(&game.start()).max(1) as f32;
        let margin = found.margin as f32;
        Ok(Choice {
            value: if found.decided { found.margin.signum() as f32 } else { margin / stones },
            margin: game.keeps_score().then_some(margin),
            steps: found.depth,
            cut_short: found.cut_short && self.limits.time.is_none(),
            ..Choice::plain(found.best)
        })
    }
}
