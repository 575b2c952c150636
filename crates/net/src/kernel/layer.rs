//! A layer after the front. Most of its inputs are zero after a ReLU, and are skipped.

use fearless_simd::Simd;

use super::units::Units;
use crate::architecture::Matrix;
use crate::panels::{GROUP, Panels, SPAN, Strip, Sum, set_bits};
use crate::rows::{LANES, Rows};

/// It sums `N` blocks of outputs at a time.
pub struct Layer<const N: usize> {
    /// A row for each input, then the bias.
    weights: Panels<N>,
    outputs: usize,
}

/// `relu(xW + b)`, with `x` added inside if `W` is square.
pub type Hidden = Layer<GROUP>;
/// `xW + b`.
pub type Output = Layer<1>;

/// The rows of a table that are added to a layer's sums, `each` for a position.
pub struct Picks<'a> {
    pub table: &'a Panels,
    pub rows: &'a [usize],
    pub each: usize,
}

impl<const N: usize> Layer<N> {
    pub fn pack([weight, bias]: [&Matrix; 2]) -> Self {
        let [inputs, outputs] = weight.shape;
        let mut weights = Panels::zeros([inputs + 1, outputs]);
        weights.set_rows(0, outputs, &weight.values);
        weights.set_rows(inputs, outputs, &bias.values);
        Self { weights, outputs }
    }

    #[inline(always)]
    pub fn multiply_adds(&self, input: &Units, picks: Option<&Picks<'_>>) -> u64 {
        (input.active() + picks.map_or(0, |picks| picks.rows.len() as u64)) * self.outputs as u64
    }

    #[inline(always)]
    fn sum<S: Simd>(simd: S, panel: &[Strip<N>], input: &Units, row: usize) -> Sum<S, N> {
        let (weights, bias) = panel.split_at(panel.len() - 1);
        let (values, mut sum) = (&input.values.row(row)[..weights.len()], Sum::new(simd));
        sum.add(1.0, &bias[0]);
        for (word, &mask) in input.masks(row).iter().enumerate() {
            for index in set_bits(mask) {
                sum.add(values[word * SPAN + index], &weights[word * SPAN + index]);
            }
        }
        sum
    }
}

impl Hidden {
    pub fn new(matrices: [&Matrix; 2]) -> Self {
        let (mut layer, [inputs, outputs]) = (Self::pack(matrices), matrices[0].shape);
        if inputs == outputs {
            layer.weights.add_identity(inputs);
        }
        layer
    }

    #[inline(always)]
    pub fn apply<S: Simd>(
        &self,
        simd: S,
        input: &Units,
        picks: Option<Picks<'_>>,
        output: &mut Units,
    ) {
        output.reshape(input.values.count(), self.weights.count());
        for index in 0..self.weights.count() {
            let panel = self.weights.panel(index);
            for row in 0..input.values.count() {
                let mut sum = Self::sum(simd, panel, input, row);
                if let Some(Picks { table, rows, each }) = picks {
                    let table = table.panel(index);
                    for &picked in &rows[row * each..][..each] {
                        sum.add(1.0, &table[picked]);
                    }
                }
                output.set_relu(row, index, sum);
            }
        }
    }
}

impl Output {
    #[inline(always)]
    pub fn apply<S: Simd>(&self, simd: S, input: &Units, output: &mut Rows) {
        output.reshape(input.values.count(), self.weights.count() * LANES);
        for index in 0..self.weights.count() {
            let panel = self.weights.panel(index);
            for row in 0..input.values.count() {
                let strip = std::array::from_mut(&mut output.blocks_mut(row)[index]);
                Self::sum(simd, panel, input, row).store(strip);
            }
        }
    }
}
