//! The shape of a network: which matrices it has, and how they start.

use rand_distr::StandardNormal;
use serde::{Deserialize, Serialize};

use super::input::{Input, InputCode};
use crate::error::{Result, require};
use crate::game::{Game, GameExt};
use crate::seed::{Purpose, Stream};

/// Outputs that precede the policy: win, draw, loss and margin.
pub const VALUE_OUTPUTS: usize = 4;
/// A heap's factor is `tanh` of this times its learned vector.
pub const HEAP_GAIN: f32 = 2.0;
pub const MAX_WIDTH: usize = 4096;
pub const MAX_DEPTH: usize = 64;
const MAX_PARAMETERS: usize = 50_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum NetKind {
    /// A residual multilayer perceptron over the cells.
    Mlp,
    /// A learned vector for each heap size, multiplied together over the heaps.
    Heaps,
}

/// The `[net]` settings; `docs/settings.md` describes each.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NetSettings {
    pub kind: NetKind,
    pub width: usize,
    pub depth: usize,
    pub input: InputCode,
    pub levels: u16,
    #[serde(default = "binary")]
    pub radices: Vec<u16>,
}

fn binary() -> Vec<u16> {
    vec![2]
}

impl Default for NetSettings {
    fn default() -> Self {
        Self {
            kind: NetKind::Mlp,
            width: 128,
            depth: 2,
            input: InputCode::OneHot,
            levels: 16,
            radices: binary(),
        }
    }
}

/// Everything about a network but the values of its weights.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Architecture {
    #[serde(flatten)]
    pub net: NetSettings,
    /// The least and the greatest number in each cell.
    pub cells: Vec<(i16, i16)>,
    pub moves: usize,
    /// The stones that one unit of the margin output stands for; 0 without a score.
    pub margin_scale: f32,
    pub heap_rule: Option<String>,
}

/// A matrix in row-major order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Matrix {
    pub shape: [usize; 2],
    pub values: Vec<f32>,
}

impl Matrix {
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
    /// The standard deviation of its first values.
    spread: f32,
}

/// A network's matrices, or anything kept for each of them, by role.
pub struct Layers<'a, T> {
    /// `mlp`: the first layer's weight and bias. `heaps`: the heap vectors and the policy's weights.
    pub stem: &'a [T; 2],
    pub hidden: &'a [[T; 2]],
    pub output: &'a [T; 2],
}

impl<'a, T> Layers<'a, T> {
    /// Splits a list that follows [`Architecture::parameters`].
    pub fn of(list: &'a [T]) -> Self {
        let [stem, hidden @ .., output] = list.as_chunks().0 else {
            unreachable!("every architecture has a stem and an output")
        };
        Self { stem, hidden, output }
    }
}

impl Architecture {
    pub fn new<G: Game>(game: &G, net: &NetSettings) -> Result<Self> {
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
        };
        architecture.validate()?;
        Ok(architecture)
    }

    /// Refuses sizes that nothing should be allocated for.
    pub fn validate(&self) -> Result<()> {
        let NetSettings { width, depth, levels, .. } = self.net;
        require!(
            (1..=MAX_WIDTH).contains(&width) && depth <= MAX_DEPTH && levels > 0,
            "a network of width {width}, depth {depth} and {levels} levels is outside the limits"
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
        let count = self.parameter_count();
        require!(
            count <= MAX_PARAMETERS,
            "the network would have {count} parameters, over the limit of {MAX_PARAMETERS}; \
             lower net.width or net.depth"
        );
        Ok(())
    }

    pub fn input(&self) -> Input {
        Input::new(&self.net, &self.cells)
    }

    pub fn largest_heap(&self) -> usize {
        self.cells.iter().map(|cell| cell.1.max(0) as usize).max().unwrap_or(0)
    }

    pub fn parameters(&self) -> Vec<Parameter> {
        let width = self.net.width;
        let per_input = (width as f32).sqrt().recip();
        let matrix = |name: &str, shape: [usize; 2], spread: f32| -> Parameter {
            Parameter { name: name.to_owned(), shape, spread }
        };
        let layer = |name: &str, shape: [usize; 2], spread: f32| -> [Parameter; 2] {
            let bias = matrix(&format!("{name}.bias"), [1, shape[1]], 0.0);
            [matrix(&format!("{name}.weight"), shape, spread), bias]
        };
        let (stem, outputs) = match self.net.kind {
            NetKind::Mlp => {
                let spread = 0.3 / (self.cells.len() as f32).sqrt();
                (layer("input", [self.input().features(), width], spread), self.moves)
            }
            NetKind::Heaps => {
                let vectors = matrix("heap.vectors", [self.largest_heap(), width], 0.5);
                // Random policy weights would favour emptying a heap, whose factor is the largest.
                ([vectors, matrix("policy.weight", [1, width], 0.0)], 0)
            }
        };
        let hidden = (0..self.net.depth)
            .flat_map(|index| layer(&format!("hidden.{index}"), [width, width], 0.5 * per_input));
        let output = layer("output", [width, VALUE_OUTPUTS + outputs], 0.1 * per_input);
        stem.into_iter().chain(hidden).chain(output).collect()
    }

    pub fn parameter_count(&self) -> usize {
        self.parameters().iter().map(|parameter| parameter.shape[0] * parameter.shape[1]).sum()
    }

    /// Roughly the numbers that one sample takes on its way through the network.
    pub fn activations(&self) -> usize {
        let NetSettings { kind, width, depth, .. } = self.net;
        width * (depth + 1)
            + match kind {
                NetKind::Mlp => self.input().features() + self.moves,
                NetKind::Heaps => self.cells.len() * (width + self.largest_heap()),
            }
    }

    pub fn initial_weights(&self, seed: u64) -> Vec<Matrix> {
        let mut random = Stream::new(seed, Purpose::Weights, &[]);
        let draw = |Parameter { shape, spread, .. }: Parameter| -> Matrix {
            let values = (0..shape[0] * shape[1]).map(|_| spread * random.draw(&StandardNormal));
            Matrix { shape, values: values.collect() }
        };
        self.parameters().into_iter().map(draw).collect()
    }
}
