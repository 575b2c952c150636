//! Solved positions, divided by board for a fit to learn from and to be tested on.

use cairn_core::{Game, Limits, Purpose, Result, Stream, require, thousands};
use cairn_net::Model;
use cairn_run::Boards;
use cairn_solve::Solver;

use super::builder::AccuracyTest;
use super::results::{Evaluation, Summary};
use super::test_set::TestSet;
use crate::player::Player;

/// The shares of the boards on which the fit is reported, and by which it is stopped.
const UNSEEN: f32 = 0.1;
const VALIDATION: f32 = 0.05;

/// No board is in two of the parts, whatever its stores or its mover.
pub struct Labels<G: Game> {
    solver: Solver<G>,
    pub training: TestSet<G>,
    pub validation: TestSet<G>,
    pub unseen: TestSet<G>,
    /// The labels that are left out, since `eval` tests on their boards.
    pub withheld: usize,
    /// Whether `eval` tests on boards of the training part, since most labels are of those.
    pub overlaps_test: bool,
}

impl<G: Game> Labels<G> {
    /// The division does not depend on a seed, so that fits to one file can be compared.
    pub fn split(source: &AccuracyTest<G>) -> Result<Self> {
        let (solver, mut all) = (source.solver.clone(), source.sound_set()?);
        let game = solver.game();
        let (boards, tested) = (Boards::of(game), source.tested_boards()?);
        let mut cases: Vec<_> =
            all.cases.drain(..).map(|case| (boards.key(game, &case.state), case)).collect();
        let total = cases.len();
        let shared = cases.iter().filter(|(board, _)| tested.contains(board)).count();
        let overlaps_test = 2 * shared > total || source.small_game().is_some();
        if !overlaps_test {
            cases.retain(|(board, _)| !tested.contains(board));
        }
        let withheld = total - cases.len();

        all.is_complete = false;
        let (mut training, mut validation, mut unseen) = (all.clone(), all.clone(), all);
        for (board, case) in cases {
            let part = match Stream::new(0, Purpose::HeldOut, &board).unit() {
                luck if luck < UNSEEN => &mut unseen,
                luck if luck < UNSEEN + VALIDATION => &mut validation,
                _ => &mut training,
            };
            part.cases.push(case);
        }
        let has_choice = |set: &TestSet<G>| {
            let mut margins = set.cases.iter().map(|case| &case.margins);
            margins.any(|all| all.iter().any(|margin| margin.signum() != all[0].signum()))
        };
        require!(
            [&training, &validation, &unseen].into_iter().all(has_choice),
            "{} labels are too few to keep some decisive boards apart for testing",
            thousands(total as u64)
        );
        Ok(Self { solver, training, validation, unseen, withheld, overlaps_test })
    }

    /// The network alone, on one of the parts.
    pub fn measure(&self, part: &TestSet<G>, model: &Model) -> Result<Summary> {
        let player = Player::model(self.solver.game(), model, Limits::simulations(0))?;
        Ok(Evaluation::measure(&self.solver, part, &player, None, 0, 0, &Limits::NONE)?.overall)
    }
}
