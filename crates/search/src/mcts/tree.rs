//! The tree: nodes and blocks of moves in two flat arrays, and the three phases of a simulation.

use std::ops::Range;

use cairn_core::{Game, Move, Position, Seat, argmax};
use fearless_simd::f32x8;
use fearless_simd::prelude::*;

use super::edges::{Block, FAR, View, WIDTH, first_places};
use super::gumbel::Gumbel;
use super::puct;
use crate::config::{SearchConfig, SearchKind};
use crate::evaluator::{Estimate, Inference};
use crate::exp::exp;
use crate::formulas::exact_ending;

/// No prior falls below `exp` of this times the greatest, so that none is 0.
const LOWEST_LOGIT: f32 = -30.0;
/// The root is nobody's child, so its index can stand for "none".
const ROOT: u32 = 0;
/// A subtree with more visits or blocks is not kept, or forced lines could grow one without end.
const MAX_KEPT: usize = 1 << 13;

#[derive(Clone)]
struct Node<S> {
    state: S,
    mover: Seat,
    /// Whether its logits have become priors. That waits for a visit, which most nodes never get.
    normalised: bool,
    first_block: u32,
    moves: u32,
    visits: f32,
    /// The move for the next visit, below the root. It is chosen on the way up, where nothing
    /// waits for the long chain of arithmetic; on the way down, everything would.
    next: u32,
    estimate: Estimate,
}

impl<S> Node<S> {
    #[inline(always)]
    fn span(&self) -> Range<usize> {
        let first = self.first_block as usize;
        first..first + (self.moves as usize).div_ceil(WIDTH)
    }
}

pub struct Tree<G: Game> {
    nodes: Vec<Node<G::State>>,
    blocks: Vec<Block>,
    /// The nodes of the simulation under way, and each one's move as a place among all blocks.
    path: Vec<(u32, usize)>,
    /// The memory that the next subtree is copied into.
    spare: (Vec<Node<G::State>>, Vec<Block>),
    /// The root's exact ending, once its moves' proofs add up to one.
    proof: Option<Estimate>,
    config: SearchConfig,
    stone_value: f32,
    /// Whether PUCT passes over the root's proven moves.
    pub root_skips_proven: bool,
}

impl<G: Game> Tree<G> {
    /// One stone of margin is worth `stone_value`, where a win is worth 1.
    pub fn new(config: SearchConfig, stone_value: f32) -> Self {
        let (nodes, blocks, path, spare) = Default::default();
        Self {
            nodes,
            blocks,
            path,
            spare,
            proof: None,
            config,
            stone_value,
            root_skips_proven: false,
        }
    }

    pub fn clear(&mut self) {
        self.nodes.clear();
        self.blocks.clear();
        self.path.clear();
        self.proof = None;
    }

    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    pub fn bytes(&self) -> usize {
        size_of_val(self.nodes.as_slice()) + size_of_val(self.blocks.as_slice())
    }

    pub fn proof(&self) -> Option<Estimate> {
        self.proof
    }

