//! How often a player's moves are perfect.

mod builder;
mod cache;
mod file;
mod fit;
mod groups;
mod labels;
mod measure;
mod mistakes;
mod results;
mod sampling;
mod scaling;
mod test_set;
#[cfg(test)]
mod tests;

pub use self::builder::{AccuracyTest, MAX_COUNT};
pub use self::file::has_shipped_set;
pub use self::fit::{Fit, FitCheck};
pub(crate) use self::groups::{by_stage, extent};
pub use self::labels::Labels;
pub use self::mistakes::MistakesFile;
pub use self::results::{Bin, Evaluation, Group, Mistake, Summary};
pub use self::sampling::{Sampling, every_position, listed_count};
pub use self::scaling::{Exponent, Scaling, at_each_budget};
pub use self::test_set::{Case, TestSet};
