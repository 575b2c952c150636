//! From a command and a game's id to that command's code for the game's type.

use cairn_core::{Game, Result};
use cairn_games::{CATALOGUE, Listing, Visitor};
use cairn_run::Overrides;
use cairn_solve::{Solver, SolverConfig, certified_game};

use super::options::Global;

#[cfg(feature = "train")]
use cairn_cluster::{BatchSpec, Task};

/// The games that a program knows.
pub trait Games: Sync {
    /// Programs with different names do not work for each other.
    fn program(&self) -> String;

    fn call(&self, id: &str, call: Call<'_>) -> Result<()>;

    #[cfg(feature = "train")]
    fn prepare(&self, batch: Batch<'_>) -> Result<Task>;

    fn list(&self, show: &dyn Fn(&Listing<'_>) -> Result<()>) -> Result<()>;
}

pub struct BuiltIn;

impl Games for BuiltIn {
    fn program(&self) -> String {
        String::from("cairn")
    }

    fn call(&self, id: &str, call: Call<'_>) -> Result<()> {
        cairn_games::visit(id, call)
    }

    #[cfg(feature = "train")]
    fn prepare(&self, batch: Batch<'_>) -> Result<Task> {
        cairn_games::visit(&batch.spec.game.clone(), batch)
    }

    fn list(&self, show: &dyn Fn(&Listing<'_>) -> Result<()>) -> Result<()> {
        CATALOGUE.iter().try_for_each(show)
    }
}

/// The commands that work on one game.
#[derive(clap::Subcommand)]
pub enum GameCommand {
    #[cfg(feature = "train")]
    Train(super::train::Args),
    #[cfg(feature = "train")]
    Sweep(super::sweep::Args),
    Eval(super::eval::Args),
    Arena(super::arena::Args),
    Play(super::play::Args),
    Analyse(super::analyse::Args),
    Solve(super::solve::Args),
    Prove(super::prove::ProveArgs),
    Verify(super::prove::VerifyArgs),
    Exploit(super::exploit::Args),
    Testset(super::testset::Args),
    Replay(super::replay::Args),
    #[cfg(feature = "report")]
    Review(super::review::Args),
    Engine(super::engine::Args),
    Perft(super::perft::Args),
    #[cfg(feature = "train")]
    Bench(super::bench::Args),
}

impl GameCommand {
    pub fn run(&self, global: &Global, games: &dyn Games) -> Result<()> {
        let plain = |id: &String| (id.clone(), Overrides::default());
        let (id, overrides) = match self {
            #[cfg(feature = "train")]
            Self::Train(args) => args.source.read(global)?,
            #[cfg(feature = "train")]
            Self::Sweep(args) => args.source.read(global)?,
            #[cfg(feature = "train")]
            Self::Bench(args) => args.source.read(global)?,
            Self::Eval(args) => plain(&args.game),
            Self::Arena(args) => plain(&args.game),
            Self::Play(args) => plain(&args.game),
            Self::Analyse(args) => plain(&args.game),
            Self::Solve(args) => plain(&args.game),
            Self::Exploit(args) => plain(&args.game),
            Self::Prove(args) => plain(&args.game),
            Self::Verify(args) => plain(&certified_game(&args.path)?),
            Self::Testset(args) => plain(&args.game),
            Self::Replay(args) => plain(&args.game),
            #[cfg(feature = "report")]
            Self::Review(args) => plain(&args.game),
            Self::Engine(args) => plain(&args.game),
            Self::Perft(args) => plain(&args.game),
        };
        games.call(&id, Call { command: self, global, defaults: "", overrides })
    }

    pub fn rests_on_the_laws(&self) -> bool {
        match self {
            Self::Solve(_)
            | Self::Prove(_)
            | Self::Verify(_)
            | Self::Exploit(_)
            | Self::Eval(_)
            | Self::Testset(_) => true,
            #[cfg(feature = "train")]
            Self::Train(_) | Self::Sweep(_) => true,
            _ => false,
        }
    }
}

/// A command that waits for its game.
#[cfg_attr(not(feature = "train"), expect(dead_code, reason = "only training has settings"))]
pub struct Call<'a> {
    pub command: &'a GameCommand,
    pub global: &'a Global,
    /// A custom game's settings, as TOML.
    pub defaults: &'a str,
    pub overrides: Overrides,
}

impl Call<'_> {
    #[cfg(feature = "train")]
    fn trainer<G: Game>(&self, game: &G) -> Result<crate::trainer::Trainer<G>> {
        let config =
            self.global.solver_config(SolverConfig::with_memory(crate::trainer::SOLVER_BYTES));
        let mut trainer = crate::trainer::Trainer::with_solver(&Solver::with_config(game, config));
        trainer.defaults = Overrides::from_toml(self.defaults, "the game's defaults")?;
        trainer.overrides = self.overrides.clone();
        Ok(match self.global.memory {
            Some(bytes) => trainer.memory(bytes),
            None => trainer,
        })
    }
}

impl Visitor for Call<'_> {
    type Output = ();

    fn visit<G: Game>(self, game: G) -> Result<()> {
        let global = self.global;
        let solver = || Solver::with_config(&game, global.solver_config(SolverConfig::default()));
        match self.command {
            #[cfg(feature = "train")]
            GameCommand::Train(args) => args.run(self.trainer(&game)?, global),
            #[cfg(feature = "train")]
            GameCommand::Sweep(args) => args.run(self.trainer(&game)?, global),
            #[cfg(feature = "train")]
            GameCommand::Bench(args) => args.run(&self.trainer(&game)?, global),
            GameCommand::Eval(args) => args.run(&solver(), global),
            GameCommand::Arena(args) => args.run(&solver(), global),
            GameCommand::Play(args) => args.run(&solver(), global),
            GameCommand::Analyse(args) => args.run(&solver(), global),
            GameCommand::Solve(args) => args.run(&solver(), global),
            GameCommand::Exploit(args) => args.run(&solver(), global),
            GameCommand::Prove(args) => args.run(&solver(), global),
            GameCommand::Verify(args) => args.run(&solver(), global),
            GameCommand::Testset(args) => args.run(&solver(), global),
            GameCommand::Replay(args) => args.run(&game, global),
            #[cfg(feature = "report")]
            GameCommand::Review(args) => args.run(&solver(), global),
            GameCommand::Engine(args) => args.run(&solver(), global),
            GameCommand::Perft(args) => args.run(&game, global),
        }
    }
}

/// A worker's batch of jobs that waits for its game.
#[cfg(feature = "train")]
pub struct Batch<'a> {
    pub spec: BatchSpec,
    pub solver: &'a SolverConfig,
}

#[cfg(feature = "train")]
impl Visitor for Batch<'_> {
    type Output = Task;

    fn visit<G: Game>(self, game: G) -> Result<Task> {
        Task::new(self.spec, &Solver::with_config(&game, self.solver.clone()))
    }
}
