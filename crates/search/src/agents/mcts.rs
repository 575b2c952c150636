//! Playing by tree search.

use cairn_core::{Game, GameExt, Limits, Move, Position, Result, Stream, argmax};

use super::agent::{Agent, Choice};
use super::leaves::LeafEvaluator;
use crate::config::PlayConfig;
use crate::evaluator::Estimate;
use crate::mcts::Mcts;

pub const MAX_SIMULATIONS: u32 = 10_000_000;
/// A tree stops growing at about this size.
const MAX_TREE_BYTES: usize = 1 << 30;

pub struct MctsAgent<G: Game, E> {
    mcts: Mcts<G>,
    evaluator: E,
    limits: Limits,
}

impl<G: Game, E> MctsAgent<G, E> {
    pub fn new(game: &G, evaluator: E, config: PlayConfig, limits: Limits) -> Self {
        Self { mcts: Mcts::new(game, config.into()), evaluator, limits }
    }
}

impl<G: Game, E: LeafEvaluator<G>> Agent<G> for MctsAgent<G, E> {
    fn choose(
        &mut self,
        position: &Position<G>,
        random: &mut Stream,
        limits: &Limits,
    ) -> Result<Choice> {
        let keeps_score = position.game().keeps_score();
        let choice = |mv: Move, estimate: Estimate| -> Choice {
            let margin = keeps_score.then_some(estimate.margin);
            Choice { value: estimate.value, margin, draw: Some(estimate.draw), ..Choice::plain(mv) }
        };
        let limits = self.limits.and(limits);
        let mut meter = limits.start();
        let mut position = position.clone();
        let root = self.evaluator.evaluate_leaf(&mut position, random);
        if limits.simulations == Some(0) {
            return Ok(choice(root.moves[argmax(root.logits)], root.estimate));
        }

        self.mcts.set_simulations(limits.simulations.unwrap_or(MAX_SIMULATIONS));
        self.mcts.begin(None);
        self.mcts.expand(&mut position, root);
        while self.mcts.bytes() < MAX_TREE_BYTES
            && meter.spend().is_ok()
            && self.mcts.next_leaf(&mut position)
        {
            let leaf = self.evaluator.evaluate_leaf(&mut position, random);
            self.mcts.expand(&mut position, leaf);
        }
        let best = self.mcts.best_move();
        Ok(Choice {
            steps: self.mcts.simulations(),
            cut_short: self.mcts.bytes() >= MAX_TREE_BYTES,
            line: self.mcts.principal_line(best.mv),
            ..choice(best.mv, best.estimate)
        })
    }
}
