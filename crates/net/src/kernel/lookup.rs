//! The `mlp`'s first layer. Whatever the input code, it is a sum of one table row for each cell.

use cairn_search::Inputs;
use fearless_simd::Simd;

use super::units::Units;
use crate::architecture::{Architecture, Matrix};
use crate::panels::{Panels, Sum};

pub struct Lookup {
    /// A row for each count of each cell. The first cell's rows include the bias.
    table: Panels,
    /// Each cell that the layer sees, and the row of its count 0.
    origins: Vec<(usize, isize)>,
}

impl Lookup {
    pub fn new(architecture: &Architecture, [weight, bias]: &[Matrix; 2]) -> Self {
        let (input, width) = (architecture.features(), architecture.net.width);
        let cells = || architecture.cells.iter().enumerate().filter(|(cell, _)| input.sees(*cell));
        let rows = cells().map(|(_, &(least, greatest))| (least..=greatest).len()).sum();
        let (mut table, mut origins, mut next) = (Panels::zeros([rows, width]), Vec::new(), 0);
        for (cell, &(least, greatest)) in cells() {
            for count in least..=greatest {
                let mut row =
                    if origins.is_empty() { bias.values.clone() } else { vec![0.0; width] };
                input.each_feature(cell, count, |feature, factor| {
                    row.iter_mut().zip(weight.row(feature)).for_each(|(sum, w)| *sum += factor * w);
                });
                table.set_rows(next, width, &row);
                next += 1;
            }
            origins.push((cell, next as isize - 1 - isize::from(greatest)));
        }
        Self { table, origins }
    }

    /// `rows` is working memory.
    #[inline(always)]
    pub fn apply<S: Simd>(
        &self,
        simd: S,
        inputs: &Inputs,
        rows: &mut Vec<usize>,
        output: &mut Units,
    ) {
        rows.clear();
        for index in 0..inputs.len() {
            let cells = inputs.cells(index);
            let row =
                |&(cell, origin): &(usize, isize)| (origin + isize::from(cells[cell])) as usize;
            rows.extend(self.origins.iter().map(row));
        }
        output.reshape(inputs.len(), self.table.count());
        for panel in 0..self.table.count() {
            let table = self.table.panel(panel);
            for (index, rows) in rows.chunks_exact(self.origins.len()).enumerate() {
                let mut sum = Sum::new(simd);
                for &row in rows {
                    sum.add(1.0, &table[row]);
                }
                output.set_relu(index, panel, sum);
            }
        }
    }
}
