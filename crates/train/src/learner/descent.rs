//! Gradient descent with burn, on every core and yet the same on any number of them.

use burn::tensor::Tensor;
use cairn_core::{Layout, Result, require};
use cairn_net::{Architecture, Embedding, Matrix, Model};
use cairn_run::{Config, TrainConfig};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::band::{Band, Step};
use super::device::Device;
use super::gradients::{Gradients, Objective};
use super::graph::Graph;
use super::kinds;
use super::loss::{Loss, Losses};
use super::tensors::{matrix, tensor};
use crate::samples::Samples;

const WARMUP_STEPS: f64 = 50.0;
const SLOWER: f32 = 10.0;
/// The most numbers in a band, unless one row has more.
const BAND: usize = 16_384;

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
            let zeros = Matrix::zeros(weight.shape);
            [weight.clone(), weight, zeros.clone(), zeros]
        };
        Self { steps: 0, matrices: weights.into_iter().map(fresh).collect() }
    }
}

impl LearnerState {
    /// The same function in a larger network. `seed` draws the new units.
    pub fn grown(self, from: &Architecture, to: &Architecture, seed: u64) -> Result<Self> {
        let embedding = Embedding::new(from, to)?;
        let mut grown = Self { steps: self.steps, ..to.initial_weights(seed).into() };
        for part in 0..4 {
            let pick = |state: &Self| -> Vec<Matrix> {
                state.matrices.iter().map(|set| set[part].clone()).collect()
            };
            let matrices = embedding.apply(&pick(&self), &pick(&grown));
            for (set, matrix) in grown.matrices.iter_mut().zip(matrices) {
                set[part] = matrix;
            }
        }
        Ok(grown)
    }

    /// The weights under training, which the adversary's corrections do not reach.
    pub fn into_weights(self) -> Vec<Matrix> {
        self.matrices.into_iter().map(|[weight, ..]| weight).collect()
    }

    /// With these weights as the running average, which is what plays.
    pub fn with_average(mut self, weights: Vec<Matrix>) -> Self {
        for (set, weight) in self.matrices.iter_mut().zip(weights) {
            set[AVERAGE] = weight;
        }
        self
    }

    /// An infinite moment would stop its weight from ever changing again, and show nowhere else.
    pub fn is_finite(&self) -> bool {
        self.matrices.as_flattened().iter().all(Matrix::is_finite)
    }
}

/// The places of the weight and of its running average among a band's parts.
const WEIGHT: usize = 0;
const AVERAGE: usize = 1;

fn each(bands: &[Band], part: usize) -> Vec<Tensor<2>> {
    bands.iter().map(|band| band.parts[part].clone()).collect()
}

fn join(bands: &[Band], part: usize) -> Matrix {
    matrix(Tensor::cat(each(bands, part), 0))
}

pub struct Learner {
    graph: Box<dyn Graph>,
    loss: Loss,
    /// Of the matrices, in order.
    names: Vec<String>,
    config: TrainConfig,
    bands: Vec<Band>,
    /// If set, every other matrix learns more slowly.
    fast_matrix: Option<&'static str>,
    /// A GPU wants few, large operations: whole matrices, whole batches, and zeros multiplied.
    is_on_gpu: bool,
    steps: u64,
    /// The steps that the model which the run began from stands for.
    inherited_steps: f64,
}

impl Learner {
    pub fn new(
        architecture: &Architecture,
        layout: &Layout,
        config: &Config,
        state: LearnerState,
        device: Device,
    ) -> Result<Self> {
        let head_start = config.growth.head_start as f64;
        let config = config.train;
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
        let (is_on_gpu, device) = (device != Device::Cpu, device.open()?);
        let mut bands = Vec::new();
        for (matrix, set) in state.matrices.iter().enumerate() {
            let [height, width] = set[0].shape;
            let step = if is_on_gpu { height } else { (BAND / width).max(1) };
            for rows in (0..height).step_by(step).map(|first| first..height.min(first + step)) {
                let parts = set.each_ref().map(|whole| {
                    let values = whole.values[rows.start * width..rows.end * width].to_vec();
                    tensor(Matrix { shape: [rows.len(), width], values }, &device)
                });
                bands.push(Band { matrix, rows, parts });
            }
        }
        Ok(Self {
            graph: kinds::graph(architecture, layout),
            loss: Loss::new(architecture, config),
            names: architecture.parameters().into_iter().map(|parameter| parameter.name).collect(),
            config,
            bands,
            fast_matrix: None,
            is_on_gpu,
            steps: state.steps,
            inherited_steps: head_start * f64::from(config.reuse) / config.batch as f64,
        })
    }

