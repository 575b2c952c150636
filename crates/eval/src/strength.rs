//! How hard a model tries, and the levels at which it plays people.

use std::time::Duration;

use cairn_core::{Limits, Result, excerpt, require};
use cairn_search::PlayConfig;
use serde::{Deserialize, Serialize};

/// Each level but the last: simulations, temperature, and the share of random moves.
const LEVELS: [(u32, f32, f32); 7] = [
    (0, 4.0, 0.6),
    (0, 3.0, 0.3),
    (0, 2.0, 0.12),
    (0, 1.4, 0.03),
    (0, 0.6, 0.0),
    (24, 0.3, 0.0),
    (400, 0.15, 0.0),
];
/// The last level is full strength, for this long.
const FULL_TIME: Duration = Duration::from_secs(1);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Strength {
    /// For each move.
    pub limits: Limits,
    pub config: PlayConfig,
    pub tables: Tables,
}

/// Whether a model looks its endings up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Tables {
    Off,
    /// With as many stones in play as suits the game.
    On,
    UpTo(u32),
}

impl From<Limits> for Strength {
    fn from(limits: Limits) -> Self {
        Self { limits, config: PlayConfig::MODEL, tables: Tables::Off }
    }
}

impl Strength {
    pub const LEVELS: usize = LEVELS.len() + 1;

    pub fn level(text: &str) -> Result<Self> {
        let (most, shown) = (Self::LEVELS, excerpt(text));
        let level: usize = text.trim_start_matches([':', ' ']).trim().parse().unwrap_or(0);
        require!((1..=most).contains(&level), "the levels are 1 to {most}, not `{shown}`");
        Ok(match LEVELS.get(level - 1) {
            Some(&(simulations, temperature, blunders)) => Self {
                limits: Limits::simulations(simulations),
                config: PlayConfig { temperature, blunders, ..PlayConfig::MODEL },
                tables: Tables::Off,
            },
            None => Limits::time(FULL_TIME).into(),
        })
    }
}
