//! The gradient of the loss over one batch.

use std::ops::Range;

use burn::tensor::{Device, Tensor};
use cairn_net::Matrix;

use super::graph::{Graph, Outputs, tensor};
use super::stem::{STEM_MATRICES, Stem, StemGradients};
use crate::samples::Samples;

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

/// The weights at one step, ready to be differentiated.
pub struct Objective<'a> {
    graph: &'a Graph,
    stem: Option<Stem<'a>>,
    /// The matrices that `stem` leaves to burn.
    weights: Vec<Tensor<2>>,
    device: Device,
    batch: f32,
    sparsity: f32,
}

/// One shard's part of the gradient.
pub struct Gradients {
    stem: Option<StemGradients>,
    others: Vec<Tensor<2>>,
}

impl<'a> Objective<'a> {
    /// `matrices` has each matrix as bands of rows. Without `skip_zeros`, burn does everything.
    pub fn new(
        graph: &'a Graph,
        matrices: &[Vec<Tensor<2>>],
        skip_zeros: bool,
        batch: usize,
        sparsity: f32,
    ) -> Self {
        let stem = graph.features().filter(|_| skip_zeros).map(|input| Stem::new(input, matrices));
        let others = &matrices[if stem.is_some() { STEM_MATRICES } else { 0 }..];
        let weights = others.iter().map(|bands| Tensor::cat(bands.clone(), 0)).collect();
        let device = matrices[0][0].device();
        Self { graph, stem, weights, device, batch: batch as f32, sparsity }
    }

    pub fn gradients(&self, samples: &Samples) -> (Gradients, Losses) {
        // Each shard gets leaves of its own, so that the threads share no graph.
        let leaf = |tensor: Tensor<2>| -> Tensor<2> { tensor.autodiff().require_grad() };
        let mut leaves: Vec<Tensor<2>> = self.weights.iter().cloned().map(leaf).collect();
        let Some(stem) = &self.stem else {
            let outputs = self.graph.forward(&leaves, samples.inputs());
            let (others, losses) = self.differentiate(outputs, samples, &leaves);
            return (Gradients { stem: None, others }, losses);
        };
        let (product, trace) = stem.forward(samples.inputs());
        let product = leaf(tensor(product, &self.device));
        let outputs = self.graph.after_stem(product.clone(), &leaves, samples.inputs());
        leaves.push(product);
        let (mut others, losses) = self.differentiate(outputs, samples, &leaves);
        let slopes = others.pop().expect("the product is the last leaf");
        let stem = Some(stem.backward(trace, slopes, self.sparsity / self.batch));
        (Gradients { stem, others }, losses)
    }

    fn differentiate(
        &self,
        mut outputs: Outputs,
        samples: &Samples,
        leaves: &[Tensor<2>],
    ) -> (Vec<Tensor<2>>, Losses) {
        let penalty = outputs.activity.take().map(|activity| activity * self.sparsity);
        let [policy, value, margin] = self.graph.losses(outputs, samples);
        let mean =
            |sum: &Tensor<1>| -> f32 { sum.clone().into_scalar::<f32>() / samples.len() as f32 };
        let losses = Losses { policy: mean(&policy), value: mean(&value), margin: mean(&margin) };
        let total = penalty.into_iter().fold(policy + value + margin, |sum, part| sum + part);
        let mut gradients = (total / self.batch).backward();
        let gradient = |leaf: &Tensor<2>| -> Tensor<2> {
            leaf.grad_remove(&mut gradients).expect("every leaf reaches the loss")
        };
        (leaves.iter().map(gradient).collect(), losses)
    }
}

impl Gradients {
    /// The gradient of `band`, which is these `rows` of a matrix. Shards are summed in order.
    pub fn sum(shards: &[Self], matrix: usize, rows: Range<usize>, band: &Tensor<2>) -> Tensor<2> {
        let covered = if shards[0].stem.is_some() { STEM_MATRICES } else { 0 };
        if let Some(index) = matrix.checked_sub(covered) {
            let part = |shard: &Self| shard.others[index].clone().narrow(0, rows.start, rows.len());
            return shards.iter().map(part).reduce(|a, b| a + b).expect("a batch has a shard");
        }
        let mut total = Matrix::zeros(band.dims());
        for stem in shards.iter().filter_map(|shard| shard.stem.as_ref()) {
            stem.add_to(matrix, rows.clone(), &mut total);
        }
        tensor(total, &band.device())
    }
}
