//! A proof as a whole. Its first moves are chosen with care, and leave some thousands of parts.
//! Those are proved in parallel and in random order, so that the finished ones price the rest.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use cairn_core::{
    Game, Limits, Meter, Move, Position, Result, Stopwatch, on_pool, require, thousands,
};
use cairn_io::duration;
use cairn_net::Model;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::journal::Journal;
use super::results::{Defence, ProofResult, ProofVerdict};
use super::search::Searcher;
use super::strategy::{Finding, Key, Strategy, key};
use crate::guide::Guide;
use crate::solver::Solver;

/// The plan goes deeper until it has this many positions at one ply, or this many plies.
const PARTS: usize = 4096;
const MOST_PLIES: usize = 100;
/// The simulations for the first move. They halve with each ply, down to the least.
const FIRST_SIMULATIONS: u32 = 200_000;
const LEAST_SIMULATIONS: u32 = 1000;
const NEWS_INTERVAL: Duration = Duration::from_secs(30);

/// Proves that the mover wins, without finding by how much.
#[must_use]
pub struct ProofSearch<G: Game> {
    solver: Solver<G>,
    guide: Option<Guide>,
    pub(super) parts: usize,
}

impl<G: Game> ProofSearch<G> {
    /// A proof that leaves to `solver` whatever it can settle at little cost.
    pub fn new(solver: &Solver<G>) -> Self {
        Self { solver: solver.clone(), guide: None, parts: PARTS }
    }

    /// Lets a model choose the moves to try. That changes the work, and never the verdict.
    pub fn guide(self, model: &Model) -> Result<Self> {
        Ok(Self { guide: Some(Guide::new(model, self.solver.game())?), ..self })
    }

    /// Works until it has a verdict or `limits` give out. A win's certificate is written to `path`.
    /// Short of a verdict, its work lies beside that, and the same call resumes it.
    pub fn run(
        &self,
        position: &Position<G>,
        path: impl AsRef<Path>,
        limits: &Limits,
    ) -> Result<ProofResult> {
        position.check_game(self.solver.game())?;
        require!(position.ending().is_none(), "the game is over in {position}");
        let strategy = Strategy::new(position.mover());
        let path = path.as_ref();
        on_pool(|| {
            let journal = Journal::open(path, position, &strategy)?;
            Plan {
                search: self,
                root: position,
                strategy: &strategy,
                rankings: FxHashMap::default(),
                meter: limits.start(),
            }
            .carry_out(journal)
        })
    }
}

struct Plan<'a, G: Game> {
    search: &'a ProofSearch<G>,
    root: &'a Position<G>,
    strategy: &'a Strategy<G>,
    /// The winner's moves in the positions above the parts, the most promising first.
    rankings: FxHashMap<Key<G>, Vec<Move>>,
    meter: Meter,
}

/// The parts that are left to prove.
struct Tally {
    is_open: Vec<bool>,
    done: usize,
    began: Stopwatch,
    last_news: Stopwatch,
}

impl Tally {
    fn seconds_left(&self) -> Option<f64> {
        (self.done > 0).then(|| {
            self.began.elapsed().as_secs_f64() * (self.is_open.len() - self.done) as f64
                / self.done as f64
        })
    }
}

