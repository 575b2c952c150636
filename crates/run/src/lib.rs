//! A training run's settings and logs.

mod config;
mod config_text;
mod growth;
mod held_out;
mod inert;
mod logs;
mod observer;
mod overrides;
mod paths;
mod sections;
mod size;

pub use self::config::{Config, settings};
pub use self::held_out::HeldOut;
pub use self::logs::{AccuracyRow, ArenaRow, ChangeRow, Log, MetricsRow};
pub use self::observer::{Observation, Observer, is_milestone};
pub use self::overrides::Overrides;
pub use self::paths::{CONFIG, FAILURE, Numbered, saved_models};
pub use self::sections::{EvaluationConfig, GrowthConfig, SelfPlayConfig, TrainConfig};
