//! The `mlp`'s forward pass.

use cairn_search::{Inferences, Inputs};
use fearless_simd::{Level, Simd, dispatch};

use super::{INPUT_BIAS, INPUT_WEIGHT, PAIRS, Pairs, features, pairs};
use crate::architecture::{Architecture, Matrix, VALUE_OUTPUTS};
use crate::kernel::{Forward, Memory, Trunk, Units};
use crate::model::Model;
use crate::panels::{Panels, Sum};

pub struct MlpKernel {
    lookup: Lookup,
    pairs: Option<(Pairs, Panels)>,
    trunk: Trunk,
}

impl MlpKernel {
    pub fn new(model: &Model) -> Self {
        let weights = model.named_weights();
        let lookup = Lookup::new(&model.architecture, weights[INPUT_WEIGHT], weights[INPUT_BIAS]);
        let pairs = pairs(&model.architecture).map(|pairs| {
            let Matrix { shape, values } = weights[PAIRS];
            let mut table = Panels::zeros(*shape);
            table.set_rows(0, shape[1], values);
            (pairs, table)
        });
        Self { lookup, pairs, trunk: Trunk::new(model) }
    }
}

impl Forward for MlpKernel {
    fn run(&self, level: Level, inputs: &Inputs, memory: &mut Memory, results: &mut Inferences) {
        dispatch!(level, simd => {
            self.lookup.apply(simd, inputs, &mut memory.rows, &mut memory.units);
            let mut table = None;
            if let Some((pairs, rows)) = &self.pairs {
                pairs.pick_all(inputs, &mut memory.rows);
                table = Some((rows, pairs.count()));
            }
            self.trunk.apply(simd, inputs, table, memory, &mut results.estimates);
        });
        for index in 0..inputs.len() {
            let logits = &memory.spare.values.row(index)[VALUE_OUTPUTS..];
            results.logits.extend(inputs.moves(index).iter().map(|mv| logits[mv.index()]));
        }
    }
}

/// The first layer. Whatever the input code, it is a sum of one table row for each cell.
struct Lookup {
    /// A row for each count of each cell. The first cell's rows include the bias.
    table: Panels,
    /// Each cell that the layer sees, and the row of its count 0.
    origins: Vec<(usize, isize)>,
}

impl Lookup {
    fn new(architecture: &Architecture, weight: &Matrix, bias: &Matrix) -> Self {
        let (input, width) = (features(architecture), architecture.net.width);
        let cells = || architecture.cells.iter().enumerate().filter(|(cell, _)| input.sees(*cell));
        let rows = cells().map(|(_, &(least, greatest))| (least..=greatest).len()).sum();
        let (mut table, mut origins, mut next) = (Panels::zeros([rows, width]), Vec::new(), 0);
        for (cell, &(least, greatest)) in cells() {
            for count in least..=greatest {
                let mut row =
                    if origins.is_empty() { bias.values.clone() } else { vec![0.0; width] };
                input.each_feature(cell, count, |feature, factor| {
                    for (sum, weight) in row.iter_mut().zip(weight.row(feature)) {
                        *sum += factor * weight;
                    }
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
    fn apply<S: Simd>(&self, simd: S, inputs: &Inputs, rows: &mut Vec<usize>, output: &mut Units) {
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
