//! A model's advice to an exact search. It orders moves, and never decides a value.

use std::sync::Arc;

use cairn_core::{Game, Move, Result, argmax};
use cairn_net::{Kernel, KernelEvaluator, Model};
use cairn_search::{Batch, Estimate};

/// A model that threads share.
#[derive(Clone)]
pub struct Guide(Arc<Kernel>);

impl Guide {
    pub fn new<G: Game>(model: &Model, game: &G) -> Result<Self> {
        Ok(Self(Arc::new(Kernel::advising(model, game)?)))
    }

    pub fn kernel(&self) -> &Kernel {
        &self.0
    }

    pub fn adviser<'a, G: Game>(&'a self, game: &'a G) -> Adviser<'a, G> {
        Adviser { game, evaluator: self.0.evaluator(), batch: Batch::new(game) }
    }
}

/// A guide at work on one thread.
pub struct Adviser<'a, G> {
    pub game: &'a G,
    evaluator: KernelEvaluator<'a>,
    batch: Batch,
}

impl<G: Game> Adviser<'_, G> {
    /// The move that the policy prefers in an unfinished position.
    pub fn favourite(&mut self, state: &G::State) -> Move {
        self.evaluate([*state]);
        let inference = self.batch.inference(0);
        inference.moves[argmax(inference.logits)]
    }

    /// Evaluates unfinished positions, for [`estimate`](Self::estimate).
    pub fn evaluate(&mut self, states: impl IntoIterator<Item = G::State>) {
        self.batch.clear();
        states.into_iter().for_each(|state| self.batch.push(self.game, &state));
        self.batch.evaluate(&mut self.evaluator);
    }

    pub fn estimate(&self, index: usize) -> Estimate {
        self.batch.inference(index).estimate
    }
}
