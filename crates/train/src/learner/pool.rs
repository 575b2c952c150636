//! Training a `heaps` net's pooling and policy, at a cost that follows the legal moves.
//!
//! burn would copy a row of channels several times for each move. A test holds this equal to it.

use cairn_core::{HeapMove, HeapMoves};
use cairn_net::{HEAP_GAIN, HeapPool, Matrix, Rows};
use cairn_search::Inputs;
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};

/// The matrices that the pool covers: the heap vectors and the policy's weights.
pub const POOL_MATRICES: usize = 2;

/// Its weights, packed for one step.
pub struct Pool {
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

/// The most legal moves that any position has.
pub fn most_moves(inputs: &Inputs) -> usize {
    (0..inputs.len()).map(|row| inputs.moves(row).len()).max().unwrap_or(0)
}

impl Pool {
    pub fn new(mut vectors: Matrix, policy: Matrix, numbering: HeapMoves) -> Self {
        vectors.values.iter_mut().for_each(|value| *value = (HEAP_GAIN * *value).tanh());
        Self { pool: HeapPool::new(&vectors, &policy, numbering), policy, level: Level::new() }
    }

    /// Each position's product, and the logits of its legal moves in order.
    pub fn forward(&self, inputs: &Inputs) -> [Matrix; 2] {
        let [mut others, mut products] = [Rows::default(), Rows::default()];
        let mut flat = Vec::new();
        dispatch!(self.level, simd => self.pool.apply(simd, inputs, &mut others, &mut products, &mut flat));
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
    pub fn backward(&self, inputs: &Inputs, at_outputs: &[Matrix; 2]) -> [Matrix; 2] {
        let sizes = self.pool.factors.count();
        let width = self.policy.shape[1];
        let mut slopes =
            Slopes { factors: Rows::zeros(sizes, width), scores: Rows::zeros(sizes, width) };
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
                        at_factor * HEAP_GAIN * (1.0 - factor * factor);
                }
            }
        }
        [vectors, policy]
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
        let width = self.policy.shape[1];
        let blocks = factors.blocks(0).len();
        let [mut others, mut at_others] = [Rows::default(), Rows::default()];
        let [mut product, mut at_product] = [Rows::zeros(1, width), Rows::zeros(1, width)];
        let mut before: Vec<[f32x16<S>; 2]> = Vec::new();
        for index in 0..inputs.len() {
            let sizes = numbering.heaps(inputs.cells(index));
            self.pool.multiply(simd, sizes, &mut others, product.blocks_mut(0));
            at_product.row_mut(0)[..width].copy_from_slice(at_products.row(index));
            at_others.reshape(sizes.len(), width);
            (0..sizes.len()).for_each(|heap| at_others.row_mut(heap).fill(0.0));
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
                    carried = carry(
                        carried,
                        load(simd, factors, size as usize, block),
                        load(simd, &at_others, heap, block),
                    );
                }
                carried = [f32x16::splat(simd, 1.0), f32x16::splat(simd, 0.0)];
                for (heap, &size) in sizes.iter().enumerate().rev() {
                    add(
                        &mut slopes.factors,
                        size as usize,
                        block,
                        before[heap][1] * carried[0] + before[heap][0] * carried[1],
                    );
                    carried = carry(
                        carried,
                        load(simd, factors, size as usize, block),
                        load(simd, &at_others, heap, block),
                    );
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
