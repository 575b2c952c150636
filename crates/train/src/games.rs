//! What self-play gives back.

use std::ops::AddAssign;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::samples::Samples;

/// Counts of what self-play did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SelfPlayStats {
    pub games: u64,
    pub draws: u64,
    /// Games that the ply cap stopped.
    pub capped: u64,
    pub plies: u64,
    pub simulations: u64,
    pub evaluations: u64,
    pub multiply_adds: u64,
    /// Summed over the threads: in the network, and in all.
    pub network_time: Duration,
    pub time: Duration,
}

impl AddAssign for SelfPlayStats {
    fn add_assign(&mut self, other: Self) {
        self.games += other.games;
        self.draws += other.draws;
        self.capped += other.capped;
        self.plies += other.plies;
        self.simulations += other.simulations;
        self.evaluations += other.evaluations;
        self.multiply_adds += other.multiply_adds;
        self.network_time += other.network_time;
        self.time += other.time;
    }
}

/// What some games gave.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Games {
    pub samples: Samples,
    pub stats: SelfPlayStats,
}

impl Games {
    /// No games yet, of positions with `width` cells.
    pub(crate) fn none(width: usize) -> Self {
        Self { samples: Samples::new(width), stats: SelfPlayStats::default() }
    }

    /// The groups' results as one.
    pub fn merge(groups: impl IntoIterator<Item = Self>) -> Option<Self> {
        groups.into_iter().reduce(|mut all, group| {
            all.samples.append(&group.samples);
            all.stats += group.stats;
            all
        })
    }
}
