//! The players that run inside Cairn.

use std::time::Duration;

use super::{Agent, Caps, Choice, Effort, Failure, MAX_SIMULATIONS};
use crate::budget::{Budget, Meter};
use crate::error::Error;
use crate::evaluator::{Batch, Estimate, Prediction};
use crate::game::{Game, GameExt, History, Move};
use crate::minimax::{MAX_DEPTH, Minimax};
use crate::net::{Kernel, KernelEvaluator};
use crate::oracle::{Oracle, OracleExt};
use crate::search::{Search, SearchKind, SearchSettings, argmax};
use crate::seed::Stream;

/// The most nodes that `minimax:N` spends on a move, which takes a few seconds.
pub const MINIMAX_NODES: u64 = 50_000_000;
/// What `perfect` spends even when it is told to stop at once.
const UNINTERRUPTED: Budget = Budget { nodes: 100_000, time: Some(Duration::from_secs(1)) };
/// A tree stops growing at about this size.
const MAX_TREE_BYTES: usize = 1 << 30;

pub struct RandomAgent;

impl<G: Game> Agent<G> for RandomAgent {
    fn choose(
        &mut self,
        history: &History<'_, G>,
        random: &mut Stream,
        _: &Caps,
    ) -> Result<Choice, Failure> {
        Ok(Choice::plain(random.pick(&history.legal_moves())))
    }
}

pub struct MinimaxAgent<G: Game> {
    minimax: Minimax<G>,
    depth: u32,
    budget: Budget,
}

impl<G: Game> MinimaxAgent<G> {
    pub fn new(effort: Effort) -> Self {
        let depth = effort.steps().unwrap_or(MAX_DEPTH);
        let nodes = effort.steps().map_or(u64::MAX, |_| MINIMAX_NODES);
        Self { minimax: Minimax::new(depth), depth, budget: Budget { nodes, time: effort.time() } }
    }
}

impl<G: Game> Agent<G> for MinimaxAgent<G> {
    fn choose(
        &mut self,
        history: &History<'_, G>,
        _: &mut Stream,
        caps: &Caps,
    ) -> Result<Choice, Failure> {
        let game = history.game();
        let depth = self.depth.min(caps.depth.unwrap_or(MAX_DEPTH).max(1));
        let found = self.minimax.search(history, depth, caps.meter(self.budget));
        let stones = game.stones_in_play(&game.start()).max(1) as f32;
        Ok(Choice {
            value: if found.decided {
                found.margin.signum() as f32
            } else {
                found.margin as f32 / stones
            },
            margin: game.keeps_score().then_some(found.margin as f32),
            steps: found.depth,
            cut_short: found.cut_short && self.budget.time.is_none(),
            ..Choice::plain(found.best)
        })
    }
}

pub struct PerfectAgent<'k, G: Game> {
    pub oracle: &'k dyn Oracle<G>,
}

impl<G: Game> Agent<G> for PerfectAgent<'_, G> {
    fn choose(
        &mut self,
        history: &History<'_, G>,
        _: &mut Stream,
        caps: &Caps,
    ) -> Result<Choice, Failure> {
        // A clock is ignored, since there is no perfect move to fall back on.
        let mut meter = Caps { time: None, ..caps.clone() }.meter(self.oracle.usual_budget());
        let solve = |meter: &mut Meter| self.oracle.best_move(&mut history.clone(), meter);
        let (mv, margin) =
            solve(&mut UNINTERRUPTED.start()).or_else(|| solve(&mut meter)).ok_or_else(|| {
                Failure::Error(Error::failure(format!(
                    "perfect cannot solve {} within its budget, and does not guess; \
                 start from a later position or use minimax:1s",
                    history.game().format_position(history.state())
                )))
            })?;
        Ok(Choice {
            value: margin.signum() as f32,
            margin: history.game().keeps_score().then_some(margin as f32),
            draw: Some(f32::from(margin == 0)),
            ..Choice::plain(mv)
        })
    }
}

/// Where a search gets its opinion of a leaf.
pub trait Guide<G: Game> {
    /// The settings that suit these opinions.
    fn settings() -> SearchSettings;

