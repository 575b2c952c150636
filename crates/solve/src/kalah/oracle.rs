//! Exact Kalah: MTD(f) with a transposition table, down to the endgame tables.

use std::sync::Arc;

use cairn_core::{Game, GameExt, Meter, Position};
use cairn_games::Kalah;

use super::null_window::NullWindowSearch;
use super::packed::{Packed, Row};
use super::tables::Tables;
use crate::config::SolverConfig;
use crate::oracle::{Bounds, Oracle, Question};

/// A stage is within reach if it has at most this many positions: 32 stones on six pits a side.
const POSITIONS_IN_REACH: u64 = 22_000_000_000;
/// Narrow boards have few positions, but with more stones than this their games are too long.
const STONES_IN_REACH: usize = 40;

pub fn kalah_oracle(game: &Kalah, config: &SolverConfig) -> Arc<dyn Oracle<Kalah>> {
    if game.size.pits <= u64::PITS {
        Arc::new(KalahOracle { game: *game, tables: Tables::<u64>::new(game, config) })
    } else {
        Arc::new(KalahOracle { game: *game, tables: Tables::<u128>::new(game, config) })
    }
}

struct KalahOracle<R> {
    game: Kalah,
    tables: Tables<R>,
}

impl<R: Row> Oracle<Kalah> for KalahOracle<R> {
    fn bounds(&self, position: &Position<Kalah>, question: Question, meter: &mut Meter) -> Bounds {
        let (board, size) = (position.state(), self.game.size);
        let [own, other] =
            [board.mover, board.mover.other()].map(|seat| R::pack(size.row(board, seat)));
        let (lead, stones) = (self.game.lead(board), self.game.stones_in_play(board) as i32);
        let (packed, mut search) =
            (Packed { own, other }, NullWindowSearch::new(&self.tables, stones as usize, meter));
        let mut guess = match question {
            Question::AtLeast(margin) => margin,
            Question::Margin => lead,
        };
        // Each test moves one bound, and the next starts from its result.
        let mut bounds = Bounds { lower: lead - stones, upper: lead + stones };
        while !question.is_settled_by(bounds) {
            let target = guess.clamp(bounds.lower + 1, bounds.upper);
            let Ok(future) = search.test(packed, target - lead) else { break };
            guess = lead + future;
            *(if guess >= target { &mut bounds.lower } else { &mut bounds.upper }) = guess;
        }
        bounds
    }

    fn reach(&self) -> u32 {
        let is_in_reach =
            |&stones: &usize| -> bool { self.tables.rules.layer(stones).end <= POSITIONS_IN_REACH };
        (0..=self.game.size.stones().min(STONES_IN_REACH)).rfind(is_in_reach).unwrap_or(0) as u32
    }
}
