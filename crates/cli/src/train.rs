//! `cairn train`.

use std::path::PathBuf;
use std::time::Duration;

use cairn_core::{Game, Result};
use cairn_experiment::Trainer;
use cairn_io::duration;
use serde_json::json;

use crate::console::{self, say};
use crate::options::Global;
use crate::train_options::{MachineArgs, SettingsArgs, StartArgs, stoppable};
use crate::train_status::train_shown;

/// Train an agent by self-play; the same command again resumes
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cairn train kalah:6x4 --until unbeatable
  cairn train kalah:6x4 --for 8h --then unbeatable
  cairn train nim:1,3,5,7,9,11,13 --for 3m
  cairn train kalah:6x4 --for 8h --out runs/wide --set net.width=256
  cairn train runs/wide --for 8h
  cairn train oware --from builtin --out runs/oware-larger --set net.width=2048")]
#[command(group = clap::ArgGroup::new("limit").args(["time", "cpu", "iterations"]).multiple(true))]
pub struct Args {
    #[command(flatten)]
    pub source: SettingsArgs,
    /// The run's folder [default: runs/ and the game's id]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Time for this call, such as 10m or 8h [default: until Ctrl-C]
    #[arg(long = "for", value_name = "TIME", value_parser = duration::parse)]
    time: Option<Duration>,
    /// CPU time for this call, summed over the threads
    #[arg(long, value_name = "TIME", value_parser = duration::parse)]
    cpu: Option<Duration>,
    /// Iterations for the whole run; 0 writes the untrained model
    #[arg(long, value_name = "N")]
    iterations: Option<u64>,
    /// End once no defence beats the network alone
    #[arg(long, value_name = "GOAL", ignore_case = true)]
    until: Option<Goal>,
    /// After --for, --cpu or --iterations of plain self-play, go on as --until does
    #[arg(long, value_name = "GOAL", ignore_case = true, requires = "limit")]
    #[arg(conflicts_with_all = ["until", "openings"])]
    then: Option<Goal>,
    /// It must also be unbeatable after every opening of up to this many plies
    #[arg(long, value_name = "K", requires = "until")]
    openings: Option<usize>,
    #[command(flatten)]
    start: StartArgs,
    #[command(flatten)]
    machines: MachineArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Goal {
    Unbeatable,
}

impl Args {
    pub fn run<G: Game>(&self, mut trainer: Trainer<G>, global: &Global) -> Result<()> {
        trainer = self.start.apply(trainer)?;
        if let Some(folder) = self.out.as_deref().or(self.source.run_folder()) {
            trainer = trainer.dir(folder);
        }
        if self.until.is_some() {
            trainer = trainer.set("adversary.enabled", true);
        }
        if self.then.is_some() {
            trainer = trainer.then_unbeatable();
        }
        if let Some(plies) = self.openings {
            trainer = trainer.set("adversary.openings", plies);
        }
        let setup = trainer.setup()?;
        trainer = self.machines.equip(trainer, global)?;
        let limits = stoppable(self.time, self.cpu, self.iterations);
        let run = train_shown(&trainer, &setup, &limits, "")?;
        if global.json {
            return console::json(&json!(run));
        }
        let Some(iteration) = run.iteration else {
            return say!("Stopped before the first checkpoint.");
        };
        let folder = run.folder.display();
        if run.unbeatable {
            let openings = match setup.config.adversary.openings {
                0 => String::new(),
                plies => format!(" and after every opening up to ply {plies}"),
            };
            say!("Unbeatable at iteration {iteration}.")?;
            say!(
                "From the start position{openings}, {folder}@0 gets the result of perfect play \
                 from either seat."
            )?;
            return say!("Charts: {folder}/report.html");
        }
        if setup.config.adversary.enabled || self.then.is_some() {
            say!("Not unbeatable yet.")?;
        }
        let verb = if run.interrupted { "Stopped and saved" } else { "Saved" };
        say!(
            "{verb} at iteration {iteration}; the same command resumes. Charts: \
             {folder}/report.html"
        )
    }
}
