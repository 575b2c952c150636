//! A run in memory, and the steps of an iteration from self-play to its checkpoint.

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use cairn_core::{Game, Limits, Progress, Result, Stop, Stopwatch, require};
use cairn_net::{Architecture, Model, NEWEST_MODEL, NetConfig};
use cairn_run::{AdversaryRow, Config, MetricsRow, Observation, Observer};

use crate::adversary::{Adversary, Schedule};
use crate::allowance::Allowance;
use crate::archive::Archive;
use crate::buffer::ReplayBuffer;
use crate::checkpoint::Checkpoint;
use crate::cpu::CpuClock;
use crate::epoch::Epoch;
use crate::event::Iteration;
use crate::executor::Executor;
use crate::folder::RunFolder;
use crate::games::Games;
use crate::induction::{HeapRules, Induction};
use crate::learner::{Device, Learner, LearnerState};
use crate::resume::{Restored, restore};
use crate::samples::Samples;
use crate::selfplay::Round;

/// The buffer holds at least this many iterations' worth, however young the run.
const SHORTEST_WINDOW: usize = 2;

/// What stays the same throughout one call.
pub struct Parts<'a, G: Game> {
    pub game: &'a G,
    pub config: &'a Config,
    pub executor: &'a dyn Executor<G>,
    pub folder: &'a RunFolder,
    pub device: Device,
    pub cpu_clock: CpuClock,
    pub memory_bytes: u64,
    pub progress: &'a Progress,
    pub limits: Limits,
    pub allowance: &'a Allowance,
    /// Set if the run learns by induction.
    pub heap_rules: Option<HeapRules<G>>,
}

pub struct RunState<'a, G: Game> {
    parts: Parts<'a, G>,
    pub archive: Archive<'a>,
    /// The settings as they have grown.
    grown: Config,
    learner: Learner,
    buffer: ReplayBuffer,
    /// The averaged weights, which play and are exported.
    model: Model,
    schedule: Schedule,
    induction: Induction,
    /// The samples of the iteration under way, and the number made by the whole run.
    newest: Option<Arc<Samples>>,
    samples: u64,
    seconds_before: f64,
    started: Stopwatch,
    /// The CPU time when the last iteration ended.
    cpu: Duration,
}

impl<'a, G: Game> RunState<'a, G> {
    pub fn open(
        parts: Parts<'a, G>,
        mut model: Model,
        notify: &mut dyn FnMut(String),
    ) -> Result<Self> {
        let Parts { game, config, folder, device, cpu_clock, .. } = parts;
        let layout = game.layout();
        let Restored { checkpoint, buffer, logs } = restore(folder, config, &layout, notify)?;
        let archive = Archive::new(folder, logs, checkpoint.as_ref(), config.evaluation.models);
        let samples = checkpoint.as_ref().map_or(0, |last| last.samples);
        let seconds_before = checkpoint.as_ref().map_or(0.0, |last| last.seconds);
        if let Some(net) = checkpoint.as_ref().and_then(|last| last.net.as_ref()) {
            model.architecture = Architecture::new(game, net)?;
        }
        let (state, schedule, induction) = match checkpoint {
            Some(last) => (last.learner, last.schedule, last.induction),
            None => (model.weights.clone().into(), Schedule::default(), Induction::default()),
        };
        let grown = Config { net: model.architecture.net.clone(), ..config.grown(game, samples)? };
        let learner = Learner::new(&model.architecture, &layout, &grown, state, device)?;
        model.samples = config.growth.head_start + samples;
        if let Some(iteration) = archive.committed() {
            model.iteration = iteration;
            model.set_weights(learner.averaged_weights());
            // A crash can come between a commit and the export that follows it.
            model.save(folder.path().join(NEWEST_MODEL))?;
        }
        Ok(Self {
            parts,
            archive,
            grown,
            learner,
            buffer,
            model,
            schedule,
            induction,
            newest: None,
            samples,
            seconds_before,
            started: Stopwatch::start(),
            cpu: cpu_clock.now(),
        })
    }

    /// Whether the adversary has found nothing against the model as it stands.
    pub fn is_unbeatable(&self) -> bool {
        self.schedule.is_unbeatable(self.parts.config)
    }

    /// Plays and learns, or gives the adversary a round, unless it is stopped. Iteration 0 is the
    /// model as it begins.
    pub fn advance(
        &mut self,
        iteration: u64,
        notify: &mut dyn FnMut(String),
    ) -> Result<Option<Iteration>> {
        let mut metrics = MetricsRow::default();
        metrics.iteration = iteration;
        let mut adversary = None;
        let is_done = if self.parts.limits.is_stopped() {
            false
        } else if iteration == 0 {
            true
        } else if self.schedule.is_due(self.parts.config, self.samples) {
            adversary = self.face_adversary(&mut metrics)?;
            adversary.is_some()
        } else {
            self.schedule.after_self_play();
            if self.parts.heap_rules.is_some() {
                self.learn_by_induction(&mut metrics, notify)?
            } else {
                self.play_and_learn(&mut metrics)?
            }
        };
        if !is_done {
            return Ok(None);
        }
        metrics.parameters = Some(self.model.architecture.parameter_count() as u64);
        if self.parts.heap_rules.is_some() {
            metrics.settled_heap = Some(self.induction.settled() as u64);
        } else {
            metrics.simulations_per_move = Some(self.grown.search.simulations);
            metrics.batch = Some(self.grown.train.batch as u64);
        }
        Ok(Some(Iteration { metrics, arena: Vec::new(), accuracy: Vec::new(), adversary }))
    }

