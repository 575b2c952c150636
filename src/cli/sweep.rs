//! `cairn sweep`.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use serde::Serialize;

use super::console::{self, note, row, say};
use super::options::{GameCommand, Global};
use super::signals;
use super::train::{MachineArgs, SettingsArgs, run_shown};
use crate::error::Result;
use crate::game::Game;
use crate::games::Kit;
use crate::oracle::Resources;
use crate::run::{
    AccuracyRow, ArenaRow, Checkpoints, Log, MetricsRow, Overrides, Settings, Variant,
};
use crate::train::{Setup, Training};
use crate::wording::percent;
use crate::{duration, files, report};

/// Train over seeds and settings into one report; the same command again resumes
#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("limit").required(true).multiple(true)), after_help = "Examples:
  cairn sweep kalah:6x4 --vary net.width=256,512,1024 --seeds 3 --for 3m
  cairn sweep oware --vary search.kind=puct --vary train.reuse=1,4 --one-at-a-time --for 10m")]
pub struct Args {
    #[command(flatten)]
    pub source: SettingsArgs,
    /// The values to try for a setting, with a list in square brackets; may be repeated
    #[arg(long, value_name = "KEY=A,B")]
    vary: Vec<String>,
    /// Try the settings as they are and then each value alone, rather than every combination
    #[arg(long)]
    one_at_a_time: bool,
    /// Runs of each setting, with seeds that count up from --seed
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = clap::value_parser!(u16).range(1..=1000))]
    seeds: u16,
    /// Training time for each run, over all calls
    #[arg(long = "for", value_name = "TIME", group = "limit", value_parser = duration::parse)]
    time: Option<Duration>,
    /// Iterations for each run
    #[arg(long, value_name = "N", group = "limit")]
    iterations: Option<u64>,
    /// The folder for the runs and the report [default: runs/sweep- and the game's id]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    machines: MachineArgs,
}

pub struct Sweep<'a> {
    pub args: &'a Args,
    pub overrides: Overrides,
    pub resources: &'a Resources,
}

/// How one run stands.
#[derive(Serialize)]
struct Standing {
    settings: String,
    seed: u64,
    folder: PathBuf,
    iteration: u64,
    seconds: f64,
    cpu_seconds: f64,
    accuracy: Option<f64>,
    search_accuracy: Option<f64>,
    /// The share of the points from all the baselines.
    score: Option<f64>,
}

impl GameCommand for Sweep<'_> {
    fn run<G: Game>(&self, kit: &Kit<G>, global: &Global) -> Result<()> {
        let usual = || Path::new("runs").join(files::slug(&format!("sweep-{}", kit.game.id())));
        let out = self.args.out.clone().unwrap_or_else(usual);
        report::check_free(&out)?;
        let variants = Variant::all(&self.args.vary, self.args.one_at_a_time)?;
        let runs = self.plan(kit, &variants, &out)?;
        let machines = self.args.machines.open(global)?;

        let (stop, total, mut standings) = (signals::stop_flag()?, runs.len(), Vec::new());
        for (number, (variant, setup)) in (1..).zip(runs) {
            let (folder, seed) = (setup.folder.clone(), setup.settings.seed);
            let (mut metrics, committed) =
                (MetricsRow::read(&folder)?, Checkpoints::open(&folder).last());
            metrics.retain(|row| Some(row.iteration) <= committed);
            if !stop.load(Ordering::Relaxed) && !self.is_finished(&metrics) {
                note!("Run {number} of {total}: {}, seed {seed}", variant.name());
                let spent =
                    Duration::try_from_secs_f64(metrics.last().map_or(0.0, |row| row.seconds))
                        .unwrap_or_default();
                let time = self.args.time.map(|time| time.saturating_sub(spent));
                let training = Training::new(
                    kit,
                    self.resources,
                    &machines,
                    setup,
                    time,
                    self.args.iterations,
                    Arc::clone(&stop),
                );
                run_shown(&training).map_err(|error| error.within(folder.display()))?;
            }
            standings.extend(Standing::read(variant.name(), seed, folder)?);
        }
        if global.json {
            standings.iter().try_for_each(console::json)?;
        } else {
            show(&variants, &standings)?;
        }
        let folders: Vec<PathBuf> = standings.into_iter().map(|run| run.folder).collect();
        if !folders.is_empty() {
            note!("Report: {}", report::write(&folders, &out, None)?.display());
        }
        if stop.load(Ordering::Relaxed) {
            note!("Stopped; the same command resumes.");
        }
        Ok(())
    }
}

