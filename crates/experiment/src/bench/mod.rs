//! Timing self-play and training.

#[cfg(feature = "cluster")]
mod cluster;

use std::time::{Duration, Instant};

use cairn_core::{Game, Limits, Result};
use cairn_net::Model;
use cairn_run::Config;
use cairn_train::{Device, Learner, ReplayBuffer, Round, Samples, SelfPlay, SelfPlayStats};
use cpu_time::ProcessTime;
use serde::Serialize;

#[cfg(feature = "cluster")]
pub use self::cluster::Comparison;

/// Training steps are timed for this share of the time that self-play is.
const TRAINING_SHARE: f64 = 0.2;
const WARM_UP_STEPS: u64 = 2;

#[derive(Serialize)]
pub struct Timings {
    pub game: String,
    pub simulations_per_cpu_second: u64,
    pub evaluations_per_cpu_second: u64,
    pub training_samples_per_cpu_second: u64,
    /// By the wall clock, which is the one that counts for a GPU.
    pub training_samples_per_second: u64,
    pub parameters: usize,
    pub simulations: u64,
    pub games: u64,
    pub seconds: f64,
    pub cpu_seconds: f64,
    pub threads: usize,
    /// Shares of an iteration's CPU time, which add up to 1.
    pub network_share: f64,
    pub search_share: f64,
    pub training_share: f64,
    pub kernel_gflops: f64,
    #[cfg(feature = "cluster")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cluster: Option<Comparison>,
}

pub struct Bench<'a, G: Game> {
    pub game: &'a G,
    pub config: &'a Config,
    pub model: &'a Model,
    pub device: Device,
    /// How long to go on playing iterations.
    pub time: Duration,
}

/// Seconds by the wall clock and of CPU time.
struct Stopwatch {
    wall: Instant,
    cpu: ProcessTime,
}

impl Stopwatch {
    fn start() -> Self {
        Self { wall: Instant::now(), cpu: ProcessTime::now() }
    }

    fn read(&self) -> [f64; 2] {
        [self.wall.elapsed(), self.cpu.elapsed()].map(|time| time.as_secs_f64().max(1e-9))
    }
}

impl<G: Game> Bench<'_, G> {
    pub fn run(&self) -> Result<Timings> {
        let Self { game, config, model, time, .. } = *self;

        let watch = Stopwatch::start();
        let mut stats = SelfPlayStats::default();
        let mut iteration = 0;
        let mut samples = 0;
        let last = loop {
            iteration += 1;
            let selfplay = SelfPlay::new(game, Round { model, config, iteration })?;
            let games = selfplay.run(&Limits::NONE).expect("nothing stops it");
            samples += games.samples.len();
            stats += games.stats;
            if watch.wall.elapsed() >= time {
                break games.samples;
            }
        };
        let [seconds, cpu_seconds] = watch.read();

        let [training_wall_speed, training_speed] = self.training_speed(last)?;
        let training = samples as f64 * f64::from(config.train.reuse) / training_speed;
        let network = cpu_seconds * stats.network_time.div_duration_f64(stats.time);
        Ok(Timings {
            game: game.id(),
            simulations_per_cpu_second: (stats.simulations as f64 / cpu_seconds) as u64,
            evaluations_per_cpu_second: (stats.evaluations as f64 / cpu_seconds) as u64,
            training_samples_per_cpu_second: training_speed as u64,
            training_samples_per_second: training_wall_speed as u64,
            parameters: model.architecture.parameter_count(),
            simulations: stats.simulations,
            games: stats.games,
            seconds,
            cpu_seconds,
            threads: rayon::current_num_threads(),
            network_share: network / (cpu_seconds + training),
            search_share: (cpu_seconds - network) / (cpu_seconds + training),
            training_share: training / (cpu_seconds + training),
            kernel_gflops: 2e-9 * stats.multiply_adds as f64 / network,
            #[cfg(feature = "cluster")]
            cluster: None,
        })
    }

    /// Samples trained on in a second, and in a CPU-second.
    fn training_speed(&self, samples: Samples) -> Result<[f64; 2]> {
        let Self { game, config, model, device, time, .. } = *self;
        let mut buffer = ReplayBuffer::default();
        buffer.push(samples, usize::MAX);
        let mut learner = Learner::new(
            &model.architecture,
            &game.layout(),
            config,
            model.weights.clone().into(),
            device,
        )?;
        // A GPU compiles its programs during the first steps.
        for _ in 0..WARM_UP_STEPS {
            buffer.train_step(&mut learner, 0);
        }
        let watch = Stopwatch::start();
        while learner.steps() == WARM_UP_STEPS
            || watch.wall.elapsed() < time.mul_f64(TRAINING_SHARE)
        {
            buffer.train_step(&mut learner, 0);
        }
        let samples = (learner.steps() - WARM_UP_STEPS) as f64 * config.train.batch as f64;
        Ok(watch.read().map(|seconds| samples / seconds))
    }
}
