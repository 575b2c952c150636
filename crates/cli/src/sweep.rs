//! `cairn sweep`.

use std::path::PathBuf;
use std::time::Duration;

use cairn_core::{Game, Result, percent};
use cairn_experiment::Trainer;
use cairn_experiment::{Entry, RunStanding, Sweep, Variant, mean};
use cairn_io::duration;

use crate::console::{self, note, row, say};
use crate::options::Global;
use crate::train_options::{MachineArgs, SettingsArgs, StartArgs, stoppable};
use crate::train_status::train_shown;

/// Train over seeds and settings into one report; the same command again resumes
#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("limit").required(true).multiple(true)))]
#[command(after_help = "Examples:
  cairn sweep kalah:6x4 --vary net.width=256,512,1024 --seeds 3 --for 3m --jobs 3
  cairn sweep kalah:6x4 --methods default,alphazero-tuned,mine.toml --cpu 10m
  cairn sweep oware --vary search.kind=puct --vary train.reuse=1,4 --one-at-a-time --for 10m")]
pub struct Args {
    #[command(flatten)]
    pub source: SettingsArgs,
    /// Compare presets and settings files, as in default,alphazero,mine.toml
    #[arg(long, value_name = "NAME|FILE.toml", value_delimiter = ',', conflicts_with = "preset")]
    methods: Vec<String>,
    /// The values to try for a setting, with a list in square brackets; may be repeated
    #[arg(long, value_name = "KEY=A,B")]
    vary: Vec<String>,
    /// Try the settings as they are and then each value alone, rather than every combination
    #[arg(long, requires = "vary")]
    one_at_a_time: bool,
    /// Runs of each setting, with seeds that count up from --seed
    #[arg(long, value_name = "N", default_value_t = 2)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=1000))]
    seeds: u16,
    /// Runs that train at once, each on its share of the threads
    #[arg(long, value_name = "N", default_value_t = 1)]
    #[cfg_attr(feature = "cluster", arg(conflicts_with = "cluster"))]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=256))]
    jobs: u16,
    /// Training time for each run, over all calls
    #[arg(long = "for", value_name = "TIME", group = "limit", value_parser = duration::parse)]
    time: Option<Duration>,
    /// CPU time for each run, over all calls; it gives runs equal work on a busy machine
    #[arg(long, value_name = "TIME", group = "limit", value_parser = duration::parse)]
    cpu: Option<Duration>,
    /// Iterations for each run
    #[arg(long, value_name = "N", group = "limit")]
    iterations: Option<u64>,
    /// The folder for the runs and the report [default: runs/sweep- and the game's id]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    start: StartArgs,
    #[command(flatten)]
    machines: MachineArgs,
}

impl Args {
    pub fn run<G: Game>(&self, mut trainer: Trainer<G>, global: &Global) -> Result<()> {
        let folder = &Sweep::folder(trainer.game(), self.out.clone())?;
        let variants = Variant::all(
            &self.methods,
            &|path| global.read_settings(path),
            &self.vary,
            self.one_at_a_time,
        )?;
        trainer = self.start.apply(trainer)?;
        trainer = self.machines.equip(trainer, global)?;
        let limits = stoppable(self.time, self.cpu, self.iterations);
        let sweep = Sweep {
            trainer: &trainer,
            variants: &variants,
            seeds: self.seeds,
            jobs: self.jobs.into(),
            folder,
            limits,
        };

        let entries = sweep.plan()?;
        sweep.run(&entries, &|trainer, index, limits| {
            let Entry { name, setup } = &entries[index];
            note!("Run {} of {}: {name}, seed {}", index + 1, entries.len(), setup.config.seed);
            let label = if self.jobs > 1 { format!("Run {}: ", index + 1) } else { String::new() };
            train_shown(trainer, setup, limits, &label).map(drop)
        })?;
        let standings = sweep.standings(&entries)?;
        if global.json {
            standings.iter().try_for_each(console::json)?;
        } else {
            show(&variants, &standings)?;
        }
        if let Some(page) = sweep.report(&standings)? {
            note!("Report: {}", page.display());
        }
        if sweep.limits.is_stopped() {
            note!("Stopped; the same command resumes.");
        }
        Ok(())
    }
}

/// The mean of some shares, and half their range.
fn with_range(shares: &[f64]) -> String {
    let Some(mean) = mean(shares) else { return String::from("-") };
    let (mut lowest, mut highest) = (mean, mean);
    for &share in shares {
        lowest = lowest.min(share);
        highest = highest.max(share);
    }
    format!("{} ±{:.1}", percent(mean), 50.0 * (highest - lowest))
}

fn show(variants: &[Variant], standings: &[RunStanding]) -> Result<()> {
    let mut rows =
        vec![row(["settings", "seeds", "CPU time", "accuracy alone", "with search", "score"])];
    for name in variants.iter().map(Variant::name) {
        let values = |measure: fn(&RunStanding) -> Option<f64>| -> Vec<f64> {
            standings.iter().filter(|run| run.settings == name).filter_map(measure).collect()
        };

        let times = values(|run| Some(run.cpu_seconds));
        let time = mean(&times).map_or(String::from("-"), duration::format);
        rows.push(vec![
            name.clone(),
            times.len().to_string(),
            time,
            with_range(&values(|run| run.accuracy)),
            with_range(&values(|run| run.search_accuracy)),
            with_range(&values(|run| run.score)),
        ]);
    }
    console::table(&rows)?;
    say!("Each figure is the mean over the seeds, ± half their range.")
}