    fn predict(&mut self, history: &mut History<'_, G>, random: &mut Stream) -> Prediction<'_>;
}

pub struct Network<'k> {
    evaluator: KernelEvaluator<'k>,
    batch: Batch,
}

impl<'k> Network<'k> {
    pub fn new<G: Game>(game: &G, kernel: &'k Kernel) -> Self {
        Self { evaluator: kernel.evaluator(), batch: Batch::new(game) }
    }
}

impl<G: Game> Guide<G> for Network<'_> {
    fn settings() -> SearchSettings {
        SearchSettings { exploration: 1.2, ..SearchSettings::default() }
    }

    fn predict(&mut self, history: &mut History<'_, G>, _: &mut Stream) -> Prediction<'_> {
        self.batch.clear();
        self.batch.push(history.game(), history.state());
        self.batch.evaluate(&mut self.evaluator);
        self.batch.prediction(0)
    }
}

/// Equal priors, and the result of one random game.
#[derive(Default)]
pub struct Rollouts {
    moves: Vec<Move>,
    logits: Vec<f32>,
}

impl<G: Game> Guide<G> for Rollouts {
    /// One random game is too noisy to be greedy about.
    fn settings() -> SearchSettings {
        SearchSettings { exploration: 3.0, greed: 0.0, ..SearchSettings::default() }
    }

    fn predict(&mut self, history: &mut History<'_, G>, random: &mut Stream) -> Prediction<'_> {
        let (game, plies, mover) = (history.game(), history.plies(), history.mover());
        let ending = loop {
            if let Some(ending) = history.ending() {
                break ending;
            }
            self.moves.clear();
            game.legal_moves(history.state(), &mut self.moves);
            history.play(random.pick(&self.moves));
        };
        history.rewind(plies);
        self.moves.clear();
        game.legal_moves(history.state(), &mut self.moves);
        self.logits.resize(self.moves.len(), 0.0);
        Prediction {
            moves: &self.moves,
            logits: &self.logits,
            estimate: Estimate::exact(&ending, mover),
        }
    }
}

/// PUCT without noise. Unlike sequential halving it can stop at any moment, which a clock needs.
pub struct SearchAgent<G: Game, E> {
    search: Search<G>,
    guide: E,
    effort: Effort,
}

impl<G: Game, E: Guide<G>> SearchAgent<G, E> {
    pub fn new(game: &G, guide: E, effort: Effort) -> Self {
        let settings = SearchSettings {
            kind: SearchKind::Puct,
            simulations: effort.steps().unwrap_or(MAX_SIMULATIONS),
            ..E::settings()
        };
        Self { search: Search::new(game, settings), guide, effort }
    }
}

impl<G: Game, E: Guide<G>> Agent<G> for SearchAgent<G, E> {
    fn choose(
        &mut self,
        history: &History<'_, G>,
        random: &mut Stream,
        caps: &Caps,
    ) -> Result<Choice, Failure> {
        let mut history = history.clone();
        let mut meter = caps.meter(Budget { nodes: u64::MAX, time: self.effort.time() });
        let keeps_score = history.game().keeps_score();
        let choice = |mv: Move, estimate: Estimate| -> Choice {
            let margin = keeps_score.then_some(estimate.margin);
            Choice { value: estimate.value, margin, draw: Some(estimate.draw), ..Choice::plain(mv) }
        };
        let root = self.guide.predict(&mut history, random);
        if self.effort == Effort::Steps(0) {
            return Ok(choice(root.moves[argmax(root.logits)], root.estimate));
        }
        self.search.begin(None);
        self.search.expand(&mut history, root);
        while self.search.bytes() < MAX_TREE_BYTES
            && meter.spend().is_ok()
            && self.search.next_leaf(&mut history)
        {
            let leaf = self.guide.predict(&mut history, random);
            self.search.expand(&mut history, leaf);
        }
        let verdict = self.search.verdict();
        Ok(Choice {
            steps: self.search.simulations(),
            cut_short: self.search.bytes() >= MAX_TREE_BYTES,
            line: self.search.principal_line(verdict.best),
            ..choice(verdict.best, verdict.estimate)
        })
    }
}
