//! Exact Kalah: MTD(f) with a transposition table, down to the endgame tables.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use cairn_core::{Budget, Game, GameExt, Position, on_idle_threads};
use cairn_games::Kalah;

use super::null_window::NullWindowSearch;
use super::packed::{Packed, Row};
use super::tables::Tables;
use crate::config::SolverConfig;
use crate::oracle::{Bounds, Oracle, Question};

/// A stage is within reach if it has at most this many positions: 36 stones on six pits a side.
const POSITIONS_IN_REACH: u64 = 70_000_000_000;
/// A board that is not within reach as a whole gets a smaller part: 32 stones on six pits a side.
const POSITIONS_IN_PART: u64 = 22_000_000_000;
/// A player solves stages with up to this many positions, in milliseconds: 24 stones on six pits.
const QUICK_POSITIONS: u64 = 1_300_000_000;
/// Narrow boards have few positions, but with more stones than this their games are too long.
const STONES_IN_REACH: usize = 40;
/// A test that takes more nodes than this is worth sharing with idle threads.
const SOLO_NODES: u64 = 20_000;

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

impl<R: Row> KalahOracle<R> {
    /// A lower bound on the future margin that reaches `target`, or an upper bound that does not.
    fn test(&self, packed: Packed<R>, target: i32, budget: &mut Budget) -> Option<i32> {
        // What a budget of nodes settles must not depend on the threads.
        if !budget.is_unlimited() || rayon::current_num_threads() == 1 {
            return self.test_alone(packed, target, budget);
        }
        let mut trial = budget.share(SOLO_NODES);
        let bound = self.test_alone(packed, target, &mut trial);
        budget.charge(trial.spent());
        bound.or_else(|| self.test_together(packed, target, budget))
    }

    fn test_alone(&self, packed: Packed<R>, target: i32, budget: &mut Budget) -> Option<i32> {
        let stones = (packed.own.stones() + packed.other.stones()) as usize;
        NullWindowSearch::new(&self.tables, stones, budget).test(packed, target).ok()
    }

    /// Every thread of the pool that has nothing else to do makes the same test, until one ends.
    fn test_together(&self, packed: Packed<R>, target: i32, budget: &mut Budget) -> Option<i32> {
        let answer = OnceLock::new();

        let nodes = AtomicU64::new(0);
        on_idle_threads(usize::MAX, |_, ended| {
            let mut own = budget.share(u64::MAX).until(ended);
            if let Some(bound) = self.test_alone(packed, target, &mut own) {
                answer.get_or_init(|| bound);
            }
            nodes.fetch_add(own.spent(), Relaxed);
        });
        budget.charge(nodes.into_inner());
        answer.into_inner()
    }
}

impl<R: Row> Oracle<Kalah> for KalahOracle<R> {
    fn bounds(
        &self,
        position: &Position<Kalah>,
        question: Question,
        budget: &mut Budget,
    ) -> Bounds {
        let board = position.state();
        let packed = Packed::new(&self.game, board);
        let lead = self.game.lead(board);
        let stones = self.game.stones_in_play(board) as i32;
        let mut guess = match question {
            Question::AtLeast(margin) => margin,
            Question::Margin => lead,
        };
        // Each test moves one bound, and the next starts from its result.
        let mut bounds = Bounds { lower: lead - stones, upper: lead + stones };
        while !question.is_settled_by(bounds) {
            let target = guess.clamp(bounds.lower + 1, bounds.upper);
            let Some(future) = self.test(packed, target - lead, budget) else { break };
            guess = lead + future;
            *(if guess >= target { &mut bounds.lower } else { &mut bounds.upper }) = guess;
        }
        bounds
    }

    fn table_stones(&self) -> Option<u32> {
        (self.tables.endgames.frontier() as u32).checked_sub(1)
    }

    fn player_stones(&self) -> Option<u32> {
        let is_quick =
            |&stones: &u32| self.tables.rules.layer(stones as usize).end <= QUICK_POSITIONS;
        (0..=self.reach()).rfind(is_quick)
    }

    fn reach(&self) -> u32 {
        let positions = |stones: usize| self.tables.rules.layer(stones).end;
        let all = self.game.size.stones();
        let most = if positions(all) <= POSITIONS_IN_REACH {
            POSITIONS_IN_REACH
        } else {
            POSITIONS_IN_PART
        };
        (0..=all.min(STONES_IN_REACH)).rfind(|&stones| positions(stones) <= most).unwrap_or(0)
            as u32
    }
}
