//! Runs as users start them: training with evaluation and charts looking on, sweeps of such runs,
//! fits to exact labels, and timings.

mod bench;
mod charts;
mod fit;
mod overview;
mod presets;
mod self_play;
mod sweep;
mod trainer;

#[cfg(feature = "cluster")]
pub use self::bench::Comparison;
pub use self::bench::{Bench, Timings};
pub use self::overview::Overview;
pub use self::sweep::{Entry, RunStanding, Sweep, Variant, mean};
pub use self::trainer::{Run, Trainer};
