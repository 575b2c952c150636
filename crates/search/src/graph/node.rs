//! What the graph knows of one position, and which move it tries there next.

use cairn_core::{Move, argmax};

use crate::evaluator::{Estimate, Inference};

/// How far an unvisited move is assumed to fall short of its node, once all priors are visited.
const FPU_REDUCTION: f32 = 0.2;
/// What a move is assumed to lose for each other thread that is below it.
const VIRTUAL_LOSS: f32 = 1.0;

struct Edge {
    mv: Move,
    is_exact: bool,
    /// Simulations that are below it now.
    pending: u8,
    prior: f32,
    visits: f32,
    estimate: Estimate,
    /// The estimate's, or minus infinity before the first visit.
    utility: f32,
}

pub struct Node {
    pub visits: f32,
    /// The search's opinion.
    pub worth: Estimate,
    pub is_exact: bool,
    /// The evaluator's.
    own: Estimate,
    /// The utility of a move that has no visit.
    first_play: f32,
    stone_value: f32,
    edges: Box<[Edge]>,
}

impl Node {
    pub fn new(inference: Inference<'_>, softening: f32, stone_value: f32) -> Self {
        let edge = |(&mv, prior): (&Move, f32)| Edge {
            mv,
            is_exact: false,
            pending: 0,
            prior,
            visits: 0.0,
            estimate: Estimate::default(),
            utility: f32::NEG_INFINITY,
        };
        let own = inference.estimate;
        Self {
            visits: 0.0,
            worth: own,
            is_exact: false,
            own,
            first_play: own.value + stone_value * own.margin,
            stone_value,
            edges: inference.moves.iter().zip(inference.policy(softening)).map(edge).collect(),
        }
    }

    #[inline]
    fn utility(&self, estimate: Estimate) -> f32 {
        estimate.value + self.stone_value * estimate.margin
    }

    /// PUCT's choice, which is then pending: its place, its move and its visits.
    #[inline]
    pub fn select(&mut self, cpuct: f32) -> (usize, Move, f32) {
        let bonus = cpuct * (1.0 + self.visits).sqrt();
        let (mut place, mut highest) = (0, f32::NEG_INFINITY);
        for (index, edge) in self.edges.iter().enumerate() {
            let pending = f32::from(edge.pending);
            let utility = if edge.visits > 0.0 { edge.utility } else { self.first_play };
            let score = utility
                + (edge.prior * bonus - VIRTUAL_LOSS * pending) / (1.0 + edge.visits + pending);
            if score > highest {
                (place, highest) = (index, score);
            }
        }
        let edge = &mut self.edges[place];
        edge.pending = edge.pending.saturating_add(1);
        (place, edge.mv, edge.visits)
    }

    /// Counts a visit, after which the move at `place` is worth `estimate`. The node is then worth
    /// the mean of all that was seen here and below, moved towards its best move's by `greed`.
    #[inline]
    pub fn update(&mut self, place: usize, estimate: Estimate, is_exact: bool, greed: f32) {
        let utility = self.utility(estimate);
        let edge = &mut self.edges[place];
        let pending = edge.pending.saturating_sub(1);
        *edge = Edge { is_exact, estimate, utility, pending, visits: edge.visits + 1.0, ..*edge };
        self.visits += 1.0;

        let (mut total, mut mass, mut best) = (self.own, 0.0, &self.edges[place]);
        for edge in &self.edges {
            total.value += edge.visits * edge.estimate.value;
            total.draw += edge.visits * edge.estimate.draw;
            total.margin += edge.visits * edge.estimate.margin;
            mass += edge.prior * f32::from(edge.visits > 0.0);
            best = if edge.utility > best.utility { edge } else { best };
        }
        let share = (1.0 + self.visits).recip();
        let mean = Estimate::default().towards(total, share);
        self.first_play = self.utility(mean) - FPU_REDUCTION * f32::sqrt(mass);
        // Only a game without a score has a win by no margin, and nothing can better that.
        let is_unbeatable =
            best.is_exact && best.estimate.value == 1.0 && best.estimate.margin == 0.0;
        self.is_exact = is_unbeatable || self.edges.iter().all(|edge| edge.is_exact);
        self.worth = if self.is_exact {
            best.estimate
        } else {
            mean.towards(best.estimate, greed * (1.0 - 2.0 * share))
        };
    }

    /// The move with the most visits, or the best if all are known, and what it is worth.
    pub fn best_move(&self) -> Option<(Move, Estimate)> {
        let merit = |edge: &Edge| -> (i8, f32) {
            let certainty = if edge.is_exact { edge.estimate.value as i8 } else { 0 };
            let by_value = self.is_exact || certainty != 0;
            (certainty, if by_value { edge.utility } else { edge.visits + edge.prior })
        };
        let edge = &self.edges[argmax(self.edges.iter().map(merit))];
        (edge.visits > 0.0).then_some((edge.mv, edge.estimate))
    }
}
