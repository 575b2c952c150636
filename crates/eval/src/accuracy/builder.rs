//! Choosing positions, solving them, and measuring a player on them.

use std::time::Duration;

use cairn_core::{Error, Game, Limits, Position, Result, on_pool, require};
use cairn_solve::Solver;

use super::results::{Companion, Evaluation};
use super::sampling::{Sampling, every_position};
use super::test_set::TestSet;
use crate::player::Player;
use crate::spec::USUAL_SIMULATIONS;

const USUAL_TIME: Duration = Duration::from_secs(60);
/// The size of a seeded set.
const USUAL_COUNT: usize = 2000;
pub const MAX_COUNT: usize = 1_000_000;
/// The part of a larger set that a search is added for.
const COMPANION_COUNT: usize = 10_000;
/// A search that may never settle shares this many positions' budgets among them all.
const DOUBTFUL_BUDGETS: u64 = 2;

/// Compares a player's moves with perfect play.
///
/// By default it uses all of a small game's positions, the solved set that comes with Cairn for
/// `kalah:6x4`, and else 2,000 from seeded games.
#[must_use]
pub struct AccuracyTest<G: Game> {
    solver: Solver<G>,
    positions: Option<Vec<Position<G>>>,
    count: Option<usize>,
    stones: Option<u32>,
    seed: u64,
    limits: Limits,
}

impl<G: Game> AccuracyTest<G> {
    /// A test on the solver's game.
    pub fn new(solver: &Solver<G>) -> Self {
        Self {
            solver: solver.clone(),
            positions: None,
            count: None,
            stones: None,
            seed: 1,
            limits: Limits::NONE,
        }
    }

    /// Uses those of these positions that are unfinished, each without its history.
    pub fn positions(self, positions: Vec<Position<G>>) -> Self {
        Self { positions: Some(positions), ..self }
    }

    /// Draws this many positions.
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

    /// The positions that a test would use, each with the margin of every move.
    #[doc(hidden)]
    pub fn solved(&self) -> Result<TestSet<G>> {
        on_pool(|| self.test_set())
    }

    /// As many decisive positions as were asked for, each with the margin of every move, as CSV.
    #[doc(hidden)]
    pub fn decisive_csv(&self) -> Result<Vec<u8>> {
        let sampling = self.sampling();
        let limits =
            self.limits.or_usual(Duration::from_secs(3600), self.solver.oracle().usual_nodes());
        on_pool(|| {
            Ok(TestSet::decisive(&self.solver, sampling, &limits)?.to_csv(self.solver.game()))
        })
    }

    /// Solves the positions, and asks `player` about each.
    pub fn run(&self, player: &Player<G>) -> Result<Evaluation> {
        player.check_game(self.solver.game())?;
        on_pool(|| self.measure(player))
    }

    fn measure(&self, player: &Player<G>) -> Result<Evaluation> {
        let game = self.solver.game();
        let stops = self.limits.stops();
        let set = self.test_set()?;
        require!(!stops.is_stopped(), Stopped: "the evaluation was stopped");
        if set.cases.is_empty() {
            require!(set.unsolved == 0, Unsolved: "none of the {} positions was solved", set.unsolved);
            return Err(Error::input("there is no unfinished position to measure on"));
        }
        let mut evaluation =
            Evaluation::measure(&self.solver, &set, player, None, self.seed, usize::MAX, &stops)?;
        let splits =
            game.layout().heap_moves.is_some_and(|moves| moves.splitting_stones().is_some());
        if splits && self.positions.is_none() {
            let sampling = Sampling { from_games: true, ..self.sampling() };
            let played =
                TestSet::sampled(&self.solver, sampling, &self.limits_among(sampling.count));
            evaluation.from_games = Some(
                Evaluation::measure(&self.solver, &played, player, None, self.seed, 0, &stops)?
                    .overall,
            );
        }
        let (simulations, count) = if player.is_network_alone() {
            (USUAL_SIMULATIONS, COMPANION_COUNT)
        } else {
            (0, usize::MAX)
        };
        if let Some(other) = player.with_simulations(simulations) {
            let summary = Evaluation::measure(
                &self.solver,
                &set.thinned(count),
                &other,
                None,
                self.seed,
                0,
                &stops,
            )?
            .overall;
            evaluation.companion = Some(Companion { simulations, summary });
        }
        Ok(evaluation)
    }

    fn test_set(&self) -> Result<TestSet<G>> {
        let solver = &self.solver;
        let game = solver.game();
        if let Some(positions) = &self.positions {
            positions.iter().try_for_each(|position| position.check_game(game))?;
            let states = positions.iter().map(|position| *position.state());
            let states: Vec<G::State> =
                states.filter(|state| game.ending(state).is_none()).collect();
            return Ok(TestSet::solve(solver, &states, &self.limits_among(states.len())));
        }
        if self.count.is_none()
            && self.stones.is_none()
            && let Some(set) = TestSet::shipped(game)
        {
            return Ok(set);
        }
        if self.count.is_none()
            && solver.oracle().is_dependable()
            && let Some(mut states) = every_position(solver)
        {
            let Some(stones) = self.stones else {
                return Ok(TestSet::complete(solver, &states, &self.limits_among(states.len())));
            };
            states.retain(|state| game.stones_in_play(state) <= stones);
            return Ok(TestSet::solve(solver, &states, &self.limits_among(states.len())));
        }
        let sampling = self.sampling();
        require!(sampling.count <= MAX_COUNT, "a test draws at most {MAX_COUNT} positions");
        Ok(TestSet::sampled(solver, sampling, &self.limits_among(sampling.count)))
    }

    fn sampling(&self) -> Sampling {
        let stones = self.stones.unwrap_or(self.solver.oracle().reach());
        Sampling {
            count: self.count.unwrap_or(USUAL_COUNT),
            stones,
            seed: self.seed,
            from_games: false,
        }
    }

    /// The limits for one of `count` positions.
    fn limits_among(&self, count: usize) -> Limits {
        let oracle = self.solver.oracle();
        let nodes = oracle.usual_nodes().map(|nodes| match oracle.is_dependable() {
            true => nodes,
            false => (DOUBTFUL_BUDGETS * nodes / count.max(1) as u64).clamp(nodes / 1000, nodes),
        });
        self.limits.or_usual(USUAL_TIME, nodes)
    }
}
