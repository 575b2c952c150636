//! Gradient descent with burn, on every core and yet the same on any number of them.

use burn::optim::{AdamW, AdamWConfig, AdamWState, AdaptiveMomentumState, Optimizer};
use burn::tensor::{Device, Tensor};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::architecture::{Architecture, Matrix};
use super::graph::{Graph, matrix, tensor};
use crate::error::{Result, require};
use crate::evaluator::Samples;
use crate::game::Layout;

const WARMUP_STEPS: f64 = 50.0;

/// The `[train]` settings; `docs/settings.md` describes each.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct TrainSettings {
    pub batch: usize,
    pub shards: usize,
    pub reuse: f32,
    pub learning_rate: f32,
    pub decay_steps: u64,
    pub weight_decay: f32,
    pub averaging: f32,
    pub buffer: usize,
    pub buffer_share: f32,
}

impl Default for TrainSettings {
    fn default() -> Self {
        Self {
            batch: 1024,
            shards: 4,
            reuse: 3.0,
            learning_rate: 0.004,
            decay_steps: 5000,
            weight_decay: 0.01,
            averaging: 0.02,
            buffer: 2_000_000,
            buffer_share: 0.25,
        }
    }
}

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

/// Everything that the next step depends on, as plain data.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LearnerState {
    steps: u64,
    /// For each matrix: the weight, its running average, and Adam's two moments.
    matrices: Vec<[Matrix; 4]>,
}

impl From<Vec<Matrix>> for LearnerState {
    fn from(weights: Vec<Matrix>) -> Self {
        let fresh = |weight: Matrix| -> [Matrix; 4] {
            let zeros = Matrix { shape: weight.shape, values: vec![0.0; weight.values.len()] };
            [weight.clone(), weight, zeros.clone(), zeros]
        };
        Self { steps: 0, matrices: weights.into_iter().map(fresh).collect() }
    }
}

impl LearnerState {
    /// An infinite moment would stop its weight from ever changing again, and show nowhere else.
    pub fn is_finite(&self) -> bool {
        self.matrices.as_flattened().iter().all(Matrix::is_finite)
    }
}

/// One matrix under training.
#[derive(Clone)]
struct Slot {
    weight: Tensor<2>,
    average: Tensor<2>,
    adam: AdamWState<2>,
}

pub struct Learner {
    graph: Graph,
    settings: TrainSettings,
    optimizer: AdamW,
    slots: Vec<Slot>,
    steps: u64,
}

impl Learner {
    pub fn new(
        architecture: &Architecture,
        layout: &Layout,
        settings: TrainSettings,
        state: LearnerState,
    ) -> Result<Self> {
        let shapes = architecture.parameters().into_iter().map(|parameter| [parameter.shape; 4]);
        require!(
            shapes.eq(state.matrices.iter().map(|set| set.each_ref().map(|matrix| matrix.shape))),
            "the checkpoint's weights do not fit the net settings"
        );
        let is_full = |matrix: &Matrix| matrix.values.len() == matrix.shape[0] * matrix.shape[1];
        require!(
            state.matrices.as_flattened().iter().all(is_full)
                && state.is_finite()
                && state.steps < 1 << 60,
            "the checkpoint's weights are malformed"
        );
        let device = Device::flex();
        let slot = |matrices: [Matrix; 4]| -> Slot {
            let [weight, average, moment_1, moment_2] = matrices.map(|m| tensor(m, &device));
            let momentum = AdaptiveMomentumState::new(state.steps as usize, moment_1, moment_2);
            Slot { weight, average, adam: AdamWState::new(momentum) }
        };
        let optimizer = AdamWConfig::new().with_beta_2(0.99).with_epsilon(1e-8);
        Ok(Self {
            graph: Graph::new(architecture, layout),
            settings,
            optimizer: optimizer.with_weight_decay(settings.weight_decay).build(),
            slots: state.matrices.into_iter().map(slot).collect(),
            steps: state.steps,
        })
    }

    pub fn state(&self) -> LearnerState {
        let matrices = |Slot { weight, average, adam }: Slot| -> [Matrix; 4] {
            [weight, average, adam.momentum.moment_1, adam.momentum.moment_2].map(matrix)
        };
        LearnerState {
            steps: self.steps,
            matrices: self.slots.iter().cloned().map(matrices).collect(),
        }
    }

    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// The running average of the weights, which plays better than the latest ones.
    pub fn averaged_weights(&self) -> Vec<Matrix> {
        self.slots.iter().map(|slot| matrix(slot.average.clone())).collect()
    }

    /// Decays like one over the square root of the steps, since a run has no known end.
    pub fn learning_rate(&self) -> f64 {
        let steps = (self.steps + 1) as f64;
        let decay = (1.0 + steps / self.settings.decay_steps as f64).sqrt();
        f64::from(self.settings.learning_rate) * (steps / WARMUP_STEPS).min(1.0) / decay
    }

    /// Takes one step. `draw(shard, count)` gives `count` samples for one shard of the batch.
    ///
    /// The shards are fixed and their gradients are summed in order, so threads change nothing.
    pub fn step(&mut self, draw: impl Fn(usize, usize) -> Samples + Sync) -> Losses {
        let TrainSettings { batch, shards, averaging, .. } = self.settings;
        let shard = |index: usize| -> (Vec<Tensor<2>>, Losses) {
            self.gradients(&draw(index, (batch + index) / shards))
        };
        // A batch smaller than the number of shards leaves the first ones empty.
        let (gradients, losses): (Vec<_>, Vec<_>) =
            (shards.saturating_sub(batch)..shards).into_par_iter().map(shard).unzip();

        let rate = self.learning_rate();
        self.steps += 1;
        let newest_share = (1.0 + averaging * self.steps as f32).recip();
        let update = |(index, Slot { weight, average, adam }): (usize, Slot)| -> Slot {
            let parts = gradients.iter().map(|shard| shard[index].clone());
            let gradient = parts.reduce(|sum, part| sum + part).expect("a batch has a shard");
            let (weight, adam) = self.optimizer.step(rate, weight, gradient, Some(adam));
            let average = average * (1.0 - newest_share) + weight.clone() * newest_share;
            Slot { weight, average, adam: adam.expect("AdamW keeps a state") }
        };
        let slots = std::mem::take(&mut self.slots);
        self.slots = slots.into_par_iter().enumerate().with_max_len(1).map(update).collect();
        Losses::mean(&losses)
    }

    fn gradients(&self, samples: &Samples) -> (Vec<Tensor<2>>, Losses) {
        // Each shard gets leaves of its own, so that the threads share no graph.
        let leaf = |slot: &Slot| -> Tensor<2> { slot.weight.clone().autodiff().require_grad() };
        let weights: Vec<Tensor<2>> = self.slots.iter().map(leaf).collect();
        let [policy, value, margin] = self.graph.losses(&weights, samples);
        let mean =
            |sum: &Tensor<1>| -> f32 { sum.clone().into_scalar::<f32>() / samples.len() as f32 };
        let losses = Losses { policy: mean(&policy), value: mean(&value), margin: mean(&margin) };
        let mut gradients = ((policy + value + margin) / self.settings.batch as f32).backward();
        let gradient = |weight: &Tensor<2>| -> Tensor<2> {
            weight.grad_remove(&mut gradients).expect("every weight reaches the loss")
        };
        (weights.iter().map(gradient).collect(), losses)
    }
}
