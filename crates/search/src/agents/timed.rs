//! A model against the clock: the strongest search that Cairn has, on every idle thread.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use cairn_core::{Game, Limits, Meter, Position, Result, Stream, on_idle_threads};

use super::agent::{Agent, Candidate, Choice};
use super::leaves::Unbatched;
use super::mcts::MctsAgent;
use crate::evaluator::Evaluator;
use crate::graph::{Graph, Walker};
use crate::minimax::MAX_PLIES;
use crate::play_config::PlayConfig;

/// Room is made for this many positions for each second of a move.
const ENTRIES_PER_SECOND: f64 = 3e6;

/// `F` makes an evaluator for a thread.
pub struct TimedAgent<G: Game, F> {
    evaluator: F,
    config: PlayConfig,
    limits: Limits,
    graph: Graph<G>,
}

impl<G: Game, E: Evaluator, F: Fn() -> E + Sync> TimedAgent<G, F> {
    pub fn new(game: &G, evaluator: F, config: PlayConfig, limits: Limits) -> Self {
        Self { evaluator, config, limits, graph: Graph::new(game, config) }
    }

    /// A budget of nodes is one thread's.
    fn threads(&self, meter: &Meter) -> usize {
        if meter.is_unlimited() { self.config.threads as usize } else { 1 }
    }

    fn plain(&self, game: &G) -> MctsAgent<G, Unbatched<E>> {
        MctsAgent::new(
            game,
            Unbatched::new(game, (self.evaluator)()),
            self.config,
            self.limits.clone(),
        )
    }

    fn graph_search(&self, position: &Position<G>, meter: &Meter) -> Option<Choice> {
        let simulations = AtomicU64::new(0);
        on_idle_threads(self.threads(meter), |_, ended| {
            let mut meter = meter.share(meter.limit()).until(ended);
            let mut walker = Walker::new(&self.graph, position, (self.evaluator)());
            while meter.spend().is_ok() && !walker.simulate() {}
            simulations.fetch_add(meter.spent(), Relaxed);
        });
        let (mv, estimate) = self.graph.best_move(position.state())?;
        let mut line = position.clone();
        while let Some((mv, _)) = self.graph.best_move(line.state()).filter(|_| {
            line.ending().is_none() && line.plies() < position.plies() + MAX_PLIES as usize
        }) {
            line.push(mv);
        }
        Some(Choice {
            steps: simulations.into_inner().try_into().unwrap_or(u32::MAX),
            line: line.played()[position.plies()..].to_vec(),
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
            let meter = limits.start();
            let seconds = limits.time.map_or(1.0, |time| time.as_secs_f64());
            self.graph.begin(ENTRIES_PER_SECOND * seconds);
            if let Some(choice) = self.graph_search(position, &meter) {
                return Ok(choice.or_blunder(self.config.blunders, position, random));
            }
        }
        // A count of simulations, or no time for even one.
        let counted = Limits::simulations(limits.simulations.unwrap_or(0)).and(&limits);
        self.plain(position.game()).choose(position, random, &counted)
    }

    /// By a new tree, so that the visits are those of this search alone.
    fn candidates(
        &mut self,
        position: &Position<G>,
        random: &mut Stream,
        limits: &Limits,
    ) -> Result<(Choice, Vec<Candidate>)> {
        self.plain(position.game()).candidates(position, random, limits)
    }

    fn new_game(&mut self) {
        self.graph.clear();
    }

    fn options(&self) -> Vec<(&'static str, f32)> {
        self.config.options()
    }

    fn set_option(&mut self, name: &str, value: &str) -> Result<()> {
        self.config.set(name, value)?;
        self.graph.config = self.config;
        Agent::<G>::new_game(self);
        Ok(())
    }
}
