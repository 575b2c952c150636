//! Monte Carlo graph search, as KataGo has it: PUCT in which a position has one node however it is
//! reached. Threads share the graph, and it is kept from move to move.

use std::hash::BuildHasher;
use std::sync::{Mutex, MutexGuard, PoisonError};

use cairn_core::{Game, Move, Position, Seat, argmax};
use rustc_hash::FxBuildHasher;

use crate::evaluator::{Batch, Estimate, Evaluator};
use crate::play_config::PlayConfig;

/// How far an unvisited move is assumed to fall short of its node, once all priors are visited.
const FPU_REDUCTION: f32 = 0.2;
/// What a move is assumed to lose for each other thread that is below it.
const VIRTUAL_LOSS: f32 = 1.0;
/// The slots in which a position may lie.
const WAYS: usize = 4;

struct Edge {
    mv: Move,
    is_exact: bool,
    /// Simulations that are below it now.
    pending: u8,
    prior: f32,
    visits: f32,
    estimate: Estimate,
}

struct Node<S> {
    state: S,
    /// The last search that came here.
    search: u32,
    visits: f32,
    /// The evaluator's opinion, and the search's.
    own: Estimate,
    worth: Estimate,
    is_exact: bool,
    edges: Box<[Edge]>,
}

type Bucket<S> = [Option<Node<S>>; WAYS];

pub struct Graph<G: Game> {
    buckets: Vec<Mutex<Bucket<G::State>>>,
    /// Counts the searches, and says which was the first of this game.
    search: u32,
    first_search: u32,
    pub config: PlayConfig,
    stones: u32,
}

