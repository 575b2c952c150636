//! Solved positions as a CSV file, and the set that comes with Cairn.

use cairn_core::{Game, Limits, Outcome, Position, Result, require};
use cairn_io::to_csv;
use cairn_solve::{OracleExt, Question, Solver};
use rayon::prelude::*;
use serde::Serialize;

use super::sampling::Sampling;
use super::test_set::{Case, TestSet, margins};

const TITLE: &str = "# Cairn test set, version 1: ";
/// `docs/optimum.md` has the command that makes it.
const KALAH_6X4: &str = include_str!("../../sets/kalah-6x4.csv");
/// Positions that are solved in parallel before the set is counted.
const BATCH: usize = 512;
/// Positions this many stones beyond the solver's reach take a second each, so only some are kept.
const DEAR_STONES: u32 = 8;
const DEAR_ONE_IN: usize = 5;

pub fn has_shipped_set(id: &str) -> bool {
    KALAH_6X4.lines().next().and_then(|title| title.strip_prefix(TITLE)) == Some(id)
}

#[derive(Serialize)]
struct Row {
    position: String,
    /// The mover's final margin after each legal move.
    margins: String,
}

impl<G: Game> TestSet<G> {
    /// The set that comes with Cairn for this game, if one does.
    pub fn shipped(game: &G) -> Option<Self> {
        has_shipped_set(&game.id()).then_some(())?;
        let case = |line: &str| -> Option<Case<G::State>> {
            let (position, margins) = line.split_once(',')?;
            let margins = margins.split(' ').map(|margin| margin.parse().ok());
            Some(Case {
                state: game.parse_position(position).ok()?,
                margins: margins.collect::<Option<_>>()?,
            })
        };
        Some(Self::new(game, KALAH_6X4.lines().skip(2).map(case).collect::<Option<_>>()?, 0))
    }

    /// The first decisive positions of a sample. It fails rather than leave out a hard one.
    pub fn decisive(solver: &Solver<G>, sampling: Sampling, limits: &Limits) -> Result<Self> {
        const TASK: &str = "solving positions";
        let meter = limits.stops().start();
        let dear = solver.oracle().reach().saturating_add(DEAR_STONES);
        let mut count = 0;
        let mut positions = sampling.positions(solver, &meter).filter(|state| {
            let is_dear = solver.game().stones_in_play(state) > dear;
            count += usize::from(is_dear);
            !is_dear || count % DEAR_ONE_IN == 0
        });
        let mut cases = Vec::new();
        while cases.len() < sampling.count {
            solver.config().progress.task(TASK, cases.len() as u64, sampling.count as u64);
            let batch: Vec<G::State> = positions.by_ref().take(BATCH).collect();
            if batch.is_empty() {
                break;
            }
            let solved = batch
                .into_par_iter()
                .with_max_len(1)
                .map(|state| decisive_case(solver, state, limits));
            cases.extend(solved.collect::<Result<Vec<_>>>()?.into_iter().flatten());
        }
        solver.config().progress.task(TASK, 1, 1);
        cases.truncate(sampling.count);
        Ok(Self::new(solver.game(), cases, 0))
    }

    pub fn to_csv(&self, game: &G) -> Vec<u8> {
        let row = |Case { state, margins }: &Case<G::State>| {
            let margins: Vec<String> = margins.iter().map(i16::to_string).collect();
            Row { position: game.format_position(state), margins: margins.join(" ") }
        };
        [format!("{TITLE}{}\n", game.id()).into_bytes(), to_csv(self.cases.iter().map(row), true)]
            .concat()
    }
}

/// Results come first, since most positions are not decisive, and margins cost far more.
fn decisive_case<G: Game>(
    solver: &Solver<G>,
    state: G::State,
    limits: &Limits,
) -> Result<Option<Case<G::State>>> {
    let mut position = Position::new(solver.game(), state);
    let mut meter = limits.start();
    let mut results: Vec<Option<Outcome>> = Vec::new();
    for mv in position.legal_moves() {
        let mut reaches = |margin: i32| -> Option<bool> {
            let question = Question::AtLeast(margin);
            let bounds = solver.oracle().after(&mut position, mv, question, &mut meter);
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
