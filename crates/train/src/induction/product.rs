//! A `heaps` net with no hidden layer, in a form that can learn from one position at a time.

use cairn_core::Stream;
use cairn_net::kinds::heaps::{GAIN, POLICY, VECTORS};
use cairn_net::{Architecture, LayerNames, Matrix, VALUE_OUTPUTS};

use super::rules::{Parts, distinct};

/// The logits of the policy and of the result, for each unit of score.
const POLICY_GAIN: f32 = 8.0;
const VALUE_GAIN: f32 = 4.0;
const DRAW_LOGIT: f32 = -30.0;
/// The `tanh` of this is exactly 1 in an `f32`.
const SATURATED: f32 = 10.0;
/// Factors stay this far from 0, so that products of them do not underflow, which is slow.
const LEAST_FACTOR: f32 = 1e-3;
/// How freely the output's weights move, beside 1 for the factors.
const OUTPUT_RATE: f32 = 0.01;
/// A smaller shortfall is rounding.
const TOLERANCE: f32 = 1e-4;
const LANES: usize = 16;

/// What a step may change.
#[derive(Clone, Copy, PartialEq)]
pub enum Free {
    /// The factors of this size alone.
    Size(u16),
    All,
}

/// A position's score is `bias + weights · product of its heaps' factors`. It is above 0 where the
/// network rates the mover lost.
pub struct Product {
    /// For each size from 0, between -1 and 1.
    factors: Vec<Vec<f32>>,
    weights: Vec<f32>,
    bias: f32,
}

impl Product {
    pub fn new(architecture: &Architecture, matrices: &[Matrix]) -> Self {
        let named = architecture.name(matrices);
        let width = architecture.net.width;
        let mut factors = vec![vec![1.0; width]];
        for vector in named[VECTORS].values.chunks(width) {
            factors.push(vector.iter().map(|value| (GAIN * value).tanh()).collect());
        }
        Self {
            factors,
            weights: named[POLICY].values.iter().map(|weight| weight / POLICY_GAIN).collect(),
            bias: named[&LayerNames::output().bias].values[2] / VALUE_GAIN,
        }
    }

    /// Where induction begins. Each factor is a random sign and the channels count equally, so a
    /// position is rated lost only if its heaps' factors cancel.
    pub fn into_signs(mut self) -> Self {
        for factor in self.factors.iter_mut().flatten() {
            *factor = factor.signum();
        }
        let width = self.weights.len();
        Self { weights: vec![2.0 / width as f32; width], bias: -1.0, ..self }
    }

    /// Begins again, from other signs.
    pub fn redrawn(mut self, random: &mut Stream) -> Self {
        for factor in self.factors[1..].iter_mut().flatten() {
            *factor = random.pick(&[-1.0, 1.0]);
        }
        self.into_signs()
    }

    /// The policy prefers the move whose result has the highest score.
    pub fn matrices(&self, architecture: &Architecture) -> Vec<Matrix> {
        let vector = |factor: &f32| factor.atanh().clamp(-SATURATED, SATURATED) / GAIN;
        let outputs = |score: f32, draw: f32| -> [f32; VALUE_OUTPUTS] {
            [-VALUE_GAIN * score, draw, VALUE_GAIN * score, 0.0]
        };
        let mut matrices = Vec::new();
        for parameter in architecture.parameters() {
            let values = match parameter.name.as_str() {
                VECTORS => self.factors[1..].iter().flatten().map(vector).collect(),
                POLICY => self.weights.iter().map(|weight| POLICY_GAIN * weight).collect(),
                name if name == LayerNames::output().bias => outputs(self.bias, DRAW_LOGIT).into(),
                _ => self.weights.iter().flat_map(|&weight| outputs(weight, 0.0)).collect(),
            };
            matrices.push(Matrix { shape: parameter.shape, values });
        }
        matrices
    }

