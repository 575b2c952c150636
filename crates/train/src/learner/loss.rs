//! The loss, in burn.

use burn::tensor::Tensor;
use burn::tensor::activation::{log_softmax, relu};
use cairn_net::{Architecture, MAX_SHARPNESS, Matrix};
use cairn_run::TrainConfig;
use cairn_search::Inputs;

use super::graph::Outputs;
use super::tensors::tensor;
use crate::samples::Samples;

/// Added to the logits of illegal moves. Minus infinity would make the loss NaN.
const ILLEGAL: f32 = -1e4;

/// Mean losses for one sample.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Losses {
    pub policy: f32,
    pub value: f32,
    pub margin: f32,
}

impl Losses {
    pub fn total(self) -> f32 {
        self.policy + self.value + self.margin
    }

    pub fn mean(all: &[Self]) -> Self {
        let mean = |part: fn(&Self) -> f32| -> f32 {
            all.iter().map(part).sum::<f32>() / all.len().max(1) as f32
        };
        Self { policy: mean(|l| l.policy), value: mean(|l| l.value), margin: mean(|l| l.margin) }
    }
}

pub struct Loss {
    config: TrainConfig,
    moves: usize,
    margin_scale: f32,
    lead_cell: Option<usize>,
    /// If set, the policy's loss asks only that a sample's one move be ahead by this many logits.
    pub hinge: Option<f32>,
}

impl Loss {
    pub fn new(architecture: &Architecture, config: TrainConfig) -> Self {
        let Architecture { moves, margin_scale, lead_cell, .. } = *architecture;
        Self { config, moves, margin_scale, lead_cell, hinge: None }
    }

    /// The logits of a win, a draw and a loss, and the margin to come in units of its scale.
    pub fn heads(&self, values: &Tensor<2>, inputs: &Inputs) -> [Tensor<2>; 2] {
        let column = |index: usize| -> Tensor<2> { values.clone().narrow(1, index, 1) };
        let margin = column(3);
        let result = match self.lead_cell {
            None => values.clone().narrow(1, 0, 3),
            Some(cell) => {
                let (rows, scale) = (inputs.len(), self.margin_scale);
                let leads = (0..rows).map(|row| f32::from(inputs.cells(row)[cell]) / scale);
                let leads = Matrix { shape: [rows, 1], values: leads.collect() };
                let ahead = tensor(leads, &values.device()) + margin.clone() + column(2);
                let win = column(0).clamp_max(MAX_SHARPNESS).exp() * ahead;
                Tensor::cat(vec![win.clone(), column(1), -win], 1)
            }
        };
        [result, margin]
    }

    /// The policy, result and margin losses, each summed over the samples.
    pub fn terms(&self, outputs: Outputs, samples: &Samples) -> [Tensor<1>; 3] {
        let Outputs { logits, policy_column, values, move_margins } = outputs;
        let (inputs, device) = (samples.inputs(), logits.device());
        let [result, margin] = self.heads(&values, inputs);
        let [rows, columns] = logits.dims();
        let (mut mask, mut policy) = (vec![ILLEGAL; rows * columns], vec![0.0; rows * columns]);
        for row in 0..rows {
            let targets = inputs.moves(row).iter().zip(samples.policy(row));
            for (place, (&mv, share)) in targets.enumerate() {
                let index = row * columns + policy_column(place, mv);
                (mask[index], policy[index]) = (0.0, share);
            }
        }
        let table = |values: Vec<f32>| -> Tensor<2> {
            tensor(Matrix { shape: [rows, values.len() / rows], values }, &device)
        };
        let estimates = || (0..rows).map(|row| samples.estimate(row));
        let chances = table(estimates().flat_map(|estimate| estimate.chances()).collect());
        let scale = if self.margin_scale > 0.0 { self.margin_scale.recip() } else { 0.0 };
        let margins = table(estimates().map(|estimate| estimate.margin * scale).collect());
        let margin_weight = if self.margin_scale > 0.0 { self.config.margin_loss } else { 0.0 };
        let mut margin_loss = (margin - margins).square().sum() * margin_weight;
        if let Some(predicted) = move_margins {
            let [known, wanted] = self.move_margin_targets(samples).map(table);
            let error = ((predicted - wanted) * known).square().sum();
            margin_loss = margin_loss + error * self.config.move_loss;
        }
        let (logits, policy) = (logits + table(mask), table(policy));
        let policy_loss = match self.hinge {
            None => -(log_softmax(logits, 1) * policy).sum(),
            Some(gap) => {
                let wanted = (logits.clone() * policy.clone()).sum_dim(1);
                relu(logits - wanted + (1.0 - policy) * gap).sum()
            }
        };
        let result_loss = -(log_softmax(result, 1) * chances).sum() * self.config.value_loss;
        [policy_loss, result_loss, margin_loss]
    }

    /// For each move of each sample: 1 if its margin is known, and that margin.
    fn move_margin_targets(&self, samples: &Samples) -> [Vec<f32>; 2] {
        let mut known = vec![0.0; samples.len() * self.moves];
        let mut margins = known.clone();
        for row in 0..samples.len() {
            for (mv, margin) in samples.inputs().moves(row).iter().zip(samples.move_margins(row)) {
                if let Some(margin) = margin {
                    known[row * self.moves + mv.index()] = 1.0;
                    margins[row * self.moves + mv.index()] = margin / self.margin_scale;
                }
            }
        }
        [known, margins]
    }
}
