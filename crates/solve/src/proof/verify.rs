//! Checking a certificate by the rules and exact search alone.

use std::path::Path;

use cairn_core::{Error, ErrorKind, Game, Limits, Position, Result, check_conformance};
use cairn_core::{excerpt, on_pool, require};
use cairn_games::records::read_position;
use cairn_walk::{Advice, Adviser, Answer, Book, Goal, Key, Walk};
use rayon::prelude::*;

use super::certificate::Certificate;
use super::results::Verification;
use super::walk_bytes;
use crate::config::SolverConfig;
use crate::oracle::{Oracle, OracleExt};
use crate::solver::Solver;

/// Checks that the certificate at `path` proves its claim in the solver's game. Endgame tables are
/// built anew, and never read from the cache.
///
/// It fails only if the file is no certificate, or if `limits` end it. The same call then resumes,
/// if the solver has a cache.
pub fn verify<G: Game>(
    solver: &Solver<G>,
    path: impl AsRef<Path>,
    limits: &Limits,
) -> Result<Verification> {
    check_conformance(solver.game())?;
    let certificate = Certificate::open(path.as_ref())?;
    let mut result = Verification {
        valid: false,
        game: certificate.game.clone(),
        position: certificate.position.clone(),
        margin: certificate.margin,
        positions: 0,
        searched: 0,
        table_stones: None,
        fault: None,
    };
    match on_pool(|| check(solver, &certificate, limits, &mut result)) {
        Ok(()) => result.valid = true,
        Err(error) if error.kind() == ErrorKind::Input => result.fault = Some(error.to_string()),
        Err(error) => return Err(error),
    }
    Ok(result)
}

fn check<G: Game>(
    solver: &Solver<G>,
    certificate: &Certificate,
    limits: &Limits,
    result: &mut Verification,
) -> Result<()> {
    let (game, config) = (solver.game(), solver.config());
    let own = game.id();
    require!(certificate.game == own, "it is about {}, not {own}", excerpt(&certificate.game));
    let root = read_position(game, &certificate.position)?;
    let goal = Goal { seat: root.mover(), margin: certificate.margin };
    let (book, counts) = certificate.book(&root)?;
    (result.positions, result.searched) = (counts.answers, counts.searched);

    let memory = walk_bytes(config.memory_bytes);
    let memory_bytes = config.memory_bytes - memory;
    let solver =
        Solver::with_config(game, SolverConfig { memory_bytes, cache: None, ..config.clone() });
    let mut walk = Walk::new("verifying", memory, limits, &config.progress);
    if let Some(cache) = &config.cache {
        walk.keep_among(&cache.join("walks"), Walk::subject(game, &certificate.text()))?;
    }
    let oracle = solver.oracle();
    let Some(answer) = walk.ask(&root, goal, &mut Answers { book, oracle, goal })? else {
        walk.save()?;
        return Err(Error::new(ErrorKind::Stopped, "the check was stopped"));
    };
    walk.finish();
    result.table_stones = oracle.table_stones();
    let Answer::Fails(line) = answer else { return Ok(()) };

    let mut end = root.clone();
    line[root.plies()..].iter().for_each(|&mv| end.push(mv));
    let (line, by) = (end.line(), format!(" by {}", goal.margin));
    let by = if goal.margin == 1 { "" } else { &by };
    Err(Error::input(match goal.is_reached(&end) {
        Some(_) => format!("the line `{line}` does not win{by}"),
        None => format!("exact search finds no win{by} after `{line}`"),
    }))
}

/// A certificate's moves, and exact search wherever it has none.
struct Answers<'a, G: Game> {
    book: Book,
    oracle: &'a dyn Oracle<G>,
    goal: Goal,
}

impl<G: Game> Adviser<G> for Answers<'_, G> {
    fn advise(&mut self, positions: &[Position<G>], stops: &Limits) -> Result<Vec<Option<Advice>>> {
        let advise = |position: &Position<G>| -> Option<Advice> {
            if let Some(&mv) = self.book.get(&Key::of_position(position, self.goal)) {
                return Some(Advice::Try { moves: vec![mv], is_sure: true });
            }
            match self.oracle.reaches(position, self.goal, &mut stops.start()) {
                None if stops.is_stopped() => None,
                found => Some(Advice::Settled(found == Some(true))),
            }
        };
        Ok(positions.par_iter().map(advise).collect())
    }
}
