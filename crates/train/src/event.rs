//! What a run tells its caller.

use cairn_run::{AccuracyRow, AdversaryRow, ArenaRow, MetricsRow};
use serde::Serialize;

/// Something that has happened in a run.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// Something that a person should know.
    Notice(&'a str),
    /// The run goes on after this iteration.
    Resumed(u64),
    /// An iteration has ended.
    Iteration(&'a Iteration),
}

/// What one iteration adds to the logs.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Iteration {
    /// Its counts, losses and speeds.
    pub metrics: MetricsRow,
    /// Its matches, if it was evaluated.
    pub arena: Vec<ArenaRow>,
    /// Its accuracy, if it was evaluated and the game has an oracle.
    pub accuracy: Vec<AccuracyRow>,
    /// What the adversary found, if it had this iteration in place of self-play.
    pub adversary: Option<AdversaryRow>,
}
