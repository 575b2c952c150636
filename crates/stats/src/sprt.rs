//! The sequential probability ratio test on pairs of games, in its normal approximation.

use serde::{Deserialize, Serialize};

use crate::interval::{ELO, logistic};
use crate::pairs::Pairs;

/// The chance of each kind of wrong decision.
const ERROR_RATE: f64 = 0.05;
/// The approximation needs a variance, which fewer pairs than this cannot give.
const FEWEST_PAIRS: u64 = 16;

/// Tests "A is no stronger than B" against "A is stronger by `elo`".
#[derive(Clone, Copy, Debug)]
pub struct Sprt {
    pub elo: f64,
}

/// The answer of a sequential test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Decision {
    /// A is stronger than B.
    Stronger,
    /// A is not stronger by as much as the test looked for.
    NotStronger,
    /// The games do not tell yet.
    Undecided,
}

impl Sprt {
    /// The test ends when the log-likelihood ratio is this far from 0.
    pub fn bound() -> f64 {
        ((1.0 - ERROR_RATE) / ERROR_RATE).ln()
    }

    pub fn log_likelihood_ratio(self, pairs: &Pairs) -> f64 {
        let (weight, mean, variance) = pairs.moments();
        let (level, stronger) = (0.5, logistic(self.elo / ELO));
        weight * (stronger - level) * (2.0 * mean - level - stronger) / (2.0 * variance)
    }

    pub fn decide(self, pairs: &Pairs) -> Decision {
        match self.log_likelihood_ratio(pairs) {
            _ if pairs.count() < FEWEST_PAIRS => Decision::Undecided,
            ratio if ratio >= Self::bound() => Decision::Stronger,
            ratio if ratio <= -Self::bound() => Decision::NotStronger,
            _ => Decision::Undecided,
        }
    }
}
