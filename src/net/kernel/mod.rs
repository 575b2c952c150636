//! The networks' forward pass as SIMD code, chosen for the processor at run time.
//!
//! Each row is summed in a fixed order, so a position's result is the same in any batch.

mod dense;
mod heaps;
mod hidden;
mod lookup;
mod peak;
mod rows;

use fearless_simd::{Level, Simd, dispatch};

use self::dense::Dense;
use self::heaps::HeapPool;
use self::hidden::Hidden;
use self::lookup::Lookup;
pub use self::peak::peak_multiply_adds;
use self::rows::Rows;
use super::architecture::{Layers, VALUE_OUTPUTS};
use super::model::Model;
use crate::error::Result;
use crate::evaluator::{Estimate, Evaluator, Positions, Predictions};
use crate::game::Game;

/// A model's weights, packed for one game. Threads share it.
pub struct Kernel {
    stem: Stem,
    hidden: Vec<Hidden>,
    output: Dense,
    /// Operations for one position outside the hidden layers, a heap's moves aside.
    fixed_work: usize,
    width: usize,
    margin_scale: f32,
    level: Level,
}

enum Stem {
    Lookup(Lookup),
    Heaps(HeapPool),
}

impl Kernel {
    pub fn new<G: Game>(model: &Model, game: &G) -> Result<Self> {
        model.check_fits(game)?;
        let layers = Layers::of(&model.weights);
        Ok(Self {
            stem: match model.heap_factors() {
                Some(factors) => {
                    Stem::Heaps(HeapPool::new(&factors, &layers.stem[1], &game.layout()))
                }
                None => Stem::Lookup(Lookup::new(&model.architecture, layers.stem)),
            },
            hidden: layers.hidden.iter().map(Hidden::new).collect(),
            output: Dense::new(layers.output),
            fixed_work: model.architecture.net.width
                * (game.layout().cells.len() + layers.output[0].shape[1]),
            width: model.architecture.net.width,
            margin_scale: model.architecture.margin_scale,
            level: Level::new(),
        })
    }

    /// The same weights, run with the instructions that every processor of this family has.
    #[cfg(test)]
    pub fn at_baseline(self) -> Self {
        Self { level: Level::baseline(), ..self }
    }

    /// Working memory for one thread.
    pub fn evaluator(&self) -> KernelEvaluator<'_> {
        KernelEvaluator {
            kernel: self,
            current: Rows::default(),
            next: Rows::default(),
            masks: Vec::new(),
            multiply_adds: 0,
        }
    }
}

pub struct KernelEvaluator<'k> {
    kernel: &'k Kernel,
    current: Rows,
    next: Rows,
    masks: Vec<u64>,
    /// The arithmetic done so far. Inputs that were skipped do not count.
    pub multiply_adds: u64,
}

impl Evaluator for KernelEvaluator<'_> {
    fn evaluate(&mut self, positions: &Positions, predictions: &mut Predictions) {
        predictions.clear();
        dispatch!(self.kernel.level, simd => self.forward(simd, positions, predictions));
    }
}

impl KernelEvaluator<'_> {
    // `dispatch!` enables the processor's instructions only in code that is inlined into it.
    #[inline(always)]
    fn forward<S: Simd>(&mut self, simd: S, positions: &Positions, predictions: &mut Predictions) {
        let Self { kernel, current, next, masks, multiply_adds } = self;
        *multiply_adds += (positions.len() * kernel.fixed_work) as u64;
        match &kernel.stem {
            Stem::Lookup(lookup) => lookup.apply(simd, positions, current),
            Stem::Heaps(pool) => {
                pool.apply(simd, positions, next, current, &mut predictions.logits)
            }
        }
        for layer in &kernel.hidden {
            layer.apply(simd, current, masks, next);
            *multiply_adds += masks.iter().map(|mask| u64::from(mask.count_ones())).sum::<u64>()
                * kernel.width as u64;
            std::mem::swap(current, next);
        }
        kernel.output.apply(simd, current, next);
        for index in 0..positions.len() {
            let (values, logits) = next.row(index).split_at(VALUE_OUTPUTS);
            predictions.estimates.push(estimate(values, kernel.margin_scale));
            if let Stem::Lookup(_) = kernel.stem {
                predictions
                    .logits
                    .extend(positions.moves(index).iter().map(|mv| logits[mv.index()]));
            }
        }
    }
}

/// Reads win, draw and loss logits and a margin.
#[inline]
pub fn estimate(outputs: &[f32], margin_scale: f32) -> Estimate {
    let greatest = outputs[0].max(outputs[1]).max(outputs[2]);
    let [win, draw, loss] = [0, 1, 2].map(|index| (outputs[index] - greatest).exp());
    let share = (win + draw + loss).recip();
    Estimate { value: (win - loss) * share, draw: draw * share, margin: outputs[3] * margin_scale }
}
