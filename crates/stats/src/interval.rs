//! Estimates with their uncertainty, and the Elo scale.

use cairn_core::signed;
use serde::{Deserialize, Serialize};

/// Standard errors on each side of a 95% interval.
pub const Z95: f64 = 1.959_964;

/// An estimate with its 95% interval.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Interval {
    /// The estimate.
    pub value: f64,
    /// The lower end.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

#[doc(hidden)]
impl Interval {
    pub fn exactly(value: f64) -> Self {
        Self { value, low: value, high: value }
    }

    pub(crate) fn around(value: f64, standard_error: f64) -> Self {
        Self { value, low: value - Z95 * standard_error, high: value + Z95 * standard_error }
    }

    /// Wilson's interval for a share of `trials`, which must not be 0.
    pub fn of_share(successes: f64, trials: f64) -> Self {
        let (value, extra) = (successes / trials, Z95 * Z95);
        let error = (successes * (1.0 - value) + extra / 4.0).sqrt() / (trials + extra);
        let Self { low, high, .. } =
            Self::around((successes + extra / 2.0) / (trials + extra), error);
        Self { value, low: low.clamp(0.0, value), high: high.clamp(value, 1.0) }
    }

    /// For a share whose trials come in groups, such as the moves of a game. Each group has its
    /// successes and its trials. `None` if there are no trials.
    pub fn of_grouped_share(groups: &[[f64; 2]]) -> Option<Self> {
        let groups: Vec<&[f64; 2]> = groups.iter().filter(|[_, trials]| *trials > 0.0).collect();
        let trials: f64 = groups.iter().map(|[_, trials]| trials).sum();
        if trials == 0.0 {
            return None;
        }
        let share = groups.iter().map(|[successes, _]| successes).sum::<f64>() / trials;
        let scatter: f64 = groups.iter().map(|[hits, own]| (hits - share * own).powi(2)).sum();
        let count = groups.len() as f64;
        let variance = scatter / (trials * trials) * count / (count - 1.0).max(1.0);
        // The independent trials that would tell as much. Groups that all agree show no scatter.
        let worth = if variance > 1e-18 { share * (1.0 - share) / variance } else { count };
        let worth = worth.clamp(1.0, trials.max(1.0));
        Some(Self { value: share, ..Self::of_share(share * worth, worth) })
    }

    /// For Elo: `-12 to +40`.
    pub fn range_text(self) -> String {
        format!("{} to {}", signed(self.low), signed(self.high))
    }

    /// For Elo: `+14 (-12 to +40)`.
    pub fn text(self) -> String {
        format!("{} ({})", signed(self.value), self.range_text())
    }

    pub fn scaled(self, factor: f64) -> Self {
        Self { value: self.value * factor, low: self.low * factor, high: self.high * factor }
    }
}

/// Elo points in one unit of log-odds.
pub const ELO: f64 = 400.0 / std::f64::consts::LN_10;

pub fn logistic(log_odds: f64) -> f64 {
    1.0 / (1.0 + (-log_odds).exp())
}
