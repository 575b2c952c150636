//! Checking a certificate by the rules and exact search alone.

use std::io;
use std::path::Path;

use cairn_core::{Error, Game, GameExt, Limits, Position, Result, Seat, excerpt, on_pool, require};
use cairn_games::records::read_position;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::certificate::{Certificate, MAX_PLIES, SEARCH, is_timeless};
use super::results::Verification;
use crate::oracle::{Oracle, Question};
use crate::solver::Solver;

/// Positions that are searched in parallel.
const BATCH: usize = 16_384;

/// Checks that the certificate at `path` proves a win for the mover in the solver's game.
///
/// It fails only if the file is no certificate, or if a stop in `limits` is raised.
pub fn verify<G: Game>(
    solver: &Solver<G>,
    path: impl AsRef<Path>,
    limits: &Limits,
) -> Result<Verification> {
    let Certificate { game, position, answers } = Certificate::open(path.as_ref())?;
    let bytes = path.as_ref().metadata().map_or(0, |file| file.len());
    let mut checker = Checker {
        solver,
        answers,
        limits: limits.stops(),
        checked: FxHashMap::default(),
        unsearched: Vec::new(),
        positions: 0,
        expected: bytes / 2,
    };
    let checked = on_pool(|| checker.check_all(&game, &position));
    solver.config().progress.task("verifying", 1, 1);
    require!(!limits.is_stopped(), Stopped: "the check was stopped");
    let fault = checked.err().map(|error| error.to_string());
    Ok(Verification { valid: fault.is_none(), game, position, positions: checker.positions, fault })
}

struct Checker<'a, G: Game> {
    solver: &'a Solver<G>,
    answers: Box<dyn Iterator<Item = io::Result<String>> + Send>,
    limits: Limits,
    /// The boards whose moves have been checked, each with the plies of its longest line.
    checked: FxHashMap<G::State, u16>,
    unsearched: Vec<Position<G>>,
    positions: u64,
    /// About the answers that there are.
    expected: u64,
}

impl<G: Game> Checker<'_, G> {
    fn check_all(&mut self, game: &str, position: &str) -> Result<()> {
        let own = self.solver.game().id();
        require!(game == own, "it is about {}, not {own}", excerpt(game));
        let mut root = read_position(self.solver.game(), position)?;
        let winner = root.mover();
        self.check(&mut root, winner)?;
        require!(self.answers.next().is_none(), "it has answers to no defence");
        self.search()
    }

    /// Checks that `winner` wins from here, but for the searches. Returns the longest line's plies.
    fn check(&mut self, position: &mut Position<G>, winner: Seat) -> Result<usize> {
        let state = *position.state();
        if let Some(ending) = position.ending() {
            require!(
                ending.winner() == Some(winner),
                "the line `{}` does not win",
                position.line()
            );
            return Ok(0);
        }
        if position.game().least_margin(&state, winner) > Some(0) {
            return Ok(0);
        }
        let known = self
            .checked
            .get(&state)
            .filter(|_| is_timeless(position))
            .map(|&plies| usize::from(plies));
        require!(
            position.plies() + known.unwrap_or(0) < MAX_PLIES,
            "a line has over {MAX_PLIES} plies"
        );
        if let Some(plies) = known {
            return Ok(plies);
        }

        let moves = if position.mover() == winner {
            let answer = self.answers.next().and_then(io::Result::ok);
            let answer = answer.ok_or_else(|| {
                Error::input(format!("the defence `{}` has no answer", position.line()))
            })?;
            self.positions += 1;
            if answer == SEARCH {
                self.unsearched.push(position.clone());
                return if self.unsearched.len() < BATCH {
                    Ok(0)
                } else {
                    self.search().map(|()| 0)
                };
            }
            vec![
                position
                    .game()
                    .parse_move(&state, &answer)
                    .map_err(|error| error.within(format_args!("after `{}`", position.line())))?,
            ]
        } else {
            position.legal_moves()
        };
        let mut plies = 0;
        for mv in moves {
            position.push(mv);
            plies = plies.max(1 + self.check(position, winner)?);
            position.pop();
        }
        // Only now, or a cycle could vouch for itself.
        if position.mover() == winner && is_timeless(position) {
            self.checked.insert(state, plies as u16);
        }
        Ok(plies)
    }

    fn search(&mut self) -> Result<()> {
        let oracle: &dyn Oracle<G> = self.solver.oracle();
        let limits = &self.limits;
        self.solver.config().progress.task(
            "verifying",
            self.positions.min(self.expected),
            self.expected + 1,
        );
        self.unsearched.par_drain(..).try_for_each(|position| {
            let bounds = oracle.bounds(&position, Question::AtLeast(1), &mut limits.start());
            require!(bounds.lower >= 1, "exact search finds no win after `{}`", position.line());
            Ok(())
        })
    }
}
