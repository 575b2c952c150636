//! Positions with training targets.

use cairn_core::{Game, GameExt, Layout, Result, require};
use cairn_search::{Estimate, Inputs};
use serde::{Deserialize, Serialize};

/// Policy targets are kept as fractions of this, which halves the buffer's largest array.
const WHOLE: f32 = u16::MAX as f32;
/// A move's margin is kept in quarters of a stone, unless the search did not try the move.
const QUARTERS: f32 = 4.0;
const UNTRIED: i16 = i16::MIN;
/// Targets are rounded far below their noise, so that a night's files compress to half.
const POLICY_BITS: u32 = 4;
const VALUE_STEPS: f32 = 256.0;
const MARGIN_STEPS: f32 = 16.0;

/// What a search made of one legal move.
#[derive(Clone, Copy, Debug)]
pub struct MoveTarget {
    pub share: f32,
    /// The mover's final margin.
    pub margin: Option<f32>,
}

/// Positions, each with a target for the policy and one for the result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Samples {
    inputs: Inputs,
    policy: Vec<u16>,
    /// For the mover, with the margin counted from the position on.
    estimates: Vec<Estimate>,
    /// For each legal move, and counted likewise.
    move_margins: Vec<i16>,
}

impl Samples {
    pub(crate) fn without_move_margins(
        inputs: Inputs,
        policy: Vec<u16>,
        estimates: Vec<Estimate>,
    ) -> Self {
        Self { inputs, move_margins: vec![UNTRIED; policy.len()], policy, estimates }
    }

    pub fn new(width: usize) -> Self {
        Self {
            inputs: Inputs::new(width),
            policy: Vec::new(),
            estimates: Vec::new(),
            move_margins: Vec::new(),
        }
    }

    pub fn len(&self) -> usize {
        self.estimates.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Roughly the memory that the samples take.
    pub fn bytes(&self) -> usize {
        self.len() * (2 * self.inputs.width() + 16) + 6 * self.inputs.total_moves()
    }

    /// Refuses samples from outside this process that a game of this layout cannot have made.
    pub fn check(&self, layout: &Layout) -> Result<()> {
        let is_sound = self.inputs.fit(layout)
            && (self.inputs.len(), self.inputs.total_moves()) == (self.len(), self.policy.len())
            && self.move_margins.len() == self.policy.len()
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

    /// Adds a position with a target for each legal move, and the mover's expected ending.
    pub fn push<G: Game>(
        &mut self,
        game: &G,
        state: &G::State,
        moves: &[MoveTarget],
        target: Estimate,
    ) {
        self.inputs.push(game, state);
        let lead = game.lead(state);
        let quarters = |margin: f32| -> Option<i16> {
            i16::try_from(((margin - lead as f32) * QUARTERS).round() as i32).ok()
        };
        for MoveTarget { share, margin } in moves {
            self.policy.push(rounded_share(*share));
            self.move_margins.push(margin.and_then(quarters).unwrap_or(UNTRIED));
        }
        let Estimate { value, draw, margin } = target.plus_stones(-lead);
        // Towards zero, so that no chance falls below it.
        let [value, draw] = [value, draw].map(|part| (part * VALUE_STEPS).trunc() / VALUE_STEPS);
        let margin = (margin * MARGIN_STEPS).round() / MARGIN_STEPS;
        self.estimates.push(Estimate { value, draw, margin });
    }

    /// Copies one sample from another list.
    pub fn push_from(&mut self, other: &Self, index: usize) {
        self.inputs.push_from(&other.inputs, index);
        self.policy.extend_from_slice(&other.policy[other.inputs.span(index)]);
        self.estimates.push(other.estimates[index]);
        self.move_margins.extend_from_slice(&other.move_margins[other.inputs.span(index)]);
    }

    pub fn append(&mut self, other: &Self) {
        self.inputs.append(&other.inputs);
        self.policy.extend_from_slice(&other.policy);
        self.estimates.extend_from_slice(&other.estimates);
        self.move_margins.extend_from_slice(&other.move_margins);
    }

    pub fn policy(&self, index: usize) -> impl Iterator<Item = f32> {
        self.policy[self.inputs.span(index)].iter().map(|&share| f32::from(share) / WHOLE)
    }

    pub fn move_margins(&self, index: usize) -> impl Iterator<Item = Option<f32>> {
        let stones =
            |&quarters: &i16| (quarters != UNTRIED).then(|| f32::from(quarters) / QUARTERS);
        self.move_margins[self.inputs.span(index)].iter().map(stones)
    }

    pub fn estimate(&self, index: usize) -> Estimate {
        self.estimates[index]
    }
}

/// As a fraction of `WHOLE`, with `POLICY_BITS` significant bits.
fn rounded_share(share: f32) -> u16 {
    let exact = (share.min(1.0) * WHOLE + 0.5) as u32;
    let step = 1 << (u32::BITS - exact.leading_zeros()).saturating_sub(POLICY_BITS);
    ((exact + step / 2) / step * step).try_into().unwrap_or(u16::MAX)
}

#[cfg(test)]
mod tests {
    use cairn_testkit::kalah;

    use super::*;

    #[test]
    fn targets_are_counted_from_the_position_and_barely_rounded() {
        let game = kalah("kalah:3x2");
        let state = game.parse_position("1-1-1-1-1-1-5-1-S").unwrap();
        let moves = [(0.7, Some(6.3)), (0.299, None), (0.001, Some(1e6))];
        let moves = moves.map(|(share, margin)| MoveTarget { share, margin });
        let mut samples = Samples::new(7);
        samples.push(&game, &state, &moves, Estimate { value: -0.9, draw: 0.1, margin: 6.3 });

        assert_eq!(samples.move_margins(0).collect::<Vec<_>>(), [Some(2.25), None, None]);
        assert!(
            samples.policy(0).zip(moves).all(|(kept, mv)| (kept / mv.share - 1.0).abs() < 0.07)
        );
        let estimate = samples.estimate(0);
        assert!((estimate.value + 0.9).abs() < 0.004 && (estimate.margin - 2.3).abs() < 0.04);
        assert!(estimate.chances().iter().all(|&chance| chance >= 0.0));
    }
}