impl<G: Game> Graph<G> {
    pub fn new(game: &G, config: PlayConfig) -> Self {
        Self {
            buckets: Vec::new(),
            search: 0,
            first_search: 0,
            config,
            stones: game.stones_in_play(&game.start()),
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

    fn bucket(&self, state: &G::State) -> MutexGuard<'_, Bucket<G::State>> {
        let bucket =
            &self.buckets[FxBuildHasher.hash_one(state) as usize & (self.buckets.len() - 1)];
        bucket.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn with_node<T>(
        &self,
        state: &G::State,
        read: impl FnOnce(&mut Node<G::State>) -> T,
    ) -> Option<T> {
        let mut bucket = self.bucket(state);
        let node = bucket
            .iter_mut()
            .flatten()
            .find(|node| node.state == *state && node.search >= self.first_search)?;
        node.search = self.search;
        Some(read(node))
    }

    fn utility(&self, estimate: Estimate) -> f32 {
        estimate.value + self.config.stone_value(self.stones) * estimate.margin
    }

    fn select(&self, node: &Node<G::State>) -> usize {
        let mut mass = 0.0;
        let mut total = self.utility(node.own);
        for edge in node.edges.iter().filter(|edge| edge.visits > 0.0) {
            mass += edge.prior;
            total += edge.visits * self.utility(edge.estimate);
        }
        let visits = 1.0 + node.visits;
        let unvisited = total / visits - FPU_REDUCTION * f32::sqrt(mass);
        let bonus = self.config.cpuct * visits.sqrt();
        argmax(node.edges.iter().map(|edge| {
            let pending = f32::from(edge.pending);
            let utility = if edge.visits > 0.0 { self.utility(edge.estimate) } else { unvisited };
            utility + (edge.prior * bonus - VIRTUAL_LOSS * pending) / (1.0 + edge.visits + pending)
        }))
    }

    /// The mean of all that was seen here and below, moved towards the best move's by `greed`.
    fn revise(&self, node: &mut Node<G::State>) {
        let best = &node.edges[argmax(
            node.edges.iter().map(|edge| (edge.visits > 0.0, self.utility(edge.estimate))),
        )];
        // Only a game without a score has a win by no margin, and nothing can better that.
        let is_unbeatable =
            best.is_exact && best.estimate.value == 1.0 && best.estimate.margin == 0.0;
        node.is_exact = is_unbeatable || node.edges.iter().all(|edge| edge.is_exact);
        let mut mean = node.own;
        let mut weight = 1.0;
        for edge in node.edges.iter().filter(|edge| edge.visits > 0.0) {
            weight += edge.visits;
            mean = mean.towards(edge.estimate, edge.visits / weight);
        }
        node.worth = if node.is_exact {
            best.estimate
        } else {
            mean.towards(best.estimate, self.config.greed * (1.0 - 2.0 / weight))
        };
    }

    /// The move with the most visits, or the best if all are known, and what it is worth.
    pub fn best_move(&self, state: &G::State) -> Option<(Move, Estimate)> {
        self.with_node(state, |node| {
            let merit = |edge: &Edge| {
                let certainty = if edge.is_exact { edge.estimate.value as i8 } else { 0 };
                let by_value = node.is_exact || certainty != 0;
                (
                    certainty,
                    if by_value { self.utility(edge.estimate) } else { edge.visits + edge.prior },
                )
            };
            let edge = &node.edges[argmax(node.edges.iter().map(merit))];
            (edge.visits > 0.0).then_some((edge.mv, edge.estimate))
        })?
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
        let (mut owner, mut estimate, mut is_exact) = self.descend();
        while let Some(place) = self.path.pop() {
            self.position.pop();
            estimate = self.position.mover().sees(owner, estimate);
            owner = self.position.mover();
            let revised = self.graph.with_node(self.position.state(), |node| {
                let edge = &mut node.edges[place];
                *edge = Edge {
                    is_exact,
                    estimate,
                    visits: edge.visits + 1.0,
                    pending: edge.pending.saturating_sub(1),
                    ..*edge
                };
                node.visits += 1.0;
                self.graph.revise(node);
                (node.worth, node.is_exact)
            });
            (estimate, is_exact) = revised.unwrap_or((estimate, false));
        }
        is_exact
    }

    /// Goes down to something new, and returns whose estimate that is, and whether it is exact.
    fn descend(&mut self) -> (Seat, Estimate, bool) {
        let mut visits = f32::INFINITY;
        loop {
            let mover = self.position.mover();
            if let Some(ending) = self.position.ending() {
                // A repetition says nothing of the other ways here.
                let is_exact = self.position.game().ending(self.position.state()).is_some();
                return (mover, Estimate::exact(&ending, mover), is_exact);
            }
            let is_root = self.path.is_empty();
            let step = self.graph.with_node(self.position.state(), |node| {
                // What other ways here have found costs nothing.
                if !is_root && (node.is_exact || node.visits >= visits) {
                    return Err((node.worth, node.is_exact));
                }
                let place = self.graph.select(node);
                let edge = &mut node.edges[place];
                edge.pending = edge.pending.saturating_add(1);
                Ok((place, edge.mv, edge.visits))
            });
            match step {
                None => return (mover, self.expand(), false),
                Some(Err((estimate, is_exact))) => return (mover, estimate, is_exact),
                Some(Ok((place, mv, edge_visits))) => {
                    self.path.push(place);
                    self.position.push(mv);
                    visits = edge_visits;
                }
            }
        }
    }

    /// Evaluates the position, and gives it the slot of the stalest and least visited node.
    fn expand(&mut self) -> Estimate {
        let Self { graph, position, evaluator, batch, .. } = self;
        batch.clear();
        batch.push(position.game(), position.state());
        batch.evaluate(evaluator);
        let inference = batch.inference(0);
        let edge = |(&mv, prior): (&Move, f32)| Edge {
            mv,
            is_exact: false,
            pending: 0,
            prior,
            visits: 0.0,
            estimate: Estimate::default(),
        };
        let edges = inference
            .moves
            .iter()
            .zip(inference.policy(graph.config.softening))
            .map(edge)
            .collect();
        let own = inference.estimate;
        let state = *position.state();
        let mut bucket = graph.bucket(&state);
        let value = |slot: &Option<Node<G::State>>| {
            slot.as_ref().map(|node| (node.search, node.visits as u32))
        };
        if let Some(slot) = bucket.iter_mut().min_by_key(|slot| value(slot)) {
            *slot = Some(Node {
                state,
                search: graph.search,
                visits: 0.0,
                own,
                worth: own,
                is_exact: false,
                edges,
            });
        }
        own
    }
}
