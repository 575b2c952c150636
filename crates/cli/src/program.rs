//! The games that a program knows: Cairn's own, and a user's beside them.

#[cfg(feature = "serve")]
use std::sync::Arc;

#[cfg(feature = "cluster")]
use cairn_cluster::{BatchSpec, Task};
use cairn_core::{Game, Result};
use cairn_games::{AnyGame, CATALOGUE, Listing};
use cairn_run::Overrides;
#[cfg(feature = "serve")]
use cairn_serve::Board;
use cairn_solve::{Solver, SolverConfig};

use crate::commands::GameCommand;
use crate::options::Global;

pub trait Program: Sync {
    /// Programs with different names do not work for each other.
    fn name(&self) -> String;

    fn catalogue(&self) -> Vec<Listing<'_>>;

    fn open(&self, id: &str, config: SolverConfig) -> Result<Box<dyn Opened>>;
}

/// A game with its solver. Its type is `AnyGame`, or a user's own.
pub trait Opened {
    fn run(&self, command: &GameCommand, settings: Overrides, global: &Global) -> Result<()>;

    #[cfg(feature = "cluster")]
    fn task(&self, batch: BatchSpec) -> Result<Task>;

    #[cfg(feature = "serve")]
    fn board(&self) -> Arc<dyn Board>;
}

pub struct Typed<G: Game> {
    pub solver: Solver<G>,
    /// The settings that the program gives the game.
    pub defaults: Overrides,
    pub is_users: bool,
}

impl<G: Game> Opened for Typed<G> {
    fn run(&self, command: &GameCommand, settings: Overrides, global: &Global) -> Result<()> {
        command.run(self, settings, global)
    }

    #[cfg(feature = "cluster")]
    fn task(&self, batch: BatchSpec) -> Result<Task> {
        Task::new(batch, &self.solver)
    }

    #[cfg(feature = "serve")]
    fn board(&self) -> Arc<dyn Board> {
        Arc::new(self.solver.clone())
    }
}

pub struct BuiltIn;

impl Program for BuiltIn {
    fn name(&self) -> String {
        String::from("cairn")
    }

    fn catalogue(&self) -> Vec<Listing<'_>> {
        CATALOGUE.to_vec()
    }

    fn open(&self, id: &str, config: SolverConfig) -> Result<Box<dyn Opened>> {
        let solver = Solver::with_config(&id.parse::<AnyGame>()?, config);
        Ok(Box::new(Typed { solver, defaults: Overrides::default(), is_users: false }))
    }
}