    /// A learner whose only loss is that a sample's one move is not ahead by `gap`. Where the
    /// network has a table of pairs it changes that most, which leaves most other moves alone.
    pub fn correcting(model: &Model, layout: &Layout, batch: usize, gap: f32) -> Result<Self> {
        let mut config = Config::general(String::new());
        config.train = TrainConfig {
            batch,
            shards: 4,
            decay_steps: u64::MAX,
            weight_decay: 0.0,
            averaging: 0.0,
            value_loss: 0.0,
            margin_loss: 0.0,
            move_loss: 0.0,
            ..config.train
        };
        let state = model.weights.clone().into();
        let mut learner = Self::new(&model.architecture, layout, &config, state, Device::Cpu)?;
        learner.loss.hinge = Some(gap);
        learner.fast_matrix = learner.graph.local_matrix();
        Ok(learner)
    }

    pub fn set_learning_rate(&mut self, rate: f32) {
        self.config.learning_rate = rate;
    }

    /// The bands of each matrix.
    fn matrices(&self) -> impl Iterator<Item = &[Band]> {
        self.bands.chunk_by(|a, b| a.matrix == b.matrix)
    }

    pub fn state(&self) -> LearnerState {
        let matrices =
            self.matrices().map(|bands| [0, 1, 2, 3].map(|part| join(bands, part))).collect();
        LearnerState { steps: self.steps, matrices }
    }

    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// The running average of the weights, which plays better than the latest ones.
    pub fn averaged_weights(&self) -> Vec<Matrix> {
        self.matrices().map(|bands| join(bands, AVERAGE)).collect()
    }

    /// Decays like a power of the steps, since a run has no known end.
    pub fn learning_rate(&self) -> f64 {
        let steps = (self.steps + 1) as f64;
        let age = 1.0 + (self.inherited_steps + steps) / self.config.decay_steps as f64;
        let decay = age.powf(self.config.decay_power.into());
        f64::from(self.config.learning_rate) * (steps / WARMUP_STEPS).min(1.0) / decay
    }

    /// Takes one step. `draw(shard, count)` gives `count` samples for one shard of the batch.
    ///
    /// The shards are fixed and their gradients are summed in order, so threads change nothing.
    pub fn step(&mut self, draw: impl Fn(usize, usize) -> Samples + Sync) -> Losses {
        let TrainConfig { batch, shards, averaging, weight_decay, .. } = self.config;
        let weights = self.matrices().map(|bands| each(bands, WEIGHT));
        let weights = self.names.iter().cloned().zip(weights).collect();
        let objective = Objective::new(&*self.graph, &self.loss, weights, !self.is_on_gpu, batch);
        let shard = |index: usize| -> Samples { draw(index, (batch + index) / shards) };
        // A batch smaller than the number of shards leaves the first ones empty.
        let shards = (shards.saturating_sub(batch)..shards).into_par_iter().map(shard);
        let gradients: Vec<Gradients> = if self.is_on_gpu {
            let whole = shards.reduce_with(|mut whole, shard| {
                whole.append(&shard);
                whole
            });
            whole.iter().map(|samples| objective.gradients(samples)).collect()
        } else {
            shards.map(|samples| objective.gradients(&samples)).collect()
        };
        // Only a tensor that nothing else holds is updated in place.
        drop(objective);

        let rate = self.learning_rate() as f32;
        self.steps += 1;
        // An inherited model is an average too, which a few noisy steps must not replace.
        let averaged = (self.inherited_steps + self.steps as f64) as f32;
        let newest_share = (1.0 + averaging * averaged).recip();
        let update = |Band { matrix, rows, parts }: Band| -> Band {
            let name = &self.names[matrix];
            let gradient = Gradients::sum(&gradients, name, rows.clone(), &parts[WEIGHT]);
            let is_slow = self.fast_matrix.is_some_and(|fast| fast != name);
            let rate = if is_slow { rate / SLOWER } else { rate };
            let step = Step { number: self.steps, rate, weight_decay, newest_share };
            let take = if self.is_on_gpu { Step::in_burn } else { Step::fused };
            Band { matrix, rows, parts: take(step, parts, gradient) }
        };
        let bands = std::mem::take(&mut self.bands);
        self.bands = if self.is_on_gpu {
            bands.into_iter().map(update).collect()
        } else {
            bands.into_par_iter().with_max_len(1).map(update).collect()
        };
        Losses::mean(&gradients.iter().map(|shard| shard.losses).collect::<Vec<_>>())
    }
}
