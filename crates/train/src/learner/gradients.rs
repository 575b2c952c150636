//! The gradient of the loss over one batch.

use std::ops::Range;

use burn::tensor::Tensor;
use cairn_net::{Matrix, Weights};

use super::graph::{Graph, Outputs};
use super::loss::{Loss, Losses};
use super::tensors::tensor;
use crate::samples::Samples;

/// A network's front, worked out on the processor with less arithmetic than burn would do.
pub trait Shortcut: Sync {
    /// Whether it works out this matrix's gradient. burn does the others.
    fn covers(&self, name: &str) -> bool;

    fn gradients(&self, pass: &Pass<'_>) -> Gradients;
}

/// The gradients of the matrices that a [`Shortcut`] covers.
pub trait FrontGradients: Send + Sync {
    /// Adds some rows of one matrix's gradient to `total`.
    fn add_to(&self, name: &str, rows: Range<usize>, total: &mut Matrix);
}

/// One shard's part of the gradient.
pub struct Gradients {
    pub losses: Losses,
    pub front: Option<Box<dyn FrontGradients>>,
    others: Weights<Tensor<2>>,
}

/// The weights at one step, ready to be differentiated.
pub struct Objective<'a> {
    graph: &'a dyn Graph,
    loss: &'a Loss,
    shortcut: Option<Box<dyn Shortcut + 'a>>,
    /// The matrices that are left to burn.
    weights: Weights<Tensor<2>>,
    batch: f32,
}

impl<'a> Objective<'a> {
    /// `bands` has each matrix as bands of rows. Without `skip_zeros`, burn does everything.
    pub fn new(
        graph: &'a dyn Graph,
        loss: &'a Loss,
        mut bands: Weights<Vec<Tensor<2>>>,
        skip_zeros: bool,
        batch: usize,
    ) -> Self {
        let shortcut = skip_zeros.then(|| graph.shortcut(&bands));
        if let Some(shortcut) = &shortcut {
            bands.retain(|name, _| !shortcut.covers(name));
        }
        let weights =
            bands.into_iter().map(|(name, bands)| (name, Tensor::cat(bands, 0))).collect();
        Self { graph, loss, shortcut, weights, batch: batch as f32 }
    }

    pub fn gradients(&self, samples: &Samples) -> Gradients {
        // Each shard gets leaves of its own, so that the threads share no graph.
        let mut weights = self.weights.clone();
        for weight in weights.values_mut() {
            *weight = weight.clone().autodiff().require_grad();
        }
        let pass = Pass { weights, samples, objective: self };
        match &self.shortcut {
            Some(shortcut) => shortcut.gradients(&pass),
            None => pass.backward(self.graph.forward(&pass.weights, samples.inputs()), []).0,
        }
    }
}

/// burn's part in the gradient of one shard.
pub struct Pass<'a> {
    pub weights: Weights<Tensor<2>>,
    pub samples: &'a Samples,
    objective: &'a Objective<'a>,
}

impl Pass<'_> {
    /// Hands burn something that a shortcut has worked out.
    pub fn leaf(&self, matrix: Matrix) -> Tensor<2> {
        let weight = self.objective.weights.values().next().expect("burn has the output's bias");
        tensor(matrix, &weight.device()).autodiff().require_grad()
    }

    /// The gradients of its weights, and those of `leaves`.
    pub fn backward<const N: usize>(
        &self,
        outputs: Outputs,
        leaves: [Tensor<2>; N],
    ) -> (Gradients, [Tensor<2>; N]) {
        let [policy, value, margin] = self.objective.loss.terms(outputs, self.samples);
        let mean = |sum: &Tensor<1>| sum.clone().into_scalar::<f32>() / self.samples.len() as f32;
        let losses = Losses { policy: mean(&policy), value: mean(&value), margin: mean(&margin) };

        let mut all = ((policy + value + margin) / self.objective.batch).backward();
        let mut gradient = |leaf: &Tensor<2>| -> Tensor<2> {
            leaf.grad_remove(&mut all).expect("every leaf reaches the loss")
        };
        let others = self.weights.iter().map(|(name, leaf)| (name.clone(), gradient(leaf)));
        let gradients = Gradients { losses, front: None, others: others.collect() };
        (gradients, leaves.each_ref().map(gradient))
    }
}

impl Gradients {
    /// The gradient of `band`, which is these `rows` of a matrix. Shards are summed in order.
    pub fn sum(shards: &[Self], name: &str, rows: Range<usize>, band: &Tensor<2>) -> Tensor<2> {
        if shards[0].others.contains_key(name) {
            let part = |shard: &Self| shard.others[name].clone().narrow(0, rows.start, rows.len());
            return shards.iter().map(part).reduce(|a, b| a + b).expect("a batch has a shard");
        }
        let mut total = Matrix::zeros(band.dims());
        for front in shards.iter().flat_map(|shard| &shard.front) {
            front.add_to(name, rows.clone(), &mut total);
        }
        tensor(total, &band.device())
    }
}
