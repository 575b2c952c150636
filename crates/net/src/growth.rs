//! Making a network larger without changing what it computes.
//!
//! New units begin as in an untrained network, but no old unit reads them. A new layer is all
//! zeros, so that its skip connection alone speaks.

use cairn_core::{Result, require};

use crate::architecture::{Architecture, LayerNames, Matrix};
use crate::config::NetConfig;

/// Where a network's matrices lie in a larger one's.
pub struct Embedding<'a> {
    smaller: &'a Architecture,
    larger: &'a Architecture,
}

impl<'a> Embedding<'a> {
    /// Fails unless `larger` is `smaller` with as many units and layers, or more.
    pub fn new(smaller: &'a Architecture, larger: &'a Architecture) -> Result<Self> {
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
        larger.definition().check_growth(smaller, larger)?;
        Ok(Self { smaller, larger })
    }

    /// The larger network's matrices, given the smaller's and those of an untrained larger one.
    pub fn apply(&self, old: &[Matrix], untrained: &[Matrix]) -> Vec<Matrix> {
        let mut old = self.smaller.name(old);
        // New wide layers come before the narrow ones, which are renumbered from the last.
        let (wide, added) =
            (self.smaller.net.depth, self.larger.net.depth - self.smaller.net.depth);
        for index in (wide..self.smaller.hidden_layers().len()).rev() {
            let [from, to] = [index, index + added].map(LayerNames::hidden);
            for (from, to) in [(from.weight, to.weight), (from.bias, to.bias)] {
                let matrix = old.remove(&from).expect("it has each of its layers");
                old.insert(to, matrix);
            }
        }
        let mut grown = untrained.to_vec();
        for (matrix, parameter) in grown.iter_mut().zip(self.larger.parameters()) {
            let Some(old) = old.get(&parameter.name) else {
                matrix.values.fill(0.0);
                continue;
            };
            let [rows, columns] = old.shape;
            for (number, row) in matrix.values.chunks_mut(matrix.shape[1]).enumerate() {
                if number < rows {
                    row[..columns].copy_from_slice(old.row(number));
                } else if !parameter.draws_new_rows {
                    row[..columns].fill(0.0);
                }
            }
        }
        grown
    }
}
