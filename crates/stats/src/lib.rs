//! Intervals, ratings and the sequential test.

mod interval;
mod pairs;
mod ratings;
mod sprt;
#[cfg(test)]
mod tests;

pub use self::interval::Interval;
pub use self::pairs::Pairs;
pub use self::ratings::{Meeting, Ratings};
pub use self::sprt::{Decision, Sprt};