    /// Makes a heap of `size` count as an empty one.
    pub fn ignore(&mut self, size: u16) {
        self.factors[usize::from(size)].fill(1.0);
    }

    fn of(&self, size: u16) -> &[f32] {
        &self.factors[usize::from(size)]
    }

    fn times<'a>(&self, first: &[f32], sizes: impl IntoIterator<Item = &'a u16>) -> Vec<f32> {
        let mut product = first.to_vec();
        for &size in sizes {
            for (value, factor) in product.iter_mut().zip(self.of(size)) {
                *value *= factor;
            }
        }
        product
    }

    /// The weights times the factors of every heap but the one at `place`.
    pub fn without(&self, heaps: &[u16], place: usize) -> Vec<f32> {
        self.times(&self.weights, heaps[..place].iter().chain(&heaps[place + 1..]))
    }

    /// The score of `parts` beside the heaps that [`without`](Self::without) gave `rest` for.
    pub fn score_beside(&self, rest: &[f32], [smaller, larger]: Parts) -> f32 {
        self.bias + sum_of_products(rest, self.of(smaller), self.of(larger))
    }

    pub fn score(&self, heaps: &[u16]) -> f32 {
        self.score_beside(&self.times(&self.weights, heaps), [0, 0])
    }

    /// Takes the smallest step along the gradient that would bring a lost position's score up to 1,
    /// or a won one's down to `-won_margin` (Crammer and others, 2006). Returns the shortfall.
    pub fn step(&mut self, heaps: &[u16], is_lost: bool, won_margin: f32, free: Free) -> f32 {
        let (sign, margin) = if is_lost { (1.0, 1.0) } else { (-1.0, won_margin) };
        let shortfall = margin - sign * self.score(heaps);
        if shortfall < TOLERANCE {
            return 0.0;
        }
        let ones = self.of(0);
        let product = self.times(ones, heaps);
        let output_rate = if free == Free::All { OUTPUT_RATE } else { 0.0 };
        let mut norm = output_rate * (sum_of_products(&product, &product, ones) + 1.0);
        let mut gradients = Vec::new();
        for place in distinct(heaps) {
            let size = heaps[place];
            if free != Free::All && free != Free::Size(size) {
                continue;
            }
            let copies = heaps.iter().filter(|&&other| other == size).count() as f32;
            let mut gradient = self.without(heaps, place);
            for (slope, factor) in gradient.iter_mut().zip(self.of(size)) {
                *slope *= sign * copies;
                if factor.abs() >= 1.0 && *slope * factor > 0.0 {
                    *slope = 0.0;
                }
            }
            norm += sum_of_products(&gradient, &gradient, ones);
            gradients.push((size, gradient));
        }
        if norm < 1e-12 {
            return shortfall;
        }

        let length = shortfall / norm;
        for (size, gradient) in gradients {
            for (factor, slope) in self.factors[usize::from(size)].iter_mut().zip(gradient) {
                let moved = *factor + length * slope;
                *factor = moved.abs().clamp(LEAST_FACTOR, 1.0).copysign(moved);
            }
        }
        let output_step = sign * length * output_rate;
        for (weight, value) in self.weights.iter_mut().zip(product) {
            *weight += output_step * value;
        }
        self.bias += output_step;
        shortfall
    }
}

/// In a fixed order, which the compiler can turn into vector instructions.
fn sum_of_products(a: &[f32], b: &[f32], c: &[f32]) -> f32 {
    let [(a, a_rest), (b, b_rest), (c, c_rest)] =
        [a.as_chunks::<LANES>(), b.as_chunks(), c.as_chunks()];
    let mut sums = [0.0; LANES];
    for ((a, b), c) in a.iter().zip(b).zip(c) {
        for lane in 0..LANES {
            sums[lane] += a[lane] * b[lane] * c[lane];
        }
    }
    for lane in 0..a_rest.len() {
        sums[lane] += a_rest[lane] * b_rest[lane] * c_rest[lane];
    }
    sums.iter().sum()
}
