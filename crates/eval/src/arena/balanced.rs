//! Openings that perfect play would end nearly level.

use cairn_core::{Game, GameExt, Limits, Openings, Position, Result, require};
use cairn_solve::{Oracle, OracleExt, Question, Solver};
use rayon::prelude::*;

/// An opening is balanced if perfect play ends within this many stones of level.
const BALANCED_MARGIN: i32 = 2;
/// An opening gets the oracle's usual nodes divided by this.
const BALANCE_SHARE: u64 = 10;
const TASK: &str = "finding balanced openings";

/// Up to `count` of the `openings`.
pub fn balanced<G: Game>(
    solver: &Solver<G>,
    mut openings: Openings<G>,
    count: usize,
    limits: &Limits,
) -> Result<Vec<Position<G>>> {
    let id = solver.game().id();
    let progress = &solver.config().progress;
    require!(
        solver.game().keeps_score(),
        "no opening of {id} is balanced: each is won for one side"
    );
    let mut kept = Vec::new();
    while kept.len() < count {
        let batch: Vec<Position<G>> = openings.by_ref().take(4).collect();
        if batch.is_empty() {
            break;
        }
        progress.task(TASK, kept.len() as u64, count as u64);
        let answers: Vec<Option<bool>> =
            batch.par_iter().map(|opening| is_balanced(solver.oracle(), opening, limits)).collect();
        require!(!limits.is_stopped(), Stopped: "the search for openings was stopped");
        require!(
            !kept.is_empty() || answers.iter().any(Option::is_some),
            "the oracle cannot tell which openings of {id} are balanced; longer ones are easier"
        );
        let judged = batch.into_iter().zip(answers);
        kept.extend(judged.filter(|(_, answer)| *answer == Some(true)).map(|(opening, _)| opening));
    }
    progress.task(TASK, 1, 1);
    require!(!kept.is_empty(), "no opening of {id} is balanced");
    kept.truncate(count);
    Ok(kept)
}

fn is_balanced<G: Game>(
    oracle: &dyn Oracle<G>,
    opening: &Position<G>,
    limits: &Limits,
) -> Option<bool> {
    let mut budget = Limits::nodes(oracle.node_budget() / BALANCE_SHARE).and(limits).start();
    let mut reaches = |margin: i32| -> Option<bool> {
        let question = Question::AtLeast(margin);
        let bounds = oracle.solve(opening, question, &mut budget);
        question.is_settled_by(bounds).then_some(bounds.lower >= margin)
    };
    Some(reaches(-BALANCED_MARGIN)? && !reaches(BALANCED_MARGIN + 1)?)
}
