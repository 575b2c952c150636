//! The `mlp` in burn.

mod panels;
mod sparse;
mod stem;

use burn::tensor::Tensor;
use burn::tensor::activation::relu;
use cairn_net::kinds::mlp::{self, Features, INPUT_BIAS, INPUT_WEIGHT, PAIRS, Pairs};
use cairn_net::{Architecture, LayerNames, Matrix, VALUE_OUTPUTS, Weights};
use cairn_search::Inputs;

use crate::learner::gradients::Shortcut;
use crate::learner::graph::{Graph, Outputs, mix, pick, trunk};
use crate::learner::tensors::tensor;

pub struct Mlp {
    features: Features,
    pairs: Option<Pairs>,
    hidden: Vec<LayerNames>,
    /// The layer that reads the first: a hidden one, or else the output.
    second: LayerNames,
    moves: usize,
    has_move_margins: bool,
}

impl Mlp {
    pub fn new(architecture: &Architecture) -> Self {
        let hidden = architecture.hidden_layers();
        Self {
            features: mlp::features(architecture),
            pairs: mlp::pairs(architecture),
            second: if hidden.is_empty() { LayerNames::output() } else { LayerNames::hidden(0) },
            hidden,
            moves: architecture.moves,
            has_move_margins: mlp::has_move_margins(architecture),
        }
    }

    /// Finishes the network, given the second layer's sums before its bias.
    fn after_stem(&self, product: Tensor<2>, weights: &Weights<Tensor<2>>) -> Outputs {
        let mut values = product + weights[&self.second.bias].clone();
        if let [_, later @ ..] = &self.hidden[..] {
            values = trunk(relu(values), later, weights);
        }
        let by_move = |first: usize| values.clone().narrow(1, first, self.moves);
        Outputs {
            move_margins: self.has_move_margins.then(|| by_move(VALUE_OUTPUTS + self.moves)),
            logits: by_move(VALUE_OUTPUTS),
            policy_column: |_, mv| mv.index(),
            values,
        }
    }
}

impl Graph for Mlp {
    fn forward(&self, weights: &Weights<Tensor<2>>, inputs: &Inputs) -> Outputs {
        let mut features = Matrix::zeros([inputs.len(), self.features.count()]);
        for (index, row) in features.values.chunks_exact_mut(self.features.count()).enumerate() {
            self.features
                .each_feature_of(inputs.cells(index), |feature, value| row[feature] = value);
        }
        let (first, second) = (weights[INPUT_WEIGHT].clone(), &weights[&self.second.weight]);
        let features = tensor(features, &first.device());
        let units = relu(features.matmul(first) + weights[INPUT_BIAS].clone());
        let mut product =
            if self.hidden.is_empty() { units.matmul(second.clone()) } else { mix(units, second) };
        if let Some(pairs) = &self.pairs {
            let ([count, width], mut rows) = (product.dims(), Vec::new());
            pairs.pick_all(inputs, &mut rows);
            let picked = pick(&weights[PAIRS], &rows).reshape([count, pairs.count(), width]);
            product = product + picked.sum_dim(1).reshape([count, width]);
        }
        self.after_stem(product, weights)
    }

    fn shortcut(&self, bands: &Weights<Vec<Tensor<2>>>) -> Box<dyn Shortcut + '_> {
        Box::new(stem::Stem::new(self, bands))
    }

    fn local_matrix(&self) -> Option<&'static str> {
        self.pairs.is_some().then_some(PAIRS)
    }
}
