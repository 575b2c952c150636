//! What the graph knows of one position, and which move it tries there next.

use std::hash::Hash;

use cairn_core::{Move, Seat};

use super::table::Key;
use crate::evaluator::{Estimate, Inference};
use crate::formulas::{self, Edge};

/// What a move is assumed to lose for each other thread that is below it.
const VIRTUAL_LOSS: f32 = 1.0;

/// A move of a node.
struct Link {
    edge: Edge,
    /// The simulations that are below it now.
    pending: u16,
    /// The position that it leads to, from its first visit on. Later ones then play no move.
    child: Option<Key>,
}

pub struct Node<S> {
    state: S,
    pub mover: Seat,
    pub visits: f32,
    /// The search's opinion.
    pub estimate: Estimate,
    pub proven: bool,
    /// The evaluator's opinion.
    own: Estimate,
    /// The utility of a move that has no visit.
    first_play: f32,
    stone_value: f32,
    links: Box<[Link]>,
}

impl<S> Node<S> {
    pub fn new(
        state: S,
        mover: Seat,
        inference: Inference<'_>,
        policy_temperature: f32,
        stone_value: f32,
    ) -> Self {
        let mut links = Vec::with_capacity(inference.moves.len());
        for (&mv, prior) in inference.moves.iter().zip(inference.policy(policy_temperature)) {
            let estimate = Estimate::default();
            let edge = Edge { mv, proven: false, prior, visits: 0.0, estimate };
            links.push(Link { edge, pending: 0, child: None });
        }
        let own = inference.estimate;
        Self {
            state,
            mover,
            visits: 0.0,
            estimate: own,
            proven: false,
            own,
            first_play: formulas::utility(own, stone_value),
            stone_value,
            links: links.into(),
        }
    }

    /// The memory that its moves take.
    pub fn edge_bytes(&self) -> usize {
        size_of_val(&*self.links)
    }

    fn edges(&self) -> impl Iterator<Item = Edge> + Clone {
        self.links.iter().map(|link| link.edge)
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
        for (index, Link { edge, pending, .. }) in self.links.iter().enumerate() {
            if is_root && edge.proven {
                continue;
            }
            let utility =
                if edge.visits > 0.0 { self.utility(edge.estimate) } else { self.first_play };
            let pending = f32::from(*pending);
            let visits = edge.visits + pending;
            let virtual_loss =
                if pending > 0.0 { VIRTUAL_LOSS * pending / (1.0 + visits) } else { 0.0 };
            let score = formulas::puct(utility - virtual_loss, edge.prior, visits, exploration);
            if score > highest {
                (place, highest) = (index, score);
            }
        }
        let Link { edge, pending, .. } = &mut self.links[place];
        *pending = pending.saturating_add(1);
        (place, *edge)
    }

    /// Where the move at `place` leads. The first call has `play` make the position, and gives it.
    #[inline]
    pub fn child(&mut self, place: usize, play: impl FnOnce(&S, Move) -> S) -> (Key, Option<S>)
    where
        S: Hash,
    {
        let Link { edge, child, .. } = &mut self.links[place];
        if let Some(key) = *child {
            return (key, None);
        }
        let state = play(&self.state, edge.mv);
        (*child.insert(Key::of(&state)), Some(state))
    }

    /// Counts a visit, after which the move at `place` is worth `estimate`.
    #[inline]
    pub fn update(&mut self, place: usize, estimate: Estimate, proven: bool, mixmax: f32) {
        let Link { edge, pending, .. } = &mut self.links[place];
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
