//! Training an `mlp`'s stem: the first layer, the weights that read it, and the table of pairs.
//!
//! They are most of the network, but a position turns on few features and few units. burn would
//! multiply all the zeros, so this works out the stem's product and its gradients without them.
//! A test holds them equal to burn's.

use std::ops::Range;

use burn::tensor::Tensor;
use cairn_net::kinds::mlp::{INPUT_BIAS, INPUT_WEIGHT, PAIRS};
use cairn_net::{Matrix, Weights};
use cairn_search::{Inputs, simd_level};
use fearless_simd::{Level, dispatch};

use super::Mlp;
use super::panels::Panels;
use super::sparse::{Entry, Sparse};
use crate::learner::gradients::{FrontGradients, Gradients, Pass, Shortcut};
use crate::learner::tensors::with_values;

/// The stem's weights, packed for one step.
pub struct Stem<'a> {
    mlp: &'a Mlp,
    /// A row for each feature, then the bias.
    first: Panels,
    second: Panels,
    pairs: Option<Panels>,
    /// The shape of the second.
    shape: [usize; 2],
    level: Level,
}

/// The stem's gradients as pairs of factors, to be multiplied out a few rows at a time.
struct StemGradients {
    /// The features, and the loss's slope at each unit.
    first: [Sparse; 2],
    /// The units, and the loss's slope at the stem's product.
    second: (Sparse, Panels),
    /// The positions that picked each row of the table of pairs.
    picks: Option<Sparse>,
    level: Level,
}

impl<'a> Stem<'a> {
    pub fn new(mlp: &'a Mlp, bands: &Weights<Vec<Tensor<2>>>) -> Self {
        let input = [&bands[INPUT_WEIGHT][..], &bands[INPUT_BIAS]].concat();
        let (((first, _), (mut second, shape)), pairs) = rayon::join(
            || rayon::join(|| pack(&input), || pack(&bands[&mlp.second.weight])),
            || bands.get(PAIRS).map(|table| pack(table).0),
        );
        if shape[0] == shape[1] && !mlp.hidden.is_empty() {
            second.add_identity(shape[0]);
        }
        Self { mlp, first, second, pairs, shape, level: simd_level() }
    }

    /// A row for each position, whose last column is the bias's 1.
    fn features(&self, inputs: &Inputs) -> Sparse {
        let (bias, mut entries) = (self.mlp.features.count(), Vec::new());
        for row in 0..inputs.len() {
            let mut set = |column: usize, value: f32| {
                entries.push(Entry { row: row as u32, column: column as u32, value });
            };
            self.mlp.features.each_feature_of(inputs.cells(row), &mut set);
            set(bias, 1.0);
        }
        Sparse::new([inputs.len(), bias + 1], entries.iter().copied())
    }
}

impl Shortcut for Stem<'_> {
    fn covers(&self, name: &str) -> bool {
        [INPUT_WEIGHT, INPUT_BIAS, &self.mlp.second.weight, PAIRS].contains(&name)
    }

    fn gradients(&self, pass: &Pass<'_>) -> Gradients {
        let (inputs, level) = (pass.samples.inputs(), self.level);
        let (features, rows) = (self.features(inputs), inputs.len());
        // The first layer's activations times the next layer's weights, plus the rows of the pairs.
        let mut product = Matrix::zeros([rows, self.shape[1]]);
        let mut units = dispatch!(level, simd => {
            let units = features.relu_of_product(simd, &self.first, self.shape[0]);
            units.add_product(simd, 0..rows, &self.second, &mut product);
            units
        });
        let mut picks = None;
        if let (Some(pairs), Some(table)) = (&self.mlp.pairs, &self.pairs) {
            let mut columns = Vec::with_capacity(rows * pairs.count());
            pairs.pick_all(inputs, &mut columns);
            let ones = Sparse::of_ones(&columns, pairs.count(), pairs.rows());
            dispatch!(level, simd => ones.add_product(simd, 0..rows, table, &mut product));
            picks = Some(ones.transposed());
        }

        let product = pass.leaf(product);
        let outputs = self.mlp.after_stem(product.clone(), &pass.weights);
        let (mut gradients, slopes) = pass.backward(outputs, [product]);

        let ((slopes, _), by_unit) = (pack(&slopes), units.transposed());
        dispatch!(level, simd => units.refill(simd, &slopes, &self.second));
        let (first, second) = ([features.transposed(), units], (by_unit, slopes));
        gradients.front = Some(Box::new(StemGradients { first, second, picks, level }));
        gradients
    }
}

impl FrontGradients for StemGradients {
    fn add_to(&self, name: &str, rows: Range<usize>, total: &mut Matrix) {
        let ([features, unit_slopes], (units, slopes)) = (&self.first, &self.second);
        let bias = features.rows() - 1;
        let factor = match (name, &self.picks) {
            (INPUT_WEIGHT, _) => return features.add_sparse_product(rows, unit_slopes, total),
            (INPUT_BIAS, _) => {
                return features.add_sparse_product(bias..bias + 1, unit_slopes, total);
            }
            (PAIRS, Some(picks)) => picks,
            _ => units,
        };
        dispatch!(self.level, simd => factor.add_product(simd, rows, slopes, total));
    }
}

/// The bands, one below another, and their shape together.
fn pack(bands: &[Tensor<2>]) -> (Panels, [usize; 2]) {
    let shape = [bands.iter().map(|band| band.dims()[0]).sum(), bands[0].dims()[1]];
    let (mut panels, mut first) = (Panels::zeros(shape), 0);
    for band in bands {
        with_values(band.clone(), |values| panels.set_rows(first, shape[1], values));
        first += band.dims()[0];
    }
    (panels, shape)
}
