//! The shape of a network: which matrices it has, and how they start.

use cairn_core::{Game, GameExt, Purpose, Result, Stream, require};
use rand_distr::StandardNormal;
use serde::{Deserialize, Serialize};

use crate::config::{Lead, MAX_DEPTH, MAX_WIDTH, NetConfig, NetKind};
use crate::features::Features;
use crate::pairs::Pairs;

/// Outputs that precede the policy: three for the result, as [`Lead`] describes, and the margin.
pub const VALUE_OUTPUTS: usize = 4;
/// The greatest logarithm of the result's sharpness.
pub const MAX_SHARPNESS: f32 = 4.0;
/// A heap's factor is `tanh` of this times its learned vector.
pub const HEAP_GAIN: f32 = 2.0;

const MAX_PARAMETERS: usize = 50_000_000;
/// The numbers in the kernel's table for the first layer: 400 MB.
const MAX_TABLE: usize = 100_000_000;
/// The biases that an `mlp`'s first and hidden layers start from. With most units off from the
/// start, it learns better and runs faster.
const FIRST_BIASES: [f32; 2] = [-0.45, -0.1];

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

/// One matrix of an architecture.
pub struct Parameter {
    pub name: String,
    pub shape: [usize; 2],
    /// The mean and the standard deviation of its first values.
    mean: f32,
    spread: f32,
}

/// A network's matrices, or anything kept for each of them, by role.
pub struct Layers<'a, T> {
    /// `mlp`: the first layer's weight and bias. `heaps`: the heap vectors and the policy's weights.
    pub stem: &'a [T; 2],
    pub hidden: &'a [[T; 2]],
    pub output: &'a [T; 2],
    /// The table of [`Pairs`].
    pub pairs: Option<&'a T>,
}

impl<'a, T> Layers<'a, T> {
    /// Splits a list that follows [`Architecture::parameters`].
    pub fn of(list: &'a [T]) -> Self {
        let ([stem, hidden @ .., output], rest) = list.as_chunks() else {
            unreachable!("every architecture has a stem and an output")
        };
        Self { stem, hidden, output, pairs: rest.first() }
    }
}

impl Architecture {
    pub fn new<G: Game>(game: &G, net: &NetConfig) -> Result<Self> {
        let layout = game.layout();
        require!(
            net.kind == NetKind::Mlp || layout.heap_rule.is_some(),
            "net.kind = heaps needs a game of heaps, which {} is not; use net.kind = mlp",
            game.id()
        );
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
        let counts: usize =
            self.cells.iter().map(|&(least, greatest)| (least..=greatest).len()).sum();
        require!(
            self.net.kind != NetKind::Mlp || counts * width.max(64) <= MAX_TABLE,
            "the cells can hold {counts} counts between them, and the first layer's table of {width} numbers for each is over the limit of {MAX_TABLE}; lower net.width, or narrow the cells"
        );
        let count = self.parameter_count();
        require!(
            count <= MAX_PARAMETERS,
            "the network would have {count} parameters, over the limit of {MAX_PARAMETERS}; \
             lower net.width, net.depth or net.pairs"
        );
        Ok(())
    }

    pub fn features(&self) -> Features {
        Features::new(&self.net, &self.cells, self.unseen_cell())
    }

    /// The lead's cell, if only the result reads it.
    pub fn unseen_cell(&self) -> Option<usize> {
        self.lead_cell.filter(|_| self.net.lead == Lead::Result)
    }

    /// `None` without a second layer to add them to.
    pub fn pairs(&self) -> Option<Pairs> {
        let pairs = Pairs::new(self.net.pairs, &self.cells, self.lead_cell);
        (self.net.kind == NetKind::Mlp && self.widths().len() > 1 && pairs.rows() > 0)
            .then_some(pairs)
    }

    /// Whether the policy's outputs are followed by a margin for each move.
    pub fn has_move_margins(&self) -> bool {
        self.net.kind == NetKind::Mlp && self.net.move_margins && self.margin_scale > 0.0
    }

    pub fn largest_heap(&self) -> usize {
        self.cells.iter().map(|cell| cell.1.max(0) as usize).max().unwrap_or(0)
    }

    /// The units in each layer before the output.
    pub(crate) fn widths(&self) -> Vec<usize> {
        let NetConfig { width, depth, neck, neck_depth, .. } = self.net;
        let narrow = if self.net.has_neck() { 1 + neck_depth } else { 0 };
        [vec![width; 1 + depth], vec![neck; narrow]].concat()
    }

    pub fn parameters(&self) -> Vec<Parameter> {
        let (width, widths) = (self.net.width, self.widths());
        let matrix = |name: &str, shape: [usize; 2], spread: f32| -> Parameter {
            Parameter { name: name.to_owned(), shape, mean: 0.0, spread }
        };
        let layer = |name: &str, shape: [usize; 2], spread: f32, mean: f32| -> [Parameter; 2] {
            let bias = Parameter { mean, ..matrix(&format!("{name}.bias"), [1, shape[1]], 0.0) };
            [matrix(&format!("{name}.weight"), shape, spread), bias]
        };
        let per = |inputs: usize| -> f32 { (inputs as f32).sqrt().recip() };
        let (stem, bias, outputs) = match self.net.kind {
            NetKind::Mlp => {
                let (shape, [first, later]) = ([self.features().count(), width], FIRST_BIASES);
                let outputs = self.moves * (1 + usize::from(self.has_move_margins()));
                (layer("input", shape, 0.3 * per(self.cells.len()), first), later, outputs)
            }
            NetKind::Heaps => {
                let vectors = matrix("heap.vectors", [self.largest_heap(), width], 0.5);
                // Random policy weights would favour emptying a heap, whose factor is the largest.
                ([vectors, matrix("policy.weight", [1, width], 0.0)], 0.0, 0)
            }
        };
        let hidden = widths.array_windows().enumerate().flat_map(|(index, &[from, to])| {
            // A layer that narrows has no skip connection, and must carry the signal itself.
            let gain = if from == to { 0.5 } else { 3.0 };
            layer(&format!("hidden.{index}"), [from, to], gain * per(from), bias)
        });
        let last = widths[widths.len() - 1];
        let output = layer("output", [last, VALUE_OUTPUTS + outputs], 0.1 * per(last), 0.0);
        let pairs =
            self.pairs().map(|pairs| matrix("pairs.weight", [pairs.rows(), widths[1]], 0.0));
        stem.into_iter().chain(hidden).chain(output).chain(pairs).collect()
    }

    pub fn parameter_count(&self) -> usize {
        self.parameters().iter().map(|parameter| parameter.shape[0] * parameter.shape[1]).sum()
    }

    /// Roughly the numbers that one sample takes on its way through the network.
    pub fn activations(&self) -> usize {
        self.widths().iter().sum::<usize>()
            + match self.net.kind {
                NetKind::Mlp => self.features().count() + self.moves,
                NetKind::Heaps => self.cells.len() + self.moves,
            }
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
