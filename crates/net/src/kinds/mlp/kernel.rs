//! The `mlp`'s forward pass.

use cairn_search::{Inferences, Inputs};
use fearless_simd::{Level, dispatch};

use super::lookup::Lookup;
use super::pair_table::PairTable;
use super::{INPUT_BIAS, INPUT_WEIGHT, PAIRS, pairs};
use crate::architecture::VALUE_OUTPUTS;
use crate::kernel::{Forward, Memory, Trunk};
use crate::model::Model;

pub struct MlpKernel {
    lookup: Lookup,
    pairs: Option<PairTable>,
    trunk: Trunk,
}

impl MlpKernel {
    pub fn new(model: &Model) -> Self {
        let (architecture, weights) = (&model.architecture, model.named_weights());
        let (lookup, units) = Lookup::new(architecture, weights[INPUT_WEIGHT], weights[INPUT_BIAS]);
        Self {
            lookup,
            pairs: pairs(architecture).map(|pairs| PairTable::new(pairs, weights[PAIRS])),
            // No player reads the moves' margins.
            trunk: Trunk::new(model, units, VALUE_OUTPUTS + architecture.moves),
        }
    }
}

impl Forward for MlpKernel {
    fn run(&self, level: Level, inputs: &Inputs, memory: &mut Memory, results: &mut Inferences) {
        dispatch!(level, simd => self.lookup.apply(simd, inputs, memory));
        dispatch!(level, simd => self.trunk.begin(simd, memory));
        if let Some(pairs) = &self.pairs {
            dispatch!(level, simd => pairs.add(simd, inputs, memory));
        }
        dispatch!(level, simd => self.trunk.finish(simd, inputs, memory, &mut results.estimates));
        for index in 0..inputs.len() {
            let logits = &memory.sums.row(index)[VALUE_OUTPUTS..];
            results.logits.extend(inputs.moves(index).iter().map(|mv| logits[mv.index()]));
        }
    }
}
