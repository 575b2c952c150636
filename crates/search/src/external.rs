//! A network that is somebody's function from a batch of cells to policies and values.

use std::ops::RangeInclusive;
use std::sync::Arc;

use cairn_core::{Error, Game, Result, require};

use crate::evaluator::{Batch, Estimate};
use crate::inputs::Inputs;

/// The most positions in one call of somebody's function.
pub const MAX_BATCH: usize = 4096;
/// The moves in all the trees that share a batch, which then take about 500 MB.
const MAX_TREE_MOVES: usize = 1 << 24;
/// How far rounding may take a chance or a value beyond its range.
const SLACK: f32 = 1e-3;

/// What a network of your own makes of a batch of positions, each for its mover.
#[derive(Clone, Debug)]
#[must_use]
pub struct Outputs {
    policy: Vec<f32>,
    has_logits: bool,
    value: Vec<f32>,
    margin: Option<Vec<f32>>,
    draw: Option<Vec<f32>>,
}

impl Outputs {
    /// `policy` has a row for each position, with a chance for each move of the game. Illegal moves
    /// are ignored, and the others need not add up to 1. Each `value` is from -1, a certain loss,
    /// to 1.
    pub fn new(policy: Vec<f32>, value: Vec<f32>) -> Self {
        Self { policy, has_logits: false, value, margin: None, draw: None }
    }

    /// As [`new`](Self::new), with the policy before its softmax.
    pub fn from_logits(logits: Vec<f32>, value: Vec<f32>) -> Self {
        Self { has_logits: true, ..Self::new(logits, value) }
    }

    /// The final lead in stones that it expects. By default, the present lead.
    pub fn margin(self, margin: Vec<f32>) -> Self {
        Self { margin: Some(margin), ..self }
    }

    /// The chance of a draw. By default, 0.
    pub fn draw(self, draw: Vec<f32>) -> Self {
        Self { draw: Some(draw), ..self }
    }

    fn check(&self, inputs: &Inputs, columns: usize) -> Result<()> {
        if self.has_logits {
            let range = f32::NEG_INFINITY..=f32::MAX;
            check("policy", &self.policy, inputs, columns, range, "a logit is finite or -inf")?;
        } else {
            let rule = "it should hold chances, such as the softmax of logits";
            check("policy", &self.policy, inputs, columns, 0.0..=f32::MAX, rule)?;
        }
        let rule = "a value is from -1 to 1";
        check("value", &self.value, inputs, 1, -1.0 - SLACK..=1.0 + SLACK, rule)?;
        if let Some(margin) = &self.margin {
            check("margin", margin, inputs, 1, -1e6..=1e6, "a margin is a number of stones")?;
        }
        if let Some(draw) = &self.draw {
            check("draw", draw, inputs, 1, -SLACK..=1.0 + SLACK, "a chance is from 0 to 1")?;
        }
        Ok(())
    }
}

/// Refuses an output that lacks `each` numbers within `range` for each position.
fn check(
    name: &str,
    numbers: &[f32],
    inputs: &Inputs,
    each: usize,
    range: RangeInclusive<f32>,
    rule: &str,
) -> Result<()> {
    let (count, positions) = (numbers.len(), inputs.len());
    require!(
        count == positions * each,
        "the network's {name} has {count} numbers for {positions} positions, not {each} for each"
    );
    let Some(place) = numbers.iter().position(|number| !range.contains(number)) else {
        return Ok(());
    };
    let (number, cells) = (numbers[place], inputs.cells(place / each));
    Err(Error::input(format!("the network's {name} has {number} for the cells {cells:?}; {rule}")))
}

type Function = dyn Fn(&[i16]) -> Result<Outputs> + Send + Sync;

/// Unlike an [`Evaluator`](crate::Evaluator) it can fail, and each call of it is costly.
#[derive(Clone)]
pub struct ExternalNetwork {
    function: Arc<Function>,
    columns: usize,
}

impl ExternalNetwork {
    pub fn new<G: Game>(
        game: &G,
        function: impl Fn(&[i16]) -> Result<Outputs> + Send + Sync + 'static,
    ) -> Self {
        Self { function: Arc::new(function), columns: game.layout().moves }
    }

    /// How many searches of this size should share its batches.
    pub fn searches_at_once(&self, simulations: u32) -> usize {
        let tree = (1 + simulations as usize) * self.columns.next_multiple_of(8);
        (MAX_TREE_MOVES / tree).clamp(1, MAX_BATCH)
    }

    pub fn evaluate(&self, Batch { inputs, leads, inferences }: &mut Batch) -> Result<()> {
        inferences.clear();
        if inputs.is_empty() {
            return Ok(());
        }
        let outputs = (self.function)(inputs.all_cells())?;
        outputs.check(inputs, self.columns)?;
        let Outputs { policy, has_logits, value, margin, draw } = outputs;
        for (index, row) in policy.chunks_exact(self.columns).enumerate() {
            for mv in inputs.moves(index) {
                // The floors keep the difference of two logits finite.
                inferences.logits.push(match has_logits {
                    true => row[mv.index()].max(-1e9),
                    false => libm::logf(row[mv.index()].max(f32::MIN_POSITIVE)),
                });
            }
            let mut estimate = Estimate { value: value[index], ..Estimate::default() };
            if let Some(draw) = &draw {
                estimate.draw = draw[index];
            }
            if let Some(margin) = &margin {
                // It has the lead in it already.
                (estimate.margin, leads[index]) = (margin[index], 0);
            }
            inferences.estimates.push(estimate);
        }
        Ok(())
    }
}
