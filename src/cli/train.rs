//! `cairn train`.

use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use indicatif::ProgressBar;
use serde_json::json;

use super::cluster::ClusterArgs;
use super::console::{self, note, say};
use super::options::{GameCommand, Global};
use super::{progress, signals};
use crate::duration;
use crate::error::{Error, Result, require};
use crate::game::Game;
use crate::games::Kit;
use crate::net::Device;
use crate::oracle::Resources;
use crate::run::{AccuracyRow, Overrides};
use crate::train::{Event, Iteration, Machines, Setup, Training};
use crate::wording::{percent, thousands};

/// Train an agent by self-play; the same command again resumes
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cairn train nim:1,3,5,7,9,11,13 --for 3m
  cairn train kalah:6x4 --for 8h --out runs/wide --set net.width=256
  cairn train oware --from runs/oware-6x4 --out runs/oware-deeper --set search.simulations=128")]
pub struct Args {
    #[command(flatten)]
    pub source: SettingsArgs,
    /// The run's folder [default: runs/ and the game's id]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Time for this call, such as 10m or 8h [default: until Ctrl-C]
    #[arg(long = "for", value_name = "TIME", value_parser = duration::parse)]
    time: Option<Duration>,
    /// Iterations for the whole run; 0 writes the untrained model
    #[arg(long, value_name = "N")]
    iterations: Option<u64>,
    /// Start a new run from the weights of a model file or a run folder
    #[arg(long, value_name = "MODEL")]
    from: Option<String>,
    #[command(flatten)]
    machines: MachineArgs,
}

#[derive(clap::Args)]
pub struct MachineArgs {
    #[command(flatten)]
    cluster: ClusterArgs,
    /// Where to train: cpu, cuda or wgpu; cuda:1 is the second card
    #[arg(long, value_name = "DEVICE", default_value = "cpu")]
    device: Device,
}

impl MachineArgs {
    pub fn open(&self, global: &Global) -> Result<Machines> {
        self.device.check()?.inspect(|name| note!("Training on {name}."));
        Ok(Machines { cluster: self.cluster.open(global)?, device: self.device })
    }
}

#[derive(clap::Args)]
pub struct SettingsArgs {
    /// A game id, or a settings file that names one
    #[arg(value_name = "GAME|FILE.toml")]
    game: String,
    /// Change a setting, as in net.width=256; may be repeated
    #[arg(long = "set", value_name = "KEY=VALUE")]
    assignments: Vec<String>,
}

impl SettingsArgs {
    /// The game's id, and the settings that the user gave.
    pub fn read(&self, global: &Global) -> Result<(String, Overrides)> {
        let path = Path::new(&self.game);
        let is_file = self.game == "-"
            || self.game.to_lowercase().ends_with(".toml")
            || (path.is_file() && path.extension().is_some());
        let mut overrides =
            if is_file { Overrides::from_file(path)? } else { Overrides::default() };
        let seed = global.seed.map(|seed| format!("seed={seed}"));
        self.assignments
            .iter()
            .chain(&seed)
            .try_for_each(|assignment| overrides.assign(assignment))?;
        let named = overrides.take_game();
        require!(
            is_file || named.is_none(),
            "the game is {}, and --set cannot change it",
            self.game
        );
        let game = named.or_else(|| (!is_file).then(|| self.game.clone()));
        let unnamed = || {
            Error::input(format!(
                "{} names no game; begin it with game = \"kalah:6x4\"",
                path.display()
            ))
        };
        Ok((game.ok_or_else(unnamed)?, overrides))
    }
}

pub struct Train<'a> {
    pub args: &'a Args,
    pub overrides: Overrides,
    pub resources: &'a Resources,
}

/// Trains with progress on display. Returns the last committed iteration.
pub fn run_shown<G: Game>(training: &Training<'_, G>) -> Result<Option<u64>> {
    let mut display = Display::new(training.time, training.iterations);
    let committed = training.run(&mut |event| display.show(event));
    progress::remove(&display.bar);
    committed
}

