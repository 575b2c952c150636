//! Playing by tree search, with a new tree for each move.

use cairn_core::{Game, Limits, Move, Position, Result, Stream, argmax};

use super::agent::{Agent, Candidate, Choice, choose_after};
use super::leaves::LeafEvaluator;
use crate::evaluator::Estimate;
use crate::mcts::Mcts;
use crate::play_config::{Method, PlayConfig};

pub const MAX_SIMULATIONS: u32 = 10_000_000;
/// The most memory for one tree or graph. It is just under a size at which a tree's largest array
/// doubles, since the old and the new array together would take twice as much.
pub(super) const MAX_SEARCH_BYTES: usize = 900_000_000;
/// Simulations between two looks at the clock. Those that end in a known result evaluate nothing.
const SLICE: u32 = 16;

pub struct MctsAgent<G: Game, E> {
    game: G,
    config: PlayConfig,
    mcts: Mcts<G>,
    evaluator: E,
    limits: Limits,
}

impl<G: Game, E: LeafEvaluator<G>> MctsAgent<G, E> {
    pub fn new(game: &G, evaluator: E, config: PlayConfig, limits: Limits) -> Self {
        Self { game: game.clone(), config, mcts: Mcts::for_play(game, config), evaluator, limits }
    }

    fn method(&self) -> Method {
        if E::HAS_POLICY { Method::Tree(self.limits.simulations) } else { Method::Rollouts }
    }

    fn search(
        &mut self,
        position: &mut Position<G>,
        random: &mut Stream,
        limits: &Limits,
    ) -> Choice {
        let mut budget = limits.start();
        let root = self.evaluator.evaluate_leaf(position, random);
        let most = limits.simulations.unwrap_or(MAX_SIMULATIONS);
        if most == 0 {
            let temperature = self.config.temperature;
            let mut noise = || if temperature > 0.0 { temperature * random.gumbel() } else { 0.0 };
            let favourite = argmax(root.logits.iter().map(|logit| logit + noise()));
            return Choice::estimated(&self.game, root.moves[favourite], root.estimate);
        }
        self.mcts.begin(None);
        self.mcts.expand(position, root);
        'search: while self.mcts.simulations() < most && !self.mcts.is_proven() && !budget.is_late()
        {
            self.mcts.set_simulations(most.min(self.mcts.simulations() + SLICE));
            loop {
                if self.mcts.bytes() >= MAX_SEARCH_BYTES || budget.spent() >= budget.limit() {
                    break 'search;
                }
                if !self.mcts.next_leaf(position) {
                    break;
                }
                budget.charge(1);
                let leaf = self.evaluator.evaluate_leaf(position, random);
                self.mcts.expand(position, leaf);
            }
        }
        let best = self.mcts.move_to_play();
        // The visits of a proven move stop at its proof, so they do not say how good it is.
        let is_drawn = self.config.temperature > 0.0 && !best.proven;
        let mv = if is_drawn { self.mcts.sample(best, random) } else { best.mv };
        searched(&self.game, &self.mcts, mv, best.estimate)
    }
}

/// The choice of `mv` at the end of a search.
pub(super) fn searched<G: Game>(game: &G, mcts: &Mcts<G>, mv: Move, estimate: Estimate) -> Choice {
    Choice {
        steps: mcts.simulations(),
        cut_short: mcts.bytes() >= MAX_SEARCH_BYTES,
        line: mcts.principal_line(mv),
        ..Choice::estimated(game, mv, estimate)
    }
}

impl<G: Game, E: LeafEvaluator<G>> Agent<G> for MctsAgent<G, E> {
    fn choose(
        &mut self,
        position: &Position<G>,
        random: &mut Stream,
        limits: &Limits,
    ) -> Result<Choice> {
        let choice = self.search(&mut position.clone(), random, &self.limits.and(limits));
        Ok(choice.or_blunder(self.config.blunders, position, random))
    }

    /// A move that no simulation tried gets the evaluator's own opinion of the position after it.
    fn candidates(
        &mut self,
        position: &Position<G>,
        random: &mut Stream,
        limits: &Limits,
    ) -> Result<(Choice, Vec<Candidate>)> {
        let best = self.choose(position, random, limits)?;
        let policy = self.evaluator.evaluate_leaf(&mut position.clone(), random).policy(1.0);
        let moves: Vec<_> =
            if best.steps > 0 { self.mcts.root_moves().collect() } else { Vec::new() };
        let mut moves = moves.into_iter();
        let mut candidates = Vec::new();
        for (mv, prior) in position.legal_moves().into_iter().zip(policy) {
            let (visits, estimate) = moves.next().unwrap_or_default();
            let choice = match estimate {
                Some(estimate) => Choice {
                    line: self.mcts.principal_line(mv),
                    ..Choice::estimated(&self.game, mv, estimate)
                },
                None => Choice {
                    line: vec![mv],
                    ..choose_after(self, position, mv, random, &Limits::simulations(0))?
                },
            };
            candidates.push(Candidate { choice, prior: Some(prior), visits: Some(visits) });
        }
        Ok((best, candidates))
    }

    fn options(&self) -> Vec<(&'static str, f32)> {
        self.config.options(self.method())
    }

    fn set_option(&mut self, name: &str, value: &str) -> Result<()> {
        self.config = self.config.with(name, value, self.method(), &self.game)?;
        self.mcts = Mcts::for_play(&self.game, self.config);
        Ok(())
    }
}