    /// Adds the observer's rows. Returns the time that it took, unless it is stopped.
    pub fn observe(
        &self,
        observer: &mut dyn Observer,
        log: &mut Iteration,
        allowed: Option<Duration>,
    ) -> Result<Option<Duration>> {
        let began = Stopwatch::start();
        let mut limits = self.parts.limits.stops();
        if let Some(time) = allowed {
            limits = limits.until(&Stop::after(time));
        }
        let observation = observer.observe(&self.model, &limits);
        if self.parts.limits.is_stopped() {
            return Ok(None);
        }
        Observation { arena: log.arena, accuracy: log.accuracy } = observation?;
        log.metrics.evaluation_seconds = rounded(began.elapsed().as_secs_f64());
        Ok(Some(began.elapsed()))
    }

    /// Takes up the settings that the samples so far call for. A network never shrinks.
    fn grow(&mut self) -> Result<()> {
        let Parts { game, config, device, .. } = self.parts;
        let mut grown = config.grown(game, self.samples)?;
        let [now, due] = [&self.grown.net, &grown.net];
        grown.net = NetConfig {
            width: now.width.max(due.width),
            depth: now.depth.max(due.depth),
            neck: now.neck.max(due.neck),
            neck_depth: now.neck_depth.max(due.neck_depth),
            ..now.clone()
        };
        if (&grown.net, grown.train) != (&self.grown.net, self.grown.train) {
            let larger = Architecture::new(game, &grown.net)?;
            let seed = config.seed ^ self.samples;
            let state = self.learner.state().grown(&self.model.architecture, &larger, seed)?;
            self.learner = Learner::new(&larger, &game.layout(), &grown, state, device)?;
            self.model.architecture = larger;
            self.model.set_weights(self.learner.averaged_weights());
        }
        self.grown = grown;
        Ok(())
    }

    fn limits_left(&self) -> Limits {
        let mut limits = self.parts.limits.clone();
        limits.time = self.parts.allowance.left();
        limits
    }

    /// One round, unless it is stopped. Corrections go into the running average alone, so self-play
    /// can go on as before if they come to nothing.
    fn face_adversary(&mut self, metrics: &mut MetricsRow) -> Result<Option<AdversaryRow>> {
        let Parts { game, config, folder, device, memory_bytes, progress, .. } = self.parts;
        let folder = folder.path().join("checkpoints/walk");
        let adversary = Adversary { game, config: &self.grown, memory_bytes, progress, folder };
        let most_positions = self.schedule.most_positions(config, self.samples);
        let round = adversary.round(&self.model, most_positions, &self.limits_left())?;
        let Some((mut row, weights)) = round else { return Ok(None) };
        if let Some(weights) = weights {
            let state = self.learner.state().with_average(weights);
            let architecture = &self.model.architecture;
            self.learner = Learner::new(architecture, &game.layout(), &self.grown, state, device)?;
            self.model.set_weights(self.learner.averaged_weights());
        }
        self.schedule.after_round(config, self.samples, &row);
        self.end_without_games(metrics);
        (row.iteration, row.seconds) = (metrics.iteration, rounded(row.seconds));
        Ok(Some(row))
    }

    /// Returns false if it is stopped.
    fn learn_by_induction(
        &mut self,
        metrics: &mut MetricsRow,
        notify: &mut dyn FnMut(String),
    ) -> Result<bool> {
        let (began, limits) = (Stopwatch::start(), self.limits_left());
        let Parts { game, config, device, .. } = self.parts;
        let rules = self.parts.heap_rules.as_mut().expect("the run learns by induction");
        let (architecture, weights) =
            (&self.model.architecture, self.learner.state().into_weights());
        let net = (architecture, &weights[..]);
        let Some(weights) = self.induction.iterate(rules, net, config, &limits, metrics, notify)
        else {
            return Ok(false);
        };
        let state = weights.clone().into();
        self.learner = Learner::new(architecture, &game.layout(), &self.grown, state, device)?;
        self.samples += metrics.samples;
        self.model.samples = config.growth.head_start + self.samples;
        self.model.set_weights(weights);
        self.end_without_games(metrics);
        let seconds = began.elapsed().as_secs_f64();
        metrics.samples_per_second = Some((metrics.samples as f64 / seconds.max(1e-6)).round());
        metrics.training_seconds = rounded(seconds);
        Ok(true)
    }

    fn end_without_games(&mut self, metrics: &mut MetricsRow) {
        // Every iteration has its samples in the buffer, though this one's are none.
        let none = Arc::new(Samples::new(self.model.architecture.cells.len()));
        self.buffer.push(Arc::clone(self.newest.insert(none)), usize::MAX);
        self.model.iteration = metrics.iteration;
        (metrics.buffer, metrics.steps) = (self.buffer.len() as u64, self.learner.steps());
    }

