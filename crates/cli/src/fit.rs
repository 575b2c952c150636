//! `cairn fit`.

use std::path::PathBuf;
use std::time::Duration;

use cairn_core::{Game, Result, percent, thousands};
use cairn_eval::{AccuracyTest, Fit};
use cairn_experiment::Trainer;
use cairn_io::duration;
use cairn_solve::Solver;

use crate::console::{self, say};
use crate::options::Global;
use crate::train_options::{SettingsArgs, stoppable};

/// Train a network on solved positions, as a ceiling for self-play
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cairn fit kalah:6x3 --labels labels.csv --out runs/ceiling
  cairn fit kalah:6x3 --labels labels.csv --set net.width=2048 --cpu 10m")]
pub struct Args {
    #[command(flatten)]
    pub source: SettingsArgs,
    /// A file from `testset`, or one of positions, which are then solved; - is standard input
    #[arg(long, value_name = "FILE")]
    labels: PathBuf,
    /// The folder for the model and its report [default: runs/fit- and the game's id]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Most time to train [default: until it stops improving]
    #[arg(long = "for", value_name = "TIME", value_parser = duration::parse)]
    time: Option<Duration>,
    /// Most CPU time to train, summed over the threads
    #[arg(long, value_name = "TIME", value_parser = duration::parse)]
    cpu: Option<Duration>,
}

impl Args {
    pub fn run<G: Game>(
        &self,
        mut trainer: Trainer<G>,
        solver: &Solver<G>,
        global: &Global,
    ) -> Result<()> {
        if let Some(folder) = &self.out {
            trainer = trainer.dir(folder);
        }
        let limits = stoppable(self.time, self.cpu, None);
        let labels = AccuracyTest::new(solver).limits(limits.stops());
        let labels = labels
            .file(&global.read_text(&self.labels)?)
            .map_err(|error| error.within(self.labels.display()))?;
        let fit = trainer.fit(&labels, &limits)?;
        if global.json { console::json(&fit) } else { show(&fit) }
    }
}

fn show(fit: &Fit) -> Result<()> {
    let [labels, withheld, decisive] =
        [fit.labels, fit.withheld, fit.decisive].map(|count| thousands(count as u64));
    say!("Fitted {} parameters to {labels} exact labels.", thousands(fit.parameters))?;
    if fit.withheld > 0 {
        say!("{withheld} labels were left out, since `eval` tests on their boards.")?;
    }
    if fit.interrupted {
        say!("It was ended early, and may still have been improving.")?;
    }
    let errors = fit.error_rate();
    say!(
        "On boards that it has not seen, it errs in {} ({} to {}) of {decisive} decisive positions.",
        percent(errors.value),
        percent(errors.low),
        percent(errors.high)
    )?;
    say!("On its labels, it errs in {}.", percent(1.0 - fit.training_accuracy))?;
    say!("Saved the model, those positions as unseen.csv, and {}/report.html", fit.folder)
}
