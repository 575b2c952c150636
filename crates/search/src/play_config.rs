//! The settings of search outside self-play.

use cairn_core::{Error, Result, excerpt};
use serde::{Deserialize, Serialize};

use crate::config::{SearchConfig, SearchKind};

/// How a model searches. No value comes from self-play's defaults, so tuning training leaves every
/// player as it is.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlayConfig {
    /// These four mean what they do in [`SearchConfig`].
    pub cpuct: f32,
    pub greed: f32,
    pub softening: f32,
    pub margin_weight: f32,
    /// Above 0, moves are drawn by their visits, or by the policy, to the power of one over this.
    pub temperature: f32,
    /// The share of moves that are random.
    pub blunders: f32,
    /// The most threads for a timed search.
    pub threads: f32,
}

type Field = fn(&mut PlayConfig) -> &mut f32;

/// Each option's name, least and greatest value, and place.
const OPTIONS: [(&str, f32, f32, Field); 7] = [
    ("cpuct", 0.0, 100.0, |config| &mut config.cpuct),
    ("greed", 0.0, 1.0, |config| &mut config.greed),
    ("softening", 0.1, 100.0, |config| &mut config.softening),
    ("margin_weight", 0.0, 5.0, |config| &mut config.margin_weight),
    ("temperature", 0.0, 100.0, |config| &mut config.temperature),
    ("blunders", 0.0, 1.0, |config| &mut config.blunders),
    ("threads", 1.0, 1024.0, |config| &mut config.threads),
];

impl PlayConfig {
    pub const MODEL: Self = Self {
        cpuct: 1.2,
        greed: 0.7,
        softening: 1.7,
        margin_weight: 1.0,
        temperature: 0.0,
        blunders: 0.0,
        threads: 1024.0,
    };

    /// One random game is too noisy to be greedy about.
    pub const ROLLOUTS: Self = Self { cpuct: 3.0, greed: 0.0, ..Self::MODEL };

    pub fn options(mut self) -> Vec<(&'static str, f32)> {
        OPTIONS.iter().map(|(name, .., field)| (*name, *field(&mut self))).collect()
    }

    pub fn set(&mut self, name: &str, text: &str) -> Result<()> {
        let found =
            OPTIONS.iter().find(|option| option.0.eq_ignore_ascii_case(&name.replace('-', "_")));
        let (name, least, most, field) = found.ok_or_else(|| {
            Error::unknown("search option", name, &OPTIONS.map(|option| option.0))
        })?;
        let value = text.parse().ok().filter(|value| (least..=most).contains(&value));
        *field(self) = value.ok_or_else(|| {
            Error::input(format!(
                "{name} is a number from {least} to {most}, not `{}`",
                excerpt(text)
            ))
        })?;
        Ok(())
    }

    /// Whether it throws dice.
    pub fn is_random(&self) -> bool {
        self.temperature > 0.0 || self.blunders > 0.0
    }
}

/// PUCT without noise, which can stop at any moment.
impl From<PlayConfig> for SearchConfig {
    fn from(
        PlayConfig { cpuct, greed, softening, margin_weight, temperature, .. }: PlayConfig,
    ) -> Self {
        Self {
            kind: SearchKind::Puct,
            simulations: 0,
            reuse: false,
            proofs: true,
            greed,
            softening,
            margin_weight,
            considered: 1,
            value_scale: 0.0,
            value_floor: 0.0,
            cpuct,
            noise: 0.0,
            temperature,
        }
    }
}
