//! `cairn bench`.

mod cluster;

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use cpu_time::ProcessTime;
use serde::Serialize;

use self::cluster::Comparison;
use super::console::{self, say};
use super::options::{GameCommand, Global};
use super::train::{MachineArgs, SettingsArgs};
use crate::duration;
use crate::error::Result;
use crate::evaluator::Samples;
use crate::game::Game;
use crate::games::Kit;
use crate::net::{Device, Kernel, Learner, Model, peak_multiply_adds};
use crate::player::model_file;
use crate::replay::ReplayBuffer;
use crate::run::{Overrides, Settings};
use crate::selfplay::Tally;
use crate::wording::{percent, thousands};

/// Training steps are timed for this share of the time that self-play is.
const TRAINING_SHARE: f64 = 0.2;
const WARM_UP_STEPS: u64 = 2;

/// Time self-play and training, and show where the time goes
#[derive(clap::Args)]
#[command(
    after_help = "Examples:
  cairn bench kalah:6x4 --threads 1 --set search.cache=8192
  cairn bench oware --threads 1 --cluster nats://127.0.0.1:4222",
    mut_arg("cluster", |arg| arg.help("Also time self-play on the workers of a NATS server"))
)]
pub struct Args {
    #[command(flatten)]
    pub source: SettingsArgs,
    /// How long to go on playing iterations
    #[arg(long = "for", value_name = "TIME", default_value = "3s", value_parser = duration::parse)]
    time: Duration,
    /// A model file or a run folder to time [default: an untrained network]
    #[arg(long, value_name = "MODEL")]
    model: Option<PathBuf>,
    #[command(flatten)]
    machines: MachineArgs,
}

pub struct Bench<'a> {
    pub args: &'a Args,
    pub overrides: Overrides,
}

#[derive(Serialize)]
struct Timings {
    game: String,
    simulations_per_cpu_second: u64,
    evaluations_per_cpu_second: u64,
    training_samples_per_cpu_second: u64,
    /// By the wall clock, which is the one that counts for a GPU.
    training_samples_per_second: u64,
    parameters: usize,
    simulations: u64,
    games: u64,
    seconds: f64,
    cpu_seconds: f64,
    threads: usize,
    /// Shares of an iteration's CPU time, which add up to 1.
    network_share: f64,
    search_share: f64,
    training_share: f64,
    kernel_gflops: f64,
    peak_gflops: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    cluster: Option<Comparison>,
}

impl GameCommand for Bench<'_> {
    fn run<G: Game>(&self, kit: &Kit<G>, global: &Global) -> Result<()> {
        let (game, settings) = (&kit.game, self.overrides.apply(&Settings::defaults(kit)?)?);
        settings.check_size(game)?;
        let machines = self.args.machines.open(global)?;
        let model = match &self.args.model {
            Some(path) => Model::load(&model_file(path)?)?,
            None => Model::untrained(game, &settings.net, settings.seed)?,
        };
        let kernel = Kernel::new(&model, game)?;
        let (wall, cpu, mut tally) = (Instant::now(), ProcessTime::now(), Tally::default());
        let (mut iteration, mut samples) = (0, 0);
        let last = loop {
            iteration += 1;
            let selfplay = settings.self_play(game, &kernel, iteration);
            let (made, count) = selfplay.run(&AtomicBool::new(false)).expect("nothing stops it");
            samples += made.len();
            tally += count;
            if wall.elapsed() >= self.args.time {
                break made;
            }
        };
        let (seconds, cpu_seconds) =
            (wall.elapsed().as_secs_f64(), cpu.elapsed().as_secs_f64().max(1e-9));

        let [training_speed, training_wall_speed] =
            self.training_speed(game, &settings, &model, last, machines.device)?;
        let compare =
            |cluster| Comparison::measure(cluster, game, &model, &settings, self.args.time);
        let training = samples as f64 * f64::from(settings.train.reuse) / training_speed;
        let network = cpu_seconds * tally.network_time.div_duration_f64(tally.time);
        let timings = Timings {
            game: game.id(),
            simulations_per_cpu_second: (tally.simulations as f64 / cpu_seconds) as u64,
            evaluations_per_cpu_second: (tally.evaluations as f64 / cpu_seconds) as u64,
            training_samples_per_cpu_second: training_speed as u64,
            training_samples_per_second: training_wall_speed as u64,
            parameters: model.architecture.parameter_count(),
            simulations: tally.simulations,
            games: tally.games,
            seconds,
            cpu_seconds,
            threads: rayon::current_num_threads(),
            network_share: network / (cpu_seconds + training),
            search_share: (cpu_seconds - network) / (cpu_seconds + training),
            training_share: training / (cpu_seconds + training),
            kernel_gflops: 2e-9 * tally.multiply_adds as f64 / network,
            peak_gflops: 2e-9 * peak_multiply_adds(),
            cluster: machines.cluster.as_ref().map(compare).transpose()?,
        };
        if global.json { console::json(&timings) } else { timings.show() }
    }
}

impl Bench<'_> {
    /// Samples trained on in a CPU-second, and in a second.
    fn training_speed<G: Game>(
        &self,
        game: &G,
        settings: &Settings,
        model: &Model,
        samples: Samples,
        device: Device,
    ) -> Result<[f64; 2]> {
        let mut buffer = ReplayBuffer::default();
        buffer.push(samples, usize::MAX);
        let mut learner = Learner::new(
            &model.architecture,
            &game.layout(),
            settings.train,
            model.weights.clone().into(),
            device,
        )?;
        // A GPU compiles its programs during the first steps.
        (0..WARM_UP_STEPS).for_each(|_| _ = buffer.teach(&mut learner, 0));
        let (wall, cpu) = (Instant::now(), ProcessTime::now());
        while learner.steps() == WARM_UP_STEPS
            || wall.elapsed() < self.args.time.mul_f64(TRAINING_SHARE)
        {
            buffer.teach(&mut learner, 0);
        }
        let samples = (learner.steps() - WARM_UP_STEPS) as f64 * settings.train.batch as f64;
        Ok([cpu.elapsed(), wall.elapsed()].map(|time| samples / time.as_secs_f64().max(1e-9)))
    }
}

impl Timings {
    fn show(&self) -> Result<()> {
        let Self { game, seconds, threads, kernel_gflops, peak_gflops, .. } = self;
        say!("{game}: {} games in {seconds:.1} s, threads: {threads}", thousands(self.games))?;
        let lines = [
            (thousands(self.simulations_per_cpu_second), "simulations per CPU-second"),
            (thousands(self.evaluations_per_cpu_second), "network evaluations per CPU-second"),
            (thousands(self.training_samples_per_cpu_second), "training samples per CPU-second"),
            (thousands(self.training_samples_per_second), "training samples per second"),
            (thousands(self.parameters as u64), "parameters"),
            (percent(self.network_share), "of an iteration goes to the network and its cache"),
            (percent(self.search_share), "to the tree and the rules"),
            (percent(self.training_share), "to training"),
        ];
        lines.iter().try_for_each(|(figure, label)| say!("{figure:>12} {label}"))?;
        let share = percent(kernel_gflops / peak_gflops);
        say!(
            "{share:>12} of the core's peak is reached in the network: {kernel_gflops:.0} of {peak_gflops:.0} GFLOP/s"
        )?;
        self.cluster.as_ref().map_or(Ok(()), Comparison::show)
    }
}
