//! Positions with the exact margin of every move, or with its result.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use cairn_core::{Budget, Game, Limits, Outcome, Position, Result, require};
use cairn_solve::{GLANCE_NODES, OracleExt, Question, Solver};
use rayon::prelude::*;

use super::groups::{Extent, extent};
use super::sampling::{MoveShares, Sampling};

const TASK: &str = "solving positions";
const DECISIVE_TASK: &str = "finding decisive positions";
/// Positions that are solved in parallel before the decisive ones are counted.
const BATCH: usize = 512;
/// Where tables take long and look-ups do not, a batch has this many for each one that is wanted.
const DRAWN_FOR_EACH: usize = 8;
/// Positions this many stones beyond the solver's reach take a second each, so only some are kept.
const SLOW_STONES: u32 = 8;
const SLOW_ONE_IN: usize = 5;

#[derive(Clone)]
pub struct Case<S> {
    pub state: S,
    /// The mover's final margin after each legal move, in order. In a set without margins, the
    /// sign of each.
    pub margins: Box<[i16]>,
}

#[derive(Clone)]
pub struct TestSet<G: Game> {
    pub cases: Vec<Case<G::State>>,
    /// Whether the margins are stones, and not just results.
    pub has_margins: bool,
    /// Positions that the budget did not settle. Their stages are left out whole.
    pub unsolved: usize,
    /// Positions that are left out, since a move's result turns on repetition and the tables
    /// only bound it.
    pub undecided: usize,
    /// Whether these are all the game's positions, so that a share of them has no sampling error.
    pub is_complete: bool,
    /// The stones in play that are divided into stages. A part of a set keeps those of the whole.
    pub stones: Extent,
    /// Set if the positions leave out the stages with more stones in play than this.
    pub max_stones: Option<u32>,
    pub(super) move_shares: MoveShares,
}

/// What came of solving a position.
enum Solved {
    Margins(Box<[i16]>),
    /// Only decisive positions were wanted.
    Indifferent,
    Undecided,
    Unsolved,
}

impl<G: Game> TestSet<G> {
    pub(super) fn new(game: &G, cases: Vec<Case<G::State>>, has_margins: bool) -> Self {
        Self {
            stones: extent(cases.iter().map(|case| game.stones_in_play(&case.state))),
            cases,
            has_margins,
            unsolved: 0,
            undecided: 0,
            is_complete: false,
            max_stones: None,
            move_shares: MoveShares::default(),
        }
    }

    /// Solves unfinished positions on the thread pool, with `limits` for each.
    ///
    /// The positions that a budget settles are the easy ones. So the set has only those with
    /// fewer stones in play than any that was not solved.
    pub fn solve(solver: &Solver<G>, states: &[G::State], limits: &Limits) -> Self {
        let game = solver.game();
        let solved = solve_all(solver, states, limits, false);
        let stones = || states.iter().map(|state| game.stones_in_play(state));
        let unsolved =
            stones().zip(&solved).filter(|(_, solved)| matches!(solved, Solved::Unsolved));
        let (too_many, unsolved) =
            (unsolved.clone().map(|(stones, _)| stones).min(), unsolved.count());
        let mut set = Self::new(game, Vec::new(), solver.oracle().knows_margins());
        for (&state, solved) in states.iter().zip(solved) {
            if too_many.is_none_or(|stones| game.stones_in_play(&state) < stones) {
                set.add(state, solved);
            }
        }
        (set.unsolved, set.stones) = (unsolved, extent(stones()));
        if let Some(stones) = too_many.filter(|_| !set.cases.is_empty()) {
            (set.max_stones, set.stones.1) = (Some(stones - 1), stones - 1);
        }
        set
    }

    fn add(&mut self, state: G::State, solved: Solved) {
        match solved {
            Solved::Margins(margins) => self.cases.push(Case { state, margins }),
            Solved::Undecided => self.undecided += 1,
            Solved::Indifferent | Solved::Unsolved => {}
        }
    }

    /// Solves all the positions that a game has.
    pub fn complete(solver: &Solver<G>, states: &[G::State], limits: &Limits) -> Self {
        let set = Self::solve(solver, states, limits);
        Self { is_complete: set.cases.len() == states.len(), ..set }
    }

    /// The first decisive positions of a sample. It fails rather than leave out a hard one.
    pub fn decisive(solver: &Solver<G>, sampling: Sampling, limits: &Limits) -> Result<Self> {
        let (game, has_margins) = (solver.game(), solver.oracle().knows_margins());
        let budget = limits.stops().start();
        let slow = solver.oracle().reach().saturating_add(SLOW_STONES);
        let mut count = 0;
        let mut positions = sampling.positions(solver, &budget).filter(|state| {
            let is_slow = has_margins && game.stones_in_play(state) > slow;
            count += usize::from(is_slow);
            !is_slow || count % SLOW_ONE_IN == 0
        });
        let mut set = Self::new(game, Vec::new(), has_margins);
        while set.cases.len() < sampling.count {
            let wanted = sampling.count - set.cases.len();
            solver.config().progress.task(
                DECISIVE_TASK,
                set.cases.len() as u64,
                sampling.count as u64,
            );
            let size = if has_margins { BATCH } else { BATCH.max(DRAWN_FOR_EACH * wanted) };
            let batch: Vec<G::State> = positions.by_ref().take(size).collect();
            if batch.is_empty() {
                break;
            }
            for (&state, solved) in batch.iter().zip(solve_all(solver, &batch, limits, true)) {
                require!(
                    !matches!(solved, Solved::Unsolved),
                    Unsolved: "{} was not solved within the limits",
                    game.format_position(&state)
                );
                if set.cases.len() < sampling.count {
                    set.add(state, solved);
                }
            }
        }
        solver.config().progress.task(DECISIVE_TASK, 1, 1);
        Ok(Self { undecided: set.undecided, ..Self::new(game, set.cases, has_margins) })
    }

