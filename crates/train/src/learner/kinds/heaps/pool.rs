//! Training a `heaps` net's pooling and policy, at a cost that follows the legal moves.
//!
//! burn would copy a row of channels several times for each move. A test holds this equal to it.

use std::ops::Range;

use burn::tensor::Tensor;
use cairn_core::HeapMove;
use cairn_net::kinds::heaps::{GAIN, HeapPool, POLICY, VECTORS};
use cairn_net::{Matrix, Rows, Weights};
use cairn_search::Inputs;
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};

use super::{Heaps, most_moves};
use crate::learner::gradients::{FrontGradients, Gradients, Pass, Shortcut};
use crate::learner::tensors::matrix;

/// Its weights, packed for one step.
pub struct Pool<'a> {
    heaps: &'a Heaps,
    pool: HeapPool,
    policy: Matrix,
    level: Level,
}

/// The loss's slope at each size's factors, and at those times the policy's weights.
struct Slopes {
    factors: Rows,
    scores: Rows,
}

#[inline(always)]
fn load<S: Simd>(simd: S, rows: &Rows, row: usize, block: usize) -> f32x16<S> {
    f32x16::load_array_ref(simd, &rows.blocks(row)[block])
}

#[inline(always)]
fn add<S: Simd>(rows: &mut Rows, row: usize, block: usize, more: f32x16<S>) {
    (load(more.simd, rows, row, block) + more).store_array(&mut rows.blocks_mut(row)[block]);
}

struct PoolGradients {
    vectors: Matrix,
    policy: Matrix,
}

impl FrontGradients for PoolGradients {
    fn add_to(&self, name: &str, rows: Range<usize>, total: &mut Matrix) {
        let whole = if name == VECTORS { &self.vectors } else { &self.policy };
        let part = &whole.values[rows.start * whole.shape[1]..];
        for (total, part) in total.values.iter_mut().zip(part) {
            *total += part;
        }
    }
}

impl Shortcut for Pool<'_> {
    fn covers(&self, name: &str) -> bool {
        name == VECTORS || name == POLICY
    }

    fn gradients(&self, pass: &Pass<'_>) -> Gradients {
        let inputs = pass.samples.inputs();
        let pooled = self.forward(inputs).map(|matrix| pass.leaf(matrix));
        let outputs = self.heaps.after_pool(pooled.clone(), &pass.weights);
        let (mut gradients, slopes) = pass.backward(outputs, pooled);
        gradients.front = Some(Box::new(self.backward(inputs, &slopes.map(matrix))));
        gradients
    }
}

impl<'a> Pool<'a> {
    pub fn new(heaps: &'a Heaps, bands: &Weights<Vec<Tensor<2>>>) -> Self {
        let whole = |name: &str| matrix(Tensor::cat(bands[name].clone(), 0));
        let policy = whole(POLICY);
        let pool = HeapPool::new(&whole(VECTORS), &policy, heaps.numbering.clone());
        Self { heaps, pool, policy, level: cairn_search::simd_level() }
    }

    /// Each position's product, and the logits of its legal moves in order.
    fn forward(&self, inputs: &Inputs) -> [Matrix; 2] {
        let [mut others, mut products] = [Rows::default(), Rows::default()];
        let mut flat = Vec::new();
        dispatch!(self.level, simd => {
            self.pool.apply(simd, inputs, &mut others, &mut products, &mut flat);
        });
        let width = self.policy.shape[1];
        let values =
            (0..inputs.len()).flat_map(|row| &products.row(row)[..width]).copied().collect();
        let columns = most_moves(inputs);
        let mut logits = Matrix::zeros([inputs.len(), columns]);
        for (index, row) in logits.values.chunks_mut(columns).enumerate() {
            row[..inputs.moves(index).len()].copy_from_slice(&flat[inputs.span(index)]);
        }
        [Matrix { shape: [inputs.len(), width], values }, logits]
    }

