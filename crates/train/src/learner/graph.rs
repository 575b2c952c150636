//! The networks and their loss, in burn.

use burn::tensor::activation::{log_softmax, relu};
use burn::tensor::{Device, Int, Tensor, TensorData};
use cairn_core::{HeapMove, HeapMoves, Layout, Move};
use cairn_net::{
    Architecture, Features, HEAP_GAIN, Layers, MAX_SHARPNESS, Matrix, NetKind, Pairs, VALUE_OUTPUTS,
};
use cairn_run::TrainConfig;
use cairn_search::Inputs;

use super::pool::{POOL_MATRICES, most_moves};
use super::stem::STEM_MATRICES;
use super::tensors::tensor;
use crate::samples::Samples;

/// Added to the logits of illegal moves. Minus infinity would make the loss NaN.
const ILLEGAL: f32 = -1e4;

/// A network's structure, to which weights and positions are applied.
pub struct Graph {
    input: Features,
    /// Set if the network has a table for them, which is then its last matrix.
    pub pairs: Option<Pairs>,
    moves: usize,
    has_move_margins: bool,
    /// Set if it is a `heaps` net.
    pub numbering: Option<HeapMoves>,
    margin_scale: f32,
    config: TrainConfig,
    lead_cell: Option<usize>,
    /// Set if the policy's loss asks only that a sample's one move be ahead by this much of a logit.
    pub hinge: Option<f32>,
}

/// A row for each position.
pub struct Outputs {
    /// Indexed by [`Graph::policy_column`].
    pub logits: Tensor<2>,
    /// The logits of a win, a draw and a loss.
    pub result: Tensor<2>,
    /// The margin to come, in units of the margin's scale.
    pub margin: Tensor<2>,
    /// The same after each move, by the move's index.
    pub move_margins: Option<Tensor<2>>,
}

impl Graph {
    pub fn new(architecture: &Architecture, layout: &Layout, config: TrainConfig) -> Self {
        Self {
            input: architecture.features(),
            pairs: architecture.pairs(),
            moves: architecture.moves,
            has_move_margins: architecture.has_move_margins(),
            numbering: layout
                .heap_moves
                .clone()
                .filter(|_| architecture.net.kind == NetKind::Heaps),
            margin_scale: architecture.margin_scale,
            config,
            lead_cell: architecture.lead_cell,
            hinge: None,
        }
    }

    /// The features that the first layer reads, if the network is an `mlp`.
    pub fn features(&self) -> Option<&Features> {
        self.numbering.is_none().then_some(&self.input)
    }

    pub fn forward(&self, weights: &[Tensor<2>], inputs: &Inputs) -> Outputs {
        let layers = Layers::of(weights);
        match &self.numbering {
            None => {
                let features = self.feature_matrix(inputs, &weights[0].device());
                let units = relu(affine(features, layers.stem));
                let mut product = match layers.hidden.first() {
                    Some([weight, _]) => mix(units, weight),
                    None => units.matmul(layers.output[0].clone()),
                };
                if let Some((pairs, table)) = self.pairs.as_ref().zip(layers.pairs) {
                    product = product + sum_of_pairs(pairs, table, inputs);
                }
                self.after_stem(product, &weights[STEM_MATRICES..], inputs)
            }
            Some(numbering) => {
                let (product, logits) = pool_heaps(layers.stem, numbering, inputs);
                self.after_pool([product, logits], &weights[POOL_MATRICES..], inputs)
            }
        }
    }

    /// Finishes a `heaps` net, given its product and logits, and the matrices that follow them.
    pub fn after_pool(
        &self,
        [product, logits]: [Tensor<2>; 2],
        weights: &[Tensor<2>],
        inputs: &Inputs,
    ) -> Outputs {
        let (output, hidden) =
            weights.as_chunks().0.split_last().expect("every network has an output");
        self.heads(logits, trunk(product, hidden, output), inputs)
    }

