//! Intervals, ratings, the sequential test and trends.

mod interval;
mod line;
mod pairs;
mod power_law;
mod ratings;
mod sprt;
#[cfg(test)]
mod tests;
mod trend;

pub use self::interval::Interval;
pub use self::pairs::Pairs;
pub use self::power_law::PowerLaw;
pub use self::ratings::{Meeting, Ratings};
pub use self::sprt::{Decision, Sprt};
pub use self::trend::{Measurement, Trend};