impl<'a, G: Game> Plan<'a, G> {
    fn carry_out(mut self, journal: Journal<'_, G>) -> Result<ProofResult> {
        let mut result = ProofResult {
            game: self.root.game().id(),
            position: self.root.to_string(),
            verdict: ProofVerdict::Unknown,
            positions: 0,
            defences: Vec::new(),
            seconds_left: None,
        };
        while result.verdict == ProofVerdict::Unknown && !self.meter.is_late() {
            let Some(parts) = self.parts() else {
                if self.is_refuted(&mut self.root.clone()) {
                    result.verdict = ProofVerdict::Refuted;
                }
                continue;
            };
            let (tally, has_lost) = self.prove(&parts, &journal)?;
            result.defences = self.defences(
                parts
                    .iter()
                    .zip(&tally.is_open)
                    .filter(|(_, is_open)| **is_open)
                    .map(|(part, _)| part),
            );
            result.seconds_left = tally.seconds_left();
            match (has_lost, tally.done == parts.len()) {
                (true, _) => {}
                (false, true) => result.verdict = ProofVerdict::Proved,
                (false, false) => break,
            }
        }
        result.positions = self.strategy.len();
        if result.verdict == ProofVerdict::Proved {
            self.adopt_first_moves()?;
            result.positions = journal.certify()?;
        }
        if result.verdict != ProofVerdict::Unknown {
            result = ProofResult { defences: Vec::new(), seconds_left: None, ..result };
            journal.remove();
        }
        Ok(result)
    }

