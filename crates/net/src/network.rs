//! Asking a model about positions, with no search.

use cairn_core::{Game, GameExt, Position, Result, require};
use cairn_search::{Batch, Estimate, Inference};
use serde::Serialize;

use crate::kernel::Kernel;
use crate::model::Model;

/// What a network expects of a position, for its mover.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Prediction {
    /// The chance of each move, in the order of [`Position::legal_moves`].
    pub policy: Vec<f32>,
    /// The chance of a win less the chance of a loss.
    pub value: f32,
    /// The chance of a draw.
    pub draw: f32,
    /// The final margin in stones, in a game with a score.
    pub margin: Option<f32>,
}

/// A [`Model`] that has been packed for one game and this processor. Threads can share it.
pub struct Network<G> {
    game: G,
    kernel: Kernel,
}

impl<G: Game> Network<G> {
    /// Fails if the model was trained on another game.
    pub fn new(game: &G, model: &Model) -> Result<Self> {
        Ok(Self { game: game.clone(), kernel: Kernel::new(model, game)? })
    }

    /// One prediction for each position. It fails if any is finished.
    pub fn predict(&self, positions: &[Position<G>]) -> Result<Vec<Prediction>> {
        let mut batch = Batch::new(&self.game);
        for position in positions {
            position.check_game(&self.game)?;
            require!(position.ending().is_none(), "the game is over in {position}");
            batch.push(&self.game, position.state());
        }
        batch.evaluate(&mut self.kernel.evaluator());
        Ok((0..positions.len()).map(|index| self.prediction(batch.inference(index))).collect())
    }

    fn prediction(&self, inference: Inference<'_>) -> Prediction {
        let policy = inference.policy(1.0);
        let Estimate { value, draw, margin } = inference.estimate;
        Prediction { policy, value, draw, margin: self.game.keeps_score().then_some(margin) }
    }
}
