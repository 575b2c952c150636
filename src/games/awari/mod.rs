//! Awari's oracle: retrograde tables, and a search where history or size goes beyond them.

mod layer;
mod ranking;
#[cfg(test)]
mod tests;

use std::sync::{Mutex, OnceLock};

use self::layer::{Builder, Entry};
use self::ranking::Ranking;
use super::layer_cache::LayerCache;
use super::{Board, Mancala};
use crate::budget::{Budget, Meter};
use crate::game::{Game, GameExt, History, Move};
use crate::oracle::{Bounds, Oracle, OracleExt, Question, Resources};
use crate::prover::{Prover, Provers, SEARCH_NODES};

/// A margin is a signed byte while its layer is built.
const MAX_LAYERS: usize = 128;
/// The memory that is allowed for each position in the tables. Building takes about half of it.
const BYTES_PER_POSITION: u64 = 16;
/// Tables of up to this many positions take seconds: 14 stones on six pits, or all of 4x3.
const POSITIONS_IN_REACH: u64 = 12_000_000;
/// What `perfect` spends on a move whose value the game's history has put in doubt.
const DOUBT: Budget = Budget::nodes(20_000);

pub struct AwariOracle {
    game: Mancala,
    ranking: Ranking,
    layers: [OnceLock<Vec<u16>>; MAX_LAYERS],
    /// The most stones for which the memory holds tables.
    deepest: usize,
    cache: LayerCache,
    growing: Mutex<()>,
    provers: Provers<Mancala>,
}

impl AwariOracle {
    pub fn new(game: Mancala, resources: &Resources) -> Self {
        let mut oracle = Self {
            game,
            ranking: Ranking::new(game.size),
            layers: std::array::from_fn(|_| OnceLock::new()),
            deepest: 0,
            cache: LayerCache::new(format!("awari-{}-pits", game.size.pits), resources),
            growing: Mutex::new(()),
            provers: Provers::new(resources.memory_bytes / 4),
        };
        let positions = (resources.memory_bytes / BYTES_PER_POSITION).min(u32::MAX.into());
        oracle.deepest = oracle.stones_within(positions);
        oracle
    }

    fn stones_within(&self, positions: u64) -> usize {
        let fits = |&stones: &usize| -> bool { self.ranking.count_up_to(stones) <= positions };
        (0..MAX_LAYERS.min(self.game.size.stones() + 1)).rfind(fits).unwrap_or(0)
    }

    /// Gets the tables that a position needs or, if they are too large, the quick ones. A small
    /// budget does not wait for slow tables to be built.
    fn prepare(&self, board: &Board, meter: &Meter) -> Option<()> {
        let stones = self.game.stones_in_play(board) as usize;
        let is_worth_it = || meter.limit() >= SEARCH_NODES || self.cache.has(stones);
        let quick = stones.min(self.reach() as usize);
        let stones =
            if stones > quick && stones <= self.deepest && is_worth_it() { stones } else { quick };
        if self.layers[stones].get().is_some() {
            return Some(());
        }
        let _one_builder = self.growing.lock();
        let mut smaller: Vec<&[u16]> = Vec::new();
        for (stones, layer) in self.layers[..=stones].iter().enumerate() {
            if layer.get().is_none() {
                let builder =
                    Builder { size: self.game.size, ranking: &self.ranking, smaller: &smaller };
                let length = self.ranking.count(stones) as usize;
                let built = self
                    .cache
                    .read_or_build(stones, length, meter, |go_on| builder.build(go_on))?;
                layer.get_or_init(|| built);
            }
            smaller.push(layer.get()?);
        }
        Some(())
    }

    fn entry(&self, board: &Board) -> Option<Entry> {
        let stones = self.game.stones_in_play(board) as usize;
        let layer = self.layers.get(stones)?.get()?;
        Some(Entry::unpack(layer[self.ranking.index(board)], stones))
    }

    /// What the tables prove. The player who stands to win stones gets them all, unless the
    /// way there may pass through an earlier position, where the game would end with none won.
    fn known(&self, history: &History<'_, Mancala>) -> Option<Bounds> {
        let (mover, now) = (history.mover(), self.entry(history.state())?);
        let may_be_on_the_way = |earlier: &Board| -> bool {
            self.entry(earlier).is_none_or(|then| {
                let margin = now.margin.signum() * mover.sees(earlier.mover, then.margin);
                (margin, now.distance) > (now.margin.abs(), then.distance)
            })
        };
        let is_in_doubt = now.margin != 0 && history.recurrable().any(may_be_on_the_way);
        let (lead, other) =
            (self.game.lead(history.state()), if is_in_doubt { 0 } else { now.margin });
        Some(Bounds { lower: lead + now.margin.min(other), upper: lead + now.margin.max(other) })
    }

    /// Orders moves by what they are sure to win, then by what they may, and then by progress.
    fn merit(&self, history: &mut History<'_, Mancala>, mv: Move) -> (i32, i32, i64) {
        history.play(mv);
        let bounds = match history.ending() {
            Some(ending) => Bounds::exactly(ending.margin(history.mover())),
            // A prover of its own, so that the answer does not depend on earlier questions.
            None => Prover::new(usize::MAX).bounds(
                history,
                Question::Margin,
                &|later| self.known(later),
                &mut DOUBT.start(),
            ),
        };
        let quiet = self.entry(history.state()).filter(|_| !history.is_fresh());
        history.undo();
        (-bounds.upper, -bounds.lower, quiet.map_or(1, |entry| -i64::from(entry.distance)))
    }
}

impl Oracle<Mancala> for AwariOracle {
    fn bounds(
        &self,
        history: &History<'_, Mancala>,
        question: Question,
        meter: &mut Meter,
    ) -> Bounds {
        // If the time ends first, the search gives what the stones alone prove.
        self.prepare(history.state(), meter);
        self.provers
            .with(|prover| prover.bounds(history, question, &|later| self.known(later), meter))
    }

    fn best_move(
        &self,
        history: &mut History<'_, Mancala>,
        meter: &mut Meter,
    ) -> Option<(Move, i32)> {
        if self.game.stones_in_play(history.state()) as usize > self.deepest {
            return self.last_best_move(history, meter);
        }
        self.prepare(history.state(), meter)?;
        self.entry(history.state())?;
        let rated = history.legal_moves().into_iter().map(|mv| (self.merit(history, mv), mv));
        rated.max().map(|((margin, ..), mv)| (mv, margin))
    }

    fn reach(&self) -> u32 {
        self.stones_within(POSITIONS_IN_REACH).min(self.deepest) as u32
    }

    fn usual_nodes(&self) -> Option<u64> {
        Some(SEARCH_NODES)
    }
}