    fn searcher(&self) -> Searcher<'a, G> {
        let ProofSearch { solver, guide, .. } = self.search;
        Searcher::new(
            solver.game(),
            solver.oracle(),
            self.strategy,
            guide.as_ref(),
            self.meter.share(u64::MAX),
        )
    }

    /// Whether what is known to be lost makes this position so.
    fn is_refuted(&self, position: &mut Position<G>) -> bool {
        if let Some(is_won) = self.strategy.is_won(position) {
            return !is_won;
        }
        if position.mover() != self.strategy.winner {
            return position.legal_moves().into_iter().any(|mv| self.refutes(position, mv));
        }
        match self.strategy.get(position) {
            Some(finding) => finding == Finding::Lost,
            None => {
                self.rankings.contains_key(&key(position)) && self.planned_move(position).is_none()
            }
        }
    }

    fn refutes(&self, position: &mut Position<G>, mv: Move) -> bool {
        position.push(mv);
        let is_refuted = self.is_refuted(position);
        position.pop();
        is_refuted
    }

    fn planned_move(&self, position: &mut Position<G>) -> Option<Move> {
        self.rankings.get(&key(position))?.iter().copied().find(|&mv| !self.refutes(position, mv))
    }

    /// The winner's positions that the plan rests on. `None` if one on the way turns out lost.
    fn parts(&mut self) -> Option<Vec<Position<G>>> {
        let mut level = vec![self.root.clone()];
        let mut seen = FxHashSet::default();
        let mut settled = 0;
        for plies in 0..MOST_PLIES {
            if level.is_empty() || level.len() + settled >= self.search.parts {
                break;
            }
            let simulations = FIRST_SIMULATIONS.unbounded_shr(plies as u32).max(LEAST_SIMULATIONS);
            let looks: Vec<(Option<bool>, Option<Vec<Move>>)> = level
                .par_iter()
                .map_init(
                    || self.searcher(),
                    |searcher, position| {
                        if self.rankings.contains_key(&key(position)) || self.meter.is_late() {
                            return (None, None);
                        }
                        let is_won = searcher.glance(position);
                        (
                            is_won,
                            is_won.is_none().then(|| searcher.ranking(position, simulations).0),
                        )
                    },
                )
                .collect();
            let mut next = Vec::new();
            let mut has_lost = self.meter.is_late();
            for (mut position, (is_won, ranking)) in level.into_iter().zip(looks) {
                self.rankings.extend(ranking.map(|ranking| (key(&position), ranking)));
                settled += usize::from(self.strategy.get(&position).is_some());
                match (is_won, self.planned_move(&mut position)) {
                    (Some(true), _) => {}
                    (None, Some(mv)) => self.add_replies(&mut position, mv, &mut next),
                    (is_won, _) => {
                        has_lost = true;
                        is_won.inspect(|_| self.strategy.add(&position, Finding::Lost));
                    }
                }
            }
            (!has_lost).then_some(())?;
            next.retain(|position| seen.insert(key(position)));
            level = next;
        }
        level.retain(|part| !matches!(self.strategy.get(part), Some(Finding::Won { .. })));
        level.sort_by_cached_key(|part| FxBuildHasher.hash_one(key(part)));
        Some(level)
    }

    /// Adds the winner's next positions after `mv`, over every defence.
    fn add_replies(&self, position: &mut Position<G>, mv: Move, found: &mut Vec<Position<G>>) {
        position.push(mv);
        match self.strategy.is_won(position) {
            Some(_) => {}
            None if position.mover() == self.strategy.winner => found.push(position.clone()),
            None => position
                .legal_moves()
                .into_iter()
                .for_each(|mv| self.add_replies(position, mv, found)),
        }
        position.pop();
    }

    /// Returns also whether a part was lost, which calls for another plan.
    fn prove(&self, parts: &[Position<G>], journal: &Journal<'_, G>) -> Result<(Tally, bool)> {
        const TASK: &str = "proving";
        let progress = &self.search.solver.config().progress;
        let tally = Mutex::new(Tally {
            is_open: vec![true; parts.len()],
            done: 0,
            began: Stopwatch::start(),
            last_news: Stopwatch::start(),
        });
        let has_lost = AtomicBool::new(false);
        let wanted = parts
            .iter()
            .enumerate()
            .take_while(|_| !has_lost.load(Relaxed) && !self.meter.is_late());
        wanted.par_bridge().try_for_each_init(
            || self.searcher(),
            |searcher, (index, part)| -> Result<()> {
                let Ok(is_won) = searcher.wins(&mut part.clone(), false) else { return Ok(()) };
                journal.add(part, is_won)?;
                if !is_won {
                    self.strategy.add(part, Finding::Lost);
                    has_lost.store(true, Relaxed);
                    return Ok(());
                }
                let mut tally = tally.lock().unwrap_or_else(PoisonError::into_inner);
                tally.is_open[index] = false;
                tally.done += 1;
                progress.task(TASK, tally.done as u64, parts.len() as u64);
                if let Some(left) =
                    tally.seconds_left().filter(|_| tally.last_news.elapsed() >= NEWS_INTERVAL)
                {
                    tally.last_news = Stopwatch::start();
                    progress.notice(&format!(
                        "{} of {} parts and {} positions are proved; about {} left.",
                        tally.done,
                        parts.len(),
                        thousands(self.strategy.len()),
                        duration::format(left)
                    ));
                }
                Ok(())
            },
        )?;
        progress.task(TASK, 1, 1);
        Ok((tally.into_inner().unwrap_or_else(PoisonError::into_inner), has_lost.into_inner()))
    }

    fn defences<'p>(&self, open: impl Iterator<Item = &'p Position<G>>) -> Vec<Defence> {
        let mut position = self.root.clone();
        while position.mover() == self.strategy.winner
            && let Some(mv) = self.planned_move(&mut position)
        {
            position.push(mv);
        }
        if position.ending().is_some() || position.mover() == self.strategy.winner {
            return Vec::new();
        }
        let mut counts: BTreeMap<Move, usize> =
            position.legal_moves().into_iter().map(|mv| (mv, 0)).collect();
        for mv in open.filter_map(|part| part.played().strip_prefix(position.played())?.first()) {
            *counts.entry(*mv).or_default() += 1;
        }
        let line = &position.played()[self.root.plies()..];
        counts
            .into_iter()
            .map(|(mv, open)| Defence { line: self.root.name_line(&[line, &[mv]].concat()), open })
            .collect()
    }

    /// Once all the parts are proved, so are the planned moves above them.
    fn adopt_first_moves(&self) -> Result<()> {
        self.strategy.walk(&mut self.root.clone(), &mut |position| {
            if self.strategy.get(position).is_some() {
                return Ok(None);
            }
            let planned = self.planned_move(&mut position.clone());
            Ok(planned
                .inspect(|&by| self.strategy.add(position, Finding::Won { by, is_saved: false })))
        })
    }
}
