//! The simulations that walk the graph.

use cairn_core::{Game, GameExt, Move, Position, Seat};

use super::node::Node;
use super::table::Table;
use crate::evaluator::{Batch, Estimate, Evaluator};
use crate::formulas;
use crate::minimax::MAX_PLIES;
use crate::play_config::PlayConfig;

/// With more stones than this, each counts for less and moves differ less. So `cpuct` falls in
/// step.
const MANY_STONES: f32 = 96.0;

pub struct Graph<G: Game> {
    pub table: Table<G::State>,
    config: PlayConfig,
    stone_value: f32,
}

impl<G: Game> Graph<G> {
    /// An empty graph that will take at most about `max_bytes`.
    pub fn new(game: &G, mut config: PlayConfig, max_bytes: usize) -> Self {
        if game.keeps_score() {
            config.cpuct *= (MANY_STONES / game.stones_in_play(&game.start()) as f32).min(1.0);
        }
        let stone_value = formulas::stone_value(game, config.margin_weight);
        Self { table: Table::new(max_bytes), config, stone_value }
    }

    /// The move to make and what it is worth, if the search has tried one.
    pub fn best_move(&self, state: &G::State) -> Option<(Move, Estimate)> {
        self.table.with_node(state, |node| node.best_move())?
    }

    /// The moves that the search expects.
    pub fn principal_line(&self, root: &Position<G>) -> Vec<Move> {
        let (mut position, mut line) = (root.clone(), Vec::new());
        while position.ending().is_none() && line.len() < MAX_PLIES as usize {
            let Some((mv, _)) = self.best_move(position.state()) else { break };
            position.push(mv);
            line.push(mv);
        }
        line
    }
}

/// What a simulation carries back up.
struct Finding {
    /// The player whose estimate it is.
    owner: Seat,
    estimate: Estimate,
    proven: bool,
}

/// What a simulation does at a node.
enum Step {
    Follow { place: usize, edge: formulas::Edge },
    Return { estimate: Estimate, proven: bool },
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
        let batch = Batch::new(position.game());
        Self { graph, position: position.clone(), evaluator, batch, path: Vec::new() }
    }

    /// Returns whether the root's result is now known.
    pub fn simulate(&mut self) -> bool {
        let Finding { mut owner, mut estimate, mut proven } = self.descend();
        while let Some(place) = self.path.pop() {
            self.position.pop();
            estimate = self.position.mover().sees(owner, estimate);
            owner = self.position.mover();
            let revised = self.graph.table.with_node(self.position.state(), |node| {
                node.update(place, estimate, proven, self.graph.config.mixmax);
                (node.estimate, node.proven)
            });
            (estimate, proven) = revised.unwrap_or((estimate, false));
        }
        proven
    }

    /// Goes down to something new.
    fn descend(&mut self) -> Finding {
        let mut edge_visits = f32::INFINITY;
        loop {
            let owner = self.position.mover();
            if let Some(ending) = self.position.ending() {
                // A repetition says nothing of the other ways here.
                let proven = self.position.game().ending(self.position.state()).is_some();
                return Finding { owner, estimate: Estimate::exact(&ending, owner), proven };
            }
            let step = self.graph.table.with_node(self.position.state(), |node| {
                // What other ways here have found costs nothing.
                if node.proven || node.visits >= edge_visits {
                    return Step::Return { estimate: node.estimate, proven: node.proven };
                }
                let (place, edge) = node.select(self.graph.config.cpuct, self.path.is_empty());
                Step::Follow { place, edge }
            });
            match step {
                None => return Finding { owner, estimate: self.expand(), proven: false },
                Some(Step::Return { estimate, proven }) => {
                    return Finding { owner, estimate, proven };
                }
                Some(Step::Follow { place, edge }) => {
                    self.path.push(place);
                    self.position.push(edge.mv);
                    if edge.proven {
                        return Finding { owner, estimate: edge.estimate, proven: true };
                    }
                    edge_visits = edge.visits;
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
        let node = Node::new(inference, graph.config.policy_temperature, graph.stone_value);
        graph.table.insert(*position.state(), node);
        inference.estimate
    }
}
