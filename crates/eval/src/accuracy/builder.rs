//! Choosing positions, solving them, and measuring a player on them.

use std::time::Duration;

use cairn_core::{Game, Limits, Position, Result, on_pool, require, thousands};
use cairn_games::records::read_positions;
use cairn_run::Boards;
use cairn_solve::Solver;
use rustc_hash::FxHashSet;

use super::groups::extent;
use super::results::Evaluation;
use super::sampling::{Sampling, every_position, keep_sample};
use super::test_set::TestSet;
use crate::player::Player;

const USUAL_TIME: Duration = Duration::from_secs(60);
/// The size of a seeded set.
const USUAL_COUNT: usize = 2000;
/// The seed of the positions that are tested by default.
const USUAL_SEED: u64 = 1;
pub const MAX_COUNT: usize = 1_000_000;
/// A search that may never settle shares this many positions' budgets among them all.
const DOUBTFUL_BUDGETS: u64 = 2;

/// Compares a player's moves with perfect play.
///
/// By default it uses all of a small game's positions, a solved set if one comes with Cairn, and
/// else 2,000 from seeded games. A stage of the game is measured only if all of its positions are
/// solved, since those that a budget settles are the easy ones.
#[must_use]
pub struct AccuracyTest<G: Game> {
    pub(super) solver: Solver<G>,
    positions: Option<Vec<Position<G>>>,
    /// A test set that was read from a file.
    stored: Option<TestSet<G>>,
    count: Option<usize>,
    stones: Option<u32>,
    pub(super) seed: u64,
    pub(super) limits: Limits,
}

impl<G: Game> AccuracyTest<G> {
    /// A test on the solver's game.
    pub fn new(solver: &Solver<G>) -> Self {
        Self {
            solver: solver.clone(),
            positions: None,
            stored: None,
            count: None,
            stones: None,
            seed: USUAL_SEED,
            limits: Limits::NONE,
        }
    }

    /// Uses those of these positions that are unfinished, each once and without its history.
    pub fn positions(self, positions: Vec<Position<G>>) -> Self {
        Self { positions: Some(positions), ..self }
    }

    /// Uses the positions in a file's text: a test set with its margins, a position on each line,
    /// or CSV with a `position` column.
    pub fn file(self, text: &str) -> Result<Self> {
        Ok(match TestSet::from_csv(self.solver.game(), text)? {
            Some(set) => Self { stored: Some(set), ..self },
            None => Self { positions: Some(read_positions(self.solver.game(), text)?), ..self },
        })
    }

    /// Uses a sample of this many from the positions that would be tested by default.
    pub fn count(self, count: usize) -> Self {
        Self { count: Some(count), ..self }
    }

    /// Draws positions with at most this many stones in play. By default, what the solver reaches.
    pub fn stones(self, stones: u32) -> Self {
        Self { stones: Some(stones), ..self }
    }

    /// Seeds the positions and the player's dice. By default, 1.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// What solving one position may take: by default a minute. A stop in them ends the whole test.
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Whether the margins are known, so that the limits have nothing to bound.
    #[doc(hidden)]
    pub fn is_solved_already(&self) -> bool {
        self.stored.is_some() || (self.positions.is_none() && self.shipped_set().is_some())
    }

    /// Positions with the margin of every move. With the usual seed they are those that a test
    /// would use. With any other they are for training, and none has the board of one of those.
    #[doc(hidden)]
    pub fn solved(&self) -> Result<TestSet<G>> {
        on_pool(|| match self.given_states()? {
            Some(states) => Ok(self.solve(&states)),
            None if self.seed == USUAL_SEED => self.test_set(),
            None => self.training_set(),
        })
    }

    /// As many decisive positions as were asked for, each with the margin of every move.
    #[doc(hidden)]
    pub fn decisive(&self) -> Result<TestSet<G>> {
        let nodes = self.solver.oracle().usual_nodes();
        let limits = self.limits.or_usual(Duration::from_secs(3600), nodes);
        on_pool(|| TestSet::decisive(&self.solver, self.sampling()?, &limits))
    }

    /// Solves the positions, and asks `player` about each.
    ///
    /// It fails if one of the positions or stages that were asked for is not solved.
    pub fn run(&self, player: &Player<G>) -> Result<Evaluation> {
        Ok(self.run_all(std::slice::from_ref(player))?.remove(0))
    }

    /// The positions, unless the solver has left only the easy ones.
    pub(super) fn sound_set(&self) -> Result<TestSet<G>> {
        let stops = self.limits.stops();
        let set = self.test_set()?;
        require!(!stops.is_stopped(), Stopped: "the evaluation was stopped");
        let is_chosen = self.positions.is_some() || self.stones.is_some();
        require!(
            set.unsolved == 0 || (!is_chosen && !set.cases.is_empty()),
            Unsolved: "{} of the positions were not solved, and the rest are the easy ones, \
                which would flatter any player",
            thousands(set.unsolved as u64)
        );
        require!(
            !set.cases.is_empty() || set.undecided == 0,
            Unsolved: "in each position a move's result turns on repetition, and the tables only bound it"
        );
        require!(!set.cases.is_empty(), "there is no unfinished position to measure on");
        Ok(set)
    }

    /// Where heaps split, positions from games, which have more heaps than the start.
    pub(super) fn played_set(&self) -> Result<Option<TestSet<G>>> {
        if !self.heaps_split() || self.positions.is_some() || self.stored.is_some() {
            return Ok(None);
        }
        let played = self.sampled(Sampling { from_games: true, ..self.sampling()? });
        Ok((played.unsolved == 0).then_some(played))
    }

    fn heaps_split(&self) -> bool {
        let moves = self.solver.game().layout().heap_moves;
        moves.is_some_and(|moves| moves.splitting_stones().is_some())
    }

