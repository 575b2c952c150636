//! Watching a run from outside.

use cairn_core::{Limits, Result};
use cairn_net::Model;

use crate::logs::{AccuracyRow, ArenaRow};

/// What an [`Observer`] measured. It goes to the logs, and nowhere else.
#[derive(Default)]
pub struct Observation {
    pub arena: Vec<ArenaRow>,
    pub accuracy: Vec<AccuracyRow>,
}

/// Sees a run's models and returns rows. The trainer knows no more of it, so an observer may use
/// the oracles that the trainer may not.
pub trait Observer {
    /// Whether it wants this iteration's model. It gets a call's last one anyway.
    fn is_due(&self, iteration: u64) -> bool;

    /// After a stop in `limits` it returns the parts that are whole.
    fn observe(&mut self, model: &Model, limits: &Limits) -> Result<Observation>;
}

/// Whether later models are rated against this iteration's, which is kept until they have been.
pub fn is_milestone(iteration: u64) -> bool {
    iteration == 0 || iteration.is_power_of_two()
}
