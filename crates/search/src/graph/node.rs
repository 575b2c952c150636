//! What the graph knows of one position, and which move it tries there next.

use cairn_core::Move;

use crate::evaluator::{Estimate, Inference};
use crate::formulas::{self, Edge};

/// What a move is assumed to lose for each other thread that is below it.
const VIRTUAL_LOSS: f32 = 1.0;

pub struct Node {
    pub visits: f32,
    /// The search's opinion.
    pub estimate: Estimate,
    pub proven: bool,
    /// The evaluator's opinion.
    own: Estimate,
    /// The utility of a move that has no visit.
    first_play: f32,
    stone_value: f32,
    /// Each move, with the simulations that are below it now.
    edges: Box<[(Edge, u16)]>,
}

impl Node {
    pub fn new(inference: Inference<'_>, policy_temperature: f32, stone_value: f32) -> Self {
        let mut edges = Vec::with_capacity(inference.moves.len());
        for (&mv, prior) in inference.moves.iter().zip(inference.policy(policy_temperature)) {
            let estimate = Estimate::default();
            edges.push((Edge { mv, proven: false, prior, visits: 0.0, estimate }, 0));
        }
        let own = inference.estimate;
        Self {
            visits: 0.0,
            estimate: own,
            proven: false,
            own,
            first_play: formulas::utility(own, stone_value),
            stone_value,
            edges: edges.into(),
        }
    }

    /// The memory that its moves take.
    pub fn edge_bytes(&self) -> usize {
        size_of_val(&*self.edges)
    }

    fn edges(&self) -> impl Iterator<Item = Edge> + Clone {
        self.edges.iter().map(|(edge, _)| *edge)
    }

    #[inline]
    fn utility(&self, estimate: Estimate) -> f32 {
        formulas::utility(estimate, self.stone_value)
    }

    /// PUCT's choice with its place. The move is then pending until its [`update`](Self::update).
    /// The root passes over its proven moves, since more visits would say nothing of them.
    #[inline]
    pub fn select(&mut self, cpuct: f32, is_root: bool) -> (usize, Edge) {
        let exploration = formulas::exploration(cpuct, self.visits);
        let (mut place, mut highest) = (0, f32::NEG_INFINITY);
        for (index, (edge, pending)) in self.edges.iter().enumerate() {
            if is_root && edge.proven {
                continue;
            }
            let utility =
                if edge.visits > 0.0 { self.utility(edge.estimate) } else { self.first_play };
            let pending = f32::from(*pending);
            let visits = edge.visits + pending;
            let virtual_loss = VIRTUAL_LOSS * pending / (1.0 + visits);
            let score = formulas::puct(utility - virtual_loss, edge.prior, visits, exploration);
            if score > highest {
                (place, highest) = (index, score);
            }
        }
        let (edge, pending) = &mut self.edges[place];
        *pending = pending.saturating_add(1);
        (place, *edge)
    }

    /// Counts a visit, after which the move at `place` is worth `estimate`.
    #[inline]
    pub fn update(&mut self, place: usize, estimate: Estimate, proven: bool, mixmax: f32) {
        let (edge, pending) = &mut self.edges[place];
        *pending = pending.saturating_sub(1);
        edge.visits += 1.0;
        // A slower thread may bring an estimate of a move that another has proven since.
        if !edge.proven {
            (edge.estimate, edge.proven) = (estimate, proven);
        }
        let mut best = edge.estimate;
        self.visits += 1.0;
        if self.proven {
            return;
        }
        if proven && let Some(ending) = formulas::exact_ending(self.edges()) {
            (self.estimate, self.proven) = (ending, true);
            return;
        }

        let (mut total, mut visited_prior) = (self.own, 0.0);
        for edge in self.edges().filter(|edge| edge.visits > 0.0) {
            total.value += edge.visits * edge.estimate.value;
            total.draw += edge.visits * edge.estimate.draw;
            total.margin += edge.visits * edge.estimate.margin;
            visited_prior += edge.prior;
            if self.utility(edge.estimate) > self.utility(best) {
                best = edge.estimate;
            }
        }
        let mean = self.utility(total) / (1.0 + self.visits);
        self.first_play = formulas::first_play_urgency(mean, visited_prior);
        self.estimate = formulas::backup(total, best, self.visits, mixmax);
    }

    /// The move to make and what it is worth, if the search has tried one.
    pub fn best_move(&self) -> Option<(Move, Estimate)> {
        let edge = formulas::best_move(self.edges(), self.stone_value);
        let estimate = if edge.visits > 0.0 { edge.estimate } else { self.own };
        (self.visits > 0.0).then_some((edge.mv, estimate))
    }
}
