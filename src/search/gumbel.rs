//! Gumbel search (Danihelka, Guez, Schrittwieser and Silver, 2022): sequential halving at the root,
//! and below it whichever move the improved policy finds most under-visited.

use super::tree::{Edge, View};
use super::{SearchSettings, argmax};
use crate::seed::Stream;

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
    /// Simulations left in this round.
    left: usize,
    weights: Vec<f32>,
}

/// The paper's sigma for one node: how far a move's value shifts its logit.
struct Sigma<'a> {
    node: View<'a>,
    unvisited: f32,
    greatest: f32,
    scale: f32,
}

impl Sigma<'_> {
    /// At most 0, so that its `exp` cannot overflow.
    #[inline]
    fn of(&self, edge: &Edge) -> f32 {
        self.of_utility(if edge.visits > 0 { self.node.utility(edge.mean) } else { self.unvisited })
    }

    #[inline]
    fn of_utility(&self, utility: f32) -> f32 {
        (utility - self.greatest) * self.scale
    }
}

impl Gumbel {
    pub fn new(settings: &SearchSettings) -> Self {
        Self {
            simulations: settings.simulations,
            considered: settings.considered,
            value_scale: settings.value_scale,
            value_floor: settings.value_floor.max(1e-6),
            perturbed: Vec::new(),
            candidates: Vec::new(),
            rounds: 0,
            left: 0,
            weights: Vec::new(),
        }
    }

    /// Draws the noise once, and keeps the moves that it favours.
    pub fn begin(&mut self, root: View<'_>, mut noise: Option<&mut Stream>) {
        self.perturbed.clear();
        self.perturbed.extend(
            root.edges
                .iter()
                .map(|edge| edge.prior.ln() + noise.as_mut().map_or(0.0, |random| random.gumbel())),
        );
        self.candidates.clear();
        self.candidates.extend(0..root.edges.len());
        self.candidates.sort_by(|&a, &b| self.perturbed[b].total_cmp(&self.perturbed[a]));
        self.candidates.truncate(self.considered.min(self.simulations as usize).max(1));
        self.rounds = self.candidates.len().next_power_of_two().ilog2().max(1);
        self.left = self.round_length();
    }

    fn round_length(&self) -> usize {
        let count = self.candidates.len();
        ((self.simulations / self.rounds) as usize / count).max(1) * count
    }

    #[inline]
    pub fn select(&mut self, node: View<'_>) -> usize {
        if node.is_root {
            return self.next_candidate(node);
        }
        if node.visits == 0 {
            return argmax(node.edges.iter().map(|edge| edge.prior));
        }
        let weights = self.improved_policy(node);
        let per_visit = weights.iter().sum::<f32>() / (1 + node.visits) as f32;
        argmax(weights.iter().zip(node.edges).map(|(w, edge)| w - per_visit * edge.visits as f32))
    }

    fn next_candidate(&mut self, root: View<'_>) -> usize {
        let score = |sigma: &Sigma<'_>, index: usize| -> f32 {
            self.perturbed[index] + sigma.of(&root.edges[index])
        };
        if self.left == 0 {
            let sigma = self.sigma(root);
            self.candidates.sort_by(|&a, &b| score(&sigma, b).total_cmp(&score(&sigma, a)));
            self.candidates.truncate((self.candidates.len() / 2).max(2));
            self.left = self.round_length();
        }
        self.left -= 1;
        let place = self.candidates.len() - 1 - self.left % self.candidates.len();
        if root.edges[self.candidates[place]].proven {
            // A proven move needs no more visits, so the best open one takes its place.
            let sigma = self.sigma(root);
            let claim = |(index, edge): (usize, &Edge)| {
                (!edge.proven, !self.candidates.contains(&index), score(&sigma, index))
            };
            self.candidates[place] = argmax(root.edges.iter().enumerate().map(claim));
        }
        self.candidates[place]
    }

    /// Orders the root's moves at the end: the surviving candidates and the proven moves come first.
    pub fn rating(&self, root: View<'_>, index: usize) -> f32 {
        let handicap =
            if root.edges[index].proven || self.candidates.contains(&index) { 0.0 } else { 1e4 };
        self.perturbed[index] + self.sigma(root).of(&root.edges[index]) - handicap
    }

    /// softmax(logits + sigma), not yet normalised.
    #[inline]
    pub fn improved_policy(&mut self, node: View<'_>) -> &[f32] {
        let sigma = self.sigma(node);
        // The unvisited moves, which in Nim are nearly all, share one `exp`.
        let unvisited = sigma.of_utility(sigma.unvisited).exp();
        self.weights.clear();
        self.weights.extend(node.edges.iter().map(|edge| {
            edge.prior * if edge.visits > 0 { sigma.of(edge).exp() } else { unvisited }
        }));
        &self.weights
    }

    #[inline]
    fn sigma<'a>(&self, node: View<'a>) -> Sigma<'a> {
        let (mut mass, mut weighted, mut most_visits, mut visited) = (f32::MIN_POSITIVE, 0.0, 0, 0);
        let (mut least, mut greatest) = (f32::MAX, f32::MIN);
        for edge in node.edges.iter().filter(|edge| edge.visits > 0) {
            let utility = node.utility(edge.mean);
            mass += edge.prior;
            weighted += edge.prior * utility;
            most_visits = most_visits.max(edge.visits);
            (least, greatest) = (least.min(utility), greatest.max(utility));
            visited += 1;
        }
        let visits = node.visits as f32;
        let unvisited = (node.utility(node.estimate) + visits * weighted / mass) / (1.0 + visits);
        if visited < node.edges.len() {
            (least, greatest) = (least.min(unvisited), greatest.max(unvisited));
        }
        // The floor keeps rescaling from magnifying the noise among equally good moves.
        let spread = (greatest - least).max(self.value_floor);
        let scale = (VISIT_OFFSET + most_visits as f32) * self.value_scale / spread;
        Sigma { node, unvisited, greatest, scale }
    }
}
