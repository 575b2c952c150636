//! The loop: self-play, training, evaluation, checkpoint. It prints nothing, and emits events.

mod evaluation;
mod resume;
mod trainer;

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use self::evaluation::Examiner;
use self::trainer::Trainer;
use crate::error::Result;
use crate::game::Game;
use crate::games::Kit;
use crate::net::Model;
use crate::oracle::Resources;
use crate::report;
use crate::run::{AccuracyRow, ArenaRow, MetricsRow, RunFolder, Settings};

/// Charts are redrawn this often, or less if they would take more than their share of the time.
const REPORT_INTERVAL: Duration = Duration::from_secs(15);
const REPORT_SHARE: f64 = 0.03;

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

/// One call of `cairn train`.
pub struct Training<'a, G: Game> {
    pub kit: &'a Kit<G>,
    pub resources: &'a Resources,
    pub folder: &'a Path,
    pub settings: Settings,
    /// For this call.
    pub time: Option<Duration>,
    /// For the whole run.
    pub iterations: Option<u64>,
    /// Abandons the iteration under way, which a resumed run repeats exactly.
    pub stop: Arc<AtomicBool>,
}

impl<G: Game> Training<'_, G> {
    /// Trains up to a limit or a stop. Returns the last committed iteration.
    pub fn run(&self, on_event: &mut dyn FnMut(Event<'_>)) -> Result<Option<u64>> {
        let started = Instant::now();
        // Everything that can be refused is refused before the folder is touched.
        let untrained = Model::untrained(&self.kit.game, &self.settings.net, self.settings.seed)?;
        let examiner = Examiner::new(self)?;
        let folder = RunFolder::lock(self.folder)?;
        if examiner.lacks_oracle() {
            let id = self.kit.game.id();
            on_event(Event::Notice(format!(
                "There is no oracle for {id}, so this run charts strength alone, and no accuracy."
            )));
        }
        let mut trainer = Trainer::open(self, &folder, untrained, examiner, on_event)?;

        let mut next_report = started;
        let mut last_iteration = Duration::ZERO;
        let outcome = loop {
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
                    last_iteration = Duration::from_secs_f64(
                        metrics.selfplay_seconds + metrics.training_seconds,
                    );
                }
                ended => break ended.map(drop),
            }
            if Instant::now() >= next_report {
                let cost = self.report(on_event);
                next_report = Instant::now() + REPORT_INTERVAL.max(cost.div_f64(REPORT_SHARE));
            }
        };
        if trainer.committed().is_some() {
            self.report(on_event);
        }
        outcome.map(|()| trainer.committed())
    }

    fn is_stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }

    /// Redraws the charts and the page, and returns the time that it took.
    fn report(&self, on_event: &mut dyn FnMut(Event<'_>)) -> Duration {
        let began = Instant::now();
        if let Err(error) = report::write(&[self.folder.to_owned()], self.folder, None) {
            on_event(Event::Notice(format!(
                "the charts were not drawn, and training is unaffected: {error}"
            )));
        }
        began.elapsed()
    }
}
