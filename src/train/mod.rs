//! The loop: self-play, training, evaluation, checkpoint. It prints nothing, and emits events.

mod evaluation;
mod lesson;
mod resume;
mod setup;
#[cfg(test)]
mod tests;
mod trainer;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use self::evaluation::Examiner;
pub use self::setup::Setup;
use self::trainer::Trainer;
use crate::cluster::Cluster;
use crate::error::{Error, Result};
use crate::game::Game;
use crate::games::Kit;
use crate::net::{Device, Model};
use crate::oracle::Resources;
use crate::report;
use crate::run::{AccuracyRow, ArenaRow, MetricsRow, RunFolder, Settings};

/// Charts are redrawn this often, or less if they would take more than their share of the time.
const REPORT_INTERVAL: Duration = Duration::from_secs(15);
const REPORT_SHARE: f64 = 0.03;
/// A stop does not wait for charts that take longer than this.
const QUICK_REPORT: Duration = Duration::from_secs(2);

pub enum Event<'a> {
    /// Something that the user should know.
    Notice(String),
    /// The run goes on from this committed iteration.
    Resumed(u64),
    Committed(&'a Iteration),
}

/// What one iteration logs.
pub struct Iteration {
    pub metrics: MetricsRow,
    pub arena: Vec<ArenaRow>,
    pub accuracy: Vec<AccuracyRow>,
}

/// Where the work is done, which no stored file records.
#[derive(Default)]
pub struct Machines {
    /// Plays the games; without one, this process does.
    pub cluster: Option<Cluster>,
    pub device: Device,
}

/// One call of `cairn train`.
pub struct Training<'a, G: Game> {
    pub kit: &'a Kit<G>,
    pub resources: &'a Resources,
    pub machines: &'a Machines,
    pub folder: PathBuf,
    pub settings: Settings,
    /// What a new run starts from, if not random weights.
    pub parent: Option<Model>,
    /// For this call.
    pub time: Option<Duration>,
    /// For the whole run.
    pub iterations: Option<u64>,
    /// Abandons the iteration under way, which a resumed run repeats exactly.
    pub stop: Arc<AtomicBool>,
}

impl<'a, G: Game> Training<'a, G> {
    pub fn new(
        kit: &'a Kit<G>,
        resources: &'a Resources,
        machines: &'a Machines,
        Setup { folder, settings, parent }: Setup,
        time: Option<Duration>,
        iterations: Option<u64>,
        stop: Arc<AtomicBool>,
    ) -> Self {
        Self { kit, resources, machines, folder, settings, parent, time, iterations, stop }
    }

    /// Trains up to a limit or a stop. Returns the last committed iteration.
    pub fn run(&self, on_event: &mut dyn FnMut(Event<'_>)) -> Result<Option<u64>> {
        let started = Instant::now();
        // Everything that can be refused is refused before the folder is touched.
        let game = &self.kit.game;
        self.settings.check_size(game)?;
        let mut first = Model::untrained(game, &self.settings.net, self.settings.seed)?;
        if let Some(parent) = &self.parent {
            first
                .inherit(parent, game)
                .map_err(|error| error.within(&self.settings.initial_model))?;
        }
        let examiner = Examiner::new(self)?;
        let folder = RunFolder::lock(&self.folder)?;
        if examiner.lacks_oracle() {
            let id = game.id();
            on_event(Event::Notice(format!(
                "There is no oracle for {id}, so this run charts strength alone, and no accuracy."
            )));
        }
        if self.machines.cluster.is_some() && self.settings.train.lag == 0 {
            on_event(Event::Notice(String::from(
                "Workers wait while the learner trains; --set train.lag=1 keeps them busy.",
            )));
        }
        let mut trainer = Trainer::open(self, &folder, first, examiner, on_event)?;
        folder.record(None);

        let mut report_cost = Duration::ZERO;
        let train =
            AssertUnwindSafe(|| self.train(&mut trainer, started, &mut report_cost, on_event));
        let outcome =
            catch_unwind(train).unwrap_or_else(|panic| Err(Error::of_panic(panic.as_ref())));
        folder.record(outcome.as_ref().err());
        if self.is_stopped() && report_cost > QUICK_REPORT {
            on_event(Event::Notice(String::from("`cairn report` brings the charts up to date.")));
        } else if trainer.committed().is_some() {
            self.report(on_event);
        }
        outcome.map(|()| trainer.committed())
    }

    fn train(
        &self,
        trainer: &mut Trainer<'_, G>,
        started: Instant,
        report_cost: &mut Duration,
        on_event: &mut dyn FnMut(Event<'_>),
    ) -> Result<()> {
        let mut next_report = started;
        let mut last_iteration = Duration::ZERO;
        loop {
            let next = trainer.committed().map_or(0, |iteration| iteration + 1);
            if self.iterations.is_some_and(|total| next > total) || self.is_stopped() {
                break Ok(());
            }
            let began = Instant::now();
            let is_last = |evaluation: Duration| -> bool {
                let ahead = last_iteration.max(began.elapsed()) / 2 + evaluation;
                self.iterations == Some(next)
                    || self.time.is_some_and(|time| started.elapsed() + ahead >= time)
            };
            match trainer.iterate(is_last) {
                Ok(Some((iteration, was_last))) => {
                    on_event(Event::Committed(&iteration));
                    if was_last {
                        break Ok(());
                    }
                    let metrics = &iteration.metrics;
                    let evaluation = Duration::from_secs_f64(metrics.evaluation_seconds);
                    last_iteration = began.elapsed().saturating_sub(evaluation);
                }
                ended => break ended.map(drop),
            }
            if Instant::now() >= next_report {
                *report_cost = self.report(on_event);
                next_report =
                    Instant::now() + REPORT_INTERVAL.max(report_cost.div_f64(REPORT_SHARE));
            }
        }
    }

    fn is_stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }

    /// Redraws the charts and the page, and returns the time that it took.
    fn report(&self, on_event: &mut dyn FnMut(Event<'_>)) -> Duration {
        let began = Instant::now();
        if let Err(error) = report::write(std::slice::from_ref(&self.folder), &self.folder, None) {
            on_event(Event::Notice(format!(
                "the charts were not drawn, and training is unaffected: {error}"
            )));
        }
        began.elapsed()
    }
}
