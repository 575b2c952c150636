//! The generalised sequential probability ratio test on pairs of games, as fishtest computes it.
//!
//! A normal approximation divides by the variance, which is near 0 where most pairs are level.

use serde::{Deserialize, Serialize};

use crate::interval::{ELO, logistic};
use crate::pairs::Pairs;

/// The chance of each kind of wrong decision.
const ERROR_RATE: f64 = 0.05;
/// Fewer pairs than this say too little of how the results are spread.
const FEWEST_PAIRS: u64 = 16;
/// What a result that has not been seen counts for, so that a hypothesis can still need it.
const UNSEEN: f64 = 1e-3;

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
        let counts = pairs.by_points().map(|count| count.max(UNSEEN));
        log_likelihood(counts, logistic(self.elo / ELO)) - log_likelihood(counts, 0.5)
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

/// The greatest log-likelihood, less a constant, of a distribution with this mean share of points.
/// It gives a share `a` its frequency over `1 + t (a - mean)`, for the `t` that has that mean.
fn log_likelihood(counts: [f64; 5], mean: f64) -> f64 {
    let gaps = || (0..5).map(|quarters| f64::from(quarters) / 4.0 - mean).zip(counts);
    let mut bracket = [-1.0 / (1.0 - mean), 1.0 / mean];
    let mut t = 0.0;
    for _ in 0..45 {
        t = f64::midpoint(bracket[0], bracket[1]);
        let excess: f64 = gaps().map(|(gap, count)| count * gap / (1.0 + t * gap)).sum();
        bracket[usize::from(excess < 0.0)] = t;
    }
    -gaps().map(|(gap, count)| count * (t * gap).ln_1p()).sum::<f64>()
}
