//! Gumbel search (Danihelka, Guez, Schrittwieser and Silver, 2022): sequential halving at the root,
//! and below it whichever move the improved policy finds most under-visited.

use cairn_core::{Stream, argmax};
use fearless_simd::f32x8;
use fearless_simd::prelude::*;

use super::edges::{Best, Column, FAR, Lanes, View};
use crate::config::SearchConfig;
use crate::exp::exp;
use crate::formulas::Edge;

/// The paper's `c_visit`: the weight of values before any visit.
const VISIT_OFFSET: f32 = 50.0;

pub struct Gumbel {
    simulations: u32,
    considered: usize,
    value_scale: f32,
    value_floor: f32,
    /// Each root move's logit with its noise.
    perturbed: Vec<f32>,
    /// The root moves still in the running, best first.
    candidates: Vec<usize>,
    rounds: u32,
    /// Simulations left in this round, and the candidate whose turn is next.
    left: usize,
    turn: usize,
    weights: Vec<Column>,
}

/// The paper's sigma for one node: how far a move's value shifts its logit.
#[derive(Clone, Copy)]
pub struct Sigma {
    unvisited: f32,
    greatest: f32,
    scale: f32,
}

impl Sigma {
    /// At most 0, so that its `exp` cannot overflow.
    #[inline]
    pub fn of(self, node: View<'_>, edge: Edge) -> f32 {
        let utility = if edge.visits > 0.0 { node.utility(edge.estimate) } else { self.unvisited };
        ((utility - self.greatest) * self.scale).min(0.0)
    }

    #[inline(always)]
    fn of_lanes<S: Simd>(self, simd: S, lanes: &Lanes<S>) -> f32x8<S> {
        let utility = lanes.visited.select(lanes.utility, f32x8::splat(simd, self.unvisited));
        ((utility - self.greatest) * self.scale).min(0.0)
    }
}

impl Gumbel {
    pub fn new(config: &SearchConfig) -> Self {
        Self {
            simulations: config.simulations,
            considered: config.considered,
            value_scale: config.value_scale,
            value_floor: config.value_floor.max(1e-6),
            perturbed: Vec::new(),
            candidates: Vec::new(),
            rounds: 0,
            left: 0,
            turn: 0,
            weights: Vec::new(),
        }
    }

    /// Draws the noise once, and keeps the moves that it favours.
    pub fn begin(&mut self, root: View<'_>, mut noise: Option<&mut Stream>) {
        let mut draw = || noise.as_mut().map_or(0.0, |random| random.gumbel());
        self.perturbed.clear();
        self.perturbed.extend(root.edges().map(|edge| libm::logf(edge.prior) + draw()));
        self.candidates.clear();
        self.candidates.extend(0..root.moves);
        self.candidates.sort_by(|&a, &b| self.perturbed[b].total_cmp(&self.perturbed[a]));
        self.candidates.truncate(self.considered.min(self.simulations as usize).max(1));
        self.rounds = self.candidates.len().next_power_of_two().ilog2().max(1);
        self.begin_round();
    }

    fn begin_round(&mut self) {
        let count = self.candidates.len();
        self.left = ((self.simulations / self.rounds) as usize / count).max(1) * count;
        self.turn = 0;
    }

    #[inline(always)]
    pub fn select<S: Simd>(&mut self, simd: S, node: View<'_>) -> usize {
        if node.is_root {
            return self.next_candidate(simd, node);
        }
        let (sigma, mut total) = (self.sigma(simd, node), f32x8::splat(simd, 0.0));
        if self.weights.len() < node.blocks.len() {
            self.weights.resize(node.blocks.len(), Column::default());
        }
        let columns = &mut self.weights[..node.blocks.len()];
        for (index, column) in columns.iter_mut().enumerate() {
            let lanes = node.lanes(simd, index);
            let weights = lanes.prior * exp(sigma.of_lanes(simd, &lanes));
            weights.store_array(column);
            total += weights;
        }
        let (per_visit, mut best) =
            (total.reduce_sum() * (1.0 + node.visits).recip(), Best::default());
        for (index, weights) in columns.iter().enumerate() {
            let Lanes { visits, legal, .. } = node.lanes(simd, index);
            best.offer(index, f32x8::load_array_ref(simd, weights) - visits * per_visit, legal);
        }
        best.index
    }

