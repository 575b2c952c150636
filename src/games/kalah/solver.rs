//! Exact Kalah: MTD(f) with a transposition table, down to the endgame tables.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::Kalah;
use super::endgame::Endgames;
use super::memo::Memo;
use super::packed::{Position, Row, Rules};
use super::proof::Proof;
use crate::budget::Meter;
use crate::game::{Game, GameExt, History};
use crate::games::layer_cache::LayerCache;
use crate::oracle::{Bounds, Oracle, Question, Resources};

/// A stage is within reach if it has at most this many positions: 32 stones on six pits a side.
const POSITIONS_IN_REACH: u64 = 22_000_000_000;
/// Narrow boards have few positions, but with more stones than this their games are too long.
const STONES_IN_REACH: usize = 40;

pub fn oracle(game: &Kalah, resources: &Resources) -> Box<dyn Oracle<Kalah>> {
    if game.size.pits <= u64::PITS {
        Box::new(Solver::<u64>::new(game, resources))
    } else {
        Box::new(Solver::<u128>::new(game, resources))
    }
}

pub struct Solver<R> {
    game: Kalah,
    pub rules: Rules<R>,
    pub endgames: Endgames,
    memo: OnceLock<Memo>,
    memo_bytes: u64,
    /// All the nodes searched so far, which is what earns larger tables.
    nodes: AtomicU64,
}

impl<R: Row> Solver<R> {
    fn new(game: &Kalah, resources: &Resources) -> Self {
        let rules = Rules::new(game);
        let capture = if game.empty_capture { "empty-capture" } else { "standard" };
        let cache = LayerCache::new(format!("kalah-{}-pits-{capture}", game.size.pits), resources);
        // Proofs visit about the square root of the positions, times a factor found by trial.
        let useful = rules.layer(game.size.stones()).end.isqrt().saturating_mul(256).max(1 << 20);
        let memo_bytes = useful.min(resources.memory_bytes / 3);
        let endgames = Endgames::new(resources.memory_bytes - memo_bytes, cache);
        Self {
            game: *game,
            rules,
            endgames,
            memo: OnceLock::new(),
            memo_bytes,
            nodes: AtomicU64::new(0),
        }
    }

    pub fn memo(&self) -> &Memo {
        self.memo.get_or_init(|| Memo::new(self.memo_bytes))
    }

    /// Counts nodes, and spends them on endgame tables of up to `stones`.
    pub fn account(&self, nodes: u64, stones: usize, meter: &Meter) {
        self.endgames.grow(&self.rules, stones, self.count(nodes), meter);
    }
}

impl<R> Solver<R> {
    /// Adds to the nodes searched, and returns their total.
    pub fn count(&self, nodes: u64) -> u64 {
        self.nodes.fetch_add(nodes, Relaxed) + nodes
    }
}

impl<R: Row> Oracle<Kalah> for Solver<R> {
    fn bounds(
        &self,
        history: &History<'_, Kalah>,
        question: Question,
        meter: &mut Meter,
    ) -> Bounds {
        let (board, size) = (history.state(), self.game.size);
        let [own, other] =
            [board.mover, board.mover.other()].map(|seat| R::pack(size.row(board, seat)));
        let (lead, stones) = (self.game.lead(board), self.game.stones_in_play(board) as i32);
        let (position, mut proof) =
            (Position { own, other }, Proof::new(self, stones as usize, meter));
        let mut guess = match question {
            Question::AtLeast(margin) => margin,
            Question::Margin => lead,
        };
        // Each test moves one bound, and the next starts from its result.
        let mut bounds = Bounds { lower: lead - stones, upper: lead + stones };
        while !question.is_settled_by(bounds) {
            let target = guess.clamp(bounds.lower + 1, bounds.upper);
            let Ok(future) = proof.test(position, target - lead) else { break };
            guess = lead + future;
            *(if guess >= target { &mut bounds.lower } else { &mut bounds.upper }) = guess;
        }
        bounds
    }

    fn reach(&self) -> u32 {
        let is_in_reach =
            |&stones: &usize| -> bool { self.rules.layer(stones).end <= POSITIONS_IN_REACH };
        (0..=self.game.size.stones().min(STONES_IN_REACH)).rfind(is_in_reach).unwrap_or(0) as u32
    }
}
