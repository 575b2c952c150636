//! The table of nodes, and the simulations that walk it.

use std::hash::BuildHasher;
use std::sync::{Mutex, MutexGuard, PoisonError};

use cairn_core::{Game, GameExt, Move, Position, Seat};
use rustc_hash::FxBuildHasher;

use super::node::Node;
use crate::evaluator::{Batch, Estimate, Evaluator};
use crate::formulas;
use crate::play_config::PlayConfig;

/// The slots in which a position may lie.
const WAYS: usize = 4;
/// With more stones than this, each counts for less and moves differ less. So `cpuct` falls in step.
const MANY_STONES: f32 = 96.0;

struct Slot<S> {
    state: S,
    /// The last search that came here.
    search: u32,
    node: Node,
}

struct Bucket<S> {
    /// Each slot's hash, so that a lookup reads no slot but its own.
    hashes: [u64; WAYS],
    slots: [Option<Slot<S>>; WAYS],
}

impl<S> Default for Bucket<S> {
    fn default() -> Self {
        Self { hashes: [0; WAYS], slots: Default::default() }
    }
}

pub struct Graph<G: Game> {
    buckets: Vec<Mutex<Bucket<G::State>>>,
    /// Counts the searches, and says which was the first of this game.
    search: u32,
    first_search: u32,
    pub config: PlayConfig,
    cpuct_scale: f32,
}

impl<G: Game> Graph<G> {
    pub fn new(game: &G, config: PlayConfig) -> Self {
        let stones = game.stones_in_play(&game.start());
        Self {
            buckets: Vec::new(),
            search: 0,
            first_search: 0,
            config,
            cpuct_scale: if game.keeps_score() {
                (MANY_STONES / stones as f32).min(1.0)
            } else {
                1.0
            },
        }
    }

    /// Begins a search that may add about `nodes`.
    pub fn begin(&mut self, nodes: f64) {
        let buckets = (nodes as usize / WAYS).clamp(1 << 10, 1 << 20).next_power_of_two();
        if buckets > self.buckets.len() {
            self.buckets = (0..buckets).map(|_| Mutex::default()).collect();
        }
        self.search += 1;
    }

    pub fn clear(&mut self) {
        self.first_search = self.search + 1;
    }

    fn bucket(&self, hash: u64) -> MutexGuard<'_, Bucket<G::State>> {
        let bucket = &self.buckets[hash as usize & (self.buckets.len() - 1)];
        bucket.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn with_node<T>(&self, state: &G::State, read: impl FnOnce(&mut Node) -> T) -> Option<T> {
        let hash = FxBuildHasher.hash_one(state);
        let mut bucket = self.bucket(hash);
        let way = bucket.hashes.iter().position(|&stored| stored == hash)?;
        let slot = bucket.slots[way].as_mut()?;
        (slot.state == *state && slot.search >= self.first_search).then(|| {
            slot.search = self.search;
            read(&mut slot.node)
        })
    }

    /// Takes the position's own slot, or that of the stalest and least visited node.
    fn insert(&self, state: G::State, node: Node) {
        let hash = FxBuildHasher.hash_one(state);
        let mut bucket = self.bucket(hash);
        let worth = |way: &usize| {
            let slot = bucket.slots[*way].as_ref();
            (bucket.hashes[*way] != hash, slot.map(|slot| (slot.search, slot.node.visits as u32)))
        };
        let way = (0..WAYS).min_by_key(worth).unwrap_or(0);
        bucket.hashes[way] = hash;
        bucket.slots[way] = Some(Slot { state, search: self.search, node });
    }

    /// The move with the most visits, or the best if all are known, and what it is worth.
    pub fn best_move(&self, state: &G::State) -> Option<(Move, Estimate)> {
        self.with_node(state, |node| node.best_move())?
    }
}

/// One thread's simulations.
pub struct Walker<'a, G: Game, E> {
    graph: &'a Graph<G>,
    position: Position<G>,
    evaluator: E,
    batch: Batch,
    /// The place of the move at each node of the simulation under way.
    path: Vec<usize>,
}

impl<'a, G: Game, E: Evaluator> Walker<'a, G, E> {
    pub fn new(graph: &'a Graph<G>, position: &Position<G>, evaluator: E) -> Self {
        Self {
            graph,
            position: position.clone(),
            evaluator,
            batch: Batch::new(position.game()),
            path: Vec::new(),
        }
    }

    /// Returns whether the root's result is now known.
    pub fn simulate(&mut self) -> bool {
        let (mut owner, mut estimate, mut proven) = self.descend();
        while let Some(place) = self.path.pop() {
            self.position.pop();
            estimate = self.position.mover().sees(owner, estimate);
            owner = self.position.mover();
            let revised = self.graph.with_node(self.position.state(), |node| {
                node.update(place, estimate, proven, self.graph.config.greed);
                (node.estimate, node.proven)
            });
            (estimate, proven) = revised.unwrap_or((estimate, false));
        }
        proven
    }

    /// Goes down to something new, and returns whose estimate that is, and whether it is exact.
    fn descend(&mut self) -> (Seat, Estimate, bool) {
        let mut visits = f32::INFINITY;
        loop {
            let mover = self.position.mover();
            if let Some(ending) = self.position.ending() {
                // A repetition says nothing of the other ways here.
                let proven = self.position.game().ending(self.position.state()).is_some();
                return (mover, Estimate::exact(&ending, mover), proven);
            }
            let is_root = self.path.is_empty();
            let step = self.graph.with_node(self.position.state(), |node| {
                // What other ways here have found costs nothing.
                if !is_root && (node.proven || node.visits >= visits) {
                    return Err((node.estimate, node.proven));
                }
                Ok(node.select(self.graph.config.cpuct * self.graph.cpuct_scale))
            });
            match step {
                None => return (mover, self.expand(), false),
                Some(Err((estimate, proven))) => return (mover, estimate, proven),
                Some(Ok((place, edge))) => {
                    self.path.push(place);
                    self.position.push(edge.mv);
                    visits = edge.visits;
                }
            }
        }
    }

    fn expand(&mut self) -> Estimate {
        let Self { graph, position, evaluator, batch, .. } = self;
        batch.clear();
        batch.push(position.game(), position.state());
        batch.evaluate(evaluator);
        let inference = batch.inference(0);
        let stone_value = formulas::stone_value(position.game(), graph.config.margin_weight);
        graph.insert(*position.state(), Node::new(inference, graph.config.softening, stone_value));
        inference.estimate
    }
}
