//! A model against the clock: the strongest search that Cairn has, on every idle thread.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use cairn_core::{Budget, Game, Limits, Position, Result, Stream, on_idle_threads};

use super::agent::{Agent, Candidate, Choice};
use super::leaves::Unbatched;
use super::mcts::{MAX_SEARCH_BYTES, MctsAgent};
use crate::evaluator::Evaluator;
use crate::graph::{Graph, Walker};
use crate::play_config::{Method, PlayConfig};

/// `F` makes an evaluator for a thread.
pub struct TimedAgent<G: Game, F> {
    game: G,
    evaluator: F,
    config: PlayConfig,
    limits: Limits,
    graph: Graph<G>,
}

impl<G: Game, E: Evaluator, F: Fn() -> E + Sync> TimedAgent<G, F> {
    pub fn new(game: &G, evaluator: F, config: PlayConfig, limits: Limits) -> Self {
        let graph = Graph::new(game, config, MAX_SEARCH_BYTES);
        Self { game: game.clone(), evaluator, config, limits, graph }
    }

    /// A budget of nodes is one thread's.
    fn threads(&self, budget: &Budget) -> usize {
        if budget.is_unlimited() { self.config.threads as usize } else { 1 }
    }

    fn tree_agent(&self) -> MctsAgent<G, Unbatched<E>> {
        let evaluator = Unbatched::new(&self.game, (self.evaluator)());
        MctsAgent::new(&self.game, evaluator, self.config, self.limits.clone())
    }

    fn graph_search(&self, position: &Position<G>, budget: &Budget) -> Option<Choice> {
        let simulations = AtomicU64::new(0);
        on_idle_threads(self.threads(budget), |_, ended| {
            let mut budget = budget.share(budget.limit()).until(ended);
            let mut walker = Walker::new(&self.graph, position, (self.evaluator)());
            while budget.spend().is_ok() && !walker.simulate() {}
            simulations.fetch_add(budget.spent(), Relaxed);
        });
        let (mv, estimate) = self.graph.best_move(position.state())?;
        Some(Choice {
            steps: simulations.into_inner().try_into().unwrap_or(u32::MAX),
            line: self.graph.principal_line(position),
            ..Choice::estimated(position.game(), mv, estimate)
        })
    }
}

impl<G: Game, E: Evaluator, F: Fn() -> E + Sync> Agent<G> for TimedAgent<G, F> {
    fn choose(
        &mut self,
        position: &Position<G>,
        random: &mut Stream,
        limits: &Limits,
    ) -> Result<Choice> {
        let limits = self.limits.and(limits);
        if limits.simulations.is_none() {
            let budget = limits.start();
            self.graph.table.begin_search();
            if let Some(choice) = self.graph_search(position, &budget) {
                return Ok(choice.or_blunder(self.config.blunders, position, random));
            }
        }
        // A count of simulations, or no time for even one.
        let counted = Limits::simulations(limits.simulations.unwrap_or(0)).and(&limits);
        self.tree_agent().choose(position, random, &counted)
    }

    /// By a new tree, so that the visits are those of this search alone.
    fn candidates(
        &mut self,
        position: &Position<G>,
        random: &mut Stream,
        limits: &Limits,
    ) -> Result<(Choice, Vec<Candidate>)> {
        self.tree_agent().candidates(position, random, limits)
    }

    fn new_game(&mut self) {
        self.graph = Graph::new(&self.game, self.config, MAX_SEARCH_BYTES);
    }

    fn options(&self) -> Vec<(&'static str, f32)> {
        self.config.options(Method::Graph)
    }

    fn set_option(&mut self, name: &str, value: &str) -> Result<()> {
        self.config = self.config.with(name, value, Method::Graph, &self.game)?;
        Agent::<G>::new_game(self);
        Ok(())
    }
}
