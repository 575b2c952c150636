//! The shape of a network: which matrices it has, and how they start.

use std::collections::BTreeMap;

use cairn_core::{Game, GameExt, Purpose, Result, Stream, require};
use rand_distr::StandardNormal;
use serde::{Deserialize, Serialize};

use crate::config::{Lead, MAX_DEPTH, MAX_WIDTH, NetConfig};
use crate::kinds::Definition;

/// Outputs that precede the policy: three for the result, as [`Lead`] describes, and the margin.
pub const VALUE_OUTPUTS: usize = 4;
/// The greatest logarithm of the result's sharpness.
pub const MAX_SHARPNESS: f32 = 4.0;

const MAX_PARAMETERS: usize = 50_000_000;

/// Everything about a network but the values of its weights.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Architecture {
    #[serde(flatten)]
    pub net: NetConfig,
    /// The least and the greatest number in each cell.
    pub cells: Vec<(i16, i16)>,
    pub moves: usize,
    /// The stones that one unit of the margin output stands for; 0 without a score.
    pub margin_scale: f32,
    pub heap_rule: Option<String>,
    /// The cell that the result reads the lead from, unless the network's outputs give it directly.
    pub lead_cell: Option<usize>,
}

/// A matrix in row-major order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Matrix {
    pub shape: [usize; 2],
    pub values: Vec<f32>,
}

impl Matrix {
    pub fn zeros(shape: [usize; 2]) -> Self {
        Self { shape, values: vec![0.0; shape[0] * shape[1]] }
    }

    pub fn is_finite(&self) -> bool {
        self.values.iter().all(|value| value.is_finite())
    }

    pub fn row(&self, index: usize) -> &[f32] {
        &self.values[index * self.shape[1]..][..self.shape[1]]
    }
}

/// A network's matrices, or anything kept for each of them, by name.
pub type Weights<T> = BTreeMap<String, T>;

/// One matrix of an architecture.
pub struct Parameter {
    pub name: String,
    pub shape: [usize; 2],
    /// The mean and the standard deviation of its first values.
    pub(crate) mean: f32,
    pub(crate) spread: f32,
    /// Whether the rows that it gains in growing start as untrained ones, and not as zeros.
    pub(crate) draws_new_rows: bool,
}

impl Parameter {
    pub(crate) fn new(name: &str, shape: [usize; 2], mean: f32, spread: f32) -> Self {
        Self { name: name.to_owned(), shape, mean, spread, draws_new_rows: false }
    }
}

/// The names of a layer's two matrices.
pub struct LayerNames {
    pub weight: String,
    pub bias: String,
}

impl LayerNames {
    pub fn hidden(index: usize) -> Self {
        Self { weight: format!("hidden.{index}.weight"), bias: format!("hidden.{index}.bias") }
    }

    pub fn output() -> Self {
        Self { weight: "output.weight".to_owned(), bias: "output.bias".to_owned() }
    }
}

/// The spread of weights that keeps the size of a signal with this many inputs.
pub(crate) fn inverse_root(inputs: usize) -> f32 {
    (inputs as f32).sqrt().recip()
}

impl Architecture {
    pub fn new<G: Game>(game: &G, net: &NetConfig) -> Result<Self> {
        let layout = game.layout();
        net.kind.definition().check_game(&game.id(), &layout)?;
        let stones = game.stones_in_play(&game.start()).max(1) as f32;
        let architecture = Self {
            net: net.clone(),
            cells: layout.cells.iter().map(|cell| (*cell.start(), *cell.end())).collect(),
            moves: layout.moves,
            margin_scale: if game.keeps_score() { stones / 8.0 } else { 0.0 },
            heap_rule: layout.heap_rule,
            lead_cell: layout.lead_cell.filter(|_| net.lead != Lead::Input),
        };
        architecture.validate()?;
        Ok(architecture)
    }