    /// Finishes an `mlp`, given its stem's product and the matrices that follow the stem.
    pub fn after_stem(
        &self,
        product: Tensor<2>,
        weights: &[Tensor<2>],
        inputs: &Inputs,
    ) -> Outputs {
        let second = product + weights[0].clone();
        let outputs = match weights[1..].as_chunks().0 {
            [hidden @ .., output] => trunk(relu(second), hidden, output),
            [] => second,
        };
        let by_move = |first: usize| outputs.clone().narrow(1, first, self.moves);
        Outputs {
            move_margins: self.has_move_margins.then(|| by_move(VALUE_OUTPUTS + self.moves)),
            ..self.heads(by_move(VALUE_OUTPUTS), outputs.clone(), inputs)
        }
    }

    fn heads(&self, logits: Tensor<2>, values: Tensor<2>, inputs: &Inputs) -> Outputs {
        let column = |index: usize| -> Tensor<2> { values.clone().narrow(1, index, 1) };
        let margin = column(3);
        let result = match self.lead_cell {
            None => values.clone().narrow(1, 0, 3),
            Some(cell) => {
                let (rows, scale) = (inputs.len(), self.margin_scale);
                let leads = (0..rows).map(|row| f32::from(inputs.cells(row)[cell]) / scale);
                let leads = Matrix { shape: [rows, 1], values: leads.collect() };
                let ahead = tensor(leads, &values.device()) + margin.clone() + column(2);
                let win = column(0).clamp_max(MAX_SHARPNESS).exp() * ahead;
                Tensor::cat(vec![win.clone(), column(1), -win], 1)
            }
        };
        Outputs { logits, result, margin, move_margins: None }
    }

    /// Where the logit is of the legal move at `place`.
    pub fn policy_column(&self, place: usize, mv: Move) -> usize {
        if self.numbering.is_some() { place } else { mv.index() }
    }

    /// The policy, result and margin losses, each summed over the samples.
    pub fn losses(&self, outputs: Outputs, samples: &Samples) -> [Tensor<1>; 3] {
        let Outputs { logits, result, margin, move_margins, .. } = outputs;
        let (inputs, device) = (samples.inputs(), logits.device());
        let [rows, columns] = logits.dims();
        let (mut mask, mut policy) = (vec![ILLEGAL; rows * columns], vec![0.0; rows * columns]);
        for row in 0..rows {
            for (place, (&mv, share)) in
                inputs.moves(row).iter().zip(samples.policy(row)).enumerate()
            {
                let index = row * columns + self.policy_column(place, mv);
                (mask[index], policy[index]) = (0.0, share);
            }
        }
        let table = |values: Vec<f32>| -> Tensor<2> {
            tensor(Matrix { shape: [rows, values.len() / rows], values }, &device)
        };
        let estimates = || (0..rows).map(|row| samples.estimate(row));
        let chances = table(estimates().flat_map(|estimate| estimate.chances()).collect());
        let scale = if self.margin_scale > 0.0 { self.margin_scale.recip() } else { 0.0 };
        let margins = table(estimates().map(|estimate| estimate.margin * scale).collect());
        let margin_weight = if self.margin_scale > 0.0 { self.config.margin_loss } else { 0.0 };
        let mut margin_loss = (margin - margins).square().sum() * margin_weight;
        if let Some(predicted) = move_margins {
            let [known, wanted] = self.move_margin_targets(samples).map(table);
            let error = ((predicted - wanted) * known).square().sum();
            margin_loss = margin_loss + error * self.config.move_loss;
        }
        let (logits, policy) = (logits + table(mask), table(policy));
        let policy_loss = match self.hinge {
            None => -(log_softmax(logits, 1) * policy).sum(),
            Some(gap) => {
                let wanted = (logits.clone() * policy.clone()).sum_dim(1);
                relu(logits - wanted + (1.0 - policy) * gap).sum()
            }
        };
        [
            policy_loss,
            -(log_softmax(result, 1) * chances).sum() * self.config.value_loss,
            margin_loss,
        ]
    }

