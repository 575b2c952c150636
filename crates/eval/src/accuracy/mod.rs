//! How often a player's moves are perfect.

mod builder;
mod cache;
mod file;
mod groups;
mod measure;
mod mistakes;
mod results;
mod sampling;
mod test_set;
#[cfg(test)]
mod tests;

pub use self::builder::{AccuracyTest, MAX_COUNT};
pub use self::file::has_shipped_set;
pub use self::mistakes::MistakesFile;
pub use self::results::{Bin, Companion, Evaluation, Group, Mistake, Summary};
pub use self::sampling::{Sampling, every_position, listed_count};
pub use self::test_set::{Case, TestSet};
