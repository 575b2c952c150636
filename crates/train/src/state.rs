//! A run in memory, and the steps of an iteration from self-play to its commit.

use std::thread;
use std::time::{Duration, Instant};

use cairn_core::{Game, Limits, Result, require};
use cairn_io::files;
use cairn_net::{Model, NEWEST_MODEL};
use cairn_run::{Config, MetricsRow, Observation, Observer};
use cpu_time::ProcessTime;

use crate::buffer::ReplayBuffer;
use crate::checkpoint::{Checkpoint, Checkpoints};
use crate::epoch::Epoch;
use crate::event::Iteration;
use crate::executor::Executor;
use crate::folder::RunFolder;
use crate::journal::Journals;
use crate::learner::{Device, Learner};
use crate::resume::{Restored, restore};
use crate::samples::Samples;
use crate::selfplay::SelfPlayStats;

/// The buffer holds at least this many iterations' worth, however young the run.
const SHORTEST_WINDOW: usize = 2;

/// What stays the same throughout one call.
pub struct Parts<'a, G: Game> {
    pub game: &'a G,
    pub config: &'a Config,
    pub executor: &'a dyn Executor<G>,
    pub folder: &'a RunFolder,
    pub limits: Limits,
}

pub struct RunState<'a, G: Game> {
    parts: Parts<'a, G>,
    checkpoints: Checkpoints,
    logs: Journals,
    learner: Learner,
    buffer: ReplayBuffer,
    /// The averaged weights, which play and are exported.
    model: Model,
    /// The last committed iteration, and the first iteration in its buffer.
    committed: Option<(u64, u64)>,
    samples: u64,
    seconds_before: f64,
    started: Instant,
    /// The process's time at the last commit.
    cpu: ProcessTime,
}

impl<'a, G: Game> RunState<'a, G> {
    pub fn open(
        parts: Parts<'a, G>,
        mut model: Model,
        device: Device,
        notify: &mut dyn FnMut(String),
    ) -> Result<Self> {
        let Parts { game, config, folder, .. } = parts;
        let layout = game.layout();
        let Restored { checkpoints, checkpoint, buffer, logs } =
            restore(folder, config, &layout, notify)?;
        let committed = checkpoint.as_ref().map(|last| (last.iteration, last.buffer_from));
        let samples = checkpoint.as_ref().map_or(0, |last| last.samples);
        let seconds_before = checkpoint.as_ref().map_or(0.0, |last| last.seconds);
        let state = checkpoint.map_or_else(|| model.weights.clone().into(), |last| last.learner);
        let learner = Learner::new(&model.architecture, &layout, config.train, state, device)?;
        if let Some((iteration, _)) = committed {
            model.iteration = iteration;
            model.weights = learner.averaged_weights();
            // A crash can come between a commit and the export that follows it.
            model.save(folder.path().join(NEWEST_MODEL))?;
        }
        Ok(Self {
            parts,
            checkpoints,
            logs,
            learner,
            buffer,
            model,
            committed,
            samples,
            seconds_before,
            started: Instant::now(),
            cpu: ProcessTime::now(),
        })
    }

    pub fn committed(&self) -> Option<u64> {
        self.committed.map(|(iteration, _)| iteration)
    }

    /// Plays and learns, unless it is stopped. Iteration 0 is the model as it begins.
    pub fn advance(&mut self, iteration: u64) -> Result<Option<Iteration>> {
        let mut metrics = MetricsRow::default();
        metrics.iteration = iteration;
        if self.parts.limits.is_stopped()
            || (iteration > 0 && !self.play_and_learn(&mut metrics)?)
        {
            return Ok(None);
        }
        Ok(Some(Iteration { metrics, arena: Vec::new(), accuracy: Vec::new() }))
    }

    /// Adds the observer's rows. Returns the time that it took, unless it is stopped.
    pub fn observe(
        &self,
        observer: &mut dyn Observer,
        log: &mut Iteration,
    ) -> Result<Option<Duration>> {
        let began = Instant::now();
        let observation = observer.observe(&self.model, &self.parts.limits.stops());
        if self.parts.limits.is_stopped() {
            return Ok(None);
        }
        Observation { arena: log.arena, accuracy: log.accuracy } = observation?;
        log.metrics.evaluation_seconds = rounded(began.elapsed().as_secs_f64());
        Ok(Some(began.elapsed()))
    }

