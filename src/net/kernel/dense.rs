//! The output layer, which is narrow, so several rows share each load of its weights.

use fearless_simd::{f32x16, prelude::*};

use super::rows::{LANES, Rows};
use crate::net::architecture::Matrix;

/// Rows in a tile. Six blocks of sums, one of weights and an input fill AVX2's 16 registers.
const TILE_ROWS: usize = 6;

pub struct Dense {
    /// A row for each block of outputs: its weights for every input in turn, then its bias.
    panels: Rows,
    inputs: usize,
}

impl Dense {
    pub fn new([weight, bias]: &[Matrix; 2]) -> Self {
        let [inputs, outputs] = weight.shape;
        let mut panels = Rows::zeros(outputs.div_ceil(LANES), (inputs + 1) * LANES);
        for (input, row) in weight.values.chunks(outputs).chain([bias.row(0)]).enumerate() {
            for (panel, block) in row.chunks(LANES).enumerate() {
                panels.blocks_mut(panel)[input][..block.len()].copy_from_slice(block);
            }
        }
        Self { panels, inputs }
    }

    #[inline(always)]
    pub fn apply<S: Simd>(&self, simd: S, input: &Rows, output: &mut Rows) {
        let rows = input.count();
        output.reshape(rows, self.panels.count() * LANES);
        for panel in 0..self.panels.count() {
            if rows < TILE_ROWS {
                for row in 0..rows {
                    self.tile::<S, 1>(simd, input, output, row, panel);
                }
                continue;
            }
            // The last tile overlaps the one before it, which is cheaper than single rows.
            for row in (0..rows).step_by(TILE_ROWS) {
                self.tile::<S, TILE_ROWS>(simd, input, output, row.min(rows - TILE_ROWS), panel);
            }
        }
    }

    #[inline(always)]
    fn tile<S: Simd, const ROWS: usize>(
        &self,
        simd: S,
        input: &Rows,
        output: &mut Rows,
        first: usize,
        panel: usize,
    ) {
        let (weights, bias) = self.panels.blocks(panel).split_at(self.inputs);
        let inputs: [&[f32]; ROWS] =
            std::array::from_fn(|row| &input.row(first + row)[..weights.len()]);
        let mut sums = [f32x16::load_array_ref(simd, &bias[0]); ROWS];
        for (index, weight) in weights.iter().enumerate() {
            let weight = f32x16::load_array_ref(simd, weight);
            for (sum, input) in sums.iter_mut().zip(inputs) {
                *sum = weight.mul_add(input[index], *sum);
            }
        }
        for (row, sum) in sums.into_iter().enumerate() {
            sum.store_array(&mut output.blocks_mut(first + row)[panel]);
        }
    }
}