    /// Refuses sizes that nothing should be allocated for.
    pub fn validate(&self) -> Result<()> {
        let NetConfig { width, depth, neck, neck_depth, levels, .. } = self.net;
        require!(
            (1..=MAX_WIDTH).contains(&width) && depth <= MAX_DEPTH && levels > 0,
            "a network of width {width}, depth {depth} and {levels} levels is outside the limits"
        );
        require!(
            (1..=MAX_WIDTH).contains(&neck) && neck_depth <= MAX_DEPTH,
            "a neck of width {neck} and depth {neck_depth} is outside the limits"
        );
        let radices = &self.net.radices;
        require!(
            !radices.is_empty() && radices.iter().all(|radix| (2..=255).contains(radix)),
            "net.radices lists one or more numbers from 2 to 255, as in [10, 6]"
        );
        require!(
            (1..=4096).contains(&self.cells.len())
                && self.cells.iter().all(|(least, greatest)| least <= greatest)
                && (1..=1 << 16).contains(&self.moves),
            "a layout needs 1 to 4,096 cells, none with an empty range, and 1 to 65,536 moves"
        );
        require!(
            self.lead_cell.is_none_or(|cell| cell < self.cells.len() && self.margin_scale > 0.0),
            "the lead's cell does not fit the layout"
        );
        self.definition().check_size(self)?;
        let count = self.parameter_count();
        require!(
            count <= MAX_PARAMETERS,
            "the network would have {count} parameters, over the limit of {MAX_PARAMETERS}; \
             lower net.width, net.depth or net.pairs"
        );
        Ok(())
    }

    pub(crate) fn definition(&self) -> &'static dyn Definition {
        self.net.kind.definition()
    }

    /// The lead's cell, if only the result reads it.
    pub fn unseen_cell(&self) -> Option<usize> {
        self.lead_cell.filter(|_| self.net.lead == Lead::Result)
    }

    /// The units in each layer before the output.
    pub(crate) fn widths(&self) -> Vec<usize> {
        let NetConfig { width, depth, neck, neck_depth, .. } = self.net;
        let narrow = if self.net.has_neck() { 1 + neck_depth } else { 0 };
        [vec![width; 1 + depth], vec![neck; narrow]].concat()
    }

    pub fn hidden_layers(&self) -> Vec<LayerNames> {
        (0..self.widths().len() - 1).map(LayerNames::hidden).collect()
    }

    /// Those of the hidden layers, and of an output with `extra_outputs` after the value's.
    pub(crate) fn layer_parameters(&self, first_bias: f32, extra_outputs: usize) -> Vec<Parameter> {
        let mut all = Vec::new();
        let mut add = |layer: LayerNames, [from, to]: [usize; 2], gain: f32, bias: f32| {
            all.push(Parameter::new(&layer.weight, [from, to], 0.0, gain * inverse_root(from)));
            all.push(Parameter::new(&layer.bias, [1, to], bias, 0.0));
        };
        let widths = self.widths();
        for (index, &[from, to]) in widths.array_windows().enumerate() {
            // A layer that narrows has no skip connection, and must carry the signal itself.
            let gain = if from == to { 0.5 } else { 3.0 };
            add(LayerNames::hidden(index), [from, to], gain, first_bias);
        }
        let last = widths[widths.len() - 1];
        add(LayerNames::output(), [last, VALUE_OUTPUTS + extra_outputs], 0.1, 0.0);
        all
    }

    /// Its matrices, in the order that files and checkpoints hold them.
    pub fn parameters(&self) -> Vec<Parameter> {
        self.definition().parameters(self)
    }

    /// Names a list that follows [`parameters`](Self::parameters).
    pub fn name<T>(&self, list: impl IntoIterator<Item = T>) -> Weights<T> {
        self.parameters().into_iter().map(|parameter| parameter.name).zip(list).collect()
    }

    pub fn parameter_count(&self) -> usize {
        self.parameters().iter().map(|parameter| parameter.shape[0] * parameter.shape[1]).sum()
    }

    /// Roughly the numbers that one sample takes on its way through the network.
    pub fn activations(&self) -> usize {
        self.widths().iter().sum::<usize>() + self.definition().inputs(self) + self.moves
    }

    pub fn initial_weights(&self, seed: u64) -> Vec<Matrix> {
        let mut random = Stream::new(seed, Purpose::Weights, &[]);
        let draw = |Parameter { shape, mean, spread, .. }: Parameter| -> Matrix {
            let value = |_| mean + spread * random.draw(&StandardNormal);
            Matrix { shape, values: (0..shape[0] * shape[1]).map(value).collect() }
        };
        self.parameters().into_iter().map(draw).collect()
    }
}
