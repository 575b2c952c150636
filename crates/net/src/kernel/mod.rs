//! The networks' forward pass as SIMD code, chosen for the processor at run time.
//!
//! Each row is summed in a fixed order, so a position's result is the same in any batch.

mod layer;
mod trunk;
mod units;

use cairn_core::{Game, Result};
use cairn_search::{Evaluator, Inferences, Inputs};
use fearless_simd::Level;

pub use self::trunk::Trunk;
pub use self::units::Units;
use crate::model::Model;

/// The forward pass of one kind of network.
pub trait Forward: Send + Sync {
    /// `dispatch!` enables the instructions of `level` only in code that is inlined into it.
    fn run(&self, level: Level, inputs: &Inputs, memory: &mut Memory, results: &mut Inferences);
}

/// What a forward pass works in.
#[derive(Default)]
pub struct Memory {
    pub units: Units,
    pub spare: Units,
    /// The rows of a table that the positions pick.
    pub rows: Vec<usize>,
    multiply_adds: u64,
}

/// A model's weights, packed for one game. Threads share it.
pub struct Kernel {
    forward: Box<dyn Forward>,
    width: usize,
    unseen_cell: Option<usize>,
    level: Level,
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
        Self {
            forward: model.architecture.definition().pack(model, &game.layout()),
            width: model.architecture.net.width,
            unseen_cell: model.architecture.unseen_cell(),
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

    /// Working memory for one thread.
    pub fn evaluator(&self) -> KernelEvaluator<'_> {
        KernelEvaluator { kernel: self, memory: Memory::default() }
    }
}

pub struct KernelEvaluator<'k> {
    kernel: &'k Kernel,
    memory: Memory,
}

impl KernelEvaluator<'_> {
    /// The arithmetic done so far. Inputs that were skipped, and a heap's moves, do not count.
    pub fn multiply_adds(&self) -> u64 {
        self.memory.multiply_adds
    }
}

impl Evaluator for KernelEvaluator<'_> {
    fn evaluate(&mut self, inputs: &Inputs, inferences: &mut Inferences) {
        let Self { kernel, memory } = self;
        inferences.clear();
        memory.multiply_adds += (inputs.len() * inputs.width() * kernel.width) as u64;
        kernel.forward.run(kernel.level, inputs, memory, inferences);
    }
}
