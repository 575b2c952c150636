//! The gradient of the loss over one batch.

use std::ops::Range;

use burn::tensor::{Device, Tensor};
use cairn_net::Matrix;

use super::graph::{Graph, Outputs};
use super::pool::{POOL_MATRICES, Pool};
use super::stem::{STEM_MATRICES, Stem, StemGradients};
use super::tensors::{matrix, tensor};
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

/// What computes the network's first matrices.
enum Front<'a> {
    Burn,
    Stem(Stem<'a>),
    Pool(Pool),
}

enum FrontGradients {
    None,
    Stem(StemGradients),
    Pool([Matrix; POOL_MATRICES]),
}

/// The weights at one step, ready to be differentiated.
pub struct Objective<'a> {
    graph: &'a Graph,
    front: Front<'a>,
    /// The matrices that `front` leaves to burn.
    weights: Vec<Tensor<2>>,
    device: Device,
    batch: f32,
}

/// One shard's part of the gradient.
pub struct Gradients {
    front: FrontGradients,
    others: Vec<Tensor<2>>,
}

impl<'a> Objective<'a> {
    /// `matrices` has each matrix as bands of rows. Without `skip_zeros`, burn does everything.
    pub fn new(
        graph: &'a Graph,
        matrices: &[Vec<Tensor<2>>],
        skip_zeros: bool,
        batch: usize,
    ) -> Self {
        let whole = |index: usize| matrix(Tensor::cat(matrices[index].clone(), 0));
        let (front, others) = match (graph.features(), &graph.numbering) {
            (Some(input), _) if skip_zeros => {
                let end = matrices.len() - usize::from(graph.pairs.is_some());
                (
                    Front::Stem(Stem::new(input, graph.pairs.as_ref(), matrices)),
                    &matrices[STEM_MATRICES..end],
                )
            }
            (_, Some(numbering)) if skip_zeros => (
                Front::Pool(Pool::new(whole(0), whole(1), numbering.clone())),
                &matrices[POOL_MATRICES..],
            ),
            _ => (Front::Burn, matrices),
        };

        let weights = others.iter().map(|bands| Tensor::cat(bands.clone(), 0)).collect();
        let device = matrices[0][0].device();
        Self { graph, front, weights, device, batch: batch as f32 }
    }

    pub fn gradients(&self, samples: &Samples) -> (Gradients, Losses) {
        // Each shard gets leaves of its own, so that the threads share no graph.
        let leaf = |tensor: Tensor<2>| -> Tensor<2> { tensor.autodiff().require_grad() };
        let mut leaves: Vec<Tensor<2>> = self.weights.iter().cloned().map(leaf).collect();
        let inputs = samples.inputs();
        let weights = leaves.len();
        match &self.front {
            Front::Burn => {
                let (others, losses) =
                    self.differentiate(self.graph.forward(&leaves, inputs), samples, &leaves);
                (Gradients { front: FrontGradients::None, others }, losses)
            }
            Front::Stem(stem) => {
                let (product, trace) = stem.forward(inputs);
                leaves.push(leaf(tensor(product, &self.device)));
                let outputs =
                    self.graph.after_stem(leaves[weights].clone(), &leaves[..weights], inputs);
                let (mut others, losses) = self.differentiate(outputs, samples, &leaves);
                let front = stem.backward(trace, others.remove(weights));
                (Gradients { front: FrontGradients::Stem(front), others }, losses)
            }
            Front::Pool(pool) => {
                let pooled = pool.forward(inputs).map(|matrix| leaf(tensor(matrix, &self.device)));
                leaves.extend(pooled.clone());
                let outputs = self.graph.after_pool(pooled, &leaves[..weights], inputs);
                let (mut others, losses) = self.differentiate(outputs, samples, &leaves);
                let front =
                    pool.backward(inputs, &[(); 2].map(|()| matrix(others.remove(weights))));
                (Gradients { front: FrontGradients::Pool(front), others }, losses)
            }
        }
    }

    fn differentiate(
        &self,
        outputs: Outputs,
        samples: &Samples,
        leaves: &[Tensor<2>],
    ) -> (Vec<Tensor<2>>, Losses) {
        let [policy, value, margin] = self.graph.losses(outputs, samples);
        let mean =
            |sum: &Tensor<1>| -> f32 { sum.clone().into_scalar::<f32>() / samples.len() as f32 };
        let losses = Losses { policy: mean(&policy), value: mean(&value), margin: mean(&margin) };

        let mut gradients = ((policy + value + margin) / self.batch).backward();
        let gradient = |leaf: &Tensor<2>| -> Tensor<2> {
            leaf.grad_remove(&mut gradients).expect("every leaf reaches the loss")
        };
        (leaves.iter().map(gradient).collect(), losses)
    }
}

impl Gradients {
    /// The gradient of `band`, which is these `rows` of a matrix. Shards are summed in order.
    pub fn sum(shards: &[Self], matrix: usize, rows: Range<usize>, band: &Tensor<2>) -> Tensor<2> {
        let covered = match shards[0].front {
            FrontGradients::None => 0,
            FrontGradients::Stem(_) => STEM_MATRICES,
            FrontGradients::Pool(_) => POOL_MATRICES,
        };
        if let Some(index) =
            matrix.checked_sub(covered).filter(|&index| index < shards[0].others.len())
        {
            let part = |shard: &Self| shard.others[index].clone().narrow(0, rows.start, rows.len());
            return shards.iter().map(part).reduce(|a, b| a + b).expect("a batch has a shard");
        }
        let mut total = Matrix::zeros(band.dims());
        for shard in shards {
            match &shard.front {
                FrontGradients::Stem(stem) => stem.add_to(matrix, rows.clone(), &mut total),
                FrontGradients::Pool(whole) => {
                    let part = &whole[matrix].values[rows.start * total.shape[1]..];
                    total.values.iter_mut().zip(part).for_each(|(total, part)| *total += part);
                }
                FrontGradients::None => {}
            }
        }
        tensor(total, &band.device())
    }
}