impl Sweep<'_> {
    /// Every run, checked before any begins. Each seed goes through all the settings in turn, so
    /// that a sweep that is cut short, or a machine that slows, treats them alike.
    fn plan<'v, G: Game>(
        &self,
        kit: &Kit<G>,
        variants: &'v [Variant],
        out: &Path,
    ) -> Result<Vec<(&'v Variant, Setup)>> {
        let first = self.overrides.apply(&Settings::defaults(kit)?)?.seed;
        let mut runs = Vec::new();
        for seed in first..first + u64::from(self.args.seeds) {
            for variant in variants {
                let mut overrides = variant.over(&self.overrides)?;
                overrides.assign(&format!("seed={seed}"))?;
                let suffix = if seed == 1 { String::new() } else { format!("-seed-{seed}") };
                let setup =
                    Setup::new(kit, Some(out.join(variant.folder_name() + &suffix)), &overrides)?;
                setup
                    .settings
                    .check_size(&kit.game)
                    .map_err(|error| error.within(variant.name()))?;
                runs.push((variant, setup));
            }
        }
        Ok(runs)
    }

    /// A run ends at the iteration nearest its time, which may fall a little short of it.
    fn is_finished(&self, metrics: &[MetricsRow]) -> bool {
        let Some(last) = metrics.last() else { return false };
        let evaluations = metrics.iter().skip(1).map(|row| row.evaluation_seconds);
        let slack = last.selfplay_seconds + last.training_seconds + evaluations.fold(0.0, f64::max);
        self.args.iterations.is_some_and(|total| last.iteration >= total)
            || self.args.time.is_some_and(|time| last.seconds + slack >= time.as_secs_f64())
    }
}

impl Standing {
    fn read(settings: String, seed: u64, folder: PathBuf) -> Result<Option<Self>> {
        let (metrics, arena, accuracy) =
            (MetricsRow::read(&folder)?, ArenaRow::read(&folder)?, AccuracyRow::read(&folder)?);
        let accuracy = |search: bool| -> Option<f64> {
            accuracy
                .iter()
                .rfind(|row| row.group == AccuracyRow::ALL && (row.simulations > 0) == search)?
                .accuracy
        };
        let latest =
            arena.iter().filter(|row| Some(row.iteration) == arena.last().map(Log::iteration));
        Ok(metrics.last().map(|last| Self {
            settings,
            seed,
            folder,
            iteration: last.iteration,
            seconds: last.seconds,
            cpu_seconds: metrics.iter().filter_map(|row| row.cpu_seconds).sum(),
            accuracy: accuracy(false),
            search_accuracy: accuracy(true),
            score: mean(&latest.map(ArenaRow::score).collect::<Vec<f64>>()),
        }))
    }
}

fn mean(values: &[f64]) -> Option<f64> {
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}

fn show(variants: &[Variant], standings: &[Standing]) -> Result<()> {
    let mut rows =
        vec![row(["settings", "seeds", "CPU time", "accuracy alone", "with search", "score"])];
    for name in variants.iter().map(Variant::name) {
        let values = |measure: fn(&Standing) -> Option<f64>| -> Vec<f64> {
            standings.iter().filter(|run| run.settings == name).filter_map(measure).collect()
        };
        let shares = |values: Vec<f64>| -> String {
            let spread = values.iter().copied().fold(f64::MIN, f64::max)
                - values.iter().copied().fold(f64::MAX, f64::min);
            mean(&values).map_or(String::from("-"), |mean| {
                format!("{} ±{:.1}", percent(mean), 50.0 * spread)
            })
        };
        let times = values(|run| Some(run.cpu_seconds));
        let figures = [
            values(|run| run.accuracy),
            values(|run| run.search_accuracy),
            values(|run| run.score),
        ]
        .map(shares);
        let time = mean(&times).map_or(String::from("-"), duration::format);
        rows.push([vec![name.clone(), times.len().to_string(), time], figures.into()].concat());
    }
    console::table(&rows)?;
    say!("Each figure is the mean over the seeds, ± half their range.")
}
