//! The command line: arguments, progress and messages. Nothing else prints.

mod advice;
mod analyse;
mod arena;
#[cfg(feature = "train")]
mod bench;
#[cfg(feature = "cluster")]
mod cluster;
mod commands;
mod console;
mod custom;
mod engine;
mod eval;
mod eval_records;
mod eval_several;
#[cfg(feature = "report")]
mod explain;
mod exploit;
mod export;
#[cfg(feature = "train")]
mod fit;
mod games;
mod options;
mod perft;
mod play;
mod program;
mod progress;
mod prove;
mod replay;
#[cfg(feature = "report")]
mod report;
#[cfg(feature = "report")]
mod review;
#[cfg(feature = "serve")]
mod serve;
mod signals;
mod solve;
#[cfg(feature = "train")]
mod status;
#[cfg(feature = "train")]
mod sweep;
mod testset;
#[cfg(feature = "train")]
mod train;
#[cfg(feature = "train")]
mod train_options;
#[cfg(feature = "train")]
mod train_status;
#[cfg(feature = "cluster")]
mod worker;

use std::ffi::OsString;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;

use cairn_core::{Error, thread_pool};
use cairn_io::hide_secrets;
use clap::Parser;

use self::advice::usual_advice;
use self::commands::Command;
use self::console::note;
pub use self::custom::CustomGame;
use self::options::Global;
use self::program::{BuiltIn, Program};

/// Trains stone-game agents by self-play, and shows how far from perfect they are.
#[derive(Parser)]
#[command(
    name = "cairn",
    version,
    max_term_width = 100,
    after_help = "Example:
  cairn train kalah:6x4 --for 10m

Games:   nim:1,3,5,7  kalah:6x4  oware  togyzkumalak  (see `cairn games`)
Players: random  minimax:6  alphabeta:8  mcts:400  perfect  level:3
         builtin@100  builtin@50ms  runs/kalah-6x4@100  uci:COMMAND"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    global: Global,
}

/// Runs the `cairn` command with the process's arguments.
///
/// The status is 0 when it is done, 2 after bad usage or input, and 1 after any other failure.
pub fn main() -> ExitCode {
    main_with(&BuiltIn)
}

/// As [`main`], with these arguments in place of the process's. Returns the status.
pub fn main_of(arguments: Vec<OsString>) -> u8 {
    run_with(&BuiltIn, arguments)
}

fn main_with(program: &'static dyn Program) -> ExitCode {
    run_with(program, std::env::args_os().collect()).into()
}

fn run_with(program: &'static dyn Program, arguments: Vec<OsString>) -> u8 {
    let mut cli = parse_arguments(&arguments);
    cli.global.program = program.name();
    // The whole command runs on the pool, so that `--threads 1` means one busy thread.
    let threads = cli.global.threads.map_or(0, usize::from);
    let run = || {
        signals::listen()?;
        cairn_search::checked_simd_level()?;
        thread_pool(threads)?.install(|| cli.command.run(&cli.global, program))
    };
    let outcome = catch_unwind(AssertUnwindSafe(run));
    let error = match outcome {
        Ok(Ok(())) => return 0,
        Ok(Err(error)) => error,
        Err(panic) => Error::of_panic(panic.as_ref()),
    };
    note!("error: {}{}", hide_secrets(&error.to_string()), usual_advice(&error));
    if error.is_bad_input() { 2 } else { 1 }
}

/// clap quotes what it cannot place, which may be a URL with a password.
fn parse_arguments(arguments: &[OsString]) -> Cli {
    Cli::try_parse_from(arguments).unwrap_or_else(|error| {
        let hidden = arguments.iter().map(|word| hide_secrets(&word.to_string_lossy()));
        Cli::try_parse_from(hidden).err().unwrap_or(error).exit()
    })
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn every_command_has_an_example_that_parses() {
        Cli::command().debug_assert();
        for command in Cli::command().get_subcommands() {
            let help = command.get_after_help().unwrap().to_string();
            let examples: Vec<_> =
                help.lines().filter(|line| line.starts_with("  cairn ")).collect();
            assert!(!examples.is_empty(), "{}", command.get_name());
            for example in examples {
                let words = shlex::split(example.split(" > ").next().unwrap()).unwrap();
                assert_eq!(words[1], command.get_name());
                assert!(Cli::try_parse_from(words).is_ok(), "{example}");
            }
        }
    }
}
