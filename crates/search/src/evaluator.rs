//! Batched inference, as search sees it.

use std::ops::Neg;

use cairn_core::{Ending, Game, GameExt, Move, Seat};
use serde::{Deserialize, Serialize};

use crate::inputs::Inputs;

/// An expectation of how a game will end, for one player.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    /// The chance of a win less the chance of a loss.
    pub value: f32,
    /// The chance of a draw.
    pub draw: f32,
    /// The final margin in stones; 0 in a game without a score.
    pub margin: f32,
}

impl Estimate {
    pub fn exact(ending: &Ending, seat: Seat) -> Self {
        let sign = ending.outcome(seat).sign();
        let margin = if ending.score().is_some() { ending.margin(seat) } else { 0 };
        Self { value: sign as f32, draw: f32::from(sign == 0), margin: margin as f32 }
    }

    /// From numbers in proportion to the chances of a win, a draw and a loss.
    #[inline(always)]
    pub fn of_odds([win, draw, loss]: [f32; 3], margin: f32) -> Self {
        let share = (win + draw + loss).recip();
        Self { value: (win - loss) * share, draw: draw * share, margin }
    }

    /// The chances of a win, a draw and a loss.
    pub fn chances(self) -> [f32; 3] {
        let decided = 1.0 - self.draw;
        [(decided + self.value) / 2.0, self.draw, (decided - self.value) / 2.0]
    }

    /// The estimate a `share` of the way from this one to `other`.
    #[inline]
    pub fn towards(self, other: Self, share: f32) -> Self {
        Self {
            value: self.value + (other.value - self.value) * share,
            draw: self.draw + (other.draw - self.draw) * share,
            margin: self.margin + (other.margin - self.margin) * share,
        }
    }

    /// Adds stones to the margin. Networks predict only the stones still to be won.
    #[inline]
    pub fn plus_stones(self, stones: i32) -> Self {
        Self { margin: self.margin + stones as f32, ..self }
    }
}

impl Neg for Estimate {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self { value: -self.value, draw: self.draw, margin: -self.margin }
    }
}

/// Predicts moves and results. A position's prediction does not depend on the others in the batch.
pub trait Evaluator {
    /// Replaces `inferences` with those for `inputs`.
    fn evaluate(&mut self, inputs: &Inputs, inferences: &mut Inferences);
}

/// An evaluator's answers, in the order of its positions.
#[derive(Clone, Debug, Default)]
pub struct Inferences {
    /// One for each legal move of each position.
    pub logits: Vec<f32>,
    /// For the mover, with the margin counted from now on.
    pub estimates: Vec<Estimate>,
}

impl Inferences {
    pub fn clear(&mut self) {
        self.logits.clear();
        self.estimates.clear();
    }
}

/// One position's prediction.
#[derive(Clone, Copy)]
pub struct Inference<'a> {
    pub moves: &'a [Move],
    pub logits: &'a [f32],
    /// For the mover, with the margin at the end of the game.
    pub estimate: Estimate,
}

impl Inference<'_> {
    /// The chance of each move, with the logits divided by `policy_temperature`.
    pub fn policy(&self, policy_temperature: f32) -> Vec<f32> {
        let greatest = self.logits.iter().copied().fold(f32::MIN, f32::max);
        let mut policy: Vec<f32> = self
            .logits
            .iter()
            .map(|logit| libm::expf((logit - greatest) / policy_temperature))
            .collect();
        let total: f32 = policy.iter().sum();
        policy.iter_mut().for_each(|chance| *chance /= total);
        policy
    }
}

/// Positions on their way through an evaluator.
pub struct Batch {
    pub(crate) inputs: Inputs,
    pub(crate) leads: Vec<i32>,
    pub(crate) inferences: Inferences,
}

impl Batch {
    pub fn new<G: Game>(game: &G) -> Self {
        let inputs = Inputs::new(game.layout().cells.len());
        Self { inputs, leads: Vec::new(), inferences: Inferences::default() }
    }

    pub fn clear(&mut self) {
        self.inputs.clear();
        self.leads.clear();
    }

    /// Adds an unfinished position.
    #[inline]
    pub fn push<G: Game>(&mut self, game: &G, state: &G::State) {
        self.inputs.push(game, state);
        self.leads.push(game.lead(state));
    }

    pub fn evaluate(&mut self, evaluator: &mut impl Evaluator) {
        evaluator.evaluate(&self.inputs, &mut self.inferences);
    }

    #[inline]
    pub fn inference(&self, index: usize) -> Inference<'_> {
        Inference {
            moves: self.inputs.moves(index),
            logits: &self.inferences.logits[self.inputs.span(index)],
            estimate: self.inferences.estimates[index].plus_stones(self.leads[index]),
        }
    }
}
