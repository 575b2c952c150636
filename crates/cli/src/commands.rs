//! The list of commands, and what each is run with.

use cairn_core::{Game, Result, check_conformance};
#[cfg(feature = "train")]
use cairn_experiment::Trainer;
use cairn_run::Overrides;
use cairn_solve::{SolverConfig, certified_game};
use clap::{CommandFactory, Subcommand};

use crate::console::say;
use crate::options::Global;
use crate::program::{Program, Typed};

#[derive(Subcommand)]
pub enum Command {
    #[command(flatten)]
    OnGame(Box<GameCommand>),
    #[cfg(feature = "report")]
    Report(crate::report::Args),
    #[cfg(feature = "train")]
    Status(crate::status::Args),
    #[cfg(feature = "serve")]
    Serve(crate::serve::Args),
    #[cfg(feature = "cluster")]
    Worker(crate::worker::Args),
    /// List the games and their options
    #[command(after_help = "Example:\n  cairn games")]
    Games,
    /// Print a completion script for a shell
    #[command(after_help = "Example:
  cairn completions bash > ~/.local/share/bash-completion/completions/cairn")]
    Completions {
        /// The shell to complete for
        shell: clap_complete::Shell,
    },
}

impl Command {
    pub fn run(&self, global: &Global, program: &'static dyn Program) -> Result<()> {
        match self {
            Self::OnGame(command) => {
                let (id, settings) = command.subject(global)?;
                let game = program.open(&id, global.solver_config(SolverConfig::default()))?;
                game.run(command, settings, global)
            }
            #[cfg(feature = "report")]
            Self::Report(args) => crate::report::run(args, global),
            #[cfg(feature = "train")]
            Self::Status(args) => args.run(global),
            #[cfg(feature = "serve")]
            Self::Serve(args) => args.run(global, program),
            #[cfg(feature = "cluster")]
            Self::Worker(args) => args.run(global, program),
            Self::Games => crate::games::show(&program.catalogue(), global),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(*shell, &mut crate::Cli::command(), "cairn", &mut script);
                say!("{}", String::from_utf8_lossy(&script).trim_end())
            }
        }
    }
}

/// The commands that work on one game.
#[derive(Subcommand)]
pub enum GameCommand {
    #[cfg(feature = "train")]
    Train(crate::train::Args),
    #[cfg(feature = "train")]
    Sweep(crate::sweep::Args),
    #[cfg(feature = "train")]
    Fit(crate::fit::Args),
    Eval(crate::eval::Args),
    Arena(crate::arena::Args),
    Play(crate::play::Args),
    Analyse(crate::analyse::Args),
    Solve(crate::solve::Args),
    Prove(crate::prove::ProveArgs),
    Verify(crate::prove::VerifyArgs),
    Exploit(crate::exploit::Args),
    Testset(crate::testset::Args),
    Replay(crate::replay::Args),
    #[cfg(feature = "report")]
    Review(crate::review::Args),
    #[cfg(feature = "report")]
    Explain(crate::explain::Args),
    Export(crate::export::Args),
    Engine(crate::engine::Args),
    Perft(crate::perft::Args),
    #[cfg(feature = "train")]
    Bench(crate::bench::Args),
}

impl GameCommand {
    /// The game's id, and the training settings that the user gave.
    #[cfg_attr(not(feature = "train"), expect(unused, reason = "only training has settings"))]
    fn subject(&self, global: &Global) -> Result<(String, Overrides)> {
        let id = match self {
            #[cfg(feature = "train")]
            Self::Train(args) => return args.source.read(global),
            #[cfg(feature = "train")]
            Self::Sweep(args) => return args.source.read(global),
            #[cfg(feature = "train")]
            Self::Bench(args) => return args.source.read(global),
            #[cfg(feature = "train")]
            Self::Fit(args) => return args.source.read(global),
            Self::Eval(args) => &args.game,
            Self::Arena(args) => &args.game,
            Self::Play(args) => &args.game,
            Self::Analyse(args) => &args.game,
            Self::Solve(args) => &args.game,
            Self::Exploit(args) => &args.game,
            Self::Prove(args) => &args.game,
            Self::Verify(args) => &certified_game(&args.path)?,
            Self::Testset(args) => &args.game,
            Self::Replay(args) => &args.game,
            #[cfg(feature = "report")]
            Self::Review(args) => &args.game,
            #[cfg(feature = "report")]
            Self::Explain(args) => &args.game,
            Self::Export(args) => &args.game()?,
            Self::Engine(args) => &args.game,
            Self::Perft(args) => &args.game,
        };
        Ok((id.clone(), Overrides::default()))
    }

    /// Whether its result would be worthless if a user's game broke the laws of `Game`. `exploit`
    /// and `verify` check those themselves.
    fn rests_on_the_laws(&self) -> bool {
        match self {
            Self::Solve(_) | Self::Prove(_) | Self::Eval(_) | Self::Testset(_) => true,
            #[cfg(feature = "train")]
            Self::Train(_) | Self::Sweep(_) | Self::Fit(_) => true,
            _ => false,
        }
    }

    #[cfg_attr(not(feature = "train"), expect(unused, reason = "only training has settings"))]
    pub fn run<G: Game>(
        &self,
        game: &Typed<G>,
        settings: Overrides,
        global: &Global,
    ) -> Result<()> {
        let Typed { solver, defaults, is_users } = game;
        if *is_users && self.rests_on_the_laws() {
            check_conformance(solver.game())?;
        }
        #[cfg(feature = "train")]
        let trainer =
            || Trainer::beside(solver, global.memory).settings(defaults.clone(), settings);
        match self {
            #[cfg(feature = "train")]
            Self::Train(args) => args.run(trainer(), global),
            #[cfg(feature = "train")]
            Self::Sweep(args) => args.run(trainer(), global),
            #[cfg(feature = "train")]
            Self::Bench(args) => args.run(&trainer(), global),
            #[cfg(feature = "train")]
            Self::Fit(args) => args.run(trainer(), solver, global),
            Self::Eval(args) => args.run(solver, global),
            Self::Arena(args) => args.run(solver, global),
            Self::Play(args) => args.run(solver, global),
            Self::Analyse(args) => args.run(solver, global),
            Self::Solve(args) => args.run(solver, global),
            Self::Exploit(args) => args.run(solver, global),
            Self::Prove(args) => args.run(solver, global),
            Self::Verify(args) => args.run(solver, global),
            Self::Testset(args) => args.run(solver, global),
            Self::Replay(args) => args.run(solver.game(), global),
            #[cfg(feature = "report")]
            Self::Review(args) => args.run(solver, global),
            #[cfg(feature = "report")]
            Self::Explain(args) => args.run(solver, global),
            Self::Export(args) => args.run(solver.game(), global),
            Self::Engine(args) => args.run(solver, global),
            Self::Perft(args) => args.run(solver.game(), global),
        }
    }
}
