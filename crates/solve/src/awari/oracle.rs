//! Awari's oracle: retrograde tables, and a search where history or size goes beyond them.

use std::sync::{Mutex, OnceLock};

use cairn_core::{Budget, Game, GameExt, Limits, Move, Position};
use cairn_games::{Board, Mancala};

use super::layer::{Builder, Entry};
use super::ranking::Ranking;
use crate::config::SolverConfig;
use crate::general::{Provers, SEARCH_NODES};
use crate::layer_cache::LayerCache;
use crate::oracle::{Bounds, Oracle, OracleExt, Question};
use crate::prover::Prover;

/// A margin is a signed byte while its layer is built.
const MAX_LAYERS: usize = 128;
/// The memory that is allowed for each position in the tables. Building takes about half of it.
const BYTES_PER_POSITION: u64 = 16;
/// Tables of up to this many positions take seconds: 14 stones on six pits, or all of 4x3.
const POSITIONS_IN_REACH: u64 = 12_000_000;
/// What `perfect` spends on a move whose value the game's history has put in doubt.
const DOUBT_NODES: u64 = 20_000;

pub struct AwariOracle {
    pub(super) game: Mancala,
    pub(super) ranking: Ranking,
    layers: [OnceLock<Vec<u16>>; MAX_LAYERS],
    /// The most stones for which the memory holds tables.
    deepest: usize,
    cache: LayerCache,
    growing: Mutex<()>,
    provers: Provers<Mancala>,
}

impl AwariOracle {
    pub fn new(game: Mancala, config: &SolverConfig) -> Self {
        let mut oracle = Self {
            game,
            ranking: Ranking::new(game.size),
            layers: std::array::from_fn(|_| OnceLock::new()),
            deepest: 0,
            cache: LayerCache::new(format!("awari-{}-pits", game.size.pits), config),
            growing: Mutex::new(()),
            provers: Provers::new(config.memory_bytes / 4),
        };
        let positions = (config.memory_bytes / BYTES_PER_POSITION).min(u32::MAX.into());
        oracle.deepest = oracle.stones_within(positions);
        oracle
    }

    fn stones_within(&self, positions: u64) -> usize {
        let fits = |&stones: &usize| -> bool { self.ranking.count_up_to(stones) <= positions };
        (0..MAX_LAYERS.min(self.game.size.stones() + 1)).rfind(fits).unwrap_or(0)
    }

    /// Gets the tables that a position needs or, if they are too large, the quick ones. A small
    /// budget does not wait for slow tables to be built.
    pub(super) fn prepare(&self, board: &Board, budget: &Budget) -> Option<()> {
        let stones = self.game.stones_in_play(board) as usize;
        let is_worth_it = || budget.limit() >= SEARCH_NODES || self.cache.has(stones);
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
                    .read_or_build(stones, length, budget, |go_on| builder.build(go_on))?;
                layer.get_or_init(|| built);
            }
            smaller.push(layer.get()?);
        }
        Some(())
    }

    pub(super) fn entry(&self, board: &Board) -> Option<Entry> {
        let stones = self.game.stones_in_play(board) as usize;
        let layer = self.layers.get(stones)?.get()?;
        Some(Entry::unpack(layer[self.ranking.index(board)], stones))
    }

    /// What the tables prove. The player who stands to win stones gets them all, unless the
    /// way there may pass through an earlier position, where the game would end with none won.
    fn known(&self, position: &Position<Mancala>) -> Option<Bounds> {
        let (mover, now) = (position.mover(), self.entry(position.state())?);
        let may_be_on_the_way = |earlier: &Board| -> bool {
            self.entry(earlier).is_none_or(|then| {
                let margin = now.margin.signum() * mover.sees(earlier.mover, then.margin);
                (margin, now.distance) > (now.margin.abs(), then.distance)
            })
        };
        let is_in_doubt = now.margin != 0 && position.recurrable().any(may_be_on_the_way);
        let (lead, other) =
            (self.game.lead(position.state()), if is_in_doubt { 0 } else { now.margin });
        Some(Bounds { lower: lead + now.margin.min(other), upper: lead + now.margin.max(other) })
    }

    /// Orders moves by what they are sure to win, then by what they may, and then by progress.
    fn merit(&self, position: &mut Position<Mancala>, mv: Move) -> (i32, i32, i64) {
        position.push(mv);
        let bounds = match position.ending() {
            Some(ending) => Bounds::exactly(ending.margin(position.mover())),
            // A prover of its own, so that the answer does not depend on earlier questions.
            None => Prover::new(usize::MAX).bounds(
                position,
                Question::Margin,
                &|later| self.known(later),
                &mut Limits::nodes(DOUBT_NODES).start(),
            ),
        };
        let quiet = self.entry(position.state()).filter(|_| !position.is_fresh());
        position.pop();
        (-bounds.upper, -bounds.lower, quiet.map_or(1, |entry| -i64::from(entry.distance)))
    }
}

impl Oracle<Mancala> for AwariOracle {
    fn bounds(
        &self,
        position: &Position<Mancala>,
        question: Question,
        budget: &mut Budget,
    ) -> Bounds {
        // If the time ends first, the search gives what the stones alone prove.
        self.prepare(position.state(), budget);
        self.provers
            .with(|prover| prover.bounds(position, question, &|later| self.known(later), budget))
    }

    fn best_move(
        &self,
        position: &mut Position<Mancala>,
        budget: &mut Budget,
    ) -> Option<(Move, i32)> {
        if self.game.stones_in_play(position.state()) as usize > self.deepest {
            return self.last_best_move(position, budget);
        }
        self.prepare(position.state(), budget)?;
        self.entry(position.state())?;
        let rated = position.legal_moves().into_iter().map(|mv| (self.merit(position, mv), mv));
        rated.max().map(|((margin, ..), mv)| (mv, margin))
    }

    fn table_stones(&self) -> Option<u32> {
        self.layers.iter().rposition(|layer| layer.get().is_some()).map(|stones| stones as u32)
    }

    fn reach(&self) -> u32 {
        self.stones_within(POSITIONS_IN_REACH).min(self.deepest) as u32
    }

    fn usual_nodes(&self) -> Option<u64> {
        Some(SEARCH_NODES)
    }
}
