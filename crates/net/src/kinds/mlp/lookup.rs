//! The `mlp`'s first layer in the kernel. Whatever the input code, it is a sum of 16-bit rows: the
//! bias, and one for each cell that is not empty.

use cairn_search::Inputs;
use fearless_simd::prelude::*;

use super::features;
use crate::architecture::{Architecture, Matrix};
use crate::kernel::{BLOCK, Memory, Source, Table, table_scale};

/// A unit that never exceeds this is left out. Weight decay brings unused ones down to nothing.
const DEAD: f32 = 1e-4;

pub struct Lookup {
    /// The bias, then a row for each count of each cell.
    table: Table,
    /// Each cell that the layer sees, and the row of its count 0.
    origins: Vec<(usize, i32)>,
}

impl Lookup {
    /// With the units that it keeps, which are those that some position can turn on.
    pub fn new(architecture: &Architecture, weight: &Matrix, bias: &Matrix) -> (Self, Vec<Source>) {
        let (input, width) = (features(architecture), architecture.net.width);
        let (mut rows, mut origins) = (bias.values.clone(), Vec::new());
        let (mut floors, mut ceilings) = (rows.clone(), rows.clone());
        for (cell, &(least, greatest)) in architecture.cells.iter().enumerate() {
            if !input.sees(cell) {
                continue;
            }
            origins.push((cell, (rows.len() / width) as i32 - i32::from(least)));
            let (mut lowest, mut highest) = (vec![f32::MAX; width], vec![f32::MIN; width]);
            for count in least..=greatest {
                let mut row = vec![0.0; width];
                input.each_feature(cell, count, |feature, factor| {
                    for (sum, weight) in row.iter_mut().zip(weight.row(feature)) {
                        *sum += factor * weight;
                    }
                });
                for unit in 0..width {
                    lowest[unit] = lowest[unit].min(row[unit]);
                    highest[unit] = highest[unit].max(row[unit]);
                }
                rows.extend(row);
            }
            for unit in 0..width {
                floors[unit] += lowest[unit];
                ceilings[unit] += highest[unit];
            }
        }

        let live: Vec<usize> = (0..width).filter(|&unit| ceilings[unit] > DEAD).collect();
        let bound = |&unit: &usize| -> f32 { ceilings[unit].max(-floors[unit]) };
        // The next layer is most exact with one scale for all, so only large units get their own.
        let usual = live.iter().map(bound).sum::<f32>() / live.len() as f32;
        let scale = |unit: &usize| table_scale(bound(unit).max(usual), 1 + origins.len());
        let scales: Vec<f32> = live.iter().map(scale).collect();
        let source = |(&row, scale): (&usize, &f32)| Source { row, step: scale.recip() };
        let units: Vec<Source> = live.iter().zip(&scales).map(source).collect();
        let (mut table, mut kept) = (Table::zeros(rows.len() / width, units.len()), Vec::new());
        for (index, row) in rows.chunks(width).enumerate() {
            kept.clear();
            kept.extend(units.iter().map(|unit| row[unit.row]));
            table.set_row(index, &kept, &scales);
        }
        (Self { table, origins }, units)
    }

    /// Fills `memory.units`.
    #[inline(always)]
    pub fn apply<S: Simd>(&self, simd: S, inputs: &Inputs, memory: &mut Memory) {
        let Memory { units, blocks, rows, multiply_adds, .. } = memory;
        units.begin(inputs.len(), self.table.stride());
        rows.resize(rows.len().max(1 + self.origins.len()), 0);
        rows[0] = 0;
        for index in 0..inputs.len() {
            let (cells, mut count) = (inputs.cells(index), 1);
            for &(cell, origin) in &self.origins {
                rows[count] = (origin + i32::from(cells[cell])) as u32;
                count += usize::from(cells[cell] != 0);
            }
            self.table.sum(simd, &rows[..count], blocks);
            units.push_relu(simd, blocks);
            *multiply_adds += (count * self.table.stride() * BLOCK) as u64;
        }
    }
}
