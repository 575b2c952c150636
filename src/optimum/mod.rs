//! Comparison with perfect play.

mod exploit;
mod positions;
mod review;
mod scorecard;
mod test_set;
#[cfg(test)]
mod tests;

pub use exploit::{Verdict, exploit};
pub use positions::{Sampling, every_position};
pub use review::{Mark, Review, ReviewedMove, Reviewer, Standing};
pub use scorecard::{Scorecard, Summary};
pub use test_set::{Solving, TestSet};
