//! The table of pairs in the kernel, rewritten so that empty pits cost nothing.
//!
//! A pair's row is split into its row with both cells empty, what each cell adds alone, and what is
//! left. The first parts of all the pairs make one row, and each cell's parts one more for each
//! count. Then only the cells that are not empty pick rows, which halves their number.

use cairn_search::Inputs;
use fearless_simd::Simd;

use super::Pairs;
use crate::architecture::Matrix;
use crate::kernel::{BLOCK, Memory, Table, add_scaled, table_scale};
use crate::rows::Rows;

/// Rows that are picked at once.
const GROUP: usize = 16;

pub struct PairTable {
    pairs: Pairs,
    /// For each paired cell, the level at which it is empty.
    empty: Vec<usize>,
    /// A feature is a cell at a level. Every two have the row that [`row_of`] gives, and one alone
    /// has its row with itself. The row of the empty board comes first.
    table: Table,
    /// What each column's sum is a multiple of.
    steps: Rows,
}

#[inline(always)]
fn row_of(earlier: u32, later: u32) -> u32 {
    1 + later * (later + 1) / 2 + earlier
}

impl PairTable {
    pub fn new(pairs: Pairs, weight: &Matrix) -> Self {
        let (cells, levels, width) = (pairs.cells(), pairs.levels(), weight.shape[1]);
        let empty: Vec<usize> = (0..cells).map(|cell| pairs.level(cell, 0)).collect();
        let scales = scales(weight, levels * levels, pairs.count() + cells + 1);
        let features = (cells * levels) as u32;
        let mut table = Table::zeros(row_of(0, features) as usize, width);
        let (mut base, mut alone) = (vec![0.0; width], vec![vec![0.0; width]; cells * levels]);
        let (mut blocks, mut rest) = (weight.values.chunks(levels * levels * width), base.clone());
        for first in 0..cells {
            for (second, block) in (first + 1..cells).zip(&mut blocks) {
                let row = |a: usize, b: usize| &block[(a * levels + b) * width..][..width];
                let neither = row(empty[first], empty[second]);
                base.iter_mut().zip(neither).for_each(|(sum, part)| *sum += part);
                for a in 0..levels {
                    let only_first = row(a, empty[second]);
                    add_difference(&mut alone[first * levels + a], only_first, neither);
                    add_difference(&mut alone[second * levels + a], row(empty[first], a), neither);
                    for b in 0..levels {
                        rest.copy_from_slice(row(a, b));
                        add_difference(&mut rest, neither, row(empty[first], b));
                        rest.iter_mut().zip(only_first).for_each(|(sum, part)| *sum -= part);
                        let index =
                            row_of((first * levels + a) as u32, (second * levels + b) as u32);
                        table.set_row(index as usize, &rest, &scales);
                    }
                }
            }
        }
        table.set_row(0, &base, &scales);
        for (feature, row) in (0..).zip(&alone) {
            table.set_row(row_of(feature, feature) as usize, row, &scales);
        }

        let mut steps = Rows::zeros(1, width.next_multiple_of(BLOCK));
        steps.row_mut(0).iter_mut().zip(scales).for_each(|(step, scale)| *step = scale.recip());
        Self { pairs, empty, table, steps }
    }

    /// Adds each position's rows to `memory.sums`.
    #[inline(always)]
    pub fn add<S: Simd>(&self, simd: S, inputs: &Inputs, memory: &mut Memory) {
        // The table is too large for the near caches. With every row known, many load at once.
        self.pick(inputs, memory);
        let (Memory { blocks, sums, rows, ends, multiply_adds, .. }, mut start) = (memory, 0);
        for (index, &end) in ends.iter().enumerate() {
            self.table.sum(simd, &rows[start..end], blocks);
            add_scaled(simd, sums.blocks_mut(index), blocks, self.steps.blocks(0), 1.0);
            start = end;
        }
        *multiply_adds += (start * self.steps.stride()) as u64;
    }

    /// Lists each position's rows, and where they end.
    #[inline(always)]
    fn pick(&self, inputs: &Inputs, Memory { rows, ends, features, .. }: &mut Memory) {
        let room = inputs.len() * (1 + self.empty.len() * (self.empty.len() + 1) / 2) + GROUP;
        rows.resize(rows.len().max(room), 0);
        features.resize(self.empty.len() + GROUP, 0);
        ends.clear();
        let mut end = 0;
        for index in 0..inputs.len() {
            let (levels, mut count) = (self.pairs.levels_of(inputs.cells(index)), 0);
            for (cell, (level, &empty)) in levels.zip(&self.empty).enumerate() {
                features[count] = (cell * self.pairs.levels() + level) as u32;
                count += usize::from(level != empty);
            }
            rows[end] = 0;
            end += 1;
            for later in 0..count {
                // Whole groups are written, and the next ones overwrite what is too much.
                let origin = row_of(0, features[later]);
                for first in (0..=later).step_by(GROUP) {
                    let group: [u32; GROUP] =
                        *features[first..].first_chunk().expect("it is padded");
                    rows[end + first..][..GROUP]
                        .copy_from_slice(&group.map(|earlier| origin + earlier));
                }
                end += later + 1;
            }
            ends.push(end);
        }
    }
}

fn add_difference(sums: &mut [f32], plus: &[f32], minus: &[f32]) {
    for (sum, (plus, minus)) in sums.iter_mut().zip(plus.iter().zip(minus)) {
        *sum += plus - minus;
    }
}

/// For each column, from the most that one row of each pair can add up to.
fn scales(weight: &Matrix, rows_of_a_pair: usize, terms: usize) -> Vec<f32> {
    let width = weight.shape[1];
    let mut bounds = vec![0.0; width];
    for block in weight.values.chunks(rows_of_a_pair * width) {
        let mut largest = vec![0.0_f32; width];
        for row in block.chunks(width) {
            largest.iter_mut().zip(row).for_each(|(most, value)| *most = most.max(value.abs()));
        }
        bounds.iter_mut().zip(largest).for_each(|(bound, most)| *bound += most);
    }
    bounds.into_iter().map(|bound| table_scale(bound, terms)).collect()
}
