//! The stronger classical baseline.

use cairn_core::{Game, GameExt, Limits, Position, Result, Stream};

use super::agent::{Agent, Choice};
use super::minimax::MAX_NODES;
use crate::alpha_beta::{AlphaBeta, Material, PLY, Table};
use crate::minimax::MAX_PLIES;

/// About the positions that a second's search puts in the table.
const ENTRIES_PER_SECOND: f64 = 1e7;

pub struct AlphaBetaAgent {
    table: Table,
    limits: Limits,
}

impl AlphaBetaAgent {
    pub fn new(mut limits: Limits) -> Self {
        if limits.time.is_none() {
            limits.nodes.get_or_insert(MAX_NODES);
        }
        Self { table: Table::default(), limits }
    }
}

impl<G: Game> Agent<G> for AlphaBetaAgent {
    fn choose(
        &mut self,
        position: &Position<G>,
        _: &mut Stream,
        limits: &Limits,
    ) -> Result<Choice> {
        let game = position.game();
        let limits = self.limits.and(limits);
        let budget = limits.start();
        let plies = limits.depth.unwrap_or(MAX_PLIES).clamp(1, MAX_PLIES) as i32;
        match limits.time.filter(|_| self.limits.time.is_some()) {
            Some(time) => self.table.reserve(ENTRIES_PER_SECOND * time.as_secs_f64()),
            None => {
                // Without a clock, a position always gets the same move.
                self.table.clear();
                self.table.reserve(
                    2f64.powi(self.limits.depth.map_or(plies, |own| own.min(MAX_PLIES) as i32) + 6),
                );
            }
        }
        let mut search = AlphaBeta::new(position, &self.table, budget);
        let found = search.deepen((1..=plies).map(|plies| plies * PLY));
        let win = Material::<G>::WIN;
        let is_decided = found.is_exhaustive || found.score.abs() > win / 2;
        let stones =
            if is_decided { found.score - win * found.score.signum() } else { found.score };
        let margin = stones as f32 / Material::<G>::STONE as f32;
        let value = if is_decided {
            found.score.signum() as f32
        } else {
            margin / game.stones_in_play(&game.start()).max(1) as f32
        };
        Ok(Choice {
            value: value.clamp(-1.0, 1.0),
            margin: game.keeps_score().then_some(margin),
            steps: (found.depth / PLY) as u32,
            cut_short: self.limits.time.is_none()
                && !found.is_exhaustive
                && found.depth < plies * PLY,
            line: search.line().played()[position.plies()..].to_vec(),
            ..Choice::plain(found.best)
        })
    }

    fn new_game(&mut self) {
        self.table.clear();
    }
}
