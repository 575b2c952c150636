//! The `mlp`'s first layer. Whatever the input code, it is a sum of one table row for each cell.

use fearless_simd::{f32x16, prelude::*};

use super::rows::{LANES, Rows};
use crate::evaluator::Positions;
use crate::net::architecture::{Architecture, Matrix};

pub struct Lookup {
    /// A row for each count of each cell. The first cell's rows include the bias.
    table: Rows,
    /// For each cell, the row of the count 0.
    origins: Vec<isize>,
}

impl Lookup {
    pub fn new(architecture: &Architecture, [weight, bias]: &[Matrix; 2]) -> Self {
        let input = architecture.input();
        let rows =
            architecture.cells.iter().map(|&(least, greatest)| (least..=greatest).len()).sum();
        let mut table = Rows::zeros(rows, architecture.net.width);
        let (mut origins, mut next) = (Vec::new(), 0);
        for (cell, &(least, greatest)) in architecture.cells.iter().enumerate() {
            origins.push(next as isize - isize::from(least));
            for count in least..=greatest {
                let row = table.row_mut(next);
                let mut add = |values: &[f32], factor: f32| {
                    row.iter_mut().zip(values).for_each(|(sum, value)| *sum += factor * value);
                };
                add(bias.row(0), f32::from(cell == 0));
                input.each_feature(cell, count, |feature, value| add(weight.row(feature), value));
                next += 1;
            }
        }
        Self { table, origins }
    }

    #[inline(always)]
    pub fn apply<S: Simd>(&self, simd: S, positions: &Positions, output: &mut Rows) {
        output.reshape(positions.len(), self.table.stride());
        for index in 0..positions.len() {
            let cells = positions.cells(index);
            let (groups, rest) = output.blocks_mut(index).as_chunks_mut::<4>();
            let grouped = 4 * groups.len();
            for (group, blocks) in groups.iter_mut().enumerate() {
                self.sum(simd, cells, 4 * group, blocks);
            }
            for (offset, block) in rest.iter_mut().enumerate() {
                self.sum(simd, cells, grouped + offset, std::array::from_mut(block));
            }
        }
    }

    /// Sums `N` blocks of the cells' rows, starting at block `first`.
    #[inline(always)]
    fn sum<S: Simd, const N: usize>(
        &self,
        simd: S,
        cells: &[i16],
        first: usize,
        output: &mut [[f32; LANES]; N],
    ) {
        let mut sums = [f32x16::splat(simd, 0.0); N];
        for (origin, &count) in self.origins.iter().zip(cells) {
            let blocks = &self.table.blocks((origin + isize::from(count)) as usize)[first..][..N];
            for (sum, block) in sums.iter_mut().zip(blocks) {
                *sum += f32x16::load_array_ref(simd, block);
            }
        }
        for (sum, block) in sums.into_iter().zip(output) {
            sum.max(0.0).store_array(block);
        }
    }
}
