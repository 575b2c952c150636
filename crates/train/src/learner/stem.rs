//! Training an `mlp`'s stem: the first layer, the weights that read it, and the table of pairs.
//!
//! They are most of the network, but a position turns on few features and few units. burn would
//! multiply all the zeros, so this works out the stem's product and its gradients without them.
//! A test holds them equal to burn's.

use std::ops::Range;

use burn::tensor::Tensor;
use cairn_net::{Features, Matrix, Pairs, Panels};
use cairn_search::Inputs;
use fearless_simd::{Level, dispatch};

use super::sparse::{Entry, Sparse};
use super::tensors::with_values;

/// The matrices that the stem covers: the first layer's weight and bias, and the next weight.
pub const STEM_MATRICES: usize = 3;

/// The stem's weights, packed for one step.
pub struct Stem<'a> {
    input: &'a Features,
    /// A row for each feature, then the bias.
    first: Panels,
    second: Panels,
    pairs: Option<(&'a Pairs, Panels)>,
    /// The shape of the second.
    shape: [usize; 2],
    level: Level,
}

/// What the backward pass needs of the forward one, with a row for each position.
pub struct Trace {
    features: Sparse,
    units: Sparse,
    picks: Option<Sparse>,
}

/// The stem's gradients as pairs of factors, to be multiplied out a few rows at a time.
pub struct StemGradients {
    /// The features, and the loss's slope at each unit.
    first: [Sparse; 2],
    /// The units, and the loss's slope at the stem's product.
    second: (Sparse, Panels),
    /// The positions that picked each row of the table of pairs.
    picks: Option<Sparse>,
    level: Level,
}

impl<'a> Stem<'a> {
    /// `matrices` has each matrix as bands of rows.
    pub fn new(input: &'a Features, pairs: Option<&'a Pairs>, matrices: &[Vec<Tensor<2>>]) -> Self {
        let (((first, _), (mut second, shape)), pairs) = rayon::join(
            || rayon::join(|| pack(&matrices[..2].concat()), || pack(&matrices[2])),
            || pairs.zip(matrices.last()).map(|(pairs, table)| (pairs, pack(table).0)),
        );
        if shape[0] == shape[1] && matrices.len() > STEM_MATRICES + 1 {
            second.add_identity(shape[0]);
        }
        Self { input, first, second, pairs, shape, level: Level::new() }
    }

    /// The first layer's activations times the next layer's weights, plus the rows of the pairs.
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
        let picks = self.pairs.as_ref().map(|(pairs, table)| {
            let picks = picks(pairs, inputs);
            dispatch!(self.level, simd => picks.add_product(simd, 0..rows, table, &mut product));
            picks
        });
        (product, Trace { features, units, picks })
    }

    /// `slopes` is the loss's gradient at the product.
    pub fn backward(&self, trace: Trace, slopes: Tensor<2>) -> StemGradients {
        let Trace { features, mut units, picks } = trace;
        let ((slopes, _), by_unit) = (pack(&[slopes]), units.transposed());
        dispatch!(self.level, simd => units.refill(simd, &slopes, &self.second));
        let first = [features.transposed(), units];
        let picks = picks.as_ref().map(Sparse::transposed);
        StemGradients { first, second: (by_unit, slopes), picks, level: self.level }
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
            _ => {
                let factor =
                    self.picks.as_ref().filter(|_| matrix >= STEM_MATRICES).unwrap_or(units);
                dispatch!(self.level, simd => factor.add_product(simd, rows, slopes, total));
            }
        }
    }
}

/// A row for each position, with a 1 for each row of the table that it picks.
fn picks(pairs: &Pairs, inputs: &Inputs) -> Sparse {
    let mut columns = Vec::with_capacity(inputs.len() * pairs.count());
    (0..inputs.len()).for_each(|index| pairs.pick(inputs.cells(index), &mut columns));
    Sparse::of_ones(&columns, pairs.count(), pairs.rows())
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
