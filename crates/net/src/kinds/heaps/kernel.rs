//! The `heaps` net's forward pass: its pooling and its policy, then the layers.

use cairn_core::{HeapMove, HeapMoves, Layout};
use cairn_search::{Inferences, Inputs};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};

use super::{POLICY, VECTORS, factors};
use crate::architecture::{Matrix, VALUE_OUTPUTS};
use crate::kernel::{BLOCK, Forward, Memory, Source, Trunk};
use crate::model::Model;
use crate::rows::{LANES, Rows};

pub struct HeapsKernel {
    pool: HeapPool,
    trunk: Trunk,
}

impl HeapsKernel {
    pub fn new(model: &Model, layout: &Layout) -> Self {
        let weights = model.named_weights();
        let numbering = layout.heap_moves.clone().expect("the model fits the game");
        let pool = HeapPool::new(weights[VECTORS], weights[POLICY], numbering);
        let products = Source::floats(model.architecture.net.width);
        Self { pool, trunk: Trunk::new(model, products, VALUE_OUTPUTS) }
    }
}

impl Forward for HeapsKernel {
    fn run(&self, level: Level, inputs: &Inputs, memory: &mut Memory, results: &mut Inferences) {
        dispatch!(level, simd => {
            let (others, products) = (&mut memory.spare, &mut memory.sums);
            self.pool.apply(simd, inputs, others, products, &mut results.logits);
            memory.units.set(simd, &memory.sums, false, &mut memory.blocks);
            self.trunk.begin(simd, memory);
            self.trunk.finish(simd, inputs, memory, &mut results.estimates);
        });
    }
}

pub struct HeapPool {
    /// What a heap of each size, from 0, multiplies the product by.
    pub factors: Rows,
    /// The factors times the policy's weights.
    pub scores: Rows,
    pub numbering: HeapMoves,
}

impl HeapPool {
    pub fn new(vectors: &Matrix, policy: &Matrix, numbering: HeapMoves) -> Self {
        let (by_size, [largest, width]) = (factors(vectors), vectors.shape);
        let mut factors = Rows::zeros(largest + 1, width.next_multiple_of(BLOCK));
        let mut scores = Rows::zeros(largest + 1, width.next_multiple_of(BLOCK));
        for size in 0..=largest {
            for channel in 0..width {
                let factor = if size == 0 { 1.0 } else { by_size.row(size - 1)[channel] };
                factors.row_mut(size)[channel] = factor;
                scores.row_mut(size)[channel] = factor * policy.values[channel];
            }
        }
        Self { factors, scores, numbering }
    }

    /// Writes each position's product to `products` and appends its moves' logits.
    /// `others` is working memory.
    #[inline(always)]
    pub fn apply<S: Simd>(
        &self,
        simd: S,
        inputs: &Inputs,
        others: &mut Rows,
        products: &mut Rows,
        logits: &mut Vec<f32>,
    ) {
        products.reshape(inputs.len(), self.factors.stride());
        for index in 0..inputs.len() {
            let sizes = self.numbering.heaps(inputs.cells(index));
            self.multiply(simd, sizes, others, products.blocks_mut(index));
            for &mv in inputs.moves(index) {
                let HeapMove { heap, smaller, larger, .. } = self.numbering.read_legal(sizes, mv);
                let parts = self.scores.blocks(larger).iter().zip(self.factors.blocks(smaller));
                let mut sum = f32x16::splat(simd, 0.0);
                for (rest, (score, factor)) in others.blocks(heap).iter().zip(parts) {
                    let score =
                        f32x16::load_array_ref(simd, score) * f32x16::load_array_ref(simd, factor);
                    sum += f32x16::load_array_ref(simd, rest) * score;
                }
                logits.push(sum.reduce_sum());
            }
        }
    }

    /// The product of all the heaps' factors, and in `others` that of all but each.
    #[inline(always)]
    pub fn multiply<S: Simd>(
        &self,
        simd: S,
        sizes: &[i16],
        others: &mut Rows,
        product: &mut [[f32; LANES]],
    ) {
        others.reshape(sizes.len(), self.factors.stride());
        for (block, product) in product.iter_mut().enumerate() {
            let mut prefix = f32x16::splat(simd, 1.0);
            let mut suffix = prefix;
            for (heap, &size) in sizes.iter().enumerate() {
                prefix.store_array(&mut others.blocks_mut(heap)[block]);
                prefix *= f32x16::load_array_ref(simd, &self.factors.blocks(size as usize)[block]);
            }
            prefix.store_array(product);
            for (heap, &size) in sizes.iter().enumerate().rev() {
                let rest = &mut others.blocks_mut(heap)[block];
                (f32x16::load_array_ref(simd, rest) * suffix).store_array(rest);
                suffix *= f32x16::load_array_ref(simd, &self.factors.blocks(size as usize)[block]);
            }
        }
    }
}
