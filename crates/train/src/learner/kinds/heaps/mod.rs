//! The `heaps` net in burn.

mod pool;

use burn::tensor::Tensor;
use cairn_core::{HeapMove, HeapMoves, Layout};
use cairn_net::kinds::heaps::{GAIN, POLICY, VECTORS};
use cairn_net::{Architecture, LayerNames, Weights};
use cairn_search::Inputs;

use crate::learner::gradients::Shortcut;
use crate::learner::graph::{Graph, Outputs, pick, trunk};

pub struct Heaps {
    numbering: HeapMoves,
    hidden: Vec<LayerNames>,
}

impl Heaps {
    pub fn new(architecture: &Architecture, layout: &Layout) -> Self {
        let numbering = layout.heap_moves.clone().expect("the architecture fits the game");
        Self { numbering, hidden: architecture.hidden_layers() }
    }

    /// Finishes the network, given the product of the heaps' factors and the legal moves' logits.
    fn after_pool(
        &self,
        [product, logits]: [Tensor<2>; 2],
        weights: &Weights<Tensor<2>>,
    ) -> Outputs {
        let values = trunk(product, &self.hidden, weights);
        Outputs { logits, policy_column: |place, _| place, values, move_margins: None }
    }
}

impl Graph for Heaps {
    fn forward(&self, weights: &Weights<Tensor<2>>, inputs: &Inputs) -> Outputs {
        let (vectors, rows) = (&weights[VECTORS], inputs.len());
        // An empty heap multiplies by one, so that it is the same as no heap.
        let empty = Tensor::ones([1, vectors.dims()[1]], &vectors.device());
        let by_size = Tensor::cat(vec![empty, (vectors.clone() * GAIN).tanh()], 0);
        let heaps = (0..rows).map(|row| self.numbering.heaps(inputs.cells(row)).len());
        let mut factors = Vec::new();
        for heap in 0..heaps.max().unwrap_or(0) {
            let sizes: Vec<usize> = (0..rows).map(|row| inputs.cells(row)[heap] as usize).collect();
            factors.push(pick(&by_size, &sizes));
        }

        // Prefix and suffix products give every "all heaps but this one" without a division.
        let mut others = vec![factors[0].ones_like()];
        for (heap, factor) in factors.iter().enumerate() {
            others.push(others[heap].clone() * factor.clone());
        }
        let product = others.pop().expect("there is one prefix more than there are heaps");
        let mut suffix = others[0].clone();
        for (prefix, factor) in others.iter_mut().zip(factors).rev() {
            *prefix = prefix.clone() * suffix.clone();
            suffix = suffix * factor;
        }

        // A logit is linear in the product that its move leaves.
        let columns = most_moves(inputs);
        let [mut rest, mut smaller_parts, mut larger_parts] = [const { Vec::new() }; 3];
        for row in 0..rows {
            for &mv in inputs.moves(row).iter().cycle().take(columns) {
                let HeapMove { heap, smaller, larger, .. } =
                    self.numbering.read_legal(inputs.cells(row), mv);
                rest.push(heap * rows + row);
                smaller_parts.push(smaller);
                larger_parts.push(larger);
            }
        }
        let rest = pick(&Tensor::cat(others, 0), &rest);
        let left = rest * pick(&by_size, &smaller_parts) * pick(&by_size, &larger_parts);
        let logits = left.matmul(weights[POLICY].clone().transpose()).reshape([rows, columns]);
        self.after_pool([product, logits], weights)
    }

    fn shortcut(&self, bands: &Weights<Vec<Tensor<2>>>) -> Box<dyn Shortcut + '_> {
        Box::new(pool::Pool::new(self, bands))
    }
}

/// The most legal moves that any position has.
fn most_moves(inputs: &Inputs) -> usize {
    (0..inputs.len()).map(|row| inputs.moves(row).len()).max().unwrap_or(0)
}
