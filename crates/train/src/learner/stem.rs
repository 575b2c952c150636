//! Training an `mlp`'s stem: the first layer and the weights that read it.
//!
//! They are most of the network, but a position turns on few features and few units. burn would
//! multiply all the zeros, so this works out the stem's product and its gradients without them.
//! A test holds them equal to burn's.

use std::ops::Range;

use burn::tensor::Tensor;
use cairn_net::{Features, Matrix, Panels};
use cairn_search::Inputs;
use fearless_simd::{Level, dispatch};

use super::graph::with_values;
use super::sparse::{Entry, Sparse};

/// The matrices that the stem covers: the first layer's weight and bias, and the next weight.
pub const STEM_MATRICES: usize = 3;

/// The stem's weights, packed for one step.
pub struct Stem<'a> {
    input: &'a Features,
    /// A row for each feature, then the bias.
    first: Panels,
    second: Panels,
    /// The shape of the second.
    shape: [usize; 2],
    level: Level,
}

/// What the backward pass needs of the forward one, with a row for each position.
pub struct Trace {
    features: Sparse,
    units: Sparse,
}

/// The stem's gradients as pairs of factors, to be multiplied out a few rows at a time.
pub struct StemGradients {
    /// The features, and the loss's slope at each unit.
    first: [Sparse; 2],
    /// The units, and the loss's slope at the stem's product.
    second: (Sparse, Panels),
    level: Level,
}

impl<'a> Stem<'a> {
    /// `matrices` has each matrix as bands of rows.
    pub fn new(input: &'a Features, matrices: &[Vec<Tensor<2>>]) -> Self {
        let ((first, _), (mut second, shape)) =
            rayon::join(|| pack(&matrices[..2].concat()), || pack(&matrices[2]));
        if shape[0] == shape[1] && matrices.len() > STEM_MATRICES + 1 {
            second.add_identity(shape[0]);
        }
        Self { input, first, second, shape, level: Level::new() }
    }

    /// The first layer's activations times the next layer's weights.
    pub fn forward(&self, inputs: &Inputs) -> (Matrix, Trace) {
        let (rows, bias) = (inputs.len(), self.input.count());
        let mut entries = Vec::new();
        for row in 0..rows {
            let mut set = |column: usize, value: f32| {
                entries.push(Entry { row: row as u32, column: column as u32, value });
            };
            self.input.each_feature_of(inputs.cells(row), &mut set);
            set(bias, 1.0);
        }
        let features = Sparse::new([rows, bias + 1], entries.iter().copied());
        let mut product = Matrix::zeros([rows, self.shape[1]]);
        let units = dispatch!(self.level, simd => {
            let units = features.relu_of_product(simd, &self.first, self.shape[0]);
            units.add_product(simd, 0..rows, &self.second, &mut product);
            units
        });
        (product, Trace { features, units })
    }

    /// `slopes` is the loss's gradient at the product. Each activation also costs `penalty`.
    pub fn backward(&self, trace: Trace, slopes: Tensor<2>, penalty: f32) -> StemGradients {
        let Trace { features, mut units } = trace;
        let ((slopes, _), by_unit) = (pack(&[slopes]), units.transposed());
        dispatch!(self.level, simd => units.refill(simd, &slopes, &self.second, penalty));
        let first = [features.transposed(), units];
        StemGradients { first, second: (by_unit, slopes), level: self.level }
    }
}

impl StemGradients {
    /// Adds some rows of one matrix's gradient to `total`.
    pub fn add_to(&self, matrix: usize, rows: Range<usize>, total: &mut Matrix) {
        let ([features, unit_slopes], (units, slopes)) = (&self.first, &self.second);
        let bias = features.rows() - 1;
        match matrix {
            0 => features.add_sparse_product(rows, unit_slopes, total),
            1 => features.add_sparse_product(bias..bias + 1, unit_slopes, total),
            _ => dispatch!(self.level, simd => units.add_product(simd, rows, slopes, total)),
        }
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
