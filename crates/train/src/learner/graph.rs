//! What the learner asks of a kind of network, and the parts in burn that the kinds share.

use burn::tensor::activation::relu;
use burn::tensor::{Int, Tensor, TensorData};
use cairn_core::Move;
use cairn_net::{LayerNames, Weights};
use cairn_search::Inputs;

use super::gradients::Shortcut;

/// The most rows in one `select`. On a GPU its gradient is a serial loop over them, and Mesa's
/// software Vulkan silently ends a loop after 65,535 steps.
const MAX_SELECT: usize = 16_384;

/// A network's structure, to which weights and positions are applied.
pub trait Graph: Send + Sync {
    /// The whole network in burn.
    fn forward(&self, weights: &Weights<Tensor<2>>, inputs: &Inputs) -> Outputs;

    /// Its front, packed for one step. `bands` has each matrix as bands of rows.
    fn shortcut(&self, bands: &Weights<Vec<Tensor<2>>>) -> Box<dyn Shortcut + '_>;

    /// A matrix of which a position reads so little that changing it leaves most others alone.
    fn local_matrix(&self) -> Option<&'static str> {
        None
    }
}

/// A row for each position.
pub struct Outputs {
    pub logits: Tensor<2>,
    /// The column of `logits` for a move, given its place among the legal ones.
    pub policy_column: fn(usize, Move) -> usize,
    /// The output layer, which begins with the result and the margin.
    pub values: Tensor<2>,
    /// The margin after each move, by the move's index.
    pub move_margins: Option<Tensor<2>>,
}

/// These rows of a table, in order.
pub fn pick(table: &Tensor<2>, rows: &[usize]) -> Tensor<2> {
    let mut parts = Vec::new();
    for rows in rows.chunks(MAX_SELECT) {
        let indices = TensorData::new(rows.iter().map(|&row| row as i32).collect(), [rows.len()]);
        parts.push(table.clone().select(0, Tensor::<1, Int>::from_data(indices, &table.device())));
    }
    Tensor::cat(parts, 0)
}

/// A hidden layer's product. A square one has a skip connection.
pub fn mix(input: Tensor<2>, weight: &Tensor<2>) -> Tensor<2> {
    let ([inputs, outputs], product) = (weight.dims(), input.clone().matmul(weight.clone()));
    if inputs == outputs { product + input } else { product }
}

/// The `hidden` layers, then the output.
pub fn trunk(
    mut units: Tensor<2>,
    hidden: &[LayerNames],
    weights: &Weights<Tensor<2>>,
) -> Tensor<2> {
    for layer in hidden {
        units = relu(mix(units, &weights[&layer.weight]) + weights[&layer.bias].clone());
    }
    let output = LayerNames::output();
    units.matmul(weights[&output.weight].clone()) + weights[&output.bias].clone()
}
