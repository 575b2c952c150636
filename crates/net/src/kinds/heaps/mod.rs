//! The `heaps` net: a product of one learned factor for each heap.

mod kernel;

use cairn_core::{Layout, Result, require};

pub use self::kernel::HeapPool;
use super::{Definition, NetKind};
use crate::architecture::{Architecture, Matrix, Parameter};
use crate::kernel::Forward;
use crate::model::Model;

/// A row for each size of heap, from 1 up.
pub const VECTORS: &str = "heap.vectors";
pub const POLICY: &str = "policy.weight";
/// A heap's factor is `tanh` of this times its learned vector.
pub const GAIN: f32 = 2.0;

fn factors(vectors: &Matrix) -> Matrix {
    let values = vectors.values.iter().map(|value| libm::tanhf(GAIN * value)).collect();
    Matrix { shape: vectors.shape, values }
}

impl Architecture {
    pub fn largest_heap(&self) -> usize {
        self.cells.iter().map(|cell| cell.1.max(0) as usize).max().unwrap_or(0)
    }
}

#[doc(hidden)]
impl Model {
    /// For a `heaps` net, what each heap size from 1 up multiplies the product by.
    pub fn heap_factors(&self) -> Option<Matrix> {
        let is_heaps = self.architecture.net.kind == NetKind::Heaps;
        is_heaps.then(|| factors(self.named_weights()[VECTORS]))
    }
}

pub(super) struct Heaps;

impl Definition for Heaps {
    fn parameters(&self, architecture: &Architecture) -> Vec<Parameter> {
        let width = architecture.net.width;
        let vectors = Parameter::new(VECTORS, [architecture.largest_heap(), width], 0.0, 0.5);
        // Random policy weights would favour emptying a heap, whose factor is the largest.
        let policy = Parameter::new(POLICY, [1, width], 0.0, 0.0);
        let mut all = vec![Parameter { draws_new_rows: true, ..vectors }, policy];
        all.extend(architecture.layer_parameters(0.0, 0));
        all
    }

    fn inputs(&self, architecture: &Architecture) -> usize {
        architecture.cells.len()
    }

    fn narrows(&self) -> bool {
        false
    }

    fn pack(&self, model: &Model, layout: &Layout) -> Box<dyn Forward> {
        Box::new(kernel::HeapsKernel::new(model, layout))
    }

    fn check_game(&self, game: &str, layout: &Layout) -> Result<()> {
        require!(
            is_of_heaps(layout),
            "net.kind = heaps needs a game of heaps, which {game} is not; use net.kind = mlp"
        );
        Ok(())
    }

    fn transfers(&self, architecture: &Architecture, layout: &Layout) -> bool {
        is_of_heaps(layout) && architecture.heap_rule == layout.heap_rule
    }

    fn check_transfer(&self, model: &Model, game: &str, layout: &Layout) -> Result<()> {
        let (trained, known) = (&model.game, model.architecture.largest_heap());
        require!(
            layout.largest() <= known,
            "the model was trained on {trained} and knows heaps of up to {known}, \
             but {game} has a heap of {}",
            layout.largest()
        );
        Ok(())
    }
}

fn is_of_heaps(layout: &Layout) -> bool {
    layout.heap_rule.is_some() && layout.heap_moves.is_some()
}