    /// Returns false if it is stopped. With a lag, it learns from the last games during the next.
    fn play_and_learn(&mut self, metrics: &mut MetricsRow) -> Result<bool> {
        self.grow()?;
        let Parts { game, executor, .. } = self.parts;
        let config = &self.grown;
        let limits = self.limits_left();
        let round = Round { model: &self.model, config, iteration: metrics.iteration };
        let play = || {
            let began = Stopwatch::start();
            (executor.self_play(game, round, &limits), began.elapsed())
        };
        let learn = || Epoch::run(&mut self.learner, &self.buffer, config, &limits);
        let (epoch, (games, time)) = if config.train.lag == 0 || self.buffer.is_empty() {
            (None, play())
        } else if executor.is_remote() {
            beside(learn, play)
        } else {
            rayon::join(learn, play)
        };
        let Some(games) = games? else { return Ok(false) };
        self.store(games, time.as_secs_f64(), metrics);
        let epoch =
            epoch.or_else(|| Epoch::run(&mut self.learner, &self.buffer, &self.grown, &limits));
        let Some(epoch) = epoch else { return Ok(false) };
        self.adopt(epoch, metrics);
        Ok(true)
    }

    /// Adds an iteration's games to the buffer.
    fn store(&mut self, Games { samples, stats }: Games, seconds: f64, metrics: &mut MetricsRow) {
        let train = self.grown.train;
        self.samples += samples.len() as u64;
        metrics.games = stats.games;
        metrics.draws = stats.draws;
        metrics.capped_games = stats.capped;
        metrics.plies = stats.plies;
        metrics.simulations = stats.simulations;
        metrics.samples = samples.len() as u64;
        metrics.simulations_per_second =
            Some((stats.simulations as f64 / seconds.max(1e-6)).round());
        metrics.selfplay_seconds = rounded(seconds);
        // The window grows with the run, since old samples go stale ever more slowly.
        let share = (self.samples as f64 * f64::from(train.buffer_share)) as usize;
        let window = share.max(SHORTEST_WINDOW * samples.len()).min(train.buffer);
        // A copy has no spare room, and is this thread's. An allocator keeps what each thread has
        // freed for that thread, so a buffer that many had filled would take several times its
        // size.
        let kept = Arc::new(samples.clone());
        self.buffer.push(Arc::clone(self.newest.insert(kept)), window);
        metrics.buffer = self.buffer.len() as u64;
    }

    /// Makes the learner's weights the model.
    fn adopt(&mut self, Epoch { losses, samples, seconds }: Epoch, metrics: &mut MetricsRow) {
        self.model.iteration = metrics.iteration;
        self.model.samples = self.grown.growth.head_start + self.samples;
        self.model.set_weights(self.learner.averaged_weights());
        metrics.steps = self.learner.steps();
        metrics.learning_rate = Some(self.learner.learning_rate() as f32);
        metrics.loss = Some(losses.total());
        metrics.policy_loss = Some(losses.policy);
        metrics.value_loss = Some(losses.value);
        metrics.margin_loss = (self.model.architecture.margin_scale > 0.0).then_some(losses.margin);
        metrics.samples_per_second = Some((samples as f64 / seconds.max(1e-6)).round());
        metrics.training_seconds = rounded(seconds);
    }

    /// The learner's state, unless training has diverged.
    pub fn sound_state(&self, metrics: &MetricsRow) -> Result<LearnerState> {
        let state = self.learner.state();
        require!(
            metrics.loss.is_none_or(f32::is_finite) && state.is_finite(),
            Diverged: "the loss stopped being finite in iteration {}. The iteration before it is \
                kept; \
             resume with a lower train.learning_rate",
            metrics.iteration
        );
        Ok(state)
    }

    /// Ends an iteration. From now on a stop or a failure keeps it.
    pub fn record(
        &mut self,
        log: &mut Iteration,
        learner: LearnerState,
        is_observed: bool,
    ) -> Result<()> {
        let metrics = &mut log.metrics;
        metrics.seconds = rounded(self.seconds_before + self.started.elapsed().as_secs_f64());
        metrics.memory_mb =
            memory_stats::memory_stats().map(|memory| (memory.physical_mem >> 20) as f64);
        let cpu = std::mem::replace(&mut self.cpu, self.parts.cpu_clock.now());
        metrics.cpu_seconds = Some(rounded(self.cpu.saturating_sub(cpu).as_secs_f64()));
        let checkpoint = Checkpoint {
            iteration: log.metrics.iteration,
            seconds: log.metrics.seconds,
            samples: self.samples,
            buffer_from: log.metrics.iteration + 1 - self.buffer.iterations() as u64,
            config: self.parts.config.to_toml(),
            logs: self.archive.log(log, is_observed.then_some(&self.model))?,
            learner,
            net: Some(self.grown.net.clone()),
            schedule: self.schedule,
            induction: self.induction.clone(),
        };
        self.archive.offer(checkpoint, self.model.clone(), self.newest.take())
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
