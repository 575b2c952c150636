//! A model against the clock: the strongest search that Cairn has, on every idle thread.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};

use cairn_core::{Game, Limits, Meter, Position, Result, Stream, on_idle_threads};

use super::agent::{Agent, Candidate, Choice};
use super::leaves::Unbatched;
use super::mcts::MctsAgent;
use crate::alpha_beta::{AlphaBeta, NetworkJudge, PLY, Table};
use crate::evaluator::{Estimate, Evaluator};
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
    table: Table,
    graph: Graph<G>,
}

impl<G: Game, E: Evaluator, F: Fn() -> E + Sync> TimedAgent<G, F> {
    pub fn new(game: &G, evaluator: F, config: PlayConfig, limits: Limits) -> Self {
        Self { evaluator, config, limits, table: Table::default(), graph: Graph::new(game, config) }
    }

    /// A budget of nodes is one thread's.
    fn threads(&self, meter: &Meter) -> usize {
        if meter.is_unlimited() { self.config.threads as usize } else { 1 }
    }

    fn plain(&self, game: &G) -> MctsAgent<G, Unbatched<E>> {
        MctsAgent::new(
            game,
            Unbatched::new(game, (self.evaluator)()),
            PlayConfig::MODEL,
            self.limits.clone(),
        )
    }

    /// Lazy SMP: each thread deepens at other depths, and the deepest answers.
    fn alpha_beta(&self, position: &Position<G>, meter: &Meter, plies: u32) -> Choice {
        let game = position.game();
        let answers = Mutex::new(Vec::new());
        let nodes = AtomicU64::new(0);
        on_idle_threads(self.threads(meter), |thread, ended| {
            let judge = NetworkJudge::new(game, (self.evaluator)(), self.config);
            let mut search = AlphaBeta::new(
                position,
                judge,
                &self.table,
                meter.share(meter.limit()).until(ended),
            );
            let found = search.deepen((1 + thread as i32 % 2..=plies as i32 * PLY).step_by(2));
            let line = search.line();
            let estimate = match line.ending() {
                Some(ending) => Estimate::exact(&ending, position.mover()),
                None => position.mover().sees(line.mover(), search.judge.estimate(line.state())),
            };
            let choice = Choice {
                line: line.played()[position.plies()..].to_vec(),
                ..Choice::estimated(game, found.best, estimate)
            };
            nodes.fetch_add(search.nodes(), Relaxed);
            answers
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .push(((found.is_exhaustive, found.depth), choice));
        });
        let answers = answers.into_inner().unwrap_or_else(PoisonError::into_inner);
        let (_, choice) = answers
            .into_iter()
            .max_by_key(|(depth, _)| *depth)
            .expect("one thread always searches");
        Choice { steps: nodes.into_inner().try_into().unwrap_or(u32::MAX), ..choice }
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
        let meter = limits.start();
        let entries = ENTRIES_PER_SECOND * limits.time.map_or(1.0, |time| time.as_secs_f64());
        let choice = match self.config.search as u32 {
            _ if limits.simulations.is_some() => None,
            0 => return self.plain(position.game()).choose(position, random, &limits),
            1 => {
                self.table.reserve(entries);
                Some(self.alpha_beta(
                    position,
                    &meter,
                    limits.depth.unwrap_or(MAX_PLIES).min(MAX_PLIES),
                ))
            }
            _ => {
                self.graph.begin(entries);
                self.graph_search(position, &meter)
            }
        };
        match choice {
            Some(choice) => Ok(choice.or_blunder(self.config.blunders, position, random)),
            None => self.plain(position.game()).choose(
                position,
                random,
                &Limits::simulations(limits.simulations.unwrap_or(0)).and(&limits),
            ),
        }
    }

    /// By tree search, which has a value for every move where alpha-beta has only bounds.
    fn candidates(
        &mut self,
        position: &Position<G>,
        random: &mut Stream,
        limits: &Limits,
    ) -> Result<(Choice, Vec<Candidate>)> {
        self.plain(position.game()).candidates(position, random, limits)
    }

    fn new_game(&mut self) {
        self.table.clear();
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
