//! Estimates with their uncertainty, and the Elo scale.

use cairn_core::signed;
use serde::{Deserialize, Serialize};

/// Standard errors on each side of a 95% interval.
const Z95: f64 = 1.959_964;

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
