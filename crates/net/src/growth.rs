//! Making a network larger without changing what it computes.
//!
//! New units begin as in an untrained network, but no old unit reads them. A new layer is all
//! zeros, so that its skip connection alone speaks.

use cairn_core::{Result, require};

use crate::architecture::{Architecture, Matrix};
use crate::config::{NetConfig, NetKind};

/// Where a network's matrices lie in a larger one's.
pub struct Embedding {
    /// For each matrix of the larger: that of the smaller, unless its layer is new.
    sources: Vec<Option<usize>>,
    /// Whether the first matrix has a row for each size of heap, and not for each input.
    has_heap_vectors: bool,
}

impl Embedding {
    /// Fails unless `larger` is `smaller` with as many units and layers, or more.
    pub fn new(smaller: &Architecture, larger: &Architecture) -> Result<Self> {
        let [from, to] = [&smaller.net, &larger.net];
        let NetConfig { width, depth, neck, neck_depth, half, .. } = *to;
        let pairs = if from.pairs == 0 { to.pairs } else { from.pairs };
        let move_margins = from.move_margins || to.move_margins;
        require!(
            NetConfig { width, depth, neck, neck_depth, pairs, move_margins, half, ..from.clone() }
                == *to,
            "a run that starts from a model can change only net.width, net.depth, net.neck, \
             net.neck_depth and net.half, and turn on net.pairs and net.move_margins"
        );
        let sizes = |net: &NetConfig| [net.width, net.depth, net.neck, net.neck_depth];
        let keys = ["width", "depth", "neck", "neck_depth"];
        for ((key, old), new) in keys.into_iter().zip(sizes(from)).zip(sizes(to)) {
            require!(
                new >= old,
                "net.{key} can grow from the model's {old}, but not fall to {new}"
            );
        }
        require!(
            from.has_neck() == to.has_neck(),
            "the model's layers {} narrow, so net.neck must be {} net.width",
            if from.has_neck() { "do" } else { "do not" },
            if from.has_neck() { "below" } else { "at least" }
        );

        require!(
            smaller.pairs().is_none() || (from.depth == 0) == (to.depth == 0),
            "the model's pairs feed the layer that narrows, so net.depth must stay 0"
        );

        // The stem and the wide layers, the narrow ones, and the output.
        let wide = 1 + from.depth;
        let output = smaller.widths().len();
        let mut layers: Vec<Option<usize>> = (0..wide).map(Some).collect();
        layers.resize(1 + to.depth, None);
        layers.extend((wide..output).map(Some));
        layers.resize(larger.widths().len(), None);
        layers.push(Some(output));
        let matrices = |layer: Option<usize>| [0, 1].map(|part| Some(2 * layer? + part));
        let mut sources: Vec<Option<usize>> = layers.into_iter().flat_map(matrices).collect();
        sources.extend(larger.pairs().map(|_| smaller.pairs().map(|_| 2 * output + 2)));
        Ok(Self { sources, has_heap_vectors: to.kind == NetKind::Heaps })
    }

    /// The larger network's matrices, given the smaller's and those of an untrained larger one.
    pub fn apply(&self, old: &[Matrix], untrained: &[Matrix]) -> Vec<Matrix> {
        let mut grown = untrained.to_vec();
        for (index, (matrix, source)) in grown.iter_mut().zip(&self.sources).enumerate() {
            let Some(old) = source.map(|source| &old[source]) else {
                matrix.values.fill(0.0);
                continue;
            };
            let [rows, columns] = old.shape;
            for (number, row) in matrix.values.chunks_mut(matrix.shape[1]).enumerate() {
                if number < rows {
                    row[..columns].copy_from_slice(old.row(number));
                } else if index > 0 || !self.has_heap_vectors {
                    row[..columns].fill(0.0);
                }
            }
        }
        grown
    }
}
