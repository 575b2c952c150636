//! A fully connected layer, computed in register tiles.

use fearless_simd::{f32x16, prelude::*};

use crate::net::architecture::Matrix;

/// Floats in a block: one AVX-512 register, two of AVX2 or four of NEON.
pub const LANES: usize = 16;
/// Rows in a tile. Six blocks of sums, one of weights and an input fill AVX2's 16 registers.
const TILE_ROWS: usize = 6;

/// Rows of floats, each padded with zeros to whole blocks and aligned to a cache line.
#[derive(Clone, Default)]
pub struct Rows {
    floats: Vec<f32>,
    /// Where the first row starts.
    skip: usize,
    count: usize,
    stride: usize,
}

impl Rows {
    pub fn zeros(count: usize, width: usize) -> Self {
        let mut rows = Self::default();
        rows.reshape(count, width);
        rows
    }

    /// Leaves the contents arbitrary.
    #[inline]
    pub fn reshape(&mut self, count: usize, width: usize) {
        (self.count, self.stride) = (count, width.next_multiple_of(LANES));
        let needed = count * self.stride + LANES;
        if self.floats.len() < needed {
            self.floats.resize(needed, 0.0);
            self.skip = self.floats.as_ptr().align_offset(4 * LANES).min(LANES);
        }
    }

    #[inline(always)]
    pub fn stride(&self) -> usize {
        self.stride
    }

    #[inline(always)]
    pub fn row(&self, index: usize) -> &[f32] {
        &self.floats[self.skip + index * self.stride..][..self.stride]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, index: usize) -> &mut [f32] {
        &mut self.floats[self.skip + index * self.stride..][..self.stride]
    }

    #[inline(always)]
    pub fn blocks(&self, index: usize) -> &[[f32; LANES]] {
        self.row(index).as_chunks().0
    }

    #[inline(always)]
    pub fn blocks_mut(&mut self, index: usize) -> &mut [[f32; LANES]] {
        self.row_mut(index).as_chunks_mut().0
    }
}

pub struct Dense {
    /// A row for each block of outputs: its weights for every input in turn, then its bias.
    panels: Rows,
    inputs: usize,
    outputs: usize,
    /// Results are raised to this: 0 for a ReLU.
    floor: f32,
}

impl Dense {
    pub fn linear([weight, bias]: &[Matrix; 2]) -> Self {
        let [inputs, outputs] = weight.shape;
        let mut panels = Rows::zeros(outputs.div_ceil(LANES), (inputs + 1) * LANES);
        for (input, row) in weight.values.chunks(outputs).chain([bias.row(0)]).enumerate() {
            for (panel, block) in row.chunks(LANES).enumerate() {
                panels.blocks_mut(panel)[input][..block.len()].copy_from_slice(block);
            }
        }
        Self { panels, inputs, outputs, floor: f32::MIN }
    }

    /// `relu(x + xW + b)`. Adding the identity to `W` makes the skip connection free.
    pub fn residual(layer: &[Matrix; 2]) -> Self {
        let mut dense = Self { floor: 0.0, ..Self::linear(layer) };
        for index in 0..dense.inputs {
            dense.panels.blocks_mut(index / LANES)[index][index % LANES] += 1.0;
        }
        dense
    }

    #[inline(always)]
    pub fn apply<S: Simd>(&self, simd: S, input: &Rows, output: &mut Rows) {
        output.reshape(input.count, self.outputs);
        let (rows, panels) = (input.count, self.panels.count);
        let tiled = rows - rows % TILE_ROWS;
        // A panel stays in the first-level cache while all the rows pass over it.
        for panel in 0..panels {
            for row in (0..tiled).step_by(TILE_ROWS) {
                self.tile::<S, TILE_ROWS, 1>(simd, input, output, row, panel);
            }
            match rows - tiled {
                5 => self.tile::<S, 5, 1>(simd, input, output, tiled, panel),
                4 => self.tile::<S, 4, 1>(simd, input, output, tiled, panel),
                3 => self.tile::<S, 3, 1>(simd, input, output, tiled, panel),
                _ => {}
            }
        }
        // One or two rows are too few to hide the latency of a multiply-add; several panels do it.
        for row in (tiled..rows).filter(|_| rows - tiled < 3) {
            let grouped = panels - panels % 4;
            for panel in (0..grouped).step_by(4) {
                self.tile::<S, 1, 4>(simd, input, output, row, panel);
            }
            for panel in grouped..panels {
                self.tile::<S, 1, 1>(simd, input, output, row, panel);
            }
        }
    }

    #[inline(always)]
    #[expect(
        clippy::needless_range_loop,
        reason = "constant bounds are what keeps sums in registers"
    )]
    fn tile<S: Simd, const ROWS: usize, const PANELS: usize>(
        &self,
        simd: S,
        input: &Rows,
        output: &mut Rows,
        row: usize,
        panel: usize,
    ) {
        let count = self.inputs;
        let mut inputs: [&[f32]; ROWS] = [&[]; ROWS];
        for r in 0..ROWS {
            inputs[r] = &input.row(row + r)[..count];
        }
        let mut weights: [&[[f32; LANES]]; PANELS] = [&[]; PANELS];
        let mut sums = [[f32x16::splat(simd, 0.0); ROWS]; PANELS];
        for p in 0..PANELS {
            let blocks = self.panels.blocks(panel + p);
            weights[p] = &blocks[..count];
            sums[p] = [f32x16::load_array_ref(simd, &blocks[count]); ROWS];
        }
        for k in 0..count {
            for p in 0..PANELS {
                let weight = f32x16::load_array_ref(simd, &weights[p][k]);
                for r in 0..ROWS {
                    sums[p][r] = weight.mul_add(inputs[r][k], sums[p][r]);
                }
            }
        }
        for p in 0..PANELS {
            for r in 0..ROWS {
                sums[p][r].max(self.floor).store_array(&mut output.blocks_mut(row + r)[panel + p]);
            }
        }
    }
}