    /// For each move of each sample: 1 if its margin is known, and that margin.
    fn move_margin_targets(&self, samples: &Samples) -> [Vec<f32>; 2] {
        let mut known = vec![0.0; samples.len() * self.moves];
        let mut margins = known.clone();
        for row in 0..samples.len() {
            for (mv, margin) in samples.inputs().moves(row).iter().zip(samples.move_margins(row)) {
                if let Some(margin) = margin {
                    known[row * self.moves + mv.index()] = 1.0;
                    margins[row * self.moves + mv.index()] = margin / self.margin_scale;
                }
            }
        }
        [known, margins]
    }

    fn feature_matrix(&self, inputs: &Inputs, device: &Device) -> Tensor<2> {
        let shape = [inputs.len(), self.input.count()];
        let mut values = vec![0.0; shape[0] * shape[1]];
        for (index, row) in values.chunks_exact_mut(shape[1]).enumerate() {
            self.input.each_feature_of(inputs.cells(index), |feature, value| row[feature] = value);
        }
        tensor(Matrix { shape, values }, device)
    }
}

/// The sum of the rows that each position picks.
fn sum_of_pairs(pairs: &Pairs, table: &Tensor<2>, inputs: &Inputs) -> Tensor<2> {
    let mut rows = Vec::new();
    (0..inputs.len()).for_each(|index| pairs.pick(inputs.cells(index), &mut rows));
    let picked = pick(table, rows.into_iter().map(|row| row as i32).collect());
    let width = table.dims()[1];
    picked.reshape([inputs.len(), pairs.count(), width]).sum_dim(1).reshape([inputs.len(), width])
}

fn pick(table: &Tensor<2>, rows: Vec<i32>) -> Tensor<2> {
    let shape = [rows.len()];
    table
        .clone()
        .select(0, Tensor::<1, Int>::from_data(TensorData::new(rows, shape), &table.device()))
}

fn affine(input: Tensor<2>, [weight, bias]: &[Tensor<2>; 2]) -> Tensor<2> {
    input.matmul(weight.clone()) + bias.clone()
}

/// A hidden layer's product. A square one has a skip connection.
fn mix(input: Tensor<2>, weight: &Tensor<2>) -> Tensor<2> {
    let ([inputs, outputs], product) = (weight.dims(), input.clone().matmul(weight.clone()));
    if inputs == outputs { product + input } else { product }
}

fn trunk(input: Tensor<2>, hidden: &[[Tensor<2>; 2]], output: &[Tensor<2>; 2]) -> Tensor<2> {
    affine(
        hidden.iter().fold(input, |x, [weight, bias]| relu(mix(x, weight) + bias.clone())),
        output,
    )
}

/// The product of the heaps' factors, and logits that are linear in the product that a move leaves.
fn pool_heaps(
    [vectors, policy]: &[Tensor<2>; 2],
    numbering: &HeapMoves,
    inputs: &Inputs,
) -> (Tensor<2>, Tensor<2>) {
    let device = vectors.device();

    // An empty heap multiplies by one, so that it is the same as no heap.
    let empty = Tensor::ones([1, vectors.dims()[1]], &device);
    let by_size = Tensor::cat(vec![empty, (vectors.clone() * HEAP_GAIN).tanh()], 0);
    let rows = inputs.len();
    let heaps = (0..rows).map(|row| numbering.heaps(inputs.cells(row)).len()).max().unwrap_or(0);
    let factor =
        |heap: usize| pick(&by_size, (0..rows).map(|row| inputs.cells(row)[heap].into()).collect());
    let factors: Vec<Tensor<2>> = (0..heaps).map(factor).collect();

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

    let columns = most_moves(inputs);
    let mut indices: [Vec<i32>; 3] = Default::default();
    for row in 0..rows {
        for &mv in inputs.moves(row).iter().cycle().take(columns) {
            let HeapMove { heap, smaller, larger, .. } =
                numbering.read_legal(inputs.cells(row), mv);
            indices
                .iter_mut()
                .zip([heap * rows + row, smaller, larger])
                .for_each(|(list, index)| list.push(index as i32));
        }
    }
    let [rest, smaller, larger] = indices;
    let left =
        pick(&Tensor::cat(others, 0), rest) * pick(&by_size, smaller) * pick(&by_size, larger);
    (product, left.matmul(policy.clone().transpose()).reshape([rows, columns]))
}