    /// The gradients of its two matrices, given those of what `forward` gave.
    fn backward(&self, inputs: &Inputs, at_outputs: &[Matrix; 2]) -> PoolGradients {
        let sizes = self.pool.factors.count();
        let width = self.policy.shape[1];
        let zeros = || Rows::zeros(sizes, self.pool.factors.stride());
        let mut slopes = Slopes { factors: zeros(), scores: zeros() };
        dispatch!(self.level, simd => self.add_slopes(simd, inputs, at_outputs, &mut slopes));
        let mut vectors = Matrix::zeros([sizes - 1, width]);
        let mut policy = Matrix::zeros([1, width]);
        for size in 0..sizes {
            for channel in 0..width {
                let factor = self.pool.factors.row(size)[channel];
                let at_score = slopes.scores.row(size)[channel];
                policy.values[channel] += at_score * factor;
                if size > 0 {
                    let at_factor =
                        slopes.factors.row(size)[channel] + at_score * self.policy.values[channel];
                    vectors.values[(size - 1) * width + channel] =
                        at_factor * GAIN * (1.0 - factor * factor);
                }
            }
        }
        PoolGradients { vectors, policy }
    }

    #[inline(always)]
    fn add_slopes<S: Simd>(
        &self,
        simd: S,
        inputs: &Inputs,
        [at_products, at_logits]: &[Matrix; 2],
        slopes: &mut Slopes,
    ) {
        let HeapPool { factors, scores, numbering } = &self.pool;
        let (width, padded) = (self.policy.shape[1], factors.stride());
        let blocks = factors.blocks(0).len();
        let [mut others, mut at_others] = [Rows::default(), Rows::default()];
        let [mut product, mut at_product] = [Rows::zeros(1, padded), Rows::zeros(1, padded)];
        let mut before: Vec<[f32x16<S>; 2]> = Vec::new();
        for index in 0..inputs.len() {
            let sizes = numbering.heaps(inputs.cells(index));
            self.pool.multiply(simd, sizes, &mut others, product.blocks_mut(0));
            at_product.row_mut(0)[..width].copy_from_slice(at_products.row(index));
            at_others.reshape(sizes.len(), padded);
            for heap in 0..sizes.len() {
                at_others.row_mut(heap).fill(0.0);
            }
            for (&mv, &slope) in inputs.moves(index).iter().zip(at_logits.row(index)) {
                let HeapMove { heap, smaller, larger, .. } = numbering.read_legal(sizes, mv);
                for block in 0..blocks {
                    let rest = load(simd, &others, heap, block) * slope;
                    let [score, factor] =
                        [load(simd, scores, larger, block), load(simd, factors, smaller, block)];
                    add(&mut at_others, heap, block, score * factor * slope);
                    add(&mut slopes.scores, larger, block, rest * factor);
                    add(&mut slopes.factors, smaller, block, rest * score);
                }
            }
            // A heap's factor is in the product, and in every other heap's `others`. From each end,
            // carry the product so far, and the slopes so far each times the factors that it has.
            for block in 0..blocks {
                let mut carried = [f32x16::splat(simd, 1.0), load(simd, &at_product, 0, block)];
                before.clear();
                for (heap, &size) in sizes.iter().enumerate() {
                    before.push(carried);
                    let factor = load(simd, factors, size as usize, block);
                    carried = carry(carried, factor, load(simd, &at_others, heap, block));
                }
                carried = [f32x16::splat(simd, 1.0), f32x16::splat(simd, 0.0)];
                for (heap, &size) in sizes.iter().enumerate().rev() {
                    let slope = before[heap][1] * carried[0] + before[heap][0] * carried[1];
                    add(&mut slopes.factors, size as usize, block, slope);
                    let factor = load(simd, factors, size as usize, block);
                    carried = carry(carried, factor, load(simd, &at_others, heap, block));
                }
            }
        }
    }
}

#[inline(always)]
fn carry<S: Simd>(
    [product, slopes]: [f32x16<S>; 2],
    factor: f32x16<S>,
    slope: f32x16<S>,
) -> [f32x16<S>; 2] {
    [product * factor, slopes * factor + slope * product]
}
