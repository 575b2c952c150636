//! From a command and a game's id to that command's code for the game's type.

use super::options::{GameCommand, Global};
use super::{bench, sweep, train};
use crate::cluster::{Brief, Task};
use crate::error::Result;
use crate::game::Game;
use crate::games::{self, CATALOGUE, Kit, Listing, Visitor};
use crate::oracle::Resources;
use crate::run::Overrides;

/// What the solver may use in `train`, where the learner needs memory too, and elsewhere.
const TRAINING_SOLVER_BYTES: u64 = 400_000_000;
pub const SOLVER_BYTES: u64 = 4_000_000_000;

/// The games that a program knows.
pub trait Games: Sync {
    /// Programs with different names do not work for each other.
    fn program(&self) -> String;

    fn call(&self, id: &str, call: Call<'_>) -> Result<()>;

    fn prepare(&self, brief: Brief, resources: &Resources) -> Result<Task>;

    fn list(&self, show: &dyn Fn(&Listing<'_>) -> Result<()>) -> Result<()>;
}

pub struct BuiltIn;

impl Games for BuiltIn {
    fn program(&self) -> String {
        String::from("cairn")
    }

    fn call(&self, id: &str, call: Call<'_>) -> Result<()> {
        games::visit(id, &call.resources.clone(), call)
    }

    fn prepare(&self, brief: Brief, resources: &Resources) -> Result<Task> {
        games::visit(&brief.game.clone(), resources, brief)
    }

    fn list(&self, show: &dyn Fn(&Listing<'_>) -> Result<()>) -> Result<()> {
        CATALOGUE.iter().try_for_each(show)
    }
}

/// The commands that work on one game.
#[derive(clap::Subcommand)]
pub enum GameCommands {
    Train(train::Args),
    Sweep(sweep::Args),
    Eval(super::eval::Args),
    Arena(super::arena::Args),
    Play(super::play::Args),
    Analyse(super::analyse::Args),
    Solve(super::solve::Args),
    Exploit(super::exploit::Args),
    Replay(super::replay::Args),
    Review(super::review::Args),
    Engine(super::engine::Args),
    Perft(super::perft::Args),
    Bench(bench::Args),
}

/// A command that waits for its game.
pub struct Call<'a> {
    command: &'a GameCommands,
    global: &'a Global,
    overrides: Overrides,
    pub resources: Resources,
}

impl GameCommands {
    pub fn run(&self, global: &Global, games: &dyn Games) -> Result<()> {
        let plain =
            |id: &String| -> Result<(String, Overrides)> { Ok((id.clone(), Overrides::default())) };
        let (id, overrides) = match self {
            Self::Train(args) => args.source.read(global),
            Self::Sweep(args) => args.source.read(global),
            Self::Bench(args) => args.source.read(global),
            Self::Eval(args) => plain(&args.game),
            Self::Arena(args) => plain(&args.game),
            Self::Play(args) => plain(&args.game),
            Self::Analyse(args) => plain(&args.game),
            Self::Solve(args) => plain(&args.game),
            Self::Exploit(args) => plain(&args.game),
            Self::Replay(args) => plain(&args.game),
            Self::Review(args) => plain(&args.game),
            Self::Engine(args) => plain(&args.game),
            Self::Perft(args) => plain(&args.game),
        }?;
        let resources =
            global.resources(if self.is_training() { TRAINING_SOLVER_BYTES } else { SOLVER_BYTES });
        games.call(&id, Call { command: self, global, overrides, resources })
    }

    pub fn is_training(&self) -> bool {
        matches!(self, Self::Train(_) | Self::Sweep(_))
    }
}

impl Call<'_> {
    pub fn is_training(&self) -> bool {
        self.command.is_training()
    }
}

impl Visitor for Call<'_> {
    type Output = ();

    fn visit<G: Game>(self, kit: Kit<G>) -> Result<()> {
        let (Self { command, global, overrides, resources }, kit) = (self, &kit);
        match command {
            GameCommands::Train(args) => {
                train::Train { args, overrides, resources: &resources }.run(kit, global)
            }
            GameCommands::Sweep(args) => {
                sweep::Sweep { args, overrides, resources: &resources }.run(kit, global)
            }
            GameCommands::Bench(args) => bench::Bench { args, overrides }.run(kit, global),
            GameCommands::Eval(args) => args.run(kit, global),
            GameCommands::Arena(args) => args.run(kit, global),
            GameCommands::Play(args) => args.run(kit, global),
            GameCommands::Analyse(args) => args.run(kit, global),
            GameCommands::Solve(args) => args.run(kit, global),
            GameCommands::Exploit(args) => args.run(kit, global),
            GameCommands::Replay(args) => args.run(kit, global),
            GameCommands::Review(args) => args.run(kit, global),
            GameCommands::Engine(args) => args.run(kit, global),
            GameCommands::Perft(args) => args.run(kit, global),
        }
    }
}
