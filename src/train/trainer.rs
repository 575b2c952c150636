//! One iteration, from self-play to its commit.

use std::sync::Arc;
use std::time::{Duration, Instant};

use cpu_time::ProcessTime;

use super::evaluation::Examiner;
use super::lesson::{Lesson, learn};
use super::resume::{Restored, restore};
use super::{Event, Iteration, Training};
use crate::cluster::Patience;
use crate::error::{Error, Result};
use crate::evaluator::Samples;
use crate::files;
use crate::game::Game;
use crate::net::{Kernel, Learner, Model};
use crate::player::NEWEST_MODEL;
use crate::replay::ReplayBuffer;
use crate::run::{Checkpoint, Checkpoints, Journals, MetricsRow, RunFolder};
use crate::selfplay::Tally;

/// The buffer holds at least this many iterations' worth, however young the run.
const SHORTEST_WINDOW: usize = 2;

pub struct Trainer<'a, G: Game> {
    training: &'a Training<'a, G>,
    folder: &'a RunFolder,
    checkpoints: Checkpoints,
    logs: Journals,
    examiner: Examiner<'a, G>,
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
    last_evaluation: Duration,
}

impl<'a, G: Game> Trainer<'a, G> {
    pub fn open(
        training: &'a Training<'a, G>,
        folder: &'a RunFolder,
        mut model: Model,
        examiner: Examiner<'a, G>,
        on_event: &mut dyn FnMut(Event<'_>),
    ) -> Result<Self> {
        let layout = training.kit.game.layout();
        let Restored { checkpoints, checkpoint, buffer, logs } =
            restore(folder, &training.settings, &layout, on_event)?;
        let committed = checkpoint.as_ref().map(|last| (last.iteration, last.buffer_from));
        let (samples, seconds_before) =
            checkpoint.as_ref().map_or((0, 0.0), |last| (last.samples, last.seconds));
        let state = checkpoint.map_or_else(|| model.weights.clone().into(), |last| last.learner);
        let (train, device) = (training.settings.train, training.machines.device);
        let learner = Learner::new(&model.architecture, &layout, train, state, device)?;
        if let Some((iteration, _)) = committed {
            (model.iteration, model.weights) = (iteration, learner.averaged_weights());
            // A crash can come between a commit and the export that follows it.
            files::write_durably(&folder.path().join(NEWEST_MODEL), &model.to_bytes())?;
            on_event(Event::Resumed(iteration));
        }
        Ok(Self {
            training,
            folder,
            checkpoints,
            logs,
            examiner,
            learner,
            buffer,
            model,
            committed,
            samples,
            seconds_before,
            started: Instant::now(),
            cpu: ProcessTime::now(),
            last_evaluation: Duration::ZERO,
        })
    }

    pub fn committed(&self) -> Option<u64> {
        self.committed.map(|(iteration, _)| iteration)
    }

    /// Runs and commits the next iteration, or returns `None` if it was stopped.
    ///
    /// `is_last` is told how long evaluation takes; a last iteration is always evaluated.
    pub fn iterate(
        &mut self,
        is_last: impl FnOnce(Duration) -> bool,
    ) -> Result<Option<(Iteration, bool)>> {
        let iteration = self.committed().map_or(0, |last| last + 1);
        let mut metrics = MetricsRow { iteration, ..MetricsRow::default() };
        if iteration > 0 && !self.play_and_learn(&mut metrics)? {
            return Ok(None);
        }
        let is_last = is_last(self.last_evaluation);
        let mut log = Iteration { metrics, arena: Vec::new(), accuracy: Vec::new() };
        let is_evaluated = is_last || self.examiner.is_due(iteration);
        if is_evaluated {
            let began = Instant::now();
            let kernel = Arc::new(Kernel::new(&self.model, &self.training.kit.game)?);
            let examined = self.examiner.examine(&kernel, iteration);
            if self.training.is_stopped() {
                return Ok(None);
            }
            (log.arena, log.accuracy) = examined?;
            log.metrics.evaluation_seconds = rounded(began.elapsed().as_secs_f64());
            // The first evaluation also solves the test positions.
            self.last_evaluation = if iteration > 0 { began.elapsed() } else { Duration::ZERO };
        }
        self.commit(&mut log, is_evaluated)?;
        Ok(Some((log, is_last)))
    }

    /// Returns false if it is stopped. With a lag, it learns from the last games during the next.
    fn play_and_learn(&mut self, metrics: &mut MetricsRow) -> Result<bool> {
        let Training { kit, settings, stop, machines, time, .. } = self.training;
        let (game, model, iteration) = (&kit.game, &self.model, metrics.iteration);
        let deadline = time.and_then(|time| self.started.checked_add(time));
        let play = || -> Result<Option<(Samples, Tally, Duration)>> {
            let began = Instant::now();
            let games = match &machines.cluster {
                Some(cluster) => cluster.self_play(
                    game,
                    model,
                    settings,
                    iteration,
                    Patience { stop, deadline },
                )?,
                None => settings.self_play(game, &Kernel::new(model, game)?, iteration).run(stop),
            };
            Ok(games.map(|(samples, tally)| (samples, tally, began.elapsed())))
        };
        let mut study = || learn(&mut self.learner, &self.buffer, settings, stop);
        let (lesson, games) = if settings.train.lag == 0 || self.buffer.len() == 0 {
            (None, play())
        } else if machines.cluster.is_some() {
            // Waiting for workers takes a thread, but none of the pool's.
            std::thread::scope(|scope| {
                let games = scope.spawn(play);
                (study(), games.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            })
        } else {
            rayon::join(study, play)
        };
        let Some((samples, tally, time)) = games? else { return Ok(false) };
        self.store(samples, tally, time.as_secs_f64(), metrics)?;
        let lesson = lesson.or_else(|| learn(&mut self.learner, &self.buffer, settings, stop));
        lesson.map_or(Ok(false), |lesson| self.adopt(lesson, metrics).map(|()| true))
    }

    /// Adds an iteration's games to the buffer.
    fn store(
        &mut self,
        samples: Samples,
        tally: Tally,
        seconds: f64,
        metrics: &mut MetricsRow,
    ) -> Result<()> {
        let settings = &self.training.settings;
        self.checkpoints.write_samples(metrics.iteration, &samples)?;
        self.samples += samples.len() as u64;
        (metrics.games, metrics.draws, metrics.capped_games) =
            (tally.games, tally.draws, tally.capped);
        (metrics.plies, metrics.simulations) = (tally.plies, tally.simulations);
        metrics.samples = samples.len() as u64;
        metrics.simulations_per_second = Some((tally.simulations as f64 / seconds).round());
        metrics.selfplay_seconds = rounded(seconds);

        // The window grows with the run, since old samples go stale ever more slowly.
        let share = (self.samples as f64 * f64::from(settings.train.buffer_share)) as usize;
        let window = share.max(SHORTEST_WINDOW * samples.len()).min(settings.train.buffer);
        self.buffer.push(samples, window);
        metrics.buffer = self.buffer.len() as u64;
        Ok(())
    }

    /// Makes the learner's weights the model.
    fn adopt(&mut self, lesson: Lesson, metrics: &mut MetricsRow) -> Result<()> {
        let Lesson { losses, samples, seconds } = lesson;
        (self.model.iteration, self.model.weights) =
            (metrics.iteration, self.learner.averaged_weights());
        if !losses.total().is_finite() || !self.learner.state().is_finite() {
            return Err(Error::failure(format!(
                "the loss stopped being finite in iteration {}. The iteration before it is kept; \
                 resume with a lower train.learning_rate",
                metrics.iteration
            )));
        }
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
    fn commit(&mut self, log: &mut Iteration, keep_model: bool) -> Result<()> {
        let (path, iteration, settings) =
            (self.folder.path(), log.metrics.iteration, &self.training.settings);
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
            settings: settings.to_toml(),
            logs: self.logs.extents(),
            learner: self.learner.state(),
        })?;
        if let Some((previous, previous_from)) = self.committed.replace((iteration, buffer_from)) {
            self.checkpoints.tidy(previous, previous_from, settings.evaluation.models);
        }
        files::write_durably(&path.join(NEWEST_MODEL), &model)
    }
}

/// To the millisecond.
fn rounded(seconds: f64) -> f64 {
    (seconds * 1000.0).round() / 1000.0
}
