//! A layer after the front, with 16-bit weights, activations and sums.

use fearless_simd::{f32x16, prelude::*};

use super::table::{BLOCK, Block, TINY, Table};
use super::units::{LENGTH, Units};
use crate::architecture::Matrix;
use crate::config::MAX_WIDTH;
use crate::rows::{LANES, Rows};

/// The greatest Euclidean length of a column. No sum is greater than the product of the lengths
/// (Cauchy and Schwarz), plus a half for each rounded term, and that fits with room to spare.
const COLUMN_LENGTH: f32 = 62_000.0;
const _: () = assert!(LENGTH * COLUMN_LENGTH / 65_536.0 + (MAX_WIDTH / 2) as f32 <= 32_400.0);

/// One input of a layer.
#[derive(Clone, Copy)]
pub struct Source {
    /// Its row of the weights.
    pub row: usize,
    /// What its value is a multiple of, besides the position's own step.
    pub step: f32,
}

impl Source {
    /// Units that were floats.
    pub fn floats(count: usize) -> Vec<Self> {
        (0..count).map(|row| Self { row, step: 1.0 }).collect()
    }
}

/// `xW + b`. Inputs that are zero, as most are after a ReLU, cost nothing.
pub struct Layer {
    weights: Table,
    /// For each output, what its sum is a multiple of, and then its bias.
    columns: Rows,
}

impl Layer {
    /// Keeps the first `outputs` columns.
    pub fn new(weight: &Matrix, bias: &Matrix, sources: &[Source], outputs: usize) -> Self {
        let mut rows = Vec::with_capacity(sources.len() * outputs);
        for source in sources {
            rows.extend(weight.row(source.row)[..outputs].iter().map(|value| value * source.step));
        }
        let (mut largest, mut squares) = (vec![TINY; outputs], vec![0.0_f32; outputs]);
        for row in rows.chunks(outputs) {
            for (value, (largest, squares)) in row.iter().zip(largest.iter_mut().zip(&mut squares))
            {
                *largest = largest.max(value.abs());
                *squares += value * value;
            }
        }
        let (mut columns, mut scales) =
            (Rows::zeros(2, outputs.next_multiple_of(BLOCK)), Vec::new());
        for column in 0..outputs {
            let most = f32::from(i16::MAX) / largest[column];
            scales.push(most.min(COLUMN_LENGTH / squares[column].sqrt()));
            columns.row_mut(0)[column] = 65_536.0 / scales[column];
            columns.row_mut(1)[column] = bias.values[column];
        }
        // The units are padded to whole blocks too.
        let mut weights = Table::zeros(sources.len().next_multiple_of(BLOCK), outputs);
        for (index, row) in rows.chunks(outputs).enumerate() {
            weights.set_row(index, row, &scales);
        }
        Self { weights, columns }
    }

    /// With its padding.
    pub fn outputs(&self) -> usize {
        self.columns.stride()
    }

    /// `sums` is working memory.
    #[inline(always)]
    pub fn apply<S: Simd>(&self, simd: S, input: &Units, sums: &mut Vec<Block>, output: &mut Rows) {
        output.reshape(input.count(), self.outputs());
        for position in 0..input.count() {
            let (active, floats) = (input.of(position), output.blocks_mut(position));
            self.weights.sum(simd, &active, sums);
            floats.copy_from_slice(self.columns.blocks(1));
            add_scaled(simd, floats, sums, self.columns.blocks(0), active.step);
        }
    }
}

/// Adds to each float its sum, times its own step and a common one.
#[inline(always)]
pub fn add_scaled<S: Simd>(
    simd: S,
    floats: &mut [[f32; LANES]],
    sums: &[Block],
    steps: &[[f32; LANES]],
    step: f32,
) {
    let pairs = floats.as_chunks_mut::<2>().0.iter_mut().zip(steps.as_chunks::<2>().0);
    for ((floats, steps), block) in pairs.zip(sums) {
        let (low, high) = block.load(simd).widen();
        for (half, sums) in [low, high].into_iter().enumerate() {
            let steps = f32x16::load_array_ref(simd, &steps[half]) * step;
            let before = f32x16::load_array_ref(simd, &floats[half]);
            (before + sums.to_float::<f32x16<S>>() * steps).store_array(&mut floats[half]);
        }
    }
}
