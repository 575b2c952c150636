//! The `mlp`: a layer over features of the cells, and a table of pairs that adds to the next one.

mod features;
mod kernel;
mod lookup;
mod pair_table;
mod pairs;

use cairn_core::{Layout, Result, require};

pub use self::features::Features;
pub use self::pairs::Pairs;
use super::Definition;
use crate::architecture::{Architecture, Parameter, inverse_root};
use crate::kernel::Forward;
use crate::model::Model;

pub const INPUT_WEIGHT: &str = "input.weight";
pub const INPUT_BIAS: &str = "input.bias";
pub const PAIRS: &str = "pairs.weight";

/// The numbers in the kernel's table for the first layer: 400 MB.
const MAX_TABLE: usize = 100_000_000;
/// With most units off from the start, it learns better and runs faster.
const FIRST_INPUT_BIAS: f32 = -0.45;
const FIRST_HIDDEN_BIAS: f32 = -0.1;

pub fn features(architecture: &Architecture) -> Features {
    Features::new(&architecture.net, &architecture.cells, architecture.unseen_cell())
}

/// `None` without a second layer to add them to.
pub fn pairs(architecture: &Architecture) -> Option<Pairs> {
    let pairs = Pairs::new(architecture.net.pairs, &architecture.cells, architecture.lead_cell);
    (architecture.widths().len() > 1 && pairs.rows() > 0).then_some(pairs)
}

/// Whether the policy's outputs are followed by a margin for each move.
pub fn has_move_margins(architecture: &Architecture) -> bool {
    architecture.net.move_margins && architecture.margin_scale > 0.0
}

pub(super) struct Mlp;

impl Definition for Mlp {
    fn parameters(&self, architecture: &Architecture) -> Vec<Parameter> {
        let Architecture { net, cells, moves, .. } = architecture;
        let shape = [self.inputs(architecture), net.width];
        let mut all = vec![
            Parameter::new(INPUT_WEIGHT, shape, 0.0, 0.3 * inverse_root(cells.len())),
            Parameter::new(INPUT_BIAS, [1, net.width], FIRST_INPUT_BIAS, 0.0),
        ];
        let outputs = if has_move_margins(architecture) { 2 * moves } else { *moves };
        all.extend(architecture.layer_parameters(FIRST_HIDDEN_BIAS, outputs));
        if let Some(pairs) = pairs(architecture) {
            all.push(Parameter::new(PAIRS, [pairs.rows(), architecture.widths()[1]], 0.0, 0.0));
        }
        all
    }

    fn inputs(&self, architecture: &Architecture) -> usize {
        features(architecture).count()
    }

    fn narrows(&self) -> bool {
        true
    }

    fn pack(&self, model: &Model, _: &Layout) -> Box<dyn Forward> {
        Box::new(kernel::MlpKernel::new(model))
    }

    fn check_size(&self, Architecture { net, cells, .. }: &Architecture) -> Result<()> {
        let counts: usize = cells.iter().map(|&(least, greatest)| (least..=greatest).len()).sum();
        let width = net.width;
        require!(
            counts * width.max(64) <= MAX_TABLE,
            "the cells can hold {counts} counts between them, and the first layer's table of \
             {width} numbers for each is over the limit of {MAX_TABLE}; lower net.width, or \
             narrow the cells"
        );
        Ok(())
    }

    fn check_growth(&self, smaller: &Architecture, larger: &Architecture) -> Result<()> {
        require!(
            pairs(smaller).is_none() || (smaller.net.depth == 0) == (larger.net.depth == 0),
            "the model's pairs feed the layer that narrows, so net.depth must stay 0"
        );
        Ok(())
    }

    fn can_advise(&self, model: &Model, game: &str, layout: &Layout) -> bool {
        let Architecture { cells, moves, .. } = &model.architecture;
        let mut ranges = cells.iter().zip(&layout.cells);
        model.game.split(':').next() == game.split(':').next()
            && (*moves, cells.len()) == (layout.moves, layout.cells.len())
            && ranges
                .all(|((least, greatest), cell)| least <= cell.start() && cell.end() <= greatest)
    }
}