impl GameCommand for Train<'_> {
    fn run<G: Game>(&self, kit: &Kit<G>, global: &Global) -> Result<()> {
        let (Args { out, time, iterations, from, .. }, mut overrides) =
            (self.args, self.overrides.clone());
        if let Some(model) = from {
            overrides.push("initial_model", model.as_str().into(), "--from");
        }
        let setup = Setup::new(kit, out.clone(), &overrides)?;
        let (machines, stop) = (self.args.machines.open(global)?, signals::stop_flag()?);
        let training =
            Training::new(kit, self.resources, &machines, setup, *time, *iterations, stop);
        let (committed, folder) = (run_shown(&training)?, &training.folder);
        let interrupted = training.stop.load(Ordering::Relaxed);
        if global.json {
            let game = kit.game.id();
            return console::json(
                &json!({ "game": game, "folder": folder.to_string_lossy(), "iteration": committed, "interrupted": interrupted }),
            );
        }
        let Some(iteration) = committed else {
            return say!("Stopped before the first checkpoint.");
        };
        let (verb, folder) =
            (if interrupted { "Stopped and saved" } else { "Saved" }, folder.display());
        say!(
            "{verb} at iteration {iteration}; the same command resumes. Charts: {folder}/report.html"
        )
    }
}

/// A status line, and a lasting line for each evaluation.
struct Display {
    bar: ProgressBar,
    time: Option<Duration>,
    iterations: Option<u64>,
    started: Instant,
    first_iteration: u64,
    last_line: Instant,
}

impl Display {
    fn new(time: Option<Duration>, iterations: Option<u64>) -> Self {
        let bar = progress::bar(if time.is_some() || iterations.is_some() {
            "{wide_msg}\n[{bar:30}] {prefix}"
        } else {
            "{wide_msg}\n{prefix}"
        });
        bar.set_length(1000);
        let started = Instant::now();
        Self { bar, time, iterations, started, first_iteration: 0, last_line: started }
    }

    fn show(&mut self, event: Event<'_>) {
        match event {
            Event::Notice(message) => note!("{message}"),
            Event::Resumed(iteration) => {
                self.first_iteration = iteration;
                note!("Resuming after iteration {iteration}.");
            }
            Event::Committed(iteration) => self.show_iteration(iteration),
        }
    }

    fn seconds_left(&self, iteration: u64) -> Option<f64> {
        let (elapsed, done) =
            (self.started.elapsed().as_secs_f64(), iteration - self.first_iteration);
        let by_time = self.time.map(|time| (time.as_secs_f64() - elapsed).max(0.0));
        let by_count = self
            .iterations
            .filter(|_| done > 0)
            .map(|total| elapsed * (total - iteration) as f64 / done as f64);
        by_time.into_iter().chain(by_count).reduce(f64::min)
    }

    fn show_iteration(&mut self, Iteration { metrics, arena, accuracy }: &Iteration) {
        let mut status = vec![format!(
            "iteration {} at {}",
            metrics.iteration,
            duration::format(metrics.seconds)
        )];
        if let Some(left) = self.seconds_left(metrics.iteration) {
            status.push(format!("{} left", duration::format(left)));
            self.bar.set_position(
                (1000.0 * (1.0 - left / (left + self.started.elapsed().as_secs_f64()))) as u64,
            );
        }
        status.extend(
            metrics
                .simulations_per_second
                .map(|speed| format!("{} sims/s", thousands(speed as u64))),
        );
        status.extend(metrics.loss.map(|loss| format!("loss {loss:.3}")));

        let scores = arena.iter().map(|row| match (row.converted, row.won_starts) {
            (Some(converted), Some(won)) => format!("converts {converted}/{won} against perfect"),
            _ => format!("{} {:.0}%", row.opponent, 100.0 * row.score()),
        });
        let scores: Vec<String> = scores.collect();
        let accuracy: Vec<&AccuracyRow> =
            accuracy.iter().filter(|row| row.group == AccuracyRow::ALL).collect();
        let accuracies = accuracy
            .iter()
            .filter_map(|row| Some(format!("{} @{}", percent(row.accuracy?), row.simulations)));
        let mut accuracies: Vec<String> = accuracies.collect();
        if let Some(strength) =
            accuracies.first().map(|text| format!("accuracy {text}")).or(scores.last().cloned())
        {
            self.bar.set_prefix(strength);
        }
        accuracies.extend(
            accuracy
                .first()
                .and_then(|row| row.chance)
                .map(|chance| format!("chance {}", percent(chance))),
        );

        let parts = [("accuracy", accuracies), ("score", scores)]
            .into_iter()
            .filter(|(_, items)| !items.is_empty());
        let evaluation: String =
            parts.map(|(label, items)| format!("\n  {label}: {}", items.join(", "))).collect();
        let status = status.join(", ");
        if !evaluation.is_empty()
            || (!progress::is_terminal() && self.last_line.elapsed() >= progress::LINE_INTERVAL)
        {
            self.last_line = Instant::now();
            note!("{status}{evaluation}");
        }
        self.bar.set_message(status);
    }
}
