//! The agent that plays by an oracle.

use std::time::Duration;

use cairn_core::{Error, ErrorKind, Game, GameExt, Limits, Move, Position, Result, Stream};
use cairn_search::{Agent, Choice};

use crate::oracle::{Bounds, Oracle, OracleExt};

/// What it spends even when it is told to stop at once.
const LEAST_NODES: u64 = 100_000;
const LEAST_TIME: Duration = Duration::from_secs(1);

pub struct PerfectAgent<'a, G>(pub &'a dyn Oracle<G>);

impl<G: Game> Agent<G> for PerfectAgent<'_, G> {
    fn choose(
        &mut self,
        position: &Position<G>,
        _: &mut Stream,
        limits: &Limits,
    ) -> Result<Choice> {
        let least = Limits::nodes(LEAST_NODES).and(&Limits::time(LEAST_TIME));
        let mut most = Limits::nodes(self.0.node_budget()).and(limits);
        // A clock is ignored, since there is no perfect move to fall back on.
        most.time = None;
        let solve = |limits: Limits| self.0.best_move(&mut position.clone(), &mut limits.start());
        let best = solve(least).or_else(|| solve(most.clone()));
        let mut found = best.map(|(mv, margin)| (mv, Bounds::exactly(margin)));
        if found.is_none() && !self.0.knows_margins() && self.0.player_stones().is_some() {
            found = self.0.surest_move(&mut position.clone(), &mut most.start());
        }
        let Some((mv, bounds)) = found.filter(|(_, bounds)| bounds.outcome().is_some()) else {
            let message = format!(
                "perfect cannot solve {position} within its budget, and does not guess; \
                 start from a later position or use minimax:1s"
            );
            return Err(Error::new(ErrorKind::Unsolved, message));
        };
        Ok(proved_choice(position.game(), mv, bounds))
    }
}

/// A move that is sure of the lower of these bounds.
pub fn proved_choice<G: Game>(game: &G, mv: Move, bounds: Bounds) -> Choice {
    Choice {
        value: bounds.lower.signum() as f32,
        margin: bounds.margin().filter(|_| game.keeps_score()).map(|margin| margin as f32),
        draw: Some(f32::from(bounds.lower == 0)),
        ..Choice::plain(mv)
    }
}
