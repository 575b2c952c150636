//! The networks' forward pass as SIMD code, chosen for the processor at run time.
//!
//! Every long sum is one of 16-bit integers. The floats between the layers are only multiplied and
//! added one by one, in a fixed order. So a position gets the same bits on every processor, and in
//! any batch. The scales come from bounds on the weights, so no position can make a sum overflow.

mod layer;
mod table;
mod trunk;
mod units;

use cairn_core::{Game, Result};
use cairn_search::{Evaluator, Inferences, Inputs, checked_simd_level};
use fearless_simd::Level;

pub use self::layer::{Source, add_scaled};
pub use self::table::{BLOCK, Block, Table, table_scale};
pub use self::trunk::Trunk;
pub use self::units::Units;
use crate::model::Model;
use crate::rows::Rows;

/// The positions to evaluate at once, so that the weights are read from the cache.
pub const KERNEL_BATCH: usize = 64;

/// The forward pass of one kind of network.
pub trait Forward: Send + Sync {
    /// `dispatch!` enables the instructions of `level` only in code that is inlined into it.
    fn run(&self, level: Level, inputs: &Inputs, memory: &mut Memory, results: &mut Inferences);
}

/// What a forward pass works in.
#[derive(Default)]
pub struct Memory {
    pub units: Units,
    pub blocks: Vec<Block>,
    pub sums: Rows,
    pub spare: Rows,
    /// The rows of a table that the positions pick, where each one's end, and what picks them.
    pub rows: Vec<u32>,
    pub ends: Vec<usize>,
    pub features: Vec<u32>,
    pub multiply_adds: u64,
}

/// A model's weights, packed for one game. Threads share it.
pub struct Kernel {
    forward: Box<dyn Forward>,
    unseen_cell: Option<usize>,
    level: Level,
}

impl Kernel {
    pub fn new<G: Game>(model: &Model, game: &G) -> Result<Self> {
        model.check_fits(game)?;
        Self::pack(model, game)
    }

    /// For advice alone, which a model of a like game can give too.
    pub fn advising<G: Game>(model: &Model, game: &G) -> Result<Self> {
        if model.can_advise(game) { Self::pack(model, game) } else { Self::new(model, game) }
    }

    fn pack<G: Game>(model: &Model, game: &G) -> Result<Self> {
        Ok(Self {
            forward: model.architecture.definition().pack(model, &game.layout()),
            unseen_cell: model.architecture.unseen_cell(),
            level: checked_simd_level()?,
        })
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
        kernel.forward.run(kernel.level, inputs, memory, inferences);
    }
}
