//! The `heaps` net's pooling and policy.

use cairn_core::Layout;
use cairn_search::Inputs;
use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use crate::architecture::Matrix;
use crate::rows::Rows;

pub struct HeapPool {
    /// What a heap of each size, from 0, multiplies the product by.
    factors: Rows,
    /// The factors times the policy's weights.
    scores: Rows,
    heap_moves: Vec<(usize, usize)>,
}

impl HeapPool {
    /// `by_size` has the factors of the sizes from 1 up.
    pub fn new(by_size: &Matrix, policy: &Matrix, layout: &Layout) -> Self {
        let [largest, width] = by_size.shape;
        let (mut factors, mut scores) =
            (Rows::zeros(largest + 1, width), Rows::zeros(largest + 1, width));
        for size in 0..=largest {
            for channel in 0..width {
                let factor = size.checked_sub(1).map_or(1.0, |row| by_size.row(row)[channel]);
                factors.row_mut(size)[channel] = factor;
                scores.row_mut(size)[channel] = factor * policy.values[channel];
            }
        }
        Self { factors, scores, heap_moves: layout.heap_moves() }
    }

    /// Writes each position's product to `products` and appends its moves' logits.
    /// `others` is working memory: for each heap, the product of all the rest.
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
        others.reshape(inputs.width(), self.factors.stride());
        for index in 0..inputs.len() {
            let sizes = inputs.cells(index);
            for (block, product) in products.blocks_mut(index).iter_mut().enumerate() {
                let (mut prefix, mut suffix) = (f32x16::splat(simd, 1.0), f32x16::splat(simd, 1.0));
                for (heap, &size) in sizes.iter().enumerate() {
                    prefix.store_array(&mut others.blocks_mut(heap)[block]);
                    prefix *=
                        f32x16::load_array_ref(simd, &self.factors.blocks(size as usize)[block]);
                }
                prefix.store_array(product);
                for (heap, &size) in sizes.iter().enumerate().rev() {
                    let rest = &mut others.blocks_mut(heap)[block];
                    (f32x16::load_array_ref(simd, rest) * suffix).store_array(rest);
                    suffix *=
                        f32x16::load_array_ref(simd, &self.factors.blocks(size as usize)[block]);
                }
            }
            for mv in inputs.moves(index) {
                let (heap, take) = self.heap_moves[mv.index()];
                let scores = self.scores.blocks(sizes[heap] as usize - take);
                let mut sum = f32x16::splat(simd, 0.0);
                for (rest, score) in others.blocks(heap).iter().zip(scores) {
                    let score = f32x16::load_array_ref(simd, score);
                    sum = f32x16::load_array_ref(simd, rest).mul_add(score, sum);
                }
                logits.push(sum.reduce_sum());
            }
        }
    }
}