    #[inline(always)]
    fn next_candidate<S: Simd>(&mut self, simd: S, root: View<'_>) -> usize {
        if self.left == 0 {
            self.halve(root, self.sigma(simd, root));
        }
        let turn = self.turn;
        self.left -= 1;
        self.turn = if turn + 1 < self.candidates.len() { turn + 1 } else { 0 };
        if root.edge(self.candidates[turn]).proven {
            self.candidates[turn] = self.stand_in(root, self.sigma(simd, root));
        }
        self.candidates[turn]
    }

    fn score(&self, root: View<'_>, sigma: Sigma, index: usize) -> f32 {
        self.perturbed[index] + sigma.of(root, root.edge(index))
    }

    fn halve(&mut self, root: View<'_>, sigma: Sigma) {
        let mut candidates = std::mem::take(&mut self.candidates);
        let score = |index: usize| -> f32 { self.score(root, sigma, index) };
        candidates.sort_by(|&a, &b| score(b).total_cmp(&score(a)));
        candidates.truncate((candidates.len() / 2).max(2));
        self.candidates = candidates;
        self.begin_round();
    }

    /// A proven move needs no more visits, so the best open one takes its place.
    fn stand_in(&self, root: View<'_>, sigma: Sigma) -> usize {
        argmax(root.edges().enumerate().map(|(index, edge)| {
            (!edge.proven, !self.candidates.contains(&index), self.score(root, sigma, index))
        }))
    }

    /// Orders the root's moves at the end: the surviving candidates and the proven moves come
    /// first.
    pub fn rating(&self, root: View<'_>, sigma: Sigma, index: usize) -> f32 {
        let survives = root.edge(index).proven || self.candidates.contains(&index);
        self.score(root, sigma, index) - if survives { 0.0 } else { 1e4 }
    }

    #[inline(always)]
    pub fn sigma<S: Simd>(&self, simd: S, node: View<'_>) -> Sigma {
        let (zeros, far) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, FAR));
        let (mut mass, mut weighted, mut most_visits) = (zeros, zeros, zeros);
        let (mut least, mut greatest, mut is_open) = (far, -far, false);
        for index in 0..node.blocks.len() {
            let Lanes { legal, visited, prior, visits, utility } = node.lanes(simd, index);
            mass += visited.select(prior, zeros);
            weighted += prior * utility;
            most_visits = most_visits.max(visits);
            least = least.min(visited.select(utility, far));
            greatest = greatest.max(visited.select(utility, -far));
            is_open |= (legal & !visited).any_true();
        }
        let mean = weighted.reduce_sum() / (mass.reduce_sum() + f32::MIN_POSITIVE);
        let unvisited =
            (node.utility(node.estimate) + node.visits * mean) * (1.0 + node.visits).recip();
        // The unvisited moves' value is in the range only if there are any.
        let gap = f32::from(!is_open) * FAR;
        let least = lesser(least.reduce_min(), unvisited + gap);
        let greatest = greater(greatest.reduce_max(), unvisited - gap);
        // The floor keeps rescaling from magnifying the noise among equally good moves.
        let spread = greater(greatest - least, self.value_floor);
        let scale = (VISIT_OFFSET + most_visits.reduce_max()) * self.value_scale / spread;
        Sigma { unvisited, greatest, scale }
    }
}

/// One instruction each, where `f32::min` and `f32::max` take three to pass over a NaN.
#[inline(always)]
fn lesser(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[inline(always)]
fn greater(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}
