//! The table of pairs, packed for adding to the second layer.

use cairn_search::Inputs;
use fearless_simd::Simd;

use crate::architecture::Matrix;
use crate::pairs::Pairs;
use crate::panels::{Panels, Sum};

pub struct PairTable {
    pairs: Pairs,
    table: Panels,
    /// The additions for one position.
    pub work: usize,
}

/// The rows that each position of a batch picks.
pub struct Picks<'a> {
    table: &'a Panels,
    rows: &'a [usize],
    each: usize,
}

impl PairTable {
    pub fn new(pairs: Pairs, weight: &Matrix) -> Self {
        let mut table = Panels::zeros(weight.shape);
        table.set_rows(0, weight.shape[1], &weight.values);
        Self { work: pairs.count() * weight.shape[1], pairs, table }
    }

    /// `rows` is working memory.
    #[inline(always)]
    pub fn pick<'a>(&'a self, inputs: &Inputs, rows: &'a mut Vec<usize>) -> Picks<'a> {
        rows.clear();
        for index in 0..inputs.len() {
            self.pairs.pick(inputs.cells(index), rows);
        }
        Picks { table: &self.table, rows, each: self.pairs.count() }
    }
}

impl Picks<'_> {
    #[inline(always)]
    pub fn add_to<S: Simd>(&self, sum: &mut Sum<S>, panel: usize, position: usize) {
        let panel = self.table.panel(panel);
        for &row in &self.rows[position * self.each..][..self.each] {
            sum.add(1.0, &panel[row]);
        }
    }
}
