//! When the adversary has its turn. Like all else in a run, that follows counts and never a clock.
//!
//! A better network has a far smaller strategy. So a walk gets positions in proportion to the
//! samples so far, and if they do not suffice, self-play goes on for a time in proportion to the
//! walk.

use cairn_run::{AdversaryRow, AdversaryVerdict, Config};
use serde::{Deserialize, Serialize};

/// The samples before the first walk, unless the run began from a model.
const FIRST_SAMPLES: u64 = 200_000;
/// Self-play makes one sample for this many positions of the walks that came to nothing.
const POSITIONS_PER_SAMPLE: u64 = 3;
/// The rounds that may pass without fewer corrections than ever before self-play goes on.
const PATIENCE: u32 = 5;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Schedule {
    /// The run's samples at which the next walk is due.
    due: u64,
    /// Of the rounds since self-play: the positions, the fewest corrections, and the rounds since
    /// those.
    examined: u64,
    fewest: Option<u64>,
    stale_rounds: u32,
    /// The opening plies for which the model as it stands is unbeatable.
    unbeatable: Option<usize>,
}

impl Schedule {
    /// Whether the adversary has the next iteration, once the run has made `samples` of its own.
    pub fn is_due(&self, config: &Config, samples: u64) -> bool {
        let first = if config.initial_model.is_empty() { FIRST_SAMPLES } else { 0 };
        config.adversary.enabled && samples >= self.due.max(first)
    }

    pub fn most_positions(&self, config: &Config, samples: u64) -> u64 {
        let samples = (config.growth.head_start + samples).max(FIRST_SAMPLES);
        // Corrections that are under way are not given up for a tree that has grown a little.
        let slack = if self.fewest.is_some() { 2.0 } else { 1.0 };
        (slack * f64::from(config.adversary.effort) * samples as f64) as u64
    }

    pub fn is_unbeatable(&self, config: &Config) -> bool {
        config.adversary.enabled && self.unbeatable >= Some(config.adversary.openings)
    }

    pub fn after_self_play(&mut self) {
        *self = Self { due: self.due, ..Self::default() };
    }

    pub fn after_round(&mut self, config: &Config, samples: u64, row: &AdversaryRow) {
        if row.verdict == AdversaryVerdict::Unbeatable {
            *self = Self { unbeatable: Some(config.adversary.openings), ..Self::default() };
            return;
        }
        self.unbeatable = None;
        self.examined += row.examined;
        self.stale_rounds += 1;
        if let Some(corrections) = row.corrections
            && self.fewest.is_none_or(|fewest| corrections < fewest)
        {
            (self.fewest, self.stale_rounds) = (Some(corrections), 0);
        }
        if row.verdict == AdversaryVerdict::TooLarge || self.stale_rounds >= PATIENCE {
            self.due = samples + 1 + self.examined / POSITIONS_PER_SAMPLE;
        }
    }
}
