//! How often a player's moves are perfect.

mod builder;
mod groups;
mod measure;
mod results;
mod sampling;
mod shipped;
mod test_set;

pub use self::builder::{AccuracyTest, MAX_COUNT};
pub use self::results::{Bin, Companion, Evaluation, Group, Mistake, Summary};
pub use self::sampling::{Sampling, every_position};
pub use self::shipped::has_shipped_set;
pub use self::test_set::{Case, TestSet};