    fn test_set(&self) -> Result<TestSet<G>> {
        let game = self.solver.game();
        if let Some(set) = &self.stored {
            return Ok(set.clone());
        }
        if let Some(mut states) = self.given_states()? {
            let mut seen = FxHashSet::default();
            states.retain(|&state| seen.insert(state));
            return Ok(self.solve(&states));
        }
        let sampling = self.sampling()?;
        if let Some(set) = self.shipped_set() {
            return Ok(set);
        }
        let Some(mut states) = self.small_game() else { return Ok(self.sampled(sampling)) };
        let (all, stones) = (states.len(), self.stones.unwrap_or(u32::MAX));
        states.retain(|state| game.stones_in_play(state) <= stones);
        keep_sample(&mut states, self.count.unwrap_or(all), self.seed);
        let mut set = self.solve(&states).up_to(game, stones);
        set.is_complete = set.cases.len() == all;
        Ok(set)
    }

    /// The unfinished ones of the positions that were given, if any were.
    fn given_states(&self) -> Result<Option<Vec<G::State>>> {
        let Some(positions) = &self.positions else { return Ok(None) };
        let game = self.solver.game();
        let mut states = Vec::new();
        for position in positions {
            position.check_game(game)?;
            if game.ending(position.state()).is_none() {
                states.push(*position.state());
            }
        }
        Ok(Some(states))
    }

    /// The part of the game's shipped set that was asked for. A set of the last stages gives way if
    /// more is asked for than it has, or a limit on solving.
    fn shipped_set(&self) -> Option<TestSet<G>> {
        let game = self.solver.game();
        let mut set = TestSet::shipped(game)?;
        let wants_more = self.stones > set.max_stones || self.count > Some(set.cases.len());
        let has_limits = self.limits.time.is_some() || self.limits.nodes.is_some();
        if set.max_stones.is_some() && (wants_more || has_limits) {
            return None;
        }
        let mut cases = set.cases.clone();
        if let Some(stones) = self.stones
            && stones < set.stones.1
        {
            cases.retain(|case| game.stones_in_play(&case.state) <= stones);
            if cases.len() < self.count.unwrap_or(USUAL_COUNT) {
                return None;
            }
            set.stones = extent(cases.iter().map(|case| game.stones_in_play(&case.state)));
            set.max_stones = Some(stones);
        }
        keep_sample(&mut cases, self.count.unwrap_or(usize::MAX), self.seed);
        Some(set.part(cases))
    }

    /// Every position, if the game is small enough to be tested on them all.
    pub(super) fn small_game(&self) -> Option<Vec<G::State>> {
        if self.solver.oracle().is_dependable() { every_position(&self.solver) } else { None }
    }

    fn training_set(&self) -> Result<TestSet<G>> {
        let (solver, game) = (&self.solver, self.solver.game());
        require!(
            self.small_game().is_none(),
            "every position of {} is a test position, so none can be drawn apart for training; \
             leave out the seed to get the test's own",
            game.id()
        );
        let (sampling, budget) = (self.sampling()?, self.limits.stops().start());
        let (boards, tested) = (Boards::of(game), self.tested_boards()?);
        let drawn = sampling.positions(solver, &budget);
        let untested = drawn.filter(|state| !tested.contains(&boards.key(game, state)));
        Ok(self.solve(&untested.take(sampling.count).collect::<Vec<G::State>>()))
    }

    /// The boards that a test with the usual seed uses, unless it uses all of a small game's.
    pub(super) fn tested_boards(&self) -> Result<FxHashSet<Vec<u64>>> {
        let (solver, game) = (&self.solver, self.solver.game());
        let (sampling, budget) = (self.sampling()?, self.limits.stops().start());
        let usual = Self::new(solver).sampling()?;
        let mut tested = usual.draw(solver, &budget);
        tested.extend(Sampling { seed: USUAL_SEED, ..sampling }.draw(solver, &budget));
        if self.heaps_split() {
            tested.extend(Sampling { from_games: true, ..usual }.draw(solver, &budget));
        }
        if let Some(shipped) = TestSet::shipped(game) {
            tested.extend(shipped.cases.iter().map(|case| case.state));
        }

        let boards = Boards::of(game);
        Ok(tested.iter().map(|state| boards.key(game, state)).collect())
    }

    fn solve(&self, states: &[G::State]) -> TestSet<G> {
        TestSet::solve(&self.solver, states, &self.limits_among(states.len()))
    }

    fn sampled(&self, sampling: Sampling) -> TestSet<G> {
        TestSet::sampled(&self.solver, sampling, &self.limits_among(sampling.count))
    }

    fn sampling(&self) -> Result<Sampling> {
        let count = self.count.unwrap_or(USUAL_COUNT);
        require!(count <= MAX_COUNT, "a test draws at most {MAX_COUNT} positions");
        let stones = self.stones.unwrap_or(self.solver.oracle().reach());
        let sampling = Sampling { count, stones, seed: self.seed, from_games: false };
        Ok(match self.stones {
            Some(_) => sampling,
            None => sampling.within_reach(&self.solver, &self.limits_among(count)),
        })
    }

    /// The limits for one of `count` positions.
    fn limits_among(&self, count: usize) -> Limits {
        let oracle = self.solver.oracle();
        let mut nodes = oracle.usual_nodes();
        if let Some(usual) = nodes
            && !oracle.is_dependable()
        {
            let share = DOUBTFUL_BUDGETS * usual / count.max(1) as u64;
            nodes = Some(share.clamp(usual / 1000, usual));
        }
        self.limits.or_usual(USUAL_TIME, nodes)
    }
}
