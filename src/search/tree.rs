//! The tree: nodes and their legal moves in two flat arrays, and the three phases of a simulation.

use std::ops::Range;

use super::argmax;
use crate::evaluator::{Estimate, Prediction};
use crate::game::{Game, History, Move, Seat};

/// No prior falls below `exp` of this times the greatest, so that none is 0.
const LOWEST_LOGIT: f32 = -30.0;
/// The root is nobody's child, so its index can stand for "none".
const ROOT: u32 = 0;

/// A legal move and what the search has learned about it.
#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub mv: Move,
    /// Whether `mean` is exact.
    pub proven: bool,
    pub prior: f32,
    pub visits: u32,
    /// For the player who makes the move.
    pub mean: Estimate,
    child: u32,
}

struct Node<S> {
    state: S,
    mover: Seat,
    edges: Range<u32>,
    visits: u32,
    estimate: Estimate,
    proof: Option<Estimate>,
}

/// A node, as selection rules see it.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub edges: &'a [Edge],
    /// The sum of the edges' visits.
    pub visits: u32,
    /// The evaluator's own opinion, for the mover.
    pub estimate: Estimate,
    /// The exact ending, once the moves' proofs add up to one.
    pub proof: Option<Estimate>,
    pub is_root: bool,
    stone_value: f32,
}

impl View<'_> {
    /// What the search maximises: the result, and the margin with it.
    #[inline]
    pub fn utility(&self, estimate: Estimate) -> f32 {
        estimate.value + self.stone_value * estimate.margin
    }
}

pub struct Tree<G: Game> {
    nodes: Vec<Node<G::State>>,
    edges: Vec<Edge>,
    /// The nodes and edges of the simulation under way.
    path: Vec<(u32, usize)>,
    stone_value: f32,
}

impl<G: Game> Tree<G> {
    /// One stone of margin is worth `stone_value`, where a win is worth 1.
    pub fn new(stone_value: f32) -> Self {
        Self { nodes: Vec::new(), edges: Vec::new(), path: Vec::new(), stone_value }
    }

    pub fn clear(&mut self) {
        self.nodes.clear();
        self.edges.clear();
        self.path.clear();
    }

    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    pub fn root(&self) -> View<'_> {
        self.view(ROOT)
    }

    pub fn root_edges_mut(&mut self) -> &mut [Edge] {
        &mut self.edges[..self.nodes[ROOT as usize].edges.end as usize]
    }

    #[inline]
    fn view(&self, index: u32) -> View<'_> {
        let node = &self.nodes[index as usize];
        View {
            edges: &self.edges[node.edges.start as usize..node.edges.end as usize],
            visits: node.visits,
            estimate: node.estimate,
            proof: node.proof,
            is_root: index == ROOT,
            stone_value: self.stone_value,
        }
    }

    /// Follows `select` down from the root. Returns true at a new unfinished position, with
    /// `history` there; a known result is backed up at once.
    #[inline]
    pub fn simulate(
        &mut self,
        history: &mut History<'_, G>,
        mut select: impl FnMut(View<'_>) -> usize,
    ) -> bool {
        let mut node = ROOT;
        loop {
            let index = self.nodes[node as usize].edges.start as usize + select(self.view(node));
            let edge = self.edges[index];
            self.path.push((node, index));
            if edge.child != ROOT && !edge.proven {
                node = edge.child;
                history.advance(edge.mv, self.nodes[node as usize].state);
                continue;
            }
            let mover = history.mover();
            history.play(edge.mv);
            let exact = if edge.proven {
                edge.mean
            } else if let Some(ending) = history.ending() {
                Estimate::exact(&ending, mover)
            } else {
                return true;
            };
            self.backward(history, mover, exact, true);
            return false;
        }
    }

    /// Adds the position at the end of `history` as a node, and backs its estimate up.
    #[inline]
    pub fn expand(&mut self, history: &mut History<'_, G>, prediction: Prediction<'_>) {
        let first = self.edges.len();
        let greatest = prediction.logits.iter().copied().fold(f32::MIN, f32::max);
        let mut total = 0.0;
        self.edges.extend(prediction.moves.iter().zip(prediction.logits).map(|(&mv, logit)| {
            let prior = (logit - greatest).max(LOWEST_LOGIT).exp();
            total += prior;
            Edge { mv, proven: false, prior, visits: 0, mean: Estimate::default(), child: ROOT }
        }));
        let share = total.recip();
        self.edges[first..].iter_mut().for_each(|edge| edge.prior *= share);
        if let Some(&(_, edge)) = self.path.last() {
            self.edges[edge].child = self.nodes.len() as u32;
        }
        let mover = history.mover();
        self.nodes.push(Node {
            state: *history.state(),
            mover,
            edges: first as u32..self.edges.len() as u32,
            visits: 0,
            estimate: prediction.estimate,
            proof: None,
        });
        self.backward(history, mover, prediction.estimate, false);
    }

    /// Carries `owner`'s estimate up the path, and with it any proof that it completes.
    #[inline]
    fn backward(
        &mut self,
        history: &mut History<'_, G>,
        mut owner: Seat,
        mut estimate: Estimate,
        mut exact: bool,
    ) {
        history.rewind(history.plies() - self.path.len());
        while let Some((index, edge)) = self.path.pop() {
            let (node, edge) = (&mut self.nodes[index as usize], &mut self.edges[edge]);
            estimate = node.mover.sees(owner, estimate);
            owner = node.mover;
            node.visits += 1;
            edge.visits += 1;
            if exact {
                (edge.mean, edge.proven) = (estimate, true);
                let proof = prove(self.view(index));
                self.nodes[index as usize].proof = proof;
                (estimate, exact) = (proof.unwrap_or(estimate), proof.is_some());
            } else {
                edge.mean = edge.mean.towards(estimate, (edge.visits as f32).recip());
            }
        }
    }

    /// `first`, then the most visited move for as long as one has been visited.
    pub fn most_visited_line(&self, first: Move) -> Vec<Move> {
        let mut line = vec![first];
        let mut edge = self.root().edges.iter().find(|edge| edge.mv == first);
        while let Some(child) = edge.map(|edge| edge.child).filter(|&child| child != ROOT) {
            let edges = self.view(child).edges;
            edge = Some(&edges[argmax(edges.iter().map(|e| e.visits))]).filter(|e| e.visits > 0);
            line.extend(edge.map(|edge| edge.mv));
        }
        line
    }
}

/// The node's exact ending, if its proven moves settle it.
fn prove(node: View<'_>) -> Option<Estimate> {
    let proven = node.edges.iter().filter(|edge| edge.proven).map(|edge| edge.mean);
    let best =
        proven.max_by(|a, b| a.value.total_cmp(&b.value).then(a.margin.total_cmp(&b.margin)))?;
    // Only a game without a score has a win by no margin, and nothing can better that.
    let unbeatable = best.value == 1.0 && best.margin == 0.0;
    (unbeatable || node.edges.iter().all(|edge| edge.proven)).then_some(best)
}