    #[inline(always)]
    pub fn root(&self) -> View<'_> {
        self.view(ROOT)
    }

    pub fn root_priors_mut(&mut self) -> impl Iterator<Item = &mut f32> {
        let moves = self.nodes[ROOT as usize].moves as usize;
        self.blocks.iter_mut().flat_map(|block| &mut block.prior).take(moves)
    }

    #[inline(always)]
    fn view(&self, index: u32) -> View<'_> {
        let node = &self.nodes[index as usize];
        View {
            blocks: &self.blocks[node.span()],
            moves: node.moves as usize,
            visits: node.visits,
            estimate: node.estimate,
            is_root: index == ROOT,
            stone_value: self.stone_value,
        }
    }

    /// Follows the selected moves down from the root. Returns true at a new unfinished position,
    /// with `position` there; a known result is backed up at once.
    #[inline(always)]
    pub fn simulate<S: Simd>(
        &mut self,
        simd: S,
        position: &mut Position<G>,
        gumbel: &mut Gumbel,
    ) -> bool {
        let mut node = ROOT;
        loop {
            let choice = if node == ROOT {
                self.select(simd, ROOT, gumbel)
            } else {
                self.nodes[node as usize].next as usize
            };
            let index = self.nodes[node as usize].first_block as usize * WIDTH + choice;
            self.path.push((node, index));
            let (block, place) = (&self.blocks[index / WIDTH], index % WIDTH);
            if block.child[place] != ROOT && !block.proven[place] {
                node = block.child[place];
                position.push_known(block.moves[place], self.nodes[node as usize].state);
                continue;
            }
            let mover = position.mover();
            let exact = if block.proven[place] {
                block.estimate(place)
            } else {
                position.push(block.moves[place]);
                let Some(ending) = position.ending() else { return true };
                position.pop();
                Estimate::exact(&ending, mover)
            };
            position.rewind(position.plies() + 1 - self.path.len());
            self.backward(simd, mover, exact, true, gumbel);
            return false;
        }
    }

    /// Adds the position at the end of `position` as a node, and backs its estimate up.
    #[inline(always)]
    pub fn expand<S: Simd>(
        &mut self,
        simd: S,
        position: &mut Position<G>,
        Inference { moves, logits, estimate }: Inference<'_>,
        gumbel: &mut Gumbel,
    ) {
        if let Some(&(_, index)) = self.path.last() {
            self.blocks[index / WIDTH].child[index % WIDTH] = self.nodes.len() as u32;
        }
        let mover = position.mover();
        self.nodes.push(Node {
            state: *position.state(),
            mover,
            normalised: false,
            first_block: self.blocks.len() as u32,
            moves: moves.len() as u32,
            visits: 0.0,
            next: 0,
            estimate,
        });
        for (moves, logits) in moves.chunks(WIDTH).zip(logits.chunks(WIDTH)) {
            let block = self.blocks.push_mut(Block::EMPTY);
            // A fixed number of copies, the last of them repeats, has no branch to get wrong.
            for place in 0..WIDTH {
                let source = place.min(moves.len() - 1);
                (block.moves[place], block.prior[place]) = (moves[source], logits[source]);
            }
        }
        let leaf = self.nodes.len() - 1;
        let likeliest = self.view(leaf as u32).unrolled(
            #[inline(always)]
            |view| view.likeliest(simd),
        );
        self.nodes[leaf].next = likeliest as u32;
        self.normalise(simd, ROOT);
        position.rewind(position.plies() - self.path.len());
        self.backward(simd, mover, estimate, false, gumbel);
    }

    #[inline(always)]
    fn select<S: Simd>(&self, simd: S, index: u32, gumbel: &mut Gumbel) -> usize {
        self.view(index).unrolled(
            #[inline(always)]
            |node| match self.config.kind {
                SearchKind::Gumbel => gumbel.select(simd, node),
                SearchKind::Puct => {
                    let skips_proven = self.root_skips_proven && node.is_root;
                    puct::select(simd, node, self.config.cpuct, skips_proven)
                }
            },
        )
    }

    /// Turns a node's logits into priors, if that is still to do.
    #[inline(always)]
    fn normalise<S: Simd>(&mut self, simd: S, index: u32) {
        let node = &mut self.nodes[index as usize];
        if std::mem::replace(&mut node.normalised, true) {
            return;
        }
        let (blocks, zeros) = (&mut self.blocks[node.span()], f32x8::splat(simd, 0.0));
        let (mut greatest, mut total) = (f32x8::splat(simd, -FAR), zeros);
        for block in &*blocks {
            greatest = greatest.max(f32x8::load_array_ref(simd, &block.prior));
        }
        let (greatest, sharpness) = (greatest.reduce_max(), self.config.policy_temperature.recip());
        for (index, block) in blocks.iter_mut().enumerate() {
            let logits = (f32x8::load_array_ref(simd, &block.prior) - greatest) * sharpness;
            let legal = first_places(simd, node.moves as usize - index * WIDTH);
            let weights = legal.select(exp(logits.max(LOWEST_LOGIT)), zeros);
            weights.store_array(&mut block.prior);
            total += weights;
        }
        let share = total.reduce_sum().recip();
        for block in blocks {
            (f32x8::load_array_ref(simd, &block.prior) * share).store_array(&mut block.prior);
        }
    }

    /// Revises the path from `owner`'s estimate at its end, and carries up any proof that it
    /// completes.
    #[inline(always)]
    fn backward<S: Simd>(
        &mut self,
        simd: S,
        mut owner: Seat,
        mut estimate: Estimate,
        exact: bool,
        gumbel: &mut Gumbel,
    ) {
        let mut proof = exact.then_some(estimate);
        while let Some((number, index)) = self.path.pop() {
            let (node, block) = (&mut self.nodes[number as usize], &mut self.blocks[index / WIDTH]);
            estimate = node.mover.sees(owner, estimate);
            owner = node.mover;
            node.visits += 1.0;
            block.visit(simd, index % WIDTH, estimate);
            block.proven[index % WIDTH] = proof.is_some();
            let view = self.view(number);
            let may_be_proven = proof.is_some() && self.config.mcts_solver;
            proof = if may_be_proven { exact_ending(view.edges()) } else { None };
            if view.is_root {
                break;
            }
            estimate = match proof {
                Some(proof) => proof,
                None if view.visits == 1.0 => view.estimate.towards(estimate, 0.5),
                None => view.unrolled(
                    #[inline(always)]
                    |view| view.backup(simd, self.config.mixmax),
                ),
            };
            self.normalise(simd, number);
            self.nodes[number as usize].next = self.select(simd, number, gumbel) as u32;
        }
        self.proof = proof;
    }

    /// Makes the position after a move of the root the new root. It leaves the tree empty if the
    /// search never went there.
    #[inline(always)]
    pub fn keep_subtree<S: Simd>(&mut self, simd: S, mv: Move) {
        let root = self.root();
        let Some(index) = root.edges().position(|edge| edge.mv == mv) else { return self.clear() };
        let (edge, child) = (root.edge(index), root.child(index));
        if child == ROOT || edge.visits > MAX_KEPT as f32 {
            return self.clear();
        }
        self.compact(child);
        if self.blocks.len() > MAX_KEPT {
            return self.clear();
        }
        self.normalise(simd, ROOT);
        self.proof = if edge.proven { exact_ending(self.root().edges()) } else { None };
    }

    /// Keeps `root` and what is below it, breadth first.
    fn compact(&mut self, root: u32) {
        let (nodes, blocks) = &mut self.spare;
        nodes.clear();
        blocks.clear();
        nodes.push(self.nodes[root as usize].clone());
        let mut next = 0;
        while let Some(node) = nodes.get_mut(next) {
            let (first, is_leaf) = (blocks.len(), node.visits == 0.0);
            blocks.extend_from_slice(&self.blocks[node.span()]);
            node.first_block = first as u32;
            for block in blocks[first..].iter_mut().filter(|_| !is_leaf) {
                for child in block.child.iter_mut().filter(|child| **child != ROOT) {
                    nodes.push(self.nodes[*child as usize].clone());
                    *child = nodes.len() as u32 - 1;
                }
            }
            next += 1;
        }
        std::mem::swap(&mut self.nodes, nodes);
        std::mem::swap(&mut self.blocks, blocks);
    }

    /// `first`, then the most visited move for as long as one has been visited.
    pub fn most_visited_line(&self, first: Move) -> Vec<Move> {
        let mut line = vec![first];
        let mut node = self.root();
        let Some(mut index) = node.edges().position(|edge| edge.mv == first) else { return line };
        while node.child(index) != ROOT {
            node = self.view(node.child(index));
            if node.visits == 0.0 {
                break;
            }
            index = argmax(node.edges().map(|edge| edge.visits));
            line.push(node.edge(index).mv);
        }
        line
    }
}
