//! The layers in order.

use cairn_core::{Game, Result};
use cairn_search::{Estimate, Evaluator, Inferences, Inputs, exp};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8};

use super::heaps::HeapPool;
use super::layer::{Hidden, Output};
use super::lookup::Lookup;
use super::pair_table::PairTable;
use super::units::Units;
use crate::architecture::{Layers, MAX_SHARPNESS, VALUE_OUTPUTS};
use crate::model::Model;

/// A model's weights, packed for one game. Threads share it.
pub struct Kernel {
    stem: Stem,
    pairs: Option<PairTable>,
    hidden: Vec<Hidden>,
    output: Output,
    /// Operations for one position in the stem, a heap's moves aside.
    fixed_work: usize,
    width: usize,
    margin_scale: f32,
    lead_cell: Option<usize>,
    unseen_cell: Option<usize>,
    level: Level,
}

enum Stem {
    Lookup(Lookup),
    Heaps(HeapPool),
}

impl Kernel {
    pub fn new<G: Game>(model: &Model, game: &G) -> Result<Self> {
        model.check_fits(game)?;
        Ok(Self::pack(model, game))
    }

    /// For advice alone, which a model of a like game can give too.
    pub fn advising<G: Game>(model: &Model, game: &G) -> Result<Self> {
        if model.can_advise(game) { Ok(Self::pack(model, game)) } else { Self::new(model, game) }
    }

    fn pack<G: Game>(model: &Model, game: &G) -> Self {
        let layers = Layers::of(&model.weights);
        let pairs = model.architecture.pairs().zip(layers.pairs);
        let pairs = pairs.map(|(pairs, weight)| PairTable::new(pairs, weight));
        Self {
            stem: match model.heap_factors().zip(game.layout().heap_moves) {
                Some((factors, numbering)) => {
                    Stem::Heaps(HeapPool::new(&factors, &layers.stem[1], numbering))
                }
                None => Stem::Lookup(Lookup::new(&model.architecture, layers.stem)),
            },
            hidden: layers.hidden.iter().map(Hidden::new).collect(),
            output: Output::new(layers.output),
            fixed_work: model.architecture.net.width * game.layout().cells.len()
                + pairs.as_ref().map_or(0, |pairs| pairs.work),
            pairs,
            width: model.architecture.net.width,
            lead_cell: model.architecture.lead_cell,
            unseen_cell: model.architecture.unseen_cell(),
            margin_scale: model.architecture.margin_scale,
            level: Level::new(),
        }
    }

    /// The cell that makes no difference to the policy, if there is one.
    pub fn unseen_cell(&self) -> Option<usize> {
        self.unseen_cell
    }

    /// The same weights, run with the instructions that every processor of this family has.
    pub fn at_baseline(self) -> Self {
        Self { level: Level::baseline(), ..self }
    }

    #[inline(always)]
    fn estimate<S: Simd>(&self, simd: S, outputs: &[f32], cells: &[i16]) -> Estimate {
        let margin = outputs[3];
        let [win, draw, loss] = match self.lead_cell {
            None => [outputs[0], outputs[1], outputs[2]],
            Some(cell) => {
                let ahead = f32::from(cells[cell]) / self.margin_scale + margin + outputs[2];
                let win = exp(f32x8::splat(simd, outputs[0]).min(MAX_SHARPNESS))[0] * ahead;
                [win, outputs[1], -win]
            }
        };
        let logits = f32x8::load_array(simd, [win, draw, loss, win, win, draw, loss, win]);
        let odds = exp(logits - logits.reduce_max());
        Estimate::of_odds([odds[0], odds[1], odds[2]], margin * self.margin_scale)
    }

    /// Working memory for one thread.
    pub fn evaluator(&self) -> KernelEvaluator<'_> {
        KernelEvaluator {
            kernel: self,
            current: Units::default(),
            next: Units::default(),
            table_rows: Vec::new(),
            multiply_adds: 0,
        }
    }
}

pub struct KernelEvaluator<'k> {
    kernel: &'k Kernel,
    current: Units,
    next: Units,
    table_rows: Vec<usize>,
    /// The arithmetic done so far. Inputs that were skipped do not count.
    pub multiply_adds: u64,
}

impl Evaluator for KernelEvaluator<'_> {
    fn evaluate(&mut self, inputs: &Inputs, inferences: &mut Inferences) {
        inferences.clear();
        dispatch!(self.kernel.level, simd => self.forward(simd, inputs, inferences));
    }
}

impl KernelEvaluator<'_> {
    // `dispatch!` enables the processor's instructions only in code that is inlined into it.
    #[inline(always)]
    fn forward<S: Simd>(&mut self, simd: S, inputs: &Inputs, inferences: &mut Inferences) {
        let Self { kernel, current, next, table_rows, multiply_adds } = self;
        *multiply_adds += (inputs.len() * kernel.fixed_work) as u64;
        match &kernel.stem {
            Stem::Lookup(lookup) => lookup.apply(simd, inputs, table_rows, current),
            Stem::Heaps(pool) => {
                pool.apply(
                    simd,
                    inputs,
                    &mut next.values,
                    &mut current.values,
                    &mut inferences.logits,
                );
                current.mark_all(kernel.width);
            }
        }
        let mut picks = kernel.pairs.as_ref().map(|pairs| pairs.pick(inputs, table_rows));
        for layer in &kernel.hidden {
            *multiply_adds += layer.multiply_adds(current);
            layer.apply(simd, current, picks.take(), next);
            std::mem::swap(current, next);
        }
        *multiply_adds += kernel.output.multiply_adds(current);
        kernel.output.apply(simd, current, &mut next.values);
        for index in 0..inputs.len() {
            let (values, logits) = next.values.row(index).split_at(VALUE_OUTPUTS);
            inferences.estimates.push(kernel.estimate(simd, values, inputs.cells(index)));
            if let Stem::Lookup(_) = kernel.stem {
                inferences.logits.extend(inputs.moves(index).iter().map(|mv| logits[mv.index()]));
            }
        }
    }
}
