//! A hidden layer, `relu(x + xW + b)`. Most of `x` is zero after a ReLU, and is skipped.

use fearless_simd::{f32x16, prelude::*};

use super::rows::{LANES, Rows};
use crate::net::architecture::Matrix;

/// Blocks of outputs that are summed together: enough to hide the latency of a multiply-add.
const GROUP: usize = 4;
/// Inputs in one word of a mask.
const WORD: usize = u64::BITS as usize;

pub struct Hidden {
    /// A row for each group of outputs: its weights for every input in turn, then its bias.
    panels: Rows,
    width: usize,
}

impl Hidden {
    pub fn new([weight, bias]: &[Matrix; 2]) -> Self {
        let (width, span) = (weight.shape[0], GROUP * LANES);
        let mut panels = Rows::zeros(width.div_ceil(span), (width + 1) * span);
        for (input, row) in weight.values.chunks(width).chain([bias.row(0)]).enumerate() {
            for (output, value) in row.iter().enumerate() {
                // Adding the identity to the weights makes the skip connection free.
                panels.row_mut(output / span)[input * span + output % span] =
                    value + f32::from(input == output);
            }
        }
        Self { panels, width }
    }

    /// `masks` is working memory: a bit for each input that is not zero.
    #[inline(always)]
    pub fn apply<S: Simd>(&self, simd: S, input: &Rows, masks: &mut Vec<u64>, output: &mut Rows) {
        masks.clear();
        for row in 0..input.count() {
            for blocks in input.blocks(row).chunks(WORD / LANES) {
                let mut mask = 0;
                for (index, block) in blocks.iter().enumerate() {
                    let zeros = f32x16::load_array_ref(simd, block).simd_eq(0.0).to_bitmask();
                    mask |= (zeros ^ ((1 << LANES) - 1)) << (LANES * index);
                }
                masks.push(mask);
            }
        }

        output.reshape(input.count(), self.panels.count() * GROUP * LANES);
        // A panel stays in the first-level cache while all the rows pass over it.
        for panel in 0..self.panels.count() {
            let (weights, bias) =
                self.panels.blocks(panel).as_chunks::<GROUP>().0.split_at(self.width);
            for (row, masks) in masks.chunks_exact(input.stride().div_ceil(WORD)).enumerate() {
                let values = &input.row(row)[..weights.len()];
                let mut sums = [f32x16::splat(simd, 0.0); GROUP];
                for (sum, block) in sums.iter_mut().zip(&bias[0]) {
                    *sum = f32x16::load_array_ref(simd, block);
                }
                for (word, mut mask) in masks.iter().copied().enumerate() {
                    while mask != 0 {
                        let index = word * WORD + mask.trailing_zeros() as usize;
                        mask &= mask - 1;
                        for (sum, block) in sums.iter_mut().zip(&weights[index]) {
                            *sum = f32x16::load_array_ref(simd, block).mul_add(values[index], *sum);
                        }
                    }
                }
                for (sum, block) in sums
                    .into_iter()
                    .zip(&mut output.blocks_mut(row).as_chunks_mut::<GROUP>().0[panel])
                {
                    sum.max(0.0).store_array(block);
                }
            }
        }
    }
}