    /// Says that the set has no position with more than `stones` in play, if the game has.
    pub fn up_to(mut self, game: &G, stones: u32) -> Self {
        if self.max_stones.is_none() && stones < game.stones_in_play(&game.start()) {
            self.max_stones = Some(stones);
        }
        self
    }

    /// The share of a game's moves that are made with this many stones in play, if the set leaves
    /// stages out.
    pub fn move_share(&self, game: &G, stones: Extent) -> Option<f64> {
        self.max_stones.map(|_| self.move_shares.within(game, stones))
    }

    /// The same set with some of its cases, and their share of the undecided positions.
    pub(super) fn part(&self, cases: Vec<Case<G::State>>) -> Self {
        Self {
            undecided: self.undecided * cases.len() / self.cases.len().max(1),
            is_complete: self.is_complete && cases.len() == self.cases.len(),
            cases,
            move_shares: self.move_shares.clone(),
            ..*self
        }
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
        self.part((0..count).map(nth).collect())
    }
}

/// Positions that share tables are solved together. An oracle that may fail goes back from the end
/// of the game, and stops where it first does.
fn solve_all<G: Game>(
    solver: &Solver<G>,
    states: &[G::State],
    limits: &Limits,
    only_decisive: bool,
) -> Vec<Solved> {
    let (oracle, progress) = (solver.oracle(), &solver.config().progress);
    let is_dependable = oracle.is_dependable();
    let turn = |&place: &usize| -> (u32, u32) {
        let stones = if is_dependable { 0 } else { solver.game().stones_in_play(&states[place]) };
        (oracle.table_group(&states[place]), stones)
    };
    let mut places: Vec<usize> = (0..states.len()).collect();
    places.sort_by_key(turn);

    let (done, total) = (AtomicU64::new(0), states.len() as u64);
    let mut solved: Vec<Solved> = states.iter().map(|_| Solved::Unsolved).collect();
    for places in places.chunk_by(|a, b| turn(a) == turn(b)) {
        let patient = limits.stops().start();
        let in_tables: Vec<bool> =
            places.iter().map(|&place| oracle.prepare(&states[place], &patient)).collect();
        let solve = |(&place, in_tables): (&usize, bool)| -> Solved {
            let done = done.fetch_add(1, Relaxed);
            if done.is_multiple_of(total / 200 + 1) {
                progress.task(TASK, done, total);
            }
            solve_one(solver, states[place], limits, in_tables, only_decisive)
        };
        let most = if only_decisive { 1 } else { usize::MAX };
        let found: Vec<Solved> =
            places.par_iter().zip(in_tables).with_max_len(most).map(solve).collect();
        let has_failed = found.iter().any(|found| matches!(found, Solved::Unsolved));
        for (&place, found) in places.iter().zip(found) {
            solved[place] = found;
        }
        if has_failed && !is_dependable {
            break;
        }
    }
    progress.task(TASK, total, total);
    solved
}

/// Results come first if only decisive positions are wanted. Most are not, and margins cost far more.
fn solve_one<G: Game>(
    solver: &Solver<G>,
    state: G::State,
    limits: &Limits,
    in_tables: bool,
    only_decisive: bool,
) -> Solved {
    if limits.is_stopped() {
        return Solved::Unsolved;
    }
    let mut position = Position::new(solver.game(), state);
    let has_margins = solver.oracle().knows_margins();
    if only_decisive || !has_margins {
        let is_bounded = in_tables && !has_margins;
        let glance = || Limits::nodes(GLANCE_NODES).start();
        let mut budget = if is_bounded { glance() } else { limits.start() };
        match results(solver, &mut position, &mut budget) {
            Some(signs) if only_decisive && signs.iter().all(|&sign| sign == signs[0]) => {
                return Solved::Indifferent;
            }
            _ if has_margins => {}
            Some(signs) => return Solved::Margins(signs),
            None if is_bounded => return Solved::Undecided,
            None => return Solved::Unsolved,
        }
    }
    let (mut budget, mut margins) = (limits.start(), Vec::new());
    for mv in position.legal_moves() {
        match solver.oracle().after(&mut position, mv, Question::Margin, &mut budget).margin() {
            Some(margin) => margins.push(margin as i16),
            None => return Solved::Unsolved,
        }
    }
    Solved::Margins(margins.into())
}

/// The sign of each move's margin.
fn results<G: Game>(
    solver: &Solver<G>,
    position: &mut Position<G>,
    budget: &mut Budget,
) -> Option<Box<[i16]>> {
    let mut signs = Vec::new();
    for mv in position.legal_moves() {
        let mut reaches = |margin: i32| -> Option<bool> {
            let question = Question::AtLeast(margin);
            let bounds = solver.oracle().after(position, mv, question, budget);
            question.is_settled_by(bounds).then_some(bounds.lower >= margin)
        };
        let result = match reaches(1)? {
            true => Outcome::Win,
            false if reaches(0)? => Outcome::Draw,
            false => Outcome::Loss,
        };
        signs.push(result.sign() as i16);
    }
    Some(signs.into())
}