    /// Returns false if it is stopped. With a lag, it learns from the last games during the next.
    fn play_and_learn(&mut self, metrics: &mut MetricsRow) -> Result<bool> {
        let Parts { game, config, executor, .. } = self.parts;
        let mut limits = self.parts.limits.clone();
        limits.time = limits.time.map(|time| time.saturating_sub(self.started.elapsed()));
        let play = || {
            let began = Instant::now();
            let games = executor.self_play(game, &self.model, config, metrics.iteration, &limits);
            (games, began.elapsed())
        };
        let learn = || Epoch::run(&mut self.learner, &self.buffer, config, &limits);
        let (epoch, (games, time)) = if config.train.lag == 0 || self.buffer.is_empty() {
            (None, play())
        } else if executor.is_remote() {
            beside(learn, play)
        } else {
            rayon::join(learn, play)
        };
        let Some((samples, stats)) = games? else { return Ok(false) };
        self.store(samples, stats, time.as_secs_f64(), metrics)?;
        let epoch = epoch.or_else(|| Epoch::run(&mut self.learner, &self.buffer, config, &limits));
        epoch.map_or(Ok(false), |epoch| self.adopt(epoch, metrics).map(|()| true))
    }

    /// Adds an iteration's games to the buffer.
    fn store(
        &mut self,
        samples: Samples,
        stats: SelfPlayStats,
        seconds: f64,
        metrics: &mut MetricsRow,
    ) -> Result<()> {
        let config = self.parts.config;
        self.checkpoints.write_samples(metrics.iteration, &samples)?;
        self.samples += samples.len() as u64;
        (metrics.games, metrics.draws, metrics.capped_games) =
            (stats.games, stats.draws, stats.capped);
        (metrics.plies, metrics.simulations) = (stats.plies, stats.simulations);
        metrics.samples = samples.len() as u64;
        metrics.simulations_per_second = Some((stats.simulations as f64 / seconds).round());
        metrics.selfplay_seconds = rounded(seconds);

        // The window grows with the run, since old samples go stale ever more slowly.
        let share = (self.samples as f64 * f64::from(config.train.buffer_share)) as usize;
        let window = share.max(SHORTEST_WINDOW * samples.len()).min(config.train.buffer);
        self.buffer.push(samples, window);
        metrics.buffer = self.buffer.len() as u64;
        Ok(())
    }

    /// Makes the learner's weights the model.
    fn adopt(&mut self, epoch: Epoch, metrics: &mut MetricsRow) -> Result<()> {
        let Epoch { losses, samples, seconds } = epoch;
        (self.model.iteration, self.model.weights) =
            (metrics.iteration, self.learner.averaged_weights());
        require!(
            losses.total().is_finite() && self.learner.state().is_finite(),
            Diverged: "the loss stopped being finite in iteration {}. The iteration before it is kept; \
             resume with a lower train.learning_rate",
            metrics.iteration
        );
        metrics.steps = self.learner.steps();
        metrics.learning_rate = Some(self.learner.learning_rate() as f32);
        (metrics.loss, metrics.policy_loss) = (Some(losses.total()), Some(losses.policy));
        metrics.value_loss = Some(losses.value);
        metrics.margin_loss = (self.model.architecture.margin_scale > 0.0).then_some(losses.margin);
        metrics.samples_per_second = Some((samples as f64 / seconds).round());
        metrics.training_seconds = rounded(seconds);
        Ok(())
    }

    /// Logs first and the state last: a resumed run drops the rows that no state vouches for.
    pub fn commit(&mut self, log: &mut Iteration, keep_model: bool) -> Result<()> {
        let Parts { config, folder, .. } = self.parts;
        let iteration = log.metrics.iteration;
        log.metrics.seconds = rounded(self.seconds_before + self.started.elapsed().as_secs_f64());
        log.metrics.memory_mb =
            memory_stats::memory_stats().map(|memory| (memory.physical_mem >> 20) as f64);
        let cpu = std::mem::replace(&mut self.cpu, ProcessTime::now());
        log.metrics.cpu_seconds = Some(rounded(self.cpu.duration_since(cpu).as_secs_f64()));
        self.logs.metrics.append(std::slice::from_ref(&log.metrics))?;
        self.logs.arena.append(&log.arena)?;
        self.logs.accuracy.append(&log.accuracy)?;
        let model = self.model.to_bytes();
        if keep_model {
            self.checkpoints.write_model(iteration, &model)?;
        }
        let buffer_from = iteration + 1 - self.buffer.iterations() as u64;
        self.checkpoints.commit(&Checkpoint {
            iteration,
            seconds: log.metrics.seconds,
            samples: self.samples,
            buffer_from,
            config: config.to_toml(),
            logs: self.logs.extents(),
            learner: self.learner.state(),
        })?;
        if let Some((previous, previous_from)) = self.committed.replace((iteration, buffer_from)) {
            self.checkpoints.tidy(previous, previous_from, config.evaluation.models);
        }
        files::write_durably(&folder.path().join(NEWEST_MODEL), &model)
    }
}

/// To the millisecond.
fn rounded(seconds: f64) -> f64 {
    (seconds * 1000.0).round() / 1000.0
}

/// Like `rayon::join`, but `wait` gets a thread of its own, and none of the pool's.
fn beside<A, B: Send>(work: impl FnOnce() -> A, wait: impl FnOnce() -> B + Send) -> (A, B) {
    thread::scope(|scope| {
        let waiting = scope.spawn(wait);
        (work(), waiting.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}
