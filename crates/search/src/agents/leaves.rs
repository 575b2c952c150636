//! Where a player's tree search gets its opinion of a leaf.

use cairn_core::{Game, Move, Position, Stream};

use crate::evaluator::{Batch, Estimate, Evaluator, Inference};

pub trait LeafEvaluator<G: Game> {
    /// Whether it prefers some moves to others.
    const HAS_POLICY: bool;

    /// It may play on in `position`, and leaves it as it was.
    fn evaluate_leaf(&mut self, position: &mut Position<G>, random: &mut Stream) -> Inference<'_>;
}

/// An evaluator that is asked about one position at a time.
pub struct Unbatched<E> {
    evaluator: E,
    batch: Batch,
}

impl<E> Unbatched<E> {
    pub fn new<G: Game>(game: &G, evaluator: E) -> Self {
        Self { evaluator, batch: Batch::new(game) }
    }
}

impl<G: Game, E: Evaluator> LeafEvaluator<G> for Unbatched<E> {
    const HAS_POLICY: bool = true;

    fn evaluate_leaf(&mut self, position: &mut Position<G>, _: &mut Stream) -> Inference<'_> {
        self.batch.clear();
        self.batch.push(position.game(), position.state());
        self.batch.evaluate(&mut self.evaluator);
        self.batch.inference(0)
    }
}

/// Equal priors, and the result of one random game.
#[derive(Default)]
pub struct Rollouts {
    moves: Vec<Move>,
    logits: Vec<f32>,
}

impl Rollouts {
    fn list_moves<G: Game>(&mut self, position: &Position<G>) {
        self.moves.clear();
        position.game().legal_moves(position.state(), &mut self.moves);
    }
}

impl<G: Game> LeafEvaluator<G> for Rollouts {
    const HAS_POLICY: bool = false;

    fn evaluate_leaf(&mut self, position: &mut Position<G>, random: &mut Stream) -> Inference<'_> {
        let plies = position.plies();
        let ending = loop {
            if let Some(ending) = position.ending() {
                break ending;
            }
            self.list_moves(position);
            position.push(random.pick(&self.moves));
        };
        position.rewind(plies);
        self.list_moves(position);
        self.logits.resize(self.moves.len(), 0.0);
        let estimate = Estimate::exact(&ending, position.mover());
        Inference { moves: &self.moves, logits: &self.logits, estimate }
    }
}
