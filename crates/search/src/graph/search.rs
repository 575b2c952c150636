//! The simulations that walk the graph.

use cairn_core::{Game, GameExt, Move, Position, Seat};

use super::node::Node;
use super::table::{Key, Table};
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
        self.table.with_node(Key::of(state), |node| node.best_move())?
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

/// One move of a simulation.
struct Step {
    /// The node that it leaves.
    key: Key,
    mover: Seat,
    place: usize,
    mv: Move,
}

/// One thread's simulations.
pub struct Walker<'a, G: Game, E> {
    graph: &'a Graph<G>,
    /// At the root, except while a path is played out on it.
    position: Position<G>,
    root: Key,
    /// The positions before the root that could come round again.
    history: Vec<Key>,
    evaluator: E,
    batch: Batch,
    path: Vec<Step>,
}

impl<'a, G: Game, E: Evaluator> Walker<'a, G, E> {
    pub fn new(graph: &'a Graph<G>, position: &Position<G>, evaluator: E) -> Self {
        Self {
            graph,
            position: position.clone(),
            root: Key::of(position.state()),
            history: position.recurrable().map(Key::of).collect(),
            evaluator,
            batch: Batch::new(position.game()),
            path: Vec::new(),
        }
    }

    /// Returns whether the root's result is now known.
    pub fn simulate(&mut self) -> bool {
        let Finding { mut owner, mut estimate, mut proven } = self.descend();
        while let Some(Step { key, mover, place, .. }) = self.path.pop() {
            estimate = mover.sees(owner, estimate);
            owner = mover;
            let revised = self.graph.table.with_node(key, |node| {
                node.update(place, estimate, proven, self.graph.config.mixmax);
                (node.estimate, node.proven)
            });
            (estimate, proven) = revised.unwrap_or((estimate, false));
        }
        proven
    }

    /// Goes down to something new.
    fn descend(&mut self) -> Finding {
        let (mut key, mut state, mut edge_visits) = (self.root, None, f32::INFINITY);
        loop {
            if self.history_may_end(key)
                && let Some(finding) = self.at_end_of_path(Self::ending)
            {
                return finding;
            }
            let Self { graph, position, path, .. } = self;
            let found = graph.table.with_node(key, |node| {
                let owner = node.mover;
                // What other ways here have found costs nothing.
                if node.proven || node.visits >= edge_visits {
                    return Some(Finding { owner, estimate: node.estimate, proven: node.proven });
                }
                let (place, edge) = node.select(graph.config.cpuct, path.is_empty());
                path.push(Step { key, mover: owner, place, mv: edge.mv });
                if edge.proven {
                    return Some(Finding { owner, estimate: edge.estimate, proven: true });
                }
                (key, state) = node.child(place, |state, mv| position.game().play(state, mv));
                edge_visits = edge.visits;
                None
            });
            match found {
                Some(Some(finding)) => return finding,
                Some(None) => {}
                None => {
                    let state = state.unwrap_or_else(|| self.at_end_of_path(|end| *end.state()));
                    return self.expand(key, state);
                }
            }
        }
    }

    /// Whether the path's end, which has this key, is a repetition or at the ply cap.
    fn history_may_end(&self, key: Key) -> bool {
        self.position.plies() + self.path.len() >= self.position.game().ply_cap()
            || self.path.iter().any(|step| step.key == key)
            || self.history.contains(&key)
    }

    fn at_end_of_path<T>(&mut self, look: impl FnOnce(&Position<G>) -> T) -> T {
        let plies = self.position.plies();
        for step in &self.path {
            self.position.push(step.mv);
        }
        let found = look(&self.position);
        self.position.rewind(plies);
        found
    }

    fn ending(position: &Position<G>) -> Option<Finding> {
        let (owner, ending) = (position.mover(), position.ending()?);
        // A repetition says nothing of the other ways here.
        let proven = position.game().ending(position.state()).is_some();
        Some(Finding { owner, estimate: Estimate::exact(&ending, owner), proven })
    }

    /// Evaluates a position that has no node, and gives it one unless the game is over.
    fn expand(&mut self, key: Key, state: G::State) -> Finding {
        let Self { graph, position, evaluator, batch, .. } = self;
        let (game, owner) = (position.game(), position.game().mover(&state));
        if let Some(ending) = game.ending(&state) {
            return Finding { owner, estimate: Estimate::exact(&ending, owner), proven: true };
        }
        batch.clear();
        batch.push(game, &state);
        batch.evaluate(evaluator);
        let (inference, temperature) = (batch.inference(0), graph.config.policy_temperature);
        graph.table.insert(key, Node::new(state, owner, inference, temperature, graph.stone_value));
        Finding { owner, estimate: inference.estimate, proven: false }
    }
}
