//! Positions with training targets.

use cairn_core::{Game, GameExt, Layout, Result, require};
use cairn_search::{Estimate, Inputs};
use serde::{Deserialize, Serialize};

/// Policy targets are kept as fractions of this, which halves the buffer's largest array.
const WHOLE: f32 = u16::MAX as f32;

/// Positions, each with a target for the policy and one for the result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Samples {
    inputs: Inputs,
    policy: Vec<u16>,
    /// For the mover, with the margin counted from the position on.
    estimates: Vec<Estimate>,
}

impl Samples {
    pub fn new(width: usize) -> Self {
        Self { inputs: Inputs::new(width), policy: Vec::new(), estimates: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.estimates.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Roughly the memory that the samples take.
    pub fn bytes(&self) -> usize {
        self.len() * (2 * self.inputs.width() + 16) + 4 * self.inputs.total_moves()
    }

    /// Refuses samples from outside this process that a game of this layout cannot have made.
    pub fn check(&self, layout: &Layout) -> Result<()> {
        let is_sound = self.inputs.fit(layout)
            && (self.inputs.len(), self.inputs.total_moves()) == (self.len(), self.policy.len())
            && self
                .estimates
                .iter()
                .all(|e| e.value.abs() < 1.01 && e.draw.abs() < 1.01 && e.margin.is_finite());
        require!(is_sound, "its samples do not fit the game");
        Ok(())
    }

    pub fn inputs(&self) -> &Inputs {
        &self.inputs
    }

    /// Adds a position with a probability for each legal move, and the mover's expected ending.
    pub fn push<G: Game>(&mut self, game: &G, state: &G::State, policy: &[f32], target: Estimate) {
        self.inputs.push(game, state);
        self.policy.extend(policy.iter().map(|share| (share * WHOLE + 0.5) as u16));
        self.estimates.push(target.plus_stones(-game.lead(state)));
    }

    /// Copies one sample from another list.
    pub fn push_from(&mut self, other: &Self, index: usize) {
        self.inputs.push_from(&other.inputs, index);
        self.policy.extend_from_slice(&other.policy[other.inputs.span(index)]);
        self.estimates.push(other.estimates[index]);
    }

    pub fn append(&mut self, other: &Self) {
        (0..other.len()).for_each(|index| self.push_from(other, index));
    }

    pub fn policy(&self, index: usize) -> impl Iterator<Item = f32> {
        self.policy[self.inputs.span(index)].iter().map(|&share| f32::from(share) / WHOLE)
    }

    pub fn estimate(&self, index: usize) -> Estimate {
        self.estimates[index]
    }
}
