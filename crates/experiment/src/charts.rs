//! Keeping a run's charts up to date while it trains.

use std::path::Path;
use std::time::{Duration, Instant};

use cairn_report::Report;
use cairn_train::Event;

/// Charts are redrawn this often, or less as the call goes on and if they would take more than
/// their share of the time.
const INTERVAL: Duration = Duration::from_secs(15);
const TIME_SHARE: f64 = 0.03;
/// The wait is at least this share of the call so far, up to `LONGEST`.
const AGE_SHARE: f64 = 0.1;
const LONGEST: Duration = Duration::from_secs(600);
/// A stop does not wait for charts that take longer than this.
const QUICK: Duration = Duration::from_secs(2);

/// Watches a run's events. Each method returns what the user should be told, if anything.
pub struct Charts<'a> {
    folder: &'a Path,
    has_checkpoint: bool,
    started: Instant,
    due: Instant,
    cost: Duration,
}

impl<'a> Charts<'a> {
    pub fn new(folder: &'a Path) -> Self {
        Self {
            folder,
            has_checkpoint: false,
            started: Instant::now(),
            due: Instant::now(),
            cost: Duration::ZERO,
        }
    }

    pub fn watch(&mut self, event: Event<'_>, last_iteration: Option<u64>) -> Option<String> {
        self.has_checkpoint |= !matches!(event, Event::Notice(_));
        let Event::Iteration(iteration) = event else { return None };
        let is_last = last_iteration == Some(iteration.metrics.iteration);
        if is_last || Instant::now() < self.due { None } else { self.draw() }
    }

    pub fn finish(mut self, is_stopped: bool) -> Option<String> {
        if is_stopped && self.cost > QUICK {
            return Some(String::from("`cairn report` brings the charts up to date."));
        }
        if self.has_checkpoint { self.draw() } else { None }
    }

    fn draw(&mut self) -> Option<String> {
        let began = Instant::now();
        let drawn = Report::new([self.folder]).write(self.folder);
        self.cost = began.elapsed();
        let by_age = self.started.elapsed().mul_f64(AGE_SHARE).clamp(INTERVAL, LONGEST);
        self.due = Instant::now() + by_age.max(self.cost.div_f64(TIME_SHARE));
        drawn
            .err()
            .map(|error| format!("the charts were not drawn, and training is unaffected: {error}"))
    }
}
