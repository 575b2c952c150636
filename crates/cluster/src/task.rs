//! A spec made ready to work from, with its game's type erased.

use cairn_core::{Game, Result};
use cairn_solve::Solver;

use crate::messages::{BatchSpec, Perform, Work};
use crate::{matches, selfplay};

pub struct Task {
    pub(super) title: String,
    pub(super) perform: Perform,
}

impl Task {
    /// `solver` is for the game that the spec names.
    pub fn new<G: Game>(spec: BatchSpec, solver: &Solver<G>) -> Result<Self> {
        let game = solver.game();
        Ok(match spec.work {
            Work::SelfPlay { model, config, iteration } => Self {
                title: format!("self-play of {}", game.id()),
                perform: selfplay::prepare(game, &model, &config, iteration)?,
            },
            Work::Match { players, seed } => Self {
                title: format!("matches of {}", game.id()),
                perform: matches::prepare(solver, players, seed)?,
            },
        })
    }
}
