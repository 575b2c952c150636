//! Positions with the exact margin of every move.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use cairn_core::{Game, Limits, Outcome, Position, Result, require};
use cairn_solve::{OracleExt, Question, Solver};
use rayon::prelude::*;

use super::groups::{Extent, extent, stages};
use super::sampling::Sampling;

const TASK: &str = "solving positions";
/// Positions that are solved in parallel before the decisive ones are counted.
const BATCH: usize = 512;
/// Positions this many stones beyond the solver's reach take a second each, so only some are kept.
const SLOW_STONES: u32 = 8;
const SLOW_ONE_IN: usize = 5;

#[derive(Clone)]
pub struct Case<S> {
    pub state: S,
    /// The mover's final margin after each legal move, in order.
    pub margins: Box<[i16]>,
}

#[derive(Clone)]
pub struct TestSet<G: Game> {
    pub cases: Vec<Case<G::State>>,
    /// Positions that the budget did not settle. Their stages are left out whole.
    pub unsolved: usize,
    /// Whether these are all the game's positions, so that a share of them has no sampling error.
    pub is_complete: bool,
    /// The stones in play that are divided into stages. A part of a set keeps those of the whole.
    pub stones: Extent,
    /// Set if the positions leave out the stages with more stones in play than this.
    pub max_stones: Option<u32>,
}

impl<G: Game> TestSet<G> {
    pub(super) fn new(game: &G, cases: Vec<Case<G::State>>) -> Self {
        let stones = extent(cases.iter().map(|case| game.stones_in_play(&case.state)));
        Self { cases, unsolved: 0, is_complete: false, stones, max_stones: None }
    }

    /// Solves unfinished positions on the thread pool, with `limits` for each.
    ///
    /// The positions that a budget settles are the easy ones. So the set has only the stages
    /// that were solved without exception, from the end of the game back.
    pub fn solve(solver: &Solver<G>, states: &[G::State], limits: &Limits) -> Self {
        let game = solver.game();
        let (mut cases, mut unsolved) = (Vec::new(), Vec::new());
        for (&state, margins) in states.iter().zip(all_margins(solver, states, limits)) {
            match margins {
                Some(margins) => cases.push(Case { state, margins }),
                None => unsolved.push(game.stones_in_play(&state)),
            }
        }
        let stones = extent(states.iter().map(|state| game.stones_in_play(state)));
        let mut max_stones = None;
        for stage in stages(game, stones) {
            if unsolved.iter().any(|stones| stage.contains(stones)) {
                cases.retain(|case| game.stones_in_play(&case.state) < stage.start);
                max_stones = (!cases.is_empty()).then(|| stage.start - 1);
                break;
            }
        }
        Self { cases, unsolved: unsolved.len(), is_complete: false, stones, max_stones }
    }

    /// Solves all the positions that a game has.
    pub fn complete(solver: &Solver<G>, states: &[G::State], limits: &Limits) -> Self {
        let set = Self::solve(solver, states, limits);
        Self { is_complete: set.unsolved == 0, ..set }
    }

    /// The first decisive positions of a sample. It fails rather than leave out a hard one.
    pub fn decisive(solver: &Solver<G>, sampling: Sampling, limits: &Limits) -> Result<Self> {
        let budget = limits.stops().start();
        let slow = solver.oracle().reach().saturating_add(SLOW_STONES);
        let mut count = 0;
        let mut positions = sampling.positions(solver, &budget).filter(|state| {
            let is_slow = solver.game().stones_in_play(state) > slow;
            count += usize::from(is_slow);
            !is_slow || count % SLOW_ONE_IN == 0
        });
        let mut cases = Vec::new();
        while cases.len() < sampling.count {
            solver.config().progress.task(TASK, cases.len() as u64, sampling.count as u64);
            let batch: Vec<G::State> = positions.by_ref().take(BATCH).collect();
            if batch.is_empty() {
                break;
            }
            let batch = batch.into_par_iter().with_max_len(1);
            let solved = batch.map(|state| decisive_case(solver, state, limits));
            cases.extend(solved.collect::<Result<Vec<_>>>()?.into_iter().flatten());
        }
        solver.config().progress.task(TASK, 1, 1);
        cases.truncate(sampling.count);
        Ok(Self::new(solver.game(), cases))
    }

    /// Says that the set has no position with more than `stones` in play, if the game has.
    pub fn up_to(mut self, game: &G, stones: u32) -> Self {
        if self.max_stones.is_none() && stones < game.stones_in_play(&game.start()) {
            self.max_stones = Some(stones);
        }
        self
    }

    /// At most `count` of the cases, spread over them all, for a player that is slow.
    pub fn thinned(&self, count: usize) -> Self {
        let total = self.cases.len();
        if total <= count {
            return self.clone();
        }
        // A step that is prime to the total visits no case twice, and follows no pattern in them.
        const PRIME: u64 = 2_654_435_761;
        let nth = |n: usize| self.cases[(n as u64 * PRIME % total as u64) as usize].clone();
        Self { cases: (0..count).map(nth).collect(), is_complete: false, ..*self }
    }
}

fn all_margins<G: Game>(
    solver: &Solver<G>,
    states: &[G::State],
    limits: &Limits,
) -> Vec<Option<Box<[i16]>>> {
    let progress = &solver.config().progress;
    let (done, total) = (AtomicU64::new(0), states.len() as u64);
    let solve = |&state: &G::State| {
        let done = done.fetch_add(1, Relaxed);
        if done.is_multiple_of(total / 200 + 1) {
            progress.task(TASK, done, total);
        }
        if limits.is_stopped() { None } else { margins(solver, state, limits) }
    };
    let solved = states.par_iter().map(solve).collect();
    progress.task(TASK, total, total);
    solved
}

fn margins<G: Game>(solver: &Solver<G>, state: G::State, limits: &Limits) -> Option<Box<[i16]>> {
    let mut position = Position::new(solver.game(), state);
    let mut budget = limits.start();
    let mut margins = Vec::new();
    for mv in position.legal_moves() {
        let bounds = solver.oracle().after(&mut position, mv, Question::Margin, &mut budget);
        margins.push(bounds.margin()? as i16);
    }
    Some(margins.into())
}

/// Results come first, since most positions are not decisive, and margins cost far more.
fn decisive_case<G: Game>(
    solver: &Solver<G>,
    state: G::State,
    limits: &Limits,
) -> Result<Option<Case<G::State>>> {
    let mut position = Position::new(solver.game(), state);
    let mut budget = limits.start();
    let mut results: Vec<Option<Outcome>> = Vec::new();
    for mv in position.legal_moves() {
        let mut reaches = |margin: i32| -> Option<bool> {
            let question = Question::AtLeast(margin);
            let bounds = solver.oracle().after(&mut position, mv, question, &mut budget);
            question.is_settled_by(bounds).then_some(bounds.lower >= margin)
        };
        results.push(match reaches(1) {
            Some(true) => Some(Outcome::Win),
            Some(false) => {
                reaches(0).map(|draws| if draws { Outcome::Draw } else { Outcome::Loss })
            }
            None => None,
        });
    }
    if results.iter().all(|result| result.is_some() && *result == results[0]) {
        return Ok(None);
    }
    let case = margins(solver, state, limits).map(|margins| Case { state, margins });
    require!(case.is_some(), Unsolved: "{position} was not solved within the limits");
    Ok(case)
}
